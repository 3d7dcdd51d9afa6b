"""What a value must meet to go into a column of the user's own table without being cut or rounded."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

import polars as pl

from dropload.column_types import ColumnType
from dropload.columns.tally import utf16_lengths
from dropload.slots import Slot
from dropload.spelling.patterns import literal
from dropload.typed.outputs import Requirement


def rules_for(slot: Slot, target: ColumnType) -> Iterator[Requirement]:
    if slot.required and not slot.has_default:
        yield Requirement("is not allowed: the column is NOT NULL", lambda value: value.is_null())
    if target.kind == "text" and target.length and slot.fixed and slot.type.kind == "text":
        measure = (lambda value: value.str.len_bytes()) if slot.charset == "utf-8" else utf16_lengths
        yield Requirement(
            f"is longer than the column's {target.length} characters", lambda value: measure(value) > target.length
        )
    if (charset := slot.charset) and charset != "utf-8":
        yield Requirement(
            f"has a character that {charset} lacks: the column is not nvarchar",
            lambda value: value.str.contains(_outside(charset)),
        )
    if pattern := slot.pattern:
        yield Requirement("is not of the column's type", lambda value: ~value.str.contains(pattern))
    if bounds := slot.bounds:
        yield Requirement(
            f"is outside the column's range, {bounds[0]} to {bounds[1]}", lambda value: ~value.is_between(*bounds)
        )
    if tick := slot.tick:
        yield Requirement("is more precise than the column", lambda value: _microseconds(value, target) % tick != 0)
    if digits := slot.significant_digits:
        yield Requirement(
            f"has more than the {digits} digits that the column keeps", lambda value: _significant(value) > digits
        )


def _microseconds(value: pl.Expr, target: ColumnType) -> pl.Expr:
    if target.kind == "timestamp_offset":
        return value.str.slice(len("2027-01-02 03:04:05."), 6).cast(pl.Int64)
    return value.dt.second().cast(pl.Int64) * 1_000_000 + value.dt.microsecond()


def _significant(value: pl.Expr) -> pl.Expr:
    return value.cast(pl.String).str.replace_all("e.*|[^0-9]", "").str.strip_chars("0").str.len_bytes()


@cache
def _outside(charset: str) -> str:
    return f"[^{literal(bytes(range(256)).decode(charset, 'ignore'))}]"
