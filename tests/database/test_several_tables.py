"""One file into as many tables as it holds."""

import json

import polars as pl
import pytest

import dropload
from support.site import cli
from support.workbooks import xlsx, zipped

TRADES = "Date,Symbol,Units,Price"
DIVIDENDS = "Date,Symbol,Gross,Tax"


def section(name, header, count, day=13):
    return f"\n{name}\n{header}\n" + "".join(f"2027-01-{day},AB{n},{n + 1},{day}.50\n" for n in range(count))


def trades(count, day=13):
    return section("Trades", TRADES, count, day)


def dividends(count, day=13):
    return section("Dividends", DIVIDENDS, count, day)


def orders(*ids):
    return [("order", "item", "qty"), *((n, f"item {n}", n * 2) for n in ids)]


def people(*ids, town="Leeds"):
    return [("person", "town", "age"), *((n, town, 20 + n) for n in ids)]


def text(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def counts(site):
    return {table: site.sql(f'SELECT COUNT(*) FROM "{table}"')[0][0] for table in site.tables()}


def test_each_sheet_has_its_table_and_its_load(site):
    outcome = site.drop("shop/week_1.xlsx", xlsx(Notes=[("Final.",)], Orders=orders(1, 2, 3), People=people(1, 2)))
    assert (outcome.status, outcome.table, outcome.rows_loaded) == ("loaded", "shop", 5)
    assert [(table.table, table.rows_loaded) for table in outcome.tables] == [("shop", 3), ("shop_people", 2)]
    assert site.sql("SELECT DISTINCT l.path FROM shop_people p JOIN dropload_loads l ON l.id = p._load_id") == [
        ("shop/week_1.xlsx",)
    ]
    profile = site.profile("shop/week_1.xlsx")
    assert [table["table"] for table in (profile, *profile["more_tables"])] == ["shop", "shop_people"]
    assert (site.load()[0].status, counts(site)) == ("duplicate", {"shop": 3, "shop_people": 2})


def test_a_part_is_known_whatever_its_size_or_place_and_may_be_missing(site):
    files = [trades(30) + dividends(2), dividends(9, 14) + trades(1, 14), dividends(3, 15), trades(4, 16)]
    for number, content in enumerate(files):
        assert site.drop(f"broker/statement_{number}.csv", content).status == "loaded"
    assert counts(site) == {"broker": 35, "broker_dividends": 14}
    assert site.columns("broker_dividends")[:4] == ["date", "symbol", "gross", "tax"]


@pytest.mark.parametrize("then", [dividends(40, 14) + trades(2, 14), trades(2, 14) + dividends(40, 14)])
def test_a_feed_that_gains_a_table_keeps_its_first_ones_name(site, then):
    site.drop("broker/statement_1.csv", trades(3))
    outcome = site.drop("broker/statement_2.csv", then)
    assert (counts(site), "new table" in outcome.message) == ({"broker": 5, "broker_dividends": 40}, True)


def test_another_section_alone_never_takes_the_first_ones_place(site):
    site.drop("broker/statement_1.csv", trades(3))
    site.drop("broker/statement_2.csv", dividends(2))
    assert counts(site) == {"broker": 3, "broker_dividends": 2}


def test_a_named_table_keeps_its_feed_when_its_headers_change(site):
    site.drop("shop/week_1.xlsx", xlsx(Orders=orders(1), People=people(1, 2)))
    site.drop("shop/week_2.xlsx", xlsx(People=[("Nr", "Ort", "Alter"), (3, "York", 30)], Orders=orders(2)))
    assert site.values("shop_people", "town") == ["Leeds", "Leeds", "York"]


def test_a_table_that_may_be_the_old_one_renamed_is_held_until_told(site):
    site.drop("bank/s_1.xlsx", xlsx(Deposits=[("day", "ref", "payer", "amount"), ("2027-01-13", "A1", "Ada", 5)]))
    other = xlsx(Withdrawals=[("day", "ref", "payee", "amount"), ("2027-01-14", "A2", "Bo", 6)])
    assert "[feeds.bank_withdrawals]" in site.drop("bank/s_2.xlsx", other).message
    site.configure("[feeds.bank_withdrawals]")
    site.load()
    assert counts(site) == {"bank": 1, "bank_withdrawals": 1}


def test_another_file_with_a_sheet_of_the_same_name_is_another_feed(site):
    site.drop("crm/orders.xlsx", xlsx(Export=orders(1, 2)))
    site.drop("crm/people.xlsx", xlsx(Export=people(1, 2, 3)))
    assert counts(site) == {"crm": 2, "crm_people": 3}


def test_a_further_table_does_not_take_another_feeds_name(site):
    site.drop("shop/people/a.csv", "sku,colour\nK-1,red\n")
    site.drop("shop/week.xlsx", xlsx(Orders=orders(1), People=people(1, 2), History=[("year", "n"), (1, 2), (2, 3)]))
    assert counts(site) == {"shop": 1, "shop_people": 1, "shop_people_2": 2, "shop_history_2": 2}


def test_all_tables_load_or_none(site):
    ambiguous = [("person", "born", "age"), (1, "03/04/2001", 25)]
    outcome = site.drop("shop/week.xlsx", xlsx(Orders=orders(1, 2), People=ambiguous))
    assert (outcome.status, "[feeds.shop_people]" in outcome.message, site.tables()) == ("held", True, [])
    site.configure('[feeds.shop_people]\ndate_order = "mdy"')
    (settled,) = site.load()
    assert (settled.load_id, site.values("shop_people", "born")) == (outcome.load_id, ["2001-03-04"])
    assert site.values("dropload_loads", "status") == ["loaded", "loaded"]


def test_one_tables_dates_settle_anothers(site):
    sheets = {"Orders": [("order", "day"), (1, "25/04/2027"), (2, "26/04/2027")]}
    site.drop("shop/week.xlsx", xlsx(**sheets, People=[("person", "born", "age"), (1, "03/04/2001", 25)]))
    assert site.values("shop_people", "born") == ["2001-04-03"]


def test_each_table_has_its_own_settings(site):
    site.configure("""
        [feeds.shop]
        replace_by = ["order"]
        null_values = ["none"]
        [feeds.shop_people]
        table = "staff"
        mode = "snapshot"
    """)
    site.drop("shop/week_1.xlsx", xlsx(Orders=orders(1, 2), People=people(1, 2, 3)))
    site.drop("shop/week_2.xlsx", xlsx(Orders=orders(2, 3), People=people(3, 4, town="none")))
    site.drop("shop/week_3.xlsx", xlsx(Orders=orders(4)))
    assert (site.values("shop", "order"), site.rows("staff", "person town")) == ([1, 2, 3, 4], [(3, None), (4, None)])


@pytest.mark.parametrize("which", [0, 1])
def test_undo_takes_them_out_together(site, which):
    site.configure('[feeds.shop_people]\nmode = "snapshot"')
    site.drop("shop/week_1.xlsx", xlsx(Orders=orders(1), People=people(1, 2)))
    outcome = site.drop("shop/week_2.xlsx", xlsx(Orders=orders(2, 3), People=people(7)))
    told = site.cli("undo", outcome.tables[which].load_id, "--yes").stdout
    assert "2 rows from shop." in told and "1 row from shop_people" in told
    site.load()
    assert (site.values("shop", "order"), site.values("shop_people", "person")) == ([1], [1, 2])


def test_a_table_that_was_dropped_loads_again_alone(site):
    site.drop("shop/week.xlsx", xlsx(Orders=orders(1), People=people(1, 2)))
    for table in ("shop_people", "shop"):
        site.drop_table(table)
        assert site.load()[0].status == "loaded"
        assert counts(site) == {"shop": 1, "shop_people": 2}


def test_force_and_a_copy_double_nothing(site):
    book = xlsx(Orders=orders(1), People=people(1, 2))
    site.drop("shop/week.xlsx", book)
    assert site.drop("shop/week (1).xlsx", book).status == "duplicate"
    site.load(force=True)
    assert counts(site) == {"shop": 1, "shop_people": 2}


def test_sheet_still_picks(site):
    site.configure('[feeds.shop]\nsheet = "People"')
    site.drop("shop/week.xlsx", xlsx(Orders=orders(1), People=people(1, 2)))
    assert (site.tables(), site.values("shop", "person")) == (["shop"], [1, 2])


def test_members_load_as_if_they_had_landed(site):
    customers = text(people(1, 2))
    first = {"orders_20270113.csv": text(orders(1)), "orders_20270114.csv": text(orders(2)), "people.csv": customers}
    site.drop("shop/export_1.zip", zipped(first))
    again = {"people.csv": customers, "x/orders_20270114.csv": text(orders(2)), "orders_20270115.tsv": text(orders(3))}
    outcome = site.drop("shop/export_2.zip", zipped(again))
    assert sorted(table.status for table in outcome.tables) == ["duplicate", "duplicate", "loaded"]
    site.drop("shop/people_20270116.csv", text(people(3)))
    assert (site.values("shop", "order"), site.values("shop_people", "person")) == ([1, 2, 3], [1, 2, 3])
    assert site.values("shop_people", "_sheet") == [None, "people.csv", "people.csv"]
    members = site.sql("SELECT l.member FROM shop s JOIN dropload_loads l ON l.id = s._load_id ORDER BY l.id")
    assert members == [("orders_20270113.csv",), ("orders_20270114.csv",), ("orders_20270115.tsv",)]


def test_the_newest_member_of_a_snapshot_wins_and_undo_goes_back_past_them_all(site):
    site.configure('[feeds.stock]\nmode = "snapshot"')
    site.drop("stock/stock_2027-01-12.csv", text(orders(9)))
    members = {f"stock_2027-01-{day}.csv": text(orders(day)) for day in (13, 15, 14)}
    outcome = site.drop("stock/stock.zip", zipped(members))
    assert site.values("stock", "order") == [15]
    site.cli("undo", outcome.load_id, "--yes")
    assert site.values("stock", "order") == [9]


def test_a_feed_may_change_its_format(site, tmp_path):
    site.drop("pay/day_1.csv", "day,ref,amount\n2027-01-13,A1,2.50\n")
    site.drop("pay/day_2.jsonl", '{"ref": "A2", "day": "2027-01-14", "amount": 1.250}\n')
    site.drop("pay/day_3.json", '{"data": [{"day": "2027-01-15", "ref": "A3", "amount": 7}]}')
    pl.DataFrame({"day": ["2027-01-16"], "ref": ["A4"], "amount": [0.1]}).write_parquet(tmp_path / "a")
    site.drop("pay/day_4.parquet", (tmp_path / "a").read_bytes())
    assert [(day[-2:], ref, float(amount)) for day, ref, amount in site.rows("pay", "day ref amount")] == [
        ("13", "A1", 2.5),
        ("14", "A2", 1.25),
        ("15", "A3", 7),
        ("16", "A4", 0.1),
    ]


def test_inspect_clean_and_keep_clean_cover_every_table(local):
    file = local.put("shop/week.xlsx", xlsx(Orders=orders(1), People=people(1, 2)))
    assert "1 row into week, 2 rows into week_people" in local.cli("inspect", file).stdout
    assert len(json.loads(local.cli("inspect", file, "--json").stdout)["more_tables"]) == 1
    cli("clean", file, "-o", "out.csv")
    assert [pl.read_csv(name).height for name in ("out.csv", "out_people.csv")] == [1, 2]
    local.configure('[feeds.shop]\nkeep_clean = "csv"')
    local.load()
    copies = {path.name: pl.read_csv(path).height for path in (local.folder / "dropload-clean/shop").iterdir()}
    assert copies == {"week.xlsx.csv": 1, "week.xlsx.shop_people.csv": 2}


def test_known_tables_stay_apart_when_their_headers_become_the_same(site):
    def contacts(*ids, extra=()):
        return [("id", "town", "age", *extra), *((n, "Leeds", 20 + n, *(5 for _ in extra)) for n in ids)]

    site.drop("crm/all_1.xlsx", xlsx(Customers=contacts(1, 2), Suppliers=contacts(8, 9, extra=["rating"])))
    site.drop("crm/all_2.xlsx", xlsx(Customers=contacts(3, extra=["rating"]), Suppliers=contacts(7, extra=["rating"])))
    assert (site.values("crm", "id"), site.values("crm_suppliers", "id")) == ([1, 2, 3], [7, 8, 9])


def test_a_table_that_comes_alone_keeps_its_name(site):
    site.drop("api/events_1.json", '{"created": [{"id": 1, "n": 2}], "deleted": [{"id": 9, "n": 2}]}')
    site.drop("api/events_2.json", '{"deleted": [{"id": 8, "n": 3}]}')
    site.drop("shop/week_1.xlsx", xlsx(Sales=orders(1, 2), Returns=orders(3)))
    site.drop("shop/week_2.xlsx", xlsx(Returns=orders(4, 5)))
    returns = "return,item,qty\n9,item 9,1\n"
    site.drop("erp/all_1.zip", zipped({"orders.csv": text(orders(1)), "returns.csv": returns}))
    site.drop("erp/all_2.zip", zipped({"returns.csv": "return,item,qty,why\n8,item 8,1,late\n"}))
    site.drop("erp/all_3.zip", zipped({"returns.csv": "nr,item,qty\n7,item 7,1\n"}))
    assert (site.values("api_deleted", "id"), site.values("erp_returns", "return")) == ([8, 9], [7, 8, 9])
    assert site.rows("shop", "order _sheet")[2:] == [(3, "Returns"), (4, "Returns"), (5, "Returns")]


def test_a_sheet_that_gains_a_column_stays_in_its_table(site):
    site.drop("shop/week_1.xlsx", xlsx(North=orders(1), South=orders(2)))
    with_note = [(*row, note) for row, note in zip(orders(4), ["note", "late"], strict=True)]
    site.drop("shop/week_2.xlsx", xlsx(North=orders(3), South=with_note))
    assert site.rows("shop", "order _sheet note")[2:] == [(3, "North", None), (4, "South", "late")]


@pytest.mark.parametrize("has_load_id", [True, False])
@pytest.mark.parametrize("setting", ['mode = "snapshot"', 'replace_by = ["day"]', 'on_overwrite = "replace"'])
def test_members_of_one_date_do_not_replace_each_other(site, setting, has_load_id):
    if not has_load_id:
        if "on_overwrite" in setting:
            pytest.skip("a correction needs _load_id")
        site.sql("CREATE TABLE sales (day date, till int)")
    site.configure(f"[feeds.sales]\n{setting}")
    for south in (2, 3):  # the north's bytes stay the same
        members = {"north.csv": "day,till\n2027-01-13,1\n", "south.csv": f"day,till\n2027-01-13,{south}\n"}
        site.drop("sales/latest.zip", zipped(members))
        assert site.values("sales", "till") == [1, south]


def test_an_archive_that_replaces_its_path_replaces_all_its_members(site):
    site.configure('[feeds.shop]\non_overwrite = "replace"')
    site.drop("shop/latest.zip", zipped({f"orders_{n}.csv": text(orders(n)) for n in (1, 2, 3)}))
    site.drop("shop/latest.zip", zipped({f"orders_{n}.csv": text(orders(n)) for n in (1, 4)}))
    assert site.values("shop", "order") == [1, 4]


def test_a_member_that_a_new_version_lacks_keeps_its_rows_and_is_named(site):
    site.drop("shop/latest.zip", zipped({f"p{n}.csv": text(orders(n)) for n in (1, 2, 3)}))
    outcome = site.drop("shop/latest.zip", zipped({f"p{n}.csv": text(orders(n)) for n in (1, 2)}))
    assert (site.values("shop", "order"), "also had 'p3.csv'" in outcome.message) == ([1, 2, 3], True)


def test_undo_leaves_what_another_archive_has_delivered_too(site):
    first, second = (
        site.drop(f"shop/all_{n}.zip", zipped({"orders.csv": text(orders(n)), "people.csv": text(people(1, 2))}))
        for n in (1, 2)
    )
    assert "0 rows from shop_people. 2 rows stay" in site.cli("undo", first.load_id, "--yes").stdout
    assert (site.values("shop", "order"), site.values("shop_people", "person")) == ([2], [1, 2])
    site.cli("undo", second.load_id, "--yes")
    assert counts(site) == {"shop": 0, "shop_people": 0}


@pytest.mark.parametrize(
    ("names", "second"), [(("export_1.csv", "export_2.csv"), "shop_export"), (("a/data.csv", "b/data.csv"), "shop_b")]
)
def test_members_of_one_name_with_other_headers_are_other_tables(site, names, second):
    for n in (1, 2):
        site.drop(f"shop/all_{n}.zip", zipped(dict(zip(names, (text(orders(n)), text(people(n))), strict=True))))
    assert counts(site) == {"shop": 2, second: 2}


def test_a_table_that_comes_unchanged_beside_new_rows_is_a_duplicate(site):
    for n in (1, 2):
        outcome = site.drop(f"shop/week_{n}.xlsx", xlsx(Orders=orders(n), People=people(1, 2)))
    assert ([table.status for table in outcome.tables], counts(site)) == (
        ["loaded", "duplicate"],
        {"shop": 2, "shop_people": 2},
    )


def test_a_lone_table_whose_sheet_and_header_change_stays_the_feeds(site):
    site.drop("shop/week_1.xlsx", xlsx(Orders=orders(1, 2)))
    site.drop("shop/week_2.xlsx", xlsx(Report=[("order", "article", "qty"), (3, "item 3", 6)]))
    assert site.values("shop", "item") == ["item 1", "item 2", "item 3"]


def test_force_takes_out_a_table_that_is_no_longer_read(site):
    site.drop("shop/week.xlsx", xlsx(Orders=orders(1), People=people(1, 2)))
    site.configure('[feeds.shop]\nsheet = "Orders"')
    site.load(force=True)
    assert counts(site) == {"shop": 1, "shop_people": 0}


@pytest.mark.parametrize("lines_of_each", ["", "20,1,K-1,2.50\n20,2,K-2,3.50\n"], ids=["one type", "two types"])
def test_a_file_of_records_that_has_lost_its_trailer_is_held(site, lines_of_each):
    def records(first):
        return "00,ACME,2027-01-13\n" + "".join(
            f"10,INV{n},Ada Lee,2027-01-13,4,x\n{lines_of_each}" for n in range(first, first + 6)
        )

    whole = records(100)
    assert site.drop("erp/inv_1.txt", whole + f"99,{whole.count(chr(10)) - 1}\n").status == "loaded"
    assert site.drop("erp/inv_2.txt", records(200)).setting == "check_complete"


def test_json_keys_do_not_map_by_position(site):
    site.drop("api/a_1.jsonl", '{"id": 1, "discount": 2.5, "ship": null}\n')
    site.drop("api/a_2.jsonl", '{"id": 2, "shipping": 4.5, "ship": {"city": "York"}}\n')
    assert site.rows("api", "discount shipping ship_city") == [(None, 4.5, "York"), (2.5, None, None)]


def test_copies_have_each_member_once_and_in_one_file(local):
    members = {"a_1.csv": text(orders(1)), "a_2.csv": text(orders(2)), "a_2 (1).csv": text(orders(2))}
    local.configure('[feeds.shop]\nkeep_clean = "csv"')
    file = local.put("shop/all.zip", zipped(members))
    local.load()
    (copy,) = (local.folder / "dropload-clean/shop").iterdir()
    assert pl.read_csv(copy)["order"].to_list() == dropload.read(file).frame["order"].to_list() == [1, 2]


def test_table_number_still_picks(site):
    site.configure("[feeds.shop]\ntable_number = 2")
    site.drop("shop/day_1.csv", "sku,qty\nK-1,4\nK-2,5\n\ndepot,opened,staff\nNorth,2020-01-15,7\nSouth,2021-03-20,9\n")
    assert site.rows("shop", "depot staff") == [("North", 7), ("South", 9)]


def test_a_feed_that_begins_with_one_batch_gains_its_accounts(site):
    def batch(account, *numbers):
        return f"H;{account};EUR\n" + "".join(f"D;RE{n};2027-01-15;Ada;2,50\n" for n in numbers) + f"T;{len(numbers)}\n"

    site.drop("bank/day_1.txt", batch("AC-77", 1, 2))
    site.drop("bank/day_2.txt", batch("AC-77", 3, 4) + batch("AC-31", 5))
    site.drop("bank/day_3.txt", batch("AC-52", 6))
    accounts = [None, None, "AC-77", "AC-77", "AC-31", "AC-52"]
    assert site.rows("bank", "column_1 column_2 parent_key") == [
        ("D", f"RE{n}", key) for n, key in enumerate(accounts, 1)
    ]


def test_a_further_table_that_is_named_like_its_file_does_not_take_the_next_file(site):
    for day in (1, 2, 3):
        site.drop(f"shop/people_2027-01-0{day}.xlsx", xlsx(Orders=orders(day, day + 10), People=people(day, day + 10)))
    assert counts(site) == {"shop": 6, "shop_people": 6}


def test_records_keep_their_tables_where_the_lines_are_the_main_one(site):
    for day in (1, 2, 3):
        lines = [f"H|ACME|2027-01-0{day}"]
        for order in range(day * 10, day * 10 + 4):
            lines += [
                f"O|SO-{order}|2027-01-0{day}|Oak Cafe",
                *(f"L|{n}|SKU{order}{n}|2|{order}.25" for n in (1, 2, 3)),
            ]
        site.drop(f"shop/o_2027-01-0{day}.txt", "\n".join([*lines, "T|16\n"]))
    assert counts(site) == {"shop": 36, "shop_o": 12}
