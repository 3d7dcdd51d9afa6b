"""Whether a path needs the pipeline, and for which feed. `load` and `inspect` both ask here."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from dropload.database import Session
from dropload.delivery import Delivery
from dropload.feeds import Feeds, Settings
from dropload.formats.content import Content
from dropload.jobs import Job, Wish
from dropload.ledger import Ledger, now
from dropload.loads import Entry, Load
from dropload.names import default_feed, feed_with_keys, safe_table_name, stem_of
from dropload.operations.companions import Companions, is_flag_of
from dropload.operations.holds import would_be_held_again
from dropload.operations.ignoring import why_ignored, why_no_data
from dropload.operations.listings import Listings
from dropload.operations.receipts import Receipts
from dropload.parts.expectations import hash_on_the_way
from dropload.storage import Container, File
from dropload.tables.stored import StoredTable


@dataclass(frozen=True)
class NoDelivery:
    reason: str
    beside_the_data: File | None = None  # it may speak of other files


@dataclass(frozen=True)
class Admission:
    landing: Container
    feeds: Feeds
    receipts: Receipts
    feed: str | None = None  # for every file, whatever its path

    @property
    def companions(self) -> Companions:
        return Companions(self.landing, Listings(self.receipts.profiles))

    def admit(self, session: Session, path: str, wish: Wish) -> Job | Entry | NoDelivery:
        """An entry means that the ledger has this very version, and that nothing calls for it again."""
        latest = session.ledger.latest(self.landing.address(path))
        file = self.landing.stat(path)  # after the ledger, so that it is no older than what the ledger has
        if file is None:
            return NoDelivery("The file is not there, or no longer.")
        if reason := why_ignored(file):
            return NoDelivery(f"This is {reason}.")
        if reason := why_no_data(file, self.landing, self.settings_around(path)):
            return NoDelivery(f"This is {reason}.", file)
        if latest and latest.delivery.version == file.version:
            is_own_commit = wish.has_made(latest)  # and only the reply to it was lost
            is_for_this_feed = self.feed in (None, latest.delivery.feed)
            if is_own_commit or (is_for_this_feed and not _is_due(latest, session, wish)):
                return latest
        delivery = self.delivery_of(session.ledger, file, latest)
        if not file.size and self.feeds.settings(delivery.feed).mode != "snapshot":
            return NoDelivery("This is an empty placeholder.")
        job = self._expecting(self._job(delivery, self._content(file), latest, wish))
        if _must_wait(job):
            return NoDelivery(f"It waits for its {job.settings.wait_for} file.")
        return latest if latest and _stays_held(latest, job, session) else job

    def is_worth_a_read(self, session: Session, held: Load) -> bool:
        """Whether anything has changed that could settle a held version, which may be overwritten."""
        unread = self._content(File(held.delivery.path, held.delivery.size, "", held.delivery.modified))
        job = self.with_companions(self.admit_kept(session.ledger, held.delivery, unread, Wish()))
        return not would_be_held_again(held, job, session)

    def admit_again(self, path: str, entry: Entry, wish: Wish) -> Job:
        """The file of an entry that `admit` has just given."""
        delivery = replace(entry.delivery, path=path)
        file = File(path, delivery.size, delivery.version, delivery.modified)
        return self._job(delivery, self._content(file), entry, wish)

    def admit_kept(self, ledger: Ledger, held: Delivery, content: Content, wish: Wish) -> Job:
        delivery = replace(held, feed=self.feed_of(ledger, held.path, None))
        return self._job(delivery, content, ledger.latest(held.address), wish)

    def with_companions(self, kept: Job) -> Job:
        """They speak only of the version that is in the container."""
        current = self.landing.stat(kept.delivery.path)
        return self._expecting(kept) if current and current.version == kept.delivery.version else kept

    def settings_around(self, path: str) -> list[Settings]:
        """Those of its feed or, if no `match` takes it, of each feed whose files it lies among."""
        named = self.feed or self.feeds.matching(path)
        feeds = [named] if named else [default_feed(path), own_feed_of(path), *self.feeds.in_folder_of(path)]
        return list(map(self.feeds.settings, feeds))

    def delivery_of(self, ledger: Ledger, file: File, latest: Entry | None) -> Delivery:
        feed = self.feed_of(ledger, file.path, latest)
        address = self.landing.address(file.path)
        delivery = Delivery(address, file.path, file.version, file.size, file.modified, feed, now())
        if latest is None or latest.delivery.version != file.version:
            return delivery
        # The same version keeps its place among the feed's deliveries.
        return replace(delivery, recorded=latest.delivery.recorded, id=latest.delivery.id if latest.is_unsettled else 0)

    def feed_of(self, ledger: Ledger, path: str, latest: Entry | None) -> str:
        if named := self.feed or self.feeds.matching(path):
            return named
        if latest and not latest.is_unsettled and latest.status != "undone":
            return latest.delivery.feed  # also where the file is now reached from another folder
        old = feed_with_keys(path)
        has_old_name = old != default_feed(path) and (self.feeds.declares(old) or ledger.memory(old).table is not None)
        naming = feed_with_keys if has_old_name else default_feed
        folders, own = naming(path), own_feed_of(path, naming)
        return own if own != folders and _has_left(ledger, stem_of(path), folders, own) else folders

    def _expecting(self, job: Job) -> Job:
        """A companion that an earlier version of the file has borne out says nothing about this one."""
        expected = self.companions.expected_of(job.delivery.path, job.settings)
        expected = self.receipts.unused(job.delivery.path, expected) if job.latest else expected
        hash_on_the_way(job.content, expected)
        return replace(job, expected=expected)

    def _content(self, file: File) -> Content:
        return Content(partial(self.landing.open, file), file.size)

    def _job(self, delivery: Delivery, content: Content, latest: Entry | None, wish: Wish) -> Job:
        is_named = bool(self.feed or self.feeds.matching(delivery.path))
        has_old_name = delivery.feed in (feed_with_keys(delivery.path), own_feed_of(delivery.path, feed_with_keys))
        own = own_feed_of(delivery.path, feed_with_keys if has_old_name else default_feed)
        own_feed = None if is_named or own == delivery.feed else own
        return Job(delivery, content, self.feeds, latest, wish, own_feed)


def _has_left(ledger: Ledger, stem: str, folders: str, own: str) -> bool:
    """Whether files of this name have started a feed. A table `Orders` in `orders.xlsx` has that feed's name too."""
    memory = ledger.memory(own)
    if stem not in memory.stems:
        return False
    return memory.parent is None or stem not in ledger.memory(folders).stems


def _must_wait(job: Job) -> bool:
    is_new = job.latest is None or job.latest.delivery.version != job.delivery.version
    has_flag = any(is_flag_of(job.delivery.path, one.source.path, job.settings) for one in job.expected)
    return job.settings.wait_for is not None and is_new and not has_flag


def _stays_held(latest: Entry, job: Job, session: Session) -> bool:
    is_asked_for = job.wish.force or job.wish.revive
    is_same_version = latest.delivery.version == job.delivery.version
    return is_same_version and not is_asked_for and would_be_held_again(latest.main, job, session)


def _is_due(entry: Entry, session: Session, wish: Wish) -> bool:
    """Whether a version that the ledger has may go through the pipeline again."""
    if counting := [load for load in entry.loads if load.takes_part]:
        tables = {load.table_name for load in counting}
        is_whole = not entry.has_lost_a_table and all(StoredTable(session, table).exists for table in tables)
        return wish.force or not is_whole
    if entry.status == "undone":
        return wish.revive
    return entry.is_unsettled or (wish.force and wish.revive)


def own_feed_of(path: str, naming: Callable[[str], str] = default_feed) -> str:
    """The feed that a file starts when it is a stranger to its folder's."""
    feed, stem = naming(path), stem_of(path)
    is_in_a_named_folder = feed != default_feed(path.rpartition("/")[2])
    return safe_table_name(f"{feed}_{stem}") if stem and is_in_a_named_folder else feed
