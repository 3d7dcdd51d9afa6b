"""Currencies that only a workbook's cell formats show."""

from decimal import Decimal as D

import pytest

from dropload import Held
from support.priced import WRITERS, as_xlsx

COSTS = [("project", "cost"), ("Bridge", 1200.125), ("Depot", 940)]
LONG = [("project", "cost", "fee"), *((f"P-{n}", 7 * n % 90 + 1, n % 11) for n in range(1500))]


def currencies(reading):
    return [column.currency for column in reading.profile.tables[0].columns]


@pytest.mark.parametrize("write", WRITERS)
def test_one_currency_is_the_columns_and_leaves_its_values_bare(read, write):
    book = write(COSTS, "€€")
    reading = read(book)
    assert (currencies(reading), reading.frame["cost"].to_list()) == ([None, "€"], [D("1200.125"), 940])
    assert read(book, types="text").frame["cost"].to_list() == ["1200.125", "940"]


@pytest.mark.parametrize("write", WRITERS)
def test_two_currencies_hold(read, write):
    book = write(COSTS, "€£")
    with pytest.raises(Held, match=r"mixes the currencies (£ and €|EUR and GBP)"):
        read(book)
    as_text = read(book, columns=[{"name": "cost", "type": "text"}]).frame["cost"].to_list()
    assert as_text in (["€1200.125", "£940"], ["1200.125 EUR", "940 GBP"])


@pytest.mark.parametrize("write", WRITERS)
def test_a_long_sheet_has_its_currency_and_a_late_second_one_is_seen(read, write):
    assert currencies(read(write(LONG, "£" * 1500))) == [None, "£", "£"]
    with pytest.raises(Held, match="mixes the currencies"):
        read(write(LONG, "£" * 1499 + "€"))


@pytest.mark.parametrize("write", WRITERS)
def test_rows_that_name_their_currency_give_the_column_none(read, write):
    rows = [("project", "cost", "currency"), ("Bridge", 12, "EUR"), ("Depot", 9, "GBP")]
    reading = read(write(rows, "€£"))
    assert (currencies(reading), reading.frame.rows()) == ([None] * 3, rows[1:])


def test_an_amount_above_the_table_gives_its_column_no_currency(read):
    rows = [("Stock report",), ("Budget:", 500), (), ("sku", "qty", "bin"), ("K-1", 4, "A"), ("K-2", 7, "B")]
    assert currencies(read(as_xlsx(rows, "£    "))) == [None] * 3


def test_a_late_formula_with_no_result_is_found_beside_one_currency(read):
    reading = read(as_xlsx([*LONG, ("P-x", "=B2*2", 3), ("P-y", 4, 5)], "£" * 1502))
    assert [reject.line for reject in reading.rejects] == [1502]
