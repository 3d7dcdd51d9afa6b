"""Bytes to numbered rows. The format is told by the bytes, never by the file's name."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from json import detect_encoding

from dropload import limits
from dropload.errors import Held
from dropload.formats import spreadsheetml
from dropload.formats.archives import ZIP, Opener, Unpacked
from dropload.formats.delimited import DelimitedSheet
from dropload.formats.dialect import detect_dialect
from dropload.formats.fixed import FixedSheet
from dropload.formats.html import html_sheets
from dropload.formats.json import json_kind
from dropload.formats.json.document import json_document_records
from dropload.formats.json.json_lines import json_lines_records
from dropload.formats.json.pages import has_pages
from dropload.formats.keyed import Records
from dropload.formats.mhtml import is_mhtml, mhtml_sheets
from dropload.formats.parquet import is_parquet, parquet_records
from dropload.formats.picking import wanted_sheets
from dropload.formats.rows import Sheet
from dropload.formats.signatures import WHAT_IS_READ, NotATable, refuse_other_files
from dropload.formats.text import Text
from dropload.formats.workbook import workbook_sheets
from dropload.recipe import Guide

_OLE = b"\xd0\xcf\x11\xe0"
_WORKBOOK_ROOT = re.compile(r"<(\w+:)?Workbook\b")
_HTML = re.compile(r"<(?:!doctype html|html|head|body|table|meta|div|style)\b", re.IGNORECASE)
_XML = re.compile(r"<\?xml|<(\w+)[^<>]*>\s*<[\w!]")
_LINE_WITH_A_BRACE = re.compile(r"^[ \t]*\{", re.MULTILINE)
_CONTROLS = re.compile(r"[\x02-\x08\x0e-\x19\x7f\uffff]")
_TELLING_CHARACTERS = 8192


@dataclass(frozen=True)
class Opened:
    """A file's tables: sheets, whose layout is still to be found, or else records."""

    format: str
    sheets: Sequence[Sheet] = ()
    records: Sequence[Records] = ()
    remarks: Sequence[str] = ()
    streams: bool = False  # or else all of it is in memory

    @property
    def has_sheets(self) -> bool:
        return any(sheet.name for sheet in self.sheets) or any(table.sheet for table in self.records)


def open_tables(file: Unpacked, guide: Guide, keep_all: bool = False) -> Opened:
    settings, wanted = guide.settings, wanted_sheets(guide.settings)
    refuse_other_files(file.head)
    if file.head.startswith((ZIP, _OLE)):
        return Opened("workbook", workbook_sheets(file.open, wanted))
    if is_parquet(file.head):
        return Opened("Parquet", records=[parquet_records(file.open)], streams=True)
    # Not through `Text`, which goes by lines: these formats may be one line of any length.
    start = _as_text(file.head)
    if _is_spreadsheetml(start):
        return Opened("SpreadsheetML", spreadsheetml.spreadsheetml_sheets(file.open, wanted))
    if is_mhtml(start):
        return Opened("MHTML", mhtml_sheets(file.open, settings.encoding, wanted))
    if _LINE_WITH_A_BRACE.search(start):  # it takes whole lines to tell JSON Lines, and they can be long
        with file.open() as stream:
            start = _as_text(stream.read(limits.SAMPLE_BYTES))
    kind = json_kind(start)
    if kind == "JSON" or (kind and has_pages(start, guide)):
        tables, remarks = json_document_records(file.open, guide)
        return Opened("JSON", records=tables, remarks=remarks)
    if kind == "JSON Lines":
        return Opened(kind, records=[json_lines_records(file.open, guide)], streams=True)
    return _open_text(file.open, guide, keep_all)


def _open_text(open_file: Opener, guide: Guide, keep_all: bool) -> Opened:
    settings = guide.settings
    known = [recipe.dialect for recipe in guide.recipes if recipe.dialect]
    block_bytes = limits.BLOCK_BYTES * (4 if keep_all else 1)
    text = Text(open_file, settings.encoding, block_bytes, [dialect.encoding for dialect in known])
    start = "".join(text.head[:200])[:_TELLING_CHARACTERS].lstrip()
    if start.startswith("<") and _HTML.search(start) and "<Workbook" not in start:
        return Opened("html", html_sheets(text, wanted_sheets(settings)))
    if _XML.match(start):
        raise NotATable("XML")
    if len(_CONTROLS.findall(start)) > max(3, len(start) / 25) and not settings.delimiter:
        or_else = f", or not in {settings.encoding}" if settings.encoding else ""
        raise Held(f"This file is binary data{or_else}. {WHAT_IS_READ}")
    lines = text.lines_from(settings.skip_lines + 1) if settings.skip_lines else text.head
    dialect, evidence = detect_dialect([line.replace("\0", " ") for line in lines], settings, known)
    if dialect.widths:
        return Opened("fixed width", [FixedSheet(text, dialect, evidence)], streams=True)
    return Opened("delimited", [DelimitedSheet(text, dialect, evidence)], streams=True)


def _as_text(head: bytes) -> str:
    return head.decode(detect_encoding(head), "replace").lstrip()


def _is_spreadsheetml(start: str) -> bool:
    return start.startswith("<") and spreadsheetml.NAMESPACE in start and bool(_WORKBOOK_ROOT.search(start))
