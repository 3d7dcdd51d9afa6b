"""Which rows make up the header, and the names that they join into."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from dropload.formats.rows import Row
from dropload.layout.body import PAIR, Body
from dropload.layout.keywords import has_page_number, is_note, is_unit
from dropload.layout.rules import Rules
from dropload.spelling.looks import DATE, NUMBER, TEXT

_MOST_ROWS = 6
_LONGEST_KEY_NAME, _LONGEST_GROUP_NAME = 45, 100
_NEARLY_ALWAYS = 0.8
_THOUSANDS = ("(1,000)", "(000)", "'000")


def header_around(rows: Sequence[Row], at: int, body: Body) -> list[Row]:
    """The header row `rows[at]`, with the rows above and below it that belong to it."""
    header = [rows[at]]
    gap = False
    for row in reversed(rows[:at]):
        if not row.filled or row.is_rule:
            gap = gap or not row.filled
        elif len(header) < _MOST_ROWS and joins_from_above(Neighbour(row, header, body, gap)):
            header.insert(0, row)
        else:
            break
    for row in rows[at + 1 : at + _MOST_ROWS]:
        if row.filled and not row.is_rule:
            if not _may_be_header(row, body) or not joins_from_below(Neighbour(row, header, body)):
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
    units = words + [at for at in places if row.cell(at) in _THOUSANDS]
    is_a_negative_number = len(units) == 1 and not words
    return len(units) > len(places) / 2 and not is_a_negative_number


@dataclass(frozen=True)
class Neighbour:
    """A row directly above or below the header so far."""

    row: Row
    header: list[Row]
    body: Body
    across_gap: bool = False

    @property
    def top(self) -> Row:
        return self.header[0]

    @property
    def lacks_key(self) -> bool:
        """Which the table's rows nearly always have."""
        return not self.row.cell(self.body.key) and self.body.fills[self.body.key] > _NEARLY_ALWAYS


joins_from_above = Rules[Neighbour, bool](otherwise=False)


@joins_from_above.rule(False)
def nothing_above_the_columns(above: Neighbour) -> bool:
    """It has only a first cell, or reaches beyond the table.

    S Stock,,
    H sku,qty,qty
    D A,5,6
    """
    last, body = above.row.filled[-1], above.body
    return bool(above.row.fault) or last <= body.key or last >= max(body.width, len(above.top.cells))


@joins_from_above.rule(True)
def a_cell_merged_down(above: Neighbour) -> bool:
    """It stands in both rows.

    H sku,in,out
    H sku,qty,price
    D A,5,6
    """
    row = above.row
    return not above.across_gap and len(row.filled) > 1 and any(row.cell(at) == above.top.cell(at) for at in row.filled)


@joins_from_above.rule(False)
def a_title(above: Neighbour) -> bool:
    """A shorter line, a note, a key with its value, or a long text.

    S Branch,12,
    H sku,qty,qty
    D A,5,6
    """
    row, body = above.row, above.body
    is_at_the_left = row.filled[0] <= body.key
    is_short = len(row.cells) < min(len(above.top.cells) - 1, body.width)
    is_a_pair = len(row.filled) == PAIR and is_at_the_left and row.looks[row.filled[1]] in (NUMBER, DATE)
    is_long = len(row.label) > (_LONGEST_KEY_NAME if is_at_the_left else _LONGEST_GROUP_NAME)
    is_a_remark = bool(is_note(row.label) or has_page_number(row.text))
    return is_short or is_a_pair or is_a_remark or (is_long and len(row.filled) <= PAIR + 1)


@joins_from_above.rule(True)
def names_that_the_header_lacks(above: Neighbour) -> bool:
    """It has only units, or blank or repeated names. Two words at the left of a wide table are a key and its value.

    H ,in,out
    H sku,qty,qty
    D A,5,6
    """
    return _lacks_names(above) and not _is_a_pair_of_words(above)


@joins_from_above.rule(True)
def names_of_groups(above: Neighbour) -> bool:
    """Each stands over several columns.

    H Product,,Stock,
    H sku,item,qty,price
    D A,Nut,5,1.50
    """
    row, body = above.row, above.body
    if above.across_gap or len(row.filled) < PAIR or not body.used or _lacks_names(above):
        return False
    if any(row.cell(left) == row.cell(right) for left, right in pairwise(row.filled)):
        return True
    spans = [right - left for left, right in pairwise([*row.filled, body.used[-1] + 1])]
    return spans[-1] > 1 and (row.filled[0] > body.key or sum(span > 1 for span in spans) > 1)


def _lacks_names(above: Neighbour) -> bool:
    return (is_units(above.top, above.body) and not above.across_gap) or not is_complete(above.header, above.body)


def _is_a_pair_of_words(above: Neighbour) -> bool:
    key = above.body.key
    return above.row.filled == [key, key + 1] and len(above.body.used) > PAIR + 1 and bool(above.top.cell(key))


joins_from_below = Rules[Neighbour, bool](otherwise=False)


@joins_from_below.rule(True)
def a_row_of_units(below: Neighbour) -> bool:
    """Above most columns of figures.

    H sku,qty,price
    H ,,EUR
    D A,5,1.50
    """
    return is_units(below.row, below.body)


@joins_from_below.rule(True)
def years_with_no_key(below: Neighbour) -> bool:
    """A name has run over into a second line, and must not load as a figure.

    H region,budget,actual
    H ,,2027
    D North,15,20
    D South,30,41
    """
    return below.row.has_figures and below.lacks_key and below.body.is_scale(below.row)


@joins_from_below.rule(True)
def the_name_of_the_key_alone(below: Neighbour) -> bool:
    """Above ids or dates that have none yet, as a pivot table writes it.

    H ,qty,price
    H id,,
    D 1,5,1.50
    D 2,7,2.50
    """
    key = below.body.key
    is_unnamed = not any(upper.cell(key) for upper in below.header)
    return below.row.filled == [key] and is_unnamed and key in below.body.typed and not below.row.has_figures


@joins_from_below.rule(True)
def words_with_no_key(below: Neighbour) -> bool:
    """They go on with the names above them.

    H sku,qty,price
    H ,,before tax
    D A,5,1.50
    """
    row = below.row
    has_words = TEXT in row.looks or set(row.cells) <= {"", "-"}
    is_over_a_column = row.filled[-1] > below.body.key  # left of the key, it heads a section
    return (
        below.lacks_key
        and is_over_a_column
        and has_words
        and not row.has_figures
        and not below.body.agreement(row).agree
    )


def _may_be_header(row: Row, body: Body) -> bool:
    """Of a row below the header. In a table of words, nothing tells it from data."""
    return not row.fault and bool(body.typed) and len(row.cells) >= body.width
