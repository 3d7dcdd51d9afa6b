"""Taking rows out of a table, and keeping them aside so that they can be put back."""

from __future__ import annotations

from functools import cached_property

import sqlalchemy as sa

from dropload.database.backend import SqlType
from dropload.database.ledger import Ledger
from dropload.database.slots import slot_of
from dropload.database.tables import StoredTable
from dropload.planning.deliveries import Entry
from dropload.planning.known import LOAD_ID

REPLACED_BY = "_replaced_by"

Condition = sa.ColumnElement[bool]


class Aside:
    """A table's replaced rows, each with the id of the load that replaced it."""

    def __init__(self, ledger: Ledger, table: StoredTable) -> None:
        self._ledger, self._connection, self._table = ledger, ledger.connection, table
        self._aside = StoredTable(ledger, f"dropload_replaced_{table.name.replace('.', '__')}")

    @cached_property
    def rows(self) -> sa.Table:
        """The table whose rows conditions speak of."""
        return self._table.sql()

    def replace(self, condition: Condition, entry: Entry) -> None:
        """Move the rows aside in the name of `entry`, and tell the loads that lose them."""
        losses = self._count(self.rows, condition)
        if not losses:
            return
        aside, columns = self._aligned(), list(self._types)
        selected = sa.select(*(self.rows.c[name] for name in columns), sa.literal_column(str(entry.id))).where(
            condition
        )
        self._connection.execute(aside.insert().from_select([*columns, REPLACED_BY], selected))
        self._connection.execute(self.rows.delete().where(condition))
        entry.rows_replaced += sum(losses.values())
        if not self._table.has(LOAD_ID):
            self._connection.execute(aside.delete().where(aside.c[REPLACED_BY] != entry.id))
        for loser, count in self._loads(losses):
            loser.rows_live = max(0, loser.rows_live - count)
            if loser.rows_live:
                self._ledger.save(loser)
            else:
                self.retire(loser, entry)

    def retire(self, loser: Entry, entry: Entry) -> None:
        """Only the last replaced version is kept, so what the loser itself had replaced goes for good."""
        if loser.rows_replaced and loser.restorable and self._aside.exists:
            aside = self._aside.sql([REPLACED_BY])
            self._connection.execute(aside.delete().where(aside.c[REPLACED_BY] == loser.id))
        loser.status, loser.rows_live, loser.restorable = "replaced", 0, not loser.rows_replaced
        loser.message = f"Replaced by load {entry.id}."
        self._ledger.save(loser)

    def replacers_of(self, entry: Entry) -> list[int]:
        """The loads that have replaced rows of this one."""
        if not self._aside.has(LOAD_ID):
            return []
        aside = self._aside.sql([LOAD_ID, REPLACED_BY])
        query = sa.select(aside.c[REPLACED_BY]).distinct().where(aside.c[LOAD_ID] == entry.id)
        return sorted(self._connection.execute(query).scalars())

    def undo(self, entry: Entry) -> list[Entry]:
        """Delete the load's rows, and put back those that it replaced. Returns their loads."""
        self._connection.execute(self.rows.delete().where(self.rows.c[LOAD_ID] == entry.id))
        if not self._aside.exists:
            return []
        aside = self._aligned()
        replaced = aside.c[REPLACED_BY] == entry.id
        identities = [name for name, column in (self._table.columns or {}).items() if "identity" in column]
        columns = [name for name in self._types if name not in identities]
        self._connection.execute(
            self.rows.insert().from_select(columns, sa.select(*(aside.c[name] for name in columns)).where(replaced))
        )
        owners = self._loads(self._count(aside, replaced))
        for restored, count in owners:
            restored.status, restored.rows_live = "loaded", restored.rows_live + count
            restored.message = f"Restored when load {entry.id} was undone."
            self._ledger.save(restored)
        self._connection.execute(aside.delete().where(replaced | (aside.c[LOAD_ID] == entry.id)))
        return [restored for restored, _ in owners]

    def drop(self) -> None:
        if self._aside.exists:
            self._aside.sql([]).drop(self._connection)

    @cached_property
    def _types(self) -> dict[str, SqlType]:
        columns = (self._table.columns or {}).items()
        stored = {
            name: column["type"]
            for name, column in columns
            if slot_of(column, None, self._ledger.backend).generated != "computed"
        }
        return {name: sa.BLOB() if isinstance(kind, sa.types.NullType) else kind for name, kind in stored.items()}

    def _aligned(self) -> sa.Table:
        self._aside.run(
            self._aside.statements_to_have({**self._types, REPLACED_BY: sa.BIGINT()}, clustered_by=REPLACED_BY)
        )
        return self._aside.sql([*self._types, REPLACED_BY])

    def _count(self, table: sa.Table, condition: Condition) -> dict[int | None, int]:
        """The rows that meet the condition, by load."""
        load = [table.c[LOAD_ID]] if LOAD_ID in table.c else []
        query = sa.select(sa.func.count(), *load).select_from(table).where(condition).group_by(*load)
        return {row[1] if load else None: row[0] for row in self._connection.execute(query) if row[0]}

    def _loads(self, counts: dict[int | None, int]) -> list[tuple[Entry, int]]:
        entries = ((self._ledger.entry(load_id), count) for load_id, count in counts.items() if load_id)
        return [(entry, count) for entry, count in entries if entry and entry.table_name == self._table.name]
