"""Where things are: the landing container behind a PATH, the database, the profiles and feeds.toml."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Self

from dropload.database import DEFAULT_URL, Database
from dropload.errors import UsageError
from dropload.feeds import Feeds, Settings
from dropload.jobs import Progress
from dropload.operations.destination import Destination
from dropload.operations.intake import Intake
from dropload.operations.retry import patiently
from dropload.operations.roots import follow_move, path_in_known_folder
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
            Settings.of({"table": self.feed})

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
        named = self.feeds_file or os.environ.get("DROPLOAD_FEEDS")
        for place in [named] if named else [*[FEEDS_BLOB] * on_azure, str(self.home / "feeds.toml")]:
            container, path = (
                self._split(place) if place.startswith(AZURE) else (Folder(Path(place).parent), Path(place).name)
            )
            if (toml := container.read(path)) is not None:
                return Feeds.parse(toml, place)
        if named:
            raise UsageError(f"There is no feeds file at {named}.")
        return Feeds()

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

    def _split(self, place: str) -> tuple[Container, str]:
        container, _, path = place.removeprefix(AZURE).partition("/")
        return self.account.container(container), path


def _matching_tail(file: Path, feeds: Feeds) -> str:
    tails = ("/".join(file.parts[-count:]) for count in range(1, len(file.parts)))
    return next(filter(feeds.matching, tails), file.name)
