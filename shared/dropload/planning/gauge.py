"""Taking a delivery's measures from its rows as they pass."""

from __future__ import annotations

import math
import zlib
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean, quantiles

import polars as pl

from dropload.measures import MARKS, ColumnMeasures, Measures, Pattern, Size, Wording
from dropload.planning.likeness import code_pattern, usual_pattern
from dropload.spelling import looks

MOST_COLUMNS = 200
_SAMPLE_ROWS = 1000
_SAMPLE_TEXTS = 100
_MOST_MARKS = 16
_LONGEST_TEXT = 100  # longer than any code
_LONGEST_ABBREVIATION = 3  # as GBP is
_WIDEST_STEP = 10  # between ids, on average

# Multiples of the golden ratio spread evenly, and unlike every nth row they fall in step with no pattern of rows.
_KEYS = 2**32
_GOLDEN_STEP = 2_654_435_769


NUMBERS, DATES, WORDS, CAPITALS = Pattern("numbers"), Pattern("dates"), Pattern("words"), Pattern("abbreviations")
CODES, MIXED_CODES = "codes", "mixed codes"  # all like TX10023; or with one outline, as AB12 and XY7 have
_ADDRESSES = {"email": Pattern("email addresses"), "link": Pattern("links")}
_LOOKS = {looks.NUMBER: NUMBERS, looks.YEAR: NUMBERS, looks.DATE: DATES}


class Gauge:
    """Measures a stream of typed batches from their null counts and a sample of their rows."""

    def __init__(self) -> None:
        self._rows = 0
        self._dtypes: dict[str, pl.DataType] = {}
        self._filled = Counter[str]()
        self._sample: list[tuple[int, dict[str, float | str | None]]] = []  # each row with its key, in the file's order

    def add(self, batch: pl.DataFrame) -> None:
        columns = [column for column in batch.get_columns() if not column.name.startswith("_")][:MOST_COLUMNS]
        if not batch.height:
            return
        self._dtypes |= {column.name: column.dtype for column in columns}
        self._filled.update({column.name: column.count() for column in columns})
        keys = pl.int_range(self._rows, self._rows + batch.height, dtype=pl.UInt64, eager=True) * _GOLDEN_STEP % _KEYS
        self._rows += batch.height
        below = _KEYS * _SAMPLE_ROWS // self._rows
        picked = (keys < below).arg_true()
        sampled = pl.DataFrame([_plain(column.gather(picked)) for column in columns if _is_sampled(column.dtype)])
        self._sample = [(key, row) for key, row in self._sample if key < below]
        self._sample += zip(keys.gather(picked), sampled.to_dicts(), strict=False)

    @property
    def measures(self) -> Measures:
        return Measures(self._rows, tuple(map(self._measured, self._dtypes)))

    def _measured(self, name: str) -> ColumnMeasures:
        dtype, filled = self._dtypes[name], self._filled[name]
        if not filled:
            return ColumnMeasures(name, filled)
        values = [row.get(name) for _, row in self._sample]
        if dtype.is_numeric():
            return ColumnMeasures(name, filled, _size([v for v in values if isinstance(v, float)], filled), NUMBERS)
        if dtype.is_temporal():
            return ColumnMeasures(name, filled, pattern=DATES)
        texts = [value for value in values if isinstance(value, str)]
        pattern = _pattern(texts)
        # Codes are told by their pattern, and a short one could be guessed from its mark.
        wording = _wording(texts) if pattern in (WORDS, CAPITALS, None) else None
        return ColumnMeasures(name, filled, pattern=pattern, wording=wording)


def _is_sampled(dtype: pl.DataType) -> bool:
    return dtype.is_numeric() or dtype == pl.String


def _plain(column: pl.Series) -> pl.Series:
    return column.cast(pl.Float64) if column.dtype.is_numeric() else column.str.head(_LONGEST_TEXT)


def _size(numbers: Sequence[float], filled: int) -> Size | None:
    sizes = [abs(number) for number in numbers if number and math.isfinite(number)]
    if not sizes:
        return None
    quartiles = quantiles(sizes, method="inclusive") if len(sizes) > 1 else sizes * 3
    low, median, high = (float(f"{quartile:.2g}") for quartile in quartiles)
    return Size(len(sizes), low, median, high, _counts_up(sizes, filled))


def _counts_up(numbers: Sequence[float], filled: int) -> bool:
    """Whole numbers that rise down the file, or that never repeat and leave few gaps."""
    if not all(number.is_integer() for number in numbers):
        return False
    rises = numbers[0] < numbers[-1] and all(earlier <= later for earlier, later in pairwise(numbers))
    is_a_run = len(set(numbers)) == len(numbers) and max(numbers) - min(numbers) < filled * _WIDEST_STEP
    return rises or is_a_run


def _wording(texts: Sequence[str]) -> Wording | None:
    worded = {text: count for text, count in Counter(texts).items() if text.strip()}
    if not worded:
        return None
    hashes = {text: zlib.crc32(text.casefold().encode()) for text in worded}
    # Among values that are as common as each other, every delivery picks the same ones.
    commonest = sorted(worded, key=lambda text: (-worded[text], hashes[text]))[:_MOST_MARKS]
    counts = list(worded.values())
    length, words = fmean(map(len, worded), counts), fmean([len(text.split()) for text in worded], counts)
    return Wording(tuple(sorted({hashes[text] % MARKS for text in commonest})), round(length, 1), round(words, 1))


def _pattern(texts: Sequence[str]) -> Pattern | None:
    """The narrowest that most of the texts have."""
    some = texts[:: len(texts) // _SAMPLE_TEXTS + 1]
    patterns = list(map(_pattern_of, some))
    outlines = [
        _hashed(MIXED_CODES, looks.shape_of(text) or "") if pattern.kind == CODES else pattern
        for text, pattern in zip(some, patterns, strict=True)
    ]
    return usual_pattern(patterns) or usual_pattern(outlines)


def _pattern_of(text: str) -> Pattern:
    if figures := _LOOKS.get(looks.look_of(text)):
        return figures
    if code := code_pattern(text):
        return _ADDRESSES.get(code) or _hashed(CODES, code)
    return CAPITALS if text.isupper() and len(text) <= _LONGEST_ABBREVIATION else WORDS


def _hashed(kind: str, pattern: str) -> Pattern:
    return Pattern(kind, zlib.crc32(pattern.encode()))
