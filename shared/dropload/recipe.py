"""How a table is read. Its feed remembers that, as a hint for the next delivery."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from dropload.feeds import Settings
from dropload.names import header_key

Counting = Literal["rows", "lines"]  # lines: also the header, or others that are no rows


@dataclass(frozen=True)
class Dialect:
    encoding: str = "utf-8"
    delimiter: str | None = None
    quote: str | None = None
    escape: str | None = None
    widths: tuple[int, ...] | None = None  # of a fixed-width file's columns, but for the last
    gutters: bool = False  # whether a space must stand between such columns
    quoted_lines: bool = False  # each line is in quotes as a whole, with the quotes inside it doubled


@dataclass(frozen=True)
class Outline:
    """What a table is known by from one delivery to the next: never its size or its place."""

    name: str = ""  # what the file calls it, in snake case and without dates; empty if nothing does
    headers: tuple[str, ...] = ()  # each column's header key; empty if it has no header
    width: int = 0
    is_tagged: bool = False  # each line starts with the name, so the same headers under another are another table

    @classmethod
    def of(cls, name: str, headers: Sequence[str | None], is_tagged: bool = False) -> Outline:
        keys = tuple(header_key(header or "") for header in headers)
        return cls(name, keys if any(keys) else (), len(keys), is_tagged)

    def has_most_of(self, headers: Iterable[str]) -> bool:
        keys = set(map(header_key, headers))
        return len(keys.intersection(self.headers)) > len(keys) / 2


@dataclass(frozen=True)
class JsonHabits:
    wrapper_keys: tuple[str, ...] = ()  # all that the object around its array has, as dotted paths
    null_keys: tuple[str, ...] = ()  # header keys of a lone row's nulls, each of which may have stood for no rows
    has_trailer: bool = False


@dataclass(frozen=True)
class Recipe:
    """Stored as JSON with what the feed has learnt, so a new field needs a default."""

    outline: Outline = Outline()
    dialect: Dialect | None = None
    date_orders: tuple[str, ...] = ()  # those that its files have proved
    decimal_marks: tuple[str, ...] = ()
    has_places: bool = True  # JSON's keys come in any order, so their places say nothing
    array_key: str = ""  # of its array in a JSON wrapper, in snake case
    json: JsonHabits = JsonHabits()
    has_sections: bool = False  # lone labels head groups of its rows
    has_section_above_header: bool = False  # and the first of them stands above the header
    fewest_cells: int | None = None  # of a row, where its files leave out empty last fields
    record_type: str | None = None  # the first cell of each of its lines, in a file with no header
    has_trailer: bool = False  # its files of records end with one, so a file without one is cut short
    counting: Counting | None = None  # what its control files have counted
    parent_type: str | None = None  # the record type that its rows stand under
    parent_key_place: int | None = None  # which cell of that record is its key; the type is cell 0


@dataclass(frozen=True)
class Guide:
    """What a feed can tell the first pass. A setting is obeyed. A recipe is a hint, which the lines can overrule."""

    settings: Settings
    recipes: Sequence[Recipe] = ()  # one for each table that the feed has had, its first table's first
    table_settings: Callable[[Outline], Settings] | None = None
    wants_sums: bool = False  # of every column, for a control file's sum

    def settings_for(self, outline: Outline) -> Settings:
        """The feed's settings, with those that this one of its tables has of its own."""
        return self.table_settings(outline) if self.table_settings else self.settings
