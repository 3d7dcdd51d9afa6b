"""Files whose lines start with a section's name or a record type."""

from decimal import Decimal

import pytest

import dropload
from dropload import Held, limits
from support.tables import assert_every_line_is_accounted_for, cells_of, parts_of, shapes_of
from support.workbooks import xlsx

STATEMENT = """\
Statement,Header,Field Name,Field Value
Statement,Data,Period,"October 1, 2026"
Statement,Data,Broker,Acme
Trades,Header,Symbol,Date,Units,Price
Trades,Data,AAA,2026-10-05,10,41.20
Trades,Data,"B, Inc",2026-10-13,-4,118.00
Trades,SubTotal,,,6,159.20
Trades,Header,Pair,Date,Rate
Trades,Data,EUR.USD,2026-10-14,1.08
Trades,Header,Symbol,Date,Units,Price
Trades,Data,CCC,2026-10-22,25,7.65
Trades,Total,,,31,166.85
Trades,Notes,Prices exclude fees

Dividends,Header,Symbol,Paid,Gross
Dividends,Data,AAA,2026-10-15,8.00
Dividends,Data,DDD,2026-10-20,3.00
Dividends,Data,Total,,11.00
"""
SECTIONS = [
    ("trades", "symbol,date,units,price", 3),
    ("trades", "pair,date,rate", 1),
    ("dividends", "symbol,paid,gross", 2),
]


@pytest.fixture(params=[limits.BLOCK_BYTES, 40], ids=["one block", "many blocks"])
def any_blocks(request, monkeypatch):
    monkeypatch.setattr(limits, "BLOCK_BYTES", request.param)


def padded(text):
    width = max(line.count(",") for line in text.splitlines())
    return "".join(line + "," * (width - line.count(",")) + "\n" for line in text.splitlines())


@pytest.mark.parametrize("kinds", [("Header", "Data"), ("Kopf", "Daten")])
def test_a_table_for_each_section(any_blocks, kinds):
    text = STATEMENT.replace(",Header,", f",{kinds[0]},").replace(",Data,", f",{kinds[1]},")
    parts = parts_of(text)
    assert shapes_of(parts) == SECTIONS
    assert all(part.outline.is_tagged and not part.pieces[0].rejects.count for part in parts)
    assert cells_of(parts[0])[1] == ("B, Inc", "2026-10-13", "-4", "118.00")
    assert_every_line_is_accounted_for(parts, text)


def test_sections_in_a_workbook():
    rows = [line.split(",") for line in STATEMENT.replace(", ", " ").splitlines()]
    assert shapes_of(parts_of(xlsx(rows))) == SECTIONS


def test_sections_with_the_same_headers_are_two_tables():
    text = "".join(f"{name},Header,Day,Amount\n{name},Data,2027-01-13,1.50\n" for name in ("Fees", "Interest"))
    assert shapes_of(parts_of(text)) == [("fees", "day,amount", 1), ("interest", "day,amount", 1)]


@pytest.mark.parametrize(
    "line",
    ["Dividends,Data,EEE,2026-10-21,1,00", "Dividends,Extra,EEE,2026-10-21,1.00", "Divid,Data,EEE,2026-10-21,1.00"],
)
def test_an_odd_line_in_a_section_is_a_reject(line):
    text = STATEMENT.replace("Dividends,Data,Total,,11.00", line)
    parts = parts_of(text)
    assert [reject.text for reject in parts[-1].pieces[0].rejects] == [line]
    assert_every_line_is_accounted_for(parts, text)


INVOICES = """\
00,ACME,2027-01-14
10,INV700,Elm Dairy,2027-01-14
20,1,K101,2,10.50
20,2,K102,1,4.25
10,INV701,"Oak, Ash & Co",2027-01-14
10,INV702,Total Care,2027-01-14
20,1,K103,7,1.00
99,6,15.75
"""


@pytest.mark.parametrize(
    "dress", [str, lambda text: text.replace("\n", ",\n"), lambda text: padded(text.replace(", ", " "))]
)
def test_a_table_for_each_record_type(any_blocks, dress):
    invoices, lines = parts = parts_of(dress(INVOICES))
    assert shapes_of(parts) == [("10", 3, 3), ("20", 4, 3)]
    assert [row[0] for row in cells_of(invoices)] == ["INV700", "INV701", "INV702"]
    assert [row[1:] for row in cells_of(lines)][1:] == [
        ("K102", "1", "4.25", "INV700"),
        ("K103", "7", "1.00", "INV702"),
    ]
    assert lines.pieces[0].incomplete is None
    assert_every_line_is_accounted_for(parts, INVOICES)


def test_read_all_names_the_parent_key(tmp_path):
    (tmp_path / "invoices.txt").write_text(INVOICES)
    lines = dropload.read_all("invoices.txt")["20"].frame
    assert lines.columns == ["column_1", "column_2", "column_3", "column_4", "parent_key"]
    assert lines.row(0) == (1, "K101", 2, Decimal("10.50"), "INV700")


@pytest.mark.parametrize(
    ("trailer", "is_right"), [("99,8", True), ("99,3", True), ("99,9", False), ("99,6,15.70", False)]
)
def test_the_trailer_is_checked_against_all_types(trailer, is_right):
    parts = parts_of(INVOICES.replace("99,6,15.75", trailer))
    assert [part.pieces[0].incomplete is None for part in parts] == [is_right, is_right]


def test_a_file_cut_in_a_record_is_incomplete():
    assert "truncated" in str(parts_of(INVOICES[: INVOICES.index(",7,1.00")])[0].pieces[0].incomplete)


def test_children_never_take_the_key_of_the_wrong_parent():
    _, lines = parts_of(INVOICES.replace("10,INV702", '10,"INV702'))
    assert [row[-1] for row in cells_of(lines)] == ["INV700", "INV700"]
    assert [reject.line for reject in lines.pieces[0].rejects] == [7]


def test_three_levels():
    order = "H,A-{0},Leeds\nS,P-{0}1,2027-01-14,DHL\nL,1,4,2.5,x\nL,2,4,2.5,y\nS,P-{0}2,2027-01-15,UPS\nL,1,4,2.5,z\n"
    _, shipments, lines = parts_of(order.format(1) + order.format(2))
    assert [row[-1] for row in cells_of(shipments)] == ["A-1", "A-1", "A-2", "A-2"]
    assert [row[-1] for row in cells_of(lines)] == ["P-11", "P-11", "P-12", "P-21", "P-21", "P-22"]


@pytest.mark.parametrize(
    "text",
    [
        "A,Kit red,11\nB,Kit blue,22,Lid,2\nA,Kit grey,44\nB,Kit black,66,Lid,4\n",
        "S,TX-101,4.50\nR,TX-102,2.00,broken,x\nS,TX-103,1.50\nR,TX-104,9.00,late,y\n",
        "C,C-1,Ada\nC,C-2,Bo\nC,C-3,Cy\nP,7,Nut,1.50\nP,8,Bolt,2.50\n",
    ],
)
def test_types_that_are_only_mixed_have_no_parent(text):
    assert ["_parent_key" in part.tallies for part in parts_of(text)] == [False, False]


@pytest.mark.parametrize(
    "text",
    [
        "DE,Ada,4\nUS,Bo,5\nDE,Cy,6\nUS,Di,7\n",
        "D,2027-01-14,4.50,\nC,2027-01-14,,2.00\nD,2027-01-15,1.50,\nC,2027-01-15,,7.00\n",
        "DE,Ada,4\nDE,Bo,5\nDE,Al,5\nUS,Cy,Jr,6\n",
        "ID,NAME,QTY\nA,Ada,4\nA,Bo,5\nB,Cy,6\nB,Di,7\n",
        "HDR,STOCK,20270102\nD,K-11,4\nD,K-12,10\nTRL,2\n",
    ],
)
def test_a_code_in_the_first_column_is_no_record_type(text):
    [part] = parts_of(text)
    assert (part.outline.is_tagged, cells_of(part)[0][0] in ("DE", "D", "A")) == (False, True)


ONE_PARENT = "00,ACME,2027-01-15\n10,INV703,Elm Dairy,2027-01-15\n20,1,K101,2,10.50\n99,2\n"


@pytest.mark.parametrize("after", [[], [INVOICES]])
def test_one_parent_gives_the_same_columns(after):
    parts = parts_of(ONE_PARENT, after)
    assert (shapes_of(parts), cells_of(parts[1])[0][-1]) == ([("10", 3, 1), ("20", 4, 1)], "INV703")


def test_a_day_with_one_type_or_none_keeps_the_shape():
    no_children = "00,ACME,2027-01-15\n10,INV703,Elm Dairy,2027-01-15\n99,1\n"
    assert shapes_of(parts_of(no_children, after=[INVOICES])) == [("10", 3, 1)]
    assert shapes_of(parts_of("00,ACME,2027-01-15\n99,0\n", after=[INVOICES])) == [("10", 3, 0), ("20", 4, 0)]


def test_a_feed_that_gains_a_type_keeps_its_first_tables_columns():
    before = "H|STOCK|20270102\nD|K-11|4\nD|K-12|10\nT|2\n"
    details, notes = parts_of("H|STOCK|20270103\nD|K-11|4\nN|1|late|x\nD|K-12|10\nN|1|lost|y\nT|4\n", after=[before])
    assert details.outline == parts_of(before)[0].outline
    assert (cells_of(details)[0], cells_of(notes)[0]) == (("D", "K-11", "4"), ("1", "late", "x", "K-11"))


def test_a_type_that_first_comes_far_down(read):
    text = "".join(f"10,INV{n},Elm\n20,1,K1,2,1.50\n" for n in range(300)) + "30,late,2027-01-14,a,b,c,4\n"
    assert shapes_of(parts_of(text)) == [("10", 2, 300), ("20", 4, 300), ("30", 6, 1)]
    with pytest.raises(Held, match="3 tables"):
        read(text)


def test_two_trailer_records_are_no_tables():
    parts = parts_of(INVOICES.replace("99,6,15.75", "TRL,9\nEOF"))
    assert (len(parts), parts[0].pieces[0].incomplete) == (2, None)
    assert parts_of(INVOICES.replace("99,6,15.75", "TRL,12\nEOF"))[0].pieces[0].incomplete


def test_a_trailer_far_down_with_records_after_it_holds():
    invoices = "".join(f"10,INV{n},Elm\n20,1,K1,2,1.50\n" for n in range(300))
    assert "line 601" in str(parts_of(f"{invoices}99,600\n{invoices}")[0].pieces[0].incomplete)


FIXED = """\
00 ACME 2027-01-14
10 INV700  Elm Dairy     2027-01-14
20 1  K101   2   10.50
20 2  K102  11    4.25
10 INV701  Oak Cafe      2027-01-14
20 1  K103   7    1.00
99 5
"""


def test_record_types_of_fixed_width(any_blocks):
    invoices, lines = parts = parts_of(FIXED)
    assert cells_of(invoices) == [("INV700", "Elm Dairy", "2027-01-14"), ("INV701", "Oak Cafe", "2027-01-14")]
    assert cells_of(lines)[1:] == [("2", "K102", "11", "4.25", "INV700"), ("1", "K103", "7", "1.00", "INV701")]
    assert_every_line_is_accounted_for(parts, FIXED)
    assert parts_of(FIXED.replace("99 5", "99 9"))[0].pieces[0].incomplete


def test_one_line_of_each_fixed_width_type_is_cut_as_the_feed_has_learnt():
    day = "".join(FIXED.splitlines(keepends=True)[:3]) + "99 2\n"
    assert [cells_of(part) for part in parts_of(day, after=[FIXED])] == [cells_of(part)[:1] for part in parts_of(FIXED)]


def test_a_fixed_width_table_with_a_code_stays_one():
    text = "D  Rent       4.50          x1\nC  Sale              2.00   x2\n" * 3
    assert len(parts_of(text)) == 1


def test_few_children_that_count_from_one_have_a_parent():
    _, lines = parts_of("00,ACME\n10,INV1,Elm\n10,INV2,Oak\n20,1,K1,2,4.50\n10,INV3,Oak\n99,4\n")
    assert cells_of(lines)[0][-1] == "INV2"


def test_a_wider_section_far_down():
    text = "Fees,Header,Day,Amount\n" + "Fees,Data,2027-01-13,1.50\n" * 500
    text += "Trades,Header,Day,Symbol,Units,Price\n" + 'Trades,Data,2027-01-13,"A, B",4,1.50\n' * 200
    assert cells_of(parts_of(text)[1]) == [("2027-01-13", "A, B", "4", "1.50")] * 200
