"""The child process: a request on stdin, cells as text on stdout. It imports nothing of dropload, to start fast."""

from __future__ import annotations

import io
import marshal
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import islice
from typing import Any, NamedTuple

from books import is_encrypted, markup_reader  # type: ignore[import-not-found]
from markup import Markup  # type: ignore[import-not-found]
from number_formats import (  # type: ignore[import-not-found]
    FIRST_ROWS,
    NumberFormat,
    mixed_columns,
    names_currency,
    padded,
    with_currency,
)
from python_calamine import CalamineSheet, CalamineWorkbook, CellError, PasswordError, SheetTypeEnum, SheetVisibleEnum

_CELLS_IN_A_REPLY = 100_000
_TEXT_IN_A_REPLY = 8 << 20  # the parent has each reply three times over while it takes it in


class WorkbookRequest(NamedTuple):
    data: bytes
    wanted: list[str | int]
    unreadable: str
    memory: int
    most_cells: int
    most_columns: int


class Refusal(Exception):
    pass


def main() -> None:
    request = WorkbookRequest(*marshal.loads(sys.stdin.buffer.read()))
    _reply("started")
    with suppress(ImportError, ValueError, OSError):  # Windows and macOS have no such cap
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (request.memory, request.memory))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        _send_workbook(request)
        _reply("done")
    except Refusal as refusal:
        _reply("held", *refusal.args)
    except MemoryError:
        os.abort()  # as calamine does, so that the parent has one sign for it
    except Exception as error:
        _reply("held", _complaint(error, request.data), None)


def _complaint(error: Exception, data: bytes) -> str:
    if isinstance(error, PasswordError) or is_encrypted(data):
        return "The workbook is encrypted with a password. Have it sent without one."
    if "limit exceeded" in str(error):
        return "A sheet spans more cells than the limit. Delete stray cells far from the table."
    return f"This Office file is damaged, or is no workbook: {str(error)[:200]!r}."


def _send_workbook(request: WorkbookRequest) -> None:
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(request.data))
    read_markup, cells_left = markup_reader(request.data, request.unreadable), request.most_cells
    with ThreadPoolExecutor(1) as thread:
        markups = {name: thread.submit(read_markup, name) for name in _sheet_names(workbook, request.wanted)}
        for name, markup in markups.items():
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=b"opendocument" not in request.data[:100])
            cells_left -= sheet.height * sheet.width
            if cells_left < 0 or sheet.width > request.most_columns:
                raise Refusal(
                    f"Sheet {name!r} spans {sheet.height:,} rows and {sheet.width:,} columns, which takes the "
                    "workbook past the limit. Delete stray cells far from the table, or send CSV.",
                    None,
                )
            _send_sheet(sheet, markup.result(), mixed_columns(other.result().currencies for other in markups.values()))
            del sheet  # before the next one takes its memory


def _sheet_names(workbook: CalamineWorkbook, wanted: list[str | int]) -> list[str]:
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    if not wanted:
        return visible
    names = {name.strip().casefold() for name in wanted if isinstance(name, str)}
    by_number = [name for number, name in enumerate(visible, 1) if number in wanted]
    if chosen := [sheet.name for sheet in sheets if sheet.name.strip().casefold() in names or sheet.name in by_number]:
        return chosen
    missing, present = " or ".join(map(repr, wanted)), ", ".join(map(repr, visible[:20]))
    raise Refusal(f"The workbook has no sheet {missing}. It has {present}.", "sheet")


def _send_sheet(sheet: CalamineSheet, markup: Markup, mixed: set[int]) -> None:
    if sheet.start is None:
        return
    top, left = sheet.start
    # A column of formulas with no results lies outside the cells that calamine sees.
    width = max([sheet.width, *(column + 1 - left for cells in markup.unreadable.values() for column in cells)])
    merged_down: dict[int, list[tuple[int, int]]] = {}
    with suppress(Exception):
        markup.merged += sheet.merged_cell_ranges
    for (first_row, column), (last_row, _) in markup.merged:
        if last_row > first_row and 0 <= column - left < width:
            merged_down.setdefault(first_row, []).append((column - left, last_row))

    priced = mixed & markup.currencies.keys()
    formatted = [column for column in markup.masked | priced if 0 <= column - left < width]
    fractions = {column - left for column in priced}  # their numbers become text here, with a point
    reaching_down: list[tuple[int, int, Any]] = []
    rows: Iterator[list[Any]] = islice(sheet.iter_rows(preserve_errors=True), top, None)
    number = top
    while chunk := list(islice(rows, _CELLS_IN_A_REPLY // width + 1)):
        for row in chunk if merged_down or markup.unreadable or formatted else ():
            row += [""] * (width - len(row))
            for column in formatted:
                row[column - left] = _as_shown(row, column - left, markup.format_at(number, column), column in priced)
            for column, text in markup.unreadable.get(number, {}).items():
                row[max(0, column - left)] = text
            reaching_down = [merge for merge in reaching_down if merge[1] >= number]
            reaching_down += [(at, last, row[at]) for at, last in merged_down.get(number, ())]
            for at, _, value in reaching_down:
                row[at] = value if row[at] == "" else row[at]
            number += 1
        columns = list(zip(*chunk, strict=True))
        fractions.update(at for at, cells in enumerate(columns) if at not in fractions and _has_fraction(cells))
        _send_cells([[_AS_TEXT[type(cell)](cell) for cell in cells] for cells in columns])
    _reply("sheet", sheet.name, top + 1, list(fractions), _first_currencies(sheet, markup))


def _first_currencies(sheet: CalamineSheet, markup: Markup) -> dict[tuple[int, int], str]:
    """Those that the numbers of the first rows are shown in, by line and by place in the row."""
    if sheet.start is None or not markup.currencies:
        return {}
    top, left = sheet.start
    rows: Iterator[list[Any]] = islice(sheet.iter_rows(preserve_errors=True), top, FIRST_ROWS)
    return {
        (number + 1, column - left): currency
        for number, row in enumerate(rows, top)
        for column, value in enumerate(row, left)
        if column in markup.currencies and _is_number(value)
        if (currency := markup.format_at(number, column).currency)
    }


def _send_cells(columns: list[list[str]]) -> None:
    height = len(columns[0])
    if height > 1 and sum(sum(map(len, cells)) for cells in columns) > _TEXT_IN_A_REPLY:
        _send_cells([cells[: height // 2] for cells in columns])
        _send_cells([cells[height // 2 :] for cells in columns])
    else:
        _reply("cells", columns)


def _as_shown(row: list[Any], at: int, shown: NumberFormat, needs_currency: bool) -> Any:
    value = row[at]
    if not _is_number(value):
        return value
    if shown.mask and value % 1 == 0:
        return padded(int(value), shown.mask)
    if needs_currency and shown.currency and not names_currency(row, shown.currency):
        return with_currency(_number(value), shown.currency)
    return value


def _is_number(value: object) -> bool:
    return type(value) in (int, float)


def _has_fraction(cells: Sequence[Any]) -> bool:
    return float in set(map(type, cells)) and any(type(cell) is float and cell % 1 for cell in cells)


def _number(value: float) -> str:
    """The 15 digits that a spreadsheet shows, which leaves out binary noise."""
    text = f"{value:.15g}"
    if "e" not in text:
        return text
    if value % 1 == 0 and abs(value) <= 2**53:
        return str(int(value))
    return f"{Decimal(text):f}" if 1e-9 <= abs(value) < 1e21 else text


def _duration(value: timedelta) -> str:
    sign, value = "-" * (value < timedelta()), abs(value)
    minutes, seconds = divmod(value // timedelta(seconds=1), 60)
    return f"{sign}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}" + f".{value.microseconds:06}" * bool(
        value.microseconds
    )


_AS_TEXT: dict[type, Callable[[Any], str]] = {
    str: str,
    int: str,
    float: _number,
    bool: {True: "TRUE", False: "FALSE"}.__getitem__,
    date: date.isoformat,
    time: time.isoformat,
    datetime: str,
    timedelta: _duration,
    CellError: lambda error: error.value,
}


def _reply(*message: object) -> None:
    data = marshal.dumps(message, 2)  # type: ignore[arg-type]
    sys.stdout.buffer.write(len(data).to_bytes(8) + data)
    sys.stdout.buffer.flush()


main()
