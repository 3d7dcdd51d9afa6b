"""One table's blocks to its data rows, with an account of every other line.

A doubtful row waits. If data follows, it stood between data rows and is never dropped: it is data, a
section heading or a reject. If nothing follows, it may be a footer.
"""

from __future__ import annotations

import math
import re
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from typing import Any

import polars as pl

from dropload.errors import Held
from dropload.feeds import Settings
from dropload.formats.rows import LAST_LINE, LINE, TEXT, Block, Row, frame_of, merged, rows_of, with_null_values
from dropload.layout.balances import Balance, balance_of, is_a_balance, proved
from dropload.layout.batches import BatchEnd, check_batches
from dropload.layout.data_rows import is_data, may_be_data
from dropload.layout.ending import check_footer, is_damaged, is_empty_note, last_roles, truncation
from dropload.layout.envelope import Envelope
from dropload.layout.judge import Judge, Line
from dropload.layout.labels import is_label
from dropload.layout.next_table import ROWS_AHEAD, next_table, opens_known_table, opens_table
from dropload.layout.noise import NOISE
from dropload.layout.rules import Rule
from dropload.layout.sections import Sections, is_heading
from dropload.layout.sieve import Sieve
from dropload.layout.skips import Skips
from dropload.layout.sums import Summing, Sums
from dropload.layout.table import Table
from dropload.layout.totals import TOTALS, MayBeTotal
from dropload.layout.trailer import Arrived
from dropload.rejects import Reject, Rejects

_LAST_LINES_KEPT = 12
_LONGEST_FOOTER = 2000  # rows; more doubtful rows than this in a row are damaged data


class _NextTable(Exception):
    pass


class Walk:
    def __init__(self, table: Table, sheet: str | None, settings: Settings, summing: Summing) -> None:
        self._table, self._sheet, self._settings = table, sheet, settings
        self._judge = Judge(table)
        self._sums = Sums(table.body, settings, table.known.decimal_marks if table.known else (), summing)
        self._sieve = Sieve(self._judge, settings, self._sums, may_ask=summing != "never")
        self._doubts: list[Line] = []
        self._accepted: list[Row] = []
        self._early_totals: list[Line] = []
        self._balances: list[Balance] = []
        self._statistics = 0  # rejects below a total
        self._sections = Sections(table.first_section, table.body)
        self._after_gap = self._has_lone_rows = False
        self._rows_at_total: int | None = None
        # Since the first doubt: it may belong to the next table.
        self._noise: list[tuple[Line, Rule[Line, str | None]]] = []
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
        self._footer: list[Line] = []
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
        self._skip_titles()
        plain = frame_of([], self._table.width)
        try:
            for block in blocks:
                plain, rows = self._sieve.sift(block, is_first=self._is_untouched)
                self.has_sections |= bool(self._sieve.group_heads)
                self._step(plain, with_null_values(rows, self._settings.null_values))
                yield from self._finished(plain)
                plain = plain.clear()
            self._look_for_next_table()
        except _NextTable:
            plain = plain.filter(pl.col(LINE) < self.next_table_line)
        self._close()
        yield from self._finished(plain)

    def _skip_titles(self) -> None:
        for row in self._own_top:
            if row is self._table.first_section:
                self._skip(row, "section heading", "a label above a header that each section repeats")
            elif not row.filled:
                self._skip(row, "empty", "an empty line")
            elif row not in self._table.header:
                self._skip(row, "title", "a line above the table's start")

    def _step(self, plain: pl.DataFrame, rows: list[Row]) -> None:
        self._sums.enter(plain, rows)
        lines = pl.Series([row.line for row in rows], dtype=pl.Int64)
        places = plain[LINE].search_sorted(lines).to_list() if rows else []
        passed = 0
        for row, place in [*zip(rows, places, strict=True), (None, plain.height)]:
            if place > passed:
                following = rows_of(plain[passed : min(place, passed + ROWS_AHEAD)]) if self._doubts else []
                self._settle_doubts(following)
                self._pass_trailers_among(plain[LINE], place)
                self._sums.advance(passed := place)
            if row:
                self._pass_trailers_above(row.line)
                self._take(Line(row, self._judge, self._after_gap, after_total=self._rows_at_total == self.rows))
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

    def _take(self, line: Line) -> None:
        row = line.row
        if self._table.is_tagged:
            self._take_tagged(line)
        elif self._table.envelope and self._is_of_its_envelope(row, self._table.envelope):
            return
        elif row.line == self._sieve.total_on_top:
            self._skip(row, "total", "the sums of the rows below")
        elif row.line in self._sieve.group_heads:
            self._settle_doubts([row])
            self._sections.start(row, row.line)
            self._skip(row, "section heading", "a group's label, with the sum of its rows")
        elif row.line in self._sieve.data_unless_sums:
            self._take_data_or_sums(line)
        elif opens_known_table(line) or opens_table(line):
            self._look_for_next_table()
            self._doubts.append(line)
            self._end_before(len(self._doubts) - 1)
        elif (noise := NOISE.first(line)).verdict:
            self._take_noise(line, noise)
        elif self._is_untouched and is_empty_note(line):
            self._doubts.append(line)  # a note if no row follows
            self._after_gap = True
        elif self._settings.totals == "check" and len(self._balances) < _LONGEST_FOOTER and is_a_balance(line):
            self._take_balance(line)
        elif self._is_total(line):
            self._after_gap = True
        elif is_data(line):
            self._settle_doubts([row])
            self._accept(row)
        else:
            self._doubt(line)

    def _is_of_its_envelope(self, row: Row, envelope: Envelope) -> bool:
        if envelope.is_trailer(row):
            self._settle_last_doubts()
            self._batch_ends.append(BatchEnd(row, [self._arrived_so_far()]))
            self._skip(row, "trailer", "a trailer record")
        elif envelope.is_header(row):
            self._header_lines.append(row.line)
            self._skip(row, "title", "a header record")
        elif row.cell(0) in envelope.headers:
            self._reject(row, "a header record that says something else than the first")
        else:
            return False
        return True

    def _take_tagged(self, line: Line) -> None:
        """Its tag says that it is data, so it is never a footer or a header."""
        row = line.row
        if not row.filled and not row.fault:
            self._skip(row, "empty", "an empty line")
        elif self._is_total(line):
            return
        elif line.fits and not line.is_cut_short:
            self._accept(row)
        else:
            self._reject(row, line.fault)
            self.incomplete = self.incomplete or truncation(line, line)

    def _take_data_or_sums(self, line: Line) -> None:
        self._settle_doubts([line.row])
        if self._is_total(line):
            self._sieve.is_thorough = self._after_gap = True
        else:
            self._accept(line.row)

    def _take_balance(self, line: Line) -> None:
        self._count_doubts_above(line)
        self._balances.append(balance_of(line, self._sums))
        if self.rows:
            self._note_total(line.row)

    def _note_total(self, row: Row) -> None:
        self._sums.note_total(row)
        self._rows_at_total = self.rows

    def _take_noise(self, line: Line, rule: Rule[Line, str | None]) -> None:
        if rule.verdict == "repeated header" and not self.has_sections:
            self._look_for_first_section(line.row)
        self._after_gap |= rule.verdict == "empty"
        if self._doubts and len(self._noise) < _LONGEST_FOOTER:
            self._noise.append((line, rule))
        else:
            self._leave_out(line, str(rule.verdict), rule)

    def _doubt(self, line: Line) -> None:
        self._doubts.append(line)
        self._after_gap = (self._after_gap and line.fits) or len(line.row.filled) == 1
        if len(self._doubts) > _LONGEST_FOOTER:
            self._settle_doubts()

    def _look_for_first_section(self, header: Row) -> None:
        """`North`, the header and more rows than a sample has, then `South` and the header again."""
        own = self._table.label
        if not (own and self._doubts) or self._settings.sections is False:
            return
        heading = self._doubts[-1].row
        if heading.last_line + 1 == header.line and is_label(heading) and is_heading(heading, self._table.body):
            self.has_sections = True
            self._sections = Sections(own, self._table.body)

    def _is_total(self, line: Line) -> bool:
        """Skip or reject a total. One that is possibly data is left to the other rules."""
        claim = MayBeTotal(line, self._sums)
        if self._settings.totals != "check" or not claim.is_worth_a_look:
            return False
        if claim.is_hinted:
            self._count_doubts_above(line)
        elif self._sieve.rules_out_sums(line.row) and not (line.after_gap or line.after_total):
            return False
        rule = TOTALS.first(claim)
        if rule.verdict is None:
            return False
        if rule.verdict == "early total":
            self._early_totals.append(line)
        elif rule.verdict == "false total":
            self._reject(line.row, "a total that the rows above it do not add up to", counts=False)
        else:
            self._leave_out(line, "total", rule)
            self._note_total(line.row)
        if rule.verdict != "early total":
            self._sections.end_at(line.row, next(iter(claim.words), ""))
        self._sums.mark()
        return True

    def _count_doubts_above(self, total: Line) -> None:
        """Rows that it may add up count first. A row of labels above it makes it another table's."""
        first = self._doubts[0] if self._doubts else None
        is_a_row = first is not None and not first.after_gap and (may_be_data(first) or is_damaged(first, True))
        if is_a_row and not self._is_only_a_note():
            self._settle_doubts([total.row])
        else:
            self._look_for_next_table()

    def _settle_doubts(self, data: Sequence[Row] = ()) -> None:
        """`data` are the first of the data rows that follow."""
        self._look_for_next_table(data)
        for line in self._doubts:
            row = line.row
            if self.has_sections and is_heading(row, self._table.body):
                self._sections.start(row, row.line)
                self._skip(row, "section heading", "a lone label above a group of rows")
                self._sums.mark()
            elif may_be_data(line):
                self._accept(row)
            else:
                self._reject(row, line.fault)
        self._clear_doubts()

    def _look_for_next_table(self, data: Sequence[Row] = ()) -> None:
        if (at := next_table(self._doubts, self.rows > 0, data)) is not None:
            self._end_before(at)

    def _end_before(self, at: int) -> None:
        """The doubt at this place is the next table's header. A label above it goes with it."""
        if at and self._labels(self._doubts[at - 1], self._doubts[at].row):
            at -= 1
        self.next_table_line = self._doubts[at].row.line
        self.last_line = self.next_table_line - 1
        del self._doubts[at:]
        raise _NextTable

    def _labels(self, line: Line, header: Row) -> bool:
        row = line.row
        if not is_label(row) or line.agree:
            return False
        is_first_line = row.line == self._table.body_line and not self._table.header
        is_nearer_to_header = line.after_gap or row.last_line + 1 == header.line
        return is_nearer_to_header and row.filled[0] <= header.filled[0] and not is_first_line

    def _close(self) -> None:
        self._settle_last_doubts()
        self._pass_trailers_above(math.inf)
        self._check_batches()
        self._mismatch = self._check_footer([self])
        self.incomplete = self.incomplete or self._mismatch
        for line in self._early_totals:
            self._settle_early_total(line)
        for line, is_proved in proved(self._balances, self._sums):
            if is_proved:
                self._skip(line.row, "total", "a balance that the rows bear out")
            else:
                self._reject(line.row, "a balance that the rows do not bear out", counts=False)

    def _settle_early_total(self, line: Line) -> None:
        is_sum_of_nothing = not self.rows and not re.search("[1-9]", line.row.text)
        if is_sum_of_nothing:
            self._skip(line.row, "total", "a total of no rows")
        elif (rule := TOTALS.first(MayBeTotal(line, self._sums))).verdict == "total":
            self._leave_out(line, "total", rule)
        else:
            self._reject(line.row, "a total that the rows below it do not add up to", counts=False)

    def _settle_last_doubts(self) -> None:
        """Those after the last data row of the table, or of a batch."""
        if self._is_only_a_note():
            self._skip(self._doubts.pop(0).row, "notes", "a lone line of words under a header")
        for line, rule in last_roles(self._doubts, self._has_lone_rows):
            self._statistics += line.may_be_a_statistic and line.could_be_a_row and not rule.is_proof
            if rule.verdict == "data":
                self._accept(line.row)
            elif rule.verdict == "reject":
                self._reject(line.row, line.fault)
                self.incomplete = self.incomplete or truncation(line, self._doubts[-1])
            else:
                self._leave_out(line, rule.verdict, rule)
                self._footer.append(line)
        self._clear_doubts()

    def _is_only_a_note(self) -> bool:
        if self.rows or self.rejects.count or not self._doubts:
            return False
        first, *others = self._doubts
        return all(line.is_note or line.is_trailer for line in others) and is_empty_note(first)

    def count_in(self, above: Sequence[Walk]) -> None:
        """A trailer that this table's rows belie may count those of the tables above it too."""
        is_only_fault = self._mismatch is not None and self.incomplete is self._mismatch
        if above and is_only_fault and self._check_footer([*above, self]) is None:
            self.incomplete = self._mismatch = None

    def _check_footer(self, walks: Sequence[Walk]) -> Held | None:
        headers = sum(len(walk._table.header) for walk in walks)
        titles = sum(bool(row.filled) for walk in walks for row in walk._own_top) - headers
        try:
            self.evidence += check_footer(
                self._footer, [walk.arrived for walk in walks], headers, titles, self._statistics
            )
        except Held as held:
            return held
        return None

    def _check_batches(self) -> None:
        if not self._batch_ends:
            return
        [last] = self._batch_ends[-1].arrived
        has_rows_after = self.rows > last.rows - last.rejected
        try:
            self.evidence += check_batches(self._batch_ends, self._header_lines, has_rows_after)
        except Held as held:
            self.incomplete = self.incomplete or held

    @property
    def _own_top(self) -> list[Row]:
        return [row for row in self._table.above if row.line >= self._table.first_line]

    def _clear_doubts(self) -> None:
        for line, rule in self._noise:
            if self.next_table_line is None or line.row.line < self.next_table_line:
                self._leave_out(line, str(rule.verdict), rule)
        self._doubts, self._noise, self._after_gap = [], [], False

    def _finished(self, plain: pl.DataFrame) -> Generator[pl.DataFrame]:
        frame = merged(plain, frame_of(self._accepted, self._table.width)) if self._accepted else plain
        self._accepted = []
        if frame.is_empty():
            return
        self.first_data_line = self.first_data_line or frame[LINE][0]
        self.last_data_line = frame[LAST_LINE][-1]
        self.last_lines.append((frame[LINE][-1], frame[TEXT][-1]))
        yield self._sections.fill(frame) if self.has_sections else frame

    def _accept(self, row: Row) -> None:
        self._accepted.append(row)
        self._has_lone_rows |= len(row.filled) == 1
        self._sums.add(row)

    def _leave_out(self, line: Line, reason: str, rule: Rule[Any, Any]) -> None:
        """A line that has the table's shape and a figure in it is skipped only with proof."""
        if line.could_be_a_row and not rule.is_proof:
            self._reject(line.row, f"a line with figures that looks like a {reason}, with nothing to prove that")
        else:
            self._skip(line.row, reason, rule.name)

    def _skip(self, row: Row, reason: str, rule: str) -> None:
        self.last_lines.append((row.line, row.text))
        self.skips.add(row.line, row.last_line, reason, rule)

    def _reject(self, row: Row, reason: str, counts: bool = True) -> None:
        """`counts`: in the totals below it."""
        self.rejects.add(Reject(row.line, reason, row.text, row.last_line, self._sheet))
        if counts:
            self._sums.add_rejected(row)
        self.on_reject(row)
