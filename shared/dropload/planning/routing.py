"""Which feed, and so which table, each part of a file goes to.

A file's main table has the file's feed. A further one has a feed of its own, `<feed>_<part>`. Together they are a
family. A part is known again by its headers and its name, never by its size or its place.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from dropload.columns.periods import is_period
from dropload.errors import Held, quoted
from dropload.feeds import Feeds, Settings
from dropload.memory import Memory
from dropload.names import further_feed, part_name, stem_of, unused
from dropload.parts.part import Member, Part
from dropload.parts.single import main_part
from dropload.planning.mapping import Stranger
from dropload.recipe import Guide, Outline


@dataclass(frozen=True)
class Route:
    part: Part
    feed: str
    settings: Settings
    is_new_table: bool  # a further table that the file's feed has not had before

    @property
    def table(self) -> str:
        return self.settings.table or self.feed


@dataclass(frozen=True)
class _Known:
    """A table that the family has."""

    feed: str
    outline: Outline  # the latest
    names: frozenset[str]


def _headers(outline: Outline) -> set[str]:
    """`Jan 2027` and `Feb 2027` are the same header, as far as knowing a table goes."""
    return {"<period>" if is_period(key) else key for key in outline.headers if key}


def _has_same_headers(found: Outline, known: _Known) -> bool:
    if not found.headers:
        return not known.outline.headers and found.width == known.outline.width and _has_same_name(found, known)
    is_another_section = found.is_tagged and known.outline.is_tagged and not _has_same_name(found, known)
    return _headers(found) == _headers(known.outline) and not is_another_section


def _has_same_name(found: Outline, known: _Known) -> bool:
    return found.name in known.names if known.names else not found.name


def _has_most_headers(found: Outline, known: _Known) -> bool:
    mine, theirs = _headers(found), _headers(known.outline)
    return len(mine & theirs) > max(len(mine), len(theirs)) / 2


def _has_another_name(found: Outline, known: _Known) -> bool:
    """`Deposits` is not `Withdrawals`. A table whose name has changed before is not known by it."""
    return bool(found.name) and len(known.names) == 1 and found.name not in known.names


def _shares_a_word(found: Outline, known: _Known) -> bool:
    return any(set(found.name.split("_")) & set(name.split("_")) for name in known.names)


Rule = Callable[[Outline, _Known], bool]

# The surest first. Each is tried on every part before the next is.
_BY_HEADERS: Sequence[Rule] = (
    lambda found, known: _has_same_headers(found, known) and _has_same_name(found, known),
    _has_same_headers,
    lambda found, known: _has_most_headers(found, known) and _has_same_name(found, known),
    lambda found, known: _has_most_headers(found, known) and not (found.name and known.names),
)


@dataclass(frozen=True)
class Family:
    feed: str  # the file's
    memories: Mapping[str, Memory]  # by feed, of those of its tables that have been loaded
    feeds: Feeds

    @property
    def guide(self) -> Guide:
        in_order = sorted(self.memories, key=lambda feed: feed != self.feed)
        recipes = [self.memories[feed].recipe for feed in in_order]
        return Guide(self.feeds.settings(self.feed), recipes, self._likely_settings)

    def knows(self, stem: str) -> bool:
        """Whether it has had files of this name."""
        return any(stem in memory.stems for memory in self.memories.values())

    def route(self, parts: Sequence[Part], path: str, is_taken: Callable[[str, Part], bool]) -> list[Route]:
        """`is_taken` says whether a feed's name belongs to other files. Raises `Stranger` if this is one of those."""
        known = self._known()
        if known and not self.knows(stem_of(path)):
            self._refuse_stranger(parts, known)
        feeds: dict[Part, str] = {}
        for file_parts in _by_member(parts):
            feeds |= self._recognised(file_parts, known)
            main = main_part(file_parts)
            for part in sorted((part for part in file_parts if part not in feeds), key=lambda part: part is not main):
                claimed = [feeds[other] for other in file_parts if other in feeds]
                feeds[part] = self._for_unknown(part, file_parts, known, claimed, is_taken)
                if all(table.feed != feeds[part] for table in known):
                    known.append(_Known(feeds[part], part.outline, frozenset(filter(None, [part.outline.name]))))
        return [self._route(part, feeds[part]) for part in parts]

    def _route(self, part: Part, feed: str) -> Route:
        is_new_table = bool(self.memories) and feed not in self.memories
        return Route(part, feed, self.feeds.table_settings(self.feed, feed), is_new_table)

    def _known(self) -> list[_Known]:
        return [_Known(feed, memory.recipe.outline, frozenset(memory.names)) for feed, memory in self.memories.items()]

    def _likely_settings(self, outline: Outline) -> Settings:
        """For the first pass, which meets a table before it has seen the others."""
        known = self._known()
        matching = (table.feed for rule in _BY_HEADERS for table in known if rule(outline, table))
        named = further_feed(self.feed, outline.name) if outline.name else self.feed
        feed = next(matching, named if named in self.feeds.feeds else self.feed)
        return self.feeds.table_settings(self.feed, feed)

    def _refuse_stranger(self, parts: Sequence[Part], known: Sequence[_Known]) -> None:
        """A lone table that may be the feed's one table is left to the mapping, which knows its earlier headers too."""
        main = main_part(parts)
        is_recognised = any(rule(main.outline, table) for rule in _BY_HEADERS for table in known)
        if not (main.member or is_recognised or self._is_the_feeds_one_table(main, parts, known)):
            raise Stranger("Its name and headers are not those of the feed's earlier files.", "map_by")

    def _recognised(self, parts: Sequence[Part], known: Sequence[_Known]) -> dict[Part, str]:
        """No two parts of one file go to one table."""
        names = Counter(part.outline.name for part in parts)
        known_names = Counter(name for table in known for name in table.names)

        def is_the_only_one_of_its_name(found: Outline, table: _Known) -> bool:
            return found.name in table.names and names[found.name] == known_names[found.name] == 1

        feeds: dict[Part, str] = {}
        for rule in (*_BY_HEADERS, is_the_only_one_of_its_name):
            for part in parts:
                free = (table for table in known if table.feed not in feeds.values())
                if part not in feeds and (table := next((t for t in free if rule(part.outline, t)), None)):
                    feeds[part] = table.feed
        return feeds

    def _for_unknown(
        self,
        part: Part,
        parts: Sequence[Part],
        known: Sequence[_Known],
        claimed: Sequence[str],
        is_taken: Callable[[str, Part], bool],
    ) -> str:
        """The feed for a part that no rule knows: as a rule a new one."""
        name = further_feed(self.feed, part_name(part.outline.name, part.pieces[0].headers))
        in_use = [table.feed for table in known]
        if name in self.feeds.feeds and name not in in_use and not is_taken(name, part):
            return name
        if not known or (not claimed and self._is_the_feeds_one_table(part, parts, known)):
            return known[0].feed if known else self.feed
        missing = [table for table in known if table.feed not in claimed and table.feed in self.memories]
        for table in missing:
            if _may_be_renamed(part, table, len(self.memories)):
                return self._renamed_or_new(part, table, name)
        in_use += [self.feed, *(f"{feed}_history" for feed in [self.feed, *in_use])]
        while is_taken(free := unused(name, in_use), part):
            in_use.append(free)
        return free

    def _is_the_feeds_one_table(self, part: Part, parts: Sequence[Part], known: Sequence[_Known]) -> bool:
        """One table has come in the place of one. Its headers may all have changed, and then map by position."""
        is_alone = all(other is part or other.is_aside for other in parts)
        if len(known) != 1 or not is_alone or part.member:
            return False
        settings = self.feeds.settings(self.feed)
        is_picked = isinstance(settings.sheet, str | int) or settings.table_number is not None
        is_renamed = _has_another_name(part.outline, known[0]) and not _shares_a_word(part.outline, known[0])
        return is_picked or not is_renamed

    def _renamed_or_new(self, part: Part, table: _Known, name: str) -> str:
        if self.feeds.table_settings(self.feed, table.feed).map_by:
            return table.feed
        headers = ", ".join(quoted(header or "", 30) for header in part.pieces[0].headers[:5])
        raise Held(
            f"The file lacks the table of feed {table.feed}, and has a new one ({headers}) that may be the same one "
            f'changed. If it is, set map_by = "name" or "position" in [feeds.{table.feed}]. '
            f"If not, add the line [feeds.{name}] to feeds.toml.",
            "map_by",
        )


def _may_be_renamed(part: Part, table: _Known, family_size: int) -> bool:
    found = part.outline
    if part.member or found.is_tagged:
        return False
    if found.name and table.names:  # two names, so two tables, unless the feed has only ever had the one
        return family_size == 1 and _has_most_headers(found, table)
    return found.width == table.outline.width


def _by_member(parts: Sequence[Part]) -> list[list[Part]]:
    files: dict[Member | None, list[Part]] = {}
    for part in parts:
        files.setdefault(part.member, []).append(part)
    return list(files.values())
