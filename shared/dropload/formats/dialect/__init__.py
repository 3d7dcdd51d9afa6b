"""Which delimiter and quote split a sample into the most table-like rows.

The first rule that answers decides. `candidates.py` has what is tried, `evidence.py` and `in_values.py` how each is
scored, `best.py` the winner, and `known.py` when the feed's dialect is kept.

The examples in this package are tests. In them, `dialect(*lines, known=..., **settings)` gives the dialect of some
lines, and `detect` only its delimiter.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from dropload import limits
from dropload.errors import Held
from dropload.feeds import Settings
from dropload.formats.dialect.best import Best, best_of, best_quoting
from dropload.formats.dialect.candidates import delimiters
from dropload.formats.dialect.known import still_holds
from dropload.formats.dialect.sample import IN_VALUES, JUDGED_ROWS, USUAL, Sample
from dropload.formats.splitter import TOO_WIDE
from dropload.recipe import Dialect

SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t ]*', re.IGNORECASE)


class ChosenDialect(NamedTuple):
    dialect: Dialect
    evidence: list[str]


def detect_dialect(lines: Sequence[str], settings: Settings, known: Sequence[Dialect] = ()) -> ChosenDialect:
    sample = Sample(lines, settings, known)
    for stated in (_set_widths, _set_delimiter, _sep_line):
        if choice := stated(sample):
            return choice
    best = best_of(sample)
    _refuse_too_many_columns(sample, best)
    for rule in (_the_feeds_dialect, _table_below_the_titles):
        if choice := rule(sample, best):
            return choice
    return ChosenDialect(best.dialect or best_quoting(sample, None).dialect, [best.why])


def _set_widths(sample: Sample) -> ChosenDialect | None:
    """The last column takes the rest of the line.

    >>> dialect("K1,4", widths=[2, 2]).widths
    (2,)
    """
    if not sample.settings.widths:
        return None
    return ChosenDialect(Dialect(widths=tuple(sample.settings.widths[:-1]) or None), ["widths: set"])


def _set_delimiter(sample: Sample) -> ChosenDialect | None:
    """An empty one means one column.

    >>> detect("a,b;c", delimiter=";"), detect("a,b", "1,2", delimiter="")
    (';', None)
    """
    delimiter = sample.settings.delimiter
    if delimiter is None:
        return None
    return ChosenDialect(best_quoting(sample, delimiter or None).dialect, [f"delimiter {delimiter!r}: set"])


def _sep_line(sample: Sample) -> ChosenDialect | None:
    """A first line that tells Excel the delimiter.

    >>> detect("sep=;", "a,b;c")
    ';'
    """
    found = SEP_LINE.fullmatch("".join(sample.lines[:1]).rstrip("\r\n"))
    if not found:
        return None
    return ChosenDialect(best_quoting(sample, found[1]).dialect, [f"delimiter {found[1]!r}: the sep= line"])


def _refuse_too_many_columns(sample: Sample, best: Best) -> None:
    """Such lines are never split, and must not pass for one column. A long text has as many spaces, but no header has.

    >>> detect("A title", "1," * 5000)
    Traceback (most recent call last):
    dropload.errors.Held: The table has more columns than the limit of 4,096.
    >>> detect("essay", "word " * 5000)
    """
    if all(len(line) < limits.COLUMNS for line in sample.filled):
        return
    winner = best.dialect.delimiter if best.dialect else None
    suspects = [winner] if winner in USUAL else [candidate.delimiter for candidate in delimiters(sample)]
    for delimiter in suspects:
        rows = [row for row in sample.rows(Dialect(delimiter=delimiter, quote='"', escape='"')) if row.filled]
        too_wide = sum(row.fault == TOO_WIDE for row in rows)
        most_others = 0 if delimiter in IN_VALUES else too_wide
        if too_wide and len(rows) - too_wide <= most_others:
            raise Held(f"The table has more columns than the limit of {limits.COLUMNS:,}.")


def _the_feeds_dialect(sample: Sample, best: Best) -> ChosenDialect | None:
    """It wins ties and near-ties, and gives way to lines that show another.

    >>> known = Dialect(delimiter=";")
    >>> detect("a,b;c", known=known), detect("a,b", "1,2", known=known)
    (';', ',')
    """
    for known in dict.fromkeys(replace(dialect, encoding=Dialect.encoding) for dialect in sample.known):
        if known == best.dialect:
            return ChosenDialect(known, [best.why])
        if still_holds(known, sample, best):
            kept = known if known.widths else best_quoting(sample, known.delimiter, known).dialect
            return ChosenDialect(
                kept, [best.why if kept == best.dialect else "the feed's dialect, which these lines bear out"]
            )
    return None


def _table_below_the_titles(sample: Sample, best: Best) -> ChosenDialect | None:
    """Comments may fill all the lines that are judged.

    >>> detect(*["# remark"] * 250, "sku,qty", "K-1,4", "K-2,7")
    ','
    """
    if best.dialect or len(sample.lines) <= JUDGED_ROWS:
        return None
    further = detect_dialect(sample.lines[JUDGED_ROWS:], sample.settings)
    return further if further.dialect.delimiter in USUAL else None
