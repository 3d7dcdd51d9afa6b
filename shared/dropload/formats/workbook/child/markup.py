"""What calamine does not show: number formats, formulas with no result, merges in ODS."""

from __future__ import annotations

import zipfile
from bisect import bisect
from collections import defaultdict
from dataclasses import dataclass, field
from xml.etree import ElementTree

from number_formats import PLAIN, NumberFormat  # type: ignore[import-not-found]

Cell = tuple[int, int]


@dataclass
class Markup:
    """Rows and columns count from 0."""

    formats: dict[int, list[tuple[int, NumberFormat]]] = field(default_factory=dict)  # by column: from which row on
    masked: set[int] = field(default_factory=set)  # the columns with leading zeros
    currencies: dict[int, set[str]] = field(default_factory=lambda: defaultdict(set))  # by column
    unreadable: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    merged: list[tuple[Cell, Cell]] = field(default_factory=list)

    def note(self, row: int, column: int, number_format: NumberFormat) -> None:
        """For each cell with a number, from the top down. Only changes are kept."""
        runs = self.formats.get(column)
        if number_format == (runs[-1][1] if runs else PLAIN):
            return
        self.formats.setdefault(column, []).append((row, number_format))
        if number_format.mask:
            self.masked.add(column)
        if number_format.currency:
            self.currencies[column].add(number_format.currency)

    def format_at(self, row: int, column: int) -> NumberFormat:
        runs = self.formats[column]
        after = bisect(runs, row, key=lambda run: run[0])
        return runs[after - 1][1] if after else PLAIN


def linked_parts(archive: zipfile.ZipFile, relations: str) -> dict[str | None, str]:
    targets = {link.get("Id"): link.get("Target", "") for link in ElementTree.fromstring(archive.read(relations))}
    return {key: target[1:] if target.startswith("/") else f"xl/{target}" for key, target in targets.items()}
