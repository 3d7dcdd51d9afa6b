"""Putting rows into a table. An empty cell in a NOT NULL column takes the default, so its row goes in without it."""

from __future__ import annotations

from collections.abc import Iterable

import polars as pl
import sqlalchemy as sa

from dropload.backends import as_literals
from dropload.column_types import ColumnType
from dropload.database import Session
from dropload.loads import Load
from dropload.parts.part import SHEET
from dropload.planning.plan import Plan
from dropload.slots import LOAD_ID, OWN_TYPES
from dropload.tables.stage import ROW, Stage
from dropload.tables.stored import StoredTable

_NO, _YES = as_literals([0, 1])


def types_of(plan: Plan) -> dict[str, ColumnType]:
    """Every column that the load fills."""
    own = {name: OWN_TYPES[name] for name in plan.own_columns}
    return {output.name: output.type for output in plan.outputs} | own


def as_table_rows(batch: pl.DataFrame, plan: Plan, load: Load) -> pl.DataFrame:
    own = [pl.repeat(load.id, batch.height, dtype=pl.Int64, eager=True).alias(LOAD_ID)]
    if SHEET in plan.own_columns and SHEET not in batch.columns:
        own.append(pl.repeat(plan.sheet, batch.height, dtype=pl.String, eager=True).alias(SHEET))
    return batch.hstack(own)[list(types_of(plan))]


def insert(session: Session, table: StoredTable, plan: Plan, batches: Iterable[pl.DataFrame]) -> None:
    target, types = table.sql([]), types_of(plan)
    for batch in batches:
        optional = [name for name in _with_defaults(plan) if batch[name].has_nulls()]
        are_empty = [batch[name].is_null().alias(f"_{n}") for n, name in enumerate(optional)]
        groups = [rows for _, rows in batch.group_by(are_empty, maintain_order=True)] if optional else [batch]
        for rows in groups:
            left_out = [name for name in optional if rows[name].has_nulls()]
            session.backend.insert(session.connection, target, rows.drop(left_out) if left_out else rows, types)


def insert_staged(session: Session, table: StoredTable, plan: Plan, stage: Stage) -> None:
    staged, names = stage.rows, list(types_of(plan))
    optional = [name for name in _with_defaults(plan) if stage.has_nulls(name)]
    is_empty = {name: sa.case((staged.c[name].is_(None), _YES), else_=_NO) for name in optional}
    patterns = session.connection.execute(sa.select(*is_empty.values()).distinct()).all() if optional else [()]
    for pattern in patterns:
        left_out = [name for name, empty in zip(optional, pattern, strict=True) if empty]
        filled = [name for name in names if name not in left_out]
        alike = [is_empty[name] == (_YES if name in left_out else _NO) for name in optional]
        rows = sa.select(*(staged.c[name] for name in filled)).where(*alike).order_by(staged.c[ROW])
        session.connection.execute(table.sql(filled).insert().from_select(filled, rows))


def _with_defaults(plan: Plan) -> list[str]:
    slots = [plan.slots.get(output.name) for output in plan.outputs]
    return [slot.name for slot in slots if slot and slot.required and slot.has_default]
