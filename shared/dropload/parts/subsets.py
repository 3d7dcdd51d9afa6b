"""Which of some lists of figures may add up to another, wherever they stand.

No method finds every subset quickly, so there are two. Solving for weights needs many figures, and takes any number of
addends. Meeting in the middle needs one figure, and takes few lists or few addends. Both only suggest.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, combinations, islice
from math import comb, inf
from operator import mul

Places = tuple[int, ...]

MOST_TRIED_IN_FULL = 24  # lists, of which every subset is tried
_MOST_HALVES = 5_000  # subsets on each side of the middle
_MOST_HITS = 2_000  # subsets with one total; more only match by chance
_MOST_GRAND_TOTALS = 3  # that stand before a group of subtotals
_STEPS_FOR_A_LOOKUP = 10
_STEPS_FOR_A_LIST = 3  # the usual bound, against circling on rounding errors
_NEGLIGIBLE = 1e-12  # as a share of a squared length


class Effort:
    """The multiplications that are left. It is counted, not timed, so that a file reads alike on any machine."""

    def __init__(self, steps: float) -> None:
        self._left = steps

    def spend(self, steps: int) -> None:
        self._left -= steps

    @property
    def is_spent(self) -> bool:
        return self._left <= 0


def large_enough(totals: Sequence[float], slacks: Sequence[float]) -> list[int]:
    """The places of the totals that two others or more could add up to, the largest first."""
    places = sorted((at for at, total in enumerate(totals) if total), key=lambda at: -abs(totals[at]))
    if min(totals) < 0 < max(totals):
        return places
    least = sum(abs(totals[at]) for at in places[-2:])
    return [at for at in places[:-2] if abs(totals[at]) + slacks[at] >= least]


def may_have_a_sum(totals: Sequence[float], slacks: Sequence[float]) -> bool:
    """False only where no total is the sum of any others."""
    suspects = large_enough(totals, slacks)
    if not suspects or len(totals) > MOST_TRIED_IN_FULL:
        return bool(suspects)
    halves = Halves(totals, slacks, Effort(inf))
    return any(any(halves.addends_of(at)) for at in suspects)


def balanced_groups(totals: Sequence[float], slack: float) -> Iterator[tuple[Places, Places]]:
    """A few totals and the many that they add up to together. The few are the largest, the first or the last."""
    places = tuple(range(len(totals)))
    for order in (tuple(sorted(places, key=lambda at: -abs(totals[at]))), places, places[::-1]):
        running = [0.0, *accumulate(totals[at] for at in order)]
        for start in range(_MOST_GRAND_TOTALS + 1):
            for stop in range(start + 2, start + (len(order) - start) // 3 + 1):  # each has two addends at least
                few, many = running[stop] - running[start], running[-1] - running[stop]
                if few and abs(few - many) <= slack:
                    yield tuple(sorted(order[start:stop])), tuple(sorted(order[stop:]))


class Halves:
    """Meeting in the middle: a subset is two halves, and one of them is looked up by the sum that the other lacks."""

    def __init__(self, totals: Sequence[float], slacks: Sequence[float], effort: Effort) -> None:
        self._totals, self._slacks, self._effort = totals, slacks, effort
        places = [at for at, total in enumerate(totals) if total]
        if len(places) <= MOST_TRIED_IN_FULL:
            first, second = (_small_subsets(places[start::2]) for start in (0, 1))
        else:
            first = second = _small_subsets(places)
        self._first = [(self._sum(half), half) for half in first]
        self._second = sorted(second, key=self._sum)
        self._second_sums = list(map(self._sum, self._second))

    def addends_of(self, at: int) -> Iterator[Places]:
        if self._effort.is_spent or not self._totals[at]:
            return iter(())
        self._effort.spend(len(self._first) * _STEPS_FOR_A_LOOKUP)
        distinct = (hit for hit in self._hits(at) if len(hit) > 1 and len({at, *hit}) > len(hit))
        return islice(distinct, _MOST_HITS)

    def _hits(self, at: int) -> Iterator[Places]:
        sums, target, slack = self._second_sums, self._totals[at], self._slacks[at]
        for total, half in self._first:
            start = bisect_left(sums, target - total - slack)
            if start < len(sums) and sums[start] <= target - total + slack and at not in half:
                others = self._second[start : bisect_right(sums, target - total + slack)]
                self._effort.spend(len(others) * _STEPS_FOR_A_LOOKUP)
                yield from (tuple(sorted(half + other)) for other in others)

    def _sum(self, places: Places) -> float:
        return sum(self._totals[at] for at in places)


def _small_subsets(places: Sequence[int]) -> list[Places]:
    """All those of each size that there is room for, the smallest first."""
    subsets: list[Places] = []
    for size in range(len(places) + 1):
        if len(subsets) + comb(len(places), size) > _MOST_HALVES:
            break
        subsets += combinations(places, size)
    return subsets


class Weights:
    """Least squares with each weight from zero to one, by Stark and Parker's method. A sum's addends get a one.

    The bounds often leave one solution even where there are only half as many figures as lists.
    """

    def __init__(self, lists: Sequence[Sequence[float]], effort: Effort) -> None:
        self._lists, self._effort = lists, effort
        self._squares = [_dot(own, own) for own in lists]
        self._products: dict[int, list[float]] = {}
        effort.spend(sum(map(len, lists)) * _STEPS_FOR_A_LOOKUP)

    def addends_of(self, at: int) -> Iterator[Places]:
        """Each step frees one weight from its bound, fits the free ones, and suggests those that are nearer to one."""
        free: dict[int, float] = {}
        ones: set[int] = set()
        for _ in range(_STEPS_FOR_A_LIST * len(self._lists)):
            best = None if self._effort.is_spent else self._best_to_free(at, free, ones)
            if best is None:
                return
            fit = self._fitted(at, free | {best: float(best in ones)}, ones - {best})
            if fit is None or fit == (free, ones):
                return
            free, ones = fit
            addends = tuple(sorted([*ones, *(place for place, weight in free.items() if round(weight))]))
            if len(addends) > 1:
                yield addends

    def _best_to_free(self, at: int, free: dict[int, float], ones: set[int]) -> int | None:
        """The list of which more, or at one less, would explain the most of what is left."""
        gains = self._products_with(at)
        for place, weight in (free | dict.fromkeys(ones, 1.0)).items():
            gains = [gain - weight * product for gain, product in zip(gains, self._products_with(place), strict=True)]
        self._effort.spend(2 * len(gains) * (len(free) + len(ones) + 2))
        shares = {
            place: gain * gain / self._squares[place]
            for place, gain in enumerate(gains)
            if (gain < 0 if place in ones else gain > 0) and place != at and place not in free
        }
        best = max(shares, key=shares.__getitem__, default=None)
        return best if best is not None and shares[best] > self._squares[at] * _NEGLIGIBLE**2 else None

    def _fitted(self, at: int, free: dict[int, float], ones: set[int]) -> tuple[dict[int, float], set[int]] | None:
        """Move towards the best fit of the free weights. One that reaches a bound on the way stays there."""
        while (best := self._best_fit(at, list(free), ones)) is not None:
            bounds = {place: float(weight > 1) for place, weight in best.items() if not 0 <= weight <= 1}
            ways = {place: (bound - free[place]) / (best[place] - free[place]) for place, bound in bounds.items()}
            if not ways:
                return best, ones
            first = min(ways, key=ways.__getitem__)
            free = {place: old + ways[first] * (best[place] - old) for place, old in free.items() if place != first}
            free = {place: min(max(weight, 0.0), 1.0) for place, weight in free.items()}  # despite rounding errors
            ones = ones | {first} if bounds[first] else ones
        return None

    def _best_fit(self, at: int, places: Sequence[int], ones: set[int]) -> dict[int, float] | None:
        """By Cholesky's method. None if one of these lists is made of the others."""
        self._effort.spend(len(places) ** 2 * (len(places) // 6 + _STEPS_FOR_A_LOOKUP))
        lower: list[list[float]] = []
        for place in places:
            row = _solved(lower, [self._products_with(place)[other] for other in places])
            rest = self._squares[place] - _dot(row, row)
            if rest <= self._squares[place] * _NEGLIGIBLE:
                return None
            lower.append([*row, rest**0.5])
        products = list(map(self._products_with, places))
        halfway = _solved(lower, [own[at] - sum(own[one] for one in ones) for own in products])
        mirrored = [[row[column] for row in reversed(lower[column:])] for column in reversed(range(len(lower)))]
        return dict(zip(places, reversed(_solved(mirrored, halfway[::-1])), strict=True))

    def _products_with(self, at: int) -> list[float]:
        if at not in self._products:
            self._effort.spend(len(self._lists) * len(self._lists[at]))
            self._products[at] = [_dot(self._lists[at], other) for other in self._lists]
        return self._products[at]


def _solved(lower: Sequence[Sequence[float]], sides: Sequence[float]) -> list[float]:
    """The unknowns of a triangle of equations, whose first row has one."""
    unknowns: list[float] = []
    for row, side in zip(lower, sides, strict=False):
        unknowns.append((side - _dot(row, unknowns)) / row[-1])
    return unknowns


def _dot(one: Sequence[float], other: Sequence[float]) -> float:
    return float(sum(map(mul, one, other)))
