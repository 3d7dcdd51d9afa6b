import random
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal as D

import polars as pl
import pytest

from dropload import Held, limits
from dropload.column_types import ColumnType
from dropload.columns.convert import values
from dropload.columns.interpret import interpret
from dropload.feeds import Settings
from dropload.typed.shaping import reshape
from support.scanning import cells, parquet, scanned

NOON = datetime(2027, 1, 2, 12, 0, 0, 123456)


@pytest.mark.parametrize(
    "column",
    [
        pl.Series([20260114, 20260115, None]),
        pl.Series([2**63 - 1, -(2**63), 45000]),
        pl.Series([45000, 45001]),
        pl.Series([12.5, 0.1 + 0.2, 1e-7, 100.0, 1e22, 1234567890123456.0, 1.250, None]),
        pl.Series([0.00012345678901234567, 123.456]),
        pl.Series([1.0, 2.0]),
        pl.Series([D("1.250"), D("12345678901234567890.123")], dtype=pl.Decimal(38, 3)),
        pl.Series(["12", "007", " x ", "", "N/A", '="1"', None]),
        pl.Series(["12", "13"]),
        pl.Series(["2027-01-02", "2027-01-03"]),
        pl.Series([True, False, None]),
        pl.Series([date(2027, 1, 2), date(9999, 12, 31), date(1900, 1, 1)]),
        pl.Series([date(1, 1, 1), date(2027, 1, 2)]),
        pl.Series([NOON, datetime(2027, 1, 2)]),
        pl.Series([datetime(2027, 1, 2)]),
        pl.Series([NOON.replace(tzinfo=UTC)]),
        pl.Series([time(9, 5), time(23, 59, 59, 999999)]),
    ],
    ids=lambda column: str(column.dtype),
)
@pytest.mark.parametrize("name", ["x", "date"])
def test_values_come_back_as_they_were(read, column, name):
    found = read(parquet({name: column}), decimal_mark=",").frame[name]
    assert (found.dtype, found.to_list()) == (column.dtype, column.to_list())


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (pl.Series([0.1], dtype=pl.Float32), [0.1]),
        (pl.Series([1.5, float("nan")]), [1.5, None]),
        (pl.Series([1.5, float("inf")]), ["1.5", "inf"]),
        (pl.Series([2**64 - 1], dtype=pl.UInt64), [D(2**64 - 1)]),
        (pl.Series([1_800_000_000_123_456_789]).cast(pl.Datetime("ns")), ["2027-01-15 08:00:00.123456789"]),
        (pl.Series([NOON]).cast(pl.Datetime("ns")), [NOON]),
        (pl.Series([b"\x00\xff", b"\x12"]), ["00ff", "12"]),
        (pl.Series([b'{"a": 1}', None]).ext.to(pl.Extension("arrow.json", pl.Binary)), ['{"a": 1}', None]),
        (pl.Series([b"\x00\xff"]).ext.to(pl.Extension("arrow.opaque", pl.Binary)), ["00ff"]),
        (pl.Series([timedelta(hours=1, seconds=5)]), ["PT1H5S"]),
        (pl.Series(["1", "2"], dtype=pl.Categorical), ["1", "2"]),
        (pl.Series([[1, None], [], None]), ["[1,null]", "[]", None]),
        (pl.Series([[1, 2]], dtype=pl.Array(pl.Int8, 2)), ["[1,2]"]),
        (pl.Series([[{"a": b"\xff", "d": date(2027, 1, 2)}, None]]), ['[{"a":"ff","d":"2027-01-02"},null]']),
        (pl.Series([{"a": 1}], dtype=pl.Map(pl.String, pl.Int8)), ['{"a":1}']),
        (pl.Series([{1: "a"}], dtype=pl.Map(pl.Int8, pl.String)), ['[{"key":1,"value":"a"}]']),
        (pl.Series([None, None]), [None, None]),
    ],
    ids=lambda value: str(getattr(value, "dtype", "")),
)
def test_values_with_no_type_of_their_own_lose_nothing(read, column, expected):
    assert read(parquet({"x": column})).frame["x"].to_list() == expected


def test_binary_that_is_marked_as_json_is_its_text(read):
    """polars cannot write the mark, so a column of strings gets it in the place of its own."""
    as_string, as_json = b"doc%\x00L\x1c", b"doc%\x26L\xcc"
    data = parquet({"doc": ['{"é": 1}'], "raw": [b"{}"]}).replace(as_string, as_json)
    data = data.replace(b"ARROW:schema", b"other:schema")
    assert pl.read_parquet(data).schema["doc"] == pl.Binary
    assert read(data).frame.rows() == [('{"é": 1}', "7b7d")]


def test_a_zone_keeps_its_offset():
    (part,) = scanned(parquet({"at": pl.Series([NOON]).dt.replace_time_zone("Asia/Kolkata")})).parts
    assert cells(part) == [("2027-01-02 12:00:00.123456+05:30",)]


def test_structs_flatten_and_names_are_no_patterns(read):
    frame = read(parquet({"customer": [{"name": "Ann", "home": {"city": "Hull"}}, None], "^a.*$": [1, 2]})).frame
    assert frame.to_dict(as_series=False) == {
        "customer_name": ["Ann", None],
        "customer_home_city": ["Hull", None],
        "a": [1, 2],
    }


@pytest.mark.parametrize(
    ("stored", "target", "expected"),
    [
        ([12.5, 100.0], ColumnType("decimal", 10, 2), [D("12.50"), D("100.00")]),
        ([12.0, 100.0], ColumnType("integer", 18), [12, 100]),
        ([20260114], ColumnType("date"), [date(2026, 1, 14)]),
        (["2027-01-02", ""], ColumnType("date"), [date(2027, 1, 2), None]),
        (["12", ""], ColumnType("integer", 18), [12, None]),
        ([7], ColumnType("text"), ["7"]),
    ],
)
def test_cells_can_be_read_as_the_type_that_a_table_has(stored, target, expected):
    (part,) = scanned(parquet({"x": stored})).parts
    shape = reshape(part, Settings(), "file", [part])
    (field,) = shape.fields
    interpretation = interpret(field.subject, shape.clues, target.kind)
    typed = pl.concat(shape.frames()).select(values(field.cells, interpretation, target)).to_series()
    assert (typed.to_list(), interpretation.has_strays) == (expected, False)


def test_no_rows(read):
    frame = read(parquet({"id": pl.Series([], dtype=pl.Int64)})).frame
    assert (frame.columns, frame.height) == (["id"], 0)


def test_a_cut_or_damaged_file_is_held(read):
    content = parquet({"id": range(1000)})
    with pytest.raises(Held, match="truncated"):
        read(content[:-10])
    with pytest.raises(Held, match="damaged"):
        read(content[:5] + random.Random(1).randbytes(len(content) - 13) + content[-8:])


def test_limits(read, monkeypatch):
    value = 1
    for _ in range(limits.NESTING + 1):
        value = {"a": value}
    with pytest.raises(Held, match="nested deeper"):
        read(parquet({"a": [value]}))
    with pytest.raises(Held, match="4,096 columns"):
        read(parquet({f"c{n}": [1] for n in range(4097)}))
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    with pytest.raises(Held, match="unpacks past"):
        read(parquet({"a": [1] * 10_000}))
