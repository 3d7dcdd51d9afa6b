"""The sink that writes nothing. It remembers its columns, so each part meets what earlier ones left."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import count

import polars as pl

from dropload.backends import insert_into, quote_table
from dropload.database import Database, Session
from dropload.feeds import Settings
from dropload.jobs import Job
from dropload.loads import Effect, Entry, Load
from dropload.memory import Memory
from dropload.planning.plan import Plan
from dropload.results import Result
from dropload.slots import OWN_TYPES, Slot
from dropload.tables.inserting import types_of
from dropload.tables.late_names import late_names
from dropload.tables.stored import NamesOfLoads, StoredTable
from dropload.tables.uniqueness import check_unique, foresee_clashes, unique_keys
from dropload.timeline.settlement import Settlement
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
        self._late_names: dict[str, dict[str, NamesOfLoads]] = {}
        self._effect = Effect()

    def lock(self, tables: Iterable[str]) -> None:
        pass

    def memory(self, feed: str) -> Memory:
        return self._memories.get(feed) or self._ledger.memory(feed)

    def remember(self, feed: str, memory: Memory) -> None:
        self._memories[feed] = memory

    def table(self, name: str) -> StoredTable:
        return StoredTable(self.session, name, self._late_names.get(name))

    def has_table(self, table: str) -> bool:
        return table in self._slots or self.table(table).exists

    def slots(self, table: str, memory: Memory) -> Sequence[Slot] | None:
        if table in self._slots:
            return list(self._slots[table].values())
        return self.table(table).slots(memory)

    def number(self, load: Load) -> Load:
        load_id = next(self._ids)
        return replace(load, id=load_id, delivery=replace(load.delivery, id=load.delivery.id or load_id))

    def alter(self, plan: Plan) -> Sequence[str]:
        statements = [] if plan.table in self._slots else self.table(plan.table).statements_for(plan)
        self._late_names.setdefault(plan.table, {}).update(late_names(self.session, self.table(plan.table), plan))
        slots = {slot.name: slot for slot in self.slots(plan.table, plan.memory) or ()}
        for name in plan.own_columns:
            slots.setdefault(name, Slot(name, OWN_TYPES[name]))
        for output in plan.outputs:
            slots[output.name] = replace(
                plan.slots.get(output.name) or Slot(output.name, output.type), type=output.type
            )
        self._slots[plan.table] = slots
        return statements

    def copying(self, load: Load, rows: TypedRows, batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        return iter(batches)

    def insert(self, plan: Plan, batches: Iterable[pl.DataFrame]) -> None:
        table, types = self.table(plan.table), types_of(plan)
        if keys := unique_keys(self.session, table, types):
            check_unique(self.session, table, keys, types, batches)
        deque(batches, maxlen=0)

    def settle(self, settlement: Settlement, plans: Mapping[int, Plan], settings: Settings) -> Sequence[str]:
        connection, changes = self.session.connection, settlement.changes
        table = self.table(settlement.memory.table or settlement.feed)
        statements = []
        self._effect += settlement.effect
        if changes:
            foresee_clashes(self.session, table, changes)
        if changes and changes.rows_leaving:
            statements.append(
                f"DELETE FROM {quote_table(connection, table.sql([]))} WHERE ...  -- {changes.rows_leaving:,} rows"
            )
        for plan in list(plans.values())[:1]:
            statements.append(
                f"{insert_into(connection, table.sql([]), (out.name for out in plan.outputs))} VALUES ..."
            )
        return statements

    def touch(self, entry: Entry, version: str) -> None:
        pass

    def record(self, result: Result, job: Job) -> Result:
        tables = [replace(table, load=replace(table.load, id=0)) for table in result.tables]
        return replace(result, tables=tables, effect=self._effect)
