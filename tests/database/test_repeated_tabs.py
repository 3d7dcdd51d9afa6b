"""Tabs, members and blocks that have others' rows or figures over again."""

import random

import pytest

from support.books import HEADER, bookings, csv
from support.workbooks import xlsx, zipped

ROWS = bookings(range(5))
ITEMS = ("Bolts", "Nuts", "Screws", "Nails", "Pins", "Hooks", "Clips", "Tacks")
SALES = ("Item", "Units", "Revenue")


def book(header=HEADER, **tabs):
    return xlsx(**{name: [header.split(","), *rows] for name, rows in tabs.items()})


def archive(**tabs):
    return zipped({f"{name}.csv": csv(rows) for name, rows in tabs.items()})


def store(seed):
    dice = random.Random(seed)
    return [(item, dice.randrange(5, 99), dice.randrange(1000, 90000)) for item in ITEMS]


def summed(*stores):
    return [(rows[0][0], *(sum(row[at] for row in rows) for at in (1, 2))) for rows in zip(*stores, strict=True)]


LEEDS, YORK = store(1), store(2)


@pytest.mark.parametrize("pack", [book, archive])
@pytest.mark.parametrize(
    "tabs",
    [
        {"All": ROWS, "Overdue": ROWS[3:4]},
        {"Largest": ROWS[::-3], "Bookings": ROWS},
        {"All": ROWS, "North": ROWS[:9], "South": ROWS[9:-1]},
        {"All": ROWS, "North": ROWS[:9], "South": ROWS[9:], "Overdue": ROWS[::4]},
        {"All": ROWS, "North": ROWS[:9], "South": ROWS[9:], "Paid": ROWS[::2], "Open": ROWS[1::2]},
    ],
    ids=lambda tabs: "+".join(tabs),
)
def test_each_row_loads_once(site, pack, tabs):
    outcome = site.drop("bank/export", pack(**tabs))
    assert (site.values("bank", "ref"), "Left out: " in outcome.message) == ([row[1] for row in ROWS], True)


def test_the_month_beside_the_year_to_date(site):
    for month in (1, 2, 3):
        days = range(month * 30 - 10, month * 30 + 20)
        tabs = {"Current Month": bookings(days, 1), "Year to Date": bookings(range(20, days.stop), 1)}
        assert site.drop(f"bank/sales_2027-0{month + 3}.xlsx", book(**tabs)).status == "loaded"
    assert site.values("bank", "ref") == [row[1] for row in bookings(range(20, 110), 1)]


@pytest.mark.parametrize(("answer", "rows"), [(1, 8), (2, 10)])
def test_a_few_rows_with_no_key_are_asked_about(site, answer, rows):
    outcome = site.drop("shop/prices.xlsx", book(",".join(SALES), Leeds=LEEDS, York=LEEDS[:2]))
    assert (outcome.status, "'York', whose rows are all in 'Leeds'" in outcome.message) == ("held", True)
    site.cli("settle", "--answer", answer)
    assert len(site.values("shop", "item")) == rows


def test_a_list_that_grows_by_the_month_and_a_row_that_comes_once_more_load(site):
    site.drop("shop/prices.xlsx", book(",".join(SALES), Jan=LEEDS[:5], Feb=LEEDS))
    site.drop("bank/export.xlsx", book(All=ROWS, Late=[ROWS[0], ROWS[0], ROWS[1]]))
    assert (len(site.values("shop", "item")), len(site.values("bank", "ref"))) == (13, len(ROWS) + 3)


def stacked(blocks):
    return [row for label, rows in blocks.items() for row in ([label], SALES, *rows, [])]


def under_one_header(blocks):
    return [SALES, *(row for label, rows in blocks.items() for row in ([label], *rows, []))]


def side_by_side(blocks):
    sides = [[(label, None, None), SALES, *rows] for label, rows in blocks.items()]
    return [[cell for cells in row for cell in (*cells, None)] for row in zip(*sides, strict=True)]


def as_text(rows):
    return "".join(",".join(str(cell or "") for cell in row) + "\n" for row in rows)


@pytest.mark.parametrize("write", [xlsx, as_text])
@pytest.mark.parametrize("lay_out", [stacked, under_one_header, side_by_side])
@pytest.mark.parametrize("label", ["Total", "All Stores"])
def test_a_block_of_sums_is_left_out(site, write, lay_out, label):
    outcome = site.drop("shop/sales", write(lay_out({"Leeds": LEEDS, "York": YORK, label: summed(LEEDS, YORK)})))
    assert site.rows("shop", "item units revenue") == sorted(LEEDS + YORK)
    assert (outcome.rows_loaded, f"block '{label}', whose figures are the sums" in outcome.message) == (16, True)


def test_the_lines_of_a_block_of_sums_are_accounted_for(site):
    site.drop("shop/sales.csv", as_text(stacked({"UK": summed(LEEDS, YORK), "Leeds": LEEDS, "York": YORK})))
    assert site.values("shop", "section") == ["Leeds"] * 8 + ["York"] * 8
    assert "'repeats other blocks': 8" in str(site.profile("shop/sales.csv"))


def test_a_block_of_sums_loads_where_totals_are_to(site):
    site.configure("[feeds.shop]\ntotals = 'load'")
    site.drop("shop/sales.csv", as_text(stacked({"Leeds": LEEDS, "York": YORK, "UK": summed(LEEDS, YORK)})))
    assert len(site.values("shop", "item")) == 24


def test_a_balance_sheet_has_no_block_of_sums(site):
    blocks = {
        "Assets": [("Cash", 1, 70123), ("Stock", 7, 51234)],
        "Liabilities": [("Loans", 2, 30100), ("Bills", 3, 20200)],
        "Equity": [("Capital", 1, 60000), ("Reserves", 2, 11057)],
    }
    assert site.drop("shop/balance.csv", as_text(stacked(blocks))).rows_loaded == 6


def test_a_total_may_be_mostly_of_rates(site):
    dice = random.Random(0)
    tabs = {"Total": summed(LEEDS, YORK), "Leeds": LEEDS, "York": YORK}
    rated = {name: [(*row, *(dice.random() for _ in range(3))) for row in rows] for name, rows in tabs.items()}
    site.drop("shop/sales.xlsx", book("Item,Units,Revenue,Margin,Share,Growth", **rated))
    assert site.rows("shop", "item units revenue") == sorted(LEEDS + YORK)


@pytest.mark.parametrize("name", ["Consolidated", "UK"])
def test_a_sum_with_eliminations_is_asked_about(site, name):
    total = [("Bolts", 20, 1500), *summed(LEEDS, YORK)[1:], ("Eliminations", 1, -900)]
    outcome = site.drop("shop/sales.xlsx", book(",".join(SALES), **{name: total}, Leeds=LEEDS, York=YORK))
    assert (outcome.status, f"'{name}', whose figures are nearly all the sums" in outcome.message) == ("held", True)
    site.cli("settle", "--answer", 1)
    assert site.rows("shop", "item units revenue") == sorted(LEEDS + YORK)


def test_a_total_of_too_many_to_find_is_asked_about(site):
    stores = {f"Store {number}": store(number)[:2] for number in range(40)}
    north = summed(*random.Random(0).sample(list(stores.values()), 15))
    outcome = site.drop("shop/sales.xlsx", book(",".join(SALES), **stores, **{"North total": north}))
    assert (outcome.status, "'North total', whose figures" in outcome.message) == ("held", True)
    site.cli("settle", "--answer", 1)
    assert len(site.values("shop", "item")) == 80
