"""A part under its settings: named fields, and the clues that settle their spellings."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import polars as pl

from dropload.columns.clues import Clues, Proofs
from dropload.columns.tally import without
from dropload.errors import Held
from dropload.feeds import Settings
from dropload.labels import Label, label_of, shared_label
from dropload.parts.part import Part
from dropload.recipe import Recipe
from dropload.typed.fields import Field, constant_field, fields_of, with_stated
from dropload.typed.stated import folder_values, set_values, titles_of


@dataclass(frozen=True)
class Shape:
    part: Part
    path: str
    settings: Settings
    fields: Sequence[Field]
    clues: Clues
    has_trailer: bool  # its file has
    label: Label

    @property
    def has_header(self) -> bool:
        return bool(self.part.outline.headers)

    def with_constant(self, name: str, value: str | None) -> Shape:
        """With one more field of text, unless it has one of that name."""
        if any(field.name.casefold() == name.casefold() for field in self.fields):
            return self
        return replace(self, fields=[*self.fields, constant_field(name, value, self.settings, "text")])

    def frames(self) -> Generator[pl.DataFrame]:
        null_values, sources = self.settings.null_values, list(self.part.pieces[0].sources)
        for frame in self.part.frames():
            yield without(null_values, frame, sources) if null_values else frame


def reshape(
    part: Part,
    settings: Settings,
    path: str,
    parts: Sequence[Part],
    recipes: Sequence[Recipe] = (),
    for_table: bool = False,
) -> Shape:
    """`parts` are all those of the file at `path`. `recipes` are its feed's, this table's own first.

    Only a shape `for_table` gets the columns of `key=value` folders.
    """
    for piece in part.pieces:
        if piece.incomplete and settings.check_complete:
            raise piece.incomplete
    beside = [other for other in parts if other.member == part.member]
    has_trailer = any("trailer" in piece.layout.skipped_lines for other in beside for piece in other.pieces)
    lacks_trailer = bool(recipes) and recipes[0].has_trailer and part.recipe.dialect is not None and not has_trailer
    if lacks_trailer and settings.check_complete:
        raise Held(
            "The file looks truncated: the feed's earlier files end with a trailer record, and this one has none. "
            "Have it sent again, or set check_complete = false.",
            "check_complete",
        )
    first = part.pieces[0]
    fields = fields_of(first.headers, first.sources, part.tallies, settings)
    if not any(field.source for field in fields):
        raise Held("The file has no column to load.")
    clues = _clues(part, fields, path, parts, recipes)
    member = part.member.name if part.member else None
    paths, titles = [path, member] if member else [path], [titles_of(piece, beside) for piece in part.pieces]
    label = shared_label([label_of(path, member, own, _date_order(settings, clues)) for own in titles])
    by_folders = folder_values(paths) if for_table else {}
    fields = with_stated(fields, set_values(settings, paths, titles), by_folders, settings)
    return Shape(part, path, settings, fields, clues, has_trailer, label)


def _date_order(settings: Settings, clues: Clues) -> str | None:
    proved = clues.file.orders or clues.feed.orders
    return settings.date_order or (min(proved) if len(proved) == 1 else None)


def _clues(part: Part, fields: Sequence[Field], path: str, parts: Sequence[Part], recipes: Sequence[Recipe]) -> Clues:
    """An archive's other members are other files, so they count for less than the feed's own."""
    beside = [other for other in parts if other.member == part.member]
    own = Proofs.of([field.subject.tally for field in fields if field.source])
    learnt = [Proofs(frozenset(recipe.date_orders), frozenset(recipe.decimal_marks)) for recipe in recipes]
    of_other_members = Proofs.together([other.proofs for other in parts if other.member != part.member])
    names = [part.member.name, path] if part.member else [path]
    dialect = part.recipe.dialect
    return Clues(
        file=own.or_else(Proofs.together([other.proofs for other in beside if other is not part])),
        feed=reduce(Proofs.or_else, [*learnt, of_other_members]),
        titles=[*names, *part.pieces[0].titles, *beside[0].pieces[0].titles],
        delimiter=dialect.delimiter if dialect else None,
    )
