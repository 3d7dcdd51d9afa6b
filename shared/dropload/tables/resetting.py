"""Taking all of a feed's rows out of its tables, ahead of a rebuild."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from dropload.database import Session
from dropload.errors import Failure
from dropload.loads import Load
from dropload.slots import LOAD_ID
from dropload.tables.history import History
from dropload.tables.orphans import has_orphans, untraced
from dropload.tables.stored import StoredTable


@dataclass(frozen=True)
class TableState:
    rows: int
    columns: dict[str, str]  # each with its type


def state_of(session: Session, name: str) -> TableState | None:
    table = StoredTable(session, name)
    if table.columns is None:
        return None
    rows = session.connection.execute(sa.select(sa.func.count()).select_from(table.sql([]))).scalar_one()
    return TableState(rows, {column: str(found["type"]).lower() for column, found in table.columns.items()})


def empty(session: Session, name: str, loads: Sequence[Load], is_own: bool) -> bool:
    """`loads` are all of the feed's into this table. Returns whether it stays, as one that is not theirs alone does."""
    table = StoredTable(session, name)
    history = History(session, table)
    if table.exists and not table.has(LOAD_ID):
        raise Failure(f"The feed cannot be rebuilt: {name} has no _load_id column to tell its rows by.")
    if table.exists and not is_own and _has_untraced_rows(session, history, loads):
        raise Failure(
            f"The feed cannot be rebuilt: {name} has rows from before it got its _load_id column, which would double. "
            f"Delete the feed's rows that have no _load_id, also from {history.aside.name} if that exists."
        )
    if table.exists and (not is_own or _is_shared(session, table, loads)):
        history.take_back([load.id for load in loads])
        return True
    history.drop()
    if table.exists:
        table.sql([]).drop(session.connection)
    return False


def _has_untraced_rows(session: Session, history: History, loads: Sequence[Load]) -> bool:
    has_any = has_orphans(session, history.table) or has_orphans(session, history.aside)
    return has_any and bool(untraced(session, history.table, loads))


def _is_shared(session: Session, table: StoredTable, loads: Sequence[Load]) -> bool:
    """With another feed, or with a person who has added rows."""
    owners = session.connection.execute(sa.select(table.sql([LOAD_ID]).c[LOAD_ID]).distinct()).scalars().all()
    others = {*owners, *(load.id for load in session.ledger.loaded_into(table.name))}
    return not others <= {load.id for load in loads}
