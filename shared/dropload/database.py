"""A database's connections, transactions and locks."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa

from dropload.backends import Backend
from dropload.backends.sqlite import Sqlite
from dropload.errors import Transient, UsageError
from dropload.ledger import Ledger
from dropload.ledger.migration import NO_LEDGER, migrate, version_of
from dropload.ledger.schema import FORMAT_VERSION, format_table

DEFAULT_URL = "sqlite:///dropload.db"


@dataclass(frozen=True)
class Session:
    connection: sa.Connection
    backend: Backend
    ledger: Ledger


class Database:
    def __init__(self, url: str) -> None:
        self.backend = _backend(url)
        self._is_current = False  # whether the ledger is known to be there, in today's format

    @property
    def file(self) -> Path | None:
        return self.backend.file

    @contextmanager
    def viewing(self) -> Iterator[Session]:
        """Changes nothing. No ledger reads as an empty one, and an old one as if it were migrated."""
        engine = self.backend.engine if self.backend.exists() else sa.create_engine("sqlite://")
        with self._connection(engine) as connection:
            version = self._version(connection)
            if NO_LEDGER < version < FORMAT_VERSION:  # and rolled back: the app may still run the earlier release
                self._migrate(connection)
            yield Session(connection, self.backend, Ledger(connection, exists=version != NO_LEDGER))

    @contextmanager
    def transaction(self, table: str) -> Iterator[Session]:
        """Has the table to itself, and rolls back unless it ends well."""
        with self._connection(self.backend.engine) as connection:
            if self._version(connection) < FORMAT_VERSION:
                self._migrate(connection)
                connection.commit()
            self.backend.lock(connection, table)
            yield Session(connection, self.backend, Ledger(connection, exists=True))
            self._commit(connection, table)

    def upgrade(self) -> None:
        """Migrate a ledger of an earlier format, ahead of work that would write to it."""
        if self._is_current or not self.backend.exists():
            return
        with self._connection(self.backend.engine) as connection:
            if NO_LEDGER < self._version(connection) < FORMAT_VERSION:
                self._migrate(connection)
                self._commit(connection, format_table.name)

    def close(self) -> None:
        self.backend.engine.dispose()

    @contextmanager
    def _connection(self, engine: sa.Engine) -> Iterator[sa.Connection]:
        with translating(self.backend), engine.connect() as connection:
            try:
                yield connection
            except BaseException:
                _roll_back(connection)
                raise

    def _version(self, connection: sa.Connection) -> int:
        version = FORMAT_VERSION if self._is_current else version_of(connection)
        self._is_current = version == FORMAT_VERSION
        return version

    def _migrate(self, connection: sa.Connection) -> None:
        connection.rollback()
        self.backend.lock(connection, format_table.name)
        migrate(connection)

    def _commit(self, connection: sa.Connection, locked: str) -> None:
        if not self.backend.is_locked(connection, locked):  # what is left to commit would be a part of the work
            raise Transient("The server rolled the transaction back and reported no error.")
        connection.commit()


@contextmanager
def translating(backend: Backend) -> Iterator[None]:
    """A driver's error becomes one of dropload's."""
    try:
        yield
    except (sa.exc.DBAPIError, backend.engine.dialect.loaded_dbapi.Error) as error:
        raise backend.translate(getattr(error, "orig", error)) from None


def _roll_back(connection: sa.Connection) -> None:
    """If the server has ended the transaction already, its complaint must not hide the first error."""
    try:
        connection.rollback()
    except sa.exc.DBAPIError:
        connection.invalidate()


def _backend(url: str) -> Backend:
    if not url.startswith("sqlite:"):
        from dropload.backends.tsql import TSql

        return TSql(url.strip())
    path = url.removeprefix("sqlite:///")
    if path in (url, "", ":memory:"):
        raise UsageError("A SQLite database is given as sqlite:///relative.db or sqlite:////absolute.db.")
    return Sqlite(Path(path).expanduser().absolute())
