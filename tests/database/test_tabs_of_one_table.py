"""Tabs and members that are one table although their headers or their titles differ."""

import pytest

import dropload
from support.books import HEADER, bookings, csv
from support.workbooks import xlsx, zipped

NAMES = HEADER.split(",")
JAN, FEB, MAR, APR = (bookings([30 * month]) for month in range(4))


def refs(*tabs):
    return [row[1] for rows in tabs for row in rows]


@pytest.mark.parametrize("names", ["Jan Feb Mar", "Mar Jan Feb", "Leeds York Hull", "Sheet1 Sheet2 Sheet3"])
@pytest.mark.parametrize("place", [0, 2])
def test_a_tab_with_an_extra_column_joins_the_others(site, names, place):
    tabs = [[NAMES, *JAN], [NAMES, *FEB]]
    tabs.insert(place, [[*NAMES, "notes"], *([*row, "ok"] for row in MAR)])
    outcome = site.drop("bank/a.xlsx", xlsx(**dict(zip(names.split(), tabs, strict=True))))
    assert (site.tables(), "their headers differ in 'notes'" in outcome.message) == (["bank"], True)
    assert site.rows("bank", "ref notes") == [(ref, "ok" if ref in refs(MAR) else None) for ref in refs(JAN, FEB, MAR)]


def test_a_misspelt_header_goes_into_its_column_file_after_file(site):
    misspelt = ["day", "ref", "payee", "ammount"]
    site.drop("bank/a.xlsx", xlsx(Jan=[NAMES, *JAN], Feb=[misspelt, *FEB]))
    site.drop("bank/b.xlsx", xlsx(Mar=[misspelt, *MAR], Apr=[NAMES, *APR]))
    assert site.rows("bank", "ref amount") == [(row[1], row[3]) for row in JAN + FEB + MAR + APR]
    assert "ammount" not in site.columns("bank")


def test_tabs_of_different_things_stay_apart(site):
    site.drop("bank/a.xlsx", xlsx(Paid=[NAMES, *JAN], Refused=[[*NAMES, "reason"], *([*row, "late"] for row in FEB)]))
    assert site.tables() == ["bank", "bank_refused"]


def test_a_header_with_another_word_is_no_slip(site):
    debits, credits = ([[*NAMES[:3], f"{side} amount"], *rows] for side, rows in (("debit", JAN), ("credit", FEB)))
    site.drop("bank/a.xlsx", xlsx(Jan=debits, Feb=credits))
    site.drop("till/a.xlsx", xlsx(Sheet1=debits, Sheet2=credits))
    assert (site.tables(), site.columns("bank")[3:5]) == (
        ["bank", "till", "till_day"],
        ["debit_amount", "credit_amount"],
    )


@pytest.mark.parametrize("names", ["Sheet1 Sheet2 Sheet3", "Bookings Bookings_2 More"])
def test_a_table_runs_on_over_sheets_with_no_header(site, names):
    for number, (first, second) in enumerate([(JAN, FEB), (MAR, APR)]):
        tabs = dict(zip(names.split(), [[NAMES, *first], second[:3], second[3:]], strict=True))
        site.drop(f"bank/a{number}.xlsx", xlsx(**tabs))
    assert (site.tables(), site.values("bank", "ref")) == (["bank"], refs(JAN, FEB, MAR, APR))
    assert dropload.read(site.landing / "bank/a0.xlsx").frame["ref"].to_list() == refs(JAN, FEB)


def bare(rows):
    return csv(rows).partition("\n")[2]


def test_a_table_runs_on_over_members_with_no_header(site):
    files = {"out_002.csv": bare(FEB), "out_001.csv": csv(JAN), "out_003.csv": bare(MAR), "refunds.csv": bare(APR)}
    outcome = site.drop("bank/a.zip", zipped(files))
    assert (site.tables(), site.values("bank", "ref")) == (["bank", "bank_refunds"], refs(JAN, FEB, MAR))
    assert "runs on with no header in 'out_002.csv' and 1 more" in outcome.message


def test_a_sheet_with_other_kinds_of_columns_continues_nothing(site):
    site.drop("bank/a.xlsx", xlsx(Sheet1=[NAMES, *JAN], Sheet2=[row[::-1] for row in FEB]))
    assert (len(site.tables()), site.values("bank", "ref")) == (2, refs(JAN))


def stock(seed, *titles):
    rows = [(item, seed * seed * 7 + at) for at, item in enumerate(("Bolts", "Nuts", "Pins"))]
    return [*([title] for title in titles), [], ("item", "units"), *rows]


def test_each_tab_has_the_date_of_its_title(site):
    days = {"Jan": "31 January", "Feb": "28 February"}
    tabs = {name: stock(at, "Stock", f"As of {day} 2027") for at, (name, day) in enumerate(days.items(), 1)}
    site.drop("shop/stock.xlsx", xlsx(**tabs))
    tabs["Mar"] = stock(4, "Stock", "As of 31 March 2027")
    site.drop("shop/stock.xlsx", xlsx(**tabs))
    dates = [("Feb", "2027-02-28"), ("Jan", "2027-01-31"), ("Mar", "2027-03-31")]
    assert site.rows("shop", "_sheet _date") == sorted(dates * 3)


def stores(month, names, title="Store: {}"):
    tabs = [stock(month * 10 + at, title.format(name), f"Period: 2027-0{month}") for at, name in enumerate(names)]
    return xlsx(**{f"Sheet{number}": rows for number, rows in enumerate(tabs, 1)})


@pytest.mark.parametrize("toml", ["", "[[feeds.shop.columns]]\nname = 'store'\nfrom_title = 'Store: (\\w+)'"])
def test_each_tab_has_the_store_of_its_title(site, toml):
    site.configure(toml)
    months = {1: ["Leeds", "York"], 2: ["Bath", "Leeds", "York"], 3: ["York"], 4: ["Leeds", "York"]}
    for month, names in months.items():
        assert site.drop(f"shop/stock_2027-0{month}.xlsx", stores(month, names)).status == "loaded"
    expected = [(f"2027-0{month}-01", name) for month, names in months.items() for name in names]
    assert site.rows("shop", "_date store") == sorted(expected * 3)


def test_a_title_with_no_key_tells_tabs_apart(site):
    site.drop("shop/stock.xlsx", stores(1, ["Leeds", "York"], "{} depot"))
    assert site.values("shop", "title") == ["Leeds depot"] * 3 + ["York depot"] * 3
