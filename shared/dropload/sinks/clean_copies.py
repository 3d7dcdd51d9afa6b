"""The copies that keep_clean asks for: the very rows that went into the tables."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from tempfile import SpooledTemporaryFile

import polars as pl

from dropload import limits
from dropload.loads import Load
from dropload.names import unused
from dropload.spool import Spool
from dropload.storage import Container
from dropload.typed.batches import TypedRows
from dropload.typed.clean import Format, write_clean


class CleanCopy:
    """One load's batches, which wait in a spool until the whole delivery has gone through."""

    def __init__(self, load: Load, rows: TypedRows, spool: Spool) -> None:
        self.load, self.schema, self._spool = load, rows.schema, spool
        self.format: Format | None = rows.shape.settings.keep_clean
        self._batches = 0
        self._left_out: Sequence[int] = ()

    def passing(self, batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        for batch in batches:
            if self.format:
                self._spool.add(batch)
                self._batches += 1
            yield batch

    def leave_out(self, row_numbers: Sequence[int]) -> None:
        self._left_out = row_numbers

    def batches(self, spooled: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        done = 0
        for batch in islice(spooled, self._batches):
            is_left_out = pl.int_range(done, done + batch.height).is_in(self._left_out)
            done += batch.height
            yield batch.filter(~is_left_out) if self._left_out else batch


class CleanCopies:
    def __init__(self, container: Container) -> None:
        self._container = container
        self._spool = Spool(limits.KEPT_BYTES)
        self._copies: list[CleanCopy] = []

    def start(self, load: Load, rows: TypedRows) -> CleanCopy:
        self._copies.append(CleanCopy(load, rows, self._spool))
        return self._copies[-1]

    def write(self) -> None:
        spooled, names = iter(self._spool), list[str]()
        for copy in self._copies:
            if not copy.format:
                continue
            delivery = copy.load.delivery
            is_main = copy.load.id == delivery.id and copy.load.feed == delivery.feed
            names.append(delivery.path if is_main else unused(f"{delivery.path}.{copy.load.feed}", names))
            with SpooledTemporaryFile(limits.KEPT_BYTES) as file:
                write_clean(copy.batches(spooled), copy.schema, copy.format, file)
                file.seek(0)
                self._container.write(f"{names[-1]}.{copy.format}", file)
