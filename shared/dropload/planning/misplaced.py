"""Whether a column of text has another's values where no pattern shows it, as with towns and surnames."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from statistics import fmean, median

from dropload.conclusions import MOST
from dropload.measures import MARKS, Wording

_BY_CHANCE = 1e-6  # that so many marks agree; every pair of columns is tried in every delivery
_BY_CHANCE_IF_STEADY = 1e-2  # it is rare in itself that a steady column loses its values
_MUCH_MORE = 4  # times as familiar
_CLEARLY_LONGER = 1.4  # times


@dataclass(frozen=True)
class TextColumn:
    """In this delivery, and in the earlier ones."""

    name: str
    now: Wording
    earlier: Sequence[Wording]

    @cached_property
    def known_marks(self) -> frozenset[int]:
        return frozenset(mark for old in self.earlier for mark in old.marks)

    def familiarity(self, wording: Wording) -> float:
        """The share of its values that an earlier delivery had in this column, on average."""
        return fmean(_share_in(old, wording) for old in self.earlier)

    @cached_property
    def is_steady(self) -> bool:
        """Each delivery had the same few values, as a status has."""
        return all(self.familiarity(old) > MOST for old in self.earlier)

    @cached_property
    def best_precedent(self) -> float:
        """The largest share of today's values that one earlier delivery had."""
        return max(_share_in(old, self.now) for old in self.earlier)


def has_taken_values(taker: TextColumn, giver: TextColumn) -> bool:
    """Its values are those that the other column used to have, and has no longer."""
    marks = taker.now.marks
    known = len(giver.known_marks.intersection(marks))
    if not known:
        return False
    familiarity = giver.familiarity(taker.now)
    is_new_to_taker = familiarity > _MUCH_MORE * taker.familiarity(taker.now)
    has_precedent = taker.best_precedent > min(MOST, familiarity)
    has_left_giver = familiarity > _MUCH_MORE * giver.familiarity(giver.now)
    if not (is_new_to_taker and has_left_giver) or has_precedent:
        return False
    chance = _chance_of_at_least(known, len(marks), len(giver.known_marks) / MARKS)
    has_steady_values = giver.is_steady and known > MOST * len(marks)
    return chance < (_BY_CHANCE_IF_STEADY if has_steady_values else _BY_CHANCE)


def has_taken_length(taker: TextColumn, giver: TextColumn) -> bool:
    """For values that seldom recur: its texts were always the shorter ones, and now each is as long as the other's."""
    if max(taker.best_precedent, giver.best_precedent) > MOST:
        return False
    return any(_have_crossed(taker, giver, attrgetter(measure)) for measure in ("length", "words"))


def _have_crossed(short: TextColumn, long: TextColumn, measure: Callable[[Wording], float]) -> bool:
    if measure(short.now) < _CLEARLY_LONGER * measure(long.now):
        return False
    shorts, longs = list(map(measure, short.earlier)), list(map(measure, long.earlier))
    if median(longs) < _CLEARLY_LONGER * median(shorts):
        return False
    between = math.sqrt(median(shorts) * median(longs))
    return max(*shorts, measure(long.now)) < between < min(*longs, measure(short.now))


def _share_in(old: Wording, new: Wording) -> float:
    return len(set(old.marks).intersection(new.marks)) / len(new.marks)


def _chance_of_at_least(hits: int, tries: int, each: float) -> float:
    return sum(math.comb(tries, n) * each**n * (1 - each) ** (tries - n) for n in range(hits, tries + 1))
