"""Held blobs are downloaded again only when that could settle them."""

import json

from dropload.storage import blobs
from support.feeds import UNDECIDED


def test_a_replay_leaves_a_held_blob_alone_unless_it_is_named_or_released(app, storage, local, monkeypatch, caplog):
    storage.put("bills/a.csv", UNDECIDED)
    app.blob("bills/a.csv")
    opened = []

    def counting(self, file, open=blobs.Blobs.open):
        opened.append(file.path)
        return open(self, file)

    def is_downloaded_for(*arguments):
        opened.clear()
        local.cli("reprocess", *arguments)
        storage.drain(app.message)
        return "bills/a.csv" in opened

    monkeypatch.setattr(blobs.Blobs, "open", counting)
    assert [is_downloaded_for(*words) for words in ([], ["--only", "held"])] == [False, False]
    event = json.loads([record for record in caplog.records if record.name == "dropload"][-1].message)
    assert (event["status"], event["cause"], event["replay"]) == ("held", "date_order", True)
    assert [is_downloaded_for(*words) for words in (["bills/a.csv"], ["--force"], [])] == [True, True, False]
    storage.put("feeds.toml", '[feeds.bills]\ndate_order = "dmy"', "config")
    assert (is_downloaded_for("--only", "held"), local.values("bills", "due")) == (True, ["2026-04-03"])
