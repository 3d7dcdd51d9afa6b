"""The benchmark's inputs, from a seed."""

from pathlib import Path

import polars as pl
import xlsxwriter

CITIES = ["Leeds", "São Paulo", "Köln", "Washington, D.C.", "Lyon", "Malmö", "New York", "Zürich"]
_CHUNK = 250_000


def table(rows, seed, first=0):
    """Ten mixed columns: whole numbers, text that needs quotes, decimals, dates, times, flags and codes."""
    number = pl.int_range(first, first + rows)

    def draw(column, below):
        return (number.hash(seed * 100 + column) % below).cast(pl.Int64)

    return pl.select(
        id=number,
        customer=pl.format("Customer {}", draw(1, 50_000)),
        city=pl.lit(pl.Series(CITIES)).gather(draw(2, len(CITIES))),
        qty=pl.when(draw(3, 50) > 0).then(draw(4, 1000)),
        price=pl.format("{}.{}", draw(5, 10_000), draw(6, 90) + 10).cast(pl.Decimal(10, 2)),
        shipped=(draw(7, 2000) + 18_000).cast(pl.Date),
        created=((draw(8, 10**8) + 16 * 10**8) * 10**6).cast(pl.Datetime("us")),
        paid=draw(9, 3) > 0,
        postcode=draw(10, 99_999).cast(pl.String).str.zfill(5),
        weight=pl.format("{}.{}", draw(11, 100), draw(12, 9000) + 1000).cast(pl.Decimal(10, 4)),
    )


def changed(frame, every):
    """With another quantity in one row of so many."""
    is_picked = pl.col("id") % every == 0
    return frame.with_columns(qty=pl.when(is_picked).then(pl.col("qty").fill_null(0) + 1).otherwise("qty"))


def _chunks(rows, seed, first=0):
    return (table(min(_CHUNK, rows - done), seed, first + done) for done in range(0, rows, _CHUNK))


def clean_csv(path: Path, rows, seed, first=0):
    with path.open("wb") as file:
        for number, chunk in enumerate(_chunks(rows, seed, first)):
            chunk.write_csv(file, include_header=not number, datetime_format="%F %T")
    return path


def messy_csv(path: Path, rows, seed):
    """The same table with titles, a footer, Windows-1252, decimal commas, day-first dates and a bad row in 1,000."""
    with path.open("wb") as file:
        file.write("Auftragsübersicht\r\nErstellt:;02.01.2027\r\n\r\n".encode("cp1252"))
        for number, chunk in enumerate(_chunks(rows, seed)):
            text = chunk.write_csv(
                include_header=not number,
                separator=";",
                decimal_comma=True,
                date_format="%d/%m/%Y",
                datetime_format="%d/%m/%Y %T",
            )
            lines = text.splitlines()
            lines[500::1000] = [f"{line};extra" for line in lines[500::1000]]
            file.write(("\r\n".join(lines) + "\r\n").encode("cp1252"))
        file.write(f"\r\nRecord count: {rows}\r\nEnd of report\r\n".encode())
    return path


def workbook(path: Path, rows, seed):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd hh:mm:ss"}) as book:
        sheet, frame = book.add_worksheet(), table(rows, seed)
        sheet.write_row(0, 0, frame.columns)
        for number, row in enumerate(frame.iter_rows(), 1):
            sheet.write_row(number, 0, row)
    return path


def small_files(folder: Path, count, seed):
    (folder / "orders").mkdir(parents=True)
    for number in range(count):
        clean_csv(folder / "orders" / f"orders_{number:04}.csv", 100, seed, number * 100)
    return folder


def wide_csv(path: Path, rows, seed):
    parts = (table(rows, seed + number).select(pl.all().name.suffix(f"_{number}")) for number in range(100))
    pl.DataFrame([column for part in parts for column in part]).write_csv(path, datetime_format="%F %T")
    return path


def multiline_csv(path: Path, rows, seed):
    note = pl.format(
        'Dear {},\n\n{}Regards,\n"Sales"', "customer", pl.lit("A line of the letter, with a comma in it.\n" * 20)
    )
    table(rows, seed).select("id", "qty", note=note, shipped="shipped").write_csv(path)
    return path
