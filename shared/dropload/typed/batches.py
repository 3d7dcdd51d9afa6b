"""The second pass: typed rows, less those with a value that does not fit its column or fails a check."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Generator, Sequence
from dataclasses import dataclass

import polars as pl

from dropload.columns.convert import dtype_of, may_fail, values
from dropload.columns.interpret import interpret
from dropload.errors import Held, quoted
from dropload.feeds import Settings
from dropload.formats.rows import LAST_LINE, LINE, TEXT
from dropload.parts.part import SHEET
from dropload.profile import Column
from dropload.questions import GIVE_UP, Answer, Question
from dropload.rejects import Reject, Rejects
from dropload.typed.declared import Declared, declared_for
from dropload.typed.file_checks import FileChecks
from dropload.typed.outputs import Output
from dropload.typed.row_checks import rules_of
from dropload.typed.shaping import Shape
from dropload.typed.unpivoting import HEADER, ROW, VALUE

_TOLERATED_ROWS, _TOLERATED_SHARE = 10, 0.05


@dataclass(frozen=True)
class _Check:
    output: Output
    complaint: str
    is_broken: pl.Expr
    is_declared: bool = False  # in the settings, so another type would not mend it


def natural_outputs(shape: Shape) -> list[Output]:
    """Each field as what it looks like, with no table to go into."""
    outputs = []
    for field in shape.fields:
        interpretation = interpret(field.subject, shape.clues)
        outputs.append(Output(field.name, field, interpretation, interpretation.type))
    return outputs


class TypedRows:
    """A stream of typed frames, with `_line`, and `_sheet` where there are several. It is read once.

    Its counts say how far it has come. Reading it raises `Held` if too many rows are rejected, or if the file
    fails a check. Parts of one file that go into one table share their `file_checks`.
    """

    def __init__(self, shape: Shape, outputs: Sequence[Output], file_checks: FileChecks | None = None) -> None:
        self.shape, self.outputs = shape, outputs
        self.file_checks = file_checks or FileChecks()
        self.count = 0
        self.rejects = Rejects.of(piece.rejects for piece in shape.part.pieces)
        self._nulls = Counter[str]()
        self._misfits = Counter[str]()
        self._lines_rejected = 0  # in this pass

    @property
    def columns(self) -> list[Column]:
        return [output.described(self._nulls[output.name]) for output in self.outputs]

    @property
    def schema(self) -> pl.Schema:
        """The columns that a reader gets: the outputs, and `_sheet` where there are several."""
        columns = {output.name: dtype_of(output.type) for output in self.outputs}
        return pl.Schema(columns | {SHEET: pl.String()} if self.shape.part.has_sheets else columns)

    def __iter__(self) -> Generator[pl.DataFrame]:
        # Under names of their own, since an output may be called like a source.
        typed = {f"v{n}": output for n, output in enumerate(self.outputs)}
        converted = {name: values(out.field.cells, out.interpretation, out.type) for name, out in typed.items()}
        checks = [check for name, output in typed.items() for check in _checks(output, pl.col(name))]
        declared = declared_for(self.shape, self.outputs)
        checks += [
            _Check(output, rule.complaint, rule.broken_by(pl.col(name)), is_declared=True)
            for name, output in typed.items()
            for pin in declared.of(output)
            for rule in rules_of(pin, output, self.shape.clues)
        ]
        unique = {name: output for name, output in typed.items() if declared.is_unique(output)}
        places = [LINE, SHEET] if self.shape.part.has_sheets else [LINE]
        _check_rejects(self.rejects, self.shape.part.rows, self.shape.settings)
        self.file_checks.start(self.shape, declared.lacking)
        for text in self._texts(declared):
            frame = self._without_misfits(text.with_columns(**converted), checks)
            self.file_checks.add(frame, unique)
            columns = [frame.get_column(name).alias(output.name) for name, output in typed.items()]
            self._nulls.update({column.name: column.null_count() for column in columns})
            self.count += frame.height
            if frame.height:
                yield pl.DataFrame([*columns, *map(frame.get_column, places)])
        worst = [name for name, count in self._misfits.most_common(1) if count > self.rejects.count / 2]
        good_lines = self.shape.part.rows - self._lines_rejected if self.shape.is_unpivoted else self.count
        _check_rejects(self.rejects, good_lines, self.shape.settings, *(o for o in self.outputs if o.name in worst))
        self.file_checks.end(good_lines)

    def _texts(self, declared: Declared) -> Generator[pl.DataFrame]:
        """A period's cell with no value gives no row, unless it has to be seen to be rejected."""
        value = next((output for output in self.outputs if output.field.source == VALUE), None)
        is_required = value is not None and any(pin.required for pin in declared.of(value))
        no_values = value.interpretation.nulls if value and not is_required else ()
        for text in self.shape.frames(with_blanks=is_required):
            yield text.filter(~pl.col(VALUE).is_in(no_values)) if no_values else text

    def _without_misfits(self, frame: pl.DataFrame, checks: Sequence[_Check]) -> pl.DataFrame:
        if not checks:
            return frame
        numbers = [pl.when(check.is_broken).then(n).otherwise(None) for n, check in enumerate(checks)]
        first_broken = frame.select(pl.coalesce(numbers)).to_series()
        if first_broken.null_count() == len(first_broken):
            return frame
        is_broken = first_broken.is_not_null()
        broken, first_broken = frame.filter(is_broken), first_broken.drop_nulls()
        if self.shape.is_unpivoted:  # one cell rejects its whole line, once
            is_broken, is_first = frame[ROW].is_in(broken[ROW].implode()), broken[ROW].is_first_distinct()
            broken, first_broken = broken.filter(is_first), first_broken.filter(is_first)
        for n in first_broken.unique():
            self._reject(broken.filter(first_broken == n), checks[n])
        return frame.filter(~is_broken)

    def _reject(self, rows: pl.DataFrame, check: _Check) -> None:
        name = check.output.name
        sheets = pl.col(SHEET) if SHEET in rows.columns else pl.lit(self.shape.part.pieces[0].sheet, pl.String)
        headers = pl.col(HEADER) if check.output.field.source == VALUE else pl.lit(None)
        facts = rows.select(LINE, LAST_LINE, TEXT, cell=check.output.field.cells, sheet=sheets, header=headers)
        for line, last_line, text, cell, sheet, header in facts.rows():
            value = quoted(cell) if cell else "an empty cell"
            value += f" under {quoted(header)}" if header else ""
            self.rejects.add(
                Reject(line, f"in column {quoted(name)}, {value} {check.complaint}", text, last_line, sheet)
            )
        self._lines_rejected += rows.height
        if not check.is_declared:
            self._misfits[name] += rows.height


def _checks(output: Output, value: pl.Expr) -> list[_Check]:
    checks = [_Check(output, rule.complaint, rule.broken_by(value)) for rule in output.rules]
    if may_fail(output.interpretation, output.type):
        cells = output.field.cells
        is_lost = value.is_null() & cells.is_not_null() & ~cells.is_in(output.interpretation.nulls)
        checks.insert(0, _Check(output, f"does not fit its type, {output.type}", is_lost))
    return checks


def _check_rejects(rejects: Rejects, good: int, settings: Settings, column: Output | None = None) -> None:
    """`column` is the one that most rejects are due to, if there is one."""
    if not _are_too_many(rejects.count, good, settings):
        return
    example, mend = rejects.first[0], "Mend the file, or set"
    percent = math.ceil(100 * rejects.count / (rejects.count + good))
    answers = [GIVE_UP, Answer(f"Load this feed's files with up to {percent}% rejects", {"max_rejects": f"{percent}%"})]
    if column:
        answers.append(column.field.subject.answer(f"Keep column {quoted(column.name)} as text", type="text"))
        example = next((reject for reject in rejects.first if quoted(column.name) in reject.reason), example)
        mend = f'Set type = "text" or null_values for column {quoted(column.name)}, or set'
    raise Held(
        f"{rejects.count:,} of {rejects.count + good:,} rows are rejected, as on line {example.line}: "
        f"{example.reason}. {mend} max_rejects to load the rest.",
        "max_rejects",
        Question(
            "Too many of the file's rows are rejected.",
            tuple(answers),
            tuple(f"line {reject.line}: {reject.reason}" for reject in rejects.first[:5]),
        ),
    )


def _are_too_many(rejected: int, good: int, settings: Settings) -> bool:
    share = rejected / max(rejected + good, 1)
    if isinstance(settings.max_rejects, int):
        return rejected > settings.max_rejects
    if settings.max_rejects is not None:
        return share > settings.max_rejects
    if settings.mode == "snapshot":  # a rejected row would vanish from the table
        return rejected > 0
    return rejected > good or (rejected > _TOLERATED_ROWS and share > _TOLERATED_SHARE)
