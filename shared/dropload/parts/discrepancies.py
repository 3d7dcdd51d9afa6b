"""Whether a file bears out a checksum, a row count or a sum."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from dropload.columns.floats import Figure
from dropload.errors import Held, counted, quoted
from dropload.names import header_key, snake_case, stem_of, without_extension
from dropload.parts.claims import Claim, algorithm_of, is_data_name
from dropload.parts.column_sums import Totals
from dropload.parts.part import Part, Piece, groups_of
from dropload.parts.row_counts import count_discrepancy
from dropload.questions import failed_check
from dropload.recipe import Guide
from dropload.spelling import NumberForm, form_of

BELIED = "The file does not match its checksum or control file."
_LONGEST_PATH = 200


def declaration(source: str, claim: Claim) -> str:
    said = [
        *(f"{algorithm_of(digest)} {digest}" for digest in claim.digests),
        *([f"{' or '.join(f'{count:,}' for count in claim.counts)} rows"] if claim.counts else []),
        *(f"a sum of {figure}" for figure in claim.sums),
    ]
    whose = f" in {quoted(claim.member)}" if claim.member else ""
    return f"{quoted(source, _LONGEST_PATH)} declares {', '.join(said)}{whose}"


def is_called(path: str, listed: str) -> bool:
    """A list gives a file's name, or its table's: `orders` for orders_2026-01-14.csv."""
    name, listed = posixpath.basename(path), posixpath.basename(listed)
    if is_data_name(listed) or name.casefold() == listed.casefold():
        return name.casefold() == listed.casefold()
    return snake_case(listed) in (snake_case(without_extension(name)), stem_of(name))


def belied(sentence: str, evidence: Iterable[str]) -> Held:
    return Held(f"{sentence} Have the file sent again.", "check_complete", failed_check(BELIED, *evidence))


def missing_trailer() -> Held:
    return Held(
        "The file looks truncated: the feed's earlier files end with a trailer record, and this one has none. "
        "Have it sent again, or set check_complete = false.",
        "check_complete",
    )


def discrepancy(
    claim: Claim, digest_by: Callable[[str], str], parts: Callable[[], Sequence[Part]], guide: Guide
) -> str | None:
    """For a claim with a sum, the parts come from a first pass that was asked for sums."""
    for digest in claim.digests:
        if (own := digest_by(algorithm_of(digest))) != digest:
            return f"the file has {own}"
    tables = parts() if claim.counts or claim.sums else ()
    if claim.member and any(part.member for part in tables):
        tables = [part for part in tables if part.member and is_called(part.member.name, claim.member)]
        may_be_left_out = guide.settings.sheet is not None or guide.settings.ignoring(claim.member)
        if not tables and any(claim.counts) and not may_be_left_out:
            return "the archive has no such table"
    if not tables:
        return None
    if claim.counts and (difference := count_discrepancy(claim, tables, guide)):
        return difference
    groups = groups_of(tables)
    for written in claim.sums:
        totals = [total for group in groups for total in _totals(group)]
        if not any(figure.is_declared_sum(total) for figure in _readings(written) for total in totals):
            return f"no column adds up to {written}{_doubt_of_rejects(groups[0])}"
    return None


def _totals(pieces: Sequence[Piece]) -> Iterator[float]:
    """Of the columns that have one header, and of those at one place from the right, where amounts stand as a rule."""
    filled = [piece for piece in pieces if piece.rows or piece.rejects.count]
    if not filled:
        yield 0.0
    columns: dict[str | int, list[Totals]] = {}
    for piece in filled:
        for place, (header, totals) in enumerate(reversed(_columns_of_figures(piece))):
            for key in (place, header_key(header)) if header else (place,):
                columns.setdefault(key, []).append(totals)
    for of_pieces in columns.values():
        yield from map(sum, zip(*of_pieces, strict=True))


def _columns_of_figures(piece: Piece) -> list[tuple[str | None, Totals]]:
    assert piece.sums is not None
    columns = zip(piece.headers, map(piece.sums.totals, piece.sources), strict=True)
    return [(header, totals) for header, totals in columns if totals]


def _readings(written: str) -> Iterator[Figure]:
    """With a point for the decimal mark, and with a comma, unless its spelling shows which it has."""
    form, sign = form_of(written), -1 if re.search("[-(]", written) else 1
    for mark in (form.proves if isinstance(form, NumberForm) else None) or ".,":
        whole, _, fraction = re.sub(f"[^0-9{mark}]", "", written).partition(mark)
        if mark not in fraction:
            yield Figure(sign * float(f"{whole}.{fraction}"), len(fraction))


def _doubt_of_rejects(pieces: Sequence[Piece]) -> str:
    rejects = [piece.rejects for piece in pieces if piece.rejects.count]
    if not rejects:
        return ""
    rows = counted(sum(own.count for own in rejects), "rejected row")
    return (
        f" with what can be read of {rows}, the first on line {rejects[0].first[0].line}. "
        "If the rest is in such a row, the sum cannot be checked"
    )
