"""Whether a delivery is a new version of an earlier one."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from dropload.conclusions import MOST
from dropload.loads import Load
from dropload.timeline import kinship
from dropload.timeline.comparing import Comparer, Key
from dropload.timeline.rows import OWNER, is_among, paired


@dataclass(frozen=True)
class Doubt:
    """It may replace the earlier one, or add to it."""

    earlier: Load
    reason: str


@dataclass(frozen=True)
class Version:
    rows: pl.DataFrame  # of the deliveries of its period
    is_proved: bool = False
    may_remove: bool = False  # those that it lacks
    doubt: Doubt | None = None


def replaced_rows(
    load: Load, rows: pl.DataFrame, live: pl.DataFrame, loads: Mapping[int, Load], comparer: Comparer
) -> Version:
    policy = comparer.policy
    earlier = [other for other in loads.values() if other.order < load.order and other.partition == load.partition]
    if load.facts.replaces_its_path and (overwritten := [other for other in earlier if _overwrites(load, other)]):
        return Version(_rows_of(overwritten, live, rows, comparer), True, True)
    if policy.mode in ("snapshot", "upsert") or load.facts.adds_up:
        return Version(live.clear())
    if policy.mode == "window" and not (policy.date_column or load.dated or load.periods):
        return Version(live.clear())  # its rows roll on under one name
    kin = [other for other in earlier if kinship.is_same_period(load, other, policy)]
    theirs = _rows_of(kin, live, rows, comparer)
    if theirs.is_empty():
        return Version(theirs)
    key = comparer.key_for(load, rows)
    if not load.periods:
        kin = _sharing_rows(load, kin, theirs.filter(is_among(theirs, rows, comparer.identity([load, *kin], key))))
        theirs = _rows_of(kin, theirs, rows, comparer)
    last = max(kin, key=lambda other: other.order)
    was_there = any(other.digest == load.digest and kinship.is_same_file(load, other) for other in kin)
    goes_back = was_there and last.facts.is_version and rows.height > 0
    is_settled = goes_back or load.has_to_replace or load.facts.is_accepted or last.facts.is_accepted
    reason = None if is_settled else _reason_to_doubt(load, last, rows, theirs, key, comparer)
    if reason is None and not is_settled and load.member is None and _has_several_members(kin):
        reason = "has one member where it had several"
    if reason is None:
        return Version(theirs, True, is_settled or not load.rows_rejected)
    is_amending = policy.mode == "window" and policy.is_pinned
    return Version(theirs, doubt=Doubt(last, reason) if reason and not is_amending else None)


def _sharing_rows(load: Load, kin: list[Load], recurring: pl.DataFrame) -> list[Load]:
    """A path that has had a new delivery each day has many, of which a correction is about one."""
    owners = set(recurring[OWNER])
    chains = {other.facts.chain for other in kin if other.id in owners}
    sharing = [other for other in kin if other.id in owners or (other.facts.chain and other.facts.chain in chains)]
    return sharing if sharing and not load.has_to_replace else kin


def _has_several_members(kin: list[Load]) -> bool:
    latest = max(other.delivery.id for other in kin)
    return sum(other.delivery.id == latest for other in kin) > 1


def _overwrites(load: Load, other: Load) -> bool:
    """An archive replaces all its members, whatever they are called. Another period in the header is none."""
    is_another_period = bool(load.periods and other.periods) and set(load.periods).isdisjoint(other.periods)
    is_earlier_version = other.delivery.address == load.delivery.address and other.delivery.id != load.delivery.id
    return is_earlier_version and not is_another_period


def _rows_of(kin: list[Load], live: pl.DataFrame, rows: pl.DataFrame, comparer: Comparer) -> pl.DataFrame:
    theirs = live.filter(pl.col(OWNER).is_in([other.id for other in kin]))
    # Only the periods that it carries, of whatever type: a month's actuals take the place of its forecast.
    periods = [name for name in comparer.policy.period_columns if comparer.rows.types[name].kind != "text"]
    if periods and theirs.height and rows.height:
        return theirs.filter(is_among(theirs, rows, comparer.rows.hashes(periods)))
    return theirs


def _reason_to_doubt(
    load: Load, last: Load, rows: pl.DataFrame, theirs: pl.DataFrame, key: Key, comparer: Comparer
) -> str | None:
    """None if it is a version, and empty if it is plainly none."""
    if rows.is_empty():
        return "has no rows" if kinship.is_same_file(load, last) and not load.facts.is_aside else ""
    same = paired(rows, theirs, comparer.identity([load, last], None)).height
    if last.is_of_format_1 and not kinship.is_same_file(load, last):
        return "" if same == rows.height else "release 1.0.0 would have added it"
    if same > MOST * theirs.height:
        hides_changes = key is None and load.rows_rejected and same < min(rows.height, theirs.height)
        return "has rejects, and no key by which to tell a changed row from a missing one" if hides_changes else None
    labels = key if key is not None else comparer.roles_for(load, rows).labels
    again = paired(rows, theirs, comparer.identity([load], labels)).height
    has_a_period = bool(load.dated or load.periods or kinship.span_of(load, comparer.policy))
    if again > MOST * theirs.height:
        is_named_a_version = load.label.version > 1
        is_marked_for_a_period = has_a_period and load.label.version > 0
        if not same and again == rows.height < theirs.height:
            return "has only some of its keys, all with changes"
        if _has_other_labels(load, last, rows, theirs, comparer) and not load.label.version:
            return "has the same keys, with other texts and figures"
        is_proved = key is not None and (has_a_period or load.facts.is_aside)
        is_proved = is_proved or is_named_a_version or is_marked_for_a_period
        return None if is_proved else "has mostly the same keys, with other figures"
    is_overwritten = kinship.is_same_file(load, last)
    if same == rows.height and not is_overwritten:
        return ""  # an extract
    if same or (again and key is not None):
        return f"has only {max(same, again) / theirs.height:.0%} of its rows"
    names_the_period = bool(load.dated or load.periods)
    is_marked = load.rank.version > last.rank.version and (has_a_period or load.label.version > 1)
    span = kinship.span_of(load, comparer.policy)
    has_the_same_days = span is not None and span == kinship.span_of(last, comparer.policy)
    is_for_the_same_rows = is_overwritten and (names_the_period or (has_the_same_days and key is None))
    return "has none of its rows" if is_marked or is_for_the_same_rows else ""


def _has_other_labels(load: Load, last: Load, rows: pl.DataFrame, theirs: pl.DataFrame, comparer: Comparer) -> bool:
    """Another store's receipts may have the same numbers."""
    labels = set(comparer.roles_for(load, rows).labels) & comparer.shared_columns([load, last])
    return paired(rows, theirs, comparer.rows.hashes(labels)).height <= MOST * min(rows.height, theirs.height)
