"""Which rows make up the header, and the names that they join into."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from dropload.formats.rows import Row
from dropload.layout.body import Body
from dropload.layout.keywords import has_page_number, is_note, is_unit
from dropload.spelling.looks import DATE, NUMBER, TEXT

_MOST_ROWS = 6


def header_around(rows: Sequence[Row], at: int, body: Body) -> list[Row]:
    """The header row `rows[at]`, with the rows above and below it that belong to it."""
    header = [rows[at]]
    gap = False
    for row in reversed(rows[:at]):
        if not row.filled or row.is_rule:
            gap = gap or not row.filled
        elif len(header) < _MOST_ROWS and _joins_from_above(row, header, body, gap):
            header.insert(0, row)
        else:
            break
    for row in rows[at + 1 : at + _MOST_ROWS]:
        if row.filled and not row.is_rule:
            if not _joins_from_below(row, header, body):
                break
            header.append(row)
    return header


def joined(header: Sequence[Row], width: int) -> list[str | None]:
    """One text for each column. A group's name reaches right to the next name, as a merged cell does."""
    parts: list[list[str]] = [[] for _ in range(width)]
    starts: set[int] = set()
    for depth, row in enumerate(header):
        group = ""
        for at in range(width):
            named_below = any(lower.cell(at) for lower in header[depth + 1 :])
            group = row.cell(at) or (group if named_below and at not in starts else "")
            if group and group not in parts[at][-1:]:
                parts[at].append(group)
            if at == 0 and not (depth + 1 < len(header) and header[depth + 1].cell(0)):
                group = ""  # the name of the key column, which spans nothing
        starts.update(at for at in row.filled if row.cell(at) != row.cell(at - 1) or not at)
    return [" ".join(names) or None for names in parts]


def is_complete(header: Sequence[Row], body: Body) -> bool:
    """Whether every column in use has a name of its own."""
    names = joined(header, body.width)
    used = [names[at] for at in body.used]
    return all(used) and len(set(used)) == len(used)


def is_units(row: Row, body: Body) -> bool:
    places = [at for at in body.typed if row.cell(at)]
    words = [at for at in places if row.look(at) == TEXT and is_unit(row.cell(at))]
    thousands = [at for at in places if row.cell(at) in ("(1,000)", "(000)", "'000")]  # one alone is a negative number
    return len(words) + len(thousands) * (len(words) + len(thousands) > 1) > len(places) / 2


def _joins_from_above(row: Row, header: list[Row], body: Body, gap: bool) -> bool:
    top = header[0]
    if row.fault or row.filled[-1] <= body.key or row.filled[-1] >= max(body.width, len(top.cells)):
        return False
    if not gap and any(row.cell(at) == top.cell(at) for at in row.filled) and len(row.filled) > 1:
        return True  # a cell merged down, or the header twice
    if (len(row.cells) < len(top.cells) - 1 and len(row.cells) < body.width) or _reads_as_title(row, body):
        return False
    if (is_units(top, body) and not gap) or not is_complete(header, body):
        return row.filled != [body.key, body.key + 1] or len(body.used) <= 3 or not top.cell(body.key)
    return not gap and _names_groups(row, body)


def _reads_as_title(row: Row, body: Body) -> bool:
    is_key_and_value = len(row.filled) == 2 and row.filled[0] <= body.key and row.looks[row.filled[1]] in (NUMBER, DATE)
    is_long = len(row.label) > (45 if row.filled[0] <= body.key else 100) and len(row.filled) <= 3
    return bool(is_note(row.label) or has_page_number(row.text)) or is_key_and_value or is_long


def _names_groups(row: Row, body: Body) -> bool:
    """Whether the row's cells each stand over several columns."""
    if len(row.filled) < 2 or not body.used:
        return False
    if any(row.cell(left) == row.cell(right) for left, right in pairwise(row.filled)):
        return True
    spans = [right - left for left, right in pairwise([*row.filled, body.used[-1] + 1])]
    return spans[-1] > 1 and (row.filled[0] > body.key or sum(span > 1 for span in spans) > 1)


def _joins_from_below(row: Row, header: list[Row], body: Body) -> bool:
    if row.fault or not body.typed or len(row.cells) < body.width:
        return False
    if is_units(row, body):
        return True
    lacks_key = not row.cell(body.key) and body.fills[body.key] > 0.8
    if row.has_figures:
        return lacks_key and body.is_scale(row)
    if row.filled == [body.key]:
        return not any(upper.cell(body.key) for upper in header) and body.kinds[body.key] != TEXT
    return lacks_key and (TEXT in row.looks or set(row.cells) <= {"", "-"}) and not body.agreement(row).agree
