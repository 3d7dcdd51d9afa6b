"""One version of one file."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Delivery:
    address: str  # among all folders and accounts
    path: str  # in its landing container
    version: str  # as its container tells versions apart
    size: int
    modified: datetime
    feed: str  # the file's; its further tables have feeds of their own
    recorded: datetime  # when dropload first saw it
    sha256: str | None = None
    id: int = 0  # that of its main load; 0 until the ledger has it
