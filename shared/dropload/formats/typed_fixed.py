"""Fixed-width text in which each record type has columns of its own, with spaces between them."""

from __future__ import annotations

import re
from collections.abc import Generator, Mapping, Sequence
from dataclasses import replace

import polars as pl

from dropload import limits
from dropload.formats.fixed import cut_block, cut_lines, detect_widths
from dropload.formats.lines import TextSheet, lines_of, with_line_feeds
from dropload.formats.rows import LINE, WIDTH, Block, Row, cell_names, frame_of
from dropload.recipe import Dialect, Recipe

_TYPE = r"^([A-Z0-9]{1,3}) "
_TYPED_SHARE = 0.9  # of the lines
_MOST_TYPES = 20
_MOST_TITLES = 2


class TypedFixedSheet(TextSheet):
    """A line of a type with no known columns, such as the trailer, is cut at every space."""

    def __init__(self, plain: TextSheet, dialects: Mapping[str, Dialect], first_record_line: int) -> None:
        super().__init__(plain._text, Dialect(), ["fixed width: each record type has columns of its own"])
        self._dialects = dialects
        self._first_record_line = first_record_line

    def dialect_of(self, record_type: str) -> Dialect:
        return replace(self._dialects.get(record_type, Dialect()), encoding=self.dialect.encoding)

    def sample(self, first_line: int) -> list[Row]:
        lines = self._sample_lines(first_line)[: limits.SAMPLE_ROWS]
        return [self._cut(line.rstrip("\r\n"), number) for number, line in enumerate(lines, first_line)]

    def recut(self, rows: Sequence[Row]) -> list[Row]:
        return [self._cut(row.text, row.line) for row in rows]

    def blocks(self, first_line: int, width: int) -> Generator[Block]:
        """Ragged blocks: their frames have rows of up to `width` cells."""
        for data in self._text.blocks(first_line):
            lines = lines_of(with_line_feeds(data))
            numbers = pl.int_range(first_line, first_line + len(lines), eager=True)
            first_line += len(lines)
            types = lines.str.extract(_TYPE).fill_null("")
            frames = [frame_of([], width).with_columns(pl.lit(0, pl.Int64).alias(WIDTH))]
            others: list[Row] = []
            for tag in types.unique():
                own_lines, own_numbers = lines.filter(types == tag), numbers.filter(types == tag)
                dialect = self._dialects.get(tag)
                own_width = len(dialect.widths or ()) + 1 if dialect else 0
                if dialect is None or own_width > width:
                    others += map(self._cut, own_lines, own_numbers)
                    continue
                ends_file = tag == types[-1] and not data.endswith((b"\n", b"\r"))
                block = cut_block(own_lines, own_numbers, dialect, own_width, ends_file)
                missing = [pl.lit(None, pl.String).alias(name) for name in cell_names(width)[own_width:]]
                frames.append(block.frame.with_columns(*missing, pl.lit(own_width, pl.Int64).alias(WIDTH)))
                others += map(_with_its_type, block.others)
            yield Block(pl.concat(frames).sort(LINE), sorted(others, key=lambda row: row.line))

    def _cut(self, line: str, number: int) -> Row:
        found = re.match(_TYPE, line)
        if found and found[1] in self._dialects:
            return _with_its_type(cut_lines([line], number, self._dialects[found[1]])[0])
        [whole] = cut_lines([line], number, Dialect())
        if number < self._first_record_line:
            return whole  # a title
        return replace(whole, cells=whole.cells[0].split() or [""])


def with_columns_by_type(sheet: TextSheet, sample: Sequence[Row], recipes: Sequence[Recipe]) -> TypedFixedSheet | None:
    """The sheet cut by type, if its lines start with a type and one set of columns does not suit them all."""
    dialect = sheet.dialect
    if not is_by_spaces(dialect):
        return None
    filled = [row for row in sample if row.filled]
    for _ in range(_MOST_TITLES):
        if filled and _is_title(filled[0]):
            del filled[0]
    if not filled:
        return None
    by_type: dict[str, list[Row]] = {}
    for row in filled:
        if found := re.match(_TYPE, row.text):
            by_type.setdefault(found[1], []).append(row)
    if sum(map(len, by_type.values())) < len(filled) * _TYPED_SHARE or len(by_type) > _MOST_TYPES:
        return None
    dialects = {
        recipe.record_type: recipe.dialect
        for recipe in recipes
        if recipe.record_type and recipe.outline.is_tagged and recipe.dialect and recipe.dialect.gutters
    }
    if not dialects and dialect.widths and not any(map(are_cut_badly, by_type.values())):
        return None
    is_new_feed = not dialects
    for tag, rows in by_type.items():
        lines = [row.text for row in rows]
        is_known = tag in dialects and not are_cut_badly(cut_lines(lines, 1, dialects[tag]))
        if not is_known and (widths := widths_of_type(tag, lines)):
            dialects[tag] = Dialect(widths=widths, gutters=True)
    return None if is_new_feed and len(dialects) < 2 else TypedFixedSheet(sheet, dialects, filled[0].line)


def is_by_spaces(dialect: Dialect) -> bool:
    """Whether only spaces part its columns."""
    return not (dialect.delimiter or "").strip(" ") and (dialect.gutters or not dialect.widths)


def cut_at_spaces(row: Row) -> Row:
    return replace(row, cells=row.text.split() or [""])


def _is_title(row: Row) -> bool:
    """A header record may have a longer type than the others, as in `HEADER ACME`, but it is in capitals."""
    return not re.match(_TYPE, row.text) and not row.text.isupper()


def are_cut_badly(rows: Sequence[Row]) -> bool:
    """Whether most lines run across a gutter, or have two values in one cell."""
    return sum(len(row.cells) == 1 or any("  " in cell for cell in row.cells) for row in rows) * 2 > len(rows)


def widths_of_type(tag: str, lines: list[str]) -> tuple[int, ...] | None:
    """The type is a column of its own, also with only one space after it."""
    start = len(tag) + 1
    rest = detect_widths([line[start:] for line in lines])
    return (start, *rest) if rest else None


def _with_its_type(row: Row) -> Row:
    """A line that runs across a gutter is a reject of its own type's table."""
    if len(row.cells) > 1:
        return row
    return replace(row, cells=row.cells[0].split(maxsplit=1), fault=row.fault or "a value runs across two columns")
