"""Playing the deliveries that have come, and again those that they or the departed ones bear on."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby

import polars as pl

from dropload.conclusions import Policy
from dropload.errors import Held
from dropload.loads import Load
from dropload.parts.part import SHEET
from dropload.questions import GIVE_UP, Question
from dropload.reconciling.documents import voided_documents
from dropload.reconciling.feed import Arrival, Feed, Gathered
from dropload.reconciling.wanting import covers, wanted_for_playing
from dropload.timeline import kinship, repeats
from dropload.timeline.changes import Changes, accounts, notes
from dropload.timeline.playing import Delivered, Step, Timeline
from dropload.timeline.rows import AT_LINE, ENDED_BY, NO_LOAD, OWNER, PLACES, REF, VERSIONS, paired
from dropload.timeline.settlement import Settlement


class Replay:
    def __init__(
        self, feed: Feed, policy: Policy, arrivals: Sequence[Arrival], around: Sequence[Load], gone: Sequence[Load]
    ) -> None:
        """`around` are the loads that the arrivals may bear on: all, if the feed's partitions have changed."""
        self.feed, self.policy, self._arrivals, self.gone = feed, policy, arrivals, gone
        self.arrived = [arrival.load for arrival in arrivals]
        self.steps: list[Step] = []
        before = feed.memory.policy
        wants_single_keys = policy.mode == "upsert" and "replace_by" in set(before.imposed) - set(policy.imposed)
        self.is_redo = wants_single_keys or not policy.acts_like(before)
        self.others = self._staying(around)
        self.played = self._to_play()
        if (self.played or self.is_redo) and policy.partitions == feed.memory.policy.partitions:
            self.others = self._staying(feed.all_loads)
            self.played = self._to_play()

    def outranked(self) -> Settlement | None:
        """A late snapshot changes only history. Where there is none to change, it changes nothing."""
        if self.policy.mode != "snapshot":
            return None
        timeline, last = self.feed.session.ledger.timeline(self.feed.name, self.feed.table.name), self.arrived[-1]
        has_no_history = any(load.id in self.feed.untraced or not load.restorable for load in self._later)
        newer = self._later if has_no_history else timeline.old_duplicates(after=last.rank.moment)
        if not newer or self.feed.is_new:
            return None
        loads = {load.id: load.superseded(f"A newer snapshot is loaded (load {newer[0].id}).") for load in self.arrived}
        return Settlement(self.feed.name, self.feed.memory, loads)

    def as_all_new(self) -> Settlement:
        own = self.feed.only(self._arrivals)
        added = pl.concat(own.arrived.values()).with_columns(pl.lit(0, pl.Int64).alias(ENDED_BY))
        changes = Changes(own.rows, own.stored, own.stored, own.stored, added)
        loads = {load.id: load.all_new() for load in self.arrived}
        return Settlement(self.feed.name, self.feed.memory, self._reparted() | loads, changes, relabelled=self._moved())

    def settlement(self, fetched: Gathered | None = None) -> Settlement:
        feed, again = self.feed, [*self.played, *self.gone]
        self._check_way_back(again)
        own = fetched or feed.only(self._arrivals)
        self._voided = voided_documents(feed, self.policy, [*self.arrived, *self.played])
        wanted = wanted_for_playing(feed, self.policy, own, [*self.arrived, *again], self.others, self._voided)
        self.gathered = fetched if fetched and covers(fetched.wanted, wanted) else feed.gather(self._arrivals, wanted)
        stored, self.comparer = self.gathered.stored, feed.comparer(self.gathered.rows, self.policy)
        loads = feed.with_owners([*self.others, *self.gone, *self.arrived], stored)
        sharing_lines = [load.id for load in loads.values() if self._shares_lines(load)]
        changes = Changes.between(stored, self._versions(loads), self.gathered.rows, sharing_lines)
        changed = accounts(self.steps, loads, changes)
        ended = pl.concat([PLACES.to_frame(), *(step.ended[PLACES.names()] for step in self.steps)])
        if (orphans := ended.filter(pl.col(OWNER) == NO_LOAD)).height:
            self._check_is_not_late(orphans)
            self._check_spares_other_partitions()
        changed |= self._with_orphans_counted(changes.gains[NO_LOAD])
        if not all(load.restorable for load in self.gone):  # what they had replaced stays gone
            changed |= {load.id: replace(changed[load.id], restorable=False) for load in self.arrived}
        heirs = changes.placed.join(stored, on=[REF, OWNER], how="anti")[OWNER].unique()
        return Settlement(
            feed.name,
            feed.memory,
            self._reparted() | {load_id: load for load_id, load in changed.items() if load_id not in self.gone_ids},
            changes,
            notes(self.steps, changes, self.comparer.columns) if feed.is_tracked else {},
            list({load.id: load for load in (*self._moved(), *(loads[heir] for heir in heirs if heir))}.values()),
            {load_id: places[REF][0] for load_id, places in self.gathered.arrived.items() if places.height},
            [
                load.id
                for load in self.arrived
                if any(_is_after(other, load) for other in (*self.others, *self.arrived))
            ],
        )

    @property
    def gone_ids(self) -> set[int]:
        return {load.id for load in self.gone}

    @property
    def _later(self) -> list[Load]:
        return [other for other in self.others if any(_is_after(other, load) for load in self.arrived)]

    def _staying(self, loads: Sequence[Load]) -> list[Load]:
        gone = self.gone_ids
        return [load for load in loads if load.id not in gone]

    def _to_play(self) -> list[Load]:
        if not self.feed.is_tracked:
            return []
        traced = [load for load in self.others if load.id not in self.feed.untraced]
        played = kinship.entangled([*self.arrived, *self.gone], traced, self.policy)
        if not self.is_redo:
            return played
        cut_off = [load.order for load in self.others if not load.restorable]  # what they had replaced is gone
        redone = [load for load in traced if not cut_off or load.order > max(cut_off)]
        return list({load.id: load for load in (*redone, *played)}.values())

    def _versions(self, loads: Mapping[int, Load]) -> pl.DataFrame:
        """Of all the fetched rows and those that have come, once the deliveries are played."""
        stored, again = self.gathered.stored, [*(load.id for load in self.played), *self.gone_ids]
        delivered = [Delivered(load, self.gathered.arrived[load.id]) for load in self.arrived]
        delivered += [self._as_repeating(Delivered(load, self._rows_of(load)), delivered) for load in self.played]
        before = stored.filter(~pl.col(OWNER).is_in(again)).drop(ENDED_BY)
        chains = {load.id: load.facts.chain or load.id for load in loads.values() if load.id not in again}
        loads = {load_id: load for load_id, load in loads.items() if load_id not in self.gone_ids}
        versions = []
        for partition, own in groupby(sorted(delivered, key=_partition), key=_partition):
            is_other = pl.col(OWNER).is_in([load.id for load in loads.values() if load.partition != partition])
            timeline = Timeline(self.comparer, loads, before.filter(~is_other), chains, self._voided)
            self.steps += timeline.play(list(own))
            versions.append(timeline.versions)
            before = before.filter(is_other)
        return pl.concat([*versions, before.with_columns(pl.lit(0).alias(ENDED_BY)).cast(VERSIONS)])

    def _as_repeating(self, later: Delivered, arrived: Sequence[Delivered]) -> Delivered:
        """A file that has caught up on a missed day repeats that day's own file, when that comes after all."""
        if self.policy.mode != "append":
            return later
        for late in arrived:
            may_repeat = late.rows.height and kinship.may_repeat(late.load, later.load, self.policy)
            content = self.comparer.identity([late.load, later.load], None)
            is_contained = may_repeat and paired(late.rows, later.rows, content).height == late.rows.height
            if is_contained and late.rows.height < later.rows.height:
                return replace(later, load=later.load.knowing(came_as_a_duplicate=True))
        return later

    def _rows_of(self, load: Load) -> pl.DataFrame:
        """Those that it wrote, and those that it repeated."""
        stored = self.gathered.stored
        written = stored.filter(pl.col(OWNER) == load.id)[PLACES.names()]
        note = self.feed.session.ledger.repeats(load) if load.facts.counts.unchanged else ""
        if not note:
            return written
        repeated = repeats.found(note, stored, self.gathered.rows, load.facts.columns or self.comparer.columns)
        if repeated[REF].has_nulls() and not (self.gone and self.arrived):  # force mends a table changed by hand
            raise _needs_rows(load)
        owner = pl.lit(load.id, pl.Int64).alias(OWNER)
        repeated = repeated.drop_nulls(REF).select(REF, owner, pl.col(repeats.OWN_LINE).alias(AT_LINE))
        return pl.concat([written, repeated]).sort(AT_LINE, maintain_order=True)

    def _shares_lines(self, load: Load) -> bool:
        return load.facts.shares_lines or (load.is_of_format_1 and self.feed.table.has(SHEET))

    def _reparted(self) -> dict[int, Load]:
        return {load.id: load for load in self._moved()}

    def _moved(self) -> list[Load]:
        """Into another partition."""
        if self.policy.partitions == self.feed.memory.policy.partitions:
            return []
        before = {load.id: load.facts.partition for load in self.feed.all_loads}
        return [load for load in self.others if load.facts.partition != before.get(load.id)]

    def _check_way_back(self, loads: Sequence[Load]) -> None:
        is_only_reread = bool(self.arrived) and not self.played
        for load in loads:
            if not load.restorable and not is_only_reread:
                raise _needs_rows(load)

    def _with_orphans_counted(self, gain: int) -> dict[int, Load]:
        """The table does not say whose rows have gone or come back. The oldest loads' count as gone first."""
        if not gain:
            return {}
        loads = kinship.in_order(self._staying(list(self.feed.untraced.values())))
        shares = Counter[int]()
        for load in loads if gain < 0 else reversed(loads):
            room = load.rows_live if gain < 0 else max(0, load.rows_loaded - load.rows_live)
            shares[load.id] = min(room, abs(gain) - shares.total())
        sign, winner = (-1 if gain < 0 else 1), (self.arrived[-1].id if self.arrived else None)
        return {load.id: load.with_more_rows(sign * shares[load.id], winner) for load in loads if shares[load.id]}

    def _may_own(self, load: Load, orphans: pl.DataFrame) -> bool:
        """It has none of these rows if their dates lie outside its own."""
        rows = self.gathered.rows
        spans = {name: span for name, span in load.facts.spans.items() if name not in self.policy.stamps}
        tests = [
            rows.days(name).is_between(*span).fill_null(True) for name, span in spans.items() if name in rows.types
        ]
        return not tests or orphans.filter(*tests).height > 0

    def _check_is_not_late(self, orphans: pl.DataFrame) -> None:
        if any(load.id in self.feed.untraced and self._may_own(load, orphans) for load in self._later):
            raise Held(
                "A newer file is loaded, and the rows that this one would replace have no _load_id to tell whose they "
                "are. If this file is the one that counts, deliver it again, with no earlier date in its name."
            )

    def _check_spares_other_partitions(self) -> None:
        own = {load.partition for load in (*self.arrived, *self.gone)}
        if any(load.rows_live and load.partition not in own for load in self.feed.untraced.values()):
            columns = " and ".join(partition.column for partition in self.policy.partitions)
            raise Held(
                f"The feed's files differ in their {columns}, and the rows that this one would replace have no "
                "_load_id to tell whose they are. Add that column, delete those rows and rebuild the feed, "
                "or set partition_by = [] if they are all of one kind.",
                "partition_by",
            )


def _partition(delivered: Delivered) -> tuple[str, ...]:
    return delivered.load.partition


def _is_after(other: Load, load: Load) -> bool:
    return other.order > load.order and other.partition == load.partition and not kinship.may_be_parts(other, load)


def _needs_rows(load: Load) -> Held:
    return Held(
        f"That needs rows of the time of load {load.id}, {load.delivery.path!r}, which are no longer kept. "
        f"`dropload rebuild {load.delivery.feed}` reads the files again.",
        question=Question("The file is too late for the history that is kept.", (GIVE_UP,)),
    )
