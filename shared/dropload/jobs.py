"""One delivery as the pipeline is given it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from uuid import uuid4

from dropload.delivery import Delivery
from dropload.feeds import Feeds, Settings
from dropload.formats.content import Content
from dropload.labels import label_of
from dropload.loads import Entry, Facts, Load
from dropload.parts.expectations import Expected

Progress = Callable[[str, int, int], None]  # the path, the rows done, and the rows in all (0 during the first pass)


@dataclass(frozen=True)
class Wish:
    """What the caller wants of one path, over all its tries."""

    force: bool = False  # load it again with today's settings
    revive: bool = False  # load it even if it was undone
    accept: bool = False  # load it although it fails a check
    run: str = field(default_factory=lambda: uuid4().hex)  # marks what this worker commits

    def has_made(self, entry: Entry) -> bool:
        return entry.main.facts.run == self.run


@dataclass(frozen=True)
class Job:
    delivery: Delivery  # with an id if the version is in the ledger already, as held or failed
    content: Content
    feeds: Feeds
    latest: Entry | None  # of its path, as read before the file was
    wish: Wish
    own_feed: str | None = None  # the one that it starts if it is a stranger to its feed; without one it is held
    on_rows: Progress = lambda path, done, total: None
    expected: Sequence[Expected] = ()  # by its checksum or its control file

    @property
    def settings(self) -> Settings:
        return self.feeds.settings(self.delivery.feed)

    @property
    def table(self) -> str:
        return self.feeds.table_of(self.delivery.feed)

    def in_own_feed(self) -> Job:
        assert self.own_feed is not None
        return replace(self, delivery=replace(self.delivery, feed=self.own_feed), own_feed=None)

    def hashed(self) -> Job:
        return replace(self, delivery=replace(self.delivery, sha256=self.content.sha256))

    def whole_load(self) -> Load:
        """One load that stands for the whole file."""
        delivery = self.delivery
        return Load(
            delivery,
            delivery.feed,
            self.table,
            id=delivery.id,
            digest=delivery.sha256,
            dated=label_of(delivery.path).dated,
            facts=Facts(run=self.wish.run, is_accepted=self.wish.accept),
        )
