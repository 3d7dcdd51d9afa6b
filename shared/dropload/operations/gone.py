"""What a rebuild can do about deliveries whose bytes are gone."""

from __future__ import annotations

import shlex
from collections.abc import Sequence

from dropload.errors import Failure
from dropload.loads import Entry, Load

_MOST_NAMED = 5


def is_replaced_whole(entry: Entry, later: Entry, snapshots: set[str]) -> bool:
    """Whether the path's next version leaves nothing but history to this one. `snapshots` are feeds."""
    counting = [load for load in entry.loads if load.takes_part]
    return all(any(_replaces(new, old, new.feed in snapshots) for new in later.loads) for old in counting)


def _replaces(new: Load, old: Load, is_snapshot: bool) -> bool:
    is_of_its_kind = (new.feed, new.member, new.partition) == (old.feed, old.member, old.partition)
    if not is_of_its_kind or not set(old.periods) <= set(new.periods):
        return False
    if new.facts.replaces_its_path or (old.status == "replaced" and new.rows_replaced >= old.rows_loaded):
        return True
    # A path that is overwritten each day has many deliveries, and a new version is of one of them.
    shares_its_rows = old.facts.chain in (0, new.facts.chain) or old.status == "replaced"
    is_its_version = new.facts.is_version and new.dated == old.dated and (bool(old.dated) or shares_its_rows)
    return (is_snapshot or is_its_version) and not new.rows_rejected


def named(entries: Sequence[Entry]) -> str:
    first = ", ".join(f"{entry.delivery.path!r} (load {entry.main.id})" for entry in entries[:_MOST_NAMED])
    return f"{first} and {len(entries) - _MOST_NAMED:,} more" if len(entries) > _MOST_NAMED else first


def refusal(gone: Sequence[Entry], feed: str) -> Failure:
    return Failure(
        f"Nothing has changed: the bytes of {named(gone)} are gone. "
        "They are no longer where they landed, and no copy is among the profiles. Put them back, or run "
        f"`dropload rebuild {shlex.quote(feed)} --from-what-is-left`, which reads an edited file as it is now, "
        "and drops the rows of the others."
    )
