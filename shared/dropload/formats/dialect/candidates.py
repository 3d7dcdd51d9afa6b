"""The delimiters and ways of quoting that are worth a try."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from dropload.formats.dialect.sample import IN_VALUES, USUAL, Sample
from dropload.formats.rows import UNREADABLE
from dropload.formats.splitter import unwrapped
from dropload.recipe import Dialect

# The most that each kind of delimiter can score.
_RUN = 1.01  # `||` must beat `|`
_USUAL = 1.0
_RARE = 0.97
_TWO_SPACES = 0.95
_ALSO_IN_VALUES = 0.8

_MARKS_SOUGHT_IN = 2000  # characters of each line
_QUOTES_SOUGHT_IN = 50_000
_FEWEST_LINES = 2  # that a delimiter stands in, unless it is a usual one
_MOST_RARE_MARKS = 12
_MOST_RUNS = 3
_RUNS_SOUGHT_IN = 20  # last lines, which are past the titles
_LEAST_SHARE_WITH_A_RUN = 1 / 3
_LEAD_OF_SINGLE_QUOTES = 2  # times as many fields as double quotes wrap
_PUNCTUATION_RUN = re.compile(r"""[^\w\s"'.(),\-]{2,5}|\t\|\t|(?<=\S) [-|] (?=\S)""")
_MARK_CATEGORIES = "PSZC"  # Unicode's punctuation, symbols, spaces and controls
_NEVER_DELIMITERS = f'"\f{UNREADABLE}'


class PossibleDelimiter(NamedTuple):
    delimiter: str
    best_score: float


def delimiters(sample: Sample) -> list[PossibleDelimiter]:
    """The likeliest first."""
    lines = [line[:_MARKS_SOUGHT_IN] for line in sample.filled]
    found = [*_runs_of_marks(lines), *_two_spaces(lines), *_single_marks(lines)]
    return sorted(found, key=lambda candidate: -candidate.best_score)


def _runs_of_marks(lines: list[str]) -> Iterator[PossibleDelimiter]:
    """Several characters that many lines have together. A run of semicolons is empty fields.

    >>> detect("sku~|~qty", "K-1~|~4")
    '~|~'
    >>> detect("sku;;qty", "K-1;;4")
    ';'
    """
    last = lines[-_RUNS_SOUGHT_IN:]
    runs = Counter(run for line in last for run in set(_PUNCTUATION_RUN.findall(line)) if run.strip(";"))
    fewest = max(min(len(lines), _FEWEST_LINES), len(last) * _LEAST_SHARE_WITH_A_RUN)
    return (PossibleDelimiter(run, _RUN) for run, count in runs.most_common(_MOST_RUNS) if count >= fewest)


def _two_spaces(lines: list[str]) -> Iterator[PossibleDelimiter]:
    """In most lines, and never three: those would align columns.

    >>> detect("item  qty", "Brass hinge  4", "Nut  12")
    '  '
    """
    with_two = sum("  " in line for line in lines)
    if with_two > len(lines) - with_two and not any("   " in line for line in lines):
        yield PossibleDelimiter("  ", _TWO_SPACES)


def _single_marks(lines: list[str]) -> Iterator[PossibleDelimiter]:
    """Any character but a letter or a digit. One that values often contain must split the lines better to win.

    >>> detect("day!time", "2027-01-02!10:30", "2027-01-03!11:45")
    '!'
    """
    seen = Counter(chain.from_iterable(map(set, lines)))
    yield from (PossibleDelimiter(mark, _USUAL) for mark in USUAL if seen[mark])
    fewest = min(len(lines), _FEWEST_LINES)
    rare = [mark for mark, count in seen.most_common() if count >= fewest and _is_a_rare_mark(mark)]
    for mark in rare[:_MOST_RARE_MARKS]:
        yield PossibleDelimiter(mark, _ALSO_IN_VALUES if mark in IN_VALUES else _RARE)


def _is_a_rare_mark(character: str) -> bool:
    if character in USUAL or character in _NEVER_DELIMITERS:
        return False
    return unicodedata.category(character)[0] in _MARK_CATEGORIES


def quotings(sample: Sample, delimiter: str | None) -> Iterator[Dialect]:
    """Double quotes, doubled, come first and win ties. The others are tried where the text shows them."""
    text = "\n".join(line[:_QUOTES_SOUGHT_IN] for line in sample.filled)
    quotes = ['"', "'"] if _shows_single_quotes(text, delimiter) else ['"']
    for quote in quotes:
        yield Dialect(delimiter=delimiter, quote=quote, escape=quote)
        if _shows_backslashes(text, quote, delimiter):
            yield Dialect(delimiter=delimiter, quote=quote, escape="\\")
    if _shows_quoted_lines(sample.filled, delimiter):
        yield Dialect(delimiter=delimiter, quote='"', escape='"', quoted_lines=True)
    if _shows_quotes_as_text(text, delimiter):
        yield Dialect(delimiter=delimiter)


def _shows_single_quotes(text: str, delimiter: str | None) -> bool:
    """They wrap far more fields than double quotes do.

    >>> dialect("id,name", "1,'Lane, Ada'", "2,'Chen, Bo'").quote
    "'"
    """
    if delimiter == "'":
        return False
    return _wrapped_fields(text, "'", delimiter) > _wrapped_fields(text, '"', delimiter) * _LEAD_OF_SINGLE_QUOTES


def _shows_backslashes(text: str, quote: str, delimiter: str | None) -> bool:
    r"""One stands in front of a quote or a delimiter.

    >>> dialect("id,name", r"1,Lane\, Ada", "2,Bo").escape
    '\\'
    """
    return any(f"\\{mark}" in text for mark in (quote, delimiter) if mark)


def _shows_quotes_as_text(text: str, delimiter: str | None) -> bool:
    r"""Quotes stand among words, and wrap no field. Comma and semicolon files do quote, so one such line is damage.

    >>> dialect("id\tname", '1\t"Big" Tom').quote is None
    True
    >>> dialect("id,name", '1,"Big" Tom', "2,Ada").quote
    '"'
    """
    if '"' not in text or _wrapped_fields(text, '"', delimiter):
        return False
    starts_a_field = rf'(?:^|{_edge(delimiter)})"[^"\n]*"[^"\n]'
    among_words = r'[a-z] ?"[ a-z]'
    lines = len(re.findall(f"^.*(?:{starts_a_field}|{among_words})", text, re.MULTILINE))
    return lines > 1 if delimiter in (",", ";") else lines > 0


def _shows_quoted_lines(lines: list[str], delimiter: str | None) -> bool:
    """Half of the lines are one quoted field with the delimiter in it.

    >>> dialect('"sku,qty"', '"K-1,4"', '"K-2,7"').quoted_lines
    True
    """
    if delimiter not in USUAL:
        return False
    quoted = sum(unwrapped(line, delimiter) is not None for line in lines)
    return quoted > 0 and quoted >= len(lines) - quoted


def _wrapped_fields(text: str, quote: str, delimiter: str | None) -> int:
    if quote not in text:
        return 0
    edge = _edge(delimiter)
    field = rf"(?:^|{edge}) *{quote}(?:[^{quote}]|{quote}{quote})++{quote} *(?={edge}|$)"
    return len(re.findall(field, text, re.MULTILINE))


def _edge(delimiter: str | None) -> str:
    return re.escape(delimiter or "\n")
