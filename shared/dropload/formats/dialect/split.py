"""A sample as one dialect splits it, and the table that shows in it."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from dropload.formats.rows import Row
from dropload.formats.splitter import unwrapped
from dropload.recipe import Dialect
from dropload.spelling import form_of
from dropload.spelling.looks import FIGURES, shape_of

JUDGED_COLUMNS = 30
_JUDGED_CELLS = 240
_FIRST_ROWS = 3  # are always judged
_WIDE_ENOUGH = 4  # up to this width, wider rows count for more than titles such as `Account:,12345`


@dataclass(frozen=True)
class Split:
    dialect: Dialect
    rows: list[Row]  # with no blank lines and no rules

    @cached_property
    def width(self) -> int:
        """That of most rows, or 0 if no line has two values."""
        counts = Counter(len(row.cells) for row in self.rows if len(row.filled) > 1 and not row.fault)
        return max(counts, key=lambda width: (counts[width] * min(width, _WIDE_ENOUGH), width), default=0)

    @cached_property
    def places(self) -> list[int]:
        """Of the table's rows among all."""
        return [at for at, row in enumerate(self.rows) if len(row.cells) == self.width and not row.fault]

    @cached_property
    def judged(self) -> list[Row]:
        """The table's first rows, and an even choice of the others."""
        table = [self.rows[at] for at in self.places]
        step = max(1, len(table) * min(self.width, JUDGED_COLUMNS) // _JUDGED_CELLS)
        return table[:_FIRST_ROWS] + table[_FIRST_ROWS::step]

    @cached_property
    def unsplit_lines(self) -> int:
        return sum(len(row.cells) == 1 or bool(row.fault) for row in self.rows)

    @property
    def share_of_faults(self) -> float:
        return sum(bool(row.fault) for row in self.rows) / max(len(self.rows), 1)

    @property
    def has_lines_above(self) -> bool:
        return self.places[0] > 0

    @property
    def has_one_row(self) -> bool:
        return len(self.judged) == 1

    @cached_property
    def columns_of_figures(self) -> int:
        below = self.judged[1:]
        figures = (sum(row.look(at) in FIGURES for row in below) for at in range(min(self.width, JUDGED_COLUMNS)))
        return sum(count > len(below) - count for count in figures)

    @property
    def has_header_over_figures(self) -> bool:
        return self.columns_of_figures > 0 and not self.judged[0].has_figures

    @cached_property
    def lines_are_values(self) -> bool:
        """Each whole line below the first is a number, a date, an email address or a link."""
        lines = map(self._line, self.judged[1:] or self.judged)
        return all(form_of(line.strip()) or shape_of(line) in ("email", "link") for line in lines)

    @property
    def is_prose(self) -> bool:
        """A space follows each delimiter."""
        return all(row.text.count(f"{self.dialect.delimiter} ") == self.width - 1 for row in self.judged)

    def _line(self, row: Row) -> str:
        if self.dialect.quoted_lines and self.dialect.delimiter:
            return unwrapped(row.text, self.dialect.delimiter) or row.text
        return row.text
