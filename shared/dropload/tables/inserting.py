"""Putting rows into a table. An empty cell in a NOT NULL column takes the default, so its row goes in without it."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from datetime import date

import polars as pl

from dropload.column_types import ColumnType
from dropload.columns.convert import dtype_of
from dropload.database import Session
from dropload.loads import Load
from dropload.parts.part import SHEET
from dropload.planning.plan import Plan
from dropload.slots import FILES_DATE, LOAD_ID, OWN_TYPES
from dropload.tables.stored import StoredTable


def types_of(plan: Plan) -> dict[str, ColumnType]:
    """Every column that the load fills."""
    own = {name: OWN_TYPES[name] for name in plan.own_columns}
    return {output.name: output.type for output in plan.outputs} | own


def with_own_columns(
    batch: pl.DataFrame, plan: Plan, load: Load, sheet_dates: Mapping[str, date | None]
) -> pl.DataFrame:
    if sheet_dates and FILES_DATE in plan.own_columns:
        batch = batch.with_columns(pl.col(SHEET).replace_strict(sheet_dates, return_dtype=pl.Date).alias(FILES_DATE))
    own = {LOAD_ID: load.id, FILES_DATE: load.dated, SHEET: plan.sheet}
    missing = [name for name in plan.own_columns if name not in batch.columns]
    return batch.hstack(
        [
            pl.repeat(own[name], batch.height, dtype=dtype_of(OWN_TYPES[name]), eager=True).alias(name)
            for name in missing
        ]
    )


def with_defaults(plan: Plan) -> list[str]:
    slots = [plan.slots.get(output.name) for output in plan.outputs]
    return [slot.name for slot in slots if slot and slot.required and slot.has_default]


def insert(
    session: Session,
    table: StoredTable,
    types: Mapping[str, ColumnType],
    batches: Iterable[pl.DataFrame],
    defaulted: Collection[str] = (),
) -> None:
    target = table.sql([])
    for batch in batches:
        batch = batch[list(types)]
        optional = [name for name in defaulted if batch[name].has_nulls()]
        are_empty = [batch[name].is_null().alias(f"_{n}") for n, name in enumerate(optional)]
        groups = [rows for _, rows in batch.group_by(are_empty, maintain_order=True)] if optional else [batch]
        for rows in groups:
            left_out = [name for name in optional if rows[name].has_nulls()]
            session.backend.insert(session.connection, target, rows.drop(left_out) if left_out else rows, types)
