"""Headings inside a table, which become its `section` column."""

from __future__ import annotations

from dropload import limits
from dropload.formats.rows import Row
from dropload.layout.body import Body
from dropload.layout.keywords import has_page_number, is_note, is_total_label
from dropload.spelling.looks import FIGURES, TEXT, look_of


def find_sections(sample: list[Row], header: list[Row], body_line: int, body: Body) -> tuple[bool, Row | None]:
    """Whether lone labels head groups of rows, and the first one if it stands above the header.

    One lone label may as well be a row with empty cells, or damage. It takes a pattern.
    """
    rows = [row for row in sample if row.filled and not row.is_rule]
    titles = [row for row in rows if row.line < body_line and row not in header]
    inside = [at for at, row in enumerate(rows[:-1]) if row.line >= body_line and is_heading(row, body)]
    places = [
        at for at in inside if len(rows[at + 1].filled) > 1 and all(rows[at].label != title.label for title in titles)
    ]
    if len(body.used) < 2 or not places:
        return False, None
    repeat_header = all(any(rows[at + 1].cells == upper.cells for upper in header) for at in places)
    if repeat_header and titles and is_heading(titles[-1], body):
        return True, titles[-1]

    def stands_out(at: int) -> bool:
        row, before = rows[at], rows[at - 1]
        return row.label.endswith(":") or before.last_line + 1 < row.line or bool(is_total_label(before.label))

    first = rows[places[0]]
    if any(len(row.filled) > 1 and body_line <= row.line < first.line for row in rows):
        return sum(map(stands_out, places)) > 1, None
    is_no_value = len(first.cells) < body.width or body.kinds[body.key] != TEXT or body.key in body.shapes
    more_may_follow = len(sample) >= limits.SAMPLE_ROWS
    return len(places) > 1 or stands_out(places[0]) or (is_no_value and more_may_follow), None


def is_heading(row: Row, body: Body) -> bool:
    """A lone label at the left, which is neither a value of its column, nor a note, nor a row run together."""
    label = row.label
    if len(row.filled) != 1 or row.fault or row.filled[0] > body.key + 1 or len(label) > 100:
        return False
    is_remark = has_page_number(label) or (is_note(label) and ":" not in label and not label.endswith("*"))
    words = label.split()
    is_run_together = len(row.cells) < body.width and sum(look_of(word) in FIGURES for word in words) > max(
        1, len(words) / 3
    )
    return not (body.agreement(row).agree or is_remark or is_run_together)
