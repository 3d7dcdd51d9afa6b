"""From the versions that a table has to those that it should have: what to write, and what that means for each load."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import polars as pl

from dropload.loads import Counts, Load
from dropload.timeline import repeats
from dropload.timeline.playing import REPEATER, Step
from dropload.timeline.rows import ENDED_BY, OWNER, REF, Rows, is_at


@dataclass(frozen=True)
class Changes:
    """Each frame has versions of rows. A stored row that is not among those taken is not touched."""

    rows: Rows
    stored: pl.DataFrame  # all that were fetched
    taken: pl.DataFrame  # out of the table, or from aside
    placed: pl.DataFrame  # what becomes of those: none, one or more versions for each
    added: pl.DataFrame  # from the files that have come
    sharing_lines: Collection[int] = ()  # the loads whose lines do not tell their rows apart

    @classmethod
    def between(cls, stored: pl.DataFrame, wanted: pl.DataFrame, rows: Rows, sharing_lines: Collection[int]) -> Changes:
        if stored.is_empty():
            return cls(rows, stored, stored, stored, wanted, sharing_lines)
        first = stored[REF][0]  # their refs come last, and count up
        kept, added = wanted.filter(pl.col(REF) >= first), wanted.filter(pl.col(REF) < first)
        places = kept[REF] - first
        is_same = (stored[OWNER].gather(places) == kept[OWNER]) & (stored[ENDED_BY].gather(places) == kept[ENDED_BY])
        is_touched = ~is_at(stored, places.filter(is_same)) | is_at(stored, places.filter(~is_same))
        return cls(
            rows, stored, stored.filter(is_touched), kept.filter(is_touched.gather(places)), added, sharing_lines
        )

    @property
    def coming(self) -> pl.DataFrame:
        """Into the table."""
        return pl.concat([self.placed, self.added]).filter(pl.col(ENDED_BY) == 0)

    @property
    def leaving(self) -> pl.DataFrame:
        return self.taken.filter(pl.col(ENDED_BY) == 0)

    @property
    def gains(self) -> Counter[int]:
        """How many more rows each load has in the table."""
        gains = _live(self.placed) + _live(self.added)
        gains.subtract(_live(self.taken))
        return gains

    @property
    def rows_leaving(self) -> int:
        """The table's rows that are in it no longer."""
        return _only_in(self.taken, self.placed)

    @property
    def rows_returning(self) -> int:
        return _only_in(self.placed, self.taken)


def accounts(steps: Sequence[Step], loads: Mapping[int, Load], changes: Changes) -> dict[int, Load]:
    """The loads that have changed, as they now stand."""
    changed = {load.id: _with_its_effect(load, step) for step in steps for load in step.loads}
    ended = pl.concat([changes.placed, changes.added]).filter(pl.col(ENDED_BY) != 0)
    last_enders = dict(ended.group_by(OWNER).agg(pl.col(ENDED_BY).max()).rows())
    gains = changes.gains
    for load_id in {*changed, *(owner for owner, gain in gains.items() if gain and owner in loads)}:
        changed[load_id] = changed.get(load_id, loads[load_id]).with_more_rows(gains[load_id], last_enders.get(load_id))
    return changed


def notes(steps: Sequence[Step], changes: Changes, columns: Sequence[str]) -> dict[int, str]:
    """For each load, its note of the rows that it repeats."""
    noted = {}
    for step in steps:
        for load in step.loads:
            own = step.repeated.filter(pl.col(REPEATER) == load.id)
            noted[load.id] = repeats.noted(own, changes.rows, load.facts.columns or columns, changes.sharing_lines)
    return noted


def _with_its_effect(load: Load, step: Step) -> Load:
    """What a step has removed counts for the last of its parts."""
    is_last = load is step.loads[-1]
    written, changed = (int((frame[OWNER] == load.id).sum()) for frame in (step.written, step.changed))
    counts = Counts(
        new=written - changed,
        changed=changed,
        removed=step.absent.height if is_last else 0,
        unchanged=int((step.repeated[REPEATER] == load.id).sum()),
        parts_missing=step.parts_missing,
    )
    known = load.knowing(
        counts=counts, chain=step.chain, parts=len(step.loads), is_version=step.is_version, churn=step.churn
    )
    if counts.unchanged and not written and not step.is_version:
        known = known.knowing(came_as_a_duplicate=True)
    return replace(known, rows_replaced=step.ended.height if is_last else 0)


def _live(versions: pl.DataFrame) -> Counter[int]:
    return Counter(dict(versions.filter(pl.col(ENDED_BY) == 0)[OWNER].value_counts().rows()))


def _only_in(one: pl.DataFrame, other: pl.DataFrame) -> int:
    is_live = pl.col(ENDED_BY) == 0
    return one.filter(is_live).join(other.filter(is_live), on=REF, how="anti").height
