"""Whether a file bears out what the files beside it say."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from dropload.errors import Held, quoted
from dropload.formats.content import Content
from dropload.layout.sums import Figure
from dropload.parts.claims import Claim, algorithm_of
from dropload.parts.part import Part, Piece
from dropload.parts.scan import Scan
from dropload.questions import failed_check
from dropload.storage import File

BELIED = "The file does not match its checksum or control file."
_LONGEST_PATH = 200


@dataclass(frozen=True)
class Expected:
    """What one version of a companion says about a file. A flag says only that it is there."""

    source: File
    claim: Claim

    def __str__(self) -> str:
        claim = self.claim
        said = [
            *(f"{algorithm_of(digest)} {digest}" for digest in claim.digests),
            *([f"{' or '.join(f'{count:,}' for count in claim.counts)} rows"] if claim.counts else []),
            *(f"a sum of {figure}" for figure in claim.sums),
        ]
        return f"{quoted(self.source.path, _LONGEST_PATH)} declares {', '.join(said)}"


def hash_on_the_way(content: Content, expected: Sequence[Expected]) -> None:
    for digest in (digest for one in expected for digest in one.claim.digests):
        content.hash_with(algorithm_of(digest))


def held_if_belied(found: Scan, content: Content, expected: Sequence[Expected]) -> Scan:
    """A wrong checksum goes before any other hold, since damage explains that too."""
    for one in expected:
        if difference := discrepancy(one.claim, content.digest, lambda: found.parts):
            message = f"{one}, but {difference}. Have the file sent again."
            evidence = [str(each) for each in expected if each.claim.has_figures]
            return replace(found, hold=Held(message, "check_complete", failed_check(BELIED, *evidence)))
    return found


def discrepancy(claim: Claim, digest_by: Callable[[str], str], parts: Callable[[], Sequence[Part]]) -> str | None:
    for digest in claim.digests:
        if (own := digest_by(algorithm_of(digest))) != digest:
            return f"the file has {own}"
    tables = parts() if claim.counts or claim.sums else ()
    pieces = [piece for part in tables for piece in part.pieces]
    if not pieces:
        return None
    groups = [pieces, *(part.pieces for part in tables)]  # it may speak of all the file's tables, or of one
    if claim.counts and not any(count in claim.counts for group in groups for count in _counts(group)):
        return f"the file has {next(_counts(pieces)):,} rows"
    can_be_summed = claim.sums and not any(piece.rejects.count for piece in pieces)  # a rejected row's is unknown
    totals = [total for group in groups for total in _totals(group)] if can_be_summed else []
    for written in claim.sums if totals else ():
        if not any(figure.is_declared_sum(total) for figure in _readings(written) for total in totals):
            return f"no column adds up to {written}"
    return None


def _counts(pieces: Sequence[Piece]) -> Iterator[int]:
    """Vendors count the rows, or the header too, or every line."""
    rows = sum(piece.rows + piece.rejects.count for piece in pieces)
    headers = sum(len(piece.layout.header_lines) for piece in pieces)
    skipped = sum(count for piece in pieces for count in piece.layout.skipped_lines.values())
    yield from (rows, rows + headers, rows + skipped, rows + headers + skipped)


def _totals(pieces: Sequence[Piece]) -> list[float]:
    """Column by column from the right, which is where amounts stand as a rule."""
    return list(map(sum, zip(*(reversed(piece.totals()) for piece in pieces), strict=False)))


def _readings(written: str) -> Iterator[Figure]:
    """With a point for the decimal mark, and with a comma."""
    for mark in ".,":
        whole, _, fraction = re.sub(f"[^-0-9{mark}]", "", written).partition(mark)
        if mark not in fraction:
            yield Figure(float(f"{whole}.{fraction}"), len(fraction))
