"""A table for each section of a file whose lines start with the section's name."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import polars as pl

from dropload.formats.ragged import FAULT, SpooledSheet, columns_of, ragged_rows
from dropload.formats.rows import LINE, Row, Sheet, with_null_values
from dropload.layout.body import Body
from dropload.layout.first_row import Start
from dropload.layout.keywords import TOTAL
from dropload.layout.table import table_at
from dropload.layout.tagged_sections import TAGS, Kinds
from dropload.names import header_key
from dropload.parts.footer import Footer
from dropload.parts.naming import stable_name
from dropload.parts.sorting import IS_EMPTY, OWNER, SKIP, Lane, Lanes
from dropload.parts.walked import Room, Tag, Walked, walk_table
from dropload.recipe import Guide, Outline
from dropload.spelling.looks import COMMON_FIGURE

_NAME, _KIND = pl.col("c0"), pl.col("c1")


def walk_sections(
    sheet: Sheet, sample: list[Row], kinds: Kinds, guide: Guide, room: Room, footer: Footer
) -> list[Walked]:
    lanes = Lanes(sheet, sample, room, footer)
    sorter = _Sorter(kinds)
    for frame in lanes.frames():
        lanes.add(sorter.sorted(frame))
    return [
        _walk(SpooledSheet(sheet, lane.spool, TAGS), sorter.headers[key], lane, guide, room)
        for key, lane in lanes.by_owner.items()
    ]


class _Sorter:
    """A line belongs to the latest header with its name. The same header again goes on with its table."""

    def __init__(self, kinds: Kinds) -> None:
        self._kinds = kinds
        self.headers: dict[str, Row] = {}  # each table's first, by its key
        self._latest: dict[str, str] = {}  # each name's latest key
        self._last_owner: str | None = None

    def sorted(self, frame: pl.DataFrame) -> pl.DataFrame:
        is_header = ((self._kinds.header == _KIND) & _NAME.is_not_null()).fill_null(False)
        carried = _NAME.replace_strict(self._latest, default=None, return_dtype=pl.String)
        keys = {row.line: self._key(row) for row in ragged_rows(frame.filter(is_header))}
        opened = pl.col(LINE).replace_strict(keys, default=None, return_dtype=pl.String)
        frame = frame.with_columns(opened.alias(OWNER))
        frame = frame.with_columns(pl.col(OWNER).forward_fill().over(_NAME).fill_null(carried))

        has_figures = pl.any_horizontal(pl.col(r"^c\d+$").str.contains(COMMON_FIGURE)).fill_null(False)
        has_section = pl.col(OWNER).is_not_null()
        is_data = has_section & _KIND.eq_missing(self._kinds.data)
        owner_above = pl.col(OWNER).forward_fill().fill_null(pl.lit(self._last_owner, pl.String))
        is_remark = ~has_figures & _KIND.ne_missing(self._kinds.data) & (has_section | _KIND.is_null())
        skip = (
            pl.when(is_data)
            .then(None)
            .when(pl.col(LINE).is_in([row.line for row in self.headers.values()]))
            .then(pl.lit("header"))
            .when(is_header)
            .then(pl.lit("repeated header"))
            .when(IS_EMPTY)
            .then(pl.lit("empty"))
            .when(owner_above.is_null())
            .then(pl.lit("title"))
            .when(has_section & _KIND.str.contains(TOTAL))
            .then(pl.lit("total"))
            .when(is_remark)
            .then(pl.lit("notes"))
        )
        stray = pl.when(~is_data).then(pl.lit("a line that is neither a header, a row nor a total of a section"))
        frame = frame.with_columns(skip.alias(SKIP), pl.coalesce(FAULT, stray))
        # A stray line is a reject of the table above it.
        frame = frame.with_columns(pl.when(pl.col(SKIP).is_null()).then(owner_above).otherwise(OWNER).alias(OWNER))
        self._last_owner = next(iter(frame[OWNER].drop_nulls().tail(1)), self._last_owner)
        return frame

    def _key(self, header: Row) -> str:
        key = "\0".join([header.cells[0], *map(header_key, header.cells[TAGS:])]).rstrip("\0")
        self.headers.setdefault(key, header)
        self._latest[header.cells[0]] = key
        return key


def _walk(sheet: SpooledSheet, tagged_header: Row, lane: Lane, guide: Guide, room: Room) -> Walked:
    name = stable_name(tagged_header.cells[0]) or header_key(tagged_header.cells[0])
    [header] = columns_of([tagged_header], TAGS, None)
    header = header if header.filled else replace(header, cells=["value"])
    outline = Outline.of(name, [header.cells[at] for at in header.filled], is_tagged=True)
    settings = guide.settings_for(outline)
    rows = with_null_values(sheet.sample(header.line), settings.null_values)
    body = Body.of([row for row in rows if not row.fault])
    start = Start(header, True, body, f"its second cell says so, in section {tagged_header.cells[0]!r}")
    table = table_at([header, *rows], [header], start, settings)
    known = next((recipe for recipe in guide.recipes if recipe.outline == outline), None)
    table = replace(table, is_tagged=True, has_sections=False, first_section=None, known=known)
    walked = walk_table(sheet, table, settings, rows, partial(sheet.blocks, table.body_line, table.width), room)
    walked.tag = Tag(name)
    walked.walk.skips.absorb(lane.skips)
    return walked
