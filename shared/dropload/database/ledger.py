"""The record of every file that dropload has seen, and of what each feed has learnt."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, fields
from datetime import UTC, datetime
from functools import cache
from typing import Any

import polars as pl
import sqlalchemy as sa

from dropload.database.backend import Backend
from dropload.database.schema import feeds, loads, samples
from dropload.planning.deliveries import UNSETTLED, Entry
from dropload.planning.known import Known
from dropload.profile import ColumnType

_MOST_PARAMETERS = 1000  # of SQL Server's 2,100
_ENTRIES = sa.select(*(loads.c[field.name] for field in fields(Entry)))
_AT_ADDRESS = _ENTRIES.where(loads.c.address_key == sa.bindparam("key")).order_by(loads.c.id)
_LATEST = _AT_ADDRESS.order_by(None).order_by(loads.c.id.desc()).limit(1)
_OF_SIZE = (loads.c.feed == sa.bindparam("feed")) & (loads.c.size == sa.bindparam("size"))
_TWINS = _ENTRIES.where(_OF_SIZE, loads.c.sha256 == sa.bindparam("sha256"))
_KNOWN = sa.select(feeds.c.known).where(feeds.c.name == sa.bindparam("name"))
_INSERT = loads.insert()
_STORED = (
    sa.select(samples.c.row_hash, sa.func.max(samples.c.load_id))
    .where(samples.c.row_hash.in_(sa.bindparam("probes", expanding=True)))
    .where(sa.select(loads.c.status).where(loads.c.id == samples.c.load_id).scalar_subquery() == "loaded")
    .group_by(samples.c.row_hash)
)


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
    def __init__(self, connection: sa.Connection, backend: Backend, exists: bool) -> None:
        self.connection, self.backend, self._exists = connection, backend, exists

    def entry(self, load_id: int) -> Entry | None:
        return next(iter(self.entries(loads.c.id == load_id)), None)

    def latest(self, address: str) -> Entry | None:
        return next(iter(self._entries(_LATEST, key=_key(address))), None)

    def at(self, address: str) -> list[Entry]:
        return self._entries(_AT_ADDRESS, key=_key(address))

    def at_address(self, address: str) -> sa.ColumnElement[bool]:
        return loads.c.address_key == _key(address)

    def twins(self, entry: Entry) -> list[Entry]:
        """The feed's loads of the very same bytes."""
        found = self._entries(_TWINS, feed=entry.feed, size=entry.size, sha256=entry.sha256)
        return [twin for twin in found if twin.status == "loaded" and twin.table_name == entry.table_name]

    def has_size(self, feed: str, size: int) -> bool:
        return bool(self._rows(sa.select(loads.c.id).where(_OF_SIZE).limit(1), feed=feed, size=size))

    def unsettled(self, feed: str | None = None) -> list[Entry]:
        return self.entries(loads.c.status.in_(UNSETTLED), *([loads.c.feed == feed] if feed else []))

    def loaded_into(self, table: str) -> list[Entry]:
        return self.entries(loads.c.status == "loaded", loads.c.table_name == table)

    def notable(self, most: int) -> list[Entry]:
        """The latest loads that have rejects or drift."""
        has_news = (loads.c.rows_rejected > 0) | loads.c.drift.is_not(None)
        return self._entries(
            _ENTRIES.where(loads.c.status == "loaded", has_news).order_by(loads.c.id.desc()).limit(most)
        )

    def recent(self, feed: str, most: int) -> list[Entry]:
        return self._entries(_ENTRIES.where(loads.c.feed == feed).order_by(loads.c.id.desc()).limit(most))[::-1]

    def entries(self, *conditions: sa.ColumnElement[bool]) -> list[Entry]:
        return self._entries(_ENTRIES.where(*conditions).order_by(loads.c.id))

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

    def seen(self, addresses: Sequence[str]) -> set[tuple[str, str]]:
        """Each address with each version of it that has an entry."""
        keys = list(map(_key, addresses))
        query = sa.select(loads.c.address, loads.c.version)
        pages = (keys[at : at + _MOST_PARAMETERS] for at in range(0, len(keys), _MOST_PARAMETERS))
        return {
            (address, version)
            for page in pages
            for address, version in self._rows(query.where(loads.c.address_key.in_(page)))
        }

    def profile(self, entry: Entry) -> dict[str, Any] | None:
        """The stored profile, with the status that the entry has now."""
        ((text,),) = self._rows(sa.select(loads.c.profile).where(loads.c.id == entry.id))
        return json.loads(text) | {"status": entry.status, "message": entry.message} if text else None

    def known(self, feed: str) -> Known:
        return next((Known.model_validate_json(text) for (text,) in self._rows(_KNOWN, name=feed)), Known())

    def stored(self, probes: Collection[int]) -> dict[int, int]:
        """Those of the hashes that a load still has, each with the latest such load."""
        return {row[0]: row[1] for row in self._rows(_STORED, probes=list(probes))} if probes else {}

    def save(self, entry: Entry, profile: dict[str, Any] | None = None) -> None:
        """Add the entry and give it its id, or update it if it has one."""
        entry.recorded = entry.recorded or now()
        values = {name: _storable(value) for name, value in vars(entry).items() if name != "id"}
        values |= {"address_key": _key(entry.address)} | ({"profile": json.dumps(profile)} if profile else {})
        given = {name: value for name, value in values.items() if value is not None}
        if entry.id:
            self.connection.execute(_update(frozenset(values.keys() - given.keys())), given | {"which": entry.id})
        else:
            entry.id = self.connection.execute(_INSERT, given).inserted_primary_key[0]  # type: ignore[index]

    def forget(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            self.connection.execute(loads.delete().where(loads.c.id == entry.id))

    def save_known(self, feed: str, known: Known, before: Known) -> None:
        if before == Known():
            self.connection.execute(feeds.insert(), {"name": feed, "known": known.model_dump_json()})
        elif known != before:
            self.connection.execute(feeds.update().where(feeds.c.name == feed), {"known": known.model_dump_json()})

    def save_samples(self, load_id: int, hashes: list[int]) -> None:
        rows = pl.DataFrame({"row_hash": hashes, "load_id": [load_id] * len(hashes)})
        if hashes:
            self.backend.insert(self.connection, samples, rows, dict.fromkeys(rows.columns, ColumnType("integer")))

    def _entries(self, query: sa.Executable, **parameters: Any) -> list[Entry]:
        return [Entry(*row) for row in self._rows(query, **parameters)]

    def _rows(self, query: sa.Executable, **parameters: Any) -> Sequence[Any]:
        return self.connection.execute(query, parameters).all() if self._exists else []


@cache
def _update(nulls: frozenset[str]) -> sa.Update:
    """NULL is written out: for each bound None, pyodbc asks the server about its type."""
    return loads.update().where(loads.c.id == sa.bindparam("which")).values(dict.fromkeys(nulls, sa.null()))


def _key(address: str) -> str:
    """Addresses are too long to index, and SQL Server would compare them without case."""
    return hashlib.sha256(_storable(address).encode()).hexdigest()[:40]


def _storable(value: Any) -> Any:
    """A local file's name can hold bytes that are no text. They are stored as %XX."""
    if not isinstance(value, str) or value.isascii():
        return value
    return re.sub("[\ud800-\udfff]", lambda byte: f"%{ord(byte[0]) & 0xFF:02X}", value)
