"""The evidence that settles day-month order and the decimal mark, strongest first."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from dropload.columns.codes import are_item_numbers
from dropload.columns.tally import Tally
from dropload.spelling import DateForm, NumberForm, WordForm
from dropload.spelling.dates import MONTH_NAME, MONTHS, days_in, possible_days

_ORDERS = ("dmy", "mdy")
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
    is_assumed: bool = False  # it is only likely, so a later file's proof outranks it


@dataclass(frozen=True)
class Proofs:
    """The date orders and decimal marks that some columns leave no doubt about."""

    orders: frozenset[str] = frozenset()
    marks: frozenset[str] = frozenset()
    sorting_orders: frozenset[str] = frozenset()  # those that put a column in order, which is only a likelihood

    @classmethod
    def of(cls, tallies: Collection[Tally]) -> Proofs:
        dates = [tally for tally in tallies if _is_all(tally, DateForm)]
        numbers = [tally for tally in tallies if _is_all(tally, NumberForm) and not tally.stored_as_numbers]
        numbers = [tally for tally in numbers if not are_item_numbers("", tally)]
        return cls(
            frozenset(proof for tally in dates for proof in proofs(tally.forms, DateForm)),
            frozenset(proof for tally in numbers for proof in proofs(tally.forms, NumberForm)),
            frozenset(order for tally in dates if (order := tally.day_runs.sorted_order())),
        )

    @classmethod
    def together(cls, several: Collection[Proofs]) -> Proofs:
        return cls(
            frozenset(order for one in several for order in one.orders),
            frozenset(mark for one in several for mark in one.marks),
            frozenset(order for one in several for order in one.sorting_orders),
        )

    def or_else(self, weaker: Proofs) -> Proofs:
        return Proofs(
            self.orders or weaker.orders, self.marks or weaker.marks, self.sorting_orders or weaker.sorting_orders
        )


@dataclass(frozen=True)
class Clues:
    """What the rest of the file, and its feed, say about a column that says nothing itself."""

    file: Proofs  # of the column's own table or, failing that, of the tables beside it
    feed: Proofs  # of its earlier files or, failing that, of the files that come with it
    titles: Sequence[str]  # and the path
    delimiter: str | None

    def date_order(self, tally: Tally, forms: Sequence[DateForm]) -> Choice | None:
        """Proof comes before likelihood: 03/04 in a file named for 4 March may well be 3 April."""
        has_dots = all("." in form.pieces[1] for form in forms if form.order == "open")
        open_days = [found for found in map(possible_days, tally.samples) if _is_open(found)]
        proof = (
            (self.file.orders, "the file's other dates"),
            (self._orders_shown_by_titles, "a date in the title or path"),
            (self.feed.orders, "the feed's earlier files"),
        )
        likelihood = (
            (set() if has_dots else self.file.sorting_orders, "the order of the rows"),
            (self._orders_giving_a_titles_day(open_days), "a date in the title or path"),
            (self._orders_giving_a_titles_month(open_days), "a month in the title or path"),
            ({"dmy"} if has_dots else set(), "dots mean day first"),
        )
        choices = (
            Choice(min(orders), why, is_assumed=evidence is likelihood)
            for evidence in (proof, likelihood)
            for orders, why in evidence
            if len(orders) == 1
        )
        return next(choices, None)

    def decimal_mark(self, separators: set[str | None]) -> Choice | None:
        """`separators` are those of the column's numbers such as 1.250 and 1,250."""
        if len(self.file.marks) == 1:
            return Choice(min(self.file.marks), "the file's other numbers")
        if len(self.feed.marks) == 1:
            return Choice(min(self.feed.marks), "the feed's earlier files")
        is_usual_point = separators == {"."} and self.delimiter != ";"
        is_usual_grouping = separators == {","} and self.delimiter == ","
        if not self.file.marks and (is_usual_point or is_usual_grouping):
            return Choice(".", "the usual one with this delimiter", is_assumed=True)
        return None

    @cached_property
    def _sure_title_days(self) -> list[dict[str, date]]:
        return [found for title in self.titles for found in days_in(title) if not _is_open(found)]

    @property
    def _orders_shown_by_titles(self) -> set[str]:
        """A title's 25/03/2027 is written day first."""
        return {order for found in self._sure_title_days for order in _ORDERS if order in found}

    def _orders_giving_a_titles_day(self, days: list[dict[str, date]]) -> set[str]:
        sure = {day for found in self._sure_title_days for order, day in found.items() if order != "ymd"}
        telling = [found for found in days if found["dmy"] != found["mdy"]]
        return {order for order in _ORDERS if any(found[order] in sure for found in telling)}

    def _orders_giving_a_titles_month(self, days: list[dict[str, date]]) -> set[str]:
        if all(found["dmy"] == found["mdy"] for found in days):
            return set()
        months = {
            (int(found["year"]), MONTHS.get(found["month"].lower()) or int(found["month"]))
            for title in self.titles
            for pattern in _MONTHS_IN_TEXT
            for found in pattern.finditer(title)
        }
        return {order for order in _ORDERS if all((found[order].year, found[order].month) in months for found in days)}


def _is_open(days: dict[str, date]) -> bool:
    return all(order in days for order in _ORDERS)


def proofs(forms: Iterable[object], family: type[DateForm] | type[NumberForm]) -> set[str]:
    return {form.proves for form in forms if isinstance(form, family) and form.proves}


def _is_all(tally: Tally, family: type) -> bool:
    """Whether the column is of this family, but for nulls and a few strays. Version numbers prove nothing."""
    return (
        tally.words <= tally.cells / 10
        and not tally.is_text
        and all(isinstance(form, (family, WordForm)) for form in tally.forms)
    )
