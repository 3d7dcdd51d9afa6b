"""A feeds.toml entry that pins what was found in a file."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from dropload.columns.periods import is_period, split_period
from dropload.jobs import Job
from dropload.memory import Memory
from dropload.names import header_key
from dropload.operations.globs import glob_below_any_folder, glob_for
from dropload.operations.roots import root_of
from dropload.profile import Profile, TableProfile

_OF_A_COLUMN = ("type", "columns")  # settings that are no key of the feed itself


def entry_to_paste(
    profile: Profile, feed: str, job: Job, setting: str | None, memories: Mapping[str, Memory] | None = None
) -> str:
    """`setting` is the one that would settle the file, if it is held.

    `memories` are for a profile that has the file's own names for its columns, and not its tables'.
    """
    lines = [f"[feeds.{toml_key(feed)}]", f"match = {_toml(_match(feed, job))}"]
    main = profile.tables[0]
    if main.dialect and main.dialect.delimiter and not main.member:
        lines.append(f"delimiter = {_toml(main.dialect.delimiter)}")
    by_feed = {table.feed or feed: table for table in reversed(profile.tables)}
    for name in dict.fromkeys([feed, *by_feed]):
        if name != feed:
            lines += ["", f"[feeds.{toml_key(name)}]"]
        if table := job.feeds.settings(name).table:
            lines.append(f"table = {_toml(table)}")
        if setting and setting not in _OF_A_COLUMN:
            lines.append(f"# {setting} = ...  settles the hold")
        if name in by_feed:
            lines += _columns(by_feed[name], name, (memories or {}).get(name))
    return "\n".join(lines)


def toml_key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _toml(name)


def _match(feed: str, job: Job) -> str | list[str]:
    """A lone file that was never loaded has only its name for a path, and gets a longer one when its folder loads."""
    delivery, is_set = job.delivery, job.feeds.settings(feed).match or []
    if job.feeds.matching(delivery.path) == feed:
        return is_set
    globs = [*([is_set] if isinstance(is_set, str) else is_set), glob_for(delivery.path, feed)]
    is_lone = "/" not in delivery.path and job.latest is None and root_of(delivery) is not None
    if is_lone and (glob := glob_below_any_folder(Path(delivery.address))):
        globs.append(glob)
    return globs if len(globs) > 1 else globs[0]


def _columns(table: TableProfile, feed: str, memory: Memory | None) -> list[str]:
    lines = []
    headers = Counter(header_key(column.header or "") for column in table.columns)
    for column in table.columns:
        header = column.header or ""
        is_of_any_period = column.name in ("value", "period_value") and is_period(header)
        is_repeated = headers[header_key(header)] > 1
        name = _name_in_table(header, memory) if memory and memory.columns and not is_repeated else column.name
        if header and name and not (is_of_any_period or split_period(header)):
            lines += ["", f"[[feeds.{toml_key(feed)}.columns]]"]
            lines.append(f"position = {column.position}" if is_repeated else f"header = {_toml(header)}")
            lines.append(f"name = {_toml(name)}")
            if column.type != "empty":  # offered but not set: a pinned integer would read a later 01907 as 1907
                lines.append(f'# type = "{column.type}"')
    return lines


def _name_in_table(header: str, memory: Memory) -> str | None:
    """None for a header that has no column of its own, as a period has not."""
    return next((name for name, known in memory.columns.items() if header_key(header) in known.keys), None)


def _toml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
