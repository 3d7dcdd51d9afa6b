"""The first pass over a sheet: each table in it, with its rows' roles and its columns' tallies."""

from __future__ import annotations

from collections import deque
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property

import polars as pl

from dropload import limits
from dropload.ahead import ahead
from dropload.columns.tally import Tally, count_frame
from dropload.errors import Held
from dropload.feeds import Settings
from dropload.formats.rows import LINE, Block, Sheet, cell_names
from dropload.layout.sums import Summing
from dropload.layout.table import Table, find_table
from dropload.layout.walk import SECTION, Walk

_HOPELESS_REJECTS = 50_000


@dataclass(eq=False)
class Part:
    """One table of one sheet."""

    sheet: Sheet
    table: Table
    settings: Settings
    first_line: int
    footer: range  # lines that the settings declare to be the footer
    walk: Walk
    tallies: dict[str, Tally]
    kept: list[pl.DataFrame] | None = field(default=None, repr=False)

    @cached_property
    def places(self) -> list[int]:
        """The columns that count: not margins, and not what a trailing delimiter leaves."""
        table = self.table
        used = [at for at in range(table.width) if table.headers[at] or self.tallies[f"c{at}"].cells]
        if table.header or not used:
            return used
        return list(range(max(used[-1] + 1, table.width - 1)))  # with no names, an empty column keeps its place

    @property
    def headers(self) -> list[str | None]:
        return [self.table.headers[at] for at in self.places]

    @property
    def cells(self) -> int:
        return (self.walk.rows + self.walk.rejects.count) * len(self.places)

    def frames(self) -> Generator[pl.DataFrame]:
        """The data rows again, for the second pass."""
        if self.kept is not None:
            yield from self.kept
        else:
            sums: Summing = "as they come" if self.walk.has_used_sums else "never"
            yield from ahead(Walk(self.table, self.sheet.name, self.settings, sums).frames(self.blocks()))

    def blocks(self) -> Generator[Block]:
        for block in self.sheet.blocks(self.table.body_line, self.table.width):
            if self.footer:
                others = [row for row in block.others if row.line not in self.footer]
                block = Block(block.frame.filter(pl.col(LINE) < self.footer.start), others)
            yield block


def parts_of(sheet: Sheet, settings: Settings, keep: bool) -> Iterator[Part]:
    """With `keep`, the frames stay in memory and the second pass reads nothing."""
    line: int | None = (settings.skip_lines or 0) + 1
    count = 0
    while line and (sample := sheet.sample(line)):
        table = find_table(sample, settings, is_first=not count)
        if table is None:
            line = sample[-1].last_line + 1
            continue
        if (count := count + 1) > limits.TABLES:
            raise Held(f"The file has more than {limits.TABLES} tables, or its header changes that often.")
        footer = _footer(sheet, table, settings.footer_lines or 0)
        if footer and sample[-1].line >= footer.start:
            table = find_table([row for row in sample if row.line not in footer], settings, count == 1) or table
        tallies = {
            name: Tally(
                is_text=settings.types == "text" and not settings.columns,
                stored_as_numbers=at in sheet.stored_as_numbers,
            )
            for at, name in enumerate(cell_names(table.width))
        }
        tallies |= {SECTION: Tally()} if table.has_sections else {}
        part = Part(
            sheet,
            table,
            settings,
            line,
            footer,
            Walk(table, sheet.name, settings, "when asked" if keep else "as they come"),
            tallies,
            [] if keep else None,
        )
        _first_pass(part)
        yield part
        line = part.walk.next_table_line


def _first_pass(part: Part) -> None:
    walk, settings = part.walk, part.settings

    def blocks() -> Generator[Block]:
        for block in ahead(part.blocks()):
            yield block
            if settings.max_rejects is None and walk.rejects.count > max(_HOPELESS_REJECTS, walk.rows):
                return  # the file will be held, so the rest need not be read

    with closing(blocks()) as source:
        for frame in walk.frames(source):
            count_frame(frame, part.tallies, settings.null_values)
            if part.kept is not None:
                part.kept.append(frame)
    if walk.next_table_line is None:
        walk.skips.add(part.footer.start, part.footer.stop - 1, "footer")


def _footer(sheet: Sheet, table: Table, count: int) -> range:
    """From the first of the last `count` lines that have cells, to the end."""
    filled: deque[int] = deque(maxlen=count)
    end = 0
    for block in sheet.blocks(table.body_line, table.width) if count else ():
        lines = block.frame.filter(pl.any_horizontal(pl.col(cell_names(table.width)).is_not_null()))[LINE].tail(count)
        filled.extend(sorted([*lines, *(row.line for row in block.others if row.filled)]))
        end = max(end, *block.frame[LINE].tail(1), *(row.last_line for row in block.others[-1:]), 0)
    return range(filled[0], end + 1) if filled else range(0)
