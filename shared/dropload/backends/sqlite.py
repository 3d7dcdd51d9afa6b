"""SQLite, the embedded default."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import polars as pl
import sqlalchemy as sa
from sqlalchemy.engine.interfaces import ReflectedColumn

from dropload.backends import (
    Retype,
    SqlType,
    grouped,
    grouped_names,
    insert_into,
    new_columns,
    quote,
    quote_table,
    type_name,
)
from dropload.backends.capacity import common_capacity
from dropload.column_types import ColumnType
from dropload.errors import Failure, Held, Transient
from dropload.slots import Slot

_EXACT_DIGITS = 15
_ROWS_IN_A_STATEMENT, _MOST_PARAMETERS = 100, 32_766
_VALUES_AT_A_TIME = 20_000
_TYPES: dict[str, SqlType] = {
    "integer": sa.BIGINT(),
    "float": sa.DOUBLE(),
    "boolean": sa.BOOLEAN(),
    "date": sa.DATE(),
    "time": sa.TIME(),
    "timestamp": sa.DATETIME(),
}


class Sqlite:
    most_columns = 2000

    def __init__(self, path: Path) -> None:
        self._path = path
        self.file: Path | None = path
        self.description = f"SQLite at {path}"
        self.engine = sa.create_engine("sqlite://", creator=self._connect, poolclass=sa.QueuePool, hide_parameters=True)

    def driver(self) -> str:
        return "SQLite is built in"

    def describe(self, connection: sa.Connection) -> str:
        return self.description

    def exists(self) -> bool:
        return self._path.exists()

    def lock(self, connection: sa.Connection, name: str) -> None:
        if not self.is_locked(connection, name):  # one lock covers all tables
            connection.exec_driver_sql("BEGIN IMMEDIATE")

    def is_locked(self, connection: sa.Connection, name: str) -> bool:
        return bool(connection.connection.in_transaction)

    def locate(self, table: str) -> tuple[str | None, str]:
        return None, table

    def sql_type(self, column: ColumnType) -> SqlType:
        """SQLite's numbers keep 15 digits, so a longer decimal is text."""
        if column.kind == "decimal" and column.digits + column.scale <= _EXACT_DIGITS:
            return sa.DECIMAL(_EXACT_DIGITS, column.scale)
        return _TYPES.get(column.kind, sa.TEXT())

    def capacity(self, name: str, sql_type: SqlType) -> Slot:
        slot = common_capacity(name, sql_type) or Slot(name, ColumnType("empty"), fixed=True)
        return replace(slot, significant_digits=_EXACT_DIGITS) if slot.type.kind == "decimal" else slot

    def columns(self, connection: sa.Connection, table: sa.Table) -> list[ReflectedColumn]:
        try:
            return sa.inspect(connection).get_columns(table.name)
        except sa.exc.NoSuchTableError:
            return []

    def numbered_column(self, columns: Sequence[ReflectedColumn]) -> str | None:
        """A sole key that is declared INTEGER is the row id."""
        keys = [column for column in columns if column.get("primary_key")]
        return keys[0]["name"] if len(keys) == 1 and type(keys[0]["type"]) is sa.INTEGER else None

    def unique_keys(self, connection: sa.Connection, table: sa.Table) -> list[list[str]]:
        indexed = (
            "SELECT i.name, c.name FROM pragma_index_list(?1) i, pragma_index_info(i.name) c "
            'WHERE i."unique" AND NOT i.partial '
            "UNION ALL SELECT '', name FROM pragma_table_info(?1) WHERE pk"
        )
        return grouped_names(connection.exec_driver_sql(indexed, (table.name,)))

    def compares(self, sql_type: SqlType) -> bool:
        return True

    def cluster(self, connection: sa.Connection, table: sa.Table, columns: Sequence[str]) -> list[str]:
        name = quote(connection, f"dropload_by_load_{table.name}")
        names = ", ".join(quote(connection, column) for column in columns)
        return [f"CREATE INDEX {name} ON {quote_table(connection, table)} ({names})"]

    def has_index(self, connection: sa.Connection, table: sa.Table, name: str) -> bool:
        return self.definition(connection, sa.Table(name, sa.MetaData())) is not None

    def definition(self, connection: sa.Connection, view: sa.Table) -> str | None:
        found = "SELECT CASE type WHEN 'view' THEN sql ELSE '' END FROM sqlite_master WHERE name = ? COLLATE NOCASE"
        return connection.exec_driver_sql(found, (view.name,)).scalar()

    def may_create_views(self, connection: sa.Connection) -> bool:
        return True

    def day_of(self, moment: sa.ColumnElement[Any]) -> sa.ColumnElement[Any]:
        return sa.func.date(moment)

    def create_temporary(self, connection: sa.Connection, name: str, columns: Mapping[str, SqlType]) -> sa.Table:
        table = sa.Table(name, sa.MetaData(), *new_columns(columns), prefixes=["TEMPORARY"])
        table.create(connection)
        return table

    def prepare_to_join(self, connection: sa.Connection, temporary: sa.Table, columns: Sequence[str]) -> None:
        sa.Index(f"{temporary.name}_keys", *(temporary.c[name] for name in columns)).create(connection)

    def retype(self, connection: sa.Connection, table: sa.Table, changes: list[Retype]) -> list[str]:
        """SQLite cannot alter a column, so the table is made anew from its own definition."""
        children = 'SELECT t.name FROM sqlite_master t, pragma_foreign_key_list(t.name) k WHERE k."table" = ?'
        if child := connection.exec_driver_sql(children, (table.name,)).scalar():
            raise Held(f"Column {changes[0].column!r} has to widen, which a foreign key of {child} prevents in SQLite.")
        name, draft = quote_table(connection, table), quote(connection, "dropload_rebuilding")
        stored = (
            "SELECT sql FROM sqlite_master WHERE tbl_name = ? COLLATE NOCASE AND sql NOT NULL ORDER BY type <> 'table'"
        )
        definition, *indexes_and_triggers = connection.exec_driver_sql(stored, (table.name,)).scalars()
        columns = definition[definition.index("(", definition.lower().find(table.name.lower()) + len(table.name)) :]
        sources = {
            row.name: quote(connection, row.name) for row in connection.exec_driver_sql(f"PRAGMA table_info({name})")
        }
        names = ", ".join(sources.values())
        for change in changes:
            column = re.escape(change.column.replace('"', '""'))
            declared = rf"""([(,]\s*["`\[]?{column}["`\]]?\s+)\w+(?:\s*\([\d, ]*\))?"""
            columns = re.sub(declared, rf"\g<1>{type_name(connection, change.new)}", columns, count=1)
            sources[change.column] = _converted(sources[change.column], change)
        return [
            f"CREATE TABLE {draft} {columns}",
            f"INSERT INTO {draft} ({names}) SELECT {', '.join(sources.values())} FROM {name}",
            f"DROP TABLE {name}",
            f"ALTER TABLE {draft} RENAME TO {name}",
            *indexes_and_triggers,
        ]

    def insert(
        self, connection: sa.Connection, table: sa.Table, rows: pl.DataFrame, types: Mapping[str, ColumnType]
    ) -> None:
        """Many rows to a statement, which is the fastest way in."""
        head = insert_into(connection, table, rows.columns)
        width = rows.width
        group = min(_ROWS_IN_A_STATEMENT, _MOST_PARAMETERS // width)
        columns = [_bindable(column, types[column.name]) for column in rows.get_columns()]
        step = max(1, _VALUES_AT_A_TIME // (width * group)) * group
        driver = connection.connection.driver_connection
        assert driver is not None
        for start in range(0, rows.height, step):
            for count, values in grouped([column.slice(start, step) for column in columns], group):
                driver.executemany(_statement(head, width, count), values)

    def translate(self, error: Exception) -> Exception:
        if isinstance(error, sqlite3.IntegrityError | sqlite3.DataError):
            return Held(f"The database refused the rows: {error}.")
        busy = getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)
        return (Transient if busy else Failure)(f"{self.description}: {error}.")

    def _connect(self) -> sqlite3.Connection:
        # With no isolation level, sqlite3 leaves BEGIN to `lock`, and DDL rolls back with the rest.
        connection = sqlite3.connect(self._path, timeout=300, isolation_level=None, check_same_thread=False)
        connection.execute("PRAGMA legacy_alter_table = ON")  # views keep naming a table that is made anew
        connection.execute("PRAGMA foreign_keys = ON")
        return connection


@lru_cache(maxsize=16)
def _statement(head: str, width: int, rows: int) -> str:
    return f"{head} VALUES " + ",".join([f"({','.join('?' * width)})"] * rows)


def _bindable(column: pl.Series, column_type: ColumnType) -> pl.Series:
    if column_type.kind == "decimal":
        return column.cast(pl.Float64 if column_type.digits + column_type.scale <= _EXACT_DIGITS else pl.String)
    if column_type.kind == "timestamp":
        return column.cast(pl.String).str.strip_suffix(".000000")
    if column_type.kind == "time":
        return column.dt.to_string("%T%.6f").str.strip_suffix(".000000")
    if column_type.kind == "timestamp_offset":
        return column.str.replace(".000000", "", literal=True)
    if column_type.kind == "boolean":
        return column.cast(pl.Int8)  # sqlite3 binds a bool through its slow adapters
    return column.cast(pl.String) if column_type.kind == "date" else column


def _converted(column: str, change: Retype) -> str:
    if isinstance(change.old, sa.DECIMAL) and isinstance(change.new, sa.TEXT):
        return f"CASE WHEN {column} NOT NULL THEN printf('%.{change.old.scale}f', {column}) END"
    if isinstance(change.old, sa.DATE) and isinstance(change.new, sa.DATETIME):
        return f"{column} || ' 00:00:00'"
    return column
