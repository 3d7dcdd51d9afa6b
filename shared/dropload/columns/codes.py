"""Cells that are spelt like numbers, and are codes. One cell cannot tell, so each rule looks at the whole column."""

from __future__ import annotations

from dropload.columns.names import CODE_NAME, ITEM_NAME, LONG_ID_NAME, names_a_measure
from dropload.columns.tally import Tally
from dropload.spelling import NumberForm

_DECIMALS_THAT_EXCEL_SHOWS = 5  # in a column that is wide enough: 8.94412E+18
_MOST_LENGTHS_OF_IDS = 2  # as of UPC and EAN in one column
_MOST_ITEMS_OF_A_GROUP = 49  # above it, 2.50 and 2.99 are more likely cents


def codes_with_an_e(tally: Tally) -> list[NumberForm]:
    """12E3 and 7e10 among whole numbers. Beside 1.5E3, 2E-5 or 0.25 they are figures too."""
    forms = tally.numbers
    looks_measured = any(form.mark or form.is_dressed or form.has_signed_exponent for form in forms)
    if looks_measured or not any(form.style == "code-like" and form.exponent for form in forms):
        return []
    return [form for form in forms if form.exponent]


def ids_cut_by_excel(name: str, tally: Tally) -> list[NumberForm]:
    """8.94412E+18 was 8944120012345678901, until someone opened the file in Excel and saved it."""
    cut = [form for form in tally.numbers if form.style == "cut"]
    if not cut or tally.stored_as or names_a_measure(name):
        return []
    if CODE_NAME.search(name) or LONG_ID_NAME.search(name):
        return cut
    others = [form for form in tally.numbers if form.style != "cut"]
    if tally.stored_as_numbers or any(form.mark or form.exponent or form.is_dressed for form in others):
        return []
    powers = [form.power for form in cut]
    are_of_one_length = max(powers) - min(powers) < _MOST_LENGTHS_OF_IDS
    are_as_excel_cuts = max(form.scale for form in cut) == _DECIMALS_THAT_EXCEL_SHOWS
    return cut if are_of_one_length or are_as_excel_cuts else []


def are_item_numbers(name: str, tally: Tally, earlier_scale: int = 0) -> bool:
    """2.1 and 2.10 as two items, not as one price typed in two ways. `earlier_scale` is that of a feed's column."""
    items = tally.dotted.items if tally.may_be_items else []
    if not items or names_a_measure(name):
        return False
    minors = {minor for _, minor in items}
    has_uneven_decimals = min(minors) < 10 or earlier_scale == 1
    if not has_uneven_decimals or max(minors) < 10:
        return False
    would_lose_a_zero = any(minor and minor % 10 == 0 for minor in minors)
    if _counts_past_nine(items):
        return True
    if ITEM_NAME.search(name):
        return would_lose_a_zero or _is_sorted_only_as_an_outline(items)
    return _has_twins(items) and (_is_sorted_only_as_an_outline(items) or max(minors) <= _MOST_ITEMS_OF_A_GROUP)


def _counts_past_nine(items: list[tuple[int, int]]) -> bool:
    """2.9 and 2.10, with 2.8 or 2.11."""
    known = set(items)
    tenths = [major for major, minor in items if minor == 10 and (major, 9) in known]
    return any((major, 8) in known or (major, 11) in known for major in tenths)


def _is_sorted_only_as_an_outline(items: list[tuple[int, int]]) -> bool:
    as_decimals = [float(f"{major}.{minor}") for major, minor in items]
    return items == sorted(items) and as_decimals != sorted(as_decimals)


def _has_twins(items: list[tuple[int, int]]) -> bool:
    """2.1 and 2.10, which would be one number."""
    known = set(items)
    return any(minor and (major, minor * 10) in known for major, minor in items)
