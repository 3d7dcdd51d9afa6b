"""The ledger's loads of one feed, by rank. Each query costs the same however long the feed has run."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from datetime import date, datetime, timedelta
from typing import Any

import sqlalchemy as sa

from dropload.ledger.columns import SELECT_LOADS, address_key, partition_key
from dropload.ledger.schema import loads
from dropload.loads import Load

_MOST_WAITING = 200  # that count as evidence
_RECENT = 25  # of its own partition
_LONGEST_OLD_SPAN = timedelta(days=400)  # format 1 has only the first of a load's days


class LedgerTimeline:
    def __init__(self, find: Callable[[sa.Executable], list[Load]], feed: str, table: str) -> None:
        self._find = find
        self._is_its_own = (loads.c.feed == feed) & (loads.c.table_name == table)
        self._ranked = SELECT_LOADS.where(self._is_its_own, loads.c.ranked.is_not(None))

    def all(self) -> list[Load]:
        return self._find(self._ranked)

    def has_any(self) -> bool:
        return bool(self._find(self._ranked.limit(1)))

    def waiting(self) -> list[Load]:
        held = SELECT_LOADS.where(self._is_its_own, loads.c.status == "held")
        return self._find(held.order_by(loads.c.id.desc()).limit(_MOST_WAITING))

    def latest_paths(self) -> list[str]:
        """Also of files that wait."""
        latest = SELECT_LOADS.where(self._is_its_own).order_by(loads.c.id.desc()).limit(_MOST_WAITING)
        return [load.delivery.path for load in self._find(latest)]

    def near(self, arrived: Sequence[Load], most: int) -> list[Load]:
        """On either side of these in rank, and the latest versions of their file."""
        moment = arrived[-1].rank.moment
        before = self._ids(loads.c.ranked <= moment, most)
        after = self._ids(loads.c.ranked > moment, most, newest_first=False)
        versions = self._ids(loads.c.address_key == address_key(arrived[0].delivery.address), most)
        return self._find(self._ranked.where(sa.or_(*(loads.c.id.in_(ids) for ids in (before, after, versions)))))

    def around(self, arrived: Sequence[Load], days: tuple[date, date] | None = None) -> list[Load]:
        """Of their partitions: later and recent ones, and those with their path, bytes, date, periods or days."""
        first = min(load.rank.moment for load in arrived)
        dates = [load.dated for load in arrived if load.dated]
        is_peer = _is_in_partitions_of(arrived)
        tests = [
            loads.c.ranked >= first,
            loads.c.id.in_(self._ids(is_peer & (loads.c.ranked < first), _RECENT)),
            loads.c.address_key == address_key(arrived[0].delivery.address),
            loads.c.sha256 == arrived[0].delivery.sha256,
            loads.c.dated.between(min(dates), max(dates)) if dates else sa.false(),
            loads.c.periods != "[]" if any(load.periods for load in arrived) else sa.false(),
        ]
        if days:
            long_ago = max(min(days), date.min + _LONGEST_OLD_SPAN) - _LONGEST_OLD_SPAN
            reaches = (loads.c.latest >= min(days)) | (loads.c.latest.is_(None) & (loads.c.earliest >= long_ago))
            tests.append((loads.c.earliest <= max(days)) & reaches)
        return self._find(self._ranked.where(is_peer, sa.or_(*tests)))

    def ids_in(self, peers: Sequence[Load] | None) -> sa.Select[Any]:
        """A query for the loads of these ones' partitions, or of the whole feed."""
        return sa.select(loads.c.id).where(
            self._is_its_own, sa.true() if peers is None else _is_in_partitions_of(peers)
        )

    def old_duplicates(self, after: datetime) -> list[Load]:
        """Release 1.0.0 noted no rows for a snapshot that repeated the one before it."""
        later = self._find(self._ranked.where(loads.c.status == "duplicate", loads.c.ranked > after))
        return [load for load in later if load.is_of_format_1]

    def _ids(self, test: sa.ColumnElement[bool], most: int, newest_first: bool = True) -> sa.Select[Any]:
        order = [column.desc() if newest_first else column for column in (loads.c.ranked, loads.c.id)]
        query = sa.select(loads.c.id).where(self._is_its_own, loads.c.ranked.is_not(None), test)
        return query.order_by(*order).limit(most).correlate(None)


def _is_in_partitions_of(peers: Sequence[Load]) -> sa.ColumnElement[bool]:
    keys = {partition_key(load) for load in peers}
    is_unparted = loads.c.partition_key.is_(None) if None in keys else sa.false()
    return loads.c.partition_key.in_(sorted(filter(None, keys))) | is_unparted
