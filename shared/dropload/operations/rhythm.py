"""Whether one store's files have stopped while the others' go on.

Time is counted in rounds, the dates for which the feed has a file. So a weekend, a holiday or an outage that all
partitions share is no gap, and a feed's old files can be loaded years later.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence
from datetime import date, timedelta
from itertools import pairwise
from statistics import median

_FEWEST_DATES = 3  # that show a rhythm
_MARGIN = 1.5  # over the longest pause that it has come back from, and over its usual interval
_A_ROUND_TAKES = timedelta(days=1)  # at least, from the last of its files that has come
_SATURDAY, _WEEK = 5, 7


def rounds_missed(own: Collection[date], rounds: Sequence[date], quiet: timedelta) -> int:
    """0 unless it has stopped. `rounds` are in order, and no file of the last has landed for `quiet`."""
    days = sorted(own)
    if len(days) < _FEWEST_DATES:
        return 0
    interval = median((later - earlier).days for earlier, later in pairwise(days))
    if (rounds[-1] + quiet - days[-1]).days <= _MARGIN * interval:
        return 0
    is_last_round_over = quiet > _A_ROUND_TAKES
    is_frequent = interval < _WEEK
    # A store that has never sent a file for a Sunday is closed then.
    closed = set(range(_SATURDAY, _WEEK)) - {day.weekday() for day in days} if is_frequent else set()
    due = [day for day in (rounds if is_last_round_over else rounds[:-1]) if day.weekday() not in closed]
    longest_pause = max(bisect_left(due, later) - bisect_right(due, earlier) for earlier, later in pairwise(days))
    day_off = 1 if is_frequent else 0
    missed = len(due) - bisect_right(due, days[-1])
    return missed if missed > _MARGIN * longest_pause + day_off else 0
