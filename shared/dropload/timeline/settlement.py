"""All that follows for one feed when deliveries come or go."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import polars as pl

from dropload.loads import Effect, Load
from dropload.memory import Memory
from dropload.timeline import tags
from dropload.timeline.changes import Changes
from dropload.timeline.rows import ENDED_BY, OWNER, REF, paired


@dataclass(frozen=True)
class Settlement:
    feed: str
    memory: Memory
    loads: Mapping[int, Load]  # those that have come or changed
    changes: Changes | None = None  # None where the rows went straight in, or none go in
    notes: Mapping[int, str] = field(default_factory=dict)  # by load, of the rows that it repeats
    relabelled: Sequence[Load] = ()  # they have got another partition, or rows that another load had written
    first_refs: Mapping[int, int] = field(default_factory=dict)  # of the loads that have come
    late: Collection[int] = ()  # the loads that have come after newer ones
    given_way: Sequence[Load] = ()  # to a new reading of their files

    @property
    def partition_columns(self) -> list[str]:
        partitions = self.memory.policy.partitions
        return [partition.column for partition in partitions if not tags.has_a_column_already(partition)]

    @property
    def effect(self) -> Effect:
        """A row that only gets another load is no change."""
        changes, policy = self.changes, self.memory.policy
        if changes is None:
            return Effect(added=sum(load.rows_live for load in self.loads.values()))
        coming, leaving = changes.coming, changes.leaving
        same = paired(coming, leaving, changes.rows.hashes(set(changes.rows.types) - set(policy.stamps))).height
        changed = sum(load.facts.counts.changed for load in self.loads.values())
        changed = min(changed, coming.height - same, leaving.height - same)
        return Effect(coming.height - same - changed, changed, leaving.height - same - changed)

    def outranked(self, load: Load) -> list[int]:
        """The numbers, from 0, of the rows that a load has just brought and that a newer one has replaced."""
        if self.changes is None:
            return []
        own = self.changes.added.filter(pl.col(OWNER) == load.id, ~pl.col(ENDED_BY).is_in([0, load.id]))
        return (own[REF] - self.first_refs.get(load.id, 0)).to_list()
