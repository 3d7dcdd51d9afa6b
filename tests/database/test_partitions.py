"""Files for several stores or accounts are each compared only with their own kind."""

import pytest

from support.books import bookings, csv, day, listed, people

STORES = ("leeds", "york")


def sales(number=0):
    return csv([(f"K{100 + n}", 1 + (n * 7 + number * (n + 1)) % 50) for n in range(12)], "sku,units")


@pytest.mark.parametrize(
    ("path", "title", "column"),
    [
        ("acme/sales_{store}_{day}.csv", "", "source"),
        ("acme/{day}/{store}.csv", "", "source"),
        ("acme/store={store}/sales_{day}.csv", "", "store"),
        ("acme/sales_{day}_{serial}.csv", "Store: {store}\n\n", "store"),
    ],
)
def test_a_second_stores_identical_file_is_no_duplicate(site, path, title, column):
    for number, store in enumerate(STORES):
        words = {"store": store, "day": day(0), "serial": f"{0x7F3A91C2 * (number + 1):08x}"}
        site.drop(path.format(**words), title.format(**words) + sales())
    assert site.rows("acme", f"{column} _date") == [(store, day(0)) for store in STORES for _ in range(12)]


def test_numbered_stores_with_the_same_keys_are_asked_about_until_one_comes_again(site):
    site.drop(f"acme/sales_12_{day(0)}.csv", sales())
    assert site.drop(f"acme/sales_47_{day(0)}.csv", sales(1)).setting == "partition_by"
    site.drop(f"acme/sales_12_{day(1)}.csv", sales(2))
    assert site.values("acme", "source") == ["12"] * 24 + ["47"] * 12


@pytest.mark.parametrize("setting", ["", 'mode = "snapshot"', 'replace_by = ["customer"]'])
def test_one_stores_list_never_replaces_anothers(site, setting):
    site.configure(f"[feeds.acme]\n{setting}")
    for number in (0, 1):
        for store in STORES:
            site.drop(f"acme/list_{store}_{day(number)}.csv", listed(people(range(20 + number), store)))
    assert site.rows("acme", "source town") == [(store, store) for store in STORES for _ in range(21)]


def test_accounts_in_titles_keep_their_equal_fees(site):
    def statement(account, first):
        rows = [(row[0], *row[2:]) for row in bookings(range(first, first + 8), prefix=account)]
        rows = sorted(rows + [(day(number), "Bank fee", 2) for number in range(first, first + 8)])
        return csv(rows, "day,payee,amount", f"Account:,{account}\n\n")

    for first in (0, 4):
        for number, account in enumerate(["40117733", "40119054"]):
            site.drop(f"acme/statement_{day(first + 7)}_{first}{number}a9c3f1e.csv", statement(account, first))
    assert site.values("acme", "account") == ["40117733"] * 60 + ["40119054"] * 60
    unnamed = site.drop(f"acme/statement_{day(15)}.csv", statement("40117733", 8).split("\n\n")[1])
    assert (unnamed.status, "which account" in unnamed.message) == ("held", True)


def test_a_serial_is_no_partition(site):
    for number in range(4):
        site.drop(f"acme/statement_{7001 + 13 * number}.csv", csv(bookings(range(2 * number, 2 * number + 6))))
    assert ("source" in site.columns("acme"), len(site.values("acme", "ref"))) == (False, 48)


def test_partition_by_a_column_replaces_only_the_groups_that_a_file_has(site):
    site.configure('[feeds.acme]\nmode = "snapshot"\npartition_by = ["town"]')
    site.drop("acme/list_1.csv", listed(people(range(4)) + people(range(4), "York")))
    site.drop("acme/list_2.csv", listed(people(range(1, 4), "York")))
    assert site.rows("acme", "customer name town") == sorted(people(range(4)) + people(range(1, 4), "York"))


def test_an_empty_partition_by_says_that_there_are_none(site):
    site.configure('[feeds.acme]\nmode = "snapshot"\npartition_by = []')
    for store in STORES:
        site.drop(f"acme/list_{store}_{day(0)}.csv", listed(people(range(5), store)))
    assert site.values("acme", "town") == ["york"] * 5


def test_a_table_with_no_load_id_does_not_lose_one_stores_rows_to_anothers(site):
    site.sql("CREATE TABLE acme (customer varchar(9), name varchar(20), town varchar(20))")
    site.configure('[feeds.acme]\nmode = "snapshot"')
    outcomes = [site.drop(f"acme/list_{store}_{day(0)}.csv", listed(people(range(5), store))) for store in STORES]
    assert (outcomes[1].setting, site.values("acme", "town")) == ("partition_by", ["leeds"] * 5)


def test_from_path_and_from_title_fill_columns(site):
    site.configure(
        "[[feeds.acme.columns]]\nname = 'till'\nfrom_path = 't(\\d+)'\n"
        "[[feeds.acme.columns]]\nname = 'clerk'\nfrom_title = 'Counted by (\\w+)'"
    )
    site.drop(f"acme/t7_{day(0)}.csv", "Counted by Night\n\n" + sales())
    assert set(site.rows("acme", "till clerk")) == {(7, "Night")}


def test_a_name_may_tell_two_things(site):
    names = [f"{town}_{channel}" for town in STORES for channel in ("shop", "web")]
    for number in (0, 1):
        for name in names:
            site.drop(f"acme/list_{name}_{day(number)}.csv", listed(people(range(20 + number), name)))
    assert site.rows("acme", "source town") == [(name, name) for name in names for _ in range(21)]


def test_a_store_in_a_title_needs_no_colon(site):
    for number, store in enumerate(["Bonn", "Ulm"]):
        site.drop(f"acme/sales_{day(0)}_{number}f3a91c2b.csv", f"Tagesumsatz Filiale {store}\n\n{sales(number)}")
    assert site.values("acme", "filiale") == ["Bonn"] * 12 + ["Ulm"] * 12


@pytest.mark.parametrize("names", [("", "_york"), ("_york", "")])
def test_a_further_word_that_lands_with_the_plain_name_each_day_is_asked_about(site, names):
    for number in (0, 1):
        outcomes = [site.drop(f"acme/sales{name}_{day(number)}.csv", sales(number + len(name))) for name in names]
    assert outcomes[1].setting == "partition_by"
    site.cli("settle", "--answer", 1)
    assert site.values("acme", "source") == [None] * 24 + ["york"] * 24


@pytest.mark.parametrize("name", ["{}von{}", "part_{}_of_{}"])
def test_parts_that_say_how_many_they_are(site, name):
    for number, total in enumerate((3, 3, 2)):
        rows = people(range(number, 10 * total + 8))
        for part in range(total):
            share = rows[13 * part : 13 * part + 13]
            site.drop(f"acme/list_{day(number)}_{name.format(part + 1, total)}.csv", listed(share))
    site.cli("settle", "--answer", 2)  # so many have left that it asks
    assert site.rows("acme", "customer name town") == rows


def test_rows_may_slide_between_parts_that_are_overwritten(site):
    for rows in (people(range(40)), people(range(2, 42))):
        for part in (0, 1):
            site.drop(f"acme/list_part{part + 1}.csv", listed(rows[20 * part : 20 * part + 20]))
    assert site.rows("acme", "customer name town") == rows
