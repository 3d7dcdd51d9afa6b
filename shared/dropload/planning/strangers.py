"""Whether a file belongs to its folder's feed: it does if its name is alike or its headers are the same."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping

from dropload.errors import Held
from dropload.memory import Memory
from dropload.names import stem_of
from dropload.parts.part import Part
from dropload.planning.recognising import Look

_RANDOM_ID = re.compile(r"(?<![0-9a-z])(?=[a-f-]*[0-9])(?=[0-9-]*[a-f])[0-9a-f]{8,}(?:-[0-9a-f]{4,})*", re.IGNORECASE)
_NAMES_THAT_SAY_NOTHING = 3  # so many with no word in common show that names are free in this feed


class Stranger(Held):
    """The file has another name and other headers than its feed."""


def refuse_stranger(main: Part, path: str, memories: Mapping[str, Memory], may_leave: bool) -> None:
    """`may_leave`: the file can start a feed of its own. If not, a few changed headers are left to the mapping."""
    stems = {stem for memory in memories.values() for stem in memory.stems}
    found = Look.of_part(main)
    has_no_header = not found.headers and not found.outline.is_tagged  # then only its width and types can tell
    if not stems or stem_of(path) in stems or main.member or has_no_header:
        return
    if any(_has_its_headers(found, memory) for memory in memories.values()):
        return
    has_most_headers = any(found.has_most_headers(Look.of_feed(memory)) for memory in memories.values())
    has_no_new_header = bool(found.headers) and any(found.headers <= _spellings(m) for m in memories.values())
    if (has_most_headers or has_no_new_header) and (not may_leave or _is_alike(path, stems)):
        return
    raise Stranger(
        "Its name and its headers are not those of the feed's earlier files. "
        'If it is one of them, set map_by = "name" or "position".',
        "map_by",
    )


def _has_its_headers(found: Look, memory: Memory) -> bool:
    """The latest ones, or earlier spellings of them."""
    known = Look.of_feed(memory)
    is_complete = len(found.headers) >= len(known.headers) > 0
    return found.has_same_headers(known) or (is_complete and found.headers <= _spellings(memory))


def _spellings(memory: Memory) -> set[str]:
    return {key for column in memory.columns.values() for key in column.keys} | Look.of_feed(memory).headers


def _is_alike(path: str, stems: Collection[str]) -> bool:
    """`orders_final` is like `orders`, and `sales_bath` like `sales_leeds` and `sales_york`. `returns` is not."""
    words = set(filter(None, stem_of(_RANDOM_ID.sub(" ", path)).split("_")))
    known = [set(stem.split("_")) for stem in stems]
    if not words or any(words <= theirs or theirs <= words for theirs in known):
        return True
    common = set.intersection(*known)
    if len(known) > 1 and common:
        return common <= words
    return len(known) >= _NAMES_THAT_SAY_NOTHING
