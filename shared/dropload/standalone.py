"""A file's tables as they stand, with no table to go into: the pipeline up to the typed rows."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from dropload.errors import Held
from dropload.feeds import Settings
from dropload.formats.content import Content
from dropload.names import part_name, stem_of, unused
from dropload.parts.part import Part
from dropload.parts.scan import scan
from dropload.parts.single import in_table, main_part
from dropload.planning.routing import Family, Route
from dropload.profile import Profile, Source, TableProfile
from dropload.storage.folder import Folder
from dropload.typed.batches import TypedRows, natural_outputs
from dropload.typed.findings import after_first_pass, after_second_pass
from dropload.typed.shaping import reshape


class Standalone:
    """A file after its first pass. Every `Held` that comes out of it has the profile so far."""

    def __init__(self, content: Content, path: str, family: Family, keep_all: bool = False) -> None:
        self._content, self._path, self._family = content, path, family
        self._scan = scan(content, family.guide, keep_all)
        with self.profiling_holds(TableProfile(dialect=self._scan.dialect)):
            if held := self._scan.hold or self._scan.belied:
                raise held
            routes = family.route(self._scan.parts, is_taken=lambda feed, part: False)
        self.routes = _members_joined(routes)

    @classmethod
    def local(cls, path: str | os.PathLike[str], family: Family, keep_all: bool = False) -> Standalone:
        resolved = Path(path).resolve()
        folder = Folder(resolved.parent)
        file = folder.stat(resolved.name)
        if file is None:
            raise FileNotFoundError(f"There is no file at {resolved}")
        return cls(Content(partial(folder.open, file), file.size), os.fspath(path), family, keep_all)

    @property
    def remarks(self) -> Sequence[str]:
        return self._scan.remarks

    @property
    def parts(self) -> list[Part]:
        return [route.part for route in self.routes]

    def named_routes(self) -> dict[str, Route]:
        """Each table under what the file calls it. A main table that it does not call anything has the file's name."""
        main, named = main_part(self.parts), dict[str, Route]()
        for route in self.routes:
            name = route.part.outline.name or (stem_of(self._path) if route.part is main else "")
            named[unused(part_name(name, route.part.pieces[0].headers), named)] = route
        return named

    @contextmanager
    def typed(self, part: Part, settings: Settings) -> Iterator[TypedRows]:
        with self.profiling_holds(after_first_pass(part)), self._naming(part):
            shape = reshape(part, settings, self._path, self.parts, self._family.guide.recipes)
            rows = TypedRows(shape, natural_outputs(shape))
        try:
            with self._naming(part):
                yield rows
        except Held as held:
            self._give_profile(held, after_second_pass(rows))
            raise

    @contextmanager
    def profiling_holds(self, table: TableProfile) -> Iterator[None]:
        try:
            yield
        except Held as held:
            self._give_profile(held, table)
            raise

    def profile(self, tables: Sequence[TableProfile], remarks: Sequence[str] = ()) -> Profile:
        source = Source(self._path, self._content.size, self._content.sha256, self._scan.format)
        return Profile(source, "read", "", tables, [*self.remarks, *remarks])

    @contextmanager
    def _naming(self, part: Part) -> Iterator[None]:
        try:
            yield
        except Held as held:
            if len(self._scan.parts) == 1:
                raise
            raise in_table(held, part) from None

    def _give_profile(self, held: Held, table: TableProfile) -> None:
        held.profile = replace(self.profile([replace(table, rows_loaded=0)]), status="held", message=str(held))


def _members_joined(routes: Sequence[Route]) -> list[Route]:
    """An archive's members that would load into one table with the same headers are one table here, as sheets are."""
    joined: dict[tuple[object, ...], Route] = {}
    seen: set[tuple[str, str]] = set()
    for route in routes:
        if member := route.part.member:
            if (route.feed, member.sha256) in seen:
                continue  # a load leaves the second copy out, too
            seen.add((route.feed, member.sha256))
        key = (route.feed, route.part.outline.width, *sorted(route.part.outline.headers))
        joined[key] = replace(route, part=joined[key].part.joined(route.part)) if key in joined else route
    return list(joined.values())
