"""How many fields a table's rows have, and which other numbers are the file's habit rather than damage."""

from __future__ import annotations

from dataclasses import replace

from dropload.formats.rows import Row
from dropload.layout.body import Body
from dropload.layout.keywords import is_note
from dropload.recipe import Recipe
from dropload.spelling.looks import FIGURES

_HABIT, _HABIT_WITH_FIGURES = 0.25, 0.75  # shares of the rows; figures are seldom left out
_ROWS_LOOKED_AT = 50
_SOME_ROWS, _MOST_COLUMNS = 0.1, 0.6  # shares


def aligned(header: Row, below: list[Row], body: Body) -> Row:
    """The header with its names over their columns, where it has one field more or less than every row."""
    cells = list(header.cells)
    if not body.rows or any(len(row.cells) == len(cells) for row in below):
        return header
    if len(cells) == body.width + 1 and cells[-1] and "" in cells:
        cells.remove("")  # a doubled delimiter
    elif len(cells) == body.width - 1 and header.text.startswith('"') and all(map(_has_row_name, body.rows)):
        cells.insert(0, "")  # R writes no name over its row names
    return replace(header, cells=cells)


def row_widths(header: list[Row], below: list[Row], body: Body, short_rows: str | None) -> tuple[int, range]:
    """The usual number of fields, and the numbers that a row may have."""
    rows = [row for row in below if not row.fault and (len(row.filled) > 1 or body.has_one_column)]
    named = max((row.filled[-1] + 1 for row in header), default=0)
    width = max(named, _usual_width(header, rows, body))
    with_blanks = [row for row in rows if len(row.cells) > width and not any(row.cells[width:])]
    most = max(len(row.cells) for row in with_blanks) if _is_habit(with_blanks, rows) else width
    with_named_only = [row for row in rows if len(row.cells) == named]
    least = named if header and _is_habit(with_named_only, rows) else width
    if short_rows == "pad":
        least = 1
    elif not short_rows:
        least = _fewest_by_habit(rows, least, width, body)
    return width, range(least, most + 1)


def _is_habit(some: list[Row], rows: list[Row], share: float = _HABIT) -> bool:
    is_more_than_once = len(some) > 1 or len(some) == len(rows) == 1
    return is_more_than_once and len(some) >= len(rows) * share


def _fewest_by_habit(rows: list[Row], least: int, width: int, body: Body) -> int:
    """A writer that leaves out empty last fields never ends a row with one."""
    short = [row for row in rows if len(row.cells) < least and not body.agreement(row).clash and not is_note(row.label)]
    if not short or any(len(row.cells) == width and not row.cells[-1] for row in rows):
        return least
    lengths = {len(row.cells) for row in short}
    if len(lengths) > 1:
        return 1 if _is_habit(short, rows) else least
    [length] = lengths
    lack_figures = any(row.look(at) in FIGURES for row in rows[:_ROWS_LOOKED_AT] for at in range(length, width))
    return length if _is_habit(short, rows, _HABIT_WITH_FIGURES if lack_figures else _HABIT) else least


def with_learnt_widths(width: int, widths: range, below: list[Row], known: Recipe) -> tuple[int, range]:
    """A feed that leaves out empty last fields does so in a file too small to show the habit."""
    if known.fewest_cells is None:
        return width, widths
    full = width if known.outline.headers else max(width, known.outline.width)
    writes_empty_fields = any(len(row.cells) == full and not row.cells[-1] for row in below)
    if writes_empty_fields:
        return width, widths
    return full, range(min(widths.start, known.fewest_cells), max(widths.stop, full + 1))


def _usual_width(header: list[Row], rows: list[Row], body: Body) -> int:
    """The body's, unless the header shows that most rows have a field too many."""
    if not header:
        return body.width or max((len(row.cells) for row in rows), default=1)
    given = max(len(row.cells) for row in header)
    spills = any(any(row.cells[given:]) for row in body.rows)
    some_agree = sum(len(row.cells) == given for row in rows) > len(rows) * _SOME_ROWS
    is_credible = some_agree or given > body.width * _MOST_COLUMNS
    return given if not body.rows or (spills and is_credible) else body.width


def _has_row_name(row: Row) -> bool:
    """Whether the row is quoted so that its extra field cannot come from a comma in a value."""
    return row.text.startswith('"') and ('",' not in row.text or row.text.count('","') == len(row.cells) - 1)
