"""The example files, end to end and with no configuration."""

import json
import shutil
from decimal import Decimal as D

import pytest

from support.site import EXAMPLES, cli
from support.workbooks import xlsx

ORDERS = "acme/orders/2027/01/orders_2027-01-02.csv"


@pytest.fixture
def deliver(site):
    def deliver_folder(folder):
        shutil.copytree(EXAMPLES / folder, site.landing / folder, dirs_exist_ok=True)
        return site.load()

    return deliver_folder


def test_title_lines_and_a_row_that_is_too_wide(site, deliver):
    (outcome,) = deliver("acme")
    assert (outcome.status, outcome.table, outcome.rows_loaded, outcome.rows_rejected) == (
        "loaded",
        "acme_orders",
        4,
        1,
    )
    assert site.rows("acme_orders", "id name qty sales _line _load_id")[0] == (
        2,
        "Bracket",
        10,
        D("17.5"),
        6,
        outcome.load_id,
    )
    (reject,) = site.rejects(ORDERS)
    assert (reject["line"], reject["text"], reject["reason"]) == (
        5,
        "1,Hinge,4,10.00,extra",
        "too many fields: 5 where the table has 4",
    )
    profile = site.profile(ORDERS)
    assert (profile["format_version"], profile["status"], profile["rows"]) == (
        1,
        "loaded",
        {"loaded": 4, "rejected": 1},
    )
    assert profile["layout"]["skipped"] == [{"first_line": 1, "last_line": 3, "reason": "title"}]


def test_a_different_delimiter_in_every_file(site, deliver):
    delimiters = {site.profile(outcome.path)["dialect"]["delimiter"] for outcome in deliver("prices")}
    assert delimiters == set(",;\t|!$`~%^")
    assert len(site.rows("prices", "sku item qty price")) == 30


def test_report_headers_and_footers(site, deliver):
    deliver("reports")
    assert site.values("reports", "description") == [
        'Bracket "L", steel',
        "Hinge, brass, 75 mm",
        "Latch",
        "Washer, zinc",
    ]
    cli("clean", EXAMPLES / "reports/stock_2027-01-02.csv", "-o", "clean.csv")
    lines = (site.folder / "clean.csv").read_text().splitlines()
    assert (lines[:2], len(lines)) == (["sku,description,on_hand,unit_cost", 'K-11,"Hinge, brass, 75 mm",40,2.50'], 5)


def test_a_header_that_changes_every_month(site, deliver):
    deliver("finance")
    hinges = [
        row[2:]
        for row in site.rows("finance_budget", "depot item year month type value")
        if row[:2] == ("North", "Hinge")
    ]
    assert hinges == [(2025, 3, "Actual", D("120.5")), (2025, 4, "Budget", 130)]
    assert site.profile("finance/budget/budget_2025-04.xlsx")["columns"][2]["header"] == "2025_Apr_Budget"


def test_the_changing_header_in_feeds_toml(site, deliver):
    site.configure(r"""
        [feeds.budget]
        match = "finance/**/budget*.xlsx"
        table = "finance.budget"
        replace_by = ["year", "month"]
        [[feeds.budget.columns]]
        position = 3
        name = "amount"
        header_pattern = '(?P<year>\d{4})_(?P<month>\w+)_(?P<type>\w+)'
    """)
    deliver("finance")
    site.drop("finance/budget_april_actual.xlsx", xlsx([("Depot", "Item", "2025_Apr_Actual"), ("North", "Hinge", 128)]))
    assert site.rows("finance.budget", "month type amount") == [
        (3, "Actual", 40),
        (3, "Actual", D("98.25")),
        (3, "Actual", D("120.5")),
        (4, "Actual", 128),
    ]


def test_a_folder_tree(site):
    shutil.copytree(EXAMPLES, site.landing, dirs_exist_ok=True)
    top = site.cli("load", site.landing, "--json", "--no-recursive")
    assert [json.loads(line)["path"] for line in top.stdout.splitlines()] == ["rates_2027-01-02.csv"]
    outcomes = site.load()
    assert {outcome.path for outcome in outcomes} == {
        path.relative_to(EXAMPLES).as_posix() for path in EXAMPLES.rglob("*.*")
    }
    assert site.rows("regions_emea_de", "datum filiale plz umsatz")[1] == (
        "2026-12-31",
        "Görlitz",
        "02826",
        D("12905.35"),
    )

    counts = {table: site.sql(f"SELECT COUNT(*) FROM {table}") for table in site.tables()}
    assert {outcome.status for outcome in site.load()} == {"duplicate"}
    assert {table: site.sql(f"SELECT COUNT(*) FROM {table}") for table in site.tables()} == counts


def test_a_bad_file_is_held_and_stops_no_other(site):
    for name, content in {
        "a.csv": "id,n\n1,2\n",
        "b.csv": "%PDF-1.7",
        "c.csv": "id,day\n1,03/04/2027\n",
        "d.csv": "id,n\n3,4\n",
    }.items():
        site.put(name, content)
    result = site.cli("load", site.landing, "--json")
    statuses = {line["path"]: line["status"] for line in map(json.loads, result.stdout.splitlines())}
    assert (result.exit_code, statuses) == (1, {"a.csv": "loaded", "b.csv": "held", "c.csv": "held", "d.csv": "loaded"})
    assert site.tables() == ["a", "d"]
    assert "PDF" in site.profile("b.csv")["message"]
