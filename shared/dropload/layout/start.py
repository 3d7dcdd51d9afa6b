"""Where a table starts: at a row whose cells are labels above figures or, failing that, at its first full row."""

from __future__ import annotations

from dropload.formats.rows import Row
from dropload.layout.body import Body
from dropload.layout.first_row import Start, first_full_row, start_of_one_column
from dropload.layout.preamble import Above, is_preamble
from dropload.layout.runs import Run, runs_of

_ROWS_OF_ONE_COLUMN = 10  # below a title with a delimiter in it


def find_start(rows: list[Row]) -> Start:
    wide = [row for row in rows if len(row.filled) > 1]
    if not wide or _has_only_a_wide_title(rows, wide):
        return start_of_one_column(rows)
    runs = runs_of(wide)
    run = next(run for at, run in enumerate(runs) if not _is_above_the_table(run, runs[at + 1 :]))
    if run.head:
        head = next(row for row in wide if row.cells == run.head.cells)  # the first block may have no figure
        head = head if _has_rows_between(head, run.head, wide) else run.head
        return Start(head, True, Body.of(run.rows), "its cells are labels, above columns of numbers or dates")
    return first_full_row(run.rows, rows)


def _has_only_a_wide_title(rows: list[Row], wide: list[Row]) -> bool:
    return len(wide) == 1 and len(rows) - rows.index(wide[0]) > _ROWS_OF_ONE_COLUMN and len(rows[-1].cells) == 1


def _is_above_the_table(run: Run, later: list[Run]) -> bool:
    return bool(later) and is_preamble(Above(run, max(later, key=lambda other: other.cells)))


def _has_rows_between(first: Row, again: Row, rows: list[Row]) -> bool:
    between = [row for row in rows if first.line < row.line < again.line]
    return any(len(row.cells) == len(first.cells) and row.cells != first.cells for row in between)
