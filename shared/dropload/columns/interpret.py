"""Choosing a column's type, and how to read its cells, from the forms that occur in it."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from dropload import limits
from dropload.column_types import MOMENTS, NUMBERS, ColumnType, Kind
from dropload.columns.clues import Choice, Clues, proofs
from dropload.columns.codes import are_item_numbers, codes_with_an_e, ids_cut_by_excel
from dropload.columns.doubts import date_order_question, decimal_mark_question
from dropload.columns.names import AMOUNT_NAME, CODE_NAME, DATE_NAME, ITEM_NAME
from dropload.columns.odd_dates import both_orders, swaps_back, years_of
from dropload.columns.subject import Subject
from dropload.columns.tally import Example, Tally
from dropload.errors import Held, quoted
from dropload.questions import GIVE_UP, toss_up
from dropload.spelling import DateForm, Form, NumberForm, WordForm
from dropload.spelling.dates import possible_days
from dropload.spelling.patterns import GAPS

# In UTC, 0001-01-01T00:00:00+01:00 is in the year 0, which no database has.
_OUTSIDE_THE_CALENDAR = re.compile(r"0001-01-01.*\+(?!00:?00$|00$)|9999-12-31.*-(?!00:?00$|00$)").match
_YEARS_TOLD: dict[str | None, str] = {
    "past": "two-digit years are in the past",
    "2000s": "two-digit years are from 2000 on",
    "buddhist": "years of the Buddhist era",
}
_SWAP_TOLD = "day and month are swapped back"
_MOST_SHOWN = 5


@dataclass(frozen=True)
class Interpretation:
    type: ColumnType
    forms: tuple[Form, ...] = ()  # those that are values of the type
    nulls: tuple[str, ...] = ()  # words that stand for no value
    has_strays: bool = False  # cells that are neither
    choice: str | None = None  # the decimal mark, or the date order
    unwraps: bool = False
    evidence: str | None = None
    is_assumed: bool = False  # its choice is only likely
    years: str | None = None  # as the setting of that name
    swaps_back: bool = False  # the day and month of dates such as 2026-03-04


def interpret(column: Subject, clues: Clues, wanted: Kind | None = None) -> Interpretation:
    """Read the column as what it looks like or, where a table already has it, as the kind that is wanted."""
    kind = column.pinned or wanted or natural_kind(column)
    tally = column.tally
    if kind in NUMBERS:
        found = _numbers(column, clues, kind, is_free=not (column.pinned or wanted))
    elif kind in MOMENTS or kind == "time":
        found = _dates(column, clues, kind)
    elif kind == "boolean":
        found = Interpretation(ColumnType("boolean"), tuple(form for form in tally.forms if _family(form) == "boolean"))
    else:
        found = Interpretation(ColumnType(kind))
    if found.type.kind == "text":
        why = found.evidence or (None if column.pinned or wanted else _why_text(column))
        unwraps = tally.has_wrapped_codes and not tally.stored_as
        return Interpretation(ColumnType("text", length=tally.length), unwraps=unwraps, evidence=why)
    nulls = tuple(example.cell for form, example in tally.forms.items() if _is_null(form, found.type.kind))
    has_strays = tally.is_text or tally.words > 0 or len(found.forms) + len(nulls) < len(tally.forms)
    return replace(found, type=replace(found.type, length=tally.length), nulls=nulls, has_strays=has_strays)


def _is_null(form: Form, kind: Kind) -> bool:
    return _family(form) == "null" or (kind in MOMENTS and isinstance(form, NumberForm) and form.is_no_day)


def natural_kind(column: Subject) -> Kind:
    """The family that all cells belong to. Numbers are "decimal" here, until their mark is known."""
    tally = column.tally
    values = [form for form in tally.forms if _family(form) not in ("null", "error")]
    if tally.words or tally.is_text or (tally.stored_as == "text" and tally.cells):
        return "text"
    if not values:
        sure = all(isinstance(form, WordForm) and form.meaning == "null" for form in tally.forms)
        return "empty" if sure else "text"
    numbers = [form for form in values if isinstance(form, NumberForm)]
    if len(numbers) == len(values):
        return "decimal" if tally.stored_as else _kind_of_numbers(column, numbers)
    dates = [form for form in values if isinstance(form, DateForm)]
    kinds = {_family(form) for form in values}
    if dates and not tally.stored_as and _dates_are_better_as_text(column, dates):
        return "text"
    if kinds == {"date", "timestamp"}:
        return "timestamp"
    return next((kind for kind in ("boolean", "time", *MOMENTS) if kinds == {kind}), "text")


def _dates_are_better_as_text(column: Subject, forms: list[DateForm]) -> bool:
    if all(form.is_compact and not form.clock for form in forms):  # ="20260212"
        return not _are_compact_days(column)
    has_both_orders = len(proofs(forms, DateForm)) > 1 and not column.date_order
    if has_both_orders and (CODE_NAME.search(column.name) or ITEM_NAME.search(column.name)):  # sort codes: 20-11-45
        return True
    zoned = [form for form in forms if form.kind == "timestamp_offset" and form.era == "outermost"]
    return any(_OUTSIDE_THE_CALENDAR(column.tally.forms[form].cell) for form in zoned)


def _are_compact_days(column: Subject) -> bool:
    """Whether cells such as 20260212 are dates."""
    if CODE_NAME.search(column.name) or AMOUNT_NAME.search(column.name):
        return False
    are_written_days = column.tally.cells > 1 and not column.tally.stored_as_numbers
    return are_written_days or bool(DATE_NAME.search(column.name))


def _kind_of_numbers(column: Subject, forms: list[NumberForm]) -> Kind:
    styles = {form.style for form in forms}
    units = {form.unit for form in forms} - {None}
    named_as_code = CODE_NAME.search(column.name)
    if {form.style for form in forms if not form.is_no_day} == {"date-like"} and _are_compact_days(column):
        return "date"
    if _misread_as_exponents(column) or are_item_numbers(column.name, column.tally):
        return "text"
    if _has_currencies_as_formats(column.tally):
        return "decimal"  # and it is asked about, since nothing in the cells would show that they are mixed
    is_code = (
        "zero-padded" in styles
        or styles <= {"long", "code-like"}
        or any(form.style == "code-like" and not form.exponent for form in forms)
        or (named_as_code and any((form.group or "x") in GAPS for form in forms))
    )
    is_mixed = len(units) > 1 or (len(_mark_proofs(column.tally, forms)) > 1 and not column.decimal_mark)
    return "text" if is_code or is_mixed else "decimal"


def _misread_as_exponents(column: Subject) -> list[NumberForm]:
    return codes_with_an_e(column.tally) + ids_cut_by_excel(column.name, column.tally)


def _has_currencies_as_formats(tally: Tally) -> bool:
    """A workbook's own numbers get their format's currency only where a column has several."""
    units = {form.unit for form in tally.numbers if form.unit}
    return tally.stored_as_numbers and len(units) > 1 and "%" not in units


def format_currency(column: Subject) -> str | None:
    """The one currency of a column whose cells have no signs. A type that is set asks for the bare numbers."""
    currencies = column.tally.format_currencies
    has_signs = any(form.unit for form in column.tally.numbers)
    return min(currencies) if len(currencies) == 1 and not has_signs and not column.pinned else None


def _check_units(column: Subject, units: list[str], examples: Mapping[NumberForm, Example]) -> None:
    are_formats = _has_currencies_as_formats(column.tally)
    if len(units) <= 1 or (are_formats and column.pinned):
        return
    mixed = " and ".join(units)
    cause = f"Column {quoted(column.name)} mixes {mixed if '%' in units else f'the currencies {mixed}'}."
    mend, answers = 'Set its type = "text".', [column.answer("Keep its cells as text", type="text")]
    if are_formats:
        mend = 'Only the cells\' formats show them. Set its type to "text" to keep them, or to "decimal".'
        answers.append(column.answer("Load the bare numbers, without their currencies", type="decimal"))
    evidence = [f"line {line}: {cell}" for line, cell in sorted(examples.values())]
    raise Held(f"{cause} {mend}", "type", toss_up(cause, *answers, GIVE_UP, evidence=evidence[:_MOST_SHOWN]))


def _numbers(column: Subject, clues: Clues, kind: Kind, is_free: bool) -> Interpretation:
    examples = {form: example for form, example in column.tally.forms.items() if isinstance(form, NumberForm)}
    if not column.pinned:
        examples = {form: example for form, example in examples.items() if form.style != "zero-padded"}
    if not column.pinned and kind != "float":
        codes = _misread_as_exponents(column)
        examples = {form: example for form, example in examples.items() if form not in codes}
    choice = _decimal_mark(column, examples, clues)
    mark = choice.value if choice else "."
    forms = [form for form in examples if form.proves in (None, mark)]
    units = sorted({form.unit for form in forms if form.unit})
    _check_units(column, units, examples)
    digits = max((form.size(mark)[0] for form in forms), default=0)
    scale = max((form.size(mark)[1] for form in forms), default=0)
    if is_free and column.tally.stored_as:
        kind = _stored_kind(column.tally.stored_as, digits, scale)
    elif is_free:
        kind = _smallest_kind(forms, digits, scale)
        _refuse_day_serials(column, kind, forms)
    currency = units[0] if len(units) == 1 and units != ["%"] else format_currency(column)
    why = f"too many digits for a number, up to {digits + scale}" if kind == "text" else _told("decimal mark", choice)
    column_type = ColumnType(kind, digits, scale, currency=currency)
    return Interpretation(column_type, tuple(forms), choice=mark, evidence=why, is_assumed=_is_assumed(choice))


def _stored_kind(stored_as: Kind, digits: int, scale: int) -> Kind:
    if stored_as != "decimal":
        return stored_as
    if digits + scale > limits.DECIMAL_DIGITS:
        return "text"
    return "integer" if not scale and digits <= limits.INTEGER_DIGITS else "decimal"


def _smallest_kind(forms: list[NumberForm], digits: int, scale: int) -> Kind:
    if any(form.exponent for form in forms) and all(
        form.exponent or (form.digits + form.scale <= 22 and form.digits <= limits.FLOAT_DIGITS) for form in forms
    ):
        return "float"
    if not scale and digits <= limits.INTEGER_DIGITS:
        return "integer"
    is_id = not scale and all(form.style in ("long", "plain") and not (form.group or form.prefix) for form in forms)
    return "text" if is_id or digits + scale > limits.DECIMAL_DIGITS else "decimal"


def _refuse_day_serials(column: Subject, kind: Kind, forms: list[NumberForm]) -> None:
    samples = column.tally.samples
    if kind == "integer" and DATE_NAME.search(column.name) and all(re.fullmatch("4[0-9]{4}", cell) for cell in samples):
        line, cell = column.tally.forms[forms[0]]
        raise Held(
            f"Column {quoted(column.name)} is named like a date, and {quoted(cell)} on line {line} may be a "
            'spreadsheet\'s serial number for one. Set the column\'s type to "date" or "integer".',
            "type",
            toss_up(
                f"Does column {quoted(column.name)} hold dates or numbers?",
                column.answer("Dates, as a spreadsheet's serial numbers", type="date"),
                column.answer("Numbers", type="integer"),
            ),
        )


def _mark_proofs(tally: Tally, forms: list[NumberForm]) -> set[str]:
    return proofs(forms, NumberForm) | ({"."} if tally.stored_as_numbers else set())


def _decimal_mark(column: Subject, examples: Mapping[NumberForm, Example], clues: Clues) -> Choice | None:
    """None where no number depends on it."""
    proved = _mark_proofs(column.tally, list(examples))
    open_forms = [form for form in examples if form.style == "open"]
    if column.decimal_mark and not column.tally.stored_as_numbers:
        return Choice(column.decimal_mark, "set")
    if len(proved) == 1:
        return Choice(proved.pop(), "the column's own numbers")
    if not proved and not open_forms:
        return None
    choice = None if proved else clues.decimal_mark({form.mark for form in open_forms})
    # Money has two decimals or none, so `$45.990` is more likely pesos.
    is_money_with_points = any(form.mark == "." and form.unit not in (None, "%") for form in open_forms)
    if choice and not (choice.is_assumed and is_money_with_points):
        return choice
    if proved and not open_forms and len(clues.feed.marks) == 1:
        return Choice(min(clues.feed.marks), "the feed's earlier files")  # the others are rejects
    line, cell = min(examples[form] for form in open_forms or examples if form.mark or form.group)
    doubt = (
        "is one of numbers with both decimal marks" if proved else "may have a decimal mark or a thousands separator"
    )
    raise Held(
        f'In column {quoted(column.name)}, {quoted(cell)} on line {line} {doubt}. Set decimal_mark to "." or ",".',
        "decimal_mark",
        decimal_mark_question([cell, *(example.cell for example in examples.values()), *column.tally.samples]),
    )


def _dates(column: Subject, clues: Clues, kind: Kind) -> Interpretation:
    tally = column.tally
    family = ("date", "timestamp") if kind in ("date", "timestamp") else (kind,)
    examples = {
        form: example for form, example in tally.forms.items() if isinstance(form, DateForm) and form.kind in family
    }
    years = years_of(column, examples)
    if years == "buddhist":  # two digits would be read as of the common era
        examples = {form: example for form, example in examples.items() if not form.has_short_year}
    choice = _date_order(column, examples, clues)
    order = choice.value if choice else "dmy"
    forms: list[Form] = [
        form for form in examples if form.proves in (None, order) or (order == "ymd" and form.has_short_year)
    ]
    if "date" in family:
        forms += [form for form in tally.forms if isinstance(form, NumberForm) and _is_a_day(form, bool(column.pinned))]
        kind = "timestamp" if any(form.kind == "timestamp" for form in examples) else kind
    is_swapped = swaps_back(column, examples, is_text_file=clues.delimiter is not None)
    reasons = [_told("date order", choice), _YEARS_TOLD.get(years), _SWAP_TOLD if is_swapped else None]
    return Interpretation(
        ColumnType(kind),
        tuple(forms),
        choice=order,
        evidence="; ".join(filter(None, reasons)) or None,
        is_assumed=_is_assumed(choice),
        years=years,
        swaps_back=is_swapped,
    )


def _is_a_day(form: NumberForm, serials_too: bool) -> bool:
    return form.style == "date-like" or (serials_too and form == NumberForm("plain") and form.digits <= 5)


def _date_order(column: Subject, examples: Mapping[DateForm, Example], clues: Clues) -> Choice | None:
    """None where no date depends on it."""
    ordered = [form for form in examples if form.order]
    if not ordered:
        return None
    if column.date_order:
        return Choice(column.date_order, "set")
    proved = proofs(ordered, DateForm)
    open_forms = [form for form in ordered if form.order == "open"]
    line, cell = min(examples[form] for form in open_forms or ordered)
    doubt, orders = "may be day-first or month-first", ["dmy", "mdy"]
    if len(proved) > 1:
        raise both_orders(column, examples)
    if _reads_better_year_first(column.tally, min(proved, default="dmy")):
        doubt, orders = "may start with the day or with the year", ["dmy", "mdy", "ymd"]
    elif proved:
        return Choice(proved.pop(), "the column's own dates")
    elif not open_forms:
        return None
    elif choice := clues.date_order(column.tally, ordered):
        return choice
    *others, last = (f'"{order}"' for order in orders)
    raise Held(
        f"In column {quoted(column.name)}, the date {quoted(cell)} on line {line} {doubt}. "
        f"Set date_order to {', '.join(others)} or {last}.",
        "date_order",
        date_order_question([cell, *(example.cell for example in examples.values()), *column.tally.samples], orders),
    )


def _reads_better_year_first(tally: Tally, order: str) -> bool:
    """25-03-14, 25-03-15, 25-03-20 are days of one month, or the same day in three years."""
    days = [possible_days(cell) for cell in tally.samples]
    if not all("ymd" in found and order in found for found in days if found):
        return False
    years = {other: {found[other].year for found in days if found} for other in (order, "ymd")}
    return len(years["ymd"]) <= 2 < len(years[order]) or len(years["ymd"]) == 1 < max(years[order]) - min(years[order])


def _is_assumed(choice: Choice | None) -> bool:
    return choice is not None and choice.is_assumed


def _told(what: str, choice: Choice | None) -> str | None:
    return f"{what} {choice.value!r}: {choice.why}" if choice else None


def _family(form: Form) -> str:
    if isinstance(form, WordForm):
        return "null" if form.meaning == "maybe null" else form.meaning
    return form.kind if isinstance(form, DateForm) else "number"


def _why_text(column: Subject) -> str | None:
    """The first line that keeps a column of values from having their type."""
    tally = column.tally
    if tally.stored_as == "text":
        return None
    seen = sorted((example, form) for form, example in tally.forms.items() if _family(form) not in ("null", "error"))
    if not seen or (tally.first_word and tally.words >= tally.cells * 0.9):
        return None
    if not tally.words and (cut := ids_cut_by_excel(column.name, tally)):
        line, cell = min(tally.forms[form] for form in cut)
        return f"text because {quoted(cell)} on line {line} looks like an id whose last digits Excel has cut"
    if not tally.words and are_item_numbers(column.name, tally):
        return "text because its cells are item numbers, where 2.1 is not 2.10"
    culprits = [tally.first_word] if tally.first_word else []
    for count in range(1, len(seen) + 1):
        so_far = Tally({form: example for example, form in seen[:count]}, cells=tally.cells)
        if natural_kind(replace(column, tally=so_far)) == "text":
            culprits.append(seen[count - 1][0])
            break
    return f"text because of {quoted(min(culprits).cell)} on line {min(culprits).line}" if culprits else None
