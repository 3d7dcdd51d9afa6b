"""What a feed's deliveries mean is worked out from their rows, and asked where they do not tell."""

import pytest

from support.books import COLUMNS, HEADER, bookings, csv, day, listed, people

PEOPLE = "customer name town"


def send(site, number, text, stem="acme/data"):
    return site.drop(f"{stem}_{day(number)}.csv", text)


def settle(site, *arguments):
    return site.cli("settle", *(arguments or ["--recommended"])).stdout


def prices(changed=()):
    return [(f"K{100 + n}", 777 if n in changed else 10 + 3 * n) for n in range(20)]


# Windows


@pytest.mark.parametrize("step", [1, 5, 9])
@pytest.mark.parametrize("path", ["acme/data_{}.csv", "acme/export.csv"])
def test_statements_overlap_by_any_share(site, step, path):
    for first in range(0, 3 * step, step):
        outcome = site.drop(path.format(day(first + 9)), csv(bookings(range(first, first + 10))))
    assert outcome.message == f"window: {4 * step} new, {40 - 4 * step} unchanged."
    assert site.rows("acme", COLUMNS) == bookings(range(2 * step + 10))


def test_a_window_amends_and_voids_but_not_on_its_edges(site):
    first = bookings(range(10))
    send(site, 9, csv(first))
    edges, void, amended = [first[8], first[39]], first[20], (*first[25][:3], 1)
    second = [amended if row == first[25] else row for row in first[8:] if row not in (*edges, void)]
    assert "1 changed, 1 removed" in send(site, 10, csv(second)).message
    assert site.rows("acme", COLUMNS) == sorted([*first[:8], *edges, *second])


def test_a_window_with_a_reject_removes_nothing(site):
    send(site, 9, csv(bookings(range(10))))
    second = bookings(range(2, 12))
    spoilt = [(*row, "stray") if number == 10 else row for number, row in enumerate(second)]
    assert "rows that it lacks stay" in send(site, 11, csv(spoilt)).message
    assert site.rows("acme", COLUMNS) == bookings(range(12))


def test_with_no_key_twins_stay_twins(site):
    book = [(row[0], *row[2:]) for row in bookings(range(14))]
    book = sorted([*book, book[20], book[33], book[50]])
    for last, rows in ((9, book[:38]), (13, book[30:])):
        send(site, last, csv(rows, "day,payee,amount"))
    assert site.rows("acme", "day payee amount") == book


def test_an_export_stamp_hides_no_overlap(site):
    for first in (0, 4):
        rows = [(*row, f"{day(first + 9)} 02:15:07") for row in bookings(range(first, first + 10))]
        outcome = send(site, first + 9, csv(rows, f"{HEADER},exported"))
    assert (outcome.rows_unchanged, site.rows("acme", COLUMNS)) == (24, bookings(range(14)))


def test_a_resend_that_lacks_a_column_is_a_duplicate(site):
    rows = bookings([0], 12)
    send(site, 0, csv(rows))
    assert send(site, 1, csv([(*row[:2], row[3]) for row in rows], "day,ref,amount")).status == "duplicate"
    assert site.rows("acme", COLUMNS) == rows


def test_a_resend_doubles_nothing_when_its_original_is_corrected(site):
    rows = bookings([0], 12)
    send(site, 0, csv(rows))
    send(site, 1, csv(rows[::-1]))
    send(site, 0, csv([*rows, *bookings([0], 2, "NW")][1:]))
    assert site.rows("acme", COLUMNS) == sorted(rows + bookings([0], 2, "NW"))


def test_late_rows_of_earlier_days_add_to_them(site):
    late = bookings([0], 2, "LT")
    for number, rows in enumerate([bookings([0]), bookings([1]), late + bookings([2])]):
        outcome = send(site, number, csv(rows))
    assert (outcome.message, len(site.values("acme", "ref"))) == ("append: 6 new.", 14)


def test_a_mode_that_is_set_late_redoes_what_is_loaded(site):
    site.configure('[feeds.acme]\nmode = "append"')
    for first in (0, 7):
        send(site, first + 9, csv(bookings(range(first, first + 10))))
    assert len(site.values("acme", "ref")) == 80
    site.configure('[feeds.acme]\nreplace_by = ["ref"]')
    send(site, 20, csv(bookings([20])))
    assert site.rows("acme", COLUMNS) == bookings([*range(17), 20])


def test_the_mode_goes_with_the_only_file_that_showed_it(site):
    send(site, 0, listed(people(range(20))))
    site.cli("undo", send(site, 1, listed(people(range(1, 21)))).load_id, "--yes")
    send(site, 2, listed(people(range(30, 35))))
    assert site.rows("acme", PEOPLE) == people([*range(20), *range(30, 35)])


# Snapshots


def test_a_snapshot_has_its_history_and_writes_only_changes(site):
    lists = [people(range(20)), people(range(1, 20)) + people([20], "York"), people(range(1, 21))]
    loads = [send(site, number, listed(rows)).load_id for number, rows in enumerate(lists)]
    assert site.values("acme", "_load_id") == [loads[0]] * 19 + [loads[2]]
    assert [row for row in site.rows("acme_history", "customer town _valid_from _valid_to") if row[3]] == [
        ("C100", "Leeds", day(0), day(1)),
        ("C120", "York", day(1), day(2)),
    ]


def test_a_late_snapshot_changes_only_the_history(site):
    for number in (0, 2):
        send(site, number, listed(people(range(number, 20 + number))))
    assert send(site, 1, listed(people(range(1, 21)))).status == "ignored"
    assert site.rows("acme", PEOPLE) == people(range(2, 22))
    assert site.rows("acme_history", "customer _valid_to")[:2] == [("C100", day(1)), ("C101", day(2))]


def test_a_snapshot_that_is_cut_short_stops_only_itself(site):
    for number in (0, 1):
        send(site, number, listed(people(range(number, 40))))
    short = send(site, 2, listed(people(range(1, 9))))
    assert (short.status, "31 of 39 rows" in short.message) == ("held", True)
    settle(site)
    assert send(site, 3, listed(people(range(2, 40)))).rows_removed == 1
    site.cli("settle", "--load", short.load_id, "--answer", 2)
    assert site.rows("acme", PEOPLE) == people(range(2, 40))


def test_a_loss_far_beyond_the_usual_churn_is_held_with_both_figures(site):
    for number in range(4):
        send(site, number, listed(people(range(2 * number, 100 + 2 * number))))
    held = send(site, 4, listed(people(range(36, 108))))
    assert held.status == "held"
    assert "30 of 100 rows (30%), where the feed's deliveries remove at most 2%" in held.message


def test_a_whole_group_does_not_vanish_unasked(site):
    everyone = people(range(60)) + people(range(60, 72), "York")
    for number in (0, 1):
        send(site, number, listed(everyone[number:]))
    assert "whose town is 'York'" in send(site, 2, listed(everyone[1:60])).message
    assert len(site.values("acme", "town")) == 71


def test_the_parts_of_a_snapshot_remove_nothing_until_all_have_come(site):
    def part(number, which, rows):
        site.drop(f"acme/data_{day(number)}_{which}.csv", listed(rows))

    site.configure('[feeds.acme]\nmode = "snapshot"')
    part(0, 1, people(range(20)))
    part(0, 2, people(range(20, 40)))
    part(1, 1, people(range(1, 21)))
    assert len(site.values("acme", "customer")) == 40
    part(1, 2, people(range(21, 40)))
    assert site.rows("acme", PEOPLE) == people(range(1, 40))


def test_an_unchanged_snapshot_does_not_keep_a_dropped_table_from_loading(site):
    site.configure('[feeds.acme]\nmode = "snapshot"')
    for number in (0, 1):
        send(site, number, listed(people(range(5))))
    site.drop_table("acme")
    site.load()
    assert site.rows("acme", PEOPLE) == people(range(5))


def test_history_days_bounds_old_rows_and_copies(site):
    site.configure('[feeds.acme]\nmode = "snapshot"\nhistory_days = 3')
    for number, days_ago in enumerate((9, 6, 1)):
        site.drop("acme/list.csv", listed(people(range(number, 20))), age=days_ago * 24 * 60)
    assert site.values("dropload_replaced_acme", "customer") == ["C101"]


# Questions


@pytest.mark.parametrize(("names", "kept"), [(["2027-01", "2027-02", "2027-03"], 60), ([day(n) for n in range(3)], 20)])
def test_a_list_with_amounts_is_asked_about_once(site, names, kept):
    outcomes = [site.drop(f"acme/pay_{name}.csv", csv(prices([n]), "code,amount")) for n, name in enumerate(names)]
    assert [outcome.status for outcome in outcomes] == ["loaded", "held", "held"]
    question = site.cli("settle").stdout
    assert [question.count(text) for text in ('mode = "append"', "adds 20 rows", "changes 2 rows")] == [1, 1, 2]
    settle(site)
    assert len(site.values("acme", "code")) == kept


def test_a_title_that_states_the_date_makes_each_days_rows_facts(site):
    for number in (0, 1):
        site.drop(f"acme/stock_{4400 + number}.csv", csv(prices(), "code,units", f"Stock\nAs of {day(number)}\n\n"))
    assert site.values("acme", "_date") == [day(0)] * 20 + [day(1)] * 20


def test_a_changed_status_is_asked_about_and_later_files_wait(site):
    def orders(numbers, state):
        return [(f"SO{500 + n}", 40 + 7 * n, state) for n in numbers]

    files = [orders(range(10), "open"), orders(range(5), "sent") + orders(range(10, 15), "open"), orders([20], "open")]
    statuses = [send(site, number, csv(rows, "order_no,amount,state")).status for number, rows in enumerate(files)]
    assert statuses == ["loaded", "held", "held"]
    settle(site)
    assert site.values("acme", "state") == ["open"] * 11 + ["sent"] * 5


def test_behind_a_question_about_columns_only_files_that_change_them_wait(site):
    send(site, 0, "id,colour,size\n1,red,S\n")
    assert send(site, 1, "2,blue\n3,green\n").setting == "map_by"
    assert send(site, 2, "id,colour,size\n4,red,M\n").status == "loaded"
    assert "waits for the answer" in send(site, 3, "id,colour,size,shape\n5,red,M,round\n").message


def test_a_table_of_the_users_own_loses_no_row_unasked(site):
    site.sql("CREATE TABLE acme (customer varchar(9), name varchar(20), town varchar(20), _load_id bigint)")
    send(site, 0, listed(people(range(20))))
    assert send(site, 1, listed(people(range(1, 20)))).setting == "mode"
    settle(site)
    assert (site.rows("acme", PEOPLE), len(site.values("acme_history", "name"))) == (people(range(1, 20)), 20)


# Versions


def test_a_restated_month_replaces_that_month(site):
    for name, header, changed in [("01", "Jan", []), ("02", "Feb", range(20)), ("01_neu", "Jan", range(10))]:
        site.drop(f"acme/actuals_2027_{name}.csv", csv(prices(changed), f"account,2027_{header}_Actual"))
    assert site.rows("acme", "month account value") == [
        (month, *row) for month, changed in ((1, range(10)), (2, range(20))) for row in prices(changed)
    ]


@pytest.mark.parametrize("versions", [(1, 2), (2, 1)])
def test_a_budgets_second_version_counts_whichever_lands_first(site, versions):
    for version in versions:
        rows = [(name, 100 * version, 110 + n, 120 + n) for n, name in enumerate(["Rent", "Power", "Travel"])]
        site.drop(f"acme/budget_2027_v{version}.csv", csv(rows, "account,Jan,Feb,Mar"))
    assert (len(site.values("acme", "value")), site.values("acme", "value")[-3:]) == (9, [200] * 3)


# Upserts


@pytest.fixture
def upserts(site):
    site.configure('[feeds.acme]\nreplace_by = ["code"]')
    return lambda number, amount: send(site, number, f"code,amount\nK1,{amount}\nK2,5\n")


def test_a_day_that_repeats_an_earlier_one_outranks_a_late_file(site, upserts):
    for number, amount in ((1, 10), (3, 10), (2, 20)):
        upserts(number, amount)
    assert site.values("acme", "amount") == [5, 10]


def test_undoing_a_day_brings_back_the_late_one_before_it(site, upserts):
    loads = {number: upserts(number, 10 * number).load_id for number in (1, 3, 2)}
    site.cli("undo", loads[3], "--yes")
    assert site.values("acme", "amount") == [5, 20]
    site.cli("undo", loads[2], "--yes")
    site.load(site.landing / f"acme/data_{day(3)}.csv")
    assert site.values("acme", "amount") == [5, 30]


def test_upserts_keep_aside_only_what_has_changed(site):
    site.configure('[feeds.acme]\nreplace_by = ["code"]')
    for number in range(6):
        send(site, number, csv(prices(range(number)), "code,amount"))
    assert len(site.values("dropload_replaced_acme", "code")) == 5


def test_delete_when_removes_a_key_and_undo_brings_it_back(site):
    site.configure('[feeds.acme]\nmode = "upsert"\nkey = ["code"]\ndelete_when = { op = "D" }')
    send(site, 0, "code,amount,op\nK1,1,I\nK2,2,I\nK9,9,D\n")
    deletion = send(site, 2, "code,amount,op\nK1,1,d\nK3,3,I\n")
    send(site, 1, "code,amount,op\nK1,7,U\n")
    assert site.values("acme", "code") == ["K2", "K3"]
    site.cli("undo", deletion.load_id, "--yes")
    assert site.rows("acme", "code amount") == [("K1", 7), ("K2", 2)]


def test_an_upserts_key_that_repeats_holds_the_file(site):
    site.configure('[feeds.acme]\nmode = "upsert"\nkey = ["code"]')
    assert send(site, 0, "code,amount\nK1,1\nK1,2\n").setting == "key"


def test_date_column_and_key_pin_a_window(site):
    site.configure('[feeds.acme]\nmode = "window"\nkey = ["ref"]\ndate_column = "day"')
    for first in (0, 3):
        rows = [(day(first + 5), *row) for row in bookings(range(first, first + 6))]
        send(site, first + 5, csv(rows, f"sent,{HEADER}"))
    assert site.rows("acme", COLUMNS) == bookings(range(9))
