"""What a feed has learnt from its files, and what its table offers."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Literal

from pydantic import BaseModel, ConfigDict

from dropload.profile import ColumnType

LOAD_ID = "_load_id"
OWN_COLUMNS = (LOAD_ID, "_line", "_sheet")


class KnownColumn(BaseModel):
    model_config = ConfigDict(frozen=True)

    type: ColumnType
    keys: tuple[str, ...]  # of every header that it has had
    header: str | None = None  # the latest
    is_period: bool = False
    is_code: bool = False  # text that is all digits
    is_own: bool = True  # dropload made it, so dropload may widen it


class Known(BaseModel):
    """Stored as JSON in dropload_feeds."""

    model_config = ConfigDict(frozen=True)

    table: str | None = None
    owns_table: bool = True
    columns: dict[str, KnownColumn] = {}
    layout: tuple[str, ...] = ()  # the columns of the latest file, in its order
    fingerprint: tuple[str, ...] = ()  # the columns by which rows are compared
    stems: tuple[str, ...] = ()
    date_orders: tuple[str, ...] = ()
    decimal_marks: tuple[str, ...] = ()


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
