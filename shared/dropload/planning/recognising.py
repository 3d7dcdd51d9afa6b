"""Knowing a table again from one delivery to the next: by its headers and its name, never by its size or place."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from dropload.columns.periods import is_period
from dropload.memory import Memory
from dropload.parts.part import Part
from dropload.recipe import Outline


@dataclass(frozen=True)
class Look:
    """What there is to know a table by, in a file or in a feed."""

    outline: Outline
    names: frozenset[str]

    @classmethod
    def of_part(cls, part: Part) -> Look:
        return cls(part.outline, part.names)

    @classmethod
    def of_feed(cls, memory: Memory) -> Look:
        return cls(memory.recipe.outline, frozenset(memory.names))

    @cached_property
    def headers(self) -> frozenset[str]:
        """`Jan 2027` and `Feb 2027` are the same header here."""
        return frozenset("<period>" if is_period(key) else key for key in self.outline.headers if key)

    def shares_a_name(self, other: Look) -> bool:
        return not self.names.isdisjoint(other.names)

    def has_same_headers(self, other: Look) -> bool:
        if not self.headers:
            has_no_names = not (self.names or other.names)
            is_alike = not other.headers and self.outline.width == other.outline.width
            return is_alike and (has_no_names or self.shares_a_name(other))
        is_another_section = self.outline.is_tagged and other.outline.is_tagged and not self.shares_a_name(other)
        return self.headers == other.headers and not is_another_section

    def has_most_headers(self, other: Look) -> bool:
        return len(self.headers & other.headers) > max(len(self.headers), len(other.headers)) / 2

    def has_another_name(self, other: Look) -> bool:
        """`Deposits` is not `Withdrawals`."""
        return bool(self.outline.name and other.names) and not self.shares_a_name(other)


Recogniser = Callable[[Look, Look], bool]


def _same_name_and_headers(found: Look, known: Look) -> bool:
    return found.shares_a_name(known) and found.has_same_headers(known)


def _same_name_and_most_headers(found: Look, known: Look) -> bool:
    """Customers that gain a column stay Customers, even if Suppliers has those very headers."""
    return found.shares_a_name(known) and found.has_most_headers(known)


def _most_headers_and_no_other_name(found: Look, known: Look) -> bool:
    return found.has_most_headers(known) and not found.has_another_name(known)


# The surest first. Each is tried on every part before the next is.
BY_HEADERS: Sequence[Recogniser] = (
    _same_name_and_headers,
    _same_name_and_most_headers,
    Look.has_same_headers,
    _most_headers_and_no_other_name,
)


def recognised(parts: Sequence[Part], known: dict[str, Look]) -> dict[Part, str]:
    """The feed of each part that is one of the known tables."""
    looks = {part: Look.of_part(part) for part in parts}
    feeds: dict[Part, str] = {}
    claims: dict[str, list[Part]] = {feed: [] for feed in known}
    *surer, weakest = BY_HEADERS
    for rule in (*surer, _only_one_of_its_name(list(looks.values()), list(known.values())), weakest):
        for part in parts:
            matching = (feed for feed, look in known.items() if part not in feeds and rule(looks[part], look))
            if feed := next((feed for feed in matching if _may_join(part, claims[feed], rule)), None):
                feeds[part] = feed
                claims[feed].append(part)
    return feeds


def parted_as_known(part: Part, known: dict[str, Look]) -> list[Part]:
    """Sheets with the same headers load as one, unless the feed knows their names as different tables."""
    by_feed: dict[str | None, list[int]] = {}
    for at, piece in enumerate(part.pieces):
        feeds = [feed for feed, look in known.items() if piece.name in look.names]
        by_feed.setdefault(feeds[0] if len(feeds) == 1 else None, []).append(at)
    if len(by_feed.keys() - {None}) < 2:
        return [part]
    return [replace(part, pieces=[part.pieces[at] for at in places]) for places in by_feed.values()]


def _only_one_of_its_name(found: Sequence[Look], known: Sequence[Look]) -> Recogniser:
    """A tab `People` is the feed's `People` even if all its headers are new."""
    counts = Counter(name for look in (*found, *known) for name in look.names)
    once_on_each_side = {name for name, count in counts.items() if count == 2}
    return lambda one, other: bool(one.names & other.names & once_on_each_side)


def _may_join(part: Part, claims: Sequence[Part], rule: Recogniser) -> bool:
    """Several parts go to one table only as members, or as sheets that the table is known to be made of."""
    if not claims:
        return True
    if part.member:
        is_another_file = all(other.member != part.member for other in claims)
        return is_another_file and rule in BY_HEADERS
    is_by_name = rule in (_same_name_and_headers, _same_name_and_most_headers)
    return is_by_name and all(part.names.isdisjoint(other.names) for other in claims)
