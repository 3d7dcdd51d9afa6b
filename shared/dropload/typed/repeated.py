"""The values that a column has more than once, found in bounded memory."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from dropload import limits
from dropload.formats.rows import LINE
from dropload.parts.part import SHEET
from dropload.spool import Spool, memory_of

VALUE = "value"
PLACES_KEPT = 4  # of one value

_ORDER = "order"
_MEMORY = 32 * limits.MB  # of the values that are compared at a time; the others wait on temporary disk
_MOST_HEAPS = 256  # each is an open file
_MOST_EXAMPLES = 5


@dataclass(frozen=True)
class RepeatedValue:
    value: str
    places: Sequence[tuple[str | None, int]]  # its first sheets and lines


@dataclass(frozen=True)
class Repeats:
    rows: int  # that have a value
    surplus: int  # of those, the ones whose value an earlier row has
    examples: Sequence[RepeatedValue]  # in the file's order


class SeenValues:
    def __init__(self) -> None:
        self._spool = Spool(_MEMORY)
        self._rows = 0
        self._memory = 0.0

    def add(self, frame: pl.DataFrame) -> None:
        """It has `value` as text, `_sheet` and `_line`."""
        frame = frame.drop_nulls(VALUE)
        frame = frame.with_columns(pl.int_range(self._rows, self._rows + frame.height).alias(_ORDER))
        self._rows += frame.height
        if frame[VALUE].n_unique() < frame.height:  # or else a value that is in every row would overfill its heap
            frame = frame.group_by(VALUE).head(PLACES_KEPT).select(frame.columns)
        self._spool.add(frame)
        self._memory += memory_of(frame)

    def repeats(self) -> Repeats | None:
        distinct, examples = 0, list[tuple[int, RepeatedValue]]()
        for heap in self._heaps():
            count = heap[VALUE].n_unique()
            distinct += count
            if count < heap.height:
                examples += _first_examples(heap)
        if not examples:
            return None
        examples.sort(key=lambda pair: pair[0])
        return Repeats(self._rows, self._rows - distinct, [example for _, example in examples[:_MOST_EXAMPLES]])

    def _heaps(self) -> Iterator[pl.DataFrame]:
        """Equal values have one hash, so they land on the same heap."""
        count = min(math.ceil(self._memory / _MEMORY), _MOST_HEAPS)
        heaps = [self._spool]
        if count > 1:
            heaps = [Spool(0) for _ in range(count)]
            for frame in self._spool:
                numbered = frame.with_columns(heap=pl.col(VALUE).hash() % count)
                for (number,), share in numbered.partition_by("heap", as_dict=True, include_key=False).items():
                    heaps[number].add(share)
        return (pl.concat(heap) for heap in heaps if heap.count)


def _first_examples(heap: pl.DataFrame) -> list[tuple[int, RepeatedValue]]:
    repeated = heap.filter(pl.col(VALUE).is_duplicated()).sort(_ORDER)
    examples = []
    for value in repeated[VALUE].unique(maintain_order=True).head(_MOST_EXAMPLES):
        own = repeated.filter(pl.col(VALUE) == value).head(PLACES_KEPT)
        examples.append((own[_ORDER][0], RepeatedValue(value, own.select(SHEET, LINE).rows())))
    return examples
