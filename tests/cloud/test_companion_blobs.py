"""Checksums and flags under the blob trigger and the sweep."""

import hashlib
import json
from datetime import timedelta

import pytest

from dropload.ledger import now
from dropload.operations import reprocessing
from support.site import orders


@pytest.fixture
def land(app, storage):
    def land(path, content):
        storage.put(path, content)
        app.blob(path)

    return land


def checksum(ids):
    return hashlib.md5(orders(ids).encode()).hexdigest()


def sweep(app, storage):
    app.sweep()
    return [json.loads(body)["path"] for body in storage.drain(app.message)]


def held(local):
    return [path for path, status in local.rows("dropload_loads", "path status") if status == "held"]


@pytest.mark.parametrize("flag", ["acme/x.csv.done", "acme/x.done"])
def test_a_flag_releases_its_file(app, storage, local, land, flag):
    storage.put("feeds.toml", '[feeds.acme]\nwait_for = ".done"\non_overwrite = "append"', "config")
    land("acme/x.csv", orders([1]))
    sweep(app, storage)
    assert local.tables() == []
    land(flag, "")
    land("acme/x.csv", orders([2]))
    assert local.values("acme", "id") == [1]
    storage.put(flag, "")  # and its event is lost
    assert (sweep(app, storage), local.values("acme", "id")) == (["acme/x.csv"], [1, 2])


def test_a_mended_checksum_releases_its_file(local, land):
    land("acme/x.md5", checksum([9]))
    land("acme/x.csv", orders([1]))
    assert held(local) == ["acme/x.csv"]
    land("acme/x.md5", checksum([1]))
    assert (held(local), local.values("acme", "id")) == ([], [1])


def test_a_late_mismatch_raises_an_alert_and_never_loads(app, storage, local, land, caplog):
    land("acme/x.csv", orders([1]))
    land("acme/x.ctl", "rows,sum\n3,18\n")
    events = [json.loads(record.message) for record in caplog.records if record.name == "dropload"]
    assert [(event["event"], event["status"]) for event in events][-1] == ("dropload.file", "held")
    app.message(b'{"path": "", "only": "held"}')
    storage.drain(app.message)
    assert (held(local), local.tables(), sweep(app, storage)) == (["acme/x.ctl"], ["acme"], [])
    local.cli("undo", 1, "--yes")
    land("acme/x.csv", orders([1, 2, 3]))
    assert (held(local), local.values("acme", "id")) == ([], [1, 2, 3])


def test_the_sweep_checks_new_companions_and_leaves_the_rest(app, storage, local, land, monkeypatch):
    storage.put("feeds.toml", '[feeds.acme]\nignore = "*.pdf"', "config")
    land("acme/x.csv", orders([1]))
    for path in ("acme/README.txt", "acme/terms.pdf", "acme/x.csv.md5"):
        storage.put(path, checksum([9]))
    with monkeypatch.context() as later:
        later.setattr(reprocessing, "now", lambda: now() + timedelta(days=4))
        assert sweep(app, storage) == []
    assert (sweep(app, storage), held(local)) == (["acme/x.csv.md5"], ["acme/x.csv.md5"])
