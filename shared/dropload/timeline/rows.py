"""The rows that a comparison is about. Their values wait in spools, and it works on their numbers and hashes."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence

import polars as pl

from dropload.column_types import ColumnType
from dropload.columns.convert import dtype_of
from dropload.slots import OWN_TYPES
from dropload.spool import Spool

REF = "_ref"  # a row's number among them all
OWNER = "_owner"  # the load that brought it; 0 for a row that no load is known for
ENDED_BY = "_ended_by"  # the load that took it away; 0 while it is in the table
AT_LINE = "_at_line"  # in its owner's file
NO_LOAD = 0  # as an owner

PLACES = pl.Schema({REF: pl.Int64, OWNER: pl.Int64, AT_LINE: pl.Int64})
VERSIONS = pl.Schema(dict.fromkeys([*PLACES, ENDED_BY], pl.Int64))

_SAMPLE_ROWS = 20_000


class Rows:
    def __init__(self, types: Mapping[str, ColumnType], spools: Sequence[Spool], loose_keys: bool = False) -> None:
        """Rows count from 0 through the spools. `loose_keys`: their table takes `ab` and `AB ` for one key."""
        self.types, self._spools, self._loose_keys = types, spools, loose_keys
        self.all_types = {**OWN_TYPES, **types}
        self._computed: dict[object, pl.Series] = {}

    def hashes(self, columns: Collection[str], as_key: bool = False, any_case: bool = False) -> pl.Expr:
        """For a frame of refs: a hash of each row's values. It is never stored, since polars' hashes change."""
        is_loose = any_case or (as_key and self._loose_keys)
        cells = [_loosely(name, self.types[name]) if is_loose else pl.col(name) for name in sorted(columns)]
        if not cells:
            return (pl.col(REF) * 0).cast(pl.UInt64)
        return self.each(("hash", is_loose, *sorted(columns)), pl.struct(cells).hash())

    def days(self, column: str) -> pl.Expr:
        return self.each(("day", column), day_of(column, self.types[column]))

    def each(self, name: object, expression: pl.Expr) -> pl.Expr:
        """For a frame of refs: the expression's value in each row. It is computed once for each name."""
        if name not in self._computed:
            columns = list(dict.fromkeys(expression.meta.root_names()))
            frames = [self._conformed(frame, columns).select(expression) for frame in self._frames()]
            self._computed[name] = pl.concat([self._empty(columns).select(expression), *frames]).to_series().rechunk()
        return pl.lit(self._computed[name]).gather(pl.col(REF))

    def take(self, refs: pl.DataFrame, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        """The frame of refs with these columns' values, in the order of the refs, a batch at a time."""
        refs, start = refs.sort(REF, maintain_order=True), 0
        for spool in self._spools:
            for number, height in enumerate(spool.heights):
                first, stop = refs[REF].search_sorted(pl.Series([start, start + height]))
                if stop > first:
                    wanted = refs.slice(first, stop - first)
                    picked = spool.frame(number)[wanted[REF] - start]
                    yield wanted.hstack(self._conformed(picked, columns))
                start += height

    def values(self, refs: pl.DataFrame, columns: Sequence[str]) -> pl.DataFrame:
        return pl.concat([refs.clear().hstack(self._empty(columns)), *self.take(refs, columns)])

    def sample(self, refs: pl.DataFrame, columns: Sequence[str]) -> pl.DataFrame:
        return self.values(refs.select(REF).head(_SAMPLE_ROWS), columns).drop(REF)

    def _frames(self) -> Iterator[pl.DataFrame]:
        return (frame for spool in self._spools for frame in spool)

    def _empty(self, columns: Sequence[str]) -> pl.DataFrame:
        return pl.DataFrame(schema={name: dtype_of(self.all_types[name]) for name in columns})

    def _conformed(self, frame: pl.DataFrame, columns: Sequence[str]) -> pl.DataFrame:
        """A file may lack a column, or have come before a column was widened."""
        present = set(frame.columns)
        wanted = {name: dtype_of(self.all_types[name]) for name in columns}
        return pl.DataFrame(
            frame.get_column(name).cast(dtype, strict=False)
            if name in present
            else pl.repeat(None, frame.height, dtype=dtype, eager=True).alias(name)
            for name, dtype in wanted.items()
        )


def _loosely(column: str, column_type: ColumnType) -> pl.Expr:
    """Text in any letter case, and an instant with any offset."""
    if column_type.kind == "timestamp_offset":
        return pl.col(column).str.to_datetime("%Y-%m-%d %H:%M:%S%.f%:z", time_unit="us", strict=False)
    return pl.col(column).str.to_lowercase().str.strip_chars_end(" ") if column_type.kind == "text" else pl.col(column)


def day_of(column: str, column_type: ColumnType) -> pl.Expr:
    if column_type.kind == "timestamp_offset":
        return pl.col(column).str.head(len("2027-01-02")).str.to_date("%Y-%m-%d", strict=False)
    return pl.col(column).cast(pl.Date, strict=False)


def paired(new: pl.DataFrame, old: pl.DataFrame, value: pl.Expr) -> pl.DataFrame:
    """The places `new` and `old` of rows with the same value. Of three twins and two, two are paired."""
    if new.is_empty() or old.is_empty():
        return pl.DataFrame(schema={"new": pl.UInt32, "old": pl.UInt32})
    mine, theirs = _sorted(new, value, "new"), _sorted(old, value, "old")  # a join takes four times the memory
    values = mine["value"]
    nth_twin = pl.int_range(len(values), dtype=pl.UInt32, eager=True) - values.search_sorted(values, side="left")
    places = theirs["value"].search_sorted(values, side="left") + nth_twin
    found = theirs[places.clip(upper_bound=theirs.height - 1)]
    is_paired = (places < theirs.height) & (found["value"] == values)
    return pl.DataFrame([mine["new"], found["old"]]).filter(is_paired).sort("new")


def _sorted(frame: pl.DataFrame, value: pl.Expr, place: str) -> pl.DataFrame:
    return frame.select(value.alias("value")).with_row_index(place).sort("value", maintain_order=True)


def is_at(frame: pl.DataFrame, places: pl.Series) -> pl.Series:
    return pl.repeat(False, frame.height, eager=True).scatter(places, True)


def is_among(frame: pl.DataFrame, others: pl.DataFrame, value: pl.Expr) -> pl.Series:
    """For each row, whether one of the others has its value."""
    return frame.select(value).to_series().is_in(others.select(value).to_series().implode())
