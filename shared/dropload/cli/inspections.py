"""Showing `inspect`."""

from __future__ import annotations

from rich.console import Console
from rich.text import Text

from dropload.cli.terminal import COLOURS, console, counted, printable, table
from dropload.operations.inspection import Inspection, Line
from dropload.profile import Profile

_STYLES = {
    "header": "bold cyan",
    "data": "green",
    "reject": "red",
    "title": "yellow",
    "footer": "magenta",
    "trailer": "magenta",
    "total": "magenta",
}


def show_inspection(found: Inspection) -> None:
    out, profile = console(), found.profile
    out.print(printable(f"{profile.source.path}: {_format(profile)}"), style="bold")
    if found.lines:
        _show_lines(out, found.lines)
    if profile.columns:
        columns = table("#", "Header", "Column", "Type", "Nulls", "Samples", numeric=("#", "Nulls"))
        for column in profile.columns:
            kind = f"decimal({column.precision},{column.scale})" if column.type == "decimal" else column.type
            samples = " | ".join(sample[:30] for sample in found.samples.get(column.name, ()))
            cells = (
                str(column.position or ""),
                column.header or "",
                column.name,
                f"{kind} {column.currency or ''}",
                f"{column.nulls:,}",
                samples,
            )
            columns.add_row(*map(printable, cells))
        out.line()
        out.print(columns)
    evidence = (
        profile.evidence
        + profile.remarks
        + [f"{column.name}: {column.evidence}" for column in profile.columns if column.evidence]
    )
    _section(out, "Evidence", evidence)
    _section(out, "Rejects", [f"line {reject.line}: {reject.reason}" for reject in profile.rejects.first[:10]])
    _section(out, "Drift", [str(change) for change in profile.drift])
    _section(out, "SQL", [line for statement in found.sql for line in statement.split("\n")])
    _section(out, "To pin this in feeds.toml", found.feeds_entry.split("\n"))
    out.line()
    would = (
        f"Would load {counted(profile.rows_loaded, 'row')} into {profile.table} and reject {profile.rejects.count:,}."
    )
    out.print(
        Text.assemble((profile.status, COLOURS.get(profile.status, "")), ": ", printable(profile.message or would)),
        soft_wrap=True,
    )


def _format(profile: Profile) -> str:
    sheets = [f"sheet {layout.sheet}" for layout in profile.layouts if layout.sheet]
    return ", ".join(
        filter(
            None,
            [
                profile.source.format,
                profile.dialect.encoding if profile.dialect else None,
                *sheets,
                f"{profile.source.size:,} bytes",
            ],
        )
    )


def _show_lines(out: Console, lines: list[Line]) -> None:
    out.line()
    digits, roles = len(str(lines[-1].number)), max(len(line.role) for line in lines)
    for before, line in zip([None, *lines], lines, strict=False):
        if before and line.number > before.number + 1 + before.text.count("\n"):
            out.print(f"{'':>{digits}}  …", style="dim")
        text = printable(line.text[:400].replace("\t", " ⇥ "))
        out.print(
            f"{line.number:>{digits}}  {line.role:<{roles}}  {text}",
            style=_STYLES.get(line.role, "dim"),
            no_wrap=True,
            overflow="ellipsis",
        )


def _section(out: Console, title: str, lines: list[str]) -> None:
    if lines:
        out.line()
        out.print(title, style="bold")
        out.print("\n".join(f"  {printable(line)}".rstrip() for line in lines), soft_wrap=True)
