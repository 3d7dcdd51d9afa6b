"""Where the pipeline's work goes: into the database, or nowhere."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

import polars as pl

from dropload.database import Session
from dropload.jobs import Job
from dropload.loads import Entry, Load
from dropload.memory import Memory
from dropload.planning.plan import Plan
from dropload.planning.policy import Policy
from dropload.results import Result
from dropload.slots import Slot
from dropload.typed.batches import TypedRows


@dataclass(frozen=True)
class Applied:
    statements: Sequence[str]  # for people to read
    rows_replaced: int = 0  # of other loads
    outranked: Sequence[int] = ()  # the numbers, from 0, of its own rows that newer rows kept out


class Sink(Protocol):
    """Takes one delivery, all or nothing. Each answer reflects what the sink has been given so far."""

    session: Session

    def lock(self, tables: Iterable[str]) -> None:
        """Keep other workers out of these tables as well."""

    def memory(self, feed: str) -> Memory: ...

    def has_table(self, table: str) -> bool: ...

    def slots(self, table: str, memory: Memory) -> Sequence[Slot] | None:
        """None if there is no such table."""

    def related(self, load: Load, with_rivals: bool) -> Sequence[Load]:
        """As `Ledger.related`."""

    def holders(self, probes: Collection[int]) -> dict[int, int]:
        """As `Ledger.holders`."""

    def load(self, load_id: int) -> Load | None: ...

    def number(self, load: Load) -> Load:
        """Give the load its id, as `Ledger.add` does."""

    def apply(
        self, load: Load, plan: Plan, policy: Policy, rows: TypedRows, batches: Iterable[pl.DataFrame]
    ) -> Applied:
        """Change the table as the plan says, and put the batches in. They are those of `rows`, and are read once."""

    def withdraw(self, load: Load, winner: Load) -> None:
        """Take an earlier load's rows out of its table."""

    def learn(self, load: Load, memory: Memory, samples: Sequence[int]) -> None:
        """Take note of a load that has gone through, for the loads after it."""

    def touch(self, entry: Entry, version: str) -> None:
        """End a delivery that is this entry's over again, under a new version."""

    def record(self, result: Result, job: Job) -> Result:
        """End the delivery. Gives the result as it stands in the end."""
