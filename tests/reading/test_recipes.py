"""What a feed has learnt guides a file too small or too plain to tell, and gives way to one that shows otherwise."""

import pytest

from dropload.feeds import Settings
from dropload.formats.dialect import detect_dialect
from dropload.recipe import Dialect, Recipe
from support.tables import cells_of, parts_of, shapes_of

COMMA, SEMICOLON = Dialect(delimiter=",", quote='"', escape='"'), Dialect(delimiter=";", quote='"', escape='"')
FIXED = Dialect(widths=(6, 10, 8), gutters=True)


@pytest.mark.parametrize(
    ("text", "known", "delimiter"),
    [
        ("a,b;c\n", SEMICOLON, ";"),
        ("a,b;c\n", COMMA, ","),
        ("2027-01-02 4\n", Dialect(delimiter=" "), " "),
        ("Smith, Jo\nLee, Al\n", Dialect(), None),
        ("a;b\n1;2,5\n3;4,5\n", COMMA, ";"),
        ("x;1,5\ny;2,5\n", COMMA, ";"),
        ("a,b\n1,2\n", SEMICOLON, ","),
        ("a,b\n1,2\n", Dialect(), ","),
        ("full name,qty\nAda Lee,4\n", Dialect(delimiter=" "), ","),
        ("a,b\n1,2\n", FIXED, ","),
    ],
)
def test_the_known_delimiter_wins_only_near_ties(text, known, delimiter):
    dialect, _ = detect_dialect(text.splitlines(keepends=True), Settings(), [known])
    assert (dialect.delimiter, dialect.widths) == (delimiter, None)


@pytest.mark.parametrize(
    ("text", "is_kept"),
    [
        ("K-1   Hinge             4.50\nK-2   Bolt              2.25\n", True),
        ("K-1   Hinge     red     4.50\n", True),
        ("K-1   Hinge     red     4.50    7\nK-2   Bolt      blue    2.25    9\n", False),
        ("K-10001   Long hinge   red   4.50\nK-10002   Short bolt   tan   2.25\n", False),
    ],
)
def test_known_widths_hold_until_the_columns_move(text, is_kept):
    dialect, _ = detect_dialect(text.splitlines(keepends=True), Settings(), [FIXED])
    assert dialect.widths
    assert (dialect == FIXED) is is_kept


STAFF = "Wer,Wo,Was\nAda,Leeds,Red\nBo,York,Blue\n"


def test_the_known_header_is_the_header():
    text = "Acme Ltd,Personal,Entwurf\n" + STAFF
    assert shapes_of(parts_of(text)) != shapes_of(parts_of(STAFF))
    assert shapes_of(parts_of(text, after=[STAFF])) == shapes_of(parts_of(STAFF))


def test_a_changed_header_is_still_a_header():
    assert shapes_of(parts_of(STAFF.replace("Was", "Team"), after=[STAFF])) == [("", "wer,wo,team", 2)]


@pytest.mark.parametrize("gap", ["", "\n"])
@pytest.mark.parametrize("other", ["id,qty,price\n1,4,2.50\n2,5,1.25\n", "Ort,Land,Zone\nAyr,Alba,Nord\n"])
def test_known_tables_of_words_are_told_apart(gap, other):
    expected = shapes_of([*parts_of(STAFF), *parts_of(other)])
    assert shapes_of(parts_of(STAFF + gap + other, after=[STAFF, other])) == expected
    assert shapes_of(parts_of(other + gap + STAFF, after=[STAFF, other])) == expected[::-1]


def test_a_known_table_may_be_empty():
    trades, fees = "Date,Symbol,Units\n", "Date,Kind,Charge\n2027-01-14,Wire,5.00\n"
    parts = parts_of(trades + fees, after=[trades + "2027-01-13,ABC,4\n", fees])
    assert shapes_of(parts) == [("", "date,symbol,units", 0), ("", "date,kind,charge", 1)]


def test_a_feed_with_no_header_keeps_a_first_row_of_words():
    before = "Ada,Leeds\nBo,Leeds\nCy,York\n"
    assert shapes_of(parts_of("Di,Hull\nEd,Bath\n", after=[before])) == [("", 2, 2)]
    assert shapes_of(parts_of("Di,Hull\n", after=[before])) == [("", 2, 1)]
    assert shapes_of(parts_of("name,city\nEd,Bath\n", after=[before])) == [("", "name,city", 1)]


def test_padded_short_rows_carry_over():
    before = "id,name,qty\n1,Hinge\n2,Latch,4\n3,Bolt\n4,Nut\n5,Pin\n"
    text = "id,name,qty\n6,Rod,1\n7,Cap,2\n8,Peg\n9,Tag,3\n"
    assert [parts_of(text, after)[0].rows for after in ([], [before], [before, "id,name,qty\n6,Rod,1\n"])] == [3, 4, 4]


def test_sections_carry_over():
    before = "item,qty\nNorth,\nNut,4\nPin,2\n\nSouth,\nBolt,5\n"
    assert cells_of(parts_of("item,qty\nNorth,\nNut,4\n", after=[before])[0]) == [("Nut", "4", "North")]
    before = "North\nitem,qty\nNut,4\nPin,2\n\nSouth\nitem,qty\nBolt,5\n"
    assert cells_of(parts_of("East\nitem,qty\nNut,4\n", after=[before])[0]) == [("Nut", "4", "East")]


def test_the_learnt_decimal_mark_reaches_the_sums():
    text = "item;amount\nRent;1.200\nFuel;900\nTotal;2.100\n"
    outline = parts_of(text)[0].outline
    [first], [second] = (parts_of(text, recipes=[Recipe(outline, decimal_marks=(mark,))]) for mark in ".,")
    assert (first.pieces[0].rejects.count, second.pieces[0].rejects.count) == (1, 0)


def test_null_values_are_no_values_in_layout(read):
    reading = read(
        "name,qty,price\nAda,4,2.5\nBo,none yet,void\nCy,-999,1.5\nTotal,4,4.0\n",
        null_values=["none yet", "void", "-999"],
    )
    assert (reading.frame["qty"].to_list(), reading.rejects) == ([4, None, None], [])
