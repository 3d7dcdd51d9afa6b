"""Days, weeks, months, quarters and years, wherever they stand in a name, a title or a header."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

from dropload.spelling.dates import MONTHS, ORDINAL, possible_days
from dropload.spelling.patterns import any_of
from dropload.spelling.years import full_year

Grain = Literal["day", "week", "month", "quarter", "year"]
GRAINS: tuple[Grain, ...] = ("day", "week", "month", "quarter", "year")  # the finest first

_FIRST_YEAR, _YEARS_AHEAD = 1990, 5
_MORE_MONTH_NAMES = (
    "jaenner jän styczeń stycznia tammikuu",
    "fevrier fevr fév luty lutego helmikuu",
    "maerz marz marts marzec marca maaliskuu",
    "kwiecień kwietnia huhtikuu",
    "maj maja toukokuu",
    "czerwiec czerwca kesäkuu",
    "juill lipiec lipca heinäkuu",
    "aout aoû augusti sierpień sierpnia elokuu",
    "setiembre wrzesień września syyskuu",
    "październik października lokakuu",
    "listopad listopada marraskuu",
    "decembre desember grudzień grudnia joulukuu",
)
MONTH_WORDS = MONTHS | {name: n for n, names in enumerate(_MORE_MONTH_NAMES, 1) for name in names.split()}

_NAME = rf"(?<![^\W\d_])(?P<name>{any_of(sorted(MONTH_WORDS, key=len, reverse=True))})(?![^\W\d_])\.?"
_START = r"(?<![^\W_])"
_NO_CODE = r"(?<!\d)(?<!(?<![^\W\d_])[^\W\d_])(?<!(?<![^\W\d_])[^\W\d_]{2})"  # S2019 is a code, budget2019 is not
_FISCAL = rf"{_START}(?:FY|CY|GJ) ?"
_Y = r"(?P<y>(?:19|20)\d\d)"
_YEAR = rf"(?:{_FISCAL}|{_NO_CODE}){_Y}"
_ANY_YEAR = r"(?P<y>(?:19|20)?\d\d)"
_DAY = rf"(?P<d>\d\d?){ORDINAL}?"
_MONTH = r"(?P<m>0[1-9]|1[0-2])"
_GAP = r"(?: del? |[-_/.,' ]{0,2})"
_WEEK = r"(?:W|KW|CW|wk|week|woche|semaine|semana|settimana|vecka|uge)[-_. ]?(?P<w>\d\d?)"
QUARTER = r"(?:Q|qtr|quarter|quartal|trimestre|trim|kwartaal|kvartal|T)[-_. ]?(?P<q>[1-4])"
NTH_QUARTER = r"(?P<q>[1-4])(?:st|nd|rd|th|er|e|\.|º|°)? ?(?:Q|qtr|quarter|quartal|trimestre|trim|kwartaal|kvartal|T)"


@dataclass(frozen=True)
class Period:
    first_day: date
    grain: Grain = "day"

    def is_within(self, other: Period) -> bool:
        """Whether it is a finer part of the other."""
        is_finer = GRAINS.index(self.grain) < GRAINS.index(other.grain)
        return is_finer and _first_day(self.first_day, other.grain) == other.first_day


@dataclass(frozen=True)
class Mention:
    """A period in a text."""

    grain: Grain
    readings: Mapping[str, date]  # its first day under each date order, or "fixed"
    spans_two_years: bool = False  # 2026/27
    start: int = 0
    end: int = 0

    @property
    def year(self) -> int:
        return max(self.readings.values()).year

    @property
    def precedence(self) -> tuple[int, date]:
        """Highest for the latest of the finest."""
        return -GRAINS.index(self.grain), max(self.readings.values())

    def period(self, order: str | None = None) -> Period | None:
        """None where it can be read in two ways."""
        days = set(self.readings.values())
        if len(days) == 1:
            return Period(days.pop(), self.grain)
        day = self.readings.get(order or "")
        # 26-01-14 is hardly of 2014, even from a vendor whose rows have the day first.
        return Period(day) if day and self.readings.get("ymd", day) <= day else None


def is_plausible_year(year: int) -> bool:
    return _FIRST_YEAR <= year <= date.today().year + _YEARS_AHEAD


def mentions_in(text: str) -> list[Mention]:
    """From left to right. Each piece of the text counts once, for the finest period that it can be part of."""
    mentions: list[Mention] = []
    if not any(map(str.isdigit, text)):
        return mentions
    for pattern, read in _SPELLINGS:
        at = 0
        while found := pattern.search(text, at):
            at = found.start() + 1
            if mention := _read(found, read):
                mentions.append(replace(mention, start=found.start(), end=found.end()))
                text = blanked(text, *found.span())
    return sorted(mentions, key=lambda mention: mention.start)


def order_shown(mentions: Iterable[Mention]) -> str | None:
    """A day such as 31/01/2026 shows how those beside it are written."""
    shown = {order for mention in mentions if len(mention.readings) == 1 for order in mention.readings} & {"dmy", "mdy"}
    return min(shown) if len(shown) == 1 else None


def blanked(text: str, start: int, end: int) -> str:
    """With a stretch taken out, so that the rest keeps its places and no pattern runs across the gap."""
    return text[:start] + "\0" * (end - start) + text[end:]


def _read(found: re.Match[str], read: Callable[[re.Match[str]], Mention]) -> Mention | None:
    try:
        mention = read(found)
    except (ValueError, KeyError):  # no such day, week or month
        return None
    is_spelt_out = mention.grain == "day" and len(found["y"]) == len("2026") and not found[0].isdigit()
    readings = {order: day for order, day in mention.readings.items() if is_spelt_out or is_plausible_year(day.year)}
    return replace(mention, readings=readings) if readings else None


def _first_day(day: date, grain: Grain) -> date:
    if grain == "week":
        return date.fromisocalendar(*day.isocalendar()[:2], 1)
    months = {"month": 1, "quarter": 3, "year": 12}[grain]
    return date(day.year, day.month - (day.month - 1) % months, 1)


def _year_of(found: re.Match[str]) -> int:
    return int(found["y"]) if len(found["y"]) > len("26") else full_year(int(found["y"]))


def _month_of(found: re.Match[str]) -> int:
    return MONTH_WORDS[found["name"].lower()] if "name" in found.groupdict() else int(found["m"])


def _day(found: re.Match[str]) -> Mention:
    return Mention("day", {"fixed": date(_year_of(found), _month_of(found), int(found["d"]))})


def _day_in_any_order(found: re.Match[str]) -> Mention:
    days = possible_days(f"{found['a']}-{found['b']}-{found['y']}")
    may_start_with_year = found["gap"] in ("-", "_")
    return Mention("day", {order: day for order, day in days.items() if order != "ymd" or may_start_with_year})


def _week(found: re.Match[str]) -> Mention:
    return Mention("week", {"fixed": date.fromisocalendar(_year_of(found), int(found["w"]), 1)})


def _month(found: re.Match[str]) -> Mention:
    return Mention("month", {"fixed": date(_year_of(found), _month_of(found), 1)})


def _quarter(found: re.Match[str]) -> Mention:
    return Mention("quarter", {"fixed": date(_year_of(found), 3 * int(found["q"]) - 2, 1)})


def _year(found: re.Match[str]) -> Mention:
    return Mention("year", {"fixed": date(_year_of(found), 1, 1)})


def _two_years(found: re.Match[str]) -> Mention:
    is_next = (_year_of(found) + 1) % 100 == int(found["next"])
    return replace(_year(found), spans_two_years=True) if is_next else Mention("year", {})


_SPELLINGS = [
    (re.compile(pattern, re.IGNORECASE), read)
    for pattern, read in (
        (rf"(?<!\d){_Y}(?P<gap>[-/.])(?P<m>\d\d?)(?P=gap)(?P<d>\d\d?)(?!\d)", _day),
        (rf"(?<!\d){_Y}(?P<gap>[_ ]?)(?P<m>\d\d)(?P=gap)(?P<d>\d\d)(?=(?:\d{{4}}|\d{{6}}|\d{{9}})?(?!\d))", _day),
        (rf"(?<!\d){_Y}[年년] ?(?P<m>\d\d?)[月월] ?(?P<d>\d\d?)[日일]", _day),
        (rf"(?<!\d)(?P<a>\d\d?)(?P<gap>[-/]|\. ?)(?P<b>\d\d?)(?P=gap){_Y}(?!\d)", _day_in_any_order),
        (rf"(?<!\d)(?P<a>\d\d)(?P<gap>[_ ]?)(?P<b>\d\d)(?P=gap){_Y}(?!\d)", _day_in_any_order),
        (r"(?<!\d)(?P<a>\d\d?)(?P<gap>/)(?P<b>\d\d?)/(?P<y>\d\d)(?!\d)", _day_in_any_order),
        (r"(?<!\d)(?P<a>\d\d)(?P<gap>[-_.])(?P<b>\d\d)(?P=gap)(?P<y>\d\d)(?!\d)", _day_in_any_order),
        (rf"(?<!\d){_Y}(?P<gap>[-_/ ]){_NAME}(?P=gap)(?P<d>\d\d)(?!\d)", _day),
        (rf"{_NO_CODE}{_DAY}{_GAP}{_NAME}{_GAP}{_ANY_YEAR}(?!\d)", _day),
        (rf"{_NAME}{_GAP}{_DAY}[-_/, ]{{1,2}}{_Y}(?!\d)", _day),
        (rf"{_YEAR}{_GAP}{_WEEK}(?!\d)", _week),
        (rf"{_START}{_WEEK}[-_/., ]{{1,2}}{_Y}(?!\d)", _week),
        (rf"{_NAME}{_GAP}{_Y}(?!\d)", _month),
        (rf"{_YEAR}{_GAP}{_NAME}", _month),
        (rf"{_YEAR}[-_/. ]?M?{_MONTH}(?!\d)", _month),
        (rf"{_START}{_MONTH}[-_/.]{_Y}(?!\d)", _month),
        (rf"{_NAME}[-']?(?P<y>\d\d)(?!\d)", _month),
        (rf"{_YEAR}{_GAP}{QUARTER}(?!\d)", _quarter),
        (rf"{_START}{QUARTER}{_GAP}(?:FY ?)?{_Y}(?!\d)", _quarter),
        (rf"{_START}{NTH_QUARTER}{_GAP}{_Y}(?!\d)", _quarter),
        (rf"{_START}Q(?P<q>[1-4])[-' ](?:FY)?(?P<y>\d\d)(?!\d)", _quarter),
        (rf"{_YEAR}[-–_/](?:19|20)?(?P<next>\d\d)(?!\d)", _two_years),
        (rf"{_FISCAL}(?P<y>\d\d)[-–_/](?P<next>\d\d)(?!\d)", _two_years),
        (rf"(?<!\d[.,]){_YEAR}(?![^\W_]|[.,]\d)", _year),
        (rf"{_FISCAL}(?P<y>\d\d)(?!\d)", _year),
    )
]
