"""How values are written in cells.

A *form* is one spelling, such as "dollars, grouped by commas, two decimals". It is made from an
example and carries a pattern for all values spelt that way. Patterns use only syntax that Python
and polars read alike, so a form found in one cell can check millions.
"""

from __future__ import annotations

import re
from functools import lru_cache

from dropload.spelling.dates import MONTH_NAME, WEEKDAY, DateForm, date_form
from dropload.spelling.numbers import NumberForm, number_form
from dropload.spelling.words import WordForm, unwrapped, word_form

__all__ = ["DateForm", "Form", "NumberForm", "WordForm", "form_of"]

Form = NumberForm | DateForm | WordForm

_LONGEST_VALUE = 100
_MAY_BE_A_FIGURE = re.compile(rf"(?i)(?:{WEEKDAY})?(?:{MONTH_NAME}|[^\W\d]{{0,3}})[\W\d]").match


def form_of(cell: str) -> Form | None:
    """The cell's spelling, or None for ordinary text."""
    return _short_form_of(cell) if len(cell) <= _LONGEST_VALUE else None


@lru_cache(maxsize=4096)
def _short_form_of(cell: str) -> Form | None:
    if (inner := unwrapped(cell)) and (form := date_form(inner, is_wrapped=True)):
        return form
    return word_form(cell) or (number_form(cell) or date_form(cell) if _MAY_BE_A_FIGURE(cell) else None)
