"""The declared checks that hold a file: `unique`, `min_rows`, and any check whose column is not there."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from dropload.column_types import ColumnType
from dropload.columns.convert import instant_of
from dropload.errors import Held, quoted
from dropload.feeds import Feeds
from dropload.formats.rows import LINE
from dropload.parts.part import SHEET
from dropload.questions import failed_check
from dropload.typed import repeated
from dropload.typed.fields import Field
from dropload.typed.outputs import Output
from dropload.typed.repeated import RepeatedValue, Repeats, SeenValues
from dropload.typed.shaping import Shape
from dropload.typed.unpivoting import ROW, VALUE


@dataclass(frozen=True)
class _Failure:
    setting: str
    cause: str
    message: str
    evidence: Sequence[str] = ()


class FileChecks:
    """For one table of one file. An archive's members make several `parts`, which are judged together."""

    def __init__(self, parts: int = 1, is_accepted: bool = False) -> None:
        self.waived: list[str] = []  # what an accepted file has failed
        self._parts_left, self._is_accepted = parts, is_accepted
        self._rows = 0
        self._lacking: dict[str, None] = {}  # in order
        self._seen: dict[str, SeenValues] = defaultdict(SeenValues)
        self._members: set[str] = set()

    def start(self, shape: Shape, lacking: Sequence[str]) -> None:
        member = shape.part.member
        self._shape = shape
        self._is_copy = member is not None and member.sha256 in self._members  # which a load leaves out
        self._members.update([member.sha256] if member else [])
        self._lacking |= dict.fromkeys(lacking)

    def add(self, frame: pl.DataFrame, unique: Mapping[str, Output]) -> None:
        """`frame` has the rows that load, and `unique` the outputs by their names in it."""
        if self._is_copy:
            return
        for name, output in unique.items():
            is_repeated_for_each_period = self._shape.is_unpivoted and not _is_of_a_period(output.field)
            rows = frame.filter(pl.col(ROW).is_first_distinct()) if is_repeated_for_each_period else frame
            sheet = pl.col(SHEET) if SHEET in rows.columns else pl.lit(self._shape.part.pieces[0].sheet, pl.String)
            value = _as_text(pl.col(name), output.type).alias(repeated.VALUE)
            self._seen[output.name].add(rows.select(value, sheet.alias(SHEET), LINE))

    def end(self, rows: int) -> None:
        """After the last part, raises `Held` with all that the file fails, since accepting it waives all."""
        self._rows += 0 if self._is_copy else rows
        self._parts_left -= 1
        failures = [] if self._parts_left else self._failures()
        if self._is_accepted:
            self.waived = [f"accepted, although it fails a check. {failure.message}" for failure in failures]
        elif failures:
            raise _held(failures)

    def _failures(self) -> list[_Failure]:
        failures = [_Failure("columns", "The file lacks a column that has a check.", text) for text in self._lacking]
        fewest = self._shape.settings.min_rows
        if fewest and self._rows < fewest:
            failures.append(_too_few(self._rows, fewest))
        for name, seen in self._seen.items():
            if repeats := seen.repeats():
                failures.append(_not_unique(name, repeats))
        self._seen.clear()
        return failures


def refuse_missing_tables(missing: Iterable[str], feeds: Feeds) -> None:
    """A table that the file lacks has no rows. `missing` are the feeds of such tables."""
    for feed in sorted(missing):
        if fewest := feeds.settings(feed).min_rows:
            message = f"The file lacks the table of feed {feed}, whose min_rows is {fewest:,}."
            raise _held([_Failure("min_rows", "The file has too few rows.", message)])


def _held(failures: Sequence[_Failure]) -> Held:
    evidence = [line for failure in failures for line in failure.evidence]
    question = failed_check(" ".join(dict.fromkeys(failure.cause for failure in failures)), *evidence)
    return Held(" ".join(failure.message for failure in failures), failures[0].setting, question)


def _is_of_a_period(field: Field) -> bool:
    return field.source == VALUE or (field.says_period and not field.position)


def _as_text(value: pl.Expr, column: ColumnType) -> pl.Expr:
    """One spelling for each value, also where one member has 1 and another 1.00."""
    if column.kind == "timestamp_offset":
        return instant_of(value).cast(pl.String)
    if column.kind == "float" or (column.kind == "decimal" and column.scale):
        return value.cast(pl.String).str.replace(r"\.0*$|(\.[0-9]*[1-9])0+$", "$1")
    return value.cast(pl.String).replace("", None)


def _too_few(rows: int, fewest: int) -> _Failure:
    message = f"The file has {rows:,} {'row' if rows == 1 else 'rows'} to load, and min_rows is {fewest:,}."
    return _Failure("min_rows", "The file has too few rows.", message)


def _not_unique(name: str, repeats: Repeats) -> _Failure:
    examples = list(map(_told, repeats.examples))
    message = (
        f"Column {quoted(name)} is set to be unique, and {repeats.surplus:,} of its {repeats.rows:,} values "
        f"{'repeats' if repeats.surplus == 1 else 'repeat'} an earlier one: {examples[0]}."
    )
    return _Failure("columns", f"Column {quoted(name)} is not unique.", message, examples)


def _told(example: RepeatedValue) -> str:
    """As in "'A7' is on lines 2 and 9"."""
    has_sheets = any(sheet for sheet, _ in example.places)
    places = [f"{line} of {quoted(sheet or '')}" if has_sheets else str(line) for sheet, line in example.places]
    last = "more" if len(places) == repeated.PLACES_KEPT else places[-1]
    return f"{quoted(example.value)} is on lines {', '.join(places[:-1])} and {last}"
