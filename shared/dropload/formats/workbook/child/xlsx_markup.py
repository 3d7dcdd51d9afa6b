"""The markup of an xlsx, whichever program wrote its XML."""

from __future__ import annotations

import math
import re
import zipfile
from functools import cache
from typing import IO
from xml.etree import ElementTree
from xml.parsers import expat

from markup import Markup, linked_parts  # type: ignore[import-not-found]
from number_formats import (  # type: ignore[import-not-found]
    BUILT_IN,
    PLAIN,
    NumberFormat,
    last_row_to_search,
    number_format,
    telling,
)

_CHUNK = 1 << 20
_PARSED_AT_A_TIME = 1 << 15  # little, so that the parser can stop soon after the first rows
_DIGITS = "0123456789"
# However a formula's tag is spelt, it has these bytes. Those in Excel's own spelling, with a result, need no look.
_FORMULA_IN_DOUBT = rb"f(?<=[<:]f)(?=[\s/>])(?!(?: [^<>]*)?(?:/>|>[^<]*</f>)<v>%s)"
_ANY_RESULT, _NO_PLACEHOLDER = rb"[^<\s]", rb"(?!0<)[^<\s]"


class Xlsx:
    def __init__(self, archive: zipfile.ZipFile, unreadable: str) -> None:
        self._archive, self._unreadable = archive, unreadable
        parts = linked_parts(archive, "xl/_rels/workbook.xml.rels")
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        self._sheets = {
            sheet.get("name"): parts.get(link, "")
            for sheet in book.iterfind(".//{*}sheet")
            for key, link in sheet.items()
            if key.endswith("}id")
        }
        self._never_calculated = any(how.get("fullCalcOnLoad") in ("1", "true") for how in book.iterfind("{*}calcPr"))
        self._formats = telling(_formats_of_styles(archive))

    def markup(self, name: str) -> Markup:
        part = self._sheets.get(name, "")
        if part not in self._archive.namelist():
            return Markup()
        last_row = last_row_to_search(self._formats)
        if last_row < math.inf and self._may_lack_results(part):
            last_row = math.inf
        if not last_row:
            return Markup()
        sheet = _SheetReader(self._formats, self._unreadable, self._never_calculated)
        with self._archive.open(part) as xml:
            return sheet.read(xml, last_row)

    def _may_lack_results(self, part: str) -> bool:
        """It only spares most sheets the parser, which takes ten times as long."""
        is_in_doubt = re.compile(
            _FORMULA_IN_DOUBT % (_NO_PLACEHOLDER if self._never_calculated else _ANY_RESULT)
        ).search
        with self._archive.open(part) as xml:
            rest = b""
            while chunk := xml.read(_CHUNK):
                cells, start, last = (rest + chunk).rpartition(b"<c ")
                is_spelt_otherwise = not start or b"\0" in chunk  # with prefixes, or in UTF-16
                if is_spelt_otherwise or is_in_doubt(cells):
                    return True
                rest = start + last
        return bool(is_in_doubt(rest))


def _formats_of_styles(archive: zipfile.ZipFile) -> list[NumberFormat]:
    if "xl/styles.xml" not in archive.namelist():
        return []
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    codes = BUILT_IN | {int(f.get("numFmtId", 0)): f.get("formatCode", "") for f in styles.iterfind("{*}numFmts/*")}
    return [number_format(codes.get(int(style.get("numFmtId", 0)), "")) for style in styles.iterfind("{*}cellXfs/*")]


class _SheetReader:
    """Called for each of millions of tags, so it asks for ends and text only inside a cell with a formula."""

    def __init__(self, formats: dict[int, NumberFormat], unreadable: str, never_calculated: bool) -> None:
        self._formats, self._unreadable, self._never_calculated = formats, unreadable, never_calculated
        self._last_formatted_row = last_row_to_search(formats)
        self._parser = expat.ParserCreate(namespace_separator="}")
        self._markup, self._zeros = Markup(), Markup()
        self._has_results = False
        self._row = -1
        self._cell: dict[str, str] = {}  # its attributes
        self._address, self._cells_since = "", 0  # the row's last cell that has an address
        self._styles: dict[int, str | None] = {}  # of each column's last number
        self._text: list[str] = []
        self._texts: dict[str, str] = {}  # of a formula's cell, by tag

    def read(self, xml: IO[bytes], last_row: float) -> Markup:
        self._parser.StartElementHandler = self._start_root
        while self._row < last_row and (chunk := xml.read(_PARSED_AT_A_TIME)):
            self._parser.Parse(chunk)
        # Libraries that cannot calculate store 0 for every formula, and ask Excel to do it on opening.
        for row, cells in () if self._has_results else self._zeros.unreadable.items():
            self._markup.unreadable[row] |= cells
        return self._markup

    def _start_root(self, tag: str, _: dict[str, str]) -> None:
        namespace = tag[: tag.rfind("}") + 1]  # the usual one, the strict one, or none
        self._c, self._v, self._f, self._is, self._row_tag = (namespace + name for name in "c v f is row".split())
        self._parser.StartElementHandler = self._start

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == self._c:
            self._cell = attributes
            if "r" in attributes:
                self._address, self._cells_since = attributes["r"], 0
            else:
                self._cells_since += 1
        elif tag == self._v:
            if self._row < self._last_formatted_row and self._cell.get("t", "n") == "n":
                self._note_format()
        elif tag == self._row_tag:
            self._row = int(attributes["r"]) - 1 if "r" in attributes else self._row + 1
            self._address, self._cells_since = "", 0
        elif tag == self._f:
            self._texts = {}
            self._parser.CharacterDataHandler, self._parser.EndElementHandler = self._text.append, self._end

    def _place(self) -> tuple[int, int]:
        """A cell without an address follows the one before it."""
        letters = self._address.rstrip(_DIGITS)
        digits = self._address[len(letters) :]
        return int(digits) - 1 if digits else self._row, _column(letters) + self._cells_since

    def _note_format(self) -> None:
        style = self._cell.get("s")
        column = _column(self._address.rstrip(_DIGITS)) + self._cells_since
        if style != self._styles.get(column):
            self._styles[column] = style
            self._markup.note(*self._place(), self._formats.get(int(style or 0), PLAIN))

    def _end(self, tag: str) -> None:
        if tag == self._c:
            self._parser.CharacterDataHandler = self._parser.EndElementHandler = None
            self._judge_formula()
        else:
            self._texts[tag] = "".join(self._text).strip()
        self._text.clear()

    def _judge_formula(self) -> None:
        result = self._texts.get(self._v)
        is_missing = not result and self._cell.get("t") != "str" and self._is not in self._texts
        may_be_a_placeholder = result == "0" and self._never_calculated and not self._has_results
        if is_missing or may_be_a_placeholder:
            row, column = self._place()
            markup = self._markup if is_missing else self._zeros
            markup.unreadable[row][column] = f"{self._unreadable}={self._texts[self._f]}"
        else:
            self._has_results = True


@cache
def _column(letters: str) -> int:
    """A is 0, and no letters are -1."""
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters.upper()))) - 1
