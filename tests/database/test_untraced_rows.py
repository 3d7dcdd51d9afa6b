"""A user's table whose rows, or whose earlier rows, have no `_load_id`."""

import pytest

from dropload.reconciling import wanting


def sales(*days, first=None, rows=6):
    lines = [f"SO{day}0{n},2026-12-{day:02},{10 + 3 * n + day}.25" for day in days for n in range(rows)]
    if first:
        lines[0] = f"{lines[0].rpartition(',')[0]},{first}"
    return "\n".join(["order_id,order_date,amount", *lines, ""])


def parts(numbers):
    return "".join(["order_id,amount\n", *(f"P{n},{n * 7 + 1}.50\n" for n in numbers)])


def count(site):
    return len(site.values("o", "order_id"))


def create(site):
    site.sql("CREATE TABLE o (order_id nvarchar(9), order_date date, amount decimal(10, 2))")


def add_load_id(site):
    site.sql("ALTER TABLE o ADD _load_id bigint")


@pytest.fixture(params=["no _load_id", "_load_id added later"])
def loaded(request, site):
    def load(files):
        create(site)
        for name, content in files.items():
            assert site.drop(f"o/{name}.csv", content).status == "loaded"
        if request.param == "_load_id added later":
            add_load_id(site)
        return site

    return load


@pytest.fixture
def two_days(loaded):
    return loaded({f"o_2026-12-0{day}": sales(day) for day in (1, 2)})


@pytest.mark.parametrize("name", ["o_2026-12-02", "o_2026-12-02_v2"])
@pytest.mark.parametrize("content", [sales(2, first="99.00"), sales(2, rows=5)], ids=["changed", "shorter"])
def test_a_correction_needs_replace_by(two_days, name, content):
    assert (two_days.drop(f"o/{name}.csv", content).setting, count(two_days)) == ("replace_by", 12)
    assert two_days.drop("o/o_2026-12-03.csv", sales(3)).status == "loaded"
    two_days.configure('[feeds.o]\nreplace_by = ["order_date"]')
    two_days.load()
    assert count(two_days) == 12 + content.count("SO")
    assert (99 in two_days.values("o", "amount")) == ("99.00" in content)
    assert two_days.sql("SELECT SUM(rows_live) FROM dropload_loads") == [(count(two_days),)]


@pytest.mark.parametrize("name", ["o_2026-12-01_resend", "o_2026-12-01", "o_2026-12-05"])
def test_a_resend_is_a_duplicate(two_days, name):
    assert (two_days.drop(f"o/{name}.csv", sales(1).replace("\n", "\r\n")).status, count(two_days)) == ("duplicate", 12)


@pytest.mark.parametrize("settings", ["", 'on_overwrite = "append"\nduplicates = "load"', 'on_overwrite = "replace"'])
def test_force_adds_nothing(two_days, settings):
    two_days.configure(f"[feeds.o]\n{settings}")
    for _ in range(2):
        assert {outcome.status for outcome in two_days.load(force=True)} == {"duplicate"}
        assert two_days.sql("SELECT SUM(rows_live) FROM dropload_loads") == [(count(two_days),)] == [(12,)]


def test_overlapping_windows_ask_and_then_load_once(loaded):
    site = loaded({"o_2026-12-03": sales(1, 2, 3)})
    assert site.drop("o/o_2026-12-04.csv", sales(2, 3, 4, first="99.00")).setting == "mode"
    site.cli("settle", "--recommended")
    site.drop("o/o_2026-12-05.csv", sales(3, 4, 5))
    assert (count(site), 99 in site.values("o", "amount")) == (30, True)


def test_a_file_that_is_mostly_loaded_is_held_under_append_too(loaded):
    site = loaded({"o_2026-12-03": sales(1, 2, 3)})
    site.configure('[feeds.o]\nmode = "append"')
    assert (site.drop("o/o_2026-12-04.csv", sales(2, 3, 4)).setting, count(site)) == ("duplicates", 18)


@pytest.mark.parametrize("most_orphans", [3, 1000])
def test_undated_rows_do_not_double(loaded, monkeypatch, most_orphans):
    monkeypatch.setattr(wanting, "_MOST_ORPHANS", most_orphans)
    site = loaded({"o_1": parts(range(12)), "o_2": parts(range(12, 24))})
    assert site.drop("o/o_3.csv", parts(reversed(range(12, 24)))).status == "duplicate"
    assert site.drop("o/o_4.csv", parts(range(24, 36))).status == "loaded"
    assert (site.drop("o/o_5.csv", parts([*range(12, 23), 50])).status, count(site)) == ("held", 36)


def test_the_same_undated_rows_under_a_new_date_are_a_question(loaded):
    site = loaded({"o_2026-11-30": parts(range(12))})
    assert site.drop("o/o_2026-12-31.csv", parts(reversed(range(12)))).status == "held"


def test_undo_and_rebuild_refuse(two_days):
    assert "_load_id" in two_days.cli("undo", 1, "--yes").stderr
    assert "_load_id" in two_days.cli("rebuild", "o", "--yes").stderr
    assert two_days.sql("SELECT SUM(rows_live) FROM dropload_loads") == [(count(two_days),)] == [(12,)]


def test_later_loads_can_be_undone_and_a_rebuild_follows_deleting_the_old_rows(site):
    create(site)
    site.configure('[feeds.o]\nreplace_by = ["order_id"]')
    site.drop("o/o_2026-12-01.csv", sales(1))
    before = site.rows("o", "order_id amount")
    add_load_id(site)
    site.cli("undo", site.drop("o/o_2026-12-02.csv", sales(1, 2, first="99.00")).load_id, "--yes")
    assert site.rows("o", "order_id amount") == before
    assert site.sql("SELECT SUM(rows_live) FROM dropload_loads") == [(6,)]
    site.sql("DELETE FROM o WHERE _load_id IS NULL")
    site.cli("rebuild", "o", "--yes")
    assert site.values("o", "_load_id") == [1] * 6


def test_a_window_holds_a_version_that_lacks_rows(loaded):
    site = loaded({"o_2026-12-02": sales(1, 2)})
    site.configure('[feeds.o]\nmode = "window"')
    site.drop("o/o_2026-12-02_v2.csv", sales(1, 2, first="99.00"))
    assert (count(site), 99 in site.values("o", "amount")) == (12, True)
    assert site.drop("o/o_2026-12-02_v3.csv", sales(1, 2, rows=5)).setting == "replace_by"


def test_a_snapshot_replaces_the_rows_and_force_brings_none_back(loaded):
    site = loaded({"o_2026-12-01": parts(range(12))})
    site.configure('[feeds.o]\nmode = "snapshot"')
    site.drop("o/o_2026-12-02.csv", parts(range(1, 13)))
    site.load(force=True)
    assert site.values("o", "order_id") == sorted(f"P{n}" for n in range(1, 13))
    assert site.sql("SELECT SUM(rows_live) FROM dropload_loads") == [(12,)]
