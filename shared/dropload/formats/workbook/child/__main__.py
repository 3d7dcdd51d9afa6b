"""The child process: a job on stdin, cells as text on stdout. It imports nothing of dropload, to start fast."""

from __future__ import annotations

import io
import marshal
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import islice
from typing import Any

from markup import Markup, is_encrypted, markup_reader  # type: ignore[import-not-found]
from python_calamine import CalamineSheet, CalamineWorkbook, CellError, PasswordError, SheetTypeEnum, SheetVisibleEnum

_CELLS_IN_A_REPLY = 100_000


class Refusal(Exception):
    pass


def main() -> None:
    data, wanted, unreadable, memory, most_cells, most_columns = marshal.loads(sys.stdin.buffer.read())
    with suppress(ImportError, ValueError, OSError):  # Windows and macOS have no such cap
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        read_markup = markup_reader(data, unreadable)
        with ThreadPoolExecutor(1) as thread:
            for name in _sheet_names(workbook, wanted):
                markup = thread.submit(read_markup, name)
                sheet = workbook.get_sheet_by_name(name, load_merged_cells=b"opendocument" not in data[:100])
                most_cells -= sheet.height * sheet.width
                if most_cells < 0 or sheet.width > most_columns:
                    raise Refusal(
                        f"Sheet {name!r} spans {sheet.height:,} rows and {sheet.width:,} columns, which takes the "
                        "workbook past the limit. Delete stray cells far from the table, or send CSV.",
                        None,
                    )
                _send_sheet(sheet, markup.result())
        _reply("done")
    except Refusal as refusal:
        _reply("held", *refusal.args)
    except MemoryError:
        raise
    except Exception as error:
        if isinstance(error, PasswordError) or is_encrypted(data):
            return _reply("held", "The workbook is encrypted with a password. Have it sent without one.", None)
        if "limit exceeded" in str(error):
            return _reply(
                "held", "A sheet spans more cells than the limit. Delete stray cells far from the table.", None
            )
        _reply("held", f"This Office file is damaged, or is no workbook: {str(error)[:200]!r}.", None)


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


def _send_sheet(sheet: CalamineSheet, markup: Markup) -> None:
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

    fractions: set[int] = set()
    reaching_down: list[tuple[int, int, Any]] = []
    rows: Iterator[list[Any]] = islice(sheet.iter_rows(preserve_errors=True), top, None)
    number = top
    while chunk := list(islice(rows, _CELLS_IN_A_REPLY // width + 1)):
        for row in chunk if merged_down or markup.unreadable or markup.padded else ():
            row += [""] * (width - len(row))
            _apply(markup, number, left, row)
            reaching_down = [merge for merge in reaching_down if merge[1] >= number]
            reaching_down += [(at, last, row[at]) for at, last in merged_down.get(number, ())]
            for at, _, value in reaching_down:
                row[at] = value if row[at] == "" else row[at]
            number += 1
        columns = list(zip(*chunk, strict=True))
        fractions.update(at for at, cells in enumerate(columns) if at not in fractions and _has_fraction(cells))
        _reply("cells", [[_AS_TEXT[type(cell)](cell) for cell in cells] for cells in columns])
    _reply("sheet", sheet.name, top + 1, list(fractions))


def _apply(markup: Markup, number: int, left: int, row: list[Any]) -> None:
    for column, digits in markup.padded.get(number, {}).items():
        if 0 <= column - left < len(row) and type(value := row[column - left]) in (int, float) and value % 1 == 0:
            row[column - left] = _as_shown(int(value), digits)
    for column, text in markup.unreadable.get(number, {}).items():
        row[max(0, column - left)] = text


def _as_shown(value: int, mask: str) -> str:
    """A whole number under a format such as 00000 or 000-00-0000."""
    digits = list(str(abs(value)).zfill(mask.count("0")))
    shown = [digits.pop() if place == "0" else place for place in reversed(mask)]
    return "-" * (value < 0) + "".join(digits) + "".join(reversed(shown))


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
