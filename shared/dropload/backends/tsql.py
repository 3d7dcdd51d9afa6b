"""Azure SQL and SQL Server, through pyodbc."""

from __future__ import annotations

import copy
import os
import re
import struct
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl
import sqlalchemy as sa
from sqlalchemy.dialects import mssql
from sqlalchemy.engine.interfaces import ReflectedColumn

from dropload import identity, limits
from dropload.backends import Retype, SqlType, grouped_names, new_columns, quote, quote_table, type_name
from dropload.backends.connection_string import INSTALL_DRIVER, Login
from dropload.backends.tsql_capacity import tsql_capacity
from dropload.backends.tsql_columns import tsql_columns
from dropload.backends.tsql_writers import Writer
from dropload.column_types import ColumnType
from dropload.errors import Failure, Held, Transient
from dropload.names import OWN_PREFIX
from dropload.slots import Slot

_ACCESS_TOKEN = 1256  # SQL_COPT_SS_ACCESS_TOKEN
_LOCK_WAIT_MS = 20 * 60 * 1000
_TEXT_LENGTHS = (64, 256, 1024, 4000)  # widening nvarchar(n) is free, and to max it rewrites the table
_TRANSIENT_CODES = {615, 926, 1205, 1222, 4060, 4221, 10928, 10929, 40197, 40501, 40613, 49918, 49919, 49920}
_TRANSIENT_STATES = ("08", "HYT", "40001", "40003")
_INCOMPARABLE = ("NullType", "XML", "TEXT", "NTEXT", "IMAGE", "SQL_VARIANT")
_DATA_CODES = {511, 1701}  # a row, or a table's least row, passes 8,060 bytes
_TYPES: dict[str, SqlType] = {
    "integer": sa.BIGINT(),
    "float": sa.FLOAT(53),
    "boolean": mssql.BIT(),
    "date": sa.DATE(),
    "time": mssql.TIME(6),  # type: ignore[no-untyped-call]
    "timestamp": mssql.DATETIME2(6),  # type: ignore[no-untyped-call]
    "timestamp_offset": mssql.DATETIMEOFFSET(6),  # type: ignore[no-untyped-call]
}


class TSql:
    most_columns = 1024
    file: Path | None = None

    def __init__(self, connection_string: str) -> None:
        self._login = Login.parse(connection_string)
        self.description = str(self._login)
        try:
            import pyodbc
        except ImportError:
            raise Failure(f"pyodbc cannot start, because unixODBC is missing. {INSTALL_DRIVER}") from None
        pyodbc.pooling = False  # SQLAlchemy's pool can tell a dead connection, and renews tokens
        self.engine = sa.create_engine(
            "mssql+pyodbc://",
            creator=self._connect,
            pool_pre_ping=True,
            pool_recycle=1500,
            hide_parameters=True,
            deprecate_large_types=True,
        )
        self.writer = Writer()

    def driver(self) -> str:
        import pyodbc

        name = self._login.driver(pyodbc.drivers())
        if name and name not in pyodbc.drivers() and not os.path.isfile(name):
            raise Failure(f"The ODBC driver {name!r} was not found. {INSTALL_DRIVER}")
        return name or "the DSN's"

    def describe(self, connection: sa.Connection) -> str:
        return f"{self.description}, {self.writer.choose(connection)} writer"

    def exists(self) -> bool:
        return True

    def lock(self, connection: sa.Connection, name: str) -> None:
        # The lock needs an open transaction, and EXEC does not start one.
        connection.exec_driver_sql("SELECT COUNT(*) FROM sys.schemas").scalar()
        granted = connection.exec_driver_sql(
            "DECLARE @granted int; EXEC @granted = sp_getapplock @Resource = ?, @LockMode = 'Exclusive', "
            f"@LockOwner = 'Transaction', @LockTimeout = {_LOCK_WAIT_MS}; SELECT @granted",
            (_resource(name),),
        ).scalar_one()
        if granted < 0:
            raise (Failure if granted == -999 else Transient)(f"The lock on {name} was not granted (code {granted}).")

    def is_locked(self, connection: sa.Connection, name: str) -> bool:
        mode = connection.exec_driver_sql("SELECT APPLOCK_MODE('public', ?, 'Transaction')", (_resource(name),))
        return bool(mode.scalar() == "Exclusive")

    def locate(self, table: str) -> tuple[str | None, str]:
        schema, _, name = table.rpartition(".")
        return schema or None, name

    def sql_type(self, column: ColumnType) -> SqlType:
        if column.kind == "decimal":
            return sa.DECIMAL(19 if column.digits + column.scale <= 19 else limits.DECIMAL_DIGITS, column.scale)
        return _TYPES.get(column.kind) or sa.NVARCHAR(
            next((size for size in _TEXT_LENGTHS if size >= column.length), None)
        )

    def capacity(self, name: str, sql_type: SqlType) -> Slot:
        return tsql_capacity(name, sql_type)

    def columns(self, connection: sa.Connection, table: sa.Table) -> list[ReflectedColumn]:
        return tsql_columns(connection, table)

    def numbered_column(self, columns: Sequence[ReflectedColumn]) -> str | None:
        return None  # an identity column takes no value at all

    def unique_keys(self, connection: sa.Connection, table: sa.Table) -> list[list[str]]:
        indexed = (
            "SELECT i.name, COL_NAME(i.object_id, c.column_id) FROM sys.indexes i JOIN sys.index_columns c "
            "ON c.object_id = i.object_id AND c.index_id = i.index_id "
            "WHERE i.object_id = OBJECT_ID(?) AND i.is_unique = 1 AND i.has_filter = 0 AND i.ignore_dup_key = 0 "
            "AND c.key_ordinal > 0"
        )
        return grouped_names(connection.exec_driver_sql(indexed, (quote_table(connection, table),)))

    def compares(self, sql_type: SqlType) -> bool:
        return type(sql_type).__name__ not in _INCOMPARABLE

    def cluster(self, connection: sa.Connection, table: sa.Table, columns: Sequence[str]) -> list[str]:
        names = ", ".join(quote(connection, column) for column in columns)
        return [f"CREATE CLUSTERED INDEX by_load ON {quote_table(connection, table)} ({names})"]

    def has_index(self, connection: sa.Connection, table: sa.Table, name: str) -> bool:
        names = connection.exec_driver_sql(
            "SELECT name FROM sys.indexes WHERE object_id = OBJECT_ID(?)", (quote_table(connection, table),)
        )
        return any((found or "").casefold().startswith(OWN_PREFIX + "ix_") for found in names.scalars().all())

    def definition(self, connection: sa.Connection, view: sa.Table) -> str | None:
        name = quote_table(connection, view)
        object_id = connection.exec_driver_sql("SELECT OBJECT_ID(?)", (name,)).scalar()
        if object_id is None:
            return None
        return connection.exec_driver_sql("SELECT OBJECT_DEFINITION(?)", (object_id,)).scalar() or ""

    def may_create_views(self, connection: sa.Connection) -> bool:
        return (
            connection.exec_driver_sql("SELECT HAS_PERMS_BY_NAME(DB_NAME(), 'DATABASE', 'CREATE VIEW')").scalar() != 0
        )

    def day_of(self, moment: sa.ColumnElement[Any]) -> sa.ColumnElement[Any]:
        return sa.cast(moment, mssql.DATE())

    def create_temporary(self, connection: sa.Connection, name: str, columns: Mapping[str, SqlType]) -> sa.Table:
        """Text would otherwise get tempdb's collation, and could not be compared with the database's."""
        collated = {column: _in_databases_collation(sql_type) for column, sql_type in columns.items()}
        table = sa.Table(f"#{name}", sa.MetaData(), *new_columns(collated))
        table.create(connection)
        return table

    def prepare_to_join(self, connection: sa.Connection, temporary: sa.Table, columns: Sequence[str]) -> None:
        """The server has hash joins."""

    def retype(self, connection: sa.Connection, table: sa.Table, changes: list[Retype]) -> list[str]:
        """ALTER COLUMN resets whatever it is not told: NOT NULL, and a collation other than the database's."""
        usual = connection.exec_driver_sql("SELECT collation_name FROM sys.databases WHERE name = DB_NAME()").scalar()
        return [
            f"ALTER TABLE {quote_table(connection, table)} ALTER COLUMN {quote(connection, change.column)} "
            + type_name(connection, change.new).removesuffix(f" COLLATE {usual}")
            + " NOT NULL" * change.required
            for change in changes
        ]

    def insert(
        self, connection: sa.Connection, table: sa.Table, rows: pl.DataFrame, types: Mapping[str, ColumnType]
    ) -> None:
        self.writer.insert(connection, table, rows, types)

    def translate(self, error: Exception) -> Exception:
        state, text = (str(part) for part in (*error.args, "", "")[:2])
        codes = {int(code) for code in re.findall(r"\((\d+)\)(?= \(SQL|;|$)", text)}
        reason = self._login.without_secrets(re.sub(r"(\[[^\]]*\] ?){2,}| \(SQL\w+\)", "", text or state)).strip()
        if state == "IM002" or "Can't open lib" in text:
            return Failure(f"The ODBC driver was not found. {INSTALL_DRIVER}")
        if "certificate verify failed" not in text and (
            codes & _TRANSIENT_CODES or state.startswith(_TRANSIENT_STATES)
        ):
            return Transient(f"{self.description}: {reason}")
        if state.startswith(("22", "23")) or codes & _DATA_CODES or any(50_000 <= code < 1_000_000 for code in codes):
            return Held(f"The database refused the rows: {reason}")
        return Failure(f"{self.description}: {reason}")

    def _connect(self) -> Any:
        import pyodbc

        connection_string = self._login.odbc(pyodbc.drivers())
        token = {_ACCESS_TOKEN: self._token()} if self._login.by_identity else {}
        return pyodbc.connect(connection_string, timeout=self._login.timeout, attrs_before=token)

    def _token(self) -> bytes:
        from azure.core.exceptions import AzureError, ClientAuthenticationError

        try:
            token = identity.credential(self._login.client_id).get_token("https://database.windows.net/.default").token
        except AzureError as error:
            kind = Failure if isinstance(error, ClientAuthenticationError) else Transient
            raise kind(
                "No Azure identity could sign in to SQL. Run `az login`, or give the app a managed identity."
            ) from None
        encoded = token.encode("utf-16-le")
        return struct.pack("<I", len(encoded)) + encoded


def _in_databases_collation(sql_type: SqlType) -> SqlType:
    if not isinstance(sql_type, sa.String) or sql_type.collation:
        return sql_type
    collated = copy.copy(sql_type)
    collated.collation = "DATABASE_DEFAULT"
    return collated


def _resource(table: str) -> str:
    """Without the schema, so that `orders` and `dbo.orders` share a lock."""
    return f"dropload:{table.casefold().split('.')[-1]}"
