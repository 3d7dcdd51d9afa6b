"""SpreadsheetML, MHTML and HTML: text that is sent under the name .xls."""

from datetime import date, datetime, time
from decimal import Decimal as D
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText

import pytest

from dropload import Held, UsageError, limits
from support.scanning import scanned
from support.workbooks import xlsx

STOCK = [("sku", "qty"), ("K-1", 4), ("K-2", 5), ("K-3", 6)]
DEPOTS = [("depot", "city", "bays"), ("N", "Köln", 3), ("S", "Hull", 2)]
RATES = [("code", "rate"), ("EUR", 1), ("GBP", 2), ("CHF", 3)]
HIDDEN = (
    '<WorksheetOptions xmlns="urn:schemas-microsoft-com:office:excel"><Visible>SheetHidden</Visible></WorksheetOptions>'
)


def cell(value, kind=None, attributes=""):
    kind = kind or ("String" if isinstance(value, str) else "Number")
    return f'<Cell {attributes}><Data ss:Type="{kind}">{value}</Data></Cell>'


def worksheet(name, rows, options=""):
    rows = [row if isinstance(row, str) else f"<Row>{''.join(map(cell, row))}</Row>" for row in rows]
    return f'<Worksheet ss:Name="{name}"><Table>{"".join(rows)}</Table>{options}</Worksheet>'


def workbook(*content, prolog=""):
    namespace = "urn:schemas-microsoft-com:office:spreadsheet"
    root = f'<Workbook xmlns="{namespace}" xmlns:ss="{namespace}">'
    return f'<?xml version="1.0"?>{prolog}{root}{"".join(content)}</Workbook>'


def spreadsheetml(**sheets):
    return workbook(*(worksheet(name, rows, HIDDEN if name == "Secret" else "") for name, rows in sheets.items()))


def html(rows):
    return "<table>" + "".join("<tr>" + "".join(f"<td>{value}</td>" for value in row) for row in rows) + "</table>"


def mhtml(**sheets):
    """As Excel lays it out: a list of sheets, a page for each, and a page of tabs."""
    listed = "".join(
        f"<x:ExcelWorksheet><x:Name>{name}</x:Name>"
        f'<x:WorksheetSource HRef="my%20files/sheet{n}.htm"/></x:ExcelWorksheet>'
        for n, name in enumerate(sheets)
    )
    pages = {"book.htm": f"<html><head><!--[if gte mso 9]><xml>{listed}</xml><![endif]--></head></html>"}
    for n, (name, rows) in enumerate(sheets.items()):
        options = "<!--<xml><x:Visible>SheetHidden</x:Visible></xml>-->" if name == "Secret" else ""
        pages[f"my files/sheet{n}.htm"] = options + html(rows)
    pages["my files/tabstrip.htm"] = html([list(sheets)])
    message = MIMEMultipart("related")
    for location, page in pages.items():
        message.attach(part := MIMEText(page, "html", "windows-1252"))
        part["Content-Location"] = f"file:///C:/{location}"
    return message.as_bytes()


def names(scan):
    assert scan.hold is None
    return [piece.sheet for part in scan.parts for piece in part.pieces]


@pytest.mark.parametrize("write", [spreadsheetml, mhtml])
def test_sheets_have_names_and_hidden_ones_are_left_out(read, write):
    content = write(Secret=RATES, Stock=STOCK, Depots=DEPOTS)
    assert names(scanned(content)) == ["Stock", "Depots"]
    assert read(content, sheet=2).frame.rows() == DEPOTS[1:]
    assert read(content, sheet="secret").frame.rows() == RATES[1:]


@pytest.mark.parametrize("write", [spreadsheetml, mhtml, xlsx])
def test_sheet_may_be_a_list(write):
    content = write(Stock=STOCK, Depots=DEPOTS, Rates=RATES)
    assert names(scanned(content, sheet=["rates", 1])) == ["Stock", "Rates"]
    partly = scanned(content, sheet=["Depots", "Gone"])
    assert (names(partly), partly.remarks) == (["Depots"], ["no table is read from sheet 'Gone'"])
    assert "no sheet 'Gone' or 9" in str(scanned(content, sheet=["Gone", 9]).hold)
    with pytest.raises(UsageError, match="sheet"):
        scanned(content, sheet=[])


def test_sheet_picks_among_html_tables(read):
    assert read(html(STOCK) + html(DEPOTS), sheet=2).frame.rows() == DEPOTS[1:]
    assert read(html(STOCK) + html(DEPOTS), sheet="Table 1").frame.rows() == STOCK[1:]
    assert read(html(STOCK), sheet="Sheet1").frame.rows() == STOCK[1:]


@pytest.mark.parametrize("write", [spreadsheetml, mhtml])
def test_a_cut_file_is_held(read, write):
    with pytest.raises(Held, match="truncated"):
        read(write(Stock=STOCK)[:-60])


def test_types(read):
    style = '<Styles><Style ss:ID="z"><NumberFormat ss:Format="00000"/></Style></Styles>'
    row = [
        cell("0.30000000000000004", "Number"),
        cell("1.25", "Number"),
        cell("2027-01-02T00:00:00.000", "DateTime"),
        cell("2027-01-02T10:30:00.000", "DateTime"),
        cell("1899-12-31T09:05:00.000", "DateTime"),
        cell(1, "Boolean"),
        cell(501, attributes='ss:StyleID="z"'),
        '<Cell><Data ss:Type="String">a &amp; <B>b</B></Data><Comment><Data>not this</Data></Comment></Cell>',
    ]
    content = workbook(style, worksheet("Data", [list("abcdefgh"), f"<Row>{''.join(row)}</Row>"]))
    assert read(content, decimal_mark=",").frame.rows() == [
        (D("0.3"), D("1.25"), date(2027, 1, 2), datetime(2027, 1, 2, 10, 30), time(9, 5), True, "00501", "a & b")
    ]


def test_indexes_merges_and_formulas(read):
    down, across, second, third = 'ss:MergeDown="1"', 'ss:MergeAcross="1"', 'ss:Index="2"', 'ss:Index="3"'
    rows = [
        f'<Row ss:Index="3">{cell("region")}{cell("item")}{cell("qty")}</Row>',
        f"<Row>{cell('North', attributes=down)}{cell('Hinge')}{cell(4)}</Row>",
        f"<Row>{cell('Latch', attributes=second)}{cell(5)}</Row>",
        f"<Row>{cell('South', attributes=across)}{cell(6)}</Row>",
        f'<Row>{cell("West")}{cell("Bolt")}<Cell ss:Formula="=R1C1"/></Row>',
        f"<Row>{cell('East')}{cell(7, attributes=third)}</Row>",
    ]
    reading = read(workbook(worksheet("Data", rows)))
    assert reading.frame.rows() == [("North", "Hinge", 4), ("North", "Latch", 5), ("South", None, 6), ("East", None, 7)]
    assert [(reject.line, "formula" in reject.reason) for reject in reading.rejects] == [(7, True)]


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (workbook(worksheet("A", [["&a;"]]), prolog='<!DOCTYPE Workbook [<!ENTITY a "b">]>'), "DTD"),
        (workbook(worksheet("A", [f'<Row ss:Index="999999999">{cell(1)}</Row>'])), "past the limit"),
        (workbook(worksheet("A", ["<Row>" + cell(1, attributes='ss:Index="999999999"') + "</Row>"])), "past the limit"),
        (workbook(worksheet("A", ['<Row ss:Index="x"/>'])), "damaged"),
        (workbook(worksheet("A", [["a"], ["b"], '<Row ss:Index="1"/>'])), "damaged"),
        (workbook(worksheet("A", [])), "empty"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals(read, content, named):
    with pytest.raises(Held, match=named):
        read(content)


@pytest.mark.parametrize(("write", "limit"), [(spreadsheetml, "WORKBOOK_BYTES"), (mhtml, "MHTML_BYTES")])
def test_the_limit_for_size(read, monkeypatch, write, limit):
    monkeypatch.setattr(limits, limit, 100)
    with pytest.raises(Held, match="larger than the limit"):
        read(write(Stock=STOCK))


def test_a_cell_has_the_currency_of_its_row_or_column_and_of_its_styles_parent(read):
    styles = (
        '<Styles><Style ss:ID="e"><NumberFormat ss:Format="Euro Currency"/></Style><Style ss:ID="c" ss:Parent="e"/>'
        '<Style ss:ID="p"><NumberFormat ss:Format="[$£-809]0.00"/></Style></Styles>'
    )
    column, own_row = '<Column ss:Index="2" ss:StyleID="c"/>', f'<Row ss:StyleID="p">{cell("K-2")}{cell(5)}</Row>'
    content = workbook(styles, worksheet("Data", [column, *STOCK[:2], own_row]))
    assert read(content, columns=[{"name": "qty", "type": "text"}]).frame["qty"].to_list() == ["€4", "£5"]
