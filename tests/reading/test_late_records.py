"""Record types that first show far down, fixed-width envelopes, and feeds of records that begin small."""

import pytest

from dropload import limits
from support.tables import assert_every_line_is_accounted_for, cells_of, parts_of, shapes_of
from support.workbooks import xlsx


@pytest.fixture(params=[limits.BLOCK_BYTES, 3000], ids=["one block", "many blocks"])
def any_blocks(request, monkeypatch):
    monkeypatch.setattr(limits, "BLOCK_BYTES", request.param)


def invoices(numbers, below=""):
    return "".join(f"10,INV{n},Ada Lee,2027-01-13,4,x\n{below}" for n in numbers)


def framed(body, off_by=0):
    return f"00,ACME,2027-01-13\n{body}99,{len(body.splitlines()) + off_by}\n"


def is_whole(parts):
    return not any(piece.rejects.count or piece.incomplete for part in parts for piece in part.pieces)


LINES = "20,1,K-1,2.50\n20,2,K-2,1.00\n"


@pytest.mark.parametrize("frame", [framed, str])
@pytest.mark.parametrize(
    "lines",
    [LINES, "20,1,2.50\n20,2,1.00\n", "20,7,2.50,red,K-1,5\n20,9,1.00,blue,K-2,6\n"],
    ids=["shorter", "only figures", "as wide"],
)
def test_a_late_type_gets_its_table_and_its_parents_key(any_blocks, frame, lines):
    text = frame(invoices(range(500)) + invoices(range(500, 506), lines))
    parts = parts_of(text)
    assert ([(part.outline.name, part.rows) for part in parts], is_whole(parts)) == ([("10", 506), ("20", 12)], True)
    assert [row[-1] for row in cells_of(parts[1])] == [f"INV{n}" for n in range(500, 506) for _ in range(2)]
    assert_every_line_is_accounted_for(parts, text)


def test_a_list_below_all_the_others_has_no_parent(any_blocks):
    parts = parts_of(framed(invoices(range(500)) + LINES))
    assert (shapes_of(parts), is_whole(parts)) == ([("10", 5, 500), ("20", 3, 2)], True)


def test_one_late_record_far_above_the_trailer(any_blocks):
    body = invoices(range(500)) + "30,INV499,paid late\n" + invoices(range(500, 1000))
    parts = parts_of(framed(body))
    assert (cells_of(parts[1]), is_whole(parts)) == ([("INV499", "paid late", "INV499")], True)
    assert not is_whole(parts_of(framed(body, off_by=9)))


def test_a_late_third_type_gets_its_parents_key(any_blocks):
    parts = parts_of(framed(invoices(range(200), LINES) + invoices([200, 201], LINES + "30,paid,2027-01-20\n")))
    assert (cells_of(parts[2]), is_whole(parts)) == ([("paid", "2027-01-20", f"INV{n}") for n in (200, 201)], True)


def test_a_late_type_in_a_workbook():
    text = framed(invoices(range(500)) + invoices([500, 501], LINES))
    parts = parts_of(xlsx([line.split(",") for line in text.splitlines()]))
    assert (shapes_of(parts), cells_of(parts[1])[-1][-1]) == ([("10", 5, 502), ("20", 3, 4)], "INV501")


def test_a_late_type_in_a_feed_of_one_keeps_the_first_tables_columns():
    before = framed(invoices(range(3)))
    first, second = parts_of(framed(invoices(range(500)) + invoices([500, 501], LINES)), after=[before])
    assert (first.outline, first.rows, second.rows) == (parts_of(before)[0].outline, 502, 4)


def test_a_late_code_is_only_a_value():
    assert [part.rows for part in parts_of("DE,Ada,4\n" * 500 + "US,Bo,5\n" * 9)] == [509]


def test_a_late_batch_header_with_an_account_is_a_table(any_blocks):
    def batch(account, count):
        return f"H;{account};EUR\n" + "D;RE1;2027-01-15;Ada;2,50\n" * count + f"T;{count}\n"

    parts = parts_of(batch("AC-77", 450) + batch("AC-31", 2))
    assert ([part.rows for part in parts], is_whole(parts)) == ([2, 452], True)
    assert [row[-1] for row in cells_of(parts[1])] == ["AC-77"] * 450 + ["AC-31"] * 2


def fixed_invoices(numbers, below=""):
    return "".join(
        f"10 INV{n:04}  {['Elm Dairy', 'Oak'][n % 2]:<12}  2027-01-14  {n % 90:>4}.50\n{below}" for n in numbers
    )


def fixed_framed(body, off_by=0):
    return f"00 ACME 2027-01-14\n{body}99 {len(body.splitlines()) + off_by}\n"


@pytest.mark.parametrize("early", ["", "30 paid  2027-01-20\n"], ids=["after one type", "after two"])
def test_a_late_type_of_fixed_width(any_blocks, early):
    lines = "20 1  Red nut   2   10.50\n20 2  Bolt     11    4.25\n"
    parts = parts_of(fixed_framed(fixed_invoices(range(500), early) + fixed_invoices([500, 501], lines)))
    assert (parts[0].rows, is_whole(parts)) == (502, True)
    assert cells_of(parts[-1])[-2:] == [
        ("1", "Red nut", "2", "10.50", "INV0501"),
        ("2", "Bolt", "11", "4.25", "INV0501"),
    ]


@pytest.mark.parametrize("count", [3, 30, 500])
@pytest.mark.parametrize("has_header", [True, False])
def test_the_trailer_of_one_fixed_width_type_is_checked(count, has_header):
    def parts(off_by):
        return parts_of(fixed_framed(fixed_invoices(range(count)), off_by).split("\n", 1 - has_header)[-1])

    [part] = parts(0)
    assert (part.rows, is_whole([part])) == (count, True)
    assert cells_of(part)[1][-3:] == ("Oak", "2027-01-14", "1.50")
    assert parts(7)[0].pieces[0].incomplete


@pytest.mark.parametrize("frame", [framed, str])
@pytest.mark.parametrize("lines", [LINES, "20,K-1,2,2.50\n20,K-2,1,1.00\n"])
def test_a_feed_that_begins_with_one_invoice_has_parent_keys(frame, lines):
    first = frame(invoices([100], lines))
    assert [row[-1] for row in cells_of(parts_of(first)[1])] == ["INV100"] * 2
    later = parts_of(frame(invoices([101, 102], lines)), after=[first])
    assert [row[-1] for row in cells_of(later[1])] == ["INV101"] * 2 + ["INV102"] * 2


def test_a_feed_that_begins_with_one_batch_keeps_later_batches_accounts():
    def batch(account, count):
        return f"H;{account};EUR\n" + "D;RE1;2027-01-15;Ada;2,50\n" * count + f"T;{count}\n"

    parts = parts_of(batch("AC-77", 3) + batch("AC-31", 2), after=[batch("AC-77", 3)])
    assert cells_of(parts[1])[0] == ("D", "RE1", "2027-01-15", "Ada", "2,50", "AC-77")
    assert [row[-1] for row in cells_of(parts[1])] == ["AC-77"] * 3 + ["AC-31"] * 2


def test_a_feed_that_begins_with_invoices_alone_gives_later_lines_their_key():
    parts = parts_of(framed(invoices([101, 102], LINES)), after=[framed(invoices([99, 100]))])
    assert [row[-1] for row in cells_of(parts[1])] == ["INV101"] * 2 + ["INV102"] * 2


@pytest.mark.parametrize(
    ("header", "tag", "trailer"),
    [
        ("HDR ACME 20270114", "D   ", "TRL  {:06}"),
        ("H  ACME LTD  2027-01-14", "D ", "T {:012}"),
        ("KOPF ACME 2027-01-14", "POS ", "ENDE {}"),
    ],
)
@pytest.mark.parametrize("count", [0, 1, 5, 500])
def test_fixed_width_envelopes_need_not_keep_to_the_columns(any_blocks, header, tag, trailer, count):
    def file(count, declared):
        rows = "".join(f"{tag} K-{n:03}   Elm Dairy   {n:>3}.50\n" for n in range(count))
        return f"{header}\n{rows}{trailer.format(declared)}\n"

    parts = parts_of(file(count, count), after=[file(4, 4)])
    assert (parts[0].outline, parts[0].rows, is_whole(parts)) == (parts_of(file(4, 4))[0].outline, count, True)
    assert cells_of(parts[0])[:1] == [(tag.strip(), "K-000", "Elm Dairy", "0.50")][:count]
    assert_every_line_is_accounted_for(parts, file(count, count))
    assert not is_whole(parts_of(file(count, count + 7), after=[file(4, 4)]))


@pytest.mark.parametrize(("declared", "is_right"), [(5, True), (12, False)])
def test_a_padded_trailer_with_no_header_record_is_checked(declared, is_right):
    text = invoices(range(5)) + f"99,{declared},,,,\n"
    for content in (text, xlsx([line.split(",") for line in text.splitlines()])):
        parts = parts_of(content)
        assert (parts[0].rows, is_whole(parts)) == (5, is_right)
