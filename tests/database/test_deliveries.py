import os
import shutil

import pytest

from dropload import limits
from support.site import orders
from support.workbooks import xlsx

A = orders(range(1, 11))
B = orders(range(1, 11), qty=lambda n: 0 if n == 4 else n * 3)
NEXT_DAY = orders(range(11, 21))


def ids(site):
    return site.values("orders", "id")


def qty_of(site, key):
    return [qty for found, qty in site.rows("orders", "id qty") if found == key]


def days(numbers):
    return "day,units\n" + "".join(f"2027-01-{n:02},{n}\n" for n in numbers)


def test_the_same_bytes_are_a_duplicate_under_any_name(site):
    site.drop("orders_1.csv", A)
    assert [site.drop(path, A).status for path in ("orders_1.csv", "orders_2.csv")] == ["duplicate"] * 2
    assert (len(ids(site)), site.profile("orders_1.csv")["status"], site.profile("orders_2.csv")["status"]) == (
        10,
        "loaded",
        "duplicate",
    )
    assert site.drop("other.csv", A).status == "loaded"


def test_the_same_bytes_load_again_once_their_rows_are_gone(site):
    site.drop("orders.csv", A)
    site.drop_table("orders")
    assert [outcome.status for outcome in site.load()] == ["loaded"]
    assert len(ids(site)) == 10


@pytest.mark.parametrize(
    ("content", "status", "last", "fourth"),
    [
        (B, "loaded", 10, 0),
        (orders(range(1, 14)), "loaded", 13, 12),
        (A.replace(",", ";"), "duplicate", 10, 12),
        (orders(range(3, 6)), "duplicate", 10, 12),
        (
            xlsx([("qty", "id", "name", "more"), *((n * 3.0, n, f"item {n}", 1) for n in range(1, 11))]),
            "loaded",
            10,
            12,
        ),
    ],
    ids=["second version", "more rows", "saved again", "an extract", "a workbook with a further column"],
)
def test_a_marked_version_doubles_nothing(site, content, status, last, fourth):
    site.drop("orders.csv", A)
    assert site.drop("orders_v2.csv", content).status == status
    assert (ids(site), qty_of(site, 4)) == (list(range(1, last + 1)), [fourth])


def test_the_duplicates_setting_holds_or_loads_rows_that_are_mostly_loaded(site):
    site.configure('[feeds.orders]\nduplicates = "hold"')
    site.drop("orders_1.csv", A)
    outcome = site.drop("orders_2.csv", B)
    assert (outcome.status, outcome.setting, len(ids(site))) == ("held", "duplicates", 10)
    site.configure('[feeds.orders]\nduplicates = "load"')
    assert (site.load()[-1].status, len(ids(site))) == ("loaded", 20)


def test_overlap_with_large_loads_is_exact(local, monkeypatch):
    monkeypatch.setattr(limits, "KEPT_BYTES", 1000)
    monkeypatch.setattr(limits, "BLOCK_BYTES", 200_000)
    local.drop("orders_1.csv", orders(range(60_000)))
    assert local.drop("orders_2.csv", orders(range(57_000, 57_003))).status == "duplicate"
    assert local.drop("orders_3.csv", orders(range(60_000, 100_000))).rows_new == 40_000
    assert local.drop("orders_1.csv", orders(range(60_000), qty=lambda n: n * 3 + (n % 10 == 0))).rows_changed == 6000
    assert local.drop("orders_4.csv", orders(range(99_000, 150_000))).status == "held"
    assert ids(local) == list(range(100_000))


def test_a_correction_replaces_its_paths_rows(site):
    site.drop("orders_1.csv", A)
    site.drop("orders_2.csv", NEXT_DAY)
    outcome = site.drop("orders_1.csv", B)
    assert (outcome.status, outcome.message, len(ids(site)), qty_of(site, 4)) == (
        "loaded",
        "new version: 0 new, 1 changed, 9 unchanged.",
        20,
        [0],
    )


def test_a_then_b_then_a_ends_as_a(site):
    for content in (A, orders(range(1, 31)), A):
        assert site.drop("orders.csv", content).status == "loaded"
    assert ids(site) == list(range(1, 11))
    assert len(site.rows("dropload_replaced_orders", "id")) == 20


@pytest.mark.parametrize("then", [range(8, 15), range(2, 9)])
@pytest.mark.parametrize("on_overwrite", ["replace", "append", None])
def test_a_new_day_or_a_rolling_window_under_the_old_name(site, then, on_overwrite):
    site.configure(f'[feeds.sales]\non_overwrite = "{on_overwrite}"' if on_overwrite else "")
    first = range(1, 8)
    site.drop("sales.csv", days(first))
    site.drop("sales.csv", days(then))
    expected = {"replace": then, "append": [*first, *then], None: {*first, *then}}
    assert site.values("sales", "units") == sorted(expected[on_overwrite])


@pytest.mark.parametrize(("on_overwrite", "count"), [("replace", 0), ("append", 7)])
def test_no_rows_under_the_old_name_are_held(site, on_overwrite, count):
    site.drop("sales.csv", days(range(1, 8)))
    assert site.drop("sales.csv", days([])).setting == "on_overwrite"
    site.configure(f'[feeds.sales]\non_overwrite = "{on_overwrite}"')
    site.load()
    assert len(site.values("sales", "units")) == count


def test_a_period_in_the_header_is_part_of_the_delivery(site):
    def month(header, last):
        return f"depot,{header}\nNorth,1\nSouth,2\nEast,{last}\n"

    for content in (month("2027_Mar_Actual", 3), month("2027_Apr_Actual", 3), month("2027_Apr_Actual", 9)):
        assert site.drop("budget.csv", content).status == "loaded"
    assert site.rows("budget", "month value") == [(3, 1), (3, 2), (3, 3), (4, 1), (4, 2), (4, 9)]


def test_held_bytes_outlive_an_overwrite(site):
    versions = [orders(range(1, 11), qty=lambda n, start=start: start + n) for start in (100, 200, 300)]
    for content in versions:
        site.drop("orders.csv", content)
    assert sorted(path.read_text() for path in site.profiles.glob("orders.csv.*.held")) == versions[1:]
    site.configure('[feeds.orders]\non_overwrite = "append"')
    assert [outcome.status for outcome in site.load()] == ["loaded", "loaded"]
    assert (qty_of(site, 1), list(site.profiles.glob("*.held"))) == ([101, 201, 301], [])


def test_a_kept_copy_loads_as_the_file_that_it_was(site):
    site.drop("acme/sales.csv", "id,day\n1,03/04/2027\n")
    (site.landing / "acme/sales.csv").unlink()
    site.configure('[feeds.acme]\ndate_order = "dmy"')
    (outcome,) = site.load(*site.profiles.glob("acme/*.held"))
    assert (outcome.path, site.values("acme", "day")) == ("acme/sales.csv", ["2027-04-03"])


def test_an_older_held_version_never_replaces_a_newer_one(site):
    for start in (100, 200, 300):
        site.drop("orders.csv", orders(range(1, 11), qty=lambda n, start=start: start + n))
    site.configure('[feeds.orders]\non_overwrite = "replace"')
    site.load(site.landing / "orders.csv", force=True)
    site.load()
    assert qty_of(site, 1) == [301]


def test_a_mended_file_settles_the_faulty_one(site):
    assert site.drop("orders.csv", A[:-8]).status == "held"
    assert site.drop("orders.csv", A).status == "loaded"
    assert site.cli("status").exit_code == 0


def test_replace_by_upserts(site):
    site.configure('[feeds.orders]\nreplace_by = ["id"]')
    site.drop("orders_1.csv", A + ",no id,1\n")
    site.drop("orders_2.csv", orders(range(9, 13), qty=lambda n: 0) + ",no id,2\n")
    assert (ids(site), qty_of(site, 9), qty_of(site, 8), qty_of(site, None)) == ([None, *range(1, 13)], [0], [24], [2])


def test_replace_by_at_one_path_ends_as_the_last_version(site):
    site.configure('[feeds.orders]\nreplace_by = ["id"]')
    for content in (A, orders([4], qty=lambda n: 0), A):
        site.drop("orders.csv", content)
    assert (len(ids(site)), qty_of(site, 4)) == (10, [12])


def test_replace_by_needs_its_columns(site):
    site.configure('[feeds.orders]\nreplace_by = ["sku"]')
    assert "'sku'" in site.drop("orders.csv", A).message


@pytest.mark.parametrize(
    ("newer", "older", "age"),
    [("orders_2.csv", "orders_1.csv", 5), ("orders_2027-01-02.csv", "orders_2027-01-01.csv", 0)],
)
def test_an_older_file_never_wins(site, newer, older, age):
    site.configure('[feeds.orders]\nreplace_by = ["id"]\n[feeds.stock]\nmode = "snapshot"')
    site.drop(newer, orders([2, 3], qty=lambda n: 0))
    assert site.drop(older, orders([1, 2]), age).rows_loaded == 1
    site.drop(newer.replace("orders", "stock"), A)
    assert site.drop(older.replace("orders", "stock"), NEXT_DAY, age).status == "ignored"
    site.load(force=True)
    assert (site.rows("orders", "id qty"), site.values("stock", "id")) == ([(1, 3), (2, 0), (3, 0)], list(range(1, 11)))


def test_a_snapshot_replaces_the_table(site):
    site.configure('[feeds.orders]\nmode = "snapshot"')
    site.drop("orders_1.csv", A)
    site.drop("orders_2.csv", NEXT_DAY)
    for content in (A + "11,too,many,fields\n", orders([]), ""):
        assert site.drop("orders_3.csv", content).status == "held"
    site.load(force=True)
    assert ids(site) == list(range(11, 21))
    assert site.drop("orders_4.csv", A).status == "loaded"
    assert ids(site) == list(range(1, 11))


def test_force_loads_again_with_todays_settings(site):
    site.drop("orders.csv", "id,name,qty\n1,a,2\n2,b\n3,c,4\n")
    site.configure('[feeds.orders]\nshort_rows = "pad"')
    assert site.load(force=True)[0].rows_loaded == 3
    assert (ids(site), list(site.profiles.glob("*.jsonl"))) == ([1, 2, 3], [])


def test_a_file_is_the_same_from_any_folder(site):
    site.drop("acme/orders/a.csv", A)
    assert [site.load(site.landing / part)[0].status for part in ("acme", "acme/orders/a.csv")] == ["duplicate"] * 2
    assert site.tables() == ["acme_orders"]


def test_a_new_file_of_a_known_folder_goes_to_the_folders_table(site):
    site.drop("acme/orders/2027/a_1.csv", A)
    site.load(site.put("acme/orders/2028/a_2.csv", NEXT_DAY), site.put("beta/b.csv", A))
    assert (site.tables(), len(site.values("acme_orders", "id"))) == (["acme_orders", "beta"], 20)


def test_a_landing_folder_that_moves_keeps_its_history(site):
    site.configure('[feeds.orders]\nduplicates = "load"')
    site.drop("orders_1.csv", A)
    site.cli("undo", site.drop("orders_2.csv", orders([77])).load_id, "--yes")
    site.drop("orders_3.csv", NEXT_DAY)
    site.landing = site.landing.rename(site.folder / "moved")
    site.drop("orders_1.csv", B)
    assert (ids(site), qty_of(site, 4)) == (list(range(1, 21)), [0])


def test_a_copy_of_the_landing_folder_doubles_nothing(site):
    site.configure('[feeds.orders]\nduplicates = "load"')
    site.drop("orders_1.csv", A)
    site.load(shutil.copytree(site.landing, site.folder / "copy"))
    assert len(ids(site)) == 10


def test_replace_by_takes_a_day_that_repeats_an_earlier_one(site):
    site.configure('[feeds.orders]\nreplace_by = ["id"]')
    for day, content in enumerate((A, orders([4], qty=lambda n: 0), A), 13):
        site.drop(f"orders_2027-01-{day}.csv", content)
    assert (len(ids(site)), qty_of(site, 4)) == (10, [12])


def test_a_change_that_keeps_size_and_time_is_seen(local):
    file = local.put("orders.csv", A)
    before = file.stat()
    local.load()
    file.write_text(A.replace("item 4,12", "item 4,13"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    local.load()
    assert qty_of(local, 4) == [13]


@pytest.mark.parametrize(
    "path", ["~$orders.xlsx", "orders.csv.part", ".DS_Store", "a/.git/config", "_SUCCESS", "empty.csv"]
)
def test_what_is_no_delivery_is_ignored(local, path):
    assert (local.drop(path, "" if path == "empty.csv" else A).status, local.tables()) == ("ignored", [])
