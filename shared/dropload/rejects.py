"""Rows that do not load, each with its line, its text and the reason."""

from __future__ import annotations

import io
import json
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from tempfile import SpooledTemporaryFile
from typing import IO
from weakref import finalize

from dropload import limits

_FIRST_REJECTS = 20


@dataclass(frozen=True)
class Reject:
    """A row that was not loaded. `line` is physical and starts at 1."""

    line: int
    reason: str
    text: str
    last_line: int
    sheet: str | None = None


class Rejects:
    """Rejected rows as JSON lines, which move from memory to a temporary file when they are many."""

    def __init__(self) -> None:
        self.count = 0
        self.first: list[Reject] = []
        self._spool = SpooledTemporaryFile(max_size=16 * limits.MB)  # noqa: SIM115
        finalize(self, self._spool.close)

    @classmethod
    def of(cls, collections: Iterable[Rejects]) -> Rejects:
        """A new collection with the rejects of all these."""
        joined = cls()
        for rejects in collections:
            joined.count += rejects.count
            joined.first = [*joined.first, *rejects.first][:_FIRST_REJECTS]
            shutil.copyfileobj(rejects.jsonl(), joined._spool)
        return joined

    def add(self, reject: Reject) -> None:
        self.count += 1
        if len(self.first) < _FIRST_REJECTS:
            self.first.append(replace(reject, text=reject.text[:500]))
        self._spool.seek(0, io.SEEK_END)
        self._spool.write(json.dumps(vars(reject), ensure_ascii=False).encode() + b"\n")

    def __iter__(self) -> Iterator[Reject]:
        return (Reject(**json.loads(line)) for line in self.jsonl())

    def jsonl(self) -> IO[bytes]:
        self._spool.seek(0)
        return self._spool
