"""Workbooks, read in a process of their own.

A 5 KB file with one far-off cell makes calamine take gigabytes or abort. In a child with a cap on
memory and time, that ends as a held file and the worker lives.
"""

from __future__ import annotations

import marshal
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from threading import Timer
from typing import IO, cast

import polars as pl

from dropload import limits
from dropload.errors import Held
from dropload.formats.grid import GridSheet
from dropload.formats.rereading import Opener, read_whole
from dropload.formats.rows import UNREADABLE

_CHILD = Path(__file__).with_name("child")


def workbook_sheets(open_file: Opener, wanted: list[str | int]) -> list[GridSheet]:
    """The visible sheets that have cells, or those that are wanted."""
    data = read_whole(open_file, limits.WORKBOOK_BYTES, "workbook")
    job = (data, wanted, UNREADABLE, limits.WORKBOOK_MEMORY, limits.WORKBOOK_CELLS, limits.COLUMNS)
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "MALLOC_ARENA_MAX": "1"}
    pipe = subprocess.PIPE
    with subprocess.Popen(
        [sys.executable, "-S", _CHILD], stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment
    ) as child:
        timer = Timer(limits.WORKBOOK_SECONDS, child.kill)
        timer.start()
        try:
            with suppress(BrokenPipeError), cast(IO[bytes], child.stdin) as requests:
                requests.write(marshal.dumps(job))
            return _receive(cast(IO[bytes], child.stdout))
        finally:
            timer.cancel()
            child.kill()


def _receive(replies: IO[bytes]) -> list[GridSheet]:
    sheets: list[GridSheet] = []
    columns: list[list[pl.Series]] = []
    while size := int.from_bytes(replies.read(8)):
        reply = replies.read(size)
        match marshal.loads(reply) if len(reply) == size else None:
            case ("cells", cells):
                columns = columns or [[] for _ in cells]
                for parts, part in zip(columns, cells, strict=True):
                    parts.append(pl.Series(part, dtype=pl.String))
            case ("sheet", name, first_line, fractions):
                sheets.append(GridSheet(name, list(map(pl.concat, columns)), first_line, frozenset(fractions)))
                columns = []
            case ("held", message, setting):
                raise Held(message, setting)
            case ("done",):
                return sheets
    raise Held(
        f"The workbook is damaged, or passes the limit of {limits.WORKBOOK_MEMORY // limits.MB:,} MB of memory or "
        f"{limits.WORKBOOK_SECONDS} seconds. One stray cell far from the table does that: delete it, or send CSV."
    )
