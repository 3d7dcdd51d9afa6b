"""What a feed's deliveries mean, as far as its rows have shown it or its settings say."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

Mode = Literal["append", "window", "snapshot", "upsert"]
MOST, NEARLY_ALL = 0.5, 0.8  # shares of rows


@dataclass(frozen=True)
class Partition:
    """Something that files say about themselves, such as their store. Each is compared only with its own kind."""

    tag: str  # timeline/tags.py has the kinds
    column: str
    common_words: tuple[str, ...] = ()  # of the names, and so no part of the value
    is_proved: bool = False  # one of its values has come again


@dataclass(frozen=True)
class ParentFeed:
    """The feed whose rows this one's are the lines of."""

    feed: str
    column: str  # of the lines, which has their document's key


@dataclass(frozen=True)
class Policy:
    mode: Mode = "append"
    why: str = ""
    is_pinned: bool = False  # the settings give the mode
    key: tuple[str, ...] | None = None  # empty where the rows' own dates tell them apart
    date_column: str | None = None
    stamps: tuple[str, ...] = ()  # columns that change with each export, and are left out of comparisons
    period_columns: tuple[str, ...] = ()  # such as the year and the month from a header
    partitions: tuple[Partition, ...] = ()
    refuted: tuple[str, ...] = ()  # the tags between whose values rows have moved
    group_columns: tuple[str, ...] = ()  # those of partition_by whose values can differ within a file
    delete_when: tuple[str, str] | None = None  # a column and a value
    parent: ParentFeed | None = None  # of a window whose rows have no dates
    imposed: tuple[str, ...] = ()  # the settings that say more than the rows had shown

    @property
    def parted_by(self) -> tuple[str, ...]:
        return (*(partition.column for partition in self.partitions), *self.group_columns)

    def acts_like(self, other: Policy) -> bool:
        """Whether the deliveries so far come out the same under both."""
        return self._in_effect() == other._in_effect()

    def _in_effect(self) -> Policy:
        return replace(
            self,
            why="",
            is_pinned=False,
            key=self.key if self.mode in ("window", "upsert") else None,
            date_column=self.date_column if self.mode == "window" else None,
            stamps=self.stamps if self.mode != "append" else (),
            parent=self.parent if self.mode == "window" else None,
            period_columns=(),
            refuted=(),
            imposed=(),
            partitions=tuple(replace(partition, is_proved=True) for partition in self.partitions),
        )

    def __str__(self) -> str:
        told = [str(self.mode)]
        if self.key and self.mode != "append":
            told.append(f"key {', '.join(self.key)}")
        if self.date_column:
            told.append(f"dated by {self.date_column}")
        if self.parent and self.mode == "window":
            told.append(f"lines of {self.parent.feed} by {self.parent.column}")
        if self.parted_by:
            told.append(f"for each {' and '.join(self.parted_by)}")
        return ", ".join(told)
