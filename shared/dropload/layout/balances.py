"""Opening and closing balances, and sums that are carried forward. They are no bookings, which arithmetic can prove."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, permutations

from dropload.columns.floats import Figure
from dropload.layout import keywords
from dropload.layout.judge import Line
from dropload.layout.sums import Mark, Sums


@dataclass(frozen=True)
class Balance:
    line: Line
    mark: Mark  # of the rows above it
    figures: Sequence[Figure]
    repeats_an_end: bool


def is_a_balance(line: Line) -> bool:
    """By its words. With a date, and a figure under `Balance` alone, it is a row that adds nothing to any amount."""
    row, body = line.row, line.body
    if not line.fits or not any(keywords.is_balance_label(row.cells[at]) for at in row.filled):
        return False
    headers = [line.table.headers[at] or "" for at in body.numbers if row.cell(at) and at not in body.identifying]
    is_harmless = body.is_dated(row) and all(map(keywords.names_a_balance, headers))
    return bool(headers) and not is_harmless


def balance_of(line: Line, sums: Sums) -> Balance:
    return Balance(line, sums.now(), sums.figures_of(line.row), sums.repeats_an_end(line.row))


def proved(balances: Sequence[Balance], sums: Sums) -> Iterator[tuple[Line, bool]]:
    """Each line, and whether its figures follow from the rows."""
    pairs = [pair for pair in pairwise(balances) if _differ_by_the_rows_between(*pair)]
    paired = {balance.line.row.line for pair in pairs for balance in pair}
    for balance in balances:
        is_alone_proved = balance.repeats_an_end or _is_the_sum_so_far(balance) or _leads_to_an_end(balance, sums)
        yield balance.line, is_alone_proved or balance.line.row.line in paired


def _differ_by_the_rows_between(first: Balance, second: Balance) -> bool:
    """By the sum of one column, or by those of the credits and the debits."""
    moved = [after - before for before, after in zip(first.mark.sums, second.mark.sums, strict=True)]
    of_two = [one + sign * other for one, other in permutations(moved, 2) for sign in (1, -1)]
    changes = [sign * change for change in (*moved, *of_two) for sign in (1, -1)]
    return any(
        after.is_rounded(before.value + change)
        for before in first.figures
        for after in second.figures
        for change in changes
    )


def _is_the_sum_so_far(balance: Balance) -> bool:
    return all(any(map(figure.is_rounded, balance.mark.sums)) for figure in balance.figures)


def _leads_to_an_end(balance: Balance, sums: Sums) -> bool:
    """With the amount of the row below it, it gives that row's running balance."""
    below = next((row for row in balance.line.body.rows if row.line > balance.line.row.line), None)
    pairs = permutations(sums.figures_of(below), 2) if below else ()
    return any(
        running.is_rounded(figure.value + sign * amount.value)
        for amount, running in pairs
        for figure in balance.figures
        for sign in (1, -1)
    )
