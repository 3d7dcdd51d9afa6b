"""Codes and odd dates in a feed: its later files, and the answers to its questions."""

from datetime import date
from decimal import Decimal as D

import pytest

from support.workbooks import xlsx


def cells(header, *values, start=1):
    return f"n,{header}\n" + "".join(f"{n},{value}\n" for n, value in enumerate(values, start))


def stored(site, column):
    return [value for _, value in site.rows("t", f"n {column}")]


@pytest.mark.parametrize(("later", "all_values"), [("12E3", ["4815", "12E3"]), ("1.5E3", [4815, 1500])])
def test_a_column_of_whole_numbers_turns_to_text_for_a_code_with_an_e(site, later, all_values):
    site.drop("t_1.csv", cells("v", 4815))
    site.drop("t_2.csv", cells("v", later, start=2))
    assert stored(site, "v") == all_values


def test_an_id_that_excel_cut_is_a_reject_among_whole_ones(site):
    site.drop("t_1.csv", cells("ean", 4006381333931))
    assert site.drop("t_2.csv", cells("ean", "4.00638E+12", 96385074, 96385081, start=2)).rows_rejected == 1
    assert stored(site, "ean") == [4006381333931, 96385074, 96385081]


def test_a_float_column_takes_any_exponent(site):
    site.drop("t_1.csv", cells("v", "1.5e-3"))
    site.drop("t_2.csv", cells("v", "12E3", start=2))
    assert stored(site, "v") == [D("0.0015"), 12000]


@pytest.mark.parametrize(("answer", "last"), [(1, "2.10"), (2, D("2.1"))])
def test_item_numbers_in_a_column_of_decimals_are_asked_about(site, answer, last):
    site.drop("t_1.csv", cells("item", "2.1", "2.2"))
    assert site.drop("t_2.csv", cells("item", "2.10", start=3)).status == "held"
    site.cli("settle", "--answer", answer)
    assert stored(site, "item")[-1] == last


@pytest.mark.parametrize(
    ("content", "days"),
    [
        (cells("day", "14/01/2569", "15/01/2569"), ["2026-01-14", "2026-01-15"]),
        (cells("day", "14/01/49", "15/01/52"), ["1949-01-14", "1952-01-15"]),
        (cells("day", "19/05/2026", "05/21/2026", "03/06/2026"), ["2026-05-19", "2026-06-03"]),
        (xlsx([("n", "day"), (1, date(2026, 2, 3)), (2, "25/03/2026")]), ["2026-03-02", "2026-03-25"]),
    ],
    ids=["buddhist", "century", "both orders", "swapped"],
)
def test_one_answer_settles_odd_dates(site, content, days):
    assert site.drop("t_1.csv", content).status == "held"
    site.cli("settle", "--answer", 1)
    assert stored(site, "day") == days


SORTED_DAY_FIRST = [f"{day:02}/{month:02}/2026" for month in (1, 2) for day in (3, 5, 9, 11)]


@pytest.mark.parametrize("proof_comes_first", [True, False])
def test_what_a_feed_proves_outranks_the_order_of_the_rows(site, proof_comes_first):
    files = [cells("day", "12/25/2025", start=100), cells("day", *SORTED_DAY_FIRST)]
    for n, content in enumerate(files if proof_comes_first else files[::-1]):
        site.drop(f"t_{n}.csv", content)
    assert stored(site, "day")[0] == "2026-03-01"


def test_an_instant_outside_the_calendar_is_a_reject(site):
    site.drop("t_1.csv", cells("seen", "2026-01-14T10:00:00+01:00"))
    bad = ["0001-01-01T00:00:00+01:00", "9999-12-31T23:59:59-05:00", "2026-01-14T10:00:00+14:30"]
    good = [
        "0001-01-01T00:00:00Z",
        "9999-12-31T23:59:59+01:00",
        "9999-12-31T00:00:00-05:00",
        "2026-01-15T10:00:00+14:00",
    ]
    outcome = site.drop("t_2.csv", cells("seen", *good, *bad, start=2))
    assert (outcome.status, outcome.rows_rejected, site.values("t", "n")) == ("loaded", 3, [1, 2, 3, 4, 5])
