"""The rows that a table has had, kept aside, and the view that shows them with those that it has."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cached_property

import sqlalchemy as sa

from dropload.backends import SqlType, as_literals, quote_table
from dropload.database import Session
from dropload.ledger.schema import loads
from dropload.memory import Memory
from dropload.slots import LOAD_ID
from dropload.tables.stored import StoredTable

REPLACED_BY = "_replaced_by"
SUFFIX = "_history"
_VALID_FROM, _VALID_TO = "_valid_from", "_valid_to"


class History:
    def __init__(self, session: Session, table: StoredTable) -> None:
        self._connection, self._backend, self.table = session.connection, session.backend, table
        self.aside = StoredTable(session, f"dropload_replaced_{table.name.replace('.', '__')}")
        self._view = StoredTable(session, table.name + SUFFIX).sql([])

    @cached_property
    def generated(self) -> dict[str, str]:
        """The table's identity and computed columns."""
        return {slot.name: slot.generated for slot in self.table.slots(Memory()) or () if slot.generated}

    @property
    def types(self) -> dict[str, SqlType]:
        """Of the columns that are kept."""
        kept = [name for name in self.table.columns or () if self.generated.get(name) != "computed"]
        return {name: self.table.copy_type(name) for name in kept}

    def alter(self, table: StoredTable, statements: list[str]) -> None:
        """Change the table, or its rows aside. The view and the index would stand in the way, so they go for now."""
        if statements:
            self.hide()
            table.drop_index()
            table.run(statements)

    def align(self) -> None:
        """Give the rows aside a table with all the columns."""
        wanted = {**self.types, REPLACED_BY: sa.BIGINT()}
        self.alter(self.aside, self.aside.statements_to_have(wanted, clustered_by=[REPLACED_BY]))

    def show(self) -> None:
        """Create the view, unless its name is taken or the login may not."""
        connection, backend = self._connection, self._backend
        if not self.table.has(LOAD_ID) or backend.definition(connection, self._view) is not None:
            return
        if not backend.may_create_views(connection):
            return
        queries = [self._versions(self.table)]
        if self.aside.columns:
            self.align()
            queries.append(self._versions(self.aside))
        query = sa.union_all(*queries).compile(connection, compile_kwargs={"literal_binds": True})
        connection.exec_driver_sql(f"CREATE VIEW {quote_table(connection, self._view)} AS {query}")

    def hide(self) -> None:
        if _VALID_FROM in (self._backend.definition(self._connection, self._view) or ""):
            self._connection.exec_driver_sql(f"DROP VIEW {quote_table(self._connection, self._view)}")

    def drop(self) -> None:
        self.hide()
        if self.aside.columns:
            self.aside.run([f"DROP TABLE {quote_table(self._connection, self.aside.sql([]))}"])

    def discard(self, replacers: Collection[int], but: bool = False) -> None:
        """The rows that these loads have replaced, or all `but` those."""
        if self.aside.columns:
            rows = self.aside.sql([REPLACED_BY])
            is_theirs = rows.c[REPLACED_BY].in_(as_literals(replacers))
            self._connection.execute(rows.delete().where(~is_theirs if but else is_theirs))

    def take_back(self, load_ids: Sequence[int]) -> None:
        """Delete all rows of these loads, and put back those of others that they have replaced."""
        theirs, rows = as_literals(load_ids), self.table.sql()
        self._connection.execute(rows.delete().where(self.table.column_of(rows, LOAD_ID).in_(theirs)))
        if not self.aside.has(LOAD_ID):
            return
        self.align()
        aside, columns = self.aside.sql(), [name for name in self.types if name not in self.generated]
        self._connection.execute(aside.delete().where(self.aside.column_of(aside, LOAD_ID).in_(theirs)))
        coming_back = sa.select(*(aside.c[name] for name in columns)).where(aside.c[REPLACED_BY].in_(theirs))
        self._connection.execute(rows.insert().from_select(columns, coming_back))
        self.discard(load_ids)

    def _versions(self, stored: StoredTable) -> sa.Select[tuple[object, ...]]:
        rows, first, last = stored.sql(), loads.alias("brought"), loads.alias("ended")
        owner = stored.column_of(rows, LOAD_ID)
        joined = rows.outerjoin(first, first.c.id == owner)
        columns = [stored.column_of(rows, name).label(name) for name in self.types]
        valid_from = self._backend.day_of(first.c.ranked).label(_VALID_FROM)
        if stored is self.table:
            return sa.select(*columns, valid_from, self._backend.day_of(sa.null()).label(_VALID_TO)).select_from(joined)
        joined = joined.outerjoin(last, last.c.id == rows.c[REPLACED_BY])
        query = sa.select(*columns, valid_from, self._backend.day_of(last.c.ranked).label(_VALID_TO)).select_from(
            joined
        )
        return query.where(owner.is_(None) | (owner != rows.c[REPLACED_BY]))  # a row that only deletes was never there


def give_way_to(session: Session, table: str) -> None:
    """A feed named `orders_history` gets its table, and `orders` loses its view."""
    if table.endswith(SUFFIX):
        History(session, StoredTable(session, table.removesuffix(SUFFIX))).hide()
