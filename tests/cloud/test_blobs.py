import gzip
import io
import json
import time
from datetime import timedelta
from types import SimpleNamespace

import polars as pl
import pytest
from azure.storage.blob import BlobProperties

from dropload import Failure, identity, ledger, limits
from dropload.errors import Transient
from dropload.operations import overview
from dropload.storage import blobs
from dropload.storage.account import Account
from support.site import cli, orders, spawn
from support.workbooks import xlsx, zipped


def events(caplog, name):
    return [
        event
        for record in caplog.records
        if record.name == "dropload" and (event := json.loads(record.message))["event"] == name
    ]


def profiles(storage):
    return [name for name in storage.names("profiles") if not name.endswith(".kept")]


def test_the_cli_loads_a_prefix_with_full_paths(storage, local):
    for path in ("acme/a_1.csv", "acme/2027/ü %#?.csv", "acme2/b.csv"):
        storage.put(path, orders([len(path)]))
    assert [outcome.path for outcome in local.load("az://landing/acme", recursive=False)] == ["acme/a_1.csv"]
    assert [outcome.status for outcome in local.load("az://landing/acme")] == ["loaded", "duplicate"]
    assert profiles(storage) == ["acme/2027/ü %#?.csv.profile.json", "acme/a_1.csv.profile.json"]
    assert json.loads(local.cli("inspect", "az://landing/acme2/b.csv", "--json").stdout)["rows"]["loaded"] == 1


@pytest.mark.parametrize(
    "pack",
    [
        bytes,
        gzip.compress,
        lambda data: zipped({"a.csv": data}),
        lambda _: xlsx([("id", "n"), *((n, n) for n in range(5000))]),
    ],
)
def test_large_blobs_stream(app, storage, local, monkeypatch, pack):
    monkeypatch.setattr(limits, "KEPT_BYTES", 100)
    monkeypatch.setattr(limits, "BLOCK_BYTES", 20_000)
    storage.put("a.bin", pack(orders(range(5000)).encode()))
    app.blob("a.bin")
    assert local.values("a", "id") == list(range(5000))


def test_a_prefix_that_is_no_folder(storage, local):
    for path in ("acme/sales_1.csv", "acme/stock.csv"):
        storage.put(path, orders([1]))
    assert [outcome.path for outcome in local.load("az://landing/acme/sales_")] == ["acme/sales_1.csv"]


def test_both_passes_read_the_same_version(app, storage, local, monkeypatch, after_first_pass):
    monkeypatch.setattr(limits, "KEPT_BYTES", 10)
    storage.put("a.csv", orders(range(10)))
    after_first_pass(lambda: storage.put("a.csv", orders(range(50, 60))))
    app.blob("a.csv")
    assert local.values("a", "id") == list(range(50, 60))


def test_new_metadata_is_no_new_delivery(app, storage, local):
    storage.put("a.csv", orders([1]))
    app.blob("a.csv")
    storage.landing.get_blob_client("a.csv").set_blob_metadata({"scanned": "yes"})
    app.blob("a.csv")
    app.sweep()
    assert (local.rows("dropload_loads", "status"), storage.drain()) == ([("loaded",)], [])


def test_a_held_blob_is_kept_and_settled_from_a_feeds_toml_in_storage(app, storage, local):
    storage.put("sales.csv", "id,day\n1,03/04/2027\n")
    app.blob("sales.csv")
    storage.landing.delete_blob("sales.csv")
    (kept,) = [name for name in storage.names("profiles") if name.endswith(".held")]
    assert storage.get("profiles", kept) == b"id,day\n1,03/04/2027\n"
    storage.put("feeds.toml", '[feeds.sales]\ndate_order = "mdy"', "config")
    cli("reprocess", "--only", "held")
    storage.drain(app.message)
    assert (local.values("sales", "day"), profiles(storage)) == (["2027-03-04"], ["sales.csv.profile.json"])


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_keep_clean(app, storage, kind):
    storage.put("feeds.toml", f'[feeds.a]\nkeep_clean = "{kind}"', "config")
    storage.put("a.txt", "Title\nid;price\n1;2,50\nEnd of report\n")
    app.blob("a.txt")
    frame = getattr(pl, f"read_{kind}")(io.BytesIO(storage.get("clean", f"a.txt.{kind}")))
    assert frame.cast(pl.Float64).to_dicts() == [{"id": 1, "price": 2.5}]


def test_the_sweep_queues_what_was_missed_and_downloads_nothing(app, storage, local, monkeypatch):
    for path in ("seen.csv", "missed/deep/a.csv", "changed.csv", "~$a.xlsx", "b.csv.part", "x/.DS_Store"):
        storage.put(path, orders([1]))
    storage.put("placeholder.csv", "")
    storage.put("missed", "", metadata={"hdi_isfolder": "true"})
    for path in ("seen.csv", "changed.csv", "placeholder.csv", "missed", "~$a.xlsx", "deleted.csv"):
        app.blob(path)
    storage.put("changed.csv", orders([1, 2]))
    monkeypatch.setattr(blobs.Blobs, "open", lambda *_: pytest.fail("the sweep downloaded a file"))
    app.sweep()
    assert sorted(json.loads(body)["path"] for body in storage.drain()) == ["changed.csv", "missed/deep/a.csv"]
    assert local.tables() == ["changed", "seen"]


def test_an_unfinished_copy_is_no_file_yet():
    blob = BlobProperties(
        **{"ETag": "1", "Content-Length": 9, "Last-Modified": ledger.now(), "x-ms-copy-status": "pending"}
    )
    assert blobs._file(blob, "a.csv").unfinished == "an unfinished copy"


def test_a_late_feed_is_logged_and_shown(app, storage, local, caplog, monkeypatch):
    storage.put("feeds.toml", '[feeds.a]\nexpect_every = "26h"\n[feeds.b]\nexpect_every = "1w"', "config")
    for name in "ab":
        storage.put(f"{name}.csv", orders([1]))
        app.blob(f"{name}.csv")
    monkeypatch.setattr(overview, "now", lambda: ledger.now() + timedelta(days=2))
    app.sweep()
    assert [event["feed"] for event in events(caplog, "dropload.late")] == ["a"]
    status = local.cli("status", "--json")
    assert (status.exit_code, [feed["late"] for feed in json.loads(status.stdout)["feeds"]]) == (1, [True, False])


def test_a_poisoned_file_shows_as_failed_with_its_error(app, storage, local, monkeypatch):
    storage.put("a.csv", orders([1]))
    storage.put("b.csv", orders([1]))
    app.blob("b.csv")

    def refuse(*_):
        raise Failure("Storage refused the container landing: AuthorizationFailure (403).")

    with monkeypatch.context() as patch, pytest.raises(Failure, match="403"):
        patch.setattr(blobs.Blobs, "open", refuse)
        app.blob("a.csv")
    for name in "ab":
        app.poison(json.dumps({"BlobName": f"{name}.csv"}).encode())
    (failed,) = json.loads(local.cli("status", "--json").stdout)["files"]
    assert (failed["path"], failed["status"], "AuthorizationFailure" in failed["message"]) == ("a.csv", "failed", True)
    assert json.loads(storage.get("profiles", "a.csv.profile.json"))["status"] == "failed"


def test_a_broken_feeds_toml_fails_the_file_with_its_cause(app, storage, local):
    storage.put("feeds.toml", "[feeds.a]\ndelimeter = ','", "config")
    storage.put("a.csv", orders([1]))
    with pytest.raises(ValueError, match="delimeter"):
        app.blob("a.csv")
    app.poison(b'{"BlobName": "a.csv"}')
    assert "delimeter" in local.values("dropload_loads", "message")[0]


def test_sqlite_is_refused_on_azure(app, monkeypatch):
    monkeypatch.setenv("WEBSITE_INSTANCE_ID", "1")
    with pytest.raises(Failure, match="SQLite"):
        app.blob("a.csv")


def test_an_identity_signs_in_to_storage_with_no_secret(monkeypatch):
    sent = []

    def get_token(scope, **_):
        return SimpleNamespace(token=f"for {scope}", expires_on=time.time() + 3600)

    def send(_, request, **__):
        sent.append((request.url.split("?")[0], request.headers["Authorization"]))
        raise Transient("The test's transport reaches nothing.")

    monkeypatch.setattr(identity, "credential", lambda: SimpleNamespace(get_token=get_token))
    monkeypatch.setattr("azure.core.pipeline.transport.RequestsTransport.send", send)
    account = Account.from_environment(
        "Store",
        {"Store__blobServiceUri": "https://a.blob.invalid", "Store__queueServiceUri": "https://a.queue.invalid"},
    )
    for call in (lambda: account.container("landing").stat("a.csv"), lambda: account.queue("reprocess").send(["x"])):
        with pytest.raises(Transient):
            call()
    bearer = "Bearer for https://storage.azure.com/.default"
    assert sent == [
        ("https://a.blob.invalid/landing/a.csv", bearer),
        ("https://a.queue.invalid/reprocess/messages", bearer),
    ]


def test_a_storage_error_holds_no_secret(storage, local, monkeypatch, azurite_server):
    endpoint = azurite_server.split("BlobEndpoint=")[1].split(";")[0]
    monkeypatch.setenv(
        "AZURE_STORAGE_CONNECTION_STRING", f"BlobEndpoint={endpoint};SharedAccessSignature=sv=2024-01-01&sig=hunter2"
    )
    result = local.cli("load", "az://landing")
    assert (result.exit_code, "Storage refused" in result.stderr, "hunter2" in result.output) == (1, True, False)


def test_check_says_how_to_mend_each_failure(storage, local):
    assert local.cli("check").exit_code == 0
    storage.queues.delete_queue("reprocess")
    result = local.cli("check")
    assert (result.exit_code, "Create the queue" in result.stdout, local.tables()) == (1, True, [])


@pytest.mark.parametrize("place", ["folder", "container"])
def test_watch(storage, local, place):
    put = local.put if place == "folder" else storage.put
    put("a_1.csv", orders([1]))
    with spawn(
        "load",
        local.landing if place == "folder" else "az://landing",
        "--db",
        local.url,
        "--watch",
        "--json",
        "--interval",
        0.1,
    ) as watcher:
        try:
            assert json.loads(watcher.stdout.readline())["path"] == "a_1.csv"
            put("b.csv", "id,day\n1,03/04/2027\n")
            assert json.loads(watcher.stdout.readline())["status"] == "held"
            (local.folder / "draft").write_text('[feeds.b]\ndate_order = "dmy"')
            (local.folder / "draft").replace(local.folder / "feeds.toml")
            assert json.loads(watcher.stdout.readline())["status"] == "loaded"
        finally:
            watcher.kill()
