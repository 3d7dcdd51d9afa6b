"""Which sheets have which rows, by a hash of each."""

from __future__ import annotations

from collections.abc import Collection
from functools import cached_property

import polars as pl

_MOST_ROWS = 5_000_000  # in all the sheets; each takes some 30 bytes of memory
_SHEET, _MARK = "sheet", "mark"


class RowMarks:
    """Two equal rows of one sheet have different marks, so another sheet must have both."""

    def __init__(self, rows: int) -> None:
        self._has_room = rows <= _MOST_ROWS
        self._hashes: dict[str, list[pl.Series]] = {}

    def add(self, sheet: str, hashes: pl.Series) -> None:
        if self._has_room:
            self._hashes.setdefault(sheet, []).append(hashes.alias(_MARK))

    def within(self) -> dict[str, list[str]]:
        """Each sheet whose rows are all in larger sheets, with those. The smallest come first."""
        if len({len(own) for own in self._marks.values()}) < 2:
            return {}
        sheets = sorted(self._marks, key=lambda sheet: len(self._marks[sheet]))
        every = pl.concat(self._marks[sheet].to_frame().with_columns(sheet=at) for at, sheet in enumerate(sheets))
        shared = every.filter(pl.col(_MARK).is_duplicated())
        found = {}
        for at, count in sorted(shared[_SHEET].value_counts().rows()):
            own = self._marks[sheets[at]]
            if count == len(own):
                sharing = sorted(shared.filter(pl.col(_MARK).is_in(own.implode()))[_SHEET].value_counts().rows())
                wholes = [sheets[other] for other, common in sharing if common == count]
                found[sheets[at]] = [whole for whole in wholes if len(self._marks[whole]) > count]
        return {sheet: wholes for sheet, wholes in found.items() if wholes}

    def are_all_in(self, sheet: str, others: Collection[str]) -> bool:
        theirs = [self._marks[other] for other in others]
        return bool(theirs) and self._marks[sheet].is_in(pl.concat(theirs).implode()).all()

    @cached_property
    def _marks(self) -> dict[str, pl.Series]:
        numbered = pl.struct(_MARK, number=pl.int_range(pl.len()).over(_MARK)).hash()
        return {sheet: pl.concat(own).to_frame().select(numbered).to_series() for sheet, own in self._hashes.items()}
