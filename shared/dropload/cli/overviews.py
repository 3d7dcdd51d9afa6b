"""Showing `status` and `check`."""

from __future__ import annotations

from collections.abc import Iterable

import click

from dropload.cli.terminal import COLOURS, console, counted, printable, table
from dropload.operations.checks import Finding
from dropload.operations.overview import Overview, next_step, step_to_mend


def show_overview(state: Overview) -> None:
    if not state.feeds:
        click.echo("Nothing is loaded yet.")
        return
    for wrong in state.misread:
        load = wrong.load
        click.echo(
            click.style("WRONG  ", fg="red") + printable(f"{load.delivery.path} (load {load.id}, feed {load.feed})")
        )
        click.echo(f"{'':<7}{printable(wrong.message)}\n{'':<7}Next: {printable(step_to_mend(wrong))}\n")
    behind = {asked.first.id: len(asked.waiting) - 1 for asked in state.questions}
    shown_with_another = {load.id for asked in state.questions for load in asked.waiting[1:]}
    for entry in (load for load in state.unsettled + state.notable if load.id not in shown_with_another):
        click.echo(
            click.style(f"{entry.status:<7}", fg=COLOURS[entry.status])
            + printable(f"{entry.delivery.path} (load {entry.id}, feed {entry.feed})")
        )
        if entry.status == "loaded":
            notes = [counted(entry.rows_rejected, "row") + " rejected"] * bool(entry.rows_rejected) + [
                f"drift: {d}" for d in entry.drift
            ]
        else:
            more = behind.get(entry.id, 0)
            notes = [entry.message] + [f"Held for the same cause: {counted(more, 'more file')}."] * bool(more)
        for note in notes + [f"Next: {step}" for step in [next_step(entry)] if step]:
            click.echo(f"{'':<7}{printable(note)}")
        click.echo()
    feeds = table("Feed", "Table", "Files", "Rows", "Last delivery (UTC)", "State", numeric=("Files", "Rows"))
    for feed in state.feeds:
        last = f"{feed.last_delivery:%Y-%m-%d %H:%M}" if feed.last_delivery else "never"
        counts = {"held": feed.held, "misread": sum(wrong.load.feed == feed.feed for wrong in state.misread)}
        worries = ", ".join([f"{count} {what}" for what, count in counts.items() if count] + ["late"] * feed.late)
        cells = (
            printable(feed.feed),
            printable(feed.table),
            f"{feed.files:,}",
            f"{feed.rows:,}",
            last,
            worries or "ok",
        )
        feeds.add_row(*cells, style="red" if worries else None)
    console().print(feeds)


def show_findings(findings: Iterable[Finding]) -> bool:
    """Returns whether all is well."""
    all_ok = True
    for finding in findings:
        all_ok &= finding.ok
        verdict = click.style("ok    ", fg="green") if finding.ok else click.style("FAILED", fg="red")
        click.echo(f"{verdict} {finding.subject:<12}{printable(finding.detail)}")
        if finding.remedy:
            click.echo(f"{'':<19}{finding.remedy}")
    return all_ok
