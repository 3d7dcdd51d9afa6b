"""What every format hands to the layout stage."""

from __future__ import annotations

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Protocol

import polars as pl

from dropload.recipe import Dialect
from dropload.spelling.looks import BLANK, FIGURES, NO_VALUE, is_rule, look_of

LINE, LAST_LINE, TEXT = "_line", "_last_line", "_text"
WIDTH = "_width"  # how many cells a row has, in a frame of rows of several widths

UNREADABLE = "\uffff"  # stands before what a format could not read: a byte, or a formula with no result
UNCLOSED_QUOTE = "a quote is never closed"
_FIGURES = frozenset(FIGURES)

CellCurrencies = Mapping[tuple[int, int], str]  # by line, and by place in the row


@dataclass(eq=False)
class Row:
    line: int
    last_line: int
    cells: Sequence[str]  # trimmed
    text: str
    fault: str | None = None
    ends_file: bool = False  # with no line end after it
    null_values: Sequence[str] = ()  # the feed's own ways to write that there is no value
    filled: list[int] = field(init=False, repr=False)  # the places of its cells that are not blank

    def __post_init__(self) -> None:
        self.filled = [index for index, cell in enumerate(self.cells) if cell]

    @cached_property
    def looks(self) -> str:
        if self.null_values:
            return "".join(NO_VALUE if cell and cell in self.null_values else look_of(cell) for cell in self.cells)
        return "".join(map(look_of, self.cells))

    @property
    def is_rule(self) -> bool:
        """Most rows start with a letter or a digit, which spares them the pattern."""
        return not self.text[:1].isalnum() and is_rule(self.text)

    @property
    def has_figures(self) -> bool:
        return not _FIGURES.isdisjoint(self.looks)

    @property
    def label(self) -> str:
        return self.cells[self.filled[0]] if self.filled else ""

    def cell(self, index: int) -> str:
        return self.cells[index] if index < len(self.cells) else ""

    def look(self, index: int) -> str:
        return self.looks[index : index + 1] or BLANK


@dataclass(frozen=True)
class Block:
    """Consecutive lines: the sound rows of the table's width in a frame, and all others as they are."""

    frame: pl.DataFrame
    others: list[Row]


class Sheet(Protocol):
    @property
    def name(self) -> str | None: ...

    @property
    def dialect(self) -> Dialect | None: ...

    @property
    def evidence(self) -> list[str]: ...

    @property
    def stored_as_numbers(self) -> frozenset[int]:
        """The columns whose fractions are a workbook's own numbers, so that their mark is a point."""

    @property
    def format_currencies(self) -> CellCurrencies:
        """Those that a workbook's cell formats give the numbers of its first rows."""

    def sample(self, first_line: int) -> list[Row]: ...

    def blocks(self, first_line: int, width: int) -> Generator[Block]: ...


def with_null_values(rows: list[Row], null_values: Sequence[str]) -> list[Row]:
    return [replace(row, null_values=null_values) for row in rows] if null_values else rows


def block_of(rows: Sequence[Row], width: int) -> Block:
    sound = [row for row in rows if is_sound(row, width)]
    return Block(frame_of(sound, width), [row for row in rows if not is_sound(row, width)])


def is_sound(row: Row, width: int) -> bool:
    return len(row.cells) == width and not row.fault and not row.ends_file


def cell_names(width: int) -> list[str]:
    return [f"c{index}" for index in range(width)]


def frame_of(rows: Sequence[Row], width: int) -> pl.DataFrame:
    """Rows in a block's shape: line numbers, the text, then `width` cells with null for blank."""
    padded = (row.cells if len(row.cells) == width else [*row.cells, *[""] * width][:width] for row in rows)
    cells = zip(*padded, strict=True) if rows else [()] * width
    return pl.DataFrame(
        [
            pl.Series(LINE, [row.line for row in rows], pl.Int64),
            pl.Series(LAST_LINE, [row.last_line for row in rows], pl.Int64),
            pl.Series(TEXT, [row.text for row in rows], pl.String),
            *(
                pl.Series(name, [cell or None for cell in column], pl.String)
                for name, column in zip(cell_names(width), cells, strict=True)
            ),
        ]
    )


def rows_of(frame: pl.DataFrame) -> list[Row]:
    return [Row(line, last, [cell or "" for cell in cells], text) for line, last, text, *cells in frame.rows()]


def numbered(cells: pl.DataFrame, lines: pl.Series, texts: pl.Series) -> pl.DataFrame:
    """One-line rows in a block's shape."""
    return pl.DataFrame([lines.alias(LINE), lines.alias(LAST_LINE), texts.alias(TEXT), *cells.get_columns()])


def merged(frame: pl.DataFrame, extra: pl.DataFrame) -> pl.DataFrame:
    """Two frames of rows as one, in the order of their lines."""
    if frame.is_empty() or extra.is_empty():
        return extra if frame.is_empty() else frame
    if extra.height > 20:
        return frame.merge_sorted(extra, LINE)
    # Slices cost nothing, where a merge copies every column.
    cuts = [0, *frame[LINE].search_sorted(extra[LINE]), frame.height]
    pieces = [(frame[cuts[n] : cuts[n + 1]], extra[n : n + 1]) for n in range(extra.height + 1)]
    return pl.concat([piece for pair in pieces for piece in pair if piece.height])
