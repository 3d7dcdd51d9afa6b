"""What `status` and the report ask about all feeds at once. Each is one query, which gives so many rows for a feed."""

from __future__ import annotations

import json
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa

from dropload.ledger.columns import DELIVERY_ID, FILES_FEED, SELECT_LOADS, load_of
from dropload.ledger.schema import feeds, loads
from dropload.loads import Load
from dropload.memory import Memory

_LATEST_FIRST = (loads.c.ranked.desc(), loads.c.id.desc())
_IS_PARTED = loads.c.partition_key.is_not(None) & loads.c.ranked.is_not(None)
_PARTITION = (loads.c.feed, loads.c.partition_key)


class PartitionArrival(NamedTuple):
    feed: str
    partition_key: str
    ranked: datetime
    recorded: datetime


class Remarked(NamedTuple):
    feed: str
    load_id: int
    path: str
    remarks: Sequence[str]


class Surveying:
    def __init__(self, connection: sa.Connection, exists: bool) -> None:
        self._connection, self._exists = connection, exists

    def memories(self) -> dict[str, Memory]:
        rows = self._rows(sa.select(feeds.c.name, feeds.c.known))
        return {name: Memory.model_validate_json(text) for name, text in rows}

    def deliveries(self, most: int) -> list[Load]:
        """Each feed's latest loads by their own dates, whatever became of them."""
        day = sa.func.coalesce(loads.c.ranked, loads.c.dated, loads.c.modified)
        latest = _first(most, [loads.c.feed], [day.desc(), loads.c.id.desc()], sa.true())
        return list(map(load_of, self._rows(SELECT_LOADS.where(latest))))

    def last_of_partitions(self) -> list[Load]:
        return list(map(load_of, self._rows(SELECT_LOADS.where(_first(1, _PARTITION, _LATEST_FIRST, _IS_PARTED)))))

    def arrivals(self, most: int) -> list[PartitionArrival]:
        """Each partition's latest."""
        query = sa.select(*_PARTITION, loads.c.ranked, loads.c.recorded)
        return [
            PartitionArrival(*row)
            for row in self._rows(query.where(_first(most, _PARTITION, _LATEST_FIRST, _IS_PARTED)))
        ]

    def left_out(self, most: int) -> list[Remarked]:
        """Each feed's latest files of which something was left out, the latest first."""
        has_remarks = loads.c.ranked.is_not(None) & loads.c.facts.like('%"left_out":%')
        query = sa.select(loads.c.feed, loads.c.id, loads.c.path, loads.c.facts).order_by(*_LATEST_FIRST)
        rows = self._rows(query.where(_first(most, [loads.c.feed], _LATEST_FIRST, has_remarks)))
        return [Remarked(row.feed, row.id, row.path, json.loads(row.facts).get("left_out", ())) for row in rows]

    def partly_lost(self, missing_tables: Sequence[str]) -> Sequence[tuple[str, str, str, int]]:
        """The files' feed, the feed and the table, with the number of files that it has lost and other tables have."""
        counts: sa.ColumnElement[bool] = loads.c.ranked.is_not(None)
        # A table's loads lose their version when it is made again.
        is_lost, stands = ~counts & (loads.c.version == ""), counts
        if missing_tables:
            is_missing = loads.c.table_name.in_(missing_tables)
            is_lost, stands = is_lost | (counts & is_missing), counts & ~is_missing
        standing = sa.select(DELIVERY_ID).where(stands).correlate(None)
        whose = (FILES_FEED, loads.c.feed, loads.c.table_name)
        query = sa.select(*whose, sa.func.count(DELIVERY_ID.distinct())).where(is_lost, DELIVERY_ID.in_(standing))
        return self._rows(query.group_by(*whose).order_by(loads.c.feed))

    def _rows(self, query: sa.Executable) -> Sequence[Any]:
        return self._connection.execute(query).all() if self._exists else []


def _first(
    most: int, of_each: Sequence[Any], order: Sequence[Any], test: sa.ColumnElement[bool]
) -> sa.ColumnElement[bool]:
    """Whether a load is among the first of its group. Only ids are sorted, since the other columns may be long."""
    place = sa.func.row_number().over(partition_by=of_each, order_by=order).label("place")
    placed = sa.select(loads.c.id, place).where(test).subquery()
    return loads.c.id.in_(sa.select(placed.c.id).where(placed.c.place <= most))
