"""Taking rows out of a table, and keeping them aside so that they can be put back."""

from __future__ import annotations

from functools import cached_property

import sqlalchemy as sa

from dropload.backends import SqlType, as_literals
from dropload.database import Session
from dropload.loads import Load
from dropload.memory import Memory
from dropload.slots import LOAD_ID
from dropload.tables.stage import Condition
from dropload.tables.stored import StoredTable

REPLACED_BY = "_replaced_by"


class Aside:
    """A table's replaced rows, each with the id of the load that replaced it."""

    def __init__(self, session: Session, table: StoredTable) -> None:
        self._ledger, self._connection, self._table = session.ledger, session.connection, table
        self._aside = StoredTable(session, f"dropload_replaced_{table.name.replace('.', '__')}")

    @cached_property
    def rows(self) -> sa.Table:
        """The table whose rows conditions speak of."""
        return self._table.sql()

    def replace(self, condition: Condition, winner: Load) -> int:
        """Move the rows aside in the winner's name, and tell the loads that lose them. Returns how many moved."""
        losses = self._count(self.rows, condition)
        if not losses:
            return 0
        aside, columns = self._aligned(), list(self._types)
        selected = sa.select(*(self.rows.c[name] for name in columns), *as_literals([winner.id])).where(condition)
        self._connection.execute(aside.insert().from_select([*columns, REPLACED_BY], selected))
        self._connection.execute(self.rows.delete().where(condition))
        if not self._table.has(LOAD_ID):
            self._connection.execute(aside.delete().where(aside.c[REPLACED_BY] != winner.id))
        for loser, count in self._loads(losses):
            if count < loser.rows_live:
                self._ledger.save(loser.less_rows(count))
            else:
                self.retire(loser, winner)
        return sum(losses.values())

    def retire(self, loser: Load, winner: Load) -> None:
        """Only the last replaced version is kept. A delivery's own loads are undone together, so they count as one."""
        if loser.delivery.id != winner.delivery.id:
            self._discard_replaced_by(loser)
            loser = loser.without_way_back()
        self._ledger.save(loser.replaced_by(winner))

    def replacers_of(self, load: Load) -> list[int]:
        """The loads that have replaced rows of this one."""
        if not self._aside.has(LOAD_ID):
            return []
        aside = self._aside.sql([LOAD_ID, REPLACED_BY])
        query = sa.select(aside.c[REPLACED_BY]).distinct().where(aside.c[LOAD_ID] == load.id)
        return sorted(self._connection.execute(query).scalars())

    def undo(self, load: Load) -> list[Load]:
        """Delete the load's rows, and put back those that it replaced. Returns their loads."""
        self._connection.execute(self.rows.delete().where(self.rows.c[LOAD_ID] == load.id))
        if not self._aside.exists:
            return []
        aside = self._aligned()
        replaced = aside.c[REPLACED_BY] == load.id
        columns = [name for name in self._types if name not in self._generated]
        coming_back = sa.select(*(aside.c[name] for name in columns)).where(replaced)
        self._connection.execute(self.rows.insert().from_select(columns, coming_back))
        restored = [owner.restored(count, load) for owner, count in self._loads(self._count(aside, replaced))]
        for owner in restored:
            self._ledger.save(owner)
        self._connection.execute(aside.delete().where(replaced | (aside.c[LOAD_ID] == load.id)))
        return restored

    def hand_over(self, load: Load, heir: Load) -> None:
        """The load's rows, and those that it replaced, become the heir's."""
        columns = [self.rows.c[LOAD_ID]]
        if self._aside.has(LOAD_ID):
            columns += self._aside.sql([LOAD_ID, REPLACED_BY]).c
        for column in columns:
            self._connection.execute(column.table.update().where(column == load.id).values({column: heir.id}))

    def drop(self) -> None:
        if self._aside.exists:
            self._aside.sql([]).drop(self._connection)

    def _discard_replaced_by(self, load: Load) -> None:
        if load.rows_replaced and load.restorable and self._aside.exists:
            aside = self._aside.sql([REPLACED_BY])
            self._connection.execute(aside.delete().where(aside.c[REPLACED_BY] == load.id))

    @cached_property
    def _generated(self) -> dict[str, str]:
        return {slot.name: slot.generated for slot in self._table.slots(Memory()) or () if slot.generated}

    @cached_property
    def _types(self) -> dict[str, SqlType]:
        stored = [name for name in self._table.columns or () if self._generated.get(name) != "computed"]
        return {name: self._table.copy_type(name) for name in stored}

    def _aligned(self) -> sa.Table:
        wanted = {**self._types, REPLACED_BY: sa.BIGINT()}
        self._aside.run(self._aside.statements_to_have(wanted, clustered_by=REPLACED_BY))
        return self._aside.sql(wanted)

    def _count(self, table: sa.Table, condition: Condition) -> dict[int | None, int]:
        """The rows that meet the condition, by load."""
        load = [table.c[LOAD_ID]] if LOAD_ID in table.c else []
        query = sa.select(sa.func.count(), *load).select_from(table).where(condition).group_by(*load)
        return {row[1] if load else None: row[0] for row in self._connection.execute(query) if row[0]}

    def _loads(self, counts: dict[int | None, int]) -> list[tuple[Load, int]]:
        found = ((self._ledger.load(load_id), count) for load_id, count in counts.items() if load_id)
        return [(load, count) for load, count in found if load and load.table_name == self._table.name]
