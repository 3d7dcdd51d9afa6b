"""What one file cannot show about its key, and two that overlap can."""

from __future__ import annotations

from dataclasses import replace

from dropload.conclusions import MOST, NEARLY_ALL, Policy
from dropload.timeline.evidence import Evidence
from dropload.timeline.roles import is_a_counter, is_unique
from dropload.timeline.rows import is_among

_FEWEST_ROWS = 3  # that recur, for it to be no chance


def without_renumbering(evidence: Evidence) -> Policy:
    """A row number, or an id that each export makes anew, looks like a key. It is a stamp."""
    policy = evidence.comparer.policy
    if evidence.has_own_dates and evidence.on_shared_days.old.is_empty():
        return policy
    counters = [name for name in evidence.sample.columns if is_a_counter(evidence.sample[name])]
    is_dated_with_one_key = evidence.has_own_dates and len(evidence.key or ()) == 1
    for name in dict.fromkeys([*counters, *((evidence.key or ()) if is_dated_with_one_key else ())]):
        key = None if name in (policy.key or ()) else policy.key
        stamped = replace(policy, stamps=tuple(sorted({*policy.stamps, name})), key=key)
        if _is_renumbered(evidence.under(stamped), name, is_counter=name in counters):
            return stamped
    return policy


def key_of_restated_rows(shared: Evidence) -> tuple[str, ...] | None:
    """Where figures change and the rest of each row recurs on its day, the rest is the key.

    `shared` is against the stored rows of the days that the delivery has.
    """
    labels, comparer = shared.roles.labels, shared.comparer
    if shared.key is not None or shared.old.height < _FEWEST_ROWS or shared.equal.height > MOST * shared.old.height:
        return None
    identity = comparer.identity([shared.load], labels).alias("identity")
    recurs = is_among(shared.old, shared.new, identity).sum() > NEARLY_ALL * shared.old.height
    return labels if recurs and is_unique(shared.new.select(identity), ["identity"]) else None


def restating_column(shared: Evidence) -> str | None:
    """A figure that each export works out anew, such as an amount at the day's rate, while the others stay."""
    figures = shared.roles.figures
    if shared.key is not None or len(figures) < 2 or shared.equal.height > MOST * shared.old.height:
        return None
    for name in figures:
        rest = shared.without([name])
        if rest.telling.height >= max(_FEWEST_ROWS, NEARLY_ALL * shared.old.height) and not rest.has_many_twins:
            return name
    return None


def _is_renumbered(rest: Evidence, column: str, is_counter: bool) -> bool:
    """`rest` leaves the column out. Undated rows that are alike but for a real id are new facts, as invoices are."""
    rest = rest.on_shared_days if rest.has_own_dates else rest.neighbour
    if rest.old.is_empty() or len(rest.sample.columns) < 2 or rest.has_many_twins:
        return False
    pairs, value = rest.telling, rest.comparer.rows.hashes([column])
    if pairs.height < _FEWEST_ROWS or pairs.height <= MOST * min(rest.old.height, rest.new.height):
        return False
    mine, theirs = rest.new[pairs["new"]].select(value).to_series(), rest.old[pairs["old"]].select(value).to_series()
    moved = int((mine != theirs).sum())
    return moved >= _FEWEST_ROWS if is_counter else moved > MOST * pairs.height and rest.shared_days > 1
