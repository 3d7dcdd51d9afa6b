"""What a column of one of SQL's common types can take. Each backend adds its own types and limits."""

from __future__ import annotations

import sqlalchemy as sa

from dropload.backends import SqlType
from dropload.column_types import ColumnType
from dropload.slots import Slot

_BIGINT_DIGITS = 19
_MICROSECOND_PLACES = 6
_SMALL_INTEGERS = {"TINYINT": (0, 255), "SMALLINT": (-(2**15), 2**15 - 1)}


def common_capacity(name: str, sql_type: SqlType) -> Slot | None:
    declared = type(sql_type).__name__
    if isinstance(sql_type, sa.Boolean):
        return Slot(name, ColumnType("boolean"), fixed=True)
    if isinstance(sql_type, sa.Integer):
        return Slot(name, ColumnType("integer", _BIGINT_DIGITS), fixed=True, bounds=_SMALL_INTEGERS.get(declared))
    if isinstance(sql_type, sa.Float):
        return Slot(name, ColumnType("float"), fixed=True)
    if isinstance(sql_type, sa.Numeric):
        scale = sql_type.scale or 0
        return Slot(name, ColumnType("decimal", (sql_type.precision or 0) - scale, scale), fixed=True)
    if isinstance(sql_type, sa.Time):
        return Slot(name, ColumnType("time"), fixed=True, tick=_tick(sql_type))
    if isinstance(sql_type, sa.DateTime):
        moment = ColumnType("timestamp_offset" if declared == "DATETIMEOFFSET" else "timestamp")
        return Slot(name, moment, fixed=True, tick=_tick(sql_type))
    if isinstance(sql_type, sa.Date):
        return Slot(name, ColumnType("date"), fixed=True)
    if isinstance(sql_type, sa.String):
        length = 0 if "TEXT" in declared else sql_type.length or 0
        return Slot(name, ColumnType("text", length=length), fixed=True)
    return None


def _tick(sql_type: SqlType) -> int | None:
    places: int | None = getattr(sql_type, "precision", None)
    if places is None or places >= _MICROSECOND_PLACES:
        return None
    return int(10 ** (_MICROSECOND_PLACES - places))
