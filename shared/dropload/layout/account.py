"""The record of every line that does not load."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator
from tempfile import SpooledTemporaryFile
from typing import IO
from weakref import finalize

from dropload import limits
from dropload.profile import Reject, Skipped

_MOST_RANGES = 10_000
_FIRST_REJECTS = 20


class Skips:
    """Skipped lines, as ranges. Past `_MOST_RANGES` they are only counted."""

    def __init__(self) -> None:
        self.counts = Counter[str]()
        self._ranges: list[Skipped] = []
        self._latest: dict[str, Skipped] = {}

    def add(self, first_line: int, last_line: int, reason: str) -> None:
        if last_line < first_line:
            return
        self.counts[reason] += last_line - first_line + 1
        latest = self._latest.get(reason)
        if latest and latest.last_line + 1 == first_line:
            latest.last_line = last_line
        elif len(self._ranges) < _MOST_RANGES:
            self._latest[reason] = Skipped(first_line, last_line, reason)
            self._ranges.append(self._latest[reason])

    def ranges(self) -> list[Skipped]:
        return sorted(self._ranges, key=lambda lines: lines.first_line)


class Rejects:
    """Rejected rows as JSON lines, which move from memory to a temporary file when they are many."""

    def __init__(self) -> None:
        self.count = 0
        self.first: list[Reject] = []
        self._spool = SpooledTemporaryFile(max_size=16 * limits.MB)  # noqa: SIM115
        finalize(self, self._spool.close)

    def add(self, reject: Reject) -> None:
        self.count += 1
        if len(self.first) < _FIRST_REJECTS:
            self.first.append(Reject(**vars(reject) | {"text": reject.text[:500]}))
        self._spool.write(json.dumps(vars(reject), ensure_ascii=False).encode() + b"\n")

    def __iter__(self) -> Iterator[Reject]:
        return (Reject(**json.loads(line)) for line in self.jsonl())

    def jsonl(self) -> IO[bytes]:
        self._spool.seek(0)
        return self._spool
