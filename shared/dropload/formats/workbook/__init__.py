"""Workbooks, read in a process of their own.

A 5 KB file with one far-off cell makes calamine take gigabytes or abort. In a child with a cap on
memory and time, that ends as a held file and the worker lives.
"""

from __future__ import annotations

import marshal
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from threading import Timer
from typing import IO, cast

import polars as pl

from dropload import limits
from dropload.errors import Held, Transient
from dropload.formats.grid import GridSheet
from dropload.formats.rereading import Opener, read_whole
from dropload.formats.rows import UNREADABLE, CellCurrencies

_CHILD = Path(__file__).with_name("child")
_BYTES_AROUND_A_CELL = 5  # in a reply
_OUT_OF_MEMORY = (-6, -9)  # it aborted at its cap, or the system killed it

_Sheet = tuple[str, list[pl.Series], int, frozenset[int], CellCurrencies]  # what a `GridSheet` is made of


def workbook_sheets(open_file: Opener, wanted: list[str | int]) -> list[GridSheet]:
    """The visible sheets that have cells, or those that are wanted."""
    # A grid copies its cells, so that waits until the child has given its memory back.
    sheets = _read_in_child(open_file, wanted)[::-1]
    return [GridSheet(*sheets.pop()) for _ in range(len(sheets))]


def _read_in_child(open_file: Opener, wanted: list[str | int]) -> list[_Sheet]:
    with _start_child() as child:
        timer = Timer(limits.WORKBOOK_SECONDS, child.kill)
        try:
            _send_job(cast(IO[bytes], child.stdin), open_file, wanted)
            deadline = time.monotonic() + limits.WORKBOOK_SECONDS
            timer.start()
            replies = _replies(cast(IO[bytes], child.stdout))
            has_started = next(replies, None) is not None
            if (sheets := _receive(replies)) is not None:
                return sheets
            raise _why_it_ended(child.wait(), has_started, is_late=time.monotonic() >= deadline)
        finally:
            timer.cancel()
            child.kill()


def _start_child() -> subprocess.Popen[bytes]:
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "MALLOC_ARENA_MAX": "1"}
    command, pipe = [sys.executable, "-S", str(_CHILD)], subprocess.PIPE
    try:
        return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment)
    except OSError as error:
        raise _could_not_start(str(error)) from error


def _send_job(requests: IO[bytes], open_file: Opener, wanted: list[str | int]) -> None:
    data = read_whole(open_file, limits.WORKBOOK_BYTES, "workbook")
    job = (data, wanted, UNREADABLE, limits.WORKBOOK_MEMORY, limits.WORKBOOK_CELLS, limits.COLUMNS)
    with suppress(BrokenPipeError), requests:
        requests.write(marshal.dumps(job))


def _replies(stream: IO[bytes]) -> Iterator[bytes]:
    while size := int.from_bytes(stream.read(8)):
        if len(reply := stream.read(size)) == size:
            yield reply


def _receive(replies: Iterator[bytes]) -> list[_Sheet] | None:
    """None if the child ends before it is done."""
    sheets: list[_Sheet] = []
    columns: list[list[pl.Series]] = []
    text_bytes = 0
    for reply in replies:
        match marshal.loads(reply):
            case ("cells", cells):
                text_bytes += len(reply) - _BYTES_AROUND_A_CELL * sum(map(len, cells))
                _check_text(text_bytes)
                columns = columns or [[] for _ in cells]
                for parts, part in zip(columns, cells, strict=True):
                    parts.append(pl.Series(part, dtype=pl.String))
            case ("sheet", name, first_line, fractions, currencies):
                sheets.append((name, list(map(pl.concat, columns)), first_line, frozenset(fractions), currencies))
                columns = []
            case ("held", message, setting):
                raise Held(message, setting)
            case ("done",):
                return sheets
    return None


def _check_text(size: int) -> None:
    """A workbook stores a repeated text once, so a small file can have gigabytes of it."""
    if size > limits.WORKBOOK_TEXT:
        raise Held(
            f"The workbook's cells have more text than the limit of {limits.WORKBOOK_TEXT // limits.MB} MB. "
            "Pick fewer sheets, or send CSV."
        )


def _why_it_ended(exit_code: int, has_started: bool, is_late: bool) -> Exception:
    if is_late:
        return Held(f"Reading the workbook passes the limit of {limits.WORKBOOK_SECONDS} seconds. Send it as CSV.")
    if not has_started:
        return _could_not_start(f"exit code {exit_code}")
    if exit_code in _OUT_OF_MEMORY:
        return Held(
            f"Reading the workbook passes the limit of {limits.WORKBOOK_MEMORY // limits.MB:,} MB of memory. A sheet "
            "of over 8 million cells can do that, or one stray cell far from the table: delete it, or send CSV."
        )
    return Held("The workbook is damaged. Have it sent again.")


def _could_not_start(why: str) -> Transient:
    """It is no fault of the file's, so the file is not held."""
    return Transient(
        f"The process that reads workbooks could not start ({why}). "
        f"It needs free memory, and python-calamine installed for {sys.executable}."
    )
