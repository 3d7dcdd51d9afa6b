import io
import re
import sys
from datetime import date, datetime, time, timedelta
from decimal import Decimal as D

import pytest
import xlsxwriter
import xlwt
from odf import opendocument, table, text
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from dropload import Held, limits
from dropload.errors import Transient
from dropload.formats import workbook
from support.workbooks import rewritten, xlsb, xlsx, zipped

STOCK = [("sku", "qty"), ("K-11", 4), ("K-12", 10), ("K-13", 250)]
DEPOTS = [("depot", "staff", "rent"), ("North", 4, 9.5), ("South", 7, 8.5)]
NOTES = [("Monthly stock",), (), ("Prepared by", "Finance"), ("Version", 2), ("Figures are before tax.",)]
SHEET = "xl/worksheets/sheet1.xml"


def test_cells_keep_their_types(read):
    row = (
        7.0,
        0.1 + 0.2,
        1.125,
        True,
        date(2027, 3, 4),
        datetime(2027, 3, 4, 10, 30),
        time(9, 5),
        "007",
        0.00001,
        timedelta(hours=30),
    )
    reading = read(xlsx([list("abcdefghij"), row]), decimal_mark=",")
    assert reading.frame.row(0) == (7, D("0.3"), D("1.125"), True, *row[4:8], D("0.00001"), "30:00:00")
    assert reading.profile.to_dict()["dialect"] is None


def test_titles_margins_and_totals(read):
    rows = [
        (),
        (),
        (None, None, "Stock report"),
        (),
        *((None, None, *row) for row in STOCK),
        (None, None, "Total", 264),
    ]
    reading = read(xlsx(rows))
    layout = reading.profile.to_dict()["layout"]
    assert (reading.frame.rows(), layout["sheet"], layout["header_lines"], layout["last_data_line"]) == (
        STOCK[1:],
        "Data",
        [5],
        8,
    )


def test_merged_cells(read):
    def merge(book):
        for cells in ("A1:D1", "A2:A3", "B2:B3", "C2:D2", "A4:A5"):
            book.active.merge_cells(cells)

    reading = read(
        xlsx(
            [
                ("Sales report",),
                ("Region", "Depot", "Sales"),
                (None, None, "Units", "Value"),
                ("North", "A", 1, 2),
                (None, "B", 3, 4),
            ],
            merge,
        )
    )
    assert (reading.frame.columns, reading.frame["region"].to_list()) == (
        ["region", "depot", "sales_units", "sales_value"],
        ["North"] * 2,
    )


def test_the_1904_date_system(read):
    book = xlsx([("id", "day"), (1, date(2027, 1, 2))], lambda book: setattr(book, "epoch", CALENDAR_MAC_1904))
    assert read(book).frame["day"][0] == date(2027, 1, 2)


@pytest.mark.parametrize("dimension", [b"A1", b"A1:XFD1048576"])
def test_a_wrong_dimension_record(read, dimension):
    assert read(rewritten(xlsx(STOCK), SHEET, lambda xml: xml.replace(b"A1:B4", dimension))).frame.rows() == STOCK[1:]


def test_leading_zeros_that_start_far_down(read):
    def pad(book):
        book.active["B400"].number_format = "00000"

    assert read(xlsx([("id", "zip"), *((n, 30412) for n in range(398)), (398, 1907)], pad)).frame["zip"][
        -2:
    ].to_list() == ["30412", "01907"]


def with_prefixes(xml):
    return re.sub(rb"<(/?)(?=\w)", rb"<\1x:", xml).replace(b"xmlns=", b"xmlns:x=")


RESPELLINGS = {
    "prefixes": with_prefixes,
    "single quotes": lambda xml: xml.replace(b'"', b"'"),
    "attribute order": lambda xml: re.sub(rb'<c (r="\w+") ([^>/]*)', rb"<c \2 \1", xml),
    "white space": lambda xml: xml.replace(b"><", b">\n <").replace(b'<c r="', b'<c\n\tr = "'),
    "no cell addresses": lambda xml: re.sub(rb'<c r="\w+"', b"<c", xml),
    "no addresses": lambda xml: re.sub(rb' r="\w+"', b"", xml),
    "some addresses": lambda xml: re.sub(rb'<c r="[AC]\d"', b"<c", xml),
    "comments": lambda xml: xml.replace(b"<f>", b"<!-- <c r='A2'><f>1</f></c> --><f>"),
    "inline strings": lambda xml: re.sub(
        rb'<c r="A2".*?</c>', b'<c r="A2" t="inlineStr"><is><r><t>K-</t></r><r><t>11</t></r></is></c>', xml
    ),
}


@pytest.mark.parametrize("respelling", RESPELLINGS)
def test_xml_that_is_not_spelt_as_excel_spells_it(read, respelling):
    def pad(book):
        book.active["B2"].number_format = "00000"

    rows = [("sku", "zip", "qty"), ("K-11", 1907, 4), ("K-12", 30412, "=C2*2"), ("K-13", 501, 6)]
    reading = read(rewritten(xlsx(rows, pad), SHEET, RESPELLINGS[respelling]))
    assert reading.frame.rows() == [("K-11", "01907", 4), ("K-13", "501", 6)]
    assert [(reject.line, reject.text) for reject in reading.rejects] == [(3, "K-12\t30412\t=C2*2")]


def test_a_formula_is_found_under_a_prefix_where_no_format_tells(read):
    reading = read(rewritten(xlsx([*STOCK[:2], ("K-9", "=B2*2"), *STOCK[2:]]), SHEET, with_prefixes))
    assert [reject.line for reject in reading.rejects] == [3]


def priced(*formats, **sheets):
    """The formats are those of the numbers in column B, through all the sheets."""

    def edit(book):
        for cell, code in zip((cell for sheet in book for cell in sheet["B"][1:]), formats, strict=True):
            cell.number_format = code

    return xlsx(COSTS, edit, **sheets)


COSTS = [("project", "cost"), ("Bridge", 1200.125), ("Depot", -940)]


@pytest.mark.parametrize(
    ("formats", "texts"),
    [
        (("[$€-407]#,##0.00", '"£"#,##0.00'), ["€1200.125", "£-940"]),
        (("[$$-409]0.00", "[$$-1009]0.00"), ["$1200.125", "-940 CAD"]),
        (('#,##0.00\\ "zł"', "#,##0.00\\ [$CHF-807]"), ["1200.125 zł", "-940 CHF"]),
        (('_-* #,##0\\ "€"_-;-0', '"$"#,##0_);("$"#,##0)'), ["€1200.125", "$-940"]),
    ],
)
def test_currencies_that_differ_only_in_the_format(read, formats, texts):
    book = priced(*formats)
    with pytest.raises(Held, match="mixes the currencies"):
        read(book)
    assert read(book, columns=[{"name": "cost", "type": "text"}]).frame["cost"].to_list() == texts
    assert read(book, columns=[{"name": "cost", "type": "decimal"}]).frame["cost"].to_list() == [D("1200.125"), -940]


@pytest.mark.parametrize("other", ['0.00 "EUR"', "0.00", "0.00\\ _£"])
def test_one_currency_in_several_formats_is_no_mix(read, other):
    assert read(priced("[$€-407]0.00", other)).frame["cost"].to_list() == [D("1200.125"), -940]


def test_currencies_that_differ_between_sheets_of_one_table(read):
    with pytest.raises(Held, match="mixes the currencies £ and €"):
        read(priced("€0", "€0", "£0", Paris=COSTS, Leeds=[COSTS[0], ("Quay", 5)]))


def test_a_column_of_currencies_makes_the_formats_needless(read):
    rows = [("project", "cost", "currency"), ("Bridge", 12, "EUR"), ("Depot", 9, "GBP")]
    assert read(priced("€0", "£0", Data=rows)).frame.rows() == rows[1:]


def test_xls(read):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for column, (header, value, shown) in enumerate(
        [("zip", 1907, "00000"), ("day", date(2027, 1, 2), "DD/MM/YYYY"), ("n", 2.5, "0.00")]
    ):
        sheet.write(0, column, header)
        sheet.write(1, column, value, xlwt.easyxf(num_format_str=shown))
    book.save(file := io.BytesIO())
    assert read(file.getvalue()).frame.rows() == [("01907", date(2027, 1, 2), D("2.5"))]


def test_xlsb(read):
    assert read(xlsb([("zip", "n"), (1907, 2.5), (30412, 4)], {(1, 0): "00000", (2, 0): "00000"})).frame.rows() == [
        ("01907", D("2.5")),
        ("30412", 4),
    ]


def test_ods(read):
    def cell(shown, **keys):
        element = table.TableCell(**(keys or {"valuetype": "string"}))
        element.addElement(text.P(text=shown))
        return element

    document, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="Data")
    for cells in (
        [cell("region"), cell("zip")],
        [cell("North", valuetype="string", numberrowsspanned=2), cell("01907", valuetype="float", value=1907)],
        [table.CoveredTableCell(), cell("30412", valuetype="float", value=30412)],
    ):
        sheet.addElement(row := table.TableRow())
        for element in cells:
            row.addElement(element)
    document.spreadsheet.addElement(sheet)
    document.write(file := io.BytesIO())
    assert read(file.getvalue()).frame.rows() == [("North", "01907"), ("North", "30412")]


def test_error_cells(read):
    reading = read(xlsx([*STOCK, ("K-14", "#DIV/0!"), ("K-15", "#N/A")]))
    assert reading.frame["qty"].to_list() == [4, 10, 250, None]
    assert [(reject.line, "#DIV/0!" in reject.reason) for reject in reading.rejects] == [(5, True)]


def test_a_formula_with_no_result_is_a_reject_unless_it_is_a_total(read):
    reading = read(xlsx([*STOCK[:2], ("K-9", "=B2*2"), *STOCK[2:], ("Total", "=SUM(B2:B5)")]))
    assert (reading.frame.rows(), [(reject.line, reject.text) for reject in reading.rejects]) == (
        STOCK[1:],
        [(3, "K-9\t=B2*2")],
    )


@pytest.mark.parametrize("result", [None, 8])
def test_placeholder_zeros_are_no_results(read, result):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ("qty", "double"))
        sheet.write(1, 0, 4)
        sheet.write_formula(1, 1, "=A2*2", value=result or 0)
    if result:
        assert read(file.getvalue()).frame.rows() == [(4, 8)]
    else:
        with pytest.raises(Held, match="formula"):
            read(file.getvalue())


@pytest.mark.parametrize("other", [{"Cover": NOTES}, {"Sheet0": NOTES}, {"Sheet0": []}, {"Notes": DEPOTS}])
def test_a_cover_or_notes_sheet_is_no_reason_to_hold(read, other):
    assert read(xlsx(**other, Stock=STOCK)).frame.rows() == STOCK[1:]


def test_different_sheets_hold_until_one_is_picked(read):
    book = xlsx(Stock=STOCK, Depots=DEPOTS)
    with pytest.raises(Held, match=r"'Stock', 'Depots'.*Set sheet"):
        read(book)
    assert read(book, sheet="depots").frame.columns == read(book, sheet=2).frame.columns == list(DEPOTS[0])
    with pytest.raises(Held, match="no sheet 'Other'"):
        read(book, sheet="Other")


def test_sheets_with_the_same_header_load_together(read):
    reading = read(
        xlsx(Jan=STOCK, Feb=[("February",), ("QTY", "SKU"), (1.5, "K-20"), ("#REF!", "K-21")], Mar=STOCK[:1])
    )
    assert reading.frame.rows() == [*((*row, "Jan") for row in STOCK[1:]), ("K-20", D("1.5"), "Feb")]
    assert [(reject.sheet, reject.line) for reject in reading.rejects] == [("Feb", 4)]


@pytest.mark.parametrize("far", ["XFD1048576", "CV900000", "Z1000000"])
def test_a_far_off_cell_is_refused_and_the_process_lives(read, far):
    with pytest.raises(Held, match="stray cell"):
        read(xlsx(STOCK, lambda book: book.active.__setitem__(far, "x")))


def test_limits_of_size_and_time(read, monkeypatch):
    monkeypatch.setattr(limits, "WORKBOOK_SECONDS", 0)
    with pytest.raises(Held, match="0 seconds"):
        read(xlsx(STOCK))
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 1000)
    with pytest.raises(Held, match="larger than the limit"):
        read(xlsx(STOCK))


def test_text_that_is_stored_once_counts_for_each_cell(read, monkeypatch):
    rows = [("n", "note"), *((n, "x" * 30_000) for n in range(300))]
    assert read(xlsx(rows)).frame.rows() == rows[1:]
    monkeypatch.setattr(limits, "WORKBOOK_TEXT", 12 * limits.MB)
    with pytest.raises(Held, match="more text than the limit of 12 MB"):
        read(xlsx(Jan=rows, Feb=rows))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps the memory")
def test_the_memory_limit_is_not_called_damage(read, monkeypatch):
    monkeypatch.setattr(limits, "WORKBOOK_MEMORY", 200 * limits.MB)
    with pytest.raises(Held, match=r"^Reading the workbook passes the limit of 200 MB of memory"):
        read(xlsx(STOCK, lambda book: book.active.__setitem__("J900000", "x")))


@pytest.mark.parametrize(("owner", "name"), [(sys, "executable"), (workbook, "_CHILD")])
def test_a_child_that_cannot_start_is_no_fault_of_the_file(read, monkeypatch, tmp_path, owner, name):
    monkeypatch.setattr(owner, name, str(tmp_path / "missing"))
    with pytest.raises(Transient, match="could not start"):
        read(xlsx(STOCK))


def test_damaged_xml(read):
    with pytest.raises(Held, match="damaged"):
        read(rewritten(xlsx(STOCK), SHEET, lambda xml: re.sub(b"</row><row r=.3.*", b"<", xml)))


def test_an_encrypted_workbook(read):
    book = xlwt.Workbook()
    book.add_sheet("Data").write(0, 0, "x")
    book.save(file := io.BytesIO())
    interface_header, file_pass = b"\xe1\x00\x02\x00\xb0\x04", b"\x2f\x00\x02\x00\x01\x00"
    with pytest.raises(Held, match="password"):
        read(file.getvalue().replace(interface_header, file_pass, 1))


def test_an_xlsx_with_a_password(read):
    """Excel keeps it in a compound file, as the stream `EncryptedPackage`."""
    book = xlwt.Workbook()
    book.add_sheet("Data").write(0, 0, "x")
    book.save(file := io.BytesIO())
    stream, package = ("Workbook".ljust(32, "\0"), "EncryptedPackage".ljust(32, "\0"))
    with pytest.raises(Held, match="password"):
        read(file.getvalue().replace(stream.encode("utf-16-le"), package.encode("utf-16-le")))


def test_an_ods_with_a_password(read):
    manifest = (
        '<manifest:manifest xmlns:manifest="urn:oasis:names:tc:opendocument:xmlns:manifest:1.0">'
        '<manifest:file-entry manifest:full-path="content.xml"><manifest:encryption-data></manifest:encryption-data>'
        "</manifest:file-entry></manifest:manifest>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    with pytest.raises(Held, match="password"):
        read(zipped({"mimetype": kind, "content.xml": bytes(range(200)), "META-INF/manifest.xml": manifest}))
