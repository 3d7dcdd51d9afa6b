"""What calamine does not show: formats with leading zeros, formulas with no result, merges in ODS."""

from __future__ import annotations

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from html import unescape
from itertools import product
from typing import IO
from xml.etree import ElementTree

Cell = tuple[int, int]

_MANIFEST_BYTES = 1 << 20
_XLSX_CELL = rb'<(?:\w+:)?c (?=[^>]*?\br="([A-Z]+)([0-9]+)")'
_FORMULA = _XLSX_CELL + rb"([^>]*)>\s*<(?:\w+:)?f\b[^>]*?(?:/>|>([^<]*)</[^>]*>)\s*(?:<(?:\w+:)?v>([^<]*)<)?"
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:%s:1.0}%s"


@dataclass
class Markup:
    """Rows and columns count from 0."""

    padded: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    unreadable: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    merged: list[tuple[Cell, Cell]] = field(default_factory=list)


def markup_reader(data: bytes, unreadable: str) -> Callable[[str], Markup]:
    """A function from a sheet's name to its markup."""
    if not data.startswith(b"PK"):
        return partial(_xls_markup, data)
    archive = zipfile.ZipFile(io.BytesIO(data))
    if "xl/workbook.xml" in archive.namelist():
        return _Xlsx(archive, unreadable).markup
    if "content.xml" in archive.namelist():
        return _ods_markup(archive, unreadable).__getitem__
    return _Xlsb(archive).markup


def is_encrypted(data: bytes) -> bool:
    """An encrypted xlsx is a stream in an OLE file. An encrypted xls has a FILEPASS record after its first."""
    if data.startswith(b"PK"):
        return _is_encrypted_ods(data)
    file_pass = re.search(rb"\x09\x08\x10\x00.{16}(?:\x86\x00\x00\x00)?\x2f\x00", data, re.DOTALL)
    return bool(file_pass or "EncryptedPackage".encode("utf-16-le") in data)


def _is_encrypted_ods(data: bytes) -> bool:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, archive.open("META-INF/manifest.xml") as manifest:
            return b":encryption-data" in manifest.read(_MANIFEST_BYTES)
    except Exception:  # it is damaged, which the caller reports
        return False


def _zero_mask(number_format: str) -> str | None:
    """The format without its escapes, if it pads whole numbers with zeros."""
    mask = re.sub(r'[\\"]|\[\$-\w+\]', "", number_format.split(";")[0])
    mask = re.sub(r"^\[<=\d+\]", "", mask)
    return mask if re.fullmatch(r"0[-0 /]*0", mask) else None


def _parts(archive: zipfile.ZipFile, relations: str) -> dict[str | None, str]:
    targets = {link.get("Id"): link.get("Target", "") for link in ElementTree.fromstring(archive.read(relations))}
    return {key: target[1:] if target.startswith("/") else f"xl/{target}" for key, target in targets.items()}


class _Xlsx:
    def __init__(self, archive: zipfile.ZipFile, unreadable: str) -> None:
        self._archive, self._unreadable = archive, unreadable
        parts = _parts(archive, "xl/_rels/workbook.xml.rels")
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        self._sheets = {
            sheet.get("name"): parts.get(link)
            for sheet in book.iterfind(".//{*}sheet")
            for key, link in sheet.items()
            if key.endswith("}id")
        }
        self._never_calculated = book.find("{*}calcPr[@fullCalcOnLoad='1']") is not None
        self._masks: dict[bytes, str] = {}
        if "xl/styles.xml" in archive.namelist():
            styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
            formats = {f.get("numFmtId"): _zero_mask(f.get("formatCode", "")) for f in styles.iterfind("{*}numFmts/*")}
            used = (formats.get(style.get("numFmtId")) for style in styles.iterfind("{*}cellXfs/*"))
            self._masks = {b"%d" % number: mask for number, mask in enumerate(used) if mask}

    def markup(self, name: str) -> Markup:
        markup, zeros, any_result = Markup(), Markup(), False
        if (part := self._sheets.get(name)) not in self._archive.namelist():
            return markup
        styled = re.compile(_XLSX_CELL + rb'[^>]*?\bs="(' + b"|".join(self._masks) + rb')"')
        for xml in _whole_rows(self._archive.open(part or "")):
            for letters, row, style in styled.findall(xml) if self._masks else ():
                markup.padded[int(row) - 1][_column(letters)] = self._masks[style]
            has_formulas = re.search(rb"f(?:>(?<=[/:]f>)| (?<=[<:]f ))", xml)
            for letters, row, attributes, formula, result in re.findall(_FORMULA, xml) if has_formulas else ():
                is_missing = not result and b't="str"' not in attributes
                if is_missing or (result == b"0" and self._never_calculated and not any_result):
                    text = f"{self._unreadable}={unescape(formula.decode())}"
                    (markup if is_missing else zeros).unreadable[int(row) - 1][_column(letters)] = text
                else:
                    any_result = True
        # Libraries that cannot calculate store 0 for every formula, and ask Excel to do it on opening.
        for row, cells in () if any_result else zeros.unreadable.items():
            markup.unreadable[row] |= cells
        return markup


def _whole_rows(xml: IO[bytes]) -> Iterator[bytes]:
    rest = b""
    while chunk := xml.read(1 << 22):
        rows, end, rest = (rest + chunk).rpartition(b"row>")
        yield rows + end


def _column(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters))) - 1


class _Xlsb:
    _ROW, _NUMBER_CELLS, _FORMAT, _STYLE, _SHEET, _CELL_STYLES = 0, (2, 5, 9), 44, 47, 156, 617

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        parts = _parts(archive, "xl/_rels/workbook.bin.rels")
        self._sheets = {}
        for kind, body in self._records("xl/workbook.bin"):
            if kind == self._SHEET:
                link = _wide_text(body[8:])
                self._sheets[_wide_text(body[12 + 2 * len(link) :])] = parts.get(link, "")
        formats: dict[bytes, str | None] = {}
        self._masks: list[str | None] = []
        for kind, body in self._records("xl/styles.bin"):
            if kind == self._FORMAT:
                formats[body[:2]] = _zero_mask(_wide_text(body[2:]))
            elif kind == self._CELL_STYLES:
                self._masks.clear()
            elif kind == self._STYLE:
                self._masks.append(formats.get(body[2:4]))

    def markup(self, name: str) -> Markup:
        markup, row = Markup(), 0
        for kind, body in self._records(self._sheets.get(name, "")) if any(self._masks) else ():
            if kind == self._ROW:
                row = int.from_bytes(body[:4], "little")
            elif kind in self._NUMBER_CELLS and (mask := self._masks[int.from_bytes(body[4:7], "little")]):
                markup.padded[row][int.from_bytes(body[:4], "little")] = mask
        return markup

    def _records(self, part: str) -> Iterator[tuple[int, bytes]]:
        stream = io.BytesIO(self._archive.read(part) if part in self._archive.namelist() else b"")

        def number() -> int | None:
            byte = stream.read(1)
            return (byte[0] & 127) + ((number() or 0) << 7 if byte[0] & 128 else 0) if byte else None

        while (kind := number()) is not None:
            yield kind, stream.read(number() or 0)


def _wide_text(body: bytes) -> str:
    return body[4 : 4 + 2 * int.from_bytes(body[:4], "little")].decode("utf-16-le")


def _xls_markup(data: bytes, name: str) -> Markup:
    import xlrd

    markup = Markup()
    try:
        book = xlrd.open_workbook(file_contents=data, formatting_info=True, on_demand=True, logfile=io.StringIO())
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError):
        return markup  # calamine reads some files that xlrd is too strict for
    formats = {key: _zero_mask(number_format.format_str or "") for key, number_format in book.format_map.items()}
    masks = [formats.get(style.format_key) for style in book.xf_list]
    if any(masks):
        sheet = book.sheet_by_name(name)
        for row, column in product(range(sheet.nrows), range(sheet.ncols)):
            if mask := masks[sheet.cell_xf_index(row, column)]:
                markup.padded[row][column] = mask
    return markup


def _ods_markup(archive: zipfile.ZipFile, unreadable: str) -> dict[str, Markup]:
    sheets: dict[str, Markup] = defaultdict(Markup)
    markup, row = Markup(), 0

    def count(element: ElementTree.Element, attribute: str) -> int:
        return int(element.get(_ODS % ("table", attribute), 1))

    for _, element in ElementTree.iterparse(archive.open("content.xml")):
        if element.tag == _ODS % ("table", "table"):
            sheets[element.get(_ODS % ("table", "name"), "")], markup, row = markup, Markup(), 0
        elif element.tag == _ODS % ("table", "table-row"):
            rows, column = range(row, row + count(element, "number-rows-repeated")), 0
            for cell in element:
                columns = range(column, column + count(cell, "number-columns-repeated"))
                shown, formula = "".join(cell.itertext()), cell.get(_ODS % ("table", "formula"))
                if formula and not len(cell) and _ODS % ("office", "value-type") not in cell.attrib:
                    markup.unreadable[row][column] = unreadable + formula
                for at, across in product(rows, columns) if re.fullmatch(r"0[-0-9 /]*[0-9]", shown) else ():
                    markup.padded[at][across] = re.sub("[0-9]", "0", shown)
                if (down := count(cell, "number-rows-spanned")) > 1:
                    markup.merged.append(((row, column), (row + down - 1, column)))
                column = columns.stop
            row = rows.stop
            element.clear()
    return sheets
