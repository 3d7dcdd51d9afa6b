"""What each column of a table adds up to, rejected rows included, for a control file's sum to be checked against."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import product

import polars as pl

from dropload.columns.floats import floats_of
from dropload.columns.tally import Tally, without
from dropload.feeds import Settings
from dropload.spelling import NumberForm, form_of

# A damaged row has cells too many or too few, so a column's cell is counted from the row's start, and from its end.
_ENDS = ("start", "end")
_MARKS = (".", ",")
_WAYS = list(product(_MARKS, _ENDS))
_FIGURE = r"^\D{0,6}\d[\d.,'’\s]*(?:[eE][-+]?\d+)?\D{0,6}$"  # with its sign and its currency
_WAITING_FIGURES = 10_000

Totals = tuple[float, ...]  # of one column: one for each way to read it


class ColumnSums:
    """It goes along with a first pass, whose `tallies` show which columns have figures."""

    def __init__(self, tallies: Mapping[str, Tally], settings: Settings) -> None:
        self._tallies, self._settings = tallies, settings
        self._sums = defaultdict[tuple[str, str, str], float](float)  # by column, decimal mark and end
        self._waiting = defaultdict[tuple[str, str], list[str]](list)  # rejected rows' figures, by column and end

    def add(self, frame: pl.DataFrame) -> None:
        """After the tallies have counted it."""
        names = [name for name in frame.columns if name in self._tallies and self._tallies[name].forms]
        if names and self._settings.null_values:
            frame = without(self._settings.null_values, frame, names)
        for name in names:
            self._add(name, frame[name].filter(frame[name].str.contains(_FIGURE)), _ENDS)

    def add_rejected_cells(self, cells: Sequence[str], width: int) -> None:
        for at in range(width):
            places = [place for place in (at, at + len(cells) - width) if 0 <= place < len(cells)]
            self._add_rejected(f"c{at}", [cells[place] for place in places])

    def add_rejected_json(self, text: str, keys: Mapping[str, str]) -> None:
        """`keys` has each column's own key."""
        for name, key in keys.items():
            values = re.findall(rf'"{re.escape(key)}"\s*:\s*(?:"([^"]*)"|([^\s,}}\]]+))', text)
            self._add_rejected(name, [string or number for string, number in values])

    def totals(self, name: str) -> Totals | None:
        """None for a column with no figures. One with no cells adds up to zero."""
        self._add_waiting()
        tally = self._tallies.get(name, Tally())  # a sheet may lack a column that its siblings have
        if tally.cells and not any(isinstance(form, NumberForm) for form in tally.forms):
            return None
        known = self._decimal_mark(tally)
        return tuple(self._sums[name, known or mark, end] for mark, end in _WAYS)

    def _add_rejected(self, name: str, candidates: Sequence[str]) -> None:
        values = (cell for cell in candidates if cell and cell not in self._settings.null_values)
        if figures := [cell for cell in values if isinstance(form_of(cell), NumberForm)]:
            self._waiting[name, "start"].append(figures[0])
            self._waiting[name, "end"].append(figures[-1])
            if len(self._waiting[name, "end"]) > _WAITING_FIGURES:
                self._add_waiting()

    def _add_waiting(self) -> None:
        for (name, end), figures in self._waiting.items():
            self._add(name, pl.Series(figures), [end])
        self._waiting.clear()

    def _add(self, name: str, figures: pl.Series, ends: Sequence[str]) -> None:
        narrow = figures.str.normalize("NFKC")  # for full-width digits
        for mark in _MARKS:
            total = float(floats_of(narrow, mark).sum())
            for end in ends:
                self._sums[name, mark, end] += total

    def _decimal_mark(self, tally: Tally) -> str | None:
        if tally.stored_as_numbers:
            return "."
        proofs = {form.proves for form in tally.forms if isinstance(form, NumberForm) and form.proves}
        return self._settings.decimal_mark or (proofs.pop() if len(proofs) == 1 else None)
