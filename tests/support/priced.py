"""Each kind of workbook, with the numbers of each row below the header shown in that row's currency."""

import io

import xlwt
from odf import opendocument, table, text

from support.workbooks import xlsb, xlsx

_CODES = {"£": "GBP", "€": "EUR"}


def _formats(rows, signs):
    return {
        (number, column): f'"{sign}"0.00'
        for number, (row, sign) in enumerate(zip(rows[1:], signs, strict=True), 1)
        for column, value in enumerate(row)
        if sign in _CODES and not isinstance(value, str)
    }


def as_xlsx(rows, signs):
    def edit(book):
        for (number, column), code in _formats(rows, signs).items():
            book.active.cell(number + 1, column + 1).number_format = code

    return xlsx(rows, edit)


def as_xlsb(rows, signs):
    return xlsb(rows, _formats(rows, signs))


def as_xls(rows, signs):
    book, formats = xlwt.Workbook(style_compression=2), _formats(rows, signs)
    sheet = book.add_sheet("Data")
    for number, row in enumerate(rows):
        for column, value in enumerate(row):
            sheet.write(number, column, value, xlwt.easyxf(num_format_str=formats.get((number, column), "General")))
    book.save(file := io.BytesIO())
    return file.getvalue()


def as_ods(rows, signs):
    def cell(value, sign):
        if isinstance(value, str):
            element = table.TableCell(valuetype="string")
        else:
            element = table.TableCell(valuetype="currency", currency=_CODES[sign], value=value)
        element.addElement(text.P(text=value if isinstance(value, str) else f"{sign}{value}"))
        return element

    document, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="Data")
    for values, sign in zip(rows, [None, *signs], strict=True):
        sheet.addElement(row := table.TableRow())
        for value in values:
            row.addElement(cell(value, sign))
    document.spreadsheet.addElement(sheet)
    document.write(file := io.BytesIO())
    return file.getvalue()


def as_spreadsheetml(rows, signs):
    def cell(value, sign):
        kind = "String" if isinstance(value, str) else "Number"
        return f'<Cell ss:StyleID="{_CODES.get(sign)}"><Data ss:Type="{kind}">{value}</Data></Cell>'

    namespace = "urn:schemas-microsoft-com:office:spreadsheet"
    styles = "".join(f'<Style ss:ID="{code}"><NumberFormat ss:Format="{s}0.00"/></Style>' for s, code in _CODES.items())
    lines = "".join(
        f"<Row>{''.join(cell(value, sign) for value in row)}</Row>"
        for row, sign in zip(rows, [None, *signs], strict=True)
    )
    return (
        f'<?xml version="1.0"?><Workbook xmlns="{namespace}" xmlns:ss="{namespace}"><Styles>{styles}</Styles>'
        f'<Worksheet ss:Name="Data"><Table>{lines}</Table></Worksheet></Workbook>'
    ).encode()


WRITERS = [as_xlsx, as_xlsb, as_xls, as_ods, as_spreadsheetml]
