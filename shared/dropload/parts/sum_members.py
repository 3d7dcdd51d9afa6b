"""An archive's members that only repeat or add up others. They are judged as a workbook's sheets are."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from dropload.feeds import Settings
from dropload.parts.part import Part
from dropload.parts.sheet_arithmetic import may_have_sums
from dropload.parts.sheet_names import is_named_as_a_sum
from dropload.parts.sum_sheets import without_sum_sheets


def without_sum_members(parts: Sequence[Part], settings: Settings, is_in_memory: bool) -> tuple[list[Part], list[str]]:
    """The parts that stay, and remarks. Rows that are not in memory are read again only where a sum is likely."""
    tables: dict[tuple[object, ...], list[Part]] = {}
    for part in parts:
        tables.setdefault(_table_of(part), []).append(part)
    left_out: set[Part] = set()
    remarks = []
    for members in tables.values():
        whole = _as_sheets(members)
        if is_in_memory or may_have_sums(whole) or _has_one_named_as_a_sum(members):
            kept, told = without_sum_sheets(whole, settings, noun="member")
            staying = {piece.sheet for piece in kept.pieces}
            left_out |= {part for part in members if _name(part) not in staying}
            remarks += told
    return [part for part in parts if part not in left_out], remarks


def _has_one_named_as_a_sum(members: Sequence[Part]) -> bool:
    """No total shows that `all.csv` has the rows of `overdue.csv`."""
    names = list(map(_name, members))
    return any(is_named_as_a_sum(name, [other]) for name in names for other in (names[0], names[-1]))


def _table_of(part: Part) -> tuple[object, ...]:
    """What the members that load into one table share."""
    outline = part.outline
    is_known_by_name = outline.is_tagged or not outline.headers
    return (outline.name if is_known_by_name else None, outline.width, *sorted(outline.headers))


def _as_sheets(members: Sequence[Part]) -> Part:
    """Each member is one sheet, also a workbook that has several."""
    return replace(members[0], pieces=[piece.on_sheet(_name(part)) for part in members for piece in part.pieces])


def _name(part: Part) -> str:
    assert part.member is not None
    return part.member.name
