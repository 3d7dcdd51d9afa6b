"""What dropload found in a file and did with it. docs/formats.md describes the stored JSON."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from dropload.rejects import Rejects

FORMAT_VERSION = 1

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


@dataclass(frozen=True)
class Drift:
    """One way in which a file differs from its feed's earlier files."""

    change: Literal["added", "missing", "renamed", "moved", "widened"]
    column: str
    detail: str

    def __str__(self) -> str:
        return f"{self.column} {self.change}: {self.detail}"


@dataclass
class Source:
    path: str
    size: int
    sha256: str | None = None
    format: str | None = None


@dataclass(frozen=True)
class Dialect:
    encoding: str = "utf-8"
    delimiter: str | None = None
    quote: str | None = None
    escape: str | None = None
    widths: tuple[int, ...] | None = None  # of a fixed-width file's columns, but for the last
    gutters: bool = False  # whether a space must stand between such columns


@dataclass
class Skipped:
    first_line: int
    last_line: int
    reason: str


@dataclass
class Layout:
    sheet: str | None = None
    header_lines: list[int] = field(default_factory=list)
    first_data_line: int | None = None
    last_data_line: int | None = None
    skipped: list[Skipped] = field(default_factory=list)
    skipped_lines: dict[str, int] = field(default_factory=dict)


@dataclass
class Column:
    position: int | None
    header: str | None
    name: str
    type: Kind
    nulls: int = 0
    precision: int | None = None
    scale: int | None = None
    length: int | None = None
    currency: str | None = None
    evidence: str | None = None


@dataclass
class Profile:
    source: Source
    status: str = "read"
    message: str = ""
    feed: str | None = None
    table: str | None = None
    load_id: int | None = None
    dialect: Dialect | None = None
    layouts: list[Layout] = field(default_factory=list)  # one for each sheet that loads
    columns: list[Column] = field(default_factory=list)
    rows_loaded: int = 0
    rejects: Rejects = field(default_factory=Rejects)
    drift: list[Drift] = field(default_factory=list)
    evidence: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # about what was left out, and is neither noise nor a reject

    def to_dict(self) -> dict[str, Any]:
        layouts = [
            {**vars(layout), "skipped": [dict(vars(lines)) for lines in layout.skipped]}
            for layout in self.layouts or [Layout()]
        ]
        dialect = self.dialect and {**asdict(self.dialect), "widths": list(self.dialect.widths or ()) or None}
        return {
            "format_version": FORMAT_VERSION,
            "source": asdict(self.source),
            "status": self.status,
            "message": self.message,
            "feed": self.feed,
            "table": self.table,
            "load_id": self.load_id,
            "dialect": dialect,
            "layout": layouts[0],
            "more_sheets": layouts[1:],
            "columns": [dict(vars(column)) for column in self.columns],
            "rows": {"loaded": self.rows_loaded, "rejected": self.rejects.count},
            "first_rejects": [dict(vars(reject)) for reject in self.rejects.first],
            "drift": [asdict(drift) for drift in self.drift],
            "evidence": list(self.evidence),
            "remarks": list(self.remarks),
        }
