"""Reading the stored rows that a delivery is compared with."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import Any

import polars as pl
import sqlalchemy as sa

from dropload import limits
from dropload.backends import DAY, as_literals
from dropload.column_types import ColumnType
from dropload.columns.convert import dtype_of
from dropload.database import Session
from dropload.slots import LINE_NUMBER, LOAD_ID
from dropload.spool import Spool
from dropload.tables.history import REPLACED_BY, History
from dropload.tables.stage import Condition, staging
from dropload.tables.stored import StoredTable
from dropload.timeline.rows import AT_LINE, ENDED_BY, NO_LOAD, OWNER, REF, VERSIONS

_CELLS_AT_A_TIME = 500_000


@dataclass(frozen=True)
class Days:
    column: str
    first: date
    last: date


@dataclass
class Wanted:
    """Rows that meet any of these. Owners count only in a table that has `_load_id`."""

    everything: bool = False
    of_owners: sa.Select[Any] | None = None  # a query of the ledger
    of_loads: set[int] = field(default_factory=set)
    on_days: Days | None = None
    on_days_of: set[int] = field(default_factory=set)
    with_keys: pl.DataFrame | None = None
    with_keys_of: set[int] | sa.Select[Any] | None = None  # None for any load
    ended_by: set[int] = field(default_factory=set)  # and so kept aside


@dataclass(frozen=True)
class Fetched:
    versions: pl.DataFrame
    values: Spool


def fetch(
    session: Session, table: StoredTable, types: Mapping[str, ColumnType], wanted: Wanted, first_ref: int
) -> Fetched:
    spool, places = Spool(limits.KEPT_BYTES), [VERSIONS.to_frame().drop(REF)]
    for frame in _frames(session, table, types, wanted) if table.columns else ():
        places.append(frame.select(pl.col(OWNER).fill_null(0), AT_LINE, ENDED_BY))
        spool.add(frame)
    numbered = pl.concat(places, rechunk=True).with_row_index(REF, first_ref)
    return Fetched(numbered.cast(VERSIONS), spool)


def has_rows_like(session: Session, table: StoredTable, types: Mapping[str, ColumnType], wanted: Wanted) -> bool:
    """Whether any row has one of the wanted keys."""
    keys = {name: types[name] for name in wanted.with_keys.columns} if wanted.with_keys is not None else {}
    return bool(sum(frame.height for frame in _with_keys(session, table, table.sql(), keys, wanted, [], most=1)))


def _frames(
    session: Session, table: StoredTable, types: Mapping[str, ColumnType], wanted: Wanted
) -> Iterator[pl.DataFrame]:
    rows = table.sql()
    tests = _tests(table, rows, wanted)
    if tests:
        yield from _read(session, _select(table, rows, types).where(sa.or_(*tests)), types)
    if not wanted.everything:
        yield from _with_keys(session, table, rows, types, wanted, tests)
    aside = History(session, table).aside
    if wanted.ended_by and aside.has(LOAD_ID):
        rows = aside.sql()
        query = _select(aside, rows, types).where(rows.c[REPLACED_BY].in_(as_literals(wanted.ended_by)))
        yield from _read(session, query, types)


def _tests(table: StoredTable, rows: sa.Table, wanted: Wanted) -> list[Condition]:
    if wanted.everything:
        return [sa.true()]
    tests = []
    if wanted.of_owners is not None:
        tests.append(_is_of(table, rows, wanted.of_owners))
    if wanted.of_loads:
        tests.append(_is_of(table, rows, wanted.of_loads))
    if wanted.on_days and wanted.on_days_of and table.has(wanted.on_days.column):
        day, margin = table.column_of(rows, wanted.on_days.column), timedelta(days=1)  # for times with an offset
        first, last = max(wanted.on_days.first, date.min + margin), min(wanted.on_days.last, date.max - 2 * margin)
        is_inside = (day >= sa.literal(first - margin, DAY)) & (day < sa.literal(last + 2 * margin, DAY))
        tests.append((is_inside | day.is_(None)) & _is_of(table, rows, wanted.on_days_of))
    return tests


def _with_keys(
    session: Session,
    table: StoredTable,
    rows: sa.Table,
    types: Mapping[str, ColumnType],
    wanted: Wanted,
    fetched: Sequence[Condition],
    most: int | None = None,
) -> Iterator[pl.DataFrame]:
    keys, owners = wanted.with_keys, wanted.with_keys_of
    if keys is None or keys.is_empty() or (isinstance(owners, set) and not owners):
        return
    with staging(session, table.staged_types({name: types[name] for name in keys.columns})) as stage:
        stage.fill([keys], types)
        staged = sa.select(stage.rows).distinct().subquery()
        query = _select(table, rows, types).select_from(staged.join(rows, stage.matches(staged, rows, keys.columns)))
        if fetched:  # NOT would drop a row for which a test gives null
            no, yes = as_literals([0, 1])
            query = query.where(sa.case((sa.or_(*fetched), yes), else_=no) == no)
        query = query.where(sa.true() if owners is None else _is_of(table, rows, owners))
        yield from _read(session, query.limit(most), types)


def _is_of(table: StoredTable, rows: sa.Table, owners: Collection[int] | sa.Select[Any]) -> Condition:
    if not table.has(LOAD_ID):
        return sa.literal_column("1") == sa.literal_column("1")  # T-SQL has no TRUE for a CASE
    owner = table.column_of(rows, LOAD_ID)
    if isinstance(owners, sa.Select):
        return owner.in_(owners)
    is_theirs = owner.in_(as_literals(sorted(owners)))
    return is_theirs | owner.is_(None) if NO_LOAD in owners else is_theirs


def _select(table: StoredTable, rows: sa.Table, types: Mapping[str, ColumnType]) -> sa.Select[Any]:
    places = {OWNER: LOAD_ID, AT_LINE: LINE_NUMBER}
    columns = [table.column_of(rows, name).label(label) for label, name in places.items()]
    ended_by = rows.c[REPLACED_BY] if REPLACED_BY in rows.c else as_literals([0])[0]
    values = [table.readable(rows, name).label(f"v{n}") for n, name in enumerate(types)]
    return sa.select(*columns, ended_by.label(ENDED_BY), *values).select_from(rows)


def _read(session: Session, query: sa.Select[Any], types: Mapping[str, ColumnType]) -> Iterator[pl.DataFrame]:
    columns = dict.fromkeys((OWNER, AT_LINE, ENDED_BY), ColumnType("integer")) | dict(types)
    with session.connection.execute(query) as result:
        while batch := result.cursor.fetchmany(max(1, _CELLS_AT_A_TIME // len(columns))):
            cells = zip(*batch, strict=True)
            yield pl.DataFrame(
                [_typed(own, kind).alias(name) for own, (name, kind) in zip(cells, columns.items(), strict=True)]
            )


def _typed(values: Sequence[Any], column_type: ColumnType) -> pl.Series:
    """As a file's cells are typed. A driver gives dates as such, or as ISO text."""
    dtype = dtype_of(column_type)
    if column_type.kind == "timestamp_offset":
        return pl.Series(list(map(_with_offset, values)), dtype=pl.String)
    column = pl.Series(values, strict=False)
    if column.dtype == pl.String and dtype == pl.Time:
        return column.str.to_time("%H:%M:%S%.f", strict=False)
    if column.dtype == pl.String and dtype.is_temporal():
        moments = column.str.replace("T", " ", literal=True).str.replace("^(.{10})$", "$1 00:00:00")
        return moments.str.to_datetime("%Y-%m-%d %H:%M:%S%.f", time_unit="us", strict=False).cast(dtype)
    if column.dtype.is_float() and isinstance(dtype, pl.Decimal):
        return column.cast(pl.String).cast(dtype, strict=False)  # by its shortest digits, which are those stored
    return column.cast(dtype, strict=False)


def _with_offset(value: Any) -> str | None:
    try:
        moment = value if isinstance(value, datetime) else datetime.fromisoformat(value)
    except (TypeError, ValueError):
        return None
    return moment.isoformat(" ", "microseconds")
