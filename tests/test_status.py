"""`status`, the report and the sweep's events: by feed and cause, with what was concluded and what is missing."""

import html
import json
import logging
import re
import shlex
from datetime import date, timedelta

import pytest
import sqlalchemy as sa

from dropload.feeds import Feeds
from dropload.operations.alerts import log_overview
from dropload.operations.overview import overview
from dropload.operations.report import report
from dropload.operations.rhythm import rounds_missed
from support.browser import BROWSER, rendered
from support.feeds import UNDECIDED, pay, sales
from support.large_ledger import multiply
from support.site import orders
from support.workbooks import zipped

MONDAY = date(2026, 3, 2)
PDF = b"%PDF-1.7\n\x00\x01"


def days(count, every=1, weekdays=range(7)):
    found = (MONDAY + timedelta(n) for n in range(0, count, every))
    return [day for day in found if day.weekday() in weekdays]


def months(count):
    return [date(2026, month, 1) for month in range(1, count + 1)]


def state_of(site):
    return json.loads(site.cli("status", "--json").stdout)


def page_of(site):
    site.cli("report", "-o", "report.html")
    return (site.folder / "report.html").read_text("utf-8")


def put_tills(site, hull_days, all_days=7):
    for place, day in enumerate(days(all_days)):
        for number, store in enumerate(["leeds", "york", "hull"][: 3 if place < hull_days else 2], 1):
            site.put(f"tills/till_{store}_{day}.csv", sales(day, store=number))


def put_windows(site):
    """The last changes a row and lacks another."""
    for day in days(4):
        lines = sales(day, days=5).splitlines(keepends=True)
        if day == days(4)[-1]:
            lines[9] = lines[9].replace(".25", ".75")
            del lines[14]
        site.put(f"sales/sales_{day}.csv", "".join(lines))


@pytest.mark.parametrize(
    ("own", "rounds", "missed"),
    [
        (days(10), days(10), 0),
        (days(9), days(10), 0),
        (days(8), days(10), 0),
        (days(7), days(10), 2),
        (days(2), days(10), 0),
        (days(5), days(8), 0),
        (days(12, weekdays=range(5)), days(16), 0),
        (days(12, weekdays=range(5)), days(17), 2),
        (days(12, weekdays=range(5)), days(15, weekdays=range(5)), 0),
        (days(10), [*days(10), MONDAY + timedelta(40)], 0),
        (days(22, every=7), days(31), 0),
        (days(22, every=7), days(36), 13),
        ([*days(3), *days(10)[7:]], days(16), 0),
        (months(4), months(5), 0),
        (months(4), months(6), 1),
    ],
    ids=[
        "level",
        "today's is on its way",
        "one day off",
        "two days missed",
        "too new to judge",
        "its first weekend",
        "a long weekend",
        "two working days",
        "everyone's weekend",
        "everyone's outage",
        "weekly among daily",
        "weekly and stopped",
        "has paused before",
        "this month's is on its way",
        "a month missed",
    ],
)
def test_a_partition_is_judged_by_its_own_rhythm(own, rounds, missed):
    assert rounds_missed(own, rounds, quiet=timedelta(0)) == missed


def test_the_newest_date_counts_once_its_files_have_had_time():
    assert [rounds_missed(months(4), months(5), timedelta(quiet)) for quiet in (5, 20)] == [0, 1]
    assert [rounds_missed(days(8), days(10), timedelta(quiet)) for quiet in (0.5, 2)] == [0, 2]


def test_a_store_that_stops_is_shown_everywhere(site, caplog):
    put_tills(site, hull_days=3, all_days=4)
    site.load()
    assert site.cli("status").exit_code == 0
    for day in days(10)[4:]:
        site.put(f"tills/till_leeds_{day}.csv", sales(day, store=1))
        site.put(f"tills/till_york_{day}.csv", sales(day, store=2))
    site.load()
    status, (feed,) = site.cli("status"), state_of(site)["feeds"]
    assert (status.exit_code, "source hull: nothing after 2026-03-04" in status.stdout) == (1, True)
    assert (feed["partition_by"], {one["values"]["source"]: one["state"] for one in feed["partitions"]}) == (
        ["source"],
        {"hull": "stopped", "leeds": "arriving", "york": "arriving"},
    )
    assert "source hull</bdi> has no file after" in page_of(site)
    caplog.clear()
    with site.database.viewing() as session, caplog.at_level(logging.WARNING, "dropload"):
        log_overview(overview(session, Feeds()))
    (event,) = map(json.loads, caplog.messages)
    assert (event["event"], event["last_date"], event["missed"]) == ("dropload.stopped", "2026-03-04", 4)


def test_a_store_whose_files_are_held_has_not_stopped(local):
    put_tills(local, hull_days=3, all_days=8)
    for day in days(8)[3:]:
        local.put(f"tills/till_hull_{day}.csv", PDF)
    local.load()
    (feed,) = state_of(local)["feeds"]
    assert (feed["held"], {one["state"] for one in feed["partitions"]}) == (5, {"arriving"})


def test_a_store_that_closed_long_ago_needs_nobody(local):
    for place, day in enumerate(days(63, every=7)):
        for number, store in enumerate(["leeds", "hull"][: 2 if place < 3 else 1], 1):
            local.put(f"tills/till_{store}_{day}.csv", sales(day, store=number))
    local.load()
    state = state_of(local)
    assert (state["needs_a_person"], state["feeds"][0]["partitions"][0]["state"]) == (False, "ended")


def test_many_files_of_a_few_causes_are_a_few_lines(local, caplog):
    for number in range(1, 21):
        local.put(f"bills/list_{number}.csv", UNDECIDED.replace("1,", f"{number},"))
        local.put(f"bills/scan_{number}.csv", PDF + bytes([number]))
        local.put(f"cut/day_{number}.csv", orders(range(number)) + "1,2,3,4\n" * (number + 9))
    local.load()
    state = state_of(local)
    assert sorted((one["feed"], one["setting"] or "", one["files"]) for one in state["causes"]) == [
        ("bills", "", 20),
        ("bills", "date_order", 20),
        ("cut", "max_rejects", 20),
    ]
    assert len(state["files"]) == 60
    assert len(local.cli("status").stdout.splitlines()) == 18
    assert page_of(local).count('class="worry"') == 3
    caplog.clear()
    with local.database.viewing() as session:
        log_overview(overview(session, Feeds()))
    waiting = [event for event in map(json.loads, caplog.messages) if event["event"] == "dropload.waiting"]
    assert sorted((event["cause"], event["files"]) for event in waiting) == [
        ("date_order", 20),
        ("file", 20),
        ("max_rejects", 20),
    ]


def test_a_feeds_conclusions_and_what_each_delivery_did(site):
    put_windows(site)
    site.load()
    (feed,) = state_of(site)["feeds"]
    assert (feed["mode"], feed["key"], feed["date_column"]) == ("window", ["receipt"], "day")
    assert "window, key receipt, dated by day" in site.cli("status").stdout
    page = html.unescape(page_of(site))
    assert f"<b>window</b>, because {feed['why']}" in page
    assert 'title="2026-03-05: 6 new, 1 changed, 1 removed, 22 unchanged"' in page
    assert re.search(r"<td>2026-03-05<td>.*2026-03-01.*<td>6<td>1<td>1<td>22<td>0", page)


def test_what_was_left_out_is_shown_and_only_counted_in_the_log(site, caplog):
    site.put("plan/budget_2026.csv", "account,Jan 2026,Feb 2026,Total\nRent,1,2,3\nPay,4,5,9\nIT,7,8,15\n")
    for day, extra in zip(days(3), ({"logo.png": b"\x89PNG\r\n\x1a\n\x00"},) * 2 + ({},), strict=True):
        site.put(f"crm/export_{day}.zip", zipped({"people.csv": orders([day.day]), **extra}))
    site.load()
    (member,), (column,) = (feed["left_out"] for feed in state_of(site)["feeds"])
    assert ("logo.png" in member["remark"], member["files"], "'Total'" in column["remark"]) == (True, 2, True)
    for text in (site.cli("status").stdout, html.unescape(page_of(site))):
        assert member["remark"] in text and column["remark"] in text
    assert [json.loads(message)["left_out"] for message in caplog.messages] == [1, 1, 0, 1]
    with site.database.viewing() as session:
        log_overview(overview(session, Feeds()))
    assert "logo" not in caplog.text and "Total" not in caplog.text


def test_the_reports_command_answers_the_question(local):
    for month in (1, 2, 3):
        local.put(f"pay/pay_2026-0{month}.csv", pay(month))
    local.load()
    command = re.search(r'class="command">dropload (.*?)<', page_of(local))[1]
    assert (local.cli(*shlex.split(command)).exit_code, len(local.values("pay", "employee"))) == (0, 60)
    assert "No feed needs a person." in page_of(local)


def test_a_report_of_nothing(site):
    assert "Nothing is loaded yet." in page_of(site)


def test_the_reports_size_and_queries_do_not_follow_the_number_of_files(local, monkeypatch):
    monkeypatch.setattr("dropload.operations.report._DELIVERIES_IN_ALL", 100)
    put_windows(local)
    put_tills(local, hull_days=3, all_days=3)
    local.load()
    queries, measured = [], []
    sa.event.listen(local.database.backend.engine, "before_cursor_execute", lambda *_: queries.append(1))
    for files in (30, 120):
        local.sql("DELETE FROM dropload_loads WHERE address LIKE '/landing/%'")
        multiply(local.database, feeds=6, files=files)
        with local.database.viewing() as session:
            queries.clear()
            measured.append((len(report(session, Feeds())), len(queries)))
    (small, few), (large, as_few) = measured
    assert (large < small * 1.1, few) == (True, as_few)


@pytest.mark.skipif(not BROWSER, reason="needs Chromium")
def test_the_report_fits_a_phone_and_breaks_no_heading(local):
    put_windows(local)
    local.put(f"shop/{'long' * 30}_1.csv", orders(range(9)))
    local.put(f"shop/{'long' * 30}_2.csv", orders(range(9, 20), "id,name,quantity") + f"1,2,3,{'x' * 300}\n")
    local.put("bills/a.csv", UNDECIDED)
    local.load()
    page = html.escape(re.sub("<meta http-equiv[^>]*>", "", page_of(local)))
    measure = """
        const page = this.contentDocument, lines = cell => {
            const range = page.createRange(); range.selectNodeContents(cell); return range.getClientRects().length };
        const broken = [...page.querySelectorAll('th')].filter(cell => lines(cell) > 1).length;
        const root = page.documentElement;
        document.title += ` ${this.width}:${root.scrollWidth - root.clientWidth}:${broken}`"""
    frames = "".join(f'<iframe width="{width}" srcdoc="{page}" onload="{measure}"></iframe>' for width in (340, 760))
    (local.folder / "frames.html").write_text(f"<title></title>{frames}", "utf-8")
    title = re.search("<title>(.*?)</title>", rendered(local.folder / "frames.html"))[1]
    assert sorted(title.split()) == ["340:0:0", "760:0:0"]
