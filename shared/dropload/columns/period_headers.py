"""Which of a table's headers name its periods, as `Jan 2026, Feb 2026` or `Q1, Q2` do."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from dropload.columns.periods import split_period, type_in
from dropload.errors import Held, quoted
from dropload.spelling.periods import (
    GRAINS,
    MONTH_WORDS,
    NTH_QUARTER,
    QUARTER,
    Grain,
    Mention,
    is_plausible_year,
    mentions_in,
    order_shown,
)
from dropload.spelling.years import full_year

# These are words too, as in `Set price` and `Qty out`, so they count only among other months or beside a year.
_SHORT_MONTHS = {"gen": 1, "mag": 5, "giu": 6, "lug": 7, "set": 9, "ott": 10, "out": 10, "des": 12} | {
    name: n
    for n, name in enumerate("sty lut mar kwi maj cze lip sie wrz paź lis gru".split(), 1)
    if name not in MONTH_WORDS
}
_WORD = re.compile(r"[^\W\d_]+")
_QUARTERS = [re.compile(rf"(?<![^\W_]){pattern}(?![^\W_])", re.IGNORECASE) for pattern in (QUARTER, NTH_QUARTER)]
_YEAR_LEFT = re.compile(r"[-'. ]*((?:19|20)?[0-9]{2})")
_MIDNIGHT = re.compile(r"[T ]00:00(?::00)?")
_NO_CALENDAR = re.compile(r"(?i)[QT][-_. ]?(?:0|[5-9]|[1-9][0-9])|lun\.?")  # a survey's Q5; Lun, Mar, Mié
_LEAST_APART = 3  # periods that make a series although none follows another: Mar, Jun, Sep


@dataclass(frozen=True)
class HeaderPeriod:
    grain: Grain
    year: int | None
    number: int | None = None  # of its month or its quarter
    day: date | None = None
    type: str | None = None  # the words left, such as Actual
    is_sure: bool = field(default=True, compare=False)  # its spelling can be nothing but a period

    @property
    def cycle(self) -> int:
        """How many of its kind a year has."""
        return 4 if self.grain == "quarter" else 12

    def number_at(self, day: date) -> int:
        """Of the month or quarter that has this day."""
        return (day.month - 1) * self.cycle // 12 + 1

    @property
    def when(self) -> tuple[object, ...]:
        return self.year, self.number, self.day

    @property
    def values(self) -> dict[str, str | None]:
        """By column."""
        by_grain: Mapping[str, Mapping[str, object]] = {
            "day": {"month": self.number, "date": self.day},
            "month": {"month": self.number},
            "quarter": {"quarter": self.number},
        }
        values = {"year": self.year, **by_grain.get(self.grain, {}), "type": self.type}
        return {name: None if value is None else str(value) for name, value in values.items()}


def period_headers(headers: Sequence[str], order: str | None) -> dict[int, HeaderPeriod]:
    """By place, those of the grain that has the most. A `Q1` beside months is not among them."""
    if _may_be_days(headers):
        return {}
    order = order_shown(mention for header in headers for mention in mentions_in(header)) or order
    found = {at: period for at, header in enumerate(headers) if (period := _period_of(header, order))}
    are_sensors = {"T1", "T2"} <= {*headers} and "T4" not in headers
    if are_sensors or any(map(_NO_CALENDAR.fullmatch, headers)):
        found = {at: period for at, period in found.items() if period.year}
    if all(period.day.day == 1 for period in found.values() if period.day):  # as a spreadsheet stores months
        found = {at: replace(p, grain="month", day=None) if p.day else p for at, p in found.items()}
    grain = max(GRAINS, key=lambda grain: len({period.when for period in found.values() if period.grain == grain}))
    alike = {at: period for at, period in found.items() if period.grain == grain}
    for at, period in alike.items():
        if grain == "day" and not period.day:
            raise Held(
                f'The header {quoted(headers[at])} may be day-first or month-first. Set date_order to "dmy" or "mdy".',
                "date_order",
            )
    sure_types = {period.type for period in alike.values() if period.is_sure}
    return {at: period for at, period in alike.items() if period.year or period.type in sure_types}


def is_series(periods: Sequence[HeaderPeriod]) -> bool:
    """Whether they are periods beyond doubt. `May contain` and `Dec places` are none."""
    if periods and periods[0].grain == "year":  # `Sales 2025, Sales 2026` are as likely two facts among many
        return any(
            count >= _LEAST_APART or (count > 1 and not name)
            for name, count in Counter(p.type for p in periods).items()
        )
    if len({period.when for period in periods if period.year}) > 1:
        return True
    numbers: dict[str | None, set[int]] = {}
    for period in periods:
        numbers.setdefault(period.type, set()).add(period.number or 0)
    every = set[int]().union(*numbers.values())
    has_neighbours = any(n % 12 + 1 in own for own in numbers.values() for n in own if n)
    return has_neighbours or len(every) >= _LEAST_APART


def _period_of(header: str, order: str | None) -> HeaderPeriod | None:
    mentions = mentions_in(header)
    if len(mentions) == 1 and mentions[0].grain in ("day", "quarter"):
        return _mentioned(header, mentions[0], order)
    if split := split_period(header):
        return HeaderPeriod("month", int(split["year"] or 0), int(split["month"] or 0), type=split["type"])
    if len(mentions) > 1:
        return None
    return _by_name(header) or (_mentioned(header, mentions[0], order) if mentions else None)


def _mentioned(header: str, mention: Mention, order: str | None) -> HeaderPeriod | None:
    rest = _MIDNIGHT.sub("", f"{header[: mention.start]} {header[mention.end :]}")
    if mention.grain == "week" or any(word.lower() in MONTH_WORDS for word in _WORD.findall(rest)):
        return None
    period = mention.period(order or ("dmy" if "." in header[mention.start : mention.end] else None))
    first = period.first_day if period else min(mention.readings.values())
    number = {"day": first.month, "month": first.month, "quarter": (first.month + 2) // 3}.get(mention.grain)
    return HeaderPeriod(
        mention.grain, first.year, number, first if period and mention.grain == "day" else None, type_in(rest)
    )


def _by_name(header: str) -> HeaderPeriod | None:
    """A month or a quarter whose year, if it has one, is not written next to it in a common way."""
    names = MONTH_WORDS | _SHORT_MONTHS
    found: list[tuple[re.Match[str], Grain, int]] = [
        *((word, "month", names[word[0].lower()]) for word in _WORD.finditer(header) if word[0].lower() in names),
        *((word, "quarter", int(word["q"])) for pattern in _QUARTERS for word in pattern.finditer(header)),
    ]
    if len(found) != 1:
        return None
    word, grain, number = found[0]
    before, after = header[: word.start()], header[word.end() :]
    rest, year = f"{before} {after}", None
    if not before and (short := _YEAR_LEFT.fullmatch(after)):
        rest, year = "", full_year(int(short[1])) if len(short[1]) == len("26") else int(short[1])
    elif years := mentions_in(rest):
        rest, year = f"{rest[: years[0].start]} {rest[years[0].end :]}", years[0].year
    if any(map(str.isdigit, rest)):
        return None  # 14 Jan
    return HeaderPeriod(grain, year, number, type=type_in(rest), is_sure=word[0].lower() not in _SHORT_MONTHS)


def _may_be_days(headers: Sequence[str]) -> bool:
    """`Jan 14, Jan 15, Jan 16` are hardly three years, nor are `Jan 31, Feb 28`."""
    splits = [split for header in headers if (split := split_period(header)) and str(split["year"]) not in header]
    years = [int(split["year"] or 0) for split in splits]
    if not years:
        return False
    has_gaps = max(years) - min(years) >= len(set(years))
    is_one_month = len(set(years)) >= _LEAST_APART and len(set(years)) > len({split["month"] for split in splits})
    return has_gaps or is_one_month or not all(map(is_plausible_year, years))
