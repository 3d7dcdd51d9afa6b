"""A scanned file, and what its feed already has, to a plan. Nothing here touches a database."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from dropload.columns.interpret import interpret
from dropload.errors import Held, quoted
from dropload.names import stem_of, unused
from dropload.planning.known import OWN_COLUMNS, Known, KnownColumn, Slot
from dropload.planning.mapping import Mapping, is_code, map_fields
from dropload.planning.rules import rules_for
from dropload.planning.widening import read_into
from dropload.profile import Drift
from dropload.reading.batches import Output
from dropload.reading.scan import Scan

_MOST_STEMS = 50


@dataclass(frozen=True)
class Plan:
    outputs: list[Output]
    slots: dict[str, Slot]  # the outputs' columns that exist already
    keys: list[Output]  # those of replace_by
    drift: list[Drift]
    known: Known  # once the file is loaded


def make_plan(scan: Scan, table: str, known: Known, slots: Sequence[Slot] | None) -> Plan:
    """`slots` is None where the table does not exist yet."""
    settings, stem = scan.settings, stem_of(scan.path)
    if slots is None or known.table != table:
        known = known.model_copy(
            update={"table": table, "owns_table": slots is None, "columns": {}, "layout": (), "fingerprint": ()}
        )
    slots = [slot for slot in slots or () if slot.name not in OWN_COLUMNS]
    mapping = map_fields(scan, stem, known, slots)
    _check_table_takes(scan, mapping, slots, may_add=known.owns_table or settings.alter_table)

    clues = scan.clues(known.date_orders, known.decimal_marks)
    outputs, taken = [], [slot.name for slot in slots]
    for field in scan.fields:
        if slot := mapping.get(field):
            if slot.generated != "computed":
                reading, target = read_into(field, slot, clues, settings.alter_table)
                outputs.append(Output(slot.name, field, reading, target, list(rules_for(slot, target))))
        elif known.owns_table or settings.alter_table:
            taken.append(unused(field.name, taken) if slots else field.name)
            reading = interpret(field.question, clues)
            outputs.append(Output(taken[-1], field, reading, reading.type))

    existing = {slot.name: slot for slot in mapping.values()}
    drift = _drift(outputs, existing, known) if known.layout else []
    if drift and settings.on_drift == "hold":
        raise Held(
            f"The feed is frozen, and this file changes it: {'; '.join(map(str, drift[:5]))}. "
            'Set on_drift = "adapt" to take it.',
            "on_drift",
        )
    learnt = {
        "columns": known.columns
        | {output.name: _remembered(output, existing.get(output.name), known) for output in outputs},
        "layout": tuple(output.name for output in outputs if output.field.position),
        "fingerprint": known.fingerprint or tuple(output.name for output in outputs),
        "stems": (*(other for other in known.stems if other != stem), stem)[-_MOST_STEMS:],
        "date_orders": tuple(sorted({*known.date_orders, *clues.orders})),
        "decimal_marks": tuple(sorted({*known.decimal_marks, *clues.marks})),
    }
    return Plan(outputs, existing, _keys(outputs, settings.replace_by), drift, known.model_copy(update=learnt))


def _check_table_takes(scan: Scan, mapping: Mapping, slots: Sequence[Slot], may_add: bool) -> None:
    for field in scan.fields:
        slot, header = mapping.get(field), quoted(field.header or field.name)
        if slot and slot.generated == "identity":
            raise Held(
                f"{header} would go into the identity column {quoted(slot.name)}. "
                "Set ignore = true for it, or another name.",
                "columns",
            )
        if not slot and not may_add and field.question.tally.cells:
            raise Held(
                f"The table has no column for {header}. "
                "Set the column's name, or ignore = true for it, or alter_table = true.",
                "alter_table",
            )
    filled = {slot.name for slot in mapping.values()}
    for slot in slots:
        if slot.required and not (slot.has_default or slot.generated or slot.name in filled):
            raise Held(
                f"The table's column {quoted(slot.name)} is NOT NULL, and the file has nothing for it. "
                "Set the name of the file's column that belongs there.",
                "columns",
            )


def _remembered(output: Output, slot: Slot | None, known: Known) -> KnownColumn:
    field, before = output.field, known.columns.get(output.name)
    keeps_header = before is not None and field.header is None
    keys = (
        before.keys
        if before and keeps_header
        else (*(key for key in (before.keys if before else ()) if key != field.key), field.key)
    )
    return KnownColumn(
        type=output.type,
        keys=keys[-20:],
        header=before.header if before and keeps_header else field.header,
        is_period=field.is_period,
        is_code=output.type.kind == "text" and is_code(field),
        is_own=not (slot and slot.fixed),
    )


def _drift(outputs: list[Output], existing: dict[str, Slot], known: Known) -> list[Drift]:
    drift = []
    layout = {output.name: output.field for output in outputs if output.field.position}
    for output in outputs:
        field, slot, before = output.field, existing.get(output.name), known.columns.get(output.name)
        if not slot or (field.position and output.name not in known.layout):
            drift.append(Drift("added", output.name, f"from the header {quoted(field.header or field.name)}"))
        elif before and field.header and before.keys[-1] != field.key:
            drift.append(Drift("renamed", output.name, f"{quoted(before.header or '')} is now {quoted(field.header)}"))
        if slot and slot.type.kind not in ("empty", output.type.kind):
            drift.append(Drift("widened", output.name, f"from {slot.type.kind} to {output.type.kind}"))
    for name in known.layout:
        if name not in layout:
            drift.append(Drift("missing", name, f"the file has no {quoted(known.columns[name].header or name)}"))
    usual = set(known.layout)
    order = zip(
        (name for name in known.layout if name in layout), (name for name in layout if name in usual), strict=True
    )
    return drift + [Drift("moved", now, f"now at position {layout[now].position}") for was, now in order if was != now]


def _keys(outputs: list[Output], replace_by: list[str]) -> list[Output]:
    by_name = {name.casefold(): output for output in outputs for name in (output.field.header or "", output.field.name)}
    by_name |= {output.name.casefold(): output for output in outputs}
    for name in replace_by:
        if name.casefold() not in by_name:
            raise Held(f"replace_by names {quoted(name)}, but the file has no such column.", "replace_by")
    return list(dict.fromkeys(by_name[name.casefold()] for name in replace_by))
