"""`inspect`, `load` and the clean copy come from one pipeline, which reads a file at most twice."""

import gzip
import io
import json
import tarfile

import polars as pl
import pytest

from dropload import limits
from dropload.storage import folder
from support.site import orders
from support.workbooks import zipped

UPSERT = '[feeds.orders]\nreplace_by = ["id"]\n'
SNAPSHOT = '[feeds.orders]\nmode = "snapshot"\n'
NEWER = ("orders_2027-01-05.csv", orders([2, 3], qty=lambda n: 1))


def ledger_and_tables(site):
    return [site.sql(f"SELECT * FROM {table}") for table in ("dropload_loads", "dropload_feeds", *site.tables())]


@pytest.mark.parametrize(
    ("settings", "path", "content", "status", "rows"),
    [
        ("", "orders_2027-01-06.csv", orders([7, 8]), "ready", 2),
        ("", "orders_2027-01-05 (1).csv", NEWER[1], "duplicate", None),
        ("", "orders_2027-01-06.csv", NEWER[1] + "4,x,1\n", "held", 0),
        ("", NEWER[0], orders([9]), "held", 0),
        ("", "orders_2027-01-06.csv.part", orders([7]), "ignored", 0),
        ("", "orders_2027-01-06.csv", "", "ignored", 0),
        (SNAPSHOT, "orders_2027-01-04.csv", orders([1]), "ignored", None),
        (UPSERT, "orders_2027-01-04.csv", orders([1, 2, 3, 4]), "ready", 2),
        ("", "orders.zip", zipped({"orders_1.csv": orders([7, 8]), "orders_2.csv": orders([7, 8, 9])}), "held", 0),
        (
            UPSERT,
            "orders.zip",
            zipped({"orders_2027-01-09.csv": orders([7, 8]), "orders_2027-01-01.csv": orders([1, 2, 7], qty=int)}),
            "ready",
            3,
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_inspect_says_what_load_does(site, settings, path, content, status, rows):
    site.configure(settings)
    site.drop(*NEWER)
    file, before = site.put(path, content), ledger_and_tables(site)
    profile = json.loads(site.cli("inspect", file, "--json").stdout)
    assert (profile["status"], ledger_and_tables(site)) == (status, before)
    (outcome,) = site.load(file)
    assert outcome.status == {"ready": "loaded"}.get(status, status)
    if rows is not None:
        assert sum(table["rows"]["loaded"] for table in (profile, *profile["more_tables"])) == rows
        assert outcome.rows_loaded == rows


def test_inspect_holds_a_late_file_for_a_table_with_no_load_id(site):
    site.sql("CREATE TABLE orders (id int, name nvarchar(20), qty int)")
    site.configure(UPSERT)
    site.drop(*NEWER)
    result = site.cli("inspect", site.put("orders_0.csv", orders([2]), age=9))
    assert (result.exit_code, "A newer file is loaded" in result.stdout) == (1, True)


@pytest.mark.parametrize(
    ("settings", "ids", "status"),
    [
        ("", [1, 7, 8], "held"),
        ("", [7, 7, 8], "held"),
        ("", [7, 8], "ready"),
        (UPSERT, [1, 7], "ready"),
        (SNAPSHOT, [1], "ready"),
    ],
    ids=["taken", "twice", "new", "an upsert", "a snapshot"],
)
def test_inspect_foresees_a_unique_key(site, settings, ids, status):
    site.sql("CREATE TABLE orders (id int PRIMARY KEY, name nvarchar(20), qty int)")
    site.configure(settings)
    site.drop("orders_1.csv", orders([1, 2]))
    file = site.put("orders_2.csv", orders(ids, qty=lambda n: 0))
    assert json.loads(site.cli("inspect", file, "--json").stdout)["status"] == status
    assert site.load(file)[0].status == {"ready": "loaded"}.get(status, status)


def test_the_clean_copy_has_only_the_rows_that_loaded(site):
    site.configure(UPSERT + 'keep_clean = "parquet"')
    site.drop(*NEWER)
    site.drop("orders_2027-01-04.csv", orders([1, 2, 3, 4]))
    assert pl.read_parquet(site.folder / "dropload-clean/orders_2027-01-04.csv.parquet")["id"].to_list() == [1, 4]


def tarred(members):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w:gz", compresslevel=0) as archive:
        for name, data in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data.encode()))
    return out.getvalue()


def big(start, header="id,name,qty"):
    return orders(range(start, start + 60_000), header)


@pytest.mark.parametrize(
    ("settings", "content"),
    [
        ("", lambda: big(200_000)),
        (UPSERT + 'keep_clean = "csv"\nfooter_lines = 1', lambda: big(150_000) + "The end\n"),
        (SNAPSHOT + "skip_lines = 1", lambda: "Title\n" + big(110_000)),
        ("", lambda: big(200_000) + "\nParts\n" + big(0, "part,label,weight") + "\nBins\n" + big(0, "bin,place,size")),
        ("", lambda: gzip.compress(big(200_000).encode(), compresslevel=0)),
        ("", lambda: tarred({f"orders_{n}.csv": big(n * 200_000) for n in (1, 2, 3)})),
    ],
    ids=["the same size", "every setting", "a snapshot", "three tables", "gz", "tgz"],
)
def test_a_load_reads_its_file_at_most_twice(local, monkeypatch, settings, content):
    local.drop("orders_1.csv", big(100_000))
    local.configure(settings)
    for name, size in {"KEPT_BYTES": 1000, "BLOCK_BYTES": 50_000, "SAMPLE_BYTES": 20_000}.items():
        monkeypatch.setattr(limits, name, size)
    read = []

    def readinto(self, buffer, readinto=folder._OneVersion.readinto):
        read.append(readinto(self, buffer))
        return read[-1]

    monkeypatch.setattr(folder._OneVersion, "readinto", readinto)
    file = local.put("orders_2027-01-14.csv", content())  # with no date, it is read once more for its copy
    assert local.load(file)[0].status == "loaded"
    assert file.stat().st_size <= sum(read) < 2.1 * file.stat().st_size


def test_a_feed_remembers_its_recipe(site):
    site.drop("staff_1.csv", "Staff list\nname;city\nAda;Leeds\nBo;York\nCy;Hull\n")
    site.drop("staff_2.csv", "Staff, all sites;March\nname;city\nDee, Jo;Bath, Avon\n")
    assert site.values("staff", "name") == ["Ada", "Bo", "Cy", "Dee, Jo"]
