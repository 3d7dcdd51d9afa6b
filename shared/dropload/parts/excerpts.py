"""Sheets whose rows are all in a larger one: the overdue invoices beside all, or a store with a shorter price list."""

from __future__ import annotations

import re
from collections.abc import Sequence

from dropload.columns.tally import Tally
from dropload.parts.part import Part, Piece
from dropload.parts.row_marks import RowMarks
from dropload.parts.sheet_arithmetic import Sum
from dropload.parts.sheet_names import is_named_as_a_sum, is_named_like, name_other_measures
from dropload.spelling import DateForm

_FEWEST_ROWS = 3  # fewer are alike by chance
_FEW_SHEETS = 3  # among more, a row or two with no id are sure to recur somewhere
_is_id = re.compile(r"[^\W\d_].*\d.*|\d{4,}").fullmatch


def excerpts(part: Part, marks: RowMarks, staying: Sequence[str], skips_doubtful: bool) -> tuple[list[Sum], list[Sum]]:
    """Those to leave out, and those that may be facts of their own. No row goes that a staying sheet does not have."""
    pieces = {piece.sheet: piece for piece in reversed(part.pieces)}
    are_members, are_few = part.member is not None, len(pieces) <= _FEW_SHEETS
    left, going, doubtful = set(staying), list[Sum](), list[Sum]()
    for sheet, wholes in marks.within().items():
        piece = pieces[sheet]
        if sheet not in left or not marks.are_all_in(sheet, left - {sheet}):
            continue
        whole = max(wholes, key=lambda other: (is_named_as_a_sum(other, [sheet]), other in left))
        found = Sum(sheet, [whole], is_within=True)
        if _is_sure(piece, sheet, whole, is_only_whole=len(wholes) == 1):
            going.append(found)
        elif _is_likely(piece, sheet, whole, are_members, are_few):
            (going if skips_doubtful else doubtful).append(found)
        left -= {last.sheet for last in going[-1:]}
    return going, doubtful


def _is_sure(piece: Piece, sheet: str, whole: str, is_only_whole: bool) -> bool:
    """A template, such as a price list, has no dates, or is in several sheets."""
    if name_other_measures([sheet, whole]):
        return False
    has_many_rows = piece.rows >= _FEWEST_ROWS
    if is_named_as_a_sum(whole, [sheet]):
        return has_many_rows or _has_ids(piece)
    return has_many_rows and _are_events(piece) and is_only_whole and not is_named_like(sheet, [whole])


def _is_likely(piece: Piece, sheet: str, whole: str, are_members: bool, are_few: bool) -> bool:
    """A list may grow from January's sheet to February's. Members like that are deliveries, and compared as such."""
    if name_other_measures([sheet, whole]):
        return False
    if is_named_like(sheet, [whole]):
        return _are_events(piece) and not are_members
    return piece.rows >= _FEWEST_ROWS or _has_ids(piece) or are_few


def _are_events(piece: Piece) -> bool:
    has_dates = any(isinstance(form, DateForm) for tally in _tallies(piece) if not tally.words for form in tally.forms)
    return has_dates and _has_ids(piece)


def _has_ids(piece: Piece) -> bool:
    columns = [tally.samples for tally in _tallies(piece) if tally.samples]
    return any(len(set(cells)) == len(cells) and all(map(_is_id, cells)) for cells in columns)


def _tallies(piece: Piece) -> list[Tally]:
    return [piece.tallies[source] for source in piece.sources]
