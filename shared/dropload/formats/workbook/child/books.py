"""Which kind of workbook it is, and the markup of an xlsb, an xls or an ods."""

from __future__ import annotations

import io
import re
import struct
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import cast
from xml.etree import ElementTree

from markup import Markup, linked_parts  # type: ignore[import-not-found]
from number_formats import (  # type: ignore[import-not-found]
    BUILT_IN,
    PLAIN,
    NumberFormat,
    last_row_to_search,
    number_format,
    telling,
)
from xlsx_markup import Xlsx  # type: ignore[import-not-found]

_MANIFEST_BYTES = 1 << 20
_XLS_STARTS_AND_ENDS = (0x809, 0x0A)  # of a sheet, or of a chart after its cells
_XLS_NUMBERS, _XLS_RUN_OF_NUMBERS, _XLS_FORMULA = (0x203, 0x27E), 0xBD, 0x06
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:%s:1.0}%s"


def markup_reader(data: bytes, unreadable: str) -> Callable[[str], Markup]:
    """A function from a sheet's name to its markup."""
    if not data.startswith(b"PK"):
        return partial(_xls_markup, data)
    archive = zipfile.ZipFile(io.BytesIO(data))
    if "xl/workbook.xml" in archive.namelist():
        return Xlsx(archive, unreadable).markup  # type: ignore[no-any-return]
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


class _Xlsb:
    _ROW, _NUMBER_CELLS, _FORMAT, _STYLE, _SHEET, _CELL_STYLES = 0, (2, 5, 9), 44, 47, 156, 617

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        parts = linked_parts(archive, "xl/_rels/workbook.bin.rels")
        self._sheets = {}
        for kind, body in self._records("xl/workbook.bin"):
            if kind == self._SHEET:
                link = _wide_text(body[8:])
                self._sheets[_wide_text(body[12 + 2 * len(link) :])] = parts.get(link, "")
        codes, styles = dict(BUILT_IN), list[NumberFormat]()
        for kind, body in self._records("xl/styles.bin"):
            if kind == self._FORMAT:
                codes[_integer(body[:2])] = _wide_text(body[2:])
            elif kind == self._CELL_STYLES:
                styles.clear()
            elif kind == self._STYLE:
                styles.append(number_format(codes.get(_integer(body[2:4]), "")))
        self._formats = telling(styles)

    def markup(self, name: str) -> Markup:
        markup, row, last_row = Markup(), 0, last_row_to_search(self._formats)
        for kind, body in self._records(self._sheets.get(name, "")) if self._formats else ():
            if kind == self._ROW:
                row = _integer(body[:4])
                if row >= last_row:
                    break
            elif kind in self._NUMBER_CELLS:
                markup.note(row, _integer(body[:4]), self._formats.get(_integer(body[4:7]), PLAIN))
        return markup

    def _records(self, part: str) -> Iterator[tuple[int, bytes]]:
        if part not in self._archive.namelist():
            return
        stream = io.BufferedReader(cast(io.RawIOBase, self._archive.open(part)))

        def number() -> int | None:
            byte = stream.read(1)
            return (byte[0] & 127) + ((number() or 0) << 7 if byte[0] & 128 else 0) if byte else None

        while (kind := number()) is not None:
            yield kind, stream.read(number() or 0)


def _integer(field: bytes) -> int:
    return int.from_bytes(field, "little")


def _wide_text(body: bytes) -> str:
    return body[4 : 4 + 2 * _integer(body[:4])].decode("utf-16-le")


def _xls_markup(data: bytes, name: str) -> Markup:
    import xlrd

    markup = Markup()
    try:
        book = xlrd.open_workbook(file_contents=data, formatting_info=True, on_demand=True, logfile=io.StringIO())
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError):
        return markup  # calamine reads some files that xlrd is too strict for
    by_key = {key: number_format(found.format_str or "") for key, found in book.format_map.items()}
    if formats := telling([by_key.get(style.format_key, PLAIN) for style in book.xf_list]):
        last_row = last_row_to_search(formats)
        start = book._sh_abs_posn[book.sheet_names().index(name)]
        for row, column, style in _xls_numbers(book.mem, start):
            if row >= last_row:
                break
            markup.note(row, column, formats.get(style, PLAIN))
    return markup


def _xls_numbers(stream: bytes, start: int) -> Iterator[tuple[int, int, int]]:
    """The row, column and style of each number of a sheet. xlrd would read all of its rows before it gave one."""
    at = start
    while at + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, at)
        if kind in _XLS_STARTS_AND_ENDS and at > start:
            return
        body, at = stream[at + 4 : at + 4 + size], at + 4 + size
        is_calculated_number = kind == _XLS_FORMULA and body[12:14] != b"\xff\xff"  # which marks any other result
        if kind in _XLS_NUMBERS or is_calculated_number:
            yield struct.unpack_from("<3H", body)
        elif kind == _XLS_RUN_OF_NUMBERS:
            row, first = struct.unpack_from("<HH", body)
            for column, (style, _) in enumerate(struct.iter_unpack("<HI", body[4:-2]), first):
                yield row, column, style


def _ods_markup(archive: zipfile.ZipFile, unreadable: str) -> dict[str, Markup]:
    sheets: dict[str, Markup] = defaultdict(Markup)
    markup, row = Markup(), 0

    def count(element: ElementTree.Element, attribute: str) -> int:
        return int(element.get(_ODS % ("table", attribute), 1))

    for _, element in ElementTree.iterparse(archive.open("content.xml")):
        if element.tag == _ODS % ("table", "table"):
            sheets[element.get(_ODS % ("table", "name"), "")], markup, row = markup, Markup(), 0
        elif element.tag == _ODS % ("table", "table-row"):
            column = 0
            for cell in element:
                columns = range(column, column + count(cell, "number-columns-repeated"))
                shown, formula = "".join(cell.itertext()), cell.get(_ODS % ("table", "formula"))
                if formula and not len(cell) and _ODS % ("office", "value-type") not in cell.attrib:
                    markup.unreadable[row][column] = unreadable + formula
                for across in columns if _ODS % ("office", "value") in cell.attrib else ():
                    markup.note(row, across, _ods_format(shown, cell.get(_ODS % ("office", "currency"))))
                if (down := count(cell, "number-rows-spanned")) > 1:
                    markup.merged.append(((row, column), (row + down - 1, column)))
                column = columns.stop
            row += count(element, "number-rows-repeated")
            element.clear()
    return sheets


def _ods_format(shown: str, currency: str | None) -> NumberFormat:
    is_padded = re.fullmatch(r"0[-0-9 /]*[0-9]", shown)
    return NumberFormat(re.sub("[0-9]", "0", shown) if is_padded else None, currency)
