"""What each column of a delivery is like, in a few figures that are stored with its load. They hold no cell's text."""

from __future__ import annotations

from dataclasses import dataclass

MARKS = 4096  # twelve bits of a hash, so that a mark fits one word in 4,096


@dataclass(frozen=True)
class Pattern:
    kind: str  # in words, for messages
    hashed: int = 0  # tells codes apart


@dataclass(frozen=True)
class Size:
    """Of a column's figures, without their signs and without zeros. The quartiles are rounded."""

    count: int  # in the sample
    low: float
    median: float
    high: float
    counts_up: bool = False  # as ids do


@dataclass(frozen=True)
class Wording:
    """Of a column of words."""

    marks: tuple[int, ...]  # of its commonest values, each below `MARKS`
    length: float  # on average
    words: float


@dataclass(frozen=True)
class ColumnMeasures:
    name: str
    filled: int
    size: Size | None = None
    pattern: Pattern | None = None  # that most of its values have
    wording: Wording | None = None


@dataclass(frozen=True)
class Measures:
    rows: int = 0
    columns: tuple[ColumnMeasures, ...] = ()
