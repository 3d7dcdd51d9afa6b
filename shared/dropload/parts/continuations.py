"""A table that runs on into further sheets or members, with its header only on the first."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from dropload.columns.tally import Tally
from dropload.errors import quoted
from dropload.layout.known import recipe_for
from dropload.parts.part import Part, Piece
from dropload.recipe import Recipe
from dropload.spelling import DateForm, NumberForm

_COLUMNS_WITH_NO_NAME = 4  # with fewer, two tables' columns are of the same kinds by chance
_WORDS = "words"


def with_continuations(parts: Sequence[Part], recipes: Sequence[Recipe]) -> tuple[list[Part], list[str]]:
    """The parts, and remarks. A sheet joins the part that it continues. A member stays a part, under that header."""
    headed = {part for part in parts if part.outline.headers and not part.outline.is_tagged}
    result: dict[Part, Part] = {}
    continued: dict[str, list[str]] = {}
    for at, part in enumerate(parts):
        # An archive's members come in any order.
        nearest_first = [*reversed(parts[:at]), *(parts[at:] if part.member else ())]
        starts = (other for other in nearest_first if other in headed and _continues(part, other))
        start = next(starts, None) if _lacks_its_header(part, recipes) else None
        if start is None:
            result[part] = part
            continue
        pieces = [piece.under(start.pieces[0].headers, start.outline.name) for piece in part.pieces]
        if part.member:
            result[part] = replace(part, pieces=pieces)
        else:
            result[start] = result[start].joined(Part(pieces))
        continued.setdefault(start.pieces[0].sheet or "", []).append(part.pieces[0].sheet or "")
    return list(result.values()), [_remark(start, further) for start, further in continued.items()]


def _lacks_its_header(part: Part, recipes: Sequence[Recipe]) -> bool:
    """A feed that has had it as a table of its own goes on so."""
    has_none = not part.outline.headers and not part.recipe.record_type
    return has_none and recipe_for(part.pieces[0].headers, recipes) is None


def _continues(part: Part, start: Part) -> bool:
    own, first = part.pieces[0], start.pieces[0]
    if own.sheet == first.sheet or len(own.sources) != len(first.sources):
        return False
    pairs = [(kind, other) for kind, other in zip(_kinds(own), _kinds(first), strict=True) if kind and other]
    if any(kind != other for kind, other in pairs):
        return False
    if own.name.startswith(first.name) and (first.name or not own.name):  # `Orders` and `Orders continued`
        return True
    has_telling_columns = len(pairs) >= _COLUMNS_WITH_NO_NAME and any(kind != _WORDS for kind, _ in pairs)
    return not own.name or (has_telling_columns and not part.member)


def _kinds(piece: Piece) -> list[str | None]:
    return [_kind(piece.tallies[source]) for source in piece.sources]


def _kind(tally: Tally) -> str | None:
    if not tally.cells:
        return None
    if tally.is_text or tally.words > tally.cells / 2:
        return _WORDS
    if any(isinstance(form, NumberForm) for form in tally.forms):
        return "numbers"
    return "dates" if any(isinstance(form, DateForm) for form in tally.forms) else _WORDS


def _remark(start: str, further: Sequence[str]) -> str:
    more = f" and {len(further) - 1:,} more" if len(further) > 1 else ""
    return f"the table of {quoted(start)} runs on with no header in {quoted(further[0])}{more}"
