"""The first pass over one table: its rows' roles and its columns' tallies."""

from __future__ import annotations

import math
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property

import polars as pl

from dropload import limits
from dropload.ahead import ahead
from dropload.columns.tally import Tally, count_frame
from dropload.feeds import Settings
from dropload.formats.lines import TextSheet
from dropload.formats.rows import Block, Row, Sheet, cell_names
from dropload.formats.workbook.child.number_formats import names_currency, usual_name
from dropload.layout.parents import Parent
from dropload.layout.sections import SECTION
from dropload.layout.sums import Summing
from dropload.layout.table import Table
from dropload.layout.walk import Walk
from dropload.parts.column_sums import ColumnSums
from dropload.spool import Spool, memory_of

_HOPELESS_REJECTS = 50_000
_SMALL_TABLES_SHARE = 0.25  # of KEPT_BYTES, which the small tables of a large file may take

Blocks = Callable[[], Generator[Block]]


class Room:
    """Where one sheet's rows wait for the second pass.

    What does not fit in memory is read again. A text is read again for one table only, and any further
    large table goes to temporary disk, so that the tables can load in any order from two passes.
    """

    def __init__(self, memory: float, wants_sums: bool) -> None:
        self.wants_sums = wants_sums
        self.left = max(memory, limits.KEPT_BYTES * _SMALL_TABLES_SHARE)
        self.has_second_pass = False

    @property
    def summing(self) -> Summing:
        return "when asked" if self.left == math.inf else "as they come"


@dataclass(frozen=True)
class Tag:
    """What each line of a table starts with."""

    name: str
    record_type: str | None = None  # a section has none
    parent: Parent | None = None  # its key stands in the type's cell
    keeps_cell: bool = False  # as the first column, in a feed that began with this one type


@dataclass(eq=False)
class Walked:
    """One table of one sheet."""

    sheet: Sheet
    table: Table
    settings: Settings
    blocks: Blocks
    walk: Walk
    tallies: dict[str, Tally]
    first_rows: list[Row]  # below its header
    kept: Iterable[pl.DataFrame] | None = field(default=None, repr=False)
    tag: Tag | None = None
    sums: ColumnSums | None = None
    is_among_titles: bool = False  # of a larger table
    is_beside: bool = False  # to the right of another table

    @cached_property
    def places(self) -> list[int]:
        """The columns that count: not margins, and not what a trailing delimiter leaves."""
        table = self.table
        used = [at for at in range(table.width) if table.headers[at] or self.tallies[f"c{at}"].cells]
        if table.header or not (used or self.tag):
            return used
        first = 1 if self.tag and not self.tag.keeps_cell else 0
        known_end = first + table.known.outline.width if table.known else 0
        # With no names, an empty column keeps its place.
        end = max(used[-1] + 1 if used else 0, table.width - 1, min(known_end, table.width))
        return list(range(first, end))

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
            return
        sums: Summing = "as they come" if self.walk.has_used_sums else "never"
        try:
            with closing(self.blocks()) as blocks:
                yield from ahead(Walk(self.table, self.sheet.name, self.settings, sums).frames(blocks))
        finally:
            end_pass(self.sheet)


def end_pass(sheet: Sheet) -> None:
    if isinstance(sheet, TextSheet):
        sheet.close()


def walk_table(sheet: Sheet, table: Table, settings: Settings, sample: list[Row], blocks: Blocks, room: Room) -> Walked:
    walk = Walk(table, sheet.name, settings, room.summing)
    walked = Walked(sheet, table, settings, blocks, walk, _new_tallies(sheet, table, settings), [])
    if room.wants_sums:
        walked.sums = sums = ColumnSums(walked.tallies, settings)
        walk.on_reject = lambda row: sums.add_rejected_cells(row.cells, table.width)
    with closing(_until_hopeless(walked)) as source:
        frames = _counted(walk.frames(source), walked)
        if isinstance(sheet, TextSheet) and room.has_second_pass:
            walked.kept = _spooled(frames, room)
        else:
            walked.kept = _in_memory(frames, room)
            room.has_second_pass |= walked.kept is None
    last_line = walk.last_data_line or 0
    walked.first_rows = [row for row in sample if table.body_line <= row.line <= last_line]
    _note_format_currencies(walked)
    return walked


def _note_format_currencies(walked: Walked) -> None:
    """Only the table's own rows count, and not those that name their currency in a cell."""
    currencies = walked.sheet.format_currencies
    for row in walked.first_rows if currencies else ():
        for at, name in enumerate(cell_names(walked.table.width)):
            if (found := currencies.get((row.line, at))) and not names_currency(row.cells, usual_name(found)):
                walked.tallies[name].format_currencies |= {usual_name(found)}


def _new_tallies(sheet: Sheet, table: Table, settings: Settings) -> dict[str, Tally]:
    all_text = settings.types == "text" and not settings.columns
    tallies = {
        name: Tally(is_text=all_text, stored_as_numbers=at in sheet.stored_as_numbers)
        for at, name in enumerate(cell_names(table.width))
    }
    return tallies | ({SECTION: Tally()} if table.has_sections else {})


def _until_hopeless(walked: Walked) -> Generator[Block]:
    walk = walked.walk
    with closing(ahead(walked.blocks())) as blocks:
        for block in blocks:
            yield block
            if walked.settings.max_rejects is None and walk.rejects.count > max(_HOPELESS_REJECTS, walk.rows):
                return  # the file will be held, so the rest need not be read


def _counted(frames: Iterable[pl.DataFrame], walked: Walked) -> Generator[pl.DataFrame]:
    for frame in frames:
        if SECTION in frame.columns:
            walked.tallies.setdefault(SECTION, Tally())  # the first heading may come long after the sample
        count_frame(frame, walked.tallies, walked.settings.null_values)
        if walked.sums:
            walked.sums.add(frame)
        yield frame


def _in_memory(frames: Iterable[pl.DataFrame], room: Room) -> list[pl.DataFrame] | None:
    """Goes through all the frames, and returns them if there is room."""
    kept, left = [], room.left
    for frame in frames:
        left -= memory_of(frame)
        kept.append(frame)
        if left < 0:
            kept.clear()
    if left < 0:
        return None
    room.left = left
    return kept


def _spooled(frames: Iterable[pl.DataFrame], room: Room) -> Spool:
    spool = Spool(room.left)
    for frame in frames:
        spool.add(frame)
    room.left -= spool.memory
    return spool
