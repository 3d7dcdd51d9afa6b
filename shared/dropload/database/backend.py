"""The little that differs between databases: locking, column changes and the batch insert."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import polars as pl
import sqlalchemy as sa

from dropload.profile import ColumnType

SqlType = sa.types.TypeEngine[Any]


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
    exact_digits: int | None  # how many a decimal column keeps, where that is fewer than it declares

    def exists(self) -> bool:
        """Whether connecting would find the database, rather than create it."""

    def lock(self, connection: sa.Connection, name: str) -> None:
        """Start a transaction, which has the name to itself until it ends."""

    def is_locked(self, connection: sa.Connection, name: str) -> bool:
        """Whether the transaction that `lock` started is still the one that is open."""

    def locate(self, table: str) -> tuple[str | None, str]:
        """A table's schema and name."""

    def sql_type(self, column: ColumnType) -> SqlType: ...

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
