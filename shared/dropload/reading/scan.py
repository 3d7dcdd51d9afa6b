"""The first pass over a file: everything that can be known about it without its feed's history."""

from __future__ import annotations

import math
from collections.abc import Generator, Sequence
from dataclasses import dataclass

import polars as pl

from dropload import limits
from dropload.columns.clues import Clues
from dropload.columns.tally import without
from dropload.errors import Held
from dropload.feeds import Settings
from dropload.formats import open_sheets
from dropload.formats.content import Content
from dropload.formats.rows import TEXT
from dropload.layout.walk import SECTION
from dropload.names import header_key
from dropload.profile import Layout, Profile
from dropload.reading.choice import choose_sheets, choose_table
from dropload.reading.fields import Field, fields_of
from dropload.reading.parts import Part, parts_of
from dropload.rejects import Rejects

SHEET = "_sheet"


@dataclass(frozen=True)
class Scan:
    parts: list[Part]  # one for each sheet that loads
    fields: list[Field]
    rejects: Rejects
    settings: Settings
    path: str

    @property
    def rows(self) -> int:
        return sum(part.walk.rows for part in self.parts)

    @property
    def has_header(self) -> bool:
        return bool(self.parts[0].table.header)

    def clues(self, feed_orders: Sequence[str] = (), feed_marks: Sequence[str] = ()) -> Clues:
        first = self.parts[0]
        titles = [self.path, *(row.text[:300] for row in first.table.above[:50] if row.filled)]
        delimiter = first.sheet.dialect.delimiter if first.sheet.dialect else None
        tallies = [field.question.tally for field in self.fields if field.source]
        return Clues(tallies, titles, delimiter, frozenset(feed_orders), frozenset(feed_marks))

    def frames(self) -> Generator[pl.DataFrame]:
        """The data rows as text, with every sheet's columns under the first one's names."""
        for part in self.parts:
            sources = _sources(part, self.parts[0])
            for frame in part.frames():
                if len(self.parts) > 1:
                    section = pl.col(SECTION) if SECTION in frame.columns else pl.lit(None, pl.String)
                    columns = [pl.col(own).alias(first) for first, own in sources.items()]
                    frame = frame.select(
                        pl.col("^_(last_)?line$"),
                        TEXT,
                        *columns,
                        section.alias(SECTION),
                        pl.lit(part.sheet.name).alias(SHEET),
                    )
                yield without(self.settings.null_values, frame, list(sources)) if self.settings.null_values else frame


def scan(content: Content, settings: Settings, profile: Profile, keep_all: bool = False) -> Scan:
    """Fills in the profile as it goes, so that a held file's shows how far it got."""
    profile.source.format, sheets = open_sheets(content.open, settings, keep_all)
    keep_bytes = math.inf if keep_all else 5 * limits.KEPT_BYTES * content.is_small / max(len(sheets), 1)
    found = []
    for sheet in sheets:
        profile.dialect, profile.evidence = sheet.dialect, list(sheet.evidence)
        found.append(list(parts_of(sheet, settings, keep_bytes)))
        profile.dialect = sheet.dialect
    if not any(found):
        raise Held("The file is empty: it has no header and no rows.")
    chosen = {choose_table(tables, settings): tables for tables in choose_sheets(list(filter(None, found)))}
    parts = list(chosen)
    first = parts[0]
    profile.layouts = [_layout(part, tables) for part, tables in chosen.items()]
    profile.evidence += [*first.table.evidence, *(line for part in parts for line in part.walk.evidence)]

    rejects = first.walk.rejects
    for part in parts[1:]:
        for reject in part.walk.rejects:
            rejects.add(reject)
        for name, own in _sources(part, first).items():
            first.tallies[name].absorb(part.tallies[own])
        if SECTION in part.tallies:
            first.tallies.setdefault(SECTION, part.tallies[SECTION]).absorb(part.tallies[SECTION])
    profile.rejects = rejects
    for part in parts:
        if part.walk.incomplete and settings.check_complete:
            raise part.walk.incomplete
    fields = fields_of(first.headers, [f"c{at}" for at in first.places], first.tallies, settings)
    if not any(field.source for field in fields):
        raise Held("The file has no column to load.")
    left_out = [part for tables in found for part in tables if part not in chosen and part.cells]
    profile.remarks = [] if settings.table_number else [_remark(part) for part in left_out[:5]]
    return Scan(parts, fields, rejects, settings, profile.source.path)


def _sources(part: Part, first: Part) -> dict[str, str]:
    """The first sheet's columns, each with the column of this sheet that has its header."""

    def by_header(sheet: Part) -> list[str]:
        return [f"c{at}" for at in sorted(sheet.places, key=lambda at: header_key(sheet.table.headers[at] or ""))]

    return dict(zip(by_header(first), by_header(part), strict=True))


def _layout(part: Part, tables: Sequence[Part]) -> Layout:
    walk, table = part.walk, part.table
    start = table.above[0].line if table.above else table.body_line
    before = "another table" if part is not tables[0] else "title" if part.settings.skip_lines else "empty"
    walk.skips.add(1, start - 1, before)
    walk.skips.add(
        walk.last_line + 1,
        max(tables[-1].walk.last_line, tables[-1].footer.stop - 1) * (part is not tables[-1]),
        "another table",
    )
    header_lines = [line for row in table.header for line in range(row.line, row.last_line + 1)]
    return Layout(
        part.sheet.name,
        header_lines,
        walk.first_data_line,
        walk.last_data_line,
        walk.skips.ranges(),
        dict(walk.skips.counts),
    )


def _remark(part: Part) -> str:
    where = f"sheet {part.sheet.name!r}, " * bool(part.sheet.name)
    return f"left out as a summary or notes: {part.walk.rows:,} rows at {where}line {part.table.body_line}"
