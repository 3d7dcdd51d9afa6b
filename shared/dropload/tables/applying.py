"""Carrying out what reconciling has worked out: in the table, its history and the ledger."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from datetime import timedelta
from typing import Any

import polars as pl
import sqlalchemy as sa

from dropload.backends import DAY, as_literals
from dropload.column_types import ColumnType
from dropload.database import Session
from dropload.feeds import FOR_EVER
from dropload.ledger import now
from dropload.loads import Load
from dropload.planning.plan import Plan
from dropload.slots import FILES_DATE, LOAD_ID
from dropload.tables.history import REPLACED_BY, History
from dropload.tables.inserting import insert, types_of, with_defaults
from dropload.tables.moving import move
from dropload.timeline.changes import Changes
from dropload.timeline.rows import ENDED_BY, OWNER, REF
from dropload.timeline.settlement import Settlement

_PARTITION_TYPE = ColumnType("text", length=256)
_LONGEST_INDEXED = 256  # characters


def apply(session: Session, history: History, settlement: Settlement, plans: Mapping[int, Plan]) -> None:
    """`plans` are those of the loads that have come."""
    table, changes = history.table, settlement.changes
    if settlement.memory.owns_table:
        missing = [name for name in settlement.partition_columns if not table.has(name)]
        history.alter(
            table, table.statements_to_have(dict.fromkeys(missing, session.backend.sql_type(_PARTITION_TYPE)))
        )
    if changes:
        if not table.has(LOAD_ID) and changes.taken.height:
            history.discard([], but=True)  # with no way back, only the last replaced rows are kept
        move(session, history, changes)
        for load_id, plan in plans.items():
            _add(session, history, settlement, changes, settlement.loads[load_id], plan)
    for load in settlement.relabelled if table.has(LOAD_ID) else ():
        _relabel(session, history, settlement, load)
    for load in settlement.loads.values():
        session.ledger.save(load, repeats=settlement.notes.get(load.id))
    session.ledger.save_memory(settlement.feed, settlement.memory)
    _index(session, history, settlement)


def prune(session: Session, history: History, feed: str, days: int) -> None:
    """Discard the rows that have been history for longer than this."""
    replacers = session.ledger.replacers(feed, history.table.name, before=now() - timedelta(min(days, FOR_EVER)))
    if replacers:
        history.discard([load.id for load in replacers])
    for load in replacers:
        session.ledger.save(load.without_way_back())


def added_rows(changes: Changes, load: Load, plan: Plan, aside: bool = False) -> Iterator[pl.DataFrame]:
    own = changes.added.filter(pl.col(OWNER) == load.id, (pl.col(ENDED_BY) != 0) == aside)
    return changes.rows.take(own.select(REF, pl.col(ENDED_BY).alias(REPLACED_BY)), list(types_of(plan)))


def _add(session: Session, history: History, settlement: Settlement, changes: Changes, load: Load, plan: Plan) -> None:
    types = {name: changes.rows.all_types[name] for name in types_of(plan)}
    labels = _labels(history, settlement, load)
    types |= dict.fromkeys(labels, _PARTITION_TYPE)
    constants = [pl.lit(value, pl.String).alias(name) for name, value in labels.items()]
    live = (rows.with_columns(constants) for rows in added_rows(changes, load, plan))
    insert(session, history.table, types, live, with_defaults(plan))
    if history.table.has(LOAD_ID) and changes.added.filter(pl.col(OWNER) == load.id, pl.col(ENDED_BY) != 0).height:
        history.align()
        ended = (rows.with_columns(constants) for rows in added_rows(changes, load, plan, aside=True))
        insert(session, history.aside, types | {REPLACED_BY: ColumnType("integer")}, ended)


def _labels(history: History, settlement: Settlement, load: Load) -> dict[str, str | None]:
    """Its store or account, for the columns that its file does not fill."""
    columns = [name for name in settlement.partition_columns if history.table.has(name)]
    return {name: load.facts.partition.get(name) or None for name in columns if name not in load.facts.columns}


def _relabel(session: Session, history: History, settlement: Settlement, load: Load) -> None:
    """Its rows say what its file says, also those that another load had written."""
    texts = _labels(history, settlement, load)
    values: dict[str, sa.ColumnElement[Any]] = {
        name: sa.literal(text, sa.Unicode()) if text else sa.null() for name, text in texts.items()
    }
    if history.table.has(FILES_DATE) and not load.facts.has_sheet_dates:
        values[FILES_DATE] = sa.literal(load.dated, DAY) if load.dated else sa.null()
    if settlement.memory.owns_table and load.facts.columns:
        kept = settlement.memory.section_columns if load.facts.only_section else []
        lacking = [name for name in settlement.memory.columns if name not in (*load.facts.columns, *values)]
        values |= {name: sa.null() for name in lacking if history.table.has(name) and name not in kept}
    if history.aside.columns:
        history.align()
    for stored in (history.table, history.aside):
        if values and stored.has(LOAD_ID):
            rows = stored.sql([LOAD_ID, *values])
            session.connection.execute(rows.update().where(rows.c[LOAD_ID].in_(as_literals([load.id]))).values(values))


def _index(session: Session, history: History, settlement: Settlement) -> None:
    """So that finding a delivery's days or keys costs no more in a large table."""
    policy, memory = settlement.memory.policy, settlement.memory
    column = next(iter(policy.key or ()), None) if policy.mode == "upsert" else policy.date_column
    is_looked_up = policy.mode in ("window", "upsert") and memory.owns_table
    if is_looked_up and column in memory.columns and memory.columns[column].type.length <= _LONGEST_INDEXED:
        history.table.index([column])
