"""Cells to values, as polars expressions. polars' casts round and guess, so they only see checked text."""

from __future__ import annotations

import polars as pl

from dropload import limits
from dropload.column_types import NUMBERS, ColumnType
from dropload.columns.interpret import Interpretation
from dropload.columns.moments import instant_of, may_be_no_moment, moments, only
from dropload.spelling import NumberForm
from dropload.spelling.numbers import CODES_AFTER_A_SIGN, FULL_WIDTH, GUARD, MINUS
from dropload.spelling.patterns import GAPS, whole
from dropload.spelling.words import FALSE, TRUE, WRAPPED_CODE

__all__ = ["clock_of", "dtype_of", "instant_of", "may_fail", "values"]

_MERE_DRESS = f"+){GUARD}{GAPS}" + "".join(CODES_AFTER_A_SIGN)
_DTYPES: dict[str, pl.DataType] = {
    "integer": pl.Int64(),
    "float": pl.Float64(),
    "boolean": pl.Boolean(),
    "date": pl.Date(),
    "time": pl.Time(),
    "timestamp": pl.Datetime("us"),
}


def dtype_of(column: ColumnType) -> pl.DataType:
    """A timestamp with an offset is ISO text, because polars would drop the offset."""
    return (
        pl.Decimal(limits.DECIMAL_DIGITS, column.scale)
        if column.kind == "decimal"
        else _DTYPES.get(column.kind, pl.String())
    )


def clock_of(timestamp_offset: pl.Expr) -> pl.Expr:
    """Its date and time as they are written, whatever the offset."""
    return timestamp_offset.str.head(-len("+00:00")).str.to_datetime("%F %T%.f", time_unit="us")


def values(cells: pl.Expr, interpretation: Interpretation, target: ColumnType) -> pl.Expr:
    """Null where a cell is blank, stands for no value, or cannot be the target type without loss."""
    if target.kind == "text":
        return cells.str.replace(whole([WRAPPED_CODE]), "$1").replace("", None) if interpretation.unwraps else cells
    if target.kind == "boolean":
        words = dict.fromkeys(TRUE, True) | dict.fromkeys(FALSE, False)
        if interpretation.has_strays or interpretation.nulls:
            return cells.str.to_lowercase().replace_strict(words, default=None, return_dtype=pl.Boolean)
        return cells.str.len_bytes() == len("true")
    if not interpretation.forms:
        return pl.when(pl.lit(False)).then(cells).cast(dtype_of(target))
    if target.kind in NUMBERS:
        is_mixed = interpretation.has_strays or interpretation.nulls
        return _numbers(only(cells, interpretation.forms) if is_mixed else cells, interpretation, target)
    return moments(cells, interpretation, target.kind)


def may_fail(interpretation: Interpretation, target: ColumnType) -> bool:
    """Whether `values` can give null for a cell that has a value."""
    if target.kind in NUMBERS:
        return interpretation.has_strays or _may_not_fit(interpretation, target)
    narrows = interpretation.type.kind == "timestamp" and target.kind == "date"
    return target.kind != "text" and (interpretation.has_strays or narrows or may_be_no_moment(interpretation))


def _may_not_fit(interpretation: Interpretation, target: ColumnType) -> bool:
    digits, scale = interpretation.type.digits, interpretation.type.scale
    if target.kind == "float":
        return any(
            isinstance(form, NumberForm) and not form.exponent and form.digits + form.scale > limits.FLOAT_DIGITS
            for form in interpretation.forms
        )
    return (
        digits > target.digits or scale > target.scale or (digits > limits.INTEGER_DIGITS and target.kind == "integer")
    )


def _numbers(cells: pl.Expr, interpretation: Interpretation, target: ColumnType) -> pl.Expr:
    forms = [form for form in interpretation.forms if isinstance(form, NumberForm)]
    text = _undressed(cells, forms, interpretation.choice or ".")
    has_exponents = any(form.exponent or form.unit == "%" for form in forms)
    if target.kind == "float":
        return (
            pl.when(~_too_long_for_a_float(text)).then(text) if _may_not_fit(interpretation, target) else text
        ).cast(pl.Float64, strict=False)
    if _may_not_fit(interpretation, target):
        if has_exponents and interpretation.type.scale < limits.DECIMAL_DIGITS:
            text = text.cast(pl.Decimal(limits.DECIMAL_DIGITS, interpretation.type.scale), strict=False).cast(pl.String)
        fits = rf"^-?0*[0-9]{{0,{target.digits}}}(?:\.[0-9]{{0,{target.scale}}}0*)?$"
        text = pl.when(text.str.contains(fits)).then(text)
    if target.kind == "integer" and (interpretation.type.scale or has_exponents):
        text = text.cast(pl.Decimal(limits.DECIMAL_DIGITS, 0), strict=False)
    return text.cast(dtype_of(target), strict=False)


def _too_long_for_a_float(text: pl.Expr) -> pl.Expr:
    """Written-out digits that a float would round. An exponent says that the value is approximate anyway."""
    digits = text.str.replace_all("[^0-9]", "").str.strip_chars("0").str.len_bytes()
    return ~text.str.contains("[eE]") & (
        digits > pl.when(text.str.contains(".", literal=True)).then(17).otherwise(limits.FLOAT_DIGITS)
    )


def _undressed(cells: pl.Expr, forms: list[NumberForm], mark: str) -> pl.Expr:
    """Digits, with a point for the mark, a minus in front, and an exponent for a percent sign."""
    if any(form.is_full_width for form in forms):
        cells = cells.str.replace_many(FULL_WIDTH)
    changes = {mark: "."} if mark != "." and any(form.mark for form in forms) else {}
    for form in forms:
        for separator in {form.group, form.mark} - {None, mark}:
            changes[separator or ""] = ""
        if form.unit:
            changes[form.unit] = "e-2" if form.unit == "%" else ""
        dress = form.prefix + form.suffix
        changes |= {c: "-" for c in dress if c in f"({MINUS}" and c != "-"} | {c: "" for c in dress if c in _MERE_DRESS}
    if len(changes) == 1:
        cells = cells.str.replace_all(*changes.popitem(), literal=True)
    elif changes:
        cells = cells.str.replace_many(changes, leftmost=True)
    if any(set(form.suffix) & set(MINUS) for form in forms):
        cells = pl.when(cells.str.ends_with("-")).then("-" + cells.str.strip_suffix("-")).otherwise(cells)
    return cells
