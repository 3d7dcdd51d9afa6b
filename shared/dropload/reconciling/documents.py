"""Undated rows that are the lines of documents in another table of their file, as an order's lines are.

They have no days by which a window could be complete, so they go by their documents.
"""

from __future__ import annotations

from collections.abc import Sequence

import polars as pl

from dropload.conclusions import MOST, NEARLY_ALL, ParentFeed, Policy
from dropload.loads import Load
from dropload.reconciling.feed import Feed, Gathered
from dropload.tables.fetching import Wanted
from dropload.tables.stored import StoredTable
from dropload.timeline.rows import REF

_FEWEST_DOCUMENTS = 5  # for a column to have their keys by more than chance


def find_parent(feed: Feed, policy: Policy, own: Gathered, load: Load) -> ParentFeed | None:
    """A window in the same file, with most of whose keys one of this load's columns is filled."""
    places = own.arrived[load.id].select(REF)
    labels = feed.comparer(own.rows, policy).roles_for(load, places).labels
    for sibling in _siblings(feed, [load]):
        parent = _feed_of(feed, sibling)
        key = _key_of_its_documents(parent)
        for column in (name for name in labels if key and feed.types[name].kind == parent.types[key].kind):
            values = own.rows.values(places, [column])[column].unique()
            has_most_keys = len(values) >= _FEWEST_DOCUMENTS and len(values) > MOST * sibling.facts.rows
            if has_most_keys and len(_in_table(parent, values)) >= NEARLY_ALL * len(values):
                return ParentFeed(sibling.feed, column)
    return None


def voided_documents(feed: Feed, policy: Policy, loads: Sequence[Load]) -> pl.Series | None:
    """The keys that these loads' files have taken out of the parent's table, where they are in no other form."""
    if policy.parent is None or policy.mode != "window":
        return None
    theirs = [sibling for sibling in _siblings(feed, loads) if sibling.feed == policy.parent.feed]
    parent = _feed_of(feed, theirs[-1]) if theirs else None
    if parent is None or not _key_of_its_documents(parent):
        return None
    ended = _keys(parent, Wanted(ended_by={load.id for load in theirs}))
    return ended.filter(~ended.is_in(_in_table(parent, ended).implode())).alias(policy.parent.column)


def _siblings(feed: Feed, loads: Sequence[Load]) -> list[Load]:
    entries = filter(None, (feed.session.ledger.entry_of(load.id) for load in loads))
    return [other for entry in entries for other in entry.loads if other.feed != feed.name and other.takes_part]


def _feed_of(feed: Feed, sibling: Load) -> Feed:
    session = feed.session
    return Feed(session, sibling.feed, StoredTable(session, sibling.table_name), session.ledger.memory(sibling.feed))


def _key_of_its_documents(parent: Feed) -> str:
    """Empty unless it is a window of dated rows, which one column tells apart."""
    policy = parent.memory.policy
    is_dated_window = policy.mode == "window" and policy.date_column is not None and parent.is_tracked
    return policy.key[0] if is_dated_window and policy.key and len(policy.key) == 1 else ""


def _in_table(parent: Feed, keys: pl.Series) -> pl.Series:
    return _keys(parent, Wanted(with_keys=keys.to_frame(_key_of_its_documents(parent))))


def _keys(parent: Feed, wanted: Wanted) -> pl.Series:
    gathered, key = parent.gather([], wanted), _key_of_its_documents(parent)
    return gathered.rows.values(gathered.stored, [key])[key].unique()
