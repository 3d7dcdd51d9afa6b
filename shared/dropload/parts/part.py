"""One table of a file, as the first pass leaves it."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import polars as pl

from dropload.columns.clues import Proofs
from dropload.columns.tally import Tally
from dropload.errors import Held
from dropload.formats.rows import LAST_LINE, LINE, TEXT
from dropload.layout.sections import SECTION
from dropload.names import header_key
from dropload.parts.column_sums import ColumnSums
from dropload.profile import Layout
from dropload.recipe import Outline, Recipe
from dropload.rejects import Rejects

SHEET = "_sheet"
PARENT_KEY = "_parent_key"


@dataclass(frozen=True, eq=False)
class Piece:
    """One table of one sheet. Any format that can give this has all the later stages for free."""

    recipe: Recipe  # how it was read
    headers: Sequence[str | None]
    sources: Sequence[str]  # for each header, its column in the frames
    tallies: Mapping[str, Tally]  # for each source, and for `_section` and `_parent_key` if it has them
    rows: int
    rejects: Rejects
    layout: Layout
    frames: Callable[[], Iterable[pl.DataFrame]]  # the rows as text: `_line`, `_last_line`, `_text` and the sources
    titles: Sequence[str] = ()  # the lines above it
    own_titles: Sequence[str] = ()  # of those, the ones that are no header and no other table's; tabs part the cells
    evidence: Sequence[str] = ()
    excerpt: Mapping[int, str] = field(default_factory=dict)  # some lines of its start and end, by number
    incomplete: Held | None = None  # a cut row, or a trailer that the rows belie
    name: str = ""  # what this file calls it, even where that is not worth naming a table after
    label: str | None = None  # the line above its header, as it is written
    array: str | None = None  # its key in a JSON wrapper, as it is written
    is_at_hand: bool = False  # its frames come without reading the file again
    number: int = 1  # the `table_number` that picks it
    totals: Callable[[], Sequence[float]] = list  # of its last columns of numbers, where the first pass sums them
    sums: ColumnSums | None = None  # of all its columns and rows, if the guide wants them

    @property
    def sheet(self) -> str | None:
        return self.layout.sheet

    @property
    def cells(self) -> int:
        return (self.rows + self.rejects.count) * len(self.headers)

    def under(self, headers: Sequence[str | None], name: str) -> Piece:
        """As a share of the table that has these headers and this name."""
        return replace(self, headers=headers, recipe=replace(self.recipe, outline=Outline.of(name, headers)))

    def on_sheet(self, name: str) -> Piece:
        return replace(self, layout=replace(self.layout, sheet=name))


@dataclass(frozen=True)
class Member:
    """One file of an archive of several. Its name is a label, and is never used as a path."""

    name: str
    sha256: str


@dataclass(frozen=True, eq=False)
class Part:
    """The pieces that load as one table: as a rule one, or else sheets with the same header."""

    pieces: Sequence[Piece]
    is_aside: bool = False  # much smaller than another table of its sheet, so `read` leaves it out
    member: Member | None = None
    packed_as: str | None = None  # the name of an archive's only file, which is no member

    @property
    def recipe(self) -> Recipe:
        return self.pieces[0].recipe

    @property
    def outline(self) -> Outline:
        return self.recipe.outline

    @property
    def rows(self) -> int:
        return sum(piece.rows for piece in self.pieces)

    @property
    def names(self) -> frozenset[str]:
        return frozenset(piece.name for piece in self.pieces if piece.name)

    @property
    def has_sheets(self) -> bool:
        """Whether its rows come from several sheets, which `_sheet` tells apart."""
        return len({piece.sheet for piece in self.pieces}) > 1

    @property
    def only_sheet(self) -> str | None:
        """The sheet, the archive's file or the JSON array that all its rows come from."""
        return None if self.has_sheets else self.pieces[0].sheet or self.packed_as or self.pieces[0].array

    @property
    def only_section(self) -> str | None:
        """The label above all its rows, which would be their section if there were another."""
        labels = {piece.label for piece in self.pieces}
        return labels.pop() if len(labels) == 1 and SECTION not in self.tallies else None

    @cached_property
    def tallies(self) -> Mapping[str, Tally]:
        """Of all its pieces, under the first one's sources."""
        first = self.pieces[0]
        if len(self.pieces) == 1:
            return first.tallies
        tallies: dict[str, Tally] = {}
        for piece in self.pieces:
            for source, own in _sources(piece, first).items():
                tallies.setdefault(source, Tally()).absorb(piece.tallies[own])
            for added in (SECTION, PARENT_KEY):
                if added in piece.tallies:
                    tallies.setdefault(added, Tally()).absorb(piece.tallies[added])
        return tallies

    @cached_property
    def proofs(self) -> Proofs:
        return Proofs.of(list(self.tallies.values()))

    def frames(self) -> Generator[pl.DataFrame]:
        """The rows as text, with every piece's columns under the first one's sources."""
        for piece in self.pieces:
            yield from self.frames_of(piece)

    def tallies_of(self, piece: Piece) -> dict[str, Tally]:
        """Of one piece, under the first one's sources."""
        return {source: piece.tallies[own] for source, own in _sources(piece, self.pieces[0]).items()}

    def frames_of(self, piece: Piece) -> Generator[pl.DataFrame]:
        if len(self.pieces) == 1:
            yield from piece.frames()
            return
        columns = [pl.col(own).alias(source) for source, own in _sources(piece, self.pieces[0]).items()]
        if PARENT_KEY in self.tallies:
            key = pl.col(PARENT_KEY) if PARENT_KEY in piece.tallies else pl.lit(None, pl.String)
            columns.append(key.alias(PARENT_KEY))
        section = pl.col(SECTION) if SECTION in piece.tallies else pl.lit(None, pl.String)
        sheet = pl.lit(piece.sheet, pl.String)
        for frame in piece.frames():
            yield frame.select(LINE, LAST_LINE, TEXT, *columns, section.alias(SECTION), sheet.alias(SHEET))

    def joined(self, other: Part) -> Part:
        return replace(self, pieces=[*self.pieces, *other.pieces], is_aside=self.is_aside and other.is_aside)


def groups_of(parts: Sequence[Part]) -> list[Sequence[Piece]]:
    """What a control figure may speak of: all the file's tables, or one."""
    return [[piece for part in parts for piece in part.pieces], *(part.pieces for part in parts)]


def _sources(piece: Piece, first: Piece) -> dict[str, str]:
    """The first piece's sources, each with the source of this piece that has its header."""
    return dict(zip(_in_order_of_headers(first), _in_order_of_headers(piece), strict=True))


def _in_order_of_headers(piece: Piece) -> list[str]:
    columns = sorted(zip(piece.headers, piece.sources, strict=True), key=lambda column: header_key(column[0] or ""))
    return [source for _, source in columns]
