"""A block's rows, parted into those that are plainly data and those that the rules have to see."""

from __future__ import annotations

from heapq import merge

import polars as pl

from dropload.feeds import Settings
from dropload.formats.rows import LAST_LINE, LINE, TEXT, Block, Row, frame_of, merged, rows_of
from dropload.layout.judge import Judge, Line
from dropload.layout.sums import Sums
from dropload.layout.suspects import is_suspect

_MANY_BLANKS = 100


class Sieve:
    def __init__(self, judge: Judge, settings: Settings, sums: Sums | None) -> None:
        table, body = judge.table, judge.body
        takes_all = table.is_tagged and settings.totals == "load"
        self._judge, self._is_suspect = judge, pl.repeat(False, pl.len()) if takes_all else is_suspect(judge)
        # Where rows have no date or id, only arithmetic tells `All regions` from a region.
        may_hide_sums = bool(body.numbers) and not body.identifying and not table.is_tagged
        self._sums = sums if may_hide_sums and settings.totals == "check" else None
        self._may_be_sums: set[int] = set()  # lines of this block, going by their size
        self.data_unless_sums: set[int] = set()  # those of them with no other sign
        self.is_thorough = False  # once such a sum has been found

    def sift(self, block: Block) -> tuple[pl.DataFrame, list[Row]]:
        whole = {row.line: row for row in block.others if self._is_whole(row)}
        frame = merged(block.frame, frame_of(list(whole.values()), self._judge.table.width)) if whole else block.frame
        suspect = frame.select(self._is_suspect).to_series()
        if self._sums and frame.height:
            may_be_sums = self._sums.may_be_sums(frame, self.is_thorough)
            self._may_be_sums = set(frame[LINE].filter(may_be_sums))
            self.data_unless_sums = set(frame[LINE].filter(may_be_sums & ~suspect))
            suspect |= may_be_sums
        others = [row for row in block.others if row.line not in whole]
        if not suspect.any():
            return frame, others
        suspects = (whole.get(row.line, row) for row in rows_of(_blank_runs_as_one(frame.filter(suspect))))
        return frame.filter(~suspect), list(merge(suspects, others, key=lambda row: row.line))

    def rules_out_sums(self, row: Row) -> bool:
        return self._sums is not None and row.line not in self._may_be_sums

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
