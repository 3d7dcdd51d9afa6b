"""A table as it stands in the database, and the statements that make it what a plan needs."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import sqlalchemy as sa
from sqlalchemy.engine.interfaces import ReflectedColumn

from dropload.backends import Retype, SqlType, as_literals, quote, quote_table, type_name
from dropload.column_types import ColumnType
from dropload.database import Session
from dropload.errors import Held
from dropload.memory import KnownColumn, Memory
from dropload.planning.plan import Plan
from dropload.slots import LINE_NUMBER, LOAD_ID, OWN_TYPES, Slot

NamesOfLoads = Mapping[int, str]

_LONGEST_SIZED_TEXT = 4000
_VALUES_TO_COMPARE = 500


class StoredTable:
    def __init__(self, session: Session, name: str, foreseen: Mapping[str, NamesOfLoads] | None = None) -> None:
        """`foreseen` are the values of columns that a rehearsal has not really added."""
        self.name, self._foreseen = name, foreseen or {}
        self._connection, self._backend = session.connection, session.backend

    @cached_property
    def columns(self) -> dict[str, ReflectedColumn] | None:
        """None if the table does not exist."""
        columns = self._backend.columns(self._connection, self.sql([]))
        return {column["name"]: column for column in columns} or None

    @property
    def exists(self) -> bool:
        schema, name = self._backend.locate(self.name)
        return sa.inspect(self._connection).has_table(name, schema)

    def has(self, column: str) -> bool:
        return column.casefold() in self._folded

    def slots(self, memory: Memory) -> list[Slot] | None:
        if self.columns is None:
            return None
        known_as = {name.casefold(): name for name in memory.columns} if memory.table == self.name else {}
        slots = []
        for folded, column in self._folded.items():
            name = known_as.get(folded)
            slots.append(self._slot(name or column["name"], column, memory.columns[name] if name else None))
        return slots

    def sql(self, columns: Iterable[str] | None = None) -> sa.Table:
        """The table for building statements, with these columns or all."""
        schema, name = self._backend.locate(self.name)
        names = (self.columns or ()) if columns is None else columns
        return sa.Table(
            name, sa.MetaData(), *(sa.Column(column, quote=True) for column in names), schema=schema, quote=True
        )

    def latest_values(self, column: str) -> list[object]:
        """Some of the values in a column, from the latest loads if the table tells."""
        if not self.has(column):
            return []
        order = [LOAD_ID] if self.has(LOAD_ID) else []
        table = self.sql([column, *order])
        values = sa.select(table.c[column]).where(table.c[column].is_not(None))
        latest = values.order_by(*(table.c[name].desc() for name in order)).limit(_VALUES_TO_COMPARE)
        return list(self._connection.execute(latest).scalars())

    def copy_type(self, column: str) -> SqlType:
        """The type for a copy of the column in another table."""
        declared = self._folded[column.casefold()]["type"]
        return sa.BLOB() if isinstance(declared, sa.types.NullType) else declared

    def column_of(self, rows: sa.Table, name: str) -> sa.ColumnElement[Any]:
        """`rows` is this table's `sql()`. A column that it lacks is null."""
        if name in self._foreseen:
            return name_by_load(self.column_of(rows, LOAD_ID), self._foreseen[name])
        return rows.c[self._folded[name.casefold()]["name"]] if self.has(name) else sa.null()

    def compares(self, column: str) -> bool:
        """Whether it has the column, in a type of which the database can say that two values are equal."""
        if not self.has(column):
            return False
        declared = self._folded[column.casefold()]["type"]
        return self._backend.compares(declared)

    def readable(self, rows: sa.Table, column: str) -> sa.ColumnElement[Any]:
        """A geography column, say, is read as the text that it was given."""
        value = self.column_of(rows, column)
        is_odd = self.has(column) and not self.compares(column)
        return (
            sa.cast(value, self._backend.sql_type(ColumnType("text", length=_LONGEST_SIZED_TEXT + 1)))
            if is_odd
            else value
        )

    def staged_types(self, types: Mapping[str, ColumnType]) -> dict[str, SqlType]:
        """The types in which these values compare as they do in the table. Text keeps its collation."""
        staged = {name: self._backend.sql_type(column_type) for name, column_type in types.items()}
        for name in filter(self.compares, types):
            declared, kind = self._folded[name.casefold()]["type"], types[name].kind
            if isinstance(declared, sa.String) and kind == "text" and declared.length:
                staged[name] = _resized(declared, replace(types[name], length=max(types[name].length, declared.length)))
            elif kind != "decimal" and self._holds(declared).kind == kind:
                staged[name] = declared
        return staged

    def index(self, columns: Sequence[str]) -> None:
        """Give it dropload's index, unless it has that."""
        if not self._backend.has_index(self._connection, self.sql([]), self._index_name):
            sa.Index(self._index_name, *self.sql(columns).c, quote=True).create(self._connection)

    def drop_index(self) -> None:
        if self.columns and self._backend.has_index(self._connection, self.sql([]), self._index_name):
            rows = self.sql()
            sa.Index(self._index_name, rows.c[0], quote=True).drop(self._connection)

    @property
    def _index_name(self) -> str:
        return f"dropload_ix_{self.name.replace('.', '__')}"

    def changes_for(self, plan: Plan) -> dict[str, SqlType]:
        """The columns that have to be added or made larger."""
        wanted: dict[str, SqlType] = {}
        for output in plan.outputs:
            slot = plan.slots.get(output.name)
            if slot and slot.type == output.type:
                continue
            if not slot or not slot.fixed:
                wanted[output.name] = self._backend.sql_type(output.type)
            elif slot.type.length + slot.type.digits + slot.type.scale:  # with no size, it takes any
                wanted[output.name] = _resized(self.copy_type(output.name), output.type)
        missing = [name for name in plan.own_columns if not self.has(name)]
        return wanted | {name: self._backend.sql_type(OWN_TYPES[name]) for name in missing}

    def statements_for(self, plan: Plan) -> list[str]:
        return self.statements_to_have(self.changes_for(plan), clustered_by=[LOAD_ID, LINE_NUMBER])

    def statements_to_have(self, wanted: Mapping[str, SqlType], clustered_by: Sequence[str] = ()) -> list[str]:
        """Create the table, or add and change columns, so that it has these."""
        if not wanted:
            return []
        connection, table = self._connection, self.sql([])
        added = [
            f"{quote(connection, column)} {type_name(connection, kind)} NULL"
            for column, kind in wanted.items()
            if not self.has(column)
        ]
        count, most = len(self._folded) + len(added), self._backend.most_columns
        if count > most:
            raise Held(f"The table would have {count:,} columns, past the database's limit of {most:,}.")
        if self.columns is None:
            return self._statements_to_create(added, clustered_by)
        changes = [self._retype(column, kind) for column, kind in wanted.items() if self.has(column)]
        changes = [change for change in changes if self._holds(change.old) != self._holds(change.new)]
        retyping = self._backend.retype(connection, table, changes) if changes else []
        return retyping + [f"ALTER TABLE {quote_table(connection, table)} ADD {column}" for column in added]

    def run(self, statements: list[str]) -> None:
        for statement in statements:
            self._connection.exec_driver_sql(statement)
        if statements:
            vars(self).pop("columns", None)
            vars(self).pop("_folded", None)

    def _statements_to_create(self, columns: list[str], clustered_by: Sequence[str]) -> list[str]:
        connection, table = self._connection, self.sql([])
        statements = [f"CREATE TABLE {quote_table(connection, table)} (\n    " + ",\n    ".join(columns) + "\n)"]
        if table.schema and table.schema.casefold() not in map(str.casefold, sa.inspect(connection).get_schema_names()):
            statements.insert(0, f"CREATE SCHEMA {quote(connection, table.schema)}")
        return statements + (self._backend.cluster(connection, table, clustered_by) if clustered_by else [])

    def _retype(self, name: str, kind: SqlType) -> Retype:
        column = self._folded[name.casefold()]
        return Retype(column["name"], column["type"], kind, not column["nullable"])

    def _holds(self, sql_type: SqlType) -> ColumnType:
        return self._backend.capacity("", sql_type).type

    def _slot(self, name: str, column: ReflectedColumn, known: KnownColumn | None) -> Slot:
        """A column that dropload made is the user's once its type has been changed."""
        slot = self._backend.capacity(name, column["type"])
        if known and known.is_own and slot.type == self._holds(self._backend.sql_type(known.type)):
            slot = Slot(name, known.type)
        if "computed" in column:
            slot = replace(slot, generated="computed")
        elif "identity" in column:
            slot = replace(slot, generated="identity")
        has_default = column["default"] is not None or column["name"] == self._numbered_column
        return replace(slot, required=not column["nullable"], has_default=has_default)

    @cached_property
    def _numbered_column(self) -> str | None:
        return self._backend.numbered_column(list(self._folded.values()))

    @cached_property
    def _folded(self) -> dict[str, ReflectedColumn]:
        return {name.casefold(): column for name, column in (self.columns or {}).items()}


def name_by_load(load_id: sa.ColumnElement[Any], names: NamesOfLoads) -> sa.ColumnElement[Any]:
    """The names are written into the statement, since there may be more than it can have parameters."""
    loads: dict[str, list[int]] = {}
    for own, name in names.items():
        loads.setdefault(name, []).append(own)
    return sa.case(
        *(
            (load_id.in_(as_literals(ids)), sa.literal(name, sa.Unicode(), literal_execute=True))
            for name, ids in loads.items()
        )
    )


def _resized(declared: SqlType, needed: ColumnType) -> SqlType:
    """The user's own type, with its collation, but larger."""
    if needed.kind == "decimal":
        return sa.DECIMAL(needed.digits + needed.scale, needed.scale)
    larger = copy.copy(declared)
    larger.length = needed.length if needed.length <= _LONGEST_SIZED_TEXT else None  # type: ignore[attr-defined]
    return larger
