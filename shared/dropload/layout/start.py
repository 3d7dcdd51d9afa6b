"""Where a table starts: at a row whose cells are labels above figures or, failing that, at its first full row."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

from dropload.formats.rows import Row
from dropload.layout.body import ENOUGH_ROWS, Body
from dropload.layout.header import is_complete, is_units
from dropload.layout.keywords import header_words, is_header_word, is_note, is_prose
from dropload.spelling.looks import BOOLEAN, NUMBER, TEXT, YEAR

SUMMARY_SHARE = 0.4  # a block with at most this share of the main table's cells is a summary of it
_LONGEST_PREAMBLE = 150  # rows of keys and values


@dataclass(frozen=True)
class Start:
    row: Row  # the header's last row, or else the first data row
    is_header: bool
    body: Body
    why: str


@dataclass
class _Run:
    """Rows of two cells or more, from one row of labels to the next."""

    head: Row | None = None
    rows: list[Row] = field(default_factory=list)


def find_start(rows: list[Row]) -> Start:
    wide = [row for row in rows if len(row.filled) > 1]
    if not wide or (len(wide) == 1 and len(rows) - rows.index(wide[0]) > 10 and len(rows[-1].cells) == 1):
        return _start_of_one_column(rows)
    runs = _runs(wide)
    run = next(run for at, run in enumerate(runs) if not _is_preamble(run, runs[at + 1 :]))
    if run.head:
        return Start(run.head, True, Body.of(run.rows), "its cells are labels, above columns of numbers or dates")
    return _first_full_row(run.rows, rows)


def _runs(wide: list[Row]) -> list[_Run]:
    runs = [_Run()]
    for at, row in enumerate(wide):
        run = runs[-1]
        if len(run.rows) >= (
            ENOUGH_ROWS if len(wide[-1].filled) <= 2 or len(wide[at - 1].filled) > 2 else _LONGEST_PREAMBLE
        ):
            break
        if _heads(row, wide[at + 1 : at + 9], run):
            runs.append(_Run(row))
        elif len(run.rows) >= 8 and _starts_figures(wide[at - 1], wide[at : at + 6], run):
            runs.append(_Run(None, [row]))
        else:
            run.rows.append(row)
    return [run for run in runs if run.rows] or [_Run(None, wide)]


def _heads(row: Row, following: list[Row], run: _Run) -> bool:
    """Whether the row labels the rows after it, rather than being one more row of the run."""
    if run.rows and row.looks == run.rows[-1].looks == "".join(other.looks for other in following[:1]):
        return False
    below = Body.of([other for other in following if other.has_figures][:6])
    if len(below.rows) < min(len(following), 6) / 3 or len(row.filled) < min(below.fill / 4, 3):
        return False
    if below.is_scale(row):
        is_named = run.head is not None and is_complete([run.head], below) and bool(row.cell(below.key))
        follows_data = run.head is not None and any(below.is_data(other) for other in run.rows[-1:])
        return not is_named and not follows_data
    agree, clash = below.agreement(row)
    if not (run.head or run.rows) and is_header_word(row.label) and _counts_up(row, following):
        return True
    if not clash or (clash <= agree and row.has_figures):
        return False
    if run.head and NUMBER in row.looks and row.line == run.head.last_line + 1 and is_complete([run.head], below):
        return False  # the first data row, with its cells shifted
    before = run.rows[-1] if run.rows else run.head
    if before is None or not _continues(before, row) or (clash > 1 and not agree):
        return True
    if run.rows and run.head:
        return False  # one odd row among the data
    # Two rows of words, then figures: a title and the header, or the header and a row with a stray word.
    return is_units(row, below) or bool(is_note(before.label)) or header_words(row) >= header_words(before)


def _counts_up(row: Row, following: list[Row]) -> bool:
    """Whether the cells after the first are rising whole numbers, as in `item,1,2,3` or `day,0800,0900`."""
    cells = [row.cells[at] for at in row.filled[1:]]
    is_rising = all(map(str.isdecimal, cells)) and all((len(a), a) < (len(b), b) for a, b in pairwise(cells))
    return len(cells) > 1 and is_rising and not any(is_header_word(other.label) for other in following)


def _starts_figures(before: Row, rows: list[Row], run: _Run) -> bool:
    """Whether bare figures start after a gap, below an instrument's settings and with no header."""
    is_block = before.last_line + 1 < rows[0].line and len(rows) == 6 and not any(TEXT in row.looks for row in rows)
    return is_block and not _is_regular(run) and all(row.look(rows[0].filled[0]) == TEXT for row in run.rows)


def _is_regular(run: _Run) -> bool:
    return max(Counter(row.looks.replace(YEAR, NUMBER) for row in run.rows).values()) > len(run.rows) * 0.7


def _continues(before: Row, row: Row) -> bool:
    adjoins = before.last_line + 1 == row.line
    return adjoins and len(before.cells) == len(row.cells) and len(before.filled) >= len(row.filled)


def _is_preamble(run: _Run, later: list[_Run]) -> bool:
    """Whether the run is titles, keys and values or a summary, above a table that is still to come."""
    if not later:
        return False
    main = max(later, key=lambda other: len(other.rows) * Body(other.rows).fill)
    own, body = Body(run.rows), Body.of(main.rows)
    alike = [row for row in run.rows if len(row.cells) == body.width and body.is_data(row) and not is_note(row.label)]
    if sum(not body.agreement(row).clash for row in alike) > len(run.rows) / 2:
        return run.head is None and len(run.rows) == 1
    share = len(run.rows) * own.fill / (len(main.rows) * body.fill)
    is_regular = _is_regular(run)
    is_small = share <= SUMMARY_SHARE and len(run.rows) <= 6
    if main.head is None:
        return True
    if own.fill <= 2 < body.fill:
        return is_small or not (run.head and is_regular) or bool(is_note(run.rows[0].label))
    if run.head is None:
        return len(run.rows) <= 4 or (not is_regular and share < 1)
    return is_small and (len(run.rows) <= 2 or not is_regular)


def _first_full_row(wide: list[Row], rows: list[Row]) -> Start:
    whole = Body.of(wide)
    alike = [row for row in wide[:ENOUGH_ROWS] if len(row.cells) >= whole.width - 1] or wide
    least = max(whole.fill * 0.75, max(len(row.filled[: whole.width]) for row in alike) / 2)
    full = [row for row in alike if len(row.filled) >= least]
    start = next((row for row in full if whole.is_data(row) or not row.has_figures), wide[0])
    for upper, lower in pairwise(full[:5]):
        if upper is start and not whole.typed and _is_title_of(upper, lower):
            start = lower
    below = [row for row in wide if row.line > start.line]
    if _reads_as_labels(start, below):
        return Start(start, True, Body.of(below), "it is the first full row, and none of its cells looks like a value")
    above = rows[max(0, rows.index(start) - 1)]
    if above.filled[0] > whole.key and len(above.cells) == whole.width and whole.agreement(above).clash:
        return Start(above, True, whole, "it labels a column of numbers or dates")
    sparse = (
        row for row in wide if len(row.cells) == whole.width and whole.agreement(row).agree > whole.agreement(row).clash
    )
    first = min(start, next((row for row in sparse if not is_note(row.label)), start), key=lambda row: row.line)
    return Start(first, False, whole, "the first row looks like the rows below it")


def _is_title_of(upper: Row, lower: Row) -> bool:
    """In a table of words, only the words can tell a full-width title from the header."""
    is_set_off = is_note(upper.label) or upper.has_figures or upper.last_line + 1 < lower.line
    return header_words(lower) > header_words(upper) and bool(
        is_set_off or header_words(lower) >= 0.5 > header_words(upper)
    )


def _reads_as_labels(row: Row, below: list[Row]) -> bool:
    if not below:
        return sum(look in NUMBER + BOOLEAN for look in row.looks) < len(row.filled) / 3
    body = Body.of(below)
    agree, clash = body.agreement(row)
    if agree or (row.has_figures and not clash and body.typed):
        return False
    others = [other for other in below[:20] if other.cells != row.cells]
    recurs = any(row.cell(at) == other.cell(at) for other in others for at in row.filled[:20])
    return not recurs or header_words(row) > 0


def _start_of_one_column(rows: list[Row]) -> Start:
    body = Body.of(rows[max(1, len(rows) // 4) :])
    gaps = [at for at, (upper, lower) in enumerate(pairwise(rows), 1) if lower.line > upper.last_line + 1]
    if body.typed or body.shapes:
        first = next((at for at, row in enumerate(rows) if body.is_data(row)), 0)
        while first > 1 and TEXT not in rows[first - 1].looks:
            first -= 1
        if first == 0:
            return Start(rows[0], False, body, "the first line looks like the lines below it")
        if header_words(rows[first - 1]) >= header_words(rows[0]) or 1 in gaps or is_prose(rows[0].label):
            return Start(rows[first - 1], True, body, "it is the last label above the values")
    # Titles are few, and an empty line parts them from the table.
    if (
        0 < len(gaps) <= 2
        and gaps[0] < min(5, len(rows) - 1)
        and (is_prose(rows[0].label) or header_words(rows[gaps[0]]))
    ):
        return Start(rows[gaps[0]], True, body, "it is the first line after the titles")
    return Start(rows[0], True, body, "it is the first line of the one column")
