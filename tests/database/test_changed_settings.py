"""Settings that are changed or taken out after a feed has loaded under them."""

import pytest


def sales(day, numbers=range(6)):
    rows = (f"SO{day}0{n},2026-12-{day:02},{10 + 3 * n + day}.25\n" for n in numbers)
    return "".join(["order_id,order_date,amount\n", *rows])


def customers(day):
    rows = (f"C{n:03},Name {n},{f'Town {day}' if n == 2 else 'Leeds'}\n" for n in range(1, 10 + day))
    return "".join(["id,name,city\n", *rows])


def deliver(site, settings, make, days=(1, 2, 3)):
    site.configure(f"[feeds.o]\n{settings}")
    return [site.drop(f"o/o_2026-12-0{day}.csv", make(day)) for day in days][-1]


def count(site):
    return site.sql("SELECT COUNT(*) FROM o")[0][0]


def test_a_setting_that_has_replaced_nothing_stops_acting(site):
    deliver(site, 'replace_by = ["order_date"]', sales)
    assert deliver(site, "", lambda _: sales(2, [9]), [4]).message.startswith("append: 1 new")
    assert count(site) == 19


@pytest.mark.parametrize(
    ("before", "after", "asked"),
    [
        ('replace_by = ["id"]', "", "replace_by"),
        ('replace_by = ["id"]', 'mode = "upsert"', "replace_by"),
        ('mode = "snapshot"', "", "mode"),
        ('mode = "upsert"\nkey = ["name"]', 'mode = "upsert"', "key"),
        ('mode = "upsert"\nkey = ["id"]\npartition_by = ["name"]', 'mode = "upsert"\nkey = ["id"]', "partition_by"),
    ],
)
def test_a_setting_that_has_shaped_the_table_is_asked_for(site, before, after, asked):
    deliver(site, before, customers)
    assert (deliver(site, after, customers, [4]).setting, count(site)) == (asked, 12)
    site.cli("settle", "--answer", 1)
    assert count(site) == 13


def test_a_rebuild_detects_what_a_removed_setting_said(site):
    deliver(site, 'replace_by = ["id"]', customers)
    assert "dropload rebuild o" in deliver(site, "", customers, [4]).message
    site.cli("rebuild", "o", "--yes")
    site.load()
    assert (count(site), "snapshot" in site.cli("status").stdout) == (13, True)


def test_a_setting_that_only_said_what_was_detected_can_go(site):
    deliver(site, "", customers)
    deliver(site, 'mode = "snapshot"\nkey = ["id"]', customers, [4])
    assert (deliver(site, "", customers, [5]).status, count(site)) == ("loaded", 14)


def test_a_removed_date_column_is_detected_again(site):
    def with_a_due_date(day):
        return "id,order_date,due\n" + "".join(f"SO{day}{n},2026-12-0{day},2027-03-1{n}\n" for n in range(6))

    deliver(site, 'date_column = "due"', with_a_due_date)
    deliver(site, "", with_a_due_date, [4])
    assert "dated by order_date" in site.cli("status").stdout


def test_a_removed_delete_when_deletes_no_more(site):
    upsert, files = 'mode = "upsert"\nkey = ["id"]\n', {1: "1,I\n2,I\n", 2: "1,D\n", 3: "2,D\n"}
    deliver(site, upsert + 'delete_when = { op = "D" }', lambda day: f"id,op\n{files[day]}", [1, 2])
    deliver(site, upsert, lambda day: f"id,op\n{files[day]}", [3])
    assert site.rows("o", "id op") == [(1, "D"), (2, "D")]


def test_force_leaves_the_loads_whose_history_is_gone(site):
    deliver(site, 'mode = "snapshot"\nhistory_days = 0', customers)
    last = site.load(force=True)[-1]
    assert site.sql("SELECT SUM(rows_live) FROM dropload_loads") == [(count(site),)] == [(12,)]
    assert "no longer kept" in site.cli("undo", last.load_id, "--yes").stderr
    site.configure('[feeds.o]\nmode = "append"')
    site.cli("rebuild", "o", "--yes")
    assert count(site) == 33


@pytest.mark.parametrize(("way_out", "rows"), [("rebuild", 24), ("settle", 12)])
def test_another_mode_needs_the_rows_that_history_days_has_discarded(site, way_out, rows):
    deliver(site, 'mode = "snapshot"\nhistory_days = 0', sales)
    outcome = deliver(site, 'mode = "append"\nhistory_days = 0', sales, [4])
    assert (outcome.status, "dropload rebuild o" in outcome.message, count(site)) == ("held", True, 6)
    site.cli(*{"rebuild": ["rebuild", "o", "--yes"], "settle": ["settle", "--answer", 1]}[way_out])
    site.load()
    assert count(site) == rows


def test_a_snapshot_needs_no_discarded_rows(site):
    deliver(site, 'replace_by = ["id"]\nhistory_days = 0', customers)
    assert (deliver(site, 'mode = "snapshot"\nhistory_days = 0', customers, [4]).status, count(site)) == ("loaded", 13)


@pytest.mark.parametrize("before", ['mode = "upsert"\nkey = ["id", "line"]', 'replace_by = ["id"]'])
def test_a_key_that_repeats_in_an_earlier_file_holds(site, before):
    files = {1: "1,1,5\n1,2,6\n2,1,7\n", 2: "3,1,5\n3,2,9\n", 3: "4,1,5\n"}
    deliver(site, before, lambda day: f"id,line,v\n{files[day]}", [1, 2])
    outcome = deliver(site, 'mode = "upsert"\nkey = ["id"]', lambda day: f"id,line,v\n{files[day]}", [3])
    assert (outcome.setting, "o_2026-12-01.csv" in outcome.message, count(site)) == ("key", True, 5)
    site.cli("settle", "--answer", 1)
    assert count(site) == 6
