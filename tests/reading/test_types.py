from datetime import UTC, date, datetime, time
from decimal import Decimal as D

import polars as pl
import pytest

from dropload import Held, limits


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        (["1", "-20", "0", "+3"], "integer", [1, -20, 0, 3]),
        (["1", "9007199254740993"], "integer", [1, 9007199254740993]),
        (["1.5", "2", ".25", "1.999"], "decimal", ["1.5", "2", "0.25", "1.999"]),
        (["1,5", "1.250,75", "1.250"], "decimal", ["1.5", "1250.75", "1250"]),
        (["1,234,567", "1,250"], "integer", [1234567, 1250]),
        (["1 234,50", "12\xa0000", "1\u202f000"], "decimal", ["1234.5", "12000", "1000"]),
        (["1'234.50", "1’000"], "decimal", ["1234.5", "1000"]),
        (["３．５０", "－１，２００．２５", "４", "2.5"], "decimal", ["3.5", "-1200.25", "4", "2.5"]),
        (["12,34,567.50"], "decimal", ["1234567.5"]),
        (["$1,204.50", "($35.00)", "-$2", "$-3", "$ (4.00)"], "decimal", ["1204.5", "-35", "-2", "-3", "-4"]),
        (["12,50 €", "-3,00 €"], "decimal", ["12.5", "-3"]),
        (["CHF 12.50", "CHF -1.00"], "decimal", ["12.5", "-1"]),
        (["12.5%", "100%", "(3%)", "0.25 %"], "decimal", ["0.125", "1", "-0.03", "0.0025"]),
        (["12.50-", "−1.25", "3.00"], "decimal", ["-12.5", "-1.25", "3"]),
        (["12345678901234567890123456789012.123456"], "decimal", ["12345678901234567890123456789012.123456"]),
        (["1.5e-7", "2E+10", "3.25"], "float", [1.5e-7, 2e10, 3.25]),
        (["true", "FALSE", "True", "NULL"], "boolean", [True, False, True, None]),
        (["1", "NULL", "N/A", "n/a", "NA", "-", "#N/A", "NaN"], "integer", [1] + [None] * 7),
        (["NULL", "", "N/A"], "empty", [None] * 3),
        (
            ["9:05", "23:59:59.5", "1:05 PM", "12:00 am"],
            "time",
            [time(9, 5), time(23, 59, 59, 500000), time(13, 5), time(0)],
        ),
    ],
)
def test_values(column, cells, kind, values):
    found, read_values = column(cells)
    assert (found.type, read_values) == (kind, [D(value) for value in values] if kind == "decimal" else values)


@pytest.mark.parametrize(
    "cells",
    [
        ["01907", "30412"],
        ["4111111111111111", "5500005555555559"],
        ["1", "123456789012345678901"],
        ["+4915112345678", "+442079460000"],
        ["12E3", "45E1"],
        ["ZA", "NA", "NULL"],
        ["NA", "NA"],
        ["$5", "€4"],
        ["5%", "$4"],
        ["1,5", "2.5"],
        ["1.2.10", "1.3.12"],
        ["12,34", "1,2,3"],
        ["١٢", "٣"],
        ["1", "inf"],
        ["1." + "1" * 38],
        ["2027-02-30", "2027-01-02"],
        ["2027-02-29", "2028-02-29"],
        ["2027-01-02 23:59:60"],
        ["2027-01-02 10:00:00.1234567"],
        ["2027-01-02 10:00:00", "2027-01-02 10:00:00Z"],
        ["25:00", "10:00"],
        ["yes", "no"],
    ],
    ids=" ".join,
)
def test_what_would_lose_something_stays_text(column, cells):
    found, values = column(cells)
    assert (found.type, values) == ("text", cells)


@pytest.mark.parametrize(
    "spelling",
    [
        "2027-03-14",
        "2027/3/14",
        "2027.03.14",
        "14/03/2027",
        "3/14/2027",
        "14-3-27",
        "14.03.2027",
        "14. 3. 2027",
        "14.03.27",
        "14 Mar 2027",
        "14-MAR-27",
        "14MAR2027",
        "March 14, 2027",
        "Mar. 14th, 2027",
        "14th March 2027",
        "Sunday, March 14, 2027",
        "14. März 2027",
        "14 mars 2027",
        "14 de marzo de 2027",
        "2027-Mar-14",
        "2027年3月14日",
        "20270314",
    ],
)
def test_date_spellings(column, spelling):
    assert column([spelling, "NULL", spelling])[1] == [date(2027, 3, 14), None, date(2027, 3, 14)]


def test_mixed_spellings_short_years_and_leap_days(column):
    cells = ["2028-02-29", "29/02/2000", "15/03/55", "1/2/49", "9999-12-31", "3 Sept 2027"]
    assert column(cells)[1] == [
        date(2028, 2, 29),
        date(2000, 2, 29),
        date(1955, 3, 15),
        date(2049, 2, 1),
        date(9999, 12, 31),
        date(2027, 9, 3),
    ]


def test_no_break_spaces_in_dates(column):
    assert column(["2\xa0Jan\xa02027 1:05\u202fPM", "3 Jan 2027 1:05 PM"])[1] == [
        datetime(2027, 1, day, 13, 5) for day in (2, 3)
    ]


def test_timestamps(column):
    cells = [
        "2027-03-14T10:30:00",
        "2027-03-14 10:30:00.1234560",
        "3/14/2027 1:05 PM",
        "2027-03-14",
        "14 Mar 2027 10:30:01,5",
        "9999-12-31 23:59",
    ]
    day = datetime(2027, 3, 14)
    assert column(cells)[1] == [
        day.replace(hour=10, minute=30),
        day.replace(hour=10, minute=30, microsecond=123456),
        day.replace(hour=13, minute=5),
        day,
        day.replace(hour=10, minute=30, second=1, microsecond=500000),
        datetime(9999, 12, 31, 23, 59),
    ]


def test_timestamps_with_offsets(column):
    found, values = column(
        [
            "2027-03-14T10:30:00Z",
            "2027-03-14 16:00:00+05:30",
            "2027-03-14T05:30-0500",
            "2027-03-14 11:30:00+01",
            "2027-03-14 10:30:00 UTC",
        ]
    )
    assert (found.type, set(values)) == ("timestamp_offset", {datetime(2027, 3, 14, 10, 30, tzinfo=UTC)})


def test_every_row_counts(read, monkeypatch):
    monkeypatch.setattr(limits, "BLOCK_BYTES", 20_000)
    reading = read("a,b,c,d\n" + "1,1,1,03/04/2027\n" * 9000 + "2.625,007,x,25/04/2027\n")
    assert [column.type for column in reading.profile.tables[0].columns] == ["decimal", "text", "text", "date"]
    assert reading.frame.row(0) == (1, "1", "1", date(2027, 4, 3))
    assert reading.frame["a"][-1] == D("2.625")
    assert reading.profile.tables[0].columns[2].evidence == "text because of 'x' on line 9002"


def test_the_profile_keeps_the_currency_and_counts_nulls(column):
    found, _ = column(["£5", "N/A", "", "£7.25"])
    assert (found.currency, found.nulls, found.scale) == ("£", 2, 2)


def test_an_error_among_numbers_is_a_reject(read):
    reading = read("id,ratio\n1,0.5\n2,#DIV/0!\n3,0.25\n")
    assert [(reject.line, reject.text) for reject in reading.rejects] == [(3, "2,#DIV/0!")]
    assert read("id,ratio\n1,0.5\n2,#DIV/0!\n", null_values=["#DIV/0!"]).frame["ratio"].to_list() == [D("0.5"), None]


def test_types_text_keeps_cells_as_they_stand(read):
    assert read('a,b,c\n 1.50 ,NULL,="007"\n2,,03/04/2027\n', types="text").frame.rows() == [
        ("1.50", "NULL", '="007"'),
        ("2", None, "03/04/2027"),
    ]


OPEN_DATES = ["03/04/2027", "05/04/2027"]


def test_date_order_is_never_guessed(column):
    with pytest.raises(Held, match=r"'03/04/2027' on line 2 .* date_order") as held:
        column(OPEN_DATES)
    assert held.value.profile.to_dict()["dialect"]["delimiter"] == "\t"
    assert column(OPEN_DATES, date_order="mdy")[1][0] == date(2027, 3, 4)
    assert column(["01/01/2027", "2/2/2027"])[0].type == "date"


@pytest.mark.parametrize(
    ("where", "first"),
    [
        ({"name": "sales_2027-04-03.csv"}, date(2027, 4, 3)),
        ({"name": "sales_20270304.csv"}, date(2027, 3, 4)),
        ({"name": "2027/04/sales.csv"}, date(2027, 4, 3)),
        ({"above": "Sales for April 2027\n"}, date(2027, 4, 3)),
        ({"above": "Up to 4 May 2027\n"}, date(2027, 3, 4)),
        ({"above": "Printed 30/06/2027\n"}, date(2027, 4, 3)),
    ],
)
def test_date_order_from_a_title_or_the_path(column, where, first):
    assert column(OPEN_DATES, **where)[1][0] == first


def test_a_date_in_the_path_that_matches_nothing_settles_nothing(column):
    with pytest.raises(Held, match="date_order"):
        column(OPEN_DATES, name="sales_2027-09-20.csv")


def test_date_order_from_another_column_and_from_dots(read, column):
    assert read("a,b\n03/04/2027,12/25/2027\n").frame["a"][0] == date(2027, 3, 4)
    assert column(["03.04.2027"])[1] == [date(2027, 4, 3)]


def test_short_dates_that_may_start_with_the_year(column):
    cells = ["27-03-14", "27-03-15", "27-03-20"]
    with pytest.raises(Held, match="ymd"):
        column(cells)
    assert column(cells, date_order="ymd")[1][0] == date(2027, 3, 14)


def test_day_serials(column):
    with pytest.raises(Held, match="serial"):
        column(["46389", "46390"], header="Order date")
    assert column(["46389"], header="Order date", columns=[{"name": "order_date", "type": "date"}])[1] == [
        date(2027, 1, 2)
    ]


def test_an_id_is_no_date(column):
    assert column(["20270101", "20270102"], header="Invoice no")[0].type == "integer"


@pytest.mark.parametrize(
    ("cell", "delimiter", "value"),
    [
        ("1.250", ",", "1.25"),
        ("1.250", "\t", "1.25"),
        ("1,250", ",", "1250"),
        ("1.250", ";", None),
        ("1,250", ";", None),
        ("1,250", "|", None),
    ],
)
def test_the_decimal_mark_with_no_evidence(column, cell, delimiter, value):
    if value:
        assert column([cell, "7"], delimiter=delimiter)[1] == [D(value), 7]
    else:
        with pytest.raises(Held, match=rf"'{cell}' on line 2 .* decimal_mark"):
            column([cell, "7"], delimiter=delimiter)


def test_the_decimal_mark_from_other_numbers_or_the_settings(read):
    assert read("a\tb\n1.250\t2,5\n").frame["a"].to_list() == [1250]
    assert read("a;b\n1,250;7\n", decimal_mark=",").frame["a"].to_list() == [D("1.25")]


def test_pinned_types(read):
    pins = [
        {"name": "qty", "type": "integer"},
        {"header": "OK?", "name": "ok", "type": "boolean"},
        {"position": 3, "ignore": True},
    ]
    reading = read("qty,OK?,junk\n004,Y,a\n010,no,b\n", columns=pins)
    assert (reading.frame.schema, reading.frame.rows()) == (
        {"qty": pl.Int64, "ok": pl.Boolean},
        [(4, True), (10, False)],
    )


@pytest.mark.parametrize(
    ("header", "parts"),
    [
        ("2025_Mar_Actual", (2025, 3, "Actual")),
        ("Budget April 2025", (2025, 4, "Budget")),
        ("2025-11 Latest Forecast", (2025, 11, "Latest Forecast")),
        ("Plan 03/2025", (2025, 3, "Plan")),
        ("Mar-25", (2025, 3, None)),
    ],
)
def test_a_period_in_a_header_becomes_columns(read, header, parts):
    reading = read(f"depot,{header}\nNorth,12.5\nSouth,7.25\n")
    assert reading.frame.columns == ["depot", "value", "year", "month", "type"]
    assert reading.frame.row(0) == ("North", D("12.5"), *parts)


def test_period_columns_take_a_prefix_where_the_file_has_the_name(read):
    assert read("type,year,2025_Mar_Actual\nA,1999,5\n").frame.columns == [
        "type",
        "year",
        "value",
        "period_year",
        "month",
        "period_type",
    ]


def test_several_periods_keep_their_names(read):
    assert read("depot,Jan 2027,Feb 2027\nNorth,1,2\n").frame.columns == ["depot", "jan_2027", "feb_2027"]


def test_header_pattern(read):
    pin = {"position": 2, "name": "amount", "header_pattern": r"W(?P<week>\d+) (?P<basis>\w+)"}
    assert read("depot,W12 net\nNorth,5\n", columns=[pin]).frame.to_dicts() == [
        {"depot": "North", "amount": 5, "week": 12, "basis": "net"}
    ]
    with pytest.raises(Held, match="header_pattern"):
        read("depot,other\nNorth,5\n", columns=[pin])
