"""Fixed-width text: finding the gutters between columns, and cutting lines at them."""

from __future__ import annotations

import re
from collections.abc import Generator, Sequence
from itertools import accumulate, groupby, pairwise

import polars as pl

from dropload import limits
from dropload.formats.lines import TextSheet, lines_of, with_line_feeds
from dropload.formats.nuls import NUL_MARK
from dropload.formats.rows import UNREADABLE, Block, Row, cell_names, numbered
from dropload.formats.splitter import undecodable
from dropload.recipe import Dialect
from dropload.spelling.looks import FIGURES, look_of
from dropload.spelling.patterns import SPACE

_RULED_COLUMNS = re.compile(r" *[-=_]+(?: +[-=_]+)+ *")
_WIDEST_LINE = 20_000


class FixedSheet(TextSheet):
    def sample(self, first_line: int) -> list[Row]:
        return cut_lines(self._sample_lines(first_line)[: limits.SAMPLE_ROWS], first_line, self._dialect)

    def blocks(self, first_line: int, width: int) -> Generator[Block]:
        for block in self._text.blocks_to_number(first_line):
            lines = lines_of(with_line_feeds(block.data))
            numbers = pl.int_range(first_line, first_line + len(lines), eager=True)
            first_line += len(lines)
            block.end_before(first_line)
            yield cut_block(lines, numbers, self._dialect, width, ends_file=not block.data.endswith((b"\n", b"\r")))


def cut_block(lines: pl.Series, numbers: pl.Series, dialect: Dialect, width: int, ends_file: bool) -> Block:
    """With `ends_file`, the last line has no line end."""
    starts = _starts(dialect)
    text = pl.first().str.strip_chars_start("\f")
    cells = [text.str.slice(start, end - start) for start, end in pairwise([*starts, limits.LINE_BYTES])]
    trimmed = [cell.str.strip_chars(SPACE).replace("", None) for cell in cells]
    plain = ~text.str.contains(f"[{UNREADABLE}\\x00]") & (len(starts) == width)
    for start in starts[1:] if dialect.gutters else ():
        plain &= ~text.str.slice(start - 1, 2).str.contains("[^ ]{2}")
    is_plain = lines.to_frame().select(plain).to_series()
    if ends_file:
        is_plain[len(lines) - 1] = False
    odd = zip(lines.filter(~is_plain), numbers.filter(~is_plain), strict=True)
    others = [_cut(line, number, starts, dialect.gutters) for line, number in odd]
    if ends_file:
        others[-1].ends_file = True
    lines, numbers = lines.filter(is_plain), numbers.filter(is_plain)
    named = dict(zip(cell_names(width), [*trimmed, *[text] * width], strict=False))
    return Block(numbered(lines.to_frame().select(**named), numbers, lines), others)


def cut_lines(lines: Sequence[str], first_line: int, dialect: Dialect) -> list[Row]:
    starts = _starts(dialect)
    return [_cut(line.rstrip("\r\n"), number, starts, dialect.gutters) for number, line in enumerate(lines, first_line)]


def detect_widths(sample: Sequence[str]) -> tuple[int, ...] | None:
    """The columns' widths, if the lines are aligned in columns with runs of spaces between them."""
    lines = [line.lstrip("\f").rstrip() for line in sample]
    if max(map(len, lines), default=0) > _WIDEST_LINE or sum("  " in line or "- -" in line for line in lines) < 2:
        return None
    rule = next((at for at, line in enumerate(lines[:-1]) if at and _RULED_COLUMNS.fullmatch(line)), None)
    runs = [[line for line in run if line.strip("-=_ ")] for filled, run in groupby(lines, bool) if filled]
    body = max(runs, key=len)
    if len(body) < 3:  # a double-spaced report
        body = [line for run in runs for line in run]
    if not body:
        return None
    if rule is not None and lines[rule - 1]:
        gaps = [gap.span() for gap in re.finditer(r"(?<=\S) +(?=\S)", lines[rule])]
        starts = [_quietest(body, *gap) + 1 for gap in gaps]
    else:
        starts = _starts_by_alignment(body)
    return tuple(end - start for start, end in pairwise([0, *starts])) or None


def _starts_by_alignment(body: list[str]) -> list[int]:
    # Titles cross the gutters, so most lines vote on them first, and only the lines that agree draw them.
    votes = [_quietest(body, *gap) for gap in _gaps(body, len(body) // 4) if gap[1] - gap[0] > 1]
    aligned = [line for line in body if "  " in line.strip() and not any(line[at : at + 1].strip() for at in votes)]
    if not votes or len(aligned) < 2:
        return []
    gaps = _gaps(aligned, 0)
    edges = [0, *(end for _, end in gaps), None]
    columns = [[line[start:end].strip() for line in aligned] for start, end in pairwise(edges)]
    header = max(range(min(len(aligned), 8)), key=lambda at: sum(bool(column[at]) for column in columns) - at / 2)
    starts = []
    for (start, end), (left, right) in zip(gaps, pairwise(columns), strict=True):
        is_wide = end - start > 1
        parts_figures = any(_are_figures(side[header + 1 :]) for side in (left, right))
        if is_wide or (parts_figures and left[header] and right[header] and any(left[header + 1 :])):
            left_aligned = all(line[end : end + 1].strip() for line, cell in zip(aligned, right, strict=True) if cell)
            starts.append(
                end if left_aligned else start + 1 if _are_figures(left[header + 1 :]) else (start + end + 1) // 2
            )
    return starts


def _are_figures(cells: list[str]) -> bool:
    return sum(look_of(cell) in FIGURES for cell in cells) > sum(map(bool, cells)) / 2


def _gaps(lines: list[str], tolerance: int) -> list[tuple[int, int]]:
    """The inner stretches in which at most `tolerance` lines have ink."""
    width = max(map(len, lines))
    columns = zip(*(line.ljust(width) for line in lines), strict=True)
    ink = "".join(" " if len(lines) - column.count(" ") <= tolerance else "#" for column in columns)
    return [gap.span() for gap in re.finditer("(?<=#) +(?=#)", ink)]


def _quietest(lines: list[str], start: int, end: int) -> int:
    return min(reversed(range(start, end)), key=lambda at: sum(bool(line[at : at + 1].strip()) for line in lines))


def _starts(dialect: Dialect) -> list[int]:
    return [0, *accumulate(dialect.widths or ())]


def _cut(line: str, number: int, starts: list[int], gutters: bool) -> Row:
    if "\0" in line:
        return _cut_with_nuls(line, number, starts, gutters)
    text = line.lstrip("\f")
    if gutters and any(len(text[start - 1 : start + 1].replace(" ", "")) == 2 for start in starts[1:]):
        row = Row(number, number, [text.strip(SPACE)], line)  # it runs across a gutter, so it is no row of cells
    else:
        row = Row(number, number, [text[start:end].strip(SPACE) for start, end in pairwise([*starts, None])], line)
    return undecodable(row) if UNREADABLE in line else row


def _cut_with_nuls(line: str, number: int, starts: list[int], gutters: bool) -> Row:
    """Around a cell's text they pad it as spaces do. Inside it they are damage."""
    row = _cut(line.replace("\0", " "), number, starts, gutters)
    text = line.lstrip("\f")
    if any("\0" in text[start:end].strip(f"{SPACE}\0") for start, end in pairwise([*starts, None])):
        return undecodable(Row(number, number, row.cells, line.replace("\0", NUL_MARK)))
    return row
