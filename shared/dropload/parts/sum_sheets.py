"""Sheets that only repeat or add up others, and so would count everything twice."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from dropload.errors import quoted
from dropload.layout.keywords import is_total_label
from dropload.names import snake_case
from dropload.parts.part import Part
from dropload.parts.sheet_arithmetic import SheetSums, Sum
from dropload.spelling.dates import MONTHS

_is_sum_word = re.compile(
    r"all|alle|tous|todos|tutti|overall|grand|combined|[ck]onsolid\w*|summary|group|company|konzern|gesamt\w*|ytd"
    r"|year|annual|fy|jahr|année|año|anno|jaar|[qht]#|quarter|quartal|trimestre|kwartaal|half|halbjahr|semest(er|re)"
).fullmatch
# `Actual` is `Budget` and `Variance`, and `Gross` is `Net` and `Tax`. Each is a measure of its own, and no total.
_is_measure_word = re.compile(
    r"actuals?|budget|plan|forecast|target|var|variances?|diff|difference|delta|changes?|movements?|adjustments?"
    r"|opening|closing|net|gross|tax|vat|revenue|costs?|profit|margin|ist|soll|abweichung|differenz|netto|brutto"
    r"|steuer|umsatz|kosten|gewinn|réel|réalisé|écart|real|presupuesto|desviación|consuntivo|scostamento|verschil"
).fullmatch
_MONTH = "<month>"
_FEWEST_SHEETS = 3
_PROOFS_WITH_A_NAME = 2
_PROOFS_ALONE = 4
_DIGITS_ALONE = 6  # in a sum of only some sheets, of which there are many to choose from
_MOST_LISTED = 4


def without_sum_sheets(part: Part) -> tuple[Part, list[str]]:
    """The part, and a remark on each such sheet. One that may be a sheet of its own right stays."""
    if len({piece.sheet for piece in part.pieces if piece.rows}) < _FEWEST_SHEETS:
        return part, []
    sums = SheetSums(part)
    left_out: dict[str, Sum] = {}
    doubtful: dict[str, Sum] = {}
    sheets = sums.sheets
    while len(sheets) >= _FEWEST_SHEETS:  # once the quarters are gone, the year's months stand side by side
        for found in sums.among(sheets):
            if not left_out.keys().isdisjoint([found.sheet, *found.addends]):
                continue
            if _is_only_a_sum(found, sheets):
                left_out[found.sheet] = found
            elif found.repeats_rows or found.proofs >= _PROOFS_WITH_A_NAME or _is_named_as_a_sum(found):
                doubtful.setdefault(found.sheet, found)
        if left_out.keys().isdisjoint(sheets):
            break
        sheets = [sheet for sheet in sheets if sheet not in left_out]
    remarks = [f"left out: sheet {quoted(sheet)}, whose {_what(found)}" for sheet, found in left_out.items()]
    remarks += [
        f"sheet {quoted(sheet)} loads, although its {_what(found)} (sheet picks among them)"
        for sheet, found in doubtful.items()
        if sheet not in left_out
    ][:_MOST_LISTED]
    return replace(part, pieces=[piece for piece in part.pieces if piece.sheet not in left_out]), remarks


def _is_only_a_sum(found: Sum, sheets: Sequence[str]) -> bool:
    if _MONTH in _words(found.sheet) and _is_named_like_an_addend(found):
        return False  # March is a month like the others, whatever its figures
    if found.repeats_rows:
        return True
    if _is_named_as_a_sum(found):
        return found.proofs >= _PROOFS_WITH_A_NAME
    if found.proofs < _PROOFS_ALONE or _may_be_a_measure(found, sheets):
        return False
    if found.digits < _DIGITS_ALONE and not found.is_of_all:
        return False
    is_of_many = found.is_of_all and len(found.addends) > 2
    return not found.is_proportional or (is_of_many and not _is_named_like_an_addend(found))


def _is_named_as_a_sum(found: Sum) -> bool:
    """`Q1` is among months, but `Q3` is not among quarters."""
    theirs = {word for addend in found.addends for word in _words(addend)}
    return any(_is_sum_word(word) or is_total_label(word) for word in _words(found.sheet) if word not in theirs)


def _is_named_like_an_addend(found: Sum) -> bool:
    return _words(found.sheet) in map(_words, found.addends)


def _may_be_a_measure(found: Sum, sheets: Sequence[str]) -> bool:
    """In any language, a variance has negative figures, and a total does not stand between its two addends."""
    measures = {frozenset(filter(_is_measure_word, _words(sheet))) for sheet in (found.sheet, *found.addends)}
    first, *_, last = map(sheets.index, found.addends)
    stands_between = first < sheets.index(found.sheet) < last
    return len(measures) > 1 or (len(found.addends) == 2 and (found.has_a_difference or stands_between))


def _words(sheet: str) -> list[str]:
    """`Jan 2027` and `Feb 2027` have the same, and so have `Q1` and `Q2`."""
    words = re.findall(r"\b[qht]#|[^\W\d_]+|#", re.sub(r"\d+", "#", snake_case(sheet).replace("_", " ")))
    return [_MONTH if word in MONTHS else word for word in words]


def _what(found: Sum) -> str:
    names = list(map(quoted, found.addends))
    listed = ", ".join(names if len(names) <= _MOST_LISTED else [*names[:2], "…", names[-1]])
    return f"rows are those of {listed}" if found.repeats_rows else f"figures are the sums of {listed}"
