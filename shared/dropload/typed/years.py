"""The years of headers that have none: `Jan … Dec` under the title `Budget 2027`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise

from dropload.columns.period_headers import HeaderPeriod
from dropload.errors import Held
from dropload.labels import Label
from dropload.labels.titles import stated_date
from dropload.labels.words import plain, says_fiscal, says_plan
from dropload.questions import GIVE_UP, Answer, for_column, toss_up
from dropload.spelling.periods import mentions_in

KEEP_COLUMNS = Answer("Keep each period as a column of its own", {"unpivot": False})

_FIRST_YEAR = r"(?<!\d)((?:19|20)\d\d)"
_YEAR_IN_NAME = rf"{_FIRST_YEAR}[^/]*$"
_PLANNING_MONTHS = (10, 11, 12)  # in which a plan may be next year's


@dataclass(frozen=True)
class Context:
    """All that may tell the year of one sheet's headers."""

    label: Label
    titles: Sequence[str]
    names: Sequence[str]  # of its file
    sheet: str
    first_year: int | None  # as the settings give it

    @property
    def text(self) -> str:
        return "\n".join([self.sheet, *self.titles, *self.names])

    @property
    def named_year(self) -> int | None:
        """A year that stands alone is what the figures are for. A day beside it is only when they were sent."""
        label = self.label
        stated = stated_date(self.titles, None)
        of_title = [stated.mention] if stated else []
        years = [
            mention.year
            for mention in (*mentions_in(self.sheet), *of_title, *mentions_in(" ".join(label.words)))
            if mention.grain == "year"
        ]
        if label.dated and label.grain == "year":
            return years[0] if mentions_in(self.sheet) and years else label.dated.year
        return next((year for year in years if not label.dated or abs(year - label.dated.year) <= 1), None)

    @property
    def first_of_two_years(self) -> int | None:
        """2026 for `2026/27`, and for `April 2026 to March 2027`."""
        for line in self.text.splitlines():
            mentions = mentions_in(line)
            years = [mention.year for mention in mentions]
            if span := next((mention for mention in mentions if mention.spans_two_years), None):
                return span.year
            stated = stated_date([line], None)
            if stated and stated.ends_a_range and years[1:] == [years[0] + 1]:
                return years[0]
        return None


def with_years(periods: Sequence[HeaderPeriod], context: Context, filled: set[int | None]) -> list[HeaderPeriod]:
    """`filled` are the numbers of those that have figures."""
    if all(period.year for period in periods):
        return list(periods)
    turns = _turns([period.number or 0 for period in periods], periods[0].cycle)
    dated = next((period for period in periods if period.year), None)
    if dated and dated.year:
        first: int | None = dated.year - turns[dated.number or 0]
    else:
        first = context.first_year or _first_year(turns, periods[0], context, filled)
    return [replace(p, year=p.year or (first and first + turns[p.number or 0])) for p in periods]


def _turns(numbers: Sequence[int], cycle: int) -> dict[int, int]:
    """Each month in the order of time, with the number of new years before it. The newest may stand first."""
    run = list(dict.fromkeys(numbers))
    forwards, backwards = (sum((b - a) % cycle for a, b in pairwise(way)) for way in (run, run[::-1]))
    is_newest_first = backwards < forwards and run != sorted(run)
    run = run[::-1] if is_newest_first else run
    return {number: int(number < run[0]) for number in run}


def _first_year(turns: dict[int, int], like: HeaderPeriod, context: Context, filled: set[int | None]) -> int | None:
    run, crosses = list(turns), any(turns.values())
    starts_the_year = run[0] == 1
    if first := context.first_of_two_years:
        if starts_the_year and like.grain == "month":
            raise _doubt(context, "The file is of two years, and its months may be of either")
        return first
    named, dated = context.named_year, context.label.dated
    if named:
        is_fiscal = like.grain == "month" and not starts_the_year and says_fiscal(plain(context.text))
        if crosses or is_fiscal:
            raise _doubt(context, f"The headers are of a fiscal year, which may start or end in {named}")
        return named
    return _around(dated, turns, like, context, filled) if dated else None


def _around(dated: date, turns: dict[int, int], like: HeaderPeriod, context: Context, filled: set[int | None]) -> int:
    """The first year of a run, in a file that has only the date of a day, a month or a quarter."""
    run, crosses = list(turns), any(turns.values())
    now, cycle = like.number_at(dated), like.cycle
    is_stated = context.label.title_date == "period"
    if len(run) == cycle and crosses and not (is_stated and now == run[-1]):
        raise _doubt(context, f"The headers run into a new year, and may be those before or after {dated}")
    if context.label.grain == "day" and not is_stated and {1, cycle} <= filled and not crosses:
        is_plan = bool(says_plan(plain(context.text)))
        if dated.month in (_PLANNING_MONTHS if is_plan else (1,)):
            raise _doubt(
                context, f"The headers are of a whole year, and a file of {dated} may be for another than its own"
            )
    if now in turns:
        return dated.year - turns[now]
    if now == run[-1] % cycle + 1:  # sent just after its last period
        return dated.year - turns[run[-1]] - (now == 1)
    if crosses:
        raise _doubt(context, f"The headers run into a new year, and may be those before or after {dated}")
    return dated.year


def _doubt(context: Context, cause: str) -> Held:
    places = [("title", "from_title", _FIRST_YEAR, context.titles), ("name", "from_path", _YEAR_IN_NAME, context.names)]
    answers = [
        for_column(f"The first period is of the year in the {place}: {years[0]}", {"name": "year"}, **{key: pattern})
        for place, key, pattern, texts in places
        if (years := [year for text in texts for year in re.findall(pattern, text)])
    ]
    return Held(
        f'{cause}. Set a column with name = "year" and a from_path or from_title that finds the year of the first '
        "period, or set unpivot = false.",
        "unpivot",
        toss_up("Of which year are the periods in the headers?", *answers, KEEP_COLUMNS, GIVE_UP),
    )
