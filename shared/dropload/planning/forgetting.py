"""What a load taught its feed goes when it is undone, unless another load bears it out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from dropload.loads import Load
from dropload.memory import Habit, Memory


def forget(undone: Load, memory: Memory, others: Sequence[Load]) -> tuple[Memory, list[Load]]:
    """`others` are the feed's loads that still count, oldest first. Returns those that inherit something, too."""
    if not others:
        return memory.without(memory.lessons).with_habit(Habit()), []
    orphans, heirs = set(undone.facts.taught), {}
    for other in others:
        if borne_out := orphans & other.facts.lessons:
            orphans -= borne_out
            heirs[other.id] = replace(other, facts=replace(other.facts, taught=other.facts.taught | borne_out))
    memory, habit = memory.without(orphans), undone.facts.habit_before
    following = next((heirs.get(other.id, other) for other in others if other.id > undone.id), None)
    if habit and following:
        heirs[following.id] = replace(following, facts=replace(following.facts, habit_before=habit))
    elif habit and habit.layout:
        memory = memory.with_habit(habit)
    return memory, list(heirs.values())
