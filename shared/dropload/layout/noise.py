"""Lines that are no data wherever they stand. The verdict is the reason for skipping, or None to go on."""

from __future__ import annotations

from dropload.layout import keywords
from dropload.layout.judge import Line, folded, without_numbers
from dropload.layout.rules import Rules

_LONGEST_DASH = 3  # as a value in a table of one column
_CELLS_OF_A_PAGE_NUMBER = 2

NOISE = Rules[Line, str | None](otherwise=None)


@NOISE.rule("empty")
def an_empty_line(line: Line) -> bool:
    """Padded with delimiters or not.

    H sku,qty
    D A,1
    S ,
    D B,2
    """
    return not line.row.filled and not line.row.fault


@NOISE.rule(None)
def a_row_of_null_values(line: Line) -> bool:
    """The feed has said that these stand for values, although they look like a drawn line.

    null_values = ["--"]
    H sku,qty
    D A,1
    D B,2
    D --,--
    """
    return line.has_only_null_values and line.fits


@NOISE.rule("rule")
def a_drawn_line(line: Line) -> bool:
    """Reports underline their headers and totals.

    H sku,qty
    D A,1
    S ------
    D B,2
    """
    may_be_a_value = line.body.has_one_column and len(line.row.text) <= _LONGEST_DASH
    return line.row.is_rule and not may_be_a_value


@NOISE.rule("rule")
def a_dash_in_each_cell(line: Line) -> bool:
    """A line, or a row of units that names none.

    H sku,qty
    D A,1
    S -,-
    D B,2
    """
    return bool(line.body.typed) and len(line.row.filled) > 1 and set(line.row.cells) <= {"", "-"}


@NOISE.rule("repeated header", is_proof=True)
def the_header_again(line: Line) -> bool:
    """Each page has it, as has each of several files that were joined.

    H sku,qty
    D A,1
    S SKU,QTY
    D B,2
    """
    return folded(line.row) in line.judge.headers


@NOISE.rule(None)
def cells_like_the_tables(line: Line) -> bool:
    """Whatever its words say.

    H sku,item,qty
    D A,Nut,1
    D Page 2,,4
    D B,Bolt,2
    """
    return (line.fits and line.mostly_agrees) or (line.body.has_one_column and not line.clash)


@NOISE.rule("page title")
def a_title_again(line: Line) -> bool:
    """With another page's number or time. Among sections, it heads one.

    S Stock at 10:15
    H sku,qty
    D A,1
    S Stock at 10:16
    D B,2
    """
    may_be_a_heading = line.table.has_sections or line.row is line.table.first_section
    return without_numbers(line.row) in line.judge.titles and not may_be_a_heading


@NOISE.rule("page title")
def a_page_number(line: Line) -> bool:
    """By itself, or in a title.

    H sku,qty
    D A,1
    S Page 2
    D B,2
    """
    has_little_else = len(line.row.filled) <= _CELLS_OF_A_PAGE_NUMBER or without_numbers(line.row) in line.judge.titles
    return has_little_else and bool(keywords.has_page_number(line.row.text))


@NOISE.rule("comment")
def a_comment(line: Line) -> bool:
    """Unless the table's own rows start with `#`.

    H sku,qty
    D A,1
    S # counted twice
    D B,2
    """
    is_marked = line.row.text.startswith(("#", "//")) and not line.judge.hashes_are_data
    is_unlike_a_row = line.clash > 0 or not line.fits or len(line.row.filled) == 1
    return is_marked and is_unlike_a_row and not (line.mostly_agrees or line.could_be_a_row)
