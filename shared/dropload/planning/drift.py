"""How a file differs from its feed's earlier files."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from dropload.errors import quoted
from dropload.memory import Memory
from dropload.profile import Drift
from dropload.slots import Slot
from dropload.typed.outputs import Output


def drift_of(outputs: Sequence[Output], existing: Mapping[str, Slot], memory: Memory) -> list[Drift]:
    if not memory.layout:
        return []
    positions = {output.name: output.field.position for output in outputs if output.field.position}
    drift = [change for output in outputs for change in _changes(output, existing.get(output.name), memory)]
    for name in memory.layout:
        if name not in positions:
            drift.append(Drift("missing", name, f"the file has no {quoted(memory.columns[name].header or name)}"))
    usual = set(memory.layout)
    old_order = [name for name in memory.layout if name in positions]
    new_order = [name for name in positions if name in usual]
    moved = [now for was, now in zip(old_order, new_order, strict=True) if was != now]
    return drift + [Drift("moved", name, f"now at position {positions[name]}") for name in moved]


def _changes(output: Output, slot: Slot | None, memory: Memory) -> Iterator[Drift]:
    field, before = output.field, memory.columns.get(output.name)
    if not slot or (field.position and output.name not in memory.layout):
        header = quoted(field.header or field.name)
        yield Drift("returned" if slot and before else "added", output.name, f"from the header {header}")
    elif before and field.header and before.header != field.header and before.keys and before.keys[-1] != field.key:
        yield Drift("renamed", output.name, f"{quoted(before.header or output.name)} is now {quoted(field.header)}")
    if slot and slot.type.kind not in ("empty", output.type.kind):
        yield Drift("widened", output.name, f"from {slot.type.kind} to {output.type.kind}")
