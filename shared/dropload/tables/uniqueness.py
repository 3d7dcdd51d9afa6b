"""Whether rows would break one of a table's unique keys, found out without inserting them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence

import polars as pl
import sqlalchemy as sa

from dropload.column_types import ColumnType
from dropload.database import Session
from dropload.errors import Held
from dropload.tables.stage import staging
from dropload.tables.stored import StoredTable
from dropload.timeline.changes import Changes
from dropload.timeline.rows import is_at, paired


def unique_keys(session: Session, table: StoredTable, filled: Collection[str]) -> list[list[str]]:
    """The table's unique keys that a load of these columns fills whole, spelt as they are."""
    if table.columns is None:
        return []
    spelt = {name.casefold(): name for name in filled}
    keys = session.backend.unique_keys(session.connection, table.sql([]))
    return [[spelt[name.casefold()] for name in key] for key in keys if all(name.casefold() in spelt for name in key)]


def foresee_clashes(session: Session, table: StoredTable, changes: Changes) -> None:
    """A row that leaves frees its key for one that comes."""
    coming, leaving = changes.coming, changes.leaving
    for key in unique_keys(session, table, changes.rows.types):
        freed = paired(coming, leaving, changes.rows.hashes(key, as_key=True))["new"]
        check_unique(
            session, table, [key], changes.rows.types, changes.rows.take(coming.filter(~is_at(coming, freed)), key)
        )


def check_unique(
    session: Session,
    table: StoredTable,
    keys: Sequence[Sequence[str]],
    types: Mapping[str, ColumnType],
    batches: Iterable[pl.DataFrame],
) -> None:
    """The keys go into a temporary table, so that the database compares them as it would in a load."""
    with staging(session, table.staged_types({name: types[name] for key in keys for name in key})) as stage:
        stage.fill(batches, types)
        stored = table.sql()
        for key in keys:
            staged = [stage.rows.c[name] for name in key]
            filled = [column.is_not(None) for column in staged]
            twice = sa.select(*staged).where(*filled).group_by(*staged).having(sa.func.count() > 1)
            same = sa.and_(*(column == table.column_of(stored, column.name) for column in staged))
            taken = sa.select(*staged).select_from(stage.rows.join(stored, same))
            for query, where in ((twice, "is in the file twice"), (taken, "is in the table already")):
                if found := session.connection.execute(query).first():
                    names, values = ", ".join(key), ", ".join(map(str, found))
                    raise Held(f"The database would refuse the rows: ({names}) must be unique, and ({values}) {where}.")
