"""Which delimiter and quote split a sample into the most table-like rows."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from math import prod

from dropload import limits
from dropload.errors import Held
from dropload.feeds import Settings
from dropload.formats.fixed import cut_lines, detect_widths
from dropload.formats.rows import UNREADABLE, Row
from dropload.formats.splitter import splitter_for
from dropload.recipe import Dialect
from dropload.spelling import form_of
from dropload.spelling.looks import FIGURES, TEXT, look_of, shape_of

SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t ]*', re.IGNORECASE)

_USUAL = (",", ";", "\t", "|")
_IN_VALUES = " .-_/:@+&=#*'\\?()[]{}<>’–"  # as likely inside a value as between two
_ONE_COLUMN = 0.42  # the score to beat
_NEAR_TIE = 0.85  # of the best score
_ROWS, _CELLS = 200, 240  # how much each candidate is judged on
_PUNCTUATION_RUN = re.compile(r"""[^\w\s"'.(),\-]{2,5}|\t\|\t|(?<=\S) [-|] (?=\S)""")
_MISSPLIT = re.compile(r"""^["',;]|["',;]$|[\t|^~`\x01-\x1f]|[,;]\S|\S[!$%#*¦§]\S|\S   +\S""")


def detect_dialect(
    lines: Sequence[str], settings: Settings, known: Sequence[Dialect] = ()
) -> tuple[Dialect, list[str]]:
    """The dialect, and the evidence for it. One that the feed has had before wins ties and near-ties."""
    if settings.widths:
        return Dialect(widths=tuple(settings.widths[:-1]) or None), ["widths: set"]
    hint = SEP_LINE.fullmatch(lines[0].rstrip("\r\n")) if lines else None
    if settings.delimiter is not None or hint:
        delimiter = hint[1] if hint and settings.delimiter is None else settings.delimiter
        dialect, _ = _best_quoting(lines, delimiter or None, settings)
        return dialect, [f"delimiter {delimiter!r}: {'the sep= line' if settings.delimiter is None else 'set'}"]

    _refuse_too_many_columns(lines)
    best, top, why = None, _ONE_COLUMN, "one column: no delimiter splits the lines into a better table"
    for delimiter, prior in _delimiters(lines):
        if prior > top:
            dialect, evidence = _best_quoting(lines, delimiter, settings)
            if (score := prior * prod(evidence.values())) > top:
                best, top, why = dialect, score, f"delimiter {delimiter!r}: {_told(evidence)}"
    if top < 0.9 and (widths := detect_widths(lines[:_ROWS])):
        dialect = Dialect(widths=widths, gutters=True)
        evidence = _evidence(cut_lines(lines[:_ROWS], 1, dialect), None)
        if (score := 0.9 * prod(evidence.values())) > top:
            best, top, why = dialect, score, f"fixed width: {_told(evidence)}"
    for dialect in dict.fromkeys(replace(dialect, encoding=Dialect.encoding) for dialect in known):
        if dialect == best:
            return dialect, [why]
        if _still_holds(dialect, lines, best, top):
            kept = dialect if dialect.widths else _best_quoting(lines, dialect.delimiter, settings, dialect)[0]
            return kept, [why if kept == best else "the feed's dialect, which these lines bear out"]
    if (
        best is None
        and len(lines) > _ROWS
        and (further := detect_dialect(lines[_ROWS:], settings))[0].delimiter in _USUAL
    ):
        return further  # the titles filled the sample
    return best or _best_quoting(lines, None, settings)[0], [why]


def _still_holds(known: Dialect, lines: Sequence[str], best: Dialect | None, top: float) -> bool:
    """Whether the known dialect reads the lines about as well as the `best`, which scored `top`."""
    if known.widths:
        return _widths_still_hold(known, lines, best)
    if known.delimiter is None:
        return best is None or _is_part_of_values(lines, best, top)
    rows = splitter_for(known).rows(lines, 1, _ROWS)
    if best is None:  # one row such as `1,5` is too little to beat one column
        return all(len(row.cells) > 1 for row in rows if row.filled)
    if known.delimiter in _IN_VALUES and best.delimiter in _USUAL and best.delimiter in lines[0]:
        return False  # the spaces in `Ada Lee,4` split it neatly too
    return known.delimiter == best.delimiter or prod(_evidence(rows, known.delimiter).values()) >= top * _NEAR_TIE


def _widths_still_hold(known: Dialect, lines: Sequence[str], best: Dialect | None) -> bool:
    """A column that is empty today leaves no gutter to find. A new column does, and moved ones are cut badly."""
    if not known.gutters or (best and len(best.widths or ()) > len(known.widths or ())):
        return False  # widths without gutters were set, and nothing can check them
    if best and best.delimiter in _USUAL and all(best.delimiter in line for line in lines[:_ROWS] if line.strip()):
        return False
    rows = [row for row in cut_lines(lines[:_ROWS], 1, known) if row.filled and not row.is_rule]
    cut = [row for row in rows if len(row.filled) > 1]
    if (
        best
        and best.widths
        and len(cut) < sum(len(row.filled) > 1 and not row.is_rule for row in cut_lines(lines[:_ROWS], 1, best))
    ):
        return False
    joins_cells = any("   " in cell for row in cut if row.has_figures for cell in row.cells)
    return len(cut) * 2 >= len(rows) and not joins_cells


def _is_part_of_values(lines: Sequence[str], best: Dialect, top: float) -> bool:
    """Whether the best delimiter may well stand inside one column's values, as in `Smith, Jo`."""
    delimiter = best.delimiter
    if not delimiter:
        return len(best.widths or ()) == 1 and top < _NEAR_TIE
    if delimiter in _IN_VALUES:
        return top < _NEAR_TIE and delimiter not in lines[0]
    most = max(line.count(delimiter) for line in lines[:_ROWS])
    is_prose = all(line.count(delimiter) == line.count(f"{delimiter} ") for line in lines[:_ROWS])
    return delimiter in ",;" and most == 1 and (is_prose or (top < _NEAR_TIE and delimiter not in lines[0]))


def _refuse_too_many_columns(lines: Sequence[str]) -> None:
    """Before any candidate splits millions of cells."""
    for delimiter in _USUAL:
        if lines and all(line.count(delimiter) >= limits.COLUMNS and '"' not in line for line in lines):
            raise Held(f"The table has more columns than the limit of {limits.COLUMNS:,}.")


def _delimiters(lines: Sequence[str]) -> list[tuple[str, float]]:
    """Candidates with the most that each can score, the likeliest first."""
    text = [line[:2000].rstrip("\r\n") for line in lines[:_ROWS] if not line.isspace()]
    seen = Counter(chain.from_iterable(map(set, text)))
    marks = [c for c, _ in seen.most_common() if unicodedata.category(c)[0] in "PSZC" and c not in f'"\f{UNREADABLE}']
    runs = Counter(run for line in text[-20:] for run in set(_PUNCTUATION_RUN.findall(line)) if run.strip(";"))
    least = min(len(text), 2)
    candidates = [(run, 1.01) for run, count in runs.most_common(3) if count >= max(least, len(text[-20:]) / 3)]
    if "   " not in "".join(text) and sum("  " in line for line in text) > len(text) / 2:
        candidates.append(("  ", 0.95))
    candidates += [(mark, 1.0) for mark in _USUAL if seen[mark]]
    rare = [mark for mark in marks if mark not in _USUAL and seen[mark] >= least]
    candidates += [(mark, 0.8 if mark in _IN_VALUES else 0.97) for mark in rare[:12]]
    return sorted(candidates, key=lambda candidate: -candidate[1])


def _best_quoting(
    lines: Sequence[str], delimiter: str | None, settings: Settings, known: Dialect | None = None
) -> tuple[Dialect, dict[str, float]]:
    judged = []
    candidates = list(_quotings(lines, delimiter))
    shows_double_quotes = any('"' in line for line in lines[:_ROWS])
    if known and (known.quote == '"' or not shows_double_quotes):
        candidates.insert(0, known)  # the first wins ties
    for dialect in candidates:
        quote = dialect.quote if settings.quote is None else settings.quote or None
        escape = settings.escape or (dialect.escape if dialect.escape == "\\" else quote)
        dialect = replace(dialect, quote=quote, escape=escape)
        judged.append((dialect, _evidence(splitter_for(dialect).rows(lines, 1, _ROWS), delimiter)))
    return max(judged, key=lambda pair: round(prod(pair[1].values()), 3))


def _quotings(lines: Sequence[str], delimiter: str | None) -> Iterator[Dialect]:
    """Double quotes, doubled, come first and win ties. The others are tried where the text shows them."""
    text, edge = "".join(lines[:_ROWS]), re.escape(delimiter or "\n")

    def wrapped_fields(quote: str) -> int:
        field = rf"(?:^|{edge}) *{quote}(?:[^{quote}]|{quote}{quote})++{quote} *(?={edge}|\r|$)"
        return len(re.findall(field, text, re.MULTILINE)) if quote in text else 0

    for quote in "\"'":
        if quote == '"' or (quote != delimiter and wrapped_fields(quote) > wrapped_fields('"') * 2):
            yield Dialect(delimiter=delimiter, quote=quote, escape=quote)
            if f"\\{quote}" in text or (delimiter and f"\\{delimiter}" in text):
                yield Dialect(delimiter=delimiter, quote=quote, escape="\\")
    # "Big" Tom is text in a file that never quotes, but one such row in a CSV is damage.
    if '"' in text and not wrapped_fields('"'):
        as_text = re.findall(rf'^.*(?:(?:^|{edge})"[^"\r\n]*"[^"\r\n]|[a-z] ?"[ a-z])', text, re.MULTILINE)
        if len(as_text) >= (2 if delimiter in (",", ";") else 1):
            yield Dialect(delimiter=delimiter)


def _evidence(sample: list[Row], delimiter: str | None) -> dict[str, float]:
    """Each piece is a share, and the score is their product."""
    rows = [row for row in sample if row.text.strip() and not row.is_rule]
    widths = Counter(len(row.cells) for row in rows if len(row.filled) > 1 and not row.fault)
    if not widths:
        return {"sound quotes": (1 - sum(bool(row.fault) for row in rows) / max(len(rows), 1)) * 0.1}
    width = max(widths, key=lambda size: (widths[size] * min(size, 4), size))
    places = [at for at, row in enumerate(rows) if len(row.cells) == width and not row.fault]
    table, span = [rows[at] for at in places], rows[places[0] : places[-1] + 1]
    split = sum(len(row.cells) > 1 and not row.fault for row in rows)
    judged = table[:3] + table[3 :: max(1, len(table) * min(width, 30) // _CELLS)]
    cells = [(cell, row) for row in judged for cell in row.cells[:30] if cell]
    return {
        "rows of one width": (len(table) + 0.7 * sum(1 < len(row.cells) != width and not row.fault for row in span))
        / len(span),
        "lines that it splits": (split / len(rows)) ** (0.15 if any(row.has_figures for row in judged) else 0.5),
        "sound quotes": 1 - sum(bool(row.fault) for row in rows) / len(rows) / 2,
        "whole cells": sum(_wholeness(cell, row) for cell, row in cells) / len(cells) if cells else 0.5,
        "columns in use": _columns_in_use(delimiter, judged),
        "values left whole": 0.3
        if delimiter and _cuts_values(delimiter, rows[: places[0]], judged, len(rows) - split)
        else 1,
    }


def _columns_in_use(delimiter: str | None, table: list[Row]) -> float:
    """Half of a doubled delimiter leaves every other column empty, and padding leaves most."""
    if delimiter == " ":
        return 0.4 if any("   " in row.text for row in table) else 1
    return 0.8 if len(table[0].cells) > 2 and not any(any(row.cells[1:-1:2]) for row in table) else 1


def _wholeness(cell: str, row: Row) -> float:
    if look_of(cell) != TEXT or not _MISSPLIT.search(cell):
        return 1
    return 1 if f'"{cell[:20]}' in row.text or f"'{cell[:20]}" in row.text else 0.5


def _cuts_values(delimiter: str, above: list[Row], table: list[Row], unsplit: int) -> bool:
    """Whether the "delimiter" is a part of one column's values: 1,5 or 2027-01-02 or Smith, Jo."""
    first, below = table[0], table[1:]
    columns = range(min(len(first.cells), 30))
    typed = [at for at in columns if sum(row.look(at) in FIGURES for row in below) > len(below) / 2]
    is_in_values = len(delimiter) == 1 and delimiter in _IN_VALUES
    has_labels = bool(typed) and not first.has_figures
    if all(form_of(row.text.strip()) or shape_of(row.text) in ("email", "link") for row in below or table):
        if delimiter in ", ":  # 1,5 and 1 500 may as well be two numbers
            return not has_labels and unsplit > 0 and (len(first.cells) == 2 or bool(above))
        return is_in_values or not has_labels
    if has_labels:
        return False
    if delimiter == " ":
        return len(typed) < len(columns)
    if is_in_values or delimiter.strip() in ("", "-"):
        return unsplit > 0 or not below or delimiter in ".-_'’"
    is_prose = all(row.text.count(f"{delimiter} ") == len(row.cells) - 1 for row in table)
    return not typed and len(first.cells) < 4 and (bool(above) and is_prose if below else unsplit > 2)


def _told(evidence: dict[str, float]) -> str:
    return ", ".join(f"{name} {share:.0%}" for name, share in evidence.items())
