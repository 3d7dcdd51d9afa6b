"""A T-SQL table's columns, from sys.columns. SQLAlchemy's own query joins six views, and omits a time's scale."""

from __future__ import annotations

from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.mssql.base import ischema_names
from sqlalchemy.engine.interfaces import ReflectedColumn

from dropload.backends import SqlType, quote_table

_COLUMNS = (
    "SELECT name, TYPE_NAME(user_type_id) AS declared, TYPE_NAME(system_type_id) AS base, max_length, precision, "
    "scale, collation_name, is_nullable, is_identity, is_computed, generated_always_type, default_object_id "
    "FROM sys.columns WHERE object_id = OBJECT_ID(?) ORDER BY column_id"
)
_UNLIMITED = -1
_BYTES_OF_A_UNIT = {"char": 1, "varchar": 1, "nchar": 2, "nvarchar": 2, "binary": 1, "varbinary": 1}


def tsql_columns(connection: sa.Connection, table: sa.Table) -> list[ReflectedColumn]:
    return [_column(row) for row in connection.exec_driver_sql(_COLUMNS, (quote_table(connection, table),)).all()]


def _column(row: sa.Row[Any]) -> ReflectedColumn:
    default = str(row.default_object_id) if row.default_object_id else None
    column = ReflectedColumn(name=row.name, type=_type_of(row), nullable=bool(row.is_nullable), default=default)
    if row.is_computed or row.generated_always_type:  # the latter for a temporal table's period
        column["computed"] = {"sqltext": ""}
    if row.is_identity:
        column["identity"] = {}  # type: ignore[typeddict-item]
    return column


def _type_of(row: sa.Row[Any]) -> SqlType:
    """A user's alias counts as the type that it stands for."""
    name = row.declared if row.declared in ischema_names else row.base
    if name not in ischema_names:
        return sa.types.NullType()
    sizes: dict[str, Any] = {}
    if name in _BYTES_OF_A_UNIT and row.max_length != _UNLIMITED:
        sizes["length"] = row.max_length // _BYTES_OF_A_UNIT[name]
    elif name in ("decimal", "numeric"):
        sizes = {"precision": row.precision, "scale": row.scale}
    elif name == "float":
        sizes["precision"] = row.precision
    elif name in ("time", "datetime2", "datetimeoffset"):
        sizes["precision"] = row.scale
    kind: Any = ischema_names[name]
    if issubclass(kind, sa.String) and row.collation_name:
        sizes["collation"] = row.collation_name
    sql_type: SqlType = kind(**sizes)
    return sql_type
