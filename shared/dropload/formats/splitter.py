"""The rules for splitting delimited lines into cells."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache

from dropload import limits
from dropload.formats.inner_quotes import INCH_MARK, only_split
from dropload.formats.nuls import NUL_MARK
from dropload.formats.rows import UNCLOSED_QUOTE, UNREADABLE, Row
from dropload.recipe import Dialect
from dropload.spelling.looks import FIGURES, look_of
from dropload.spelling.patterns import SPACE

NO_DELIMITER = "\0"  # NULs are gone or marked by now, so this splits nothing
STRAY_QUOTE = "a stray quote"
TOO_WIDE = f"more fields than the limit of {limits.COLUMNS:,}"
MOST_WIDTHS = 5  # that a row with inner quotes is tried against

_QUOTED_LINE = re.compile(r'"(?P<inside>(?:[^"]++|"")*+)"(?P<padding>[;,\t ]*)')  # the spreadsheet's own empty cells

# A lone quote inside an unquoted field is text where it marks inches, and else the sign of a lost delimiter.
_INCHES = re.compile(rf'{INCH_MARK}|\\"')
_CLEAR_INCHES = re.compile(rf'{INCH_MARK}(?![A-Z][a-z])|\\"')


class Splitter:
    def __init__(self, dialect: Dialect) -> None:
        self._delimiter = dialect.delimiter or NO_DELIMITER
        self._quote = dialect.quote or NO_DELIMITER
        self._backslash = dialect.escape == "\\"
        self._has_quoted_lines = dialect.quoted_lines
        delimiter, quote = re.escape(self._delimiter), re.escape(self._quote)
        pad = "[" + "".join(c for c in " \t\f" if c not in self._delimiter) + "]*+"
        escaped, slash = (r"\\.|", r"\\") if self._backslash else ("", "")
        inside = rf"(?:{escaped}[^{quote}{slash}]++|{quote}{quote})*+"
        bare = rf"(?:{escaped}[^{re.escape(self._delimiter[0])}{slash}]++|(?!{delimiter}).)*+"
        field = rf"(?:{pad}{quote}({inside}){quote}{pad}|(?!{pad}{quote})({bare}))"
        self._fields = re.compile(f"{field}{delimiter}", re.DOTALL)
        self._whole = re.compile(f"(?:{field}{delimiter})*+{field}".replace("((?:", "(?:(?:"), re.DOTALL)
        self._open = re.compile(f"(?:{field}{delimiter})*+{pad}{quote}{inside}".replace("((?:", "(?:(?:"), re.DOTALL)
        self._too_wide = re.compile(f"(?:{field}{delimiter}){{{limits.COLUMNS}}}", re.DOTALL)
        self._quoted_field = re.compile(f"(?:^|{delimiter}){quote}{inside}{quote}(?:{delimiter}|$)", re.DOTALL)
        self._unescape = re.compile(rf"\\({quote}|\\|{delimiter})|{quote}({quote})")

    def cells(self, text: str) -> list[str] | None:
        """The cells of a whole record, or None if its quotes are not in order."""
        if self._quote not in text and not (self._backslash and "\\" in text):
            return self._loose_cells(text)
        if not self._whole.fullmatch(text):
            return None
        fields = self._fields.findall(text + self._delimiter)
        lone = [bare for _, bare in fields if '"' in bare and bare.count('"') % 2] if self._quote == '"' else []
        if lone and not all(map(_INCHES.search if len(lone) == 1 else _CLEAR_INCHES.search, lone)):
            return None
        if self._backslash:
            return [self._unescape.sub(r"\1\2", quoted or bare).strip(SPACE) for quoted, bare in fields]
        doubled = self._quote * 2
        return [(bare or quoted.replace(doubled, self._quote)).strip(SPACE) for quoted, bare in fields]

    def row(self, text: str, line: int, following: Callable[[int], str | None]) -> Row:
        """The record that starts with this line. `following(n)` is the line n further on, with its line end."""
        if len(text) >= limits.COLUMNS and self._too_wide.match(text):
            return Row(line, line, self._loose_cells(text), text, TOO_WIDE)
        cells = self._record_cells(text)
        if cells is not None:
            return _checked(Row(line, line, cells, text))
        fault = STRAY_QUOTE
        if self._open.fullmatch(text + "\n"):
            lines = self._until_closed(following)
            if lines is None:
                fault = UNCLOSED_QUOTE
            else:
                record = "".join(lines).rstrip("\r\n")
                cells = self._record_cells(record)
                if cells is not None and not self._swallows_rows(text, lines[-1], cells):
                    return _checked(Row(line, line + len(lines) - 1, cells, record))
        return Row(line, line, [cell.strip(self._quote) for cell in self._loose_cells(text)], text, fault)

    def rows(self, lines: Sequence[str], first_line: int, most: int) -> list[Row]:
        rows: list[Row] = []
        at = 0
        while at < len(lines) and len(rows) < most:

            def following(offset: int, start: int = at) -> str | None:
                return lines[start + offset] if start + offset < len(lines) else None

            rows.append(self.row(lines[at].rstrip("\r\n"), first_line + at, following))
            at = rows[-1].last_line - first_line + 1
        counts = Counter(len(row.cells) for row in rows if not row.fault)
        widths = [width for width, _ in counts.most_common(MOST_WIDTHS)]
        is_cut_off = at == len(lines) and not "".join(lines[-1:]).endswith(("\n", "\r"))
        return [self.mended(row, widths, is_cut_off and row is rows[-1]) for row in rows]

    def mended(self, row: Row, widths: Sequence[int], has_no_line_end: bool) -> Row:
        """A row whose quotes are not in order is sound after all if only one split fits the table.

        Where the lines may be of several tables, `widths` has the likeliest first.
        """
        has_odd_quotes = row.fault in (STRAY_QUOTE, UNCLOSED_QUOTE) and self._quote == '"'
        may_be_cut_short = row.fault == UNCLOSED_QUOTE and has_no_line_end
        if not has_odd_quotes or may_be_cut_short:
            return row
        for width in widths:
            if width > 1 and (cells := only_split(row.text, self._delimiter, width)):
                return _checked(Row(row.line, row.line, cells, row.text))
        return row

    def _record_cells(self, text: str) -> list[str] | None:
        """A spreadsheet that takes each line for one cell saves it in quotes: all lines, or those that have quotes."""
        inside = unwrapped(text, self._delimiter) if self._quote == '"' else None
        if inside is None or self._too_wide.match(inside):
            return self.cells(text)
        is_a_line = self._has_quoted_lines or self._quoted_field.search(inside)
        return (self.cells(inside) if is_a_line else None) or self.cells(text)

    def _until_closed(self, following: Callable[[int], str | None]) -> list[str] | None:
        lines, size = [following(0) or ""], 0
        while (line := following(len(lines))) is not None:
            lines.append(line)
            size += len(line)
            if size > limits.LINE_BYTES:
                return lines[:1]
            if self._quote in line and not self._open.fullmatch(self._quote + line):
                return lines
        return None

    def _swallows_rows(self, first: str, last: str, cells: list[str]) -> bool:
        """Whether a "quoted line break" is really two rows, one with a stray quote and one with an inch mark."""
        top, bottom = self._loose_cells(first), self._loose_cells(last)
        if len(top) != len(bottom) or not (len(top) == len(cells) or _INCHES.search(last)):
            return False
        figures = [(look_of(a) in FIGURES, look_of(b) in FIGURES) for a, b in zip(top, bottom, strict=True) if a and b]
        return (True, True) in figures and all(above == below for above, below in figures)

    def _loose_cells(self, text: str) -> list[str]:
        most = limits.COLUMNS + 1  # enough to show that the line is too wide
        return [cell.strip(SPACE) for cell in text.split(self._delimiter, most)[:most]]


@lru_cache(maxsize=64)
def splitter_for(dialect: Dialect) -> Splitter:
    return Splitter(dialect)


def unwrapped(line: str, delimiter: str) -> str | None:
    """What is inside a line that is quoted whole, if that has the delimiter."""
    found = _QUOTED_LINE.fullmatch(line)
    if not found or delimiter in found["padding"] or delimiter not in found["inside"]:
        return None
    return found["inside"].replace('""', '"')


def _checked(row: Row) -> Row:
    return undecodable(row) if UNREADABLE in row.text else row


def undecodable(row: Row) -> Row:
    cells = [cell.replace(UNREADABLE, "") for cell in row.cells]
    fault = "a NUL byte inside a field" if NUL_MARK in row.text else "bytes that do not decode in the file's encoding"
    return Row(row.line, row.last_line, cells, row.text.replace(UNREADABLE, ""), fault)
