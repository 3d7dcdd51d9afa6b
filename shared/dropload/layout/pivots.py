"""A pivot table in compact form, in which each group's label and sum stand above its rows."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate
from math import isclose

_HALF_A_CENT = 0.005
_FEWEST_GROUPS = 2


def group_heads(figures: Sequence[float], grand_total: float) -> list[int]:
    """The places of the groups' sums. Empty unless groups make up the whole column, and their sums its total."""
    if not grand_total or not _are_equal(sum(figures), 2 * grand_total):  # each figure is in it twice
        return []
    heads, at = [], 0
    while at < len(figures):
        running = enumerate(accumulate(figures[at + 1 :]), 1)
        size = next((size for size, total in running if _are_equal(total, figures[at])), None)
        if size is None:
            return []
        heads.append(at)
        at += 1 + size
    has_a_real_sum = len(figures) > 2 * len(heads)
    return heads if len(heads) >= _FEWEST_GROUPS and has_a_real_sum else []


def _are_equal(one: float, other: float) -> bool:
    return isclose(one, other, abs_tol=_HALF_A_CENT)
