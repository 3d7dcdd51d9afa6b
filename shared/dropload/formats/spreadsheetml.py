"""XML Spreadsheet 2003, which many systems export under the name .xls."""

from __future__ import annotations

import io
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import zip_longest
from xml.etree.ElementTree import Element, ParseError, iterparse
from xml.parsers import expat

import polars as pl

from dropload import limits
from dropload.errors import Held
from dropload.formats.grid import GridSheet
from dropload.formats.picking import picked
from dropload.formats.rereading import Opener, read_whole
from dropload.formats.rows import UNREADABLE
from dropload.formats.workbook.child.number_formats import (
    FIRST_ROWS,
    PLAIN,
    NumberFormat,
    mixed_columns,
    names_currency,
    number_format,
    padded,
    with_currency,
)

NAMESPACE = "urn:schemas-microsoft-com:office:spreadsheet"

_SS = f"{{{NAMESPACE}}}"
_VISIBLE = "{urn:schemas-microsoft-com:office:excel}Visible"
_NO_DAY = ("1899-12-30", "1899-12-31")  # the date of a cell that is only a time
_NAMED_FORMATS = {"Currency": "$0", "Euro Currency": "€0"}
_WRITTEN_OUT = (1e-9, 1e21)  # numbers in this range get no exponent, as in the other workbooks
_PROLOG_CHUNK = 4096

_Formats = dict[str | None, NumberFormat]  # by the id of their style


@dataclass
class _Worksheet:
    name: str = ""
    is_hidden: bool = False
    rows: list[list[str]] = field(default_factory=list)
    width: int = 0
    fractions: set[int] = field(default_factory=set)
    from_above: dict[int, tuple[str, str | None, int]] = field(default_factory=dict)  # column: text, currency, last row
    column_styles: list[str | None] = field(default_factory=list)
    currencies: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))  # by column and line

    def put(self, line: int, at: int, text: str, currency: str | None) -> None:
        row = self.rows[line - 1]
        row += [""] * (at + 1 - len(row))
        row[at] = text
        if currency:
            self.currencies[at][line] = currency

    def column_style(self, at: int) -> str | None:
        return self.column_styles[at] if at < len(self.column_styles) else None


def spreadsheetml_sheets(open_file: Opener, wanted: Sequence[str | int]) -> list[GridSheet]:
    data = read_whole(open_file, limits.WORKBOOK_BYTES, "workbook").lstrip()
    try:
        _refuse_dtd(data)
        sheets = _worksheets(data)
    except (ParseError, expat.ExpatError, ValueError, LookupError) as error:
        raise Held(f"The XML workbook is damaged or truncated: {error}. Have it sent again.") from None
    hidden = [at for at, sheet in enumerate(sheets) if sheet.is_hidden]
    chosen = [sheets[at] for at in picked([sheet.name for sheet in sheets], wanted, hidden)]
    _write_mixed_currencies(chosen)
    return [_grid(sheet) for sheet in chosen if sheet.width]


def _refuse_dtd(data: bytes) -> None:
    """Entities can only be declared there, and can make a small file huge."""

    def refuse(*_: object) -> None:
        raise Held("The XML workbook has a DTD, which no spreadsheet needs. Have it sent without one.")

    elements: dict[str, object] = {}
    parser = expat.ParserCreate()
    parser.StartDoctypeDeclHandler, parser.StartElementHandler = refuse, elements.__setitem__
    for at in range(0, len(data), _PROLOG_CHUNK):
        parser.Parse(data[at : at + _PROLOG_CHUNK])
        if elements:
            return


def _worksheets(data: bytes) -> list[_Worksheet]:
    sheets: list[_Worksheet] = []
    sheet, cells_left = _Worksheet(), limits.WORKBOOK_CELLS
    formats: _Formats = {}
    for _, element in iterparse(io.BytesIO(data)):
        if element.tag == f"{_SS}Row":
            _add_row(sheet, element, formats, cells_left)
            element.clear()
        elif element.tag == f"{_SS}Style":
            formats[_attribute(element, "ID") or ""] = _format_of(element, formats)
        elif element.tag == f"{_SS}Column":
            _add_columns(sheet.column_styles, element)
        elif element.tag == _VISIBLE:
            sheet.is_hidden = "Hidden" in (element.text or "")
        elif element.tag == f"{_SS}Worksheet":
            sheet.name = _attribute(element, "Name") or f"Sheet{len(sheets) + 1}"
            sheets.append(sheet)
            sheet, cells_left = _Worksheet(), cells_left - len(sheet.rows) * sheet.width
            element.clear()
    return sheets


def _format_of(style: Element, formats: _Formats) -> NumberFormat:
    own = style.find(f"{_SS}NumberFormat")
    if own is None:
        return formats.get(_attribute(style, "Parent"), PLAIN)
    code = _attribute(own, "Format") or ""
    return number_format(_NAMED_FORMATS.get(code, code))


def _add_columns(styles: list[str | None], element: Element) -> None:
    first = _count(element, "Index") or len(styles) + 1
    last = min(first + _count(element, "Span"), limits.COLUMNS)
    style = _attribute(element, "StyleID")
    styles += [style if number >= first else None for number in range(len(styles) + 1, last + 1)]


def _add_row(sheet: _Worksheet, element: Element, formats: _Formats, cells_left: int) -> None:
    number = _count(element, "Index") or len(sheet.rows) + 1
    if number <= len(sheet.rows):
        raise ValueError(f"row {number} comes after row {len(sheet.rows)}")
    last = number + _count(element, "Span")
    _check_size(last, max(sheet.width, 1), cells_left)
    while len(sheet.rows) < last:
        sheet.rows.append([])
        for at, (text, currency, last_row) in sheet.from_above.items():
            if last_row >= len(sheet.rows):
                sheet.put(len(sheet.rows), at, text, currency)
    row_style, column = _attribute(element, "StyleID"), 0
    for cell in element.iterfind(f"{_SS}Cell"):
        index = _count(cell, "Index") or column + 1
        if index <= column:
            raise ValueError(f"in row {number}, cell {index} comes after cell {column}")
        at, column = index - 1, index + _count(cell, "MergeAcross")
        shown = formats.get(_attribute(cell, "StyleID") or row_style or sheet.column_style(at), PLAIN)
        text, is_number = _text(cell, shown.mask)
        if not text:
            continue
        if index > sheet.width:
            sheet.width = index
            _check_size(last, index, cells_left)
        currency = shown.currency if is_number else None
        sheet.put(number, at, text, currency)
        if is_number and "." in text:
            sheet.fractions.add(at)
        if down := _count(cell, "MergeDown"):
            sheet.from_above[at] = (text, currency, number + down)


def _write_mixed_currencies(sheets: Sequence[_Worksheet]) -> None:
    """Where a column has several, its numbers get their signs, as in the other workbooks."""
    mixed = mixed_columns({at: by_line.values() for at, by_line in sheet.currencies.items()} for sheet in sheets)
    for sheet in sheets:
        for at in mixed & sheet.currencies.keys():
            sheet.fractions.add(at)
            for line, currency in sheet.currencies[at].items():
                row = sheet.rows[line - 1]
                if not names_currency(row, currency):
                    row[at] = with_currency(row[at], currency)


def _text(cell: Element, mask: str | None) -> tuple[str, bool]:
    """What the cell shows, and whether it is stored as a number."""
    data = cell.find(f"{_SS}Data")
    text = "" if data is None else "".join(data.itertext())
    kind = None if data is None else _attribute(data, "Type")
    if not text:
        formula = _attribute(cell, "Formula")
        return UNREADABLE + formula if formula and kind != "String" else "", False
    if kind == "Number":
        shown = _number(text.strip())
        return padded(int(shown), mask) if mask and shown.isdecimal() else shown, True
    if kind == "Boolean":
        return {"1": "TRUE", "0": "FALSE"}.get(text.strip(), text), False
    return _moment(text.strip()) if kind == "DateTime" else text, False


def _number(text: str) -> str:
    """The 15 digits that a spreadsheet shows, which leaves out binary noise. A long id keeps all of its own."""
    if text.isdigit():
        return text
    try:
        value = float(text)
    except ValueError:
        return text
    shown = f"{value:.{limits.FLOAT_DIGITS}g}"
    smallest, largest = _WRITTEN_OUT
    return f"{Decimal(shown):f}" if "e" in shown and smallest <= abs(value) < largest else shown


def _moment(text: str) -> str:
    day, _, clock = text.removesuffix(".000").partition("T")
    if day in _NO_DAY:
        return clock
    return day if clock in ("", "00:00:00") else f"{day} {clock}"


def _attribute(element: Element, name: str) -> str | None:
    return element.get(_SS + name) or element.get(name)


def _count(element: Element, name: str) -> int:
    return max(0, int(_attribute(element, name) or 0)) if element.attrib else 0


def _check_size(rows: int, columns: int, cells_left: int) -> None:
    if rows > limits.SHEET_ROWS or columns > limits.COLUMNS or rows * columns > cells_left:
        raise Held(
            f"A sheet spans {rows:,} rows and {columns:,} columns, which takes the workbook past the limit. "
            "Delete stray cells far from the table, or send CSV."
        )


def _grid(sheet: _Worksheet) -> GridSheet:
    first = next(at for at, row in enumerate(sheet.rows) if row)
    columns = [pl.Series(column, dtype=pl.String) for column in zip_longest(*sheet.rows[first:])]
    currencies = {
        (line, at): currency
        for at, by_line in sheet.currencies.items()
        for line, currency in by_line.items()
        if line <= FIRST_ROWS
    }
    return GridSheet(sheet.name, columns, first + 1, frozenset(sheet.fractions), currencies)
