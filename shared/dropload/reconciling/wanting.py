"""Which stored rows a comparison needs. Their number follows the deliveries' size, and not the table's."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime

import polars as pl

from dropload.conclusions import Policy
from dropload.loads import Load
from dropload.reconciling.feed import Feed, Gathered
from dropload.tables.fetching import Days, Wanted, fetch, has_rows_like
from dropload.timeline import kinship
from dropload.timeline.roles import is_unique
from dropload.timeline.rows import NO_LOAD, OWNER, REF

_ROWS_FETCHED_WHOLE = 3000  # of the nearest deliveries; of others, only those with the same keys
_DELIVERIES_SEARCHED = 20
_LARGE = 20_000  # rows, from where on a sample of keys is looked up first
_MOST_PROBE_COLUMNS = 3
_ROWS_SEARCHED_FOR, _COLUMNS_SEARCHED = 5, 16
_MOST_ORPHANS = 50_000  # rows with no known load that are fetched whole


def wanted_for_playing(
    feed: Feed, policy: Policy, own: Gathered, played: Sequence[Load], others: Sequence[Load], voided: pl.Series | None
) -> Wanted:
    """The rows of the loads that are played, and those that they may repeat or replace, as of `voided` documents."""
    return _with_orphans(_for_playing(feed, policy, own, played, others, voided), feed, policy, own, played)


def _for_playing(
    feed: Feed, policy: Policy, own: Gathered, played: Sequence[Load], others: Sequence[Load], voided: pl.Series | None
) -> Wanted:
    stored = {load.id for load in played if load.id not in own.arrived}
    timeline = feed.session.ledger.timeline(feed.name, feed.table.name)
    is_the_whole_table = policy.is_pinned and not policy.partitions
    owners = None if is_the_whole_table else timeline.ids_in(played if policy.acts_like(feed.memory.policy) else None)
    if policy.mode == "upsert" and not stored:
        keys = own.rows.values(pl.concat(own.arrived.values()).select(REF), policy.key or ()).drop(REF).unique()
        return Wanted(of_loads=_overwritten(played, others), with_keys=keys, with_keys_of=owners)
    if policy.mode in ("snapshot", "upsert"):
        return Wanted(everything=owners is None, of_owners=owners, ended_by=stored)
    wanted = Wanted(of_loads=stored | _overwritten(played, others), ended_by=stored)
    for load in played:
        _add_rivals(wanted, load, [other for other in others if other.partition == load.partition], policy)
    undated = [other for other in others if any(_may_repeat_undated(load, other, policy) for load in played)]
    if stored:
        wanted.of_loads |= {other.id for other in undated}
    elif policy.mode == "window" and not policy.date_column:  # it may reach back over any number of deliveries
        wanted.with_keys, wanted.with_keys_of = _keys_of_a_window(feed, policy, own, played[-1], voided), owners
    else:
        _add_nearest(wanted, feed, policy, own, played, undated)
    return wanted


def wanted_for_evidence(
    feed: Feed, policy: Policy, own: Gathered, loads: Sequence[Load], others: Sequence[Load]
) -> Wanted:
    """Those of the same days and periods, and of the nearest deliveries."""
    wanted = Wanted(of_loads=_overwritten(loads, others))
    for load in loads:
        _add_rivals(wanted, load, others, policy)
    _add_nearest(wanted, feed, policy, own, loads, others)
    return _with_orphans(wanted, feed, policy, own, loads)


def is_apart(feed: Feed, policy: Policy, own: Gathered, loads: Sequence[Load], others: Sequence[Load]) -> bool:
    """Whether a large delivery has no day, no period and none of a sample of keys in common with the others."""
    (load, *more), places = loads, own.arrived[loads[0].id]
    if more or (others and places.height <= _LARGE):
        return False
    exact = Wanted(of_loads=_overwritten(loads, others))
    _add_rivals(exact, load, others, policy)
    if exact.of_loads or exact.on_days_of:
        return False
    spread = places.gather_every(places.height // _LARGE + 1)
    nearest = {other.id for other in _nearest(load, others)}
    nearest |= {NO_LOAD} if nearest & feed.untraced.keys() else set()
    probe = Wanted(with_keys=_probe(feed, policy, own, load, spread) if nearest else None, with_keys_of=nearest)
    return not has_rows_like(feed.session, feed.table, feed.types, probe)


def distant_original(feed: Feed, policy: Policy, own: Gathered, load: Load, near: Sequence[Load]) -> int | None:
    """An older load that has all of a file's first rows. With no date to lead to it, the table is searched."""
    has_no_dates = kinship.span_of(load, policy) is None and load.dated is None
    has_no_lead = has_no_dates or kinship.has_scattered_dates(load, policy)
    if len(near) < _DELIVERIES_SEARCHED or not feed.is_tracked or not has_no_lead:
        return None
    comparer, places = feed.comparer(own.rows, policy), own.arrived[load.id]
    usable = list(filter(feed.table.compares, comparer.columns_of(load)))
    first_rows = own.rows.sample(places.head(_ROWS_SEARCHED_FOR), usable[:_COLUMNS_SEARCHED]).unique()
    if first_rows.height < _ROWS_SEARCHED_FOR and not (places.height and comparer.key_for(load, places)):
        return None  # with no key, so few are alike by chance in a long history
    peers = feed.session.ledger.timeline(feed.name, feed.table.name).ids_in([load])
    found = fetch(feed.session, feed.table, feed.types, Wanted(with_keys=first_rows, with_keys_of=peers), 0)
    owners = found.versions[OWNER].value_counts().filter(pl.col("count") >= first_rows.height)[OWNER]
    return int(owners.sort()[-1]) if len(owners) else None


def covers(had: Wanted, needed: Wanted) -> bool:
    """Whether the rows that were fetched will do."""
    if needed.everything or needed.of_owners is not None or needed.ended_by or not needed.of_loads <= had.of_loads:
        return False
    has_the_days = needed.on_days == had.on_days and needed.on_days_of <= had.on_days_of | had.of_loads
    by_keys = needed.with_keys_of if needed.with_keys is not None else set()
    has_the_keys = isinstance(by_keys, set) and by_keys <= had.of_loads
    return has_the_keys and (has_the_days or not needed.on_days_of)


def _with_orphans(wanted: Wanted, feed: Feed, policy: Policy, own: Gathered, loads: Sequence[Load]) -> Wanted:
    """The rows of an untraced load are somewhere among those with no load: on the same days, or with the same keys."""
    untraced = feed.untraced.keys()
    if not untraced:
        return wanted
    is_wanted_whole = bool(wanted.of_loads & untraced)
    wanted.of_loads -= untraced
    if wanted.of_owners is not None:
        wanted.of_loads.add(NO_LOAD)
    if wanted.with_keys is not None and wanted.with_keys_of is not None:
        if not isinstance(wanted.with_keys_of, set):
            partitions = {load.partition for load in loads}
            wanted.with_keys_of = {other.id for other in feed.all_loads if other.partition in partitions}
        if wanted.with_keys_of & untraced:
            wanted.with_keys_of.add(NO_LOAD)
    if wanted.on_days and (is_wanted_whole or wanted.on_days_of & untraced):
        wanted.on_days_of.add(NO_LOAD)
    elif is_wanted_whole and policy.mode != "upsert":
        if wanted.ended_by or not feed.has_orphans(more_than=_MOST_ORPHANS):
            wanted.of_loads.add(NO_LOAD)
        else:
            wanted.with_keys = _probe(feed, policy, own, loads[-1], pl.concat(own.arrived.values()))
            wanted.with_keys_of = {NO_LOAD, *(wanted.with_keys_of if isinstance(wanted.with_keys_of, set) else ())}
    return wanted


def _overwritten(loads: Sequence[Load], others: Sequence[Load]) -> set[int]:
    addresses = {load.delivery.address for load in loads if load.facts.replaces_its_path}
    return {other.id for other in others if other.delivery.address in addresses and other.rows_live}


def _add_rivals(wanted: Wanted, load: Load, others: Sequence[Load], policy: Policy) -> None:
    span = kinship.span_of(load, policy)
    nearest = {other.id for other in _nearest(load, others)}
    for other in others:
        is_alike = other.digest == load.digest or other.id == load.facts.original
        is_its_twin = is_alike and kinship.may_repeat(load, other, policy)
        if is_its_twin or kinship.is_same_period(load, other, policy) or kinship.is_same_period(other, load, policy):
            wanted.of_loads.add(other.id)
        elif other.id not in nearest and all(kinship.has_scattered_dates(one, policy) for one in (load, other)):
            continue
        elif span and (kinship.share_days(load, other, policy) or _has_only_pending_rows(other, policy)):
            wanted.on_days_of.add(other.id)
    if span and policy.date_column:
        days = wanted.on_days or Days(policy.date_column, *span)
        wanted.on_days = Days(policy.date_column, min(days.first, span[0]), max(days.last, span[1]))


def _has_only_pending_rows(load: Load, policy: Policy) -> bool:
    return policy.mode == "window" and kinship.span_of(load, policy) is None


def _may_repeat_undated(load: Load, other: Load, policy: Policy) -> bool:
    is_dated = kinship.span_of(load, policy) is not None and kinship.span_of(other, policy) is not None
    return not is_dated and kinship.bear_on_each_other(load, other, policy)


def _add_nearest(
    wanted: Wanted, feed: Feed, policy: Policy, own: Gathered, loads: Sequence[Load], others: Sequence[Load]
) -> None:
    arrived = [load for load in loads if load.id in own.arrived]
    if not arrived:
        return
    load, rows = arrived[-1], sum(own.arrived[load.id].height for load in arrived)
    room, by_keys = max(_ROWS_FETCHED_WHOLE, 2 * rows), set()
    for other in _nearest(load, others):
        room -= other.rows_live
        if room >= 0:
            wanted.of_loads.add(other.id)
        elif other.id not in wanted.of_loads:
            by_keys.add(other.id)
    if by_keys:
        places = pl.concat(own.arrived[load.id] for load in arrived)
        wanted.with_keys, wanted.with_keys_of = _probe(feed, policy, own, load, places), by_keys


def _nearest(load: Load, others: Sequence[Load]) -> list[Load]:
    def distance(other: Load) -> tuple[object, ...]:
        moment: datetime = other.rank.moment
        return abs(moment - load.rank.moment), abs(other.id - load.id)

    return sorted((other for other in others if other.rows_live), key=distance)[:_DELIVERIES_SEARCHED]


def _keys_of_a_window(
    feed: Feed, policy: Policy, own: Gathered, load: Load, voided: pl.Series | None
) -> pl.DataFrame | None:
    places = pl.concat(own.arrived.values())
    if voided is None:
        return _probe(feed, policy, own, load, places)
    documents = own.rows.values(places.select(REF), [voided.name]).drop(REF)
    return pl.concat([documents, voided.to_frame()]).unique()


def _probe(feed: Feed, policy: Policy, own: Gathered, load: Load, places: pl.DataFrame) -> pl.DataFrame | None:
    """Their keys, or else their values in the columns that vary most."""
    comparer = feed.comparer(own.rows, policy)
    usable = list(filter(feed.table.compares, comparer.columns_of(load)))
    sample, key = own.rows.sample(places, usable), comparer.key_for(load, places)
    if not key or not set(key) <= set(usable) or not is_unique(sample, key):
        filled = [name for name in usable if not sample[name].has_nulls()] or usable
        key = tuple(sorted(filled, key=lambda name: -sample[name].n_unique())[:_MOST_PROBE_COLUMNS])
    return own.rows.values(places.select(REF), key).drop(REF).unique() if key else None
