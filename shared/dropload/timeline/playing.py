"""Playing deliveries in the order of their ranks. Loading, a late file, undo and a changed policy all come here."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import polars as pl

from dropload.conclusions import MOST, Policy
from dropload.loads import Load
from dropload.timeline import kinship, voids, words
from dropload.timeline.comparing import Comparer
from dropload.timeline.numbered import are_all_parts
from dropload.timeline.repeats import OWN_LINE
from dropload.timeline.rows import AT_LINE, ENDED_BY, OWNER, PLACES, VERSIONS, is_among, is_at, paired
from dropload.timeline.versions import Doubt, Version, replaced_rows

_FEW_ROWS = 10
REPEATER = "_repeater"  # the load that repeats a row


@dataclass(frozen=True)
class Delivered:
    load: Load
    rows: pl.DataFrame  # their places


@dataclass(frozen=True)
class Step:
    """What one delivery did, or the parts of one."""

    loads: Sequence[Load]
    rows: pl.DataFrame
    compared: pl.DataFrame  # the stored rows that it could have brought again
    repeated: pl.DataFrame  # those that it did, each with the line and the load that repeat it
    written: pl.DataFrame
    changed: pl.DataFrame  # those written that took a stored row's place
    ended: pl.DataFrame
    absent: pl.DataFrame  # those ended that nothing took the place of
    is_version: bool = False
    is_complete: bool = False  # it is a whole window or snapshot, so that absence from it counts
    doubt: Doubt | None = None
    chain: int = 0
    parts_missing: int = 0

    @property
    def churn(self) -> float | None:
        return self.absent.height / self.compared.height if self.is_complete and self.compared.height else None


@dataclass
class Timeline:
    """One partition's rows, as the steps so far leave them."""

    comparer: Comparer
    loads: Mapping[int, Load]  # all that own a row or take a step
    live: pl.DataFrame
    chains: dict[int, int]  # by load: the first load that it shares rows with, directly or through others
    voided: pl.Series | None = None  # the keys of documents whose lines these rows are, under their column's name
    ended: list[pl.DataFrame] = field(default_factory=list)
    parts: dict[int, int] = field(default_factory=dict)  # by load: how many its step had

    @property
    def policy(self) -> Policy:
        return self.comparer.policy

    @property
    def versions(self) -> pl.DataFrame:
        return pl.concat([self.live.with_columns(pl.lit(0, pl.Int64).alias(ENDED_BY)), *self.ended]).cast(VERSIONS)

    def play(self, deliveries: Sequence[Delivered]) -> Iterator[Step]:
        for parts in self._in_parts(deliveries):
            yield self._take(self._step([part.load for part in parts], pl.concat(part.rows for part in parts)))

    def _in_parts(self, deliveries: Sequence[Delivered]) -> list[list[Delivered]]:
        groups: list[list[Delivered]] = []
        for delivered in sorted(deliveries, key=lambda delivered: delivered.load.order):
            if groups and self._is_a_further_part(delivered, groups[-1]):
                groups[-1].append(delivered)
            else:
                groups.append([delivered])
        return groups

    def _is_a_further_part(self, delivered: Delivered, parts: Sequence[Delivered]) -> bool:
        load = delivered.load
        is_of_one_archive = load.delivery.id == parts[0].load.delivery.id
        if is_of_one_archive and load.facts.replaces_its_path:
            return True
        if self.policy.mode == "append" or not all(kinship.may_be_parts(load, part.load) for part in parts):
            return False
        if is_of_one_archive and self.policy.mode != "window":
            return True
        identity = self.comparer.identity([load], self.comparer.key_for(load, delivered.rows))
        again = is_among(delivered.rows, pl.concat(part.rows for part in parts), identity).sum()
        return not again if self.policy.mode != "snapshot" else again <= MOST * delivered.rows.height

    def _parts_missing(self, loads: Sequence[Load], rows_lacking: int) -> int:
        """Going by the delivery before it. An archive has them all."""
        first = loads[0]
        if self.policy.mode not in ("window", "snapshot") or first.member or not first.dated:
            return 0
        if total := kinship.parts_named(first):
            return max(0, total - len(loads))
        peers = [load for load in self.loads.values() if load.partition == first.partition]
        earlier = [load for load in peers if load.order < first.order and load.dated != first.dated]
        if not earlier or not any(map(kinship.is_numbered, loads)):
            return 0
        last = max(earlier, key=lambda load: load.order)
        missing = max(0, self.parts.get(last.id, last.facts.parts) - len(loads))
        last_parts = [load for load in earlier if load is last or kinship.may_be_parts(load, last)]
        return 0 if missing and are_all_parts(loads, last_parts, rows_lacking) else missing

    def _step(self, loads: Sequence[Load], rows: pl.DataFrame) -> Step:
        """Its rows repeat stored ones, change them or are new. Then some of the rest are missed."""
        load, version = loads[-1], self._version(loads, rows)
        is_only_a_version = version.is_proved and self.policy.mode == "append"  # other files' rows are their own
        compared = version.rows if is_only_a_version else self._to_compare(loads, rows, version.rows)
        repeated, written, others = self._repeats(loads, rows, compared, version.is_proved)
        is_in_version = is_among(others, version.rows, _place()) & version.is_proved
        changed, is_superseded = self._changes(loads, rows, written, others, is_in_version)
        recurring = pl.concat([repeated[PLACES.names()], others.filter(is_superseded)])

        parts_missing = self._parts_missing(loads, rows_lacking=int((~is_superseded).sum()))
        is_complete = not parts_missing and self._may_remove(loads, rows)
        is_absent = is_in_version & version.may_remove
        if is_complete:
            is_absent |= self._is_missed(loads, rows, others, is_superseded, recurring)
        chains = [self.chains.get(owner, owner) for owner in recurring[OWNER].unique() if owner]
        return Step(
            loads,
            rows,
            compared,
            repeated,
            written,
            changed,
            ended=others.filter(is_superseded | is_absent),
            absent=others.filter(is_absent & ~is_superseded),
            is_version=version.is_proved,
            is_complete=is_complete and not version.is_proved,
            doubt=version.doubt,
            chain=min(chains, default=load.id),
            parts_missing=parts_missing,
        )

    def _version(self, loads: Sequence[Load], rows: pl.DataFrame) -> Version:
        """Each numbered part may be a new version of its namesake. An archive's members are one version."""
        parts = loads[-1:] if loads[-1].member else loads
        versions = [replaced_rows(part, rows, self.live, self.loads, self.comparer) for part in parts]
        proved = [version for version in versions if version.is_proved]
        if len(versions) == 1 or not proved:
            return versions[-1]
        replaced = pl.concat(version.rows for version in proved).unique(maintain_order=True)
        return Version(replaced, is_proved=True, may_remove=all(version.may_remove for version in proved))

    def _repeats(
        self, loads: Sequence[Load], rows: pl.DataFrame, compared: pl.DataFrame, is_version: bool
    ) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
        """The stored rows that it repeats, the rest of its own, and the rest of the stored ones."""
        comparer, load = self.comparer, loads[-1]
        kept = rows.filter(~comparer.is_deletion()) if self.policy.delete_when else rows
        same = paired(kept, compared, comparer.content(loads))
        has_only_repeats = same.height == rows.height and not self._is_alike_by_chance(load, rows, compared)
        if not self._counts_repeats(load, has_only_repeats, is_version):
            same = same.clear()
        repeaters = kept[same["new"]].select(pl.col(AT_LINE).alias(OWN_LINE), pl.col(OWNER).alias(REPEATER))
        repeated = compared[same["old"]].hstack(repeaters)
        return repeated, kept.filter(~is_at(kept, same["new"])), compared.filter(~is_at(compared, same["old"]))

    def _changes(
        self,
        loads: Sequence[Load],
        rows: pl.DataFrame,
        written: pl.DataFrame,
        others: pl.DataFrame,
        is_in_version: pl.Series,
    ) -> tuple[pl.DataFrame, pl.Series]:
        """The written rows that take a stored row's place, and for each of the others whether it gives way."""
        comparer, load, appends = self.comparer, loads[-1], self.policy.mode == "append"
        replaces_any = not self._adds_up(load) and (not appends or load.facts.came_as_a_duplicate)
        may_change = is_in_version | replaces_any
        if not may_change.any():
            return written.clear(), may_change
        key = comparer.key_for(load, rows) if appends else comparer.key
        identity = comparer.identity_for(rows, [*loads, *self._owners(others)], key)
        if key is None:
            pairs = paired(written, others.filter(may_change), identity)
            return written[pairs["new"]], is_at(others, may_change.arg_true().gather(pairs["old"]))
        is_superseded = is_among(others, rows, identity) & may_change
        return written.filter(is_among(written, others.filter(is_superseded), identity)), is_superseded

    def _take(self, step: Step) -> Step:
        ender = pl.lit(step.loads[-1].id, pl.Int64).alias(ENDED_BY)
        staying = self.live.filter(~is_among(self.live, step.ended, _place())) if step.ended.height else self.live
        self.live = pl.concat([staying, step.written], rechunk=True)
        self.ended.append(step.ended.with_columns(ender))
        if self.policy.delete_when:  # kept aside, so that the delivery can be played again
            deletions = step.rows.filter(self.comparer.is_deletion())
            self.ended.append(deletions.with_columns(pl.col(OWNER).alias(ENDED_BY)))
        for load in step.loads:
            self.chains[load.id], self.parts[load.id] = step.chain, len(step.loads)
        return step

    def _to_compare(self, loads: Sequence[Load], rows: pl.DataFrame, of_versions: pl.DataFrame) -> pl.DataFrame:
        live, policy, load = self.live, self.policy, loads[-1]
        if policy.group_columns:
            live = live.filter(is_among(live, rows, self.comparer.rows.hashes(policy.group_columns, as_key=True)))
        if policy.mode == "snapshot":
            return live
        if policy.mode == "upsert":
            is_near = is_among(live, rows, self.comparer.identity(loads, policy.key))
        else:
            unlike = [owner.id for owner in self._owners(live) if not kinship.may_repeat(load, owner, policy)]
            is_near = ~live[OWNER].is_in(unlike if policy.mode == "append" else [])
            if spans := [span for load in loads if (span := kinship.span_of(load, policy))]:
                day = self.comparer.rows.days(policy.date_column or "")
                is_in_span = day.is_between(min(span[0] for span in spans), max(span[1] for span in spans))
                is_near &= live.select(is_in_span.fill_null(True)).to_series()
        return live.filter(is_near | is_among(live, of_versions, _place()))

    def _adds_up(self, load: Load) -> bool:
        """The settings say that its rows load, whatever is there."""
        return load.facts.adds_up and self.policy.mode in ("append", "window")

    def _is_alike_by_chance(self, load: Load, rows: pl.DataFrame, compared: pl.DataFrame) -> bool:
        """A few undated rows, in a feed that has had their keys with other figures, as three doors' visitors."""
        if self.policy.mode != "append" or rows.height >= _FEW_ROWS or kinship.span_of(load, self.policy):
            return False
        key = self.comparer.key_for(load, rows)
        identity = self.comparer.identity([load], key)
        return key is not None and is_among(compared, rows, identity).sum() > rows.height

    def _counts_repeats(self, load: Load, has_only_repeats: bool, is_version: bool) -> bool:
        is_a_duplicate = has_only_repeats or load.facts.came_as_a_duplicate
        return is_version or (not self._adds_up(load) and (self.policy.mode != "append" or is_a_duplicate))

    def _may_remove(self, loads: Sequence[Load], rows: pl.DataFrame) -> bool:
        """A file with rejects or no rows removes nothing by inference."""
        is_sound = rows.height > 0 and not any(load.rows_rejected for load in loads)
        if self.policy.mode == "snapshot":
            return is_sound or self.policy.is_pinned
        return self.policy.mode == "window" and is_sound and not self._adds_up(loads[-1])

    def _is_missed(
        self,
        loads: Sequence[Load],
        rows: pl.DataFrame,
        others: pl.DataFrame,
        is_superseded: pl.Series,
        recurring: pl.DataFrame,
    ) -> pl.Series:
        """For each of the other stored rows, whether the delivery is complete where that row would be."""
        policy = self.policy
        spans = [span for load in loads if (span := kinship.span_of(load, policy))]
        if self.voided is not None:
            return voids.is_void_line(self.comparer.rows, others, rows, recurring, self.voided)
        if policy.mode != "window" or not spans or is_superseded.all():
            return pl.repeat(policy.mode == "snapshot", others.height, eager=True)
        first, last = min(span[0] for span in spans), max(span[1] for span in spans)
        day = self.comparer.rows.days(policy.date_column or "").alias(voids.DAY)
        if policy.key is None and loads[-1].facts.is_accepted:
            stored_days = pl.concat([others, recurring]).select(day).to_series()
            if voids.is_restated(stored_days, rows.select(day).to_series(), recurring.height):
                return ~is_superseded
        chains = {self.chains.get(owner, owner) for owner in recurring[OWNER].unique()}
        sharing = [owner for owner in {*others[OWNER].unique()} if self.chains.get(owner, owner) in chains]
        is_candidate = others[OWNER].is_in(sharing) & ~is_superseded
        stored = pl.concat(
            [
                others.filter(is_candidate).select(day, pl.lit(False).alias(voids.RECURS)),
                recurring.select(day, pl.lit(True).alias(voids.RECURS)),
            ]
        )
        before = [other for other in self.loads.values() if self.chains.get(other.id) in chains]
        shorter = [other for other in before if other.order < loads[0].order and other.facts.rows < rows.height]
        earlier = filter(None, (kinship.span_of(other, policy) for other in shorter))
        may_be_to_date = first.day == 1 or words.say_to_date(loads[-1].label.words)
        is_month_to_date = may_be_to_date and any(start == first and end < last for start, end in earlier)
        own_days = rows.select(day).to_series() if policy.key is None else None
        is_void = voids.is_void(stored, last, is_month_to_date, own_days)
        return is_at(others, is_candidate.arg_true().filter(is_void.head(int(is_candidate.sum()))))

    def _owners(self, places: pl.DataFrame) -> list[Load]:
        return [self.loads[owner] for owner in places[OWNER].unique() if owner in self.loads]


def _place() -> pl.Expr:
    """Tells the live rows apart. Two of them may have one ref, but not one owner and line as well."""
    return pl.struct(PLACES.names()).hash()
