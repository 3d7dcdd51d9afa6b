"""The columns that a file's headers name."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from typing import get_args

from dropload.column_types import Kind
from dropload.memory import Memory, is_alias
from dropload.names import header_key
from dropload.planning.header_words import objection
from dropload.slots import Slot
from dropload.typed.fields import Field

Mapping = dict[Field, Slot]  # a field that is left out needs a new column


def by_name(fields: Sequence[Field], memory: Memory, slots: Sequence[Slot], with_aliases: bool = True) -> Mapping:
    """The surest match wins: a set name, the column's latest header, an earlier one, then its SQL name."""

    def keys_of(slot: Slot) -> list[str]:
        keys = memory.columns[slot.name].keys if slot.name in memory.columns else ()
        return [key for key in keys if with_aliases or not is_alias(key, slot.name)]

    def spelling_of(slot: Slot) -> list[str]:
        """`_id` and `id` have one key, so only their spelling tells them apart."""
        header = memory.columns[slot.name].header if slot.name in memory.columns else None
        is_its_key = header and header_key(header) in [key.partition("<")[0] for key in keys_of(slot)]
        return [header] if header and is_its_key and known_headers[header] == file_headers[header] == 1 else []

    known_headers = Counter(column.header for column in memory.columns.values())
    file_headers = Counter(field.header for field in fields)
    rounds: Sequence[tuple[Callable[[Slot], Sequence[str]], Callable[[Field], str | None]]] = (
        (lambda slot: [slot.name.casefold()], lambda field: field.name.casefold() if field.is_pinned else None),
        (spelling_of, lambda field: None if field.key.startswith("<") or field.is_pinned else field.header),
        (lambda slot: keys_of(slot)[-1:], lambda field: None if field.is_pinned else field.key),
        (keys_of, lambda field: field.key),
        (lambda slot: [header_key(slot.name)], lambda field: header_key(field.header or "")),
        (lambda slot: [header_key(slot.name)], lambda field: header_key(field.name)),
    )
    mapping: Mapping = {}
    free = {slot.name: slot for slot in slots}
    for offered, wanted in rounds:
        index = {key: slot for slot in reversed(free.values()) for key in offered(slot)}
        for field in fields:
            slot = None if field in mapping else index.get(wanted(field) or "")
            if slot and slot.name in free and not _is_belied(field, slot):
                mapping[field] = free.pop(slot.name)
    return mapping


def beside(column: str, kind: Kind) -> str:
    """The name of a new column for the values that this one cannot take."""
    return f"{column}_{kind}"


def _is_belied(field: Field, slot: Slot) -> bool:
    """A feed may have learnt `Weight kg` for `cost` before anything weighed the words."""
    if field.is_pinned:
        return any(field.name == beside(slot.name, kind) for kind in get_args(Kind))
    if not field.header or not is_alias(field.key, slot.name):
        return False
    return objection(field.header, slot.name) is not None
