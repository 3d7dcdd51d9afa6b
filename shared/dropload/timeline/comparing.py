"""What makes two rows the same row, or the same thing, under a policy."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from dropload.conclusions import Policy
from dropload.loads import Load
from dropload.parts.part import SHEET
from dropload.timeline.roles import Roles, key_of, roles_of
from dropload.timeline.rows import Rows

Key = tuple[str, ...] | None  # None where nothing tells rows apart; empty where their dates do


@dataclass(frozen=True)
class Comparer:
    rows: Rows
    policy: Policy
    columns: Sequence[str]  # those that the files' cells fill; not a store from the path, say
    has_sheets: bool = False

    @property
    def key(self) -> Key:
        return self.policy.key

    def columns_of(self, load: Load) -> list[str]:
        """Those that it has, and that count in a comparison."""
        own = load.facts.columns or self.columns
        return [name for name in self.columns if name in own and name not in self.policy.stamps]

    def shared_columns(self, loads: Sequence[Load]) -> frozenset[str]:
        unlike = {load.facts.columns: load for load in loads}.values()
        return frozenset.intersection(*(frozenset(self.columns_of(load)) for load in unlike))

    def content(self, loads: Sequence[Load]) -> pl.Expr:
        """A resend that lacks a column repeats its rows. A snapshot that lacks one empties it."""
        if self.policy.mode in ("snapshot", "upsert"):
            names = {name for name in self.columns if name not in self.policy.stamps}
        else:
            names = {name for load in loads for name in self.columns_of(load)}
        may_change_sheet = self.has_sheets and self.policy.mode != "append"  # from Pending to Booked, say
        return self.rows.hashes(names | {SHEET} if may_change_sheet else names)

    def identity(self, loads: Sequence[Load], key: Key) -> pl.Expr:
        """Its key and its own date. With no key, all the columns that these loads have, in any letter case."""
        if key is None:
            return self.rows.hashes(self.shared_columns(loads), any_case=True)
        return self.rows.hashes({*key, *self.within}, as_key=True)

    def identity_for(self, places: pl.DataFrame, loads: Sequence[Load], key: Key) -> pl.Expr:
        """An id that several days have only once needs no time of day, which a vendor may add or shift."""
        dated = self.policy.date_column
        if key and dated in self.within and self.rows.types[dated].kind != "date":
            own = self.rows.hashes({*key, *self.within} - {dated}, as_key=True).alias("id")
            day = self.rows.days(dated).alias("day")
            if places.select(own).n_unique() == places.height and places.select(day).n_unique() > 1:
                return pl.struct(own, day).hash()
        return self.identity(loads, key)

    @property
    def within(self) -> list[str]:
        """The columns within whose values a key tells rows apart."""
        policy = self.policy
        dated = [policy.date_column] if policy.date_column and policy.mode in ("append", "window") else []
        periods = policy.period_columns if policy.mode != "upsert" else ()
        return [*dated, *periods, *policy.group_columns]

    def key_for(self, load: Load, places: pl.DataFrame) -> Key:
        return self.key if self.key is not None else self.key_of(self.rows.sample(places, self.columns_of(load)))

    def key_of(self, sample: pl.DataFrame) -> Key:
        """The policy's, or else the one that these rows show."""
        if self.key is not None:
            return self.key
        periods = [name for name in self.policy.period_columns if name in self.within and name in sample.columns]
        if periods and sample.height:  # each period has the file's lines over again
            sample = sample.join(sample.select(periods).head(1), on=periods, how="semi", nulls_equal=True)
        within = [name for name in self.within if name in sample.columns]
        return key_of(sample, roles_of(sample, self.rows.types).labels, within)

    def roles_for(self, load: Load, places: pl.DataFrame) -> Roles:
        return roles_of(self.rows.sample(places, self.columns_of(load)), self.rows.types)

    def is_deletion(self) -> pl.Expr:
        column, value = self.policy.delete_when or ("", "")
        is_marked = pl.col(column).cast(pl.String).str.to_lowercase().eq_missing(value.lower())
        return self.rows.each("is_deletion", is_marked)
