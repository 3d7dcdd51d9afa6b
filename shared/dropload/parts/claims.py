"""What a checksum, a manifest or a control file says about other files."""

from __future__ import annotations

import codecs
import csv
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from xml.etree import ElementTree

from dropload.names import header_key
from dropload.spelling.numbers import COMPACT_DATE, CURRENCY_CODE, SYMBOL

_TABLES = [f".{extension}" for extension in "csv tsv psv txt dat json jsonl ndjson".split()]
_OTHERS = [f".{extension}" for extension in "parquet xls xlsx xlsm xlsb ods xml".split()]
ARCHIVE_ENDINGS = (".zip", ".tar", ".tar.gz", ".tgz")
DATA_ENDINGS = (*_TABLES, *(f"{ending}.gz" for ending in _TABLES), *_OTHERS, *ARCHIVE_ENDINGS)

ALGORITHMS = {32: "md5", 40: "sha1", 64: "sha256", 128: "sha512"}  # by the number of hexadecimal digits
_DIGEST = "|".join(f"[0-9a-f]{{{length}}}" for length in ALGORITHMS)
_CHECKSUM_LINES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\\?(?P<digest>{_DIGEST})(?:\s+\*?(?P<name>.+))?",  # md5sum
        rf"(?:md5|sha)[-\d]* ?\((?P<name>.+)\) ?= ?(?P<digest>{_DIGEST})",  # BSD and OpenSSL
        rf"(?P<name>[^=]+\.\w+)[\s:]+(?P<digest>{_DIGEST})",
    )
]

# Labels, as `header_key` spells them.
_ROWS = "(?:rows?|records?|recs?|lines?|zeilen|(?:daten)?sätze|satz|lignes|enregistrements|registros|filas|righe)"
_COUNT_LABEL = re.compile(
    rf"(?:total|expected|num|number|no|nb|nr|nombre|anzahl|of|de|data|detail)*{_ROWS}(?:count|cnt|anzahl|total)?"
    "|count|cnt|anzahl"
)
_IN_DATA_TOO = re.compile("count|cnt|anzahl|row|record|rec|lines?|satz")
_SUM_LABEL = re.compile(
    r"(?:control|hash|batch|amount|amt)(?:total|sum)|(?:total|sum|sumof)(?:amount|amt)|sum|(?:kontroll)?summe|somme"
)
_MAY_BE_A_SUM_LABEL = re.compile("total|amount|amt|totalvalue|betrag|montant|importe")  # `total` may count rows
_DIGEST_LABEL = re.compile(r"(?:file)?(?:md5|sha\d+|checksum|prüfsumme)(?:sum|hash|checksum)?|hash|digest")
_NAME_LABEL = re.compile(r"(?:data|source)?(?:file|datei|fichier|archivo)(?:name|path)?|name|path|url|key")
_TABLE_LABEL = re.compile("(?:table|tabelle|entity|dataset)(?:name)?")
_PAIR = re.compile(r"(?P<label>[^\W\d][\w .-]{0,40})(?P<mark>[=:,|;\t])\s*(?P<value>.*)")
_NEXT_PAIR = re.compile(r"[;|,&\t]\s*(?=[^\W\d][\w ]{0,40}=)| (?=[^\W\d]\w{0,40}=)")
_COUNT = re.compile(r"[0-9]{1,15}|[0-9]{1,3}(?:[,.' ][0-9]{3}){1,4}")
_DRESS = rf"(?:[-+() ]|{SYMBOL}|{CURRENCY_CODE}){{0,5}}"  # a sign and a currency
_SUM = re.compile(rf"{_DRESS}[0-9][0-9.,' ]{{0,30}}{_DRESS}")
_HAS_CENTS = re.compile(r"[^.,]*(?:[.,][0-9]{3}[^.,]*)*[.,][0-9]{2}[^0-9.,]*")
_DELIMITERS = "|\t;,"
_MOST_NESTING = 4

Record = Sequence[tuple[str, str]]  # labels and values


@dataclass(frozen=True)
class Claim:
    """About one file. Without a name, it is about the file that its own is called after."""

    name: str | None = None
    digests: tuple[str, ...] = ()
    counts: tuple[int, ...] = ()  # one of them is its number of rows
    sums: tuple[str, ...] = ()  # as they are written
    table: str | None = None  # what it calls the file, if it gives no file's name
    is_unmistakable: bool = False  # it has a label such as "Record count", which a row of data would not
    member: str | None = None  # that it is about, if its file is an archive

    @property
    def has_figures(self) -> bool:
        return bool(self.digests or self.counts or self.sums)


def algorithm_of(digest: str) -> str:
    return ALGORITHMS[len(digest)]


def claims_in(data: bytes, has_bare_digest: bool = False, has_bare_count: bool = False) -> list[Claim]:
    """A figure with no label counts only where the file's name says what it is. In a flag it may be a job's id."""
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if is_wide else "utf-8-sig", "replace")
    lines = [line for line in map(str.strip, text.splitlines()) if line and not line.startswith("#")]
    if not lines:
        return []
    listed = [claim for claim in map(_checksum_line, lines) if claim and (claim.name or has_bare_digest)]
    if listed and (has_bare_digest or len(listed) == len(lines)):
        return listed
    records = _json_records(text) or _xml_records(text) or _table_records(lines) or _pair_records(lines)
    labelled = [claim for claim in map(_claim_of, records) if claim.name or claim.has_figures]
    if any(claim.has_figures for claim in labelled):
        return labelled
    is_a_list_of_files = len(labelled) > len(records) / 2  # and not data that names its source
    return _unlabelled(lines, has_bare_count) or (labelled if is_a_list_of_files else [])


def is_data_name(text: str) -> bool:
    return text.lower().endswith(DATA_ENDINGS)


def _checksum_line(line: str) -> Claim | None:
    found = next(filter(None, (pattern.fullmatch(line) for pattern in _CHECKSUM_LINES)), None)
    return found and Claim(None if found["name"] == "-" else found["name"], (found["digest"].lower(),))


def _json_records(text: str) -> list[Record]:
    def objects(value: Any, depth: int) -> Iterator[Record]:
        inner = list(value.values()) if isinstance(value, dict) else value
        if isinstance(value, dict):
            yield [(label, str(cell)) for label, cell in value.items() if not isinstance(cell, dict | list)]
        if isinstance(inner, list) and depth < _MOST_NESTING:
            for item in inner:
                yield from objects(item, depth + 1)

    with suppress(ValueError, RecursionError):
        return list(objects(json.loads(text, parse_float=str), 0))
    return []


def _xml_records(text: str) -> list[Record]:
    """Each element's attributes, own text and leaves. A DTD could make a small file huge, so none is read."""

    def label(tag: str) -> str:
        return tag.rpartition("}")[2]

    def record(element: ElementTree.Element) -> Record:
        leaves = [element, *(child for child in element if _is_a_leaf(child))]
        pairs = [*element.attrib.items(), *((leaf.tag, leaf.text or "") for leaf in leaves)]
        return [(label(tag), value.strip()) for tag, value in pairs]

    if not text.lstrip().startswith("<") or "<!DOCTYPE" in text:
        return []
    with suppress(ElementTree.ParseError, ValueError):
        root = ElementTree.fromstring(text.strip())
        return [record(element) for element in root.iter() if element is root or not _is_a_leaf(element)]
    return []


def _is_a_leaf(element: ElementTree.Element) -> bool:
    return not len(element) and not element.attrib


def _table_records(lines: Sequence[str]) -> list[Record]:
    """A header over one row, or over rows that each name a file or a table."""
    header, *rows = _cells(lines) or [[]]
    is_a_header = not any(is_data_name(cell) or _SUM.fullmatch(cell) or "=" in cell or ":" in cell for cell in header)
    names_tables = any(_TABLE_LABEL.fullmatch(header_key(cell)) for cell in header)
    is_about_files = len(rows) == 1 or names_tables or all(any(map(is_data_name, row)) for row in rows)
    return [list(zip(header, row, strict=False)) for row in rows] if is_a_header and is_about_files else []


def _pair_records(lines: Sequence[str]) -> list[Record]:
    """`file=a.csv`, `rows: 2`. A label that comes again starts the next file."""
    records: list[dict[str, str]] = [{}]
    texts = [text for line in lines for text in _NEXT_PAIR.split(line)]
    pairs = [pair for pair in map(_PAIR.fullmatch, texts) if pair and not _is_a_row(pair)]
    marks = Counter(pair["mark"] for pair in pairs)
    for pair in (pair for pair in pairs if marks[pair["mark"]] > len(texts) / 2):  # and not a title above a table
        if pair["label"] in records[-1]:
            records.append({})
        records[-1][pair["label"]] = pair["value"].strip("\"'; ")
    return [list(record.items()) for record in records]


def _is_a_row(pair: re.Match[str]) -> bool:
    return pair["mark"] in _DELIMITERS and pair["mark"] in pair["value"]


def _claim_of(record: Record) -> Claim:
    def values(label: re.Pattern[str]) -> list[str]:
        return [value for own, value in record if label.fullmatch(header_key(own))]

    digests = [value.lower().rpartition(":")[2] for value in values(_DIGEST_LABEL)]  # as in sha256:9f86…
    labels = [header_key(label) for label, _ in record]
    of_counts = [label for label in labels if _COUNT_LABEL.fullmatch(label) and not _IN_DATA_TOO.fullmatch(label)]
    return Claim(
        next(filter(is_data_name, values(_NAME_LABEL) + values(_TABLE_LABEL)), None),
        tuple(digest for digest in digests if re.fullmatch(_DIGEST, digest)),
        _counts(values(_COUNT_LABEL)),
        (*filter(_SUM.fullmatch, values(_SUM_LABEL)), *_sums_with_cents(values(_MAY_BE_A_SUM_LABEL))),
        table=next(filter(None, values(_TABLE_LABEL)), None),
        is_unmistakable=bool(of_counts) or "controltotal" in labels,
    )


def _unlabelled(lines: Sequence[str], has_bare_count: bool) -> list[Claim]:
    """`orders.csv|2|6.50|2027-03-01` or `2 orders.csv` on each line, or just `2`."""
    rows = _cells(lines)
    named = [row for row in rows if any(map(is_data_name, row))]
    if len(named) < len(rows) and len(rows) > 1:
        return []
    claims = [
        Claim(
            next(filter(is_data_name, row), None),
            counts=_counts([cell for cell in row if has_bare_count and not re.match(COMPACT_DATE, cell)]),
            sums=_sums_with_cents(row) if has_bare_count else (),
        )
        for row in rows
    ]
    return [claim for claim in claims if claim.name or claim.has_figures]


def _counts(cells: Sequence[str]) -> tuple[int, ...]:
    return tuple(int(re.sub("[^0-9]", "", cell)) for cell in cells if _COUNT.fullmatch(cell))


def _sums_with_cents(cells: Sequence[str]) -> tuple[str, ...]:
    return tuple(cell for cell in cells if _SUM.fullmatch(cell) and _HAS_CENTS.fullmatch(cell))


def _cells(lines: Sequence[str]) -> list[list[str]]:
    delimiter = next((mark for mark in _DELIMITERS if mark in lines[0]), " ")
    with suppress(csv.Error):
        return [list(map(str.strip, row)) for row in csv.reader(lines, delimiter=delimiter)]
    return []
