import pytest

from dropload.feeds import matches
from dropload.names import default_feed, snake_case


@pytest.mark.parametrize(
    ("path", "feed"),
    [
        ("acme/orders/2027/01/x.csv", "acme_orders"),
        ("Acme Ltd/Orders/2027-01-02/x.csv", "acme_ltd_orders"),
        ("acme/year=2027/month=01/x.csv", "acme"),
        ("vendor/store=88/2026/01/14/data.csv", "vendor"),
        ("store=88/sales_1.csv", "sales"),
        ("acme/2027/Jan/x.csv", "acme"),
        ("acme/2027/Q1/x.csv", "acme"),
        ("mars/orders/x.csv", "mars_orders"),
        ("stores/store_12/x.csv", "stores_store_12"),
        ("sales_2027-01-02.csv", "sales"),
        ("Sales20270102T1030.csv.gz", "sales"),
        ("sales March 2027 (2).xlsx", "sales"),
        ("sales_v2.csv", "sales"),
        ("b2b_sales_01.csv", "b2b_sales"),
        ("2027/01/sales.csv", "sales"),
        ("2027-01-02.csv", "files"),
        ("продажи_1.csv", "продажи"),
    ],
)
def test_default_feed(path, feed):
    assert default_feed(path) == feed


@pytest.mark.parametrize(
    ("header", "name"),
    [
        ("Order ID", "order_id"),
        ("unitPrice", "unit_price"),
        ("OrderID", "order_id"),
        ("kWh", "k_wh"),
        ("Cafe\u0301", "café"),
        ("x" * 300, "x" * 100),
    ],
)
def test_column_names(header, name):
    assert snake_case(header) == name


@pytest.mark.parametrize(
    ("glob", "path", "taken"),
    [
        ("finance/budget*.xlsx", "Finance/Budget 1.XLSX", True),
        ("finance/*.xlsx", "finance/old/a.xlsx", False),
        ("finance/**/*.csv", "finance/a.csv", True),
        ("a[1].csv", "a[1].csv", True),
    ],
)
def test_globs(glob, path, taken):
    assert matches(glob, path) is taken
