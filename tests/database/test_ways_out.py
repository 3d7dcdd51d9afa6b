"""No held day is lost, and a dropped table, an erasure or a correction leaves a way on."""

import json

import pytest

from support.site import orders
from support.workbooks import zipped

NAMES = ["Ann", "Bob", "Cy", "Dee", "Eve", "Fay", "Gus", "Hal", "Ida", "Jo", "Kim", "Lou", "Max"]
LEFT = "--from-what-is-left"


def sales(day, rows=12, scale=1):
    lines = (f"SO{day * 100 + n},2026-12-{day:02},{(10 + n * 3.25 + day) * scale:.2f}\n" for n in range(rows))
    return "order_id,order_date,amount\n" + "".join(lines)


def customers(ids, town):
    return "customer_id,name,city\n" + "".join(f"C{n:03},{NAMES[n]},{town if n == 2 else 'York'}\n" for n in ids)


def days(site):
    return sorted({int(day[-2:]) for day in site.values("o", "order_date")})


def dated_files(site, count=3):
    return [site.drop(f"o/o_2026-12-0{day}.csv", sales(day)).load_id for day in range(1, count + 1)]


def status_of(site, outcome):
    return dict(site.rows("dropload_loads", "id status"))[outcome.load_id]


def test_files_with_and_without_a_date_wait_for_one_question(site):
    site.drop("o/o_2026-12-01.csv", 'id,name\n1,"a')
    site.drop("o/o.csv", 'id,name\n2,"b')
    site.sql("UPDATE dropload_loads SET setting = 'mode'")
    assert site.drop("o/o_2026-11-01.csv", sales(1)).status == "loaded"


FAULTS = {
    "unit": sales(7, scale=100),
    "cut": sales(7)[:-12],
    "open quote": sales(7) + 'SO9,"2026',
    "too few": sales(7, rows=3),
    "rejects": sales(7).replace("SO703,", "SO703,a,b,"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_held_day_gives_way_to_its_resend_and_not_to_the_next_day(site, fault):
    site.configure("[feeds.o]\nmin_rows = 5\n" + "max_rejects = 0\n" * (fault == "rejects"))
    for day in range(1, 7):
        site.drop("o/export.csv", sales(day))
    held = site.drop("o/export.csv", FAULTS[fault])
    assert site.drop("o/export.csv", sales(8)).status == "loaded"
    assert status_of(site, held) == "held" and site.cli("status").exit_code == 1
    site.drop("o/export.csv", sales(7))
    assert status_of(site, held) == "superseded" and days(site) == list(range(1, 9))


@pytest.mark.parametrize(
    ("path", "faulty", "settings"),
    [
        ("o/o_2026-12-02.csv", sales(9, rows=2), "min_rows = 5"),
        ("o/export.csv", sales(1, rows=2), 'min_rows = 5\nmode = "snapshot"'),
        ("o/export.csv", sales(1, rows=0), "min_rows = 5"),
        ("o/export.csv", "<html><body>Service unavailable</body></html>", ""),
        ("o/export.csv", zipped({"o.csv": sales(1)})[:60], ""),
    ],
    ids=["dated name", "snapshot", "no rows", "error page", "broken archive"],
)
def test_a_held_file_that_has_nothing_more_to_say_gives_way(site, path, faulty, settings):
    site.configure(f"[feeds.o]\n{settings}\n")
    held = site.drop(path, faulty)
    assert held.status == "held"
    site.drop(path, sales(2))
    assert status_of(site, held) == "superseded"


def test_overwritten_versions_come_back_after_a_dropped_table(site):
    for day in (1, 2, 3):
        site.drop("o/export.csv", sales(day))
    for _ in range(2):
        site.drop_table("o")
        site.load()
        assert days(site) == [1, 2, 3] and len(site.values("o", "order_id")) == 36
    assert [outcome.status for outcome in site.load()] == ["duplicate"]
    assert "From 3 files" in site.cli("rebuild", "o", "--yes").stdout
    assert days(site) == [1, 2, 3] and site.cli("status").exit_code == 0


def test_a_dropped_further_table_names_the_rebuild_that_fills_it(site):
    for day in (1, 2):
        site.drop("o/export.zip", zipped({"o.csv": sales(day), "items.csv": orders([day, day + 10])}))
    site.drop_table("o_items")
    assert "dropload rebuild o" in site.load()[0].message
    assert site.cli("rebuild", "o", "--yes").exit_code == 0
    assert site.values("o_items", "id") == [1, 2, 11, 12]
    assert "rebuild" not in site.drop("o/export.zip", zipped({"o.csv": sales(3), "items.csv": orders([3])})).message


@pytest.mark.parametrize("table", ["o", "o_items"])
def test_status_names_the_rebuild_until_a_dropped_table_is_whole(site, table):
    def dropped():
        shown = site.cli("status", "--json")
        tables = json.loads(shown.stdout)["dropped"]
        assert shown.exit_code == bool(tables)
        return [(one["table"], one["files"]) for one in tables]

    site.drop("o/o_2026-12-01.zip", zipped({"o.csv": sales(1), "items.csv": orders([1])}))
    site.drop_table(table)
    assert dropped() == [(table, 1)]
    site.load()
    assert dropped() == []
    for day in (2, 3):
        site.drop("o/export.zip", zipped({"o.csv": sales(day), "items.csv": orders([day])}))
    site.drop_table(table)
    assert dropped() == [(table, 3)]
    site.load()
    assert dropped() == [(table, 1)]
    assert "lacks the rows of 1 file.\n       Next: Run `dropload rebuild o`." in site.cli("status").stdout
    site.cli("report", "-o", page := site.folder / "report.html")
    assert "dropload rebuild o" in page.read_text("utf-8")
    site.cli("rebuild", "o", "--yes")
    assert (dropped(), days(site), site.values("o_items", "id")) == ([], [1, 2, 3], [1, 2, 3])


def test_a_rebuild_needs_no_bytes_of_a_corrected_file(site):
    dated_files(site)
    site.drop("o/o_2026-12-02.csv", sales(2).replace("12.00", "99.00"))
    before = site.rows("o", "order_id amount")
    assert "history loses" in site.cli("rebuild", "o", "--yes").stdout
    assert site.rows("o", "order_id amount") == before
    assert site.cli("rebuild", "o", "--yes").exit_code == 0


def test_a_correction_of_one_day_does_not_stand_for_the_others(site):
    site.configure("[feeds.o]\nkeep_days = 0\n")
    for content in (sales(1), sales(2), sales(1).replace("11.00", "99.00")):
        site.drop("o/export.csv", content)
    assert LEFT in site.cli("rebuild", "o", "--yes").stderr
    assert days(site) == [1, 2]


@pytest.mark.parametrize("loads_first", [True, False])
@pytest.mark.parametrize("mode", ["upsert", "snapshot"])
def test_erasing_a_person(site, mode, loads_first):
    site.configure(f'[feeds.crm]\nmode = "{mode}"\nkey = ["customer_id"]\n')
    first, *_ = (site.drop(f"crm/c_2026-12-0{day}.csv", customers(range(9 + day), f"T{day}")) for day in (1, 3, 4))
    for table in ("crm", "dropload_replaced_crm"):
        site.sql(f"DELETE FROM {table} WHERE customer_id = 'C003'")
    for day in (1, 3, 4):
        site.put(f"crm/c_2026-12-0{day}.csv", customers([n for n in range(9 + day) if n != 3], f"T{day}"))
    if loads_first:
        site.load()
    assert site.cli("rebuild", "crm", "--yes", LEFT).exit_code == 0
    assert {outcome.status for outcome in site.load()} == {"duplicate"}
    assert "Dee" not in site.values("crm_history", "name") and len(site.values("crm", "name")) == 12
    late = site.drop("crm/c_2026-12-02.csv", customers([n for n in range(11) if n != 3], "T2"))
    assert not late.needs_a_person and site.cli("undo", late.load_id, "--yes").exit_code == 0
    assert site.cli("status").exit_code == 0 and site.cli("rebuild", "crm", "--yes").exit_code == 0
    assert site.profile(first.path)["status"] != "held"


def test_a_deleted_file_is_left_out_when_told_and_loads_if_it_comes_back(site):
    dated_files(site)
    (site.landing / "o/o_2026-12-02.csv").unlink()
    assert LEFT in site.cli("rebuild", "o", "--yes").stderr
    assert "o_2026-12-02.csv" in site.cli("rebuild", "o", "--yes", LEFT).stdout
    assert days(site) == [1, 3]
    site.drop("o/o_2026-12-02.csv", sales(2))
    assert days(site) == [1, 2, 3]


def test_a_rebuild_leaves_out_what_is_ignored(site):
    dated_files(site)
    site.configure('[feeds.o]\nignore = "*02.csv"\n')
    assert "Left out by ignore" in site.cli("rebuild", "o", "--yes").stdout
    assert days(site) == [1, 3]
    site.configure("")
    site.load()
    assert days(site) == [1, 2, 3]


def test_force_does_not_hold_what_a_person_has_accepted(site):
    site.configure("[feeds.o]\nmin_rows = 5\n")
    site.drop("o/o_2026-12-01.csv", sales(1, rows=3))
    site.cli("settle", "--answer", 2)
    assert [outcome.status for outcome in site.load(force=True)] == ["loaded"]
    assert len(site.values("o", "order_id")) == 3


def test_giving_up_on_a_forced_read_leaves_the_file_loaded(site):
    (load_id,) = dated_files(site, 1)
    site.configure("[feeds.o]\nmin_rows = 50\n")
    assert site.load(force=True)[0].status == "held"
    assert f"dropload undo {load_id}" in site.cli("settle", "--answer", 1).stdout
    assert [(outcome.status, outcome.load_id) for outcome in site.load()] == [("duplicate", load_id)]
    assert site.profile("o/o_2026-12-01.csv")["status"] == "loaded"


def test_history_may_be_kept_for_any_number_of_days(site):
    site.configure("[feeds.o]\nhistory_days = 9999999999\n")
    dated_files(site, 2)
    assert days(site) == [1, 2]


def test_a_feeds_entry_may_be_in_another_letter_case(site):
    site.configure('[feeds.O]\nmin_rows = 100\nexpect_every = "2d"\n')
    assert site.drop("o/o_2026-12-01.csv", sales(1)).status == "held"
    site.configure('[feeds.O]\nmin_rows = 10\nexpect_every = "2d"\n')
    assert site.load()[0].status == "loaded" and site.cli("status").exit_code == 0


def test_a_copy_is_undone_alone_or_with_its_original(site):
    (original,) = dated_files(site, 1)
    first, second = (site.drop(f"o/o_2026-12-01 ({n}).csv", sales(1)) for n in ("copy", "1"))
    assert site.cli("undo", first.load_id, "--yes").exit_code == 0
    assert days(site) == [1] and status_of(site, second) == "duplicate"
    assert second.path in site.cli("undo", original, input="n\n").stdout


def test_a_column_that_comes_back_is_not_added(site):
    site.drop("o/o_2026-12-01.csv", orders([1, 2]))
    site.drop("o/o_2026-12-02.csv", "id,name\n3,item 3\n")
    site.drop("o/o_2026-12-03.csv", orders([4, 5]))
    assert [drift["change"] for drift in site.profile("o/o_2026-12-03.csv")["drift"]] == ["returned"]


def test_erasing_a_person_from_an_overwritten_file_and_its_copies(site):
    for day in (1, 2):
        site.drop("o/export.csv", sales(day))
    for file in (site.landing / "o/export.csv", *site.profiles.rglob("*.kept")):
        file.write_text("".join(line for line in file.read_text().splitlines(True) if "03," not in line))
    assert site.cli("rebuild", "o", "--yes", LEFT).exit_code == 0
    assert [outcome.status for outcome in site.load()] == ["duplicate"]
    assert site.cli("rebuild", "o", "--yes").exit_code == 0
    assert len(site.values("o_history", "order_id")) == 22
