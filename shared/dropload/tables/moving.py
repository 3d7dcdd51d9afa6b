"""Moving stored rows between a table and its history, inside the database, so that they keep all their columns."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

import polars as pl
import sqlalchemy as sa

from dropload.backends import as_literals
from dropload.column_types import ColumnType
from dropload.database import Session
from dropload.errors import Held
from dropload.slots import LINE_NUMBER, LOAD_ID
from dropload.tables.history import REPLACED_BY, History
from dropload.tables.stage import Condition, Stage, staging
from dropload.tables.stored import StoredTable
from dropload.timeline.changes import Changes
from dropload.timeline.rows import AT_LINE, ENDED_BY, OWNER, REF

# Rows that nothing tells apart share an address, and are numbered within it.
_ADDRESS, _NTH = "_address", "_nth"
_REPEATS = "_repeats"  # 0 for the first move of each address
_MOST_PROBES = 2_000_000
_TO = {OWNER: "_to_load", AT_LINE: "_to_line", ENDED_BY: "_to_ender"}
_NUMBER = ColumnType("integer")
_ZERO = as_literals([0])[0]


def move(session: Session, history: History, changes: Changes) -> None:
    if changes.taken.is_empty():
        return
    history.align()
    table = history.table
    values = _values_that_locate(table, changes)
    own = [name for name in (LOAD_ID, LINE_NUMBER) if table.has(name)]
    moves, types = _moves(changes, values), {name: changes.rows.types[name] for name in values}
    numbers = dict.fromkeys([*own, ENDED_BY, _ADDRESS, _NTH, _REPEATS, *_TO.values()], _NUMBER)
    in_transit = {**history.types, _ADDRESS: sa.BIGINT(), _NTH: sa.BIGINT()}
    with staging(session, table.staged_types(types | numbers)) as plan, staging(session, in_transit) as transit:
        plan.fill(_staged(changes, moves, values), types | numbers)
        session.backend.prepare_to_join(session.connection, plan.rows, [*own, *values[:1]])
        for stored, theirs in _by_place(history, moves, ENDED_BY):
            _take_out(session, stored, theirs, plan, [*own, *values], transit)
        session.backend.prepare_to_join(session.connection, transit.rows, [_ADDRESS])
        for stored, _ in _by_place(history, moves, _TO[ENDED_BY]):
            _put_in(session, history, stored, plan, transit)


def _values_that_locate(table: StoredTable, changes: Changes) -> list[str]:
    """As a rule a row's load and line do."""
    taken = changes.taken
    if taken[AT_LINE].has_nulls() or taken[OWNER].is_in([0, *changes.sharing_lines]).any():
        return list(filter(table.compares, changes.rows.types))
    return []


def _moves(changes: Changes, values: Sequence[str]) -> pl.DataFrame:
    """Each row that is taken, with each place that it goes to. Its twins are taken too, and go back where they were."""
    address = pl.struct(OWNER, AT_LINE, ENDED_BY, changes.rows.hashes(values).alias("values")).hash().alias(_ADDRESS)
    taken = changes.taken.with_columns(address)
    twins = taken.clear()
    if values:
        others = changes.stored.join(taken, on=REF, how="anti").with_columns(address)
        twins = others.join(taken, on=_ADDRESS, how="semi")
    numbered = pl.concat([taken, twins]).with_columns(
        pl.col(_ADDRESS).rank("dense").cast(pl.Int64), (pl.int_range(pl.len()).over(_ADDRESS) + 1).alias(_NTH)
    )
    places = pl.concat([changes.placed, twins.drop(_ADDRESS)]).rename(_TO)
    repeats = (~pl.col(_ADDRESS).is_first_distinct()).cast(pl.Int64).alias(_REPEATS)
    return numbered.join(places, on=REF, how="left").with_columns(repeats)


def _staged(changes: Changes, moves: pl.DataFrame, values: Sequence[str]) -> Iterator[pl.DataFrame]:
    moves = moves.with_columns(
        pl.col(OWNER).replace(0, None).alias(LOAD_ID),
        pl.col(AT_LINE).alias(LINE_NUMBER),
        pl.col(_TO[OWNER]).replace(0, None),
    )
    return changes.rows.take(moves, values) if values else iter([moves])


def _by_place(history: History, moves: pl.DataFrame, ender: str) -> Iterator[tuple[StoredTable, pl.DataFrame]]:
    for stored, is_there in ((history.table, pl.col(ender) == 0), (history.aside, pl.col(ender) != 0)):
        if (theirs := moves.filter(is_there)).height:
            yield stored, theirs


def _take_out(
    session: Session, stored: StoredTable, moves: pl.DataFrame, plan: Stage, locator: Sequence[str], transit: Stage
) -> None:
    rows, connection, planned = stored.sql(), session.connection, plan.rows
    ender = rows.c[REPLACED_BY] if stored.has(REPLACED_BY) else _ZERO

    def is_at(staged: sa.FromClause) -> Condition:
        return plan.matches(staged, rows, locator) & (staged.c[ENDED_BY] == ender)

    is_taken = sa.exists().where(is_at(planned.alias("planned"))).correlate(rows) & _is_near(stored, rows, moves, plan)
    address, names = planned.c[_ADDRESS], transit.rows.c.keys()
    nth = sa.func.row_number().over(partition_by=address, order_by=address)
    # An outer join makes SQLite go through the rows once, whatever indexes the table has.
    addressed = rows.outerjoin(planned, is_at(planned) & (planned.c[_REPEATS] == _ZERO))
    found = sa.select(*(stored.column_of(rows, name) for name in names[:-2]), address, nth).select_from(addressed)
    connection.execute(transit.rows.insert().from_select(names, found.where(is_taken)))
    deleted, expected = connection.execute(rows.delete().where(is_taken)).rowcount, moves[REF].n_unique()
    if deleted not in (expected, -1):
        raise Held(
            f"It replaces {expected:,} rows of {stored.name}, and the database finds {deleted:,} like them. "
            "Give the table the columns _load_id and _line, by which its rows can be told apart."
        )


def _is_near(stored: StoredTable, rows: sa.Table, moves: pl.DataFrame, plan: Stage) -> Condition:
    """So that an index can find them."""
    tests = []
    if stored.has(REPLACED_BY):
        tests.append(rows.c[REPLACED_BY].in_(as_literals(moves[ENDED_BY].unique())))
    if stored.has(LOAD_ID) and 0 not in moves[OWNER]:
        tests.append(stored.column_of(rows, LOAD_ID).in_(as_literals(moves[OWNER].unique())))
    are_few = moves.height * moves[OWNER].n_unique() <= _MOST_PROBES  # each line is looked up in each load
    if stored.has(LINE_NUMBER) and are_few and not moves[AT_LINE].has_nulls():
        tests.append(stored.column_of(rows, LINE_NUMBER).in_(sa.select(plan.rows.alias("lines").c[LINE_NUMBER])))
    return sa.and_(sa.true(), *tests)


def _put_in(session: Session, history: History, stored: StoredTable, plan: Stage, transit: Stage) -> None:
    is_aside, moves, rows = stored is history.aside, plan.rows.c, transit.rows
    kept = [name for name in history.types if is_aside or name not in history.generated]
    replaced: Mapping[str, sa.ColumnElement[int]] = {LOAD_ID: moves[_TO[OWNER]], LINE_NUMBER: moves[_TO[AT_LINE]]}
    columns = {name: replaced.get(name.casefold(), rows.c[name]) for name in kept}
    if is_aside:
        columns[REPLACED_BY] = moves[_TO[ENDED_BY]]
    is_planned = (rows.c[_ADDRESS] == moves[_ADDRESS]) & (rows.c[_NTH] == moves[_NTH])
    goes_here = moves[_TO[ENDED_BY]] != _ZERO if is_aside else moves[_TO[ENDED_BY]] == _ZERO
    query = sa.select(*columns.values()).select_from(plan.rows.join(rows, is_planned)).where(goes_here)
    session.connection.execute(stored.sql(columns).insert().from_select(list(columns), query))
