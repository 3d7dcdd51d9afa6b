"""Delivering a path: deciding whether it needs the pipeline, for which feed, and what follows from it."""

from __future__ import annotations

import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from dropload.database.ledger import Ledger
from dropload.database.tables import StoredTable
from dropload.errors import DroploadError
from dropload.feeds import Feeds
from dropload.formats.content import Content
from dropload.names import default_feed, safe_table_name, stem_of
from dropload.operations.ignoring import why_ignored
from dropload.operations.retry import patiently
from dropload.outcomes import Outcome, log_outcome
from dropload.pipeline import TEACHABLE, Delivery, Destination, Run, publish
from dropload.planning.deliveries import UNSETTLED, Entry, date_in
from dropload.planning.mapping import Stranger
from dropload.profile import Profile, Source
from dropload.storage import Container, File

_SEEN = {
    "loaded": ("duplicate", "Loaded already, as load {id}."),
    "duplicate": ("duplicate", "{message}"),
    "undone": ("ignored", "Load {id} was undone. Name the file itself, with force, to load it again."),
}


@dataclass(frozen=True)
class Loader:
    landing: Container
    to: Destination
    feeds: Feeds
    feed: str | None = None  # for every file, whatever its path

    def deliver(self, path: str, force: bool = False, revive: bool = False) -> list[Outcome]:
        """The file's outcome, then those of held files that it has settled. `revive` loads an undone file again."""
        started = time.perf_counter()
        attempts: list[Run] = []
        try:
            outcome = patiently(partial(self._current, path, force, revive, attempts))
        except Exception as error:
            outcome = self.fail(path, _described(error), error)
        log_outcome(outcome, time.perf_counter() - started)
        if outcome.status != "loaded" or not any(run.has_taught for run in attempts):
            return [outcome]
        return [
            outcome,
            *self._retry_kept(lambda ledger: [e for e in ledger.unsettled(outcome.feed) if e.setting in TEACHABLE]),
        ]

    def deliver_overwritten(self, path: str) -> list[Outcome]:
        """Try the path's held versions that are no longer in the landing container. Gives those that are settled."""

        def overwritten(ledger: Ledger) -> list[Entry]:
            held = [entry for entry in ledger.at(self.landing.address(path)) if entry.status == "held"]
            current = self.landing.stat(path) if held else None
            return [entry for entry in held if not current or entry.version != current.version]

        return self._retry_kept(overwritten)

    def deliver_kept(self, entry: Entry) -> Outcome:
        """Load a held version from the bytes that were kept beside its profile."""
        started = time.perf_counter()

        def attempt() -> Outcome:
            with self.to.database.reading() as ledger:
                latest, now = ledger.latest(entry.address), ledger.entry(entry.id) or entry
                feed = self._feed_of(ledger, now.path, now)
            content = self.to.records.kept(now) if now.status in UNSETTLED else None
            return self._run(now, content, latest, feed, False, []) if content else Outcome.of(now)

        outcome = patiently(attempt)
        log_outcome(outcome, time.perf_counter() - started)
        return outcome

    def fail(self, path: str, message: str, error: Exception | None = None) -> Outcome:
        """Record that the file failed, unless it is settled. If not even that works, the first error stands."""
        try:
            file, address = self.landing.stat(path), self.landing.address(path)
            with self.to.database.reading() as ledger:
                feed = self._feed_of(ledger, path, ledger.latest(address))
            if file is None:
                return Outcome(path, feed, self._table_of(feed), "failed", message=message)
            with self.to.database.transaction(self._table_of(feed)) as ledger:
                latest = ledger.latest(address)
                same = latest if latest and latest.version == file.version else None
                if same and (same.status != "failed" or error is None):
                    return replace(Outcome.of(same), status="failed", message=message) if error else Outcome.of(same)
                entry = replace(self._entry(file, feed), id=same.id if same else 0, message=message)
                ledger.save(entry)
                ledger.save(
                    entry,
                    Profile(Source(path, file.size), "failed", message, feed, entry.table_name, entry.id).to_dict(),
                )
            publish(self.to, address)
        except (DroploadError, OSError):
            if error is None:
                raise
            return Outcome(path, None, None, "failed", message=message)
        return Outcome.of(entry)

    def delivery_of(self, file: File) -> Delivery:
        """What `deliver` would hand to the pipeline."""
        with self.to.database.reading() as ledger:
            latest = ledger.latest(self.landing.address(file.path))
            feed = self._feed_of(ledger, file.path, latest)
        return self._delivery(self._entry(file, feed), self._content(file), latest, feed, force=False)

    def _current(self, path: str, force: bool, revive: bool, attempts: list[Run]) -> Outcome:
        with self.to.database.reading() as ledger:
            latest = ledger.latest(self.landing.address(path))
            file = self.landing.stat(path)  # after the ledger, so that it is no older than what the ledger has
            same = latest if file and latest and latest.version == file.version else None
            is_done = same and self.feed in (None, same.feed) and not _is_due(same, ledger, force, revive)
            feed = same.feed if same and is_done else self._feed_of(ledger, path, latest)
        if file is None:
            return Outcome(path, None, None, "ignored", message="The file is not there, or no longer.")
        is_placeholder = not file.size and self.feeds.settings(feed).mode != "snapshot"
        if reason := why_ignored(file) or ("an empty placeholder" if is_placeholder else None):
            return Outcome(path, None, None, "ignored", message=f"This is {reason}.")
        if same and is_done:
            return self._seen(same, attempts)
        entry = self._entry(file, feed)
        if same:  # it keeps its place among the feed's deliveries
            entry.id, entry.recorded = same.id * (same.status in UNSETTLED), same.recorded
        return self._run(entry, self._content(file), latest, feed, force, attempts)

    def _seen(self, entry: Entry, attempts: list[Run]) -> Outcome:
        if not self.to.records.agrees_with(entry):
            publish(self.to, entry.address)
        if any(run.entry.id == entry.id and run.entry.status == entry.status for run in attempts):
            return Outcome.of(entry)  # this very delivery did commit, and only the reply was lost
        status, message = _SEEN.get(entry.status, ("ignored", "{message}"))
        return Outcome(
            entry.path, entry.feed, entry.table_name, status, 0, 0, message.format_map(vars(entry)), entry.id
        )

    def _run(
        self, entry: Entry, content: Content, latest: Entry | None, feed: str, force: bool, attempts: list[Run]
    ) -> Outcome:
        try:
            attempts.append(Run(self.to, self._delivery(entry, content, latest, feed, force)))
            return Outcome.of(attempts[-1].finish())
        except Stranger:
            return self._run(entry, content, latest, own_feed(entry.path), force, attempts)

    def _retry_kept(self, find: Callable[[Ledger], list[Entry]]) -> list[Outcome]:
        def entries() -> list[Entry]:
            with self.to.database.reading() as ledger:
                return find(ledger)

        return [outcome for outcome in map(self.deliver_kept, patiently(entries)) if not outcome.needs_a_person]

    def _feed_of(self, ledger: Ledger, path: str, latest: Entry | None) -> str:
        if named := self.feed or self.feeds.matching(path):
            return named
        if latest and latest.status not in (*UNSETTLED, "undone"):
            return latest.feed  # also where the file is now reached from another folder
        own = own_feed(path)
        return own if own != default_feed(path) and stem_of(path) in ledger.known(own).stems else default_feed(path)

    def _delivery(self, entry: Entry, content: Content, latest: Entry | None, feed: str, force: bool) -> Delivery:
        may_start_feed = not (self.feed or self.feeds.matching(entry.path)) and feed != own_feed(entry.path)
        entry = replace(entry, feed=feed, table_name=self._table_of(feed), setting=None)
        return Delivery(entry, content, self.feeds.settings(feed), latest, force, may_start_feed)

    def _entry(self, file: File, feed: str) -> Entry:
        address, table = self.landing.address(file.path), self._table_of(feed)
        return Entry(
            address, file.path, file.version, file.size, file.modified, feed, table, "failed", dated=date_in(file.path)
        )

    def _content(self, file: File) -> Content:
        return Content(partial(self.landing.open, file), file.size)

    def _table_of(self, feed: str) -> str:
        return self.feeds.settings(feed).table or feed


def _is_due(entry: Entry, ledger: Ledger, force: bool, revive: bool) -> bool:
    """Whether a version that the ledger has goes through the pipeline again."""
    if entry.status == "loaded":
        return force or not StoredTable(ledger, entry.table_name).exists
    if entry.status == "undone":
        return revive
    return entry.status in UNSETTLED or (force and revive and entry.status != "replaced")


def own_feed(path: str) -> str:
    """The feed that a file starts when it is a stranger to its folder's."""
    feed, stem = default_feed(path), stem_of(path)
    return safe_table_name(f"{feed}_{stem}") if stem and feed != default_feed(path.rpartition("/")[2]) else feed


def _described(error: Exception) -> str:
    """A bug's own text may quote cells, and this goes into the log, so it is named by its place."""
    if isinstance(error, DroploadError | OSError):
        return str(error)
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if "dropload" in frame.filename]
    return f"A bug in dropload: {type(error).__name__} in {frames[-1].name}, line {frames[-1].lineno}."
