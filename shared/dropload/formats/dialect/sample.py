"""The lines that a dialect is judged on, and the kinds of delimiter."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from dropload.feeds import Settings
from dropload.formats.fixed import cut_lines
from dropload.formats.rows import Row
from dropload.formats.splitter import splitter_for
from dropload.recipe import Dialect

USUAL = (",", ";", "\t", "|")
IN_VALUES = frozenset(" .-_/:@+&=#*'\\?()[]{}<>’–")  # as likely inside a value as between two
JUDGED_ROWS = 200


@dataclass(frozen=True)
class Sample:
    lines: Sequence[str]  # each with its line end
    settings: Settings = field(default_factory=Settings)
    known: Sequence[Dialect] = ()  # those that the feed has had

    @cached_property
    def top(self) -> Sequence[str]:
        return self.lines[:JUDGED_ROWS]

    @cached_property
    def filled(self) -> list[str]:
        """The top lines that are not blank, without their line ends."""
        return [line.rstrip("\r\n") for line in self.top if not line.isspace()]

    def rows(self, dialect: Dialect) -> list[Row]:
        if dialect.widths:
            return cut_lines(self.top, 1, dialect)
        return splitter_for(dialect).rows(self.lines, 1, JUDGED_ROWS)
