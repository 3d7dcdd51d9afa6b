"""Whether a "delimiter" is a part of one column's values, as in 1,5 or 2027-01-02 or Smith, Jo.

The first rule that answers decides. One that has nothing to say gives None.
"""

from __future__ import annotations

from dropload.formats.dialect.sample import IN_VALUES, USUAL
from dropload.formats.dialect.split import JUDGED_COLUMNS, Split

_IN_NUMBERS = (",", " ")
_IN_PHRASES = ("  ", " - ")
_IN_WORDS = frozenset(".-_'’")
_MOST_PIECES_OF_PROSE = 3
_MOST_TITLES_OF_ONE_ROW = 2
_PIECES_OF_A_DECIMAL = 2


def cuts_values(split: Split) -> bool:
    answers = (rule(split) for rule in _RULES)
    return next((answer for answer in answers if answer is not None), False)


def _quoted_values(split: Split) -> bool | None:
    """One column's values are quoted too if they have a comma. Whole lines have it in the header as well.

    >>> detect('"Lane, Ada"', '"Chen, Bo"'), detect('"1,50"', '"2,25"'), detect("tags", '"red,big"', '"tan,old"')
    (None, None, None)
    >>> detect('"name,city"', '"Ada,Leeds"')
    ','
    """
    if not split.dialect.quoted_lines:
        return None
    if split.has_header_over_figures and any(map(str.isalpha, split.judged[0].text)):
        return False
    return split.unsplit_lines > 0 or split.is_prose or split.lines_are_values


def _marks_that_start_cells(split: Split) -> bool | None:
    """Some exports put one before each value, so that a spreadsheet keeps it as text.

    >>> detect("day,amount", "`2027-01-02,`45.10", "`2027-01-03,`25.00")
    ','
    """
    mark = split.dialect.delimiter or ""
    if mark in USUAL:
        return None
    starts_all_cells = (
        row.text.startswith(mark) and row.text.count(mark) == row.text.count(f",{mark}") + 1 for row in split.judged
    )
    return True if split.width > _PIECES_OF_A_DECIMAL and all(starts_all_cells) else None


def _one_number_or_two(split: Split) -> bool | None:
    """`1,5` and `1 500` may be two numbers. They are one if other lines, such as the header, are not split.

    >>> detect("amount", "1,50", "2,25"), detect("1,50", "2,25")
    (None, ',')
    """
    if split.dialect.delimiter not in _IN_NUMBERS or not split.lines_are_values:
        return None
    if split.has_header_over_figures or split.unsplit_lines == 0:
        return False
    return split.width == _PIECES_OF_A_DECIMAL or split.has_lines_above


def _whole_values(split: Split) -> bool | None:
    """Dates, times and addresses are not cut at their own punctuation.

    >>> detect("from/to", "2027/01/02", "2027/01/03"), detect("10:30", "11:45")
    (None, None)
    """
    if not split.lines_are_values:
        return None
    return split.dialect.delimiter in IN_VALUES or not split.has_header_over_figures


def _header_over_figures(split: Split) -> bool | None:
    """That is a table, whatever parts it.

    >>> detect("item-qty", "nut-4", "bolt-12")
    '-'
    """
    return False if split.has_header_over_figures else None


def _spaces_between_words(split: Split) -> bool | None:
    """With no such header, spaces part only figures.

    >>> detect("Ada Lane", "Bo Chen"), detect("4 2.5 7", "12 1.5 9")
    (None, ' ')
    """
    if split.dialect.delimiter != " ":
        return None
    return split.columns_of_figures < min(split.width, JUDGED_COLUMNS)


def _marks_inside_words(split: Split) -> bool | None:
    """Dots, dashes and apostrophes join the parts of names and codes.

    >>> detect("red-oak", "tan-elm")
    """
    return True if split.dialect.delimiter in _IN_WORDS else None


def _other_marks_of_values(split: Split) -> bool | None:
    """A slash or the like must split every line, and more than one.

    >>> detect("path", "a/b", "c/d"), detect("name/city", "Ada/Leeds")
    (None, '/')
    """
    if split.dialect.delimiter in IN_VALUES or split.dialect.delimiter in _IN_PHRASES:
        return split.unsplit_lines > 0 or split.has_one_row
    return None


def _figures_or_many_columns(split: Split) -> bool | None:
    """No sentence is made of those.

    >>> detect("Stock", "nut, 4", "bolt, 12")
    ','
    """
    return False if split.columns_of_figures or split.width > _MOST_PIECES_OF_PROSE else None


def _one_line_among_many(split: Split) -> bool | None:
    r"""It is a value with a comma in it. Alone, it is a header with no rows.

    >>> detect("name", "Ada", "Chen,Bo", "Cy"), detect("day\tstore\tamount")
    (None, '\t')
    """
    return split.unsplit_lines > _MOST_TITLES_OF_ONE_ROW if split.has_one_row else None


def _prose_under_a_header(split: Split) -> bool | None:
    """A space follows each comma, and the line above has none.

    >>> detect("name", "Lane, Ada", "Chen, Bo")
    """
    return split.has_lines_above and split.is_prose


_RULES = (
    _quoted_values,
    _marks_that_start_cells,
    _one_number_or_two,
    _whole_values,
    _header_over_figures,
    _spaces_between_words,
    _marks_inside_words,
    _other_marks_of_values,
    _figures_or_many_columns,
    _one_line_among_many,
    _prose_under_a_header,
)
