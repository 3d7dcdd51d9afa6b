"""What a table's data rows are like, and how well another row agrees with them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from dropload.formats.rows import Row
from dropload.layout.keywords import is_note, is_prose, is_total_label
from dropload.spelling.looks import BLANK, BOOLEAN, DATE, FIGURES, NO_VALUE, NUMBER, TEXT, YEAR, shape_of

ENOUGH_ROWS = 40  # of one table, to know what its rows are like
PAIR = 2  # cells: a key and its value
_ROWS_LOOKED_AT = 50
_COUNTS = NUMBER + YEAR
_WIDTH_THAT_COUNTS = 4  # a narrower line may be a title, so it counts for less
_SHARE_WITH_FIGURES = 1 / 3  # of the rows, from where on the others are taken for no data
_COLUMNS_WITH_SHAPES, _ROWS_WITH_SHAPES = 8, 12
_MOST = 0.6  # of a column's cells, or of a row's
_NEARLY_ALWAYS = 0.9
_SHARE_OF_YEARS = 0.7
_FEWEST_OF_A_RUN, _ROWS_WITHOUT_A_RUN = 4, 3
_YEARS_FOR_EACH_NUMBER = 2  # at most, in a column of numbers


class Agreement(NamedTuple):
    agree: int  # cells that look like their column's figures or codes
    clash: int  # cells that do not look like their column's figures


class Body:
    def __init__(self, rows: Sequence[Row]) -> None:
        widths = Counter(len(row.cells) for row in rows)
        self.width = max(widths, key=lambda width: (widths[width] * min(width, _WIDTH_THAT_COUNTS), width), default=0)
        self.rows = [row for row in rows if len(row.cells) == self.width]
        columns = ["".join(looks) for looks in zip(*(row.looks for row in self.rows), strict=True)]
        self.kinds = "".join(map(_kind, columns))
        self.fills = [1 - looks.count(BLANK) / len(looks) for looks in columns]
        self.typed = [at for at, kind in enumerate(self.kinds) if kind in FIGURES]
        self.used = [at for at, kind in enumerate(self.kinds) if kind != BLANK]
        self.texts = [at for at in self.used if self.kinds[at] == TEXT]
        self.numbers = [at for at in self.used if self.kinds[at] in _COUNTS]
        self.key = self.used[0] if self.used else 0
        self.fill = median(len(row.filled) for row in self.rows) if self.rows else 0

    @classmethod
    def of(cls, rows: Sequence[Row]) -> Body:
        """From the likeliest data among the rows, which may include totals, notes and damage."""
        sound = [row for row in rows[:_ROWS_LOOKED_AT] if not row.fault and not is_total_label(row.label)] or rows
        with_figures = [row for row in sound if row.has_figures and not is_note(row.label)]
        return cls((with_figures if len(with_figures) >= len(sound) * _SHARE_WITH_FIGURES else sound)[:ENOUGH_ROWS])

    @cached_property
    def shapes(self) -> dict[int, str]:
        """The outline that most cells share, in text columns that hold codes."""
        shapes = {}
        for at in self.texts[:_COLUMNS_WITH_SHAPES]:
            outlines = [shape_of(row.cells[at]) for row in self.rows[:_ROWS_WITH_SHAPES] if row.cells[at]]
            for shape, count in Counter(outlines).most_common(1):
                if shape and count > len(outlines) * _MOST:
                    shapes[at] = shape
        return shapes

    @cached_property
    def identifying(self) -> list[int]:
        """The columns in which each row has a date, a code, or a number that is its key or has leading zeros."""

        def identifies(at: int) -> bool:
            is_an_id = at in self.numbers and (at == self.key or any(_is_padded(row.cells[at]) for row in self.rows))
            return is_an_id or self.kinds[at] == DATE or at in self.shapes

        return [at for at in self.used if self.fills[at] > _MOST and identifies(at)]

    @property
    def has_one_column(self) -> bool:
        return len(self.used) == 1

    @property
    def has_words_for_keys(self) -> bool:
        return self.key in self.texts and self.key not in self.shapes

    def is_often_empty(self, at: int) -> bool:
        return self.fills[at] <= _MOST

    def is_always_filled(self, at: int) -> bool:
        return self.fills[at] > _NEARLY_ALWAYS

    def is_identified(self, row: Row) -> bool:
        shapes = self.shapes
        return any(
            shape_of(row.cell(at)) == shapes[at] if at in shapes else _is_of_kind(row.look(at), self.kinds[at])
            for at in self.identifying
        )

    def is_dated(self, row: Row) -> bool:
        return any(row.look(at) == DATE for at in self.identifying)

    def lacks_identity(self, row: Row) -> bool:
        """It has no date where the rows have one, or else none of their ids and codes."""
        has_dates = any(self.kinds[at] == DATE for at in self.identifying)
        return not self.is_dated(row) if has_dates else bool(self.identifying) and not self.is_identified(row)

    def own_figures(self, row: Row) -> list[str]:
        """Those of the row's figures that are of their columns' kinds."""
        return [row.cells[at] for at in self.typed if _is_of_kind(row.look(at), self.kinds[at])]

    def agreement(self, row: Row) -> Agreement:
        agree = clash = 0
        for at in self.typed:
            look = row.look(at)
            if _is_of_kind(look, self.kinds[at]):
                agree += 1
            elif look not in (BLANK, NO_VALUE):
                clash += 1
        return Agreement(agree + sum(shape_of(row.cell(at)) == shape for at, shape in self.shapes.items()), clash)

    def is_data(self, row: Row) -> bool:
        agree, clash = self.agreement(row)
        return agree > clash and not self.is_sparse(row)

    def is_wordy(self, at: int) -> bool:
        return any(is_prose(row.cell(at)) for row in self.rows)

    def is_sparse(self, row: Row) -> bool:
        return len(row.filled) < self.least_fill

    @property
    def least_fill(self) -> float:
        return max(self.fill * _MOST, min(len(self.used), PAIR))

    def misses_shapes(self, row: Row) -> int:
        return sum(bool(row.cell(at)) and shape_of(row.cell(at)) != shape for at, shape in self.shapes.items())

    def is_scale(self, row: Row) -> bool:
        """Whether the row's numbers label the columns: years, or an even run such as 1, 2, 3, 4."""
        numbers = [at for at in self.typed if self.kinds[at] == NUMBER and row.look(at) in _COUNTS and at != self.key]
        if not numbers or any(row.look(at) == kind for at in self.typed if (kind := self.kinds[at]) != NUMBER):
            return False
        years = sum(row.look(at) == YEAR for at in numbers)
        if years >= len(numbers) * _SHARE_OF_YEARS:
            return years > 1 or not any(YEAR in other.looks for other in self.rows)
        first_rows = self.rows[:_ROWS_WITHOUT_A_RUN]
        return _is_even_run(row, numbers) and not any(_is_even_run(other, numbers) for other in first_rows)


def _is_of_kind(look: str, kind: str) -> bool:
    return look == kind or (look in _COUNTS and kind in _COUNTS) or {look, kind} == {YEAR, DATE}


def _is_padded(cell: str) -> bool:
    return len(cell) > 1 and cell.startswith("0") and cell.isdigit()


def _kind(looks: str) -> str:
    figures = {kind: looks.count(kind) for kind in (NUMBER, DATE, BOOLEAN, YEAR)}
    if not any(figures.values()) or sum(figures.values()) < looks.count(TEXT):
        return TEXT if looks.strip() else BLANK
    if figures[YEAR] <= _YEARS_FOR_EACH_NUMBER * figures[NUMBER]:
        figures[NUMBER] += figures.pop(YEAR)
    return max(figures, key=figures.__getitem__)


def _is_even_run(row: Row, places: list[int]) -> bool:
    cells = [row.cell(at).removesuffix(".0") for at in places]
    if len(cells) < _FEWEST_OF_A_RUN or not all(cell.isascii() and cell.isdigit() for cell in cells):
        return False
    return {int(right) - int(left) for left, right in pairwise(cells)} == {1}
