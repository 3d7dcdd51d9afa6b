"""Changing a feeds.toml, and keeping its comments and its layout."""

from __future__ import annotations

import codecs
import tomllib
from collections.abc import Mapping
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from dropload.errors import UsageError
from dropload.feeds import Feeds


def with_settings(toml: bytes, feed: str, settings: Mapping[str, Any]) -> bytes:
    """Raises `UsageError` unless the file is valid before and after."""
    feed = Feeds.parse(toml).entry_for(feed)
    document = tomlkit.parse(toml.decode("utf-8-sig"))
    table = _table_in(_table_in(document, "feeds", is_only_a_parent=True), feed)
    for key, value in settings.items():
        if value is None:
            table.pop(key, None)
        elif key == "columns":
            for column in value:
                _set_column(table, column)
        else:
            table[key] = value
    text = tomlkit.dumps(document)
    if b"\r\n" in toml:
        text = text.replace("\r\n", "\n").replace("\n", "\r\n")
    changed = codecs.BOM_UTF8 * toml.startswith(codecs.BOM_UTF8) + text.encode()
    Feeds.parse(changed)
    if tomllib.loads(text) != document.unwrap():
        raise UsageError(
            f"feeds.toml is laid out in a way that cannot be changed safely. Set {told(settings)} by hand."
        )
    return changed


def told(settings: Mapping[str, Any]) -> str:
    """The settings on one line."""
    return ", ".join(f"no {key}" if value is None else f"{key} = {_inline(value)}" for key, value in settings.items())


def _inline(value: Any) -> str:
    if isinstance(value, Mapping):
        return f"{{{told(value)}}}"
    return f"[{', '.join(map(_inline, value))}]" if isinstance(value, list | tuple) else tomlkit.item(value).as_string()


def _table_in(parent: Any, name: str, is_only_a_parent: bool = False) -> Any:
    if name not in parent:
        parent[name] = tomlkit.inline_table() if isinstance(parent, InlineTable) else tomlkit.table(is_only_a_parent)
    return parent[name]


def _set_column(table: Any, column: Mapping[str, Any]) -> None:
    """Its first key says which column is meant. Only a column's first entry counts, so that one is changed."""
    which, value = next(iter(column.items()))
    if "columns" not in table:
        table["columns"] = [dict(column)]
    elif known := next((entry for entry in table["columns"] if _starts_with(entry.get(which), value)), None):
        known.update({key: column[key] for key in column if key != which})
    else:
        table["columns"].append(dict(column))


def _starts_with(stored: Any, value: Any) -> bool:
    """A header may be a list of spellings."""
    return bool(value == (stored[0] if isinstance(stored, list) else stored))
