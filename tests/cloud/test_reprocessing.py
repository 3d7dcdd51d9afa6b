import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from dropload.operations import reprocessing
from support.site import ROOT, cli, orders

PATHS = ["acme/a.csv", "acme/b.txt", "acme/2027/01/c.csv", "acme2/d.csv", "e.csv"]
TODAY = datetime.now(UTC).date()


@pytest.fixture
def landed(app, storage):
    for number, path in enumerate(PATHS):
        storage.put(path, orders([number]))


@pytest.mark.parametrize(
    ("message", "loaded"),
    [
        ("acme/a.csv", ["acme/a.csv"]),
        ({"path": "acme/a.csv"}, ["acme/a.csv"]),
        ({"path": "acme"}, PATHS[:3]),
        ({"path": "acme/", "recursive": False}, PATHS[:2]),
        ({"path": "", "glob": "*.TXT"}, ["acme/b.txt"]),
        ({"path": "acme", "glob": "2027/**"}, ["acme/2027/01/c.csv"]),
        ({"path": "", "since": str(TODAY), "until": str(TODAY + timedelta(1))}, PATHS),
        ({"path": "", "until": str(TODAY - timedelta(1))}, []),
        ({"path": "", "only": "held"}, []),
    ],
    ids=str,
)
def test_what_a_message_reaches(app, storage, local, landed, monkeypatch, message, loaded):
    monkeypatch.setattr(reprocessing, "PAGE", 2)
    storage.queue.send_message(message if isinstance(message, str) else json.dumps(message))
    storage.drain(app.message)
    assert (local.values("dropload_loads", "path") if local.tables() else []) == sorted(loaded)


def test_a_folder_fans_out_a_page_at_a_time(app, storage, landed, monkeypatch):
    monkeypatch.setattr(reprocessing, "PAGE", 2)
    app.message(b'{"path": "", "force": true}')
    messages = [json.loads(body) for body in storage.drain()]
    assert sorted(message["path"] for message in messages) == ["", "acme/2027/01/c.csv", "acme/a.csv"]
    assert [message["force"] for message in messages if "page" in message] == [True]


@pytest.mark.parametrize(
    ("body", "named"),
    [
        (b"{", "JSON"),
        (b"{}", "path"),
        (b'{"path": "a", "recursiv": true}', "recursiv"),
        (b'{"path": "../a"}', "leads out"),
        (b"\xff", "UTF-8"),
        (b"nowhere", "no file or folder"),
        (b"", "JSON"),
    ],
)
def test_a_malformed_message_is_logged_and_not_retried(app, storage, caplog, body, named):
    app.message(body)
    (record,) = [record for record in caplog.records if record.name == "dropload"]
    assert (record.levelname, named in json.loads(record.message)["error"], storage.drain()) == ("ERROR", True, [])


def test_replaying_never_doubles_rows_or_revives_them(app, storage, local):
    storage.put("feeds.toml", '[feeds.stock]\nmode = "snapshot"', "config")
    for path, ids in {
        "stock_2027-01-01.csv": [1],
        "stock_2027-01-02.csv": [2],
        "orders_1.csv": [3],
        "orders_2.csv": [4],
    }.items():
        storage.put(path, orders(ids))
        app.blob(path)
    local.cli("undo", 4, "--yes")
    for options in ((), ("--force",)):
        cli("reprocess", *options)
        storage.drain(app.message)
        assert (local.values("stock", "id"), local.values("orders", "id")) == ([2], [3])
    app.message(b'{"path": "orders_2.csv", "force": true}')
    assert local.values("orders", "id") == [3, 4]


def test_a_forced_replay_keeps_the_order_of_upserts_from_one_second(app, storage, local):
    storage.put("feeds.toml", '[feeds.orders]\nreplace_by = ["id"]', "config")
    files = {"orders_1.csv": orders([1, 2]), "orders_2.csv": orders([2], qty=lambda n: 0)}
    for path, content in files.items():
        storage.put(path, content)
    for path in files:
        app.blob(path)
    for path in (*files, *reversed(files)):
        app.message(json.dumps({"path": path, "force": True}).encode())
        assert local.rows("orders", "id qty") == [(1, 3), (2, 0)]


def test_dry_run(storage, local, landed):
    lines = local.cli("reprocess", "az://landing/acme", "--glob", "*.csv", "--dry-run").stdout.splitlines()
    assert (lines[:-1], lines[-1].endswith("2 files."), storage.drain()) == (
        ["acme/2027/01/c.csv", "acme/a.csv"],
        True,
        [],
    )


@pytest.mark.slow
def test_two_thousand_files_and_three_workers_of_which_one_is_killed(app, storage, local):
    with ThreadPoolExecutor(8) as threads:
        list(
            threads.map(
                lambda n: storage.put(f"vendor{'abcd'[n % 4]}/2027/{n % 12 + 1:02}/{n % 7}/part_{n}.csv", orders([n])),
                range(2000),
            )
        )
    cli("reprocess")
    workers = [subprocess.Popen([sys.executable, ROOT / "tests/support/worker.py"]) for _ in range(3)]
    try:
        while len(local.tables()) < 1 or local.sql("SELECT COUNT(*) FROM dropload_loads")[0][0] < 200:
            assert all(worker.poll() is None for worker in workers)
            time.sleep(0.2)
        workers[0].kill()
        assert [worker.wait(timeout=1200) for worker in workers[1:]] == [0, 0]
    finally:
        for worker in workers:
            worker.kill()
    assert sorted(number for table in local.tables() for number in local.values(table, "id")) == list(range(2000))
    assert local.sql("SELECT status, COUNT(*) FROM dropload_loads GROUP BY status") == [("loaded", 2000)]
    assert sum(name.endswith(".profile.json") for name in storage.names("profiles")) == 2000
