"""An API's pages in one file: wrappers one after the other, or in an array."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from json import JSONDecodeError

from dropload.errors import Held
from dropload.formats.json import doubts
from dropload.formats.json.responses import refuse_error, reports_success
from dropload.formats.json.wrapper import Array, Wrapper, after_element, after_space, first_element, wrapper_at
from dropload.formats.keyed import Path
from dropload.names import snake_case
from dropload.recipe import Guide


def _first_object(text: str) -> Wrapper | None:
    """If it is whole."""
    start = after_space(text, 0)
    start = first_element(text, start)[0] if text.startswith("[", start) else start
    try:
        return wrapper_at(text, start) if text.startswith("{", start) else None
    except (JSONDecodeError, Held):  # it may still be a row, or a reject
        return None


def has_pages(text: str, guide: Guide) -> bool:
    """Of several objects, going by the first. Orders that each have an array of items are no pages."""
    first = _first_object(text)
    if first is None or not first.arrays or guide.settings.json_wrapper is False:
        return False
    keys = [snake_case(array.key) for array in first.arrays]
    if any(recipe.array_key in keys for recipe in guide.recipes):
        return True
    if doubts.fits_the_feed(first, guide.recipes):
        return False
    has_key_of_rows = any(map(doubts.is_key_of_rows, keys))
    if first.own_values:
        return has_key_of_rows and first.is_a_page and not doubts.has_an_identifier(first)
    is_a_response = first.is_a_page or bool(first.counts_of_rows) or reports_success(first)
    return is_a_response or (has_key_of_rows and not first.values)


def pages_in(text: str) -> Iterator[Wrapper]:
    """Raises `JSONDecodeError`."""
    at = after_space(text, 0)
    is_array = text.startswith("[", at)
    at, has_more = first_element(text, at) if is_array else (at, True)
    while has_more:
        if not text.startswith("{", at):
            raise JSONDecodeError("Expecting the next page", text, at)
        yield (page := wrapper_at(text, at))
        at, has_more = after_element(text, page.end, "]") if is_array else (after_space(text, page.end), True)
        has_more = has_more and (is_array or at < len(text))
    if (rest := after_space(text, at)) < len(text):
        raise JSONDecodeError("More text follows the end", text, rest)


def check(pages: Sequence[Wrapper], text: str, check_counts: bool) -> None:
    """Raises `Held` for a page that failed, or that belies its count. That may be of its own rows or of all."""
    rows = sum(page.sizes[-1] for page in pages)
    for page in pages:
        refuse_error(page, text, is_unlike_its_feed=True)
        if page.own_values and not (page.arrays or page.is_a_page):
            raise Held("The JSON has pages of rows, and among them an object that is no page. Have it sent again.")
        if check_counts and rows not in page.counts_of_rows.values():
            doubts.check_count(page)


def as_one(pages: Sequence[Wrapper]) -> Wrapper:
    """With the last page's values, which tell whether more follow, but without a count of only its own rows."""
    by_path: dict[Path, list[Array]] = {}
    for array in (array for page in pages for array in page.arrays):
        by_path.setdefault(array.path, []).append(array)
    arrays = [
        replace(own[0], starts=tuple(at for one in own for at in one.starts), objects=sum(one.objects for one in own))
        for own in by_path.values()
    ]
    last = pages[-1]
    of_its_own_rows = [key for key, count in last.counts.items() if int(count) in last.sizes]
    values = {key: value for key, value in last.values.items() if key not in of_its_own_rows}
    return replace(last, arrays=arrays, values=values)
