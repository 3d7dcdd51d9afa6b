"""Whether a field with a new header is one of the table's columns: what speaks for it, and what against."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import TypeVar

from dropload.planning import header_words
from dropload.spelling.looks import shape_of

T = TypeVar("T")

_FEWEST_VALUES = 3  # on each side, for values to say anything
_FEWEST_FOR_A_HABIT = 8  # such as never being negative
_SCALES_APART = 10
_MOST = 0.8
_NEGATIVE_SHARE = 0.2  # more than the odd refund
_CATEGORY_SHARE = 0.34  # of distinct values, up to which a column holds categories
_WORDS = "words"


@dataclass(frozen=True)
class Side:
    """A field or a column, with some of its values."""

    headers: Sequence[str]  # a column's name, and its latest header
    numbers: Sequence[float] = ()
    texts: Sequence[str] = ()


@dataclass(frozen=True)
class Likeness:
    objection: str | None = None  # one is enough: a column of its own loses nothing
    shared_values: bool = False  # or a pattern of them
    same_words: bool = False

    @property
    def support(self) -> int:
        """Values count for more than words."""
        return 0 if self.objection else 2 * self.shared_values + self.same_words


def likeness(field: Side, column: Side, other_columns: Sequence[str]) -> Likeness:
    (header,) = field.headers
    shared_word = any(header_words.shares_a_word(header, old) for old in column.headers)
    objections = [
        *(header_words.objection(header, old) for old in column.headers),
        None if shared_word else _names_another(header, other_columns),
        _other_sign(field, column),
        _other_scale(field.numbers, column.numbers),
        _other_pattern(field.texts, column.texts),
        _other_categories(field.texts, column.texts),
    ]
    shared_values = _share_values(field.texts, column.texts) or _share_a_pattern(field.texts, column.texts)
    same_words = any(header_words.says_the_same(header, old) for old in column.headers)
    return Likeness(next(filter(None, objections), None), shared_values, same_words)


def _names_another(header: str, others: Sequence[str]) -> str | None:
    other = header_words.is_a_kind_of(header, others)
    return f"its header is nearer to {other!r}" if other else None


def _other_sign(field: Side, column: Side) -> str | None:
    for one, other in ((field, column), (column, field)):
        negatives = sum(number < 0 for number in one.numbers)
        is_often_negative = negatives > 1 and negatives >= len(one.numbers) * _NEGATIVE_SHARE
        is_sure = len(other.numbers) >= _FEWEST_FOR_A_HABIT or any(map(header_words.is_one_way, other.headers))
        if is_often_negative and is_sure and all(number >= 0 for number in other.numbers):
            return "only one of them has negative numbers"
    return None


def _other_scale(new: Sequence[float], stored: Sequence[float]) -> str | None:
    ours, theirs = ([abs(number) for number in numbers if number] for numbers in (new, stored))
    if min(len(ours), len(theirs)) < _FEWEST_VALUES or (_is_serial(ours) and _is_serial(theirs)):
        return None
    small, large = sorted((ours, theirs), key=median)
    # A few payments can have any median by chance, but then the two sides reach into each other.
    is_by_chance = min(len(ours), len(theirs)) < _FEWEST_FOR_A_HABIT and max(small) >= min(large)
    if median(large) < median(small) * _SCALES_APART or is_by_chance:
        return None
    return f"its values are about {median(ours):,.6g} where the column's are about {median(theirs):,.6g}"


def _is_serial(numbers: Sequence[float]) -> bool:
    """Ids count up by small steps, so their size says only how far the count has come."""
    steps = [later - earlier for earlier, later in pairwise(sorted(numbers))]
    return all(number.is_integer() for number in numbers) and min(steps) > 0 and median(steps) <= _FEWEST_VALUES


def _other_pattern(new: Sequence[str], stored: Sequence[str]) -> str | None:
    ours, theirs = (
        usual_pattern([shape_of(text) or _WORDS for text in new]),
        usual_pattern([shape_of(t) or _WORDS for t in stored]),
    )
    return "their values have different patterns" if ours and theirs and ours != theirs else None


def _other_categories(new: Sequence[str], stored: Sequence[str]) -> str | None:
    def are_categories(texts: Sequence[str]) -> bool:
        return len(texts) >= _FEWEST_FOR_A_HABIT and 1 < len(set(texts)) <= len(texts) * _CATEGORY_SHARE

    if are_categories(new) and are_categories(stored) and _folded(new).isdisjoint(_folded(stored)):
        return "each repeats a few values, and they share none"
    return None


def _share_values(new: Sequence[str], stored: Sequence[str]) -> bool:
    """Two flags share `Y` and `N` by chance, so it takes longer values."""
    ours, theirs = ({text for text in _folded(texts) if len(text) > 1} for texts in (new, stored))
    return len(ours & theirs) > max(1, min(len(ours), len(theirs)) / 2)


def _share_a_pattern(new: Sequence[str], stored: Sequence[str]) -> bool:
    ours, theirs = usual_pattern(list(map(code_pattern, new))), usual_pattern(list(map(code_pattern, stored)))
    return bool(ours) and ours == theirs


def code_pattern(text: str) -> str:
    """`TX10023` is `TX9`, and so is `TX998`. Words and bare digits have none."""
    shape = shape_of(text)
    if shape in (None, "9"):
        return ""
    return shape if shape in ("email", "link") else re.sub(r"\d+", "9", text)


def usual_pattern(patterns: Sequence[T]) -> T | None:
    if len(patterns) < _FEWEST_VALUES:
        return None
    ((pattern, count),) = Counter(patterns).most_common(1)
    return pattern if count >= len(patterns) * _MOST else None


def _folded(texts: Sequence[str]) -> set[str]:
    return {text.casefold() for text in texts}
