"""Showing what a rebuild changes."""

from __future__ import annotations

from collections.abc import Iterator

import click

from dropload.cli.terminal import printable
from dropload.errors import counted
from dropload.operations.rebuilding import Difference, Rebuilt
from dropload.tables.resetting import TableState


def show_rebuilt(rebuilt: Rebuilt) -> None:
    click.echo(f"From {counted(rebuilt.files, 'file')}, with today's settings:")
    for difference in rebuilt.differences:
        click.echo(printable(f"{difference.table}: {_size(difference.before)} -> {_size(difference.after)}"))
        for change in _changed_columns(difference):
            click.echo(f"  {printable(change)}")
    for note in rebuilt.notes:
        click.echo(printable(note))


def _size(state: TableState | None) -> str:
    return f"{counted(state.rows, 'row')}, {counted(len(state.columns), 'column')}" if state else "no table"


def _changed_columns(difference: Difference) -> Iterator[str]:
    if difference.before is None or difference.after is None:
        return
    before, after = difference.before.columns, difference.after.columns
    for name in before | after:
        if before.get(name) != after.get(name):
            yield f"{name}: {before.get(name, 'no column')} -> {after.get(name, 'no column')}"
