"""What the pipeline made of a delivery. Its entry and its profile are both drawn from this."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from dropload.loads import Effect, Entry, Load
from dropload.profile import Profile, Source, TableProfile


@dataclass(frozen=True)
class TableResult:
    load: Load
    findings: TableProfile = field(default_factory=TableProfile)
    statements: Sequence[str] = ()  # the SQL, for people to read

    @property
    def profile(self) -> TableProfile:
        load = self.load
        where = replace(self.findings, feed=load.feed, table=load.table_name, load_id=load.id or None)
        return replace(where, rows_loaded=load.rows_loaded, drift=load.drift)


@dataclass(frozen=True)
class Result:
    tables: Sequence[TableResult]  # the main one first
    format: str | None = None
    remarks: Sequence[str] = ()
    effect: Effect = field(default_factory=Effect)  # only a rehearsal works it out

    @property
    def entry(self) -> Entry:
        return Entry([table.load for table in self.tables])

    @property
    def profile(self) -> Profile:
        entry = self.entry
        source = Source(entry.delivery.path, entry.delivery.size, entry.delivery.sha256, self.format)
        return Profile(source, entry.status, entry.message, [table.profile for table in self.tables], self.remarks)
