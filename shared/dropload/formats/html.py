"""HTML tables, which many systems export under the name .xls. A row's "line" is its number in its table."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from html.parser import HTMLParser
from itertools import zip_longest

import polars as pl

from dropload import limits
from dropload.errors import Held
from dropload.formats.grid import GridSheet
from dropload.formats.nuls import NUL_MARK, without_field_padding
from dropload.formats.picking import picked
from dropload.formats.rows import UNREADABLE
from dropload.formats.signatures import NotATable
from dropload.formats.text import Text

Rows = list[list[str]]


@dataclass
class _Table:
    rows: Rows = field(default_factory=list)
    cell: list[str] | None = None  # the text so far of the cell that is open
    spans: tuple[int, int] = (1, 1)
    from_above: dict[int, tuple[str, int]] = field(default_factory=dict)  # column: text, last row


def html_sheets(text: Text, wanted: Sequence[str | int]) -> list[GridSheet]:
    return numbered_tables(html_tables(text), wanted)


def html_tables(text: Text) -> list[Rows]:
    parser, size = _TableParser(), 0
    for block in text.blocks():
        if (size := size + len(block)) > limits.WORKBOOK_BYTES:
            raise Held(f"The HTML file is larger than the limit of {limits.WORKBOOK_BYTES // limits.MB} MB.")
        block = without_field_padding(block, "<")
        if NUL_MARK.encode() in block:
            raise Held("The HTML is damaged: it has NUL bytes inside its text. Have it sent again.")
        if UNREADABLE.encode() in block:
            raise Held(f"The HTML has bytes that do not decode as {text.encoding}. Set encoding.", "encoding")
        try:
            parser.feed(block.decode())
        except AssertionError as error:  # how html.parser reports a malformed declaration
            raise Held(f"The HTML is damaged: {error}.") from None
    if parser.open:
        raise Held("The HTML is truncated: it stops inside a table. Have it sent again.")
    return [table.rows for table in parser.tables if any(map(any, table.rows))]


def numbered_tables(tables: Sequence[Rows], wanted: Sequence[str | int]) -> list[GridSheet]:
    if not tables:
        raise no_table()
    names = [f"table {number}" for number in range(1, len(tables) + 1)]
    # A lone table has no name to pick it by, and `sheet` may be meant for the feed's real workbooks.
    places = picked(names, wanted) if len(tables) > 1 else [0]
    return grid_of([(names[at], tables[at]) for at in places])


def grid_of(tables: Sequence[tuple[str, Rows]]) -> list[GridSheet]:
    if sum(len(rows) * max(map(len, rows)) for _, rows in tables) > limits.WORKBOOK_CELLS:
        raise _too_large()
    return [
        GridSheet(name, [pl.Series(column, dtype=pl.String) for column in zip_longest(*rows)]) for name, rows in tables
    ]


def no_table() -> NotATable:
    return NotATable("an HTML page with no table in it", "A failed download often leaves one.")


class _TableParser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.tables: list[_Table] = []
        self.open: list[_Table] = []
        self._cells = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "table":
            self.tables.append(_Table())
            self.open.append(self.tables[-1])
        if not self.open:
            return
        table = self.open[-1]
        if tag in ("tr", "td", "th"):
            self._close_cell(table)
            if tag == "tr" or not table.rows:
                table.rows.append([])
                self._add(table, [])
            if tag != "tr":
                table.cell, table.spans = [], (_span(attrs, "rowspan"), _span(attrs, "colspan"))
        elif tag in ("br", "p", "div") and table.cell:
            table.cell.append("\0")

    def handle_endtag(self, tag: str) -> None:
        if self.open and tag in ("td", "th", "tr", "table"):
            self._close_cell(self.open.pop() if tag == "table" else self.open[-1])

    def handle_data(self, data: str) -> None:
        if self.open and self.open[-1].cell is not None and not self.cdata_elem:
            self.open[-1].cell.append(data)

    def _close_cell(self, table: _Table) -> None:
        if table.cell is None:
            return
        text = "\n".join(" ".join(line.split()) for line in "".join(table.cell).split("\0"))
        down, across = table.spans
        cells = [text, *[""] * (across - 1)]
        if down > 1:
            last = len(table.rows) + down - 1
            table.from_above |= {at: (cell, last) for at, cell in enumerate(cells, len(table.rows[-1]))}
        table.cell = None
        self._add(table, cells)

    def _add(self, table: _Table, cells: list[str]) -> None:
        """Add cells to the last row, and after them those that reach down from the rows above."""
        row = table.rows[-1]
        before = len(row)
        row += cells
        while (above := table.from_above.get(len(row))) and above[1] >= len(table.rows):
            row.append(above[0])
        self._cells += len(row) - before
        if len(row) > limits.COLUMNS or self._cells > limits.WORKBOOK_CELLS:
            raise _too_large()


def _span(attributes: list[tuple[str, str | None]], name: str) -> int:
    value = (dict(attributes).get(name) or "").strip()[:5]
    return max(1, int(value)) if value.isdecimal() else 1


def _too_large() -> Held:
    return Held(f"The HTML tables pass the limit of {limits.COLUMNS:,} columns or {limits.WORKBOOK_CELLS:,} cells.")
