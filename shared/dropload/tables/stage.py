"""A load's rows in a temporary table, where they can be compared by key before any of them goes in."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from uuid import uuid4

import polars as pl
import sqlalchemy as sa

from dropload.backends import SqlType, as_literals
from dropload.column_types import ColumnType
from dropload.database import Session
from dropload.loads import Load
from dropload.slots import LOAD_ID

ROW = "_dropload_row"  # counts the load's rows from 0

Condition = sa.ColumnElement[bool]


class Stage:
    def __init__(self, session: Session, columns: Mapping[str, SqlType], keys: Sequence[str]) -> None:
        self._connection, self._backend, self._keys = session.connection, session.backend, keys
        self._columns = list(columns)
        self._with_nulls: set[str] = set()
        name = f"dropload_stage_{uuid4().hex}"
        self.rows = self._backend.create_temporary(self._connection, name, {**columns, ROW: sa.BIGINT()})

    def fill(self, batches: Iterable[pl.DataFrame], types: Mapping[str, ColumnType]) -> None:
        done = 0
        for batch in batches:
            numbers = pl.int_range(done, done + batch.height, eager=True).alias(ROW)
            done += batch.height
            self._with_nulls.update(name for name in self._columns if batch[name].has_nulls())
            rows = batch[self._columns].hstack([numbers])
            self._backend.insert(self._connection, self.rows, rows, {**types, ROW: ColumnType("integer")})
        if self._keys:
            self._backend.prepare_to_join(self._connection, self.rows, self._keys)

    def has_nulls(self, column: str) -> bool:
        return column in self._with_nulls

    def has_key_of(self, table: sa.Table) -> Condition:
        """Whether a row of the table has one of the staged keys."""
        return sa.exists().where(self._same_key(table)).correlate(table)

    def drop_outranked(self, table: sa.Table, newer: Sequence[Load]) -> list[int]:
        """Give up the keys that newer loads have rows for. Returns the numbers of the rows that go.

        Where the table does not say which load a row is from, any row may be a newer load's.
        """
        if not newer:
            return []
        theirs = table.c[LOAD_ID].in_(as_literals(load.id for load in newer)) if LOAD_ID in table.c else sa.true()
        matched = sa.select(self.rows.c[ROW]).select_from(table.join(self.rows, self._same_key(table))).where(theirs)
        numbers = list(self._connection.execute(matched.distinct()).scalars())
        if numbers:
            self._connection.execute(self.rows.delete().where(self.rows.c[ROW].in_(matched.correlate(None))))
        return numbers

    def drop(self) -> None:
        self.rows.drop(self._connection)

    def _same_key(self, table: sa.Table) -> Condition:
        by_folded_name = {column.name.casefold(): column for column in table.c}
        tests = []
        for name in self._keys:
            mine, theirs = self.rows.c[name], by_folded_name.get(name.casefold(), sa.null())
            both_null = mine.is_(None) & theirs.is_(None)
            tests.append((mine == theirs) | both_null if name in self._with_nulls else mine == theirs)
        return sa.and_(*tests)
