"""The search for a sheet's addends where they stand in no run, as a region's towns do among other towns.

It works on a sketch of each sheet: its figures, summed into slots by their labels. What adds up label by label also
adds up slot by slot, so no row is read again for a subset that the sketches rule out.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial

import polars as pl

from dropload.parts.subsets import Effort, Halves, Places, Weights, large_enough

Slack = Callable[[str, str, int], float]  # what rounding explains in a sheet's column, with so many addends

_SLOTS = 256
_MOST_LABELS = 4  # columns that are sketched
_MOST_FIGURES = 12
_MOST_TRIED_ALONE = 3  # columns of figures, in case a rate or a code spoils the fit of them all
_EFFORT_ON_ROWS = 10_000_000  # multiplications; ten million take about half a second
_EFFORT_ON_TOTALS = 10_000_000
_EFFORT_ON_LABELS = 40_000_000
_ROW_MARKS = 2**16  # a row counts in its slot as a whole number from its hash, which a float adds exactly
_SLOT, _WHOLE_ROW, _MARK = "_slot", "_whole_row", "_mark"


class Sketches:
    def __init__(self, labels: Sequence[str], figures: Sequence[str]) -> None:
        self.labels, self.figures = labels[:_MOST_LABELS], figures[-_MOST_FIGURES:]
        self._sums: dict[tuple[str, str], pl.DataFrame] = {}  # by sheet and label

    def add(self, sheet: str, frame: pl.DataFrame, hashes: pl.Series, numbers: Sequence[pl.Series]) -> None:
        marks = (hashes // _SLOTS % _ROW_MARKS).cast(pl.Float64) - (_ROW_MARKS - 1) / 2
        self._add(sheet, _WHOLE_ROW, hashes, [marks.alias(_MARK)])
        for label in self.labels if self.figures else ():
            self._add(sheet, label, frame[label].hash(), [own for own in numbers if own.name in self.figures])

    def slots(self, label: str, figure: str, sheet: str) -> dict[int, float]:
        sums = self._sums[sheet, label]
        return {slot: total for slot, total in zip(sums[_SLOT], sums[figure], strict=True) if total}

    def _add(self, sheet: str, label: str, hashes: pl.Series, numbers: Sequence[pl.Series]) -> None:
        rows = pl.DataFrame([(hashes % _SLOTS).alias(_SLOT), *numbers])
        known = self._sums.get((sheet, label))
        self._sums[sheet, label] = (rows if known is None else pl.concat([known, rows])).group_by(_SLOT).sum()


class Scattered:
    """`rows` and each column's `totals` are in the order of `sheets`."""

    def __init__(
        self,
        sketches: Sketches,
        sheets: Sequence[str],
        rows: Sequence[int],
        totals: Mapping[str, Sequence[float]],
        slack: Slack,
    ) -> None:
        self._labels, self._sheets, self._rows, self._totals, self._slack = sketches.labels, sheets, rows, totals, slack
        self._slots = cache(lambda label, figure, at: sketches.slots(label, figure, sheets[at]))
        self._suspects = {name: large_enough(totals[name], self._slacks(name)) for name in sketches.figures}
        figures = [name for name, suspects in self._suspects.items() if suspects]
        self._figures = sorted(figures, key=lambda name: -max(map(abs, totals[name])))

    def suggestions(self, is_over: Callable[[int], bool]) -> Iterator[tuple[int, Places]]:
        """Sheets, each with others whose sketches add up to its own. A sheet gets no more once its search `is_over`."""
        for suspects, addends_of, fits in self._searches():
            for at in suspects:
                for addends in () if is_over(at) else filter(partial(fits, at), addends_of(at)):
                    yield at, addends
                    if is_over(at):
                        break

    def _searches(self) -> Iterator[tuple[list[int], Callable[[int], Iterator[Places]], Callable[[int, Places], bool]]]:
        if suspects := large_enough(self._rows, [0] * len(self._rows)):
            yield suspects, self._weights(_WHOLE_ROW, [_MARK], Effort(_EFFORT_ON_ROWS)), self._has_their_rows
        alone = self._figures[:_MOST_TRIED_ALONE]
        effort = Effort(_EFFORT_ON_LABELS)
        for figures in [self._figures] * (len(self._figures) > 1) + [[name] for name in alone]:
            suspects = list(dict.fromkeys(at for name in figures for at in self._suspects[name]))
            for label in self._labels:
                if not effort.is_spent:
                    yield suspects, self._weights(label, figures, effort), self._has_their_figures
        effort = Effort(_EFFORT_ON_TOTALS)
        for name in alone:
            halves = Halves(self._totals[name], self._slacks(name), effort)
            yield self._suspects[name], halves.addends_of, self._has_their_figures

    def _weights(self, label: str, figures: Sequence[str], effort: Effort) -> Callable[[int], Iterator[Places]]:
        lists: list[list[float]] = [[] for _ in self._sheets]
        for name in figures:
            sketches = [self._slots(label, name, at) for at in range(len(lists))]
            filled = sorted(set[int]().union(*sketches))
            for own, sketch in zip(lists, sketches, strict=True):
                own += [sketch.get(slot, 0.0) for slot in filled]
        return Weights(lists, effort).addends_of

    def _has_their_rows(self, at: int, addends: Places) -> bool:
        has_as_many = self._rows[at] == sum(self._rows[place] for place in addends)
        return has_as_many and not self._difference(_WHOLE_ROW, _MARK, at, addends)

    def _has_their_figures(self, at: int, addends: Places) -> bool:
        return any(self._adds_up(name, at, addends) for name in self._figures)

    def _adds_up(self, name: str, at: int, addends: Places) -> bool:
        """Totals alone match by chance among so many subsets, so they only do for a sheet of one row."""
        totals, slack = self._totals[name], self._slack(self._sheets[at], name, len(addends))
        if not totals[at] or abs(totals[at] - sum(totals[place] for place in addends)) > slack:
            return False
        labels = (label for label in self._labels if len(self._slots(label, name, at)) > 1)
        return self._rows[at] == 1 or any(self._difference(label, name, at, addends) <= slack for label in labels)

    def _difference(self, label: str, figure: str, at: int, addends: Places) -> float:
        rest = dict(self._slots(label, figure, at))
        for place in addends:
            for slot, total in self._slots(label, figure, place).items():
                rest[slot] = rest.get(slot, 0.0) - total
        return sum(map(abs, rest.values()))

    def _slacks(self, name: str) -> list[float]:
        return [self._slack(sheet, name, len(self._sheets) - 1) for sheet in self._sheets]
