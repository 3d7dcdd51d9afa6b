"""Words that stand for a value, or for the lack of one."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from dropload.spelling.patterns import literal

Meaning = Literal["boolean", "null", "maybe null", "error", "code"]

WRAPPED_CODE = '="([^"]*)"'  # how exports make Excel keep leading zeros
NULLS = ("null", "(null)", "<null>", "n/a", "#n/a", "n.a.", "(na)", "<na>", "nan", "nat", "\\n")
MAYBE_NULLS = ("na", "none", "nil", "-", "--", "---", "–", "—", ".", "..", "...", "…")
ERRORS = ("#div/0!", "#ref!", "#value!", "#name?", "#num!", "#null!", "#spill!", "#calc!", "#getting_data")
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


def word_form(cell: str) -> WordForm | None:
    if cell.startswith('="') and cell.endswith('"') and cell.count('"') == 2:
        return WordForm("code", WRAPPED_CODE)
    # Excel's accounting format shows nothing as "$ -".
    meaning = _MEANINGS.get(cell.lower()) or ("maybe null" if cell.strip("$€£¥ ") == "-" else None)
    return WordForm(meaning, literal(cell)) if meaning else None
