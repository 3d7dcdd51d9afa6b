"""Which spellings occur in a column, over every row."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from dropload.column_types import Kind
from dropload.columns.sequences import DayRuns, DottedNumbers
from dropload.formats.rows import LINE
from dropload.spelling import DateForm, Form, NumberForm, form_of
from dropload.spelling.patterns import whole
from dropload.spelling.words import unwrapped

_AT_A_TIME = 200  # cells looked at one by one before their forms check the rest
_MOST_FORMS = 120


class Example(NamedTuple):
    line: int
    cell: str


@dataclass
class Tally:
    forms: dict[Form, Example] = field(default_factory=dict)  # each with its first cell
    first_word: Example | None = None  # the first cell that has no form
    words: int = 0
    cells: int = 0  # that are not blank
    length: int = 0
    samples: list[str] = field(default_factory=list)  # from the first rows
    is_text: bool = False  # so clearly that its cells are no longer looked at
    has_wrapped_codes: bool = False
    stored_as_numbers: bool = False
    format_currencies: frozenset[str] = frozenset()  # that only the formats of a workbook's first cells show
    stored_as: Kind | None = None  # the type that a Parquet file gives the column
    day_runs: DayRuns = field(default_factory=DayRuns)  # while the order of day and month is open
    dotted: DottedNumbers = field(default_factory=DottedNumbers)  # while it may be of item numbers

    @classmethod
    def of(cls, cell: str | None) -> Tally:
        tally = cls()
        if cell is not None:
            tally.cells, tally.length = 1, utf16_length(cell)
            tally.learn([0], [cell])
        return tally

    @property
    def pattern(self) -> str:
        return whole(form.pattern for form in self.forms)

    @property
    def numbers(self) -> list[NumberForm]:
        return [form for form in self.forms if isinstance(form, NumberForm)]

    @property
    def may_be_items(self) -> bool:
        """Whether its numbers are all bare ones such as 2 and 2.1, and some have two decimals."""
        forms = self.numbers
        are_bare = not any(form.is_dressed or form.exponent or form.mark == "," for form in forms)
        return are_bare and any(form.scale > 1 for form in forms) and not self.stored_as

    def follow(self, cells: pl.Series) -> None:
        """Keep up with the order of the rows, for as long as it can tell something."""
        orders = {form.order for form in self.forms if isinstance(form, DateForm)} - {None}
        if orders and orders <= {"open", "either"}:
            self.day_runs.add(cells)
        elif orders:
            self.day_runs.extend(None)
        if self.may_be_items:
            self.dotted.add(cells)

    def learn(self, lines: Iterable[int], cells: Iterable[str | None]) -> None:
        is_known = re.compile(self.pattern).fullmatch
        for line, cell in zip(lines, cells, strict=True):
            if cell is None:
                continue
            if len(self.samples) < _AT_A_TIME:
                self.samples.append(cell)
            if is_known(cell):
                continue
            if form := form_of(cell):
                self._add(form, Example(line, cell))
                is_known = re.compile(self.pattern).fullmatch if len(self.forms) <= 4 else is_known
            else:
                self.words += 1
                self.first_word = self.first_word or Example(line, cell)
        self.is_text = self.is_text or len(self.forms) > _MOST_FORMS

    def absorb(self, other: Tally) -> None:
        """Add the same column of another sheet."""
        for form, example in other.forms.items():
            self._add(form, example)
        if not self.cells:
            self.stored_as = other.stored_as
        elif other.cells and self.stored_as != other.stored_as:
            self.stored_as = None
        self.first_word = self.first_word or other.first_word
        self.words, self.cells = self.words + other.words, self.cells + other.cells
        self.length, self.samples = max(self.length, other.length), self.samples + other.samples
        self.is_text |= other.is_text
        self.has_wrapped_codes |= other.has_wrapped_codes
        self.stored_as_numbers |= other.stored_as_numbers
        self.format_currencies |= other.format_currencies
        self.day_runs.extend(other.day_runs.days)
        self.dotted.extend(other.dotted.cells)

    def _add(self, form: Form, example: Example) -> None:
        if form not in self.forms:
            self.forms[form] = example
            self.has_wrapped_codes |= unwrapped(example.cell) is not None
        elif isinstance(form, NumberForm):
            known = next(known for known in self.forms if known == form)
            assert isinstance(known, NumberForm)
            if form.digits > known.digits or form.scale > known.scale or form.power > known.power:
                self.forms[known.covering(form)] = self.forms.pop(known)


def count_frame(frame: pl.DataFrame, tallies: Mapping[str, Tally], null_values: list[str]) -> None:
    """Add a frame's columns to their tallies. Once a column's forms are known, that is one pattern match."""
    if null_values:
        frame = without(null_values, frame, list(tallies))
    lines, head = frame[LINE], frame[LINE].head(_AT_A_TIME).to_list()
    lengths = frame.select(pl.col(list(tallies)).str.len_bytes().max()).row(0)
    unchecked: dict[str, int] = {}  # the row from which on
    for (name, tally), longest in zip(tallies.items(), lengths, strict=True):
        column = frame.get_column(name)
        is_new = not tally.cells
        tally.cells += len(column) - column.null_count()
        if is_new:
            tally.learn(head, column.head(_AT_A_TIME).to_list())
            _give_up_if_text(tally, tally.words, len(tally.samples))
        if longest and longest > tally.length:
            tally.length = max(tally.length, _longest(column, longest, tally))
        if longest and not (is_new and len(column) <= _AT_A_TIME):
            unchecked[name] = _AT_A_TIME * is_new

    def is_new_to(tally: Tally, cells: pl.Expr) -> pl.Expr:
        return cells.str.starts_with('="') if tally.is_text else ~cells.str.contains(tally.pattern)

    news = frame.select(is_new_to(tallies[name], pl.col(name)) for name in unchecked)
    for mask in news.get_columns():
        if mask.any():
            tally, skip = tallies[mask.name], unchecked[mask.name]
            _learn_rest(tally, pl.DataFrame([lines, frame[mask.name]])[skip:].filter(mask[skip:]))
    for name, tally in tallies.items():
        if not tally.is_text:
            tally.follow(frame.get_column(name))


def without(null_values: list[str], frame: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    return frame.with_columns(pl.col(names).replace(null_values, None))


def utf16_length(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-16-le")) // 2


def utf16_lengths(cells: pl.Expr) -> pl.Expr:
    return cells.str.len_chars() + cells.str.count_matches("[\U00010000-\U0010ffff]")


def _longest(column: pl.Series, most_bytes: int, tally: Tally) -> int:
    if len(column) <= _AT_A_TIME:
        return max(map(utf16_length, filter(None, column.to_list())))
    if not tally.words and all(example.cell.isascii() for example in tally.forms.values()) and most_bytes < 64:
        return most_bytes
    longer = pl.first().filter(pl.first().str.len_bytes() > tally.length)
    return int(column.to_frame().select(utf16_lengths(longer).max()).item())


def _learn_rest(tally: Tally, rest: pl.DataFrame) -> None:
    while rest.height and not tally.is_text:
        known, words = tally.pattern, tally.words
        head, rest = rest[:_AT_A_TIME], rest[_AT_A_TIME:]
        tally.learn(*head.get_columns())
        if tally.words - words > _AT_A_TIME / 2:
            _give_up_if_text(tally, tally.words + rest.height, tally.cells)
        if tally.pattern != known and rest.height:
            rest = rest.filter(~pl.last().str.contains(tally.pattern))
    if tally.is_text and rest.height:
        tally.has_wrapped_codes |= rest.select(pl.last().str.starts_with('="').any()).item()


def _give_up_if_text(tally: Tally, words: int, among: int) -> None:
    tally.is_text = tally.is_text or words > max(among * 0.9, _AT_A_TIME / 2)
