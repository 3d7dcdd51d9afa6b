"""Spellings of numbers."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from dropload.spelling.patterns import GAPS, any_of, literal

MINUS = "-−–"
_CODES = "USD EUR GBP CHF JPY CNY CAD AUD NZD SEK NOK DKK PLN CZK HUF INR BRL MXN ZAR SGD HKD AED TRY kr zł Kč"
# In front of a number, these are also words and codes: PHP 7.4, RON 95, RM 101.
_RARER_CODES = (
    "RON BGN RSD ISK RUB UAH KZT ILS SAR QAR KWD EGP MAD NGN KES PKR KRW TWD CNH THB MYR IDR PHP VND ARS CLP COP PEN "
    "kr. Kr. Fr. Rs. Rs Rp RM TL lei лв. руб. руб грн 円 元 원"
)
SYMBOL = r"[A-Z]{0,2}\$|[€£¥￥₹₽₩₺₪฿₫₴₦₱₸₡]"
_ANY_CODE = any_of(map(literal, sorted(f"{_CODES} {_RARER_CODES}".split(), key=len, reverse=True)))
CURRENCY_CODE = any_of(_CODES.split())
CODES_AFTER_A_SIGN = {"$": "USD CAD AUD NZD SGD HKD MXN".split(), "€": ["EUR"], "£": ["GBP"]}
GUARD = "'"  # exports put it before a sign, so that a spreadsheet sees no formula

FULL_WIDTH = dict(zip("０１２３４５６７８９．，－", "0123456789.,-", strict=True))  # as East Asian keyboards type
_EITHER_WIDTH = {"[0-9]": "[0-9０-９]", "[1-9]": "[1-9１-９]", "(?:0|": "(?:[0０]|"}
_EITHER_WIDTH |= {
    literal(narrow): f"[{literal(narrow)}{wide}]" for wide, narrow in FULL_WIDTH.items() if narrow in ".,-"
}

LONG_ID_DIGITS = 16
COMPACT_DATE = "(?:19|20)[0-9]{2}(?:0[1-9]|1[0-2])(?:0[1-9]|[12][0-9]|3[01])"

_NO_DAY = "00000000"
_DRESS = f"[-+−–(){GAPS}]*"
_NUMBER = re.compile(
    f"(?P<prefix>(?:{GUARD}(?=[-+]))?{_DRESS}(?:(?P<before>{SYMBOL}|{_ANY_CODE}){_DRESS})?)"
    f"(?P<body>[0-9.,](?:[0-9.,'’{GAPS}]*[0-9.])?)"
    "(?P<exponent>[eE][-+]?[0-9]{1,3})?"
    f"(?P<suffix>{_DRESS}(?:(?P<after>{SYMBOL}|{_ANY_CODE}|%){_DRESS})?)"
)
_BODY = re.compile(
    r"(?P<whole>[0-9]*|[1-9][0-9]{0,2}(?P<group>[^0-9])(?:[0-9]{2,3}(?P=group))*[0-9]{3})"
    r"(?:(?P<mark>(?!(?P=group))[.,])(?P<fraction>[0-9]+))?"
)
_HAS_CENTS = re.compile(r"[0-9][.,][0-9]{2}$").search
_CUT_BY_EXCEL = re.compile(r"[1-9](?:[.,][0-9]+)?E\+(?:1[1-9]|2[01])").fullmatch
_EITHER_MARK = re.compile(r"[1-9][0-9]{0,2}([.,])[0-9]{3}")

# open: 1,250 or 1.250, where the separator may group or mark. The other styles are codes as well as numbers.
# cut: 8.94412E+18, as Excel shows an id of 12 to 22 digits.
Style = Literal["plain", "open", "zero-padded", "long", "date-like", "code-like", "cut"]


@dataclass(frozen=True)
class NumberForm:
    """Forms that differ only in size are equal; `covering` gives one as large as both."""

    style: Style
    prefix: str = ""
    suffix: str = ""
    unit: str | None = None  # a currency or %
    group: str | None = None
    mark: str | None = None
    exponent: str | None = None  # its letter and sign; in the style "cut", all of it
    digits: int = field(default=1, compare=False)
    scale: int = field(default=0, compare=False)
    power: int = field(default=0, compare=False)
    is_full_width: bool = False
    is_no_day: bool = False  # 00000000, which stands for no date among cells such as 20260114

    @property
    def proves(self) -> str | None:
        """The decimal mark that this spelling leaves no doubt about."""
        if self.style == "open":
            return None
        return self.mark or {".": ",", ",": "."}.get(self.group or "")

    @property
    def is_dressed(self) -> bool:
        """Whether it has a sign, a unit or groups, as no code has."""
        return bool(self.prefix or self.suffix or self.group)

    @property
    def has_signed_exponent(self) -> bool:
        return self.exponent not in (None, "e", "E")

    @cached_property
    def pattern(self) -> str:
        pattern = literal(self.prefix) + self._body_pattern() + self._exponent_pattern() + literal(self.suffix)
        for narrow, either in _EITHER_WIDTH.items() if self.is_full_width else ():
            pattern = pattern.replace(narrow, either)
        return pattern

    def covering(self, other: NumberForm) -> NumberForm:
        return replace(
            self,
            digits=max(self.digits, other.digits),
            scale=max(self.scale, other.scale),
            power=max(self.power, other.power),
        )

    def size(self, mark: str) -> tuple[int, int]:
        """The most digits before and after the decimal mark, once `mark` is known to be it."""
        if self.style == "open" and mark != self.mark:
            digits, scale = self.digits + 3, 0
        else:
            digits, scale = self.digits, self.scale
        if self.exponent:
            return (digits, scale + self.power) if "-" in self.exponent else (digits + self.power, scale)
        return (digits, scale + 2) if self.unit == "%" else (digits, scale)

    def _body_pattern(self) -> str:
        if self.is_no_day:
            return _NO_DAY
        if self.style == "date-like":
            return COMPACT_DATE
        rest = f"[0-9]{{0,{self.digits - 1}}}"
        if self.style == "open":
            return f"[1-9]{rest}{literal(self.mark or '')}[0-9]{{3}}"
        if self.group:
            groups = (self.digits - 1) // 3
            gap, lead = literal(self.group), self.digits - 3 * groups
            pairs = (self.digits - 4) // 2
            lakhs = (
                f"|(?:[1-9][0-9]{{0,{self.digits % 2}}}(?:,[0-9]{{2}}){{{pairs}}}"
                f"|[1-9][0-9]?(?:,[0-9]{{2}}){{0,{pairs - 1}}}),[0-9]{{3}}"
            )
            whole = (
                f"(?:[1-9][0-9]{{0,{lead - 1}}}(?:{gap}[0-9]{{3}}){{1,{groups}}}"
                f"|[1-9][0-9]{{0,2}}(?:{gap}[0-9]{{3}}){{0,{groups - 1}}}"
                f"{lakhs if self.group == ',' and self.digits >= 6 else ''})"
            )
        elif self.style == "zero-padded":
            whole = f"0{rest}"
        elif self.style == "long":
            whole = f"[1-9][0-9]{{{LONG_ID_DIGITS - 1},{self.digits - 1}}}"
        else:
            whole = f"(?:0|[1-9]{rest}){'?' if self.mark else ''}"
        return whole + (f"{literal(self.mark)}[0-9]{{1,{self.scale}}}" if self.mark else "")

    def _exponent_pattern(self) -> str:
        if not self.exponent or self.style == "cut":
            return literal(self.exponent or "")
        tens, units = divmod(self.power, 10)
        smaller = f"[0-{tens - 1}]?[0-9]|" if 0 < tens < 10 else ""
        powers = "[0-9]{1,2}|[12][0-9]{2}" if tens >= 10 else f"{smaller}{tens or ''}[0-{units}]"
        return f"{literal(self.exponent)}0*(?:{powers})"


def number_form(cell: str) -> NumberForm | None:
    if not cell.isascii() and (narrow := narrowed(cell)) != cell:
        form = number_form(narrow)
        is_simple = form and form.style in ("plain", "open") and not form.exponent
        return replace(form, is_full_width=True) if form and is_simple else None
    if cell == _NO_DAY:
        return NumberForm("zero-padded", digits=len(cell), is_no_day=True)
    found = _NUMBER.fullmatch(cell)
    if not found or _has_two_units(found) or not _is_signed_once(found["prefix"], found["suffix"]):
        return None
    if _is_dressed_like_a_code(found) and not _HAS_CENTS(found["body"]):
        return None
    prefix, body, suffix = found["prefix"], found["body"], found["suffix"]
    unit = found["after"] or found["before"]
    if not found["exponent"] and (either := _EITHER_MARK.fullmatch(body)):
        return NumberForm("open", prefix, suffix, unit, mark=either[1], digits=len(body) - 4, scale=3)
    parts = _BODY.fullmatch(body)
    if not parts or not _is_evenly_grouped(parts["whole"], parts["group"]):
        return None
    whole, group, mark = parts["whole"], parts["group"], parts["mark"]
    digits = max(1, len(whole.replace(group, "") if group else whole))
    exponent, power = None, 0
    if found["exponent"]:
        exponent = found["exponent"].rstrip("0123456789")
        power = int(found["exponent"][len(exponent) :])
        if unit or group or suffix or power >= 300:
            return None
    style = _style(cell, whole, exponent, mark)
    exponent = found["exponent"] if style == "cut" else exponent
    return NumberForm(style, prefix, suffix, unit, group, mark, exponent, digits, len(parts["fraction"] or ""), power)


def narrowed(cell: str) -> str:
    return "".join(FULL_WIDTH.get(character, character) for character in cell)


def _style(cell: str, whole: str, exponent: str | None, mark: str | None) -> Style:
    if len(whole) > 1 and whole[0] == "0":
        return "zero-padded"
    if _CUT_BY_EXCEL(cell):
        return "cut"
    if not mark and (exponent == "E" or (exponent == "e" and len(whole) > 1)):
        return "code-like"  # 12E3 and 12e3, where a program would write 1.2e4
    if cell == f"+{whole}" and len(whole) >= 8:
        return "code-like"  # a telephone number
    if cell == whole and whole.isdigit():
        if len(whole) >= LONG_ID_DIGITS:
            return "long"
        if re.fullmatch(COMPACT_DATE, whole):
            return "date-like"
    return "plain"


def _has_two_units(found: re.Match[str]) -> bool:
    """$4.00 USD has one, since the code only says which dollar it is."""
    before, after = found["before"], found["after"]
    return bool(before and after) and after not in CODES_AFTER_A_SIGN.get(before, ())


def _is_dressed_like_a_code(found: re.Match[str]) -> bool:
    """USD100, RM 101, '+4420794600 and 18+ are no amounts, though they would be with cents."""
    prefix, unit = found["prefix"], found["before"]
    is_glued_code = unit in _CODES.split() and prefix.endswith(unit)
    return is_glued_code or unit in _RARER_CODES.split() or prefix.startswith(f"{GUARD}+") or "+" in found["suffix"]


def _is_signed_once(prefix: str, suffix: str) -> bool:
    if not prefix and not suffix:
        return True
    signs = sum(c in f"{MINUS}+(" for c in prefix) + sum(c in f"{MINUS}+" for c in suffix)
    return signs <= 1 and prefix.count("(") == suffix.count(")") and ")" not in prefix and "(" not in suffix


def _is_evenly_grouped(whole: str, group: str | None) -> bool:
    if not group:
        return True
    first, *middle, _ = whole.split(group)
    sizes = set(map(len, middle))
    return sizes <= {3} or (group == "," and sizes == {2} and len(first) <= 2)  # Indian: 12,34,567
