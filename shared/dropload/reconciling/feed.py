"""A feed as the ledger and its table have it, and the rows of it that a comparison needs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from dropload.column_types import ColumnType
from dropload.conclusions import Policy
from dropload.database import Session
from dropload.loads import Load
from dropload.memory import Memory
from dropload.parts.part import SHEET
from dropload.slots import LINE_NUMBER, LOAD_ID, OWN_TYPES
from dropload.spool import Spool
from dropload.tables.fetching import Wanted, fetch
from dropload.tables.orphans import has_orphans, untraced
from dropload.tables.stored import StoredTable
from dropload.timeline.comparing import Comparer
from dropload.timeline.rows import AT_LINE, ENDED_BY, OWNER, PLACES, REF, Rows


@dataclass(frozen=True)
class Arrival:
    load: Load
    values: Spool
    names: Mapping[str, str]  # its columns, by each name that a setting may use


@dataclass(frozen=True)
class Gathered:
    """The rows that have come, and stored ones."""

    rows: Rows
    arrived: Mapping[int, pl.DataFrame]  # the places of each arrival's rows
    stored: pl.DataFrame  # versions
    wanted: Wanted

    @property
    def live(self) -> pl.DataFrame:
        return self.stored.filter(pl.col(ENDED_BY) == 0).drop(ENDED_BY)


@dataclass(frozen=True)
class Feed:
    session: Session
    name: str
    table: StoredTable
    memory: Memory
    is_new: bool = False  # its table was not there, so no load in the ledger counts

    @property
    def is_tracked(self) -> bool:
        """Whether its table says which load each row is from."""
        return self.is_new or self.table.has(LOAD_ID)

    @cached_property
    def types(self) -> dict[str, ColumnType]:
        types = {name: column.type for name, column in self.memory.columns.items()}
        return types | {SHEET: OWN_TYPES[SHEET]} if self.memory.has_sheets or self.table.has(SHEET) else types

    @cached_property
    def all_loads(self) -> list[Load]:
        return self.counting(self.session.ledger.timeline(self.name, self.table.name).all())

    @cached_property
    def untraced(self) -> dict[int, Load]:
        """The loads whose rows are in the table with no `_load_id`, and so cannot be played again."""
        if self.memory.owns_table and self.is_tracked:
            return {}
        return {load.id: load for load in untraced(self.session, self.table, self.all_loads)}

    def has_orphans(self, more_than: int = 0) -> bool:
        return has_orphans(self.session, self.table, more_than)

    def counting(self, loads: Iterable[Load]) -> list[Load]:
        return [] if self.is_new else list({load.id: load for load in loads if load.takes_part}.values())

    def comparer(self, rows: Rows, policy: Policy) -> Comparer:
        """A tab's name tells undated rows apart, as a town's does its budget."""
        columns = [name for name, column in self.memory.columns.items() if not column.is_stated]
        has_named_sheets = self.memory.has_sheets and not policy.date_column
        return Comparer(rows, policy, [SHEET, *columns] if has_named_sheets else columns, self.memory.has_sheets)

    def only(self, arrivals: Sequence[Arrival]) -> Gathered:
        return self.gather(arrivals, Wanted())

    def gather(self, arrivals: Sequence[Arrival], wanted: Wanted) -> Gathered:
        arrived, count = {}, 0
        for arrival in arrivals:
            lines = pl.concat(
                [pl.Series(dtype=pl.Int64), *(rows[LINE_NUMBER].cast(pl.Int64) for rows in arrival.values)]
            )
            places = (
                lines.to_frame(AT_LINE).with_row_index(REF, count).with_columns(pl.lit(arrival.load.id).alias(OWNER))
            )
            arrived[arrival.load.id] = places[PLACES.names()].cast(PLACES)
            count += places.height
        fetched = fetch(self.session, self.table, self.types, Wanted() if self.is_new else wanted, count)
        spools = [*(arrival.values for arrival in arrivals), fetched.values]
        rows = Rows(self.types, spools, self._has_loose_keys(wanted, fetched.values))
        return Gathered(rows, arrived, fetched.versions, wanted)

    def with_owners(self, loads: Iterable[Load], stored: pl.DataFrame) -> dict[int, Load]:
        """These loads, and those that the stored rows are from."""
        known = {load.id: load for load in loads}
        missing = [owner for owner in stored[OWNER].unique() if owner and owner not in known]
        found = self.session.ledger.loads(missing)
        return known | {load.id: load for load in found if load.table_name == self.table.name}

    def _has_loose_keys(self, wanted: Wanted, stored: Spool) -> bool:
        """A user's table may have given `AB` where it was asked for `ab`. Then that is how its keys compare."""
        keys = wanted.with_keys
        if keys is None or self.memory.owns_table or wanted.of_loads or wanted.on_days_of or wanted.ended_by:
            return False
        return any(rows.join(keys, on=keys.columns, how="anti", nulls_equal=True).height for rows in stored)
