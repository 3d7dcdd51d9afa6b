"""A table as it stands in the database, and the statements that make it what a plan needs."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Mapping
from functools import cached_property

import sqlalchemy as sa
from sqlalchemy.engine.interfaces import ReflectedColumn

from dropload.database.backend import Retype, SqlType, quote, quote_table, type_name
from dropload.database.ledger import Ledger
from dropload.database.slots import capacity, slot_of
from dropload.errors import Held
from dropload.planning import Plan
from dropload.planning.known import LOAD_ID, Known, Slot
from dropload.profile import ColumnType

OWN_TYPES: dict[str, ColumnType] = {
    LOAD_ID: ColumnType("integer"),
    "_line": ColumnType("integer"),
    "_sheet": ColumnType("text", length=256),
}


class StoredTable:
    def __init__(self, ledger: Ledger, name: str) -> None:
        self.name = name
        self._connection, self._backend = ledger.connection, ledger.backend

    @cached_property
    def columns(self) -> dict[str, ReflectedColumn] | None:
        """None if the table does not exist."""
        schema, name = self._backend.locate(self.name)
        try:
            columns = sa.inspect(self._connection).get_columns(name, schema)
        except sa.exc.NoSuchTableError:
            return None
        if sum(bool(column.get("primary_key")) for column in columns) > 1:
            columns = [column | {"primary_key": 0} for column in columns]  # type: ignore[misc]  # only a sole key numbers itself
        return {column["name"]: column for column in columns} or None

    @property
    def exists(self) -> bool:
        schema, name = self._backend.locate(self.name)
        return sa.inspect(self._connection).has_table(name, schema)

    def has(self, column: str) -> bool:
        return column in (self.columns or ())

    def slots(self, known: Known) -> list[Slot] | None:
        if self.columns is None:
            return None
        known_as = {name.casefold(): name for name in known.columns} if known.table == self.name else {}
        slots = []
        for column in self.columns.values():
            name = known_as.get(column["name"].casefold())
            own = known.columns[name] if name and known.columns[name].is_own else None
            slots.append(slot_of(column | {"name": name or column["name"]}, own, self._backend))
        return slots

    def sql(self, columns: Iterable[str] | None = None) -> sa.Table:
        """The table for building statements, with these columns or all."""
        schema, name = self._backend.locate(self.name)
        names = (self.columns or ()) if columns is None else columns
        return sa.Table(
            name, sa.MetaData(), *(sa.Column(column, quote=True) for column in names), schema=schema, quote=True
        )

    def statements_for(self, plan: Plan, has_sheets: bool) -> list[str]:
        wanted: dict[str, SqlType] = {}
        for output in plan.outputs:
            slot = plan.slots.get(output.name)
            if not slot or (not slot.fixed and output.type != slot.type):
                wanted[output.name] = self._backend.sql_type(output.type)
            elif slot.fixed and output.type != slot.type and slot.type.length + slot.type.digits + slot.type.scale:
                wanted[output.name] = _resized(self._column(output.name)["type"], output.type)
        if plan.known.owns_table:
            own = [LOAD_ID, "_line", *["_sheet"] * has_sheets]
            wanted |= {name: self._backend.sql_type(OWN_TYPES[name]) for name in own if not self.has(name)}
        return self.statements_to_have(wanted, clustered_by=LOAD_ID)

    def statements_to_have(self, wanted: Mapping[str, SqlType], clustered_by: str | None = None) -> list[str]:
        """Create the table, or add and change columns, so that it has these."""
        if not wanted:
            return []
        connection, table = self._connection, self.sql([])
        name = quote_table(connection, table)
        have = {column.casefold() for column in self.columns or ()}
        added = [
            f"{quote(connection, column)} {type_name(connection, kind)}"
            for column, kind in wanted.items()
            if column.casefold() not in have
        ]
        if len(have) + len(added) > self._backend.most_columns:
            raise Held(
                f"The table would have {len(have) + len(added):,} columns, "
                f"past the database's limit of {self._backend.most_columns:,}."
            )
        if self.columns is None:
            statements = [f"CREATE TABLE {name} (\n    " + ",\n    ".join(f"{column} NULL" for column in added) + "\n)"]
            if table.schema and table.schema.casefold() not in map(
                str.casefold, sa.inspect(connection).get_schema_names()
            ):
                statements.insert(0, f"CREATE SCHEMA {quote(connection, table.schema)}")
            if (
                clustered_by and connection.dialect.name == "mssql"
            ):  # a load's rows stay together, so replacing them reads no others
                statements.append(f"CREATE CLUSTERED INDEX by_load ON {name} ({quote(connection, clustered_by)})")
            return statements
        present = [(self._column(column), kind) for column, kind in wanted.items() if column.casefold() in have]
        changes = [
            Retype(column["name"], column["type"], kind, not column["nullable"])
            for column, kind in present
            if capacity("", column["type"], self._backend).type != capacity("", kind, self._backend).type
        ]
        retyping = self._backend.retype(connection, table, changes) if changes else []
        return retyping + [f"ALTER TABLE {name} ADD {column} NULL" for column in added]

    def run(self, statements: list[str]) -> None:
        for statement in statements:
            self._connection.exec_driver_sql(statement)
        if statements:
            vars(self).pop("columns", None)
            vars(self).pop("_folded", None)

    def _column(self, name: str) -> ReflectedColumn:
        return self._folded[name.casefold()]

    @cached_property
    def _folded(self) -> dict[str, ReflectedColumn]:
        return {name.casefold(): column for name, column in (self.columns or {}).items()}


def _resized(declared: SqlType, needed: ColumnType) -> SqlType:
    """The user's own type, with its collation, but larger."""
    if needed.kind == "decimal":
        return sa.DECIMAL(needed.digits + needed.scale, needed.scale)
    larger = copy.copy(declared)
    larger.length = needed.length if needed.length <= 4000 else None  # type: ignore[attr-defined]
    return larger
