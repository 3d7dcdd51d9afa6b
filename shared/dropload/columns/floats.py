"""Numbers as floats, to add up. They go through the same forms and converter as those that load."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

import polars as pl

from dropload.column_types import ColumnType
from dropload.columns.convert import values
from dropload.columns.interpret import Interpretation
from dropload.columns.tally import Tally, count_frame
from dropload.formats.rows import LINE
from dropload.spelling import NumberForm, form_of

_CELL = "cell"
_FLOAT = ColumnType("float")
_MOST_REMEMBERED = 100_000
_FLOAT_ERROR = 1e-11  # of a long sum, as a share of it
_LEAST_ROUNDED = 99  # times the difference; whole numbers are seldom rounded unless they are large
_CENTS = 100


class Figure(NamedTuple):
    value: float
    scale: int  # its decimal places

    @property
    def digits(self) -> int:
        """Those that would have to agree by chance: 17400.00 has three."""
        return len(re.sub(r"\D", "", f"{self.value:.{self.scale}f}").strip("0"))

    def is_sum(self, total: float, rows: int) -> bool:
        """Equal within what rounding each row can explain."""
        rounding = (rows + 1) / 2 * 10.0**-self.scale
        allowed = rounding if self.scale else max(1 / 2, min(rounding, abs(total) / _LEAST_ROUNDED))
        return abs(self.value - total) <= allowed + abs(total) * _FLOAT_ERROR

    def is_rounded(self, exact: float) -> bool:
        """Equal to the last digit."""
        return abs(self.value - exact) <= 10.0**-self.scale / 2 + abs(exact) * _FLOAT_ERROR

    def is_declared_sum(self, total: float) -> bool:
        """Mainframes write sums in cents, with no decimal mark."""
        return self.is_rounded(total) or self.is_rounded(total * _CENTS)


def floats_of(cells: pl.Series, decimal_mark: str) -> pl.Series:
    """Zero where a cell is no number."""
    if decimal_mark == ".":
        plain = cells.cast(pl.Float64, strict=False)
        if plain.null_count() == cells.null_count():
            return plain.fill_nan(0).fill_null(0)
    frame, tally = pl.DataFrame({_CELL: cells}).with_row_index(LINE), Tally()
    count_frame(frame.filter(pl.col(_CELL).str.contains(r"\d")), {_CELL: tally}, [])
    forms = tuple(form for form in tally.forms if isinstance(form, NumberForm))
    reading = Interpretation(_FLOAT, forms, has_strays=True, choice=decimal_mark)
    return frame.select(values(pl.col(_CELL), reading, _FLOAT).fill_null(0)).to_series().alias(cells.name)


class Figures:
    """Single cells. Converting many at once costs no more than converting one."""

    def __init__(self, decimal_mark: str) -> None:
        self._decimal_mark = decimal_mark
        self._values: dict[str, float] = {}

    def prepare(self, cells: Iterable[str]) -> None:
        if len(self._values) > _MOST_REMEMBERED:
            self._values = {}
        if new := list({cell for cell in cells if cell and cell not in self._values}):
            self._values.update(zip(new, floats_of(pl.Series(new), self._decimal_mark), strict=True))

    def of(self, cell: str) -> Figure | None:
        form = form_of(cell)
        if not isinstance(form, NumberForm):
            return None
        self.prepare([cell])
        return Figure(self._values[cell], form.size(self._decimal_mark)[1])
