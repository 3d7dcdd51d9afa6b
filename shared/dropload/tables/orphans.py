"""Rows with no known load: all of a table without `_load_id`, and those that were there before it got that column."""

from __future__ import annotations

from collections.abc import Sequence

import sqlalchemy as sa

from dropload.backends import as_literals
from dropload.database import Session
from dropload.loads import Load
from dropload.slots import LOAD_ID
from dropload.tables.history import History
from dropload.tables.stored import StoredTable


def has_orphans(session: Session, table: StoredTable, more_than: int = 0) -> bool:
    if not table.columns:
        return False
    rows, (zero,) = table.sql(), as_literals([0])
    is_an_orphan = sa.func.coalesce(table.column_of(rows, LOAD_ID), zero) == zero if table.has(LOAD_ID) else sa.true()
    some = sa.select(zero.label("one")).select_from(rows).where(is_an_orphan).limit(more_than + 1).subquery()
    return session.connection.execute(sa.select(sa.func.count()).select_from(some)).scalar_one() > more_than


def untraced(session: Session, table: StoredTable, loads: Sequence[Load]) -> list[Load]:
    """Those whose rows do not bear their id. Release 1.0.0 did not note that, and a person may have filled it in."""
    if not table.has(LOAD_ID):
        return list(loads)
    suspects = [load for load in loads if load.facts.is_untraced or (load.is_of_format_1 and load.rows_live)]
    if not suspects:
        return []
    traced = _owners(session, table) | _owners(session, History(session, table).aside)
    has_any = has_orphans(session, table)
    return [load for load in suspects if load.id not in traced and (load.facts.is_untraced or has_any)]


def _owners(session: Session, table: StoredTable) -> set[int]:
    if not table.has(LOAD_ID):
        return set()
    return set(session.connection.execute(sa.select(table.column_of(table.sql(), LOAD_ID)).distinct()).scalars())
