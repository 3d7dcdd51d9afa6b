"""Sheets that only repeat or add up others, and so would count everything twice."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from dropload.errors import Held, quoted
from dropload.feeds import Settings
from dropload.formats.picking import wanted_sheets
from dropload.parts.excerpts import excerpts
from dropload.parts.likely_totals import likely_totals
from dropload.parts.part import Part
from dropload.parts.sheet_arithmetic import SheetSums, Sum
from dropload.parts.sheet_names import (
    is_named_as_a_sum,
    is_named_like,
    name_other_measures,
    names_a_month,
    names_assets,
)
from dropload.parts.twin_sheets import likely_copies, sure_copies
from dropload.questions import GIVE_UP, Answer, toss_up

BLOCK = "block"  # of rows on one sheet, which the setting `sheet` cannot pick

_FEWEST_SHEETS = 3
_PROOFS_WITH_A_NAME = 2
_PROOFS_ALONE = 4
_DIGITS_OF_ALL = 4  # in a sum of all the other sheets, for it to be no chance
_DIGITS_ALONE = 6  # in a sum of only some sheets, of which there are many to choose from
_SPARE_DIGITS_OF_ROWS = 1  # few, since a row's digits are only counted by the values that the file has
_MOST_LISTED = 4


def without_sums(parts: Sequence[Part], settings: Settings, noun: str = "sheet") -> tuple[list[Part], list[str]]:
    """What `sheet` names always loads."""
    if wanted_sheets(settings):
        return list(parts), []
    checked = [without_sum_sheets(part, settings, noun) for part in parts]
    return [part for part, _ in checked], [remark for _, own in checked for remark in own]


def without_sum_sheets(part: Part, settings: Settings, noun: str) -> tuple[Part, list[str]]:
    """The part, and a remark on each such sheet. Raises `Held` for one that may also be a sheet in its own right."""
    if len({piece.sheet for piece in part.pieces if piece.rows}) < 2:
        return part, []
    sums = SheetSums(part, settings)
    left_out: dict[str, Sum] = {}
    sheets = sums.sheets
    while True:  # once the quarters are gone, the year's months stand side by side
        every = list(sums.among(sheets)) if len(sheets) >= _FEWEST_SHEETS else []
        twins = [[sheet for sheet in group if sheet not in left_out] for group in sums.twins()]
        doubtful = [found for group in twins for found in likely_copies(group, part)]
        doubtful += [found for found in every if not _may_be_chance(found, sheets)]
        sure = [found for group in twins for found in sure_copies(group)]
        sure += [found for found in every if _is_only_a_sum(found, sheets)]
        going = sure or (doubtful if settings.sum_sheets == "skip" else [])
        if not going:
            break
        for found in going:
            if left_out.keys().isdisjoint([found.sheet, *found.addends]):
                left_out[found.sheet] = found
        sheets = [sheet for sheet in sheets if sheet not in left_out]
    subtotals = _subtotals(sums)
    if settings.sum_sheets == "skip" or _one_vouches_for_all(subtotals, left_out):
        left_out = {found.sheet: found for found in subtotals if left_out.keys().isdisjoint(found.addends)} | left_out
    doubtful = [found for found in (*doubtful, *subtotals) if left_out.keys().isdisjoint([found.sheet, *found.addends])]
    going, unproved = _without_exact_sums(part, sums, left_out, skips_doubtful=settings.sum_sheets == "skip")
    left_out |= {found.sheet: found for found in going}
    doubtful = [found for found in (*doubtful, *unproved) if found.sheet not in left_out]
    if doubtful and not settings.sum_sheets:
        raise _total_or_not(doubtful, noun)
    notable = [*doubtful, *(found for found in every if _is_worth_a_remark(found, sheets))]
    remarks = [f"left out: {noun} {quoted(sheet)}, whose {_what(found)}" for sheet, found in left_out.items()]
    picking = "" if noun == BLOCK else " (sheet picks among them)"
    remarks += [
        f"{noun} {quoted(found.sheet)} loads, although its {_what(found)}{picking}" for found in _first_of_each(notable)
    ]
    return replace(part, pieces=[piece for piece in part.pieces if piece.sheet not in left_out]), remarks


def _without_exact_sums(
    part: Part, sums: SheetSums, left_out: Mapping[str, Sum], skips_doubtful: bool
) -> tuple[list[Sum], list[Sum]]:
    """Among the sheets that the sums leave: those to leave out too, and those in doubt."""
    staying = [sheet for sheet in sums.sheets if sheet not in left_out]
    going, doubtful = excerpts(part, sums.row_marks, staying, skips_doubtful)
    needed = {whole for found in (*going, *doubtful) for whole in (found.sheet, *found.addends)}
    totals = [found for found in likely_totals(sums, staying) if found.sheet not in needed]
    if skips_doubtful:
        return [*going, *totals], doubtful
    return going, [*doubtful, *totals]


def _subtotals(sums: SheetSums) -> list[Sum]:
    """Each sheet of a group that adds up the others. With few figures, no search can tell which addends are whose."""
    found = sums.subtotals()
    if found is None or found.is_proportional or found.digits < _digits_needed(sums.sheets):
        return []
    group = [found.sheet, *found.partners]
    return [replace(found, sheet=sheet, partners=[other for other in group if other != sheet]) for sheet in group]


def _one_vouches_for_all(subtotals: Sequence[Sum], left_out: Mapping[str, Sum]) -> bool:
    group = [found.sheet for found in subtotals]
    is_one_proved = any(len(left_out[sheet].addends) > 1 for sheet in group if sheet in left_out)
    return is_one_proved and not name_other_measures(group)


def _total_or_not(doubtful: Sequence[Sum], noun: str) -> Held:
    evidence = [f"{noun} {quoted(found.sheet)}, whose {_what(found)}" for found in _first_of_each(doubtful)]
    is_twin = len(doubtful[0].addends) == 1
    does, only = ("repeats another", "a copy") if is_twin else ("adds up others", "their total")
    picking = "" if noun == BLOCK else ", or set sheet to those to load"
    return Held(
        f"The file has a {evidence[0]}. If it is only {only}, loading it would count them twice. "
        f'Set sum_sheets = "skip" to leave it out or "load" to load it{picking}.',
        "sum_sheets",
        toss_up(
            f"A {noun} {does}. Is it only {only}?",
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
    if _is_named_as_a_sum(found):
        return False
    if names_assets(found.sheet) and not any(map(names_assets, found.addends)):
        return True
    if found.repeats_rows:
        return _is_one_of_too_many(found, sheets)
    is_a_plain_multiple = found.is_proportional and found.labels > 1
    if is_a_plain_multiple and (_is_named_like_an_addend(found) or not found.is_of_all):
        return True  # two equal months are as much as a month that is twice as large
    if found.is_of_all:
        return found.proofs < _PROOFS_ALONE and found.digits < _DIGITS_OF_ALL
    return found.digits < _digits_needed(sheets) or _is_one_of_too_many(found, sheets)


def _is_worth_a_remark(found: Sum, sheets: Sequence[str]) -> bool:
    return found.proofs >= _PROOFS_WITH_A_NAME and not _is_one_of_too_many(found, sheets)


def _digits_needed(sheets: Sequence[str]) -> float:
    """For a sum of only some sheets. Each sheet is tried against each run, so chances grow with their square."""
    return max(_DIGITS_ALONE, _DIGITS_OF_ALL + math.log10(len(sheets) ** 2))


def _is_one_of_too_many(found: Sum, sheets: Sequence[str]) -> bool:
    """Whether there are so many subsets of its size that one of them may have these digits by chance."""
    if not found.is_scattered:
        return False
    if found.repeats_rows:  # each row may be any addend's
        return found.digits < _SPARE_DIGITS_OF_ROWS + (len(found.addends) + 1) * math.log10(len(sheets))
    return found.digits < _DIGITS_OF_ALL + math.log10(len(sheets) * math.comb(len(sheets) - 1, len(found.addends)))


def _is_only_a_sum(found: Sum, sheets: Sequence[str]) -> bool:
    if _is_one_of_too_many(found, sheets):
        return False
    if names_a_month(found.sheet) and _is_named_like_an_addend(found):
        return False  # March may be a month like the others, whatever its figures
    if found.repeats_rows:
        return True
    if _is_named_as_a_sum(found):
        return found.proofs >= _PROOFS_WITH_A_NAME
    if found.proofs < _PROOFS_ALONE or found.is_in_few_columns or _may_be_a_measure(found, sheets):
        return False
    if found.digits < _digits_needed(sheets) and not found.is_of_all:
        return False
    is_of_many = found.is_of_all and len(found.addends) > 2
    return not found.is_proportional or (is_of_many and not _is_named_like_an_addend(found))


def _is_named_as_a_sum(found: Sum) -> bool:
    return is_named_as_a_sum(found.sheet, found.addends)


def _is_named_like_an_addend(found: Sum) -> bool:
    return is_named_like(found.sheet, found.addends)


def _may_be_a_measure(found: Sum, sheets: Sequence[str]) -> bool:
    """In any language, a variance has negative figures, and a total does not stand between its two addends."""
    first, *_, last = map(sheets.index, found.addends)
    stands_between = first < sheets.index(found.sheet) < last
    looks_like_one = len(found.addends) == 2 and (found.has_a_difference or stands_between)
    return looks_like_one or name_other_measures([found.sheet, *found.addends])


def _what(found: Sum) -> str:
    also = f", with those of {_listed(found.partners)}," if found.partners else ""
    listed = _listed(found.addends)
    if not found.addends:
        return "figures may be the sums of some of the others"
    if found.is_within:
        return f"rows are all in {listed}"
    if found.is_in_most_rows:
        return f"figures are nearly all the sums of {listed}"
    return f"rows{also} are those of {listed}" if found.repeats_rows else f"figures{also} are the sums of {listed}"


def _listed(sheets: Sequence[str]) -> str:
    names = list(map(quoted, sheets))
    return ", ".join(names if len(names) <= _MOST_LISTED else [*names[:2], "…", names[-1]])
