"""The sink that writes nothing. It remembers what it was given, so each part meets what earlier ones left."""

from __future__ import annotations

from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import count

import polars as pl
import sqlalchemy as sa

from dropload.backends import as_literals
from dropload.database import Database, Session
from dropload.jobs import Job
from dropload.loads import Entry, Load
from dropload.memory import Memory
from dropload.planning.plan import Plan
from dropload.planning.policy import Policy, Snapshot, Upsert, Version, check_outranked_rows
from dropload.results import Result
from dropload.sinks import Applied
from dropload.sinks.statements import statements_of
from dropload.slots import LOAD_ID, OWN_TYPES, Slot
from dropload.tables.inserting import as_table_rows, types_of
from dropload.tables.stage import Condition, Stage
from dropload.tables.stored import StoredTable
from dropload.tables.uniqueness import check_unique, unique_keys
from dropload.typed.batches import TypedRows

_FIRST_ID = 2**31 - 1_000_000  # after every real load, and still an int


@contextmanager
def rehearsing(database: Database, table: str) -> Iterator[Rehearsal]:
    with database.viewing() as session:
        yield Rehearsal(session)


class Rehearsal:
    def __init__(self, session: Session) -> None:
        self.session, self._ledger = session, session.ledger
        self._ids = count(_FIRST_ID)
        self._memories: dict[str, Memory] = {}
        self._slots: dict[str, dict[str, Slot]] = {}  # by table
        self._stages: dict[str, dict[int, Stage]] = {}  # the keys that each table would have got, by load
        self._replaced: set[int] = set()
        self._loads: dict[int, Load] = {}
        self._samples: dict[int, pl.Series] = {}

    def lock(self, tables: Iterable[str]) -> None:
        pass

    def memory(self, feed: str) -> Memory:
        return self._memories.get(feed) or self._ledger.memory(feed)

    def has_table(self, table: str) -> bool:
        return table in self._slots or StoredTable(self.session, table).exists

    def slots(self, table: str, memory: Memory) -> Sequence[Slot] | None:
        if table in self._slots:
            return list(self._slots[table].values())
        return StoredTable(self.session, table).slots(memory)

    def related(self, load: Load, with_rivals: bool) -> Sequence[Load]:
        rehearsed = [other for other in self._loads.values() if other.feed == load.feed]
        others = [*self._ledger.related(load, with_rivals), *rehearsed]
        return [other.replaced_by(load) if other.id in self._replaced else other for other in others]

    def holders(self, probes: Collection[int]) -> dict[int, int]:
        holders = self._ledger.holders(probes)
        for load_id, hashes in self._samples.items():
            holders |= dict.fromkeys(hashes.filter(hashes.is_in(list(probes))), load_id)
        return {probe: load_id for probe, load_id in holders.items() if load_id not in self._replaced}

    def load(self, load_id: int) -> Load | None:
        return self._loads.get(load_id) or self._ledger.load(load_id)

    def number(self, load: Load) -> Load:
        load_id = next(self._ids)
        return replace(load, id=load_id, delivery=replace(load.delivery, id=load.delivery.id or load_id))

    def apply(
        self, load: Load, plan: Plan, policy: Policy, rows: TypedRows, batches: Iterable[pl.DataFrame]
    ) -> Applied:
        table = StoredTable(self.session, plan.table)
        statements = statements_of(self.session, table, plan, policy)
        keys = unique_keys(self.session, table, types_of(plan))
        outranked: list[int] = []
        if plan.keys or keys:
            stage = self._staged(table, plan, keys, (as_table_rows(batch, plan, load) for batch in batches))
            outranked = self._outranked(table, stage, plan, policy)
            for key in keys:
                self._check_unique(table, stage, key, policy)
            self._stages.setdefault(plan.table, {})[load.id] = stage
        else:
            deque(batches, maxlen=0)
        if isinstance(policy, Version | Upsert):
            self._replaced.update(loser.id for loser in policy.replaces)
        is_first = plan.table not in self._slots
        self._slots[plan.table] = self._slots_after(plan)
        return Applied(statements if is_first else (), outranked=outranked)

    def withdraw(self, load: Load, winner: Load) -> None:
        self._replaced.add(load.id)

    def learn(self, load: Load, memory: Memory, samples: Sequence[int]) -> None:
        self._loads[load.id], self._memories[load.feed] = load, memory
        self._samples[load.id] = pl.Series(samples, dtype=pl.Int64)

    def touch(self, entry: Entry, version: str) -> None:
        pass

    def record(self, result: Result, job: Job) -> Result:
        for stage in (stage for stages in self._stages.values() for stage in stages.values()):
            stage.drop()
        return replace(result, tables=[replace(table, load=replace(table.load, id=0)) for table in result.tables])

    def _staged(
        self, table: StoredTable, plan: Plan, keys: Sequence[Sequence[str]], rows: Iterable[pl.DataFrame]
    ) -> Stage:
        """The rows' keys in a temporary table, so that the database compares them as it would in a load."""
        names = [*plan.key_names, *(name for key in keys for name in key), *([LOAD_ID] if plan.has_load_id else [])]
        types = {name: column_type for name, column_type in types_of(plan).items() if name in names}
        stage = Stage(self.session, table.staged_types(plan, types), plan.key_names)
        stage.fill(rows, types_of(plan))
        return stage

    def _check_unique(self, table: StoredTable, stage: Stage, key: Sequence[str], policy: Policy) -> None:
        stored = table.sql()
        check_unique(self.session, stage, key, stored, _stays(stored, stage, policy))
        companions = [other.id for other in policy.companions] if isinstance(policy, Upsert) else []
        for load_id, earlier in self._stages.get(table.name, {}).items():
            if all(name in earlier.rows.c for name in key):
                stays = sa.true() if load_id in companions else _stays(earlier.rows, stage, policy)
                check_unique(self.session, stage, key, earlier.rows, stays)

    def _outranked(self, table: StoredTable, stage: Stage, plan: Plan, policy: Policy) -> list[int]:
        if not isinstance(policy, Upsert):
            return []
        rivals = [earlier.rows for earlier in self._stages.get(plan.table, {}).values()]
        if table.columns:
            rivals.append(table.sql())
        outranked = [number for rival in rivals for number in stage.drop_outranked(rival, policy.newer)]
        check_outranked_rows(len(outranked), plan.has_load_id)
        return outranked

    def _slots_after(self, plan: Plan) -> dict[str, Slot]:
        slots = {slot.name: slot for slot in self.slots(plan.table, plan.memory) or ()}
        for name in plan.own_columns:
            slots.setdefault(name, Slot(name, OWN_TYPES[name]))
        for output in plan.outputs:
            slots[output.name] = replace(
                plan.slots.get(output.name) or Slot(output.name, output.type), type=output.type
            )
        return slots


def _stays(table: sa.Table, stage: Stage, policy: Policy) -> Condition:
    """Whether a row of the table would still be there when the load's rows go in."""
    if isinstance(policy, Snapshot):
        return sa.false()
    tests: list[Condition] = [sa.true()]
    if isinstance(policy, Version | Upsert) and policy.replaces and LOAD_ID in table.c:
        losers = as_literals(loser.id for loser in policy.replaces)
        tests.append(table.c[LOAD_ID].is_(None) | table.c[LOAD_ID].not_in(losers))
    if isinstance(policy, Upsert):
        tests.append(~stage.has_key_of(table))
    return sa.and_(*tests)
