"""Running sums of the number columns, to check total rows against."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Sequence
from functools import cached_property
from typing import Literal, NamedTuple

import polars as pl

from dropload.feeds import Settings
from dropload.formats.rows import LINE, Row
from dropload.layout.body import Body
from dropload.spelling import NumberForm, form_of
from dropload.spelling.looks import NUMBER, YEAR
from dropload.spelling.numbers import MINUS

_MOST_COLUMNS = 16
_WAITING_CELLS = 1_000_000  # most files have no total, so frames wait to be summed for as long as memory allows
_NEGATIVE = f"[{MINUS}(]"

# Frames that stay in memory anyway can wait to be asked for. A second pass knows whether it will ask at all.
Summing = Literal["as they come", "when asked", "never"]


class Figure(NamedTuple):
    value: float
    scale: int

    def is_sum(self, total: float, rows: int) -> bool:
        """Equal within what rounding each row can explain. Whole numbers are seldom rounded unless large."""
        rounding = (rows + 1) / 2 * 10.0**-self.scale
        allowed = rounding if self.scale else max(0.5, min(rounding, abs(total) / 99))
        return abs(self.value - total) <= allowed + abs(total) * 1e-12

    def is_declared_sum(self, total: float) -> bool:
        """Equal to the last digit. Mainframes write sums in cents, with no decimal mark."""
        allowed = 0.51 * 10.0**-self.scale + abs(total) * 1e-11
        return any(abs(self.value - total * scale) < allowed for scale in (1, 100))


def floats_of(cells: pl.Series, decimal_mark: str) -> pl.Series:
    """Good enough to add up: `$1,200.50` and `(4.00)` count, and a cell with no digits is zero."""
    bare = cells if decimal_mark == "." else cells.str.replace_many({".": "", ",": "."})
    numbers = bare.cast(pl.Float64, strict=False)
    if numbers.null_count() > cells.null_count():
        digits = cells.str.replace_all(f"[^0-9{decimal_mark}]", "").str.replace(",", ".", literal=True)
        signs = 1 - 2 * cells.str.contains(_NEGATIVE).cast(pl.Float64)
        numbers = numbers.fill_null(digits.cast(pl.Float64, strict=False) * signs)
    return numbers.fill_nan(0).fill_null(0)


class Mark(NamedTuple):
    rows: int
    sums: list[float]


class Sums:
    def __init__(self, body: Body, settings: Settings, learnt_marks: Sequence[str], summing: Summing) -> None:
        self._body, self._pinned_mark, self._summing = body, settings.decimal_mark, summing
        self._learnt_marks, self._null_values = learnt_marks, settings.null_values
        self._columns = [at for at in body.typed if body.kinds[at] in (NUMBER, YEAR)]
        self._columns = [at for at in self._columns if at != body.key][-_MOST_COLUMNS:] or self._columns
        self._start = Mark(0, [0.0] * len(self._columns))
        self._marks: deque[Mark] = deque(maxlen=50)  # where a subtotal may start
        self._sums = list(self._start.sums)
        self._waiting: list[pl.DataFrame] = []
        self._waiting_rows: list[Row] = []
        self._frame, self._running, self._at = pl.DataFrame(), list[list[float]](), 0
        self.rows = 0
        self.were_asked = False

    def enter(self, frame: pl.DataFrame) -> None:
        """Start on a block's plain rows, which count as `advance` passes them."""
        if self._summing != "never":
            self._waiting.append(self._frame.head(self._at))
        if (
            self._summing == "as they come"
            and sum(frame.height * frame.width for frame in self._waiting) > _WAITING_CELLS
        ):
            self._fold()
        names = [f"c{at}" for at in self._columns if f"c{at}" in frame.columns]
        self._frame, self._running, self._at = frame[[LINE, *names]], [], 0

    def advance(self, to: int) -> None:
        self.rows += to - self._at
        self._at = to

    def add(self, row: Row) -> None:
        self.rows += 1
        self._waiting_rows.append(row)
        if len(self._waiting_rows) > 10_000:
            self._fold()

    def mark(self) -> None:
        self._marks.append(self.now())

    def now(self) -> Mark:
        self.were_asked = True
        self._fold()
        if not self._at:
            return Mark(self.rows, list(self._sums))
        self._running = self._running or [column.cum_sum().to_list() for column in self._numbers(self._frame)]
        return Mark(self.rows, [done + run[self._at - 1] for done, run in zip(self._sums, self._running, strict=True)])

    def matches(self, row: Row, least_rows: int) -> tuple[int, int]:
        """How many of the row's figures are sums of the rows since some mark, and how many figures it has."""
        figures = {
            n: figure for n, at in enumerate(self._columns) if (figure := self.figure(row.cell(at))) and figure.value
        }
        now, best = self.now(), 0
        for since in (*reversed(self._marks), self._start):
            if (rows := now.rows - since.rows) >= least_rows and best < len(figures):
                best = max(best, sum(f.is_sum(now.sums[n] - since.sums[n], rows) for n, f in figures.items()))
        return best, len(figures)

    def figure(self, cell: str) -> Figure | None:
        if cell in self._null_values or not isinstance(form := form_of(cell), NumberForm):
            return None
        if form.exponent:
            return Figure(float(re.sub("[^-+0-9.eE]", "", cell.replace(",", ".")) or 0), form.scale)
        whole, _, fraction = re.sub(self._other_characters, "", cell).rpartition(self._decimal_mark)
        if self._decimal_mark not in cell or self._decimal_mark in whole:
            whole, fraction = (whole + fraction).replace(self._decimal_mark, ""), ""
        return Figure(float(f"{whole or 0}.{fraction}") * (-1 if re.search(_NEGATIVE, cell) else 1), len(fraction))

    def _fold(self) -> None:
        for frame in filter(len, self._waiting):
            for n, column in enumerate(self._numbers(frame)):
                self._sums[n] += float(column.sum())
        for row in self._waiting_rows:
            for n, at in enumerate(self._columns):
                self._sums[n] += figure.value if (figure := self.figure(row.cell(at))) else 0
        self._waiting, self._waiting_rows = [], []

    def _numbers(self, frame: pl.DataFrame) -> list[pl.Series]:
        text = pl.exclude(LINE)
        if self._null_values:
            frame = frame.with_columns(text.replace(dict.fromkeys(self._null_values)))
        numbers = [floats_of(cells, self._decimal_mark) for cells in frame.select(text)]
        zeros = [pl.zeros(frame.height, eager=True)] * (len(self._columns) - len(numbers))
        return numbers + zeros

    @cached_property
    def _other_characters(self) -> str:
        return f"[^0-9{self._decimal_mark}]"

    @cached_property
    def _decimal_mark(self) -> str:
        """A guess from the sample. A wrong one can only make a total fail to add up."""
        forms: Sequence[object] = [form_of(row.cells[at]) for row in self._body.rows for at in self._columns]
        proofs = [form.proves for form in forms if isinstance(form, NumberForm)]
        if not any(proofs):
            proofs = list(self._learnt_marks)
        return self._pinned_mark or ("," if proofs.count(",") > proofs.count(".") else ".")
