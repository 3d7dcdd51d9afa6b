import gzip
from decimal import Decimal as D

import pytest

from dropload import Held, UsageError, limits
from support.workbooks import xlsx, zipped

CSV = b"id,name\n1,Hinge\n2,Latch\n"
ROWS = [(1, "Hinge"), (2, "Latch")]


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(CSV),
        zipped({"folder/a.csv": CSV, "__MACOSX/._a.csv": b"junk"}),
        zipped({"a.xlsx": xlsx([("id", "name"), *ROWS])}),
        gzip.compress(xlsx([("id", "name"), *ROWS])),
        xlsx([("id", "name"), *ROWS]),
        b"<table><tr><th>id<th>name<tr><td>1<td>Hinge<tr><td>2<td><b>Lat</b>ch</table>",
    ],
    ids=["gzip", "zip", "zipped workbook", "gzipped workbook", "workbook", "html"],
)
def test_the_bytes_tell_the_format(read, content):
    assert read(content, "misnamed.txt").frame.rows() == ROWS


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (b"%PDF-1.7\n1 0 obj", "a PDF"),
        (b"\x89PNG\r\n\x1a\n\0\0", "PNG image"),
        (b"\xff\xd8\xff\xe0", "JPEG image"),
        (b"-----BEGIN PGP MESSAGE-----\n\nhQEMA", "encrypted with PGP"),
        (b"-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\na,b\n1,2\n", "signed with PGP"),
        (b"\x85\x01\x0c\x03" + bytes(range(200)), "encrypted with PGP"),
        (b"\xc1\xc0\x4c\x03" + bytes(range(200)), "encrypted with PGP"),
        (b"\x8c\x0d\x04\x09\x03\x02" + bytes(range(200)), "encrypted with PGP"),
        (b"7z\xbc\xaf\x27\x1c", "7z archive"),
        (b"Rar!\x1a\x07", "RAR archive"),
        (b"\x28\xb5\x2f\xfd\x04", "Zstandard"),
        (b'<?xml version="1.0"?><rows/>', "XML"),
        (b"PAR1\x15\x04", "Parquet"),
        (b"<html><body>Session expired</body></html>", "no table"),
        (b"<table><tr><td>a<td>b<tr><td>1", "truncated"),
        (bytes(range(256)) * 20, "binary"),
        (zipped({}), "empty archive"),
        (zipped({"word/document.xml": "", "other": ""}), "Word"),
        (gzip.compress(CSV * 500)[:-30], "truncated"),
        (xlsx([("a", "b")])[:-200], "damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "damaged"),
        (b"", "empty"),
        (b"\n \n", "empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files_are_held_and_named(read, content, named):
    with pytest.raises(Held, match=named) as held:
        read(content)
    assert held.value.profile.to_dict()["status"] == "held"


def test_html_spans_and_titles(read):
    page = """<html><style>td {}</style><table><tr><td>Logo</td></tr></table><table>
      <tr><th rowspan=2>Region</th><th colspan=2>Sales</th></tr><tr><th>Units</th><th>Value</th></tr>
      <tr><td rowspan=2>North&nbsp;East</td><td>4</td><td>1.50</td></tr><tr><td>5</td><td>2.50</td></tr></table>"""
    reading = read(page)
    assert reading.frame.columns == ["region", "sales_units", "sales_value"]
    assert reading.frame.rows() == [("North East", 4, D("1.5")), ("North East", 5, D("2.5"))]


SQLCMD = """\
id          name                 created
----------- -------------------- -----------------------
          1 Brass hinge          2027-01-02 10:30:00.000
          2 Latch                NULL

(2 rows affected)
"""
ALIGNED = """\
DEPOT STOCK REPORT FOR THE NORTH REGION       RUN 2027-01-02

SKU    FULL NAME        UNIT PRICE   QTY  NOTE
K-11   Brass hinge            2.50     4
K-12   Steel angle           11.75    10  low stock
K-13   Plain screw            0.04  2500
K-14   Small latch            6.20     7
"""


def test_sqlcmd(read):
    reading = read(SQLCMD)
    assert reading.frame.select("id", "name").rows() == [(1, "Brass hinge"), (2, "Latch")]
    assert reading.profile.tables[0].columns[2].type == "timestamp"
    with pytest.raises(Held, match="count of 3"):
        read(SQLCMD.replace("(2 rows", "(3 rows"))


@pytest.mark.parametrize("text", [ALIGNED, ALIGNED.replace("\n\n", "\n"), ALIGNED.split("\n\n")[1]])
def test_fixed_width_with_no_rule(read, text):
    reading = read(text)
    assert reading.frame.columns == ["sku", "full_name", "unit_price", "qty", "note"]
    assert reading.frame.rows()[1:3] == [
        ("K-12", "Steel angle", D("11.75"), 10, "low stock"),
        ("K-13", "Plain screw", D("0.04"), 2500, None),
    ]


def test_a_fixed_width_line_that_crosses_a_gutter_is_a_reject(read):
    reading = read(
        SQLCMD.replace("          2 Latch  ", "1234567890123456 Latch\n          2 Latch  ").replace(
            "(2 rows", "(3 rows"
        )
    )
    assert (reading.frame.height, [reject.line for reject in reading.rejects]) == (2, [4])


def test_a_truncated_fixed_width_report(read):
    with pytest.raises(Held, match="truncated"):
        read("SKU    ITEM      QTY\n-----  -------  ----\nK-11   Hinge       4\nK-12   Bracket    10\nK-13   Was")


def test_framed_report(read):
    rule = "+----+-------+\n"
    text = f"{rule}| id | name  |\n{rule}|  1 | Hinge |\n|  2 | Latch |\n{rule}2 rows in set\n"
    assert read(text).frame.rows() == ROWS


def test_pinned_widths_need_no_gutters(read):
    assert read("K11Hinge004\nK12Latch010\n", widths=[3, 5, 3], header_rows=0).frame.rows()[1] == (
        "K12",
        "Latch",
        "010",
    )


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (lambda: (",".join(["1"] * 5000) + "\n") * 3, "4,096"),
        (lambda: "a,b\n" + "x" * (limits.LINE_BYTES + 9 * limits.BLOCK_BYTES), "line is longer"),
        (lambda: gzip.compress(b"a,b\n" + b"1,2\n" * 20_000_000), "unpacks past"),
        (lambda: zipped({"a.csv": b"1,2\n" * 20_000_000}), "unpacks past"),
        (lambda: "<table>" + "<tr><td colspan=9999>x" * 5 + "</table>", "limit"),
    ],
    ids=["columns", "line", "gzip", "zip", "html"],
)
def test_limits(read, content, named):
    with pytest.raises(Held, match=named):
        read(content())


def test_an_unknown_setting_is_an_error(read):
    with pytest.raises(UsageError, match="delimeter is not a known key"):
        read(CSV, delimeter=",")
