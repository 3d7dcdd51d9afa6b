"""How a column's type grows over time: only wider, and never with loss."""

from __future__ import annotations

from dataclasses import replace

from dropload import limits
from dropload.column_types import NUMBERS, ColumnType
from dropload.columns.clues import Clues
from dropload.columns.codes import are_item_numbers, codes_with_an_e
from dropload.columns.interpret import Interpretation, format_currency, interpret
from dropload.columns.subject import Subject
from dropload.errors import Held, quoted
from dropload.formats.workbook.child.number_formats import usual_name
from dropload.planning.by_name import beside
from dropload.questions import GIVE_UP, toss_up
from dropload.slots import Slot
from dropload.typed.fields import Field

_LOSSLESS_AS_TEXT = ("integer", "decimal", "date", "time", "timestamp", "timestamp_offset")


def read_into(field: Field, slot: Slot, clues: Clues, may_widen: bool) -> tuple[Interpretation, ColumnType]:
    """How to read the field for a column that exists, and the type that the column then needs."""
    stored, subject = slot.type, field.subject
    if stored.kind == "empty":
        interpretation = interpret(subject, clues)
        return interpretation, interpretation.type
    if slot.fixed:  # the table's type counts; a pinned number type only says that padded numbers are numbers
        agrees = (subject.pinned in NUMBERS and stored.kind in NUMBERS) or subject.pinned == stored.kind
        interpretation = interpret(replace(subject, pinned=stored.kind if agrees else None), clues, stored.kind)
        return interpretation, _within_fixed(stored, interpretation.type, may_widen)
    turns_to_text = stored.kind == "integer" and not stored.currency and _brings_codes(field)
    if stored.kind == "decimal" and not stored.currency:
        _refuse_item_numbers(subject, slot)
    interpretation = interpret(subject, clues, "text" if turns_to_text else stored.kind)
    return interpretation, _widened(slot, interpretation.type, subject)


def _brings_codes(field: Field) -> bool:
    tally = field.subject.tally
    if codes_with_an_e(tally) or are_item_numbers(field.subject.name, tally):
        return True
    numbers = tally.numbers
    codes = [
        form
        for form in numbers
        if form.style == "zero-padded" or (form.style == "long" and form.digits > limits.INTEGER_DIGITS)
    ]
    return tally.has_wrapped_codes or (bool(codes) and not any(form.mark for form in numbers))


def _refuse_item_numbers(subject: Subject, slot: Slot) -> None:
    """A column of decimals does not turn to text unasked: its earlier cells may have been spelt otherwise."""
    if subject.pinned or not are_item_numbers(subject.name, subject.tally, slot.type.scale):
        return
    raise Held(
        f"Column {quoted(slot.name)} holds numbers, and this file's look like item numbers, where 2.1 is not 2.10. "
        'Set the column\'s type to "text" or "decimal".',
        "type",
        toss_up(
            f"Does column {quoted(slot.name)} hold item numbers or amounts?",
            subject.answer("Item numbers: keep them as text from now on", type="text"),
            subject.answer("Amounts: 2.10 is 2.1", type="decimal"),
        ),
    )


def _widened(slot: Slot, new: ColumnType, subject: Subject) -> ColumnType:
    old = slot.type
    length = max(old.length, new.length)
    if old.kind in NUMBERS and new.kind in NUMBERS and (old.kind == "float") == (new.kind == "float"):
        _refuse_another_currency(slot, new.currency, subject)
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
        toss_up(
            f"Column {quoted(slot.name)} cannot take the new values.",
            subject.answer("Put them into a new column from now on", name=beside(slot.name, new.kind)),
            GIVE_UP,
        ),
    )


def _refuse_another_currency(slot: Slot, new: str | None, subject: Subject) -> None:
    old, name = slot.type.currency, quoted(slot.name)
    if not old or not new or old == new:
        return
    if not format_currency(subject):
        mend = 'Set the column\'s type = "text" to keep the signs'
        answer = subject.answer("Keep its cells as text from now on, with their signs", type="text")
    elif usual_name(old) == new:  # an earlier file wrote EUR for €
        return
    else:  # as text, its cells would have no signs either
        kind = "float" if slot.type.kind == "float" else "decimal"
        mend = f"Only the cells' formats show that. Set the column's type = \"{kind}\" to load the bare numbers"
        answer = subject.answer("Load the bare numbers from now on, whatever their currency", type=kind)
    raise Held(
        f"Column {name} holds amounts in {old}, and this file's are in {new}. "
        f"{mend}, or give the file a feed of its own.",
        "type",
        toss_up(f"The currency of column {name} has changed.", answer, GIVE_UP),
    )


def _within_38_digits(old: ColumnType, new: ColumnType) -> tuple[int, int]:
    """Values that even so do not fit become rejects."""
    digits, scale = max(old.digits, new.digits), max(old.scale, new.scale)
    options = [(digits, scale), (digits, old.scale), (old.digits, scale)]
    return next((size for size in options if sum(size) <= limits.DECIMAL_DIGITS), (old.digits, old.scale))


def _within_fixed(stored: ColumnType, new: ColumnType, may_widen: bool) -> ColumnType:
    if stored.kind == "decimal" and (may_widen or not stored.digits + stored.scale):
        return ColumnType("decimal", *_within_38_digits(stored, new))
    if stored.kind == "text" and may_widen and stored.length:
        return replace(stored, length=max(stored.length, new.length))
    return stored
