"""The copies that keep_clean asks for: the very rows that went into the tables."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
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
        self._numbers: list[int] = []  # of its batches in the spool
        self._left_out: Sequence[int] = ()

    def passing(self, batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        for batch in batches:
            if self.format:
                self._numbers.append(self._spool.count)
                self._spool.add(batch)
            yield batch

    def leave_out(self, row_numbers: Sequence[int]) -> None:
        self._left_out = row_numbers

    def batches(self) -> Iterator[pl.DataFrame]:
        done = 0
        for batch in map(self._spool.frame, self._numbers):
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

    def end(self, load: Load, left_out: Sequence[int]) -> None:
        """A load that puts no row into its table has no copy."""
        (copy,) = (copy for copy in self._copies if copy.load.id == load.id)
        copy.leave_out(left_out)
        if load.status in ("duplicate", "superseded") or load.facts.is_only_history:
            self._copies.remove(copy)

    def write(self) -> None:
        """An archive's members that have the same columns share a copy, as they share a table."""
        alike: dict[tuple[object, ...], list[CleanCopy]] = {}
        for copy in self._copies:
            alike.setdefault((copy.load.feed, copy.format, *copy.schema.items()), []).append(copy)
        names: list[str] = []
        for copies in alike.values():
            first, delivery = copies[0], copies[0].load.delivery
            if not first.format:
                continue
            is_main = first.load.feed == delivery.feed
            names.append(unused(delivery.path if is_main else f"{delivery.path}.{first.load.feed}", names))
            with SpooledTemporaryFile(limits.KEPT_BYTES) as file:
                write_clean((batch for copy in copies for batch in copy.batches()), first.schema, first.format, file)
                file.seek(0)
                self._container.write(f"{names[-1]}.{first.format}", file)
