"""A file's replace_by values in a table of their own, for the length of its transaction."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Self

import polars as pl
import sqlalchemy as sa

from dropload.database.backend import quote, quote_table
from dropload.database.ledger import Ledger
from dropload.database.tables import StoredTable
from dropload.planning import Plan
from dropload.planning.known import LOAD_ID
from dropload.profile import ColumnType

_ROW = "_row"


class KeyTable:
    def __init__(self, ledger: Ledger, table: StoredTable, plan: Plan, load_id: int) -> None:
        self._ledger, self._connection = ledger, ledger.connection
        self._types = {key.name: key.type for key in plan.keys}
        declared = {name.casefold(): (name, column["type"]) for name, column in (table.columns or {}).items()}
        self._declared = {name: declared[name.casefold()] for name in self._types}
        self._stored = StoredTable(ledger, f"dropload_keys_{load_id}")
        self._keys = self._stored.sql([*self._types, _ROW])
        self._with_nulls: set[str] = set()

    def __enter__(self) -> Self:
        types = {
            name: sa.BLOB() if isinstance(kind, sa.types.NullType) else kind
            for name, (_, kind) in self._declared.items()
        }
        self._stored.run(self._stored.statements_to_have(types | {_ROW: sa.BIGINT()}))
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure is None:  # otherwise the rollback removes it
            self._keys.drop(self._connection)

    def fill(self, batches: Iterable[pl.DataFrame], every_row: bool) -> None:
        done = 0
        for batch in batches:
            keys = batch[list(self._types)].hstack([pl.int_range(done, done + batch.height, eager=True).alias(_ROW)])
            done += batch.height
            self._with_nulls.update(name for name in self._types if keys[name].has_nulls())
            rows = keys if every_row else keys.unique(pl.exclude(_ROW))
            self._ledger.backend.insert(self._connection, self._keys, rows, self._types | {_ROW: ColumnType("integer")})
        if self._connection.dialect.name == "sqlite":  # which has no hash join
            columns = ", ".join(quote(self._connection, name) for name in self._types)
            self._connection.exec_driver_sql(
                f"CREATE INDEX dropload_keys ON {quote_table(self._connection, self._keys)} ({columns})"
            )

    def match(self, rows: sa.Table) -> sa.ColumnElement[bool]:
        """Whether a row of the table has one of the keys."""
        return sa.exists().where(self._same(rows)).correlate(rows)

    def drop_those_of(self, rows: sa.Table, newer_loads: sa.Select[int] | None) -> list[int]:
        """Give up the keys that newer loads (any, if None) have rows for. Returns the file's rows that had them."""
        theirs = rows.c[LOAD_ID].in_(newer_loads) if newer_loads is not None else sa.true()
        taken = self._keys.c[_ROW].in_(
            sa.select(self._keys.c[_ROW])
            .select_from(rows.join(self._keys, self._same(rows)))
            .where(theirs)
            .correlate(None)
        )
        numbers = list(self._connection.execute(sa.select(self._keys.c[_ROW]).where(taken)).scalars())
        self._connection.execute(self._keys.delete().where(taken))
        return numbers

    def _same(self, rows: sa.Table) -> sa.ColumnElement[bool]:
        tests = []
        for name, (theirs, _) in self._declared.items():
            mine, other = self._keys.c[name], rows.c[theirs]
            tests.append(
                (mine == other) | (mine.is_(None) & other.is_(None)) if name in self._with_nulls else mine == other
            )
        return sa.and_(*tests)
