"""A policy as the feed's settings pin it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from dropload.column_types import MOMENTS, ColumnType
from dropload.conclusions import Policy
from dropload.errors import Held, quoted
from dropload.feeds import Settings


def pinned(policy: Policy, settings: Settings, columns: Mapping[str, str], types: Mapping[str, ColumnType]) -> Policy:
    """`columns` gives the file's columns by each name that a setting may use, in lower case."""

    def named(setting: str, names: Sequence[str]) -> tuple[str, ...]:
        for name in names:
            if name.casefold() not in columns:
                raise Held(f"{setting} names {quoted(name)}, but the file has no such column.", setting)
        return tuple(dict.fromkeys(columns[name.casefold()] for name in names))

    before, policy = policy, replace(policy, is_pinned=is_mode_pinned(settings))
    if settings.replace_by:
        policy = replace(policy, mode="upsert", key=named("replace_by", settings.replace_by), why="replace_by is set")
    elif settings.mode != "detect":
        key = policy.key if policy.mode == settings.mode else None
        policy = replace(policy, mode=settings.mode, key=key, why="mode is set")
    if settings.key is not None and not settings.replace_by:
        policy = replace(policy, key=named("key", settings.key) or None)
    if settings.date_column:
        (column,) = named("date_column", [settings.date_column])
        if types[column].kind not in (*MOMENTS, "empty"):
            raise Held(f"date_column names {quoted(column)}, which holds no dates.", "date_column")
        policy = replace(policy, date_column=column)
    deletions = [(named("delete_when", [name])[0], str(value)) for name, value in (settings.delete_when or {}).items()]
    parted_by = {columns.get(name.casefold(), name) for name in settings.partition_by or ()}
    says_more = {
        "mode": policy.mode != before.mode or "replace_by" in before.imposed,
        "replace_by": True,
        "key": policy.key != before.key or "replace_by" in before.imposed,
        "date_column": policy.date_column != before.date_column,
        "partition_by": parted_by != set(before.parted_by),
    }
    imposed = tuple(name for name in given(settings) if says_more[name] or name in before.imposed)
    return replace(policy, delete_when=next(iter(deletions), None), imposed=imposed)


def given(settings: Settings) -> list[str]:
    """Those of the settings that a policy would otherwise remember."""
    is_given = {
        "mode": settings.mode != "detect" and not settings.replace_by,
        "replace_by": bool(settings.replace_by),
        "key": settings.key is not None and not settings.replace_by,
        "date_column": bool(settings.date_column),
        "partition_by": settings.partition_by is not None,
    }
    return [name for name in is_given if is_given[name]]


def is_mode_pinned(settings: Settings) -> bool:
    return settings.mode != "detect" or bool(settings.replace_by)
