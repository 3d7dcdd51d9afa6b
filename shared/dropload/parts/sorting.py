"""Sorting the lines of a tagged file into a spool for each table, a block at a time."""

from __future__ import annotations

from collections.abc import Generator
from dataclasses import dataclass, field

import polars as pl

from dropload import limits
from dropload.errors import Held
from dropload.formats.ragged import FAULT, as_one_frame, ragged_blocks
from dropload.formats.rows import LAST_LINE, LINE, Row, Sheet
from dropload.layout.skips import Skips
from dropload.parts.footer import Footer
from dropload.parts.walked import Room
from dropload.spool import Spool

OWNER = "_owner"  # the key of the table that a line belongs to
SKIP = "_skip"  # why it is no row; null for a row
IS_EMPTY = pl.all_horizontal(pl.col(r"^c\d+$").is_null()) & pl.col(FAULT).is_null()
_FEWEST_CELLS = 2  # which the sorters look at
_TABLES_IN_MEMORY = 8  # each table's spool gets this part of the room


@dataclass
class Lane:
    spool: Spool
    skips: Skips = field(default_factory=Skips)  # every line of the file that is not in the spool


class Lanes:
    def __init__(self, sheet: Sheet, sample: list[Row], room: Room, footer: Footer) -> None:
        self._sheet, self._room, self._footer = sheet, room, footer
        self.first_line = sample[0].line
        self._width = min(max(_FEWEST_CELLS, *(len(row.cells) for row in sample)), limits.COLUMNS)
        self.by_owner: dict[str, Lane] = {}
        self._next_line = self.first_line

    def frames(self) -> Generator[pl.DataFrame]:
        """The sheet's lines. The caller hands each frame to `add`, with `_owner` and `_skip`."""
        for block in self._footer.cut_from(ragged_blocks(self._sheet, self.first_line, self._width)):
            frame = as_one_frame(block)
            if frame.height:
                yield frame
        for lane in self.by_owner.values():
            lane.skips.add(self._footer.lines.start, self._footer.lines.stop - 1, "footer")

    def lane(self, key: str) -> Lane:
        if key not in self.by_owner:
            if len(self.by_owner) >= limits.TABLES:
                raise Held(f"The file has more than {limits.TABLES} tables.")
            self.by_owner[key] = Lane(Spool(self._room.left / _TABLES_IN_MEMORY))
            self.by_owner[key].skips.add(1, self.first_line - 1, "title")
            self.by_owner[key].skips.add(self.first_line, self._next_line - 1, "another table")
        return self.by_owner[key]

    def add(self, frame: pl.DataFrame) -> None:
        for key in frame[OWNER].drop_nulls().unique(maintain_order=True):
            self.lane(key)
        for key, lane in self.by_owner.items():
            is_anothers = (pl.col(OWNER) != key).fill_null(False)
            reasons = frame.select(pl.when(is_anothers).then(pl.lit("another table")).otherwise(SKIP)).to_series()
            if reasons.null_count():
                lane.spool.add(frame.filter(reasons.is_null()).drop(OWNER, SKIP))
            for reason in reasons.drop_nulls().unique(maintain_order=True):
                lines = frame.select(LINE, LAST_LINE).filter(reasons == reason)
                if reason != "header":
                    lane.skips.add_all(lines[LINE], lines[LAST_LINE], reason)
        self._next_line = frame[LAST_LINE][-1] + 1
