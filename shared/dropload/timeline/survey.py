"""What a load's rows are like, noted as they pass."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import date

import polars as pl

from dropload.column_types import MOMENTS, ColumnType
from dropload.formats.rows import LINE
from dropload.timeline.rows import day_of

_MOST_NOTED = 8  # columns of dates, and columns with one value
_LONGEST_VALUE = 100


class Survey:
    def __init__(self, types: Mapping[str, ColumnType]) -> None:
        dated = [name for name, column_type in types.items() if column_type.kind in MOMENTS][:_MOST_NOTED]
        self._days = [day_of(name, types[name]) for name in dated]
        self._labels = [name for name, column_type in types.items() if column_type.kind == "text"]
        self._values: dict[str, str] = {}
        self._rows, self._last_line = 0, -1
        self.spans: dict[str, tuple[date, date]] = {}  # each date column's first and last day
        self.shares_lines = False  # two rows may have one line number

    def add(self, batch: pl.DataFrame) -> None:
        for days in batch.select(self._days):
            ends = [day for day in (days.min(), days.max(), *self.spans.get(days.name, ())) if isinstance(day, date)]
            if ends:
                self.spans[days.name] = min(ends), max(ends)
        if not self._rows:
            self._values = {name: value for name in self._labels if (value := batch[name][0]) is not None}
        self._values = {name: value for name, value in self._values.items() if _is_only(batch[name], value)}
        lines = batch[LINE]
        self.shares_lines |= lines[0] <= self._last_line or bool((lines.cast(pl.Int64).diff() <= 0).any())
        self._rows, self._last_line = self._rows + batch.height, lines[-1]

    @property
    def constants(self) -> dict[str, str]:
        """The text columns that have one value in every row, such as an account."""
        short = [(name, value) for name, value in self._values.items() if len(value) <= _LONGEST_VALUE]
        return dict(short[:_MOST_NOTED])


def _is_only(column: pl.Series, value: str) -> bool:
    return column[-1] == value and bool(column.eq_missing(value).all())
