"""What one row is, judged by itself. `walk.py` settles the doubtful ones by what follows them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property

import polars as pl

from dropload.formats.rows import LAST_LINE, LINE, Row
from dropload.layout import keywords
from dropload.layout.envelope import is_trailer_type, is_type
from dropload.layout.known import is_known_header, may_start_known_header
from dropload.layout.table import Table
from dropload.layout.trailer import TAG, is_tagged, is_trailer
from dropload.spelling.looks import (
    BOOLEAN,
    COMMON_FIGURE,
    DATE,
    FIGURES,
    NUMBER,
    TEXT,
    YEAR,
    look_of,
    shape_of,
)


class Judge:
    def __init__(self, table: Table) -> None:
        self.table, self.body = table, table.body
        self._headers = {_folded(row) for row in table.header}
        titles = [row for row in table.above if row not in table.header and row.line not in table.foreign_lines]
        self._titles = {_without_numbers(row) for row in titles if row.filled}
        # The first cell that all data rows share, as in files whose records start with their type.
        labels = [row.label for row in self.body.rows[: -1 if len(self.body.rows) > 1 else None]]
        self.record_type = (
            labels[0] if len(set(labels)) == 1 and len(self.body.used) > 1 and len(labels[0]) <= 6 else None
        )
        if table.envelope:
            [self.record_type] = table.envelope.detail_types
        self._hashes_are_data = any(row.label.startswith("#") and len(row.filled) > 1 for row in self.body.rows[:3])
        self._text_columns = [at for at in self.body.used if self.body.kinds[at] == TEXT]

    @cached_property
    def suspect(self) -> pl.Expr:
        """Picks out the few rows that are worth a closer look. All others are data."""
        body, width = self.body, self.table.width
        if not body.rows or (body.width != width and body.key >= width):
            return pl.first().is_not_null()
        key = pl.col(f"c{body.key}")
        firsts = list({row.cell(body.key) for row in self.table.above[-20:]} - {""})
        tests = [
            key.is_in(firsts),
            key.str.contains(f"(?:{keywords.TOTAL})|(?:{keywords.NOTE})|(?:{TAG})|^[-=_~]{{2}}"),
        ]
        if body.key in body.typed and len(body.used) > 1:
            tests = []  # a label in the key column fails as an anchor
        if self.table.others:
            tests.append(may_start_known_header(key, self.table.others))
        if not body.typed and self.table.header:
            tests.append(_follows_gap_or_label())  # among words, nothing else shows where a new header may be
        if self.table.envelope:
            tests.append(key.ne_missing(self.record_type))
        elif self.record_type:
            tests.append(key.ne_missing(self.record_type) & (key.str.len_bytes() <= 3))
        beside_key = [at for at in self._text_columns if body.key < at < width][:1]
        tests += [pl.col(f"c{at}").str.contains(keywords.TOTAL) for at in beside_key]
        fullest = [at for at in body.typed if at < width and body.fills[at] >= max(body.fills[n] for n in body.typed)]
        anchors = {*fullest[-1:], body.key if body.key in body.typed else fullest[0]} if fullest else set()
        tests += [~pl.col(f"c{at}").str.contains(COMMON_FIGURE).fill_null(False) for at in anchors]
        labels = [pl.col(f"c{at}").is_null() for at in {body.key, *self._text_columns[:3]} if at < width]
        filled = pl.sum_horizontal(pl.col(r"^c\d+$").is_not_null())
        return pl.any_horizontal(*tests, pl.all_horizontal(labels), filled < max(1, body.least_fill)).fill_null(False)

    def noise(self, row: Row) -> str | None:
        """Why the row is provably no data, wherever it stands."""
        if not row.filled:
            return None if row.fault else "empty"
        if row.is_rule and (len(self.body.used) > 1 or len(row.text) > 3):
            return "rule"
        if self.body.typed and len(row.filled) > 1 and set(row.cells) <= {"", "-"}:
            return "rule"  # or a row of units that names none
        if _folded(row) in self._headers:
            return "repeated header"
        agree, clash = self.body.agreement(row)
        if (agree > clash and self.fits(row)) or (len(self.body.used) == 1 and not clash):
            return None
        if (
            _without_numbers(row) in self._titles
            and row is not self.table.first_section
            and not self.table.has_sections
        ):
            return "page title"
        if keywords.has_page_number(row.text) and (len(row.filled) <= 2 or _without_numbers(row) in self._titles):
            return "page title"
        is_comment = row.text.startswith(("#", "//")) and not self._hashes_are_data and agree <= clash
        return "comment" if is_comment and (clash or not self.fits(row) or len(row.filled) == 1) else None

    def is_trailer(self, row: Row) -> bool:
        return self.is_trailer_record(row) or is_trailer(row, self.record_type)

    def is_trailer_record(self, row: Row) -> bool:
        """`TRL,4`, or `99,4` below longer records that are all of one type."""
        if is_tagged(row, self.record_type):
            return True
        if not self.record_type or not is_type(self.record_type) or row.label == self.record_type:
            return False
        is_only_figures = all(row.looks[at] in FIGURES for at in row.filled[1:])
        is_short = len(row.cells) < self.table.widths.start or 1 < len(row.filled) < self.body.width - 1  # or padded
        return bool(is_trailer_type(row.label)) and is_only_figures and is_short

    def fits(self, row: Row) -> bool:
        spills = any(row.cells[self.table.width :])
        return not row.fault and len(row.cells) in self.table.widths and not spills

    def is_cut_short(self, row: Row) -> bool:
        """Whether the file ends inside a figure, such as 2027-0, or before a fixed-width row's last column."""
        last = self.body.width - 1
        if not (row.ends_file and row.filled and len(row.cells) == self.body.width):
            return False
        if row.cells[last]:
            return last in self.body.typed and row.looks[last] == TEXT and row.cells[last][0].isdigit()
        return self.body.fills[last] == 1 and row.text.rstrip(" ").endswith(row.cells[row.filled[-1]])

    def is_data(self, row: Row, after_gap: bool) -> bool:
        """Whether the row is data whatever follows it."""
        if not self.fits(row) or self.is_trailer(row) or self.is_cut_short(row):
            return False
        agree, clash = self.body.agreement(row)
        sparse = self.body.is_sparse(row)
        if keywords.is_note(row.label):
            return bool(agree) and not (clash or sparse or self.body.misses_shapes(row))
        if sparse and after_gap:
            return False
        return agree > clash or not (clash or sparse or self.body.typed)

    def may_be_data(self, row: Row) -> bool:
        """Whether a doubtful row is data, given that data follows it."""
        if not self.fits(row):
            return False
        agree, clash = self.body.agreement(row)
        if len(row.filled) == 1 < len(self.body.used):
            is_remark = keywords.is_prose(row.label) and not self.body.is_wordy(row.filled[0])
            return bool(agree) or not (clash or is_remark or self.body.misses_shapes(row) or len(row.cells) == 1)
        return clash < 2 or agree > 0

    def resembles_data(self, row: Row) -> bool:
        """Whether a row that cannot load is a damaged data row, rather than a footer."""
        agree, clash = self.body.agreement(row)
        if keywords.is_note(row.label) and not (agree > 1 and not clash):
            return False
        if agree > clash or (agree and len(row.filled) >= self.body.least_fill):
            return True
        recurs = any(row.cell(at) == other.cell(at) for other in self.body.rows[:10] for at in row.filled[:10])
        if not self.fits(row) and not self.body.is_sparse(row) and (recurs or row.looks.count(NUMBER) > 1):
            return True
        words = re.split(r"[\s,;|]+", row.text.strip('" '))
        key = self.body.key
        starts_alike = (
            look_of(words[0]) in FIGURES
            if key in self.body.typed
            else shape_of(words[0]) == self.body.shapes.get(key, "")
        )
        return starts_alike and not self.fits(row) and sum(look_of(word) in FIGURES for word in words[:12]) > 1

    def is_labels(self, row: Row, after_gap: bool) -> bool:
        """Whether the row may be another table's header."""
        cells = [row.cells[at] for at in row.filled]
        if (
            row.fault
            or len(set(cells)) < 2
            or keywords.is_note(row.label)
            or (row.filled[0] > self.body.key and not after_gap)
        ):
            return False
        if not self.body.is_scale(row) and (row.has_figures or self.body.agreement(row).agree):
            return False
        known = {cell.casefold() for upper in self.table.header for cell in upper.cells}
        shared = sum(cell.casefold() in known for cell in cells) / len(cells)
        return after_gap or not self.fits(row) or shared >= 0.5 or keywords.header_words(row) >= 0.5

    def opens_table(self, row: Row, after_gap: bool) -> bool:
        """Whether the row is another table's header whatever follows it."""
        if row.fault or len(row.filled) < 2 or not self.table.header:
            return False
        if is_known_header(row, self.table.others):
            return True
        if self.body.typed or not after_gap or row.has_figures or self.body.agreement(row).agree:
            return False
        # `name,city`, some rows, an empty line, then `code,description`.
        bare_words = {row.cells[at].lower() for at in row.filled if keywords.is_header_word(row.cells[at])}
        return len(bare_words) > 1 and len(bare_words) >= len(row.filled) * keywords.HEADER_WORDS_SHARE

    def heads_other_rows(self, row: Row, below: Sequence[Row]) -> bool:
        """Whether a row of words with no gap above it is a header, going by the rows below it.

        `Paid,Ticker,Gross,Tax` is one if the units above it are whole and the gross amounts below it are not.
        """
        cells = [row.cells[at] for at in row.filled]
        is_all_labels = len(set(cells)) == len(cells) >= len(self.body.used) and set(row.looks.strip()) == {TEXT}
        agree, clash = self.body.agreement(row)
        if row.fault or not (is_all_labels and below and clash) or agree or keywords.is_note(row.label):
            return False
        if any(row.cell(at) == upper.cell(at) for upper in self.table.header for at in row.filled) and clash > 1:
            return True
        return clash > 1 and any(self._is_spelt_otherwise(at, below) for at in self.body.used)

    def _is_spelt_otherwise(self, at: int, below: Sequence[Row]) -> bool:
        above = {shape_of(row.cell(at).lstrip("-")) for row in self.body.rows if row.cell(at)}
        after = {shape_of(row.cell(at).lstrip("-")) for row in below if row.cell(at)}
        return len(above) == len(after) == 1 and above != after

    def total_label(self, row: Row) -> str | None:
        """How strongly the row claims to be a total: "bare", "evident" or "possible"."""
        body, key = self.body, row.cell(self.body.key)
        words = [row.cells[at] for at in row.filled if row.looks[at] in (TEXT, DATE, BOOLEAN)]
        if not (row.has_figures or (row.fault and len(row.filled) > 1)) or len(body.used) < 2:
            return None
        if not words:
            return None if key else "possible"
        if keywords.is_bare_total(row.label) and len(words) == 1:
            return "bare"
        is_label = keywords.is_bare_total if row.look(body.key) in FIGURES else keywords.is_total_label
        if not any(map(is_label, words[:3])):
            return None
        lacks_text = len(words) < sum(body.fills[at] > 0.9 for at in body.used if body.kinds[at] not in (NUMBER, YEAR))
        odd_key = body.kinds[body.key] != TEXT or body.key in body.shapes
        if (keywords.is_total_label(key) and (odd_key or lacks_text)) or (not key and lacks_text):
            return "evident"
        return None if DATE in row.looks[body.key + 1 :] else "possible"

    def fault(self, row: Row) -> str:
        if row.fault:
            return row.fault
        if not self.fits(row):
            count, width = len(row.cells), self.table.width
            return f"too {'many' if count > width else 'few'} fields: {count} where the table has {width}"
        return "a line that does not look like a row of the table"


def _follows_gap_or_label() -> pl.Expr:
    skips_lines = pl.col(LINE) != pl.col(LAST_LINE).shift() + 1
    is_lone = pl.sum_horizontal(pl.col(r"^c\d+$").is_not_null()) <= 1
    return (skips_lines | is_lone.shift()).fill_null(True)


def _folded(row: Row) -> tuple[str, ...]:
    return tuple(row.cells[at].casefold() for at in row.filled)


def _without_numbers(row: Row) -> str:
    return re.sub(r"[\d\W]+", " ", row.text[:300]).strip() or row.text
