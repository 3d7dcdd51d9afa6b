"""Checks learnt from a feed's history. They hold a file only for a gross break: docs/checks.md has the rules."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from statistics import median

from dropload.errors import Held, quoted
from dropload.measures import ColumnMeasures, Measures, Pattern, Size
from dropload.planning.gauge import DATES, MIXED_CODES, NUMBERS
from dropload.planning.likeness import usual_pattern
from dropload.planning.misplaced import TextColumn, has_taken_length, has_taken_values
from dropload.questions import failed_check

DELIVERIES_COMPARED = 20
_FEWEST_DELIVERIES = 5
_FEWEST_FIGURES = 10  # for a median to be judged
_FEWEST_VALUES = 5  # for a pattern to be judged, or for an earlier median to be a precedent
_FEWEST_MIXED_VALUES = 10  # in a column with no usual pattern, a few values often share one by chance
_FEWEST_EMPTY_ROWS = 3
_GROSS_FACTOR = 40  # a hundred, less what a day's median moves by chance
_NEAR_FACTOR = 10
_FILLED_SHARE = 0.95
_MOST_LISTED = 10

_MISPLACED = "A column has the values of another."
_WRONG_HEADERS = "The cells may be under the wrong headers."


@dataclass(frozen=True)
class _Past:
    """A column in the earlier deliveries that had it."""

    columns: Sequence[ColumnMeasures]
    rows: Sequence[int]

    @property
    def was_always_filled(self) -> bool:
        shares = [column.filled / rows for column, rows in zip(self.columns, self.rows, strict=True)]
        return len(shares) >= _FEWEST_DELIVERIES and min(shares) >= _FILLED_SHARE

    @cached_property
    def sizes(self) -> list[Size]:
        return [column.size for column in self.columns if column.size]

    @cached_property
    def patterns(self) -> list[Pattern]:
        return [column.pattern for column in self.columns if column.pattern]

    @cached_property
    def pattern(self) -> Pattern | None:
        return usual_pattern(self.patterns) if len(self.patterns) >= _FEWEST_DELIVERIES else None

    def has_never_had(self, now: ColumnMeasures) -> bool:
        """Today's pattern, or lack of one, where there are values enough to tell."""
        earlier = [old for old in self.columns if old.pattern or old.filled >= _FEWEST_VALUES]
        fewest = _FEWEST_VALUES if self.pattern else _FEWEST_MIXED_VALUES
        can_tell = now.filled >= fewest and len(earlier) >= _FEWEST_DELIVERIES
        return can_tell and all(old.pattern != now.pattern for old in earlier)


@dataclass(frozen=True)
class _Break:
    cause: str
    sentence: str


def check_usual(now: Measures, earlier: Sequence[Measures]) -> None:
    """Raises `Held` if the delivery breaks grossly with `earlier`, the latest accepted ones of its partition."""
    pasts = _pasts(now, earlier)
    # Cells in the wrong column come first, since they also upset scales and leave columns empty.
    breaks = [
        *(_other_pattern(column, now, pasts) for column in now.columns),
        *_other_texts(now, pasts),
        *(_other_scale(column, pasts[column.name]) for column in now.columns),
        *(_emptied(column, now.rows, pasts[column.name]) for column in now.columns),
    ]
    if found := list(filter(None, breaks)):
        evidence = [fault.sentence for fault in found[:_MOST_LISTED]]
        raise Held(found[0].sentence, "checks", failed_check(found[0].cause, *evidence))


def _pasts(now: Measures, earlier: Sequence[Measures]) -> dict[str, _Past]:
    deliveries = [({column.name: column for column in past.columns}, past.rows) for past in earlier]

    def past_of(name: str) -> _Past:
        having = [(columns[name], rows) for columns, rows in deliveries if name in columns]
        return _Past([column for column, _ in having], [rows for _, rows in having])

    return {column.name: past_of(column.name) for column in now.columns}


def _other_pattern(column: ColumnMeasures, now: Measures, pasts: Mapping[str, _Past]) -> _Break | None:
    past, pattern = pasts[column.name], column.pattern
    if pattern is None or not past.has_never_had(column):
        return None
    owners = [other for other in now.columns if pasts[other.name].pattern == pattern]
    givers = [other for other in now.columns if _has_given_up(other, pasts[other.name], pattern)]
    # References that lose their prefix are numbers, as the amounts are, and yet nothing has moved.
    is_commonplace = pattern in (NUMBERS, DATES) or pattern.kind == MIXED_CODES
    sources = givers if givers or is_commonplace or past.pattern is None else owners
    if not sources:
        return None
    usual = past.pattern.kind if past.pattern else "values"
    usual = f"other {usual}" if usual in (pattern.kind, "values") else usual
    return _Break(
        _MISPLACED,
        f"Column {quoted(column.name)} has {pattern.kind} like those of column {quoted(sources[0].name)}, where it "
        f"usually has {usual}. {_WRONG_HEADERS}",
    )


def _has_given_up(column: ColumnMeasures, past: _Past, pattern: Pattern) -> bool:
    """A column of several kinds of code has no one usual pattern, so it has to show one that is new to it."""
    if past.pattern == pattern:
        return column.pattern != pattern
    return pattern in past.patterns and past.has_never_had(column)


def _other_texts(now: Measures, pasts: Mapping[str, _Past]) -> Iterator[_Break]:
    columns = filter(None, (_text_column(column, pasts[column.name]) for column in now.columns))
    for taker, giver in permutations(columns, 2):
        if has_taken_values(taker, giver):
            yield _Break(
                _MISPLACED,
                f"Column {quoted(taker.name)} has values like those of column {quoted(giver.name)}: an earlier "
                f"delivery had on average {giver.familiarity(taker.now):.0%} of its commonest ones there, and "
                f"{taker.familiarity(taker.now):.0%} here. {_WRONG_HEADERS}",
            )
        elif has_taken_length(taker, giver):
            yield _Break(_MISPLACED, f"Column {_lengths(taker)}, and column {_lengths(giver)}. {_WRONG_HEADERS}")


def _text_column(column: ColumnMeasures, past: _Past) -> TextColumn | None:
    earlier = [old.wording for old in past.columns if old.wording and old.filled >= _FEWEST_VALUES]
    if column.wording is None or column.filled < _FEWEST_VALUES or len(earlier) < _FEWEST_DELIVERIES:
        return None
    return TextColumn(column.name, column.wording, earlier)


def _lengths(column: TextColumn) -> str:
    length, words = median(old.length for old in column.earlier), median(old.words for old in column.earlier)
    return (
        f"{quoted(column.name)} has texts of {column.now.length:.0f} characters in {column.now.words:.1f} words, "
        f"where it usually has {length:.0f} in {words:.1f}"
    )


def _other_scale(column: ColumnMeasures, past: _Past) -> _Break | None:
    size, sizes = column.size, past.sizes
    if size is None or size.count < _FEWEST_FIGURES or len(sizes) < _FEWEST_DELIVERIES:
        return None
    usual = median(old.median for old in sizes)
    factor = _apart(size.median, usual)
    if factor < _GROSS_FACTOR or _are_ids(size, sizes) or _has_precedent(size, sizes) or not _all_moved(size, sizes):
        return None
    return _Break(
        "The figures are far from their usual size.",
        f"The median of column {quoted(column.name)} is about {size.median:,.12g}, where it is usually about "
        f"{usual:,.12g}: {factor:,.0f} times {'larger' if size.median > usual else 'smaller'}. "
        "The unit may have changed.",
    )


def _are_ids(size: Size, sizes: Sequence[Size]) -> bool:
    """Their size says only how far the count has come."""
    return size.counts_up and sum(old.counts_up for old in sizes) > len(sizes) / 2


def _has_precedent(size: Size, sizes: Sequence[Size]) -> bool:
    """A month's end like the last one, or a new unit that a person has accepted. One large payment is none."""
    return any(old.count >= _FEWEST_VALUES and _apart(size.median, old.median) < _NEAR_FACTOR for old in sizes)


def _all_moved(size: Size, sizes: Sequence[Size]) -> bool:
    """A new unit moves small and large figures alike. A day with more fees than payments moves only the median."""
    factors = size.low / median(old.low for old in sizes), size.high / median(old.high for old in sizes)
    return min(factors) >= _NEAR_FACTOR or max(factors) <= 1 / _NEAR_FACTOR


def _apart(one: float, other: float) -> float:
    return max(one, other) / min(one, other)


def _emptied(column: ColumnMeasures, rows: int, past: _Past) -> _Break | None:
    if column.filled or rows < _FEWEST_EMPTY_ROWS or not past.was_always_filled:
        return None
    return _Break(
        "A column that was always filled is empty.",
        f"Column {quoted(column.name)} is empty in all {rows:,} rows. In the last {len(past.rows)} deliveries it was "
        f"filled in {sum(old.filled for old in past.columns):,} of {sum(past.rows):,} rows.",
    )
