"""Sheets with the very same rows: a copy, or two stores or months with one budget."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import permutations

from dropload.parts.part import Part, Piece
from dropload.parts.sheet_arithmetic import Sum
from dropload.parts.sheet_names import is_named_as_a_copy, is_named_as_a_sum, is_named_like, name_other_measures
from dropload.spelling import DateForm

_MOST_PAIRED = 24  # more sheets with the same rows are one template
_FEWEST_ROWS = 3  # fewer are the same by chance
_CELLS_COMPARED = 20


def sure_copies(twins: Sequence[str]) -> list[Sum]:
    """By their names. On a day when only one store reports, the total is that store's."""
    return [
        Sum(sheet, [other], repeats_rows=True)
        for sheet, other in _pairs(twins)
        if is_named_as_a_copy(sheet, other) or is_named_as_a_sum(sheet, [other])
    ]


def likely_copies(twins: Sequence[str], part: Part) -> list[Sum]:
    """One template is written alike each time. Rows with days of their own are seldom a template."""
    pieces = {piece.sheet: piece for piece in reversed(part.pieces) if piece.sheet in twins}
    return [
        Sum(sheet, [other], repeats_rows=True)
        for sheet, other in _pairs(twins)
        if twins.index(other) < twins.index(sheet)
        and pieces[sheet].rows >= _FEWEST_ROWS
        and not _names_tell_apart(sheet, other)
        and (_writing(pieces[sheet]) != _writing(pieces[other]) or (len(twins) == 2 and _has_days(pieces[sheet])))
    ]


def _pairs(twins: Sequence[str]) -> list[tuple[str, str]]:
    """The later sheets come first, since the first of the twins is the one to stay."""
    return list(permutations(reversed(twins[:_MOST_PAIRED]), 2))


def _names_tell_apart(sheet: str, other: str) -> bool:
    """As two months', two numbered stores' or a budget's and a forecast's do."""
    return is_named_like(sheet, [other]) or name_other_measures([sheet, other])


def _writing(piece: Piece) -> tuple[object, ...]:
    """Its format, and the order and spelling of its first cells."""
    return piece.recipe.dialect, *(piece.tallies[source].samples[:_CELLS_COMPARED] for source in piece.sources)


def _has_days(piece: Piece) -> bool:
    dates = [tally for tally in piece.tallies.values() if any(isinstance(form, DateForm) for form in tally.forms)]
    return any(not tally.words and len(set(tally.samples)) > 1 for tally in dates)
