"""What JSON and Parquet hand on. They name their own columns, so there is no layout to guess."""

from __future__ import annotations

from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, field

import polars as pl

from dropload import limits
from dropload.column_types import Kind
from dropload.errors import Held
from dropload.rejects import Reject

Path = tuple[str, ...]  # of a column: ("customer", "name") is the name in the customer


@dataclass(frozen=True)
class Batch:
    """Consecutive records, as text. It may lack columns that other batches have."""

    lines: pl.Series
    texts: pl.Series
    cells: Mapping[Path, pl.Series]
    stored_as_numbers: frozenset[Path] = frozenset()
    stored_as: Mapping[Path, Kind] = field(default_factory=dict)
    rejects: Sequence[Reject] = ()
    skipped: Sequence[tuple[int, str]] = ()  # lines, each with the reason
    incomplete: Held | None = None


@dataclass(frozen=True)
class Records:
    """One table."""

    batches: Callable[[], Generator[Batch]]
    name: str = ""
    array: str | None = None  # its key in a wrapper, as it is written
    is_one_of_several: bool = False
    titles: Sequence[str] = ()
    is_aside: bool = False
    key: str = ""  # of its array in a wrapper, in snake case
    wrapper_keys: tuple[str, ...] = ()
    has_places: bool = False  # whether its columns come in a fixed order

    @property
    def sheet(self) -> str | None:
        return self.array if self.is_one_of_several else None


def check_width(columns: int) -> None:
    if columns > limits.COLUMNS:
        raise Held(f"The file has more than the limit of {limits.COLUMNS:,} columns.")


def check_depth(depth: int) -> None:
    if depth > limits.NESTING:
        raise too_deep()


def too_deep() -> Held:
    return Held(f"The file's values are nested deeper than the limit of {limits.NESTING} levels.")
