"""The checksums, control files and flags beside a file, and the files that they speak of."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from dropload.feeds import Settings
from dropload.names import without_extension
from dropload.parts.claims import DATA_ENDINGS, Claim
from dropload.parts.expectations import Expected
from dropload.parts.paperwork import COMPANION_ENDINGS, FOLDER_LISTS
from dropload.parts.statements import Statement, may_be_a_statement
from dropload.storage import Container, File, leads_out


@dataclass(frozen=True)
class Companions:
    landing: Container

    def expected_of(self, path: str, settings: Settings) -> list[Expected]:
        """From x.csv.md5, x.ctl and the like, and from the folder's lists. The flag that it waits for is among them."""
        expected = []
        for file in self._beside(path, settings):
            if settings.check_complete:
                expected += [Expected(file, claim) for about, claim in self.claims(file) if about == path]
            if is_flag_of(path, file.path, settings):
                expected.append(Expected(file, Claim()))
        return expected

    def claims(self, companion: File) -> Sequence[tuple[str, Claim]]:
        """Each with the path of the file that it is about, which may not be there."""
        if not may_be_a_statement(companion.path, companion.size):
            return []
        with self.landing.open(companion) as file:
            statement = _statement(companion.path, file.read())
        return statement.claims(lambda path: [file.path for file in self.namesakes(path)])

    def namesakes(self, path: str, ending: str | None = None) -> list[File]:
        """x.csv, for x.csv.done or x.done."""
        stem = path[: -len(ending)] if ending else posixpath.splitext(path)[0]
        return [file for file in self._named(stem, ["", *DATA_ENDINGS]) if file.path != path]

    def _beside(self, path: str, settings: Settings) -> list[File]:
        stem = without_extension(path)
        endings = dict.fromkeys(filter(None, [*COMPANION_ENDINGS, settings.wait_for]))
        own = self._named(stem, [f"{extension}{ending}" for extension in (path[len(stem) :], "") for ending in endings])
        lists = (self.landing.stat(posixpath.join(posixpath.dirname(path), name)) for name in FOLDER_LISTS)
        return [file for file in [*own, *lists] if file and file.path != path]

    def _named(self, stem: str, endings: Sequence[str]) -> list[File]:
        if leads_out(stem) or not posixpath.basename(stem):
            return []
        spellings = dict.fromkeys(spelling for ending in endings for spelling in (ending, ending.upper()))
        return [file for file in self.landing.named(stem, list(spellings)) if not file.unfinished]


def is_flag_of(path: str, flag: str, settings: Settings) -> bool:
    names = (f"{stem}{settings.wait_for}".lower() for stem in (path, without_extension(path)))
    return settings.wait_for is not None and flag.lower() in names


@lru_cache(maxsize=2)  # a folder's list is asked about each of its files
def _statement(path: str, data: bytes) -> Statement:
    return Statement.of(path, data)
