"""An archive's members that repeat or add up the others."""

import json
import random
from datetime import date

import polars as pl
import pytest

from dropload import Held, limits
from dropload.parts import scan
from support.scanning import cells, parquet, scanned, tarred
from support.workbooks import xlsx, zipped

HEADER = ("account", "spent", "units")
LEEDS = [("Rent", 1200.25, 3), ("Power", 310.5, 41), ("Wages", 9020.75, 12)]
YORK = [("Rent", 980.5, 2), ("Power", 275.25, 37), ("Wages", 7110.5, 9)]
SUMS = [(name, one + other, a + b) for (name, one, a), (_, other, b) in zip(LEEDS, YORK, strict=True)]


def csv(rows, header=HEADER):
    return "".join(",".join(map(str, row)) + "\n" for row in [header, *rows]).encode()


def frame(rows):
    return pl.DataFrame(rows, HEADER, orient="row")


WRITERS = {
    "csv": csv,
    "xlsx": lambda rows: xlsx([HEADER, *rows]),
    "jsonl": lambda rows: frame(rows).write_ndjson().encode(),
    "parquet": lambda rows: parquet(frame(rows).to_dict()),
}


def members_of(found):
    return [part.member.name for part in found.parts]


@pytest.fixture(params=["in memory", "read again", "streamed"])
def wherever_the_rows_are(request, monkeypatch):
    if request.param != "in memory":
        monkeypatch.setattr(scan, "_MEMORY_FOR_ROWS", 0)
    if request.param == "streamed":
        monkeypatch.setattr(limits, "KEPT_BYTES", 10)


@pytest.mark.usefixtures("wherever_the_rows_are")
@pytest.mark.parametrize("kind", WRITERS)
@pytest.mark.parametrize(
    ("name", "rows", "proof"),
    [
        ("total", SUMS, "figures are the sums"),
        ("uk", SUMS, "figures are the sums"),
        ("all", YORK + LEEDS, "rows are those"),
    ],
)
def test_a_member_that_adds_up_the_others_is_left_out(kind, name, rows, proof):
    files = {f"{stem}.{kind}": WRITERS[kind](own) for stem, own in {name: rows, "leeds": LEEDS, "york": YORK}.items()}
    found = scanned(tarred(files, "gz"))
    assert members_of(found) == [f"leeds.{kind}", f"york.{kind}"]
    assert found.remarks == [f"left out: member '{name}.{kind}', whose {proof} of 'leeds.{kind}', 'york.{kind}'"]
    assert [len(cells(part)) for part in found.parts] == [3, 3]


@pytest.mark.usefixtures("wherever_the_rows_are")
def test_its_columns_may_be_in_another_order_and_other_tables_stay():
    total = csv([row[::-1] for row in SUMS], HEADER[::-1])
    files = {"leeds.csv": csv(LEEDS), "depots.csv": b"depot,docks\nD1,4\n", "total.csv": total, "york.csv": csv(YORK)}
    assert members_of(scanned(zipped(files))) == ["leeds.csv", "depots.csv", "york.csv"]


def test_a_workbook_counts_with_all_its_sheets():
    def book(rows):
        return xlsx(Jan=[HEADER, *rows], Feb=[HEADER, *((name, 2 * spent, units) for name, spent, units in rows)])

    found = scanned(zipped({"leeds.xlsx": book(LEEDS), "total.xlsx": book(SUMS), "york.xlsx": book(YORK)}))
    assert members_of(found) == ["leeds.xlsx", "york.xlsx"]


def test_a_member_that_does_not_add_up_or_is_asked_for_loads(read):
    files = {"leeds.csv": csv(LEEDS), "york.csv": csv(YORK)}
    assert read(zipped(files | {"total.csv": csv(SUMS)}), "x.zip").frame.height == 6
    assert read(zipped(files | {"total.csv": csv(SUMS)}), "x.zip", sheet=["leeds", "york", "total"]).frame.height == 9
    assert read(zipped(files | {"total.csv": csv([("Rent", 5.5, 1), *SUMS[1:]])}), "x.zip").frame.height == 9


def test_a_member_that_may_be_a_measure_is_asked_about(read):
    archive = zipped({"net.csv": csv(LEEDS), "tax.csv": csv(YORK), "gross.csv": csv(SUMS)})
    with pytest.raises(Held, match=r"member 'gross\.csv', whose figures"):
        read(archive, "x.zip")
    assert [read(archive, "x.zip", sum_sheets=answer).frame.height for answer in ("skip", "load")] == [6, 9]


def test_many_small_members_do_not_add_up_by_chance():
    chance = random.Random(0)
    files = {
        f"till_{n}.csv": csv([(kind, chance.randrange(1, 60)) for kind in ("cash", "card", "gift")], ("kind", "sales"))
        for n in range(200)
    }
    assert members_of(scanned(zipped(files))) == list(files)


def test_members_with_no_likely_sum_are_not_read_for_one(monkeypatch):
    monkeypatch.setattr(scan, "_MEMORY_FOR_ROWS", 0)
    monkeypatch.setattr("dropload.parts.sum_sheets.SheetSums", lambda *_: pytest.fail("the rows were read"))
    files = {"leeds.csv": csv(LEEDS), "york.csv": csv(YORK), "bath.csv": csv([("Rent", 5.5, 1), *YORK[1:]])}
    assert members_of(scanned(zipped(files))) == list(files)


def test_two_members_of_unlike_length_are_read_again_only_for_a_name(monkeypatch):
    monkeypatch.setattr(scan, "_MEMORY_FOR_ROWS", 0)
    write = WRITERS["jsonl"]
    assert members_of(scanned(zipped({"all.jsonl": write(LEEDS + YORK), "york.jsonl": write(YORK)}))) == ["all.jsonl"]
    monkeypatch.setattr("dropload.parts.sum_sheets.SheetSums", lambda *_: pytest.fail("the rows were read"))
    assert len(scanned(zipped({"leeds.jsonl": write(LEEDS[:2]), "york.jsonl": write(YORK)})).parts) == 2


def test_row_counts_that_add_up_are_no_reason_to_read_members_whose_totals_do_not(monkeypatch):
    monkeypatch.setattr(scan, "_MEMORY_FOR_ROWS", 0)
    monkeypatch.setattr("dropload.parts.sum_sheets.SheetSums", lambda *_: pytest.fail("the rows were read"))
    files = {"leeds.csv": csv(LEEDS), "york.csv": csv(YORK), "bath.csv": csv(BATH + HOVE)}
    assert members_of(scanned(zipped(files))) == list(files)


BATH = [("Rent", 701.75, 5), ("Power", 123.25, 19), ("Wages", 5003.5, 7)]
HOVE = [("Rent", 1650.5, 1), ("Power", 402.75, 55), ("Wages", 8222.25, 14)]


@pytest.mark.usefixtures("wherever_the_rows_are")
@pytest.mark.parametrize("rows", [SUMS, YORK + LEEDS])
def test_a_member_that_adds_up_scattered_others_is_left_out(rows):
    towns = {"leeds": LEEDS, "bath": BATH, "hove": HOVE, "kent": BATH[:2], "york": YORK}
    files = {f"{name}.csv": csv(own) for name, own in towns.items()}
    assert members_of(scanned(zipped(files | {"north.csv": csv(rows)}))) == list(files)


ORDER = ("order", "day", "amount", "paid", "note")
ORDERS = [(f"SO{n}", date(2027, 3, 4 + n), 1200.5 + 1000 * n, n % 2 == 0, "late" if n % 3 else None) for n in range(6)]


def written(rows, day="{:%Y-%m-%d}", amount="{}", delimiter=",", blank="", marks=",."):
    def line(order, when, figure, paid, note):
        number = amount.format(figure).translate(str.maketrans(",.", marks))
        return delimiter.join([order, day.format(when), number, str(paid), note or blank])

    return "\n".join([delimiter.join(ORDER), *(line(*row) for row in rows), ""])


RESPELT = {
    "grouped.tsv": lambda rows: written(rows, amount="{:,.2f}", delimiter="\t"),
    "dollars.psv": lambda rows: written(rows, "{:%b %d %Y}", "${:,.2f}", "|", "NULL"),
    "german.csv": lambda rows: written(rows, "{:%d.%m.%Y}", "{:,.2f}", ";", marks=".,"),
    "american.csv": lambda rows: written(rows, "{:%m/%d/%Y}", "{:.4f}"),
    "midnight.csv": lambda rows: written(rows, "{:%Y-%m-%d 00:00:00}"),
    "compact.csv": lambda rows: written(rows, "{:%Y%m%d}"),
    "book.xlsx": lambda rows: xlsx([ORDER, *rows]),
    "export.json": lambda rows: json.dumps([dict(zip(ORDER, row, strict=True)) for row in rows], default=str),
    "export.parquet": lambda rows: parquet(pl.DataFrame(rows, ORDER, orient="row").to_dict()),
}


@pytest.mark.usefixtures("wherever_the_rows_are")
@pytest.mark.parametrize("name", RESPELT)
def test_rows_are_the_same_in_any_spelling(name):
    files = {"leeds.csv": written(ORDERS[:2]), "york.csv": written(ORDERS[2:])}
    found = scanned(zipped(files | {name: RESPELT[name](ORDERS[::-1])}))
    assert found.remarks == [f"left out: member '{name}', whose rows are those of 'leeds.csv', 'york.csv'"]
    assert members_of(found) == list(files)


def test_other_values_in_another_spelling_load():
    others = [(f"{order}B", *cells) for order, *cells in ORDERS[:1]] + ORDERS[1:]
    files = {
        "leeds.csv": written(ORDERS[:2]),
        "york.csv": written(ORDERS[2:]),
        "bath.tsv": RESPELT["grouped.tsv"](others[:5]),
    }
    assert members_of(scanned(zipped(files))) == list(files)


def test_sums_add_up_whatever_each_members_decimal_mark():
    german = csv(YORK).replace(b",", b";").replace(b".", b",")
    assert members_of(scanned(zipped({"leeds.csv": csv(LEEDS), "york.csv": german, "uk.csv": csv(SUMS)}))) == [
        "leeds.csv",
        "york.csv",
    ]


@pytest.mark.usefixtures("wherever_the_rows_are")
def test_one_file_in_two_formats_counts_once():
    book = RESPELT["book.xlsx"](ORDERS)
    assert members_of(scanned(zipped({"orders.csv": written(ORDERS), "orders.xlsx": book}))) == ["orders.csv"]
    assert "If it is only a copy" in str(scanned(zipped({"orders.csv": written(ORDERS), "report.xlsx": book})).hold)


APART = "[feeds.costs]\npartition_by = ['source']\n"


def test_a_load_counts_each_figure_once(local):
    local.configure(APART)
    outcome = local.drop("costs/a.zip", zipped({"all.csv": csv(SUMS), "leeds.csv": csv(LEEDS), "york.csv": csv(YORK)}))
    assert (sum(local.values("costs", "units")), "member 'all.csv'" in outcome.message) == (104, True)


def test_one_answer_settles_a_sum_in_doubt(local):
    local.configure(APART)
    archive = zipped({"net.csv": csv(LEEDS), "tax.csv": csv(YORK), "gross.csv": csv(SUMS)})
    assert local.drop("costs/a.zip", archive).status == "held"
    assert local.cli("settle", "--answer", 1).exit_code == 0
    assert sum(local.values("costs", "units")) == 104
