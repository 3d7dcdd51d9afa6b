"""Sheets that explain a workbook's tables and are none themselves: covers, notes and lists of fields."""

from __future__ import annotations

import re
from collections.abc import Sequence

from dropload.formats.rows import Row
from dropload.layout.notes import is_keys_and_values
from dropload.names import header_key
from dropload.parts.walked import Walked
from dropload.spelling.looks import TEXT, shape_of

_NOTES_NAME = re.compile(
    r"\b(cover|notes?|read ?me|contents|index|info(rmation)?|about|legend|instructions?|help|glossary|"
    r"definitions?|disclaimer|meta ?data|inquiries|parameters|title|introduction)\b",
    re.IGNORECASE,
)
# For a sheet's whole name, or for the header of a column of prose.
_NOTES_WORD = re.compile(
    r"notes?|remarks?|comments?|footnotes?"
    r"|hinweise?|(an|be)merkung(en)?|erl(ä|ae)uterung(en)?|legende|deckblatt|anleitung|glossar|impressum|lies ?mich"
    r"|remarques?|légende|commentaires?|avertissement|sommaire|glossaire|lisez[- ]?moi|mode d'emploi|page de garde"
    r"|notas?|leyenda|observaciones|instrucciones|glosario|portada|legenda|avvertenze|istruzioni|glossario|copertina"
    r"|observações|instruções|toelichting(en)?|opmerking(en)?|voorblad|uwagi|objaśnienia|poznámky|anmärkningar",
    re.IGNORECASE,
)
_MOST_NAMED_ROWS = 100  # of a sheet with figures, for its name to count
_MOST_LINES = 40
_MOST_PAIRS = 20
_MOST_NOTE_COLUMNS = 3
_SENTENCE_WORDS = 6
_LONGEST_CODE = 6
_LISTED_SHARE = 2 / 3  # of another sheet's headers


def is_notes_sheet(walked: Walked, mains: Sequence[Walked]) -> bool:
    """Whether a sheet's main table is a cover or notes. `mains` are the main tables of all the sheets."""
    if walked.table.known and walked.table.header:
        return False
    if _is_prose_in_a_list(walked) or any(_lists_headers(walked, other) for other in mains if other is not walked):
        return True
    return _is_named_as_notes(walked) or _is_a_cover(walked)


def _is_named_as_notes(walked: Walked) -> bool:
    name = (walked.sheet.name or "").strip()
    if _NOTES_NAME.search(name) and (walked.walk.rows <= _MOST_NAMED_ROWS or not walked.table.body.typed):
        return True
    # `Notas` may as well be invoices.
    return bool(_NOTES_WORD.fullmatch(name)) and walked.walk.rows <= _MOST_NAMED_ROWS and _has_only_words(walked)


def _is_prose_in_a_list(walked: Walked) -> bool:
    """`1,All amounts are in euros.` A list of products is wordy too, so it takes sentences or a header like `Note`."""
    is_small = 1 < len(walked.places) <= _MOST_NOTE_COLUMNS and 0 < walked.walk.rows <= _MOST_LINES
    if not is_small or walked.table.body.shapes or not _has_only_words(walked):
        return False
    if _NOTES_WORD.fullmatch(walked.headers[-1] or "") and len(walked.places) == 2:
        return True
    texts = [row.cell(walked.places[-1]) for row in _rows(walked)]
    return sum(len(text.split()) >= _SENTENCE_WORDS for text in texts) > len(texts) / 2


def _has_only_words(walked: Walked) -> bool:
    """Apart from a first column that counts the rows."""
    body = walked.table.body
    keys = [row.cell(body.key).rstrip(".)") for row in _rows(walked)]
    is_counted = keys == [str(number) for number in range(1, len(keys) + 1)]
    return not body.typed or (body.typed == [body.key] and is_counted)


def _lists_headers(walked: Walked, other: Walked) -> bool:
    """`Field,Type,Description`, with a row for each column of the other sheet."""
    headers = [header_key(header) for header in other.headers if header]
    is_mostly_words = len(walked.table.body.typed) < walked.table.body.kinds.count(TEXT)
    if len(headers) < 2 or not is_mostly_words:
        return False
    for at in walked.places[:2]:  # the first may be a counter
        listed = {header_key(row.cell(at)) for row in _rows(walked)}
        # A list of regions names the columns of a sheet by region too, but not its first.
        if headers[0] in listed and len(listed.intersection(headers)) >= len(headers) * _LISTED_SHARE:
            return True
    return False


def _is_a_cover(walked: Walked) -> bool:
    """A few lone lines, or a few keys and values."""
    table, rows = walked.table, walked.walk.rows
    if len(walked.places) <= 1:
        return rows <= _MOST_LINES and not (table.body.typed and rows > 2)
    if table.body.fill > 2 or rows > _MOST_PAIRS or _is_a_lookup(walked):
        return False
    has_figures = any(not walked.tallies[f"c{at}"].words for at in table.body.typed if at < table.width)
    return not (has_figures and table.header and (rows > 1 or len(table.above) == 1))


def _is_a_lookup(walked: Walked) -> bool:
    """`code,name` above `DE,Germany` or `K-11,Bolt`."""
    rows = _rows(walked)
    if not walked.table.header or len(rows) < 2 or is_keys_and_values(walked.headers, rows):
        return False
    return all(len(row.filled) == 2 and _is_code(row.label) for row in rows)


def _is_code(cell: str) -> bool:
    return shape_of(cell) is not None or (cell.isupper() and len(cell) <= _LONGEST_CODE)


def _rows(walked: Walked) -> list[Row]:
    return [row for row in walked.first_rows if row.filled]
