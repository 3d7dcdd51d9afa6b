"""The entry that `inspect` offers takes its file, and changes nothing."""

import pytest

from dropload.feeds import Feeds, matches
from dropload.names import default_feed
from dropload.operations.globs import glob_for
from support.site import orders


@pytest.mark.parametrize(
    ("path", "glob", "other_feeds_file"),
    [
        ("3pl/stock_2027-01-02.csv", "3pl/stock_*.csv", "hpl/stock_1.csv"),
        ("store_12/sales_0102.csv.bz2", "store_12/sales_*.csv.bz2", "store_13/sales_0102.csv.bz2"),
        ("b2b/2027/01/b2b_7.csv", "b2b/20??/??/b2b_*.csv", "b2b/east/uk/b2b_7.csv"),
        ("pos/store=88/dt=2027-01-02/1.csv", "pos/store=*/dt=*/*.csv", "pos/returns/x/1.csv"),
        ("3pl_20270102T0930.csv", "3pl_*T*.csv", "hpl_1T1.csv"),
        ("2027-01-02.csv", "????-??-??.csv", "orders.csv"),
    ],
)
def test_only_dates_and_serials_vary(path, glob, other_feeds_file):
    assert glob_for(path, default_feed(path)) == glob
    assert (matches(glob, path), matches(glob, other_feeds_file)) == (True, False)


def test_a_key_folder_that_names_its_feed_stays():
    assert glob_for("pos/store=88/a.csv", "pos_store_88") == "pos/store=88/a.csv"


def paste(site, file):
    entry = site.cli("inspect", file).stdout.split("feeds.toml\n")[1].rsplit("\n\n", 1)[0]
    site.configure(entry)
    return Feeds.parse(entry.encode())


def test_a_folders_feed_keeps_its_table_and_takes_no_other_folder(local):
    local.drop("3pl/stock_1.csv", orders([1, 2]))
    feeds = paste(local, local.put("3pl/stock_2.csv", orders([3, 4])))
    assert (feeds.matching("3pl/stock_3.csv"), feeds.matching("4pl/stock_3.csv")) == ("3pl", None)
    local.load()
    assert local.values("3pl", "id") == [1, 2, 3, 4]


@pytest.mark.parametrize("path", ["3pl/stock_1.csv", "3pl/2027/01/stock_1.csv", "stock_1.csv"])
def test_an_entry_from_before_the_first_load_takes_the_file_when_its_folder_loads(local, path):
    (feed,) = paste(local, local.put(path, orders([1, 2]))).feeds
    local.put("other/stock_1.csv", orders([3]))
    assert {outcome.path: outcome.feed for outcome in local.load()} == {path: feed, "other/stock_1.csv": "other"}


def test_a_table_that_is_set_stays(local):
    local.configure("[feeds.3pl]\ntable = 'stock'")
    local.drop("3pl/stock_1.csv", orders([1, 2]))
    assert paste(local, local.landing / "3pl/stock_1.csv").table_of("3pl") == "stock"


def test_a_loaded_files_entry_has_the_tables_names_and_not_the_files(local):
    local.drop("3pl/stock_1.csv", orders([1, 2]))
    local.drop("3pl/stock_2.csv", orders([3, 4], "id,name,quantity"))
    paste(local, local.landing / "3pl/stock_2.csv")
    local.drop("3pl/stock_3.csv", orders([5], "id,name,quantity"))
    assert local.values("3pl", "qty") == [3, 6, 9, 12, 15]


def test_periods_go_on_becoming_rows(local):
    local.drop("plan/plan_2027.csv", "Account,Jan,Feb,Mar\nRent,1,2,3\nFuel,4,5,7\n")
    feeds = paste(local, local.landing / "plan/plan_2027.csv")
    assert [pin.name for pin in feeds.settings("plan").columns] == ["account"]


def test_a_header_that_comes_twice_is_pinned_by_position(local):
    paste(local, local.put("x.csv", "id,Amount,Amount\n1,2.5,3.5\n2,4.5,6.5\n"))
    assert [outcome.status for outcome in local.load()] == ["loaded"]
