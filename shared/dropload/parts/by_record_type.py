"""A table for each record type. Each child row gets its parent's key, and each trailer is checked against them all."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import polars as pl

from dropload.errors import Held
from dropload.formats.ragged import FAULT, SpooledSheet, ragged_rows
from dropload.formats.rows import LINE, WIDTH, Row, Sheet, with_null_values
from dropload.formats.typed_fixed import TypedFixedSheet
from dropload.layout.batches import BatchEnd, check_batches
from dropload.layout.body import Body
from dropload.layout.envelope import TYPE, is_trailer_type
from dropload.layout.first_row import Start
from dropload.layout.keywords import NOTE
from dropload.layout.parents import Parent
from dropload.layout.record_types import RecordTypes
from dropload.layout.table import table_at
from dropload.names import snake_case
from dropload.parts.footer import Footer
from dropload.parts.late_records import LateRecords
from dropload.parts.sorting import IS_EMPTY, OWNER, SKIP, Lanes
from dropload.parts.walked import Room, Tag, Walked, walk_table
from dropload.recipe import Guide, Outline, Recipe

_TYPE = pl.col("c0")
_MOST_TRAILERS = 100_000
_FEWEST_CELLS = 2  # the type and one value
_NO_KEY = ""  # of a parent that is damaged, so that its children do not take the key of the one before it


def walk_records(
    sheet: Sheet, sample: list[Row], types: RecordTypes, guide: Guide, room: Room, footer: Footer, late: LateRecords
) -> list[Walked]:
    lanes = Lanes(sheet, sample, room, footer)
    known = {recipe.record_type: recipe for recipe in guide.recipes if recipe.record_type}
    for tag in types.details or known:  # a day with no records still has its tables
        lanes.lane(tag)
    sorter = _Sorter(types, list(known), first_owner=next(iter(lanes.by_owner)))
    for frame in lanes.frames():
        late.look_at(frame)
        lanes.add(sorter.sorted(frame))
    tables = []
    trailer_lines = [row.line for row in sorter.trailers]
    for tag, lane in lanes.by_owner.items():
        spooled = SpooledSheet(sheet, lane.spool)
        if isinstance(sheet, TypedFixedSheet):
            spooled.dialect = sheet.dialect_of(tag)
        own_tag = _tag(tag, types, known.get(tag))
        tables.append(_walk(spooled, own_tag, known.get(tag), types, trailer_lines, guide, room))
        tables[-1].walk.skips.absorb(lane.skips)
    _check_trailers(sorter.trailers, sorter.header_lines, tables)
    return tables


class _Sorter:
    def __init__(self, types: RecordTypes, known: list[str], first_owner: str) -> None:
        self._types = types
        self._details = {*types.details, *known}
        self._last_owner = first_owner
        self._last_keys: dict[Parent, str] = dict.fromkeys(types.parents.values(), _NO_KEY)
        self._usual_widths = {
            parent: Body([row for row in types.envelope.details if row.cell(0) == parent.type]).width
            for parent in self._last_keys
        }
        self._trailer_types = set(types.envelope.trailer_types)
        self.trailers: list[Row] = []
        self.header_lines: list[int] = []
        self._seen: set[str] = set()

    def sorted(self, frame: pl.DataFrame) -> pl.DataFrame:
        is_record = _TYPE.str.contains(TYPE).fill_null(False)
        self._learn_trailer_types(frame.filter(is_record))
        is_trailer = _TYPE.is_in(list(self._trailer_types)).fill_null(False)
        self.trailers += ragged_rows(frame.filter(is_trailer).head(_MOST_TRAILERS + 1))
        if len(self.trailers) > _MOST_TRAILERS:
            raise Held(f"The lines from {self.trailers[0].line} on start like trailers, but are too many for that.")
        envelope = self._types.envelope
        headers = ragged_rows(frame.filter(_TYPE.is_in(list(envelope.headers))))
        header_lines = [row.line for row in headers if envelope.is_header(row)]
        self.header_lines += header_lines
        skip = (
            pl.when(IS_EMPTY)
            .then(pl.lit("empty"))
            .when((pl.col(LINE) < envelope.first_line) | pl.col(LINE).is_in(header_lines))
            .then(pl.lit("title"))
            .when(is_trailer)
            .then(pl.lit("trailer"))
            .when(~is_record & pl.col("c1").is_null() & _TYPE.str.contains(NOTE))
            .then(pl.lit("comment"))
        )
        frame = frame.with_columns(skip.alias(SKIP))
        is_row = pl.col(SKIP).is_null()
        is_typed = is_row & is_record & (_TYPE.is_in(list(self._details)) | pl.col("c1").is_not_null())
        # A line with no type is a reject of the table above it.
        owner = pl.when(is_typed).then(_TYPE).forward_fill().fill_null(pl.lit(self._last_owner))
        stray = pl.when(~is_typed).then(pl.lit("a line that starts with no record type"))
        frame = frame.with_columns(pl.when(is_row).then(owner).alias(OWNER), pl.coalesce(FAULT, stray))
        self._last_owner = next(iter(frame[OWNER].drop_nulls().tail(1)), self._last_owner)
        return self._with_parent_keys(frame) if self._last_keys else frame

    def _learn_trailer_types(self, records: pl.DataFrame) -> None:
        """After the sample, a trailer is known by its type's name, or by its shape and by being last."""
        new_types = set(records["c0"].unique()) - self._details - self._trailer_types
        last_types = {row.cells[0] for row in ragged_rows(records.tail(1)) if self._types.envelope.is_trailer(row)}
        for tag in new_types:
            is_lone_last = tag in last_types and (records["c0"] == tag).sum() == 1 and tag not in self._seen
            if is_trailer_type(tag) or is_lone_last:
                self._trailer_types.add(tag)
        self._seen |= new_types

    def _with_parent_keys(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The key takes the place of the child's type, which its table no longer needs."""
        keys = pl.repeat(None, frame.height, dtype=pl.String, eager=True)
        for parent in self._last_keys:
            latest = self._latest_keys(frame, parent)
            self._last_keys[parent] = latest[-1]
            children = [child for child, own in self._types.parents.items() if own == parent]
            keys = latest.zip_with(frame["c0"].is_in(children).fill_null(False), keys)
        key = pl.lit(keys)
        orphan = pl.when(key == _NO_KEY).then(pl.lit("the record that it stands under is missing or damaged"))
        return frame.with_columns(pl.coalesce(key, _TYPE).alias("c0"), pl.coalesce(FAULT, orphan))

    def _latest_keys(self, frame: pl.DataFrame, parent: Parent) -> pl.Series:
        column = f"c{parent.key_place}"
        key = pl.col(column) if column in frame.columns else pl.lit(None, pl.String)
        # Where cells are lost or added, only the first is sure to be in its place.
        is_in_place = (pl.col(WIDTH) == self._usual_widths[parent]) | (parent.key_place == 1)
        own = pl.when(pl.col(FAULT).is_null() & is_in_place).then(key).fill_null(pl.lit(_NO_KEY))
        starts_anew = [own.type for child, own in self._types.parents.items() if child == parent.type]
        is_unreadable = pl.col(SKIP).is_null() & ~_TYPE.str.contains(TYPE).fill_null(False)
        may_be_parent = is_unreadable & (_TYPE.str.contains(parent.type, literal=True) | _TYPE.is_null())
        changes = (
            pl.when(parent.type == _TYPE).then(own).when(_TYPE.is_in(starts_anew) | may_be_parent).then(pl.lit(_NO_KEY))
        )
        return frame.select(changes.forward_fill().fill_null(pl.lit(self._last_keys[parent]))).to_series()


def _tag(record_type: str, types: RecordTypes, known: Recipe | None) -> Tag:
    keeps_cell = known is not None and not known.outline.is_tagged
    return Tag(snake_case(record_type), record_type, types.parents.get(record_type), keeps_cell)


def _walk(
    sheet: SpooledSheet,
    tag: Tag,
    known: Recipe | None,
    types: RecordTypes,
    trailer_lines: Sequence[int],
    guide: Guide,
    room: Room,
) -> Walked:
    rows = sheet.sample(1)
    sound = [row for row in rows if not row.fault] or rows
    known_width = 0
    if known:
        known_width = known.outline.width if tag.keeps_cell else known.outline.width + 1
    width = max(Body(sound).width or known_width, _FEWEST_CELLS)
    outline = known.outline if known else Outline(tag.name, (), width - 1, is_tagged=True)
    # The type says that a line is a row, whatever words it has.
    settings = guide.settings_for(outline).model_copy(update={"totals": "load", "sections": False})
    rows = with_null_values(rows, settings.null_values) or [Row(1, 1, [""] * width, "")]
    body = Body([row for row in rows if not row.fault and len(row.cells) == width] or rows)
    table = table_at(rows, [], Start(rows[0], False, body, f"its lines start with {tag.record_type!r}"), settings)
    table = replace(table, is_tagged=True, known=known, trailer_lines=trailer_lines)
    walked = walk_table(sheet, table, settings, rows, partial(sheet.blocks, 1, table.width), room)
    walked.tag = tag
    if types.is_padded:  # the empty cells at the end are not its own
        last_used = max((at for at in walked.places if walked.tallies[f"c{at}"].cells), default=0)
        walked.places = [at for at in walked.places if at <= last_used or at < known_width]
    return walked


def _check_trailers(trailers: Sequence[Row], header_lines: Sequence[int], tables: Sequence[Walked]) -> None:
    """A mismatch holds every table, so that none loads from a file that lacks lines."""
    ends = [BatchEnd(row, [walked.walk.at_trailers[at] for walked in tables]) for at, row in enumerate(trailers)]
    last_data_line = max(walked.walk.last_data_line or 0 for walked in tables)
    has_rows_after = bool(trailers) and trailers[-1].line < last_data_line
    incomplete = next(filter(None, (walked.walk.incomplete for walked in tables)), None)
    evidence: list[str] = []
    try:
        evidence = check_batches(ends, header_lines, has_rows_after)
    except Held as held:
        incomplete = incomplete or held
    for walked in tables:
        walked.walk.incomplete = incomplete
        walked.walk.evidence += evidence
