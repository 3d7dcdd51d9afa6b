"""What the columns of one delivery are for: which tell rows apart, which are figures, and which only a stamp."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import time
from itertools import combinations, pairwise
from math import prod

import polars as pl

from dropload.column_types import MOMENTS, NUMBERS, ColumnType

_ID_WORD = re.compile(
    r"(^|_)(id|no|nr|num|number|key|code|ref|sku|line|pos|seq|nummer|numero|número|numéro|codigo|código|codice)(_|$)"
    r"|((?<!pa)(?<!_b)(?<!^b)id|nr|nummer)$"  # orderid, but not paid or bid
)
_PERIOD_NAME = re.compile(
    "(fiscal_|fin_)?(year|quarter|month|week|period"
    "|jahr|monat|woche|kw|p[eé]riod[eo]|ann[ée]e|mois|semaine|año|mes|jaar|maand)"
)
_CODE = r"^\S*[0-9]\S*$"
_FEWEST_FOR_A_STAMP = 3  # rows
_FEWEST_FOR_NAMES = 10  # rows, for words that all differ to be a key
_CLASHES_TO_BE_SURE = 4  # that chance would have brought, where columns together have none
_MOST_KEY_COLUMNS = 12  # that are tried together
_FIRST_POSITIONS = [1, 10, 100, 1000, 10_000]
_DENSE = 3  # ids spread over at most this many times their count


@dataclass(frozen=True)
class Roles:
    labels: tuple[str, ...]  # text, flags, and whole numbers that name things
    figures: tuple[str, ...]
    dates: tuple[str, ...]
    stamps: tuple[str, ...]


def roles_of(sample: pl.DataFrame, types: Mapping[str, ColumnType]) -> Roles:
    moments = [name for name in sample.columns if types[name].kind in MOMENTS]
    numbers = [name for name in sample.columns if types[name].kind in NUMBERS]
    whole = [name for name in numbers if types[name].kind == "integer" and not types[name].currency]
    days = [name for name in moments if types[name].kind == "date"]
    stamps = [name for name in moments if name not in days and _is_one_time_of_day(sample[name])]
    stamps += [name for name in whole if any(_counts_days_since(sample[name], sample[day]) for day in days)]
    ids = [name for name in whole if _names_things(sample[name], is_first=name == sample.columns[0])]
    return Roles(
        labels=tuple(name for name in sample.columns if name not in (*moments, *numbers) or name in ids),
        figures=tuple(name for name in numbers if name not in (*ids, *stamps)),
        dates=tuple(name for name in moments if name not in stamps),
        stamps=tuple(stamps),
    )


def key_of(sample: pl.DataFrame, labels: Sequence[str], within: Sequence[str] = ()) -> tuple[str, ...] | None:
    """The columns that tell rows apart, with the help of those `within`, and not by chance. None if there are none.

    An empty key says that those `within` do it alone, as with one reading for each day.
    """
    filled = [name for name in labels if name not in within and not sample[name].has_nulls()]
    if lines := next((pair for pair in pairwise(filled) if _number_lines(sample, *pair)), None):
        return lines
    alone = [name for name in filled if sample[name].n_unique() == sample.height]
    codes = [name for name in alone if _are_codes(sample[name])]
    if codes:
        return (codes[0],)
    shared = [name for name in filled if name not in alone]
    if key := _key_of_several(sample, shared, within):
        return key
    if alone and (sample.height >= _FEWEST_FOR_NAMES or alone[0] == sample.columns[0]):
        return (alone[0],)
    if within and sample.height > 1 and is_unique(sample, within) and not _varying(sample, shared):
        return ()
    return _key_of_several(sample, _with_leading_numbers(sample, shared, within), within)


def is_a_counter(column: pl.Series) -> bool:
    """1, 2, 3 and so on."""
    if not column.dtype.is_integer() or len(column) < _FEWEST_FOR_A_STAMP or column[0] not in (0, 1):
        return False
    return bool(column.diff().slice(1).eq_missing(1).all())


def is_unique(sample: pl.DataFrame, columns: Sequence[str]) -> bool:
    return sample.select(columns).n_unique() == sample.height


def _number_lines(sample: pl.DataFrame, document: str, position: str) -> bool:
    """An order and its lines, whose numbers start anew in each order. An article may differ in each by chance."""
    numbers = sample[position].cast(pl.Int64, strict=False) if sample[position].dtype != pl.Boolean else None
    if numbers is None or numbers.has_nulls() or not 1 < sample[document].n_unique() < sample.height:
        return False
    firsts = sample.select(document, numbers).group_by(document).agg(pl.col(position).min())[position]
    starts_anew = int(firsts.is_in(_FIRST_POSITIONS).sum()) > max(1, len(firsts) / 2)
    return starts_anew and _are_codes(sample[document]) and is_unique(sample, [document, position])


def _key_of_several(sample: pl.DataFrame, columns: Sequence[str], within: Sequence[str]) -> tuple[str, ...] | None:
    """With the columns before them that have one value in this file, such as its year."""
    varying = _varying(sample, columns)[:_MOST_KEY_COLUMNS]
    few = (names for count in (1, 2) for names in combinations(varying, count))
    leading = (tuple(varying[:count]) for count in range(3, len(varying) + 1))
    for names in (*few, *leading):
        if is_unique(sample, [*names, *within]) and _is_no_chance(sample, [*names, *within]):
            before = columns[: columns.index(names[-1]) + 1]
            return tuple(name for name in before if name in names or sample[name].n_unique() == 1)
    return None


def _with_leading_numbers(sample: pl.DataFrame, labels: Sequence[str], within: Sequence[str]) -> list[str]:
    """A week or an account is a whole number that repeats, and stands before the figures."""
    whole = [column.name for column in sample[:, :-1] if column.dtype.is_integer() and not column.has_nulls()]
    repeating = [name for name in whole if name not in within and sample[name].n_unique() <= sample.height / 2]
    return [name for name in sample.columns if name in labels or name in repeating]


def _varying(sample: pl.DataFrame, columns: Sequence[str]) -> list[str]:
    return [name for name in columns if sample[name].n_unique() > 1]


def _is_no_chance(sample: pl.DataFrame, columns: Sequence[str]) -> bool:
    """Four towns by six accounts fill a grid. Three payees on a day merely happen to differ."""
    pairs = sample.height * (sample.height - 1) / 2
    chances = (_pairs_alike(sample[name]) / pairs for name in columns)
    return pairs * prod(chances) >= _CLASHES_TO_BE_SURE


def _pairs_alike(column: pl.Series) -> float:
    counts = column.unique_counts().cast(pl.Int64)
    return float((counts * (counts - 1)).sum()) / 2


def _are_codes(column: pl.Series) -> bool:
    return column.dtype.is_integer() or (column.dtype == pl.String and bool(column.str.contains(_CODE).all()))


def _names_things(column: pl.Series, is_first: bool) -> bool:
    """Whether whole numbers are ids, and not counts."""
    if _ID_WORD.search(column.name.lower()) or _PERIOD_NAME.fullmatch(column.name.lower()) or is_first:
        return True
    low, high = column.min(), column.max()
    if not isinstance(low, int) or not isinstance(high, int) or len(column) < _FEWEST_FOR_NAMES:
        return False
    return column.n_unique() == len(column) and high - low < _DENSE * len(column) and column.is_sorted()


def _is_one_time_of_day(column: pl.Series) -> bool:
    if len(column) < _FEWEST_FOR_A_STAMP or column.n_unique() > 1 or column[0] is None:
        return False
    return column.dtype == pl.String or column[0].time() != time()


def _counts_days_since(counts: pl.Series, days: pl.Series) -> bool:
    """`Days overdue` is 0 until a row is due, and then the days from its date to one and the same day."""
    counting = pl.DataFrame({"count": counts, "day": days.to_physical()}).filter(pl.col("count") != 0).drop_nulls()
    if counting["count"].n_unique() < _FEWEST_FOR_A_STAMP:
        return False
    count, day = counting["count"], counting["day"]
    return 1 in ((day + count).n_unique(), (day - count).n_unique())
