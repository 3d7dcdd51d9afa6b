"""How banks, brokers, shops and their databases write values."""

from datetime import UTC, date, datetime, time
from decimal import Decimal as D

import pytest

from dropload.spelling.looks import DATE, NUMBER, TEXT, look_of

INSTANTS = [
    "2026-01-14 09:30:05 EST",
    "2026-01-14 15:30:05 CET",
    "14.01.2026 16:30:05 MESZ",
    "2026-01-15 00:00:05 ACST",
    "2026-01-14 14:30:05 (UTC)",
    "Jan 14, 2026 6:30:05 AM PST",
    "Jan 14, 2026 6:30:05 a.m. PST",
    "14 Jan 2026 14:30:05 GMT",
    "Wed, 14 Jan 2026 15:30:05 +0100",
    "Wed, 14 Jan 2026 06:30:05 -0800 (PST)",
    "Wed Jan 14 2026 15:30:05 GMT+0100",
    "Wed Jan 14 2026 15:30:05 GMT+0100 (Central European Standard Time)",
    "Wed Jan 14 2026 15:30:05 GMT+0100 (Mitteleuropäische Normalzeit)",
    "Wed Jan 14 14:30:05 UTC 2026",
    "Wed Jan 14 09:30:05 EST 2026",
    "Wed Jan 14 14:30:05 +0000 2026",
    "2026-01-14 14:30:05 +0000 UTC",
    "2026-01-14T15:30:05+01:00[Europe/Paris]",
    "2026-01-14 16:30:05 GMT+2",
    "2026-01-14 20:00:05 UTC+5:30",
    "2026-01-14 09:30:05 GMT-05:00",
    "2026-01-15 04:30:05+14:00",
    "14-JAN-26 10.30.05.000000000 AM -04:00",
    "14-JAN-26 03.30.05,000000 PM +01:00",
    "20260114T143005Z",
    "20260114;093005 EST",
    '="2026-01-14 14:30:05 UTC"',
]
TIMESTAMPS = [
    "2026-01-14, 14:30:05",
    "2026-01-14;14:30:05",
    "20260114;143005",
    "20260114 143005",
    "20260114 14:30:05",
    "2026-01-14, 143005",
    "2026-01-14-14.30.05.000000",
    "14-JAN-26 02.30.05 PM",
    "14.01.26 14.30.05,000",
    "14.1.2026 klo 14.30.05",
    "14/01/2026 2:30:05 p. m.",
    "14/01/2026 2:30:05\xa0p.\xa0m.",
    "14/01/2026 2:30:05 P.M.",
    "14/01/2026 - 14:30:05",
    "14.01.2026 um 14:30:05 Uhr",
    "14. Januar 2026, 14:30:05 Uhr",
    "14 janv. 2026 à 14:30:05",
    "2026.01.14. 14:30:05",
    "2026. 01. 14. 14:30:05",
    "Wed Jan 14 14:30:05 2026",
]
DATES = ["2026.01.14.", "2026. 1. 14.", "14.01.2026.", "14. 1. 2026.", '="2026-01-14"', '="14/01/2026"']
AMOUNTS = {
    "'-24.00": "-24",
    "'-1,024.50": "-1024.5",
    "'-$3.10": "-3.1",
    "'+24.50": "24.5",
    "+12,50 €": "12.5",
    "12,50+": "12.5",
    "EUR -4.00": "-4",
    "-$4.50 USD": "-4.5",
    "-EUR4.25": "-4.25",
    "-1.234,50 kr.": "-1234.5",
    "kr. 1.234,50": "1234.5",
    "Fr. 1'234.50": "1234.5",
    "Rs.1,234.50": "1234.5",
    "12,5 RON": "12.5",
    "1200円": "1200",
    "1 234,50 руб.": "1234.5",
}
VALUES = {
    **dict.fromkeys(INSTANTS, datetime(2026, 1, 14, 14, 30, 5, tzinfo=UTC)),
    **dict.fromkeys(TIMESTAMPS, datetime(2026, 1, 14, 14, 30, 5)),
    **dict.fromkeys(DATES, date(2026, 1, 14)),
    **{cell: D(value) for cell, value in AMOUNTS.items()},
    "12:05 a. m.": time(0, 5),
}


@pytest.mark.parametrize("cell", VALUES)
def test_a_spelling_gives_its_value_and_looks_like_a_figure(column, cell):
    assert column([cell, "N/A", cell])[1] == [VALUES[cell], None, VALUES[cell]]
    assert look_of(cell) == (NUMBER if cell in AMOUNTS else DATE)


@pytest.mark.parametrize("cells", [INSTANTS, TIMESTAMPS, DATES], ids=["instants", "timestamps", "dates"])
def test_the_spellings_mix_in_one_column(column, cells):
    assert column(cells)[1] == [VALUES[cell] for cell in cells]


@pytest.mark.parametrize(
    "cell",
    [
        "2026-01-14 10:30:00 CST",
        "2026-01-14 10:30:00 IST",
        "2026-01-14 10:30:00 BST",
        "2026-01-14 10:30:00+14:30",
        "2026-01-14 10:30:00+15:00",
        "2026-01-14 10:30:00 GMT+15",
        "0001-01-01T00:00:00+01:00",
        "9999-12-31T23:59:59-05:00",
        "14/01/2026 12.50",
        "20260114 253000",
        "17.30.00",
        "'007",
        "'+4420794600",
        "18+",
        "$4.00 EUR",
        "USD100",
        "PHP 7.4",
        "12.50 CR",
    ],
)
def test_what_has_no_one_value_stays_text(column, cell):
    assert column([cell, cell])[1] == [cell, cell]


def test_credits_look_like_figures_and_codes_do_not():
    assert [look_of(cell) for cell in ("1,200.50 CR", "4.00Dr", "RM 101", "USD100")] == [NUMBER, NUMBER, TEXT, TEXT]


@pytest.mark.parametrize("zero", ["0000-00-00", "0000-00-00 00:00:00", "00.00.0000", "00/00/0000", '=""'])
def test_a_zero_date_is_null(column, zero):
    assert column([zero, "2026-01-14", zero])[1] == [None, date(2026, 1, 14), None]


def test_eight_zeros_are_null_only_among_dates(column):
    assert column(["00000000", "20260114"])[1] == [None, date(2026, 1, 14)]
    assert column(["00000000", "20260114", "00000012"])[1] == ["00000000", "20260114", "00000012"]
    assert column(["00000000", "12"], columns=[{"name": "v", "type": "integer"}])[1] == [0, 12]


def test_wrapped_digits_are_dates_only_where_bare_ones_would_be(column):
    assert column(['="20260114"', '="20260115"'], header="Invoice no")[1] == ["20260114", "20260115"]
    assert column(['="20260114"', '="20260115"'])[1] == [date(2026, 1, 14), date(2026, 1, 15)]
    assert column(['="20260114"', '="20269999"', '=""'])[1] == ["20260114", "20269999", None]
