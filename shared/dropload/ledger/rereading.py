"""What the ledger is asked in order to read deliveries again: which there are, and which have a copy."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from itertools import groupby

import sqlalchemy as sa

from dropload.delivery import Delivery
from dropload.ledger.columns import DELIVERY_ID, FILES_FEED, SELECT_LOADS, address_key, load_of
from dropload.ledger.schema import feeds, loads
from dropload.loads import Entry, Load


class Rereading:
    """Only for a database that has a ledger."""

    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection

    def entries(self, feed: str) -> list[Entry]:
        found = self._loads(SELECT_LOADS.where(FILES_FEED.in_([feed])).order_by(DELIVERY_ID, loads.c.id))
        return [Entry(list(group)) for _, group in groupby(found, lambda load: load.delivery.id)]

    def forget_feed(self, feed: str) -> None:
        """All that it has learnt from its files."""
        self._connection.execute(feeds.delete().where(feeds.c.name == feed))

    def keep_until(self, delivery: Delivery, until: datetime) -> None:
        """Versions of a path that have the same bytes share a copy, which the latest of them answers for."""
        self.forget_copy(delivery)
        self._connection.execute(loads.update().where(loads.c.id == delivery.id).values(kept_until=until))

    def expired_copies(self, feed: str, now: datetime, recorded_before: datetime) -> Sequence[Delivery]:
        has_expired = (loads.c.kept_until <= now) | (loads.c.recorded <= recorded_before)
        query = SELECT_LOADS.where(loads.c.kept_until.is_not(None), FILES_FEED.in_([feed]), has_expired)
        return [load.delivery for load in self._loads(query)]

    def lost_with_a_copy(self, current: Delivery) -> Sequence[Delivery]:
        """The path's other versions that have lost a table."""
        is_at_its_path = loads.c.address_key == address_key(current.address)
        lost = sa.select(DELIVERY_ID).where(is_at_its_path, loads.c.version == "").correlate(None)
        has_a_copy = loads.c.kept_until.is_not(None) & (loads.c.sha256 != current.sha256)
        query = SELECT_LOADS.where(is_at_its_path, has_a_copy, loads.c.id.in_(lost)).order_by(loads.c.id)
        return [load.delivery for load in self._loads(query)]

    def forget_copy(self, delivery: Delivery) -> None:
        is_same = (loads.c.address_key == address_key(delivery.address)) & (loads.c.sha256 == delivery.sha256)
        self._connection.execute(loads.update().where(is_same).values(kept_until=sa.null()))

    def _loads(self, query: sa.Executable) -> list[Load]:
        return list(map(load_of, self._connection.execute(query).all()))
