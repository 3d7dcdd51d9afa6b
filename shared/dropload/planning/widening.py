"""How a column's type grows over time: only wider, and never with loss."""

from __future__ import annotations

from dataclasses import replace

from dropload import limits
from dropload.columns.clues import Clues
from dropload.columns.interpret import Interpretation, interpret
from dropload.errors import Held, quoted
from dropload.planning.known import Slot
from dropload.profile import NUMBERS, ColumnType
from dropload.reading.fields import Field
from dropload.spelling import NumberForm

_LOSSLESS_AS_TEXT = ("integer", "decimal", "date", "time", "timestamp", "timestamp_offset")


def read_into(field: Field, slot: Slot, clues: Clues, may_widen: bool) -> tuple[Interpretation, ColumnType]:
    """How to read the field for a column that exists, and the type that the column then needs."""
    held, question = slot.type, field.question
    if held.kind == "empty":
        reading = interpret(question, clues)
        return reading, reading.type
    if slot.fixed:  # the table's type counts; a pinned number type only says that padded numbers are numbers
        agrees = (question.pinned in NUMBERS and held.kind in NUMBERS) or question.pinned == held.kind
        reading = interpret(replace(question, pinned=held.kind if agrees else None), clues, held.kind)
        return reading, _within_fixed(held, reading.type, may_widen)
    turns_to_text = held.kind == "integer" and not held.currency and _brings_codes(field)
    reading = interpret(question, clues, "text" if turns_to_text else held.kind)
    return reading, _widened(slot, reading.type)


def _brings_codes(field: Field) -> bool:
    tally = field.question.tally
    numbers = [form for form in tally.forms if isinstance(form, NumberForm)]
    codes = [
        form
        for form in numbers
        if form.style == "zero-padded" or (form.style == "long" and form.digits > limits.INTEGER_DIGITS)
    ]
    return tally.has_wrapped_codes or (bool(codes) and not any(form.mark for form in numbers))


def _widened(slot: Slot, new: ColumnType) -> ColumnType:
    old = slot.type
    length = max(old.length, new.length)
    if old.kind in NUMBERS and new.kind in NUMBERS and (old.kind == "float") == (new.kind == "float"):
        if old.currency and new.currency and old.currency != new.currency:
            raise Held(
                f"Column {quoted(slot.name)} holds amounts in {old.currency}, and this file's are in {new.currency}. "
                'Set the column\'s type = "text" to keep the signs, or give the file a feed of its own.',
                "type",
            )
        digits, scale = _within_38_digits(old, new)
        kind = (
            "decimal"
            if old.kind == "integer" and (scale or digits > limits.INTEGER_DIGITS or new.kind == "decimal")
            else old.kind
        )
        return ColumnType(kind, digits, scale, length, old.currency or new.currency)
    if old.kind == new.kind or {old.kind, new.kind} == {"date", "timestamp"}:
        return ColumnType(old.kind if old.kind == new.kind else "timestamp", length=length)
    if new.kind == "text" and old.kind in _LOSSLESS_AS_TEXT:
        return ColumnType("text", length=max(length, 40))
    if new.kind == "float" and old.kind in NUMBERS and old.digits + old.scale <= limits.FLOAT_DIGITS:
        return replace(old, kind="float")
    raise Held(
        f"Column {quoted(slot.name)} is {slot.type.kind} and cannot become {new.kind} without loss. "
        "Change the table by hand, or give the column another name in feeds.toml.",
        "type",
    )


def _within_38_digits(old: ColumnType, new: ColumnType) -> tuple[int, int]:
    """Values that even so do not fit become rejects."""
    digits, scale = max(old.digits, new.digits), max(old.scale, new.scale)
    options = [(digits, scale), (digits, old.scale), (old.digits, scale)]
    return next((size for size in options if sum(size) <= limits.DECIMAL_DIGITS), (old.digits, old.scale))


def _within_fixed(held: ColumnType, new: ColumnType, may_widen: bool) -> ColumnType:
    if held.kind == "decimal" and (may_widen or not held.digits + held.scale):
        return ColumnType("decimal", *_within_38_digits(held, new))
    if held.kind == "text" and may_widen and held.length:
        return replace(held, length=max(held.length, new.length))
    return held
