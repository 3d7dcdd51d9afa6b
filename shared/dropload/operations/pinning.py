"""A feeds.toml entry that pins what was found in a file."""

from __future__ import annotations

import json
import re

from dropload.columns.periods import is_period, split_period
from dropload.feeds import Feeds
from dropload.profile import Profile, TableProfile

_OF_A_COLUMN = ("type", "columns")  # settings that are no key of the feed itself


def entry_to_paste(profile: Profile, feed: str, feeds: Feeds, setting: str | None) -> str:
    """`setting` is the one that would settle the file, if it is held."""
    match = feeds.settings(feed).match or re.sub(r"\d[\d_-]*\d|\d", "*", profile.source.path)
    lines = [f"[feeds.{toml_key(feed)}]", f"match = {_toml(match)}"]
    main = profile.tables[0]
    if main.dialect and main.dialect.delimiter and not main.member:
        lines.append(f"delimiter = {_toml(main.dialect.delimiter)}")
    by_feed = {table.feed or feed: table for table in reversed(profile.tables)}
    for name in sorted(by_feed, key=lambda name: name != feed):
        if name != feed:
            lines += ["", f"[feeds.{toml_key(name)}]"]
        if setting and setting not in _OF_A_COLUMN:
            lines.append(f"# {setting} = ...  settles the hold")
        lines += _columns(by_feed[name], name)
    return "\n".join(lines)


def toml_key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _toml(name)


def _columns(table: TableProfile, feed: str) -> list[str]:
    lines = []
    for column in table.columns:
        is_of_any_period = column.name in ("value", "period_value") and is_period(column.header or "")
        if column.header and not (is_of_any_period or split_period(column.header)):
            lines += ["", f"[[feeds.{toml_key(feed)}.columns]]"]
            lines += [f"header = {_toml(column.header)}", f"name = {_toml(column.name)}"]
            if column.type != "empty":  # offered but not set: a pinned integer would read a later 01907 as 1907
                lines.append(f'# type = "{column.type}"')
    return lines


def _toml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
