"""Which column each of a file's fields goes into: by name, then by evidence, then by position."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import polars as pl

from dropload.column_types import MOMENTS, NUMBERS, ColumnType
from dropload.columns.convert import values
from dropload.columns.interpret import interpret, natural_kind
from dropload.columns.periods import is_period
from dropload.errors import Held, quoted
from dropload.memory import Memory
from dropload.planning.by_name import Mapping, by_name
from dropload.planning.likeness import Likeness, Side, likeness
from dropload.questions import Answer, toss_up
from dropload.slots import Slot
from dropload.spelling import NumberForm
from dropload.typed.fields import Field
from dropload.typed.shaping import Shape

StoredValues = Callable[[str], Sequence[object]]  # some of a column's latest values, none of them null

_SETTLE = 'Set map_by = "name" or "position", or name the columns in feeds.toml.'
_STRAY_SHARE = 0.05  # of words, up to which a column is still one of numbers or dates
_MOST_PAIRS = 2500  # of new headers and missing columns; of more, only those in one place are compared


def map_fields(shape: Shape, memory: Memory, slots: Sequence[Slot], stored_values: StoredValues) -> Mapping:
    map_by = shape.settings.map_by
    own = [field for field in shape.fields if field.position]
    nameable = [field for field in shape.fields if shape.has_header or field.is_pinned or not field.position]
    named = by_name(nameable, memory, slots, with_aliases=map_by != "name")
    usual = _usual(slots, memory, named, len(own), is_forced=map_by == "position")
    if map_by == "name" or not (usual or shape.has_header):
        return named if shape.has_header else by_name(shape.fields, memory, slots)
    if map_by == "position" and usual:
        kept = {field: slot for field, slot in named.items() if field.is_pinned or not field.position}
        return {field: slot for field, slot in zip(own, usual, strict=False) if slot not in kept.values()} | kept
    if not shape.has_header:
        return _without_header(own, usual) | named
    is_json_again = not (shape.part.recipe.has_places or memory.recipe.has_places)  # where any key may be missing
    if is_json_again or all(field in named for field in own):
        return named
    return named | _Renaming(shape, memory, slots, named, usual).renames(stored_values)


def _usual(slots: Sequence[Slot], memory: Memory, named: Mapping, count: int, is_forced: bool) -> list[Slot]:
    """The columns in the order in which a file is expected to have them."""
    by_their_names = {slot.name: slot for slot in slots}
    latest = [by_their_names[name] for name in memory.layout if name in by_their_names]
    if memory.owns_table or (len(latest) == count and not is_forced):
        return latest
    return _writable(slots, named, count)


class _Renaming:
    """A file's new headers, and the columns that it lacks."""

    def __init__(self, shape: Shape, memory: Memory, slots: Sequence[Slot], named: Mapping, usual: list[Slot]) -> None:
        self._shape, self._memory, self._slots, self._named, self._usual = shape, memory, slots, named, usual
        self._own = [field for field in shape.fields if field.position]
        self._new = [field for field in self._own if field not in named and not field.is_pinned]
        filled = {slot.name for slot in named.values()}
        candidates = usual if memory.owns_table else [slot for slot in slots if not slot.generated]
        self._missing = [slot for slot in candidates if slot.name not in filled]

    def renames(self, stored_values: StoredValues) -> Mapping:
        self._refuse_a_row_of_data()
        pairs = self._likenesses(stored_values)
        renames = _best_supported(pairs)
        if not self._shape.part.recipe.has_places:
            return renames
        renames |= self._in_place(pairs, renames)
        self._refuse_doubt(pairs, renames)
        return renames

    def _likenesses(self, stored_values: StoredValues) -> dict[tuple[Field, Slot], Likeness]:
        pairs = [(field, slot) for field in self._new for slot in self._missing]
        if len(pairs) > _MOST_PAIRS:
            places = set(zip(self._own, self._usual, strict=False))
            pairs = [pair for pair in pairs if pair in places]
        pairs = [(field, slot) for field, slot in pairs if self._could_hold(field, slot)]
        fields = {field: _side_of_field(field, self._shape) for field in {field for field, _ in pairs}}
        columns = {slot: self._side_of_column(slot, stored_values) for slot in {slot for _, slot in pairs}}
        names = [slot.name for slot in self._slots]
        return {
            (field, slot): likeness(fields[field], columns[slot], [name for name in names if name != slot.name])
            for field, slot in pairs
        }

    def _could_hold(self, field: Field, slot: Slot) -> bool:
        """A table of the user's own says what a column takes, and rejects the rest."""
        is_inside = (field.header or "").casefold().startswith(f"{slot.name.casefold()}.")  # ship.city is not ship
        if is_inside or not _may_replace(field, slot, self._memory):
            return False
        return slot.fixed or _fits(field, slot, self._memory)

    def _side_of_column(self, slot: Slot, stored_values: StoredValues) -> Side:
        known = self._memory.columns.get(slot.name)
        headers = [slot.name, known.header] if known and known.header else [slot.name]
        if slot.type.kind in NUMBERS:
            return Side(headers, numbers=_as_floats(stored_values(slot.name)))
        if slot.type.kind == "text":
            return Side(headers, texts=[value for value in stored_values(slot.name) if isinstance(value, str)])
        return Side(headers)

    def _in_place(self, pairs: dict[tuple[Field, Slot], Likeness], renames: Mapping) -> Mapping:
        """New headers in the places of missing ones, if nothing speaks against it and no other header has moved."""
        settled = self._named | renames
        places = list(zip(self._own, self._usual, strict=False))
        beyond = self._own[len(self._usual) :]
        has_moved = any(settled.get(field, slot) is not slot for field, slot in places)
        if self._memory.owns_table and (has_moved or any(settled.get(field) in self._usual for field in beyond)):
            return {}
        free = [(field, slot) for field, slot in places if field not in settled and slot not in settled.values()]
        in_place = {field: slot for field, slot in free if (field, slot) in pairs and not pairs[field, slot].objection}
        # Fractions in a column of whole numbers, while another header changes too: they may have swapped.
        may_be_swapped = any(
            slot.type.kind == "integer" and not slot.fixed and _has_fractions(field) for field, slot in in_place.items()
        )
        return {} if may_be_swapped and len(in_place) > 1 else in_place

    def _refuse_a_row_of_data(self) -> None:
        is_all_text = all(slot.type.kind in ("text", "empty") for slot in self._usual)
        is_all_new = len(self._new) == len(self._own) and self._shape.part.recipe.has_places
        if is_all_new and is_all_text and self._memory.layout and self._usual:
            raise Held(
                f"No header is known, so {_headers(self._new)} may be a first row of data. "
                "Set header_rows = 0, or map_by.",
                "map_by",
                toss_up(
                    "Is the first row a header?",
                    Answer("No, the files have no header", {"header_rows": 0}),
                    Answer("Yes, with new names for the same columns", {"map_by": "position"}),
                    Answer("Yes, of new columns", {"map_by": "name"}),
                ),
            )

    def _refuse_doubt(self, pairs: dict[tuple[Field, Slot], Likeness], renames: Mapping) -> None:
        left = [field for field in self._new if field not in renames]
        unfilled = [slot for slot in self._missing if slot not in renames.values()]
        open_pairs = {(f, slot): pairs[f, slot] for f in left for slot in unfilled if (f, slot) in pairs}
        if not self._memory.owns_table:
            return self._refuse_turned_away(open_pairs)
        doubtful = [pair for pair, found in open_pairs.items() if not found.objection]
        turned_away = {field for field, _ in open_pairs}
        unexplained = [field for field in left if field not in turned_away and not field.is_period]
        if not doubtful and unfilled and len(unexplained) >= len(self._own) / 2:  # hardly the same table at all
            doubtful = [(unexplained[0], unfilled[0])]
        if doubtful:
            field, slot = doubtful[0]
            raise Held(
                f"The header {quoted(field.header or '')} is new and column {quoted(slot.name)} is missing, "
                f"but their places or values do not show whether they are the same. {_SETTLE}",
                "map_by",
            )
        return None

    def _refuse_turned_away(self, open_pairs: dict[tuple[Field, Slot], Likeness]) -> None:
        """A table of the user's own gets no new column in place of the one that the field was meant for."""
        for field, slot in zip(self._own, self._usual, strict=False):
            found = open_pairs.get((field, slot))
            if found and found.objection and not self._shape.settings.alter_table:
                raise Held(
                    f"{quoted(field.header or '')} is in the place of column {quoted(slot.name)}, but "
                    f'{found.objection}. If it belongs there, set map_by = "position". If not, set the name of its '
                    "column, or ignore = true for it, or alter_table = true.",
                    "map_by",
                )


def _best_supported(pairs: dict[tuple[Field, Slot], Likeness]) -> Mapping:
    """The pairs in which each side has better evidence for the other than for any rival, wherever they stand."""
    supported = {pair: found.support for pair, found in pairs.items() if found.support}
    best = {}
    for (field, slot), support in supported.items():
        rivals = [other for (f, s), other in supported.items() if (f is field) != (s is slot)]
        if support > max(rivals, default=0):
            best[field] = slot
    return best


def _side_of_field(field: Field, shape: Shape) -> Side:
    headers, cells = [field.header or ""], field.subject.tally.samples
    kind = natural_kind(field.subject)
    if kind not in NUMBERS:
        return Side(headers, texts=cells if kind == "text" else ())
    try:
        interpretation = interpret(field.subject, shape.clues, kind)
    except Held:  # for its decimal mark, which the plan will come to
        return Side(headers)
    numbers = pl.DataFrame({"cell": cells}).select(values(pl.col("cell"), interpretation, ColumnType("float")))
    return Side(headers, numbers=numbers.to_series().drop_nulls().to_list())


def _as_floats(stored: Sequence[object]) -> list[float]:
    """SQLite lets any text into a column of numbers."""
    numbers = pl.Series([str(value) for value in stored], dtype=pl.String).cast(pl.Float64, strict=False)
    return numbers.drop_nulls().to_list()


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


def _may_replace(field: Field, slot: Slot, memory: Memory) -> bool:
    """One period never takes another's column."""
    column = memory.columns.get(slot.name)
    return not (field.is_period and (column.is_period if column else is_period(slot.name)))


def _fits(field: Field, slot: Slot, memory: Memory | None) -> bool:
    tally = field.subject.tally
    but_for_strays = replace(tally, words=0) if tally.words <= tally.cells * _STRAY_SHARE else tally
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
