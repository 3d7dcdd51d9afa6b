"""What a column's `min`, `max`, `allowed` and `pattern` may be set to."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal, InvalidOperation
from typing import Literal

Bound = Decimal | datetime | date | time
Allowed = str | bool | Bound
Family = Literal["number", "date", "time"]

_LARGEST_EXPONENT = 300  # a float has no more


def family_of(bound: Bound) -> Family:
    if isinstance(bound, Decimal):
        return "number"
    return "date" if isinstance(bound, date) else "time"


def as_bound(given: object) -> Bound:
    """Text may spell one, which is how a number keeps more digits than a float has."""
    bound = _spelt_by(given) if isinstance(given, str) else _as_value(given)
    if bound is None:
        raise ValueError("it takes a number, a date such as 2027-01-31, a time such as 17:30:00, or a date with a time")
    return bound


def as_allowed(given: object) -> list[Allowed]:
    entries = list(given) if isinstance(given, list | tuple | set | frozenset) else []
    values = [entry if isinstance(entry, str | bool) else _as_value(entry) for entry in entries]
    if not values or None in values:
        raise ValueError("it takes a list of one or more texts, numbers, dates, times or booleans")
    return [value for value in values if value is not None]


def check_range(low: Bound, high: Bound) -> None:
    if family_of(low) != family_of(high):
        raise ValueError(f"min is a {family_of(low)} and max a {family_of(high)}, so no column can meet both")
    if isinstance(low, date) and isinstance(high, date):
        first = low if isinstance(low, datetime) else datetime.combine(low, time.min)
        last = high if isinstance(high, datetime) else datetime.combine(high, time.max)
        is_empty = (first.tzinfo is None) == (last.tzinfo is None) and first > last
    else:
        is_empty = low > high  # type: ignore[operator]
    if is_empty:
        raise ValueError(f"min, {low}, is above max, {high}")


def for_whole_cell(pattern: str) -> str:
    return rf"\A(?:{pattern})\z"


def check_pattern(pattern: str) -> None:
    """polars runs it, in time that is linear in the cell's length. So it has no backreferences and no look-around."""
    import polars as pl  # only now, since most settings have no pattern

    try:
        for expression in (pattern, for_whole_cell(pattern)):  # `a)|(b` would pass as the second alone
            pl.Series([""]).str.contains(expression)
    except pl.exceptions.PolarsError as error:
        fault = re.search(r"(?m)^error: (.*)", str(error))
        why = fault[1] if fault else "it is too large"
        raise ValueError(f"it takes a regular expression with no look-around and no backreferences ({why})") from None


def _as_value(given: object) -> Bound | None:
    if isinstance(given, int | float | Decimal) and not isinstance(given, bool):
        number = Decimal(str(given))  # 0.1 as it was written, not as the float that is nearest to it
        return number if number.is_finite() and abs(number.adjusted()) <= _LARGEST_EXPONENT else None
    if isinstance(given, time):
        return None if given.tzinfo else given
    return given if isinstance(given, date) else None


def _spelt_by(text: str) -> Bound | None:
    """`12,50` is no time, although Python would read it as one."""
    readers = [Decimal, date.fromisoformat, datetime.fromisoformat, *([time.fromisoformat] if ":" in text else [])]
    for read in readers:
        with suppress(ValueError, InvalidOperation):
            return _as_value(read(text))  # type: ignore[operator]
    return None
