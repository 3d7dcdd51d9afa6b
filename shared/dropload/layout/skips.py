"""The record of the lines that are skipped."""

from __future__ import annotations

from collections import Counter

import polars as pl

from dropload.profile import Skipped

_MOST_RANGES = 10_000


class Skips:
    """Skipped lines, as ranges. Past `_MOST_RANGES` they are only counted."""

    def __init__(self) -> None:
        self.counts = Counter[str]()
        self._ranges: list[Skipped] = []
        self._latest: dict[str, Skipped] = {}

    def add(self, first_line: int, last_line: int, reason: str, rule: str = "") -> None:
        if last_line < first_line:
            return
        self.counts[reason] += last_line - first_line + 1
        latest = self._latest.get(reason)
        if latest and latest.last_line + 1 == first_line and latest.rule == rule:
            latest.last_line = last_line
        elif len(self._ranges) < _MOST_RANGES:
            self._latest[reason] = Skipped(first_line, last_line, reason, rule)
            self._ranges.append(self._latest[reason])

    def add_all(self, first_lines: pl.Series, last_lines: pl.Series, reason: str) -> None:
        """Many rows at once, in the order of their lines."""
        starts_run = (first_lines != last_lines.shift() + 1).fill_null(True)
        firsts, lasts = first_lines.filter(starts_run), last_lines.filter(starts_run.shift(-1, fill_value=True))
        room = max(0, _MOST_RANGES - len(self._ranges))
        for first, last in zip(firsts[:room], lasts[:room], strict=True):
            self.add(first, last, reason)
        if len(firsts) > room:
            self.counts[reason] += int((lasts[room:] - firsts[room:] + 1).sum())

    def absorb(self, other: Skips) -> None:
        self.counts.update(other.counts)
        self._ranges += other._ranges

    def ranges(self) -> list[Skipped]:
        return sorted(self._ranges, key=lambda lines: lines.first_line)
