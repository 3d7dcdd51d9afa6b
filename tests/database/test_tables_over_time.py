"""Files of several tables that are corrected, emptied, repeated and undone."""

import json

import pytest

from support.workbooks import xlsx, zipped

OWN_TABLE = "CREATE TABLE own (order_no int PRIMARY KEY, item varchar(20), qty int)"


def orders(*ids, more=0):
    return [("order_no", "item", "qty"), *((n, f"item {n}", n * 2 + more) for n in ids)]


def people(*ids):
    return [("person", "town", "age"), *((n, f"Town {n}", 20 + n) for n in ids)]


def text(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def objects(rows):
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


def zip_of_csv(**tables):
    return zipped({f"{name}.csv": text(rows) for name, rows in tables.items()})


def zip_of_json(**tables):
    return zipped({f"{name}.json": json.dumps(objects(rows)) for name, rows in tables.items()})


def wrapper(**tables):
    return json.dumps({name: objects(rows) for name, rows in tables.items()}, indent=1)


def counts(site):
    return {table: site.sql(f'SELECT COUNT(*) FROM "{table}"')[0][0] for table in site.tables()}


@pytest.mark.parametrize("pack", [xlsx, zip_of_csv, zip_of_json, wrapper])
def test_a_table_that_comes_empty_loses_its_earlier_rows(local, pack):
    local.configure('[feeds.shop]\non_overwrite = "replace"')
    local.drop("shop/week.dat", pack(orders=orders(1, 2), people=people(1, 2)))
    local.drop("shop/week.dat", pack(orders=orders(3, 4, 5), people=people()))
    assert counts(local) == {"shop": 3, "shop_people": 0}


def test_an_empty_member_holds_a_snapshot(local):
    local.configure('[feeds.shop]\nmode = "snapshot"')
    local.drop("shop/all_1.zip", zip_of_csv(north=orders(1), south=orders(2)))
    assert local.drop("shop/all_2.zip", zip_of_csv(north=orders(3), south=orders())).setting == "max_rejects"


@pytest.mark.parametrize("dropped", ["shop", "shop_people"])
def test_every_file_fills_a_dropped_table_again_and_is_still_undone_whole(site, dropped):
    for day in (1, 2):
        site.drop(f"shop/day_{day}.xlsx", xlsx(orders=orders(day, day + 10), people=people(day, day + 10)))
    site.drop_table(dropped)
    first, _ = site.load()
    assert counts(site) == {"shop": 4, "shop_people": 4}
    site.cli("undo", first.load_id, "--yes")
    assert counts(site) == {"shop": 2, "shop_people": 2}


@pytest.mark.parametrize(("before", "after"), [({}, {"people": people(1, 2)}), ({"people": people(1, 2)}, {})])
def test_a_member_is_corrected_whether_or_not_it_is_the_only_one(site, before, after):
    site.drop("shop/all.zip", zip_of_csv(orders=orders(1, 2, 3), **before))
    site.drop("shop/all.zip", zip_of_csv(orders=orders(1, 2, 3, 4), **after))
    assert counts(site) == {"shop": 4, "shop_people": 2}


def test_an_archives_only_file_is_the_member_that_it_was(local):
    local.drop("shop/all.zip", zip_of_csv(north=orders(1, 2, 3), south=orders(4)))
    local.drop("shop/all.zip", zip_of_csv(north=orders(1, 2, 3, 5)))
    assert local.rows("shop", "source order_no") == [*(("north", n) for n in (1, 2, 3, 5)), ("south", 4)]


@pytest.mark.parametrize("pack", [xlsx, zip_of_csv])
def test_a_correction_does_not_take_rows_that_another_file_has_too(site, pack):
    site.drop("shop/day_1.dat", pack(orders=orders(1, 2), people=people(1, 2, 3)))
    site.drop("shop/day_2.dat", pack(orders=orders(3, 4), people=people(1, 2, 3)))
    outcome = site.drop("shop/day_1.dat", pack(orders=orders(1, 2), people=people(1, 2)))
    assert (outcome.status, "day_2" in outcome.message) == ("held", True)
    assert counts(site) == {"shop": 4, "shop_people": 3}


def test_a_lone_array_of_another_name_leaves_a_snapshot_alone(local):
    local.configure('[feeds.shop]\nmode = "snapshot"')
    local.drop("shop/day_1.json", wrapper(orders=orders(1, 2), people=people(1, 2)))
    local.drop("shop/day_2.json", wrapper(invoices=[("invoice_no", "item", "qty"), (7, "item 7", 1)]))
    assert counts(local) == {"shop": 2, "shop_people": 2, "shop_invoices": 1}


def test_each_table_of_a_translated_workbook_is_held_until_it_is_placed(local):
    local.drop("shop/day_1.xlsx", xlsx(orders=orders(1, 2), people=people(1, 2)))
    german = xlsx(
        Bestellungen=[("Nummer", "Artikel", "Menge"), *orders(3, 4)[1:]],
        Leute=[("Kennung", "Ort", "Alter"), *people(3, 4)[1:]],
    )
    assert local.drop("shop/day_2.xlsx", german).setting == "map_by"
    local.configure('[feeds.shop]\nmap_by = "position"')
    local.load()
    assert counts(local) == {"shop": 4, "shop_people": 4}


def test_a_late_file_does_not_beat_a_newer_repeat(site):
    site.configure('[feeds.shop]\nreplace_by = ["order_no"]')
    for day, more in ((1, 0), (4, 0), (3, 50)):
        site.drop(f"shop/orders_2027-01-0{day}.csv", text(orders(1, 2, more=more)))
    assert sorted(site.values("shop", "qty")) == [2, 4]


def test_dates_rank_files_in_a_table_with_no_load_id(site):
    site.sql(OWN_TABLE)
    site.configure('[feeds.shop]\ntable = "own"\nreplace_by = ["order_no"]')
    days = ((1, 0), (2, 50), (4, 0), (3, 70))
    outcomes = [site.drop(f"shop/orders_2027-01-0{day}.csv", text(orders(1, 2, more=more))) for day, more in days]
    assert [outcome.status for outcome in outcomes] == ["loaded", "loaded", "loaded", "held"]
    assert sorted(site.values("own", "qty")) == [2, 4]


def test_inspect_foresees_a_key_that_two_members_share(site):
    site.sql(OWN_TABLE)
    site.configure('[feeds.shop]\nmatch = "**/*.zip"\ntable = "own"')
    file = site.put("shop/all.zip", zip_of_csv(north=orders(1, 2, 3), south=orders(3, 4, 5)))
    assert "(order_no) must be unique" in site.cli("inspect", str(file)).output
    assert site.load()[0].status == "held"


def test_keys_that_differ_only_in_punctuation_keep_their_columns(local):
    local.drop("api/a_1.jsonl", '{"_id": "a1", "id": "K1"}\n')
    local.drop("api/a_2.jsonl", '{"id": "K2", "_id": "a2"}\n')
    local.drop("api/a_3.jsonl", '{"id": "K3"}\n')
    assert local.sql("SELECT id, id_2 FROM api ORDER BY _load_id") == [("a1", "K1"), ("a2", "K2"), (None, "K3")]
