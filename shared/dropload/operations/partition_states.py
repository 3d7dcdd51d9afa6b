"""Each feed's partitions, with their last files and whether they have stopped."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from dropload.conclusions import Policy
from dropload.ledger.columns import partition_key
from dropload.ledger.surveying import PartitionArrival, Surveying
from dropload.loads import Load
from dropload.operations.rhythm import rounds_missed
from dropload.timeline import tags

_ARRIVALS = 90  # of each partition, by which its rhythm is judged
_ENDED_AFTER = timedelta(days=30)  # of alerts, as for a store that has closed
_FEWEST_ROUNDS_TO_END = 3  # so that a monthly file is missed for more than one month


@dataclass(frozen=True)
class PartitionState:
    last: Load
    missed: int  # of the feed's dates; 0 unless it has stopped
    has_ended: bool  # so long ago that it needs nobody

    @property
    def name(self) -> str:
        return ", ".join(f"{column} {value or '(none)'}" for column, value in self.last.facts.partition.items())

    @property
    def last_date(self) -> date:
        return self.last.rank.moment.date()

    @property
    def state(self) -> str:
        if self.has_ended:
            return "ended"
        return "stopped" if self.missed else "arriving"


def partition_states(
    survey: Surveying, policies: Mapping[str, Policy], unsettled: Sequence[Load], now: datetime
) -> dict[str, list[PartitionState]]:
    """By feed."""
    arrivals, lasts = defaultdict[str, list[PartitionArrival]](list), defaultdict[str, list[Load]](list)
    if not any(policy.partitions for policy in policies.values()):
        return {}
    for arrived in survey.arrivals(_ARRIVALS):
        arrivals[arrived.feed].append(arrived)
    for load in survey.last_of_partitions():
        lasts[load.feed].append(load)
    return {
        feed: _of_feed(lasts[feed], arrivals[feed], _waiting(feed, policy, lasts[feed], unsettled), now)
        for feed, policy in policies.items()
        if policy.partitions and arrivals[feed]
    }


def _waiting(feed: str, policy: Policy, lasts: Sequence[Load], unsettled: Sequence[Load]) -> list[Load]:
    """A file that is held has arrived too. Its partition is known as far as it was read."""
    own = [load for load in unsettled if feed in (load.feed, load.delivery.feed)]
    return tags.partitioned([*own, *lasts], policy.partitions)[: len(own)] if own else []


def _of_feed(
    lasts: Sequence[Load], arrivals: Sequence[PartitionArrival], waiting: Sequence[Load], now: datetime
) -> list[PartitionState]:
    dates = defaultdict[str | None, set[date]](set)
    for arrived in arrivals:
        dates[arrived.partition_key].add(arrived.ranked.date())
    rounds = sorted(set[date]().union(*dates.values()))
    for load in waiting:
        dates[partition_key(load)].add(load.rank.moment.date())
    last_landing = max(arrived.recorded for arrived in arrivals if arrived.ranked.date() == rounds[-1])
    states = []
    for last in sorted(lasts, key=lambda load: load.partition):
        missed = rounds_missed(dates[partition_key(last)], rounds, now - last_landing)
        is_long_ago = rounds[-1] - last.rank.moment.date() > _ENDED_AFTER
        states.append(PartitionState(last, missed, has_ended=is_long_ago and missed > _FEWEST_ROUNDS_TO_END))
    return states
