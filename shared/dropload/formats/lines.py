"""What delimited and fixed-width sheets share: a text whose blocks polars sees as lines."""

from __future__ import annotations

import re
from dataclasses import replace
from types import MappingProxyType

import polars as pl

from dropload.formats.text import Text
from dropload.recipe import Dialect

_LONE_CR = re.compile(rb"\r(?!\n)")


class TextSheet:
    name = None
    stored_as_numbers = frozenset[int]()
    format_currencies = MappingProxyType[tuple[int, int], str]({})

    def __init__(self, text: Text, dialect: Dialect, evidence: list[str]) -> None:
        self._text = text
        self._dialect = dialect
        self.evidence = evidence

    @property
    def dialect(self) -> Dialect:
        return replace(self._dialect, encoding=self._text.encoding.removesuffix("-sig"))

    def close(self) -> None:
        self._text.close()

    def _sample_lines(self, first_line: int) -> list[str]:
        return self._text.head if first_line == 1 else self._text.lines_from(first_line)


def with_line_feeds(block: bytes) -> bytes:
    """polars does not end a line at a lone CR."""
    return _LONE_CR.sub(b"\n", block)


def lines_of(block: bytes) -> pl.Series:
    data, skip = for_polars(block)
    return pl.read_lines(data).to_series()[skip:]


def for_polars(block: bytes) -> tuple[bytes, int]:
    """The bytes to give polars, and how many lines to skip: it takes a start such as x^ for a zlib header."""
    return (b"\n" + block, 1) if block.startswith(b"x") else (block, 0)
