"""The evidence that settles day-month order and the decimal mark, strongest first."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from dropload.columns.tally import Tally
from dropload.spelling import DateForm, NumberForm, WordForm
from dropload.spelling.dates import MONTH_NAME, MONTHS, days_in, possible_days

_YEAR = "(?<![0-9])(?P<year>(?:19|20)[0-9]{2})(?![0-9])"
_MONTHS_IN_TEXT = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?<![a-z])(?P<month>{MONTH_NAME})[-_ ,.]*{_YEAR}",
        rf"{_YEAR}[-_/ ](?P<month>[01][0-9]|{MONTH_NAME})(?![0-9a-z])",
    )
]


@dataclass(frozen=True)
class Choice:
    value: str
    why: str


@dataclass(frozen=True)
class Clues:
    """What the rest of the file, and its feed, say about a column that says nothing itself."""

    tallies: Sequence[Tally]
    titles: Sequence[str]  # and the path
    delimiter: str | None
    feed_orders: frozenset[str] = frozenset()
    feed_marks: frozenset[str] = frozenset()
    tallies_beside: Sequence[Tally] = ()  # of the file's other tables

    @cached_property
    def orders(self) -> frozenset[str]:
        """The orders that the table's own dates prove or, if they prove none, the other tables'."""
        return _proved_orders(self.tallies) or _proved_orders(self.tallies_beside)

    @cached_property
    def marks(self) -> frozenset[str]:
        return _proved_marks(self.tallies) or _proved_marks(self.tallies_beside)

    def date_order(self, tally: Tally, forms: Sequence[DateForm]) -> Choice | None:
        if len(self.orders) == 1:
            return Choice(min(self.orders), "the file's other dates")
        days = [found for cell in tally.samples if "dmy" in (found := possible_days(cell)) and "mdy" in found]
        if len(matching := self._orders_matching_titles(days)) == 1:
            return Choice(matching.pop(), "a date in the title or path")
        if all("." in form.pieces[1] for form in forms if form.order == "open"):
            return Choice("dmy", "dots mean day first")
        if len(self.feed_orders) == 1:
            return Choice(min(self.feed_orders), "the feed's earlier files")
        return None

    def decimal_mark(self, separators: set[str | None]) -> Choice | None:
        """`separators` are those of the column's numbers such as 1.250 and 1,250."""
        if len(self.marks) == 1:
            return Choice(min(self.marks), "the file's other numbers")
        if len(self.feed_marks) == 1:
            return Choice(min(self.feed_marks), "the feed's earlier files")
        if not self.marks and (
            (separators == {"."} and self.delimiter != ";") or (separators == {","} and self.delimiter == ",")
        ):
            return Choice(".", "the usual one with this delimiter")
        return None

    def _orders_matching_titles(self, days: list[dict[str, date]]) -> set[str]:
        written = [found for title in self.titles for found in days_in(title)]
        sure = {
            day
            for found in written
            for order, day in found.items()
            if order != "ymd" and not {"dmy", "mdy"} <= set(found)
        }
        months = {
            (int(found["year"]), MONTHS.get(found["month"].lower()) or int(found["month"]))
            for title in self.titles
            for pattern in _MONTHS_IN_TEXT
            for found in pattern.finditer(title)
        }
        telling = [found for found in days if found["dmy"] != found["mdy"]]
        same_day: set[str] = {order for order in ("dmy", "mdy") if any(found[order] in sure for found in telling)}
        same_month: set[str] = {
            order
            for order in ("dmy", "mdy")
            if telling and all((found[order].year, found[order].month) in months for found in days)
        }
        same_style: set[str] = {
            order
            for found in written
            for order in ("dmy", "mdy")
            if order in found and not {"dmy", "mdy"} <= set(found)
        }
        return next((orders for orders in (same_style, same_day, same_month) if len(orders) == 1), set())


def proofs(forms: Iterable[object], family: type[DateForm] | type[NumberForm]) -> set[str]:
    return {form.proves for form in forms if isinstance(form, family) and form.proves}


def _proved_orders(tallies: Sequence[Tally]) -> frozenset[str]:
    dates = [tally for tally in tallies if _is_all(tally, DateForm)]
    return frozenset(proof for tally in dates for proof in proofs(tally.forms, DateForm))


def _proved_marks(tallies: Sequence[Tally]) -> frozenset[str]:
    written = [tally for tally in tallies if _is_all(tally, NumberForm) and not tally.stored_as_numbers]
    return frozenset(proof for tally in written for proof in proofs(tally.forms, NumberForm))


def _is_all(tally: Tally, family: type) -> bool:
    """Whether the column is of this family, but for nulls and a few strays. Version numbers prove nothing."""
    return (
        tally.words <= tally.cells / 10
        and not tally.is_text
        and all(isinstance(form, (family, WordForm)) for form in tally.forms)
    )
