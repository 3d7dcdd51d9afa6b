"""The proof that a column adds up some of the period columns beside it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from dropload.column_types import ColumnType
from dropload.columns.clues import Clues
from dropload.columns.convert import values
from dropload.columns.interpret import interpret
from dropload.columns.period_headers import HeaderPeriod
from dropload.columns.subject import Subject
from dropload.formats.rows import LINE
from dropload.typed.fields import Field

Run = tuple[Field, ...]

_USUAL_LENGTHS = (3, 4, 5, 6, 7, 12)  # of a quarter, a half, a week or a year
_FLOAT = ColumnType("float")
_FLOAT_ERROR = 1e-12
_LARGE = 99  # times its rounding error: smaller whole numbers are seldom rounded


@dataclass
class Proof:
    """What the rows have shown of one column so far."""

    runs: list[Run]  # those that it may add up, the likeliest first
    rows: int = 0  # in which it is not zero
    failed_line: int | None = None  # on which the last of its runs failed


def prove(
    columns: Sequence[Field],
    periods: Mapping[Field, HeaderPeriod],
    value: Subject,
    clues: Clues,
    frames: Iterable[pl.DataFrame],
) -> dict[Field, Proof]:
    """`value` is all the period columns as one. Every frame is taken, whatever the first ones show."""
    shared = interpret(value, clues, "decimal")
    readings = dict.fromkeys(periods, shared) | {own: interpret(own.subject, clues, "decimal") for own in columns}
    numbers = [values(own.cells, reading, _FLOAT).alias(own.name) for own, reading in readings.items()]
    misfits = [values(own.cells, shared, _FLOAT).is_null() & ~own.cells.is_in(shared.nulls) for own in periods]
    runs = _runs({own: period for own, period in periods.items() if own not in columns})
    proofs = {column: Proof(list(runs)) for column in columns}
    for frame in frames:
        if not any(proof.runs for proof in proofs.values()):
            continue
        figures = frame.filter(~pl.any_horizontal(misfits).fill_null(False)).select(LINE, *numbers)  # no rejects
        for column, proof in proofs.items():
            _check(proof, figures.drop_nulls(column.name), column, min(shared.type.scale, readings[column].type.scale))
    return proofs


def _check(proof: Proof, figures: pl.DataFrame, column: Field, scale: int) -> None:
    total = pl.col(column.name)
    proof.rows += figures.select((total != 0).sum()).item()
    if not proof.runs:
        return
    failures = (
        pl.col(LINE).filter(~_is_sum(total, run, scale)).first().alias(str(n)) for n, run in enumerate(proof.runs)
    )
    lines = figures.select(failures).row(0)
    proof.runs = [run for run, line in zip(proof.runs, lines, strict=True) if line is None]
    proof.failed_line = None if proof.runs else max(lines)


def _is_sum(total: pl.Expr, run: Run, scale: int) -> pl.Expr:
    """Equal within what rounding each figure can explain, as for a row of totals."""
    rounding = pl.lit((len(run) + 1) / 2 * 10.0**-scale)
    allowed = rounding if scale else pl.min_horizontal(rounding, total.abs() / _LARGE)
    return (total - pl.sum_horizontal(own.name for own in run)).abs() <= allowed + total.abs() * _FLOAT_ERROR


def _runs(periods: Mapping[Field, HeaderPeriod]) -> list[Run]:
    """All of them, those of one type, those of one period, and the usual stretches: to date, to go, a quarter."""
    by_type: dict[object, list[Field]] = {}
    by_time: dict[object, list[Field]] = {}
    for own, period in periods.items():
        by_type.setdefault(period.type, []).append(own)
        for time in (period.when, (period.year, period.type), (period.year, period.number, period.type, "days")):
            by_time.setdefault(time, []).append(own)
    rows = [list(periods), *by_type.values()]
    runs = [*rows, *(run for run in by_time.values() if len(run) > 1)]
    for row in rows:
        runs += [row[:end] for end in range(len(row), 0, -1)] + [row[start:] for start in range(len(row))]
        runs += [row[start : start + length] for length in _USUAL_LENGTHS for start in range(0, len(row), length)]
    return list(dict.fromkeys(map(tuple, runs)))
