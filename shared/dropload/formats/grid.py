"""A sheet whose cells are all in memory: a worksheet or an HTML table."""

from __future__ import annotations

from collections.abc import Generator, Sequence

import polars as pl

from dropload import limits
from dropload.formats.rows import TEXT, UNREADABLE, Block, CellCurrencies, Row, cell_names, numbered, rows_of
from dropload.spelling.patterns import SPACE

_CELLS_IN_A_BLOCK = 500_000


class GridSheet:
    dialect = None

    def __init__(
        self,
        name: str,
        columns: Sequence[pl.Series],
        first_line: int = 1,
        stored_as_numbers: frozenset[int] = frozenset(),
        format_currencies: CellCurrencies | None = None,
    ) -> None:
        self.name = name
        self.evidence: list[str] = []
        self.stored_as_numbers = stored_as_numbers
        self.format_currencies = format_currencies or {}
        self._first_line = first_line
        cells = pl.DataFrame(dict(zip(cell_names(len(columns)), columns, strict=True)))
        self._cells = cells.select(pl.all().str.strip_chars(SPACE).replace("", None))

    def sample(self, first_line: int) -> list[Row]:
        return [_checked(row) for row in rows_of(self._rows(first_line, limits.SAMPLE_ROWS))]

    def blocks(self, first_line: int, width: int) -> Generator[Block]:
        height = max(1, _CELLS_IN_A_BLOCK // width)
        for line in range(max(first_line, self._first_line), self._first_line + self._cells.height, height):
            frame = self._rows(line, height)
            unreadable = frame[TEXT].str.contains(UNREADABLE, literal=True)
            yield Block(frame.filter(~unreadable), [_checked(row) for row in rows_of(frame.filter(unreadable))])

    def _rows(self, first_line: int, most: int) -> pl.DataFrame:
        first_line = max(first_line, self._first_line)
        cells = self._cells.slice(first_line - self._first_line, most)
        texts = cells.select(pl.concat_str(pl.all().fill_null(""), separator="\t")).to_series()
        return numbered(cells, pl.int_range(first_line, first_line + cells.height, eager=True), texts)


def _checked(row: Row) -> Row:
    if UNREADABLE not in row.text:
        return row
    cells = ["#VALUE!" if UNREADABLE in cell else cell for cell in row.cells]
    fault = "a formula has no stored result (open the workbook in Excel and save it)"
    return Row(row.line, row.line, cells, row.text.replace(UNREADABLE, ""), fault)
