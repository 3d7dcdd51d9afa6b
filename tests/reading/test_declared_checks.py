"""The checks that a user declares, with no database."""

from datetime import UTC, date, datetime, time
from decimal import Decimal

import polars as pl
import pytest

import dropload
from dropload import Held, UsageError
from dropload.typed import repeated
from support.scanning import parquet
from support.site import cli
from support.workbooks import xlsx, zipped


def table(*cells):
    return "name;x\n" + "".join(f"row {chr(97 + n)};{cell}\n" for n, cell in enumerate(cells))


@pytest.fixture
def rejected(read):
    """The cells, of those given, whose rows a check rejects."""

    def check(cells, **keys):
        result = read(table(*cells), columns=[{"name": "x", **keys}], max_rejects="100%")
        assert result.frame.height + len(result.rejects) == len(cells)
        return [cells[reject.line - 2] for reject in result.rejects]

    return check


@pytest.mark.parametrize(
    ("keys", "good", "bad"),
    [
        ({"required": True}, ["1", "0"], ["", "N/A"]),
        ({"required": True}, ["pen", "N/A"], ["", " "]),
        ({"required": True}, [], ["", ""]),
        ({"min": 0, "max": 10}, ["0", "10", "", "N/A"], ["-1", "11"]),
        ({"min": 0.5, "max": 2.5}, ["1", "2"], ["0", "3"]),
        ({"min": 0.1, "max": 0.3}, ["0.10", "0.30"], ["0.09", "0.31"]),
        ({"min": -0.125, "max": 0.125}, ["-0.12", "0.12"], ["-0.13", "0.13"]),
        ({"max": "12345678901234567890.01"}, ["12345678901234567890.01"], ["12345678901234567890.02"]),
        ({"max": 2**53}, ["7", str(2**53)], [str(2**53 + 1)]),
        ({"min": -1e60, "max": Decimal("1e60")}, ["-5.25", "5.25"], []),
        ({"min": 1e60}, [], ["5.25", "6"]),
        ({"min": 0}, ["$1,200.50", "$0.00"], ["($4.00)"]),
        ({"max": 1}, ["12.5%", "100%"], ["100.1%"]),
        ({"max": 1e-7}, ["1e-7", "0.5e-9"], ["1.5e-7"]),
        ({"min": 0}, ["", "", "NULL"], []),
        ({"min": date(2027, 1, 14), "max": "2027-01-31"}, ["14/01/2027", "31/01/2027"], ["13/01/2027", "01/02/2027"]),
        ({"max": date(2027, 1, 31)}, ["2027-01-31 23:59:59"], ["2027-02-01 00:00:00"]),
        ({"min": datetime(2027, 1, 31, 12)}, ["2027-02-01"], ["2027-01-31"]),
        ({"min": "2027-01-31T12:00:00"}, ["2027-01-31 12:00:00"], ["2027-01-31 11:59:59.5"]),
        ({"max": datetime(2027, 1, 31, 12, tzinfo=UTC)}, ["2027-01-31T13:00:00+01:00"], ["2027-01-31T11:30:00-01:00"]),
        ({"max": date(2027, 1, 31)}, ["2027-01-31T23:00:00-05:00"], ["2027-02-01T01:00:00+05:00"]),
        ({"max": "9999-12-31T23:59:59-05:00"}, ["2027-01-31T13:00:00+01:00", "2027-01-31T14:00:00Z"], []),
        ({"min": time(9), "max": "17:30"}, ["9:00", "17:30"], ["8:59", "17:31"]),
        ({"allowed": ["open", "paid"]}, ["open", "paid", ""], ["Open", "void"]),
        ({"allowed": [1, 2.5, 0.001]}, ["1.00", "2.50"], ["2.51", "0.00"]),
        ({"allowed": [1, 2]}, ["1", "2"], ["3", "x"]),
        ({"allowed": ["1", "2", "X"]}, ["1", "2"], ["3"]),
        ({"allowed": ["open"]}, [], ["1", "2"]),
        ({"allowed": [1.5e-7]}, ["1.5e-7"], ["2.5e-7"]),
        ({"allowed": [True]}, ["true", "TRUE"], ["false"]),
        ({"allowed": [date(2027, 1, 14)]}, ["14/01/2027"], ["15/01/2027"]),
        ({"pattern": "[A-Z]{2}|none"}, ["GB", "none", ""], ["GBR", "xGB", "nonesuch", "gb"]),
        ({"pattern": r"\d{3}"}, ["123", "456"], ["12", "1234"]),
        ({"pattern": r"\d{3}"}, ['="007"', '="010"'], ['="0070"']),
        ({"pattern": "(a+)+b"}, ["aab"], ["a" * 5000]),
    ],
)
def test_a_check_rejects_the_rows_that_break_it(rejected, keys, good, bad):
    assert rejected([*good, *bad], **keys) == bad


def test_a_reject_says_why(read):
    columns = [{"header": "Qty", "min": 1, "required": True}, {"position": 1, "allowed": ["pen", "ink"]}]
    result = read("Item,Qty\npen,0\nink,\nnib,2\n" + "pen,5\n" * 4, columns=columns)
    assert [(reject.line, reject.text, reject.reason) for reject in result.rejects] == [
        (2, "pen,0", "in column 'qty', '0' is below the minimum, 1"),
        (3, "ink,", "in column 'qty', an empty cell is not allowed: the column requires a value"),
        (4, "nib,2", "in column 'item', 'nib' is not among the allowed values, ['pen', 'ink']"),
    ]


def test_rejects_count_against_max_rejects_and_no_other_type_is_offered(read):
    with pytest.raises(Held, match=r"1 of 3 rows are rejected.*below the minimum") as held:
        read(table(1, 2, -3), columns=[{"name": "x", "min": 0}], max_rejects=0)
    assert "text" not in str(held.value)


def test_every_entry_for_a_column_counts(read):
    columns = [{"header": "x", "name": "qty"}, {"name": "qty", "min": 2}, {"position": 2, "max": 4}]
    assert read(table(1, 2, 3, 4, 5), columns=columns).frame["qty"].to_list() == [2, 3, 4]


def test_other_formats_are_checked_alike(read):
    columns = [{"name": "qty", "min": 0}, {"name": "item", "required": True}]
    rows = {"item": ["a", "b", "", "d", "e"], "qty": [1, -2, 3, 4, 5]}
    files = {
        "x.parquet": parquet(rows),
        "x.json": pl.DataFrame(rows).write_json(),
        "x.xlsx": xlsx([list(rows), *zip(*rows.values(), strict=True)]),
    }
    for name, content in files.items():
        assert read(content, name, columns=columns).frame["qty"].to_list() == [1, 4, 5]


@pytest.mark.parametrize(
    ("cells", "bound", "kind"),
    [
        (["1", "2", "many"], 0, "integer"),
        (["007", "012"], 0, "integer"),
        (["1.5", "2", "many"], 0, "decimal"),
        (["2027-01-14", "2027-01-15", "soon"], date(2027, 1, 1), "date"),
        (["2027-01-14", "2027-01-15"], 0, None),
        (["1", "2"], date(2027, 1, 1), None),
        (["2027-01-14 10:00"], datetime(2027, 1, 1, tzinfo=UTC), None),
    ],
)
def test_a_bound_that_the_type_does_not_fit_holds_the_file(read, cells, bound, kind):
    with pytest.raises(Held, match=r"its min, .*, cannot be checked") as held:
        read(table(*cells), columns=[{"name": "x", "min": bound}])
    question = held.value.question
    assert question.recommended is None
    assert question.answers[0].settings == ({"columns": [{"name": "x", "type": kind}]} if kind else {})
    if kind:
        assert read(table(*cells), columns=[{"name": "x", "min": bound, "type": kind}]).frame.height == 2


@pytest.mark.parametrize("which", [{"name": "nmae"}, {"header": "Nmae"}, {"header_pattern": "^z"}])
@pytest.mark.parametrize("check", [{"required": True}, {"unique": True}, {"min": 0}, {"pattern": ""}])
def test_a_check_of_a_column_that_is_not_there_holds_the_file(read, which, check):
    with pytest.raises(Held, match="loads no such column") as held:
        read(table(1, 2), columns=[which | check])
    assert ("did you mean 'name'" in str(held.value)) == ("header_pattern" not in which)


@pytest.mark.parametrize(
    "keys",
    [
        {"pattern": r"(a)\1"},
        {"pattern": "(?=a)"},
        {"pattern": "a)|(b"},
        {"pattern": r"(\w{1000}){1000}"},
        {"min": True},
        {"min": "12,50"},
        {"min": "1e999999999"},
        {"min": 1, "max": date(2027, 1, 1)},
        {"min": "2027-01-02", "max": "2027-01-01T23:00"},
        {"allowed": []},
        {"allowed": "open"},
        {"ignore": True, "min": 0},
    ],
)
def test_a_check_that_cannot_work_is_refused(read, keys):
    with pytest.raises(UsageError):
        read(table(1), columns=[{"name": "x", **keys}])


BUDGET = "Account,Jan 2027,Feb 2027,Mar 2027\nRent,10,20,\nPower,5,-6,\nFuel,,3,\nFees,N/A,4,\nPost,1,2,\nTax,7,8,\n"


@pytest.mark.parametrize(
    ("keys", "reasons"),
    [
        ({"min": 0}, {3: "'-6' under 'Feb 2027' is below"}),
        ({"required": True}, {4: "an empty cell under 'Jan 2027'", 5: "'N/A' under 'Jan 2027'"}),
    ],
)
def test_a_periods_cell_rejects_its_whole_line(read, keys, reasons):
    result = read(BUDGET, unpivot=True, columns=[{"name": "value", **keys}])
    assert [reject.line for reject in result.rejects if reasons[reject.line] in reject.reason] == list(reasons)
    assert (result.frame["account"].n_unique(), result.frame["value"].null_count()) == (6 - len(reasons), 0)


def test_unique_and_min_rows_go_by_the_files_lines_when_periods_become_rows(read):
    keys = {"unpivot": True, "columns": [{"name": "account", "unique": True}]}
    assert read(BUDGET, min_rows=6, **keys).frame.height == 10
    with pytest.raises(Held, match=r"has 7 rows to load.*'Rent' is on lines 2 and 8"):
        read(BUDGET + "Rent,9,9,\n", min_rows=8, **keys)


def test_a_check_of_the_other_shape_says_so(read):
    with pytest.raises(Held, match="unpivot = true"):
        read(BUDGET, columns=[{"name": "value", "min": 0}])
    with pytest.raises(Held, match="no such column"):
        read(BUDGET, unpivot=True, columns=[{"header": "Jan 2027", "min": 0}])


def test_a_column_from_the_path_is_checked(read):
    columns = [{"name": "store", "from_path": r"store_(\d+)", "max": 99}]
    assert read(table(1, 2), "store_12.csv", columns=columns).frame["store"].to_list() == [12, 12]
    with pytest.raises(Held, match="'120' is above the maximum, 99"):
        read(table(1, 2), "store_120.csv", columns=columns)


UNIQUE = [{"name": "x", "unique": True}]


def test_a_repeated_value_holds_the_file(read):
    with pytest.raises(Held, match=r"3 of its 6 values repeat an earlier one: '10' is on lines 2, 4 and 8") as held:
        read(table("10", "2.5", "10.00", "", "100", "2.50", "10.0"), columns=UNIQUE)
    question = held.value.question
    assert (question.recommended, question.evidence[1]) == (None, "'2.5' is on lines 3 and 7")


def test_empty_cells_and_rejected_rows_repeat_nothing(read):
    assert read(table(1, "", "", 2, -1, -1), columns=[{**UNIQUE[0], "min": 0}]).frame.height == 4


def test_one_instant_under_two_offsets_is_one_value(read):
    with pytest.raises(Held, match="lines 2 and 3"):
        read(table("2027-01-31T13:00:00+01:00", "2027-01-31T12:00:00Z"), columns=UNIQUE)


def test_sheets_of_one_table_are_one_for_unique(read):
    book = xlsx(Leeds=[("name", "x"), ("a", 1), ("b", 2)], York=[("name", "x"), ("c", 3), ("d", 1)])
    with pytest.raises(Held, match="lines 2 of 'Leeds' and 3 of 'York'"):
        read(book, "x.xlsx", columns=UNIQUE)


def test_values_beyond_the_memory_are_compared_from_disk(monkeypatch):
    monkeypatch.setattr(repeated, "_MEMORY", 100_000)
    seen = repeated.SeenValues()
    for start in range(0, 20_000, 1000):
        lines = range(start, start + 1000)
        values = [{19_999: "v7"}.get(line, "same" if line % 10 == 9 else f"v{line}") for line in lines]
        seen.add(pl.DataFrame({"value": values, "_sheet": "s", "_line": lines}))
    assert max(heap.height for heap in seen._heaps()) < 2000
    found = seen.repeats()
    assert (found.rows, found.surplus) == (20_000, 1999)
    assert [(one.value, [line for _, line in one.places]) for one in found.examples] == [
        ("v7", [7, 19_999]),
        ("same", [9, 19, 29, 39]),
    ]


def test_min_rows_counts_the_rows_that_load(read):
    assert read(table(1, 2, 3), min_rows=3).frame.height == 3
    with pytest.raises(Held, match="has 2 rows to load, and min_rows is 3"):
        read(table(1, 2, -3), min_rows=3, columns=[{"name": "x", "min": 0}])
    with pytest.raises(Held, match="has 0 rows"):
        read("name,x\n", min_rows=1)


def test_a_further_table_does_not_inherit_min_rows(tmp_path):
    (tmp_path / "x.zip").write_bytes(zipped({"orders.csv": table(1, 2, 3), "depots.csv": "depot,docks\nLeeds,4\n"}))
    assert [one.frame.height for one in dropload.read_all("x.zip", min_rows=3).values()] == [3, 1]


def test_clean_rejects_rows_and_writes_nothing_of_a_held_file(tmp_path):
    (tmp_path / "feeds.toml").write_text("[[feeds.stock.columns]]\nname = 'x'\nmin = 0\nunique = true")
    (tmp_path / "stock.csv").write_text(table(1, 2, 1))
    assert (cli("clean", "stock.csv", "-o", "out.csv").exit_code, (tmp_path / "out.csv").exists()) == (1, False)
    (tmp_path / "stock.csv").write_text(table(1, 2, -1))
    cli("clean", "stock.csv", "-o", "out.csv")
    assert pl.read_csv("out.csv")["x"].to_list() == [1, 2]
