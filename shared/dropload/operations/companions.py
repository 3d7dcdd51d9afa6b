"""The checksums, control files and flags beside a file, and the files that they speak of."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from dropload import limits
from dropload.feeds import Settings
from dropload.names import without_extension
from dropload.parts.claims import DATA_ENDINGS, Claim
from dropload.parts.expectations import Expected
from dropload.parts.paperwork import COMPANION_ENDINGS, FOLDER_LISTS, claims_of, may_have_claims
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

    def claims(self, companion: File) -> list[tuple[str, Claim]]:
        """Each with the path of the file that it is about, which may not be there."""
        if not may_have_claims(companion.path) or not 0 < companion.size <= limits.PAPERWORK_BYTES:
            return []
        with self.landing.open(companion) as file:
            named, unnamed = _resolved(companion.path, file.read())
        if len(named) + len(unnamed) != 1:
            return named
        # x.csv.md5 is about x.csv, whatever that was called when its checksum was made.
        stem, (claim,) = posixpath.splitext(companion.path)[0], [*unnamed, *(claim for _, claim in named)]
        if stem.lower().endswith(DATA_ENDINGS):
            return [(stem, claim)]
        if named:
            return named
        namesakes = self.namesakes(companion.path)
        return [(namesakes[0].path, claim)] if len(namesakes) == 1 else []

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
def _resolved(path: str, data: bytes) -> tuple[list[tuple[str, Claim]], list[Claim]]:
    claims = [claim for claim in claims_of(path, data) if claim.has_figures]
    named = [(_path_of(claim.name, path), claim) for claim in claims if claim.name]
    unnamed = [] if named else claims  # beside those of files, it is a total
    return [(about, claim) for about, claim in named if about != path and not leads_out(about)], unnamed


def _path_of(name: str, companion: str) -> str:
    """A path of the vendor's own machine says no more than its last step."""
    name = name.replace("\\", "/").removeprefix("./")
    is_foreign = leads_out(name) or ":/" in name
    return posixpath.join(posixpath.dirname(companion), posixpath.basename(name) if is_foreign else name)
