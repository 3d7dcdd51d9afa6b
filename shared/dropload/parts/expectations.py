"""What the files beside a file say about it, and the hold if it belies them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from dropload.formats.content import Content
from dropload.parts.claims import Claim, algorithm_of
from dropload.parts.discrepancies import belied, declaration, discrepancy
from dropload.parts.row_counts import counting_shown, with_counting
from dropload.parts.scan import Scan
from dropload.recipe import Guide
from dropload.storage import File


@dataclass(frozen=True)
class Expected:
    """What one version of a companion says about a file. A flag says only that it is there."""

    source: File
    claim: Claim

    def __str__(self) -> str:
        return declaration(self.source.path, self.claim)


def hash_on_the_way(content: Content, expected: Sequence[Expected]) -> None:
    for digest in (digest for one in expected for digest in one.claim.digests):
        content.hash_with(algorithm_of(digest))


def summing_on_the_way(guide: Guide, expected: Sequence[Expected]) -> Guide:
    return replace(guide, wants_sums=any(one.claim.sums for one in expected))


def with_their_counting(found: Scan, expected: Sequence[Expected]) -> Scan:
    return replace(
        found, parts=with_counting(found.parts, counting_shown((one.claim, found.parts) for one in expected))
    )


def held_if_belied(found: Scan, content: Content, expected: Sequence[Expected], guide: Guide) -> Scan:
    """A wrong checksum goes before any other hold, since damage explains that too."""
    for one in expected:
        if difference := discrepancy(one.claim, content.digest, lambda: found.parts, guide):
            evidence = [str(each) for each in expected if each.claim.has_figures]
            return replace(found, hold=belied(f"{one}, but {difference}.", evidence))
    return replace(found, hold=found.hold or found.belied)
