"""How a feed stands in the ledger, in a few values that change whenever its deliveries or its knowledge do."""

from __future__ import annotations

from collections.abc import Collection
from datetime import date
from typing import Any, get_args

import sqlalchemy as sa

from dropload.delivery import Delivery
from dropload.ledger.schema import feeds, loads
from dropload.loads import UNSETTLED, Status

_SETTLED = [status for status in get_args(Status) if status not in UNSETTLED]
_IS_OF_FEEDS = loads.c.feed.in_(sa.bindparam("feeds", expanding=True))
_IS_OTHER_HELD = (loads.c.status == "held") & _IS_OF_FEEDS & (loads.c.id != sa.bindparam("own"))
_TALLY = (sa.func.count(), sa.func.sum(sa.cast(loads.c.id, sa.BigInteger)))

_KNOWN = sa.select(feeds.c.name, feeds.c.known).where(
    feeds.c.name.in_(sa.bindparam("feeds", expanding=True)) | feeds.c.parent.in_(sa.bindparam("feeds", expanding=True))
)
_DELIVERED = (
    sa.select(loads.c.status, *_TALLY).where(loads.c.status.in_(_SETTLED), _IS_OF_FEEDS).group_by(loads.c.status)
)
_WAITING = sa.select(*_TALLY).where(_IS_OTHER_HELD)
_ASKING = sa.select(loads.c.dated, loads.c.modified, loads.c.id).where(_IS_OTHER_HELD, loads.c.setting == "mode")


class Standing:
    """Only for a database that has a ledger."""

    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection

    def known(self, names: Collection[str]) -> dict[str, str]:
        """The stored memories of these feeds and of their further tables."""
        return dict(self._rows(_KNOWN, feeds=list(names)))

    def delivered(self, names: Collection[str]) -> list[Any]:
        """How many loads have each status, and the sum of their ids."""
        return self._rows(_DELIVERED, feeds=list(names))

    def waiting(self, names: Collection[str], own: Delivery) -> list[Any]:
        """The same for the other files that are held."""
        return self._rows(_WAITING, feeds=list(names), own=own.id)

    def first_asking(self, names: Collection[str], own: Delivery, dated: date | None) -> int | None:
        """The earliest file before this one that is held for the feed's mode."""
        asking = self._connection.execute(_ASKING, {"feeds": list(names), "own": own.id})
        first = min(((day or landed.date(), landed, load_id) for day, landed, load_id in asking), default=None)
        return first[2] if first and first[:2] < (dated or own.modified.date(), own.modified) else None

    def _rows(self, query: sa.Executable, **parameters: Any) -> list[Any]:
        return sorted(map(tuple, self._connection.execute(query, parameters)))
