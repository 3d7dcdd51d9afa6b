"""The table in a sample: its header, what its rows are like, and its habits."""

from __future__ import annotations

from dataclasses import dataclass

from dropload import limits
from dropload.errors import Held
from dropload.feeds import Settings
from dropload.formats.dialect import SEP_LINE
from dropload.formats.rows import Row
from dropload.layout.body import Body
from dropload.layout.header import header_around, joined
from dropload.layout.keywords import is_leader
from dropload.layout.sections import find_sections
from dropload.layout.start import Start, find_start
from dropload.layout.widths import aligned, row_widths
from dropload.spelling.looks import is_rule


@dataclass(frozen=True)
class Table:
    above: list[Row]  # every row before the body, the header among them
    header: list[Row]
    headers: list[str | None]
    body: Body
    body_line: int
    width: int  # of most rows
    widths: range  # of the rows that load
    has_sections: bool
    first_section: Row | None  # a heading above the header
    evidence: list[str]


def find_table(sample: list[Row], settings: Settings, is_first: bool) -> Table | None:
    """The first table in the sample, or None if it has no cells."""
    rows = [row for row in sample if row.filled and not is_rule(row.text) and not SEP_LINE.fullmatch(row.text)]
    if not rows:
        return None
    if (count := len(rows[len(rows) // 2].cells)) > limits.COLUMNS:
        raise Held(f"The table has {count:,} columns, past the limit of {limits.COLUMNS:,}.")
    header, start = _header(sample, rows, settings, starts_here=is_first and settings.skip_lines is not None)
    body, body_line = start.body, header[-1].last_line + 1 if header else start.row.line
    below = [row for row in rows if row.line >= body_line]
    names = [aligned(row, below, body) for row in header]
    width, widths = row_widths(names, below, body, settings.short_rows)
    has_sections, first_section = find_sections(sample, header, body_line, body)
    has_sections = has_sections if settings.sections is None else settings.sections
    where = f"header on line {header[0].line}" if header else f"no header, data from line {body_line}"
    evidence = [f"{where}: {start.why}"]
    if widths.start < width:
        evidence.append("short rows are padded: the file leaves out empty fields at the end of a row")
    return Table(
        above=[row for row in sample if row.line < body_line],
        header=header,
        headers=joined(names, width),
        body=body,
        body_line=body_line,
        width=width,
        widths=widths,
        has_sections=has_sections,
        first_section=first_section if has_sections else None,
        evidence=evidence,
    )


def _header(sample: list[Row], rows: list[Row], settings: Settings, starts_here: bool) -> tuple[list[Row], Start]:
    count = settings.header_rows
    if starts_here:
        count = 1 if count is None else count
        return rows[:count], Start(rows[0], bool(count), Body.of(rows[count:]), "set")
    start = find_start(rows[1:] if len(rows) > 1 and is_leader(rows[0], rows[1]) else rows)
    if count is None:
        return header_around(sample, sample.index(start.row), start.body) if start.is_header else [], start
    first = max(0, rows.index(start.row) + 1 - max(count, 1)) if start.is_header else rows.index(start.row)
    return rows[first : first + count], Start(rows[first], bool(count), Body.of(rows[first + count :]), "set")
