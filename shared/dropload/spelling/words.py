"""Words that stand for a value, or for the lack of one."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal

from dropload.spelling.patterns import literal

Meaning = Literal["boolean", "null", "maybe null", "error", "code"]

WRAPPED_CODE = '="([^"]*)"'  # how exports make Excel keep leading zeros
NULLS = ("null", "(null)", "<null>", "n/a", "#n/a", "n.a.", "(na)", "<na>", "nan", "nat", "\\n")
MAYBE_NULLS = ("na", "none", "nil", "-", "'-", "--", "---", "–", "—", ".", "..", "...", "…")
ERRORS = ("#div/0!", "#ref!", "#value!", "#name?", "#num!", "#null!", "#spill!", "#calc!", "#getting_data")
# How MySQL and SAP write that there is no date.
_ZERO_DATE = re.compile(r"(?:0000([-/.])00\1(?:00)|00([-/.])00\2(?:0000))(?:[T ]00:00(?::00(?:\.0+)?)?Z?)?")
TRUE, FALSE = ("true", "t", "yes", "y", "1"), ("false", "f", "no", "n", "0")

_MEANINGS: dict[str, Meaning] = {
    "true": "boolean",
    "false": "boolean",
    **dict.fromkeys(NULLS, "null"),
    **dict.fromkeys(MAYBE_NULLS, "maybe null"),
    **dict.fromkeys(ERRORS, "error"),
}


@dataclass(frozen=True)
class WordForm:
    meaning: Meaning
    pattern: str


def unwrapped(cell: str) -> str | None:
    """What stands inside ="…"."""
    found = re.fullmatch(WRAPPED_CODE, cell) if cell.startswith("=") else None
    return found[1] if found else None


def word_form(cell: str) -> WordForm | None:
    if unwrapped(cell):
        return WordForm("code", WRAPPED_CODE)
    meaning = _MEANINGS.get(cell.lower())
    if _ZERO_DATE.fullmatch(cell):
        meaning = "null"
    elif cell == '=""' or cell.strip("$€£¥ ") == "-":  # Excel's accounting format shows nothing as "$ -"
        meaning = "maybe null"
    return WordForm(meaning, literal(cell)) if meaning else None
