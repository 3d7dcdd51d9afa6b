"""Delivering a path: the pipeline if it is called for, patience with faults, and what follows from a load."""

from __future__ import annotations

import time
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from dropload.delivery import Delivery
from dropload.errors import DroploadError
from dropload.feeds import Feeds
from dropload.jobs import Job, Wish
from dropload.labels.name_order import order_of_names
from dropload.ledger import Ledger
from dropload.loads import TEACHABLE, Entry, Load
from dropload.memory import Habit
from dropload.operations.admission import Admission, NoDelivery
from dropload.operations.destination import Destination
from dropload.operations.late_companions import LateCompanions
from dropload.operations.mending import mend
from dropload.operations.originals import bytes_of
from dropload.operations.receipts import Receipts
from dropload.operations.restoring import leave_waiting, lost_versions
from dropload.operations.retry import patiently
from dropload.outcomes import Outcome, log_outcome
from dropload.results import Result, TableResult
from dropload.storage import Container


@dataclass(frozen=True)
class Intake:
    landing: Container
    to: Destination
    feeds: Feeds
    feed: str | None = None  # for every file, whatever its path

    @property
    def admission(self) -> Admission:
        return Admission(self.landing, self.feeds, Receipts(self.to.shelf.container), self.feed)

    @property
    def late_companions(self) -> LateCompanions:
        return LateCompanions(self.admission, self.to)

    def deliver(self, path: str, force: bool = False, revive: bool = False) -> list[Outcome]:
        """The file's outcome, then those of held files that it has settled. `revive` loads an undone file again."""
        started, entry = time.perf_counter(), None
        try:
            outcome, entry = patiently(partial(self._try, path, Wish(force, revive)))
        except Exception as error:
            outcome = self._after_error(path, error)
        log_outcome(outcome, time.perf_counter() - started)
        if outcome.status in ("ignored", "held") and entry is None:
            return [outcome, *self._deliver_released(path)]
        return [*self._with_lost_versions(outcome, entry), *self._after_a_lesson(entry)] if entry else [outcome]

    def _with_lost_versions(self, outcome: Outcome, entry: Entry) -> list[Outcome]:
        """When a dropped table's file has loaded again, so do those that it had overwritten."""
        lost = [] if entry.is_unsettled else patiently(partial(lost_versions, self.to, entry))
        whole = [old for old in lost if not any(load.takes_part for load in old.loads)]
        if len(whole) < len(lost):  # only a rebuild can read them again beside their other tables' rows
            step = (
                f"`dropload rebuild {entry.delivery.feed}` brings back its earlier versions' rows of a dropped table."
            )
            outcome = replace(outcome, message=f"{outcome.message} {step}".strip())
        waiting = list(filter(None, (patiently(partial(leave_waiting, self.to, old)) for old in whole)))
        return [outcome, *(self.deliver_kept(load.delivery, load.facts.is_accepted) for load in waiting)]

    def _after_a_lesson(self, entry: Entry) -> list[Outcome]:
        """What one file has shown may mend earlier ones, and settle some that are held."""
        feed, outcomes, settled = entry.delivery.feed, [], list[str]()
        if any(load.facts.has_taught_a_spelling for load in entry.loads):
            outcomes, settled = mend(self.admission, self.to, feed), list(TEACHABLE)
        if order_of_names([entry.delivery.path]):
            settled.append("date_order")
        if any(load.facts.policy_before for load in entry.loads):
            settled += ["mode", "partition_by", "checks"]
        if any(load.facts.habit_before == Habit() for load in entry.loads):  # the feed's first columns
            outcomes += self._retry_kept(partial(_held_without_rows, feed))
        return outcomes + (self._retry_kept(partial(_held_for, settled, feed)) if settled else [])

    def deliver_overwritten(self, path: str) -> list[Outcome]:
        """Try the path's held versions that are no longer in the landing container. Gives those that are settled."""

        def overwritten(ledger: Ledger) -> list[Load]:
            held = [load for load in ledger.waiting_at(self.landing.address(path)) if load.status == "held"]
            current = self.landing.stat(path) if held else None
            gone = [load for load in held if not current or load.delivery.version != current.version]
            return list(filter(self.is_worth_a_read, gone))

        return self._retry_kept(overwritten)

    def is_worth_a_read(self, held: Load) -> bool:
        with self.to.database.viewing() as session:
            return self.admission.is_worth_a_read(session, held)

    def deliver_kept(self, held: Delivery, accept: bool = False) -> Outcome:
        """Load a held version from the bytes that were kept beside its profile."""
        started = time.perf_counter()
        outcome = patiently(partial(self._try_kept, held, Wish(accept=accept)))
        log_outcome(outcome, time.perf_counter() - started)
        return outcome

    def fail(self, path: str, message: str, is_final: bool = True) -> Outcome:
        """Record that the file failed, unless it is settled. A final word keeps an earlier failure's cause."""
        file, address = self.landing.stat(path), self.landing.address(path)
        with self.to.database.viewing() as session:
            feed = self.admission.feed_of(session.ledger, path, session.ledger.latest(address))
        table = self.feeds.table_of(feed)
        if file is None:
            return Outcome(path, feed, table, "failed", message=message)
        with self.to.database.transaction(table) as session:
            ledger, latest = session.ledger, session.ledger.latest(address)
            if latest and latest.delivery.version == file.version:
                if is_final:
                    return Outcome.of(latest)
                if latest.status != "failed":
                    return replace(Outcome.of(latest), status="failed", message=message)
            delivery = self.admission.delivery_of(ledger, file, latest)
            load = Load(delivery, feed, table, id=delivery.id).failed(message)
            result = Result([TableResult(load if load.id else ledger.add(load))])
            ledger.save(result.entry.main, result.profile.to_dict())
        self.to.publish(address)
        return Outcome.of(result.entry)

    def _try(self, path: str, wish: Wish) -> tuple[Outcome, Entry | None]:
        """The outcome, with the entry if this worker made it."""
        self.to.database.upgrade()
        with self.to.database.viewing() as session:
            admitted = self.admission.admit(session, path, wish)
        if isinstance(admitted, NoDelivery) and admitted.beside_the_data:
            return self.late_companions.pass_over(admitted.beside_the_data, admitted.reason), None
        if isinstance(admitted, NoDelivery):
            return Outcome(path, None, None, "ignored", message=admitted.reason), None
        if isinstance(admitted, Entry):
            entry = admitted
            if not self.to.shelf.agrees_with(entry):
                self.to.publish(entry.delivery.address)
        else:
            entry = self._load(admitted)
        return (Outcome.of(entry), entry) if wish.has_made(entry) else (Outcome.of_seen(entry), None)

    def _try_kept(self, held: Delivery, wish: Wish) -> Outcome:
        with self.to.database.viewing() as session:
            entry = session.ledger.entry_of(held.id)
            if entry and not self.late_companions.can_be_retried(entry.main, wish.accept):
                return Outcome.of(entry)
            content = bytes_of(held, self.landing, self.to.shelf) if entry and entry.is_unsettled else None
            job = self.admission.admit_kept(session.ledger, held, content, wish) if content else None
        if job:
            entry = self._load(self.admission.with_companions(job))
            if any(load.facts.has_taught_a_spelling for load in entry.loads):
                mend(self.admission, self.to, entry.delivery.feed)
        if entry:
            return Outcome.of(entry)
        return Outcome(held.path, held.feed, None, "ignored", message="The same bytes have been delivered again.")

    def _load(self, job: Job) -> Entry:
        entry = self.to.load(replace(job, on_rows=self.to.on_rows))
        self.late_companions.after_load(job, entry)
        return entry

    def _deliver_released(self, companion: str) -> list[Outcome]:
        waiting, held = patiently(partial(self.late_companions.released_by, companion))
        return [*(outcome for path in waiting for outcome in self.deliver(path)), *map(self.deliver_kept, held)]

    def _retry_kept(self, find: Callable[[Ledger], list[Load]]) -> list[Outcome]:
        def waiting() -> list[Load]:
            self.to.database.upgrade()
            with self.to.database.viewing() as session:
                return find(session.ledger)

        outcomes = [self.deliver_kept(load.delivery) for load in patiently(waiting)]
        return [outcome for outcome in outcomes if not outcome.needs_a_person]

    def _after_error(self, path: str, error: Exception) -> Outcome:
        """If not even recording the failure works, the first error stands."""
        try:
            return self.fail(path, _described(error), is_final=False)
        except (DroploadError, OSError):
            return Outcome(path, None, None, "failed", message=_described(error))


def _held_for(settings: Sequence[str], feed: str, ledger: Ledger) -> list[Load]:
    held = [load for load in ledger.unsettled() if load.delivery.feed == feed and load.setting in settings]
    return sorted(held, key=lambda load: load.order)


def _held_without_rows(feed: str, ledger: Ledger) -> list[Load]:
    """A first day with no rows names no columns, so it cannot start a feed."""
    return [load for load in ledger.unsettled() if load.delivery.feed == feed and load.facts.has_no_rows]


def _described(error: Exception) -> str:
    """A bug's own text may quote cells, and this goes into the log, so it is named by its place."""
    if isinstance(error, DroploadError | OSError):
        return str(error)
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if "dropload" in frame.filename]
    return f"A bug in dropload: {type(error).__name__} in {frames[-1].name}, line {frames[-1].lineno}."
