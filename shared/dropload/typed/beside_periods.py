"""The figures beside period columns. Each is a total, which is left out, or a label, or else it holds the file."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from dropload.column_types import NUMBERS
from dropload.columns.interpret import natural_kind
from dropload.columns.period_headers import HeaderPeriod
from dropload.columns.periods import is_period
from dropload.errors import Held, quoted
from dropload.labels import words
from dropload.layout.keywords import is_total_label
from dropload.questions import GIVE_UP, for_column, toss_up
from dropload.spelling import NumberForm
from dropload.typed.fields import Field
from dropload.typed.totals import Proof
from dropload.typed.years import KEEP_COLUMNS

_LEAST_ROWS = 3  # that prove a total whose header does not say that it is one
_MOST_WORDS = 0.5  # of its cells, for a column to be one of figures


def is_figures(field: Field) -> bool:
    tally = field.subject.tally
    if natural_kind(field.subject) in NUMBERS:
        return True
    has_numbers = any(isinstance(form, NumberForm) for form in tally.forms)
    return has_numbers and 0 < tally.words <= tally.cells * _MOST_WORDS


def possible_totals(fields: Sequence[Field], periods: Mapping[Field, HeaderPeriod]) -> list[Field]:
    """`Jan Total` is one beside `Jan North` and `Jan South`."""
    totalled = [field for field, period in periods.items() if _says_total(period.type or "")]
    others = [field for field in fields if field.position and field not in periods and not field.is_pinned]
    figures = [field for field in others if is_figures(field) or (_is_named_as_sum(field) and _is_empty(field))]
    return [field for field in figures if not _is_named_as_label(field)] + (
        totalled if len(totalled) < len(periods) else []
    )


def why_left_out(field: Field, proof: Proof, period_count: int) -> str | None:
    header = quoted(field.header or field.name)
    if _is_empty(field):
        return f"column {header} is left out: it is an empty total"
    is_named = _is_named_as_sum(field)
    runs = [run for run in proof.runs if is_named or len(run) > 1 or period_count == 1]
    if not runs or not (is_named or proof.rows >= _LEAST_ROWS):
        return None
    first, last = (quoted(own.header or "") for own in (runs[0][0], runs[0][-1]))
    what = f"the sum of {first} to {last}" if len(runs[0]) > 1 else f"the same as {first}"
    return f"column {header} is left out: in every row it is {what}"


def check_is_label(field: Field, proof: Proof, periods: Sequence[Field]) -> None:
    """Whole numbers before the periods are an account or a store, whatever their header's language."""
    header = field.header or field.name
    is_in_front = (field.position or 0) < (periods[0].position or 0)
    has_fractions = any(isinstance(form, NumberForm) and form.mark for form in field.subject.tally.forms)
    is_amount = _is_named_as_sum(field) or words.says_amount(words.plain(field.name))
    if is_in_front and not has_fractions and not is_amount:
        return
    where = f", as on line {proof.failed_line}" if proof.failed_line and _is_named_as_sum(field) else ""
    raise Held(
        f"Column {quoted(header)} has figures that are not shown to be a sum of the periods beside it{where}, and "
        "would be repeated for each period. Set ignore = true for it, or set its name if it is a label such as a "
        "price, or set unpivot = false.",
        "unpivot",
        toss_up(
            f"What is column {quoted(header)}, beside the periods?",
            for_column("A total, or not needed: leave it out", {"header": header}, ignore=True),
            for_column("A label, such as a price: repeat it for each period", {"header": header}, name=field.name),
            KEEP_COLUMNS,
            GIVE_UP,
        ),
    )


def _is_empty(field: Field) -> bool:
    return not field.subject.tally.cells


def _says_total(text: str) -> bool:
    return bool(is_total_label(text) or words.says_sum(words.plain(text)))


def _is_named_as_sum(field: Field) -> bool:
    return _says_total(field.name) or is_period(field.header or "")


def _is_named_as_label(field: Field) -> bool:
    name = words.plain(field.name)
    is_share = any(isinstance(form, NumberForm) and form.unit == "%" for form in field.subject.tally.forms)
    if _says_total(field.name):
        return is_share or (_has_years(field) and any(map(words.is_year_word, name.split())))
    return is_share or bool(words.says_label(name)) or is_year_column(field)


def is_year_column(field: Field) -> bool:
    """`Year` may also head the year's total."""
    return bool(words.is_year_word(words.plain(field.name))) and _has_years(field)


def _has_years(field: Field) -> bool:
    samples = field.subject.tally.samples
    return bool(samples) and all(map(is_period, samples))
