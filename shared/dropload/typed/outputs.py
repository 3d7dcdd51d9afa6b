"""A field on its way into a column, and the rules that its values must meet there."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import polars as pl

from dropload.column_types import ColumnType
from dropload.columns.interpret import Interpretation
from dropload.profile import Column
from dropload.typed.fields import Field


@dataclass(frozen=True)
class Requirement:
    """Something that a column's values must meet."""

    complaint: str  # as in "'abc' is longer than 2 characters"
    broken_by: Callable[[pl.Expr], pl.Expr]


@dataclass(frozen=True, eq=False)
class Output:
    """A field on its way into a column."""

    name: str
    field: Field
    interpretation: Interpretation
    type: ColumnType
    rules: Sequence[Requirement] = ()

    def described(self, nulls: int) -> Column:
        is_decimal = self.type.kind == "decimal"
        return Column(
            position=self.field.position,
            header=self.field.header,
            name=self.name,
            type=self.type.kind,
            nulls=nulls,
            precision=self.type.digits + self.type.scale if is_decimal else None,
            scale=self.type.scale if is_decimal else None,
            length=self.interpretation.type.length if self.type.kind == "text" else None,
            currency=self.interpretation.type.currency,
            evidence=self.interpretation.evidence,
        )
