"""Which of a file's tables and sheets is the one to load."""

from __future__ import annotations

import re
from collections.abc import Sequence

from dropload.errors import Held, quoted
from dropload.feeds import Settings
from dropload.layout.start import SUMMARY_SHARE
from dropload.names import header_key
from dropload.reading.parts import Part

_NOTES_NAME = re.compile(
    r"\b(cover|notes?|read ?me|contents|index|info(rmation)?|about|legend|instructions?|help|glossary|"
    r"definitions?|disclaimer|meta ?data|inquiries|parameters|title|introduction)\b",
    re.IGNORECASE,
)


def choose_table(parts: Sequence[Part], settings: Settings) -> Part:
    """One of a sheet's tables."""
    if settings.table_number:
        if settings.table_number > len(parts):
            raise Held(f"table_number is {settings.table_number}, but the file has {_listed(parts)}.", "table_number")
        return parts[settings.table_number - 1]
    main = _largest(parts)
    if any(part is not main and not _is_aside(part, main) for part in parts):
        where = f"Sheet {quoted(main.sheet.name)}" if main.sheet.name else "The file"
        raise Held(f"{where} has {_listed(parts)}. Set table_number to the one to load.", "table_number")
    return main


def choose_sheets(sheets: Sequence[Sequence[Part]]) -> list[Sequence[Part]]:
    """The sheets that load together, each given as its tables."""
    mains = {_largest(parts): parts for parts in sheets}
    tables = [part for part in mains if not _is_notes(part)] or [_largest(list(mains))]
    tables = [part for part in tables if part.cells] or tables[:1]
    main = _largest(tables)
    if any(_signature(part) != _signature(main) for part in tables):
        names = ", ".join(quoted(part.sheet.name or "") for part in tables[:12])
        raise Held(f"The sheets {names} hold different tables. Set sheet to the one to load.", "sheet")
    return [
        parts
        for part, parts in mains.items()
        if part is main or (part.table.header and _signature(part) == _signature(main))
    ]


def _largest(parts: Sequence[Part]) -> Part:
    return max(parts, key=lambda part: (part.cells, len(part.places)))


def _signature(part: Part) -> list[str]:
    if not part.table.header:
        return [str(id(part))]  # nothing shows that two tables with no header are alike
    return sorted(header_key(header or "") for header in part.headers)


def _is_aside(part: Part, main: Part) -> bool:
    """Whether the table is a summary or a legend beside the main one."""
    shared = set(_signature(part)) & set(_signature(main))
    if len(shared) > len(main.places) / 2 and part.cells:
        return False  # more of the same data, under a changed header
    return part.cells <= main.cells * (SUMMARY_SHARE if part.walk.rows <= 12 else 0.1)


def _is_notes(part: Part) -> bool:
    """Whether a sheet's table is a cover or notes."""
    rows, body = part.walk.rows, part.table.body
    if _NOTES_NAME.search(part.sheet.name or "") and (rows <= 100 or not body.typed):
        return True
    if len(part.places) <= 1:
        return rows <= 40 and not (body.typed and rows > 2)
    has_figures = any(not part.tallies[f"c{at}"].words for at in body.typed if at < part.table.width)
    return (
        body.fill <= 2
        and rows <= 20
        and not (has_figures and part.table.header and (rows > 1 or len(part.table.above) == 1))
    )


def _listed(parts: Sequence[Part]) -> str:
    def described(number: int, part: Part) -> str:
        start = part.table.header[0].line if part.table.header else part.table.body_line
        return f"{number} at line {start} ({part.walk.rows:,} rows of {len(part.places)} columns)"

    listed = ", ".join(described(number, part) for number, part in enumerate(parts[:8], 1))
    return f"{len(parts)} table{'s' * (len(parts) > 1)}: {listed}"
