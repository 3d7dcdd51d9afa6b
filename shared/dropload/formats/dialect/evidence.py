"""How much like a table a dialect makes a sample. Each piece of evidence is a share, and the score is their product."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from math import prod

from dropload.formats.dialect.in_values import cuts_values
from dropload.formats.dialect.sample import Sample
from dropload.formats.dialect.split import JUDGED_COLUMNS, Split
from dropload.formats.rows import Row
from dropload.recipe import Dialect
from dropload.spelling.looks import TEXT, look_of

_NO_TABLE = 0.1
_ROW_OF_ANOTHER_WIDTH = 0.7  # of a row of the table's
_WEIGHT_AMONG_FIGURES, _WEIGHT_AMONG_WORDS = 0.15, 0.5  # of lines that are not split, as exponents
_BADLY_CUT_CELL = 0.5  # of a whole one
_ALIGNED_BY_SPACES = 0.4
_VALUES_CUT = 0.3
_START_OF_A_CELL = 20  # characters
_SIGNS_OF_A_BAD_CUT = re.compile(
    r"""
    ^["',;] | ["',;]$         # a quote or a delimiter at its edge
    | [\t|^~`\x01-\x1f]       # a mark that text hardly has
    | [,;]\S | \S[!$%#*¦§]\S  # punctuation with no space after it
    | \S[ ]{3,}\S             # a gutter
    """,
    re.VERBOSE,
)


@dataclass(frozen=True)
class Judged:
    dialect: Dialect
    shares: Mapping[str, float]

    @property
    def score(self) -> float:
        return prod(self.shares.values())

    @property
    def told(self) -> str:
        return ", ".join(f"{name} {share:.0%}" for name, share in self.shares.items())


def judged(sample: Sample, dialect: Dialect) -> Judged:
    split = Split(dialect, [row for row in sample.rows(dialect) if row.text.strip() and not row.is_rule])
    if not split.width:
        # As one column, the quoting that leaves the fewest faults is the best.
        return Judged(dialect, {"sound quotes": (1 - split.share_of_faults) * _NO_TABLE})
    return Judged(dialect, {name: share(split) for name, share in _EVIDENCE.items()})


def _rows_of_one_width(split: Split) -> float:
    """From the table's first row to its last, so that titles and footers cost nothing.

    >>> detect("a;b,c", "d;e,f,g", "h;i,j")
    ';'
    """
    span = split.rows[split.places[0] : split.places[-1] + 1]
    others = sum(len(row.cells) not in (1, split.width) for row in span if not row.fault)
    return (len(split.places) + others * _ROW_OF_ANOTHER_WIDTH) / len(span)


def _lines_that_it_splits(split: Split) -> float:
    """Many titles may stand above figures. Among words, lines that are not split speak for one column.

    >>> detect(*["A title"] * 12, "nut,4", "bolt,12"), detect(*["A remark"] * 12, "red,big", "tan,old")
    (',', None)
    """
    has_figures = any(row.has_figures for row in split.judged)
    share = 1 - split.unsplit_lines / len(split.rows)
    return float(share ** (_WEIGHT_AMONG_FIGURES if has_figures else _WEIGHT_AMONG_WORDS))


def _whole_cells(split: Split) -> float:
    """The wrong delimiter leaves the right one inside cells.

    >>> detect("nut;1,50", "bolt;2,25")
    ';'
    """
    cells = [(cell, row) for row in split.judged for cell in row.cells[:JUDGED_COLUMNS] if cell]
    if not cells:
        return _BADLY_CUT_CELL
    return sum(_BADLY_CUT_CELL if _is_cut_badly(cell, row) else 1 for cell, row in cells) / len(cells)


def _is_cut_badly(cell: str, row: Row) -> bool:
    if look_of(cell) != TEXT or not _SIGNS_OF_A_BAD_CUT.search(cell):
        return False
    was_quoted = any(quote + cell[:_START_OF_A_CELL] in row.text for quote in "\"'")
    return not was_quoted


def _columns_in_use(split: Split) -> float:
    """Spaces that align columns would leave most of them empty.

    >>> dialect("sku   qty", "K-1   400", "K-2   250").widths
    (6,)
    """
    is_aligned = split.dialect.delimiter == " " and any("   " in row.text for row in split.judged)
    return _ALIGNED_BY_SPACES if is_aligned else 1


def _values_left_whole(split: Split) -> float:
    """Lines are never unwrapped at the cost of a value, even if the delimiter is set.

    >>> dialect("amount", '"1,50"', '"2,25"', delimiter=",").quoted_lines
    False
    """
    if split.dialect.delimiter is None or not cuts_values(split):
        return 1
    return 0 if split.dialect.quoted_lines else _VALUES_CUT


_EVIDENCE = {
    "rows of one width": _rows_of_one_width,
    "lines that it splits": _lines_that_it_splits,
    "whole cells": _whole_cells,
    "columns in use": _columns_in_use,
    "values left whole": _values_left_whole,
}
