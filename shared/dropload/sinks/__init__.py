"""Where the pipeline's work goes: into the database, or nowhere."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Protocol

import polars as pl

from dropload.database import Session
from dropload.feeds import Settings
from dropload.jobs import Job
from dropload.loads import Entry, Load
from dropload.memory import Memory
from dropload.planning.plan import Plan
from dropload.results import Result
from dropload.slots import Slot
from dropload.tables.stored import StoredTable
from dropload.timeline.settlement import Settlement
from dropload.typed.batches import TypedRows


class Sink(Protocol):
    """Takes one delivery, all or nothing. Each answer reflects what the sink has been given so far."""

    session: Session

    def lock(self, tables: Iterable[str]) -> None:
        """Keep other workers out of these tables as well."""

    def memory(self, feed: str) -> Memory: ...

    def remember(self, feed: str, memory: Memory) -> None: ...

    def table(self, name: str) -> StoredTable:
        """As the database has it."""

    def has_table(self, table: str) -> bool: ...

    def slots(self, table: str, memory: Memory) -> Sequence[Slot] | None:
        """None if there is no such table."""

    def number(self, load: Load) -> Load:
        """Give the load its id, as `Ledger.add` does."""

    def alter(self, plan: Plan) -> Sequence[str]:
        """Make the table what the plan needs. Like `settle`, it may give its SQL for people to read."""

    def copying(self, load: Load, rows: TypedRows, batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        """The batches of `rows`, which go into the load's clean copy as they pass."""

    def insert(self, plan: Plan, batches: Iterable[pl.DataFrame]) -> None:
        """Put in rows that there is nothing to compare with."""

    def settle(self, settlement: Settlement, plans: Mapping[int, Plan], settings: Settings) -> Sequence[str]:
        """Change a feed's rows and loads. `plans` are those of the loads that have come, by their ids."""

    def touch(self, entry: Entry, version: str) -> None:
        """End a delivery that is this entry's over again, under a new version."""

    def record(self, result: Result, job: Job) -> Result:
        """End the delivery. Gives the result as it stands in the end."""
