"""What a cell's number format adds to its value: leading zeros, or a currency.

The parent process uses it too, so it imports nothing of the child.
"""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

BUILT_IN = dict.fromkeys((5, 6, 7, 8, 42, 44), "$0")  # the currency formats that a workbook need not spell out
FIRST_ROWS = 100  # of a sheet. Their formats tell a column's currency, and cost next to nothing to read

_CODES_BY_SIGN = {
    "€": "EUR",
    "£": "GBP",
    "$": "USD CAD AUD NZD SGD HKD MXN BRL",
    "¥": "JPY CNY",
    "₹": "INR",
    "₩": "KRW",
    "₽": "RUB",
    "₺": "TRY",
    "kr": "SEK NOK DKK",
    "zł": "PLN",
    "Kč": "CZK",
    "Ft": "HUF",
    "lei": "RON",
    "Fr": "CHF",
    "R": "ZAR",
}
_WORDS = "|".join([*" ".join(_CODES_BY_SIGN.values()).split(), *filter(str.isalpha, _CODES_BY_SIGN), "AED"])
_CURRENCY = re.compile(rf"[A-Z]{{0,2}}\$|[£¥฿\u20a0-\u20c0円元]|(?<![^\W\d])(?:{_WORDS})(?![^\W\d])")
_TAGGED = re.compile(r"\[\$([^-\]]+)(?:-([^\]]+))?\]")  # [$€-407]
_NOT_SHOWN = re.compile(r'\[[^\]]*\]|[_*].|[\\"]')  # _€ is a space as wide as €
# One currency under two names, and one sign for several currencies.
_SAME = {"EUR": "€", "GBP": "£", "USD": "$", "US$": "$", "JPY": "¥", "INR": "₹", "PLN": "zł", "CZK": "Kč"}
_BY_LOCALE = {
    "$": {"c09": "AUD", "1009": "CAD", "c0c": "CAD", "1409": "NZD", "4809": "SGD", "1004": "SGD", "80a": "MXN"},
    "¥": {"804": "CNY"},
    "kr": {"41d": "SEK", "414": "NOK", "406": "DKK"},
}


class NumberFormat(NamedTuple):
    mask: str | None = None  # such as 00000 or 000-00-0000
    currency: str | None = None


PLAIN = NumberFormat()


def number_format(code: str) -> NumberFormat:
    for_positives = code.split(";")[0]
    return NumberFormat(_zero_mask(for_positives), _currency(for_positives))


def telling(styles: Sequence[NumberFormat]) -> dict[int, NumberFormat]:
    """The styles that a sheet must be searched for, by number."""
    return {number: style for number, style in enumerate(styles) if style != PLAIN}


def last_row_to_search(styles: Mapping[int, NumberFormat]) -> float:
    """From 1. Only leading zeros or a second currency can change a value, which makes every row matter."""
    currencies = {style.currency for style in styles.values() if style.currency}
    if len(currencies) > 1 or any(style.mask for style in styles.values()):
        return math.inf
    return FIRST_ROWS if currencies else 0


def mixed_columns(sheets: Iterable[Mapping[int, Iterable[str]]]) -> set[int]:
    """Those whose formats have several currencies. Sheets may load as one table, so they count together."""
    currencies = defaultdict[int, set[str]](set)
    for by_column in sheets:
        for column, found in by_column.items():
            currencies[column].update(found)
    return {column for column, found in currencies.items() if len(found) > 1}


def _zero_mask(code: str) -> str | None:
    """The format without its escapes, if it pads whole numbers with zeros."""
    mask = re.sub(r'[\\"]|\[\$-\w+\]', "", code)
    mask = re.sub(r"^\[<=\d+\]", "", mask)
    return mask if re.fullmatch(r"0[-0 /]*0", mask) else None


def _currency(code: str) -> str | None:
    code = code.replace("￥", "¥")
    if tagged := _TAGGED.search(code):
        sign, locale = tagged[1].strip(" ."), (tagged[2] or "").lower().lstrip("0")
        return _BY_LOCALE.get(sign, {}).get(locale) or usual_name(sign)
    found = _CURRENCY.search(_NOT_SHOWN.sub("", code))
    return usual_name(found[0]) if found else None


def usual_name(currency: str) -> str:
    return _SAME.get(currency, currency)


def padded(value: int, mask: str) -> str:
    digits = list(str(abs(value)).zfill(mask.count("0")))
    shown = [digits.pop() if place == "0" else place for place in reversed(mask)]
    return "-" * (value < 0) + "".join(digits) + "".join(reversed(shown))


def with_currency(number: str, currency: str) -> str:
    return f"{number} {currency}" if currency.isalpha() else currency + number


def names_currency(row: Sequence[object], currency: str) -> bool:
    """Whether a cell of the row says it too, as in a column `Currency`."""
    names = {currency, *_CODES_BY_SIGN.get(currency, "").split()}
    return any(cell.strip() in names for cell in row if isinstance(cell, str))
