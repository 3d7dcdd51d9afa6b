"""Whether a doubtful line is the header of another table."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from dropload.formats.rows import Row
from dropload.layout import keywords
from dropload.layout.body import PAIR, Body
from dropload.layout.judge import Line
from dropload.layout.keywords import HEADER_WORDS_SHARE
from dropload.layout.known import is_known_header
from dropload.layout.rules import Rules
from dropload.spelling.looks import TEXT, shape_of

ROWS_AHEAD = 5  # that show whether a doubtful row is a header


def next_table(doubts: Sequence[Line], has_rows: bool, data: Sequence[Row]) -> int | None:
    """Which doubt is a row of labels with rows of its own below it, if any. `data` follows the doubts."""
    for at, line in enumerate(doubts):
        following = [other.row for other in doubts[at + 1 : at + 1 + ROWS_AHEAD]]
        if (has_rows or at) and heads_a_table(MayBeHeader(line, has_rows, following, data)):
            return at
    return None


opens_table = Rules[Line, bool](otherwise=False)  # whatever follows it


@opens_table.rule(True)
def common_header_words_after_a_gap(line: Line) -> bool:
    """In a table of words, nothing else tells a header from a row.

    H name,city
    D Ada,Leeds
    D Bo,York
    S
    N code,description
    D K,Stock item
    D S,Service
    """
    row = line.row
    if line.body.typed or not line.after_gap or line.agree or not _may_open(line) or row.has_figures:
        return False
    words = {row.cells[at].lower() for at in row.filled if keywords.is_header_word(row.cells[at])}
    return len(words) > 1 and len(words) >= len(row.filled) * HEADER_WORDS_SHARE


def opens_known_table(line: Line) -> bool:
    return _may_open(line) and is_known_header(line.row, line.table.others)


def _may_open(line: Line) -> bool:
    return bool(line.table.header) and len(line.row.filled) > 1 and not line.row.fault


@dataclass(frozen=True)
class MayBeHeader:
    line: Line
    has_rows: bool  # the table above it
    doubts_below: Sequence[Row]
    data_below: Sequence[Row]  # rows that would do for the table above

    @cached_property
    def cells(self) -> list[str]:
        return [self.line.row.cells[at] for at in self.line.row.filled]

    @cached_property
    def is_labels(self) -> bool:
        """Words, or a scale such as years, that something sets off from the rows above."""
        line, row = self.line, self.line.row
        is_indented = bool(row.filled) and row.filled[0] > line.body.key and not line.after_gap
        if row.fault or len(set(self.cells)) <= 1 or line.is_note or is_indented:
            return False
        if (row.has_figures or line.agree) and not line.body.is_scale(row):
            return False
        known = {cell.casefold() for upper in line.table.header for cell in upper.cells}
        shared = sum(cell.casefold() in known for cell in self.cells) / len(self.cells)
        return line.after_gap or not line.fits or max(shared, keywords.header_words(row)) >= HEADER_WORDS_SHARE

    @cached_property
    def is_words_for_figures(self) -> bool:
        """A full row of different words, with rows above and below it, where the table has several figures."""
        line, row = self.line, self.line.row
        is_among_rows = self.has_rows and bool(line.table.header) and bool(self.doubts_below or self.data_below)
        is_full = len(set(self.cells)) == len(self.cells) >= len(line.body.used)
        is_words = set(row.looks.strip()) == {TEXT} and not line.agree and not line.is_note
        return is_among_rows and is_full and is_words and line.clash > 1 and not row.fault

    @cached_property
    def own_rows(self) -> Body:
        width = len(self.line.row.cells)
        return Body([row for row in self.doubts_below if len(row.filled) > 1 and len(row.cells) == width])

    @property
    def heads_rows_that_would_fit(self) -> bool:
        return bool(self.data_below) and self.line.fits and self.line.clash > 0


heads_a_table = Rules[MayBeHeader, bool](otherwise=False)


@heads_a_table.rule(True)
def words_that_share_a_header(case: MayBeHeader) -> bool:
    """With no gap above them.

    H day,ticker,units,price
    D 2027-01-02,ABC,5,1.50
    D 2027-01-03,DEF,7,2.50
    N paid,ticker,gross,tax
    D 2027-01-04,ABC,9,0.90
    """
    row, header = case.line.row, case.line.table.header
    shares_one = any(row.cell(at) == upper.cell(at) for upper in header for at in row.filled)
    return shares_one and case.is_words_for_figures and not case.is_labels


@heads_a_table.rule(True)
def words_above_figures_that_are_spelt_otherwise(case: MayBeHeader) -> bool:
    """The units above them are whole, and the amounts below them are not.

    H traded,ticker,shares,paid
    D 2027-01-02,ABC,5,1.50
    D 2027-01-03,DEF,7,2.50
    N due,symbol,gross,tax
    D 2027-01-04,ABC,9.10,0.90
    """
    if case.is_labels or not case.is_words_for_figures:
        return False
    body, below = case.line.body, [*case.doubts_below, *case.data_below]
    spellings = [(_shapes(body.rows, at), _shapes(below, at)) for at in body.used]
    return any(len(above) == len(after) == 1 and above != after for above, after in spellings)


@heads_a_table.rule(True)
def labels_above_rows_of_the_same_kind(case: MayBeHeader) -> bool:
    """A few at the right are rather a heading for some columns.

    H sku,qty
    D A,5
    D B,7
    S
    N depot,staff
    D North,4
    """
    row, body = case.line.row, case.line.body
    names_most = bool(row.cell(body.key)) or len(row.filled) > body.fill / 2
    return case.is_labels and case.heads_rows_that_would_fit and names_most


@heads_a_table.rule(True)
def labels_above_figures_of_their_own(case: MayBeHeader) -> bool:
    """But not above `Printed,2027-01-02`.

    H sku,qty
    D A,5
    D B,7
    N depot,opened,staff
    D North,2020-01-05,4
    """
    if not case.is_labels or case.heads_rows_that_would_fit or not case.own_rows.typed:
        return False
    return case.own_rows.agreement(case.line.row).clash > 0 and not keywords.is_note(case.own_rows.rows[0].label)


@heads_a_table.rule(True)
def labels_above_words_after_a_gap(case: MayBeHeader) -> bool:
    """Two rows of them, or one under common header words. Sentences are notes.

    H sku,qty
    D A,5
    D B,7
    S
    N depot,manager,town
    D North,Ada,Leeds
    D South,Bo,Bath
    """
    row, below = case.line.row, case.own_rows.rows
    if not case.is_labels or case.heads_rows_that_would_fit or case.own_rows.typed:
        return False
    reads_as_header = len(row.filled) > PAIR and keywords.header_words(row) > HEADER_WORDS_SHARE
    has_enough_rows = len(below) > 1 or (reads_as_header and bool(below))
    is_prose = any(keywords.is_prose(other.label) for other in (row, *below))
    return case.line.after_gap and has_enough_rows and not is_prose


def _shapes(rows: Sequence[Row], at: int) -> set[str | None]:
    return {shape_of(row.cell(at).lstrip("-")) for row in rows if row.cell(at)}
