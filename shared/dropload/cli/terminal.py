"""Showing text that came from files, which must not steer the terminal."""

from __future__ import annotations

import json
import logging
import re
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from rich.console import Console
    from rich.table import Table

COLOURS = {"loaded": "green", "ready": "green", "held": "red", "failed": "red"}

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: repr(found[0])[1:-1], text)


def console(stderr: bool = False) -> Console:
    from rich.console import Console

    plain = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not plain.is_terminal:
        plain.width = max(plain.width, 160)
    return plain


def table(*headers: str, numeric: tuple[str, ...] = ()) -> Table:
    from rich.table import Column, Table

    columns = (Column(header, justify="right" if header in numeric else "left", overflow="fold") for header in headers)
    return Table(*columns, box=None, pad_edge=False, header_style="bold")


def show_log(verbose: bool) -> None:
    """Waits between tries are always shown, so that a slow run explains itself."""
    logger = logging.getLogger("dropload")
    logger.handlers = [_Stderr(verbose)]


class _Stderr(logging.Handler):
    def __init__(self, verbose: bool) -> None:
        super().__init__()
        self._verbose = verbose

    def emit(self, record: logging.LogRecord) -> None:
        if self._verbose:
            click.echo(self.format(record), err=True)
        elif (
            record.levelno == logging.WARNING
            and (event := json.loads(record.getMessage()))["event"] == "dropload.retry"
        ):
            click.echo(printable(f"{event['error']} Trying again in {event['wait']:g} s."), err=True)
