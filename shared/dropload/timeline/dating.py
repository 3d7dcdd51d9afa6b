"""Which column is the rows' own date, going by the days that each delivery spans, and whether a file's is known."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date, timedelta

from dropload.columns.doubts import date_order_question
from dropload.errors import Held
from dropload.labels.name_order import readings_in_doubt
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


def check_date_is_known(load: Load) -> None:
    """A file whose name has a date must not rank by when it landed, among files that rank by theirs.

    It may if its rows have dates of about then, which place them.
    """
    readings = {} if load.dated else readings_in_doubt(load.delivery.path)
    last_days = [last for _, last in load.facts.spans.values()]
    delay = timedelta(_DAYS_OF_DELAY["month"])
    if readings and not any(abs(day - last) <= delay for day in readings.values() for last in last_days):
        days = " or ".join(f"{day.day} {day:%B %Y}" for day in sorted(set(readings.values())))
        question = date_order_question(orders=[order for order in readings if order in ("dmy", "mdy", "ymd")])
        raise Held(f"The date in the file's name may be {days}. Set date_order.", "date_order", question)
