"""What is wrong with some settings, in plain words: which key, what it was given, and what it takes.

What a key takes is read from its model's JSON schema. A `description` there says it better.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from pydantic import BaseModel, ValidationError

from dropload.errors import quoted

Schema = Mapping[str, Any]
Finding = Mapping[str, Any]  # one of pydantic's errors

_MOST_TOLD = 10
_MOST_ITEMS_SHOWN = 5
_LIKENESS = 0.7  # of a typo to what was meant
_NOUNS = {
    "boolean": "true or false",
    "integer": "a whole number",
    "number": "a number",
    "string": "text",
    "object": "a table of keys",
    "regex": "a regular expression",
    "date": "a date such as 2027-01-31",
}


@dataclass(frozen=True)
class _Place:
    name: str  # such as `feeds.acme.columns, entry 2: min`
    schema: Schema  # of the key or, if that is unknown, of the table that it stands in
    rest: tuple[str | int, ...]  # an unknown key, a place in a list, or pydantic's name for one of several types


def explain(error: ValidationError, model: type[BaseModel]) -> str:
    """One sentence for each key, though pydantic has a finding for each type that the key could have had."""
    root = model.model_json_schema()
    sentences: dict[str, str] = {}
    for finding in sorted(error.errors(), key=lambda finding: len(finding["loc"])):
        place = _place_of(finding["loc"], root)
        sentences.setdefault(place.name, _sentence(finding, place, root))
    told, more = list(sentences.values())[:_MOST_TOLD], len(sentences) - _MOST_TOLD
    return "; ".join([*told, f"and {more} more"] if more > 0 else told)


def did_you_mean(given: str, known: Iterable[str]) -> str:
    """The end of a sentence, or nothing."""
    near = get_close_matches(given.casefold(), list(known), n=1, cutoff=_LIKENESS)
    return f" (did you mean {quoted(near[0])}?)" if near else ""


def shown(value: object) -> str:
    """A setting's value as it stands in a message."""
    if isinstance(value, str):
        return quoted(value)
    if isinstance(value, list | tuple):
        items = [*map(shown, value[:_MOST_ITEMS_SHOWN]), *(["…"] if value[_MOST_ITEMS_SHOWN:] else [])]
        return f"[{', '.join(items)}]"
    if isinstance(value, Mapping):
        return f"a table with the keys {shown(list(value))}" if value else "an empty table"
    return str(value).lower() if isinstance(value, bool) else quoted(str(value))[1:-1]


def _place_of(steps: tuple[str | int, ...], root: Schema) -> _Place:
    name, joint, schema = "", "", root
    for at, step in enumerate(steps):
        entries = _table_of(schema.get("items" if isinstance(step, int) else "additionalProperties"), root)
        if entries and isinstance(step, int):
            name, joint, schema = f"{name}, entry {step + 1}", ": ", entries
        elif inner := entries or schema.get("properties", {}).get(step):
            name, joint, schema = f"{name}{joint}{_key(step)}", ".", inner
        else:
            is_unknown_key = "properties" in schema and step != "[key]"
            return _Place(f"{name}{joint}{_key(step)}" if is_unknown_key else name, schema, steps[at:])
    return _Place(name, schema, ())


def _table_of(reference: object, root: Schema) -> Schema | None:
    """The schema of the model that it refers to, if it does."""
    if isinstance(reference, Mapping) and "$ref" in reference:
        schema: Schema = root["$defs"][reference["$ref"].rpartition("/")[2]]
        return schema
    return None


def _key(step: str | int) -> str:
    return str(step) if re.fullmatch(r"[\w-]{1,60}", str(step)) else quoted(str(step))


def _sentence(finding: Finding, place: _Place, root: Schema) -> str:
    kind, given = finding["type"], shown(finding["input"])
    own_words = str(finding["ctx"]["error"]) if kind == "value_error" else None
    is_of_a_table = "properties" in place.schema
    if kind in ("extra_forbidden", "invalid_key"):
        return f"{place.name} is not a known key{_hint_for_key(str(place.rest[0]), place.schema, root)}"
    if kind == "json_invalid":
        return f"it is not JSON ({finding['ctx']['error']})"
    if kind == "missing":
        return f"{place.name} is missing"
    if place.rest == ("[key]",):
        return f"{place.name} cannot be a name: it is {'empty' if not finding['input'] else 'too long'}"
    if is_of_a_table and place.rest:  # a key under another of its names
        return f"{place.name} cannot be {given}: {own_words or finding['msg'].lower()}"
    if is_of_a_table and own_words:  # its keys do not go together
        return f"{place.name}: {own_words}" if place.name else own_words
    verb = "hold" if any(isinstance(step, int) for step in place.rest) else "be"
    why = own_words or f"it takes {_takes(place.schema)}{_hint_for_value(finding, place.schema)}"
    return f"{place.name or 'it'} cannot {verb} {given}: {why}"


def _hint_for_key(key: str, table: Schema, root: Schema) -> str:
    """In TOML a key easily ends up under the wrong heading."""
    for other in (root, *root.get("$defs", {}).values()):
        if key in other["properties"]:
            return f" here, but one of {other['title']}"
    return did_you_mean(key, table["properties"])


def _hint_for_value(finding: Finding, schema: Schema) -> str:
    if not isinstance(finding["input"], str):
        return ""
    return did_you_mean(finding["input"], [word for option in _options(schema) for word in option.get("enum", ())])


def _options(schema: Schema) -> list[Schema]:
    return [option for option in schema.get("anyOf", [schema]) if option.get("type") != "null"]


def _takes(schema: Schema) -> str:
    if "description" in schema and "properties" not in schema:
        return str(schema["description"])
    if "anyOf" in schema:
        return ", or ".join(map(_takes, _options(schema)))
    if "enum" in schema:
        *first, last = map(shown, schema["enum"])
        return f"{', '.join(first)} or {last}"
    if schema.get("type") == "array":
        return f"a list of {'one or more ' if schema.get('minItems') else ''}items, each {_takes(schema['items'])}"
    noun = _NOUNS.get(schema.get("format", "")) or _NOUNS[schema.get("type", "object")]
    if "minimum" in schema:
        return f"{noun} from {schema['minimum']}"
    if "maxLength" in schema:
        return f"{noun} of {schema.get('minLength', 0)} to {schema['maxLength']} characters"
    return noun
