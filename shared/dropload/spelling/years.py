"""The years that a date's form keeps apart, so that one doubtful year in a million rows is seen."""

from __future__ import annotations

from calendar import isleap
from functools import cache
from typing import Literal

from dropload.spelling.patterns import one_of_digits

Era = Literal["usual", "buddhist", "hijri", "outermost", "before the turn", "after the turn"]

LAST_SHORT_YEAR = 2049  # as SQL Server reads two-digit years
BUDDHIST_LEAD = 543  # Thailand's 2569 is 2026

_LONG_YEARS: dict[Era, range | tuple[int, ...]] = {
    "buddhist": range(2501, 2599),  # 2500 and 2599 are ways to say "never"
    "hijri": range(1390, 1460),  # by the sun in Iran, by the moon in Arabia
    "outermost": (1, 9999),
}
# Two-digit years turn from 2049 to 1950. 99 is a way to say "never".
_SHORT_YEARS: dict[Era, range | tuple[int, ...]] = {"before the turn": range(35, 50), "after the turn": range(50, 99)}


def full_year(two_digits: int) -> int:
    return LAST_SHORT_YEAR - (LAST_SHORT_YEAR - two_digits) % 100


def era_of(year: str) -> Era:
    eras = _LONG_YEARS if len(year) == 4 else _SHORT_YEARS
    return next((era for era, years in eras.items() if int(year) in years), "usual")


def lead_of(era: Era) -> int:
    """By how many years it is ahead, where it has the same months and leap days."""
    return BUDDHIST_LEAD if era == "buddhist" else 0


@cache
def years_pattern(era: Era, digits: int, only_leap_years: bool) -> str | None:
    """None where there is no such year."""
    eras, all_years = (_LONG_YEARS, range(1000, 10_000)) if digits == 4 else (_SHORT_YEARS, range(100))
    years = eras.get(era) or set(all_years).difference(*eras.values())
    if only_leap_years:
        years = {year for year in years if isleap(year - lead_of(era))}
    return one_of_digits(tuple(str(year).zfill(digits) for year in years)) if years else None
