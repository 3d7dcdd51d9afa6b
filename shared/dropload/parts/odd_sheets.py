"""A sheet whose header differs a little from its siblings': by a column more or less, or by a slip of the pen."""

from __future__ import annotations

import re
from collections.abc import Generator, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import partial

import polars as pl

from dropload.columns.periods import is_period
from dropload.columns.tally import Tally
from dropload.errors import quoted
from dropload.layout.known import recipe_for
from dropload.names import header_key
from dropload.parts.naming import is_generic_name
from dropload.parts.part import Part, Piece
from dropload.parts.sheet_names import is_named_as_a_sum, is_named_like
from dropload.recipe import Recipe

_SHORTEST_MISSPELT = 5  # in a shorter header, another letter makes another word


def with_odd_sheets_joined(parts: Sequence[Part], recipes: Sequence[Recipe]) -> tuple[list[Part], list[str]]:
    """The parts, and a remark on each that has joined another."""
    joined, remarks = list[Part](), list[str]()
    for part in parts:
        at = next((at for at, other in enumerate(joined) if _are_siblings(other, part, recipes)), None)
        if at is None:
            joined.append(part)
            continue
        usual, odd = sorted((joined[at], part), key=lambda one: (not _is_known(one, recipes), -len(one.pieces)))
        differing = ", ".join(map(quoted, [*_beyond(odd, usual).values(), *_beyond(usual, odd).values()]))
        remarks.append(
            f"sheet {quoted(_sheets(odd)[0])} loads with {quoted(_sheets(usual)[0])}, "
            f"although their headers differ in {differing}"
        )
        joined[at] = _joined(joined[at], part, usual, odd, recipes)
    return joined, remarks


def _are_siblings(one: Part, other: Part, recipes: Sequence[Recipe]) -> bool:
    """`Mar` is of a kind with `Jan`, and `Hull` with `Leeds` and `York`. `Returns` is not with `Orders`."""
    if not (_is_plain(one) and _is_plain(other)) or not set(_sheets(one)).isdisjoint(_sheets(other)):
        return False
    if _is_known(one, recipes) and _is_known(other, recipes):
        return False  # the feed has had them as two tables
    own, theirs = _beyond(one, other), _beyond(other, one)
    slips = _slips(one, other)
    widest = max(one.outline.width, other.outline.width)
    if one.outline.width - len(own) + len(slips) <= widest / 2 or any(
        map(is_period, [*own.values(), *theirs.values()])
    ):
        return False
    if any(is_named_as_a_sum(_sheets(a)[0], _sheets(b)) for a, b in ((one, other), (other, one))):
        return False
    has_all_the_others_headers = len(slips) == min(len(own), len(theirs))
    if is_named_like(_sheets(one)[0], _sheets(other)):
        has_one_other_word = len(own) == len(theirs) == 1
        return has_all_the_others_headers or (has_one_other_word and not is_generic_name(_sheets(one)[0]))
    return has_all_the_others_headers and (len(one.names) > 1 or len(other.names) > 1)


def _is_plain(part: Part) -> bool:
    """Whether it is the main table of its sheets, with a header of its own for each column."""
    keys = part.outline.headers
    has_clear_headers = bool(keys) and all(keys) and len(set(keys)) == len(keys)
    return has_clear_headers and bool(_sheets(part)) and not part.is_aside and not part.outline.is_tagged


def _is_known(part: Part, recipes: Sequence[Recipe]) -> bool:
    return recipe_for(part.pieces[0].headers, recipes) is not None


def _sheets(part: Part) -> list[str]:
    return [piece.sheet for piece in part.pieces if piece.sheet]


def _beyond(part: Part, other: Part) -> dict[str, str]:
    """Its headers that the other lacks, by their keys."""
    headers = {header_key(header): header for header in part.pieces[0].headers if header}
    return {key: header for key, header in headers.items() if key not in other.outline.headers}


def _slips(odd: Part, usual: Part) -> dict[str, str]:
    """The usual header for each misspelt key."""
    own, theirs = _beyond(odd, usual), _beyond(usual, odd)
    return {
        key: theirs[meant]
        for key, meant in zip(odd.outline.headers, usual.outline.headers, strict=False)
        if key in own and meant in theirs and _is_one_letter_off(key, meant)
    }


def _is_one_letter_off(key: str, meant: str) -> bool:
    """`Address 1` is no slip for `Address 2`, nor `Debit amount` for `Credit amount`."""
    longest = max(len(key), len(meant))
    shared = sum(run.size for run in SequenceMatcher(None, key, meant).get_matching_blocks())
    has_same_numbers = re.findall(r"\d+", key) == re.findall(r"\d+", meant)
    return longest >= _SHORTEST_MISSPELT and shared >= longest - 1 and has_same_numbers


def _joined(first: Part, second: Part, usual: Part, odd: Part, recipes: Sequence[Recipe]) -> Part:
    slips = _slips(odd, usual)
    headers = [*usual.pieces[0].headers, *(own for key, own in _beyond(odd, usual).items() if key not in slips)]
    has_one_name = _is_known(usual, recipes) or usual.outline.name == odd.outline.name
    name = usual.outline.name if has_one_name else ""
    return Part([_widened(piece, headers, slips, name) for piece in first.joined(second).pieces])


def _widened(piece: Piece, headers: Sequence[str | None], slips: Mapping[str, str], name: str) -> Piece:
    """It gets an empty column for each header that it lacks."""
    mended = [slips.get(header_key(header or ""), header) for header in piece.headers]
    own = {header_key(header or ""): source for header, source in zip(mended, piece.sources, strict=True)}
    sources = [own.get(header_key(header or ""), f"lacking{at}") for at, header in enumerate(headers)]
    lacking = [source for source in sources if source not in piece.sources]
    return replace(
        piece.under(headers, name),
        sources=sources,
        tallies={**piece.tallies, **{source: Tally() for source in lacking}},
        frames=partial(_frames, piece, lacking),
    )


def _frames(piece: Piece, lacking: Sequence[str]) -> Generator[pl.DataFrame]:
    for frame in piece.frames():
        yield frame.with_columns(pl.lit(None, pl.String).alias(source) for source in lacking)
