"""The start of a table with no labels above figures: one of words, of one column, or with no header."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from dropload.formats.rows import Row
from dropload.layout.body import ENOUGH_ROWS, Body
from dropload.layout.keywords import HEADER_WORDS_SHARE, header_words, is_note, is_prose
from dropload.layout.rules import Rules
from dropload.spelling.looks import BOOLEAN, DATE, NO_VALUE, NUMBER, TEXT

_FULL = 0.75  # of the cells that a row has as a rule
_MOST_TITLES = 4
_MOST_GAPS = 2  # among the titles of one column
_SHARE_OF_NUMBERS = 1 / 3  # of a lone row's cells, from where on it is no header
_ROWS_COMPARED, _CELLS_COMPARED = 20, 20
_SHARE_OF_TITLES = 1 / 4  # of one column's lines, at most


@dataclass(frozen=True)
class Start:
    row: Row  # the header's last row, or else the first data row
    is_header: bool
    body: Body
    why: str


def first_full_row(wide: list[Row], rows: list[Row]) -> Start:
    whole = Body.of(wide)
    start = _first_full(wide, whole)
    below = [row for row in wide if row.line > start.line]
    if reads_as_labels(FirstRow(start, below)):
        return Start(start, True, Body.of(below), "it is the first full row, and none of its cells looks like a value")
    rows_above = (row for row in reversed(rows[: rows.index(start)]) if row.filled != [whole.key])  # or it is a heading
    above = next(rows_above, start)
    if above.filled[0] > whole.key and len(above.cells) == whole.width and whole.agreement(above).clash:
        return Start(above, True, whole, "it labels a column of numbers or dates")
    first = next((row for row in rows if row.line < start.line and _could_be_a_row(row, whole)), start)
    return Start(first, False, whole, "the first row looks like the rows below it")


def _first_full(wide: list[Row], whole: Body) -> Row:
    alike = [row for row in wide[:ENOUGH_ROWS] if len(row.cells) >= whole.width - 1] or wide
    fullest = max(len(row.filled[: whole.width]) for row in alike)
    full = [row for row in alike if len(row.filled) >= max(whole.fill * _FULL, fullest / 2)]
    start = next((row for row in full if whole.is_data(row) or not row.has_figures), wide[0])
    for upper, lower in pairwise(full[: _MOST_TITLES + 1]):
        if upper is start and not whole.typed and _is_title_of(upper, lower):
            start = lower
    return start


def _could_be_a_row(row: Row, body: Body) -> bool:
    """With no header below it, nothing proves that it is a title."""
    agree, clash = body.agreement(row)
    return len(row.cells) == body.width and (bool(body.own_figures(row)) or (agree > clash and not is_note(row.label)))


def _is_title_of(upper: Row, lower: Row) -> bool:
    """In a table of words, only the words can tell a full-width title from the header."""
    is_set_off = bool(is_note(upper.label)) or upper.has_figures or upper.last_line + 1 < lower.line
    only_lower_reads_as_header = header_words(lower) >= HEADER_WORDS_SHARE > header_words(upper)
    return only_lower_reads_as_header or (is_set_off and header_words(lower) > header_words(upper))


@dataclass(frozen=True)
class FirstRow:
    row: Row
    below: list[Row]

    @cached_property
    def body(self) -> Body:
        return Body.of(self.below)


reads_as_labels = Rules[FirstRow, bool](otherwise=True)


@reads_as_labels.rule(False)
def a_lone_row_of_numbers(first: FirstRow) -> bool:
    """A lone row of words is a header with no rows.

    D A,5,1.50
    """
    numbers = sum(look in NUMBER + BOOLEAN for look in first.row.looks)
    return not first.below and numbers >= len(first.row.filled) * _SHARE_OF_NUMBERS


@reads_as_labels.rule(False)
def a_lone_row_with_a_date_and_a_number(first: FirstRow) -> bool:
    """Periods may head columns, but not beside an amount.

    D 2027-01-14,TX-11,Oak Cafe,5120
    """
    return not first.below and DATE in first.row.looks and NUMBER in first.row.looks


@reads_as_labels.rule(False)
def a_figure_or_a_code_like_those_below(first: FirstRow) -> bool:
    """Or figures of its own, and no word above the table's.

    D K-11,Hinge
    D K-12,Latch
    D K-13,Bolt
    """
    agree, clash = first.body.agreement(first.row)
    return agree > 0 or (first.row.has_figures and bool(first.body.typed) and not clash)


@reads_as_labels.rule(False)
def no_value_in_each_column_of_figures(first: FirstRow) -> bool:
    """No column is called `N/A`.

    D Gift card,N/A,N/A
    D Mug,12,4.50
    D Cap,3,9.00
    """
    return bool(first.body.typed) and all(first.row.look(at) == NO_VALUE for at in first.body.typed)


@reads_as_labels.rule(False)
def a_value_that_comes_again(first: FirstRow) -> bool:
    """In its own column, and the row has no common header word.

    D Ada,Leeds
    D Bo,York
    D Cy,Leeds
    """
    row = first.row
    others = [other for other in first.below[:_ROWS_COMPARED] if other.cells != row.cells]
    recurs = any(row.cell(at) == other.cell(at) for other in others for at in row.filled[:_CELLS_COMPARED])
    return recurs and not header_words(row)


def start_of_one_column(rows: list[Row]) -> Start:
    body = Body.of(rows[max(1, int(len(rows) * _SHARE_OF_TITLES)) :])
    after_gaps = [at for at, (upper, lower) in enumerate(pairwise(rows), 1) if lower.line > upper.last_line + 1]
    if body.typed or body.shapes:
        first = _first_value(rows, body)
        if first == 0:
            return Start(rows[0], False, body, "the first line looks like the lines below it")
        starts_with_a_title = 1 in after_gaps or is_prose(rows[0].label)
        if starts_with_a_title or header_words(rows[first - 1]) >= header_words(rows[0]):
            return Start(rows[first - 1], True, body, "it is the last label above the values")
    if _has_titles(rows, after_gaps):
        return Start(rows[after_gaps[0]], True, body, "it is the first line after the titles")
    return Start(rows[0], True, body, "it is the first line of the one column")


def _first_value(rows: list[Row], body: Body) -> int:
    first = next((at for at, row in enumerate(rows) if body.is_data(row)), 0)
    while first > 1 and TEXT not in rows[first - 1].looks:
        first -= 1
    return first


def _has_titles(rows: list[Row], after_gaps: list[int]) -> bool:
    """They are few, and an empty line parts them from the table."""
    if not 0 < len(after_gaps) <= _MOST_GAPS or after_gaps[0] > min(_MOST_TITLES, len(rows) - 2):
        return False
    return is_prose(rows[0].label) or header_words(rows[after_gaps[0]]) > 0
