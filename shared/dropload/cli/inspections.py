"""Showing `inspect`."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from rich.console import Console
from rich.text import Text

from dropload.cli.terminal import COLOURS, console, printable, table
from dropload.errors import counted
from dropload.operations.inspection import Inspection
from dropload.profile import Profile, TableProfile

_DATA_ROWS, _REJECTS, _SAMPLES = 4, 5, 3  # shown of each table
_MOST_TABLES = 20
_PLACES = 8
_STYLES = {
    "header": "bold cyan",
    "data": "green",
    "reject": "red",
    "title": "yellow",
    "footer": "magenta",
    "trailer": "magenta",
    "total": "magenta",
}


@dataclass(frozen=True)
class ShownLine:
    number: int
    role: str  # header, data, reject, or why it is skipped
    text: str


def show_inspection(found: Inspection) -> None:
    out, profile = console(), found.profile
    out.print(printable(f"{profile.source.path}: {_format(profile)}"), style="bold")
    for number, part in enumerate(profile.tables[:_MOST_TABLES], 1):
        if len(profile.tables) > 1:
            called = part.member or part.name
            out.line()
            out.rule(printable(f"Table {number}{f', {called}' if called else ''} -> {part.table}"), align="left")
        _show_table(out, part)
    if more := profile.tables[_MOST_TABLES:]:
        out.print(f"… and {counted(len(more), 'table')} more, which --json shows.")
    _section(out, "Remarks", profile.remarks)
    _section(out, "SQL", [line for statement in found.statements for line in statement.split("\n")])
    _section(out, "To pin this in feeds.toml", found.feeds_entry.splitlines())
    out.line()
    status = (profile.status, COLOURS.get(profile.status, ""))
    out.print(Text.assemble(status, ": ", printable(_verdict(profile))), soft_wrap=True)


def _show_table(out: Console, part: TableProfile) -> None:
    if lines := _lines(part):
        _show_lines(out, lines)
    if part.columns:
        columns = table("#", "Header", "Column", "Type", "Nulls", "Samples", numeric=("#", "Nulls"))
        for column in part.columns:
            kind = f"decimal({column.precision},{column.scale})" if column.type == "decimal" else column.type
            distinct = list(dict.fromkeys(part.samples.get(column.name, ())))
            cells = (
                str(column.position or ""),
                column.header or "",
                column.name,
                f"{kind} {column.currency or ''}",
                f"{column.nulls:,}",
                " | ".join(sample[:30] for sample in distinct[:_SAMPLES]),
            )
            columns.add_row(*map(printable, cells))
        out.line()
        out.print(columns)
    of_columns = [f"{column.name}: {column.evidence}" for column in part.columns if column.evidence]
    _section(out, "Evidence", [*part.evidence, *of_columns])
    _section(out, "Skipped by rule", _rules(part))
    _section(out, "Rejects", [f"line {reject.line}: {reject.reason}" for reject in part.rejects.first[:10]])
    _section(out, "Drift", [str(change) for change in part.drift])


def _verdict(profile: Profile) -> str:
    if profile.status != "ready":
        return profile.message
    rows = Counter[str | None]()
    for part in profile.tables:
        rows[part.table] += part.rows_loaded
    loads = ", ".join(f"{counted(count, 'row')} into {name}" for name, count in rows.items())
    return f"Would load {loads} and reject {profile.rejects.count:,}. {profile.message}".strip()


def _format(profile: Profile) -> str:
    main = profile.tables[0]
    facts = [profile.source.format, main.dialect.encoding if main.dialect else None]
    if len(profile.tables) == 1:
        facts += [f"sheet {layout.sheet}" for layout in main.layouts if layout.sheet]
    return ", ".join(filter(None, [*facts, f"{profile.source.size:,} bytes"]))


def _lines(part: TableProfile) -> list[ShownLine]:
    """The start and the end of the table, with few of its data rows and the first rejects."""
    if not part.layouts:
        return []
    layout = part.layouts[0]
    rejects = {reject.line: reject.text for reject in islice(part.rejects, 1000) if reject.sheet == layout.sheet}

    def role(line: int) -> str:
        if line in layout.header_lines:
            return "header"
        if line in rejects:
            return "reject"
        return next((lines.reason for lines in layout.skipped if lines.first_line <= line <= lines.last_line), "data")

    texts = {**part.excerpt, **dict(islice(rejects.items(), _REJECTS))}
    lines = [ShownLine(number, role(number), texts[number]) for number in sorted(texts)]
    data = [line for line in lines if line.role == "data"]
    hidden = data[_DATA_ROWS:-1] if len(data) > _DATA_ROWS + 2 else []
    return [line for line in lines if line not in hidden and line.role != "another table"]


def _rules(part: TableProfile) -> list[str]:
    """Each with the first lines that it decided."""
    places = defaultdict[str, list[str]](list)
    for lines in (lines for layout in part.layouts[:1] for lines in layout.skipped if lines.rule):
        places[lines.rule].append("-".join(map(str, sorted({lines.first_line, lines.last_line}))))
    return [
        f"line {', '.join(own[:_PLACES])}{', …' if len(own) > _PLACES else ''}: {rule}" for rule, own in places.items()
    ]


def _show_lines(out: Console, lines: list[ShownLine]) -> None:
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


def _section(out: Console, title: str, lines: Sequence[str]) -> None:
    if lines:
        out.line()
        out.print(title, style="bold")
        out.print("\n".join(f"  {printable(line)}".rstrip() for line in lines), soft_wrap=True)
