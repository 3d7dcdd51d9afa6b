"""Creating the ledger, or bringing an earlier format up to date. The caller has the lock and the transaction."""

from __future__ import annotations

import json
from datetime import datetime, time
from typing import Any

import sqlalchemy as sa

from dropload.errors import Failure
from dropload.labels import label_of
from dropload.ledger.schema import FORMAT_VERSION, feeds, format_table, loads, metadata
from dropload.names import header_key

NO_LEDGER = 0


def version_of(connection: sa.Connection) -> int:
    if not sa.inspect(connection).has_table(format_table.name):
        return NO_LEDGER
    version: int = connection.execute(sa.select(format_table.c.version)).scalar_one()
    if version > FORMAT_VERSION:
        raise Failure(f"The ledger has format {version}, from a newer release of dropload. Upgrade dropload.")
    return version


def migrate(connection: sa.Connection) -> None:
    """Asks for the version itself, since another worker may have had the lock first."""
    version = version_of(connection)
    if version == NO_LEDGER:
        metadata.create_all(connection, checkfirst=False)
        connection.execute(format_table.insert().values(version=FORMAT_VERSION))
    elif version < FORMAT_VERSION:
        for step in range(version, FORMAT_VERSION):
            _STEP_FROM[step](connection)
        connection.execute(format_table.update().values(version=FORMAT_VERSION))


def _from_format_1(connection: sa.Connection) -> None:
    """Each file had one table, so each load becomes a delivery of its own. Only the samples of rows go."""
    _add_columns(connection, loads, "delivery_id", "delivery_feed", "part", "member", "digest", "latest", "facts")
    _add_columns(connection, loads, "ranked", "repeats", "partition_key", "kept_until")
    connection.exec_driver_sql("ALTER TABLE dropload_loads DROP COLUMN probes")
    connection.exec_driver_sql("DROP TABLE dropload_samples")
    _add_columns(connection, feeds, "parent")
    connection.execute(loads.update().values(delivery_id=loads.c.id, delivery_feed=loads.c.feed, digest=loads.c.sha256))
    _rank(connection)
    for index in loads.indexes:
        if index.name in ("ix_dropload_loads_ranked", "ix_dropload_loads_sha256"):
            index.create(connection)
    for feed, text in connection.execute(sa.select(feeds.c.name, feeds.c.known)).all():
        known = json.loads(text)
        known["is_of_format_1"] = True
        known["recipe"] = {
            "outline": _outline_of(known),
            "dialect": _latest_dialect(connection, feed),
            "date_orders": known.pop("date_orders"),
            "decimal_marks": known.pop("decimal_marks"),
        }
        connection.execute(feeds.update().where(feeds.c.name == feed).values(known=json.dumps(known)))


_STEP_FROM = {1: _from_format_1}


def _rank(connection: sa.Connection) -> None:
    """Format 1 knew only days in paths. A month is a date now, so earlier loads must rank by theirs too."""
    counts = loads.c.status.in_(["loaded", "replaced", "duplicate"])
    for load_id, path in connection.execute(
        sa.select(loads.c.id, loads.c.path).where(counts, loads.c.dated.is_(None))
    ).all():
        if dated := label_of(path).dated:
            connection.execute(loads.update().where(loads.c.id == load_id).values(dated=dated))
    connection.execute(loads.update().where(counts).values(ranked=loads.c.modified))
    for (day,) in connection.execute(
        sa.select(loads.c.dated).distinct().where(counts, loads.c.dated.is_not(None))
    ).all():
        connection.execute(
            loads.update().where(counts, loads.c.dated == day).values(ranked=datetime.combine(day, time()))
        )


def _add_columns(connection: sa.Connection, table: sa.Table, *names: str) -> None:
    for name in names:
        column = sa.schema.CreateColumn(table.c[name]).compile(connection)
        connection.exec_driver_sql(f"ALTER TABLE {table.name} ADD {column}")


def _outline_of(known: dict[str, Any]) -> dict[str, Any]:
    keys = [header_key(known["columns"][name]["header"] or "") for name in known["layout"]]
    return {"headers": keys if any(keys) else [], "width": len(keys)}


def _latest_dialect(connection: sa.Connection, feed: str) -> Any:
    latest = sa.select(loads.c.profile).where(loads.c.feed == feed, loads.c.status == "loaded")
    profile = connection.execute(latest.order_by(loads.c.id.desc()).limit(1)).scalar()
    return json.loads(profile)["dialect"] if profile else None
