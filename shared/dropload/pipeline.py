"""The stages in order, for one version of one file."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from tempfile import SpooledTemporaryFile

from dropload import limits
from dropload.database import Database
from dropload.database.ledger import Ledger
from dropload.database.loading import Load
from dropload.database.tables import StoredTable
from dropload.errors import Held, Transient
from dropload.feeds import Settings
from dropload.formats.content import Content
from dropload.planning.deliveries import UNSETTLED, Entry, Status, Superseded
from dropload.planning.known import Known
from dropload.planning.mapping import Stranger
from dropload.profile import Profile, Source
from dropload.reading import profiled
from dropload.reading.batches import batches
from dropload.reading.clean import write_clean
from dropload.reading.scan import scan
from dropload.records import Records, kept_path
from dropload.storage import Container

TEACHABLE = ("date_order", "decimal_mark")


class Overtaken(Transient):
    """Another worker got there first, so this one starts again from what the ledger now says."""


@dataclass(frozen=True)
class Destination:
    database: Database
    records: Records
    clean: Container
    on_rows: Callable[[str, int, int], None] = lambda path, done, total: None


@dataclass(frozen=True)
class Delivery:
    entry: Entry  # with an id if the version is in the ledger already, as held or failed
    content: Content
    settings: Settings
    latest: Entry | None  # of its path, as read before the file was
    force: bool = False
    may_start_feed: bool = False  # a stranger to its feed raises `Stranger`, and is not held


class Run:
    """One try at a delivery. It ends with the ledger and the stored profile in agreement."""

    def __init__(self, destination: Destination, delivery: Delivery) -> None:
        self._to, self._delivery, self._content = destination, delivery, delivery.content
        self.entry = replace(delivery.entry)
        self._profile = Profile(
            Source(self.entry.path, self.entry.size), feed=self.entry.feed, table=self.entry.table_name
        )
        self._known: Known | None = None
        self.has_taught = False  # whether the feed has just learnt a date order or a decimal mark

    def finish(self) -> Entry:
        try:
            with profiled(self._content, self._profile):
                self._load()
        except Held as held:
            if isinstance(held, Stranger) and self._delivery.may_start_feed:
                raise
            self._hold(held)
        except Superseded as superseded:
            with self._locked() as ledger:
                self.entry = replace(self._delivery.entry, sha256=self._content.sha256)
                self._record(ledger, "superseded", str(superseded))
        publish(self._to, self.entry.address)
        if self._delivery.entry.id and self.entry.status in ("loaded", "duplicate"):
            self._to.records.release(self.entry)
        return self.entry

    def _load(self) -> None:
        entry, settings = self.entry, self._delivery.settings
        with self._to.database.reading() as ledger:
            if self._content.is_small or ledger.has_size(entry.feed, entry.size):
                entry.sha256 = self._content.sha256
            is_duplicate = entry.sha256 is not None and twin_of(ledger, entry, self._delivery) is not None
        self._to.on_rows(entry.path, 0, 0)
        found = None if is_duplicate else scan(self._content, settings, self._profile)
        entry.sha256 = self._profile.source.sha256 = self._content.sha256
        with self._locked() as ledger:
            if twin := twin_of(ledger, entry, self._delivery):
                return self._record_duplicate(ledger, twin)
            if found is None:
                raise Overtaken("The load that this file repeats has been replaced.")
            self._known = ledger.known(entry.feed)
            load = Load(ledger, found, entry, self._profile, self._delivery.force)
            load.run(lambda done: self._to.on_rows(entry.path, done, found.rows))
            self.has_taught = _lessons(load.plan.known) != _lessons(load.known)
            if settings.keep_clean:
                with SpooledTemporaryFile(limits.KEPT_BYTES) as file:
                    write_clean(batches(found, load.plan.outputs, None), load.plan.outputs, settings.keep_clean, file)
                    file.seek(0)
                    self._to.clean.write(f"{entry.path}.{settings.keep_clean}", file)
            self._record(ledger, "loaded", _summary(entry, self._profile))
            return self._retire_earlier_holds(ledger)

    def _hold(self, held: Held) -> None:
        self.entry = replace(self._delivery.entry, sha256=self._content.sha256, setting=held.setting)
        self._to.records.keep(self.entry, self._content)
        with self._locked() as ledger:
            if (
                held.setting in TEACHABLE
                and self._known
                and _lessons(ledger.known(self.entry.feed)) != _lessons(self._known)
            ):
                raise Overtaken("The feed has learnt something since this file was held.")
            self._record(ledger, "held", str(held))

    @contextmanager
    def _locked(self) -> Iterator[Ledger]:
        with self._to.database.transaction(self.entry.table_name) as ledger:
            mine = self._delivery.entry.id and ledger.entry(self._delivery.entry.id)
            if ledger.latest(self.entry.address) != self._delivery.latest or (mine and mine.status not in UNSETTLED):
                raise Overtaken("Another worker has recorded this file.")
            yield ledger

    def _record_duplicate(self, ledger: Ledger, twin: Entry) -> None:
        entry, message = self.entry, f"The same bytes as load {twin.id}, {twin.path!r}."
        if twin == self._delivery.latest and not entry.id:  # only its time stamp has changed
            ledger.save(replace(twin, version=entry.version))
            entry.status, entry.message, entry.id = "duplicate", message, twin.id
        else:
            self._record(ledger, "duplicate", message)

    def _record(self, ledger: Ledger, status: Status, message: str) -> None:
        """The rejects are stored before the commit, because only the profile can be made again from the ledger."""
        entry, profile, latest = self.entry, self._profile, self._delivery.latest
        if status != "loaded":
            profile.rows_loaded = 0
        entry.status, entry.message = profile.status, profile.message = status, message
        entry.rows_loaded, entry.rows_rejected = profile.rows_loaded, profile.rejects.count
        entry.drift = (
            json.dumps([asdict(change) for change in profile.drift]) if profile.drift and status == "loaded" else None
        )
        if not entry.id:
            ledger.save(entry)
        profile.load_id = entry.id
        ledger.save(entry, profile.to_dict())
        is_older = latest is not None and latest.id > entry.id
        self._to.records.store_rejects(kept_path(entry) if is_older else entry.path, profile.rejects)
        if latest:
            others = (other for other in ledger.at(entry.address) if other.status in UNSETTLED and other.id < entry.id)
            ledger.forget(other for other in others if other.sha256 in (entry.sha256, None))

    def _retire_earlier_holds(self, ledger: Ledger) -> None:
        """A file that was sent again, mended, settles the faulty one. One that may be another day's stays held."""
        if not self._delivery.latest or self._delivery.settings.on_overwrite == "append":
            return
        for other in ledger.at(self.entry.address):
            if (
                other.status in UNSETTLED
                and other.id < self.entry.id
                and other.setting not in (*TEACHABLE, "on_overwrite")
            ):
                ledger.save(
                    replace(other, status="superseded", message=f"Load {self.entry.id} took its place. {other.message}")
                )


def twin_of(ledger: Ledger, entry: Entry, delivery: Delivery) -> Entry | None:
    """A load of the same bytes whose rows are still there."""
    twins = ledger.twins(entry)
    if not twins or not StoredTable(ledger, entry.table_name).exists:
        return None
    loaded_here = [other.id for other in ledger.at(entry.address) if other.status == "loaded"]
    if here := [twin for twin in twins if twin.id in loaded_here]:
        is_current = here[-1].id == loaded_here[-1] or not delivery.settings.replace_by
        return here[-1] if is_current and not delivery.force else None
    return next((twin for twin in twins if twin.rows_live), None) if delivery.settings.duplicates == "hold" else None


def publish(to: Destination, address: str) -> None:
    """Store the profile of the path's latest entry, whichever worker made it."""
    with to.database.reading() as ledger:
        entry = ledger.latest(address)
        profile = entry and ledger.profile(entry)
    if entry and profile:
        to.records.store_profile(entry.path, profile)


def _lessons(known: Known) -> tuple[tuple[str, ...], ...]:
    return known.date_orders, known.decimal_marks


def _summary(entry: Entry, profile: Profile) -> str:
    notes = [f"replaces {entry.rows_replaced:,} earlier rows"] * bool(entry.rows_replaced)
    notes += [f"first reject on line {reject.line}: {reject.reason}" for reject in profile.rejects.first[:1]]
    notes += [*(f"column {change}" for change in profile.drift[:5]), *profile.remarks]
    text = "; ".join(notes)
    return text and f"{text[0].upper()}{text[1:]}."
