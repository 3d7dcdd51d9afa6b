import json
from decimal import Decimal as D

import pytest

from support.workbooks import xlsx

FIRST = "id,name,qty,price\n1,Hinge,4,2.50\n"
ALL = "id name qty price"


@pytest.fixture
def feed(site):
    site.drop("shop/orders_1.csv", FIRST)
    return site


def changes(site, path):
    return [(change["change"], change["column"]) for change in site.profile(path)["drift"]]


def test_known_headers_map_by_name_in_any_place_case_or_spacing(feed):
    feed.drop("shop/orders_2.csv", " I D ,NAME,Price,Qty_\n2,Latch,6.20,7\n")
    assert feed.rows("shop", ALL)[1] == (2, "Latch", 7, D("6.2"))
    assert changes(feed, "shop/orders_2.csv") == [("moved", "price"), ("moved", "qty")]


def test_symbols_tell_headers_apart(site):
    site.drop("m/a.csv", "id,Margin,Margin %\n1,10,20\n")
    site.drop("m/b.csv", "id,Margin %,Margin\n2,21,11\n")
    assert site.rows("m", "margin margin_2") == [(10, 20), (11, 21)]


@pytest.mark.parametrize(
    ("path", "header"),
    [("shop/orders_final.csv", "id,name,quantity,price"), ("shop/orders_2.csv", "Nr,Artikel,Menge,Preis")],
)
def test_a_new_header_in_the_place_of_a_missing_one_maps_by_position(feed, path, header):
    feed.drop(path, f"{header}\n2,Latch,7,6.20\n")
    assert feed.rows("shop", ALL)[1] == (2, "Latch", 7, D("6.2"))
    assert ("renamed", "qty") in changes(feed, path)
    assert (
        header.split(",")[2]
        in json.loads(feed.cli("status", "--json").stdout)["files"][0]["drift"][-2 if "Nr" in header else 0]["detail"]
    )


def test_an_old_and_a_new_header_of_one_column_in_one_file(feed):
    feed.drop("shop/orders_2.csv", "id,name,units,price\n2,Latch,7,6.20\n")
    feed.drop("shop/orders_3.csv", "id,name,units,price,qty\n3,Nut,8,0.10,99\n")
    assert feed.rows("shop", "qty qty_2") == [(4, None), (7, None), (8, 99)]


def test_a_new_header_whose_values_do_not_fit_is_a_new_column(feed):
    feed.drop("shop/orders_2.csv", "id,name,colour,price\n2,Latch,red,6.20\n")
    assert feed.rows("shop", "qty colour") == [(None, "red"), (4, None)]


@pytest.mark.parametrize(
    "content",
    [
        "id,price,name,units\n2,6.20,Latch,7\n",
        "id,name,cost,units\n2,Latch,6.20,7\n",
        "a,b\nx,2027-01-02\n",
        "2,Latch,7\n3,Nut,8\n",
        "2,7,Latch,6.20\n3,8,Nut,0.10\n",
    ],
    ids=["renamed and moved", "renamed and swapped", "nothing alike", "no header, narrower", "no header, other types"],
)
def test_what_cannot_be_mapped_for_sure_is_held(feed, content):
    outcome = feed.drop("shop/orders_2.csv", content)
    assert (outcome.status, "map_by" in outcome.message, len(feed.rows("shop", ALL))) == ("held", True, 1)


def test_a_file_with_no_header(feed):
    feed.drop("shop/x.csv", "2,Latch,7,6.20\n3,Nut,8,0.10\n")
    assert feed.values("shop", "qty") == [4, 7, 8]


def test_a_first_row_of_words_is_not_lost_as_a_header(site):
    site.drop("staff_1.csv", "name,city\nAda,Leeds\n")
    assert "header_rows" in site.drop("staff_2.csv", "Bo,York\nCy,Hull\n").message


def test_map_by_forces_either(feed):
    feed.configure('[feeds.shop]\nmap_by = "position"')
    feed.drop("shop/orders_2.csv", "qty,name,id,price\n2,Latch,7,6.20\n")
    feed.configure('[feeds.shop]\nmap_by = "name"')
    feed.drop("shop/orders_3.csv", "name,units,price\nNut,8,0.10\n")
    assert feed.rows("shop", "id qty units") == [(None, None, 8), (1, 4, None), (2, 7, None)]


def test_an_extra_column_is_added_and_a_missing_one_is_null(feed):
    feed.drop("shop/orders_2.csv", "id,colour,name,qty,price\n2,red,Latch,7,6.20\n")
    feed.drop("shop/orders_3.csv", "id,colour,name,price\n3,blue,Nut,0.10\n")
    assert feed.rows("shop", "id colour qty") == [(1, None, 4), (2, "red", 7), (3, "blue", None)]
    assert (changes(feed, "shop/orders_2.csv"), changes(feed, "shop/orders_3.csv")) == (
        [("added", "colour")],
        [("missing", "qty")],
    )
    assert "drift: qty missing" in feed.cli("status").stdout


def test_another_name_and_other_headers_start_a_feed(site):
    site.drop("crm/customers.csv", "id,customer,city\n1,Ada,Leeds\n")
    assert site.drop("crm/products.csv", "id,sku,colour\n1,K-1,red\n").table == "crm_products"
    assert site.drop("crm/2027/products_2.csv", "id,sku,colour\n2,K-2,blue\n").table == "crm_products"
    assert (site.values("crm", "customer"), site.values("crm_products", "sku")) == (["Ada"], ["K-1", "K-2"])


@pytest.mark.parametrize("months", [("Feb 2027", "Mar 2027"), ("Mar 2027", "Apr 2027")])
def test_periods_never_land_in_each_others_columns(site, months):
    site.configure("[feeds.plan]\nunpivot = false")
    site.drop("plan_1.csv", "depot,Jan 2027,Feb 2027\nNorth,1,2\n")
    assert site.drop("plan_2.csv", f"depot,{','.join(months)}\nNorth,30,40\n").status == "loaded"
    assert site.values("plan", "jan_2027") == [None, 1]
    assert site.values("plan", months[1].lower().replace(" ", "_")) == [None, 40]


def test_a_frozen_feed(feed):
    feed.configure('[feeds.shop]\non_drift = "hold"')
    assert feed.drop("shop/orders_2.csv", "id,name,qty,price\n2,A much longer name,7,6.205\n").status == "loaded"
    outcome = feed.drop("shop/orders_3.csv", "id,name,units,price\n3,Nut,8,0.10\n")
    assert (outcome.status, "'units'" in outcome.message, "on_drift" in outcome.message) == ("held", True, True)


def test_sheets_and_sections(site):
    rows = [("sku", "qty"), ("North", None), ("K-1", 4), ("South", None), ("K-2", 5)]
    site.drop("stock.xlsx", xlsx(Jan=rows, Feb=[("sku", "qty"), ("K-3", 6)]))
    assert site.rows("stock", "sku section _sheet _line") == [
        ("K-1", "North", "Jan", 3),
        ("K-2", "South", "Jan", 5),
        ("K-3", None, "Feb", 2),
    ]


def test_more_columns_than_the_database_takes(site):
    lines = [",".join(f"c{n}" for n in range(2100)), ",".join("1" * 2100)]
    assert "limit" in site.drop("wide.csv", "\n".join(lines) + "\n").message
