"""Running sums of the number columns, to check total rows against."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations
from math import gcd
from typing import Literal, NamedTuple

import polars as pl

from dropload.columns.floats import Figure, Figures, floats_of
from dropload.feeds import Settings
from dropload.formats.rows import LINE, Row
from dropload.layout.body import Body
from dropload.spelling import NumberForm, form_of

_MOST_COLUMNS = 16
_MOST_MARKS, _MOST_TOTALS = 50, 8
_WAITING_CELLS = 1_000_000  # most files have no total, so frames wait to be summed for as long as memory allows
_WAITING_ROWS = 10_000
_ROWS_SEARCHED = 2000  # for sums that nothing else gives away; in a longer block, only at its end
_ROWS_AT_THE_END, _LAST_ROWS = 8, 3
_FEWEST_ADDENDS = 3
_ROUNDED_RATIO = 1.005
_FINEST, _LARGEST = 1_000_000, 1e18  # parts of one, and a bound that keeps infinity out

# Frames that stay in memory anyway can wait to be asked for. A second pass knows whether it will ask at all.
Summing = Literal["as they come", "when asked", "never"]


class Mark(NamedTuple):
    rows: int
    sums: list[float]
    rejected_sums: Sequence[float] = ()


@dataclass(frozen=True)
class Match:
    """A row's figures, against the stretch of rows above it that explains most of them."""

    figures: int  # other than zero
    sums: int = 0
    rows: int = 0
    digits_of_sums: tuple[int, ...] = ()  # for each column that is no multiple of another
    stands_out: bool = False  # one of the sums is larger than any of the table's first rows
    is_complete: bool = False  # each figure is a sum or a mean
    means: int = 0
    rows_of_means: int = 0
    digits_of_means: tuple[int, ...] = ()  # likewise, of those that none of the first rows has as its value

    @property
    def digits(self) -> int:
        return sum(self.digits_of_sums)

    @property
    def unrelated_sums(self) -> int:
        return len(self.digits_of_sums)

    @property
    def is_mostly_sums(self) -> bool:
        are_several = self.sums > 1 and self.sums >= self.figures / 2
        return are_several or (self.sums == 1 and self.is_complete)


class Sums:
    def __init__(self, body: Body, settings: Settings, learnt_marks: Sequence[str], summing: Summing) -> None:
        self._body, self._settings, self._summing = body, settings, summing
        self._learnt_marks, self._null_values = learnt_marks, settings.null_values
        self._columns = [at for at in body.numbers if at != body.key][-_MOST_COLUMNS:] or body.numbers
        zeros = [0.0] * len(self._columns)
        self._start = Mark(0, zeros, zeros)
        self._marks: deque[Mark] = deque(maxlen=_MOST_MARKS)  # where a subtotal may start
        self._totals: deque[list[float]] = deque(maxlen=_MOST_TOTALS)
        self._sums, self._rejected_sums = list(zeros), list(zeros)
        self._waiting: list[pl.DataFrame] = []
        self._waiting_rows: list[Sequence[str]] = []
        self._waiting_rejects: list[Sequence[str]] = []
        self._frame, self._running, self._at = pl.DataFrame(), list[list[float]](), 0
        self._coming: Sequence[Row] = ()
        self._latest: Sequence[str] | None = None  # the cells of the last row, if it is not in the frame
        self.rows = 0
        self.were_asked = False
        self.has_unread_figures = False  # in a rejected row

    def enter(self, frame: pl.DataFrame, others: Sequence[Row] = ()) -> None:
        """Start on a block's plain rows, which count as `advance` passes them. `others` may be asked about."""
        if self._summing != "never":
            self._waiting.append(self._frame.head(self._at))
        waiting_cells = sum(frame.height * frame.width for frame in self._waiting)
        if self._summing == "as they come" and waiting_cells > _WAITING_CELLS:
            self._fold()
        self._latest = self._last_cells()
        self._frame, self._running, self._at, self._coming = self._own_columns(frame), [], 0, others

    def advance(self, to: int) -> None:
        if to > self._at:
            self.rows += to - self._at
            self._at, self._latest = to, None

    def add(self, row: Row) -> None:
        self.rows += 1
        self._latest = self._cells(row)
        self._waiting_rows.append(self._latest)
        if len(self._waiting_rows) > _WAITING_ROWS:
            self._fold()

    def add_rejected(self, row: Row) -> None:
        """A total counts it too. A delimiter too many or too few is mostly in a text, before the figures."""
        shift = len(row.cells) - self._body.width
        from_the_end = [row.cell(at + shift) if at + shift >= 0 else "" for at in self._columns]
        ends_in_a_figure = any(isinstance(form_of(cell), NumberForm) for cell in from_the_end[-1:])
        cells = from_the_end if ends_in_a_figure else self._cells(row)
        self.has_unread_figures |= not any(isinstance(form_of(cell), NumberForm) for cell in cells[-1:])
        self._waiting_rejects.append(cells)
        if len(self._waiting_rejects) > _WAITING_ROWS:
            self._fold()

    def mark(self) -> None:
        self._marks.append(self.now())

    def now(self) -> Mark:
        self.were_asked = True
        self._fold()
        sums = list(self._sums)
        if self._at:
            self._running = self._running or [column.cum_sum().to_list() for column in self._numbers(self._frame)]
            sums = [done + run[self._at - 1] for done, run in zip(sums, self._running, strict=True)]
        return Mark(self.rows, sums, list(self._rejected_sums))

    def of_all(self, frame: pl.DataFrame) -> Sums:
        """The sums of these rows alone."""
        sums = Sums(self._body, self._settings, self._learnt_marks, "when asked")
        sums.enter(frame)
        sums.advance(frame.height)
        return sums

    def last_column(self, frame: pl.DataFrame) -> list[float]:
        return self._numbers(self._own_columns(frame))[-1].to_list()

    def may_be_sums(self, frame: pl.DataFrame, is_thorough: bool) -> pl.Series:
        """For each row, whether it is as large as the three before it, follows such a row, or is among the last."""
        is_short = frame.height <= _ROWS_SEARCHED
        searched = frame if is_short or is_thorough else frame.tail(_ROWS_AT_THE_END)
        sizes = [column.abs().alias(str(n)) for n, column in enumerate(self._numbers(self._own_columns(searched)))]
        large = pl.DataFrame([(size > 0) & (size >= size.shift().rolling_sum(_FEWEST_ADDENDS) - 1) for size in sizes])
        votes, figures = large.sum_horizontal(), pl.DataFrame([size > 0 for size in sizes]).sum_horizontal()
        is_large = (votes > 1) | ((votes == figures) & (votes > 0))
        places = (is_large | is_large.shift(fill_value=False)).arg_true() + (frame.height - searched.height)
        found = pl.repeat(False, frame.height, eager=True).scatter(places, True)
        return found.scatter(list(range(frame.height)[-_LAST_ROWS:]), True) if is_short else found

    def match(self, row: Row) -> Match:
        figures = {n: figure for n, figure in self._figures_by_column(row).items() if figure.value}
        now, best = self.now(), Match(len(figures))
        for since in (*reversed(self._marks), self._start):
            if best.sums == len(figures):
                break
            if now.rows > since.rows:
                best = self._better(best, figures, since, now, row)
        return best

    def figures_of(self, row: Row) -> list[Figure]:
        return [figure for figure in self._figures_by_column(row).values() if figure.value]

    def note_total(self, row: Row) -> None:
        self._totals.append([figure.value if figure else 0 for figure in map(self.figure, self._cells(row))])

    def follows_from_totals(self, row: Row) -> bool:
        """Whether its figures are the latest total's, or an earlier total's plus or less that."""
        *earlier, latest = self._totals
        ways = [
            latest,
            *([a + sign * b for a, b in zip(one, latest, strict=True)] for one in earlier for sign in (1, -1)),
        ]
        own = self._figures_by_column(row)
        return any(all(figure.is_rounded(way[n]) for n, figure in own.items()) for way in ways)

    def repeats_an_end(self, row: Row) -> bool:
        """Whether its figures are those that the first row or the latest has."""
        own = self._figures_by_column(row)
        ends = filter(None, (self._last_cells(), *map(self._cells, self._body.rows[:1]))) if self.rows else ()
        return bool(own) and any(all(self.figure(end[n]) == figure for n, figure in own.items()) for end in ends)

    def figure(self, cell: str) -> Figure | None:
        if self._coming:
            self._figures.prepare(cell for row in (*self._body.rows, *self._coming) for cell in self._cells(row))
            self._coming = ()
        return None if cell in self._null_values else self._figures.of(cell)

    def _better(self, best: Match, figures: dict[int, Figure], since: Mark, now: Mark, row: Row) -> Match:
        rows = now.rows - since.rows
        sums: dict[int, int] = {}  # the digits that agree, by column
        means = []
        for n, figure in figures.items():
            loaded, rejected = now.sums[n] - since.sums[n], now.rejected_sums[n] - since.rejected_sums[n]
            if total := next((total for total in (loaded, loaded + rejected) if figure.is_sum(total, rows)), None):
                sums[n] = self._digits_that_agree(figure, total, n)
            elif figure.is_rounded(loaded / rows):
                means.append(n)
        if len(sums) > best.sums:
            stands_out = any(abs(figures[n].value) > max(self._sizes_above(row, n, rows), default=0) for n in sums)
            digits = self._unrelated(sums)
            best = replace(best, sums=len(sums), rows=rows, stands_out=stands_out, digits_of_sums=digits)
        if len(means) > best.means:
            new = {
                n: figures[n].digits for n in means if abs(figures[n].value) not in self._sizes_above(row, n, self.rows)
            }
            best = replace(best, means=len(means), rows_of_means=rows, digits_of_means=self._unrelated(new))
        return replace(best, is_complete=best.is_complete or len(sums) + len(means) == len(figures) > 0)

    def _unrelated(self, digits: dict[int, int]) -> tuple[int, ...]:
        """Seats, their fee and its tax add up together, so only the one with the fewest digits counts."""
        kept: list[int] = []
        for column in sorted(digits, key=digits.__getitem__):
            if not any((other, column) in self._proportional for other in kept):
                kept.append(column)
        return tuple(digits[column] for column in kept)

    @cached_property
    def _proportional(self) -> set[tuple[int, int]]:
        def are_proportional(one: int, other: int) -> bool:
            ratios = [sizes[one] / sizes[other] for _, sizes in self._sampled_sizes if sizes[other]]
            return len(ratios) > 1 and max(ratios) <= min(ratios) * _ROUNDED_RATIO

        return {pair for pair in permutations(range(len(self._columns)), 2) if are_proportional(*pair)}

    def _digits_that_agree(self, figure: Figure, total: float, column: int) -> int:
        """499.80 has one where all figures are multiples of 124.95. Rounding may have spoilt the last."""
        unit = self._units[column]
        digits = min(figure.digits, len(str(round(abs(figure.value) / unit)))) if unit else figure.digits
        return digits if figure.is_rounded(total) else digits - 1

    @cached_property
    def _units(self) -> list[float]:
        """For each column, the greatest figure that those in the sample are multiples of."""
        columns = zip(*(sizes for _, sizes in self._sampled_sizes), strict=True)
        return [gcd(*(round(min(size, _LARGEST) * _FINEST) for size in sizes)) / _FINEST for sizes in columns]

    def _sizes_above(self, row: Row, column: int, most: int) -> list[float]:
        """As far as the sample has them."""
        return [sizes[column] for line, sizes in self._sampled_sizes if line < row.line][-most:]

    @cached_property
    def _sampled_sizes(self) -> list[tuple[int, list[float]]]:
        figures = [(row.line, map(self.figure, self._cells(row))) for row in self._body.rows]
        return [(line, [abs(figure.value) if figure else 0 for figure in own]) for line, own in figures]

    def _figures_by_column(self, row: Row) -> dict[int, Figure]:
        return {n: figure for n, figure in enumerate(map(self.figure, self._cells(row))) if figure}

    def _cells(self, row: Row) -> list[str]:
        return [row.cell(at) for at in self._columns]

    def _last_cells(self) -> Sequence[str] | None:
        if self._latest is not None or not self._at:
            return self._latest
        cells = [cell or "" for cell in self._frame.row(self._at - 1)[1:]]
        return cells + [""] * (len(self._columns) - len(cells))

    def _own_columns(self, frame: pl.DataFrame) -> pl.DataFrame:
        return frame[[LINE, *(f"c{at}" for at in self._columns if f"c{at}" in frame.columns)]]

    def _fold(self) -> None:
        for frame in filter(len, self._waiting):
            for n, column in enumerate(self._numbers(frame)):
                self._sums[n] += float(column.sum())
        for sums, rows in ((self._sums, self._waiting_rows), (self._rejected_sums, self._waiting_rejects)):
            self._figures.prepare(cell for cells in rows for cell in cells)
            for cells in rows:
                for n, figure in enumerate(map(self.figure, cells)):
                    sums[n] += figure.value if figure else 0
        self._waiting, self._waiting_rows, self._waiting_rejects = [], [], []

    def _numbers(self, frame: pl.DataFrame) -> list[pl.Series]:
        text = pl.exclude(LINE)
        if self._null_values:
            frame = frame.with_columns(text.replace(dict.fromkeys(self._null_values)))
        numbers = [floats_of(cells, self._decimal_mark) for cells in frame.select(text)]
        zeros = [pl.zeros(frame.height, eager=True)] * (len(self._columns) - len(numbers))
        return numbers + zeros

    @cached_property
    def _figures(self) -> Figures:
        return Figures(self._decimal_mark)

    @cached_property
    def _decimal_mark(self) -> str:
        """A guess from the sample. A wrong one can only make a total fail to add up."""
        cells = (cell for row in self._body.rows for cell in self._cells(row))
        forms = [form for form in map(form_of, cells) if isinstance(form, NumberForm)]
        proofs = [form.proves for form in forms if form.proves] or list(self._learnt_marks)
        groups_by_points = any(form.mark == "." for form in forms) and any(not form.mark for form in forms)
        if not proofs and groups_by_points:  # 950 and 1.250
            proofs = [","]
        return self._settings.decimal_mark or ("," if proofs.count(",") > proofs.count(".") else ".")
