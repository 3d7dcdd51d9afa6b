"""Header and trailer records, once or for each batch, and trailers under several tables."""

import pytest

from dropload import limits
from support.tables import assert_every_line_is_accounted_for, cells_of, parts_of, shapes_of
from support.workbooks import xlsx

TAGS = [("H", "D", "T"), ("H", "K", "T"), ("00", "10", "99"), ("00", "D", "99"), ("01", "02", "09")]
TAGS += [("KOPF", "POS", "ENDE"), ("VORSATZ", "BUCHUNG", "NACHSATZ")]


@pytest.fixture(params=[limits.BLOCK_BYTES, 90], ids=["one block", "many blocks"])
def any_blocks(request, monkeypatch):
    monkeypatch.setattr(limits, "BLOCK_BYTES", request.param)


def records(tag, count):
    return "".join(f"{tag};RE{n + 100};2027-01-15;{['Ada', 'Bo'][n % 2]};2,50\n" for n in range(count))


def batch(tags, count, declared=None, header="ACME;2027-01-01"):
    return f"{tags[0]};{header}\n{records(tags[1], count)}{tags[2]};{declared or count}\n"


def is_complete(parts):
    assert not any(part.pieces[0].rejects.count for part in parts)
    return not any(part.pieces[0].incomplete for part in parts)


@pytest.mark.parametrize("tags", TAGS)
@pytest.mark.parametrize("count", [1, 2, 3, 4, 7, 500])
def test_records_of_one_type_are_one_checked_table(tags, count):
    text = batch(tags, count)
    parts = parts_of(text)
    assert shapes_of(parts) == [("", 5, count)]
    assert cells_of(parts[0])[0] == (tags[1], "RE100", "2027-01-15", "Ada", "2,50")
    assert_every_line_is_accounted_for(parts, text)
    assert is_complete(parts)
    assert is_complete(parts_of(batch(tags, count, declared=count + 2)))
    assert not is_complete(parts_of(batch(tags, count, declared=count + 3)))


@pytest.mark.parametrize("tags", TAGS)
@pytest.mark.parametrize(("declared", "is_right"), [(3, True), (9, False)])
def test_records_of_one_type_in_a_workbook(tags, declared, is_right):
    text = batch(tags, 3, declared, header="2027-01-01;ACME")
    parts = parts_of(xlsx([line.split(";") for line in text.splitlines()]))
    assert (shapes_of(parts), is_complete(parts)) == ([("data", 5, 3)], is_right)


def test_a_trailer_with_no_header_record():
    assert is_complete(parts_of(records("K", 7) + "T;7\n"))
    assert not is_complete(parts_of(records("K", 7) + "T;20\n"))


def test_a_days_only_record_is_no_header():
    parts = parts_of(records("K", 1) + "T;1\n", after=[records("K", 7) + "T;7\n"])
    assert (cells_of(parts[0]), is_complete(parts)) == ([("K", "RE100", "2027-01-15", "Ada", "2,50")], True)


def test_a_day_with_no_records_of_the_one_type():
    before = batch(TAGS[1], 3)
    [part] = parts_of("H;ACME;2027-01-02\nT;0\n", after=[before])
    assert (part.outline, part.rows) == (parts_of(before)[0].outline, 0)


@pytest.mark.parametrize(
    "text", ["DE,Ada,4\nUS,Bo,5\nUS,Cy,6\nFR,,7\n", "0,Ada,4\n1,Bo,5\n1,Cy,6\n9,Di,7\n", "DE,,4\n" + "US,Bo,5\n" * 500]
)
def test_codes_that_come_once_are_no_envelope(text):
    assert [part.rows for part in parts_of(text)] == [len(text.splitlines())]


def test_a_header_record_may_name_the_columns():
    assert shapes_of(parts_of("H,sku,qty\nD,K-11,4\nD,K-12,10\nT,2\n")) == [("", "h,sku,qty", 2)]


@pytest.mark.parametrize("tags", TAGS)
@pytest.mark.parametrize("first", [3, 450])
def test_each_batch_is_checked_against_its_trailer(any_blocks, tags, first):
    def text(*declared):
        batches = zip((first, 2, 4), declared, strict=True)
        return "".join(batch(tags, *counts, header=f"B{n};2027-01-0{n}") for n, counts in enumerate(batches, 1))

    good = text(first, "2;5,00", 4)
    parts = parts_of(good)
    assert (shapes_of(parts), is_complete(parts)) == ([("", 5, first + 6)], True)
    assert_every_line_is_accounted_for(parts, good)
    for bad in (
        text(first, 9, 4),
        text(first, "2;7,50", 4),
        text(first, 2, first + 6),
        good[: good.rindex(tags[2] + ";")],
    ):
        assert not is_complete(parts_of(bad))


@pytest.mark.parametrize(("trailer", "is_right"), [("5", True), ("11", True), ("2", True), ("14", False)])
def test_batches_inside_the_files_own_header_and_trailer(trailer, is_right):
    batches = batch(("BH", "D", "BT"), 3, header="1") + batch(("BH", "D", "BT"), 2, header="2")
    parts = parts_of(f"FH;ACME;2027-01-01\n{batches}FT;{trailer}\n")
    assert (shapes_of(parts), is_complete(parts)) == ([("", 5, 5)], is_right)


@pytest.mark.parametrize("tags", [TAGS[0], TAGS[2], TAGS[5]])
@pytest.mark.parametrize(("declared", "is_right"), [(2, True), (8, False)])
def test_a_batch_header_with_an_account_stays_a_table(any_blocks, tags, declared, is_right):
    parts = parts_of(batch(tags, 3, header="AC-77;EUR") + batch(tags, 2, declared, header="AC-31;USD"))
    assert ([part.rows for part in parts], is_complete(parts)) == ([2, 5], is_right)
    assert [row[-1] for row in cells_of(parts[1])] == ["AC-77"] * 3 + ["AC-31"] * 2


@pytest.mark.parametrize("tags", TAGS)
def test_a_second_batch_with_no_trailer_is_incomplete(tags):
    assert not is_complete(parts_of(f"{batch(tags, 3)}{tags[0]};ACME;2027-01-02\n{records(tags[1], 2)}"))


def invoices(numbers, trailer):
    body = "".join(f"10,INV{n},Elm,2027-01-14\n20,1,K1,2,1.50\n20,2,K2,1,4.25\n" for n in numbers)
    return f"00,ACME,2027-01-14\n{body}{trailer}\n"


@pytest.mark.parametrize(("trailer", "is_right"), [("99,3,5.75", True), ("99,7", False), ("99,3,17.25", False)])
def test_batches_of_several_types(any_blocks, trailer, is_right):
    text = invoices([701, 702], "99,6,11.50") + invoices([703], trailer) + invoices([704], "99,3")
    parts = parts_of(text)
    assert (shapes_of(parts), is_complete(parts)) == ([("10", 3, 4), ("20", 4, 8)], is_right)
    assert_every_line_is_accounted_for(parts, text)


@pytest.mark.parametrize("count", [2, 200])
def test_a_trailer_of_any_name_under_several_types(count):
    parts = parts_of(invoices(range(count), f"SUMME,{count * 3}"))
    assert (len(parts), is_complete(parts)) == (2, True)
    assert not is_complete(parts_of(invoices(range(count), f"SUMME,{count * 9}")))


@pytest.mark.parametrize(
    "titles",
    [
        "Daily export\n",
        "ACME\nCreated,2027-01-14\n\n",
        "Acme Ltd\nHigh Street\nExport,invoices\nRun date,2027-01-14\n\n",
    ],
)
def test_record_types_under_titles(titles):
    text = titles + invoices([701, 702], "99,6")
    parts = parts_of(text)
    assert (shapes_of(parts), is_complete(parts)) == ([("10", 3, 2), ("20", 4, 4)], True)
    assert_every_line_is_accounted_for(parts, text)


def test_a_header_and_a_trailer_in_words_around_several_types():
    text = invoices([701, 702], "ENDE,6").replace("00,", "KOPF,").replace("10,", "RECH,").replace("20,", "POS,")
    parts = parts_of(text)
    assert (shapes_of(parts), is_complete(parts)) == ([("rech", 3, 2), ("pos", 4, 4)], True)


def test_fixed_width_record_types_under_a_title():
    body = "".join(
        f"10 INV70{n}  Elm Dairy     2027-01-14\n20 1  K101   2   10.50\n20 2  K102  11    4.25\n" for n in (1, 2)
    )
    assert shapes_of(parts_of(f"Daily export of Acme\n00 ACME 2027-01-14\n{body}99 6\n")) == [
        ("10", 3, 2),
        ("20", 4, 4),
    ]


@pytest.mark.parametrize(("count", "is_right"), [(3, True), (12, True), (9, False), (20, False)])
def test_a_trailer_under_two_tables_counts_the_last_or_both(count, is_right):
    trades = "Date,Symbol,Units\n" + "2027-01-14,ABC,4\n" * 9
    fees = "Kind,Booked,Charge\n" + "Wire,2027-01-15,1.50\n" * 3
    assert is_complete(parts_of(f"{trades}\n{fees}\nRecord count: {count}\n")) == is_right
