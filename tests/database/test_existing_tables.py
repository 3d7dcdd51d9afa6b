from decimal import Decimal as D

import pytest


@pytest.fixture
def stock(site):
    identity = "INTEGER PRIMARY KEY" if site.is_sqlite else "int IDENTITY PRIMARY KEY"
    site.sql(
        f"CREATE TABLE stock (row_id {identity}, sku nvarchar(5) NOT NULL UNIQUE, on_hand smallint, "
        "price decimal(6, 2), worth AS (on_hand * 2), origin nvarchar(9) NOT NULL DEFAULT 'file')"
    )
    before = site.columns("stock")
    yield site
    assert site.columns("stock") == before


def test_headers_map_by_name_and_the_tables_own_columns_fill_themselves(stock):
    stock.drop("stock.csv", "Price,SKU,OnHand\n2.5,00417,4.0\n")
    assert stock.rows("stock", "row_id sku on_hand price worth origin") == [(1, "00417", 4, D("2.5"), 8, "file")]


@pytest.mark.parametrize("header", ["sku,Menge,Preis\n", "Artikel,Menge,Preis\n", ""])
def test_the_rest_maps_by_position_when_the_counts_match(stock, header):
    stock.drop("stock_1.csv", f"{header}K-1,4,2.50\nK-2,5,1.00\n")
    stock.drop("stock_2.csv", f"{header}K-3,6,2.50\nK-4,7,1.00\n")
    assert stock.values("stock", "on_hand") == [4, 5, 6, 7]


def test_an_empty_cell_takes_a_required_columns_default(stock):
    stock.drop("stock.csv", "sku,origin,worth\nK-1,,1\nK-2,mail,1\n")
    assert stock.rows("stock", "sku origin worth") == [("K-1", "file", None), ("K-2", "mail", None)]


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("K-1234,1,1", "longer"),
        ("🙂🙂🙂,1,1", "longer"),
        (",1,1", "NOT NULL"),
        ("K-9,40000,1", "range"),
        ("K-9,1.5,1", "does not fit"),
        ("K-9,007,1", "does not fit"),
        ("K-9,many,1", "does not fit"),
        ("K-9,1,1.999", "does not fit"),
        ("K-9,1,10000", "does not fit"),
        ("K-9,1,0.5%", "does not fit"),
    ],
)
def test_a_value_that_does_not_fit_is_a_reject(stock, row, reason):
    stock.drop("stock.csv", f"sku,on_hand,price\nK-1,4,9999.99\n{row}\n🙂🙂a,5,2.500\n")
    (reject,) = stock.rejects("stock.csv")
    assert (reject["line"], reject["text"], reason in reject["reason"]) == (3, row, True)
    assert stock.rows("stock", "on_hand price") == [(4, D("9999.99")), (5, D("2.5"))]


def test_a_constraint_violation_holds_with_the_databases_reason(stock):
    outcome = stock.drop("stock.csv", "sku,on_hand\nK-1,4\nK-2,5\nK-1,6\n")
    assert (outcome.status, "unique" in outcome.message.lower(), stock.rows("stock", "sku")) == ("held", True, [])


@pytest.mark.parametrize(
    ("content", "named"),
    [("sku,on_hand,price,origin,colour\nK-1,4,1,x,red\n", "alter_table"), ("on_hand\n4\n", "NOT NULL")],
)
def test_columns_that_do_not_match_hold(stock, content, named):
    assert named in stock.drop("stock.csv", content).message


def test_a_correction_needs_replace_by_where_there_is_no_load_id(stock):
    stock.drop("stock.csv", "sku,on_hand\nK-1,4\nK-2,5\nK-3,6\n")
    assert stock.drop("stock.csv", "sku,on_hand\nK-1,4\nK-2,5\nK-3,9\n").status == "held"
    stock.configure('[feeds.stock]\nmode = "append"')
    assert stock.load()[0].setting == "replace_by"
    stock.configure('[feeds.stock]\nreplace_by = ["sku"]')
    (outcome,) = stock.load()
    assert stock.values("stock", "on_hand") == [4, 5, 9]
    assert "no _load_id" in stock.cli("undo", outcome.load_id, "--yes").stderr
    assert "newer file" in stock.drop("stock_0.csv", "sku,on_hand\nK-3,1\n", age=9).message


def test_a_load_id_column_gives_corrections(site):
    site.sql("CREATE TABLE stock (sku nvarchar(5), on_hand int, _load_id int)")
    site.sql("INSERT INTO stock VALUES ('mine', 1, NULL)")
    for last in (6, 9):
        site.drop("stock.csv", f"sku,on_hand\nK-1,4\nK-2,5\nK-3,{last}\n")
    assert site.values("stock", "on_hand") == [1, 4, 5, 9]


def test_the_feed_can_allow_changes(site):
    site.sql("CREATE TABLE stock (sku nvarchar(3), price decimal(4, 1))")
    site.configure("[feeds.stock]\nalter_table = true")
    site.drop("stock.csv", "sku,price,colour\nK-1234,1.25,red\n")
    assert site.rows("stock", "sku price colour") == [("K-1234", D("1.25"), "red")]


def test_dates_and_flags(site):
    site.sql(f"CREATE TABLE t (day date, stamp datetime, ok {'boolean' if site.is_sqlite else 'bit'})")
    site.drop(
        "t.csv",
        "day,stamp,ok\n2027-01-02 00:00,2027-01-02,Y\n2027-01-02 10:30,2027-01-02,N\n"
        "3 Jan 2027,2027-01-03 10:30:00,0\n",
    )
    assert site.rows("t", "day stamp ok") == [
        ("2027-01-02", "2027-01-02 00:00:00", True),
        ("2027-01-03", "2027-01-03 10:30:00", False),
    ]


@pytest.mark.parametrize(
    ("declared", "fits", "misfit"),
    [
        ("varchar(9)", "café", "東京"),
        ("tinyint", "255", "-1"),
        ("money", "1.2345", "1.23456"),
        ("real", "1.25", "1.23456789"),
        ("datetime", "2027-01-02 10:30:00.25", "2027-01-02 10:30:00.001"),
        ("datetime", "1753-01-01", "1752-12-31"),
        ("smalldatetime", "2027-01-02 10:30", "2027-01-02 10:30:15"),
        ("uniqueidentifier", "6F9619FF-8B86-D011-B42D-00C04FC964FF", "6F9619FF"),
    ],
)
def test_sql_server_types(site, declared, fits, misfit):
    if site.is_sqlite:
        pytest.skip("SQLite has no such types")
    site.sql(f"CREATE TABLE t (id int, v {declared})")
    outcome = site.drop("t.csv", f"id,v\n1,{fits}\n2,{misfit}\n3,{fits}\n")
    assert (outcome.status, site.values("t", "id")) == ("loaded", [1, 3])


def test_an_identity_column_is_not_written(site):
    if site.is_sqlite:
        pytest.skip("SQLite lets a row choose its key")
    site.sql("CREATE TABLE t (id int IDENTITY, v int)")
    assert "identity" in site.drop("t.csv", "id,v\n7,1\n").message
    site.configure('[[feeds.t.columns]]\nheader = "id"\nignore = true')
    site.load()
    assert site.rows("t", "id v") == [(1, 1)]
