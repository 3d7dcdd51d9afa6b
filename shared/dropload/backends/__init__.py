"""All that differs between databases. Nothing outside this package knows which engine it runs on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import polars as pl
import sqlalchemy as sa
from sqlalchemy.dialects import mssql
from sqlalchemy.engine.interfaces import ReflectedColumn

from dropload.column_types import ColumnType
from dropload.slots import Slot

SqlType = sa.types.TypeEngine[Any]

# The ledger's times and days.
MOMENT = sa.DateTime().with_variant(mssql.DATETIME2(6), "mssql")  # type: ignore[no-untyped-call]
DAY = sa.Date().with_variant(mssql.DATE(), "mssql")


@dataclass(frozen=True)
class Retype:
    column: str
    old: SqlType
    new: SqlType
    required: bool = False


class Backend(Protocol):
    engine: sa.Engine
    description: str  # with no secret in it
    most_columns: int
    file: Path | None  # where the database is one

    def driver(self) -> str:
        """What connects to it. Raises `Failure` if that is not installed."""

    def describe(self, connection: sa.Connection) -> str:
        """The database, and how rows get into it."""

    def exists(self) -> bool:
        """Whether connecting would find the database, rather than create it."""

    def lock(self, connection: sa.Connection, name: str) -> None:
        """Have the name to oneself until the transaction ends. One is started if none is open."""

    def is_locked(self, connection: sa.Connection, name: str) -> bool:
        """Whether the transaction that `lock` started is still the one that is open."""

    def locate(self, table: str) -> tuple[str | None, str]:
        """A table's schema and name."""

    def sql_type(self, column: ColumnType) -> SqlType: ...

    def capacity(self, name: str, sql_type: SqlType) -> Slot:
        """What a column of this type can take without cutting or rounding."""

    def columns(self, connection: sa.Connection, table: sa.Table) -> list[ReflectedColumn]:
        """None of them if there is no such table."""

    def numbered_column(self, columns: Sequence[ReflectedColumn]) -> str | None:
        """The column that numbers its rows unless it is given a value, if there is one."""

    def unique_keys(self, connection: sa.Connection, table: sa.Table) -> list[list[str]]:
        """The columns of each key or index that no two of the table's rows may share."""

    def compares(self, sql_type: SqlType) -> bool:
        """Whether values of this type can be read, and tested for being equal."""

    def cluster(self, connection: sa.Connection, table: sa.Table, columns: Sequence[str]) -> list[str]:
        """The statements by which a new table's rows are found by these columns."""

    def has_index(self, connection: sa.Connection, table: sa.Table, name: str) -> bool: ...

    def definition(self, connection: sa.Connection, view: sa.Table) -> str | None:
        """A view's SQL. Empty if something else has that name, and None if nothing does."""

    def may_create_views(self, connection: sa.Connection) -> bool: ...

    def day_of(self, moment: sa.ColumnElement[Any]) -> sa.ColumnElement[Any]: ...

    def create_temporary(self, connection: sa.Connection, name: str, columns: Mapping[str, SqlType]) -> sa.Table:
        """A table that only this connection sees. Making it changes nothing in the database, and blocks no one."""

    def prepare_to_join(self, connection: sa.Connection, temporary: sa.Table, columns: Sequence[str]) -> None:
        """Make a join on these columns cost no more than reading both sides."""

    def retype(self, connection: sa.Connection, table: sa.Table, changes: list[Retype]) -> list[str]:
        """The statements that change these columns."""

    def insert(
        self, connection: sa.Connection, table: sa.Table, rows: pl.DataFrame, types: Mapping[str, ColumnType]
    ) -> None: ...

    def translate(self, error: Exception) -> Exception:
        """A driver's error as `Held`, `Transient` or `Failure`."""


def quote(connection: sa.Connection, name: str) -> str:
    return connection.dialect.identifier_preparer.quote_identifier(name)


def quote_table(connection: sa.Connection, table: sa.Table) -> str:
    return ".".join(quote(connection, part) for part in (table.schema, table.name) if part)


def insert_into(connection: sa.Connection, table: sa.Table, columns: Iterable[str]) -> str:
    return f"INSERT INTO {quote_table(connection, table)} ({', '.join(quote(connection, name) for name in columns)})"


def as_literals(numbers: Iterable[int]) -> list[sa.ColumnElement[int]]:
    """Written into the statement, since there may be more than it can take as parameters."""
    return [sa.literal_column(str(int(number)), sa.Integer) for number in numbers]


def new_columns(columns: Mapping[str, SqlType]) -> list[sa.Column[Any]]:
    return [sa.Column(name, sql_type, quote=True) for name, sql_type in columns.items()]


def grouped_names(rows: Iterable[Sequence[Any]]) -> list[list[str]]:
    """Rows of an index and one of its columns, to each index's columns. An expression has no name."""
    columns: dict[str, list[str]] = {}
    for index, column in rows:
        columns.setdefault(index, []).append(column or "")
    return list(columns.values())


def grouped(columns: list[pl.Series], group: int) -> Iterator[tuple[int, list[list[Any]]]]:
    """Parameters for statements of `group` rows each, then for those of one row that take the rest."""
    width = len(columns)
    values: list[Any] = [None] * (width * len(columns[0]))
    for at, column in enumerate(columns):
        values[at::width] = column.to_list()
    end = len(values) - len(values) % (group * width)
    for rows, starts in ((group, range(0, end, group * width)), (1, range(end, len(values), width))):
        if starts:
            yield rows, [values[start : start + starts.step] for start in starts]


def type_name(connection: sa.Connection, sql_type: SqlType) -> str:
    return sql_type.compile(connection.dialect)
