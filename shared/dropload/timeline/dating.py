"""Which column is the rows' own date, going by the days that each delivery spans."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date, timedelta

from dropload.loads import Load
from dropload.timeline import kinship

_DAYS_OF_DELAY = {"day": 4, "week": 11, "month": 35, "quarter": 96, "year": 370}  # between a row's date and its file's


def moving_dates(load: Load, others: Sequence[Load]) -> list[str]:
    """The columns that may be the rows' own date, the likeliest first."""
    moving = [name for name in load.facts.spans if _is_near_its_date(load, name) or _moves_on(name, [load, *others])]
    return sorted(moving, key=lambda name: not _is_near_its_date(load, name))


def _is_near_its_date(load: Load, column: str) -> bool:
    if not load.dated:
        return False
    delay = timedelta(_DAYS_OF_DELAY[load.label.grain])
    return load.dated - delay <= load.facts.spans[column][1] <= load.dated + delay


def _moves_on(column: str, loads: Sequence[Load]) -> bool:
    spans = [span for load in kinship.in_order(loads) if (span := _span(load, column))]
    return len(spans) > 1 and spans[-1] != spans[0] and spans[-1][1] >= spans[0][1]


def _span(load: Load, column: str) -> tuple[date, date] | None:
    if load.is_of_format_1 and load.earliest:
        return load.earliest, load.earliest
    return load.facts.spans.get(column)
