"""Whether a line adds up or averages the rows above it. Its words say how much arithmetic that takes."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from dropload.layout import keywords
from dropload.layout.judge import Line
from dropload.layout.rules import Rules
from dropload.layout.sums import Match, Sums
from dropload.spelling.looks import BOOLEAN, DATE, TEXT

Verdict = Literal["total", "false total", "early total"]

_LABELS_READ = 8  # the first of its cells that are words
_ROWS_BEYOND_CHANCE = 3  # one and two make three in any column of counts
_DIGITS_BEYOND_CHANCE = 3  # with a word such as `Total`
_POINTS_BEYOND_CHANCE = 5  # with none: each digit is one, as are a second column and empty cells
_MANY_ROWS = 4  # whose sum, if it stands out from them, has a point for that, and another for twice as many
_DIGITS_OF_MEANS = 6
_DIGITS_OF_A_COUNT = 2  # small counts add up by chance, in however many columns


@dataclass(frozen=True)
class MayBeTotal:
    line: Line
    sums: Sums

    @cached_property
    def words(self) -> list[str]:
        row = self.line.row
        return [row.cells[at] for at in row.filled if row.looks[at] in (TEXT, DATE, BOOLEAN)]

    @cached_property
    def match(self) -> Match:
        return self.sums.match(self.line.row)

    @cached_property
    def is_identified(self) -> bool:
        """It has a date, an id or a code, as the table's rows do."""
        return self.line.body.is_identified(self.line.row)

    @cached_property
    def says_total(self) -> bool:
        return any(map(keywords.is_total_label, self.words[:_LABELS_READ]))

    @property
    def says_mean(self) -> bool:
        return any(map(keywords.is_mean_label, self.words[:_LABELS_READ]))

    @property
    def is_bare(self) -> bool:
        """`Total`, and no other word."""
        has_only_hours = all(":" in word for word in self.words[1:]) and self.line.is_sparse
        return (len(self.words) == 1 or has_only_hours) and bool(keywords.is_bare_total(self.line.row.label))

    @cached_property
    def is_evident(self) -> bool:
        """It says that it is a total, in the place of a key or with no other label."""
        if self.is_bare:
            return True
        if not self.says_total or self.is_identified:
            return False
        body, row = self.line.body, self.line.row
        key = row.cell(body.key)
        labels = [at for at in body.texts if at != body.key and body.is_always_filled(at)]
        lacks_labels = bool(labels) and not any(row.cell(at) for at in labels)
        if not key:
            lacks_some = len(self.words) < sum(map(body.is_always_filled, body.texts))
            return lacks_some or (body.key in body.identifying and body.is_always_filled(body.key))
        is_no_key = body.key in body.identifying or body.kinds[body.key] != TEXT
        return bool(keywords.is_total_label(key)) and (is_no_key or lacks_labels or bool(body.identifying))

    @property
    def may_be_a_row_of_its_own(self) -> bool:
        """It has a date or an id, or beside its key a label that other rows have too."""
        row, body = self.line.row, self.line.body
        if body.identifying:
            return not body.lacks_identity(row)
        labels = [at for at in body.texts if at != body.key and row.cell(at)]
        others = [other for other in body.rows if other.line != row.line]
        return self.match.figures == 1 and any(row.cell(at) == other.cell(at) for at in labels for other in others)

    @property
    def has_no_words(self) -> bool:
        return not self.words and not self.line.row.cell(self.line.body.key)

    @property
    def is_hinted(self) -> bool:
        """Something but its figures suggests a total."""
        return self.is_evident or (self.is_sound and (self.says_total or self.has_no_words))

    @property
    def is_sound(self) -> bool:
        return self.line.fits or bool(self.line.row.fault)

    @property
    def is_worth_a_look(self) -> bool:
        line, row = self.line, self.line.row
        may_have_figures = row.has_figures or (bool(row.fault) and len(row.filled) > 1)
        if not may_have_figures or line.body.has_one_column or (row.fault or "").startswith("a stray"):
            return False
        return (
            self.is_hinted or (line.fits and (line.body.lacks_identity(row) or not self.is_identified))
        ) and not line.is_trailer


def adds_up_the_rows_below(first: Line, sums: Sums) -> bool:
    """Of a table's first row, where `sums` has all the others. It takes more digits, since its place is no sign."""
    match = sums.match(first.row)
    has_enough = match.rows >= _ROWS_BEYOND_CHANCE and match.digits + match.unrelated_sums > _POINTS_BEYOND_CHANCE
    labels = [at for at in first.body.texts if first.row.cell(at)]
    may_balance_a_journal = match.figures == 1 and len(labels) > 1
    return has_enough and match.is_mostly_sums and not may_balance_a_journal


TOTALS = Rules[MayBeTotal, Verdict | None](otherwise=None)


@TOTALS.rule("early total")
def a_total_above_its_rows(claim: MayBeTotal) -> bool:
    """It is checked when they have come.

    H account,amount
    S Total,30.50
    D Rent,10.25
    D Power,20.25
    """
    return claim.is_evident and not claim.sums.rows


@TOTALS.rule("total", is_proof=True)
def a_total_of_nothing(claim: MayBeTotal) -> bool:
    """It has no figure but zeros, so it is no loss.

    H account,amount
    D Rent,10.25
    D Refund,-10.25
    S Total,0.00
    """
    return claim.is_bare and not any(
        re.search("[1-9]", figure) for figure in claim.line.body.own_figures(claim.line.row)
    )


@TOTALS.rule("total", is_proof=True)
def a_total_that_adds_up(claim: MayBeTotal) -> bool:
    """Within rounding. Some of its figures may be rates, which do not.

    H sku,qty,price
    D K-1,125,1.50
    D K-2,7,2.75
    S Total stock,132,1.57
    """
    if not claim.is_evident:
        return False
    match = claim.match
    is_no_chance = match.sums > 1 or match.digits >= _DIGITS_BEYOND_CHANCE or match.rows >= _ROWS_BEYOND_CHANCE
    return match.is_complete or (match.sums > 0 and is_no_chance)


@TOTALS.rule("false total")
def a_total_that_does_not_add_up(claim: MayBeTotal) -> bool:
    """Rows may be missing, and it must not load as one.

    H sku,qty
    D K-1,5
    D K-2,7
    R Total,99
    """
    return claim.is_evident and (claim.match.figures > 0 or claim.line.could_be_a_row)


@TOTALS.rule("total")
def a_total_with_no_figure_to_check(claim: MayBeTotal) -> bool:
    """Its numbers are in none of the table's columns of numbers.

    H sku,item,qty
    D K-1,Nut,5
    D K-2,Pin,7
    S Total items,2,
    """
    return claim.is_evident


@TOTALS.rule("total", is_proof=True)
def sums_with_no_label(claim: MayBeTotal) -> bool:
    """Of two rows or more, where each row has a key.

    H sku,qty,price
    D A,5,1.50
    D B,7,2.75
    S ,12,4.25
    """
    if not claim.has_no_words or not claim.is_sound:
        return False
    match = claim.match
    fewest_digits = _DIGITS_OF_A_COUNT if match.rows >= _ROWS_BEYOND_CHANCE else _DIGITS_BEYOND_CHANCE
    return match.is_mostly_sums and match.rows > 1 and match.digits >= fewest_digits


@TOTALS.rule("total")
def a_small_sum_with_no_label(claim: MayBeTotal) -> bool:
    """One digit is no proof, so it ends as a reject.

    H size,qty
    D S,2
    D M,1
    D L,3
    R ,6
    """
    return (
        claim.has_no_words and claim.is_sound and claim.match.is_mostly_sums and claim.match.rows >= _ROWS_BEYOND_CHANCE
    )


@TOTALS.rule("total", is_proof=True)
def sums_beside_the_word_total(claim: MayBeTotal) -> bool:
    """A supplier may be called `Total Care`, so they must be beyond chance.

    H day,item,cost
    D 2027-01-02,Hotel,190.00
    D 2027-01-03,Taxi,10.50
    S 2027-02-08,Total balance,200.50
    """
    if not claim.says_total or not claim.is_sound:
        return False
    match = claim.match
    outgrows_several = match.stands_out and match.rows >= _ROWS_BEYOND_CHANCE and not claim.is_identified
    return match.rows > 1 and match.is_mostly_sums and (match.digits >= _DIGITS_BEYOND_CHANCE or outgrows_several)


@TOTALS.rule("total", is_proof=True)
def sums_with_no_date_or_id(claim: MayBeTotal) -> bool:
    """Where each row has one, two rows and a few digits will do.

    H customer,day,amount
    D Adler,2027-01-02,145.10
    D Adler,2027-01-03,-250.25
    S Adler kokku,,-105.15
    """
    if not claim.line.fits or not claim.line.body.lacks_identity(claim.line.row):
        return False
    return claim.match.rows > 1 and claim.match.is_mostly_sums and claim.match.digits >= _DIGITS_BEYOND_CHANCE


@TOTALS.rule("total", is_proof=True)
def a_result_of_the_totals_above(claim: MayBeTotal) -> bool:
    """The last of them again, or its sum or difference with another.

    H account,amount
    D Sales,900.25
    D Fees,100.50
    S Total income,1000.75
    D Rent,200.10
    D Wages,300.20
    S Total costs,500.30
    S Profit,500.45
    """
    row = claim.line.row
    if not claim.line.may_be_a_statistic or not claim.line.fits:
        return False
    digits = sum(figure.digits for figure in claim.sums.figures_of(row))
    return digits > _DIGITS_BEYOND_CHANCE and claim.sums.follows_from_totals(row)


@TOTALS.rule("total", is_proof=True)
def sums_under_any_label(claim: MayBeTotal) -> bool:
    """With enough rows and digits to rule out chance. A payout that has its own date and id is a row.

    H region,orders,sales
    D North,120,5400.00
    D South,80,3100.00
    D East,95,4250.00
    S Kaikki,295,12750.00
    """
    if not claim.line.fits or claim.may_be_a_row_of_its_own:
        return False
    match = claim.match
    points = match.digits + (match.unrelated_sums > 1) + (len(claim.line.row.filled) < claim.line.body.fill)
    if match.stands_out:
        points += (match.rows >= _MANY_ROWS) + (match.rows >= 2 * _MANY_ROWS)
    has_enough = match.rows >= _ROWS_BEYOND_CHANCE and points >= _POINTS_BEYOND_CHANCE
    has_long_figures = match.unrelated_sums > 1 and match.digits > _DIGITS_OF_A_COUNT * match.unrelated_sums
    is_set_off = match.stands_out or has_long_figures or claim.line.has_words_for_a_key
    return has_enough and match.is_mostly_sums and is_set_off


@TOTALS.rule("total", is_proof=True)
def means_of_the_rows(claim: MayBeTotal) -> bool:
    """Any row may be close to the mean, so it takes a word, a total above it, or many digits.

    H region,orders,sales
    D North,120,5400.00
    D South,80,3100.00
    D East,100,4250.00
    S Average,100,4250.00
    """
    if claim.is_identified or not claim.line.fits:
        return False
    match = claim.match
    is_set_off = claim.says_mean or claim.line.after_total or claim.line.has_words_for_a_key
    is_no_chance = len(match.digits_of_means) > 1 and sum(match.digits_of_means) >= _DIGITS_OF_MEANS
    are_all_means = match.means == match.figures > 0 and match.rows_of_means >= _ROWS_BEYOND_CHANCE
    return are_all_means and (is_set_off or is_no_chance)


@TOTALS.rule("total", is_proof=True)
def a_closing_balance(claim: MayBeTotal) -> bool:
    """Words in the place of a date, and only the figure that the newest row has too.

    H day,item,amount,balance
    D 2027-01-02,Fee,-2.50,97.50
    D 2027-01-03,Fee,-2.50,95.00
    S Loppusaldo,,,95.00
    """
    line = claim.line
    is_set_off = line.has_words_for_a_key or line.after_total
    return line.fits and is_set_off and line.is_sparse and claim.sums.repeats_an_end(line.row)
