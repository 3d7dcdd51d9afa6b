"""Sheets that only repeat or add up others, and so would count everything twice."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations

from dropload.errors import Held, quoted
from dropload.feeds import Settings
from dropload.layout.keywords import is_total_label
from dropload.names import snake_case
from dropload.parts.part import Part
from dropload.parts.sheet_arithmetic import SheetSums, Sum
from dropload.questions import GIVE_UP, Answer, toss_up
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
_DIGITS_OF_ALL = 4  # in a sum of all the other sheets, for it to be no chance
_DIGITS_ALONE = 6  # in a sum of only some sheets, of which there are many to choose from
_MOST_LISTED = 4


def without_sum_sheets(part: Part, settings: Settings, noun: str = "sheet") -> tuple[Part, list[str]]:
    """The part, and a remark on each such sheet. Raises `Held` for one that may also be a sheet in its own right."""
    filled = list(dict.fromkeys(piece.sheet or "" for piece in part.pieces if piece.rows))
    if len(filled) < _FEWEST_SHEETS:
        return _without_the_sum_of_one(part, filled, noun)
    sums = SheetSums(part)
    left_out: dict[str, Sum] = {}
    sheets = sums.sheets
    while True:  # once the quarters are gone, the year's months stand side by side
        every = list(sums.among(sheets)) if len(sheets) >= _FEWEST_SHEETS else []
        doubtful = [found for found in every if not _may_be_chance(found, sheets)]
        sure = [found for found in every if _is_only_a_sum(found, sheets)]
        going = sure or (doubtful if settings.sum_sheets == "skip" else [])
        if not going:
            break
        for found in going:
            if left_out.keys().isdisjoint([found.sheet, *found.addends]):
                left_out[found.sheet] = found
        sheets = [sheet for sheet in sheets if sheet not in left_out]
    if doubtful and not settings.sum_sheets:
        raise _total_or_not(doubtful, noun)
    notable = [found for found in every if found in doubtful or found.proofs >= _PROOFS_WITH_A_NAME]
    remarks = [f"left out: {noun} {quoted(sheet)}, whose {_what(found)}" for sheet, found in left_out.items()]
    remarks += [
        f"{noun} {quoted(found.sheet)} loads, although its {_what(found)} (sheet picks among them)"
        for found in _first_of_each(notable)
    ]
    return replace(part, pieces=[piece for piece in part.pieces if piece.sheet not in left_out]), remarks


def sum_of_one(sheets: Sequence[str]) -> Sum | None:
    """Going by the names of two: on a day when only one store reports, the total is that store's."""
    pairs = (Sum(one, [other], is_of_all=True, repeats_rows=True) for one, other in permutations(sheets, 2))
    named = list(filter(_is_named_as_a_sum, pairs))
    return named[0] if len(named) == 1 else None


def _without_the_sum_of_one(part: Part, sheets: Sequence[str], noun: str) -> tuple[Part, list[str]]:
    found = sum_of_one(sheets)
    if found is None or not SheetSums(part).have_the_same_rows(found.sheet, found.addends[0]):
        return part, []
    remark = f"left out: {noun} {quoted(found.sheet)}, whose {_what(found)}"
    return replace(part, pieces=[piece for piece in part.pieces if piece.sheet != found.sheet]), [remark]


def _total_or_not(doubtful: Sequence[Sum], noun: str) -> Held:
    evidence = [f"{noun} {quoted(found.sheet)}, whose {_what(found)}" for found in _first_of_each(doubtful)]
    return Held(
        f"The file has a {evidence[0]}. If it is only their total, loading it would count them twice. "
        'Set sum_sheets = "skip" to leave it out or "load" to load it, or set sheet to those to load.',
        "sum_sheets",
        toss_up(
            f"A {noun} adds up others. Is it only their total?",
            Answer(f"Yes: leave such a {noun} out", {"sum_sheets": "skip"}),
            Answer("No, its figures are facts of their own: load it too", {"sum_sheets": "load"}),
            GIVE_UP,
            evidence=evidence,
        ),
    )


def _first_of_each(sums: Sequence[Sum]) -> list[Sum]:
    by_sheet: dict[str, Sum] = {}
    for found in sums:
        by_sheet.setdefault(found.sheet, found)
    return list(by_sheet.values())[:_MOST_LISTED]


def _may_be_chance(found: Sum, sheets: Sequence[str]) -> bool:
    if found.repeats_rows or _is_named_as_a_sum(found):
        return False
    is_a_plain_multiple = found.is_proportional and found.labels > 1
    if is_a_plain_multiple and (_is_named_like_an_addend(found) or not found.is_of_all):
        return True  # two equal months are as much as a month that is twice as large
    if found.is_of_all:
        return found.proofs < _PROOFS_ALONE and found.digits < _DIGITS_OF_ALL
    return found.digits < _digits_needed(sheets)


def _digits_needed(sheets: Sequence[str]) -> float:
    """For a sum of only some sheets. Each sheet is tried against each run, so chances grow with their square."""
    return max(_DIGITS_ALONE, _DIGITS_OF_ALL + math.log10(len(sheets) ** 2))


def _is_only_a_sum(found: Sum, sheets: Sequence[str]) -> bool:
    if _MONTH in _words(found.sheet) and _is_named_like_an_addend(found):
        return False  # March may be a month like the others, whatever its figures
    if found.repeats_rows:
        return True
    if _is_named_as_a_sum(found):
        return found.proofs >= _PROOFS_WITH_A_NAME
    if found.proofs < _PROOFS_ALONE or _may_be_a_measure(found, sheets):
        return False
    if found.digits < _digits_needed(sheets) and not found.is_of_all:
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
