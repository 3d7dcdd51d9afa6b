"""Spellings of dates and times."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Literal

from dropload.spelling.clocks import Clock, split_clock
from dropload.spelling.patterns import GAPS, any_of, literal
from dropload.spelling.years import Era, era_of, full_year, lead_of, years_pattern

_MONTH_NAMES = (
    "january jan januar jänner janvier janv enero ene gennaio januari janeiro",
    "february feb februar février févr febrero febbraio februari fevereiro fev",
    "march mar märz mär mrz mars marzo maart mrt março",
    "april apr avril avr abril abr aprile",
    "may mai mayo maggio mei maio",
    "june jun juni juin junio giugno junho",
    "july jul juli juillet juil julio luglio julho",
    "august aug août agosto ago augustus",
    "september sep sept septembre septiembre settembre setembro",
    "october oct oktober okt octobre octubre ottobre outubro",
    "november nov novembre noviembre novembro",
    "december dec dezember dez décembre déc diciembre dic dicembre dezembro",
)
MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
MONTH_NAME = any_of(sorted(MONTHS, key=len, reverse=True))
WEEKDAY = "(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? "
ORDINAL = "(?:st|nd|rd|th|er)"

_DAY = rf"(?P<d>\d\d?)(?P<th>{ORDINAL})?"
_NAME = rf"(?P<name>{MONTH_NAME})\.?"
_YEAR = r"(?P<y>\d{4}|\d\d)"
_SHAPES = (
    r"(?P<y>\d{4})([-/]|\. ?)(?P<m>\d\d?)\2(?P<d>\d\d?)",
    r"(?P<a>\d\d?)([-/]|\. ?)(?P<b>\d\d?)\2(?P<y>\d{4})",
    r"(?P<a>\d\d?)([-/])(?P<b>\d\d?)\2(?P<y>\d\d)",
    r"(?P<a>\d\d)\.(?P<b>\d\d)\.(?P<y>\d\d)",  # two digits each: 1.2.10 is a version
    r"(?P<y>\d{4})[年년] ?(?P<m>\d\d?)[月월] ?(?P<d>\d\d?)[日일]",
    rf"(?P<weekday>{WEEKDAY})?{_DAY}(?: de |\.? ?|[-/]){_NAME}(?: de |,? ?|[-/]){_YEAR}",
    rf"(?P<weekday>{WEEKDAY})?{_NAME}(?: +|[-/]){_DAY}(?:,? |[-/,]){_YEAR}",
    rf"(?P<y>\d{{4}})[- /]{_NAME}[- /](?P<d>\d\d?)",
)
_DATES = [re.compile(shape.replace(r"\d", "[0-9]"), re.IGNORECASE) for shape in _SHAPES]
_COMPACT = re.compile("(?P<y>(?:19|20)[0-9]{2})(?P<m>[0-9]{2})(?P<d>[0-9]{2})")
# As C, Java and Unix write it: Tue May 26 18:06:28 UTC 2026
YEAR_LAST = r"^([A-Za-z ]+ [0-9]{1,2})( [0-9]{1,2}:[0-9]{2}:[0-9]{2}(?: [-+A-Z0-9:]+)?)( [0-9]{4})$"

Order = Literal["dmy", "mdy", "open", "either"]


@dataclass(frozen=True)
class DateForm:
    pieces: tuple[str, ...] = ()  # literal text, and the parts named in _SHAPES with a % in front
    clock: Clock | None = None
    order: Order | None = None  # None: the spelling itself fixes it
    era: Era = "usual"
    is_swappable: bool = False  # 2026-03-04, whose day could be a month
    is_year_last: bool = False  # after the time
    is_wrapped: bool = False  # ="2026-03-14"
    has_odd_spaces: bool = False  # no-break ones, as some locales write them

    @property
    def kind(self) -> Literal["date", "time", "timestamp", "timestamp_offset"]:
        if not self.clock:
            return "date"
        if not self.pieces:
            return "time"
        return "timestamp_offset" if self.clock.has_zone else "timestamp"

    @property
    def proves(self) -> str | None:
        return self.order if self.order in ("dmy", "mdy") else None

    @property
    def is_wordy(self) -> bool:
        return "%name" in self.pieces

    @property
    def is_compact(self) -> bool:
        return self.pieces == ("%Y", "%m", "%d")

    @property
    def is_iso(self) -> bool:
        return self.pieces == ("%Y", "-", "%m", "-", "%d")

    @property
    def has_short_year(self) -> bool:
        return "%y" in self.pieces

    @cached_property
    def pattern(self) -> str:
        """Takes real days only, and none that would prove more about the order or the era than this form does."""
        clock = self.clock.pattern if self.clock else ""
        if self.is_year_last:
            *day, gap, year = self.pieces
            pattern = self._date_pattern([*day, "%clock", gap, year], clock)
        else:
            pattern = self._date_pattern(self.pieces) + clock
        if self.has_odd_spaces:
            pattern = re.sub(r"\\x20| ", f"[{GAPS}]", pattern)
        return f'="{pattern}"' if self.is_wrapped else pattern

    def format(self, order: str) -> str:
        """For strptime, once the zone, weekday and ordinal are cut and a month's name is ~its number~."""
        first, second, year = {"dmy": "%d %m %y", "mdy": "%m %d %y", "ymd": "%y %m %d"}[order].split()
        parts = {"%a": first, "%b": second, "%name": "~%m~", "%weekday": "", "%th": ""}
        if self.order:
            parts["%y"] = year
        text = [parts.get(piece, piece if piece[0] == "%" else piece.lower()) for piece in self.pieces]
        return "".join(text) + (self.clock.format if self.clock else "")

    def _date_pattern(self, pieces: Sequence[str], clock: str = "") -> str:
        if not pieces:
            return ""
        calendar = (_ANY_PART | {"%clock": clock} | parts for parts in self._calendar())
        return any_of("".join(parts.get(piece) or literal(piece) for piece in pieces) for parts in calendar)

    def _calendar(self) -> Iterator[dict[str, str]]:
        """Sets of days, months and years in which every combination is a real date."""
        zero = "0" if self.is_compact else "0?"
        for days, months in self._spans():
            is_leap_day = (list(days), list(months)) == ([29], [2])
            years = years_pattern(self.era, 2 if self.has_short_year else 4, is_leap_day)
            if not years:
                continue
            day, month = _numbers(days, zero), _numbers(months, zero)
            names = any_of(name for name, number in MONTHS.items() if number in months)
            first, second = (month, day) if self.order == "mdy" else (day, month)
            yield {
                "%d": day,
                "%m": month,
                "%name": f"(?i:{names})",
                "%a": first,
                "%b": second,
                "%Y": years,
                "%y": years,
            }

    def _spans(self) -> Sequence[tuple[Sequence[int], Sequence[int]]]:
        if self.order == "either":
            return [([month], [month]) for month in _ALL_MONTHS]
        return [(_ALL_MONTHS, _ALL_MONTHS)] if self.order == "open" or self.is_swappable else _REAL_DAYS


_ALL_MONTHS = range(1, 13)
_REAL_DAYS: list[tuple[Sequence[int], Sequence[int]]] = [
    (range(1, 29), _ALL_MONTHS),
    (range(29, 31), [1, *range(3, 13)]),
    ([31], [1, 3, 5, 7, 8, 10, 12]),
    ([29], [2]),
]
_ANY_PART = {"%weekday": f"(?i:{WEEKDAY})", "%th": f"(?i:{ORDINAL})"}


def date_form(cell: str, is_wrapped: bool = False) -> DateForm | None:
    """`is_wrapped` says that the cell stood in ="…"."""
    if not cell.isascii() and (spaced := re.sub(f"[{GAPS}]", " ", cell)) != cell:
        form = date_form(spaced, is_wrapped)
        return form and replace(form, has_odd_spaces=True)
    in_order = re.sub(YEAR_LAST, r"\1\3\2", cell)
    day, clock = split_clock(in_order) or (cell, None)
    if not day:
        return None if is_wrapped or not clock else DateForm(clock=clock)
    return _with_date(day, DateForm(clock=clock, is_year_last=in_order != cell, is_wrapped=is_wrapped))


def possible_days(cell: str) -> dict[str, date]:
    """The day that the cell starts with, under each order in which it is a real one."""
    return next((_days_by_order(found) for shape in _DATES if (found := shape.match(cell))), {})


def days_in(text: str) -> Iterator[dict[str, date]]:
    """The possible days of each date written somewhere in a title or a path."""
    text = re.sub(r"(?<![0-9])((?:19|20)[0-9]{2})[_ ]?([01][0-9])[_ ]?([0-3][0-9])(?![0-9])", r"\1-\2-\3", text)
    for shape in _DATES:
        for found in shape.finditer(text):
            if not text[found.start() - 1 : found.start()].isdigit() and not text[found.end() :][:1].isdigit():
                yield _days_by_order(found)


def _with_date(text: str, form: DateForm) -> DateForm | None:
    found = _whole_date(text, may_be_compact=form.is_wrapped or form.clock is not None)
    if not found:
        return None
    era = era_of(found["y"])
    days = _days_by_order(found, lead_of(era))
    order = _order_of(days)
    if not order and "fixed" not in days:
        return None
    pieces, end = [], 0
    for part in sorted((name for name, value in found.groupdict().items() if value), key=found.start):
        pieces += [text[end : found.start(part)], "%Y" if len(found[part]) == 4 and part == "y" else f"%{part}"]
        end = found.end(part)
    form = replace(form, pieces=tuple(filter(None, [*pieces, text[end:]])), order=order, era=era)
    return replace(form, is_swappable=form.is_iso and days["fixed"].day in _ALL_MONTHS)


def _whole_date(text: str, may_be_compact: bool) -> re.Match[str] | None:
    """20260114 alone is a number's form, since it may be an id."""
    if text.endswith(".") and text.count(".") == 3:  # 2026.04.19. and 19. 4. 2026.
        text = text[:-1]
    shapes = [*_DATES, _COMPACT] if may_be_compact else _DATES
    return next(filter(None, (shape.fullmatch(text) for shape in shapes)), None)


def _order_of(days: dict[str, date]) -> Order | None:
    if "dmy" in days and "mdy" in days:
        return "either" if days["dmy"] == days["mdy"] else "open"
    if "mdy" in days:
        return "mdy"
    return "dmy" if "dmy" in days else None


def _days_by_order(found: re.Match[str], lead: int = 0) -> dict[str, date]:
    parts = found.groupdict()
    year = parts["y"]
    if "a" not in parts:
        month = MONTHS.get(parts["name"].lower(), 0) if "name" in parts else int(parts["m"])
        options = {"fixed": (year, month, int(parts["d"]))}
    else:
        first, second = int(parts["a"]), int(parts["b"])
        options = {"dmy": (year, second, first), "mdy": (year, first, second)}
        if len(year) == len(parts["a"]) == 2:
            options["ymd"] = (parts["a"], second, int(year))
    days = {}
    for order, (written, month, day) in options.items():
        full = int(written) - lead if len(written) == 4 else full_year(int(written))
        with suppress(ValueError):
            days[order] = date(full if full >= 1000 or full == 1 else 0, month, day)
    return days


def _numbers(values: Iterable[int], zero: str) -> str:
    return any_of(f"{zero}{n}" if n < 10 else str(n) for n in values)
