"""Delimited text in blocks.

polars pads short rows and swallows stray quotes in silence, so it only gets the lines that a pattern
has shown to be plain. Every other line goes through the `Splitter`, which has the rules.
"""

from __future__ import annotations

import re
from collections.abc import Generator, Iterable
from functools import cache
from itertools import chain, pairwise, repeat

import polars as pl

from dropload import limits
from dropload.ahead import ahead
from dropload.formats.lines import TextSheet, for_polars, lines_of, with_line_feeds
from dropload.formats.nuls import without_field_padding
from dropload.formats.rows import (
    TEXT,
    UNCLOSED_QUOTE,
    UNREADABLE,
    WIDTH,
    Block,
    Row,
    cell_names,
    frame_of,
    is_sound,
    merged,
    numbered,
)
from dropload.formats.splitter import MOST_WIDTHS, NO_DELIMITER, splitter_for
from dropload.recipe import Dialect
from dropload.spelling.patterns import SPACE, literal

_WIDEST_EXACT_PATTERN = 100
_MANY_ODD_LINES = 1000
_MANY_WIDER_LINES = 100  # are a wider table further down, where a few may be damage


class DelimitedSheet(TextSheet):
    def sample(self, first_line: int) -> list[Row]:
        lines = [self._unpadded(line.encode()).decode() for line in self._sample_lines(first_line)]
        return splitter_for(self._dialect).rows(lines, first_line, limits.SAMPLE_ROWS)

    def blocks(self, first_line: int, width: int) -> Generator[Block]:
        return self._parsed(_BlockParser(self._dialect, width, first_line), first_line)

    def ragged_blocks(self, first_line: int, width: int) -> Generator[Block]:
        return self._parsed(_RaggedParser(self._dialect, width, first_line), first_line)

    def _parsed(self, parser: _BlockParser, first_line: int) -> Generator[Block]:
        for lines, following in pairwise(chain(ahead(self._text.blocks_to_number(first_line)), [None])):
            assert lines is not None
            block = parser.parse(self._unpadded(lines.data), is_last=following is None)
            lines.end_before(parser.unread_line)
            yield block

    def _unpadded(self, data: bytes) -> bytes:
        quote, delimiter = re.escape(self._dialect.quote or ""), re.escape(self._dialect.delimiter or "\n")
        return without_field_padding(data, rf"(?:{quote})? *(?:{delimiter}|\r|\n|$)")


class _BlockParser:
    def __init__(self, dialect: Dialect, width: int, first_line: int) -> None:
        self._dialect, self._width = dialect, width
        self._table_widths = [width]
        self._delimiter = dialect.delimiter or NO_DELIMITER
        self._next_line = self.unread_line = first_line  # the two differ by an unfinished record
        self._unfinished = b""  # a record whose quoted cell runs on into the next block
        self._padded = False  # trimming every cell costs as much as parsing it, so it waits for the need

    def parse(self, data: bytes, is_last: bool) -> Block:
        data = self._unfinished + data
        prepared = data
        lines = lines_of(prepared)
        plain = self._plain(lines)
        if not plain.all() and lines.filter(~plain).str.contains("\r", literal=True).any():
            prepared = with_line_feeds(data)
            lines = lines_of(prepared)
            plain = self._plain(lines)
        if not self._padded and (~plain).sum() > len(lines) / 50 + 20:
            self._padded = True
            plain = self._plain(lines)
        unterminated = not data.endswith((b"\n", b"\r"))
        if unterminated:
            plain[len(lines) - 1] = False

        rows, count = self._split_others(data, lines, plain, is_last)
        if unterminated and rows:
            rows[-1].ends_file = True
        numbers = pl.int_range(self._next_line, self._next_line + len(lines), eager=True)
        self.unread_line = self._next_line + len(lines)
        self._next_line += count
        if not plain.all():
            numbers, lines = numbers.filter(plain), lines.filter(plain)
            prepared = lines.str.join("\n").cast(pl.Binary).item() + b"\n"
        frame = numbered(self._cells(prepared), numbers, lines) if len(lines) else frame_of([], self._width)
        sound = [row for row in rows if self._is_sound(row)]
        others = [row for row in rows if not self._is_sound(row)]
        return Block(merged(frame, frame_of(sound, self._width)) if sound else frame, others)

    def _is_sound(self, row: Row) -> bool:
        return is_sound(row, self._width)

    def _split_others(self, data: bytes, lines: pl.Series, plain: pl.Series, is_last: bool) -> tuple[list[Row], int]:
        """The rows that are not plain, and how many lines are done. Lines inside a record stop being plain."""
        splitter, rows = splitter_for(self._dialect), list[Row]()
        raw_lines = cache(lambda: data.splitlines(keepends=True))
        inside: list[int] = []
        count = total = len(lines)
        resume, self._unfinished = 0, b""
        unterminated = not data.endswith((b"\n", b"\r"))
        for at, text, repeats in _odd_lines(lines, plain):
            if at < resume:
                continue

            def following(offset: int, start: int = at) -> str | None:
                return raw_lines()[start + offset].decode() if start + offset < total else None

            row = splitter.row(text, self._next_line + at, following)
            if row.fault == UNCLOSED_QUOTE and not is_last:
                count, self._unfinished = at, b"".join(raw_lines()[at:])
                inside += range(at, total)
                break
            row = splitter.mended(row, self._table_widths, has_no_line_end=at + 1 == total and unterminated)
            resume = at + 1 + row.last_line - row.line
            inside += range(at + 1, resume)
            row.last_line += repeats
            rows.append(row)
        if inside:
            plain.scatter(inside, False)
        return rows, count

    def _plain(self, lines: pl.Series) -> pl.Series:
        quote, delimiter = literal(self._dialect.quote or ""), literal(self._delimiter)
        special = f"\r{UNREADABLE}{quote}" + r"\\" * (self._dialect.escape == "\\")
        in_delimiter = delimiter * (len(self._delimiter.encode()) > 1)

        def run_of(excluded: str, times: str) -> str:
            if self._padded:
                return f"[^{excluded}]{'*' if times else '+'}"
            edge = f"[^{excluded}{literal(SPACE)}]"
            return f"(?:{edge}(?:[^{excluded}]*{edge})?){times}"

        field = run_of(special + delimiter, "?" * (self._width > 1))
        if quote:
            inner = special + in_delimiter
            inside = f"(?:[^{inner}]|{quote}{quote})*" if self._padded else run_of(inner, "")
            field = f"(?:{field}|{quote}{inside}{quote})"
        return self._made_of(field, lines)

    def _made_of(self, field: str, lines: pl.Series) -> pl.Series:
        """Which lines are a row of such fields."""
        delimiter = literal(self._delimiter)
        if self._width <= _WIDEST_EXACT_PATTERN:
            return lines.str.contains(f"^{field}(?:{delimiter}{field}){{{self._width - 1}}}$")
        return (self._widths(lines) == self._width) & lines.str.contains(f"^{field}(?:{delimiter}{field})*$")

    def _widths(self, lines: pl.Series) -> pl.Series:
        quote = literal(self._dialect.quote or "")
        unquoted = lines.str.replace_all(f"{quote}[^{quote}]*{quote}", "") if quote else lines
        return unquoted.str.count_matches(self._delimiter, literal=True).cast(pl.Int64) + 1

    def _cells(self, prepared: bytes) -> pl.DataFrame:
        separator = self._delimiter
        if len(separator.encode()) > 1:
            prepared, separator = prepared.replace(separator.encode(), NO_DELIMITER.encode()), NO_DELIMITER
        data, skip = for_polars(prepared)
        cells = pl.read_csv(
            data,
            has_header=False,
            skip_lines=skip,
            separator=separator,
            quote_char=self._dialect.quote,
            schema=dict.fromkeys(cell_names(self._width), pl.String),
        )
        return cells.select(pl.all().str.strip_chars(SPACE).replace("", None)) if self._padded else cells


def _odd_lines(lines: pl.Series, plain: pl.Series) -> Iterable[tuple[int, str, int]]:
    """Each line that is not plain: its place, its text, and how many more lines it stands for.

    Where there are many, the first of a run of blank lines stands for the others.
    """
    places, texts = (~plain).arg_true(), lines.filter(~plain)
    if len(texts) < _MANY_ODD_LINES:
        return zip(places.to_list(), texts.to_list(), repeat(0))
    is_blank = texts.str.strip_chars(" \t") == ""
    is_first = ~(is_blank & is_blank.shift() & (places.diff() == 1)).fill_null(False)
    repeats = places.filter(is_first.shift(-1, fill_value=True)) - places.filter(is_first)
    return zip(places.filter(is_first).to_list(), texts.filter(is_first).to_list(), repeats.to_list(), strict=True)


class _RaggedParser(_BlockParser):
    """Takes lines of any usual number of cells for plain, and says how many each has."""

    def parse(self, data: bytes, is_last: bool) -> Block:
        block = super().parse(data, is_last)
        return Block(block.frame.with_columns(self._widths(block.frame[TEXT]).alias(WIDTH)), block.others)

    def _is_sound(self, row: Row) -> bool:
        return False  # only a plain line's cells can be counted from its text

    def _made_of(self, field: str, lines: pl.Series) -> pl.Series:
        is_row = lines.str.contains(f"^{field}(?:{literal(self._delimiter)}{field})*$")
        widths = self._widths(lines)
        commonest = widths.filter(is_row).value_counts(sort=True).to_series()
        self._table_widths = commonest.head(MOST_WIDTHS).to_list()
        wider = widths.filter(is_row & (widths > self._width) & (widths <= limits.COLUMNS))
        if len(wider) >= _MANY_WIDER_LINES:
            self._width = wider.sort()[-_MANY_WIDER_LINES]
        may_be_quoted_whole = (widths == 1) & lines.str.starts_with(self._dialect.quote or NO_DELIMITER)
        return is_row & (widths <= self._width) & (lines != "") & ~may_be_quoted_whole

    def _cells(self, prepared: bytes) -> pl.DataFrame:
        full_line = (self._delimiter * (self._width - 1) + "\n").encode()  # polars takes the width from the first
        return super()._cells(full_line + prepared)[1:]
