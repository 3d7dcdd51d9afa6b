"""The record of every file that dropload has seen, and of what each feed has learnt."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from dropload.backends import as_literals
from dropload.delivery import Delivery
from dropload.ledger.columns import DELIVERY_ID, SELECT_LOADS, address_key, load_of, values_of
from dropload.ledger.schema import feeds, loads
from dropload.ledger.timeline import LedgerTimeline
from dropload.loads import UNSETTLED, Entry, Load
from dropload.memory import Memory

_MOST_PARAMETERS = 1000  # of SQL Server's 2,100

# Those that run for every file are built once.
_IS_AT_ADDRESS = loads.c.address_key == sa.bindparam("key")
_IN_ORDER = SELECT_LOADS.order_by(loads.c.id)
_LAST_DELIVERY = sa.select(sa.func.max(DELIVERY_ID)).where(_IS_AT_ADDRESS).correlate(None).scalar_subquery()
_LATEST = _IN_ORDER.where(_IS_AT_ADDRESS, _LAST_DELIVERY == DELIVERY_ID)
_RANKED = _IN_ORDER.where(loads.c.ranked.is_not(None))
_WAITING = _IN_ORDER.where(_IS_AT_ADDRESS, loads.c.status.in_(UNSETTLED))
_OF_SAME_BYTES = _IN_ORDER.where(loads.c.sha256 == sa.bindparam("sha256"))
_MEMORY = sa.select(feeds.c.known).where(feeds.c.name == sa.bindparam("name"))
_FAMILY = sa.select(feeds.c.name, feeds.c.known).where(
    (feeds.c.name == sa.bindparam("name")) | (feeds.c.parent == sa.bindparam("name"))
)
_PROFILE = sa.select(loads.c.profile).where(loads.c.id == sa.bindparam("id"))
_INSERT = loads.insert()


@dataclass(frozen=True)
class FeedTotals:
    feed: str
    table: str
    files: int
    rows: int
    last_delivery: datetime


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


class Ledger:
    def __init__(self, connection: sa.Connection, exists: bool) -> None:
        self._connection, self._exists = connection, exists

    @property
    def exists(self) -> bool:
        return self._exists

    # Deliveries

    def latest(self, address: str) -> Entry | None:
        return next(iter(_entries(self._loads(_LATEST, key=address_key(address)))), None)

    def entry_of(self, load_id: int) -> Entry | None:
        load = self.load(load_id)
        if load is None:
            return None
        siblings = _IN_ORDER.where(_IS_AT_ADDRESS, DELIVERY_ID.in_([load.delivery.id]))
        return Entry(self._loads(siblings, key=address_key(load.delivery.address)))

    def of_same_bytes(self, delivery: Delivery) -> list[Entry]:
        entries = _entries(self._loads(_OF_SAME_BYTES, sha256=delivery.sha256))
        return [entry for entry in entries if entry.delivery.feed == delivery.feed]

    def latest_of_each_feed(self) -> list[Delivery]:
        latest = sa.select(sa.func.max(loads.c.id)).where(loads.c.sha256.is_not(None)).group_by(loads.c.feed)
        return [load.delivery for load in self._loads(_IN_ORDER.where(loads.c.id.in_(latest.correlate(None))))]

    def move(self, old: Path, new: Path) -> None:
        """The files of one local folder are now in another."""
        for load in self._loads(_IN_ORDER):
            address = Path(load.delivery.address)
            if address.is_relative_to(old):
                self.save(replace(load, delivery=replace(load.delivery, address=str(new / address.relative_to(old)))))

    def seen(self, addresses: Sequence[str]) -> set[tuple[str, str]]:
        """Each address with each version of it that has an entry."""
        keys = list(map(address_key, addresses))
        query = sa.select(loads.c.address, loads.c.version)
        pages = (keys[at : at + _MOST_PARAMETERS] for at in range(0, len(keys), _MOST_PARAMETERS))
        rows = (row for page in pages for row in self._rows(query.where(loads.c.address_key.in_(page))))
        return {(row.address, row.version) for row in rows}

    def profile(self, entry: Entry) -> dict[str, Any] | None:
        """The stored profile, with the status that the entry has now."""
        ((text,),) = self._rows(_PROFILE, id=entry.main.id)
        return json.loads(text) | {"status": entry.status, "message": entry.message} if text else None

    # Loads

    def load(self, load_id: int) -> Load | None:
        return next(iter(self._loads(SELECT_LOADS.where(loads.c.id == load_id))), None)

    def waiting_at(self, address: str) -> list[Load]:
        """The held and failed versions of one file."""
        return self._loads(_WAITING, key=address_key(address))

    def unsettled(self) -> list[Load]:
        return self._loads(_IN_ORDER.where(loads.c.status.in_(UNSETTLED)))

    def loads(self, ids: Collection[int]) -> list[Load]:
        return self._loads(_IN_ORDER.where(loads.c.id.in_(as_literals(ids)))) if ids else []

    def timeline(self, feed: str, table: str) -> LedgerTimeline:
        return LedgerTimeline(self._loads, feed, table)

    def accepted(self, feed: str) -> list[Load]:
        return [load for load in self._loads(_RANKED.where(loads.c.feed == feed)) if load.takes_part]

    def loaded_into(self, table: str) -> list[Load]:
        return [load for load in self._loads(_RANKED.where(loads.c.table_name == table)) if load.takes_part]

    def replacers(self, feed: str, table: str, before: datetime) -> list[Load]:
        """The loads of earlier dates whose replaced rows are still kept."""
        keeps_rows = (loads.c.rows_replaced > 0) & (loads.c.restorable == sa.true())
        return self._loads(
            _RANKED.where(loads.c.feed == feed, loads.c.table_name == table, keeps_rows, loads.c.ranked <= before)
        )

    def repeats(self, load: Load) -> str:
        """Its note of the rows that it brought unchanged."""
        ((note,),) = self._rows(sa.select(loads.c.repeats).where(loads.c.id == load.id))
        return str(note or "")

    def notable(self, most: int) -> list[Load]:
        """The latest loads that have rejects or drift."""
        has_news = (loads.c.rows_rejected > 0) | loads.c.drift.is_not(None)
        newest_first = SELECT_LOADS.order_by(loads.c.id.desc())
        return self._loads(newest_first.where(loads.c.status == "loaded", has_news).limit(most))

    def totals(self) -> list[FeedTotals]:
        is_loaded = sa.case((loads.c.status == "loaded", 1), else_=0)
        sums = (
            sa.func.max(loads.c.table_name),
            sa.func.sum(is_loaded),
            sa.func.sum(loads.c.rows_live),
            sa.func.max(loads.c.recorded),
        )
        rows = self._rows(sa.select(loads.c.feed, *sums).group_by(loads.c.feed).order_by(loads.c.feed))
        return [FeedTotals(feed, table, int(files), int(live), last) for feed, table, files, live, last in rows]

    def add(self, load: Load) -> Load:
        """Gives the load its id. A delivery's first load gives the delivery its id, too."""
        values = {name: value for name, value in values_of(load).items() if value is not None}
        result = self._connection.execute(_INSERT, values)
        assert result.inserted_primary_key is not None
        load_id = result.inserted_primary_key[0]
        return replace(load, id=load_id, delivery=replace(load.delivery, id=load.delivery.id or load_id))

    def save(self, load: Load, profile: dict[str, Any] | None = None, repeats: str | None = None) -> None:
        values = values_of(load)
        if profile is not None:
            values["profile"] = json.dumps(profile)
        if repeats is not None:
            values["repeats"] = repeats or None
        given = {name: value for name, value in values.items() if value is not None}
        self._connection.execute(_update(frozenset(values.keys() - given.keys())), given | {"which": load.id})

    def forget(self, load: Load) -> None:
        self._connection.execute(loads.delete().where(loads.c.id == load.id))

    # What feeds have learnt

    def memory(self, feed: str) -> Memory:
        return next((Memory.model_validate_json(text) for (text,) in self._rows(_MEMORY, name=feed)), Memory())

    def family(self, feed: str) -> dict[str, Memory]:
        """The feed's memory and its further tables', of those that have one."""
        memories = {name: Memory.model_validate_json(text) for name, text in sorted(self._rows(_FAMILY, name=feed))}
        # A server may find the feed under another case, and then it is the same feed.
        return {feed if name.casefold() == feed.casefold() else name: memory for name, memory in memories.items()}

    def save_memory(self, feed: str, memory: Memory) -> None:
        before = self.memory(feed)
        values = {"known": memory.model_dump_json()}
        if memory.parent:
            values["parent"] = memory.parent
        if before == Memory():
            self._connection.execute(feeds.insert(), values | {"name": feed})
        elif memory != before:
            self._connection.execute(feeds.update().where(feeds.c.name == feed), values)

    def with_assumptions(self, feed: str | None = None) -> list[Load]:
        """The loads that were read by a likelihood, of one feed's files or of all."""
        query = _RANKED.where(loads.c.facts.like('%"assumed"%'))
        return self._loads(query.where(loads.c.delivery_feed == feed) if feed else query)

    def _loads(self, query: sa.Executable, **parameters: Any) -> list[Load]:
        return list(map(load_of, self._rows(query, **parameters)))

    def _rows(self, query: sa.Executable, **parameters: Any) -> Sequence[Any]:
        return self._connection.execute(query, parameters).all() if self._exists else []


def _entries(found: Iterable[Load]) -> list[Entry]:
    in_order = sorted(found, key=lambda load: (load.delivery.id, load.id))
    return [Entry(list(group)) for _, group in groupby(in_order, lambda load: load.delivery.id)]


@cache
def _update(nulls: frozenset[str]) -> sa.Update:
    """NULL is written out: for each bound None, pyodbc asks the server about its type."""
    return loads.update().where(loads.c.id == sa.bindparam("which")).values(dict.fromkeys(nulls, sa.null()))
