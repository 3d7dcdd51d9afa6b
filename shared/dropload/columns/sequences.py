"""What shows only from one row to the next: dates that are sorted, and numbers that count like an outline."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

import polars as pl

from dropload.spelling.dates import possible_days

_LEADING_DAY = r"^([0-9]{1,2}[-/][0-9]{1,2}[-/][0-9]{2,4})"  # dots mean day first anyway
_MOST_DAYS = 5000  # a year has 144 whose day could be a month
_FEWEST_SORTED_DAYS = 7  # which are sorted by chance once in 2,520 times
_FEWEST_MISPLACED = 2  # under the other reading, since one date may be a late entry

_ITEM = r"^[0-9]{1,4}\.[0-9]{1,3}$"
_PADDED_FRACTION = r"\.0[0-9]"  # 2.05 is no item number
_TWO_DECIMALS = r"\.[0-9]{2}"
_MOST_ITEMS = 1000


@dataclass
class DayRuns:
    """A column's dates such as 03/04/2026, once for each run of rows. It gives up when one comes back."""

    days: list[str] | None = field(default_factory=list)

    def add(self, cells: pl.Series) -> None:
        if self.days is not None:
            runs = cells.str.extract(_LEADING_DAY).drop_nulls().rle().struct.field("value")
            self.extend(runs.to_list() if len(runs) <= _MOST_DAYS else None)

    def extend(self, days: list[str] | None) -> None:
        if self.days is None or days is None:
            self.days = None
            return
        goes_on_with_a_run = self.days[-1:] == days[:1]
        joined = self.days + (days[1:] if goes_on_with_a_run else days)
        self.days = joined if len(set(joined)) == len(joined) else None

    def sorted_order(self) -> str | None:
        """The only order under which they rise or fall throughout."""
        readings = [days for days in map(possible_days, self.days or ()) if {"dmy", "mdy"} <= days.keys()]
        if len(readings) < _FEWEST_SORTED_DAYS:
            return None
        misplaced = {order: _misplaced([days[order] for days in readings]) for order in ("dmy", "mdy")}
        best, other = sorted(misplaced, key=misplaced.__getitem__)
        return best if not misplaced[best] and misplaced[other] >= _FEWEST_MISPLACED else None


def _misplaced(days: Sequence[date]) -> int:
    """How many would have to go for the rest to be sorted, oldest or newest first."""
    return len(days) - max(_longest_rise(days), _longest_rise(days[::-1]))


def _longest_rise(days: Sequence[date]) -> int:
    lowest_ends: list[date] = []  # of a rise of each length
    for day in days:
        at = bisect(lowest_ends, day)
        lowest_ends[at : at + 1] = [day]
    return len(lowest_ends)


@dataclass
class DottedNumbers:
    """A column's different numbers such as 2.1, around the first such as 2.10. It gives up at one such as 2.05."""

    cells: list[str] | None = field(default_factory=list)

    def add(self, cells: pl.Series) -> None:
        if self.cells is None or len(self.cells) >= _MOST_ITEMS:
            return
        if cells.str.contains(_PADDED_FRACTION).any():
            self.cells = None
            return
        different = cells.unique(maintain_order=True)
        items = different.filter(different.str.contains(_ITEM))
        first_past_nine = items.str.contains(_TWO_DECIMALS).arg_max() or 0
        self.extend(items.slice(max(0, first_past_nine - _MOST_ITEMS // 2), _MOST_ITEMS).to_list())

    def extend(self, cells: list[str] | None) -> None:
        if self.cells is None or cells is None:
            self.cells = None
        else:
            self.cells = list(dict.fromkeys(self.cells + cells))

    @property
    def items(self) -> list[tuple[int, int]]:
        """2.10 is (2, 10)."""
        return [(int(major), int(minor)) for major, minor in (cell.split(".") for cell in self.cells or ())]
