"""Showing loads as they happen."""

from __future__ import annotations

import json
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import click

from dropload.cli.terminal import COLOURS, console, counted, printable
from dropload.loads import TEACHABLE
from dropload.operations.cleaning import Cleaned
from dropload.operations.folders import final, load_all, watch
from dropload.operations.places import Places
from dropload.outcomes import Outcome


def load_once(places: Places, paths: Sequence[str], recursive: bool, force: bool, as_json: bool) -> int:
    """Returns the exit code."""

    def shown_at_once(outcomes: Iterator[Outcome]) -> Iterator[Outcome]:
        for outcome in outcomes:
            if outcome.setting not in TEACHABLE:  # a later file may settle those
                show_outcome(outcome, as_json)
            yield outcome

    with _progress(places):
        outcomes = final(shown_at_once(load_all(places, paths, recursive, force)))
    for outcome in outcomes:
        if outcome.setting in TEACHABLE:
            show_outcome(outcome, as_json)
    if not as_json:
        click.echo(printable(_summary(outcomes, places)))
    return int(any(outcome.needs_a_person for outcome in outcomes))


def keep_watch(places: Places, paths: Sequence[str], recursive: bool, seconds: float, as_json: bool) -> None:
    click.echo("Watching. Ctrl-C stops.", err=True)
    with suppress(KeyboardInterrupt):
        for outcomes in watch(places, paths, recursive, seconds):
            for outcome in outcomes:
                show_outcome(outcome, as_json)


def show_cleaned(tables: Sequence[Cleaned], remarks: Sequence[str]) -> None:
    for cleaned in tables:
        rows, rejects = counted(cleaned.table.rows_loaded, "row"), cleaned.table.rejects
        click.echo(printable(f"Wrote {rows} to {cleaned.output}, {rejects.count:,} rejected."))
        notes = [f"line {reject.line}: {reject.reason}: {reject.text[:200]}" for reject in rejects.first[:5]]
        if rejects.count:
            notes.append(f"All rejects are in {cleaned.output}.rejects.jsonl.")
        if cleaned.neutralised:
            cells = counted(cleaned.neutralised, "cell")
            notes.append(f"{cells} neutralised with a leading ', so that no spreadsheet runs a formula")
        for note in notes:
            click.echo(f"  {printable(note)}")
    for remark in remarks:
        click.echo(printable(remark))


def show_outcome(outcome: Outcome, as_json: bool = False) -> None:
    if as_json:
        print(json.dumps(outcome.to_dict()), flush=True)
        return
    line = click.style(f"{outcome.status:<9}", fg=COLOURS.get(outcome.status)) + f" {printable(outcome.path)}"
    if outcome.status == "loaded":
        line += printable(f" -> {'; '.join(_tables_told(outcome))}")
    if outcome.message and outcome.status in ("duplicate", "ignored"):
        line += f": {printable(outcome.message)}"
    elif outcome.message:
        line += f"\n{'':<9} {printable(outcome.message)}"
    click.echo(line, file=sys.stdout)


def _tables_told(outcome: Outcome) -> Iterator[str]:
    """An archive may have many loads into one table."""
    loaded = [load for load in outcome.tables if load.status == "loaded"]
    for table in dict.fromkeys(load.table for load in loaded):
        loads = [load for load in loaded if load.table == table]
        rows, rejected = sum(load.rows_loaded for load in loads), sum(load.rows_rejected for load in loads)
        rejects = f", {rejected:,} rejected" if rejected else ""
        ids = f"load {loads[0].load_id}" if len(loads) == 1 else f"{len(loads)} loads from {loads[0].load_id}"
        yield f"{table}: {counted(rows, 'row')}{rejects} ({ids})"


def _summary(outcomes: list[Outcome], places: Places) -> str:
    statuses = Counter(outcome.status for outcome in outcomes)
    loaded = [outcome for outcome in outcomes if outcome.status == "loaded"]
    files = ", ".join(f"{count:,} {status}" for status, count in statuses.most_common())
    good, bad = sum(outcome.rows_loaded for outcome in loaded), sum(outcome.rows_rejected for outcome in loaded)
    rows = f"{counted(good, 'row')} loaded, {bad:,} rejected"
    advice = " `dropload status` gives the next steps." * any(outcome.needs_a_person for outcome in outcomes)
    return f"{counted(len(outcomes), 'file')}{': ' * bool(files)}{files}. {rows}.{advice}"


@contextmanager
def _progress(places: Places) -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    from rich import progress

    columns = (
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
    )
    with progress.Progress(
        *columns,
        progress.TimeElapsedColumn(),
        console=console(stderr=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        task = bar.add_task("", total=None)

        def on_rows(path: str, done: int, total: int) -> None:
            bar.update(
                task,
                description=printable(f"{'loading' if total else 'profiling'} {path}"),
                completed=done,
                total=total + 1,
            )

        places.on_rows = on_rows
        yield
