"""A feed's rows new, changed and removed, placed by the dates of their deliveries."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby, pairwise

from dropload.loads import UNSETTLED, Counts, Load

_FILLED = 0.8  # of the space between the two nearest dates
_NARROWEST, _WIDEST = 0.4, 6.0  # percent of the chart
_LOWEST = 1.5  # percent, so that one row among thousands still shows


@dataclass(frozen=True)
class Bar:
    day: date
    counts: Counts
    has_unsettled: bool
    left: float  # percent


@dataclass(frozen=True)
class Chart:
    """New and changed rows stand on the axis, and removed ones hang below it."""

    bars: Sequence[Bar]
    width: float  # of a bar, in percent
    most_written: int
    most_removed: int

    def height(self, rows: int) -> float:
        return max(_LOWEST, round(100 * rows / (self.most_written + self.most_removed), 1)) if rows else 0

    @property
    def axis(self) -> float:
        """In percent from the bottom."""
        return self.height(self.most_removed)


def counts_of(load: Load) -> Counts | None:
    """None if it has no part in its table. Release 1.0.0 counted only the rows that came and went."""
    if not load.takes_part:
        return None
    is_uncounted = load.is_of_format_1 and load.facts.counts == Counts()
    return Counts(new=load.rows_loaded, removed=load.rows_replaced) if is_uncounted else load.facts.counts


def day_of(load: Load) -> date:
    return load.rank.moment.date()


def chart_of(loads: Sequence[Load], is_cut_short: bool) -> Chart | None:
    """`loads` are in the order of their dates. Where earlier ones are missing, the first date may lack some."""
    by_day = {day: list(own) for day, own in groupby(loads, day_of)}
    days = list(by_day)[1:] if is_cut_short else list(by_day)
    if len(days) <= 1:
        return None
    span = (days[-1] - days[0]).days
    nearest = min((later - earlier).days for earlier, later in pairwise(days))
    width = round(min(_WIDEST, max(_NARROWEST, 100 * _FILLED * nearest / (span + nearest))), 2)
    bars = [_bar(day, by_day[day], round((100 - width) * (day - days[0]).days / span, 2)) for day in days]
    written = max(bar.counts.new + bar.counts.changed for bar in bars)
    return Chart(bars, width, written, max(bar.counts.removed for bar in bars))


def _bar(day: date, loads: Sequence[Load], left: float) -> Bar:
    each = list(filter(None, map(counts_of, loads)))
    counts = Counts(
        new=sum(one.new for one in each),
        changed=sum(one.changed for one in each),
        removed=sum(one.removed for one in each),
        unchanged=sum(one.unchanged for one in each),
    )
    return Bar(day, counts, any(load.status in UNSETTLED for load in loads), left)
