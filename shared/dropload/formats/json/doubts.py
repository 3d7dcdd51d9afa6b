"""Objects that look like a wrapper of rows, or like one row, and would give a wrong table if they were read as that."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from dropload.errors import Held, quoted
from dropload.formats.json.wrapper import Wrapper
from dropload.names import header_key, snake_case
from dropload.questions import Answer, toss_up
from dropload.recipe import Recipe

is_key_of_rows = re.compile(r"data|results?|rows|records|values?|entries|hits|features|response|payload").fullmatch
_is_identifier = re.compile(r"(.*_)?(id|no|nr|number|ref|reference|code|key)|order|invoice").fullmatch
_MOST_LINES_OF_A_RECORD = 50
_FEWEST_VALUES_OF_A_RECORD = 2


def is_a_table_by_keys(record: dict[str, Any]) -> bool:
    """As in `{"sku": ["A", "B"], "qty": [1, 2]}`, or in `{"A": {"qty": 1}, "B": {"qty": 2}}`."""
    values = list(record.values())
    if len(values) < 2 or not all(isinstance(value, list | dict) and value for value in values):
        return False
    return len({tuple(value) if isinstance(value, dict) else len(value) for value in values}) == 1


def has_only_rows_as_arrays(wrapper: Wrapper) -> bool:
    """An array with an object for each of their cells only describes the columns."""
    widths = wrapper.widths_of_rows
    return bool(widths) and all(array.is_envelope or array.objects in widths for array in wrapper.arrays)


def check_count(wrapper: Wrapper) -> None:
    """As a trailer's. One page of several need not have as many rows as there are in all."""
    counts = wrapper.counts_of_rows
    if counts and not wrapper.is_a_page and not any(count in wrapper.sizes for count in counts.values()):
        raise belied_count(counts, wrapper.sizes[-1])


def belied_count(counts: Mapping[str, int], rows: int) -> Held:
    key, count = next(iter(counts.items()))
    return Held(
        f"The JSON gives {quoted(key)} as {count:,}, but it has {rows:,} rows. "
        "Have the file sent again, or set check_complete = false.",
        "check_complete",
    )


def fits_the_feed(wrapper: Wrapper, recipes: Sequence[Recipe]) -> bool:
    """A day's only order, with an array of its items, looks like a wrapper. The feed's columns tell that it is none."""
    arrays = {header_key(array.key) for array in wrapper.arrays}
    return any(arrays <= set(recipe.outline.headers) and recipe.outline.has_most_of(wrapper.keys) for recipe in recipes)


def fills_the_feed(wrapper: Wrapper, recipes: Sequence[Recipe]) -> bool:
    """Whether it has most of the columns too. An error may share `status` and `code` with the rows."""
    keys = set(map(header_key, wrapper.keys))
    filled = [recipe for recipe in recipes if len(keys.intersection(recipe.outline.headers)) > recipe.outline.width / 2]
    return fits_the_feed(wrapper, filled)


def has_an_identifier(wrapper: Wrapper) -> bool:
    return any(_is_identifier(snake_case(key)) for key in wrapper.own_values)


def ask_if_it_may_be_a_record(wrapper: Wrapper, recipes: Sequence[Recipe]) -> None:
    """Of an object on one line. JSON Lines with a day's only order look like a wrapper of that order's items."""
    keys = [snake_case(array.key) for array in wrapper.arrays]
    is_known = any(recipe.array_key in keys for recipe in recipes)
    wraps_rows = any(map(is_key_of_rows, keys)) or wrapper.is_a_page or bool(wrapper.counts_of_rows)
    is_small = all(array.objects <= _MOST_LINES_OF_A_RECORD for array in wrapper.arrays)
    has_facts = len(wrapper.own_values) >= _FEWEST_VALUES_OF_A_RECORD and has_an_identifier(wrapper)
    if is_small and has_facts and not (is_known or wraps_rows):
        values, array = quoted(wrapper.own_values[0]), quoted(wrapper.arrays[0].key)
        raise _row_or_wrapper(f"The JSON is one object, with values such as {values} beside the array {array}.")


def ask_if_null_was_no_rows(wrapper: Wrapper, recipes: Sequence[Recipe]) -> None:
    """Of an object with the feed's columns. Those may have come from a wrapper, on a first day that had no rows."""
    were_null = {key for recipe in recipes for key in recipe.json.null_keys}
    arrays = [array.key for array in wrapper.arrays if array.objects and header_key(array.key) in were_null]
    if arrays and not has_an_identifier(wrapper):
        raise _row_or_wrapper(f"The JSON has the array {quoted(arrays[0])}, where the feed's last row had null.")


def _row_or_wrapper(cause: str) -> Held:
    return Held(
        f"{cause} Set json_wrapper = false if the object is a row, or true if the rows are in the array.",
        "json_wrapper",
        toss_up(
            cause,
            Answer("The object is a row: load it, with the array as JSON text", {"json_wrapper": False}),
            Answer("The rows are in the array: load only those", {"json_wrapper": True}),
        ),
    )
