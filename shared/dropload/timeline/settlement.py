"""All that follows for one feed when deliveries come or go."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from dropload.loads import Load
from dropload.memory import Memory
from dropload.timeline import tags
from dropload.timeline.changes import Changes


@dataclass(frozen=True)
class Settlement:
    feed: str
    memory: Memory
    loads: Mapping[int, Load]  # those that have come or changed
    changes: Changes | None = None  # None where the rows went straight in, or none go in
    notes: Mapping[int, str] = field(default_factory=dict)  # by load, of the rows that it repeats
    relabelled: Sequence[Load] = ()  # they have got another partition, or rows that another load had written

    @property
    def partition_columns(self) -> list[str]:
        partitions = self.memory.policy.partitions
        return [partition.column for partition in partitions if not tags.has_a_column_already(partition)]
