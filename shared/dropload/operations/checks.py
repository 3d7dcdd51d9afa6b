"""Whether the settings, storage, driver, database and permissions are in order."""

from __future__ import annotations

import io
import uuid
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import polars as pl
import sqlalchemy as sa

from dropload.column_types import ColumnType
from dropload.errors import DroploadError
from dropload.operations.places import LANDING, QUEUE, Places
from dropload.storage import Container
from dropload.tables.stored import StoredTable

_BLOB_ROLE = "Create the container, and give this identity the role Storage Blob Data Contributor."
_QUEUE_ROLE = "Create the queue, and give this identity the role Storage Queue Data Contributor."


@dataclass(frozen=True)
class Finding:
    subject: str
    ok: bool
    detail: str
    remedy: str | None = None


class _RollBack(Exception):
    pass


def check(places: Places) -> Iterator[Finding]:
    on_azure = places.has_account
    yield _finding(
        "feeds", "Mend feeds.toml.", lambda: f"{len(places.feeds(on_azure).feeds)} set; the others need no settings"
    )
    database = _finding(
        "driver", "Mend --db or DROPLOAD_DB, or install what is missing.", lambda: places.database.backend.driver()
    )
    yield database
    if database.ok:
        remedy = "Check the server's name, its firewall rules and the login. A paused database needs a minute to wake."
        database = _finding("database", remedy, partial(_connect, places))
        yield database
        if database.ok:
            yield _finding(
                "permissions",
                "Run infra/grant.sql for this login, or make the SQLite file's folder writable.",
                partial(_try_a_load, places),
            )
        yield _finding(
            "profiles",
            _BLOB_ROLE if on_azure else "Make the folder writable.",
            lambda: _write(places.destination(on_azure).shelf.container),
        )
    if on_azure:
        yield _finding("landing", _BLOB_ROLE, lambda: _list(places.account.container(LANDING)))
        yield _finding("queue", _QUEUE_ROLE, lambda: f"{places.account.queue(QUEUE).length():,} messages in {QUEUE}")
    else:
        yield Finding("storage", True, "no Azure account is set, so only local files can be loaded")


def _finding(subject: str, remedy: str, test: Callable[[], str]) -> Finding:
    try:
        return Finding(subject, True, test())
    except (DroploadError, OSError) as error:
        return Finding(subject, False, str(error), remedy)


def _connect(places: Places) -> str:
    with places.database.viewing() as session:
        return session.backend.describe(session.connection)


def _try_a_load(places: Places) -> str:
    """Everything that a load does, on a table that is rolled back."""
    name = f"dropload_check_{uuid.uuid4().hex[:8]}"
    with suppress(_RollBack), places.database.transaction(name) as session:
        table, backend = StoredTable(session, name), session.backend
        for length in (1, 1000):
            table.run(table.statements_to_have({"a": backend.sql_type(ColumnType("text", length=length))}))
        rows = table.sql(["a"])
        backend.insert(session.connection, rows, pl.DataFrame({"a": ["x"]}), {"a": ColumnType("text")})
        for statement in (sa.select(rows), rows.update().values(a="y"), rows.delete()):
            session.connection.execute(statement).close()
        raise _RollBack
    return "can lock, create, alter, insert, select, update and delete"


def _write(container: Container) -> str:
    name = f".check-{uuid.uuid4().hex}"
    container.write(name, io.BytesIO(b"check"))
    container.delete(name)
    return f"can write to {container.address('')}"


def _list(container: Container) -> str:
    next(container.pages("", True, 1), None)
    return f"can list {container.address('')}"
