"""What a feed's table should hold when deliveries come or go. It reads the ledger and the table, and writes nothing."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from dropload.conclusions import Policy
from dropload.errors import Held
from dropload.feeds import Settings
from dropload.loads import Load
from dropload.reconciling.concluding import Concluding
from dropload.reconciling.feed import Arrival, Feed
from dropload.reconciling.replaying import Replay
from dropload.reconciling.untraced import check_is_no_correction, vet_untraced
from dropload.reconciling.vetting import check_can_be_redone, vet
from dropload.timeline import tags
from dropload.timeline.settlement import Settlement
from dropload.timeline.unpinning import unpinned

__all__ = ["Arrival", "Feed", "first_delivery", "with_arrivals", "without"]


def first_delivery(feed: Feed, arrival: Arrival, settings: Settings) -> Settlement:
    """Its rows have gone straight in, since there was nothing to compare them with."""
    feed = _under(feed, settings)
    concluding = Concluding(feed, settings, [arrival])
    load = concluding.arrivals[0].load
    return _settled(feed, concluding.policy, Settlement(feed.name, feed.memory, {load.id: load.all_new()}))


def with_arrivals(feed: Feed, arrivals: Sequence[Arrival], settings: Settings, reread: Sequence[Load]) -> Settlement:
    """`reread` are earlier loads of the same bytes, which these take the place of. Raises `Held`."""
    feed = _under(feed, settings)
    staying = [load for load in reread if load.id in feed.untraced and feed.has_orphans()]  # as their rows do
    gone = [load for load in reread if load not in staying]
    if _was_loaded_untraced(feed, reread):  # then no setting may add its rows to themselves
        settings = settings.model_copy(update={"on_overwrite": None, "duplicates": None})
    concluding = Concluding(feed, settings, arrivals, gone)
    _conclude(feed, concluding)
    replay = Replay(feed, concluding.policy, concluding.arrivals, concluding.around, gone)
    if outranked := replay.outranked():
        return outranked
    check_can_be_redone(replay)
    if concluding.are_plainly_new and not (replay.played or reread):
        return _settled(feed, concluding.policy, replay.as_all_new())
    settlement = replay.settlement(concluding.gathered)
    vet_untraced(replay)
    vet(replay, settings)
    return _settled(feed, concluding.policy, replace(settlement, given_way=gone))


def without(feed: Feed, gone: Sequence[Load]) -> Settlement:
    """As if these had never come. Raises `Held` if rows that it needs are gone."""
    if any(load.id in feed.untraced for load in gone):
        raise Held(f"It was loaded before {feed.table.name} had a _load_id column to tell its rows by.")
    policy = _policy_without(feed, gone)
    loads = feed.all_loads
    if policy.partitions != feed.memory.policy.partitions:
        loads = tags.partitioned(loads, policy.partitions)
    return _settled(feed, policy, Replay(feed, policy, [], loads, gone).settlement())


def _under(feed: Feed, settings: Settings) -> Feed:
    """Without what it remembers of settings that are gone."""
    policy = unpinned(feed.memory.policy, settings, feed.name, lambda: feed.all_loads)
    return replace(feed, memory=feed.memory.model_copy(update={"policy": policy}))


def _was_loaded_untraced(feed: Feed, reread: Sequence[Load]) -> bool:
    """By an earlier reading of the same bytes, whose rows are still there."""
    files = {(load.delivery.address, load.delivery.sha256) for load in reread}
    is_untraced = any((load.delivery.address, load.delivery.sha256) in files for load in feed.untraced.values())
    return is_untraced and feed.has_orphans()


def _conclude(feed: Feed, concluding: Concluding) -> None:
    try:
        concluding.conclude()
    except Held as held:
        if held.setting == "mode":
            check_is_no_correction(feed, [arrival.load for arrival in concluding.arrivals], concluding.policy)
        raise


def _policy_without(feed: Feed, gone: Sequence[Load]) -> Policy:
    """What a delivery has shown goes with it, unless a later one has come under that."""
    policy, first = feed.memory.policy, min(gone, key=lambda load: load.id)
    has_heirs = any(load.delivery.id > first.delivery.id for load in feed.all_loads)
    return policy if has_heirs or policy.is_pinned else first.facts.policy_before or policy


def _settled(feed: Feed, policy: Policy, settlement: Settlement) -> Settlement:
    if not feed.is_tracked:
        loads = {load_id: load.knowing(is_untraced=True) for load_id, load in settlement.loads.items()}
        settlement = replace(settlement, loads=loads)
    return replace(settlement, memory=feed.memory.model_copy(update={"policy": policy}))
