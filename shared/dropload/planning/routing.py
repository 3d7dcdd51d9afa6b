"""Which feed, and so which table, each part of a file goes to.

A file's main table has the file's feed. A further one has a feed of its own, `<feed>_<part>`.
Together they are a family.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Literal

from dropload.errors import Held, quoted
from dropload.feeds import Feeds, Settings
from dropload.memory import Memory
from dropload.names import further_feed, part_name, unused
from dropload.parts.part import Part
from dropload.parts.single import main_part
from dropload.planning.header_words import objection, shares_a_word
from dropload.planning.recognising import BY_HEADERS, Look, parted_as_known, recognised
from dropload.questions import Answer, toss_up
from dropload.recipe import Guide, Outline

IsTaken = Callable[[str, Part], bool]  # whether a feed's name belongs to other files than this part's
Kin = Literal["same", "other", "unsure"]

_HEADERS_SHOWN = 5


@dataclass(frozen=True)
class Route:
    part: Part
    feed: str
    settings: Settings
    table: str
    is_new_table: bool  # a further table that the file's feed has not had before


@dataclass(frozen=True)
class Family:
    feed: str  # the file's
    memories: Mapping[str, Memory]  # by feed, of those of its tables that have been loaded
    feeds: Feeds

    @cached_property
    def guide(self) -> Guide:
        recipes = [self.memories[feed].recipe for feed in self._known]
        return Guide(self.feeds.settings(self.feed), recipes, self._likely_settings)

    def route(self, parts: Sequence[Part], is_taken: IsTaken) -> list[Route]:
        """In the order of the parts."""
        if len(parts) == 1 and len(self._known) > 1:
            parts = [_by_its_own_name(parts[0])]
        parts = [own for part in parts for own in parted_as_known(part, self._known)]
        feeds = recognised(parts, self._known)
        main, started = main_part(parts), dict[str, Look]()
        for part in sorted((part for part in parts if part not in feeds), key=lambda part: part is not main):
            if part.member and (alike := _alike_member(part, started, feeds)):
                feeds[part] = alike
                continue
            feeds[part] = self._for_unknown(part, parts, set(feeds.values()), is_taken)
            started[feeds[part]] = Look.of_part(part)
        return [self._route(part, feeds[part]) for part in parts]

    @cached_property
    def _known(self) -> dict[str, Look]:
        """The main table first. One whose loads have all been undone is not known."""
        in_order = sorted(self.memories, key=lambda feed: feed != self.feed)
        return {feed: Look.of_feed(self.memories[feed]) for feed in in_order if self.memories[feed].layout}

    def _route(self, part: Part, feed: str) -> Route:
        is_new_table = bool(self._known) and feed not in self.memories
        return Route(part, feed, self.feeds.table_settings(self.feed, feed), self.feeds.table_of(feed), is_new_table)

    def _likely_settings(self, outline: Outline) -> Settings:
        """For the first pass, which meets a table before it has seen the others."""
        found = Look(outline, frozenset(filter(None, [outline.name])))
        matching = (feed for rule in BY_HEADERS for feed, known in self._known.items() if rule(found, known))
        named = further_feed(self.feed, outline.name) if outline.name else self.feed
        return self.feeds.table_settings(self.feed, next(matching, named if self.feeds.declares(named) else self.feed))

    def _for_unknown(self, part: Part, parts: Sequence[Part], claimed: Collection[str], is_taken: IsTaken) -> str:
        """The feed for a part that no rule knows: as a rule a new one."""
        name = further_feed(self.feed, part_name(part.outline.name, part.pieces[0].headers))
        in_use = [*self._known, *claimed]
        is_declared = self.feeds.declares(name) and name not in in_use and not is_taken(name, part)
        if is_declared:
            return name
        if not in_use:
            return self.feed
        is_one_for_one = len(self._known) == 1 and all(other is part or other.is_aside for other in parts)
        for feed in (feed for feed in self._known if feed not in claimed and not part.member):
            if is_one_for_one:
                kin = self._kin_of_only_table(part, feed)
            else:
                kin = _kin_of_missing(part, self._known[feed], self._may_be_translated(parts))
            if kin == "same" or (kin == "unsure" and self.feeds.table_settings(self.feed, feed).map_by):
                return feed
            if kin == "unsure":
                raise _renamed_or_new(part, feed, name)
        in_use += [self.feed, *(f"{feed}_history" for feed in [self.feed, *in_use])]
        while is_taken(free := unused(name, in_use), part):
            in_use.append(free)
        return free

    def _may_be_translated(self, parts: Sequence[Part]) -> bool:
        """Whether the file has no header and no name that the feed knows."""
        pairs = product(map(Look.of_part, parts), self._known.values())
        return not any(found.headers & known.headers or found.shares_a_name(known) for found, known in pairs)

    def _kin_of_only_table(self, part: Part, feed: str) -> Kin:
        """One table has come in the place of one. Its headers may all have changed, and then map by position."""
        found, known, settings = Look.of_part(part), self._known[feed], self.feeds.settings(self.feed)
        is_picked = isinstance(settings.sheet, str | int) or settings.table_number is not None
        is_like_its_name = any(shares_a_word(part.outline.name, name) for name in known.names)
        name_is_free = len(known.names) > 1  # it has changed before
        if is_picked or is_like_its_name or name_is_free or not found.has_another_name(known):
            return "same"
        if found.outline.is_tagged:
            return "other"
        if not found.has_most_headers(known):  # with none in common, it may be the same table in another language
            return "other" if found.headers & known.headers else "unsure"
        places = zip(part.pieces[0].headers, self.memories[feed].layout, strict=False)
        return "unsure" if any(objection(header or "", column) for header, column in places) else "same"


def _alike_member(part: Part, started: Mapping[str, Look], feeds: Mapping[Part, str]) -> str | None:
    """The feed of a member before it that started the same table."""
    own_files_tables = {feed for other, feed in feeds.items() if other.member == part.member}
    free = {feed: look for feed, look in started.items() if feed not in own_files_tables}
    found = Look.of_part(part)
    return next((feed for rule in BY_HEADERS for feed, look in free.items() if rule(found, look)), None)


def _by_its_own_name(part: Part) -> Part:
    """A lone array or member is as a rule named after nothing. Among a feed's several tables, its name counts."""
    if part.outline.name or len(part.pieces) > 1:
        return part
    (piece,) = part.pieces
    recipe = replace(piece.recipe, outline=replace(part.outline, name=piece.name))
    return replace(part, pieces=[replace(piece, recipe=recipe)])


def _kin_of_missing(part: Part, missing: Look, may_be_translated: bool) -> Kin:
    found = Look.of_part(part)
    if found.outline.is_tagged or found.outline.width != missing.outline.width:
        return "other"
    return "other" if found.has_another_name(missing) and not may_be_translated else "unsure"


def _renamed_or_new(part: Part, feed: str, name: str) -> Held:
    headers = ", ".join(quoted(header or "", 30) for header in part.pieces[0].headers[:_HEADERS_SHOWN])
    return Held(
        f"The file lacks the table of feed {feed}, and has a new one ({headers}) that may be the same one changed. "
        f'If it is, set map_by = "name" or "position" in [feeds.{feed}]. '
        f"If not, add the line [feeds.{name}] to feeds.toml.",
        "map_by",
        toss_up(
            f"Is the new table that of feed {feed}, changed?",
            Answer("Yes, with its columns mapped by name", {"map_by": "name"}, feed=feed),
            Answer("Yes, with its columns mapped by position", {"map_by": "position"}, feed=feed),
            Answer("No, it is a table of its own", feed=name),
            evidence=[headers],
        ),
    )
