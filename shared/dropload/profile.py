"""What dropload found in a file and did with it. docs/formats.md describes the stored JSON."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from dropload.column_types import Kind
from dropload.rejects import Rejects

if TYPE_CHECKING:
    from dropload.recipe import Dialect

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Drift:
    """One way in which a file differs from its feed's earlier files."""

    change: Literal["added", "missing", "returned", "renamed", "moved", "widened"]
    column: str
    detail: str

    def __str__(self) -> str:
        return f"{self.column} {self.change}: {self.detail}"


@dataclass(frozen=True)
class Source:
    path: str
    size: int
    sha256: str | None = None
    format: str | None = None


@dataclass
class Skipped:
    first_line: int
    last_line: int
    reason: str
    rule: str = ""  # that decided it, where the reason does not say all

    def to_dict(self, key: str) -> dict[str, Any]:
        return {"first_line": self.first_line, "last_line": self.last_line, key: getattr(self, key)}


@dataclass(frozen=True)
class Layout:
    sheet: str | None = None
    header_lines: list[int] = field(default_factory=list)
    first_data_line: int | None = None
    last_data_line: int | None = None
    skipped: list[Skipped] = field(default_factory=list)
    skipped_lines: dict[str, int] = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        rules = [lines.to_dict("rule") for lines in self.skipped if lines.rule]
        return {**vars(self), "skipped": [lines.to_dict("reason") for lines in self.skipped], "rules": rules}


@dataclass(frozen=True)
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


@dataclass(frozen=True)
class TableProfile:
    """One table of the file."""

    name: str | None = None  # what the file calls it
    member: str | None = None
    feed: str | None = None
    table: str | None = None
    load_id: int | None = None
    dialect: Dialect | None = None
    layouts: Sequence[Layout] = ()  # one for each sheet that loads
    columns: Sequence[Column] = ()
    rows_loaded: int = 0
    rejects: Rejects = field(default_factory=Rejects)
    drift: Sequence[Drift] = ()
    evidence: Sequence[str] = ()
    # For `inspect`, and not stored:
    samples: Mapping[str, Sequence[str]] = field(default_factory=dict)  # the first cells of each column
    excerpt: Mapping[int, str] = field(default_factory=dict)  # the lines at the table's start and end, by number

    def to_dict(self) -> dict[str, Any]:
        layouts = [layout.to_dict() for layout in self.layouts or [Layout()]]
        dialect = self.dialect and {**asdict(self.dialect), "widths": list(self.dialect.widths or ()) or None}
        return {
            "name": self.name,
            "member": self.member,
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
        }


@dataclass(frozen=True)
class Profile:
    source: Source
    status: str
    message: str
    tables: Sequence[TableProfile]  # never empty; the main one first
    remarks: Sequence[str] = ()  # about what was left out, and is neither noise nor a reject

    @property
    def rejects(self) -> Rejects:
        return Rejects.of(table.rejects for table in self.tables)

    def to_dict(self) -> dict[str, Any]:
        main, *more = (table.to_dict() for table in self.tables)
        return {
            "format_version": FORMAT_VERSION,
            "source": asdict(self.source),
            "status": self.status,
            "message": self.message,
            **main,
            "remarks": list(self.remarks),
            "more_tables": more,
        }
