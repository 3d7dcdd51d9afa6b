"""Typed rows to a CSV, JSON lines or Parquet file, a batch at a time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO, Literal

import polars as pl
from polars.io.plugins import register_io_source

Format = Literal["csv", "jsonl", "parquet"]

_FORMULA = r"^[=+\-@\t\r＝＋－＠]"
_HARMLESS = r"^[-+]?[0-9.,]*$"  # a sign, alone or before digits
_TIMES = {"datetime_format": "%Y-%m-%d %H:%M:%S%.f", "time_format": "%H:%M:%S%.f"}


def write_clean(
    batches: Iterable[pl.DataFrame], schema: pl.Schema, kind: Format, file: IO[bytes], verbatim: bool = False
) -> int:
    """Returns how many cells were neutralised, because a spreadsheet would have run them as formulas."""
    empty = pl.DataFrame(schema=schema)
    frames = (batch[empty.columns] for batch in batches)
    if kind == "parquet":
        _write_parquet(frames, empty, file)
        return 0
    if kind == "jsonl":
        for frame in frames:
            frame.write_ndjson(file)
        return 0
    count = 0
    header = pl.DataFrame([pl.Series(f"c{n}", [name]) for n, name in enumerate(empty.columns)])
    for rows in chain([header], frames):
        columns = rows.get_columns()
        for n, column in enumerate(columns):
            if not verbatim and column.dtype == pl.String and (runs := column.str.contains(_FORMULA)).any():
                runs &= ~column.str.contains(_HARMLESS)
                count += int(runs.sum())
                columns[n] = ("'" + column).zip_with(runs.fill_null(False), column).alias(column.name)
        pl.DataFrame(columns).write_csv(file, include_header=False, **_TIMES)  # type: ignore[call-overload]
    return count


def _write_parquet(frames: Iterator[pl.DataFrame], empty: pl.DataFrame, file: IO[bytes]) -> None:
    failures: list[Exception] = []

    def source(*_: object) -> Iterator[pl.DataFrame]:
        try:
            yield from frames
        except Exception as error:  # polars would turn it into an error of its own
            failures.append(error)

    register_io_source(source, schema=empty.schema).sink_parquet(file)
    if failures:
        raise failures[0]
