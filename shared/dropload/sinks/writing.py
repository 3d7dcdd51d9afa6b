"""The sink that writes: rows and ledger in one transaction, and the files beside them just before its commit."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import polars as pl
import sqlalchemy as sa

from dropload.backends import as_literals
from dropload.database import Database, Session, translating
from dropload.jobs import Job
from dropload.loads import Entry, Load
from dropload.memory import Memory
from dropload.planning.plan import Plan
from dropload.planning.policy import Policy, Snapshot, Upsert, Version, check_outranked_rows, is_settled_by_resend
from dropload.results import Result
from dropload.shelf import Shelf, kept_path
from dropload.sinks import Applied
from dropload.sinks.clean_copies import CleanCopies
from dropload.slots import LOAD_ID, Slot
from dropload.storage import Container
from dropload.tables.aside import Aside
from dropload.tables.inserting import as_table_rows, insert, insert_staged, types_of
from dropload.tables.stage import Stage
from dropload.tables.stored import StoredTable
from dropload.typed.batches import TypedRows


@contextmanager
def writing(database: Database, shelf: Shelf, clean: Container, table: str) -> Iterator[Writer]:
    with database.transaction(table) as session:
        yield Writer(session, shelf, CleanCopies(clean))


class Writer:
    def __init__(self, session: Session, shelf: Shelf, copies: CleanCopies) -> None:
        self.session, self._ledger = session, session.ledger
        self._shelf, self._copies = shelf, copies
        self._tables: dict[str, StoredTable] = {}
        self._stages: dict[int, Stage] = {}  # by load
        self._latest_into: dict[str, int] = {}  # by table

    def lock(self, tables: Iterable[str]) -> None:
        for table in sorted(tables):
            self.session.backend.lock(self.session.connection, table)

    def memory(self, feed: str) -> Memory:
        return self._ledger.memory(feed)

    def has_table(self, table: str) -> bool:
        return self._table(table).columns is not None

    def slots(self, table: str, memory: Memory) -> Sequence[Slot] | None:
        return self._table(table).slots(memory)

    def related(self, load: Load, with_rivals: bool) -> Sequence[Load]:
        return self._ledger.related(load, with_rivals)

    def holders(self, probes: Collection[int]) -> dict[int, int]:
        return self._ledger.holders(probes)

    def load(self, load_id: int) -> Load | None:
        return self._ledger.load(load_id)

    def number(self, load: Load) -> Load:
        return self._ledger.add(load)

    def apply(
        self, load: Load, plan: Plan, policy: Policy, rows: TypedRows, batches: Iterable[pl.DataFrame]
    ) -> Applied:
        copy = self._copies.start(load, rows)
        table_rows = (as_table_rows(batch, plan, load) for batch in copy.passing(batches))
        with translating(self.session.backend):
            table = self._table(plan.table)
            if table.columns is None:
                self._forget_dropped(table)
            table.run(table.statements_for(plan))
            replaced = self._take_out_whole_loads(table, load, plan, policy)
            if not isinstance(policy, Upsert):
                insert(self.session, table, plan, table_rows)
                return Applied((), replaced)
            upserted, outranked = self._upsert(table, load, plan, policy, table_rows)
        copy.leave_out(outranked)
        return Applied((), replaced + upserted, outranked)

    def withdraw(self, load: Load, winner: Load) -> None:
        table = self._table(load.table_name)
        if table.has(LOAD_ID):
            aside = Aside(self.session, table)
            aside.replace(aside.rows.c[LOAD_ID] == load.id, winner)

    def learn(self, load: Load, memory: Memory, samples: Sequence[int]) -> None:
        self._ledger.save(load)
        self._ledger.save_samples(load, samples)
        self._ledger.save_memory(load.feed, memory)
        self._latest_into[load.table_name] = load.id

    def touch(self, entry: Entry, version: str) -> None:
        for load in entry.loads:
            self._ledger.save(load.touched(version))

    def record(self, result: Result, job: Job) -> Result:
        """The files go before the commit, because only the profile can be made again from the ledger after a crash."""
        result = replace(
            result, tables=[replace(table, load=self._as_it_stands(table.load)) for table in result.tables]
        )
        entry, profile = result.entry, result.profile
        for table in result.tables:
            self._ledger.save(table.load, profile.to_dict() if table.load is entry.main else None, table.probes)
        is_overwritten = job.latest is not None and job.latest.delivery.id > entry.delivery.id
        self._shelf.store_rejects(kept_path(entry.delivery) if is_overwritten else entry.delivery.path, profile.rejects)
        if entry.status == "held":
            self._shelf.keep(entry.delivery, job.content)
        self._copies.write()
        for stage in self._stages.values():
            stage.drop()
        if job.latest:
            self._settle_earlier_versions(entry, job)
        return result

    def _as_it_stands(self, load: Load) -> Load:
        """A later member of an archive may have replaced an earlier one's rows."""
        may_have_changed = load.status == "loaded" and self._latest_into.get(load.table_name, load.id) != load.id
        stored = self._ledger.load(load.id) if may_have_changed else None
        return replace(load, rows_live=stored.rows_live) if stored and stored.status == load.status else stored or load

    def _settle_earlier_versions(self, entry: Entry, job: Job) -> None:
        for waiting in self._ledger.waiting_at(entry.delivery.address):
            if waiting.delivery.id >= entry.delivery.id:
                continue
            if waiting.delivery.sha256 in (entry.delivery.sha256, None):
                self._ledger.forget(waiting)  # it says nothing that the new entry does not
            elif entry.status == "loaded" and is_settled_by_resend(waiting, job.settings):
                self._ledger.save(waiting.superseded(f"Load {entry.main.id} took its place. {waiting.message}"))

    def _upsert(
        self, table: StoredTable, load: Load, plan: Plan, policy: Upsert, rows: Iterable[pl.DataFrame]
    ) -> tuple[int, list[int]]:
        """Returns how many rows it replaced, and the numbers of its own that newer rows kept out."""
        stage = Stage(self.session, table.staged_types(plan, types_of(plan)), plan.key_names)
        stage.fill(rows, types_of(plan))
        outranked = stage.drop_outranked(table.sql(), policy.newer)
        check_outranked_rows(len(outranked), plan.has_load_id)
        aside = Aside(self.session, table)
        is_replaced = stage.has_key_of(aside.rows)
        if policy.companions and plan.has_load_id:
            load_id, companions = aside.rows.c[LOAD_ID], as_literals(other.id for other in policy.companions)
            is_replaced &= load_id.is_(None) | load_id.not_in(companions)
        for other in policy.companions if not plan.has_load_id else ():
            if other.id in self._stages:  # the table cannot tell whose a row is, but that load's keys can
                is_replaced &= ~self._stages[other.id].has_key_of(aside.rows)
        replaced = aside.replace(is_replaced, load)
        insert_staged(self.session, table, plan, stage)
        if plan.has_load_id:
            stage.drop()
        else:
            self._stages[load.id] = stage
        return replaced, outranked

    def _take_out_whole_loads(self, table: StoredTable, load: Load, plan: Plan, policy: Policy) -> int:
        aside, count = Aside(self.session, table), 0
        losers: Sequence[Load] = ()
        if isinstance(policy, Snapshot):
            losers = self._ledger.loaded_into(table.name)
            count = aside.replace(sa.true(), load)
        elif isinstance(policy, Version | Upsert):
            losers = policy.replaces
            if losers and plan.has_load_id:
                count = aside.replace(aside.rows.c[LOAD_ID].in_(as_literals(loser.id for loser in losers)), load)
        for loser in filter(None, (self._ledger.load(loser.id) for loser in losers)):
            if loser.status == "loaded":  # it had no rows, or none that the table can tell
                aside.retire(loser, load)
        return count

    def _forget_dropped(self, table: StoredTable) -> None:
        if gone := self._ledger.loaded_into(table.name):
            Aside(self.session, table).drop()
        for load in gone:
            self._ledger.save(load.with_table_dropped())

    def _table(self, name: str) -> StoredTable:
        if name not in self._tables:
            self._tables[name] = StoredTable(self.session, name)
        return self._tables[name]
