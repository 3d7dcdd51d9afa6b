"""A sample of a file's rows, by hash, to tell how much two deliveries have in common.

Two files pick the same rows, because the pick depends on a row's values alone. The hashes are stored,
so they come from zlib and hashlib: polars' own hash changes between its releases.
"""

from __future__ import annotations

import hashlib
import io
import zlib
from collections.abc import Collection, Sequence
from datetime import date

import polars as pl

ALL_ROWS_UP_TO = 2000
PROBES = 256
_SAMPLED_BELOW = 2**32 // 64  # one row in 64
_LOW_BITS = 31


class Sketch:
    def __init__(self, feed: str, columns: Sequence[str], earlier: Collection[int] = ()) -> None:
        """`earlier` are another delivery's probes, which this file is searched for."""
        self._salt = feed.encode()[:64]
        self._columns = sorted(columns)
        self._earlier = set(earlier)
        self._hashes: set[int] = set()
        self._rows = 0
        self.earliest: date | None = None
        self.latest: date | None = None

    def add(self, batch: pl.DataFrame) -> None:
        columns = [batch.get_column(name) for name in self._columns]
        text = io.BytesIO()
        comparable = pl.DataFrame(list(map(_comparable, columns)))
        comparable.write_csv(text, include_header=False, separator="\x1f", line_terminator="\0", quote_style="never")
        lines = text.getvalue().split(b"\0")[:-1]
        self._rows += batch.height
        if len(lines) > ALL_ROWS_UP_TO:
            checksums = pl.Series(list(map(zlib.crc32, lines)), dtype=pl.Int64)
            most = max(_SAMPLED_BELOW, checksums.unique().bottom_k(PROBES).max())  # type: ignore[type-var]
            picked = (checksums <= most) | checksums.is_in([hashed >> _LOW_BITS for hashed in self._earlier])
            lines = [lines[at] for at in picked.arg_true()]
        self._hashes.update(map(self._hash, set(lines)))
        for dates in [column for column in columns if column.dtype in (pl.Date, pl.Datetime)][:1]:
            own = dates.cast(pl.Date)
            days = [day for day in (self.earliest, self.latest, own.min(), own.max()) if isinstance(day, date)]
            self.earliest, self.latest = min(days, default=None), max(days, default=None)

    @property
    def probes(self) -> list[int]:
        return sorted(self._hashes)[:PROBES]

    @property
    def stored(self) -> list[int]:
        if self._rows <= ALL_ROWS_UP_TO:
            return sorted(self._hashes)
        return sorted({*filter(_is_sampled, self._hashes), *self.probes})

    @property
    def share_of_earlier(self) -> float:
        """How much of the earlier delivery is still in this file."""
        return len(self._earlier & self._hashes) / len(self._earlier) if self._earlier else 1

    def share_among(self, stored: Collection[int]) -> float:
        """How much of this file is loaded already, given those of its probes that earlier loads stored."""
        probes = self.probes
        sampled = list(filter(_is_sampled, probes))  # all that a large earlier load can have stored
        groups = [probes] + [sampled] * (len(sampled) >= 3)
        return max(sum(probe in stored for probe in group) / max(len(group), 1) for group in groups)

    def _hash(self, line: bytes) -> int:
        low = int.from_bytes(hashlib.blake2b(line, digest_size=4, key=self._salt).digest()) >> 1
        return zlib.crc32(line) << _LOW_BITS | low


def _is_sampled(hashed: int) -> bool:
    return hashed >> _LOW_BITS < _SAMPLED_BELOW


def _comparable(column: pl.Series) -> pl.Series:
    """The same for a value before and after its column is widened."""
    if isinstance(column.dtype, pl.Decimal) and column.dtype.scale:
        return column.cast(pl.String).str.strip_chars_end("0").str.strip_suffix(".")
    if column.dtype == pl.Date:
        column = column.cast(pl.Datetime("us"))
    return column.to_physical() if column.dtype.is_temporal() else column
