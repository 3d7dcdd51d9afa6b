"""A part, and what its feed already has, to a plan: which field goes into which column, and as what."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from dropload.columns.interpret import interpret
from dropload.conclusions import Policy
from dropload.errors import Held, quoted
from dropload.memory import KnownColumn, Lesson, Memory
from dropload.names import stem_of, unused
from dropload.parts.part import SHEET
from dropload.parts.row_counts import joined_counting
from dropload.planning.drift import drift_of
from dropload.planning.mapping import StoredValues, is_code, map_fields
from dropload.planning.rules import rules_for
from dropload.planning.widening import read_into
from dropload.profile import Drift
from dropload.questions import GIVE_UP, Answer, toss_up
from dropload.slots import FILES_DATE, OWN_TYPES, Slot
from dropload.typed.fields import Field
from dropload.typed.outputs import Output
from dropload.typed.shaping import Shape

_MOST_NAMES = 50  # that a feed remembers, of files and of tables
_MOST_HEADERS = 20  # of one column
_MAY_ALTER = Answer("Let dropload add and widen columns", {"alter_table": True})


@dataclass(frozen=True)
class Plan:
    table: str
    outputs: Sequence[Output]
    slots: Mapping[str, Slot]  # the outputs' columns that exist already
    own_columns: Sequence[str]  # those of dropload's own that the load fills
    drift: Sequence[Drift]
    memory: Memory  # once the part is loaded
    lessons: frozenset[Lesson]  # all that this part teaches, whether the feed knows it already or not
    sheet: str | None  # for `_sheet`, where all rows are of one

    @property
    def names(self) -> dict[str, str]:
        """Its columns, by each name that a setting may give them, in lower case."""
        of_fields = {name: out.name for out in self.outputs for name in (out.field.header or "", out.field.name)}
        of_columns = {output.name: output.name for output in self.outputs}
        return {name.casefold(): column for name, column in (*of_fields.items(), *of_columns.items())}


def make_plan(shape: Shape, table: str, memory: Memory, slots: Sequence[Slot] | None, stored: StoredValues) -> Plan:
    """`slots` is None where the table does not exist yet."""
    settings = shape.settings
    if slots is None or memory.table != table:
        afresh = {"table": table, "owns_table": slots is None, "columns": {}, "layout": (), "policy": Policy()}
        memory = memory.model_copy(update=afresh | {"has_sheets": False, "is_of_format_1": False})
    data_slots = [slot for slot in slots or () if slot.name not in OWN_TYPES]
    may_add = memory.owns_table or settings.alter_table
    mapping = map_fields(shape, memory, data_slots, stored)
    _check_table_takes(shape.fields, mapping, data_slots, may_add)
    outputs = _outputs(shape, mapping, data_slots, may_add)
    existing = {slot.name: slot for slot in mapping.values()}
    drift = drift_of(outputs, existing, memory)
    if drift and settings.on_drift == "hold":
        raise Held(
            f"The feed is frozen, and this file changes it: {'; '.join(map(str, drift[:5]))}. "
            'Set on_drift = "adapt" to take it.',
            "on_drift",
        )
    own_columns = _own_columns(shape, memory, slots or ())
    learnt, alone = (_learnt(before, shape, outputs, existing) for before in (memory, Memory()))
    return Plan(table, outputs, existing, own_columns, drift, learnt, alone.lessons, shape.part.only_sheet)


def _check_table_takes(
    fields: Sequence[Field], mapping: Mapping[Field, Slot], slots: Sequence[Slot], may_add: bool
) -> None:
    for field in fields:
        slot, header = mapping.get(field), quoted(field.header or field.name)
        leave_out = field.subject.answer("Leave that column out", ignore=True)
        if slot and slot.generated == "identity":
            raise Held(
                f"{header} would go into the identity column {quoted(slot.name)}. "
                "Set ignore = true for it, or another name.",
                "columns",
                toss_up(f"{header} would go into an identity column.", leave_out, GIVE_UP),
            )
        if not slot and not may_add and field.subject.tally.cells and not field.is_optional:
            raise Held(
                f"The table has no column for {header}. "
                "Set the column's name, or ignore = true for it, or alter_table = true.",
                "alter_table",
                toss_up(f"The table has no column for {header}.", _MAY_ALTER, leave_out, GIVE_UP),
            )
    filled = {slot.name for slot in mapping.values()}
    for slot in slots:
        fills_itself = slot.has_default or slot.generated
        if slot.required and not fills_itself and slot.name not in filled:
            raise Held(
                f"The table's column {quoted(slot.name)} is NOT NULL, and the file has nothing for it. "
                "Set the name of the file's column that belongs there.",
                "columns",
            )


def _outputs(shape: Shape, mapping: Mapping[Field, Slot], slots: Sequence[Slot], may_add: bool) -> list[Output]:
    outputs, taken = [], [slot.name for slot in slots]
    for field in shape.fields:
        slot = mapping.get(field)
        if slot and slot.generated != "computed":
            interpretation, target = read_into(field, slot, shape.clues, shape.settings.alter_table)
            outputs.append(Output(slot.name, field, interpretation, target, list(rules_for(slot, target))))
        elif not slot and may_add:
            taken.append(unused(field.name, taken) if slots else field.name)
            interpretation = interpret(field.subject, shape.clues)
            outputs.append(Output(taken[-1], field, interpretation, interpretation.type))
    return outputs


def _own_columns(shape: Shape, memory: Memory, slots: Sequence[Slot]) -> list[str]:
    """A table of the user's own gets those that it has columns for."""
    present, part = {slot.name for slot in slots}, shape.part
    has_sheets = part.has_sheets or part.member is not None or (SHEET in present and bool(part.only_sheet))
    has_a_date = shape.label.dated is not None and (FILES_DATE in present or not memory.is_of_format_1)
    wanted = [name for name in OWN_TYPES if {SHEET: has_sheets, FILES_DATE: has_a_date}.get(name, True)]
    return [name for name in wanted if memory.owns_table or name in present]


def _learnt(memory: Memory, shape: Shape, outputs: Sequence[Output], existing: Mapping[str, Slot]) -> Memory:
    part = shape.part
    recipe = replace(
        part.recipe,
        outline=part.outline if shape.has_header or not memory.recipe.outline.headers else memory.recipe.outline,
        counting=joined_counting(memory.recipe.counting, part.recipe.counting),
        has_trailer=shape.has_trailer and part.recipe.record_type is not None,
        date_orders=tuple(sorted({*memory.recipe.date_orders, *shape.clues.file.orders})),
        decimal_marks=tuple(sorted({*memory.recipe.decimal_marks, *shape.clues.file.marks})),
    )
    columns = {out.name: _known_column(out, existing.get(out.name), memory.columns.get(out.name)) for out in outputs}
    stems = [stem_of(name) for name in (shape.path, *([part.member.name] if part.member else []))]
    return memory.model_copy(
        update={
            "columns": memory.columns | columns,
            "layout": tuple(output.name for output in outputs if output.field.position),
            "has_sheets": memory.has_sheets or part.has_sheets,
            "policy": replace(
                memory.policy, period_columns=tuple(out.name for out in outputs if out.field.says_period)
            ),
            "stems": _with_latest(memory.stems, stems, _MOST_NAMES),
            "names": _with_latest(memory.names, sorted(part.names), _MOST_NAMES),
            "recipe": recipe,
        }
    )


def _known_column(output: Output, slot: Slot | None, before: KnownColumn | None) -> KnownColumn:
    field = output.field
    if before and field.header is None:
        keys, header = before.keys, before.header
    else:
        keys, header = _with_latest(before.keys if before else (), [field.key], _MOST_HEADERS), field.header
    return KnownColumn(
        type=output.type,
        keys=keys,
        header=header,
        is_period=field.is_period,
        is_code=output.type.kind == "text" and is_code(field),
        is_stated=field.is_stated,
        is_own=not (slot and slot.fixed),
    )


def _with_latest(texts: Sequence[str], latest: Sequence[str], most: int) -> tuple[str, ...]:
    return (*(text for text in texts if text not in latest), *dict.fromkeys(latest))[-most:]
