"""Two ways to send rows to a T-SQL server.

OPENJSON is about three times as fast as bound parameters. Some servers lack it or garble text with it, so it
is used only once the server has returned awkward values unchanged. DROPLOAD_WRITER=json or bound forces either.
"""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import closing
from typing import Any, cast

import polars as pl
import sqlalchemy as sa

from dropload.backends import grouped, insert_into
from dropload.column_types import ColumnType

_ROWS, _BYTES = 5000, 16 << 20  # in one batch
_GROUP, _MOST_PARAMETERS = 5, 2090  # in one statement with bound parameters
_AWKWARD = ['"quoted" \\ / \t\r\n\x01', "é 漢字 🙂", "x" * 4001]
_JSON_TYPES = {
    "integer": "bigint",
    "float": "float",
    "boolean": "bit",
    "date": "date",
    "time": "time(6)",
    "timestamp": "datetime2(6)",
    "timestamp_offset": "datetimeoffset(6)",
}
# ODBC's numbers for its SQL types.
_DECIMAL, _DOUBLE, _BIGINT, _BIT, _WVARCHAR, _DATE, _TIMESTAMP = 3, 8, -5, -7, -9, 91, 93
_BOUND_TYPES = {
    "integer": (_BIGINT, 0, 0),
    "float": (_DOUBLE, 0, 0),
    "boolean": (_BIT, 0, 0),
    "date": (_DATE, 10, 0),
    "timestamp": (_TIMESTAMP, 27, 7),
}


class Writer:
    def __init__(self) -> None:
        self.name = os.environ.get("DROPLOAD_WRITER")

    def choose(self, connection: sa.Connection) -> str:
        self.name = self.name or ("json" if _json_is_exact(connection) else "bound")
        return self.name

    def insert(
        self, connection: sa.Connection, table: sa.Table, rows: pl.DataFrame, types: Mapping[str, ColumnType]
    ) -> None:
        write = _insert_json if self.choose(connection) == "json" else _insert_bound
        head = insert_into(connection, table, rows.columns)
        with closing(connection.connection.cursor()) as cursor:  # one cursor prepares its statement once
            write(cursor, head, rows, [types[name] for name in rows.columns])


def _batches(rows: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Bound parameters take room for the longest value on every row."""
    row_bytes = sum(2 * min(_longest(column), 4000) + 16 for column in rows.get_columns())
    return rows.iter_slices(max(1, min(_ROWS, _BYTES // row_bytes // _GROUP * _GROUP)))


def _finish(cursor: Any) -> None:
    while cursor.nextset():  # a trigger's error can come after a row count
        pass


def _longest(column: pl.Series) -> int:
    return cast(int, column.str.len_bytes().max() or 1) if column.dtype == pl.String else 0


def _insert_json(cursor: Any, head: str, rows: pl.DataFrame, types: list[ColumnType]) -> None:
    texts = pl.DataFrame([_as_text(column).alias(f"c{n}") for n, column in enumerate(rows.get_columns())])
    statement = f"{head} {_select_json(cursor, texts, types)}"
    for batch in _batches(texts):
        cursor.execute(statement, batch.write_json())
        _finish(cursor)


def _select_json(cursor: Any, texts: pl.DataFrame, types: list[ColumnType]) -> str:
    """OPENJSON cuts text to the length that it is told, so it is told one that every value fits."""

    def declared(column: pl.Series, column_type: ColumnType) -> str:
        if column_type.kind == "decimal":
            return f"decimal(38, {column_type.scale})"
        return _JSON_TYPES.get(column_type.kind) or f"nvarchar({4000 if _longest(column) <= 4000 else 'max'})"

    cursor.setinputsizes([(_WVARCHAR, 0, 0)])
    shape = ", ".join(f"{column.name} {declared(column, kind)}" for column, kind in zip(texts, types, strict=True))
    return f"SELECT * FROM OPENJSON(?) WITH ({shape})"


def _as_text(column: pl.Series) -> pl.Series:
    if column.dtype == pl.Time:
        return column.dt.to_string("%T%.6f")
    if column.dtype == pl.Boolean:
        return column.cast(pl.Int8)
    return column if column.dtype.is_integer() else column.cast(pl.String)


def _insert_bound(cursor: Any, head: str, rows: pl.DataFrame, types: list[ColumnType]) -> None:
    # pyodbc drops the fraction of a time, so times go as text.
    rows = pl.DataFrame([_as_text(column) if column.dtype == pl.Time else column for column in rows.get_columns()])

    def size(column: pl.Series, column_type: ColumnType) -> tuple[int, int, int]:
        if column_type.kind == "decimal":
            return _DECIMAL, 38, column_type.scale
        longest = _longest(column)
        return _BOUND_TYPES.get(column_type.kind) or (_WVARCHAR, longest if longest <= 4000 else 0, 0)

    sizes = list(map(size, rows.get_columns(), types))
    marks = ", ".join("CAST(? AS datetimeoffset(6))" if kind.kind == "timestamp_offset" else "?" for kind in types)
    most = min(_GROUP, _MOST_PARAMETERS // rows.width) if rows.height >= _ROWS else 1
    cursor.fast_executemany = True
    for batch in _batches(rows):
        for group, values in grouped(batch.get_columns(), most):
            cursor.setinputsizes(sizes * group)
            cursor.executemany(f"{head} VALUES " + ", ".join([f"({marks})"] * group), values)
            _finish(cursor)


def _json_is_exact(connection: sa.Connection) -> bool:
    level = "SELECT compatibility_level FROM sys.databases WHERE name = DB_NAME()"
    if (connection.exec_driver_sql(level).scalar() or 0) < 130:
        return False
    probe = pl.DataFrame({"c0": _AWKWARD})
    with closing(connection.connection.cursor()) as cursor:
        cursor.execute(_select_json(cursor, probe, [ColumnType("text")]), probe.write_json())
        return sorted(row[0] for row in cursor.fetchall()) == sorted(_AWKWARD)
