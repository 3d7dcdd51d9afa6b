"""Small workbooks, made by other programs' libraries."""

import io
import struct
import zipfile

import openpyxl


def xlsx(rows=None, edit=lambda book: None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, sheet_rows in (sheets or {"Data": rows}).items():
        sheet = book.create_sheet(name)
        for row in sheet_rows:
            sheet.append(row)
    edit(book)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def zipped(files):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as out:
        for name, content in files.items():
            out.writestr(name, content)
    return archive.getvalue()


def rewritten(workbook, part, change):
    with zipfile.ZipFile(io.BytesIO(workbook)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    changed = change(files[part])
    assert changed != files[part]
    return zipped(files | {part: changed})


def xlsb(rows, formats):
    """No library writes the binary format, so this writes the few records that a sheet of cells needs.

    The formats are by row and column.
    """
    codes = list(dict.fromkeys(formats.values()))
    styles_of_cells = {place: codes.index(code) + 1 for place, code in formats.items()}

    def record(kind, body=b""):
        def number(n):
            return bytes([n]) if n < 128 else bytes([n & 127 | 128]) + number(n >> 7)

        return number(kind) + number(len(body)) + body

    def text(value):
        return struct.pack("<I", len(value)) + value.encode("utf-16-le")

    sheet = record(129) + record(148, struct.pack("<4I", 0, len(rows) - 1, 0, len(rows[0]) - 1)) + record(145)
    for number, row in enumerate(rows):
        sheet += record(0, struct.pack("<I", number) + bytes(21))
        for column, value in enumerate(row):
            cell = struct.pack("<II", column, styles_of_cells.get((number, column), 0))
            sheet += (
                record(6, cell + text(value)) if isinstance(value, str) else record(5, cell + struct.pack("<d", value))
            )
    by_id = dict(enumerate(codes, 164))
    spelt = b"".join(record(44, struct.pack("<H", key) + text(code)) for key, code in by_id.items())
    spelt = record(615, struct.pack("<I", len(codes))) + spelt + record(616)
    styles = record(617, struct.pack("<I", len(codes) + 1)) + b"".join(
        record(47, struct.pack("<HH", 0, n) + bytes(12)) for n in (0, *by_id)
    )
    book = (
        record(131)
        + record(143)
        + record(156, bytes(4) + struct.pack("<I", 1) + text("rId1") + text("Data"))
        + record(144)
    )
    links = '<Relationships><Relationship Id="rId1" Type="x/worksheet" Target="worksheets/sheet1.bin"/></Relationships>'
    return zipped(
        {
            "_rels/.rels": '<Relationships><Relationship Id="r" Target="xl/workbook.bin" '
            'Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"/></Relationships>',
            "xl/workbook.bin": book + record(157, bytes(26)) + record(132),
            "xl/_rels/workbook.bin.rels": links,
            "xl/styles.bin": record(278) + spelt + styles + record(618) + record(279),
            "xl/worksheets/sheet1.bin": sheet + record(146) + record(130),
        }
    )
