"""Headings inside a table, which become its `section` column."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from dropload import limits
from dropload.formats.rows import LINE, TEXT, Row
from dropload.layout.body import PAIR, Body
from dropload.layout.keywords import has_page_number, is_bare_total, is_note, is_total_label
from dropload.layout.labels import label_text
from dropload.layout.rules import Rules
from dropload.spelling.looks import FIGURES, look_of

SECTION = "_section"
_LONGEST_HEADING = 100
_WORDS_FOR_EACH_FIGURE = 3  # in a heading; with fewer, it is a row that has run together
_MOST_BLANKS = 3  # of a row that has only its name
_INDENT = r'^[\s,;|]*(?:"\s*)?'


@dataclass(frozen=True)
class Headings:
    """The lone labels in a sample that have rows below them."""

    rows: list[Row]
    places: list[int]
    titles: list[Row]
    header: list[Row]
    body: Body
    body_line: int
    more_may_follow: bool

    @cached_property
    def has_rows_before(self) -> bool:
        return any(len(row.filled) > 1 and row.line >= self.body_line for row in self.rows[: self.places[0]])

    @property
    def start_above_header(self) -> bool:
        repeat_it = all(any(self.rows[at + 1].cells == upper.cells for upper in self.header) for at in self.places)
        return repeat_it and bool(self.titles) and is_heading(self.titles[-1], self.body)

    @property
    def may_be_rows_with_blanks(self) -> bool:
        """Rows lack cells anyway or have just two, and no indent, total or capitals set the labels off."""
        body, labels = self.body, [self.rows[at] for at in self.places]
        have_blanks = len(body.used) <= PAIR or any(body.fills[at] < 1 for at in body.used)
        have_blanks &= len(body.used) <= _MOST_BLANKS + 1
        are_set_off = any(map(self.stands_out, self.places)) or any(is_total_label(row.label) for row in self.rows)
        head_indented_rows = _indent(self.rows[self.places[0] + 1]) > _indent(labels[0])
        are_capitals = all(row.label.isupper() for row in labels) and not any(row.label.isupper() for row in body.rows)
        return have_blanks and not (are_set_off or head_indented_rows or are_capitals)

    def stands_out(self, at: int) -> bool:
        row, before = self.rows[at], self.rows[at - 1]
        follows_gap = before.last_line + 1 < row.line
        return row.label.endswith(":") or follows_gap or bool(is_total_label(before.label))


def find_sections(sample: list[Row], header: list[Row], body_line: int, body: Body) -> tuple[bool, Row | None]:
    """Whether lone labels head groups of rows, and the first one if it stands above the header."""
    rows = [row for row in sample if row.filled and not row.is_rule]
    titles = [row for row in rows if row.line < body_line and row not in header]
    title_labels = {title.label for title in titles}
    inside = [at for at, row in enumerate(rows[:-1]) if row.line >= body_line and is_heading(row, body)]
    places = [at for at in inside if len(rows[at + 1].filled) > 1 and rows[at].label not in title_labels]
    if body.has_one_column or not places:
        return False, None
    headings = Headings(rows, places, titles, header, body, body_line, len(sample) >= limits.SAMPLE_ROWS)
    return are_sections(headings), titles[-1] if headings.start_above_header else None


are_sections = Rules[Headings, bool](otherwise=False)  # one lone label may as well be a row with empty cells


@are_sections.rule(True)
def labels_that_each_repeat_the_header(headings: Headings) -> bool:
    """Then the one above the first header is a heading too.

    S North
    H sku,qty
    D A,5
    S South
    S sku,qty
    D B,7
    """
    return headings.start_above_header


@are_sections.rule(True)
def several_labels_that_stand_out(headings: Headings) -> bool:
    """By a colon, or by a gap or a total above them.

    H sku,qty
    D A,5
    S North:,
    D B,7
    S South:,
    D C,9
    """
    return sum(map(headings.stands_out, headings.places)) > 1


@are_sections.rule(True)
def a_label_before_the_first_row(headings: Headings) -> bool:
    """If another comes, or it stands out, or it could be no key and the file goes on beyond the sample.

    H sku,qty
    S North,
    D K-1,5
    S South,
    D K-2,7
    """
    body, first = headings.body, headings.places[0]
    is_no_value = len(headings.rows[first].cells) < body.width or not body.has_words_for_keys
    are_no_rows = is_no_value or not headings.may_be_rows_with_blanks
    has_a_pattern = (len(headings.places) > 1 and are_no_rows) or headings.stands_out(first)
    return not headings.has_rows_before and (has_a_pattern or (is_no_value and headings.more_may_follow))


def is_heading(row: Row, body: Body) -> bool:
    """A lone label at the left, which is neither a value of its column, nor a note, nor a row run together."""
    label = row.label
    if len(row.filled) != 1 or row.fault or row.filled[0] > body.key + 1 or len(label) > _LONGEST_HEADING:
        return False
    is_footnote = bool(is_note(label)) and ":" not in label and not label.endswith("*")
    words = label.split()
    has_many_figures = sum(look_of(word) in FIGURES for word in words) > max(1, len(words) / _WORDS_FOR_EACH_FIGURE)
    is_run_together = len(row.cells) < body.width and has_many_figures
    return not (body.agreement(row).agree or is_footnote or has_page_number(label) or is_run_together)


def _indent(row: Row) -> int:
    return len("".join(re.findall(_INDENT, row.text)).replace('"', ""))


class Sections:
    """Which heading each row stands under. A heading holds until the next, its subtotal, or a label further left."""

    def __init__(self, first: Row | None, body: Body) -> None:
        self._starts: list[tuple[int, str | None, int]] = []  # each one's line, label and indent
        self._goes_by_indents = body.key in body.texts
        self._first_indent: int | None = None  # of the rows of the section that a frame has ended in
        self.start(first, line=0)

    def start(self, heading: Row | None, line: int) -> None:
        self._starts.append((line, label_text(heading) if heading else None, _indent(heading) if heading else 0))

    def end_at(self, total: Row, label: str) -> None:
        """`Total 14 Jan` under `North` is the total of something else."""
        section = (self._starts[-1][1] or "").casefold()
        names_it = any(word in label.casefold() for word in section.split())
        if not label or is_bare_total(label) or names_it or not is_total_label(label):
            self.start(None, total.line)

    def fill(self, frame: pl.DataFrame) -> pl.DataFrame:
        lines, labels, indents = zip(*self._starts, strict=True)
        latest = pl.Series(lines).search_sorted(frame[LINE]) - 1
        sections = pl.Series(SECTION, labels, pl.String).gather(latest)
        self._starts = self._starts[latest[-1] :]
        if self._goes_by_indents:
            has_left = self._has_left(frame, latest, pl.Series(indents).gather(latest))
            sections = sections.scatter(has_left.arg_true(), None)
            if has_left[-1]:
                self._starts[0] = (self._starts[0][0], None, 0)
        return frame.with_columns(sections)

    def _has_left(self, frame: pl.DataFrame, sections: pl.Series, heading_indents: pl.Series) -> pl.Series:
        """From the first row on that is no further right than its heading, where the rows before it were."""
        indents = frame[TEXT].str.extract(_INDENT, 0).str.replace('"', "").str.len_chars()
        rows = pl.DataFrame({"section": sections, "indent": indents, "heading": heading_indents})
        first = pl.col("indent").first().over("section")
        if self._first_indent is not None:
            first = pl.when(pl.col("section") == 0).then(self._first_indent).otherwise(first)
        is_left = (pl.col("indent") < first) & (pl.col("indent") <= pl.col("heading"))
        found = rows.select(first=first, has_left=is_left.cum_max().over("section"))
        self._first_indent = found["first"][-1]
        return found["has_left"]
