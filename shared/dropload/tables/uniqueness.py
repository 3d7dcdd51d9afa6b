"""Whether staged rows would break one of a table's unique keys, found out without inserting them."""

from __future__ import annotations

from collections.abc import Collection, Sequence

import sqlalchemy as sa

from dropload.database import Session
from dropload.errors import Held
from dropload.tables.stage import Condition, Stage
from dropload.tables.stored import StoredTable


def unique_keys(session: Session, table: StoredTable, filled: Collection[str]) -> list[list[str]]:
    """The table's unique keys that a load of these columns fills whole, spelt as they are."""
    if table.columns is None:
        return []
    spelt = {name.casefold(): name for name in filled}
    keys = session.backend.unique_keys(session.connection, table.sql([]))
    return [[spelt[name.casefold()] for name in key] for key in keys if all(name.casefold() in spelt for name in key)]


def check_unique(session: Session, stage: Stage, key: Sequence[str], table: sa.Table, stays: Condition) -> None:
    """`stays` picks the table's rows that the load would leave in place."""
    staged = [stage.rows.c[name] for name in key]
    filled = [column.is_not(None) for column in staged]
    twice = sa.select(*staged).where(*filled).group_by(*staged).having(sa.func.count() > 1)
    stored = {column.name.casefold(): column for column in table.c}
    same = sa.and_(*(column == stored[column.name.casefold()] for column in staged))
    taken = sa.select(*staged).select_from(stage.rows.join(table, same)).where(stays)
    for query, where in ((twice, "is in the file twice"), (taken, "is in the table already")):
        if found := session.connection.execute(query).first():
            values = ", ".join(map(str, found))
            raise Held(
                f"The database would refuse the rows: ({', '.join(key)}) must be unique, and ({values}) {where}."
            )
