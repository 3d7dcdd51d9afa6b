"""Feeds that look like a list, a version or a complete file at first, and are none."""

import tomllib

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


def test_running_totals_of_a_few_names_are_asked_about(site):
    for number in (0, 1):
        rows = [("2027-03", f"Shop {chr(65 + n)}", figure) for n, (_, figure) in enumerate(totals(number))]
        outcome = send(site, number, rows, "month,shop,sales", "sales_mtd")
    assert "running totals" in outcome.message


def test_a_file_named_to_date_has_its_first_day_whole(site):
    book = bookings(range(4))
    for last, rows in enumerate((book[:8], book[:12], book[1:])):
        send(site, last + 1, rows, "day,ref,payee,amount", "mtd")
    assert site.rows("acme", "day ref payee amount") == book[1:]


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


def recommended(site):
    site.cli("settle", "--recommended")
    return tomllib.loads((site.folder / "feeds.toml").read_text())["feeds"]["acme"]["mode"]


BOOKED = "day,ref,payee,amount"


def test_a_corrected_sign_in_a_window_is_an_amendment(site):
    book = bookings(range(8))
    for first in range(3):
        book[17] = (*book[17][:3], -book[17][3]) if first == 2 else book[17]
        assert send(site, first + 5, book[4 * first : 4 * first + 24], BOOKED).status == "loaded"
    assert site.rows("acme", "day ref payee amount") == book


def by_month(months):
    return [(town, 1000 + 37 * month + len(town), 2026, month) for month in months for town in ("Ely", "Hull", "Leeds")]


@pytest.mark.parametrize(
    ("name", "first"), [("actuals_2026-{:02}", lambda last: 1), ("last_months", lambda last: last - 4)]
)
def test_periods_in_the_rows_add_up_or_roll_on(site, name, first):
    for last in (5, 6, 7):
        rows = by_month(range(first(last), last + 1))
        site.drop(f"acme/{name.format(last)}.csv", csv(rows, "town,actual,year,period"))
        site.cli("settle", "--recommended")
    assert site.rows("acme", "town actual year period") == sorted(by_month(range(1, 8)))


@pytest.mark.parametrize("constant", ["2026-{:02}", "INV-88{}"])
def test_the_same_charges_under_another_period_or_invoice_are_kept(site, constant):
    for month in (5, 6, 7):
        rows = [(f"L{100 + n}", 10 + n % 3, constant.format(month)) for n in range(12)]
        site.drop(f"acme/bill_2026-{month:02}.csv", csv(rows, "licence,charge,doc"))
        site.cli("settle", "--recommended")
    assert len(site.values("acme", "licence")) == 36


@pytest.mark.parametrize("times", [("0600", "1800"), ("AM", "PM")])
def test_two_lists_a_day_are_no_two_stores(site, times):
    for number in range(4):
        name = f"acme/crm_{day(number // 2)}_{times[number % 2]}.csv"
        outcome = site.drop(name, listed(people(range(number, 25 + number))), age=(4 - number) * 720)
        assert outcome.status == "loaded"
    assert site.rows("acme", PEOPLE) == people(range(3, 28))


def test_rows_changed_in_the_last_days_are_upserts(site):
    tickets = {f"T{100 + n}": day(n // 4) for n in range(28)}
    send(site, 6, [(key, "open", on) for key, on in tickets.items()], "ticket,state,stamp")
    tickets |= {f"T{100 + n}": day(7) for n in (0, 1, 2, 3, 28, 29)}
    send(site, 7, [(key, "open", on) for key, on in tickets.items()], "ticket,state,stamp")
    assert recommended(site) == "upsert"


@pytest.mark.parametrize(("stem", "figure"), [("list", "Preis"), ("delta", "limit")])
def test_a_few_changes_to_a_list_are_asked_about(site, stem, figure):
    send(site, 0, [(f"K{100 + n}", 50 + n) for n in range(30)], f"sku,{figure}", stem)
    send(site, 1, [(f"K{100 + n}", 900 + n) for n in (3, 8, 21)], f"sku,{figure}", stem)
    assert (recommended(site), len(site.values("acme", "sku"))) == ("upsert", 30)


def test_a_keyless_row_that_is_amended_on_a_whole_first_day(site):
    book = [(row[0], *row[2:]) for row in bookings(range(5), 6)]
    for first in range(3):
        book[13] = (*book[13][:2], 1) if first == 2 else book[13]
        send(site, first + 2, book[6 * first : 6 * first + 18], "day,payee,amount")
    assert site.rows("acme", "day payee amount") == sorted(book)


def test_statements_that_share_a_day_with_one_row_are_asked_about(site):
    book = [(row[0], *row[2:]) for row in bookings(range(15), 1)]
    for first in (0, 7):
        send(site, first + 7, book[first : first + 8], "day,payee,amount")
    assert (recommended(site), site.rows("acme", "day payee amount")) == ("window", book)


@pytest.mark.parametrize(
    ("names", "mode"),
    [
        (("Stunden_KW38", "Stunden_KW39"), "append"),
        (("lieferung_2027-03-12", "lieferung_2027-03-13"), "append"),
        (("Kunden_KW38", "Kunden_KW39"), "snapshot"),
        (("price_list_2027-03", "price_list_2027-04"), "snapshot"),
    ],
)
def test_the_name_decides_what_is_recommended_for_unchanged_figures(site, names, mode):
    for number, name in enumerate(names):
        rows = [(f"K{100 + n}", 40 - (n == number)) for n in range(15)]
        site.drop(f"acme/{name}.csv", csv(rows, "code,figure"), age=10_000 * (1 - number))
    assert recommended(site) == mode


def test_undated_amounts_under_one_name_a_month_later_are_asked_about(site):
    for number, age in enumerate((45_000, 0)):
        rows = [(f"E{100 + n}", 80 + 17 * n + (n == number)) for n in range(15)]
        outcome = site.drop("acme/pension.csv", csv(rows, "staff,paid"), age=age)
    assert outcome.setting == "on_overwrite"
    site.cli("settle", "--answer", 2)
    assert len(site.values("acme", "staff")) == 30


def test_a_days_parts_are_sent_again_with_fewer_rows(site):
    book = bookings([0], 22)
    for rows in (book, book[:2] + book[6:]):
        for start in range(0, len(rows), 10):
            site.drop(f"acme/data_{day(0)}_part{start // 10 + 1}.csv", csv(rows[start : start + 10]))
    assert site.rows("acme", "day ref payee amount") == rows


def test_orders_that_come_again_whole_can_lose_a_line(site):
    lines = [(f"SO{500 + order}", n, 3 * order + n, "open") for order in range(8) for n in (1, 2, 3)]
    again = [(*line[:3], "shipped") for line in lines[:5]]
    for number, rows in enumerate((lines, again)):
        send(site, number, rows, "order_no,line,qty,state")
    site.cli("settle", "--answer", 3)
    assert site.rows("acme", "order_no line qty state") == again + lines[6:]


def test_a_second_payment_of_an_invoice_does_not_overwrite_the_first(site):
    invoices = [(f"INV{700 + n}", day((n + 1) // 2), 100 + 37 * n) for n in range(24)]
    second = [(*invoices[4][:2], 15), *invoices[1::2]]
    for number, rows in enumerate((invoices[::2], second)):
        send(site, 20 + 7 * number, rows, "invoice,issued,sum")
    assert (recommended(site), len(site.values("acme", "invoice"))) == ("append", 25)


@pytest.mark.parametrize(("answer", "count"), [(1, 7), (2, 4)])
def test_a_repeat_order_is_asked_about(site, answer, count):
    lines = [(f"K{100 + n}", 2 + n) for n in range(4)]
    site.drop("acme/PO_4501.csv", csv(lines, "sku,qty"), age=3000)
    assert site.drop("acme/PO_4503.csv", csv(lines[:3], "sku,qty")).setting == "duplicates"
    site.cli("settle", "--answer", answer)
    assert len(site.values("acme", "sku")) == count


@pytest.mark.parametrize(("name", "status"), [("prices_york_{}", "held"), ("prices_{}_uusi", "loaded")])
def test_mostly_the_same_rows_are_a_version_only_under_a_suffix(site, name, status):
    for number, stem in enumerate(("prices_{}", name)):
        rows = [(f"K{100 + n}", 40 + 7 * n + (n == number)) for n in range(15)]
        outcome = site.drop(f"acme/{stem.format(day(0))}.csv", csv(rows, "sku,price"))
    assert outcome.status == status


def test_numbered_lists_that_land_hours_apart_wait_for_the_answer(site):
    for number in range(4):
        name = f"acme/crm_{day(number // 2)}_00{1 + number % 2}.csv"
        site.drop(name, listed(people(range(number, 25 + number))), age=(4 - number) * 720)
    assert "source" not in site.columns("acme")
    site.cli("settle", "--answer", 2)
    assert site.rows("acme", PEOPLE) == people(range(3, 28))
