"""The checks that a user declares, in loads."""

import json

from support.site import orders
from support.workbooks import xlsx, zipped

UNIQUE_ID = "[[feeds.orders.columns]]\nname = 'id'\nunique = true\n"
QTY_FROM_0 = "[[feeds.orders.columns]]\nheader = 'qty'\nmin = 0\n"


def one_negative(n):
    return -1 if n % 10 == 2 else n * 3


def test_load_and_inspect_reject_the_same_row(site):
    site.configure(QTY_FROM_0)
    file = site.put("orders/a.csv", orders([1, 2, 3], qty=one_negative))
    assert json.loads(site.cli("inspect", file, "--feed", "orders", "--json").stdout)["rows"]["rejected"] == 1
    site.load()
    assert site.values("orders", "id") == [1, 3]
    assert "below the minimum, 0" in site.rejects("orders/a.csv")[0]["reason"]


def test_a_check_follows_its_column_when_the_header_changes(site):
    site.configure(QTY_FROM_0)
    site.drop("orders/a_1.csv", orders([3, 4, 5]))
    site.drop("orders/a_2.csv", orders([11, 12, 13], "id,name,quantity", one_negative))
    assert site.values("orders", "qty") == [9, 12, 15, 33, 39]


def test_figures_that_a_table_keeps_as_text_are_compared_as_figures(site):
    site.sql("CREATE TABLE orders (id int, name nvarchar(50), qty nvarchar(50))")
    site.configure("[[feeds.orders.columns]]\nname = 'qty'\nmax = 10\n")
    site.drop("orders/a.csv", orders([1, 3, 40]))
    assert site.values("orders", "qty") == ["3", "9"]


def test_only_a_person_accepts_a_file_that_is_not_unique(site):
    site.configure(UNIQUE_ID)
    outcome = site.drop("orders/a.csv", orders([1, 2, 1]))
    assert (outcome.status, "'1' is on lines 2 and 4" in outcome.message) == ("held", True)
    assert site.cli("settle", "--recommended").exit_code == 1
    assert site.tables() == []
    assert site.cli("settle", "--answer", 2).exit_code == 0
    assert site.values("orders", "id") == [1, 1, 2]
    assert "accepted, although" in " ".join(site.profile("orders/a.csv")["evidence"])
    assert site.cli("rebuild", "orders", "--yes").exit_code == 0
    assert site.values("orders", "id") == [1, 1, 2]
    assert site.drop("orders/b.csv", orders([7, 7])).status == "held"


def test_a_later_delivery_may_have_a_unique_value_again(site):
    site.configure("[feeds.orders]\nmode = 'upsert'\nkey = ['id']\n" + UNIQUE_ID)
    site.drop("orders/a_2027-01-01.csv", orders([1, 2]))
    assert site.drop("orders/a_2027-01-02.csv", orders([2, 3], qty=lambda n: 7)).status == "loaded"
    assert site.rows("orders", "id qty") == [(1, 3), (2, 7), (3, 7)]


def test_a_short_file_stops_only_itself_and_can_be_accepted(site):
    site.configure("[feeds.orders]\nmin_rows = 3\nchecks = false")
    assert site.drop("orders/a_1.csv", orders([1, 2])).status == "held"
    assert site.drop("orders/a_2.csv", orders([3, 4, 5])).status == "loaded"
    site.cli("settle", "--answer", 2)
    assert site.values("orders", "id") == [1, 2, 3, 4, 5]


def test_members_of_one_table_are_judged_together(site):
    site.configure("[feeds.orders]\nmin_rows = 4\n" + UNIQUE_ID)
    members = {"leeds.csv": orders([1, 2]), "york.csv": orders([3, 4])}
    assert site.drop("orders/a_1.zip", zipped(members)).status == "loaded"
    outcome = site.drop("orders/a_2.zip", zipped({"leeds.csv": orders([5, 6]), "york.csv": orders([7, 5])}))
    assert "lines 2 of 'leeds.csv' and 3 of 'york.csv'" in outcome.message
    assert site.values("orders", "id") == [1, 2, 3, 4]


def test_a_table_that_the_file_lacks_has_too_few_rows(site):
    site.configure("[feeds.book]\nmin_rows = 2")
    sales, depots = [("id", "qty"), (1, 5), (2, 6)], [("depot", "docks", "town"), ("D1", 4, "Leeds")]
    assert site.drop("book/a_1.xlsx", xlsx(Sales=sales, Depots=depots)).status == "loaded"
    outcome = site.drop("book/a_2.xlsx", xlsx(Depots=[depots[0], ("D2", 7, "York")]))
    assert (outcome.status, "lacks the table of feed book" in outcome.message) == ("held", True)


def test_a_folders_column_is_checked(site):
    site.configure("[[feeds.orders.columns]]\nname = 'store'\nallowed = [1, 2]")
    assert site.drop("orders/store=1/a.csv", orders([1, 2])).status == "loaded"
    assert "not among the allowed values" in site.drop("orders/store=3/a.csv", orders([3, 4])).message
