"""Spellings of dates and times."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Literal

from dropload.spelling.patterns import GAPS, any_of, literal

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
ZONE = " ?(?:[Zz]|UTC|GMT|[+-](?:0[0-9]|1[0-4])(?::?[0-5][0-9])?)"
LAST_SHORT_YEAR = 2049  # as SQL Server reads two-digit years

_DAY = rf"(?P<d>\d\d?)(?P<th>{ORDINAL})?"
_NAME = rf"(?P<name>{MONTH_NAME})\.?"
_YEAR = r"(?P<y>\d{4}|\d\d)"
_SHAPES = (
    r"(?P<y>\d{4})([-/.])(?P<m>\d\d?)\2(?P<d>\d\d?)",
    r"(?P<a>\d\d?)([-/]|\. ?)(?P<b>\d\d?)\2(?P<y>\d{4})",
    r"(?P<a>\d\d?)([-/])(?P<b>\d\d?)\2(?P<y>\d\d)",
    r"(?P<a>\d\d)\.(?P<b>\d\d)\.(?P<y>\d\d)",  # two digits each: 1.2.10 is a version
    r"(?P<y>\d{4})[年년] ?(?P<m>\d\d?)[月월] ?(?P<d>\d\d?)[日일]",
    rf"(?P<weekday>{WEEKDAY})?{_DAY}(?: de |\.? ?|[-/]){_NAME}(?: de |,? ?|[-/]){_YEAR}",
    rf"(?P<weekday>{WEEKDAY})?{_NAME}(?: +|[-/]){_DAY}(?:,? |[-/,]){_YEAR}",
    rf"(?P<y>\d{{4}})[- /]{_NAME}[- /](?P<d>\d\d?)",
)
_DATES = [re.compile(shape.replace(r"\d", "[0-9]"), re.IGNORECASE) for shape in _SHAPES]
_TIME = re.compile(
    r"(?:(?P<date>.*?[0-9日일])(?P<gap>[T:_]|,? +| at ))??"
    r"(?P<hour>[0-9]{1,2}):[0-5][0-9](?P<seconds>:[0-5][0-9](?:(?P<point>[.,])[0-9]{1,6}0*)?)?"
    rf"(?P<half> ?[AaPp][Mm])?(?P<zone>{ZONE})?"
)
_LEAP_YEAR = "(?:0[48]|[2468][048]|[13579][26])"


@dataclass(frozen=True)
class DateForm:
    kind: Literal["date", "time", "timestamp", "timestamp_offset"]
    pieces: tuple[str, ...] = ()  # literal text, and the parts named in _SHAPES with a % in front
    order: Literal["dmy", "mdy", "open", "either"] | None = None  # None: the spelling itself fixes it
    clock_pattern: str = ""
    clock_format: str = ""
    has_odd_spaces: bool = False  # no-break ones, as some locales write them

    @property
    def proves(self) -> str | None:
        return self.order if self.order in ("dmy", "mdy") else None

    @property
    def is_wordy(self) -> bool:
        return "%name" in self.pieces

    @cached_property
    def pattern(self) -> str:
        """Takes real days only, and none that would prove more about the order than this form does."""
        dates = [self._date_pattern(parts) for parts in self._calendar()] if self.pieces else [""]
        pattern = any_of(dates) + self.clock_pattern
        return re.sub(r"\\x20| ", f"[{GAPS}]", pattern) if self.has_odd_spaces else pattern

    def format(self, order: str) -> str:
        """For strptime, once the zone, weekday and ordinal are cut and a month's name is ~its number~."""
        first, second, year = {"dmy": "%d %m %y", "mdy": "%m %d %y", "ymd": "%y %m %d"}[order].split()
        parts = {"%a": first, "%b": second, "%name": "~%m~", "%weekday": "", "%th": ""}
        if self.order:
            parts["%y"] = year
        text = [parts.get(piece, piece if piece[0] == "%" else piece.lower()) for piece in self.pieces]
        return "".join(text) + self.clock_format

    def _calendar(self) -> Iterator[dict[str, str]]:
        """Sets of days, months and years in which every combination is a real date."""
        if self.order == "either":
            yield from ({"%a": _numbers([n]), "%b": _numbers([n])} for n in range(1, 13))
            return
        spans = [(range(1, 13), range(1, 13))] if self.order == "open" else _REAL_DAYS
        for days, months in spans:
            day, month = _numbers(days), _numbers(months)
            names = any_of(name for name, number in MONTHS.items() if number in months)
            first, second = (month, day) if self.order == "mdy" else (day, month)
            parts = {"%d": day, "%m": month, "%name": f"(?i:{names})", "%a": first, "%b": second}
            if list(months) == [2]:
                parts |= {"%Y": f"(?:[0-9]{{2}}{_LEAP_YEAR}|2000)", "%y": f"(?:00|{_LEAP_YEAR})"}
            yield parts

    def _date_pattern(self, parts: dict[str, str]) -> str:
        parts = _ANY_PART | parts
        return "".join(parts.get(piece) or literal(piece) for piece in self.pieces)


_REAL_DAYS = [
    (range(1, 29), range(1, 13)),
    (range(29, 31), [1, *range(3, 13)]),
    ([31], [1, 3, 5, 7, 8, 10, 12]),
    ([29], [2]),
]
_ANY_PART = {
    "%Y": "(?:[1-9][0-9]{3}|0001)",
    "%y": "[0-9]{2}",
    "%weekday": f"(?i:{WEEKDAY})",
    "%th": f"(?i:{ORDINAL})",
}


def date_form(cell: str) -> DateForm | None:
    if not cell.isascii() and (spaced := re.sub(f"[{GAPS}]", " ", cell)) != cell:
        form = date_form(spaced)
        return form and replace(form, has_odd_spaces=True)
    time = _TIME.fullmatch(cell) if ":" in cell else None
    if not time:
        return _with_date(cell, DateForm("date"))
    if int(time["hour"]) not in (range(1, 13) if time["half"] else range(24)) or (time["zone"] and not time["date"]):
        return None
    pattern, strptime = ("(?:0?[1-9]|1[0-2])", "%I:%M") if time["half"] else ("(?:[01]?[0-9]|2[0-3])", "%H:%M")
    pattern += ":[0-5][0-9]"
    if time["seconds"]:
        # A seventh decimal of a second would be cut, so such values stay text.
        pattern, strptime = (
            pattern + ":[0-5][0-9]" + "[.,][0-9]{1,6}0*" * bool(time["point"]),
            strptime + ":%S" + "%.f" * bool(time["point"]),
        )
    if time["half"]:
        pattern, strptime = pattern + time["half"][:-2] + "[AaPp][Mm]", strptime + time["half"][:-2] + "%p"
    if not time["date"]:
        return DateForm("time", clock_pattern=pattern, clock_format=strptime)
    clock = DateForm(
        "timestamp_offset" if time["zone"] else "timestamp",
        clock_pattern=literal(time["gap"]) + pattern + ZONE * bool(time["zone"]),
        clock_format=time["gap"] + strptime,
    )
    return _with_date(time["date"], clock)


def full_year(two_digits: int) -> int:
    return LAST_SHORT_YEAR - (LAST_SHORT_YEAR - two_digits) % 100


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


def _with_date(text: str, clock: DateForm) -> DateForm | None:
    found = next(filter(None, (shape.fullmatch(text) for shape in _DATES)), None)
    if not found or not (days := _days_by_order(found)):
        return None
    pieces, end = [], 0
    for part in sorted((name for name, value in found.groupdict().items() if value), key=found.start):
        pieces += [text[end : found.start(part)], "%Y" if len(found[part]) == 4 and part == "y" else f"%{part}"]
        end = found.end(part)
    order: Literal["dmy", "mdy", "open", "either"] | None = None
    if "dmy" in days and "mdy" in days:
        order = "either" if days["dmy"] == days["mdy"] else "open"
    elif "fixed" not in days:
        order = "mdy" if "mdy" in days else "dmy" if "dmy" in days else None
        if order is None:
            return None
    spelt = tuple(filter(None, [*pieces, text[end:]]))
    return DateForm(clock.kind, spelt, order, clock.clock_pattern, clock.clock_format)


def _days_by_order(found: re.Match[str]) -> dict[str, date]:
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
        full = int(written) if len(written) == 4 else full_year(int(written))
        with suppress(ValueError):
            days[order] = date(full if full >= 1000 or full == 1 else 0, month, day)
    return days


def _numbers(values: Iterable[int]) -> str:
    return any_of(f"0?{n}" if n < 10 else str(n) for n in values)
