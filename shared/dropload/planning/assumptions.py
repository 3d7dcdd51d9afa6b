"""What a feed has proved outranks a coincidence, also when the proof comes later."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from dropload.column_types import NUMBERS
from dropload.loads import Load
from dropload.memory import Lesson, Memory
from dropload.recipe import Recipe
from dropload.typed.outputs import Output

_SPELLINGS = ("date_order", "decimal_mark")


def assumed_for(outputs: Iterable[Output]) -> frozenset[Lesson]:
    readings = (output.interpretation for output in outputs)
    return frozenset(
        Lesson("decimal_mark" if reading.type.kind in NUMBERS else "date_order", reading.choice)
        for reading in readings
        if reading.is_assumed and reading.choice
    )


def refutation_of(load: Load, memories: Sequence[Memory]) -> Lesson | None:
    """The proof that the load was misread. `memories` are those of its file's tables, its own first."""
    for assumed in sorted(load.facts.assumed):
        proofs = ([lesson for lesson in memory.lessons if lesson.kind == assumed.kind] for memory in memories)
        proved = next(filter(None, proofs), [])
        if len(proved) == 1 and assumed not in proved:
            return proved[0]
    return None


def beyond_doubt(recipe: Recipe) -> Recipe:
    """Only its date order and its decimal mark, where all files agree on one."""
    orders, marks = (found if len(found) == 1 else () for found in (recipe.date_orders, recipe.decimal_marks))
    return Recipe(date_orders=orders, decimal_marks=marks)


def credited(memory: Memory, loads: Sequence[Load]) -> tuple[Memory, list[Load]]:
    """Each spelling that no load has taught goes to the first that bears it out, or is forgotten. Gives those loads."""
    taught = {lesson for load in loads for lesson in load.facts.taught}
    orphans, teachers = {lesson for lesson in memory.lessons if lesson.kind in _SPELLINGS} - taught, []
    for load in loads:
        if borne_out := orphans & load.facts.lessons:
            orphans -= borne_out
            teachers.append(replace(load, facts=replace(load.facts, taught=load.facts.taught | borne_out)))
    return memory.without(orphans), teachers
