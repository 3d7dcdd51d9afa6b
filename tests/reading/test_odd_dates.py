"""Dates that may be another day than they seem."""

from datetime import date, datetime, timedelta

import pytest

from dropload import Held, limits
from support.workbooks import xlsx


def with_keys(**keys):
    return {"columns": [{"position": 2, **keys}]}


@pytest.mark.parametrize("header", ["DOB", "Date of birth", "Geburtsdatum", "birthDate"])
def test_nobody_is_born_in_the_future(column, header):
    days = [date.today() - timedelta(400), date.today() + timedelta(400)]
    found = column([*(f"{day:%d-%b-%y}" for day in days), "29-Feb-00", "02-Nov-61"], header)[1]
    assert found == [days[0], days[1].replace(year=days[1].year - 100), date(2000, 2, 29), date(1961, 11, 2)]


def test_other_dates_may_be_in_the_future(column):
    assert column(["14-MAR-47", "14-MAR-28", "31-DEC-99"], "Maturity")[1][0] == date(2047, 3, 14)
    assert column(["14-MAR-47"], "Expected date of birth")[1] == [date(2047, 3, 14)]


@pytest.mark.parametrize(("years", "found"), [("2000s", [2047, 2071]), ("as_written", [2047, 1971])])
def test_two_digit_years_on_both_sides_of_the_turn_are_asked_about(column, years, found):
    cells = ["14/03/47", "15/03/71"]
    with pytest.raises(Held, match=r"'14/03/47' on line 2 .* years"):
        column(cells)
    assert [day.year for day in column(cells, **with_keys(years=years))[1]] == found


def test_buddhist_years(column):
    cells = ["14/01/2569", "29/02/2567", "2569-03-20", "31/12/2499", "15/01/2026"]
    with pytest.raises(Held, match="'14/01/2569' on line 2 may have a Buddhist year"):
        column(cells)
    found = column(cells, **with_keys(years="buddhist"))[1]
    assert list(map(str, found)) == ["2026-01-14", "2024-02-29", "2026-03-20", "1956-12-31", "2026-01-15"]
    assert column(cells[:1], **with_keys(years="as_written"))[1] == [date(2569, 1, 14)]


@pytest.mark.parametrize("odd", ["2569-01-14", "1404-10-24"])
def test_one_year_of_another_calendar_is_seen_in_the_last_row(column, odd):
    with pytest.raises(Held, match=f"'{odd}' on line 1002 .* year"):
        column(["2026-01-14"] * 1000 + [odd])


def test_years_that_mean_never_load(column):
    cells = ["2026-01-14", "2099-12-31", "2500-01-01", "2999-12-31", "9999-12-31", "1753-01-01", "0001-01-01"]
    assert list(map(str, column(cells)[1])) == cells


def test_both_orders_in_a_column(column):
    cells = ["19/05/2026", "05/21/2026", "03/06/2026"]
    with pytest.raises(Held, match="'19/05/2026' on line 2 is day-first and '05/21/2026' on line 3 is month-first"):
        column(cells)
    assert column(cells, date_order="dmy")[1] == [date(2026, 5, 19), date(2026, 6, 3)]
    assert column(["20-11-45", "11-20-45"], "Sort code")[1] == ["20-11-45", "11-20-45"]


def sheet_of(*days):
    return xlsx([("n", "day"), *enumerate(days)])


def test_days_that_excel_swapped(read):
    book = sheet_of(datetime(2026, 2, 3, 9, 30), datetime(2026, 11, 3, 9, 30), "25/03/2026 09:30")
    with pytest.raises(Held, match="swapped"):
        read(book, date_order="dmy")
    assert read(book, **with_keys(swapped_dates=True)).frame["day"].to_list() == [
        datetime(2026, 3, day, 9, 30) for day in (2, 11, 25)
    ]
    assert read(book, **with_keys(swapped_dates=False)).frame["day"][0] == datetime(2026, 2, 3, 9, 30)


@pytest.mark.parametrize("keys", [{}, with_keys(swapped_dates=True)])
def test_a_stored_day_above_12_shows_that_nothing_is_swapped(read, keys):
    days = [date(2026, 3, 2)] * 300 + [date(2026, 3, 14)]
    assert read(sheet_of(*days, "25/03/2026"), **keys).frame["day"].to_list() == [*days, date(2026, 3, 25)]


def test_a_text_file_needs_several_dates_to_look_swapped(column):
    assert column(["2026-03-02", "25/03/2026"])[1] == [date(2026, 3, 2), date(2026, 3, 25)]
    with pytest.raises(Held, match="swapped"):
        column([*(f"2026-0{month}-03" for month in (1, 2, 5, 9)), "25/03/2026"])


SORTED = [date(2026, month, day) for month in (1, 2) for day in (3, 5, 9, 11)]


@pytest.mark.parametrize("spelling", ["%d/%m/%Y", "%m/%d/%Y", "%m-%d-%y"])
@pytest.mark.parametrize("days", [SORTED, SORTED[::-1]], ids=["oldest first", "newest first"])
def test_the_order_of_the_rows_settles_day_and_month(column, days, spelling):
    found, values = column([day.strftime(spelling) for day in days])
    assert values == days
    assert "the order of the rows" in found.evidence


def test_every_row_counts_for_the_order(column, monkeypatch):
    monkeypatch.setattr(limits, "BLOCK_BYTES", 20_000)
    cells = [f"{day:%d/%m/%Y} {n % 24}:00" for day in SORTED for n in range(500)]
    assert column(cells)[1][0] == datetime(2026, 1, 3)
    with pytest.raises(Held, match="date_order"):
        column([*cells, "04/01/2026 0:00"])


def test_a_sorted_column_settles_the_others(read):
    rows = "".join(f"{day:%d/%m/%Y},01/04/2026\n" for day in SORTED)
    assert read("booked,due\n" + rows).frame["due"][0] == date(2026, 4, 1)


@pytest.mark.parametrize(
    "cells",
    [
        [f"{day:%d/%m/%Y}" for day in SORTED[2:6]],
        [f"{n:02}/03/2026" for n in range(1, 13)],
        [*(f"{n:02}/03/2026" for n in range(1, 11)), "11/02/2026"],
    ],
    ids=["too few", "sorted both ways", "one late entry"],
)
def test_an_order_that_may_be_chance_settles_nothing(column, cells):
    with pytest.raises(Held, match="date_order"):
        column(cells)


def test_a_two_digit_year_far_ahead_is_asked_about_under_any_other_header(column):
    with pytest.raises(Held, match=r"'14/03/47' on line 2 .* years"):
        column(["14/03/47", "15/03/28"], "Syntymäaika")
