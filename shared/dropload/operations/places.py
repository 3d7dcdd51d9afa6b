"""Where things are: the landing container behind a PATH, the database, the profiles and feeds.toml."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Self

from dropload.database import DEFAULT_URL, Database
from dropload.delivery import Delivery
from dropload.errors import UsageError
from dropload.feeds import Feeds, check_feed_name
from dropload.jobs import Progress
from dropload.operations.admission import own_feed_of
from dropload.operations.destination import Destination
from dropload.operations.intake import Intake
from dropload.operations.retry import patiently
from dropload.operations.roots import follow_move, path_in_known_folder, root_of
from dropload.planning.routing import Family
from dropload.shelf import Shelf
from dropload.storage import Container, File, walk
from dropload.storage.folder import Folder

if TYPE_CHECKING:
    from dropload.storage.account import Account

AZURE = "az://"
LANDING, PROFILES, CLEAN, QUEUE = "landing", "profiles", "clean", "reprocess"
FEEDS_BLOB = f"{AZURE}config/feeds.toml"
_STORAGE_SETTINGS = ("AZURE_STORAGE_CONNECTION_STRING", "AZURE_STORAGE_ACCOUNT_URL", "AzureWebJobsStorage")


@dataclass(frozen=True)
class Target:
    """A file or a folder in a landing container."""

    intake: Intake
    path: str
    is_file: bool
    own_files: tuple[str, ...] = ()  # dropload's, which may lie in the folder

    def files(self, recursive: bool) -> Iterator[File]:
        landing = self.intake.landing
        if self.is_file:
            yield from filter(None, [landing.stat(self.path)])
            return
        files = walk(landing, self.path, recursive)
        first = list(islice(files, 1))
        if not first and self.path:  # no such folder, so it is the start of names
            files = walk(landing, self.path.rpartition("/")[0], recursive)
        for file in chain(first, files):
            if file.path.startswith(self.path) and not landing.address(file.path).startswith(self.own_files):
                yield file


@dataclass
class Places:
    db: str | None = None
    feeds_file: str | None = None
    feed: str | None = None
    profiles: str | None = None
    connection: str | None = None  # the name of a Functions storage setting
    home: Path = field(default_factory=Path)  # where a feeds.toml is looked for
    on_rows: Progress = lambda path, done, total: None

    def __post_init__(self) -> None:
        if self.feed is not None:
            check_feed_name(self.feed)

    @cached_property
    def database(self) -> Database:
        return Database(self.db or os.environ.get("DROPLOAD_DB") or DEFAULT_URL)

    @cached_property
    def account(self) -> Account:
        from dropload.storage.account import Account

        return Account.from_environment(self.connection)

    @property
    def has_account(self) -> bool:
        return any(name.startswith(_STORAGE_SETTINGS) for name in os.environ)

    def wake(self) -> Self:
        """Wait for the database, which may be paused."""

        def connect() -> None:
            with self.database.viewing():
                pass

        patiently(connect)
        return self

    def feeds(self, on_azure: bool = False) -> Feeds:
        """Read anew each time, so that a change to feeds.toml needs no restart."""
        return Feeds.parse(*self.feeds_toml(on_azure))

    def feeds_toml(self, on_azure: bool) -> tuple[bytes, str]:
        """The settings that are in force, and where they are."""
        for place in self._feeds_places(on_azure):
            container, path = self._split(place)
            if (toml := container.read(path)) is not None:
                return toml, place
        if self._named_feeds:
            raise UsageError(f"There is no feeds file at {self._named_feeds}.")
        return b"", "feeds.toml"

    def change_feeds(self, on_azure: bool, change: Callable[[bytes], bytes]) -> str:
        """Returns where it wrote. A new blob hides the local file, so it starts as a copy of that."""
        place = self._feeds_places(on_azure)[0]
        container, path = self._split(place)

        def changed(toml: bytes | None) -> bytes:
            return change(self.feeds_toml(on_azure)[0] if toml is None else toml)

        patiently(lambda: container.update(path, changed))
        return place

    def destination(self, on_azure: bool) -> Destination:
        if on_azure:
            profiles, clean = self._split(f"{AZURE}{PROFILES}")[0], self._split(f"{AZURE}{CLEAN}")[0]
        else:
            profiles, clean = (
                Folder(self._beside_database("dropload-profiles")),
                Folder(self._beside_database("dropload-clean")),
            )
        return Destination(
            self.database, Shelf(Folder(Path(self.profiles)) if self.profiles else profiles), clean, self.on_rows
        )

    def intake(self, container: str) -> Intake:
        return Intake(
            self.account.container(container), self.destination(on_azure=True), self.feeds(on_azure=True), self.feed
        )

    def landing_of(self, delivery: Delivery) -> Container:
        if root := root_of(delivery):
            return Folder(root)
        landing = self.account.container(delivery.address.removeprefix(AZURE).split("/")[1])
        if landing.address(delivery.path) != delivery.address:
            raise UsageError(f"{delivery.address} is in another storage account than the one that is set.")
        return landing

    def intake_of(self, delivery: Delivery, feeds: Feeds | None = None) -> Intake:
        """The one that took this delivery. A feed that its path does not give was named with --feed, and stays."""
        on_azure = is_on_azure(delivery)
        feeds = feeds or self.feeds(on_azure)
        is_by_path = delivery.feed in (feeds.feed_of(delivery.path), own_feed_of(delivery.path))
        return Intake(
            self.landing_of(delivery), self.destination(on_azure), feeds, None if is_by_path else delivery.feed
        )

    def target(self, place: str) -> Target:
        if place.startswith(AZURE):
            container, _, path = place.removeprefix(AZURE).partition("/")
            intake = self.intake(container)
            file = intake.landing.stat(path) if path else None
            return Target(intake, path, is_file=bool(file and not file.unfinished))
        local, feeds, to = Path(place).resolve(), self.feeds(), self.destination(on_azure=False)
        if not local.exists():
            raise UsageError(f"There is no file or folder at {place}.")
        if local.is_file():
            path = self._path_of(local, feeds)
            return Target(Intake(Folder(local.parents[path.count("/")]), to, feeds, self.feed), path, is_file=True)
        follow_move(self.database, local)
        own = (
            to.shelf.container.address(""),
            to.clean.address(""),
            *([str(self.database.file.resolve())] if self.database.file else []),
        )
        return Target(Intake(Folder(local), to, feeds, self.feed), "", False, own)

    def family_for(self, file: Path) -> Family:
        """A local file's feed as the settings have it, with no database."""
        feeds = self.feeds()
        return Family(self.feed or feeds.feed_of(_matching_tail(file.resolve(), feeds)), {}, feeds)

    def _path_of(self, file: Path, feeds: Feeds) -> str:
        """A lone file's path: in a folder that the ledger knows, or as much as a feed's `match` needs, or its name."""
        with self.database.viewing() as session:
            return path_in_known_folder(session.ledger, file) or _matching_tail(file, feeds)

    def _beside_database(self, name: str) -> Path:
        return (self.database.file.parent if self.database.file else Path()) / name

    @property
    def _named_feeds(self) -> str | None:
        return self.feeds_file or os.environ.get("DROPLOAD_FEEDS")

    def _feeds_places(self, on_azure: bool) -> list[str]:
        return [self._named_feeds] if self._named_feeds else [*[FEEDS_BLOB] * on_azure, str(self.home / "feeds.toml")]

    def _split(self, place: str) -> tuple[Container, str]:
        if not place.startswith(AZURE):
            return Folder(Path(place).parent), Path(place).name
        container, _, path = place.removeprefix(AZURE).partition("/")
        return self.account.container(container), path


def is_on_azure(delivery: Delivery) -> bool:
    return delivery.address.startswith(AZURE)


def _matching_tail(file: Path, feeds: Feeds) -> str:
    tails = ("/".join(file.parts[-count:]) for count in range(1, len(file.parts)))
    return next(filter(feeds.matching, tails), file.name)
