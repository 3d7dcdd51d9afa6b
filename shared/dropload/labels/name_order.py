"""Whether `clients_03-04-2027.csv` is of March or of April."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from datetime import date, timedelta

from dropload.labels.paths import read_name
from dropload.spelling.periods import order_shown

_ON_ITS_WAY = timedelta(days=10)  # from a file's date to the day on which it lands
_EARLY = timedelta(days=1)  # in another time zone


def readings_in_doubt(path: str) -> Mapping[str, date]:
    """By date order. Empty unless the name can be read in two ways."""
    name = read_name(path, None)
    return name.date.readings if name.date and not name.period else {}


def order_of_names(paths: Iterable[str]) -> str | None:
    return order_shown(name.date for path in paths if (name := read_name(path, None)).date)


def order_by_landing(readings: Mapping[str, date], landed: date) -> str | None:
    near = {day: order for order, day in readings.items() if day - _EARLY <= landed <= day + _ON_ITS_WAY}
    return next(iter(near.values())) if len(near) == 1 else None
