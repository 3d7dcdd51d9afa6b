"""A block's rows, parted into those that are plainly data and those that the rules have to see."""

from __future__ import annotations

from heapq import merge

import polars as pl

from dropload.feeds import Settings
from dropload.formats.rows import LAST_LINE, LINE, TEXT, Block, Row, frame_of, merged, rows_of
from dropload.layout.judge import Judge, Line
from dropload.layout.keywords import is_total_label
from dropload.layout.pivots import group_heads
from dropload.layout.sums import Sums
from dropload.layout.suspects import has_telling_words, is_suspect
from dropload.layout.totals import adds_up_the_rows_below

_MANY_BLANKS = 100
_ROWS_AT_AN_END = 1000
_RESULTS_IN_A_ROW = 2
_LONGEST_UNDER_A_TOTAL = 10_000  # rows


class Sieve:
    def __init__(self, judge: Judge, settings: Settings, sums: Sums, may_ask: bool) -> None:
        """`may_ask`: for the running sums, which a second pass keeps only if the first has needed them."""
        table, body = judge.table, judge.body
        takes_all = table.is_tagged and settings.totals == "load"
        self._judge, self._is_suspect = judge, pl.repeat(False, pl.len()) if takes_all else is_suspect(judge)
        # Where rows have no date or id, only arithmetic tells `All regions` from a region.
        may_hide_sums = not body.identifying and not table.is_tagged
        self._looks_for_totals = settings.totals == "check" and bool(body.numbers)
        self._sums, self._may_hide_sums = sums, may_hide_sums and self._looks_for_totals and may_ask
        self._telling_words = has_telling_words(judge)
        self._may_be_sums: set[int] = set()  # lines of this block, going by their size
        self.data_unless_sums: set[int] = set()  # those of them with no other sign
        self._may_have_groups = may_hide_sums and self._looks_for_totals and settings.sections is not False
        self.group_heads: set[int] = set()  # lines
        self.total_on_top: int | None = None  # its line
        self.is_thorough = False  # once such a sum has been found

    def sift(self, block: Block, is_first: bool) -> tuple[pl.DataFrame, list[Row]]:
        whole = {row.line: row for row in block.others if self._is_whole(row)}
        frame = merged(block.frame, frame_of(list(whole.values()), self._judge.table.width)) if whole else block.frame
        suspect = frame.select(self._is_suspect).to_series()
        if self._looks_for_totals and frame.height:
            suspect |= self._has_telling_words(frame)
        if self._looks_for_totals and is_first and self._starts_with_a_total(frame, suspect):
            self.total_on_top, suspect = frame[LINE][0], suspect.scatter(0, True)
        if self._may_have_groups and is_first and (heads := self._group_heads(frame)):
            self.group_heads, suspect = set(frame[LINE].gather(heads)), suspect.scatter(heads, True)
        if self._may_hide_sums and frame.height:
            may_be_sums = self._sums.may_be_sums(frame, self.is_thorough)
            if frame.height <= _ROWS_AT_AN_END:  # a profit and loss account has its results below its totals
                may_be_sums |= suspect.shift(fill_value=False) | suspect.shift(_RESULTS_IN_A_ROW, fill_value=False)
            self._may_be_sums = set(frame[LINE].filter(may_be_sums))
            self.data_unless_sums = set(frame[LINE].filter(may_be_sums & ~suspect))
            suspect |= may_be_sums
        others = [row for row in block.others if row.line not in whole]
        if not suspect.any():
            return frame, others
        suspects = (whole.get(row.line, row) for row in rows_of(_blank_runs_as_one(frame.filter(suspect))))
        return frame.filter(~suspect), list(merge(suspects, others, key=lambda row: row.line))

    def rules_out_sums(self, row: Row) -> bool:
        return self._may_hide_sums and row.line not in self._may_be_sums

    def _starts_with_a_total(self, frame: pl.DataFrame, suspect: pl.Series) -> bool:
        """A first row that has no date or id, or lacks a label that the others have, may be their sum."""
        if not 0 < frame.height <= _LONGEST_UNDER_A_TOTAL or self._judge.table.is_tagged:
            return False
        [first], body = rows_of(frame.head(1)), self._judge.body
        lacks_a_label = any(not first.cell(at) and not body.is_often_empty(at) for at in body.texts)
        if body.is_identified(first) and not lacks_a_label:
            return False
        rest = frame.slice(1).filter(~suspect.slice(1))
        return adds_up_the_rows_below(Line(first, self._judge), self._sums.of_all(rest))

    def _group_heads(self, frame: pl.DataFrame) -> list[int]:
        if not 0 < frame.height <= _LONGEST_UNDER_A_TOTAL or not is_total_label(rows_of(frame.tail(1))[0].label):
            return []
        *figures, grand_total = self._sums.last_column(frame)
        return group_heads(figures, grand_total)

    def _has_telling_words(self, frame: pl.DataFrame) -> pl.Series:
        ends = pl.concat([frame.head(_ROWS_AT_AN_END), frame.slice(_ROWS_AT_AN_END).tail(_ROWS_AT_AN_END)])
        return frame[LINE].is_in(ends.filter(self._telling_words)[LINE].implode())

    def _is_whole(self, row: Row) -> bool:
        """A padded row or the file's last, which is judged like any other."""
        return self._judge.fits(row) and not (row.ends_file and Line(row, self._judge).is_cut_short)


def _blank_runs_as_one(rows: pl.DataFrame) -> pl.DataFrame:
    """Excel can save a million rows of bare delimiters below a table."""
    if rows.height < _MANY_BLANKS:
        return rows
    blank = pl.all_horizontal(pl.exclude(LINE, LAST_LINE, TEXT).is_null())
    starts = ~(blank & blank.shift() & (pl.col(LINE) == pl.col(LAST_LINE).shift() + 1)).fill_null(False)
    last_lines = rows.filter(starts.shift(-1, fill_value=True))[LAST_LINE]
    return rows.filter(starts).with_columns(last_lines)
