"""What a table's columns can take, from their declared types."""

from __future__ import annotations

import re
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from typing import Any

import sqlalchemy as sa
from sqlalchemy.engine.interfaces import ReflectedColumn

from dropload.database.backend import Backend, SqlType
from dropload.planning.known import KnownColumn, Slot
from dropload.profile import ColumnType

_SECOND = 1_000_000
_INTEGER_BOUNDS = {"TINYINT": (0, 255), "SMALLINT": (-(2**15), 2**15 - 1), "INTEGER": (-(2**31), 2**31 - 1)}
_GUID = "^[0-9A-Fa-f]{8}(?:-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}$"
_SQL_SERVER_TYPES: dict[str, tuple[ColumnType, dict[str, Any]]] = {
    "MONEY": (ColumnType("decimal", 15, 4), {"bounds": (Decimal("-922337203685477"), Decimal("922337203685477"))}),
    "SMALLMONEY": (ColumnType("decimal", 6, 4), {"bounds": (Decimal("-214748.3648"), Decimal("214748.3647"))}),
    "REAL": (ColumnType("float"), {"significant_digits": 6}),
    # datetime counts in 300ths of a second, so only hundredths are sure to come back as they went in.
    "DATETIME": (ColumnType("timestamp"), {"tick": 10_000, "bounds": (datetime(1753, 1, 1), datetime.max)}),
    "SMALLDATETIME": (
        ColumnType("timestamp"),
        {"tick": 60 * _SECOND, "bounds": (datetime(1900, 1, 1), datetime(2079, 6, 6))},
    ),
    "UNIQUEIDENTIFIER": (ColumnType("text"), {"pattern": _GUID}),
    "TIMESTAMP": (ColumnType("text"), {"generated": "computed"}),  # rowversion
}
_CODE_PAGES = {
    "cp1252": "_cp1_|^(latin1|french|german|modern_spanish|danish|finnish|icelandic)",
    "cp1250": "cp1250|^(polish|czech|hungarian|croatian|romanian|slovak|slovenian)",
    "cp1251": "cp1251|^(cyrillic|ukrainian)",
    "cp1253": "cp1253|^greek",
    "cp1254": "cp1254|^turkish",
}


def slot_of(column: ReflectedColumn, own: KnownColumn | None, backend: Backend) -> Slot:
    """`own` is what the feed knows of a column that dropload made. If its type was changed since, it is the user's."""
    slot = capacity(column["name"], column["type"], backend)
    if own and slot.type == capacity(slot.name, backend.sql_type(own.type), backend).type:
        slot = Slot(slot.name, own.type)
    generated = slot.generated or ("computed" if "computed" in column else "identity" if "identity" in column else None)
    is_rowid = column.get("primary_key") == 1 and type(column["type"]) is sa.INTEGER
    has_default = column["default"] is not None or is_rowid
    return replace(slot, required=not column["nullable"], has_default=has_default, generated=generated)


def capacity(name: str, sql_type: SqlType, backend: Backend) -> Slot:
    declared = type(sql_type).__name__
    is_sql_server = backend.engine.name == "mssql"

    def slot(column_type: ColumnType, **limits: Any) -> Slot:
        return Slot(name, column_type, fixed=True, **limits)

    if is_sql_server and declared in _SQL_SERVER_TYPES:
        return slot(_SQL_SERVER_TYPES[declared][0], **_SQL_SERVER_TYPES[declared][1])
    if isinstance(sql_type, sa.Boolean):
        return slot(ColumnType("boolean"))
    if isinstance(sql_type, sa.Integer):
        return slot(
            ColumnType("integer", 19),
            bounds=_INTEGER_BOUNDS.get(declared) if is_sql_server or declared != "INTEGER" else None,
        )
    if isinstance(sql_type, sa.Float):
        return slot(ColumnType("float"))
    if isinstance(sql_type, sa.Numeric):
        scale = sql_type.scale or 0
        return slot(
            ColumnType("decimal", (sql_type.precision or 0) - scale, scale), significant_digits=backend.exact_digits
        )
    if isinstance(sql_type, sa.DateTime | sa.Time):
        places = getattr(sql_type, "precision", None)
        tick = 10 ** (6 - places) if places is not None and places < 6 else None
        if isinstance(sql_type, sa.Time):
            return slot(ColumnType("time"), tick=tick)
        return slot(ColumnType("timestamp_offset" if declared == "DATETIMEOFFSET" else "timestamp"), tick=tick)
    if isinstance(sql_type, sa.Date):
        return slot(ColumnType("date"))
    if isinstance(sql_type, sa.String):
        is_narrow = is_sql_server and declared in ("VARCHAR", "CHAR", "TEXT")
        length = 0 if "TEXT" in declared else sql_type.length or 0
        return slot(
            ColumnType("text", length=length), charset=_charset(sql_type.collation or "") if is_narrow else None
        )
    return slot(ColumnType("text" if is_sql_server else "empty"))


def _charset(collation: str) -> str:
    if collation.lower().endswith("utf8"):
        return "utf-8"
    return next((charset for charset, names in _CODE_PAGES.items() if re.search(names, collation.lower())), "ascii")
