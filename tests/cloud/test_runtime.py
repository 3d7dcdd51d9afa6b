"""function_app.py, indexed and invoked by Microsoft's own Python runtime for Azure Functions."""

import json
import os
import subprocess
import sys
import tomllib

import pytest

from support.feeds import pay
from support.site import EXAMPLES, ROOT, orders
from support.workbooks import xlsx, zipped

pytestmark = pytest.mark.skipif(sys.version_info < (3, 13), reason="azure-functions-runtime needs Python 3.13")

ORDERS = "acme/orders/2027/01/orders_2027-01-02.csv"


def host(calls, **settings):
    command = [sys.executable, ROOT / "tests/support/runtime.py", ROOT]
    done = subprocess.run(command, input=json.dumps(calls), env=os.environ | settings, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def test_a_blob_ends_as_a_profile_and_rows(storage, site):
    storage.put(ORDERS, (EXAMPLES / ORDERS).read_bytes())
    etag = storage.landing.get_blob_client(ORDERS).get_blob_properties().etag
    result = host([["load_blob", ORDERS]] * 2, DROPLOAD_DB=site.url)
    assert result["errors"] == [None, None]
    assert site.values("acme_orders", "name") == ["Bracket", "Latch", "Spring", "Washer"]
    assert json.loads(storage.get("profiles", f"{ORDERS}.profile.json"))["rows"] == {"loaded": 4, "rejected": 1}
    assert json.loads(storage.get("profiles", f"{ORDERS}.rejects.jsonl"))["line"] == 5
    assert storage.landing.get_blob_client(ORDERS).get_blob_properties().etag == etag


def test_the_queue_the_sweep_and_both_poison_queues(storage, local):
    for name in "abcd":
        storage.put(f"{name}.csv", orders([1]))
    calls = [
        ["reprocess", '{"path": "a.csv"}'],
        ["reprocess", "{not json"],
        ["blob_poison", '{"Type": "BlobTrigger", "ContainerName": "landing", "BlobName": "b.csv"}'],
        ["reprocess_poison", '{"path": "c.csv"}'],
        ["sweep", None],
    ]
    assert host(calls, DROPLOAD_DB=local.url)["errors"] == [None] * 5
    assert local.rows("dropload_loads", "path status") == [
        ("a.csv", "loaded"),
        ("b.csv", "failed"),
        ("c.csv", "failed"),
    ]
    assert [json.loads(body)["path"] for body in storage.drain()] == ["d.csv"]


def test_the_bindings():
    bindings = host([], DROPLOAD_BLOB_SOURCE="EventGrid")["bindings"]
    blob = bindings["load_blob"]
    assert (blob["path"], blob["source"], blob["properties"]) == (
        "landing/{name}",
        "EventGrid",
        {"SupportsDeferredBinding": True},
    )
    assert {binding.get("queueName") for binding in bindings.values()} == {
        None,
        "reprocess",
        "reprocess-poison",
        "webjobs-blobtrigger-poison",
    }


def test_a_missing_database_is_an_error_and_never_sqlite(storage, tmp_path):
    storage.put("a.csv", orders([1]))
    assert "DROPLOAD_DB is missing" in host([["load_blob", "a.csv"]])["errors"][0]
    assert not list(tmp_path.glob("*.db"))


def test_a_zip_and_a_workbook_of_several_tables(storage, site):
    people = [("person", "town", "age"), (1, "Leeds", 41), (2, "York", 37)]
    storage.put("shop/export.zip", zipped({"orders.csv": orders([1, 2, 3]), "staff.xlsx": xlsx(people)}))
    storage.put("crm/week.xlsx", xlsx(People=people, Visits=[("day", "person", "minutes"), ("2027-01-13", 1, 30)]))
    calls = [["load_blob", "shop/export.zip"], ["load_blob", "crm/week.xlsx"]]
    assert host(calls * 2, DROPLOAD_DB=site.url)["errors"] == [None] * 4
    counts = {table: len(site.values(table, "_line")) for table in site.tables()}
    assert counts == {"crm": 2, "crm_visits": 1, "shop": 3, "shop_staff": 2}


@pytest.mark.parametrize("by_queue", [False, True])
def test_a_question_of_the_blob_trigger_is_settled_from_the_command_line(storage, site, by_queue):
    storage.put("feeds.toml", '[feeds.bills]  # ours\non_overwrite = "append"\n', container="config")
    for number in (1, 2):
        storage.put("bills/open.csv", f"id,due\n{number},03/04/2026\n")
        assert host([["load_blob", "bills/open.csv"]], DROPLOAD_DB=site.url)["errors"] == [None]
    assert site.cli("settle", "--answer", 1, *["--queue"] * by_queue).exit_code == 0
    if by_queue:
        assert site.tables() == []
        assert host([["reprocess", body] for body in storage.drain()], DROPLOAD_DB=site.url)["errors"] == [None]
    assert site.rows("bills", "id due") == [(1, "2026-04-03"), (2, "2026-04-03")]
    assert (
        storage.get("config", "feeds.toml") == b'[feeds.bills]  # ours\non_overwrite = "append"\ndate_order = "dmy"\n'
    )
    assert not (site.folder / "feeds.toml").exists()


def test_a_mode_question_with_files_behind_it_is_settled_through_the_queue(storage, site):
    paths = [f"pay/pay_2026-0{month}.csv" for month in (1, 2, 3, 4)]
    for month, path in enumerate(paths, 1):
        storage.put(path, pay(month, first=1 if month < 3 else 100 * month))  # the last two raise no doubt of their own
    assert host([["load_blob", path] for path in paths], DROPLOAD_DB=site.url)["errors"] == [None] * 4
    (cause,) = json.loads(site.cli("status", "--json").stdout)["causes"]
    assert (cause["setting"], cause["files"], len(site.values("pay", "employee"))) == ("mode", 3, 20)
    assert site.cli("settle", "--recommended", "--queue").exit_code == 0
    messages = storage.drain()[::-1]  # a queue promises no order
    assert host([["reprocess", body] for body in messages], DROPLOAD_DB=site.url)["errors"] == [None] * 3
    assert (site.cli("status").exit_code, len(site.values("pay", "employee"))) == (0, 80)
    assert tomllib.loads(storage.get("config", "feeds.toml").decode()) == {"feeds": {"pay": {"mode": "append"}}}
    assert not (site.folder / "feeds.toml").exists()
