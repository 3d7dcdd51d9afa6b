"""One table's blocks to its data rows, with an account of every other line.

A doubtful row waits. If data follows, it stood between data rows and is never dropped: it is data, a
section heading or a reject. If nothing follows, it may be a footer.
"""

from __future__ import annotations

import math
import re
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from heapq import merge

import polars as pl

from dropload.errors import Held
from dropload.feeds import Settings
from dropload.formats.rows import LAST_LINE, LINE, TEXT, Block, Row, frame_of, merged, rows_of, with_null_values
from dropload.layout.batches import BatchEnd, check_batches
from dropload.layout.ending import Doubt, is_damaged, is_empty_note, last_roles, next_table, truncation
from dropload.layout.keywords import is_note
from dropload.layout.labels import is_label, label_text
from dropload.layout.roles import Judge
from dropload.layout.sections import is_heading
from dropload.layout.skips import Skips
from dropload.layout.sums import Summing, Sums
from dropload.layout.table import Table
from dropload.layout.trailer import Arrived, check_trailer
from dropload.rejects import Reject, Rejects

SECTION = "_section"
_LAST_LINES_KEPT = 12
_LONGEST_FOOTER = 2000  # rows; more doubtful rows than this in a row are damaged data
_ROWS_AHEAD = 5  # that show whether a doubtful row is a header


class _NextTable(Exception):
    pass


class Walk:
    def __init__(self, table: Table, sheet: str | None, settings: Settings, summing: Summing) -> None:
        self._table, self._sheet, self._settings = table, sheet, settings
        self._judge = Judge(table)
        self._sums = Sums(table.body, settings, table.known.decimal_marks if table.known else (), summing)
        self._doubts: list[Doubt] = []
        self._accepted: list[Row] = []
        self._early_totals: list[Row] = []
        self._sections = [(0, table.first_section.label if table.first_section else None)]
        self._after_gap = self._has_lone_rows = False
        self._noise: list[tuple[Row, str]] = []  # since the first doubt: it may belong to the next table
        self.has_sections = table.has_sections
        self.skips, self.rejects = Skips(), Rejects()
        self.on_reject: Callable[[Row], None] = lambda row: None
        self.evidence: list[str] = []
        self.first_data_line: int | None = None
        self.last_data_line: int | None = None
        self.last_lines: deque[tuple[int, str]] = deque(maxlen=_LAST_LINES_KEPT)  # for `inspect` to show
        self.last_line = table.body_line - 1
        self.next_table_line: int | None = None
        self.incomplete: Held | None = None
        self._footer: list[Row] = []
        self._mismatch: Held | None = None  # of a trailer in the footer
        self._header_lines = [row.line for row in table.above if table.envelope and table.envelope.is_header(row)]
        self._batch_ends: list[BatchEnd] = []
        self._trailer_lines = deque(table.trailer_lines)
        self.at_trailers: list[Arrived] = []  # for each of the table's `trailer_lines`

    @property
    def rows(self) -> int:
        return self._sums.rows

    @property
    def _is_untouched(self) -> bool:
        return not (self.rows or self.rejects.count or self._doubts)

    @property
    def has_used_sums(self) -> bool:
        return self._sums.were_asked

    @property
    def arrived(self) -> Arrived:
        return Arrived(self._sums, self.rejects.count)

    @property
    def record_type(self) -> str | None:
        return self._judge.record_type

    def frames(self, blocks: Iterable[Block]) -> Generator[pl.DataFrame]:
        for row in self._table.above:
            if row not in self._table.header and row.line >= self._table.first_line:
                is_section = row is self._table.first_section
                self._skip(row, "section heading" if is_section else "title" if row.filled else "empty")
        plain = frame_of([], self._table.width)
        try:
            for block in blocks:
                suspect = block.frame.select(self._suspect).to_series()
                plain = block.frame.filter(~suspect) if suspect.any() else block.frame
                suspects = rows_of(_blank_runs_as_one(block.frame.filter(suspect))) if suspect.any() else []
                rows = list(merge(suspects, block.others, key=lambda row: row.line))
                self._step(plain, with_null_values(rows, self._settings.null_values))
                yield from self._finished(plain)
                plain = plain.clear()
            self._look_for_next_table()
        except _NextTable:
            plain = plain.filter(pl.col(LINE) < self.next_table_line)
        self._close()
        yield from self._finished(plain)

    @property
    def _suspect(self) -> pl.Expr:
        if self._table.is_tagged and self._settings.totals == "load":
            return pl.repeat(False, pl.len())
        return self._judge.suspect

    def _step(self, plain: pl.DataFrame, rows: list[Row]) -> None:
        self._sums.enter(plain)
        lines = pl.Series([row.line for row in rows], dtype=pl.Int64)
        places = plain[LINE].search_sorted(lines).to_list() if rows else []
        passed = 0
        for row, place in [*zip(rows, places, strict=True), (None, plain.height)]:
            if place > passed:
                following = rows_of(plain[passed : min(place, passed + _ROWS_AHEAD)]) if self._doubts else []
                self._settle_doubts(following)
                self._pass_trailers_among(plain[LINE], place)
                self._sums.advance(passed := place)
            if row:
                self._pass_trailers_above(row.line)
                self._take(row)
        self.last_line = max([self.last_line, *plain[LAST_LINE].tail(1), *(row.last_line for row in rows[-1:])])

    def _pass_trailers_among(self, lines: pl.Series, end: int) -> None:
        """Note what has arrived at each trailer that stands above one of the first `end` plain rows."""
        while self._trailer_lines and self._trailer_lines[0] < lines[end - 1]:
            self._sums.advance(lines.search_sorted(self._trailer_lines.popleft()))
            self.at_trailers.append(self._arrived_so_far())

    def _pass_trailers_above(self, line: float) -> None:
        while self._trailer_lines and self._trailer_lines[0] < line:
            self._trailer_lines.popleft()
            self.at_trailers.append(self._arrived_so_far())

    def _arrived_so_far(self) -> Arrived:
        return Arrived(self._sums, self.rejects.count, self._sums.now())

    def _take(self, row: Row) -> None:
        envelope = self._table.envelope
        if self._table.is_tagged:
            self._take_tagged(row)
        elif envelope and envelope.is_trailer(row):
            self._settle_last_doubts()
            self._batch_ends.append(BatchEnd(row, [self._arrived_so_far()]))
            self._skip(row, "trailer")
        elif envelope and envelope.is_header(row):
            self._header_lines.append(row.line)
            self._skip(row, "title")
        elif envelope and row.cell(0) in envelope.headers:
            self._reject(row, "a header record that says something else than the first")
        elif self._judge.opens_table(row, self._after_gap):
            self._look_for_next_table()
            self._doubts.append(Doubt(row, self._after_gap))
            self._end_before(len(self._doubts) - 1)
        elif reason := self._judge.noise(row):
            if reason == "repeated header" and not self.has_sections:
                self._look_for_first_section(row)
            self._after_gap = self._after_gap or reason == "empty"
            if self._doubts and len(self._noise) < _LONGEST_FOOTER:
                self._noise.append((row, reason))
            else:
                self._skip(row, reason)
        elif self._is_untouched and is_empty_note(row, self._judge):
            self._doubts.append(Doubt(row, self._after_gap))  # a note if no row follows
            self._after_gap = True
        elif self._is_total(row):
            self._sums.mark()
            self._after_gap = True
        elif self._judge.is_data(row, self._after_gap):
            self._settle_doubts([row])
            self._accept(row)
        else:
            self._doubts.append(Doubt(row, self._after_gap))
            self._after_gap = (self._after_gap and self._judge.fits(row)) or len(row.filled) == 1
            if len(self._doubts) > _LONGEST_FOOTER:
                self._settle_doubts()

    def _take_tagged(self, row: Row) -> None:
        """Its tag says that it is data, so it is never a footer or a header."""
        if not row.filled and not row.fault:
            self._skip(row, "empty")
        elif self._is_total(row):
            self._sums.mark()
        elif self._judge.fits(row) and not self._judge.is_cut_short(row):
            self._accept(row)
        else:
            self._reject(row, self._judge.fault(row))
            self.incomplete = self.incomplete or truncation(row, row, self._judge)

    def _look_for_first_section(self, header: Row) -> None:
        """`North`, the header and more rows than a sample has, then `South` and the header again."""
        own = self._table.label
        if not (own and self._doubts) or self._settings.sections is False:
            return
        heading = self._doubts[-1].row
        if heading.last_line + 1 == header.line and is_label(heading) and is_heading(heading, self._table.body):
            self.has_sections = True
            self._sections = [(0, label_text(own))]

    def _is_total(self, row: Row) -> bool:
        """Skip or reject a total. One that is possibly data is left to the other rules."""
        claim = self._judge.total_label(row) if self._settings.totals == "check" else None
        if not claim or self._judge.is_trailer(row) or (row.fault or "").startswith("a stray"):
            return False
        if not self._judge.fits(row) and not row.fault and claim == "possible":
            return False
        if any(self._judge.may_be_data(doubt.row) and not doubt.after_gap for doubt in self._doubts[:1]):
            self._settle_doubts([row])
        else:
            self._look_for_next_table()  # whose total this would be
        matches, figures = self._sums.matches(row, least_rows=2 if claim == "possible" else 1)
        if claim == "possible":
            if not matches or (matches < figures and matches < max(2, figures / 2)):
                return False
        elif not self.rows:
            self._early_totals.append(row)
            return True
        elif (
            not matches
            and figures
            and not self.rejects.count
            and not any(is_damaged(doubt.row, self._judge, not doubt.after_gap) for doubt in self._doubts)
        ):
            self._reject(row, "a total that the rows above it do not add up to")
            return True
        self._skip(row, "total")
        return True

    def _settle_doubts(self, data: Sequence[Row] = ()) -> None:
        """`data` are the first of the data rows that follow."""
        self._look_for_next_table(data)
        for row in (doubt.row for doubt in self._doubts):
            if self.has_sections and is_heading(row, self._table.body):
                self._sections.append((row.line, label_text(row)))
                self._skip(row, "section heading")
                self._sums.mark()
            elif self._judge.may_be_data(row):
                self._accept(row)
            else:
                self._reject(row, self._judge.fault(row))
        self._clear_doubts()

    def _look_for_next_table(self, data: Sequence[Row] = ()) -> None:
        if (at := next_table(self._doubts, self._judge, self.rows > 0, data)) is not None:
            self._end_before(at)

    def _end_before(self, at: int) -> None:
        """The doubt at this place is the next table's header. A label above it goes with it."""
        if at and self._labels(self._doubts[at - 1], self._doubts[at].row):
            at -= 1
        self.next_table_line = self._doubts[at].row.line
        self.last_line = self.next_table_line - 1
        del self._doubts[at:]
        raise _NextTable

    def _labels(self, doubt: Doubt, header: Row) -> bool:
        row = doubt.row
        if not is_label(row) or self._judge.body.agreement(row).agree:
            return False
        is_first_line = row.line == self._table.body_line and not self._table.header
        is_nearer_to_header = doubt.after_gap or row.last_line + 1 == header.line
        return is_nearer_to_header and row.filled[0] <= header.filled[0] and not is_first_line

    def _close(self) -> None:
        self._settle_last_doubts()
        self._pass_trailers_above(math.inf)
        self._check_batches()
        self._mismatch = self._check_footer([self])
        self.incomplete = self.incomplete or self._mismatch
        for row in self._early_totals:
            matches, figures = self._sums.matches(row, least_rows=1)
            is_sum_of_nothing = not self.rows and not figures and not re.search("[1-9]", row.text)
            if matches or is_sum_of_nothing:
                self._skip(row, "total")
            else:
                self._reject(row, "a total that the rows below it do not add up to")

    def _settle_last_doubts(self) -> None:
        """Those after the last data row of the table, or of a batch."""
        if self._is_only_a_note():
            self._skip(self._doubts.pop(0).row, "notes")
        for row, role in last_roles(self._doubts, self._judge, self._has_lone_rows):
            if role == "data":
                self._accept(row)
            elif role == "reject":
                self._reject(row, self._judge.fault(row))
                self.incomplete = self.incomplete or truncation(row, self._doubts[-1].row, self._judge)
            else:
                self._skip(row, role)
                self._footer.append(row)
        self._clear_doubts()

    def _is_only_a_note(self) -> bool:
        if self.rows or self.rejects.count or not self._doubts:
            return False
        first, *others = (doubt.row for doubt in self._doubts)
        has_only_a_footer = all(is_note(row.label) or self._judge.is_trailer(row) for row in others)
        return has_only_a_footer and is_empty_note(first, self._judge)

    def _check_batches(self) -> None:
        if not self._batch_ends:
            return
        [last] = self._batch_ends[-1].arrived
        has_rows_after = self.rows > last.rows - last.rejected
        try:
            self.evidence += check_batches(self._batch_ends, self._header_lines, has_rows_after)
        except Held as held:
            self.incomplete = self.incomplete or held

    def count_in(self, above: Sequence[Walk]) -> None:
        """A trailer that this table's rows belie may count those of the tables above it too."""
        is_only_fault = self._mismatch is not None and self.incomplete is self._mismatch
        if above and is_only_fault and self._check_footer([*above, self]) is None:
            self.incomplete = self._mismatch = None

    def _check_footer(self, walks: Sequence[Walk]) -> Held | None:
        """Against the rows of all these tables. A count may include their headers, their titles and the footer."""
        headers = sum(len(walk._table.header) for walk in walks)
        titles = sum(bool(row.filled) for walk in walks for row in walk._own_top) - headers
        lines = [headers, *_first_and_others(titles), *_first_and_others(len(self._footer))]
        evidence = []
        for row in self._footer:
            try:
                confirmed = check_trailer(row, self._judge.is_trailer_record(row), [w.arrived for w in walks], lines)
            except Held as held:
                return held
            if confirmed:
                evidence.append(confirmed)
        self.evidence += evidence
        return None

    @property
    def _own_top(self) -> list[Row]:
        return [row for row in self._table.above if row.line >= self._table.first_line]

    def _clear_doubts(self) -> None:
        for row, reason in self._noise:
            if self.next_table_line is None or row.line < self.next_table_line:
                self._skip(row, reason)
        self._doubts, self._noise, self._after_gap = [], [], False

    def _finished(self, plain: pl.DataFrame) -> Generator[pl.DataFrame]:
        frame = merged(plain, frame_of(self._accepted, self._table.width)) if self._accepted else plain
        self._accepted = []
        if frame.is_empty():
            return
        self.first_data_line = self.first_data_line or frame[LINE][0]
        self.last_data_line = frame[LAST_LINE][-1]
        self.last_lines.append((frame[LINE][-1], frame[TEXT][-1]))
        if self.has_sections:
            lines, labels = zip(*self._sections, strict=True)
            latest = pl.Series(lines).search_sorted(frame[LINE]) - 1
            frame = frame.with_columns(pl.Series(SECTION, labels, pl.String).gather(latest))
            self._sections = self._sections[latest[-1] :]
        yield frame

    def _accept(self, row: Row) -> None:
        self._accepted.append(row)
        self._has_lone_rows |= len(row.filled) == 1
        self._sums.add(row)

    def _skip(self, row: Row, reason: str) -> None:
        self.last_lines.append((row.line, row.text))
        self.skips.add(row.line, row.last_line, reason)

    def _reject(self, row: Row, reason: str) -> None:
        self.rejects.add(Reject(row.line, reason, row.text, row.last_line, self._sheet))
        self.on_reject(row)


def _first_and_others(lines: int) -> tuple[int, int]:
    first = min(lines, 1)
    return first, lines - first


def _blank_runs_as_one(rows: pl.DataFrame) -> pl.DataFrame:
    """Excel can save a million rows of bare delimiters below a table."""
    if rows.height < 100:
        return rows
    blank = pl.all_horizontal(pl.exclude(LINE, LAST_LINE, TEXT).is_null())
    starts = ~(blank & blank.shift() & (pl.col(LINE) == pl.col(LAST_LINE).shift() + 1)).fill_null(False)
    last_lines = rows.filter(starts.shift(-1, fill_value=True))[LAST_LINE]
    return rows.filter(starts).with_columns(last_lines)
