"""Showing loads as they happen."""

from __future__ import annotations

import json
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import click

from dropload.cli.terminal import COLOURS, console, printable
from dropload.errors import counted
from dropload.loads import Counts
from dropload.operations.cleaning import Cleaned
from dropload.operations.final_outcomes import FinalOutcomes
from dropload.operations.folders import load_all, watch
from dropload.operations.places import Places
from dropload.outcomes import Outcome

_MOST_NAMED = 3  # of the files that ended alike
_COUNTS = re.compile(r"(?P<counts>[a-z ]+: [\d,]+ new[\w, ]*\.) ?(?P<rest>.*)", re.DOTALL)  # as timeline/telling.py has
_ONLY_ADDED = re.compile(r"append: [\d,]+ new\.")


def load_once(places: Places, paths: Sequence[str], recursive: bool, force: bool, as_json: bool) -> int:
    """Returns the exit code."""
    finals, shown = FinalOutcomes(), set[tuple[str, str]]()
    with _progress(places):
        for outcome in filter(finals.add, load_all(places, paths, recursive, force)):
            if _is_shown_at_once(outcome, as_json):
                show_outcome(outcome, as_json)
                shown.add((outcome.address, outcome.version))
    outcomes = finals.outcomes
    _show_together([one for one in outcomes if one.needs_a_person or (one.address, one.version) not in shown], as_json)
    if not as_json:
        click.echo(printable(_summary(outcomes)))
    return int(any(outcome.needs_a_person for outcome in outcomes))


def keep_watch(places: Places, paths: Sequence[str], recursive: bool, seconds: float, as_json: bool) -> None:
    click.echo("Watching. Ctrl-C stops.", err=True)
    with suppress(KeyboardInterrupt):
        for outcomes in watch(places, paths, recursive, seconds):
            _show_together(outcomes, as_json)


def _is_shown_at_once(outcome: Outcome, as_json: bool) -> bool:
    """The others wait for the end: a later file may change them, or they share their lines."""
    if outcome.needs_a_person or outcome.load_id is None:
        return False
    return not outcome.may_be_mended if as_json else not outcome.is_replay


def _show_together(outcomes: Sequence[Outcome], as_json: bool) -> None:
    alike: dict[object, list[Outcome]] = {}
    for place, outcome in enumerate(outcomes):
        alike.setdefault(place if as_json else _likeness(outcome) or place, []).append(outcome)
    for first, *more in alike.values():
        if more and first.status == "duplicate":
            click.echo(f"{_label(first)} {len(more) + 1:,} files are loaded already.")
        elif len(more) < _MOST_NAMED:
            for outcome in (first, *more):
                show_outcome(outcome, as_json)
        else:
            show_outcome(first)
            names = ", ".join(outcome.path for outcome in more[:_MOST_NAMED]) + ", …" * (len(more) > _MOST_NAMED)
            click.echo(printable(f"{'':<9} Likewise {counted(len(more), 'more file')}: {names}"))


def _likeness(outcome: Outcome) -> tuple[str | None, ...] | None:
    """What it has in common with the outcomes that it may share its lines with."""
    if outcome.needs_a_person:
        return outcome.status, outcome.feed, outcome.cause or outcome.message
    if outcome.status == "duplicate" and outcome.is_replay:
        return (outcome.status,)
    return (outcome.status, outcome.message) if outcome.status == "ignored" else None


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
    line, message = f"{_label(outcome)} {printable(outcome.path)}", outcome.message
    if outcome.status == "loaded":
        line += printable(f" -> {'; '.join(_tables_told(outcome))}")
        if told := _COUNTS.fullmatch(message):
            line += "" if _ONLY_ADDED.fullmatch(told["counts"]) else f", {told['counts']}"
            message = told["rest"]
    if message and outcome.status in ("duplicate", "ignored"):
        line += f": {printable(message)}"
    elif message:
        line += f"\n{'':<9} {printable(message)}"
    click.echo(line, file=sys.stdout)


def _label(outcome: Outcome) -> str:
    return click.style(f"{outcome.status:<9}", fg=COLOURS.get(outcome.status))


def _tables_told(outcome: Outcome) -> Iterator[str]:
    """An archive may have many loads into one table."""
    loaded = [load for load in outcome.tables if load.status == "loaded"]
    for table in dict.fromkeys(load.table for load in loaded):
        loads = [load for load in loaded if load.table == table]
        rows, rejected = sum(load.rows_loaded for load in loads), sum(load.rows_rejected for load in loads)
        rejects = f", {rejected:,} rejected" if rejected else ""
        ids = f"load {loads[0].load_id}" if len(loads) == 1 else f"{len(loads)} loads from {loads[0].load_id}"
        yield f"{table}: {counted(rows, 'row')}{rejects} ({ids})"


def _summary(outcomes: list[Outcome]) -> str:
    statuses = Counter(outcome.status for outcome in outcomes)
    loaded = [outcome for outcome in outcomes if outcome.status == "loaded"]
    files = ", ".join(f"{count:,} {status}" for status, count in statuses.most_common())
    good, bad = sum(outcome.rows_loaded for outcome in loaded), sum(outcome.rows_rejected for outcome in loaded)
    counts = Counts(
        new=sum(outcome.rows_new for outcome in loaded),
        changed=sum(outcome.rows_changed for outcome in loaded),
        removed=sum(outcome.rows_removed for outcome in loaded),
        unchanged=sum(outcome.rows_unchanged for outcome in loaded),
    )
    effect = "" if counts == Counts(new=counts.new) else f" ({counts})"
    rows = f"{counted(good, 'row')} loaded{effect}, {bad:,} rejected"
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
