"""What earlier releases stored still opens, and still means the same."""

import io
import json
import os
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from dropload.ledger import migration
from dropload.ledger.schema import FORMAT_VERSION
from support.books import bookings, csv, day, listed, people
from support.site import ROOT, orders, spawn
from support.workbooks import xlsx

RELEASES = Path(__file__).with_name("releases")
RELEASE_1 = "d342c08"
LEDGER = (
    "SELECT id, feed, table_name, status, path, sha256, rows_live, message, profile FROM dropload_loads ORDER BY id"
)
SETTINGS = """
[feeds.stock]
mode = "snapshot"
[feeds.prices]
replace_by = ["id"]
"""
WITH_A_SMALL_TABLE = orders(range(40)) + "\nFees\nfee,day,amount\nF1,2027-01-13,2.50\nF2,2027-01-14,3.50\n"


@pytest.mark.parametrize("version", [1])
def test_a_stored_ledger_of_each_format(local, version):
    with closing(sqlite3.connect(local.database.file)) as connection:
        connection.executescript((RELEASES / f"format_{version}.sql").read_text())
    assert [file["path"] for file in json.loads(local.cli("status", "--json").stdout)["files"]] == ["scan.csv"]
    assert local.cli("report").exit_code == 0

    same_rows = "id;item;qty;price;day;paid\n1;Hinge;4;2,5;2027-01-25;TRUE\n2;Latch;7;6,2;2027-01-26;FALSE\n"
    assert local.drop("orders_2.csv", same_rows).status == "duplicate"
    local.drop("orders_3.csv", "id,item,units,price,day,paid\n4,Bolt,1,0.30,01/02/2027,true\n")
    local.cli("undo", 2, "--yes")
    assert local.rows("orders", "id qty day")[2:] == [(3, 8, "2027-01-27"), (4, 1, "2027-02-01")]


@pytest.fixture(scope="session")
def release_1(tmp_path_factory):
    """The package as release 1.0.0 had it, out of the repository's history."""
    archive = subprocess.run(["git", "-C", ROOT, "archive", RELEASE_1, "shared"], capture_output=True)
    if archive.returncode:
        pytest.skip("needs the repository's history")
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return folder / "shared"


@pytest.fixture
def old(site, release_1):
    """Runs a command of release 1.0.0 on the site."""

    def command(*arguments):
        process = spawn(*arguments, "--db", site.url, env=os.environ | {"PYTHONPATH": str(release_1)})
        output, errors = process.communicate()
        return output + errors

    return command


@pytest.fixture
def old_site(site, old):
    site.configure(SETTINGS)
    first = {
        "orders_1.csv": orders(range(10)),
        "orders_2.csv": orders(range(10, 20)) + "20,too,many,fields\n",
        "orders_3.csv": orders(range(10)),
        "stock_2027-01-13.csv": orders([1, 2]),
        "stock_2027-01-14.csv": orders([2, 3]),
        "prices_1.csv": orders([1, 2]),
        "prices_2.csv": orders([2, 3], qty=lambda n: 0),
        "visits_1.csv": "id,day\n1,25/04/2027\n",
        "births.csv": "id,day\n1,03/04/2027\n",
        "broker/a_1.csv": WITH_A_SMALL_TABLE,
    }
    for path, content in first.items():
        site.put(path, content)
    old("load", site.landing)
    site.put("orders_1.csv", orders(range(9)))
    old("load", site.landing)
    assert site.sql("SELECT version FROM dropload_format") == [(1,)]
    return site


def everything(site):
    files = {
        path: path.read_bytes() for path in site.profiles.rglob("*") if path.is_file() and "births" not in path.name
    }
    tables = {table: site.rows(table, " ".join(site.columns(table))) for table in site.tables()}
    return (
        [row for row in site.sql(LEDGER) if row[1] != "births"],
        tables,
        files,
        (site.folder / "feeds.toml").read_text(),
    )


def load_id(site, path):
    return site.sql(f"SELECT MAX(id) FROM dropload_loads WHERE path LIKE '{path}'")[0][0]


def test_a_site_of_release_1_keeps_everything_and_a_replay_loads_nothing(old_site):
    before, held = everything(old_site), load_id(old_site, "births.csv")
    for file in old_site.landing.rglob("*_*.csv"):
        file.chmod(0o640)  # a new version of the same bytes, as after a restore
    outcomes = old_site.load()
    assert old_site.sql("SELECT version FROM dropload_format") == [(FORMAT_VERSION,)]
    assert [outcome.path for outcome in outcomes if outcome.status not in ("duplicate", "ignored")] == ["births.csv"]
    assert everything(old_site) == before

    (old_site.landing / "births.csv").unlink()
    old_site.configure(SETTINGS + '[feeds.births]\ndate_order = "mdy"')
    old_site.load(*old_site.profiles.glob("*.held"))
    assert old_site.rows("births", "day _load_id") == [("2027-03-04", held)]


def test_a_site_of_release_1_can_undo_its_last_loads(old_site):
    for path in ("orders_1.csv", "stock_2027-01-14.csv", "prices_2.csv"):
        assert "restores" in old_site.cli("undo", load_id(old_site, path), "--yes").stdout
    assert old_site.values("orders", "id") == list(range(20))
    assert (old_site.values("stock", "id"), old_site.rows("prices", "id qty")) == ([1, 2], [(1, 3), (2, 6)])


def test_a_site_of_release_1_knows_its_duplicates_and_what_its_feeds_learnt(old_site):
    assert old_site.drop("orders_4.csv", orders(range(9))).status == "duplicate"
    assert old_site.drop("broker/a_2.csv", WITH_A_SMALL_TABLE).status == "duplicate"
    old_site.drop("visits_2.csv", "id,day\n2,03/04/2027\n")
    assert old_site.values("visits", "day") == ["2027-04-03", "2027-04-25"]
    old_site.drop("broker/a_3.csv", "Fees\nfee,day,amount\nF3,2027-01-15,1.50\nF4,2027-01-15,1.00\n\n" + orders([50]))
    assert (len(old_site.values("broker", "id")), old_site.values("broker_fees", "fee")) == (41, ["F3", "F4"])


def test_looking_at_a_site_of_release_1_leaves_it_to_that_release(old_site, old):
    file = old_site.put("orders_5.csv", orders([77]))
    assert "births.csv" in old_site.cli("status").stdout
    assert "Would load 1 row" in old_site.cli("inspect", file).stdout
    assert "1 loaded" in old("load", file)
    old_site.load()
    assert "newer release" in old("load", file)


def test_workers_that_start_at_once_migrate_once(old_site):
    files = [old_site.put(f"orders_{n}.csv", orders([n])) for n in range(100, 106)]
    workers = [spawn("load", file, "--db", old_site.url) for file in files]
    results = [worker.communicate() for worker in workers]
    assert [worker.returncode for worker in workers] == [0] * len(files), results
    assert old_site.values("orders", "id")[-7:] == [19, *range(100, 106)]


def test_a_migration_that_stops_halfway_leaves_format_1(old_site, old, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(migration, "_latest_dialect", lambda *_: sys.exit())
        old_site.load()
    assert "delivery_id" not in old_site.columns("dropload_loads")
    assert "1 loaded" in old("load", old_site.put("orders_5.csv", orders([77])))


@pytest.mark.parametrize("kind", ["window", "snapshot"])
def test_a_feed_of_release_1_loses_no_row_until_a_person_has_answered(site, old, kind):
    files = {
        "window": [csv(bookings(range(10))), csv(bookings(range(7, 17))), csv(bookings(range(14, 24)))],
        "snapshot": [listed(people(range(20))), listed(people(range(1, 21))), listed(people(range(2, 22)))],
    }[kind]
    for number in (0, 1):  # that release adds the second window, and holds the second list
        site.put(f"acme/data_{day(9 + 7 * number)}.csv", files[number])
    old("load", site.landing)
    before = site.sql("SELECT COUNT(*) FROM acme")
    assert site.drop(f"acme/data_{day(23)}.csv", files[2]).setting == "mode"
    assert site.sql("SELECT COUNT(*) FROM acme") == before
    site.cli("settle", "--recommended")
    assert site.sql("SELECT COUNT(*) FROM acme") == [({"window": 96, "snapshot": 20}[kind],)]


def test_rows_that_release_1_loaded_with_no_load_id_do_not_double(site, old):
    site.sql("CREATE TABLE orders (id int, name nvarchar(20), qty int)")
    site.put("orders_1.csv", orders(range(10)))
    old("load", site.landing)
    site.sql("ALTER TABLE orders ADD _load_id bigint")
    site.load(force=True)
    assert site.drop("orders_2.csv", orders(reversed(range(10)))).status == "duplicate"
    assert site.drop("orders_1.csv", orders(range(10), qty=lambda n: n * 3 or 1)).status == "held"
    assert "_load_id" in site.cli("undo", 1, "--yes").stderr
    assert site.values("orders", "id") == list(range(10))


def test_rows_that_release_1_loaded_from_one_sheet_get_its_name(site, old):
    header = ("id", "name", "qty")
    site.put("shop/day_1.xlsx", xlsx(Leeds=[header, (1, "Bolt", 4)]))
    old("load", site.landing)
    site.drop("shop/day_2.xlsx", xlsx(Leeds=[header, (2, "Nut", 5)], York=[header, (3, "Pin", 6)]))
    assert site.rows("shop", "id _sheet") == [(1, "Leeds"), (2, "Leeds"), (3, "York")]
