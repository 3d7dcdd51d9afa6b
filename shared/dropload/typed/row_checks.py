"""`required`, `min`, `max`, `allowed` and `pattern` as rules, each of which rejects a row."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction

import polars as pl

from dropload import limits
from dropload.check_values import Allowed, Bound, Family, family_of, for_whole_cell
from dropload.column_types import MOMENTS, NUMBERS, ColumnType, Kind
from dropload.columns.clues import Clues
from dropload.columns.convert import clock_of, instant_of, values
from dropload.columns.interpret import interpret
from dropload.errors import Held, quoted
from dropload.feeds import ColumnSettings
from dropload.questions import GIVE_UP, toss_up
from dropload.setting_errors import shown
from dropload.spelling import DateForm, NumberForm
from dropload.typed.outputs import Output, Requirement

_KINDS: dict[Family, Sequence[Kind]] = {"number": NUMBERS, "date": MOMENTS, "time": ("time",)}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_BEYOND_ANY_VALUE = 10**limits.DECIMAL_DIGITS


def rules_of(pin: ColumnSettings, output: Output, clues: Clues) -> Iterator[Requirement]:
    """Raises `Held` if the column's type does not go with a bound."""
    is_text = output.type.kind == "text"

    def is_empty(value: pl.Expr) -> pl.Expr:
        return value.is_null() | (value == "") if is_text else value.is_null()

    def written(value: pl.Expr) -> pl.Expr:
        return value if is_text else output.field.cells  # the text of `="007"` is 007

    def unless_empty(complaint: str, is_broken: Callable[[pl.Expr], pl.Expr]) -> Requirement:
        return Requirement(complaint, lambda value: ~is_empty(value) & is_broken(value))

    if pin.required:
        yield Requirement("is not allowed: the column requires a value", is_empty)
    for rule in _bounds(pin, output, clues):
        yield unless_empty(rule.complaint, rule.broken_by)
    if allowed := pin.allowed:
        yield unless_empty(
            f"is not among the allowed values, {shown(allowed)}",
            lambda value: ~_is_among(allowed, value, written(value), output.type),
        )
    if pin.pattern is not None:
        whole = for_whole_cell(pin.pattern)
        yield unless_empty(
            f"does not match the pattern {quoted(pin.pattern)}", lambda value: ~written(value).str.contains(whole)
        )


def _bounds(pin: ColumnSettings, output: Output, clues: Clues) -> Iterator[Requirement]:
    """A table may keep figures as text. They are then compared as what the file's cells are."""
    bounds = {key: bound for key, bound in (("min", pin.min), ("max", pin.max)) if bound is not None}
    if not bounds or not output.field.subject.tally.cells:
        return
    is_text, cells = output.type.kind == "text", output.field.cells
    reading = interpret(output.field.subject, clues) if is_text else output.interpretation
    column = reading.type if is_text else output.type
    if column.kind == "empty":
        return
    for key, bound in bounds.items():
        if not _goes_with(bound, column):
            raise _cannot_compare(key, bound, output, column)

    def typed(value: pl.Expr) -> pl.Expr:
        return values(cells, reading, column) if is_text else value

    if is_text:
        yield Requirement(
            f"does not fit its type, {column}", lambda value: typed(value).is_null() & ~cells.is_in(reading.nulls)
        )
    if (low := pin.min) is not None:
        yield Requirement(f"is below the minimum, {low}", lambda value: _is_below(typed(value), low, column))
    if (high := pin.max) is not None:
        yield Requirement(f"is above the maximum, {high}", lambda value: _is_above(typed(value), high, column))


def _goes_with(bound: Bound, column: ColumnType) -> bool:
    if isinstance(bound, datetime) and bound.tzinfo:
        return column.kind == "timestamp_offset"  # nothing says in which zone another column is
    return column.kind in _KINDS[family_of(bound)]


def _is_below(value: pl.Expr, bound: Bound, column: ColumnType) -> pl.Expr:
    own, limit = _comparable(value, bound, column, math.ceil)
    return own < limit


def _is_above(value: pl.Expr, bound: Bound, column: ColumnType) -> pl.Expr:
    own, limit = _comparable(value, bound, column, math.floor)
    return own > limit


def _comparable(
    value: pl.Expr, bound: Bound, column: ColumnType, rounded: Callable[[Fraction], int]
) -> tuple[pl.Expr, pl.Expr]:
    """Both in one type. Decimals are counted in their last digit, so a minimum of 0.125 is 13 cents."""
    if isinstance(bound, Decimal):
        if column.kind == "float":
            return value, pl.lit(float(bound))
        units = max(-_BEYOND_ANY_VALUE, min(rounded(_in_units(bound, column)), _BEYOND_ANY_VALUE))
        return value.to_physical().cast(pl.Int128), pl.lit(units, pl.Int128)
    if isinstance(bound, time):
        return value, pl.lit(bound)
    if isinstance(bound, datetime) and bound.tzinfo:
        return instant_of(value).dt.epoch("us"), pl.lit((bound - _EPOCH) // timedelta(microseconds=1))
    clock = clock_of(value) if column.kind == "timestamp_offset" else value
    # A date stands for its whole day.
    return clock.cast(pl.Datetime("us") if isinstance(bound, datetime) else pl.Date), pl.lit(bound)


def _in_units(number: Decimal, column: ColumnType) -> Fraction:
    return Fraction(number) * Fraction(10) ** (column.scale if column.kind == "decimal" else 0)


def _is_among(allowed: Sequence[Allowed], value: pl.Expr, written: pl.Expr, column: ColumnType) -> pl.Expr:
    """Text is compared with the cell as it is written, and anything else with its value."""
    if column.kind == "text":
        return written.is_in([str(entry).lower() if isinstance(entry, bool) else str(entry) for entry in allowed])
    matches = [written.is_in([entry for entry in allowed if isinstance(entry, str)])]
    if column.kind == "boolean":
        matches += [value == entry for entry in allowed if isinstance(entry, bool)]
    bounds = [entry for entry in allowed if not isinstance(entry, str | bool) and _goes_with(entry, column)]
    numbers = [entry for entry in bounds if isinstance(entry, Decimal)]
    if numbers and column.kind == "float":
        matches.append(value.is_in(list(map(float, numbers))))
    elif numbers:
        units = [_in_units(number, column) for number in numbers]
        possible = [int(unit) for unit in units if unit.denominator == 1 and abs(unit) < _BEYOND_ANY_VALUE]
        matches.append(value.to_physical().cast(pl.Int128).is_in(pl.Series(possible, dtype=pl.Int128).implode()))
    for moment in (entry for entry in bounds if isinstance(entry, date | time)):
        own, wanted = _comparable(value, moment, column, math.floor)
        matches.append(own == wanted)
    return pl.any_horizontal(matches)


def _cannot_compare(key: str, bound: Bound, output: Output, column: ColumnType) -> Held:
    subject, name = output.field.subject, quoted(output.name)
    cause = f"Column {name} is of type {column.kind}, so its {key}, {bound}, cannot be checked."
    why = output.interpretation.evidence
    answers, mend = [GIVE_UP], f"Mend the file or the {key}."
    if column.kind == "text" and (kind := _kind_for(bound, output)):
        answers.insert(0, subject.answer(f"Read it as {kind}, and reject the cells that are not", type=kind))
        mend = f'Set its type = "{kind}" to reject the cells that are not.'
    return Held(" ".join([cause, *([f"It is {why}."] if why else []), mend]), "type", toss_up(cause, *answers))


def _kind_for(bound: Bound, output: Output) -> Kind | None:
    """The type of those of a text column's cells that the bound could be compared with."""
    forms = output.field.subject.tally.forms
    if isinstance(bound, Decimal):
        numbers = [form for form in forms if isinstance(form, NumberForm)]
        return "integer" if numbers and not any(form.mark or form.unit for form in numbers) else "decimal"
    kinds = {form.kind for form in forms if isinstance(form, DateForm)}
    return next((kind for kind in reversed(_KINDS[family_of(bound)]) if kind in kinds), None)
