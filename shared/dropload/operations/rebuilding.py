"""Making a feed's tables what today's settings would have made them, all or nothing."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from dropload.database import Session
from dropload.delivery import Delivery
from dropload.errors import Failure, UsageError
from dropload.feeds import Feeds
from dropload.formats.content import Content
from dropload.jobs import Wish
from dropload.ledger.rereading import Rereading
from dropload.loads import Entry, Load
from dropload.memory import Memory
from dropload.operations.admission import Admission
from dropload.operations.destination import Destination
from dropload.operations.gone import is_replaced_whole, named, refusal
from dropload.operations.one_transaction import OneTransaction
from dropload.operations.originals import by_date, bytes_of
from dropload.operations.places import Places, is_on_azure
from dropload.operations.receipts import Receipts
from dropload.operations.retry import patiently
from dropload.planning.assumptions import beyond_doubt, credited
from dropload.shelf import Shelf
from dropload.storage.pending import Pending
from dropload.tables.resetting import TableState, empty, state_of

# A held file that was sent again, or a load that was forced again. The ledger has no other mark of them.
_HAS_GIVEN_WAY = re.compile(r"(Load \d+|A later load) took its place")


@dataclass(frozen=True)
class Difference:
    table: str
    before: TableState | None
    after: TableState | None


@dataclass(frozen=True)
class Rebuilt:
    files: int
    differences: Sequence[Difference]
    notes: Sequence[str]  # on the files that are not loaded as they were


class _RolledBack(Exception):
    """Ends a preview."""


def rebuild(places: Places, feed: str, commit: bool, from_what_is_left: bool = False) -> Rebuilt:
    """Without `commit` it is the same work, rolled back."""
    return patiently(partial(_try, places, feed, commit, from_what_is_left))


def _try(places: Places, feed: str, commit: bool, from_what_is_left: bool) -> Rebuilt:
    with places.database.viewing() as session:
        family = session.ledger.family(feed)
    if not family:
        raise UsageError(f"There is no feed {feed} that has loaded a file. `dropload status` lists them.")
    if feed in family and (parent := family[feed].parent):
        raise UsageError(f"{feed} is a further table in the files of feed {parent}. Rebuild that one.")
    with ExitStack() as scratch:
        with suppress(_RolledBack), places.database.transaction(family.get(feed, Memory()).table or feed) as session:
            work = _Rebuilding(places, session, feed, scratch, from_what_is_left)
            rebuilt = work.run()
            if not commit:
                raise _RolledBack
        for files in work.pending if commit else ():
            patiently(files.carry_out)
    return rebuilt


class _Rebuilding:
    def __init__(
        self, places: Places, session: Session, feed: str, scratch: ExitStack, from_what_is_left: bool
    ) -> None:
        self._places, self._session, self._ledger, self._feed = places, session, session.ledger, feed
        self._rereading, self._scratch = Rereading(session.connection), scratch
        self._sites: dict[bool, tuple[Destination, Feeds]] = {}  # by whether they are on Azure
        self._sources: dict[str | None, Delivery] = {}  # one that still has the bytes, for each hash
        self._from_what_is_left = from_what_is_left
        self._unseen: set[int] = set()  # deliveries that are left out, and load again if they come back
        self._notes: list[str] = []
        self.pending: list[Pending] = []

    def run(self) -> Rebuilt:
        for table in sorted(_tables_of(self._rereading.entries(self._feed))):
            self._session.backend.lock(self._session.connection, table)
        accepted = list(filter(_was_accepted, self._rereading.entries(self._feed)))  # as they are under the locks
        family = self._ledger.family(self._feed)
        entries = self._readable(_in_order(_without_reloads(list(map(_with_its_version, accepted)))), family)
        filled = _tables_of(accepted) | {memory.table for memory in family.values() if memory.table}
        tables = filled | {
            self._site(entry.delivery)[1].table_of(feed)
            for entry in entries
            for feed in (self._feed_of(entry.delivery), *(load.feed for load in entry.loads))
        }
        before = {table: state_of(self._session, table) for table in tables}

        self._forget(family, self._empty(filled, accepted, family))
        self._leave_waiting(accepted, entries)
        made = self._load_all(entries)
        self._credit_proofs()
        for delivery in (entry.delivery for entry in accepted if entry.main.id in self._unseen):
            self._site(delivery)[0].publish(delivery.address)
        differences = [
            Difference(table, before.get(table), state_of(self._session, table))
            for table in sorted(tables | _tables_of(made))
        ]
        return Rebuilt(len(entries), [found for found in differences if found.before or found.after], self._notes)

    def _readable(self, entries: Sequence[Entry], family: Mapping[str, Memory]) -> list[Entry]:
        """Those that are loaded again. The others get a note."""
        ignored = [entry for entry in entries if self._is_ignored(entry.delivery)]
        self._leave_out(ignored, "Left out by ignore")
        entries = [entry for entry in entries if entry.main.id not in self._unseen]
        for delivery in (entry.delivery for entry in entries):
            if delivery.sha256 not in self._sources and self._bytes_of(delivery):
                self._sources[delivery.sha256] = delivery
        readable = {entry.main.id: entry for entry in entries if entry.delivery.sha256 in self._sources}

        snapshots = {feed for feed, memory in family.items() if memory.policy.mode == "snapshot"}
        replaced, gone, edited, later = [], [], [], dict[str, Entry]()
        for entry in reversed(entries):
            successor, later[entry.delivery.address] = later.get(entry.delivery.address), entry
            if entry.main.id in readable:
                continue
            if successor and is_replaced_whole(entry, successor, snapshots):
                replaced.append(entry)
            elif self._from_what_is_left and not successor and (as_it_is := self._as_it_is_now(entry)):
                readable[entry.main.id] = as_it_is
                edited.append(entry)
            else:
                gone.append(entry)
        if gone and not self._from_what_is_left:
            raise refusal(gone[::-1], self._feed)
        self._note(replaced[::-1], "Replaced and gone, so the history loses the rows as they were in")
        self._note(edited[::-1], "Read as they are now")
        self._leave_out(gone[::-1], "Left out with their rows, since the bytes are gone")
        return [readable[entry.main.id] for entry in entries if entry.main.id in readable]

    def _is_ignored(self, delivery: Delivery) -> bool:
        to, feeds = self._site(delivery)
        admission = Admission(self._places.landing_of(delivery), feeds, Receipts(to.shelf.container))
        around = [feeds.settings(self._feed_of(delivery)), *admission.settings_around(delivery.path)]
        return any(settings.ignoring(delivery.path) for settings in around)

    def _as_it_is_now(self, entry: Entry) -> Entry | None:
        """With the file that is now at its path, which keeps its place among the deliveries."""
        old, landing = entry.delivery, self._places.landing_of(entry.delivery)
        file, latest = landing.stat(old.path), self._ledger.latest(old.address)
        is_given_up = file and latest and latest.status == "undone" and latest.delivery.version == file.version
        if file is None or not file.size or is_given_up:
            return None
        sha256 = Content(partial(landing.open, file), file.size).sha256
        for waiting in self._ledger.waiting_at(old.address):
            if waiting.delivery.sha256 == sha256:
                self._ledger.forget(waiting)
                self._site(old)[0].shelf.release(waiting.delivery)
        self._sources[sha256] = delivery = replace(old, version=file.version, size=file.size, sha256=sha256)
        return Entry([replace(load, delivery=delivery) for load in entry.loads])

    def _leave_out(self, entries: Sequence[Entry], why: str) -> None:
        self._unseen |= {entry.main.id for entry in entries}
        self._note(entries, why)

    def _note(self, entries: Sequence[Entry], what: str) -> None:
        if entries:
            self._notes.append(f"{what}: {named(entries)}.")

    def _empty(self, tables: set[str], accepted: Sequence[Entry], family: Mapping[str, Memory]) -> set[str]:
        """Returns the tables that stay."""
        loads, staying = [load for entry in accepted for load in entry.loads], set()
        for table in sorted(tables):
            is_own = any(memory.table == table and memory.owns_table for memory in family.values())
            if empty(self._session, table, [load for load in loads if load.table_name == table], is_own):
                staying.add(table)
        return staying

    def _forget(self, family: Mapping[str, Memory], staying: set[str]) -> None:
        for feed, memory in family.items():
            self._rereading.forget_feed(feed)
            if (left := _left_of(memory, memory.table in staying)) != Memory():
                self._ledger.save_memory(feed, left.model_copy(update={"parent": memory.parent}))

    def _leave_waiting(self, accepted: Sequence[Entry], again: Sequence[Entry]) -> None:
        """A delivery that waits keeps its id when it loads."""
        waiting = {entry.main.id: entry.delivery for entry in again}
        for main, *further in (entry.loads for entry in accepted):
            blank = Load(waiting.get(main.id, main.delivery), main.feed, main.table_name, id=main.id)
            if main.id in self._unseen:
                blank = blank.unseen("A rebuild left it out.")
            elif main.id not in waiting:
                blank = blank.read_again()
            self._ledger.save(blank)
            for load in further:
                self._ledger.forget(load)

    def _load_all(self, entries: Sequence[Entry]) -> list[Entry]:
        """A later file may settle a held one, as it did the first time."""
        made: list[Entry] = []
        while entries:
            tries = [(entry, self._load(entry)) for entry in entries]
            held = [(entry, result) for entry, result in tries if not _was_accepted(result)]
            if len(held) == len(tries):
                culprit = held[0][1]
                raise Failure(
                    f"Nothing has changed: {culprit.delivery.path!r} (load {culprit.main.id}) would be held. "
                    f"{culprit.message}"
                )
            made += [result for _, result in tries if _was_accepted(result)]
            entries = [entry for entry, _ in held]
        return made

    def _load(self, entry: Entry) -> Entry:
        delivery, stored = entry.delivery, self._ledger.entry_of(entry.main.id)
        if stored and not stored.is_unsettled:
            return stored
        to, feeds = self._site(delivery)
        content = self._bytes_of(self._sources[delivery.sha256])
        if content is None:
            raise Failure(f"Nothing has changed: {delivery.path!r} was overwritten during the rebuild.")
        receipts = Receipts(to.shelf.container)
        admission = Admission(self._places.landing_of(delivery), feeds, receipts, self._feed_of(delivery))
        job = admission.admit_kept(self._ledger, delivery, content, Wish(accept=entry.main.facts.is_accepted))
        return to.load(replace(job, on_rows=to.on_rows))

    def _credit_proofs(self) -> None:
        """The proofs that were carried over belong to the first load that bears them out, and go with it."""
        for feed, memory in self._ledger.family(self._feed).items():
            memory, teachers = credited(memory, self._ledger.accepted(feed))
            self._ledger.save_memory(feed, memory)
            for load in teachers:
                self._ledger.save(load)

    def _feed_of(self, delivery: Delivery) -> str:
        return self._site(delivery)[1].matching(delivery.path) or delivery.feed

    def _bytes_of(self, delivery: Delivery) -> Content | None:
        return bytes_of(delivery, self._places.landing_of(delivery), self._site(delivery)[0].shelf)

    def _site(self, delivery: Delivery) -> tuple[Destination, Feeds]:
        on_azure = is_on_azure(delivery)
        if on_azure not in self._sites:
            real = self._places.destination(on_azure)
            profiles, clean = (
                Pending(container, Path(self._scratch.enter_context(TemporaryDirectory())))
                for container in (real.shelf.container, real.clean)
            )
            self.pending += [profiles, clean]
            to = replace(real, database=OneTransaction(self._session), shelf=Shelf(profiles), clean=clean)
            self._sites[on_azure] = to, self._places.feeds(on_azure)
        return self._sites[on_azure]


def _was_accepted(entry: Entry) -> bool:
    """A file whose table a person has dropped counts as never seen."""
    if entry.status == "superseded":
        return not entry.has_lost_a_table and not _HAS_GIVEN_WAY.match(entry.message)
    return entry.status in ("loaded", "replaced", "duplicate")


def _with_its_version(entry: Entry) -> Entry:
    """The loads of a dropped table have forgotten it, but the file's others have not."""
    version = max(load.delivery.version for load in entry.loads)
    return Entry([load.touched(version) for load in entry.loads])


def _tables_of(entries: Sequence[Entry]) -> set[str]:
    return {load.table_name for entry in entries for load in entry.loads}


def _without_reloads(entries: Sequence[Entry]) -> list[Entry]:
    """A file that was loaded again by force is one delivery, under its latest id."""
    versions = defaultdict[str, list[Entry]](list)
    for entry in entries:
        earlier = versions[entry.delivery.address]
        if earlier and earlier[-1].delivery.sha256 == entry.delivery.sha256:
            earlier.pop()
        earlier.append(entry)
    return [entry for of_a_path in versions.values() for entry in of_a_path]


def _in_order(entries: Sequence[Entry]) -> list[Entry]:
    """Of their dates. A path's versions keep the ledger's order, since a restored file brings its old time along."""
    versions = defaultdict[str, list[Entry]](list)
    for entry in sorted(entries, key=lambda entry: -entry.main.id):
        versions[entry.delivery.address].append(entry)
    by_dates = sorted(entries, key=lambda entry: (by_date(entry.delivery), entry.main.id))
    return [versions[entry.delivery.address].pop() for entry in by_dates]


def _left_of(memory: Memory, has_table: bool) -> Memory:
    """What its files have proved outranks a coincidence in the first of them. A table that stays keeps its owner."""
    left = Memory(recipe=beyond_doubt(memory.recipe))
    if not has_table:
        return left
    columns = memory.without(memory.lessons).columns
    return left.model_copy(update={"table": memory.table, "owns_table": memory.owns_table, "columns": columns})
