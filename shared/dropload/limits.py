"""What dropload refuses, and how much it takes on at a time. docs/reading.md lists the limits."""

MB = 1 << 20

COLUMNS = 4096
LINE_BYTES = 16 * MB
UNPACKED_BYTES = 20_000 * MB
PACKING_RATIO = 500
WORKBOOK_BYTES = 200 * MB
WORKBOOK_CELLS = 20_000_000
WORKBOOK_TEXT = 200 * MB  # of all its cells, which the parent process holds several times over
WORKBOOK_MEMORY = 1200 * MB  # of the child process
WORKBOOK_SECONDS = 300
TABLES = 50
DECIMAL_DIGITS = 38
INTEGER_DIGITS = 18  # any such number fits 64 bits
FLOAT_DIGITS = 15  # any such number survives a float
MEMBERS = 1000  # of an archive, with those of the archives in it
PACKINGS = 4  # one in the other: a .gz in a .tar.gz makes three
JSON_BYTES = 100 * MB  # of a document; JSON Lines has no limit
PAPERWORK_BYTES = 4 * MB  # of a manifest or a list of checksums
MHTML_BYTES = 100 * MB
SHEET_ROWS = 2_000_000  # of a SpreadsheetML sheet, where a row's index can skip any number
NESTING = 32  # levels of JSON or Parquet values
SHEET_NAME = 256  # UTF-16 units of `_sheet`

BLOCK_BYTES = 2 * MB  # four times that where the whole file is kept anyway
SAMPLE_BYTES = MB // 2
SAMPLE_ROWS = 400
KEPT_BYTES = 16 * MB  # a file up to this size is parsed once and kept between the two passes
