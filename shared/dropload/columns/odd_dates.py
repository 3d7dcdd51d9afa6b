"""Dates that are well spelt, and may still be another day than they seem. Each rule decides, or holds the file."""

from __future__ import annotations

from collections.abc import Mapping

from dropload.columns.doubts import date_order_question
from dropload.columns.names import names_a_birth, names_a_day_to_come
from dropload.columns.subject import Subject
from dropload.columns.tally import Example
from dropload.errors import Held, quoted
from dropload.questions import GIVE_UP, toss_up
from dropload.spelling import DateForm
from dropload.spelling.years import BUDDHIST_LEAD, Era

Examples = Mapping[DateForm, Example]

# A text file may just have two spellings. One date in 2.5 has a day up to 12 by chance.
_FEWEST_SWAPPABLE_IN_TEXT = 4


def years_of(column: Subject, examples: Examples) -> str | None:
    """The value of the setting `years` that holds for the column."""
    if column.years or column.tally.stored_as:
        return column.years
    _refuse_other_calendars(column, examples)
    if not any(form.has_short_year for form in examples):
        return None
    if names_a_birth(column.name):
        return "past"
    _refuse_years_around_the_turn(column, examples)
    return None


def _first_of(era: Era, examples: Examples) -> Example | None:
    return min((example for form, example in examples.items() if form.era == era), default=None)


def _refuse_other_calendars(column: Subject, examples: Examples) -> None:
    as_written = column.answer("They are right as they are written", years="as_written")
    if example := _first_of("buddhist", examples):
        answer = column.answer(f"They are of the Buddhist era: take {BUDDHIST_LEAD} off", years="buddhist")
        doubt, mend = "Buddhist", 'years to "buddhist" or "as_written"'
    elif example := _first_of("hijri", examples):
        answer = column.answer("They are of a Hijri calendar: keep the dates as text", type="text")
        doubt, mend = "Hijri", 'type to "text", or its years to "as_written"'
    else:
        return
    raise Held(
        f"In column {quoted(column.name)}, the date {_shown(example)} may have a {doubt} year. "
        f"Set the column's {mend}.",
        "years",
        toss_up(f"Which years are those of column {quoted(column.name)}?", answer, as_written, evidence=[example.cell]),
    )


def _refuse_years_around_the_turn(column: Subject, examples: Examples) -> None:
    """47 may be 1947, unless the header says that it is to come. 47 and 52 are more likely five years apart than 95."""
    before, after = _first_of("before the turn", examples), _first_of("after the turn", examples)
    is_to_come = names_a_day_to_come(column.name) and not after
    if not before or is_to_come or not all(form.has_short_year for form in examples):
        return
    raise Held(
        f"In column {quoted(column.name)}, the two-digit year would put the date {_shown(before)} after 2034. "
        'Set the column\'s years to "past", "2000s" or "as_written".',
        "years",
        toss_up(
            f"In which century are the years of column {quoted(column.name)}?",
            column.answer("No date is in the future: 47 is 1947", years="past"),
            column.answer("All are from 2000 on: 52 is 2052", years="2000s"),
            column.answer("They run from 1950 to 2049", years="as_written"),
            evidence=[example.cell for example in (before, after) if example],
        ),
    )


def both_orders(column: Subject, examples: Examples) -> Held:
    day_first, month_first = (
        min(example for form, example in examples.items() if form.proves == order) for order in ("dmy", "mdy")
    )
    evidence = date_order_question([day_first.cell, month_first.cell, *column.tally.samples], ["dmy", "mdy"]).evidence
    return Held(
        f"In column {quoted(column.name)}, the date {_shown(day_first)} is day-first and {_shown(month_first)} is "
        'month-first. Set the column\'s date_order to reject the others, or its type to "text".',
        "date_order",
        toss_up(
            f"Column {quoted(column.name)} has dates in both orders.",
            column.answer("Day first: reject the others", date_order="dmy"),
            column.answer("Month first: reject the others", date_order="mdy"),
            column.answer("Keep its cells as text", type="text"),
            GIVE_UP,
            evidence=evidence,
        ),
    )


def swaps_back(column: Subject, examples: Examples, is_text_file: bool) -> bool:
    """An Excel that expects the other order takes 03/04/2026 the wrong way round, and leaves 25/04/2026 as text."""
    converted = {form: example for form, example in examples.items() if form.is_iso}
    if not converted or not all(form.is_swappable for form in converted):
        return False
    if column.swapped_dates is not None:
        return column.swapped_dates
    left = {form: example for form, example in examples.items() if form.order}
    if not left or not all(form.proves for form in left):
        return False
    days = {cell[: len("2026-03-04")] for cell in column.tally.samples if cell[:4].isdigit()}
    if is_text_file and len(days) < _FEWEST_SWAPPABLE_IN_TEXT:
        return False
    stored, text = min(converted.values()), min(left.values())
    raise Held(
        f"In column {quoted(column.name)}, dates with a day above 12 are text, as {_shown(text)} is, and the "
        f"others are not, as {_shown(stored)}. Excel may have swapped their day and month. "
        "Set the column's swapped_dates.",
        "swapped_dates",
        toss_up(
            f"Has Excel swapped day and month in column {quoted(column.name)}?",
            column.answer("Yes: swap them back, so that 2026-04-03 is 4 March", swapped_dates=True),
            column.answer("No: 2026-04-03 is 3 April", swapped_dates=False),
            GIVE_UP,
            evidence=[f"line {example.line}: {example.cell}" for example in sorted([stored, text])],
        ),
    )


def _shown(example: Example) -> str:
    return f"{quoted(example.cell)} on line {example.line}"
