"""Tables below one another and side by side."""

from itertools import permutations, product

import pytest

import dropload
from dropload import Held
from dropload.feeds import Settings
from support.tables import assert_every_line_is_accounted_for, cells_of, parts_of, shapes_of
from support.workbooks import xlsx

HEADERS = {"Trades": "Date,Symbol,Units,Price", "Dividends": "Date,Symbol,Gross,Tax", "Fees": "Kind,Booked,Charge"}


def table(name, count, label=True):
    rows = {
        "Trades": lambda n: f"2027-01-{n % 15 + 13},ABC,{n + 3},{n + 10}.25",
        "Dividends": lambda n: f"2027-02-{n % 15 + 13},EFG,{n + 7}.50,1.{n % 80 + 10}",
        "Fees": lambda n: f"Wire,2027-03-{n % 15 + 13},{n + 1}.00",
    }[name]
    return "".join(f"{line}\n" for line in [name] * label + [HEADERS[name], *map(rows, range(count))])


def shape(name, count, label=True):
    return (name.lower() if label else "", HEADERS[name].lower(), count)


@pytest.mark.parametrize("names", list(permutations(HEADERS, 2)))
@pytest.mark.parametrize(("gap", "label"), list(product(["\n", ""], [True, False])))
@pytest.mark.parametrize("counts", [(1, 1), (1, 30), (2, 30), (30, 1), (9, 9), (2, 500), (500, 2)])
def test_two_tables_of_any_size_in_any_order(names, gap, label, counts):
    text = "Activity statement\n\n" + gap.join(table(*pair, label) for pair in zip(names, counts, strict=True))
    parts = parts_of(text)
    assert shapes_of(parts) == [shape(*pair, label) for pair in zip(names, counts, strict=True)]
    assert not any(part.pieces[0].rejects.count or "_section" in part.tallies for part in parts)
    assert_every_line_is_accounted_for(parts, text)


@pytest.mark.parametrize("names", list(permutations(HEADERS)))
@pytest.mark.parametrize("counts", [(1, 1, 1), (20, 2, 1), (1, 2, 20), (2, 20, 3)])
@pytest.mark.parametrize("is_padded", [False, True])
def test_three_tables(names, counts, is_padded):
    text = "\n".join(table(*pair) for pair in zip(names, counts, strict=True))
    if is_padded:
        text = "".join(line + "," * (3 - line.count(",")) + "\n" for line in text.splitlines())
    parts = parts_of(text)
    assert shapes_of(parts) == [shape(*pair) for pair in zip(names, counts, strict=True)]
    assert not any(part.pieces[0].rejects.count or "_section" in part.tallies for part in parts)
    assert_every_line_is_accounted_for(parts, text)


def test_a_new_header_that_shares_no_word_is_told_by_its_rows():
    text = table("Trades", 9, label=False) + "Paid,Ticker,Gross,Tax\n2027-02-14,EFG,8.50,1.20\n"
    assert [part.rows for part in parts_of(text)] == [9, 1]


def test_each_table_has_its_own_total():
    text = table("Trades", 3) + "Total,,12,33.75\n\n" + table("Fees", 2) + "Total,,3.00\n"
    parts = parts_of(text)
    assert [(part.rows, part.pieces[0].rejects.count) for part in parts] == [(3, 0), (2, 0)]
    assert_every_line_is_accounted_for(parts, text)


@pytest.mark.parametrize("note", ["No data", "Keine Daten vorhanden", "Ei tietoja", "Aucune donnée,,,", "-- none --"])
@pytest.mark.parametrize("place", ["alone", "first", "last", "middle"])
@pytest.mark.parametrize("is_known", [False, True])
def test_a_line_of_words_under_a_header_is_a_note_in_an_empty_table(note, place, is_known):
    def text(dividends):
        above = [table("Trades", 4)] if place in ("last", "middle") else []
        below = [table("Fees", 3)] if place in ("first", "middle") else []
        return "\n".join([*above, dividends, *below])

    empty = text(f"{table('Dividends', 0)}{note}\n")
    parts = parts_of(empty, after=[text(table("Dividends", 3))] if is_known else [])
    rows = {part.outline.name: part.rows for part in parts if part.rows}
    assert rows == {name.lower(): count for name, count in (("Trades", 4), ("Fees", 3)) if name in empty}
    assert not any(part.pieces[0].rejects.count for part in parts)
    assert_every_line_is_accounted_for(parts, empty)


@pytest.mark.parametrize(("line", "rows", "rejects"), [("Ada Lee,,", 1, 0), ("Ada 12.50", 0, 1)])
def test_a_lone_line_that_may_be_a_row_is_no_note(line, rows, rejects):
    [part] = parts_of(f"name,city,balance\n{line}\n")
    assert (part.rows, part.pieces[0].rejects.count) == (rows, rejects)


@pytest.mark.parametrize(("total", "rejects"), [("0.00", 0), ("4.50", 1)])
def test_an_empty_table_may_have_a_total_of_zero(total, rejects):
    [part] = parts_of(f"{table('Fees', 0)}No data\nTotal,,{total}\n")
    assert (part.rows, part.pieces[0].rejects.count) == (0, rejects)


def test_two_tables_of_words():
    text = "name,city\nAda,Leeds\nBo,York\nCy,Hull\n\ncode,description\nred,Urgent\nblue,Can wait\ngrey,Done\n"
    assert shapes_of(parts_of(text)) == [("", "name,city", 3), ("", "code,description", 3)]


def test_a_label_belongs_to_the_table_below_it():
    first, second = parts_of(table("Trades", 3) + "\n" + table("Dividends", 3))
    assert first.pieces[0].layout.skipped_lines == {"title": 1, "empty": 1, "another table": 5}
    assert second.pieces[0].titles[0] == "Dividends"


@pytest.mark.parametrize(
    "block",
    [
        "Field,Value\nAccount,12345\nPeriod,October 2026\nHolder,Ada Lee\n",
        "Field,Value\nAccount,12345\nBalance,10.50\n",
        "Account,Main\nBalance,12.50\n",
        "Code,Meaning\nABC,A share\nEFG,A bond\n",
        "Notes\nPrices are in euros, and exclude tax.\nFigures are final, as of today.\n",
    ],
)
@pytest.mark.parametrize("is_above", [True, False])
def test_keys_and_values_legends_and_notes_are_no_tables(block, is_above):
    text = "\n".join([block, table("Trades", 9)] if is_above else [table("Trades", 9), block])
    parts = parts_of(text)
    assert shapes_of(parts) == [shape("Trades", 9)]
    assert "another table" not in parts[0].pieces[0].layout.skipped_lines
    assert_every_line_is_accounted_for(parts, text)


@pytest.mark.parametrize(
    ("label", "name"),
    [("Fees for March 2027", "fees"), ("2. Cash Fees:", "cash_fees"), ("Fees 2027-03-31", "fees"), ("Table 2", "")],
)
def test_names_have_no_dates_or_numbers(label, name):
    assert parts_of(f"{label}\n" + table("Fees", 3, label=False))[0].outline.name == name


@pytest.mark.parametrize(("sheet", "name"), [("Charges Jan", "charges"), ("Sheet1", "fees"), ("Tabelle1", "fees")])
def test_a_telling_sheet_name_comes_before_a_title(sheet, name):
    book = xlsx(**{sheet: [line.split(",") for line in table("Fees", 3).splitlines()]})
    assert parts_of(book)[0].outline.name == name


def test_the_same_headers_further_down_are_told_apart():
    fees = table("Fees", 2, label=False)
    parts = parts_of(f"North\n{fees}\n{table('Trades', 3)}\nSouth\n{fees}")
    assert shapes_of(parts) == [shape("Fees", 4, label=False), shape("Trades", 3)]
    assert [row[-1] for row in cells_of(parts[0])] == ["North", "North", "South", "South"]


def test_a_second_section_far_below_the_first(read):
    fees = table("Fees", 500, label=False)
    reading = read(f"North\n{fees}\nSouth\n{fees}", sum_sheets="load")
    assert (reading.frame["section"].to_list(), reading.rejects) == (["North"] * 500 + ["South"] * 500, [])


def test_read_leaves_out_a_small_table_above_and_keeps_the_numbers(read):
    text = table("Fees", 2) + "\n" + table("Trades", 30)
    reading = read(text)
    assert reading.frame.height == 30
    assert "2 rows" in reading.profile.remarks[0]
    assert [read(text, table_number=number).frame.height for number in (1, 2)] == [30, 2]
    assert {name: one.frame.height for name, one in dropload.read_all("file.csv").items()} == {
        "fees": 2,
        "trades": 30,
    }


def test_a_table_has_settings_of_its_own():
    text = table("Trades", 3) + "Total,,12,33.75\n\n" + table("Fees", 2) + "Total,,3.00\n"

    def settings(outline):
        return Settings(totals="load" if outline.name == "fees" else "check")

    assert [part.rows for part in parts_of(text, table_settings=settings)] == [3, 3]


def beside(*tables):
    sides = [text.splitlines() for text in tables]
    widths = [max(line.count(",") for line in side) for side in sides]
    lines = []
    for at in range(max(map(len, sides))):
        cells = [side[at] if at < len(side) else "" for side in sides]
        lines.append(",,".join(own + "," * (width - own.count(",")) for own, width in zip(cells, widths, strict=True)))
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("as_workbook", [False, True])
@pytest.mark.parametrize(
    ("left", "right", "rows"),
    [
        (table("Trades", 5, False), table("Fees", 2, False), [5, 2]),
        (table("Trades", 2, False), table("Fees", 600, False), [2, 600]),
        (table("Trades", 3), table("Fees", 3), [3, 3]),
        (table("Trades", 5, False), "\n\n" + table("Fees", 3, False), [5, 3]),
        ("\n\n" + table("Trades", 3, False), table("Fees", 5, False), [3, 5]),
        (table("Trades", 3) + "Total,,12,33.75", table("Fees", 2) + "Total,,3.00", [3, 2]),
        (table("Trades", 3, False), table("Dividends", 3, False), [3, 3]),
        ("Region,Sales\nNorth,4\nSouth,7", "Product,Units\nNut,3\nBolt,9", [2, 2]),
        ("sku,qty\nK-1,4\nK-2,7", "store_no,staff\n11,3\n12,9", [2, 2]),
        ("Stock\nsku,qty\nK-1,4\nK-2,7\nK-3,1", "Rates\nday,rate\n2027-01-14,1.5\n2027-01-15,1.7", [3, 2]),
        ("sku,qty\nK-1,4\nK-2,7", "day,rate\n2027-01-14,1.5\n2027-01-15,1.7\n2027-01-16,1.6", [2, 3]),
        (table("Fees", 6, False), table("Trades", 3, False), [6, 3]),
    ],
    ids=[
        "heights",
        "long",
        "titles",
        "right lower",
        "left lower",
        "totals",
        "same key",
        "own keys",
        "codes",
        "dated, with a label",
        "dated and longer",
        "dated, with words",
    ],
)
def test_tables_side_by_side(left, right, rows, as_workbook):
    text = beside(left, right)
    parts = parts_of(xlsx([line.split(",") for line in text.splitlines()]) if as_workbook else text)
    assert [(part.rows, part.pieces[0].rejects.count) for part in parts] == [(count, 0) for count in rows]
    assert ",".join(cells_of(parts[1])[0]) in right.splitlines()
    assert_every_line_is_accounted_for(parts, text)


def test_a_band_between_wider_tables():
    wide = "a,b,c,d,e,f\n" + "x,1,2,3,4,5.5\n" * 9
    text = f"{wide}\n{beside(table('Trades', 4), table('Fees', 2))}\n{wide.replace('a,b,c,d', 'g,h,i,j')}"
    parts = parts_of(text)
    assert [part.rows for part in parts] == [9, 4, 2, 9]
    assert_every_line_is_accounted_for(parts, text)


@pytest.mark.parametrize(
    "text",
    [
        "Region,Q1,Q2,,Q3,Q4\nNorth,1,2,,3,4\nSouth,5,6,,7,8\nEast,5,6,,,\nWest,1,1,,,\n",
        "id,name,,city,amount\n1,Ada,,Leeds,4.50\n2,Bo,,York,2.25\n3,Cy,,,\n",
        ",2026,,,2027,\nRegion,Units,Value,,Units,Value\nNorth,1,2.5,,3,4.5\nSouth,5,6.5,,7,8.5\n",
        "order_no,amount,,ship_date,freight\n1,3.50,,2027-01-14,4.90\n2,4.50,,2027-01-15,5.90\n3,1.00,,,\n4,2.00,,,\n",
        "id,name,qty,,city,amount\n1,Ada,3,,Ayr,1.50\n2,Bo,4,,Ely,7.25\n3,Cy,9,,Rye,3.10\n",
        "id,name,qty,,city,amount\n1,Ada,3,,Ayr,1.50\n2,Bo,4,,Ely,7.25\n3,Cy,9,,,\n",
        "name,qty,,city,amount\n" + "".join(f"Ann {c},3,,Port {c},1.50\n" for c in "ABCDEFGHIJKLMNOP"),
    ],
)
def test_a_spacer_column_parts_nothing(text):
    assert len(parts_of(text)) == 1


def test_parting_sides_gets_a_remark(read):
    text = beside(table("Trades", 30, False), table("Fees", 2, False))
    assert "header_rows = 1" in read(text).profile.remarks[0]
    together = read(text, header_rows=1)
    assert (together.frame.width, list(together.profile.remarks)) == (7, [])


def test_read_counts_tables_side_by_side(read):
    text = beside(table("Trades", 4), table("Fees", 4))
    with pytest.raises(Held, match=r"2 tables.*table_number"):
        read(text)
    assert read(text, table_number=2).frame.columns == ["kind", "booked", "charge"]


def test_a_feed_keeps_its_sides_apart_or_together():
    def day(people, places):
        left = "id,name\n" + "".join(f"{n},{'Ada Bo Cy Di'.split()[n]}\n" for n in range(people))
        return beside(
            left, "city,amount\n" + "".join(f"{'Ayr Ely Rye Wem'.split()[n]},{n}.50\n" for n in range(places))
        )

    assert [part.rows for part in parts_of(day(3, 3), after=[day(4, 2)])] == [3, 3]
    assert [part.rows for part in parts_of(day(3, 0), after=[day(4, 2)])] == [3, 0]
    assert [part.rows for part in parts_of(day(4, 2), after=[day(3, 3)])] == [4]


@pytest.mark.parametrize(
    "small",
    [
        "Region,Revenue\nNorth,1.08\nSouth,2.50\n",
        "Currency,Rate\nEUR,1.08\n",
        "Name,City\nAda,Leeds\nBo,York\n",
        "Staff\nWer,Wo,Was\nAda,Leeds,Red\nBo,York,Blue\n",
        "Staff\nName,Team,City\nAda,Red,Leeds\n",
    ],
)
def test_small_tables_of_words_or_of_two_columns(small):
    [alone], trades = shapes_of(parts_of(small)), shape("Trades", 30)
    assert shapes_of(parts_of(f"{small}\n{table('Trades', 30)}")) == [alone, trades]
    assert shapes_of(parts_of(f"{table('Trades', 30)}\n{small}")) == [trades, alone]


def test_keys_and_values_beside_a_table_are_no_part_of_it():
    parts = parts_of(beside(table("Trades", 5, False), "Field,Value\nPeriod,October\nRows,5"))
    assert shapes_of(parts) == [shape("Trades", 5, False)]


def test_footer_lines_below_tables_side_by_side():
    text = beside(table("Trades", 5), table("Fees", 3)) + "made,by,1,2,,a,tool,3\n"
    parts = parts_of(text, footer_lines=1)
    assert [part.rows for part in parts] == [5, 3]
    assert_every_line_is_accounted_for(parts, text)


def test_rows_like_a_small_table_on_top_are_no_page_titles():
    text = "\n".join([table("Fees", 2), table("Trades", 500), table("Fees", 30)])
    assert shapes_of(parts_of(text)) == [shape("Fees", 32), shape("Trades", 500)]


def book_with(name, text):
    sheets = {"Umsatz": table("Trades", 8, label=False), name: text}
    return xlsx(**{name: [line.split(",") for line in text.splitlines()] for name, text in sheets.items()})


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Blatt2", "Nr,Hinweis\n1,Alle Beträge in Euro\n2,Stornos sind enthalten\n3,Angaben ohne Gewähr"),
        ("Muuta", "Nro,Teksti\n1,Kaikki summat ovat euroina ja ilman veroa\n2,Luvut voivat vielä muuttua kuun lopussa"),
        ("Kentät", "Kenttä,Tyyppi,Kuvaus\nDate,pvm,Päivä\nSymbol,teksti,Tunnus\nUnits,luku,Määrä\nPrice,luku,Hinta"),
        ("Legende", "Feld,Typ,Beschreibung\nBelegnr,Zahl,Nummer des Belegs\nKunde,Text,Name des Kunden"),
        ("Remarques", "No,Objet,Texte\n1,Devise,En euros\n2,Taxe,Hors taxe"),
    ],
)
def test_notes_sheets_in_any_language(name, text):
    assert [part.outline.name for part in parts_of(book_with(name, text))] == ["umsatz"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Countries", "code,name\nDE,Germany\nFR,France\nUK,United Kingdom of Great Britain"),
        ("Products", "id,name\n1,Bolt with hex head\n2,Nut for the bolt\n3,Washer"),
        ("Notas", "nota,data,valor\n1,2027-01-14,4.50\n2,2027-01-15,2.25"),
    ],
)
def test_a_small_real_sheet_loads(name, text):
    assert [part.outline.name for part in parts_of(book_with(name, text))] == ["umsatz", name.lower()]
