from support.site import orders

A, B, C = (orders(range(1, 6), qty=lambda n, last=last: last if n == 5 else n) for last in (10, 20, 30))


def last_qty(site):
    return site.values("orders", "qty")[4:]


def test_undo_removes_a_load_and_a_folder_run_does_not_revive_it(site):
    site.drop("orders_1.csv", A)
    load_id = site.drop("orders_2.csv", orders(range(6, 9))).load_id
    assert site.cli("undo", load_id, input="n\n").exit_code == 1
    assert len(site.values("orders", "id")) == 8
    assert "Removes 3 rows" in site.cli("undo", load_id, input="y\n").stdout
    assert site.profile("orders_2.csv")["status"] == "undone"
    site.load(force=True)
    assert len(site.values("orders", "id")) == 5
    assert site.load(site.landing / "orders_2.csv")[0].status == "loaded"


def test_a_new_time_stamp_does_not_revive_it(site):
    site.cli("undo", site.drop("orders.csv", A).load_id, "--yes")
    assert (site.drop("orders.csv", A).status, site.values("orders", "id")) == ("ignored", [])


def test_undo_restores_each_replaced_version(site):
    _, second, third = (site.drop("orders.csv", content).load_id for content in (A, B, C))
    assert "restores 1 row" in site.cli("undo", third, "--yes").stdout
    assert last_qty(site) == [20]
    site.cli("undo", second, "--yes")
    assert last_qty(site) == [10]


def test_undo_says_first_that_the_rows_which_it_needs_are_gone(site):
    site.configure("[feeds.orders]\nhistory_days = 0")
    for day, content in enumerate((A, B)):
        outcome = site.drop("orders.csv", content, age=5000 - day)
    refusal = site.cli("undo", outcome.load_id, "--yes")
    assert ("no longer kept" in refusal.stderr, last_qty(site)) == (True, [20])


def test_restored_rows_take_the_columns_new_types(site):
    site.drop("orders.csv", "id,zip,day\n1,30412,2027-01-02\n2,30413,2027-01-02\n3,30414,2027-01-02\n")
    correction = site.drop("orders.csv", "id,zip,day\n1,30412,2027-01-02\n2,30413,2027-01-02\n").load_id
    site.drop("orders_2.csv", "id,zip,day,note\n4,01907,2027-01-03 10:30,new\n")
    site.cli("undo", correction, "--yes")
    assert site.rows("orders", "zip day note")[::3] == [
        ("01907", "2027-01-03 10:30:00", "new"),
        ("30414", "2027-01-02 00:00:00", None),
    ]


def test_upserts_are_undone_in_any_order(site):
    site.configure('[feeds.orders]\nreplace_by = ["id"]')
    site.drop("orders_1.csv", A)
    second = site.drop("orders_2.csv", orders([4, 5], qty=lambda n: 20)).load_id
    third = site.drop("orders_3.csv", orders([5], qty=lambda n: 30)).load_id
    site.cli("undo", second, "--yes")
    assert site.values("orders", "qty") == [1, 2, 3, 4, 30]
    site.cli("undo", third, "--yes")
    assert site.values("orders", "qty") == [1, 2, 3, 4, 10]


def test_a_copy_does_not_bring_back_what_was_undone(site):
    load_id = site.drop("orders_1.csv", A).load_id
    site.drop("orders_1 (1).csv", A)
    site.cli("undo", load_id, "--yes")
    site.load(force=True)
    assert site.values("orders", "id") == []


def test_rows_that_another_delivery_has_too_stay_until_that_is_undone(site):
    first, second = (site.drop(f"orders_{n}.csv", A).load_id for n in (1, 2))
    assert "5 rows stay, since 'orders_2.csv'" in site.cli("undo", first, "--yes").stdout
    assert site.values("orders", "_load_id") == [second] * 5
    site.cli("undo", second, "--yes")
    assert site.values("orders", "id") == []


def test_undo_of_a_snapshot(site):
    site.configure('[feeds.orders]\nmode = "snapshot"')
    site.drop("orders_1.csv", A)
    site.cli("undo", site.drop("orders_2.csv", B).load_id, "--yes")
    site.load()
    assert (last_qty(site), site.profile("orders_1.csv")["status"]) == ([10], "loaded")


def test_undo_gives_up_on_a_held_file(site):
    site.cli("undo", site.drop("scan.csv", "%PDF-1.7").load_id, "--yes")
    assert (site.load()[0].status, site.cli("status").exit_code) == ("ignored", 0)


def test_an_unknown_load(site):
    result = site.cli("undo", 7, "--yes")
    assert (result.exit_code, "no load 7" in result.stderr) == (2, True)


def test_a_good_file_loads_after_two_undos(site):
    site.configure('[feeds.orders]\nreplace_by = ["id"]')
    loads = [site.drop(f"orders_2027-01-0{day}.csv", content).load_id for day, content in enumerate((A, B, C), 1)]
    for load_id in (loads[1], loads[2]):
        site.cli("undo", load_id, "--yes")
    assert site.drop("orders_2027-01-04.csv", B).status == "loaded"
    assert last_qty(site) == [20]
