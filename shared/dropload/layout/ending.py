"""Where a table ends: at the next table, or at its last data row, with a footer after it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from dropload.errors import Held, quoted
from dropload.formats.rows import UNCLOSED_QUOTE, Row
from dropload.layout import keywords
from dropload.layout.body import Body
from dropload.layout.roles import Judge
from dropload.spelling.looks import TEXT

Role = Literal["data", "reject", "footer", "trailer"]
_WIDE_TABLE = 4  # columns; a row of so many seldom has just one value


@dataclass(frozen=True)
class Doubt:
    row: Row
    after_gap: bool  # an empty line, a total or a lone label stands before it


def next_table(doubts: Sequence[Doubt], judge: Judge, has_rows: bool, data: Sequence[Row]) -> int | None:
    """Which doubt is a row of labels with rows of its own below it, if any. `data` follows the doubts."""
    data_follows = bool(data)
    for at, doubt in enumerate(doubts):
        row = doubt.row
        if not (has_rows or at):
            continue
        following = [other.row for other in doubts[at + 1 : at + 6]]
        if not judge.is_labels(row, doubt.after_gap):
            if has_rows and judge.table.header and judge.heads_other_rows(row, [*following, *data]):
                return at
            continue
        below = [other for other in following if len(other.filled) > 1 and len(other.cells) == len(row.cells)]
        if data_follows and judge.fits(row) and judge.body.agreement(row).clash:
            is_table = bool(row.cell(judge.body.key)) or len(row.filled) > judge.body.fill / 2
        elif (body := Body(below)).typed:
            is_table = body.agreement(row).clash > 0 and not keywords.is_note(below[0].label)
        else:
            is_prose = any(keywords.is_prose(other.label) for other in (row, *below))
            reads_as_header = len(row.filled) > 2 and keywords.header_words(row) > keywords.HEADER_WORDS_SHARE
            is_table = doubt.after_gap and len(below) >= (1 if reads_as_header else 2) and not is_prose
        if is_table:
            return at
    return None


def last_roles(doubts: Sequence[Doubt], judge: Judge, has_lone_rows: bool) -> Iterator[tuple[Row, Role]]:
    """The roles of the doubtful rows that no data follows."""
    alike = Counter(doubt.row.looks for doubt in doubts)
    in_footer, next_line = False, 0
    for doubt in doubts:
        row = doubt.row
        adjoins, next_line = not in_footer and (row.line == next_line or not doubt.after_gap), row.last_line + 1
        is_misfit = judge.resembles_data(row) and not judge.fits(row)
        is_tabular = alike[row.looks] >= 3 and row.has_figures and len(row.filled) > 2
        role: Role = "footer"
        if judge.is_trailer(row):
            role = "trailer"
        elif judge.may_be_data(row) and _is_last_data(row, judge, adjoins, has_lone_rows):
            role = "data"
        elif (is_damaged(row, judge, adjoins) and (adjoins or is_misfit)) or (
            is_tabular and not keywords.is_note(row.label)
        ):
            role = "reject"
        in_footer = in_footer or role in ("footer", "trailer")
        yield row, role


def is_empty_note(row: Row, judge: Judge) -> bool:
    """Whether the only line under a header says that there are no rows, as `No data` does."""
    table = judge.table
    is_lone_words = len(row.filled) == 1 and not row.fault and not any(map(str.isdigit, row.label))
    if not (is_lone_words and table.header and len(table.header[-1].filled) > 1):
        return False
    if keywords.says_nothing_is_there(row.label):
        return True
    if row.ends_file:
        return False  # it may be the start of a row
    # Padded with delimiters, `Ada Lee,,` may be a row that has only a name.
    return not judge.fits(row) or (table.width >= _WIDE_TABLE and " " in row.label)


def is_damaged(row: Row, judge: Judge, adjoins: bool) -> bool:
    """Whether the row is what is left of a data row."""
    is_prose = keywords.is_prose(row.label)
    if judge.resembles_data(row) or (row.fault and not is_prose and len(row.filled) > 1):
        return True
    is_fragment = not judge.fits(row) or len(row.filled) == 1 or judge.is_cut_short(row)
    return is_fragment and adjoins and not (is_prose or judge.body.agreement(row).clash)


def truncation(rejected: Row, last: Row, judge: Judge) -> Held | None:
    """Whether the file stops in the middle of this rejected row. `last` is the file's last row."""
    missing = judge.table.width - len(rejected.cells)
    is_short = rejected.ends_file and (missing > 0 or judge.is_cut_short(rejected))
    if not (is_short or (last.ends_file and rejected.fault == UNCLOSED_QUOTE and missing >= 0)):
        return None
    return Held(
        f"The file looks truncated: it stops in the middle of the row on line {rejected.line}, "
        f"{quoted(rejected.text)}. Have it sent again, or set check_complete = false to load the rows before it.",
        "check_complete",
    )


def _is_last_data(row: Row, judge: Judge, adjoins: bool, has_lone_rows: bool) -> bool:
    """Whether a row that could be data is that, although no data follows it."""
    body = judge.body
    agree, clash = body.agreement(row)
    could_be_a_value = len(body.used) == 1 or not keywords.is_report_phrase(row.label)
    is_whole = adjoins and not clash and not body.is_sparse(row)
    if judge.is_cut_short(row) or (keywords.is_note(row.label) and not (is_whole and could_be_a_value)):
        return False
    lacks_cells = any(body.fills[at] > 0.6 and not row.cell(at) for at in body.used)
    if lacks_cells and body.key in body.typed and row.look(body.key) == TEXT:
        return False  # such as an Average below a column of ids
    if len(row.filled) == 1 < len(body.used):
        is_usual = len(body.used) <= 3 or has_lone_rows
        return adjoins and bool(agree or (is_usual and not keywords.is_prose(row.label)))
    is_remark = keywords.is_prose(row.label) and not body.is_wordy(row.filled[0])
    if body.is_sparse(row):
        return (adjoins or agree > 1) and not (is_remark or clash > max(agree, 1))
    return (adjoins or agree > 0) and not (clash and not agree and (is_remark or body.misses_shapes(row)))
