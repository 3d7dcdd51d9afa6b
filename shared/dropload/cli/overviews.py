"""Showing `status` and `check`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import click

from dropload.cli.terminal import COLOURS, console, printable, table
from dropload.errors import counted
from dropload.operations.checks import Finding
from dropload.operations.grouping import Group, by_news
from dropload.operations.mending import Misread
from dropload.operations.overview import FeedState, Overview, next_step, step_for_all, step_to_mend

_MOST_LISTED = 5  # lines of one kind for a feed


def show_overview(state: Overview) -> None:
    if not state.feeds:
        click.echo("Nothing is loaded yet.")
        return
    for feed in state.feeds:
        _show_misread([wrong for wrong in state.misread if wrong.load.feed == feed.feed])
        for dropped in feed.dropped:
            _paragraph("WRONG", "red", f"feed {feed.feed}", [dropped.message, f"Next: {dropped.next_step}"])
    for group in state.causes:
        _show_cause(group)
    for feed in state.feeds:
        _show_stopped(feed)
    for group in by_news(state.notable):
        _show_news(group)
    for feed in state.feeds:
        _show_left_out(feed)
    _show_feeds(state.feeds)


def _show_misread(misread: Sequence[Misread]) -> None:
    if misread:
        first, more = misread[0], len(misread) - 1
        others = [f"Misread too: {counted(more, 'more file')}."] if more else []
        heading = _file_told(Group([first.load]))
        _paragraph("WRONG", "red", heading, [first.message, *others, f"Next: {step_to_mend(first)}"])


def _show_cause(group: Group) -> None:
    first, lines = group.first, [group.first.message]
    if more := len(group.loads) - 1:
        last = group.loads[-1].delivery.path
        lines.append(f"{first.status.title()} for the same cause: {counted(more, 'more file')}, up to {last}.")
    _paragraph(first.status, COLOURS[first.status], _file_told(group), [*lines, f"Next: {step_for_all(group)}"])


def _show_stopped(feed: FeedState) -> None:
    lines = [
        f"{one.name}: nothing after {one.last_date} ({one.last.delivery.path}); {counted(one.missed, 'date')} missed."
        for one in feed.stopped
    ]
    if lines:
        heading = f"{len(lines):,} of the {len(feed.partitions):,} partitions of feed {feed.feed}"
        _paragraph("stopped", "red", heading, [*_first(lines), "Next: Ask the vendor for the missing files."])


def _show_news(group: Group) -> None:
    first, more = group.first, len(group.loads) - 1
    lines = [f"{counted(first.rows_rejected, 'row')} rejected"] if first.rows_rejected else []
    lines += [f"drift: {change}" for change in first.drift]
    if more:
        rejected = sum(load.rows_rejected for load in group.loads[1:])
        rejects = f", with {counted(rejected, 'row')} rejected" if rejected else ""
        lines.append(f"Likewise {counted(more, 'earlier file')}{rejects}.")
    if step := next_step(first):
        lines.append(f"Next: {step}")
    _paragraph(first.status, COLOURS[first.status], _file_told(group), lines)


def _show_left_out(feed: FeedState) -> None:
    lines = []
    for one in feed.left_out:
        more = f" and {counted(one.files - 1, 'earlier file')}" if one.files > 1 else ""
        lines.append(f"{one.remark} ({one.path}{more})")
    if lines:
        _paragraph("note", "yellow", f"on the files of feed {feed.feed}", _first(lines))


def _show_feeds(states: Sequence[FeedState]) -> None:
    feeds = table("Feed", "Table", "Mode", "Files", "Rows", "Last delivery (UTC)", "State", numeric=("Files", "Rows"))
    for feed in states:
        count = f" ({len(feed.partitions):,})" if feed.partitions else ""
        cells = (
            feed.feed,
            feed.table,
            f"{feed.policy}{count}" if feed.policy else "",
            f"{feed.files:,}",
            f"{feed.rows:,}",
            f"{feed.last_delivery:%Y-%m-%d %H:%M}" if feed.last_delivery else "never",
            ", ".join(feed.worries) or "ok",
        )
        feeds.add_row(*map(printable, cells), style="red" if feed.worries else None)
    console().print(feeds)


def _file_told(group: Group) -> str:
    return f"{group.first.delivery.path} (load {group.first.id}, feed {group.first.feed})"


def _first(lines: Sequence[str]) -> list[str]:
    more = len(lines) - _MOST_LISTED
    return [*lines[:_MOST_LISTED], *([f"And {more:,} more, which `--json` lists."] if more > 0 else [])]


def _paragraph(label: str, colour: str, heading: str, lines: Iterable[str]) -> None:
    click.echo(f"{click.style(f'{label:<6}', fg=colour)} {printable(heading)}")
    click.echo("".join(f"{'':<7}{printable(line)}\n" for line in lines))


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
