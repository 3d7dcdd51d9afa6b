"""A held file is read again only when something has changed that could settle it, and a replay says little."""

import hashlib
import json
from contextlib import closing
from datetime import date, timedelta

import pytest

from dropload import pipeline
from dropload.errors import Failure
from dropload.operations import folders, holds
from dropload.operations.places import Places
from support.feeds import UNDECIDED, pay, sales
from support.site import ROOT, orders


@pytest.fixture
def reads(monkeypatch):
    """Gives the paths that have gone through the pipeline since it was last asked."""
    paths = []

    def run(job, *arguments, run=pipeline.run):
        paths.append(job.delivery.path)
        return run(job, *arguments)

    def taken():
        found, paths[:] = list(paths), []
        return found

    monkeypatch.setattr(pipeline, "run", run)
    return taken


def statuses(outcomes):
    return [outcome.status for outcome in outcomes]


def test_a_held_file_is_still_reported_but_not_read(site, reads):
    first = site.drop("bills/a.csv", UNDECIDED)
    assert reads() == ["bills/a.csv"]
    site.configure('[feeds.other]\ndate_order = "dmy"')
    site.drop("other/a.csv", orders([1]))
    assert reads() == ["other/a.csv"]
    assert site.load()[0] == first
    assert (site.cli("load", site.landing).exit_code, reads()) == (1, [])


@pytest.mark.parametrize(
    "change",
    [
        lambda site: site.put("bills/a.csv", "id,due\n1,13/04/2026\n"),
        lambda site: site.configure('[feeds.bills]\ndate_order = "dmy"'),
        lambda site: site.configure('[feeds.ours]\nmatch = "bills/*"\ndate_order = "dmy"'),
        lambda site: site.put("bills/b.csv", "id,due\n2,13/04/2026\n"),
    ],
    ids=["bytes", "settings", "another feed", "knowledge"],
)
def test_what_can_settle_a_hold_releases_it(local, change):
    local.drop("bills/a.csv", UNDECIDED)
    change(local)
    assert [outcome for outcome in local.load() if outcome.path == "bills/a.csv"][-1].status == "loaded"


def test_force_a_name_and_an_upgrade_each_have_it_read_once(local, reads, monkeypatch):
    file = local.put("a.csv", UNDECIDED)
    for ask in (local.load, lambda: local.load(force=True), lambda: local.load(file)):
        assert (statuses(ask()), statuses(local.load()), reads()) == (["held"], ["held"], ["a.csv"])
    monkeypatch.setattr(holds, "_release", lambda: "the next")
    assert (statuses(local.load()), statuses(local.load()), reads()) == (["held"], ["held"], ["a.csv"])


def test_an_overwritten_version_is_not_read_again_either(local, reads):
    local.configure('[feeds.a]\non_overwrite = "append"')
    local.drop("a.csv", UNDECIDED)
    local.drop("a.csv", UNDECIDED.replace("1,", "2,"))
    assert (statuses(local.load()), reads()) == (["held"], ["a.csv"] * 2)
    local.configure('[feeds.a]\non_overwrite = "append"\ndate_order = "dmy"')
    assert (statuses(local.load()), local.values("a", "id")) == (["loaded"] * 2, [1, 2])


def test_altering_the_users_table_releases_it(site, reads):
    site.sql("CREATE TABLE orders (id int, name varchar(20))")
    assert statuses([site.drop("orders.csv", orders([1])), *site.load()]) == ["held"] * 2
    assert reads() == ["orders.csv"]
    site.sql("ALTER TABLE orders ADD qty int")
    assert statuses(site.load()) == ["loaded"]


def test_a_file_that_the_database_refuses_is_always_tried(site):
    site.sql("CREATE TABLE orders (id int PRIMARY KEY, name varchar(20), qty int)")
    site.sql("INSERT INTO orders VALUES (1, 'by hand', 0)")
    assert site.drop("orders.csv", orders([1, 2])).status == "held"
    site.sql("DELETE FROM orders")
    assert statuses(site.load()) == ["loaded"]


def test_the_words_by_which_a_hold_may_pass_are_still_those_of_its_message():
    sources = [path for path in (ROOT / "shared").rglob("*.py") if path.name != "holds.py"]
    code = "".join(path.read_text("utf-8") for path in sources)
    assert [words for words in holds._MAY_PASS if words not in code] == []


def test_a_new_companion_releases_it(local, reads):
    local.put("acme/x.csv.md5", "0" * 32)
    assert statuses([local.drop("acme/x.csv", orders([1])), local.load()[0]]) == ["held"] * 2
    assert reads() == ["acme/x.csv"]
    local.put("acme/x.csv.md5", hashlib.md5(orders([1]).encode()).hexdigest())
    assert statuses(local.load()) == ["loaded", "ignored"]


def test_files_wait_unread_behind_a_question_until_it_is_gone(site, reads):
    for month in range(1, 6):
        site.put(f"pay/pay_2026-0{month}.csv", pay(month, first=1 if month < 3 else 100 * month))
    first = site.load()
    assert statuses(first) == ["loaded"] + ["held"] * 4
    reads()
    assert (statuses(site.load())[1:], reads()) == (["held"] * 4, [])
    site.cli("undo", first[1].load_id, "--yes")
    assert statuses(site.load()) == ["duplicate", "ignored", "loaded", "loaded", "loaded"]


def test_a_faulty_file_is_not_read_again_for_each_sound_one(local, reads):
    local.drop("shop/orders_2026-03-02.csv", orders([1]))
    assert local.drop("shop/orders_2026-03-03.csv", b"%PDF-1.7\n\x00\x01").status == "held"
    reads()
    local.drop("shop/orders_2026-03-04.csv", orders([2]))
    assert reads() == ["shop/orders_2026-03-04.csv"]


def test_a_change_during_the_read_is_not_missed(local, reads, after_first_pass):
    local.put("shop/orders_2026-03-03.csv", b"%PDF-1.7\n\x00\x01")
    after_first_pass(lambda: local.load(local.put("shop/orders_2026-03-04.csv", orders([2])), feed="shop"))
    local.load()
    assert reads().count("shop/orders_2026-03-03.csv") == 2


def test_a_failed_file_is_tried_again(local, monkeypatch):
    def refuse(*_):
        raise Failure("Storage refused.")

    with monkeypatch.context() as patch:
        patch.setattr(pipeline, "scan", refuse)
        assert local.drop("a.csv", orders([1])).status == "failed"
    assert statuses(local.load()) == ["loaded"]


def test_watch_says_a_hold_once_and_notices_an_altered_table(local, reads, monkeypatch):
    monkeypatch.setattr(folders, "_SECONDS_BETWEEN_LOOKS", 0)
    local.sql("CREATE TABLE orders (id int, name varchar(20))")
    local.put("orders.csv", orders([1]))
    places = Places(local.url)
    with closing(places.database), closing(folders.watch(places, [str(local.landing)], True, 0)) as rounds:
        assert ([statuses(next(rounds)) for _ in range(4)], reads()) == ([[], ["held"], [], []], ["orders.csv"])
        local.sql("ALTER TABLE orders ADD qty int")
        assert statuses(next(rounds)) == ["loaded"]


def test_a_replay_is_one_line_and_counts_each_file_once(local):
    files = [local.put(f"shop/orders_2026-03-0{day}.csv", orders([day])) for day in range(1, 6)]
    assert local.cli("load", local.landing, files[0]).stdout.splitlines()[-1].startswith("5 files: 5 loaded.")
    local.put("shop/orders_2026-03-06.csv", orders([6]))
    assert local.cli("load", local.landing, files[0]).stdout.splitlines() == [
        "loaded    shop/orders_2026-03-06.csv -> shop: 1 row (load 6)",
        "duplicate 5 files are loaded already.",
        "6 files: 5 duplicate, 1 loaded. 1 row loaded, 0 rejected.",
    ]
    assert len(local.cli("load", local.landing, "--json").stdout.splitlines()) == len(local.load()) == 6


def test_watch_replays_in_one_line(local, monkeypatch):
    for number in range(3):
        local.drop(f"t{'abc'[number]}.csv", orders([number]))
    pauses = [KeyboardInterrupt, None]

    def sleep(_):
        if stop := pauses.pop():
            raise stop

    monkeypatch.setattr(folders.time, "sleep", sleep)
    assert local.cli("load", local.landing, "--watch").stdout == "duplicate 3 files are loaded already.\n"


def test_a_file_that_a_later_one_settles_has_one_json_line(local):
    local.put("bills/a.csv", UNDECIDED)
    local.put("bills/b.csv", "id,due\n2,13/04/2026\n")
    lines = map(json.loads, local.cli("load", local.landing, "--json").stdout.splitlines())
    assert sorted((line["path"], line["status"]) for line in lines) == [
        ("bills/a.csv", "loaded"),
        ("bills/b.csv", "loaded"),
    ]


def test_files_held_for_one_cause_share_their_lines(local):
    for number in range(1, 9):
        local.put(f"bills/list_{number}.csv", UNDECIDED.replace("1,", f"{number},"))
    lines = local.cli("load", local.landing).stdout.splitlines()
    assert (len(lines), "Likewise 7 more files" in lines[2], lines[3][:17]) == (4, True, "8 files: 8 held. ")


def test_a_loads_line_says_what_it_did(local):
    for day in (date(2026, 3, 10) + timedelta(days) for days in range(3)):
        local.put(f"sales/sales_{day}.csv", sales(day, days=5))
    *_, line, summary = local.cli("load", local.landing).stdout.splitlines()
    assert line.endswith("sales: 30 rows (load 3), window: 6 new, 24 unchanged.")
    assert summary == "3 files: 3 loaded. 90 rows loaded (42 new, 48 unchanged), 0 rejected."
