"""The types that a column can have."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

Kind = Literal[
    "empty", "integer", "decimal", "float", "boolean", "date", "time", "timestamp", "timestamp_offset", "text"
]
NUMBERS: tuple[Kind, ...] = ("integer", "decimal", "float")
MOMENTS: tuple[Kind, ...] = ("date", "timestamp", "timestamp_offset")


@dataclass(frozen=True)
class ColumnType:
    kind: Kind
    digits: int = 0  # before the decimal mark
    scale: int = 0  # after it
    length: int = 0  # of the longest text, in UTF-16 units
    currency: str | None = None

    def __str__(self) -> str:
        return f"decimal({self.digits + self.scale},{self.scale})" if self.kind == "decimal" else self.kind
