"""What a cell roughly looks like: enough to tell data from labels, and more lenient than a form."""

from __future__ import annotations

import re
from functools import lru_cache

from dropload.spelling import DateForm, NumberForm, form_of
from dropload.spelling.dates import MONTH_NAME, WEEKDAY
from dropload.spelling.numbers import CURRENCY_CODE, SYMBOL, narrowed
from dropload.spelling.patterns import GAPS
from dropload.spelling.words import ERRORS, MAYBE_NULLS, NULLS

BLANK, TEXT, NUMBER, YEAR, DATE, BOOLEAN, NO_VALUE = " ", "A", "9", "Y", "D", "B", "-"
FIGURES = NUMBER + YEAR + DATE + BOOLEAN

_LONGEST_FIGURE = 48  # but for a timestamp that ends in its zone's full name
_KEEP_AS_TEXT = "`"  # some exports put it before each value
_UNIT = f"(?:{SYMBOL}|{CURRENCY_CODE} )"
_NUMBER = (
    rf"(?:'-)?[-+−–(<>≤≥~±*{GAPS}]*{_UNIT}?[-−( ]*(?:=\")?[.,]?[0-9][0-9.,'’{GAPS}]*(?:[eE][-+]?[0-9]+)?"
    rf"[-−%)*†\"{GAPS}]*(?:{SYMBOL}|{CURRENCY_CODE})?\)?"
)
_CLOCK = r"[0-9]{1,2}:[0-9]{2}[0-9:.,]*(?: ?[AaPp][Mm])?(?: ?(?:Z|UTC|GMT|[-+][0-9:]+))?"
_DIGIT_DATE = r"[0-9]{1,4}(?:[-/.年]|\. )[0-9]{1,2}(?:[-/.月]|\. )[0-9]{1,4}日?|(?:19|20)[0-9]{2}[-/](?:[0-9]{2}){1,2}"
_WORDY_DATE = (
    rf"(?i:(?:{WEEKDAY})?(?:[0-9]{{1,4}}(?:st|nd|rd|th|\.)?[-/ ]?{MONTH_NAME}\.?[-/, ]*[0-9]{{2,4}}"
    rf"|{MONTH_NAME}\.?[-/ ]+(?:[0-9]{{1,2}}(?:st|nd|rd|th)?[-/, ]+)?[0-9]{{2,4}}))"
)
_LOOK = re.compile(
    rf"(?P<Y>(?:19|20)[0-9]{{2}}(?:\.0)?)|(?P<D>(?:{_DIGIT_DATE}|{_WORDY_DATE})(?:(?:[T:]|,? +){_CLOCK})?|{_CLOCK})"
    rf"|(?P<N>{_NUMBER})"
)
_HAS_DIGIT = re.compile("[0-9]").search
_DATE_OF_DIGITS_AND_DOTS = re.compile(r"[0-9]{8},? |(?:[0-9 ]+\.){3}").match  # which would look like a number
# It stays text, since a bank and a ledger give it opposite signs.
_CREDIT_OR_DEBIT = re.compile(rf"{_UNIT}?[0-9][0-9.,]*[.,][0-9]{{2}} ?(?i:CR|DR|DB)").fullmatch
_NO_VALUES = {
    *NULLS,
    *MAYBE_NULLS,
    *ERRORS,
    *["unknown", "tbd", "tbc", "pending", "missing", "n.d.", "nd", "inf", "-inf", "?", ":", "*", "**", "***", "/", "_"],
}
_RULE = re.compile(r'(?=.*?(?:[-=_~*─═━]{3}|[-=]{2}\W[-=]{2}))[-=_~*+|:,;"\s\u2500-\u257f!$`%^]++|```\w*\s*')

# For polars. Whatever this takes looks like a figure, but it misses rarer spellings.
COMMON_FIGURE = f"^(?:{_NUMBER}|(?:{_DIGIT_DATE}|{_WORDY_DATE})(?:[T ]{_CLOCK})?|{_CLOCK}|(?i:true|false))$"


def look_of(cell: str) -> str:
    if not cell:
        return BLANK
    return (
        _short_look_of(cell.removeprefix(_KEEP_AS_TEXT))
        if len(cell) <= _LONGEST_FIGURE or cell.endswith((")", "]"))
        else TEXT
    )


@lru_cache(maxsize=8192)
def _short_look_of(cell: str) -> str:
    if _DATE_OF_DIGITS_AND_DOTS(cell) and isinstance(form_of(cell), DateForm):
        return DATE
    if len(cell) > _LONGEST_FIGURE:
        return DATE if isinstance(form_of(cell), DateForm) else TEXT
    if found := _LOOK.fullmatch(cell if cell.isascii() else re.sub(f"[{GAPS}]", " ", narrowed(cell))):
        return {"Y": YEAR, "D": DATE}.get(found.lastgroup or "", NUMBER)
    if _HAS_DIGIT(cell) and isinstance(form := form_of(cell), (DateForm, NumberForm)):  # the rarer spellings
        return DATE if isinstance(form, DateForm) else NUMBER
    if _CREDIT_OR_DEBIT(cell):
        return NUMBER
    word = cell.lower()
    if word in ("true", "false"):
        return BOOLEAN
    return NO_VALUE if word in _NO_VALUES or cell.strip("$€£ ") == "-" or re.fullmatch(r"\([A-Z]\)", cell) else TEXT


def shape_of(cell: str) -> str | None:
    """The outline of a code or an address (`K-11` is `A-9`), or None for plain words."""
    if len(cell) > 80 or " " in cell:
        return None
    if re.fullmatch(r"[^@]+@[^@]+\.\w+", cell):
        return "email"
    if re.match(r"https?://|www\.", cell):
        return "link"
    outline = re.sub(r"[0-9]+", "9", re.sub(r"[^\W\d_]+", "A", cell))
    return outline if "9" in outline else None


def is_rule(line: str) -> bool:
    """A line drawn with dashes or the like, or a Markdown code fence."""
    return _RULE.fullmatch(line) is not None
