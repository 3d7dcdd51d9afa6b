"""What a column of a T-SQL table can take."""

from __future__ import annotations

import re
from dataclasses import replace
from datetime import datetime
from decimal import Decimal

import sqlalchemy as sa

from dropload.backends import SqlType
from dropload.backends.capacity import common_capacity
from dropload.column_types import ColumnType
from dropload.slots import Slot

_SECOND = 1_000_000
_GUID = "^[0-9A-Fa-f]{8}(?:-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}$"
_OWN_TYPES = {
    "INTEGER": Slot("", ColumnType("integer", 19), bounds=(-(2**31), 2**31 - 1)),
    "MONEY": Slot("", ColumnType("decimal", 15, 4), bounds=(Decimal("-922337203685477"), Decimal("922337203685477"))),
    "SMALLMONEY": Slot("", ColumnType("decimal", 6, 4), bounds=(Decimal("-214748.3648"), Decimal("214748.3647"))),
    "REAL": Slot("", ColumnType("float"), significant_digits=6),
    # datetime counts in 300ths of a second, so only hundredths are sure to come back as they went in.
    "DATETIME": Slot("", ColumnType("timestamp"), tick=_SECOND // 100, bounds=(datetime(1753, 1, 1), datetime.max)),
    "SMALLDATETIME": Slot(
        "", ColumnType("timestamp"), tick=60 * _SECOND, bounds=(datetime(1900, 1, 1), datetime(2079, 6, 6))
    ),
    "UNIQUEIDENTIFIER": Slot("", ColumnType("text"), pattern=_GUID),
    "TIMESTAMP": Slot("", ColumnType("text"), generated="computed"),  # rowversion
}
_NARROW_TEXT = ("VARCHAR", "CHAR", "TEXT")
_CODE_PAGES = {
    "cp1252": "_cp1_|^(latin1|french|german|modern_spanish|danish|finnish|icelandic)",
    "cp1250": "cp1250|^(polish|czech|hungarian|croatian|romanian|slovak|slovenian)",
    "cp1251": "cp1251|^(cyrillic|ukrainian)",
    "cp1253": "cp1253|^greek",
    "cp1254": "cp1254|^turkish",
}


def tsql_capacity(name: str, sql_type: SqlType) -> Slot:
    declared = type(sql_type).__name__
    if declared in _OWN_TYPES:
        return replace(_OWN_TYPES[declared], name=name, fixed=True)
    slot = common_capacity(name, sql_type) or Slot(name, ColumnType("text"), fixed=True)
    if isinstance(sql_type, sa.String) and declared in _NARROW_TEXT:
        return replace(slot, charset=_charset(sql_type.collation or ""))
    return slot


def _charset(collation: str) -> str:
    if collation.lower().endswith("utf8"):
        return "utf-8"
    return next((charset for charset, names in _CODE_PAGES.items() if re.search(names, collation.lower())), "ascii")
