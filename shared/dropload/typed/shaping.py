"""A part under its settings: named fields, and the clues that settle their spellings."""

from __future__ import annotations

from collections.abc import Collection, Generator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import reduce

import polars as pl

from dropload.columns.clues import Clues, Proofs
from dropload.errors import Held
from dropload.feeds import Settings
from dropload.labels import Label, label_of, shared_label
from dropload.parts.discrepancies import missing_trailer
from dropload.parts.part import Part
from dropload.recipe import Recipe
from dropload.spelling.periods import mentions_in
from dropload.typed.fields import Field, fields_of, with_stated
from dropload.typed.stated import covering, folder_values, set_values, sheet_dates, title_values, titles_of
from dropload.typed.unpivoting import Frames, Unpivoted, periods_in, unpivot
from dropload.typed.years import Context


@dataclass(frozen=True)
class Shape:
    part: Part
    path: str
    settings: Settings
    fields: Sequence[Field]
    clues: Clues
    has_trailer: bool  # its file has
    label: Label
    sheet_dates: Mapping[str, date | None]  # where its sheets' titles state different ones
    unpivoted: Unpivoted | None = None

    @property
    def has_header(self) -> bool:
        return bool(self.part.outline.headers)

    @property
    def is_unpivoted(self) -> bool:
        """Whether a line gives a row for each of several periods."""
        return self.unpivoted is not None and not self.unpivoted.is_lone

    @property
    def rows(self) -> int:
        """At most so many will come."""
        return self.unpivoted.rows if self.unpivoted else self.part.rows

    @property
    def period_fields(self) -> list[Field]:
        """Those that say which period a row is of."""
        return [field for field in self.fields if field.says_period]

    @property
    def periods(self) -> tuple[str, ...]:
        """Each period that the headers carry, as the ledger stores it. An empty column among several carries none."""
        if self.unpivoted:
            carried = [list(period.values.values()) for period in self.unpivoted.carried]
        elif self.period_fields:
            carried = [[field.constant for field in self.period_fields]]
        else:
            return tuple(field.key for field in self.fields if field.is_period)
        return tuple("|".join(map(str, values)).casefold() for values in carried)

    @property
    def evidence(self) -> Sequence[str]:
        return self.unpivoted.evidence if self.unpivoted else ()

    def frames(self, with_blanks: bool = False) -> Generator[pl.DataFrame]:
        """`with_blanks`, an empty cell under a period gives a row too, unless its whole column is empty."""
        if self.unpivoted:
            yield from self.unpivoted.rows_as_text(with_blanks)
            return
        for piece in self.part.pieces:
            yield from Frames(self.part, piece, self.settings.null_values)


def reshape(
    part: Part,
    settings: Settings,
    path: str,
    parts: Sequence[Part],
    recipes: Sequence[Recipe] = (),
    for_table: bool = False,
    keeps_periods: bool = False,
    name_order: str | None = None,
    feeds_keys: Collection[str] = (),
) -> Shape:
    """`parts` are all those of the file at `path`. `recipes` are its feed's, this table's own first.

    Only a shape `for_table` gets the columns of `key=value` folders and of its sheets' titles, and is unpivoted unless
    it `keeps_periods`. The setting `unpivot` overrules both. `name_order` is that of the date in the file's name, if
    more is known of it. `feeds_keys` are those of the feed's columns.
    """
    for piece in part.pieces:
        if piece.incomplete and settings.check_complete:
            raise piece.incomplete
    beside = [other for other in parts if other.member == part.member]
    has_trailer = any("trailer" in piece.layout.skipped_lines for other in beside for piece in other.pieces)
    lacks_trailer = bool(recipes) and recipes[0].has_trailer and part.recipe.dialect is not None and not has_trailer
    if lacks_trailer and settings.check_complete:
        raise missing_trailer()
    first = part.pieces[0]
    fields = fields_of(first.headers, first.sources, part.tallies, settings)
    if not any(field.source for field in fields):
        raise Held("The file has no column to load.")
    clues = _clues(part, fields, path, parts, recipes)
    order, member = _date_order(settings, clues), part.member.name if part.member else part.packed_as
    paths, titles = [path, member] if member else [path], {piece: titles_of(piece, beside) for piece in part.pieces}
    labels = {piece: label_of(path, member, own, name_order or order) for piece, own in titles.items()}
    stated = set_values(settings, paths, titles)
    unpivoted = None
    if settings.unpivot or (settings.unpivot is None and for_table and not keeps_periods):
        years = {sheet: _year_in(text) for sheet, text in stated.get("year", {}).items()}
        contexts = [
            Context(labels[piece], own, paths, piece.sheet or "", years.get(piece.sheet or ""))
            for piece, own in titles.items()
        ]
        wide = fields_of(first.headers, first.sources, part.tallies, settings, splits=False)
        if periods := periods_in(wide, settings, contexts[0], order):
            unpivoted = unpivot(part, wide, periods, settings, clues, contexts)
            fields = list(unpivoted.fields)
            if any(years.values()):  # it has gone into the periods
                del stated["year"]
    by_folders, by_titles = (folder_values(paths), title_values(titles, feeds_keys)) if for_table else ({}, {})
    fields = with_stated(fields, stated, by_folders, by_titles, settings)
    label = shared_label(list(labels.values()))
    dates = sheet_dates(labels, label.dated)
    return Shape(part, path, settings, fields, clues, has_trailer, covering(label, dates), dates, unpivoted)


def _year_in(text: str | None) -> int | None:
    """`26` is 2026."""
    mentions = mentions_in(f"FY{text}") if text else []
    return mentions[0].year if mentions else None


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
