"""Pieces of regular expressions that Python and polars read alike."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import cache

SPACE = " \t\r\n\f\v\xa0\u3000\ufeff"  # what is trimmed from a cell
GAPS = " \xa0\u202f\u2009"  # the spaces that stand inside numbers and dates


def literal(text: str) -> str:
    return "".join(c if c.isalnum() or not c.isascii() else f"\\x{ord(c):02x}" for c in text)


def any_of(patterns: Iterable[str]) -> str:
    return f"(?:{'|'.join(patterns)})"


@cache
def one_of_digits(numbers: tuple[str, ...]) -> str:
    """A short pattern for these numbers of one length: 10, 11, 20 and 21 are `[12][01]`."""
    if "" in numbers:
        return ""
    rests, firsts = defaultdict(list), defaultdict[str, str](str)
    for number in sorted(numbers):
        rests[number[0]].append(number[1:])
    for first, rest in rests.items():
        firsts[one_of_digits(tuple(rest))] += first
    return any_of(f"[{digits.replace('0123456789', '0-9')}]{rest}" for rest, digits in firsts.items())


def whole(patterns: Iterable[str]) -> str:
    """A pattern that takes a cell only if one of these takes all of it."""
    return f"^{any_of(patterns)}$"
