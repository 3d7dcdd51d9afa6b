"""Which column each of a file's fields goes into."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from dropload.column_types import MOMENTS, NUMBERS
from dropload.columns.interpret import natural_kind
from dropload.columns.periods import is_period
from dropload.errors import Held, quoted
from dropload.memory import Memory
from dropload.names import header_key
from dropload.slots import Slot
from dropload.spelling import NumberForm
from dropload.typed.fields import Field
from dropload.typed.shaping import Shape

Mapping = dict[Field, Slot]  # a field that is left out needs a new column

_SETTLE = 'Set map_by = "name" or "position", or name the columns in feeds.toml.'


class Stranger(Held):
    """The file has another name and other headers than its feed."""


def map_fields(shape: Shape, is_familiar: bool, memory: Memory, slots: Sequence[Slot]) -> Mapping:
    own = [field for field in shape.fields if field.position]
    named = _by_name(
        shape.fields if shape.has_header else [f for f in shape.fields if f.is_pinned or not f.position], memory, slots
    )
    by_name = {slot.name: slot for slot in slots}
    usual = [by_name[name] for name in memory.layout if name in by_name]
    if not memory.owns_table and (shape.settings.map_by == "position" or len(usual) != len(own)):
        usual = _writable(slots, named, len(own))
    if not usual or shape.settings.map_by == "name":
        return named if shape.has_header else _by_name(shape.fields, memory, slots)
    if shape.settings.map_by == "position":
        kept = {field: slot for field, slot in named.items() if field.is_pinned or not field.position}
        return {field: slot for field, slot in zip(own, usual, strict=False) if slot not in kept.values()} | kept
    if not shape.has_header:
        return _without_header(own, usual) | named

    new = [field for field in own if field not in named]
    if not new:
        return named
    mostly_known = len(new) < len(own) / 2
    is_first = not memory.layout
    if not (is_first or mostly_known or is_familiar or (all(field.is_period for field in new) and len(new) < len(own))):
        raise Stranger(
            f"Its name and headers ({_headers(new)}) are not those of the feed's earlier files. {_SETTLE}", "map_by"
        )
    missing = [slot for slot in usual if slot not in named.values()]
    renames = _renames(own, usual, named, memory)
    if len(new) == len(own) and not is_first and all(slot.type.kind in ("text", "empty") for slot in usual):
        raise Held(
            f"No header is known, so {_headers(new)} may be a first row of data. Set header_rows = 0, or map_by.",
            "map_by",
        )
    left = [field for field in new if field not in renames]
    unfilled = [slot for slot in missing if slot not in renames.values()]
    doubtful = [
        (field, slot)
        for field in left
        for slot in unfilled
        if _may_replace(field, slot, memory) and _fits(field, slot, memory)
    ]
    if memory.owns_table and (
        doubtful or (unfilled and len(left) >= len(own) / 2 and not all(f.is_period for f in left))
    ):
        field, slot = doubtful[0] if doubtful else (left[0], unfilled[0])
        raise Held(
            f"The header {quoted(field.header or '')} is new and column {quoted(slot.name)} is missing, "
            f"but their places or values do not show whether they are the same. {_SETTLE}",
            "map_by",
        )
    return named | renames


def _by_name(fields: Sequence[Field], memory: Memory, slots: Sequence[Slot]) -> Mapping:
    """The surest match wins: a set name, the column's latest header, an earlier one, then its SQL name."""

    def keys_of(slot: Slot) -> tuple[str, ...]:
        return memory.columns[slot.name].keys if slot.name in memory.columns else ()

    mapping: Mapping = {}
    free = list(slots)
    for offered, wanted in (
        (lambda slot: [slot.name.casefold()], lambda field: field.is_pinned and field.name.casefold()),
        (lambda slot: keys_of(slot)[-1:], lambda field: not field.is_pinned and field.key),
        (keys_of, lambda field: field.key),
        (lambda slot: [header_key(slot.name)], lambda field: header_key(field.header or "")),
        (lambda slot: [header_key(slot.name)], lambda field: header_key(field.name)),
    ):
        index = {key: slot for slot in reversed(free) for key in offered(slot)}
        taken = set[str]()
        for field in fields:
            slot = None if field in mapping else index.get(wanted(field))
            if slot and slot.name not in taken:
                mapping[field] = slot
                taken.add(slot.name)
        free = [slot for slot in free if slot.name not in taken]
    return mapping


def _writable(slots: Sequence[Slot], named: Mapping, count: int) -> list[Slot]:
    """The columns of a user's table that a file of `count` columns can fill in order, if any."""
    derived = [slot for field, slot in named.items() if not field.position]
    open_slots = [slot for slot in slots if slot not in derived and (not slot.generated or slot in named.values())]
    without_defaults = [slot for slot in open_slots if not slot.has_default or slot in named.values()]
    return next((candidates for candidates in (open_slots, without_defaults) if len(candidates) == count), [])


def _without_header(own: list[Field], usual: list[Slot]) -> Mapping:
    if len(own) != len(usual):
        raise Held(
            f"The file has no header and {len(own)} columns, where the feed has {len(usual)}. {_SETTLE}", "map_by"
        )
    for field, slot in zip(own, usual, strict=True):
        if not slot.fixed and not _fits(field, slot, None):
            raise Held(
                f"The file has no header, and its column {field.position} does not fit {quoted(slot.name)}. {_SETTLE}",
                "map_by",
            )
    return dict(zip(own, usual, strict=True))


def _renames(own: list[Field], usual: list[Slot], named: Mapping, memory: Memory) -> Mapping:
    """New headers in the places of missing ones, provided that the known headers have not moved."""
    places = list(zip(own, usual, strict=False))
    unmoved = all(named.get(field, slot) is slot for field, slot in places) and not any(
        named.get(f) in usual for f in own[len(usual) :]
    )
    if memory.owns_table and not unmoved:
        return {}
    pairs = [
        (f, slot)
        for f, slot in places
        if f not in named and slot not in named.values() and _may_replace(f, slot, memory)
    ]
    renames = {field: slot for field, slot in pairs if slot.fixed or _fits(field, slot, memory)}
    # Fractions in a column of whole numbers, while another header changes too: they may have swapped.
    swapped = [f for f, slot in renames.items() if slot.type.kind == "integer" and not slot.fixed and _has_fractions(f)]
    return {} if swapped and len(renames) > 1 else renames


def _may_replace(field: Field, slot: Slot, memory: Memory) -> bool:
    """One period never takes another's column."""
    column = memory.columns.get(slot.name)
    return not (field.is_period and (column.is_period if column else is_period(slot.name)))


def _fits(field: Field, slot: Slot, memory: Memory | None) -> bool:
    tally = field.subject.tally
    but_for_strays = replace(tally, words=0) if tally.words <= tally.cells / 20 else tally
    kind, stored = natural_kind(replace(field.subject, tally=but_for_strays)), slot.type.kind
    if "empty" in (kind, stored) or kind == stored or {kind, stored} <= {*NUMBERS} or {kind, stored} <= {*MOMENTS}:
        return True
    if stored == "text":
        return memory is None or (kind in NUMBERS and slot.name in memory.columns and memory.columns[slot.name].is_code)
    return stored == "integer" and is_code(field)


def is_code(field: Field) -> bool:
    tally = field.subject.tally
    return bool(tally.samples) and not tally.words and all(cell.strip('="').isdigit() for cell in tally.samples)


def _has_fractions(field: Field) -> bool:
    return any(isinstance(form, NumberForm) and form.proves and form.mark for form in field.subject.tally.forms)


def _headers(fields: Sequence[Field]) -> str:
    return ", ".join(quoted(field.header or "", 30) for field in fields[:5]) + ", …" * (len(fields) > 5)
