"""A table's column, as a plan sees it."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Literal

from dropload.column_types import ColumnType

LOAD_ID, LINE_NUMBER, FILES_DATE = "_load_id", "_line", "_date"
OWN_TYPES: dict[str, ColumnType] = {
    LOAD_ID: ColumnType("integer"),
    LINE_NUMBER: ColumnType("integer"),
    FILES_DATE: ColumnType("date"),
    "_sheet": ColumnType("text", length=256),
}


@dataclass(frozen=True)
class Slot:
    """A column of the table. A `fixed` one is the user's: its type says how much it can take."""

    name: str
    type: ColumnType
    fixed: bool = False
    required: bool = False
    has_default: bool = False
    generated: Literal["identity", "computed"] | None = None
    bounds: tuple[int | Decimal | datetime, int | Decimal | datetime] | None = None
    tick: int | None = None  # the finest step of a time, in microseconds
    significant_digits: int | None = None
    charset: str | None = None  # a Python codec, where the column is not Unicode
    pattern: str | None = None
