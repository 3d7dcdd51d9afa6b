"""Record types that first show below the sample. The first pass keeps a few rows from where each begins."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from contextlib import closing

import polars as pl

from dropload import limits
from dropload.formats.ragged import as_one_frame, as_ragged, ragged_rows
from dropload.formats.rows import LINE, TEXT, Block, Row, Sheet
from dropload.formats.typed_fixed import cut_at_spaces, is_by_spaces
from dropload.layout.envelope import TYPE, Envelope, find_envelope, with_late_records
from dropload.layout.record_types import MOST_TYPES


class LateRecords:
    def __init__(self, sheet: Sheet, sample: Sequence[Row]) -> None:
        self._is_by_spaces = sheet.dialect is not None and is_by_spaces(sheet.dialect)
        envelope = find_envelope(self._as_records(sample))
        self._envelope = envelope if envelope and len(envelope.detail_types) <= MOST_TYPES else None
        self._seen = {row.cell(0) for row in self._as_records(sample)}
        self._telling_headers: set[str] = set()
        self._last_line = sample[-1].last_line if sample else 0  # of those that are kept or in the sample
        self._wanted = 0  # more rows
        self._previous = pl.DataFrame()  # the last row so far, which may be the parent of the next
        self._rows: list[Row] = []

    def watch(self, blocks: Generator[Block], width: int) -> Generator[Block]:
        with closing(blocks):
            for block in blocks:
                if self._envelope:
                    self.look_at(as_one_frame(as_ragged(block, width)))
                yield block

    def look_at(self, frame: pl.DataFrame) -> None:
        """`frame` is the next of the sheet's lines, as `as_one_frame` gives them."""
        frame = frame.filter(pl.col(LINE) > self._last_line) if self._envelope else frame.clear()
        if self._envelope is None or frame.is_empty():
            return
        self._keep(frame.head(self._wanted))
        self._wanted = max(0, self._wanted - frame.height)
        for at in self._first_places(frame, self._envelope):
            self._keep(frame[at - 1] if at else self._previous)
            self._keep(frame.slice(at, limits.SAMPLE_ROWS))
            self._wanted = max(0, at + limits.SAMPLE_ROWS - frame.height)
        self._previous = frame.tail(1)

    def stop(self) -> list[Row]:
        """The rows that were kept, if they have records of a table that the sample does not show."""
        envelope, self._envelope = self._envelope, None
        if envelope is None or not self._rows:
            return []
        types = with_late_records(envelope, self._as_records(self._rows)).detail_types
        return self._rows if types - envelope.detail_types else []

    def _first_places(self, frame: pl.DataFrame, envelope: Envelope) -> list[int]:
        """Of each new type, and of a batch's header that has more to say than the first one."""
        tags = frame[TEXT].str.extract(r"^(\S+)") if self._is_by_spaces else frame["c0"]
        is_new = tags.str.contains(TYPE) & ~tags.is_in(list(self._seen)) & tags.is_first_distinct()
        places = is_new.arg_true().head(max(0, limits.TABLES - len(self._seen))).to_list()
        self._seen.update(tags[at] for at in places)
        for tag in envelope.headers.keys() - self._telling_headers:
            headers = zip(
                (tags == tag).arg_true(), self._as_records(ragged_rows(frame.filter(tags == tag))), strict=True
            )
            if (at := next((at for at, row in headers if not envelope.is_header(row)), None)) is not None:
                self._telling_headers.add(tag)
                places.append(at)
        return sorted(places)

    def _keep(self, frame: pl.DataFrame) -> None:
        if frame.height and (rows := ragged_rows(frame.filter(pl.col(LINE) > self._last_line))):
            self._rows += rows
            self._last_line = rows[-1].last_line

    def _as_records(self, rows: Sequence[Row]) -> Sequence[Row]:
        """Each type of a fixed-width file has columns of its own, so here its lines are cut at every space."""
        return list(map(cut_at_spaces, rows)) if self._is_by_spaces else rows
