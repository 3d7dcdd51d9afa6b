"""Blocks of one sheet that only repeat or add up its others. They are judged as a workbook's sheets are."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Generator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import polars as pl

from dropload.feeds import Settings
from dropload.formats.rows import LAST_LINE, LINE
from dropload.layout.sections import SECTION
from dropload.layout.skips import Skips
from dropload.parts.part import Part, Piece
from dropload.parts.sheet_names import is_named_as_a_sum
from dropload.parts.sum_sheets import BLOCK, without_sum_sheets

_MOST_BLOCKS = 200  # more are a report's groups, such as each order's lines
_REASON = "repeats other blocks"


@dataclass(frozen=True)
class _Block:
    name: str
    piece: Piece
    rows: int
    section: str | None = None  # without one it is all of its piece


def without_sum_blocks(part: Part, settings: Settings) -> tuple[Part, list[str]]:
    """The part, and a remark on each such block. Raises `Held` for one that may also be a block in its own right."""
    if settings.totals == "load":
        return part, []
    going, remarks = list[_Block](), list[str]()
    for sheet in dict.fromkeys(piece.sheet for piece in part.pieces):
        blocks = _blocks([piece for piece in part.pieces if piece.sheet == sheet])
        if not _are_worth_judging(blocks):
            continue
        kept, told = without_sum_sheets(Part(list(map(_as_sheet, blocks))), settings, BLOCK)
        going += [block for block in blocks if all(block.name != piece.sheet for piece in kept.pieces)]
        remarks += [f"in sheet {sheet!r}, {remark}" if part.has_sheets else remark for remark in told]
    whole = [block.piece for block in going if block.section is None]
    pieces = [
        _without(piece, [block.section for block in going if block.piece is piece and block.section])
        for piece in part.pieces
        if piece not in whole
    ]
    return replace(part, pieces=pieces), remarks


def _blocks(pieces: Sequence[Piece]) -> list[_Block]:
    has_several = len(pieces) > 1 or SECTION in pieces[0].tallies
    if not has_several or not all(piece.is_at_hand for piece in pieces):
        return []
    return [block for piece in pieces for block in _blocks_of(piece)]


def _blocks_of(piece: Piece) -> list[_Block]:
    rows = Counter[str | None]()
    for frame in _sectioned(piece) if SECTION in piece.tallies else ():
        rows.update(dict(frame.group_by(SECTION, maintain_order=True).len().rows()))
    sections = [_Block(section, piece, count, section) for section, count in rows.items() if section]
    if len(sections) > 1:
        return sections
    title = next(iter(piece.own_titles[-1:]), None)  # a lone `Total` is no label
    return [_Block(piece.label or title or f"table {piece.number}", piece, piece.rows)]


def _are_worth_judging(blocks: Sequence[_Block]) -> bool:
    """Groups of rows under one header are as a rule no tables of their own."""
    if not 1 < len({block.name for block in blocks}) <= _MOST_BLOCKS:
        return False
    have_headers = any(not block.section or "repeated header" in block.piece.layout.skipped_lines for block in blocks)
    ends = blocks[0].name, blocks[-1].name
    return have_headers or any(is_named_as_a_sum(block.name, [end]) for block in blocks for end in ends)


def _as_sheet(block: _Block) -> Piece:
    sheet = block.piece.on_sheet(block.name)
    if block.section is None:
        return sheet
    return replace(sheet, rows=block.rows, frames=partial(_rows, block.piece, _is_in([block.section])))


def _without(piece: Piece, sections: Collection[str]) -> Piece:
    if not sections:
        return piece
    gone, kept = (
        pl.concat(frame.select(LINE, LAST_LINE) for frame in _rows(piece, which))
        for which in (_is_in(sections), ~_is_in(sections))
    )
    skips, layout = Skips(), piece.layout
    skips.add_all(gone[LINE], gone[LAST_LINE], _REASON)
    layout = replace(
        layout,
        first_data_line=next(iter(kept[LINE].head(1)), None),
        last_data_line=next(iter(kept[LAST_LINE].tail(1)), None),
        skipped=sorted([*layout.skipped, *skips.ranges()], key=lambda lines: lines.first_line),
        skipped_lines=layout.skipped_lines | skips.counts,
    )
    return replace(piece, rows=kept.height, layout=layout, frames=partial(_rows, piece, ~_is_in(sections)))


def _is_in(sections: Collection[str]) -> pl.Expr:
    return pl.col(SECTION).is_in(list(sections)).fill_null(False)


def _rows(piece: Piece, which: pl.Expr) -> Generator[pl.DataFrame]:
    for frame in _sectioned(piece):
        yield frame.filter(which)


def _sectioned(piece: Piece) -> Generator[pl.DataFrame]:
    """The first heading may come after the first frames."""
    for frame in piece.frames():
        yield frame if SECTION in frame.columns else frame.with_columns(pl.lit(None, pl.String).alias(SECTION))
