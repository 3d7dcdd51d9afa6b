"""Whether a line is data: whatever follows it, or given that data follows it, or although it cannot load."""

from __future__ import annotations

import re

from dropload.layout.judge import Line
from dropload.layout.rules import Rules
from dropload.spelling.looks import FIGURES, NUMBER, look_of, shape_of

_CLASHES_OF_NO_ROW = 2
_ROWS_COMPARED, _CELLS_COMPARED, _WORDS_COMPARED = 10, 10, 12

is_data = Rules[Line, bool](otherwise=False)  # whatever follows it


@is_data.rule(False)
def a_line_that_is_not_whole(line: Line) -> bool:
    """It is a reject or a footer, which what follows it tells.

    H sku,item,qty
    D A,Nut,1
    R B,Bolt,zinc,2
    D C,Pin,3
    """
    return not line.fits or line.is_cut_short


@is_data.rule(False)
def what_may_be_a_trailer(line: Line) -> bool:
    """It is one if no data follows.

    H sku,qty
    D A,5
    D B,7
    S TRL,2
    """
    return line.is_trailer


@is_data.rule(False)
def a_note_with_something_odd(line: Line) -> bool:
    """`Report cover` is an article if the rest of its row is in order.

    H sku,qty
    D A,5
    D B,7
    S Printed by,admin
    """
    is_in_order = line.agree > 0 and not (line.clash or line.is_sparse or line.misses_shapes)
    return line.is_note and not is_in_order


@is_data.rule(False)
def a_few_cells_after_a_gap(line: Line) -> bool:
    """As a footer has.

    H sku,qty,price
    D A,5,1.50
    D B,7,2.50
    S
    S Acme Ltd,,
    """
    return line.is_sparse and line.after_gap


@is_data.rule(False)
def a_line_below_a_total(line: Line) -> bool:
    """It is a row only if rows follow.

    H day,item,amount
    D 2027-01-02,Nut,145.10
    D 2027-01-03,Pin,250.25
    S ,Total,395.35
    R ,Minimum payment,25.00
    """
    return line.may_be_a_statistic


@is_data.rule(True)
def figures_like_the_tables(line: Line) -> bool:
    """Most of them.

    H sku,qty,price,weight
    D A,5,1.50,0.2
    D B,7,2.50,ask
    """
    return line.mostly_agrees


@is_data.rule(True)
def a_full_row_in_a_table_of_words(line: Line) -> bool:
    """There are no figures to agree with.

    H name,town
    D Ada,Leeds
    D Total Care,York
    """
    return not line.body.typed and not line.is_sparse


may_be_data = Rules[Line, bool](otherwise=True)  # given that data follows it


@may_be_data.rule(False)
def a_misfit(line: Line) -> bool:
    """Its cells have no certain columns.

    H sku,item,qty
    D A,Nut,1
    R B,2
    D C,Pin,3
    """
    return not line.fits


@may_be_data.rule(False)
def a_lone_cell_unlike_its_column(line: Line) -> bool:
    """`Ada,,` is a row that has only a name. A sentence is not.

    H sku,item,qty
    D A,Nut,1
    R the next one is late,,
    D C,Pin,3
    """
    is_unpadded = len(line.row.cells) == 1
    return line.is_lone and not line.agree and (line.clash > 0 or line.is_remark or line.misses_shapes or is_unpadded)


@may_be_data.rule(False)
def words_for_all_its_figures(line: Line) -> bool:
    """One stray word is for its column's type to deal with.

    H sku,item,qty,price
    D A,Nut,1,1.50
    R this,is,not,data
    D C,Pin,3,2.50
    """
    return line.clash >= _CLASHES_OF_NO_ROW and not line.agree


resembles_data = Rules[Line, bool](otherwise=False)  # a row that cannot load is damaged, and no footer


@resembles_data.rule(False)
def a_note(line: Line) -> bool:
    """Unless several of its cells agree with the table's, and none clashes.

    H sku,item,qty
    D A,Nut,1
    D C,Pin,3
    S Printed,admin,3,copies
    """
    return line.is_note and not (line.agree > 1 and not line.clash)


@resembles_data.rule(False)
def a_key_and_its_value(line: Line) -> bool:
    """Words where each row has a date or a number, too few fields, and one figure at most.

    H day,item,branch,amount,balance
    D 2027-01-02,Fee,North,2.50,97.50
    D 2027-01-03,Fee,North,2.50,95.00
    S Opening balance,=,100.00
    """
    return line.is_key_and_value


@resembles_data.rule(True)
def cells_that_agree(line: Line) -> bool:
    """Most of them, or any in a full row.

    H id,item,qty
    D 1,Nut,5
    D 2,Pin,3
    R 3,Bolt,zinc,4
    """
    return line.mostly_agrees or (line.agree > 0 and not line.is_sparse)


@resembles_data.rule(True)
def cells_that_have_moved(line: Line) -> bool:
    """A full line with a value of the table's, or with several numbers.

    H sku,item,qty
    D A,Nut,5
    D B,Pin,3
    R C,Nut,zinc,large,4
    """
    if line.fits or line.is_sparse:
        return False
    row, others = line.row, line.body.rows[:_ROWS_COMPARED]
    has_a_known_value = any(row.cell(at) == other.cell(at) for other in others for at in row.filled[:_CELLS_COMPARED])
    return has_a_known_value or row.looks.count(NUMBER) > 1


@resembles_data.rule(True)
def cells_that_are_run_together(line: Line) -> bool:
    """It starts as the rows do, and has another delimiter.

    H sku,item,qty,price
    D K-11,Nut,5,1.50
    D K-12,Pin,3,2.50
    R K-13 Bolt 4 0.30
    """
    body, words = line.body, re.split(r"[\s,;|]+", line.row.text.strip('" '))
    if body.key in body.typed:
        starts_alike = look_of(words[0]) in FIGURES
    else:
        starts_alike = shape_of(words[0]) == body.shapes.get(body.key, "")
    has_figures = sum(look_of(word) in FIGURES for word in words[:_WORDS_COMPARED]) > 1
    return starts_alike and has_figures and not line.fits
