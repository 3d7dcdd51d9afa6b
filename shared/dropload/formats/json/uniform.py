"""The fast way, for objects that all have the first one's keys in its order, and no arrays. Most files are so.

polars' own JSON reader takes numbers through floats. A pattern made from the first object checks the others and
cuts out their values as they are written.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import polars as pl

from dropload.formats.json.flattening import number_cells, string_cells
from dropload.formats.json.values import SURROGATE, Unfit, record_at
from dropload.formats.keyed import Batch, Path, check_depth
from dropload.formats.rows import UNREADABLE
from dropload.spelling.patterns import literal

_GAP = r"[ \t\r\n]*"
# Where no two branches start alike, the regex engine cuts out groups several times as fast.
_STRING = r'"(?:[^"\\\x00-\x1f]|\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4}))*"'
_NUMBER = r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?"
_VALUE = f"({_STRING}|{_NUMBER}|true|false|null)"
_PLAIN_KEY = re.compile(r'[^"\\\x00-\x1f]*')
_MOST_COLUMNS = 200  # a longer pattern is no faster than parsing
_FEWEST_OBJECTS = 500  # that pay for making the pattern


@dataclass(frozen=True)
class Template:
    pattern: str
    paths: list[Path]

    @classmethod
    def at(cls, text: str, start: int) -> Template | None:
        """Of the object that starts there, if it is simple enough."""
        try:
            record, _ = record_at(text, start)
            paths = list(_paths((), record))
        except ValueError:
            return None
        return cls(_pattern(record), paths) if 0 < len(paths) <= _MOST_COLUMNS else None

    def leading_elements(self, text: str) -> pl.Series:
        """The array elements that `text` starts with, each with its comma. Empty if another kind lies among them."""
        elements = pl.Series([text]).str.extract_all(f"{self.pattern}{_GAP},{_GAP}")[0]
        found: pl.Series = elements if text.startswith(elements.str.join("").item()) else elements.clear()
        return found

    def batch(self, texts: pl.Series, first_line: int) -> Batch | None:
        """None unless every text fits."""
        if len(texts) < _FEWEST_OBJECTS or texts.str.contains(f"{SURROGATE.pattern}|{UNREADABLE}").any():
            return None
        whole = f"^{self.pattern}$"
        if not texts.str.contains(whole).all():
            return None
        cells, numbers = {}, set()
        for path, written in zip(self.paths, texts.str.extract_groups(whole).struct.unnest(), strict=True):
            values = written.replace("null", None)
            are_strings = values.str.starts_with('"')
            if are_strings.all():
                cells[path] = string_cells(_unquoted(values))
            elif values.drop_nulls().is_in(["true", "false"]).all():
                cells[path] = values
            elif values.str.contains("^[-0-9]").all():
                cells[path] = number_cells(values)
                numbers.add(path)
            else:
                return None
        lines = pl.int_range(first_line, first_line + len(texts), eager=True)
        return Batch(lines, texts, cells, frozenset(numbers))


def _paths(parent: Path, record: dict[str, Any]) -> Iterator[Path]:
    check_depth(len(parent) + 1)
    for key, value in record.items():
        if type(value) is list or not _PLAIN_KEY.fullmatch(key):
            raise Unfit("it has an array, or a key that needs an escape")
        if type(value) is dict:
            yield from _paths((*parent, key), value)
        else:
            yield (*parent, key)


def _pattern(value: Any) -> str:
    if type(value) is not dict:
        return _VALUE
    members = [f'"{literal(key)}"{_GAP}:{_GAP}{_pattern(inner)}{_GAP}' for key, inner in value.items()]
    return rf"\{{{_GAP}" + f",{_GAP}".join(members) + r"\}"


def _unquoted(strings: pl.Series) -> pl.Series:
    if strings.str.contains("\\", literal=True).any():
        return strings.str.json_decode(pl.String)
    return strings.str.strip_prefix('"').str.strip_suffix('"')
