from datetime import date

import pytest

import dropload
from dropload.feeds import Settings
from dropload.labels import label_of
from dropload.typed.shaping import reshape
from support.scanning import scanned


def dated(label):
    return label.dated and f"{label.dated} {label.grain}"


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("a/sales_2026-01-14.csv", "2026-01-14 day"),
        ("GLX20260114103000.txt.gz", "2026-01-14 day"),
        ("sales_14012026.csv", "2026-01-14 day"),
        ("sales 14Dec2026.csv", "2026-12-14 day"),
        ("sales_2026-01-01_2026-01-31.csv", "2026-01-31 day"),
        ("pay_2026-02.csv", "2026-02-01 month"),
        ("pay_2026_02_restated.xlsx", "2026-02-01 month"),
        ("pay_202602.csv", "2026-02-01 month"),
        ("paie février 2026.csv", "2026-02-01 month"),
        ("2026/pay_March.csv", "2026-03-01 month"),
        ("vat_2026Q2.csv", "2026-04-01 quarter"),
        ("rota_2026-W05.csv", "2026-01-26 week"),
        ("budget_2027_v2.xlsx", "2027-01-01 year"),
        ("a/2026/01/14/data.csv", "2026-01-14 day"),
        ("a/2026/1/data.csv", "2026-01-01 month"),
        ("a/year=2026/month=1/day=14/data.csv", "2026-01-14 day"),
        ("a/dt=2026-01-14/store=2019/data.csv", "2026-01-14 day"),
        ("a/2026/01/14/sales_2026.csv", "2026-01-14 day"),
        ("a/2026/01/15/sales_2026-01-14.csv", "2026-01-14 day"),
        ("stock_4400.csv", None),
        ("stock_2090.csv", None),
        ("stock_S2019.csv", None),
        ("store=2019/stock.csv", None),
        ("stock_3fa2026b.csv", None),
        ("2026/stock_03-04-2026.csv", None),
    ],
)
def test_the_date_of_a_path(path, expected):
    assert dated(label_of(path)) == expected


def test_a_date_order_reads_an_open_day():
    assert label_of("a_03-04-2026.csv", date_order="dmy").dated == date(2026, 4, 3)
    assert label_of("a_03-04-2026.csv", date_order="mdy").dated == date(2026, 3, 4)
    assert label_of("a_26-01-14.csv", date_order="dmy").dated is None


@pytest.mark.parametrize(
    ("name", "words", "version", "clock"),
    [
        ("sales_S012_2026-01-14_001.csv", "sales S012 001", 0, ""),
        ("sales_2019_20260114.csv", "sales 2019", 0, ""),
        ("acct_2026-01-14_20110105.csv", "acct 20110105", 0, ""),
        ("sales_03-04-2026.csv", "sales", 0, ""),
        ("sales_20260114T103005Z.csv", "sales", 0, "103005"),
        ("sales_2026-01-14_10-30.csv", "sales", 0, "103000"),
        ("sales_20260114_1030.csv", "sales 1030", 0, "103000"),
        ("dt=2026-01-14/hour=7/sales.csv", "sales", 0, "070000"),
        ("Budget_2027_v2 (1).xlsx", "Budget", 2, ""),
        ("plan_rev3.csv", "plan", 3, ""),
        ("plan (1).csv", "plan", 1, ""),
        ("plan - Copy.csv", "plan", 1, ""),
        ("ventes_2026-02_corrigé.csv", "ventes", 1, ""),
        ("statement_20260114_9f3a07bc.csv", "statement", 0, ""),
        ("x_123e4567-e89b-12d3-a456-426614174000.csv", "x", 0, ""),
        ("x_DE89370400440532013000.csv", "x DE89370400440532013000", 0, ""),
    ],
)
def test_the_rest_of_a_name(name, words, version, clock):
    label = label_of(name)
    assert (" ".join(label.words), label.version, label.clock) == (words, version, clock)


def test_a_member_has_its_archives_label_too():
    label = label_of("v/Sales Area=North%20East/york_2026-01-14_v2.zip", "till=4/orders.csv")
    assert (label.dated, label.version, label.words) == (date(2026, 1, 14), 2, ("york", "orders"))
    assert label.folders == {"sales_area": "North East", "till": "4"}


@pytest.mark.parametrize(
    ("titles", "expected", "meaning"),
    [
        ("As of 14/01/2026", "2026-01-14 day", "as_of"),
        ("Stichtag:\t03.04.2026", "2026-04-03 day", "as_of"),
        ("Stock au 14 janvier 2026\nÉdité le 15/01/2026", "2026-01-14 day", "as_of"),
        ("Printed 15/01/2026, as at 02/01/2026", "2026-01-02 day", "as_of"),
        ("Year 2026\nAs of 14-Jan-2026", "2026-01-14 day", "as_of"),
        ("Budget 2027\nStand: 20.11.2026", "2027-01-01 year", "period"),
        ("Period: March 2026", "2026-03-01 month", "period"),
        ("Export 01/01/2026 to 31/01/2026", "2026-01-31 day", "period"),
        ("From:\t2026-01-01\nTo:\t2026-01-31", "2026-01-31 day", "period"),
        ("Relevé du 1er au 31 janvier 2026", "2026-01-31 day", "period"),
        ("Umsätze 01.01. - 31.01.2026", "2026-01-31 day", "period"),
        ("Week ending 2026-01-18", "2026-01-18 day", "period"),
        ("Tilanne 14.01.2026", "2026-01-14 day", "unknown"),
        ("As of 03/04/2026", None, "unknown"),
        ("Run date: 2026-01-15\nGedruckt am 15.01.2026\ngeneratedAt: 2026-01-15T10:00:00Z", None, None),
        ("Balance as of 14/01/2026\t1,204.50", None, None),
        ("© 2026 Acme\nStore 2019\nDepot: 2020", None, None),
    ],
)
def test_the_date_of_a_title(titles, expected, meaning):
    label = label_of("x.csv", titles=titles.split("\n"))
    assert (dated(label), label.title_date) == (expected, meaning)


@pytest.mark.parametrize(
    ("title", "day", "meaning"),
    [
        ("As of 2026-04-02", 2, "as_of"),
        ("As of 03/04/2026", 3, "as_of"),
        ("Tilanne 2026-04-02", 3, "unknown"),
        ("Sales 2026", 3, None),
        ("Period: April 2026", 3, None),
    ],
)
def test_a_title_against_the_path(title, day, meaning):
    label = label_of("x_2026-04-03.csv", titles=[title])
    assert (label.dated, label.title_date) == (date(2026, 4, day), meaning)


def test_keys_in_titles():
    titles = ["Account:\t40117733", "Cost Centre: 2019   Page: 1", "Filiale\tYork", "Balance: 1,204.50 EUR"]
    titles += ["Time: 10:32", "Period: March 2026", "Year: 2026", "Note: a", "Note: b", "Sales report"]
    assert label_of("x.csv", titles=titles).titles == {"account": "40117733", "cost_centre": "2019", "filiale": "York"}


def test_a_label_is_bounded():
    label = label_of("_".join(["w" * 200] * 40), titles=[f"key{n}: {'v' * 200}" for n in range(50)])
    assert len(repr(label)) < 4000


def test_each_table_has_the_titles_of_its_sheet_and_no_rows_of_another():
    text = "Account:,40117733\nAs of 03/04/2026\n\nTrades\nday,symbol,units\n"
    text += "".join(f"{n}/05/2026,AB,{n}\n" for n in range(13, 20))
    text += "\nFees\nkind,fee\nwire,1.50\ncard,2.50\npost,3.50\n"
    parts = scanned(text).parts
    shapes = [reshape(part, Settings(), "x.csv", parts) for part in parts]
    assert [(shape.label.dated, shape.label.titles) for shape in shapes] == [
        (date(2026, 4, 3), {"account": "40117733"})
    ] * 2


STOCK = "Depot:,0042\n\nsku,qty\nK1,4\nK2,5\n"


def test_columns_from_the_path_and_the_title(read):
    columns = [
        {"name": "day", "from_path": r"\d{8}", "type": "date"},
        {"name": "depot", "from_title": r"Depot: (\d+)"},
    ]
    frame = read(STOCK, "store=8/stock_20260114.csv", columns=columns).frame
    assert frame.row(0, named=True) == {"sku": "K1", "qty": 4, "day": date(2026, 1, 14), "depot": "0042"}


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ({"name": "a", "from_path": "north"}, "does not match the from_path of column 'a'"),
        ({"name": "a", "from_title": "qty"}, "No title line matches the from_title of column 'a'"),
        ({"name": "sku", "from_path": "file"}, "has a column 'sku'"),
    ],
)
def test_a_column_that_the_path_or_title_cannot_give(read, column, message):
    with pytest.raises(dropload.Held, match=message):
        read(STOCK, columns=[column])


def test_from_path_takes_a_name(read):
    with pytest.raises(dropload.UsageError, match="takes a name"):
        read(STOCK, columns=[{"position": 1, "from_path": "x"}])
