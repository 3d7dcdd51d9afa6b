"""A sample's rows of two cells or more, in runs from one row of labels to the next."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from dropload.formats.rows import Row
from dropload.layout.body import ENOUGH_ROWS, PAIR, Agreement, Body
from dropload.layout.header import is_complete, is_units
from dropload.layout.keywords import header_words, is_header_word, is_note
from dropload.layout.rules import Rules
from dropload.spelling.looks import NUMBER, TEXT, YEAR

_LONGEST_PREAMBLE = 150  # rows of keys and values
_ROWS_AHEAD, _ROWS_COMPARED = 8, 6
_SHARE_WITH_FIGURES = 1 / 3  # of the rows below a header
_SHARE_NAMED, _NAMES_ENOUGH = 1 / 4, 3  # of the columns, for a row to be their header
_FEWEST_SETTINGS = 8
_REGULAR = 0.7  # of a run's rows have the same kinds of cell


@dataclass
class Run:
    head: Row | None = None
    rows: list[Row] = field(default_factory=list)

    @property
    def cells(self) -> float:
        return len(self.rows) * Body(self.rows).fill

    @property
    def is_regular(self) -> bool:
        kinds = Counter(row.looks.replace(YEAR, NUMBER) for row in self.rows)
        return max(kinds.values()) > len(self.rows) * _REGULAR


def runs_of(wide: list[Row]) -> list[Run]:
    runs = [Run()]
    for at, row in enumerate(wide):
        run, following = runs[-1], wide[at + 1 : at + 1 + _ROWS_AHEAD]
        may_be_settings = len(wide[at - 1].filled) <= PAIR < len(wide[-1].filled)
        if len(run.rows) >= (_LONGEST_PREAMBLE if may_be_settings else ENOUGH_ROWS):
            break
        if not _is_one_more(row, following, run) and heads_a_run(MayBeHead(row, following, run)):
            runs.append(Run(row))
        elif _starts_bare_figures(wide[at : at + _ROWS_COMPARED], run):
            runs.append(Run(None, [row]))
        else:
            run.rows.append(row)
    return [run for run in runs if run.rows] or [Run(None, wide)]


def _is_one_more(row: Row, following: list[Row], run: Run) -> bool:
    """It has the kinds of cell that its neighbours have, as most rows do."""
    return bool(run.rows and following) and run.rows[-1].looks == row.looks == following[0].looks


def _starts_bare_figures(rows: list[Row], run: Run) -> bool:
    """After a gap, below an instrument's settings and with no header."""
    if len(run.rows) < _FEWEST_SETTINGS or len(rows) < _ROWS_COMPARED or run.rows[-1].last_line + 1 == rows[0].line:
        return False
    are_settings = all(row.look(rows[0].filled[0]) == TEXT for row in run.rows) and not run.is_regular
    return are_settings and not any(TEXT in row.looks for row in rows)


@dataclass(frozen=True)
class MayBeHead:
    """A row that may label those after it, rather than be one more of the run."""

    row: Row
    following: list[Row]
    run: Run

    @cached_property
    def below(self) -> Body:
        return Body.of([other for other in self.following if other.has_figures][:_ROWS_COMPARED])

    @cached_property
    def agreement(self) -> Agreement:
        return self.below.agreement(self.row)

    @property
    def before(self) -> Row | None:
        return self.run.rows[-1] if self.run.rows else self.run.head

    @property
    def has_a_whole_header_above(self) -> bool:
        return self.run.head is not None and is_complete([self.run.head], self.below)

    @property
    def continues_the_run(self) -> bool:
        before, row = self.before, self.row
        if before is None or before.last_line + 1 != row.line:
            return False
        return len(before.cells) == len(row.cells) and len(before.filled) >= len(row.filled)


heads_a_run = Rules[MayBeHead, bool](otherwise=False)


@heads_a_run.rule(False)
def too_few_names_or_figures_below(case: MayBeHead) -> bool:
    """In a table of words, the first full row is the header.

    H name,town
    D Ada,Leeds
    D Bo,York
    D Cy,Bath
    D Di,Hull
    D Ed,Ely
    """
    has_figures_below = len(case.below.rows) >= min(len(case.following), _ROWS_COMPARED) * _SHARE_WITH_FIGURES
    names_enough = len(case.row.filled) >= min(case.below.fill * _SHARE_NAMED, _NAMES_ENOUGH)
    return not has_figures_below or not names_enough


@heads_a_run.rule(False)
def years_that_are_data(case: MayBeHead) -> bool:
    """It has a key under a whole header, or follows data.

    H item,made,sold
    D Clock,2019,2024
    D Lamp,15,20
    D Desk,30,41
    """
    if not case.below.is_scale(case.row) or case.run.head is None:
        return False
    has_a_key = case.has_a_whole_header_above and bool(case.row.cell(case.below.key))
    return has_a_key or any(map(case.below.is_data, case.run.rows[-1:]))


@heads_a_run.rule(True)
def years_or_an_even_run(case: MayBeHead) -> bool:
    """Such numbers label columns.

    H region,2026,2027
    D North,15,20
    D South,30,41
    """
    return case.below.is_scale(case.row)


@heads_a_run.rule(True)
def a_header_word_and_rising_numbers(case: MayBeHead) -> bool:
    """As the first row, where no row below starts with such a word.

    H day,0800,0900
    D Mon,15,20
    D Tue,30,41
    """
    row = case.row
    if case.before is not None or not is_header_word(row.label):
        return False
    cells = [row.cells[at] for at in row.filled[1:]]
    are_rising = all(map(str.isdecimal, cells)) and all((len(a), a) < (len(b), b) for a, b in pairwise(cells))
    return len(cells) > 1 and are_rising and not any(is_header_word(other.label) for other in case.following)


@heads_a_run.rule(False)
def figures_like_those_below(case: MayBeHead) -> bool:
    """No word stands above a column of figures, or fewer than figures do.

    D A,5,1.50
    D B,7,2.50
    D C,9,3.50
    """
    agree, clash = case.agreement
    return not clash or (clash <= agree and case.row.has_figures)


@heads_a_run.rule(False)
def a_first_row_with_shifted_cells(case: MayBeHead) -> bool:
    """It has a number, directly below a whole header.

    H day,time,qty,item,price
    R ,2027-01-01,10:00,4,Bolt,2.50
    D 2027-01-02,11:00,2,Nut,1.50
    D 2027-01-03,11:00,3,Pin,1.50
    """
    head = case.run.head
    is_directly_below = head is not None and case.row.line == head.last_line + 1
    return is_directly_below and NUMBER in case.row.looks and case.has_a_whole_header_above


@heads_a_run.rule(True)
def words_above_figures(case: MayBeHead) -> bool:
    """It is set off from the row before, or all its words stand above figures.

    S Stock report
    H sku,qty
    D A,5
    D B,7
    """
    agree, clash = case.agreement
    return not case.continues_the_run or (clash > 1 and not agree)


@heads_a_run.rule(True)
def the_likelier_of_two_rows_of_words(case: MayBeHead) -> bool:
    """A title and the header, or the header and a row with a stray word. Among rows of data it is one odd row.

    S Acme Ltd,Draft
    H sku,qty
    D A,5
    D B,7
    """
    before = case.before
    is_among_data = bool(case.run.rows) and (case.run.head is not None or case.below.is_data(case.run.rows[-1]))
    is_among_words = len(case.run.rows) > PAIR and case.run.is_regular and not header_words(case.row)
    if before is None or is_among_data or is_among_words:
        return False
    has_more_header_words = header_words(case.row) >= header_words(before)
    return has_more_header_words or is_units(case.row, case.below) or bool(is_note(before.label))
