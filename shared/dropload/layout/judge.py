"""What can be said of one line of a table, as named facts. The rules draw the conclusions."""

from __future__ import annotations

import re
from functools import cached_property

from dropload.formats.rows import Row
from dropload.layout import keywords
from dropload.layout.envelope import is_trailer_type, is_type
from dropload.layout.table import Table
from dropload.layout.trailer import counts_rows, is_tagged
from dropload.spelling.looks import FIGURES, NO_VALUE, TEXT

_LONGEST_RECORD_TYPE = 6
_ROWS_WITH_HASHES = 3  # the first, which show whether `#` starts data
_LONGEST_TITLE = 300


class Judge:
    """What the table's sample shows, worked out once."""

    def __init__(self, table: Table) -> None:
        self.table, self.body = table, table.body
        self.headers = {folded(row) for row in table.header}
        titles = [row for row in table.above if row not in table.header and row.line not in table.foreign_lines]
        self.titles = {without_numbers(row) for row in titles if row.filled}
        first_rows = self.body.rows[:_ROWS_WITH_HASHES]
        self.hashes_are_data = any(row.label.startswith("#") and len(row.filled) > 1 for row in first_rows)

    @cached_property
    def record_type(self) -> str | None:
        """The first cell that all data rows share, as in files whose records start with their type."""
        if self.table.envelope:
            [record_type] = self.table.envelope.detail_types
            return record_type
        before_a_trailer = self.body.rows[:-1] or self.body.rows
        labels = {row.label for row in before_a_trailer}
        if len(labels) != 1 or self.body.has_one_column:
            return None
        [label] = labels
        return label if len(label) <= _LONGEST_RECORD_TYPE else None

    def fits(self, row: Row) -> bool:
        if row.fault or any(row.cells[self.table.width :]):
            return False
        return len(row.cells) in self.table.widths or self._lacks_only_empty_fields(row)

    def _lacks_only_empty_fields(self, row: Row) -> bool:
        """A lost delimiter would leave an empty field at its end, or move its figures."""
        body, last = self.body, len(row.cells) - 1
        may_be_cut = row.ends_file or not self.table.pads_empty_ends
        if may_be_cut or not 0 < last < body.width or not row.cell(last) or body.agreement(row).clash:
            return False
        lacking = [at for at in body.used if at > last]
        ends_in_its_figure = last in body.typed and row.look(last) in FIGURES
        return not lacking or (ends_in_its_figure and all(map(body.is_often_empty, lacking)))


class Line:
    """A row of the table's sheet.

    `after_gap`: an empty line, a total or a lone label stands before it. `after_total`: a total does, and no row since.
    """

    def __init__(self, row: Row, judge: Judge, after_gap: bool = False, after_total: bool = False) -> None:
        self.row, self.judge, self.after_gap, self.after_total = row, judge, after_gap, after_total
        self.table, self.body = judge.table, judge.body
        self.agree, self.clash = self.body.agreement(row)
        self.fits = judge.fits(row)

    @property
    def is_sparse(self) -> bool:
        return self.body.is_sparse(self.row)

    @property
    def is_lone(self) -> bool:
        """It has one cell, in a table of several columns."""
        return len(self.row.filled) == 1 and not self.body.has_one_column

    @property
    def mostly_agrees(self) -> bool:
        return self.agree > self.clash

    @property
    def misses_shapes(self) -> bool:
        return self.body.misses_shapes(self.row) > 0

    @property
    def is_note(self) -> bool:
        return bool(keywords.is_note(self.row.label))

    @property
    def is_prose(self) -> bool:
        return keywords.is_prose(self.row.label)

    @property
    def is_remark(self) -> bool:
        """Prose, in a column that has none."""
        return self.is_prose and not self.body.is_wordy(self.row.filled[0])

    @property
    def has_words_for_a_key(self) -> bool:
        """In a column of dates or numbers."""
        return self.body.key in self.body.typed and self.row.look(self.body.key) == TEXT

    @property
    def may_be_a_statistic(self) -> bool:
        """Below a total, with figures but no date or id."""
        return self.after_total and self.row.has_figures and not self.body.is_identified(self.row)

    @property
    def is_key_and_value(self) -> bool:
        row = self.row
        has_a_key = (self.has_words_for_a_key or row.cell(1) == "=") and not any(map(str.isdigit, row.label))
        is_short = len(row.cells) < self.table.widths.start
        return has_a_key and is_short and sum(look in FIGURES for look in row.looks) <= 1

    @property
    def has_only_null_values(self) -> bool:
        """Of those that the feed's settings name."""
        cells = [self.row.cells[at] for at in self.row.filled]
        return bool(cells) and all(cell in self.row.null_values for cell in cells)

    @property
    def has_no_values(self) -> bool:
        """But for its labels."""
        return all(self.row.look(at) == NO_VALUE for at in self.body.typed)

    @property
    def could_be_a_row(self) -> bool:
        """It has the table's shape, and a figure where the table has such figures."""
        return self.fits and bool(self.body.own_figures(self.row))

    @property
    def is_cut_short(self) -> bool:
        """The file ends inside a figure, such as 2027-0, or before a fixed-width row's last column."""
        row, last = self.row, self.body.width - 1
        if not row.ends_file or not row.filled or len(row.cells) != self.body.width:
            return False
        if row.cells[last]:
            return last in self.body.typed and row.looks[last] == TEXT and row.cells[last][0].isdigit()
        ends_with_no_delimiter = row.text.rstrip(" ").endswith(row.cells[row.filled[-1]])
        return self.body.fills[last] == 1 and ends_with_no_delimiter

    @cached_property
    def is_trailer(self) -> bool:
        """A row that mentions `3 records` beside figures of its own is none."""
        return self.is_trailer_record or counts_rows(self.row, self.body.own_figures(self.row) if self.fits else [])

    @property
    def is_trailer_record(self) -> bool:
        """`TRL,4`, or `99,4` below longer records that are all of one type."""
        row, record_type = self.row, self.judge.record_type
        if is_tagged(row, record_type):
            return True
        if not record_type or not is_type(record_type) or row.label == record_type:
            return False
        has_only_figures = all(row.looks[at] in FIGURES for at in row.filled[1:])
        is_short = len(row.cells) < self.table.widths.start
        is_padded = 1 < len(row.filled) < self.body.width - 1
        return bool(is_trailer_type(row.label)) and has_only_figures and (is_short or is_padded)

    @property
    def fault(self) -> str:
        """Why it is rejected."""
        if self.row.fault:
            return self.row.fault
        if self.fits:
            return "a line that does not look like a row of the table"
        count, width = len(self.row.cells), self.table.width
        return f"too {'many' if count > width else 'few'} fields: {count} where the table has {width}"


def folded(row: Row) -> tuple[str, ...]:
    return tuple(row.cells[at].casefold() for at in row.filled)


def without_numbers(row: Row) -> str:
    return re.sub(r"[\d\W]+", " ", row.text[:_LONGEST_TITLE]).strip() or row.text
