"""Sheets that look like totals although no exact sum proves it. They are only asked about."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from dropload.parts.sheet_arithmetic import SheetSums, Sum
from dropload.parts.sheet_names import is_named_as_a_sum, says_total
from dropload.parts.subsets import MOST_TRIED_IN_FULL

_MOST_TRIED = 3


def likely_totals(sums: SheetSums, sheets: Sequence[str]) -> Iterator[Sum]:
    named = [sheet for sheet in sheets if is_named_as_a_sum(sheet, _others(sheet, sheets))]
    for sheet in dict.fromkeys([*named[:_MOST_TRIED], sums.largest(sheets)]):
        addends = _others(sheet, sheets)
        if len(addends) > 1 and (found := sums.nearly(sheet, addends)):
            yield found
            break
    totals = list(filter(says_total, sheets))
    was_search_partial, is_the_word_rare = len(sheets) > MOST_TRIED_IN_FULL, 2 * len(totals) < len(sheets)
    if was_search_partial and is_the_word_rare:
        yield from (Sum(sheet, addends=[]) for sheet in sums.large_enough(sheets) if sheet in totals)


def _others(sheet: str, sheets: Sequence[str]) -> list[str]:
    return [other for other in sheets if other != sheet]
