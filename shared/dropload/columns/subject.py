"""A column that is to be interpreted."""

from __future__ import annotations

from dataclasses import dataclass

from dropload.column_types import Kind
from dropload.columns.tally import Tally
from dropload.questions import Answer, for_column


@dataclass(frozen=True)
class Subject:
    """A column, and what is fixed about it beforehand."""

    name: str
    tally: Tally
    date_order: str | None = None
    decimal_mark: str | None = None
    pinned: Kind | None = None
    which: tuple[str, str | int] | None = None  # the key by which settings mean it, if not by its name
    years: str | None = None
    swapped_dates: bool | None = None

    def answer(self, text: str, **keys: object) -> Answer:
        """One that sets these keys for this column."""
        return for_column(text, dict([self.which or ("name", self.name)]), **keys)
