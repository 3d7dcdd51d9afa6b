"""How a vendor counts a file's rows. A file that has lost one row looks like a file whose header was counted."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from dropload.parts.claims import Claim
from dropload.parts.part import Part, Piece, groups_of
from dropload.recipe import Counting, Guide, Recipe


def count_discrepancy(claim: Claim, parts: Sequence[Part], guide: Guide) -> str | None:
    counting = _counting_of(claim, parts)
    arrived = f"the file has {_rows(groups_of(parts)[0]):,} rows"
    if counting is None:
        return arrived
    habits = {recipe.counting for recipe in guide.recipes}
    is_against_habit = counting == "lines" and habits - {None} == {"rows"}
    return f"{arrived}, and the feed's earlier counts were of rows alone" if is_against_habit else None


def counting_shown(claims: Iterable[tuple[Claim, Sequence[Part]]]) -> Counting | None:
    """Each claim comes with its file's parts. Where it has several numbers, the one that fits may be no count."""
    shown = [_counting_of(claim, parts) for claim, parts in claims if len(claim.counts) == 1 and parts]
    return joined_counting(*shown)


def joined_counting(*countings: Counting | None) -> Counting | None:
    """A feed that has once counted further lines may always do so."""
    return "lines" if "lines" in countings else "rows" if "rows" in countings else None


def with_counting(parts: Sequence[Part], counting: Counting | None) -> Sequence[Part]:
    """So that their feeds learn it."""
    if counting is None:
        return parts
    return [
        replace(part, pieces=[replace(piece, recipe=counted_by(piece.recipe, counting)) for piece in part.pieces])
        for part in parts
    ]


def counted_by(recipe: Recipe, counting: Counting | None) -> Recipe:
    return replace(recipe, counting=joined_counting(recipe.counting, counting))


def _counting_of(claim: Claim, parts: Sequence[Part]) -> Counting | None:
    groups = groups_of(parts)
    if any(_rows(group) in claim.counts for group in groups):
        return "rows"
    return "lines" if any(count in claim.counts for group in groups for count in _lines(group)) else None


def _rows(pieces: Sequence[Piece]) -> int:
    return sum(piece.rows + piece.rejects.count for piece in pieces)


def _lines(pieces: Sequence[Piece]) -> Iterator[int]:
    """The rows with the header, with the lines that are skipped, or with both."""
    headers = sum(len(piece.layout.header_lines) for piece in pieces)
    skipped = sum(count for piece in pieces for count in piece.layout.skipped_lines.values())
    return (_rows(pieces) + more for more in (headers, skipped, headers + skipped))
