"""Feeds that look like a list, a version or a complete file at first, and are none."""

import pytest

from support.books import bookings, csv, day, listed, people
from support.workbooks import xlsx

PEOPLE = "customer name town"


def send(site, number, rows, header, stem="data"):
    return site.drop(f"acme/{stem}_{day(number)}.csv", csv(rows, header))


def states(away):
    return [(f"E{100 + n}", "K" if n in away else "A") for n in range(30)]


def test_changes_that_last_a_day_are_asked_about_and_every_day_is_kept(site):
    outcomes = [send(site, n, states(away), "pnr,st") for n, away in enumerate([(1,), (4, 9), (12, 20), (3,)])]
    assert [outcome.status for outcome in outcomes] == ["loaded", "loaded", "held", "held"]
    site.cli("settle", "--recommended")
    assert len(site.values("acme", "pnr")) == 120


def test_a_list_that_goes_back_to_an_earlier_state_stays_a_snapshot(site):
    for number, away in enumerate([(), (4, 9), (), (7, 8), (7, 8, 11, 12)]):
        assert send(site, number, states(away), "pnr,st").status == "loaded"
    assert len(site.values("acme", "pnr")) == 30


@pytest.mark.parametrize(("stem", "header"), [("attendance", "pnr,st"), ("hr", "pnr,Anwesenheit")])
def test_a_record_that_is_named_one_is_asked_about_at_once(site, stem, header):
    outcomes = [send(site, n, states(away), header, stem) for n, away in enumerate([(1,), (4,)])]
    assert outcomes[1].setting == "mode"


def totals(number):
    return [(f"R{10 + n}", 100 * n + (7 + n) * number) for n in range(8)]


@pytest.mark.parametrize("name", ["sales_mtd_{day}", "sales_{serial}"])
def test_running_totals_are_asked_about(site, name):
    paths = [f"acme/{name.format(day=day(n), serial=7710 + n)}.csv" for n in (0, 1)]
    outcomes = [site.drop(path, csv(totals(n), "rep,sales")) for n, path in enumerate(paths)]
    assert "running totals" in outcomes[1].message


def test_readings_that_grow_are_told_apart_by_their_dates(site):
    for number in range(3):
        send(site, number, totals(number), "meter,reading")
    assert len(set(site.rows("acme", "meter _date"))) == 24


def sales(number):
    return csv([(f"K{100 + n}", 1 + (n * 7 + number * (n + 1)) % 50) for n in range(12)], "sku,units")


@pytest.mark.parametrize("names", [("", "_york"), ("_york", "")])
def test_a_further_word_that_lands_with_the_plain_name_replaces_no_other_figures_unasked(site, names):
    outcomes = [site.drop(f"acme/sales{name}_{day(0)}.csv", sales(len(name))) for name in names]
    assert outcomes[1].setting == "partition_by"
    site.cli("settle", "--answer", 1)
    assert site.values("acme", "source") == [None] * 12 + ["york"] * 12


def test_it_is_a_version_once_a_person_says_so_or_if_it_takes_its_time(site):
    site.drop(f"acme/sales_{day(0)}.csv", sales(0), age=2000)
    assert site.drop(f"acme/sales_{day(0)}_uusi.csv", sales(1)).status == "loaded"
    site.drop(f"acme/sales_{day(1)}.csv", sales(2))
    assert site.drop(f"acme/sales_{day(1)}_uusi.csv", sales(3)).status == "held"
    site.cli("settle", "--answer", 2)
    assert len(site.values("acme", "sku")) == 24


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([range(20), range(20, 40), range(40, 44)], [range(20), [*range(20, 34), *range(40, 42)]]),
        ([range(0, 45, 3), range(1, 45, 3), range(2, 45, 3)], [range(2, 45, 2), range(1, 45, 2)]),
    ],
)
def test_fewer_parts_than_last_time_may_be_all(site, before, after):
    site.configure('[feeds.acme]\nmode = "snapshot"')
    for number, parts in enumerate((before, after)):
        for which, rows in enumerate(parts, 1):
            site.drop(f"acme/data_{day(number)}_{which}.csv", listed(people(rows)))
    assert site.rows("acme", PEOPLE) == people(sorted(n for rows in after for n in rows))


def test_full_parts_wait_for_a_short_last_one(site):
    site.configure('[feeds.acme]\nmode = "snapshot"')
    for number, parts in enumerate(([range(20), range(20, 40), range(40, 44)], [range(20), range(20, 40)])):
        for which, rows in enumerate(parts, 1):
            site.drop(f"acme/data_{day(number)}_{which}.csv", listed(people(rows)))
    assert site.rows("acme", PEOPLE) == people(range(44))


def test_a_small_store_does_not_drop_out_of_a_window_unasked(site):
    def window(first, towns):
        days = range(first, first + 5)
        rows = [(day(n), town, 7 * n + len(town)) for n in days for town in towns]
        return send(site, first + 4, rows, "day,town,takings")

    towns = ["Leeds", "York", "Hull", "Bath", "Ripon", "Ely"]
    for first in (0, 1):
        window(first, towns)
    assert "whose town is 'Ely'" in window(2, towns[:-1]).message


def test_a_few_undated_rows_with_a_key_are_a_duplicate_however_long_ago_they_came(site):
    for number in range(30):
        site.put(f"acme/list_{7000 + number}.csv", listed(people(range(2 * number, 2 * number + 2))))
    site.load()
    assert site.drop("acme/list_7030.csv", listed(people([1, 0]))).status == "duplicate"


def test_an_undated_window_may_reach_back_over_many_deliveries(site):
    site.configure('[feeds.acme]\nmode = "window"')
    for number in range(35):
        site.put(f"acme/list_{day(number)}.csv", listed(people(range(max(0, 2 * number - 60), 2 * number + 2))))
    site.load()
    assert site.rows("acme", PEOPLE) == people(range(70))


def lines_of(orders):
    return [(ref, n, f"K{amount % 50 + n}") for _, ref, _, amount in orders for n in range(1, 2 + amount % 3)]


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (0, 3, 1, 2)])
@pytest.mark.parametrize("sheets", [("Orders", "Lines"), ("Lines", "Orders")])
def test_undated_lines_go_with_their_voided_order(site, order, sheets):
    book, files = bookings(range(10)), []
    voided, shortened = book[18], next(row for row in book[20:] if len(lines_of([row])) > 1)
    dropped = lines_of([shortened])[-1]
    for number in range(4):
        orders = [row for row in book[4 * number : 4 * number + 28] if row != voided or number < 2]
        lines = [line for line in lines_of(orders) if line != dropped or number < 3]
        tables = {"Orders": [("day", "ref", "payee", "amount"), *orders], "Lines": [("order", "pos", "sku"), *lines]}
        files.append(xlsx(**{name: tables[name] for name in sheets}))
    for number in order:
        last = site.drop(f"acme/week_{day(number + 6)}.xlsx", files[number])
        site.cli("settle", "--recommended")
    table = "acme_lines" if sheets[0] == "Orders" else "acme"
    wanted = [line for line in lines_of(row for row in book if row != voided) if line != dropped]
    assert site.rows(table, "order pos sku") == wanted
    if order[-1] == 3:
        site.cli("undo", last.load_id, "--yes")
        assert site.rows(table, "order pos sku") == lines_of(row for row in book[:36] if row != voided)


def test_an_answer_about_a_files_main_table_leaves_its_other_tables_alone(site):
    for number in range(3):
        prices = [("sku", "price"), *((f"K{100 + n}", 10 + n + (n == number)) for n in range(20))]
        sold = [("day", "ref", "payee", "amount"), *bookings([number])]
        site.drop(f"acme/daily_{day(number)}.xlsx", xlsx(Prices=prices, Sold=sold))
        site.cli("settle", "--recommended")
    assert len(site.values("acme", "sku")) == 20
    assert site.rows("acme_sold", "day ref payee amount") == bookings(range(3))
