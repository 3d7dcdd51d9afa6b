"""What stands in the place of a wrapper's array when there is one result or none: an object, or null."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from dropload.formats.json.wrapper import Array, Wrapper
from dropload.formats.keyed import Path
from dropload.names import snake_case
from dropload.recipe import Recipe


def with_results_as_arrays(wrapper: Wrapper, recipes: Sequence[Recipe]) -> Wrapper:
    known = {recipe.array_key: recipe for recipe in recipes if recipe.array_key}
    for path, start in wrapper.objects.items():
        recipe = known.get(snake_case(".".join(path)))
        has_its_columns = recipe is not None and recipe.outline.has_most_of(_keys_inside(wrapper, path))
        if has_its_columns or (not recipes and _is_plainly_one_result(wrapper, path)):
            wrapper = _with_array(wrapper, Array(path, (start,), 1))
    for key, value in wrapper.values.items():
        if value == "null" and snake_case(key) in known:
            wrapper = _with_array(wrapper, Array(tuple(key.split(".")), (), 0))
    return wrapper


def _is_plainly_one_result(wrapper: Wrapper, path: Path) -> bool:
    """`{"orders": {"order": {...}}}`, or the only object beside a count of 1."""
    inside = _keys_inside(wrapper, path)
    is_all_there_is = bool(inside) and all(_is_inside(key, path) for key in wrapper.own_values)
    is_one_of_a_plural = len(path) > 1 and path[-2].casefold() == f"{path[-1].casefold()}s"
    counts = [count for key, count in wrapper.counts.items() if not _is_inside(key, path)]
    is_counted = counts == ["1"] and bool(wrapper.own_values) and not wrapper.has_rows
    return is_all_there_is and (is_one_of_a_plural or is_counted)


def _with_array(wrapper: Wrapper, array: Array) -> Wrapper:
    arrays = [other for other in wrapper.arrays if not _is_inside(other.key, array.path)]
    values = {key: value for key, value in wrapper.values.items() if not _is_inside(f"{key}.", array.path)}
    return replace(wrapper, arrays=[*arrays, array], values=values, widths_of_rows=set())


def _keys_inside(wrapper: Wrapper, path: Path) -> list[str]:
    return [key.removeprefix(f"{'.'.join(path)}.") for key in wrapper.keys if _is_inside(key, path)]


def _is_inside(key: str, path: Path) -> bool:
    return key.startswith(f"{'.'.join(path)}.")
