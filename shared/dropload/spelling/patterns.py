"""Pieces of regular expressions that Python and polars read alike."""

from __future__ import annotations

from collections.abc import Iterable

SPACE = " \t\r\n\f\v\xa0\u3000\ufeff"  # what is trimmed from a cell
GAPS = " \xa0\u202f\u2009"  # the spaces that stand inside numbers and dates


def literal(text: str) -> str:
    return "".join(c if c.isalnum() or not c.isascii() else f"\\x{ord(c):02x}" for c in text)


def any_of(patterns: Iterable[str]) -> str:
    return f"(?:{'|'.join(patterns)})"


def whole(patterns: Iterable[str]) -> str:
    """A pattern that takes a cell only if one of these takes all of it."""
    return f"^{any_of(patterns)}$"
