"""The checksums, control files and flags beside a file, and the files that they speak of."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from dropload.feeds import Settings
from dropload.names import without_extension
from dropload.operations.listings import Listings
from dropload.parts.claims import ARCHIVE_ENDINGS, DATA_ENDINGS, Claim, is_data_name
from dropload.parts.expectations import Expected
from dropload.parts.paperwork import COMPANION_ENDINGS, FOLDER_LISTS, has_a_companions_ending, subject_of
from dropload.parts.statements import Statement, may_be_a_statement
from dropload.storage import Container, File, leads_out


@dataclass(frozen=True)
class Companions:
    landing: Container
    listings: Listings

    def expected_of(self, path: str, settings: Settings) -> list[Expected]:
        """From x.csv.md5, x.ctl and the like, and from the lists that name it. The flag it waits for is among them."""
        expected = []
        for file in self._beside(path, settings):
            if settings.check_complete:
                expected += [Expected(file, claim) for about, claim in self.claims(file) if about == path]
            if is_flag_of(path, file.path, settings):
                expected.append(Expected(file, Claim()))
        return expected

    def claims(self, companion: File) -> Sequence[tuple[str, Claim]]:
        """Each with the path of the file that it is about, which may not be there."""
        statement = self.statement(companion)
        claims = statement.claims(lambda path: [file.path for file in self.namesakes(path)])
        if (archive := self._archive_listed_by(statement)) and (members := _of_members(statement, archive)):
            own = [claim for about, claim in statement.named if about == archive]
            return [(archive, claim) for claim in (*own, *members)]
        return [(self._with_extension(about, claim), claim) for about, claim in claims]

    def statement(self, companion: File) -> Statement:
        if not may_be_a_statement(companion.path, companion.size):
            return Statement(companion.path, (), ())
        with self.landing.open(companion) as file:
            return _statement(companion.path, file.read())

    def announce(self, companion: File) -> None:
        """Leave word for the files that it speaks of, and that would not find it by their own names."""
        statement, subject = self.statement(companion), without_extension(subject_of(companion.path))
        if not statement.has_figures or posixpath.basename(companion.path) in FOLDER_LISTS:
            return
        stems = {subject, *(without_extension(about) for about, _ in statement.claims(lambda _: []))}
        for stem in stems - {subject} if has_a_companions_ending(companion.path) else stems:
            self.listings.add(stem, companion)

    def namesakes(self, path: str, ending: str | None = None) -> list[File]:
        """x.csv, for x.csv.done, x.done or x_control.txt."""
        stem = path[: -len(ending)] if ending else subject_of(path)
        return [file for file in self._named(stem, ["", *DATA_ENDINGS]) if file.path != path]

    def _archive_listed_by(self, statement: Statement) -> str | None:
        """x.zip, if x.ctl names files that do not lie beside it."""
        namesakes = [file.path for file in self.namesakes(statement.path)] if statement.named else []
        if len(namesakes) != 1 or not namesakes[0].lower().endswith(ARCHIVE_ENDINGS):
            return None
        others = [self._with_extension(about, claim) for about, claim in statement.named if about != namesakes[0]]
        are_members = not any(about.lower().endswith(ARCHIVE_ENDINGS) or self.landing.stat(about) for about in others)
        return namesakes[0] if are_members else None

    def _with_extension(self, about: str, claim: Claim) -> str:
        """orders.csv, for a claim about the table `orders`."""
        files = self._named(about, DATA_ENDINGS) if claim.table and not is_data_name(about) else []
        return files[0].path if len(files) == 1 else about

    def _beside(self, path: str, settings: Settings) -> list[File]:
        stem = without_extension(path)
        endings = dict.fromkeys(filter(None, [*COMPANION_ENDINGS, settings.wait_for]))
        own = self._named(stem, [f"{extension}{ending}" for extension in (path[len(stem) :], "") for ending in endings])
        lists = [posixpath.join(posixpath.dirname(path), name) for name in FOLDER_LISTS]
        others = map(self.landing.stat, [*lists, *self.listings.companions_of(path)])
        return [file for file in dict.fromkeys([*own, *others]) if file and file.path != path]

    def _named(self, stem: str, endings: Sequence[str]) -> list[File]:
        if leads_out(stem) or not posixpath.basename(stem):
            return []
        spellings = dict.fromkeys(spelling for ending in endings for spelling in (ending, ending.upper()))
        return [file for file in self.landing.named(stem, list(spellings)) if not file.unfinished]


def is_flag_of(path: str, flag: str, settings: Settings) -> bool:
    names = (f"{stem}{settings.wait_for}".lower() for stem in (path, without_extension(path)))
    return settings.wait_for is not None and flag.lower() in names


def _of_members(statement: Statement, archive: str) -> list[Claim]:
    """Counts and sums. A member's checksum would cost the archive another reading."""
    listed = [(posixpath.basename(about), claim) for about, claim in statement.named if about != archive]
    return [replace(claim, digests=(), member=name) for name, claim in listed if claim.counts or claim.sums]


@lru_cache(maxsize=2)  # a folder's list is asked about each of its files
def _statement(path: str, data: bytes) -> Statement:
    return Statement.of(path, data)
