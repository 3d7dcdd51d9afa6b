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
_COUNTS = NUMBER + YEAR


class Agreement(NamedTuple):
    agree: int  # cells that look like their column's figures or codes
    clash: int  # cells that do not look like their column's figures


class Body:
    def __init__(self, rows: Sequence[Row]) -> None:
        widths = Counter(len(row.cells) for row in rows)
        self.width = max(widths, key=lambda width: (widths[width] * min(width, 4), width), default=0)
        self.rows = [row for row in rows if len(row.cells) == self.width]
        columns = ["".join(looks) for looks in zip(*(row.looks for row in self.rows), strict=True)]
        self.kinds = "".join(map(_kind, columns))
        self.fills = [1 - looks.count(BLANK) / len(looks) for looks in columns]
        self.typed = [at for at, kind in enumerate(self.kinds) if kind in FIGURES]
        self.used = [at for at, kind in enumerate(self.kinds) if kind != BLANK]
        self.key = self.used[0] if self.used else 0
        self.fill = median(len(row.filled) for row in self.rows) if self.rows else 0

    @classmethod
    def of(cls, rows: Sequence[Row]) -> Body:
        """From the likeliest data among the rows, which may include totals, notes and damage."""
        sound = [row for row in rows[: ENOUGH_ROWS + 10] if not row.fault and not is_total_label(row.label)] or rows
        with_figures = [row for row in sound if row.has_figures and not is_note(row.label)]
        return cls((with_figures if len(with_figures) >= len(sound) / 3 else sound)[:ENOUGH_ROWS])

    @cached_property
    def shapes(self) -> dict[int, str]:
        """The outline that most cells share, in text columns that hold codes."""
        shapes = {}
        for at in [at for at in self.used if self.kinds[at] == TEXT][:8]:
            outlines = [shape_of(row.cells[at]) for row in self.rows[:12] if row.cells[at]]
            for shape, count in Counter(outlines).most_common(1):
                if shape and count > len(outlines) * 0.6:
                    shapes[at] = shape
        return shapes

    def agreement(self, row: Row) -> Agreement:
        agree = clash = 0
        for at in self.typed:
            look, kind = row.look(at), self.kinds[at]
            if look == kind or (look in _COUNTS and kind in _COUNTS) or {look, kind} == {YEAR, DATE}:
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
        return max(self.fill * 0.6, min(len(self.used), 2))

    def misses_shapes(self, row: Row) -> int:
        return sum(bool(row.cell(at)) and shape_of(row.cell(at)) != shape for at, shape in self.shapes.items())

    def is_scale(self, row: Row) -> bool:
        """Whether the row's numbers label the columns: years, or an even run such as 1, 2, 3, 4."""
        numbers = [at for at in self.typed if self.kinds[at] == NUMBER and row.look(at) in _COUNTS and at != self.key]
        if not numbers or any(row.look(at) == kind for at in self.typed if (kind := self.kinds[at]) != NUMBER):
            return False
        years = sum(row.look(at) == YEAR for at in numbers)
        if years >= len(numbers) * 0.7:
            return years > 1 or not any(YEAR in other.looks for other in self.rows)
        return _is_even_run(row, numbers) and not any(_is_even_run(other, numbers) for other in self.rows[:3])


def _kind(looks: str) -> str:
    figures = {kind: looks.count(kind) for kind in (NUMBER, DATE, BOOLEAN, YEAR)}
    if not any(figures.values()) or sum(figures.values()) < looks.count(TEXT):
        return TEXT if looks.strip() else BLANK
    if figures[YEAR] <= 2 * figures[NUMBER]:
        figures[NUMBER] += figures.pop(YEAR)
    return max(figures, key=figures.__getitem__)


def _is_even_run(row: Row, places: list[int]) -> bool:
    cells = [row.cell(at).removesuffix(".0") for at in places]
    if len(cells) < 4 or not all(cell.isascii() and cell.isdigit() for cell in cells):
        return False
    return {int(right) - int(left) for left, right in pairwise(cells)} == {1}
