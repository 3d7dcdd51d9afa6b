"""An API's answers that have no rows: an error, or a day on which there was nothing."""

from __future__ import annotations

import re
from collections.abc import Sequence

from dropload.errors import Held, quoted
from dropload.formats.json.wrapper import Array, Wrapper, first_element, last_name, wrapper_at
from dropload.names import snake_case
from dropload.questions import GIVE_UP, Question
from dropload.recipe import Recipe

_is_error_key = re.compile(r"(errors?|fault|exception)(_\w+)?|err_?(msg|code)").fullmatch
_is_status_key = re.compile(r"(http_|response_)?(status|code|status_code)|result").fullmatch
_is_bad_status = re.compile(r'"?([45][0-9]{2}|error|fail(ed|ure)?)"?', re.IGNORECASE).fullmatch
_is_good_status = re.compile(r'"?(20[04]|ok|success)"?', re.IGNORECASE).fullmatch
_is_said_of_an_error = re.compile(
    r"code|msg|details?|title|reason|description|instance|path|timestamp|retry_after|(request|trace|correlation)_id"
    r"|documentation_url|locations|extensions"
).fullmatch
_is_plain_key_of_rows = re.compile(r"data|results?|rows|records|items|entries").fullmatch
_FLAGS_OF_SUCCESS = ("ok", "success")
_NOTHING = ("null", "false", '""', "0")
_MOST_VALUES_BESIDE_NO_ROWS = 1  # such as the day
_LONGEST_QUOTE = 120
_QUESTION = Question("The file is an error message, and no data.", (GIVE_UP,))


def refuse_error(wrapper: Wrapper, text: str, is_unlike_its_feed: bool) -> None:
    """With no feed to tell, a payment whose status is "failed" is a row: an error says nothing but what errors say."""
    if wrapper.has_rows or not _reports_failure(wrapper):
        return
    inner = [key for array in wrapper.arrays if array.objects for key in _keys_of_first(text, array)]
    if is_unlike_its_feed or all(map(_belongs_to_an_error, [*wrapper.own_values, *inner])):
        said = quoted(" ".join(text[wrapper.start : wrapper.end].split()), _LONGEST_QUOTE)
        raise Held(f"The JSON is an error message in the place of rows: {said}. Have it sent again.", None, _QUESTION)


def is_a_day_without_rows(wrapper: Wrapper, recipes: Sequence[Recipe]) -> bool:
    """`"data": null`, or the wrapper without its array."""
    if wrapper.may_have_rows:
        return False
    nulls = [key for key, value in wrapper.values.items() if value == "null"]
    has_null_for_rows = any(_is_plain_key_of_rows(last_name(key)) for key in nulls)
    says_so = has_null_for_rows or "0" in wrapper.counts.values() or reports_success(wrapper)
    if any(recipe.array_key for recipe in recipes):
        return _has_only_usual_keys(wrapper, recipes) or (says_so and not wrapper.own_values)
    return says_so and len(wrapper.own_values) <= (_MOST_VALUES_BESIDE_NO_ROWS if has_null_for_rows else 0)


def reports_success(wrapper: Wrapper) -> bool:
    return any(
        (_is_status_key(key) and _is_good_status(value)) or (key in _FLAGS_OF_SUCCESS and value == "true")
        for key, value in _named_values(wrapper)
    )


def _reports_failure(wrapper: Wrapper) -> bool:
    filled = [key for key, value in wrapper.values.items() if value not in _NOTHING]
    filled += [array.key for array in wrapper.arrays if array.objects]
    has_only_a_message = wrapper.keys == ["message"]  # as a gateway's {"message": "Forbidden"}
    has_bad_status = any(
        (_is_status_key(key) and _is_bad_status(value)) or (key in _FLAGS_OF_SUCCESS and value == "false")
        for key, value in _named_values(wrapper)
    )
    return has_only_a_message or has_bad_status or any(_is_error_key(name) for key in filled for name in _names(key))


def _keys_of_first(text: str, array: Array) -> list[str]:
    """Of a list of errors, which may be a log that is meant to load."""
    first = first_element(text, array.starts[0])[0]
    return wrapper_at(text, first).own_values if not array.has_hyperlinks and text.startswith("{", first) else []


def _belongs_to_an_error(key: str) -> bool:
    return any(_is_error_key(name) or _is_status_key(name) or _is_said_of_an_error(name) for name in _names(key))


def _has_only_usual_keys(wrapper: Wrapper, recipes: Sequence[Recipe]) -> bool:
    """An empty object above the array may come as null or as ""."""
    usual = {key for recipe in recipes for key in recipe.json.wrapper_keys}
    return all(array.key in usual for array in wrapper.arrays) and all(
        key in usual or (value in _NOTHING and any(own.startswith(f"{key}.") for own in usual))
        for key, value in wrapper.values.items()
    )


def _named_values(wrapper: Wrapper) -> list[tuple[str, str]]:
    return [(last_name(key), value) for key, value in wrapper.values.items()]


def _names(key: str) -> list[str]:
    return list(map(snake_case, key.split(".")))
