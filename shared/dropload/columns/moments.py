"""Cells to dates and times, as polars expressions. Each step is taken only for the forms that need it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, date, datetime

import polars as pl

from dropload.column_types import Kind
from dropload.columns.interpret import Interpretation
from dropload.spelling import DateForm, Form, NumberForm
from dropload.spelling.clocks import HALF
from dropload.spelling.dates import MONTHS, ORDINAL, WEEKDAY, YEAR_LAST
from dropload.spelling.patterns import GAPS, whole
from dropload.spelling.words import WRAPPED_CODE
from dropload.spelling.years import BUDDHIST_LEAD, LAST_SHORT_YEAR
from dropload.spelling.zones import GREENWICH, OFFSET, OFFSET_OF_NAME, PLAIN_ZONE, REMARK, SHORT_OFFSET

_MONTH_NUMBERS = {name: f"~{MONTHS[name]}~" for name in sorted(MONTHS, key=len, reverse=True)}
_SERIAL = "serial"
_SERIAL_ZERO = date(1899, 12, 30)
_BUDDHIST_YEAR = "^(?P<before>[^:]*?)(?P<year>2[45][0-9]{2})(?P<after>.*)$"


def instant_of(timestamp_offset: pl.Expr) -> pl.Expr:
    return timestamp_offset.str.to_datetime("%F %T%.f%:z", time_unit="us", time_zone="UTC")


def only(cells: pl.Expr, forms: Sequence[Form]) -> pl.Expr:
    """The others become null."""
    return pl.when(cells.str.contains(whole(form.pattern for form in forms))).then(cells)


def moments(cells: pl.Expr, interpretation: Interpretation, kind: Kind) -> pl.Expr:
    alike: dict[str, list[Form]] = defaultdict(list)
    for form in interpretation.forms:
        alike[_layout(form, interpretation)].append(form)
    is_mixed = len(alike) > 1 or interpretation.has_strays or bool(interpretation.nulls)
    parsed = [
        _parsed(only(cells, forms) if is_mixed else cells, layout, _dates_among(forms), interpretation.years)
        for layout, forms in alike.items()
    ]
    if kind == "time":
        return pl.coalesce(parsed)
    if interpretation.type.kind == "date":
        return pl.coalesce(parsed).cast(pl.Date if kind == "date" else pl.Datetime("us"))
    moment = pl.coalesce([part.cast(pl.Datetime("us")) for part in parsed])
    if kind == "date":
        return pl.when(moment == moment.dt.truncate("1d")).then(moment.dt.date())
    return moment if kind == "timestamp" else _with_offset(moment, cells, _dates_among(interpretation.forms))


def may_be_no_moment(interpretation: Interpretation) -> bool:
    """Whether a cell can have one of the forms, and still be no date that the column can hold."""
    dates = _dates_among(interpretation.forms)
    has_unchecked_days = interpretation.choice == "ymd" or any(isinstance(f, NumberForm) for f in interpretation.forms)
    has_other_leap_days = interpretation.years == "buddhist" or any(form.era == "buddhist" for form in dates)
    return has_unchecked_days or has_other_leap_days or _may_leave_the_calendar(dates)


def _dates_among(forms: Sequence[Form]) -> list[DateForm]:
    return [form for form in forms if isinstance(form, DateForm)]


def _may_leave_the_calendar(forms: Sequence[DateForm]) -> bool:
    return any(form.era == "outermost" and form.kind == "timestamp_offset" for form in forms)


def _layout(form: Form, interpretation: Interpretation) -> str:
    if not isinstance(form, DateForm):
        return "%Y%m%d" if isinstance(form, NumberForm) and form.style == "date-like" else _SERIAL
    layout = form.format(interpretation.choice or "dmy")
    return layout.replace("%m-%d", "%d-%m") if interpretation.swaps_back and form.is_swappable else layout


def _with_offset(moment: pl.Expr, cells: pl.Expr, forms: Sequence[DateForm]) -> pl.Expr:
    zone = _tidied(cells, forms).str.extract(f"({PLAIN_ZONE})$")
    offset = zone.str.replace_all("[ :]", "").str.replace(f"[Zz]|{GREENWICH}", "+00").str.pad_end(5, "0")
    text = moment.dt.to_string("%Y-%m-%d %H:%M:%S%.6f") + offset.str.head(3) + ":" + offset.str.tail(2)
    if not _may_leave_the_calendar(forms):
        return text
    # SQL Server keeps the instant in UTC, and fails the whole statement if that is outside the years 1 to 9999.
    first, last = (pl.lit(end.replace(tzinfo=UTC), pl.Datetime("us", "UTC")) for end in (datetime.min, datetime.max))
    return pl.when(instant_of(text).is_between(first, last)).then(text)


def _tidied(cells: pl.Expr, forms: Sequence[DateForm]) -> pl.Expr:
    """As the date, the time and a plain zone, in that order."""
    if any(form.is_wrapped for form in forms):
        cells = cells.str.replace(whole([WRAPPED_CODE]), "$1")
    if any(form.has_odd_spaces for form in forms):
        cells = cells.str.replace_all(f"[{GAPS}]", " ")
    if any(form.is_year_last for form in forms):
        cells = cells.str.replace(YEAR_LAST, "$1$3$2")
    if any(form.clock and form.clock.has_wordy_zone for form in forms):
        cells = cells.str.replace(f"({OFFSET}|{SHORT_OFFSET}){REMARK}$", "$1")
        cells = cells.str.replace(f"{GREENWICH} ?([+-][0-9:]+)$", "$1")
        cells = cells.str.replace("([+-])([0-9](?::[0-9]{2})?)$", "${1}0$2")
        cells = cells.str.replace_many(OFFSET_OF_NAME)
    return cells


def _parsed(cells: pl.Expr, layout: str, forms: Sequence[DateForm], years: str | None) -> pl.Expr:
    if layout == _SERIAL:
        return pl.lit(_SERIAL_ZERO) + pl.duration(days=cells.cast(pl.Int64, strict=False))
    cells = _with_plain_clock(_tidied(cells, forms), forms)
    if any(form.kind == "time" for form in forms):
        return cells.str.to_time(layout, strict=False, cache=False)
    if years == "buddhist" and forms and not any(form.is_compact for form in forms):
        cells = _in_common_era(cells)
    if any(form.is_wordy for form in forms):
        cells = cells.str.to_lowercase().str.replace(f"^{WEEKDAY}", "").str.replace(f"([0-9]){ORDINAL}", "$1")
        cells = cells.str.replace_many(_MONTH_NUMBERS, leftmost=True)
        layout = layout.replace("T", "t").replace("Uhr", "uhr")
    if "%M" in layout:
        moment = cells.str.to_datetime(layout, time_unit="us", strict=False, cache=False)
    else:
        moment = cells.str.to_date(layout, strict=False, cache=False)
    return _in_its_century(moment, years) if "%y" in layout else moment


def _with_plain_clock(cells: pl.Expr, forms: Sequence[DateForm]) -> pl.Expr:
    clocks = [form.clock for form in forms if form.clock]
    if any(clock.has_zone for clock in clocks):
        cells = cells.str.replace(f"{PLAIN_ZONE}$", "")
    if any(clock.has_dotted_half for clock in clocks):
        cells = cells.str.replace(r"([AaPp])\. ?[Mm]\.?$", "${1}m")
    if any(clock.has_fraction for clock in clocks):
        cells = cells.str.replace(f",([0-9]+(?: ?{HALF}| Uhr)?)$", ".$1")
    return cells


def _in_common_era(cells: pl.Expr) -> pl.Expr:
    """Before the date is parsed, since 29/02/2567 is a day only as 29/02/2024."""
    parts = cells.str.extract_groups(_BUDDHIST_YEAR).struct
    year = parts.field("year").cast(pl.Int32) - BUDDHIST_LEAD
    return pl.coalesce(parts.field("before") + year.cast(pl.String) + parts.field("after"), cells)


def _in_its_century(moment: pl.Expr, years: str | None) -> pl.Expr:
    """strptime has chosen one by a rule of its own."""
    in_2000s = pl.when(moment.dt.year() < 2000).then(moment.dt.offset_by("100y")).otherwise(moment)
    if years == "2000s":
        return in_2000s
    if years == "past":
        return pl.when(in_2000s.dt.date() > date.today()).then(in_2000s.dt.offset_by("-100y")).otherwise(in_2000s)
    return pl.when(moment.dt.year() > LAST_SHORT_YEAR).then(moment.dt.offset_by("-100y")).otherwise(moment)
