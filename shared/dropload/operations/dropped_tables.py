"""Tables that were dropped while their files' other tables stayed, and that still lack those files' rows."""

from __future__ import annotations

import shlex
from collections.abc import Mapping
from dataclasses import dataclass

from dropload.database import Session
from dropload.errors import counted, quoted
from dropload.ledger.surveying import Surveying
from dropload.memory import Memory
from dropload.tables.stored import StoredTable


@dataclass(frozen=True)
class DroppedTable:
    files_feed: str  # the one to rebuild
    feed: str
    table: str
    files: int

    @property
    def message(self) -> str:
        return f"Table {quoted(self.table)} was dropped, and lacks the rows of {counted(self.files, 'file')}."

    @property
    def next_step(self) -> str:
        return f"Run `dropload rebuild {shlex.quote(self.files_feed)}`."

    def to_dict(self) -> dict[str, object]:
        told = {"message": self.message, "next_step": self.next_step}
        return {"feed": self.feed, "table": self.table, "files": self.files} | told


def dropped_tables(session: Session, survey: Surveying, memories: Mapping[str, Memory]) -> list[DroppedTable]:
    parents = {memory.parent for memory in memories.values()}
    tables = {memory.table for feed, memory in memories.items() if memory.parent or feed in parents}
    missing = [table for table in tables if table and not StoredTable(session, table).exists]
    return [DroppedTable(*row) for row in survey.partly_lost(missing)]
