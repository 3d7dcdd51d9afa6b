"""Feeds whose files look like another kind's."""

import os
import tomllib
from datetime import UTC, datetime

import pytest

from support.books import COLUMNS, HEADER, bookings, csv, day, listed, people
from support.workbooks import xlsx


def send(site, number, rows, header=HEADER, stem="data"):
    return site.drop(f"acme/{stem}_{day(number)}.csv", csv(rows, header))


def recommended(site):
    """The settings that `settle --recommended` writes."""
    site.cli("settle", "--recommended")
    return tomllib.loads((site.folder / "feeds.toml").read_text())["feeds"]["acme"]


def test_a_second_empty_day_under_one_name_takes_nothing_away(site):
    for rows in ([], bookings([1]), bookings([2]), []):
        site.drop("acme/export.csv", csv(rows))
    assert site.rows("acme", COLUMNS) == bookings([1, 2])


def test_under_one_name_a_correction_or_a_resend_is_about_one_delivery(site):
    days = [people(range(start, start + 10)) for start in (0, 10, 20)]
    for rows in (*days, days[2][1:], days[0]):
        assert site.drop("acme/export.csv", listed(rows)).status != "held"
    assert site.rows("acme", "customer name town") == days[0] + days[1] + days[2][1:]


@pytest.mark.parametrize("name", ["count_2027-03-12T{:02}00.csv", "count_77{:02}.csv"])
def test_small_counts_are_alike_by_chance(site, name):
    for hour, counts in enumerate([(0, 1, 2), (3, 0, 1), (1, 2, 3), (0, 0, 3)], 8):
        site.drop(f"acme/{name.format(hour)}", csv(zip(["North", "South", "Side"], counts, strict=True), "door,guests"))
    assert len(site.values("acme", "door")) == 12


def test_a_suffix_with_the_same_numbers_and_other_rows_is_no_version(site):
    for suffix, prefix in (("", "TX"), ("_outlet", "OU")):
        rows = [(row[0], 700 + n, f"{prefix} {row[2]}", row[3]) for n, row in enumerate(bookings([0], 8, prefix))]
        outcome = site.drop(f"acme/data_{day(0)}{suffix}.csv", csv(rows, "day,receipt_no,payee,amount"))
    assert (outcome.status, len(site.values("acme", "payee"))) == ("held", 8)


def test_a_file_of_corrections_removes_no_row_and_can_amend(site):
    rows = bookings([0], 6)
    send(site, 0, rows)
    amended = [(*row[:3], 1) for row in rows[:4]]
    assert site.drop(f"acme/data_{day(0)}_corrections.csv", csv(amended)).status == "held"
    site.cli("settle", "--answer", 2)
    assert site.rows("acme", COLUMNS) == amended + rows[4:]


@pytest.mark.parametrize("settings", ["", 'mode = "window"'])
@pytest.mark.parametrize("numbering", ["{row}", "id-{export}-{row}"])
def test_an_id_that_each_export_makes_anew_is_no_key(site, numbering, settings):
    site.configure(f"[feeds.acme]\n{settings}")
    for first in (0, 2, 4):
        book = [(row[0], *row[2:]) for row in bookings(range(first, first + 6))]
        rows = [(numbering.format(row=n, export=first), *row) for n, row in enumerate(book, 1)]
        send(site, first + 5, rows, "nr,day,payee,amount")
    assert site.rows("acme", "day payee amount") == sorted((row[0], *row[2:]) for row in bookings(range(10)))


def test_an_order_keeps_its_own_date_when_it_is_amended(site):
    first = [(*row, row[0]) for row in bookings([0], 6)]
    second = [(*row[:3], 1, day(1)) for row in first[:2]] + [(*row, row[0]) for row in bookings([1], 6)]
    for number, rows in enumerate((first, second)):
        send(site, number, rows, f"{HEADER},updated")
    assert site.rows("acme", f"{COLUMNS} updated") == sorted(first[2:] + second)


def test_a_few_campaigns_whose_figures_all_move(site):
    for last in (1, 2, 3):
        rows = [(day(n), name, 10 * last + n) for n in (last - 1, last) for name in ("Brand", "Video", "Search")]
        send(site, last, rows, "day,campaign,clicks")
    assert site.values("acme", "clicks") == sorted([10, 21, 32, 33] * 3)


def test_a_figure_that_each_export_works_out_anew_is_asked_about(site):
    for first in (0, 2):
        rows = [(row[0], *row[2:], row[3] + 1 + first) for row in bookings(range(first, first + 6))]
        send(site, first + 5, rows, "day,payee,amount,converted")
    assert (recommended(site)["key"], len(site.values("acme", "day"))) == (["payee", "amount"], 32)


def test_keyless_rows_in_another_letter_case_are_the_same_and_other_spellings_hold(site):
    def window(first, spelt):
        rows = [(row[0], spelt(row[2]), row[3]) for row in bookings(range(first, first + 6), 6)]
        return send(site, first + 5, rows, "day,payee,amount")

    window(0, str)
    assert window(1, str.upper).rows_changed == 30
    assert (window(2, "The {}".format).status, len(site.values("acme", "day"))) == ("held", 42)


def test_a_reversal_is_asked_about(site):
    first = bookings([0], 6)
    send(site, 0, first)
    send(site, 1, [(*first[2][:3], -first[2][3]), *bookings([1], 6)])
    assert (recommended(site), len(site.values("acme", "ref"))) == ({"mode": "append"}, 13)


@pytest.mark.parametrize(("stem", "paid", "gained"), [("data", 5, 1), ("data", 25, 0), ("unpaid", 0, 1)])
def test_open_items_are_asked_about(site, stem, paid, gained):
    items = bookings(range(-60, 1, 2), 1)
    send(site, 0, items, stem=stem)
    later = [row for row in items if row is not items[paid]] + bookings([1], gained, "NW")
    assert send(site, 1, later, stem=stem).setting == "mode"
    assert (recommended(site), site.rows("acme", COLUMNS)) == ({"mode": "snapshot"}, later)


def test_an_orders_lines_are_known_by_their_numbers(site):
    lines = [(5000 + n // 2, 10 + 10 * (n % 2), f"A{100 + 7 * n}", 3 + n, "open") for n in range(12)]
    send(site, 0, lines[:6], "vbeln,posnr,matnr,menge,status")
    send(site, 1, [(*lines[0][:4], "sent"), *lines[6:]], "vbeln,posnr,matnr,menge,status")
    assert recommended(site) == {"mode": "upsert", "key": ["vbeln", "posnr"]}


def test_receipts_that_are_numbered_anew_each_day_add_up(site):
    for number in range(3):
        rows = [(n, day(number), ["Tea", "Coffee"][(n + number) % 2], 3) for n in range(1, 9)]
        assert send(site, number, rows, "receipt,day,article,amount").status == "loaded"
    assert len(site.values("acme", "receipt")) == 24


def test_one_unchanged_day_does_not_make_a_series_a_snapshot(site):
    for number, shift in enumerate((0, 1, 2, 2)):
        send(site, number, [(f"C{n}", 100 + 9 * n + shift) for n in range(6)], "currency,rate")
    assert (recommended(site), len(site.values("acme", "rate"))) == ({"mode": "append"}, 24)


@pytest.mark.parametrize("names", [("januar", "februar"), ("88120", "88437")])
def test_monthly_charges_with_no_date_in_their_names_are_asked_about(site, names):
    for name, days_ago in zip(names, (31, 0), strict=True):
        rows = [(f"L{100 + n}", 20 + n) for n in range(10)]
        site.drop(f"acme/bill_{name}.csv", csv([*rows, (f"N{days_ago}", 5)], "line,charge"), age=days_ago * 24 * 60)
    assert (recommended(site), len(site.values("acme", "line"))) == ({"mode": "append"}, 22)


@pytest.mark.parametrize("marks", [("I", "U", "D"), ("Création", "Modification", "Suppression")])
def test_a_change_feeds_answer_deletes_too(site, marks):
    new, changed, deleted = marks
    send(site, 0, [(new, *row) for row in people(range(6))], "op,customer,name,town")
    send(site, 1, [(changed, *people([0], "York")[0]), (deleted, *people([1])[0])], "op,customer,name,town")
    assert recommended(site)["delete_when"] == {"op": deleted}
    assert site.rows("acme", "customer name town") == people([0], "York") + people(range(2, 6))


def test_a_window_of_weeks_keeps_those_that_age_out(site):
    book = [(2027, week, town, 13 * week + len(town)) for week in range(1, 11) for town in ("Leeds", "York", "Ely")]
    for number in range(3):
        send(site, 7 * number, book[3 * number : 3 * number + 24], "jahr,kw,ort,menge")
    assert recommended(site) == {"mode": "window", "key": ["jahr", "kw", "ort"]}
    assert site.rows("acme", "jahr kw ort menge") == sorted(book)


def test_a_window_goes_on_when_its_key_is_dropped(site):
    for first in (0, 2):
        send(site, first + 5, bookings(range(first, first + 6)))
    send(site, 9, [(row[0], *row[2:]) for row in bookings(range(4, 10))], "day,payee,amount")
    assert len(site.values("acme", "day")) == 40


def test_a_store_does_not_drop_out_of_a_window_unasked(site):
    def window(first, towns):
        rows = [(day(n), town, 7 * n + len(town)) for n in range(first, first + 8) for town in towns]
        return send(site, first + 7, rows, "day,town,takings")

    for first in (0, 1):
        window(first, ["Leeds", "York", "Ely"])
    assert "whose town is 'Ely'" in window(2, ["Leeds", "York"]).message


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (2, 3, 1, 0)])
def test_a_late_file_brings_no_voided_row_back(site, order):
    book = bookings(range(12), 1)
    for first in order:
        send(site, first + 7, [row for row in book[first : first + 8] if first < 3 or row is not book[8]])
    assert site.rows("acme", COLUMNS) == [*book[:8], *book[9:11]]


def test_a_date_that_gains_a_time_is_the_same_rows(site):
    for first, time in ((0, ""), (2, ""), (4, " 14:05")):
        send(site, first + 5, [(row[0] + time, *row[1:]) for row in bookings(range(first, first + 6))])
    assert site.values("acme", "ref") == [row[1] for row in bookings(range(10))]


def test_an_instant_is_the_same_under_any_offset(site):
    for first, time in ((0, "T10:05:00+00:00"), (2, "T10:05:00+00:00"), (4, "T11:05:00+01:00")):
        rows = [(row[0] + time, *row[2:]) for row in bookings(range(first, first + 6))]
        outcome = send(site, first + 5, rows, "at,payee,amount")
    assert (outcome.rows_new, len(site.values("acme", "amount"))) == (8, 40)


def test_later_files_wait_behind_one_that_restates_its_days(site):
    def window(first, spelt):
        rows = [(row[0], spelt.format(row[2]), row[3]) for row in bookings(range(first, first + 4), 6)]
        return send(site, first + 3, rows, "day,payee,amount")

    outcomes = [window(first, "{}" if first < 2 else "The {}") for first in range(6)]
    assert [outcome.status for outcome in outcomes] == ["loaded"] * 2 + ["held"] * 4
    site.cli("settle", "--load", outcomes[2].load_id, "--answer", 2)
    assert site.rows("acme", "day amount") == sorted((row[0], row[3]) for row in bookings(range(9), 6))


def test_a_months_actuals_take_the_place_of_its_forecast(site):
    for month in (1, 2):
        types = ["Ist" if n < month else "FC" for n in range(3)]
        header = ",".join(f"{kind} {name} 2027" for kind, name in zip(types, ("Jan", "Feb", "Mrz"), strict=True))
        rows = [(f"K{400 + n}", 10 + n, 20 * month + n, 50 + n) for n in range(4)]
        site.drop(f"acme/forecast_2027_0{month}.csv", csv(rows, f"konto,{header}"))
    assert site.rows("acme", "month type") == [(1, "Ist")] * 4 + [(2, "Ist")] * 4 + [(3, "FC")] * 4


def test_totals_from_the_first_of_the_month_replace_those_of_fewer_days(site):
    for first, last, units in (("01.03", "30.03", 30), ("01.03", "31.03", 31), ("01.04", "01.04", 1)):
        title = f"Zeitraum: {first}.2027 bis {last}.2027\n\n"
        site.drop(f"acme/sales_{8800 + units}.csv", csv([(f"K{n}", units * n) for n in (1, 2, 3)], "sku,units", title))
    assert site.values("acme", "units") == [1, 2, 3, 31, 62, 93]


def test_names_with_the_day_first_rank_by_their_dates_in_any_order(site):
    lists = {"03-04-2026": range(2, 22), "29-03-2026": range(20), "02-04-2026": range(1, 21)}
    outcomes = [site.drop(f"acme/list_{name}.csv", listed(people(numbers))) for name, numbers in lists.items()]
    assert "4 March 2026 or 3 April 2026" in outcomes[0].message
    assert site.rows("acme", "customer name town") == people(range(2, 22))
    assert max(site.values("acme", "_date")) == "2026-04-03"


def test_the_day_on_which_a_file_lands_tells_its_names_date(site):
    landed = datetime(2026, 4, 4, 6, tzinfo=UTC).timestamp()
    os.utime(site.put("acme/list_04-03-2026.csv", listed(people([1]))), (landed, landed))
    site.load()
    assert site.values("acme", "_date") == ["2026-04-03"]


def test_an_unreadable_day_under_one_name_stays_held(site):
    for content in (csv(bookings([0])), csv(bookings([1])), b"PK\x03\x04 cut short", csv(bookings([3]))):
        site.drop("acme/export.csv", content)
    assert site.sql("SELECT COUNT(*) FROM dropload_loads WHERE status = 'held'") == [(1,)]


@pytest.mark.parametrize("settings", ["", 'mode = "append"'])
def test_a_missed_day_that_was_caught_up_on_doubles_nothing(site, settings):
    site.configure(f"[feeds.acme]\n{settings}")
    for number, days in ((0, [0]), (2, [1, 2]), (1, [1])):
        send(site, number, bookings(days))
    assert site.rows("acme", COLUMNS) == bookings(range(3))


def test_the_latest_so_many_rows_void_none_as_they_age_out(site):
    book = bookings(range(-11, -6), 10)  # from the first of a month
    for number in range(3):
        site.drop(f"acme/latest_{7001 + number}.csv", csv(book[3 * number : 3 * number + 40]))
    assert site.rows("acme", COLUMNS) == book[:46]


def test_a_month_to_date_voids_a_row_of_its_first_day(site):
    book = bookings(range(-11, -5))
    send(site, -7, book[:20])
    send(site, -6, book[1:])
    assert site.rows("acme", COLUMNS) == book[1:]


def test_a_row_that_moves_to_another_sheet_says_so(site):
    for last in (5, 6):
        sheets = {"Booked": bookings(range(last - 5, last)), "Pending": bookings([last])}
        site.drop(f"acme/data_{day(last)}.xlsx", xlsx(**{n: [HEADER.split(","), *rows] for n, rows in sheets.items()}))
    assert site.values("acme", "_sheet") == ["Booked"] * 24 + ["Pending"] * 4


def test_a_months_file_is_newer_than_its_days(site):
    for number in range(5):
        send(site, number, bookings([number]))
    month = [(*row[:3], 1) if n == 6 else row for n, row in enumerate(bookings(range(5))) if n != 9]
    site.drop("acme/data_2027-03.csv", csv(month))
    assert site.rows("acme", COLUMNS) == month


def test_the_total_of_one_store_is_left_out(site):
    rows = [HEADER.split(","), *bookings([0])]
    outcome = site.drop(f"acme/data_{day(0)}.xlsx", xlsx(Nord=rows, Totale=rows))
    assert ("left out" in outcome.message.lower(), site.rows("acme", COLUMNS)) == (True, bookings([0]))


def test_times_of_day_under_dated_names_are_asked_about(site):
    for number in (0, 1):
        send(site, number, [(f"E{n}", "08:00", f"16:{30 * (n == number):02}") for n in range(10)], "staff,came,left")
    assert (recommended(site), len(site.values("acme", "staff"))) == ({"mode": "append"}, 20)


def test_a_year_to_date_with_a_sheet_for_each_month(site):
    months = {name: [("code", "amount"), *((f"K{n}", len(name) * 9 + n) for n in range(6))] for name in ("Jan", "Febr")}
    site.drop("acme/costs_2027-01.xlsx", xlsx(Jan=months["Jan"]))
    site.drop("acme/costs_2027-02.xlsx", xlsx(**months))
    assert (recommended(site), len(site.values("acme", "code"))) == ({"mode": "snapshot"}, 12)


def test_undated_rows_that_sum_up_several_deliveries_are_upserts(site):
    lines = [(f"SO{500 + n}", 20 + n) for n in range(18)]
    for number in range(3):
        send(site, number, lines[6 * number : 6 * number + 6], "order_no,amount")
    send(site, 3, lines, "order_no,amount")
    assert (recommended(site)["mode"], site.rows("acme", "order_no amount")) == ("upsert", lines)


def test_a_parents_key_is_the_number_that_counts_on_and_not_its_customer(site):
    records = []
    for number, customer in enumerate((310, 127, 254, 199)):
        records += [("ENT", f"C{customer}", f"F{7000 + number}", day(0)), ("LIG", f"P{100 + number}", 2)]
    site.drop(f"acme/data_{day(0)}.txt", "".join(",".join(map(str, record)) + "\n" for record in records))
    assert site.values("acme_lig", "parent_key") == ["F7000", "F7001", "F7002", "F7003"]


def test_undated_rows_are_a_duplicate_however_long_ago_they_came(site):
    for number in range(30):
        site.put(f"acme/list_{7000 + number}.csv", listed(people(range(10 * number, 10 * number + 10))))
    site.load()
    assert site.drop("acme/list_7030.csv", listed(people(range(10)))).status == "duplicate"
    assert site.drop("acme/list_7031.csv", listed(people(range(19, 9, -1))).replace(",", ";")).status == "duplicate"
