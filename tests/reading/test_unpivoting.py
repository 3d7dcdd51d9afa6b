from datetime import date
from decimal import Decimal

import pytest

import dropload
from dropload.feeds import Settings
from dropload.parts import scan as scanning
from dropload.recipe import Guide
from dropload.typed.batches import TypedRows, natural_outputs
from dropload.typed.shaping import reshape
from support.scanning import Counted, scanned
from support.workbooks import xlsx

YEAR = "Jan,Feb,Mar,Apr,May,Jun,Jul,Aug,Sep,Oct,Nov,Dec"
FISCAL = "Apr,May,Jun,Jul,Aug,Sep,Oct,Nov,Dec,Jan,Feb,Mar"


def table(headers, title=""):
    width = headers.count(",") + 1
    lines = [
        ",".join([name, *(str(base + n * n) for n in range(width))]) for name, base in [("Rent", 11), ("Fuel", 47)]
    ]
    return "\n".join([*([title, ""] if title else []), f"Account,{headers}", *lines, ""])


def shape_of(text, path="plan.csv", **keys):
    parts = scanned(text).parts
    return reshape(parts[0], Settings.of(keys), path, parts, for_table=True)


@pytest.fixture
def unpivoted(read):
    return lambda content, name="plan.csv", **keys: read(content, name, unpivot=True, **keys)


def test_each_filled_cell_is_a_row(unpivoted):
    frame = unpivoted("Account,Jan 2026 Actual,Feb 2026 Plan\nRent,1.50,2\nFuel,,3\nTax,-,\n").frame
    assert frame.columns == ["account", "value", "year", "month", "type"]
    assert frame.rows() == [
        ("Rent", Decimal("1.50"), 2026, 1, "Actual"),
        ("Rent", 2, 2026, 2, "Plan"),
        ("Fuel", 3, 2026, 2, "Plan"),
    ]


def test_read_keeps_the_files_shape(read):
    assert read(table("Jan 2026,Feb 2026")).frame.columns == ["account", "jan_2026", "feb_2026"]


@pytest.mark.parametrize(
    ("headers", "last"),
    [
        ("Q1 2026,Q2 2026", {"year": 2026, "quarter": 2}),
        ("1. Quartal,2. Quartal", {"year": None, "quarter": 2}),
        ("FY2025,FY2026", {"year": 2026}),
        ("2026-01-01,2026-02-01", {"year": 2026, "month": 2}),
        ("31/01/2026,01/02/2026", {"year": 2026, "month": 2, "date": date(2026, 2, 1)}),
        ("Dec-25,Jan-26", {"year": 2026, "month": 1}),
        ("Apr,Mag,Giu", {"year": None, "month": 6}),
        ("Dec 2025,Jan,Feb", {"year": 2026, "month": 2}),
    ],
)
def test_kinds_of_period(unpivoted, headers, last):
    frame = unpivoted(table(headers), header_rows=1).frame
    assert frame.drop("account", "value", "type").row(-1, named=True) == last


@pytest.mark.parametrize(
    "headers",
    [
        "Q1,Q2,Q3,Q4,Q5",
        "Lun,Mar,Mié",
        "Set,Out",
        "T1,T2,T3",
        "Sales 2025,Sales 2026",
        "May contain,Dec places",
        "Jan 14,Jan 15,Jan 16",
        "Sales 2026,Cost",
    ],
)
def test_headers_that_only_look_like_periods(headers):
    assert not shape_of(table(headers), "plan_2026-03.csv").period_fields


@pytest.mark.parametrize(
    ("headers", "name", "title", "years"),
    [
        (YEAR, "plan_2026-11-20.csv", "Budget 2027", (2027, 2027)),
        (YEAR, "plan_2027_2026-11-20.csv", "", (2027, 2027)),
        (YEAR, "x_2026-11-20.csv", "Kostenübersicht 2027", (2027, 2027)),
        (YEAR, "plan_2026-01-14.csv", "", (2026, 2026)),
        (YEAR, "plan.csv", "", (None, None)),
        ("Mar,Feb,Jan", "x_2026.csv", "", (2026, 2026)),
        ("Oct,Nov,Dec", "x_2027-01-04.csv", "", (2026, 2026)),
        ("Nov,Dec,Jan", "x_2027-01.csv", "", (2026, 2027)),
        (FISCAL, "plan.csv", "Budget 2026/27", (2026, 2027)),
        (FISCAL, "x.csv", "April 2026 to March 2027", (2026, 2027)),
        (FISCAL, "x.csv", "Year ended 31 March 2027", (2026, 2027)),
    ],
)
def test_a_header_with_no_year_takes_the_files(unpivoted, headers, name, title, years):
    frame = unpivoted(table(headers, title), name).frame
    assert (frame["year"][0], frame["year"][-1]) == years


@pytest.mark.parametrize(
    ("headers", "name"),
    [
        (FISCAL, "plan_2026.csv"),
        (FISCAL, "x_2026-04-02.csv"),
        ("Apr,May,Jun", "x_FY2026.csv"),
        ("Jan,Feb,Mar", "x_2026-27.csv"),
        (YEAR, "actuals_2026-01-04.csv"),
        (YEAR, "budget_2026-11-20.csv"),
    ],
)
def test_a_year_in_doubt_is_held_until_a_setting_gives_it(unpivoted, headers, name):
    with pytest.raises(dropload.Held, match='name = "year"') as held:
        unpivoted(table(headers), name)
    frame = unpivoted(table(headers), name, **held.value.question.answers[0].settings).frame
    assert (frame["year"][0], frame["year"][-1]) == (2026, 2026 + (headers == FISCAL))


def test_each_sheet_has_its_own_year(unpivoted):
    rows = [("Account", "Jan", "Feb", "Total"), ("Rent", 1, 2, 3)]
    book = xlsx(**{"2026": rows, "2027": [rows[0], ("Rent", 4, 5, 9)]})
    frame = unpivoted(book, "plan.xlsx").frame
    assert frame["value", "year"].rows() == [(1, 2026), (2, 2026), (4, 2027), (5, 2027)]


def test_rows_with_a_year_of_their_own_do_not_take_the_files():
    shape = shape_of("Account,Year,Jan,Feb\nRent,2024,1,2\nRent,2025,3,4\n", "plan_2026.csv")
    assert [field.name for field in shape.period_fields] == ["year", "period_year", "month", "type"]
    assert shape.periods == ("none|1|none", "none|2|none")


def test_columns_that_add_up_are_left_out_with_the_proof(unpivoted):
    lines = [f"A{n},{n},{n * 7},5,{n * 8 + 5},{n * 3},{n * 8},{n * 11 + 5}\n" for n in range(1, 5)]
    reading = unpivoted("".join(["Account,Jan,Feb,Mar,Q1,Apr,YTD,Összesen\n", *lines]))
    assert reading.frame.shape == (16, 5)
    evidence = reading.profile.tables[0].evidence
    assert "column 'Q1' is left out: in every row it is the sum of 'Jan' to 'Mar'" in evidence
    assert "column 'Összesen' is left out: in every row it is the sum of 'Jan' to 'Apr'" in evidence


def test_a_total_of_one_period_and_a_rounded_one(unpivoted):
    text = "Account,Jan North,Jan South,Jan Total,Feb North,Feb South,Feb Total\nRent,1.33,1.33,2.67,3,4,7\n"
    assert set(unpivoted(text).frame["type"]) == {"North", "South"}


@pytest.mark.parametrize(
    "text",
    [
        "Account,Jan,Feb,Total\nRent,1,2,3\nFuel,4,5,19\n",
        "Account,Jan,Feb,Vorjahr\nRent,1,2,30\nFuel,4,5,19\n",
        "Account,Opening,Jan,Feb\nRent,70,1,2\nFuel,90,4,5\n",
        "Account,Alku,Jan,Feb\nRent,70.50,1,2\nFuel,90.25,4,5\n",
    ],
)
def test_other_figures_are_not_repeated_until_they_are_named(unpivoted, text):
    with pytest.raises(dropload.Held, match="would be repeated for each period") as held:
        unpivoted(text)
    (header,) = set(text.partition("\n")[0].split(",")) - {"Account", "Jan", "Feb"}
    left_out, repeated, *_ = held.value.question.answers
    assert header.lower() not in unpivoted(text, **left_out.settings).frame.columns
    assert unpivoted(text, **repeated.settings).frame[header.lower()].len() == 4


def test_a_column_of_years_is_a_label(unpivoted):
    assert unpivoted("Account,Jan,Feb,Start year\nRent,1,2,2019\n").frame["start_year"].to_list() == [2019, 2019]


def test_figures_that_are_labels(unpivoted):
    frame = unpivoted("Tili,Name,Unit price,Jan,Feb,Headcount\n4000,Rent,2.50,1,2,3\n4100,Fuel,1.25,4,5,9\n").frame
    assert frame.row(1)[:5] == (4000, "Rent", Decimal("2.50"), 2, 3)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Account,Jan,Feb,Jan,Feb\nRent,1,2,3,4\n", "nothing tells their figures apart"),
        ("Account,Jan,Jan Note,Feb,Feb Note\nRent,1,late,3,paid\n", "cannot share one column"),
        ("Account,03/04/2026,04/05/2026\nRent,1,2\n", "day-first or month-first"),
    ],
)
def test_periods_that_cannot_be_told(unpivoted, text, cause):
    with pytest.raises(dropload.Held, match=cause):
        unpivoted(text, header_rows=1)


def test_a_misfit_cell_rejects_its_line_once(unpivoted):
    reading = unpivoted("Account,Jan,Feb,Mar,Total\nRent,1,2,3,6\nFuel,4,#REF!,#REF!,9\nTax,1,1,1,3\n")
    assert set(reading.frame["account"]) == {"Rent", "Tax"}
    assert [(reject.line, "under 'Feb'" in reject.reason) for reject in reading.rejects] == [(3, True)]


@pytest.mark.parametrize("periods", [("Jan 2026", "Feb 2026"), ("Jan", "Feb"), ("Q1 2026", "Q2 2026")])
def test_one_period_gives_the_fields_that_several_do(periods):
    one = shape_of(f"Account,{periods[0]},Total\nRent,1,1\n", "x_2026-01.csv")
    two = shape_of(f"Account,{','.join(periods)},Total\nRent,1,2,3\n", "x_2026-02.csv")
    assert [(field.name, field.key) for field in one.fields] == [(field.name, field.key) for field in two.fields]
    assert (one.periods, two.periods) == (("2026|1|none",), ("2026|1|none", "2026|2|none"))
    assert (one.is_unpivoted, one.rows, two.is_unpivoted, two.rows) == (False, 1, True, 2)


def test_a_lone_header_is_the_same_period_whether_or_not_it_may_be_unpivoted():
    text = table("2025_Mar_Actual")
    assert shape_of(text).periods == shape_of(text, unpivot=False).periods == ("2025|3|actual",)


def test_an_empty_column_carries_no_period():
    assert shape_of("Account,Jan 2026,Feb 2026\nRent,,2\n").periods == ("2026|2|none",)


def test_a_large_file_is_read_twice_and_streams(monkeypatch):
    monkeypatch.setattr(dropload.limits, "KEPT_BYTES", 0)
    lines = [f"A{n},{n},2,3,{n + 5}\n" for n in range(150_000)]
    file = Counted("".join(["Account,Jan,Feb,Mar,Total\n", *lines]).encode())
    parts = scanning.scan(file.content, Guide(Settings(), ())).parts
    shape = reshape(parts[0], Settings(), "x.csv", parts, for_table=True)
    heights = [batch.height for batch in TypedRows(shape, natural_outputs(shape))]
    assert sum(heights) == shape.rows == 450_000 > max(heights)
    assert len(file.data) < file.bytes_read <= 2 * len(file.data) + dropload.limits.MB  # and a first look at its start
