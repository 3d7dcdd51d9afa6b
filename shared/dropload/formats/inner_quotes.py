"""Lines from an exporter that puts fields in quotes, and does not double the quotes inside them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from dropload.spelling.patterns import SPACE

INCH_MARK = r'[0-9½¼¾] ?"'

_PHRASE_OR_INCHES = re.compile(rf'(?<!\w)"(?![,;|\t])[^"]*"(?!\w)|{INCH_MARK}')
_BARE = re.compile(
    "|".join(
        [
            rf'(?!")(?:{INCH_MARK}|(?<=[^\W\d])"(?=[^\W\d])|[^"])*+',  # 5" nail, O"Neil
            r'[^"]++(?:"[^"]*+"[^"]*+)++',  # The "Old" Mill
        ]
    )
)
_BETWEEN_FIELDS = re.compile(r'"[,;|\t]"')
_DOUBLED = re.compile(r'(?:[^"]|"")*+')
_MOST_SPARE_DELIMITERS = 12  # the splits to try double with each one


def only_split(text: str, delimiter: str, width: int) -> list[str] | None:
    """The cells, if there is just one way to split the line into `width` fields.

    >>> only_split('"The "Old" Mill, Leeds","7.25"', ",", 2)
    ['The "Old" Mill, Leeds', '7.25']
    >>> only_split('"Sizes "S","M" only","Hues "tan","red" only"', ",", 3) is None
    True
    """
    if '\\"' in text:
        return None  # its quotes are escaped, in another way than the file's
    if not 0 <= text.count(delimiter) + 1 - width <= _MOST_SPARE_DELIMITERS:
        return None
    splits = list(islice(_splits(text.split(delimiter), delimiter, width), 2))
    return splits[0] if len(splits) == 1 else None


def _splits(pieces: list[str], delimiter: str, width: int) -> Iterator[list[str]]:
    started: list[tuple[list[str], int]] = [([], 0)]  # the cells so far, and how many pieces they take
    while started:
        cells, start = started.pop()
        missing = width - len(cells)
        if missing == 0:
            if start == len(pieces):
                yield cells
            continue
        last_end = len(pieces) - (missing - 1)  # each further cell needs a piece
        for end in range(start + 1, last_end + 1):
            cell = _cell(delimiter.join(pieces[start:end]).strip(SPACE), has_delimiter=end > start + 1)
            if cell is not None:
                started.append(([*cells, cell], end))


def _cell(field: str, has_delimiter: bool) -> str | None:
    """The field's value, or None if no exporter would write it so."""
    is_quoted = field.startswith('"') and field[1:].endswith('"')
    if not is_quoted:
        return field if _BARE.fullmatch(field) and not has_delimiter else None
    inside = field[1:-1]
    if _DOUBLED.fullmatch(inside):
        return inside.replace('""', '"').strip(SPACE)
    # Around a delimiter, a quote with no partner is the end of one field or the start of the next.
    may_be_several = has_delimiter or _BETWEEN_FIELDS.search(inside)
    if may_be_several and '"' in _PHRASE_OR_INCHES.sub("", inside):
        return None
    return inside.strip(SPACE)
