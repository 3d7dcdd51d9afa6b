"""Which files a checksum, a manifest or a control file speaks of, in a folder or in an archive."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from dropload import limits
from dropload.parts.claims import DATA_ENDINGS, Claim
from dropload.parts.paperwork import claims_of, may_have_claims, subject_of
from dropload.storage import leads_out


@dataclass(frozen=True)
class Statement:
    """The figures in one companion."""

    path: str
    named: Sequence[tuple[str, Claim]]  # each with its file's path
    unnamed: Sequence[Claim]

    @classmethod
    def of(cls, path: str, data: bytes) -> Statement:
        claims = [claim for claim in claims_of(path, data) if claim.has_figures]
        if len(claims) > 1:
            claims = [replace(claim, name=claim.name or claim.table) for claim in claims]
        named = [(_path_of(claim.name, path), claim) for claim in claims if claim.name]
        unnamed = [] if named else claims  # beside those of files, it is a total
        return cls(path, [(about, claim) for about, claim in named if about != path and not leads_out(about)], unnamed)

    @property
    def has_figures(self) -> bool:
        return bool(self.named or self.unnamed)

    def claims(self, namesakes: Callable[[str], Sequence[str]]) -> Sequence[tuple[str, Claim]]:
        """Each with the path of its file, which may not be there, and has no extension if it is a table's name.

        `namesakes` gives x.csv for x.ctl.
        """
        if len(self.named) + len(self.unnamed) != 1:
            return self.named
        # x.csv.md5 is about x.csv, whatever that was called when its checksum was made.
        stem, (claim,) = subject_of(self.path), [*self.unnamed, *(claim for _, claim in self.named)]
        if stem.lower().endswith(DATA_ENDINGS):
            return [(stem, claim)]
        if self.named:
            return self.named
        paths = namesakes(self.path)
        if not paths and claim.table and not leads_out(table := _path_of(claim.table, self.path)):
            return [(table, claim)]
        return [(paths[0], claim)] if len(paths) == 1 else []


def may_be_a_statement(path: str, size: int) -> bool:
    return may_have_claims(path) and 0 < size <= limits.PAPERWORK_BYTES


def _path_of(name: str, companion: str) -> str:
    """A path of the vendor's own machine says no more than its last step."""
    name = name.replace("\\", "/").removeprefix("./")
    is_foreign = leads_out(name) or ":/" in name
    return posixpath.join(posixpath.dirname(companion), posixpath.basename(name) if is_foreign else name)
