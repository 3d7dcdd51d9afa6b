"""The ledger, and carrying out a plan in one transaction."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa

from dropload.database import schema
from dropload.database.backend import Backend
from dropload.database.ledger import Ledger
from dropload.database.sqlite import Sqlite
from dropload.errors import Failure, Transient, UsageError

DEFAULT_URL = "sqlite:///dropload.db"


class Database:
    def __init__(self, url: str) -> None:
        self.backend = _backend(url)
        self._has_ledger = False

    @property
    def file(self) -> Path | None:
        return self.backend.path if isinstance(self.backend, Sqlite) else None

    @contextmanager
    def reading(self) -> Iterator[Ledger]:
        """Changes nothing, and creates nothing: a database with no ledger reads as an empty one."""
        with self._connection(
            self.backend.engine if self.backend.exists() else sa.create_engine("sqlite://")
        ) as connection:
            yield Ledger(connection, self.backend, self._has_ledger or self._find_ledger(connection))

    @contextmanager
    def transaction(self, table: str) -> Iterator[Ledger]:
        """Has the table to itself, and rolls back unless it ends well."""
        with self._connection(self.backend.engine) as connection:
            if not (self._has_ledger or self._find_ledger(connection)):
                connection.rollback()
                self.backend.lock(connection, schema.format_table.name)
                if not self._find_ledger(connection):
                    schema.create(connection)
                connection.commit()
            self.backend.lock(connection, table)
            yield Ledger(connection, self.backend, exists=True)
            if not self.backend.is_locked(connection, table):  # what is left to commit would be a part of the work
                raise Transient("The server rolled the transaction back and reported no error.")
            connection.commit()

    def close(self) -> None:
        self.backend.engine.dispose()

    @contextmanager
    def _connection(self, engine: sa.Engine) -> Iterator[sa.Connection]:
        try:
            with engine.connect() as connection:
                try:
                    yield connection
                except BaseException:
                    _roll_back(connection)
                    raise
        except (sa.exc.DBAPIError, engine.dialect.loaded_dbapi.Error) as error:
            raise self.backend.translate(getattr(error, "orig", error)) from None

    def _find_ledger(self, connection: sa.Connection) -> bool:
        if sa.inspect(connection).has_table(schema.format_table.name):
            version = connection.execute(sa.select(schema.format_table)).scalar_one()
            if version > schema.FORMAT_VERSION:
                raise Failure(f"The ledger has format {version}, from a newer release of dropload. Upgrade dropload.")
            self._has_ledger = True
        return self._has_ledger


def _roll_back(connection: sa.Connection) -> None:
    """If the server has ended the transaction already, its complaint must not hide the first error."""
    try:
        connection.rollback()
    except sa.exc.DBAPIError:
        connection.invalidate()


def _backend(url: str) -> Backend:
    if not url.startswith("sqlite:"):
        from dropload.database.tsql import TSql

        return TSql(url.strip())
    path = url.removeprefix("sqlite:///")
    if path in (url, "", ":memory:"):
        raise UsageError("A SQLite database is given as sqlite:///relative.db or sqlite:////absolute.db.")
    return Sqlite(Path(path).expanduser().absolute())
