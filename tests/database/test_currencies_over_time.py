"""A feed of workbooks whose cell formats change their currency."""

import pytest

from support.priced import WRITERS, as_xlsx

JANUARY = [("project", "cost"), ("Bridge", 1200), ("Depot", 940)]
FEBRUARY = [("project", "cost"), ("Quay", 310), ("Yard", 75)]
MARCH = [("project", "cost"), ("Mill", 18), ("Weir", 66)]


@pytest.mark.parametrize("write", WRITERS)
def test_another_currency_holds_and_the_same_one_loads(site, write):
    site.drop("t_1.xls", write(JANUARY, "££"))
    outcome = site.drop("t_2.xls", write(FEBRUARY, "€€"))
    assert (outcome.status, "in £, and this file's are in €" in outcome.message) == ("held", True)
    assert site.drop("t_3.xls", write(MARCH, "££")).status == "loaded"


def test_settle_offers_the_bare_numbers(site):
    site.drop("t_1.xlsx", as_xlsx(JANUARY, "££"))
    assert site.drop("t_2.xlsx", as_xlsx(FEBRUARY, "€€")).status == "held"
    site.cli("settle", "--answer", 1)
    site.load()
    assert {project: float(cost) for project, cost in site.rows("t", "project cost")} == dict(
        JANUARY[1:] + FEBRUARY[1:]
    )


def test_rows_that_name_their_currency_load(site):
    for number, (rows, sign, code) in enumerate([(JANUARY, "£", "GBP"), (FEBRUARY, "€", "EUR")], 1):
        named = [(*rows[0], "currency"), *((*row, code) for row in rows[1:])]
        assert site.drop(f"t_{number}.xlsx", as_xlsx(named, sign * 2)).status == "loaded"


def test_a_column_with_no_currency_takes_the_first(site):
    files = enumerate([(JANUARY, "  "), (FEBRUARY, "€€"), (MARCH, "££")], 1)
    statuses = [site.drop(f"t_{number}.xlsx", as_xlsx(*file)).status for number, file in files]
    assert statuses == ["loaded", "loaded", "held"]


@pytest.mark.parametrize(("signs", "status"), [("€€", "loaded"), ("££", "held")])
def test_a_format_is_compared_with_what_a_csv_wrote(site, signs, status):
    site.drop("t_1.csv", "project,cost\nBridge,1200 EUR\nDepot,940 EUR\n")
    assert site.drop("t_2.xlsx", as_xlsx(FEBRUARY, signs)).status == status
