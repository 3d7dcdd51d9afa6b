"""Azure SQL and SQL Server, through pyodbc."""

from __future__ import annotations

import os
import re
import struct
from collections.abc import Mapping
from typing import Any

import polars as pl
import sqlalchemy as sa
from sqlalchemy.dialects import mssql

from dropload import identity, limits
from dropload.database.backend import Retype, SqlType, quote, quote_table, type_name
from dropload.database.connection_string import INSTALL_DRIVER, Login
from dropload.database.tsql_writers import Writer
from dropload.errors import Failure, Held, Transient
from dropload.profile import ColumnType

_ACCESS_TOKEN = 1256  # SQL_COPT_SS_ACCESS_TOKEN
_LOCK_WAIT_MS = 20 * 60 * 1000
_TEXT_LENGTHS = (64, 256, 1024, 4000)  # widening nvarchar(n) is free, and to max it rewrites the table
_TRANSIENT_CODES = {615, 926, 1205, 1222, 4060, 4221, 10928, 10929, 40197, 40501, 40613, 49918, 49919, 49920}
_TRANSIENT_STATES = ("08", "HYT", "40001", "40003")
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
    exact_digits: int | None = None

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
        """The ODBC driver's name, if it is installed."""
        import pyodbc

        name = self._login.driver(pyodbc.drivers())
        if name and name not in pyodbc.drivers() and not os.path.isfile(name):
            raise Failure(f"The ODBC driver {name!r} was not found. {INSTALL_DRIVER}")
        return name or "the DSN's"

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


def _resource(table: str) -> str:
    """Without the schema, so that `orders` and `dbo.orders` share a lock."""
    return f"dropload:{table.casefold().split('.')[-1]}"
