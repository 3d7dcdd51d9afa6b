"""Fixed-width records of one type, between a header and a trailer record that do not keep to their columns."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from heapq import merge

import polars as pl

from dropload.formats.fixed import FixedSheet, cut_lines
from dropload.formats.lines import TextSheet
from dropload.formats.rows import TEXT, Block, Row, Sheet, rows_of
from dropload.formats.typed_fixed import TypedFixedSheet, are_cut_badly, cut_at_spaces, is_by_spaces, widths_of_type
from dropload.layout.envelope import Envelope, find_envelope, is_header_type
from dropload.recipe import Dialect, Recipe


class _EnvelopedSheet(FixedSheet):
    """The header and trailer records are cut at every space, and so read as a delimited file's are."""

    def __init__(self, plain: TextSheet, dialect: Dialect, envelope: Envelope) -> None:
        super().__init__(plain._text, dialect, ["fixed width: the columns are those of its detail records"])
        self._envelope = envelope
        [self._tag] = envelope.detail_types

    def sample(self, first_line: int) -> list[Row]:
        return [self._as_envelope(row) or row for row in super().sample(first_line)]

    def blocks(self, first_line: int, width: int) -> Generator[Block]:
        for block in super().blocks(first_line, width):
            rare = rows_of(block.frame.filter(~pl.col(TEXT).str.starts_with(f"{self._tag} ")))
            own = [row for row in map(self._as_envelope, rare) if row]
            others = [self._as_envelope(row) or row for row in block.others]
            frame = block.frame.filter(~pl.col(TEXT).is_in([row.text for row in own]))
            yield Block(frame, list(merge(own, others, key=lambda row: row.line)))

    def _as_envelope(self, row: Row) -> Row | None:
        cut = cut_at_spaces(row)
        is_short = len(cut.cells) <= len(self._dialect.widths or ())
        is_trailer = self._envelope.is_trailer(cut) and (is_short or bool(self._envelope.headers))
        return cut if is_trailer or cut.cells[0] in self._envelope.headers else None


def with_columns_of_its_records(sheet: Sheet, sample: Sequence[Row], recipes: Sequence[Recipe]) -> Sheet | None:
    """The sheet cut anew, if it is such a one."""
    if not (isinstance(sheet, TextSheet) and is_by_spaces(sheet.dialect)):
        return None
    known = {own.record_type: own.dialect for own in recipes if own.record_type and own.dialect and own.dialect.gutters}
    envelope = find_envelope(list(map(cut_at_spaces, sample)), known)
    if envelope and known and not envelope.details:  # a day with no records
        return TypedFixedSheet(sheet, known, envelope.first_line)
    if envelope is None or len(envelope.detail_types) != 1:
        return None
    if not all(header.has_figures or is_header_type(tag) for tag, header in envelope.headers.items()):
        return None  # `SKU  ITEM  QTY` names the columns
    [tag] = envelope.detail_types
    lines = [row.text for row in envelope.details]
    if tag in known and not are_cut_badly(cut_lines(lines, 1, known[tag])):
        widths = known[tag].widths
    else:
        widths = widths_of_type(tag, lines) or sheet.dialect.widths
    is_flush_left = all(line.startswith(f"{tag} ") for line in lines)
    return _EnvelopedSheet(sheet, Dialect(widths=widths, gutters=True), envelope) if widths and is_flush_left else None
