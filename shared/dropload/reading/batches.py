"""The second pass: typed rows, less those with a value that does not fit its column."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass

import polars as pl

from dropload.columns.convert import dtype_of, may_fail, values
from dropload.columns.interpret import Interpretation, interpret
from dropload.errors import Held, quoted
from dropload.feeds import Settings
from dropload.formats.rows import LAST_LINE, LINE, TEXT
from dropload.profile import Column, ColumnType, Profile
from dropload.reading.fields import Field
from dropload.reading.scan import SHEET, Scan
from dropload.rejects import Reject, Rejects

_TOLERATED_ROWS, _TOLERATED_SHARE = 10, 0.05


@dataclass(frozen=True)
class Rule:
    """Something that a column's values must meet."""

    complaint: str  # as in "'abc' is longer than 2 characters"
    broken_by: Callable[[pl.Expr], pl.Expr]


@dataclass(frozen=True, eq=False)
class Output:
    """A field on its way into a column."""

    name: str
    field: Field
    reading: Interpretation
    type: ColumnType
    rules: Sequence[Rule] = ()

    def described(self, nulls: int) -> Column:
        kind = self.type.kind
        precision, scale = (self.type.digits + self.type.scale, self.type.scale) if kind == "decimal" else (None, None)
        length = self.reading.type.length if kind == "text" else None
        field, reading = self.field, self.reading
        return Column(
            field.position,
            field.header,
            self.name,
            kind,
            nulls,
            precision,
            scale,
            length,
            reading.type.currency,
            reading.evidence,
        )


def natural_outputs(scan: Scan) -> list[Output]:
    """Each field as what it looks like, with no table to go into."""
    clues = scan.clues()
    readings = {field: interpret(field.question, clues) for field in scan.fields}
    return [Output(field.name, field, reading, reading.type) for field, reading in readings.items()]


def no_rows(outputs: list[Output]) -> pl.DataFrame:
    return pl.DataFrame(schema={output.name: dtype_of(output.type) for output in outputs})


def batches(scan: Scan, outputs: Sequence[Output], profile: Profile | None) -> Generator[pl.DataFrame]:
    """Typed frames with `_line`, and `_sheet` where there are several. Raises `Held` if too many rows are rejected.

    Without a profile this is a rehearsal, which records nothing.
    """
    typed = {f"v{n}": values(output.field.cells, output.reading, output.type) for n, output in enumerate(outputs)}
    names = dict(zip(typed, (output.name for output in outputs), strict=True))
    checks = [
        (output, *check) for name, output in zip(typed, outputs, strict=True) for check in _checks(output, pl.col(name))
    ]
    first_broken = pl.coalesce(
        [pl.when(broken).then(n).otherwise(None) for n, (_, _, broken) in enumerate(checks)] or [pl.lit(None)]
    )
    misfits, nulls, loaded = Counter[Output](), [0] * len(outputs), 0
    if profile:
        profile.columns = [output.described(0) for output in outputs]
        check_rejects(scan.rejects, scan.rows, scan.settings)
    for text in scan.frames():
        frame = text.with_columns(**typed)
        if checks and (broken := frame.select(first_broken).to_series()).null_count() < frame.height:
            for n in broken.drop_nulls().unique() if profile else ():
                output, complaint, _ = checks[n]
                misfits[output] += _reject(frame.filter(broken == n), output, complaint, scan)
            frame = frame.filter(broken.is_null())
        own = [frame.get_column(name).alias(final) for name, final in names.items()]
        nulls = [count + column.null_count() for count, column in zip(nulls, own, strict=True)]
        loaded += frame.height
        if frame.height:
            yield pl.DataFrame([*own, *(frame.get_column(name) for name in (LINE, SHEET) if name in frame.columns)])
    if profile:
        profile.columns = [output.described(count) for output, count in zip(outputs, nulls, strict=True)]
        profile.rows_loaded = loaded
        worst = [output.name for output, count in misfits.most_common(1) if count > scan.rejects.count / 2]
        check_rejects(scan.rejects, loaded, scan.settings, *worst)


def check_rejects(rejects: Rejects, good: int, settings: Settings, column: str | None = None) -> None:
    count, limit = rejects.count, settings.max_rejects
    share = count / max(count + good, 1)
    if limit is not None:
        too_many = (count if isinstance(limit, int) else share) > limit
    else:
        too_many = (
            count > good
            or (count > _TOLERATED_ROWS and share > _TOLERATED_SHARE)
            or (count > 0 and settings.mode == "snapshot")
        )
    if too_many:
        first = next(
            (reject for reject in rejects.first if column and quoted(column) in reject.reason), rejects.first[0]
        )
        mend = (
            f'Set type = "text" or null_values for column {quoted(column)}, or set'
            if column
            else "Mend the file, or set"
        )
        raise Held(
            f"{count:,} of {count + good:,} rows are rejected, as on line {first.line}: {first.reason}. "
            f"{mend} max_rejects to load the rest.",
            "max_rejects",
        )


def _checks(output: Output, value: pl.Expr) -> list[tuple[str, pl.Expr]]:
    checks = [(rule.complaint, rule.broken_by(value)) for rule in output.rules]
    if may_fail(output.reading, output.type):
        cells = output.field.cells
        is_lost = value.is_null() & cells.is_not_null() & ~cells.is_in(output.reading.nulls)
        checks.insert(0, (f"does not fit its type, {output.type}", is_lost))
    return checks


def _reject(rows: pl.DataFrame, output: Output, complaint: str, scan: Scan) -> int:
    sheet = pl.col(SHEET) if SHEET in rows.columns else pl.lit(scan.parts[0].sheet.name, pl.String)
    for line, last_line, text, cell, name in rows.select(
        LINE, LAST_LINE, TEXT, cell=output.field.cells, sheet=sheet
    ).rows():
        reason = f"in column {quoted(output.name)}, {'an empty cell' if cell is None else quoted(cell)} {complaint}"
        scan.rejects.add(Reject(line, reason, text, last_line, name))
    return rows.height
