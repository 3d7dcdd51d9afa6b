"""A trailer's record count and sum, and whether the file bears them out."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import product, zip_longest
from typing import NamedTuple

from dropload.errors import Held, quoted
from dropload.formats.rows import Row
from dropload.layout.sums import Mark, Sums
from dropload.spelling.numbers import COMPACT_DATE

TAG = r"(?i)^(?:trl|trlr|trailer|ftr|footer|eof)$"
_SHORT_TAG = re.compile(r"T|TR|Z|99+")
_DETAIL_TAGS = ("D", "DT", "DTL", "DET", "DETAIL", "01", "02")
_COUNT = r"(\d{1,3}(?:[,.' ]\d{3})+|\d{1,15})(?![\d:/-]|[.,]\d)"
_THINGS = r"(?:data |detail )?(?:rows?|records?|lines|recs|zeilen|datensätze)(?:\(s\))?"
_DONE = (
    r"(?:affected|selected|returned|exported|downloaded|written|processed|sent|read|found|total|in (?:total|set|file))"
)
_COUNTS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?:^|[|*(-] ?|total:? |report\W+|file\W+){_COUNT}[ |]{_THINGS}(?: {_DONE})?\W*(?:$|\|)",
        rf"(?:^\W*|\||[,;.*-] )(?:total |number of |no\.? of |anzahl )?{_THINGS}(?: {_DONE})?"
        rf"[ :=|]+{_COUNT}\W*(?:$|\||[a-z]+ ?\w*[:=])",
        rf"(?:row|record|line|rec|detail)s?[ _]?(?:count|cnt)[ :=|]+{_COUNT}",
        rf"^\W*(?:total )?count[ :=|]+{_COUNT}\W*(?:$|\|)",
    )
]
_SUM = re.compile(r"(?:(?:control|hash|batch)[ _]total|total[ _]amount|amount[ _]total|\bsum)[ :=|]+([^|a-z ]+)", re.I)
_BY_A_DATABASE = re.compile(r"(?i)rows?(\(s\))? (affected|selected|in set)|^\(\d+ rows?\)$")  # which counts rows alone
_RUN_TOGETHER = re.compile(r"(?:trl|trailer|eof)[ :]*(\d{1,15})", re.IGNORECASE)
_MOMENT = re.compile(rf"{COMPACT_DATE}(\d{{6}})?")
_HAS_CENTS = re.compile(r"[.,]\d\d?$")
_LONGEST_LINE, _LONGEST_CELL, _MOST_CELLS = 400, 200, 12


class Arrived(NamedTuple):
    """What one table has to show for itself."""

    sums: Sums
    rejected: int
    mark: Mark | None = None  # its rows and their sums at some line; without one, at its end

    @property
    def rows(self) -> int:
        return (self.mark.rows if self.mark else self.sums.rows) + self.rejected

    @property
    def totals(self) -> list[float]:
        """With the figures of its rejected rows."""
        mark = self.mark or self.sums.now()
        return [sum(parts) for parts in zip_longest(mark.sums, mark.rejected_sums, fillvalue=0.0)]

    def since(self, earlier: Arrived) -> Arrived:
        rejected = self.rejected - earlier.rejected
        totals = [now - then for now, then in zip(self.totals, earlier.totals, strict=True)]
        return Arrived(self.sums, rejected, Mark(self.rows - earlier.rows - rejected, totals))


def counts_rows(row: Row, own_figures: Sequence[str]) -> bool:
    """Whether it says how many rows there are, and has no figure in the table's columns but those that it declares."""
    text = _text(row)
    counts = _counts_in(text)
    return bool(counts) and set(own_figures) <= {*counts, *_SUM.findall(text)}


def declares_something(row: Row, tagged: bool) -> bool:
    return any(_declared(row, tagged))


def _counts_in(text: str) -> list[str]:
    return [found[1] for pattern in _COUNTS if (found := pattern.search(text))]


def _declared(row: Row, tagged: bool) -> tuple[list[int], list[str]]:
    """Its counts and its amounts. In a tagged record any field may be one."""
    text = _text(row)
    fields = [row.cells[at] for at in row.filled[1:]] if tagged else []
    counts = _counts_in(text) or _RUN_TOGETHER.findall(text) or [f for f in fields if re.fullmatch(_COUNT, f)]
    amounts = _SUM.findall(text) or [field for field in fields if field not in counts and _HAS_CENTS.search(field)]
    return [int(re.sub(r"\D", "", count)) for count in counts if not _MOMENT.fullmatch(count)], amounts


def check_trailer(
    row: Row, tagged: bool, tables: Sequence[Arrived], other_lines: list[int], other_counts: Sequence[int] = ()
) -> str | None:
    """What the trailer confirms, if anything. It counts all the tables' rows, or is one of `other_counts`.

    `other_lines` are numbers of lines that its count may include.
    """
    declared, amounts = _declared(row, tagged)
    arrived = sum(table.rows for table in tables)
    other_lines = [] if _BY_A_DATABASE.search(_text(row)) else other_lines
    allowed = {arrived + sum(extra) for extra in product(*((0, lines) for lines in other_lines))}
    allowed.update(other_counts)
    if declared and not allowed.intersection(declared):
        raise _mismatch(row, f"declares a record count of {declared[0]:,}, but {arrived:,} rows arrived")

    figures = [figure for amount in amounts for table in tables if (figure := table.sums.figure(amount.rstrip(",;")))]
    can_be_summed = figures and not any(table.rejected and table.sums.has_unread_figures for table in tables)
    totals = _totals(tables) if can_be_summed else []
    if totals and not any(figure.is_declared_sum(total) for figure in figures for total in totals):
        raise _mismatch(row, f"declares a sum of {quoted(amounts[0])}, but no column adds up to it")
    confirmed = [name for name, is_checked in (("record count", declared), ("sum", totals)) if is_checked]
    return f"trailer on line {row.line}: the rows bear out its {' and '.join(confirmed)}" if confirmed else None


def _totals(tables: Sequence[Arrived]) -> list[float]:
    """Of each column, and of the tables' last columns together, which is where amounts stand as a rule."""
    each = [table.totals for table in tables if table.totals]
    together = [sum(totals[-1] for totals in each)] if each else []
    return [*together, *(total for totals in each for total in totals)]


def is_tagged(row: Row, record_type: str | None) -> bool:
    """`record_type` is the first cell of the data rows, where they all start alike."""
    if re.match(TAG, row.label) or _RUN_TOGETHER.fullmatch(row.label):
        return True
    return bool(_SHORT_TAG.fullmatch(row.label)) and record_type in _DETAIL_TAGS


def _text(row: Row) -> str:
    """Its cells between bars, unless it is a line of words that fixed widths have cut up."""
    if " ".join(row.text.split()) == " ".join(row.cells[at] for at in row.filled) and "\t" not in row.text:
        return " ".join(row.text[:_LONGEST_LINE].split())
    return "|".join(row.cells[at][:_LONGEST_CELL] for at in row.filled[:_MOST_CELLS])


def _mismatch(row: Row, what: str) -> Held:
    return Held(
        f"The trailer on line {row.line} {what}. Have the file sent again, or set check_complete = false.",
        "check_complete",
    )
