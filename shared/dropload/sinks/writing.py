"""The sink that writes: rows and ledger in one transaction, and the files beside them just before its commit."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

import polars as pl

from dropload.database import Database, Session, translating
from dropload.feeds import Settings
from dropload.jobs import Job
from dropload.loads import Entry, Load
from dropload.memory import Memory
from dropload.planning.plan import Plan
from dropload.results import Result
from dropload.shelf import Shelf, kept_path
from dropload.sinks import resends
from dropload.sinks.clean_copies import CleanCopies
from dropload.slots import Slot
from dropload.storage import Container
from dropload.tables.applying import apply, prune
from dropload.tables.history import History, give_way_to
from dropload.tables.inserting import insert, types_of, with_defaults
from dropload.tables.late_names import fill_in, late_names
from dropload.tables.stored import StoredTable
from dropload.timeline.settlement import Settlement
from dropload.typed.batches import TypedRows


@contextmanager
def writing(database: Database, shelf: Shelf, clean: Container, table: str) -> Iterator[WritingSink]:
    with database.transaction(table) as session:
        yield WritingSink(session, shelf, CleanCopies(clean))


class WritingSink:
    def __init__(self, session: Session, shelf: Shelf, copies: CleanCopies) -> None:
        self.session, self._ledger = session, session.ledger
        self._shelf, self._copies = shelf, copies
        self._histories: dict[str, History] = {}  # by table

    def lock(self, tables: Iterable[str]) -> None:
        for table in sorted(tables):
            self.session.backend.lock(self.session.connection, table)

    def memory(self, feed: str) -> Memory:
        return self._ledger.memory(feed)

    def remember(self, feed: str, memory: Memory) -> None:
        self._ledger.save_memory(feed, memory)

    def table(self, name: str) -> StoredTable:
        return self._history(name).table

    def has_table(self, table: str) -> bool:
        return self.table(table).columns is not None

    def slots(self, table: str, memory: Memory) -> Sequence[Slot] | None:
        return self.table(table).slots(memory)

    def number(self, load: Load) -> Load:
        return self._ledger.add(load)

    def alter(self, plan: Plan) -> Sequence[str]:
        history = self._history(plan.table)
        with translating(self.session.backend):
            if history.table.columns is None:
                self._forget_dropped(history)
            names = late_names(self.session, history.table, plan)
            history.alter(history.table, history.table.statements_for(plan))
            fill_in(self.session, history, names)
        return ()

    def copying(self, load: Load, rows: TypedRows, batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        return self._copies.start(load, rows).passing(batches)

    def insert(self, plan: Plan, batches: Iterable[pl.DataFrame]) -> None:
        with translating(self.session.backend):
            insert(self.session, self.table(plan.table), types_of(plan), batches, with_defaults(plan))

    def settle(self, settlement: Settlement, plans: Mapping[int, Plan], settings: Settings) -> Sequence[str]:
        history = self._history(settlement.memory.table or settlement.feed)
        with translating(self.session.backend):
            apply(self.session, history, settlement, plans)
            if settings.history_days is not None:
                prune(self.session, history, settlement.feed, settings.history_days)
            history.show()
        for load in (settlement.loads[load_id] for load_id in plans):
            self._copies.end(load, settlement.outranked(load))
        return ()

    def touch(self, entry: Entry, version: str) -> None:
        for load in entry.loads:
            self._ledger.save(load.touched(version))

    def record(self, result: Result, job: Job) -> Result:
        """The files go before the commit, because only the profile can be made again from the ledger after a crash."""
        if job.feeds.settings(job.delivery.feed).history_days is not None:  # pruning may have changed them
            tables = [replace(table, load=self._as_pruned(table.load)) for table in result.tables]
            result = replace(result, tables=tables)
        entry, profile = result.entry, result.profile
        for table in result.tables:
            self._ledger.save(table.load, profile.to_dict() if table.load is entry.main else None)
        is_overwritten = job.latest is not None and job.latest.delivery.id > entry.delivery.id
        self._shelf.store_rejects(kept_path(entry.delivery) if is_overwritten else entry.delivery.path, profile.rejects)
        if entry.status == "held":
            self._shelf.keep(entry.delivery, job.content)
        self._copies.write()
        if job.latest:
            self._settle_earlier_versions(entry, job)
        return result

    def _as_pruned(self, load: Load) -> Load:
        stored = self._ledger.load(load.id) if load.rows_replaced else None
        return replace(load, restorable=stored.restorable) if stored else load

    def _settle_earlier_versions(self, entry: Entry, job: Job) -> None:
        for waiting in self._ledger.waiting_at(entry.delivery.address):
            if waiting.delivery.id >= entry.delivery.id:
                continue
            if waiting.delivery.sha256 in (entry.delivery.sha256, None):
                self._ledger.forget(waiting)  # it says nothing that the new entry does not
            elif entry.status == "loaded" and self._is_settled_by(waiting, entry, job):
                self._ledger.save(waiting.superseded(f"Load {entry.main.id} took its place. {waiting.message}"))

    def _is_settled_by(self, waiting: Load, entry: Entry, job: Job) -> bool:
        """A file that was sent again, mended, settles the faulty one."""
        new = next((load for load in entry.loads if load.feed == waiting.feed), entry.main)
        policy = self.memory(new.feed).policy
        if resends.is_never_settled(waiting, new, policy, job.settings):
            return False
        if resends.takes_its_place(waiting, new, policy, job.settings):
            return True
        faulty = self._shelf.kept(waiting.delivery)
        if faulty is None:
            return False
        of_its_day = {load.digest for load in entry.loads if resends.has_new_days(load, self.memory(load.feed).policy)}
        return resends.has_a_member(faulty, of_its_day) or resends.has_its_lines(waiting, faulty, new, job.content)

    def _forget_dropped(self, history: History) -> None:
        history.drop()
        for load in self._ledger.loaded_into(history.table.name):
            self._ledger.save(load.with_table_dropped())

    def _history(self, table: str) -> History:
        if table not in self._histories:
            give_way_to(self.session, table)
            self._histories[table] = History(self.session, StoredTable(self.session, table))
        return self._histories[table]
