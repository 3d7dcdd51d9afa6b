"""Bytes to numbered rows. The format is told by the bytes, never by the file's name."""

from __future__ import annotations

import re
from collections.abc import Sequence

from dropload import limits
from dropload.errors import Held
from dropload.formats import archives
from dropload.formats.archives import Opener
from dropload.formats.delimited import DelimitedSheet
from dropload.formats.dialect import detect_dialect
from dropload.formats.fixed import FixedSheet
from dropload.formats.html import html_sheets
from dropload.formats.rows import Sheet
from dropload.formats.text import Text
from dropload.formats.workbook import workbook_sheets
from dropload.recipe import Guide

_OLE = b"\xd0\xcf\x11\xe0"
_OTHER_FILES = {
    rb"%PDF-": "a PDF",
    rb"\x89PNG": "a PNG image",
    rb"\xff\xd8\xff": "a JPEG image",
    rb"GIF8[79]a": "a GIF image",
    rb"II\*\x00|MM\x00\*": "a TIFF image",
    rb"RIFF....(WEBP|WAVE|AVI )|BM....\x00\x00\x00\x00": "an image or media file",
    rb"PAR1[\x00-\x1f]": "a Parquet file",
    rb"Obj\x01": "an Avro file",
    rb"SQLite format 3\x00": "a SQLite database",
    rb"7z\xbc\xaf|Rar!\x1a|BZh[1-9]1AY|\xfd7zXZ|\x28\xb5\x2f\xfd": "an archive other than .gz or .zip",
    rb".{257}ustar[\x00 ]": "a tar archive",
    rb"-----BEGIN PGP": "encrypted with PGP",
    rb"\{\\rtf": "an RTF document",
}
_JSON = re.compile(r'\{\s*(?:"[^"]*"\s*:|\}\s*$)|\[\s*(?:[{\["]|\]\s*$|[-0-9.,\s]+\]\s*$)')
_HTML = re.compile(r"<(?:!doctype html|html|head|body|table|meta|div|style)\b", re.IGNORECASE)
_CONTROLS = re.compile(r"[\x02-\x08\x0e-\x19\x7f\uffff]")


def open_sheets(open_file: Opener, guide: Guide, keep_all: bool = False) -> tuple[str, Sequence[Sheet]]:
    """The format's name and the file's sheets. A text file is one sheet."""
    settings = guide.settings
    packing, open_file, head = archives.unpack(open_file)
    if head.startswith((archives.ZIP, _OLE)):
        return f"{packing}workbook", workbook_sheets(open_file, settings.sheet)
    for signature, what in _OTHER_FILES.items():
        if re.match(signature, head, re.DOTALL):
            raise _not_a_table(what)
    text = Text(open_file, settings.encoding, limits.BLOCK_BYTES * (4 if keep_all else 1))
    start = "".join(text.head[:200])[:8192].lstrip()
    if start.startswith("<") and _HTML.search(start) and "<Workbook" not in start:
        return f"{packing}html", html_sheets(text)
    if re.match(r"<\?xml|<(\w+)[^<>]*>\s*<[\w!]", start):
        raise _not_a_table("XML")
    if _JSON.match(start):
        raise _not_a_table("JSON")
    if len(_CONTROLS.findall(start)) > max(3, len(start) / 25) and not settings.delimiter:
        raise _not_a_table("binary data" + f", or not in {settings.encoding}" * bool(settings.encoding))
    dialect, evidence = detect_dialect(
        text.lines_from(settings.skip_lines + 1) if settings.skip_lines else text.head, settings
    )
    if dialect.widths:
        return f"{packing}fixed width", [FixedSheet(text, dialect, evidence)]
    return f"{packing}delimited", [DelimitedSheet(text, dialect, evidence)]


def _not_a_table(what: str) -> Held:
    return Held(f"This file is {what}. dropload reads delimited or fixed-width text, workbooks and HTML tables.")
