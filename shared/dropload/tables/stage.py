"""Rows in a temporary table, for the database to join a table with."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from uuid import uuid4

import polars as pl
import sqlalchemy as sa

from dropload.backends import SqlType
from dropload.column_types import ColumnType
from dropload.database import Session

Condition = sa.ColumnElement[bool]


class Stage:
    def __init__(self, session: Session, columns: Mapping[str, SqlType]) -> None:
        self._connection, self._backend = session.connection, session.backend
        self._with_nulls: set[str] = set()
        self.rows = self._backend.create_temporary(self._connection, f"dropload_stage_{uuid4().hex}", columns)

    def fill(self, batches: Iterable[pl.DataFrame], types: Mapping[str, ColumnType]) -> None:
        names = list(map(str, self.rows.c.keys()))
        for batch in filter(len, batches):
            self._with_nulls.update(name for name in names if batch[name].has_nulls())
            self._backend.insert(self._connection, self.rows, batch[names], types)

    def matches(self, staged: sa.FromClause, table: sa.FromClause, columns: Iterable[str]) -> Condition:
        """`staged` is this stage, or a query of it. Here an empty cell equals an empty cell."""
        by_folded_name = {column.name.casefold(): column for column in table.c}
        tests = []
        for name in columns:
            mine, theirs = staged.c[name], by_folded_name.get(name.casefold(), sa.null())
            both_null = mine.is_(None) & theirs.is_(None)
            tests.append((mine == theirs) | both_null if name in self._with_nulls else mine == theirs)
        return sa.and_(*tests)


@contextmanager
def staging(session: Session, columns: Mapping[str, SqlType]) -> Iterator[Stage]:
    """After an error the rollback takes the table with it."""
    stage = Stage(session, columns)
    yield stage
    stage.rows.drop(session.connection)
