import json
import random
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest
import sqlalchemy as sa

from dropload import limits
from dropload.errors import Transient
from dropload.operations import retry
from dropload.operations.retry import WAITS
from dropload.storage.folder import Folder
from support.site import orders, spawn

CRASH = Path(__file__).parents[1] / "support" / "crash.py"


def assert_agrees_with_the_ledger(site, path, rows):
    profile = site.profile(path)
    ledger = site.sql(f"SELECT status, rows_loaded FROM dropload_loads WHERE id = {profile['load_id']}")
    assert ledger == [(profile["status"], profile["rows"]["loaded"])] == [("loaded", rows)]


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_kill_9_at_seeded_points(site):
    """Each round corrects the file, and adds a column, so that there are rows and a table to damage."""

    def version(number):
        extras = "".join(f",x{n}" for n in range(number))
        return (
            orders(range(2000 + number), f"id,name,qty{extras}", lambda n: f"{n}{',1' * number}")
            + f"0,too,many,fields{extras}\n"
        )

    def run(fatal):
        return subprocess.run(
            [sys.executable, CRASH, str(fatal), "load", site.landing, "--db", site.url], capture_output=True, text=True
        )

    for number in range(3):
        site.put("orders.csv", version(number))
        steps = int(run(0).stderr.split()[-1])
    points = [*random.Random(2027).sample(range(1, steps - 6), 5), *range(steps - 6, steps + 1)]
    for number, fatal in enumerate(points, 3):
        site.put("orders.csv", version(number))
        assert run(fatal).returncode == -9
        assert site.values("orders", "id") in (list(range(2000 + number - 1)), list(range(2000 + number)))
        site.load()
        assert site.values("orders", "id") == list(range(2000 + number))
        assert_agrees_with_the_ledger(site, "orders.csv", 2000 + number)
        assert [reject["line"] for reject in site.rejects("orders.csv")] == [2002 + number]


def test_eight_processes_and_a_table_that_does_not_exist_yet(site):
    files = [site.put(f"orders_{n}.csv", orders(range(n * 500, n * 500 + 500))) for n in range(4)]
    files.append(site.put("orders_9.csv", files[0].read_bytes()))
    workers = [spawn("load", *random.Random(n).sample(files, len(files)), "--db", site.url, "--json") for n in range(8)]
    results = [worker.communicate() for worker in workers]
    assert [worker.returncode for worker in workers] == [0] * 8, results
    statuses = [json.loads(line)["status"] for output, _ in results for line in output.splitlines()]
    # Where the copy comes first, the original still takes its rows over.
    assert (statuses.count("loaded"), statuses.count("duplicate")) in [(4, 36), (5, 35)]
    assert site.values("orders", "id") == list(range(2000))


def dropped_connection(site):
    if site.is_sqlite:
        error = sqlite3.OperationalError("database is locked")
        error.sqlite_errorcode = sqlite3.SQLITE_BUSY
        return error
    return site.database.backend.engine.dialect.loaded_dbapi.OperationalError("08S01", "Communication link failure")


@pytest.mark.parametrize("committed", [True, False], ids=["the reply is lost", "the commit is lost"])
def test_a_fault_at_the_commit(site, monkeypatch, committed):
    site.drop("first.csv", orders([1]))
    commit, faults = sa.Connection.commit, [dropped_connection(site)]

    def faulty_commit(connection):
        if committed or not faults:
            commit(connection)
        if faults:
            connection.invalidate()
            raise faults.pop()

    monkeypatch.setattr(sa.Connection, "commit", faulty_commit)
    outcome = site.drop("orders.csv", orders(range(100)))
    assert (faults, outcome.status, outcome.rows_loaded, site.values("orders", "id")) == (
        [],
        "loaded",
        100,
        list(range(100)),
    )
    assert_agrees_with_the_ledger(site, "orders.csv", 100)


def test_a_connection_that_drops_between_batches(site, monkeypatch):
    monkeypatch.setattr(limits, "BLOCK_BYTES", 4000)
    backend, calls = type(site.database.backend), []

    def insert(self, connection, *rest, insert=backend.insert):
        calls.append(rest)
        if len(calls) == 3:
            connection.invalidate()
            raise dropped_connection(site)
        insert(self, connection, *rest)

    monkeypatch.setattr(backend, "insert", insert)
    assert site.drop("orders.csv", orders(range(1000))).status == "loaded"
    assert site.values("orders", "id") == list(range(1000))


def test_readers_never_see_part_of_a_file(site, monkeypatch):
    site.drop("orders_1.csv", orders(range(10)))
    monkeypatch.setattr(limits, "BLOCK_BYTES", 4000)
    backend, seen = type(site.database.backend), set()

    def insert(self, *rest, insert=backend.insert):
        insert(self, *rest)
        if site.is_sqlite or "Babelfish" in site.sql("SELECT @@VERSION")[0][0]:  # SQL Server may make the reader wait
            seen.update(site.sql("SELECT COUNT(*) FROM orders"))

    monkeypatch.setattr(backend, "insert", insert)
    assert site.drop("orders_2.csv", orders(range(10, 1000))).status == "loaded"
    assert seen <= {(10,)}


def test_a_file_that_changes_between_the_passes_is_read_again(site, monkeypatch, after_first_pass):
    monkeypatch.setattr(limits, "KEPT_BYTES", 10)
    after_first_pass(lambda: site.put("orders.csv", orders(range(50, 70))))
    site.drop("orders.csv", orders(range(10)))
    assert site.values("orders", "id") == list(range(50, 70))


def test_a_slow_worker_does_not_bring_back_the_version_that_it_read(site, after_first_pass):
    site.configure('[feeds.orders]\non_overwrite = "replace"')
    after_first_pass(lambda: site.drop("orders.csv", orders(range(50, 70))))
    assert site.drop("orders.csv", orders(range(10))).status == "duplicate"
    assert site.values("orders", "id") == list(range(50, 70))


def test_a_lasting_fault_fails_the_file_and_faults_in_the_data_are_not_retried(local, monkeypatch):
    opened = []

    def open_file(self, file, open_file=Folder.open):
        opened.append(file.path)
        if file.path == "a.csv":
            raise Transient("Storage did not answer.")
        return open_file(self, file)

    local.put("a.csv", orders([1]))
    local.put("b.csv", "%PDF-1.7")
    with monkeypatch.context() as patch:
        patch.setattr(Folder, "open", open_file)
        assert [outcome.status for outcome in local.load()] == ["failed", "held"]
    assert (opened.count("a.csv"), opened.count("b.csv")) == (len(retry.WAITS) + 1, 1)
    assert "Storage did not answer" in local.cli("status").stdout
    assert local.load()[0].status == "loaded"
    assert "Storage did not answer" not in local.cli("status").stdout


def test_the_back_off_outlasts_a_serverless_database_waking():
    assert sum(WAITS) >= 120


def test_a_ledger_from_a_newer_release_is_left_alone(site):
    site.drop("orders.csv", orders([1]))
    site.sql("UPDATE dropload_format SET version = version + 1")
    result = site.cli("load", site.landing)
    assert (result.exit_code, "newer release" in result.stderr) == (1, True)
