"""Every feed, and the files that someone should look at."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from dropload.conclusions import Policy
from dropload.database import Session
from dropload.feeds import Feeds
from dropload.ledger import now
from dropload.ledger.surveying import Surveying
from dropload.loads import Load
from dropload.operations.asking import OpenQuestion, open_questions, question_of
from dropload.operations.dropped_tables import DroppedTable, dropped_tables
from dropload.operations.grouping import Group, LeftOut, by_cause, left_out_by_feed
from dropload.operations.mending import Misread, misread
from dropload.operations.partition_states import PartitionState, partition_states
from dropload.operations.pinning import toml_key

_MOST_NOTABLE = 50
_MOST_REMARKED = 100  # of each feed's files
_WHY_IT_APPENDS = "nothing has shown that its files repeat or replace earlier rows"


@dataclass(frozen=True)
class FeedState:
    feed: str
    table: str
    files: int
    rows: int
    held: int  # or failed
    misread: int
    last_delivery: datetime | None
    late: bool
    policy: Policy | None  # None until a file has loaded
    is_asked_its_mode: bool
    partitions: Sequence[PartitionState]
    left_out: Sequence[LeftOut]
    dropped: Sequence[DroppedTable]

    @property
    def key(self) -> Sequence[str]:
        """An appending feed may have a likely key, but nothing goes by it."""
        return (self.policy.key or ()) if self.policy and self.policy.mode != "append" else ()

    @property
    def partition_by(self) -> Sequence[str]:
        if self.policy is None:
            return ()
        return [*(partition.column for partition in self.policy.partitions), *self.policy.group_columns]

    @property
    def why(self) -> str | None:
        if self.policy is None:
            return None
        if self.policy.why or self.policy.mode != "append":
            return self.policy.why or None
        return "that is how a feed starts, and its question is open" if self.is_asked_its_mode else _WHY_IT_APPENDS

    @property
    def stopped(self) -> list[PartitionState]:
        return [partition for partition in self.partitions if partition.state == "stopped"]

    @property
    def worries(self) -> list[str]:
        counts = {"held": self.held, "misread": self.misread, "stopped": len(self.stopped)}
        states = {"needs a rebuild": bool(self.dropped), "late": self.late}
        counted = [f"{count:,} {what}" for what, count in counts.items() if count]
        return counted + [state for state, applies in states.items() if applies]

    def to_dict(self) -> dict[str, Any]:
        return {
            "feed": self.feed,
            "table": self.table,
            "files": self.files,
            "rows": self.rows,
            "held": self.held,
            "last_delivery": self.last_delivery and f"{self.last_delivery:%FT%TZ}",
            "late": self.late,
            "mode": self.policy and self.policy.mode,
            "why": self.why,
            "key": list(self.key),
            "date_column": self.policy and self.policy.date_column,
            "partition_by": list(self.partition_by),
            "partitions": list(map(_partition, self.partitions)),
            "left_out": list(map(vars, self.left_out)),
        }


@dataclass(frozen=True)
class Overview:
    feeds: list[FeedState]  # those with worries first
    unsettled: list[Load]  # held, then failed
    notable: list[Load]  # loaded with rejects or drift, the latest first
    misread: list[Misread]  # and not mended

    @property
    def needs_a_person(self) -> bool:
        return any(feed.worries for feed in self.feeds)

    @property
    def questions(self) -> list[OpenQuestion]:
        return open_questions(self.unsettled)

    @cached_property
    def causes(self) -> list[Group]:
        return by_cause(self.unsettled)

    def to_dict(self) -> dict[str, Any]:
        return {
            "needs_a_person": self.needs_a_person,
            "feeds": [feed.to_dict() for feed in self.feeds],
            "causes": list(map(_cause, self.causes)),
            "files": [_file(load) for load in self.unsettled + self.notable],
            "questions": [
                {"feed": asked.feed, "cause": asked.question.cause, "load_ids": [load.id for load in asked.waiting]}
                for asked in self.questions
            ],
            "misread": [
                _file(wrong.load) | {"message": wrong.message, "next_step": step_to_mend(wrong)}
                for wrong in self.misread
            ],
            "dropped": [table.to_dict() for feed in self.feeds for table in feed.dropped],
        }


def overview(session: Session, feeds: Feeds) -> Overview:
    ledger, survey = session.ledger, Surveying(session.connection, session.ledger.exists)
    unsettled, wrong = sorted(ledger.unsettled(), key=lambda load: load.status != "held"), misread(ledger)
    held, misreadings = Counter(load.feed for load in unsettled), Counter(one.load.feed for one in wrong)
    totals = {total.feed: total for total in ledger.totals()}
    memories = survey.memories()
    policies = {name: memory.policy for name, memory in memories.items() if memory.table}
    dropped = dropped_tables(session, survey, memories)
    partitions = partition_states(survey, policies, unsettled, now())
    left_out = left_out_by_feed(survey.left_out(_MOST_REMARKED))
    asked_their_mode = {load.feed for load in unsettled if load.setting == "mode"}
    states = []
    yet_to_deliver = feeds.feeds.keys() - set(map(feeds.entry_for, totals))
    for name in sorted({*totals, *yet_to_deliver}):
        every, total = feeds.settings(name).expect_every, totals.get(name)
        last = total.last_delivery if total else None
        state = FeedState(
            feed=name,
            table=total.table if total else feeds.table_of(name),
            files=total.files if total else 0,
            rows=total.rows if total else 0,
            held=held[name],
            misread=misreadings[name],
            last_delivery=last,
            late=every is not None and (last is None or now() - last > every),
            policy=policies.get(name),
            is_asked_its_mode=name in asked_their_mode,
            partitions=partitions.get(name, ()),
            left_out=left_out.get(name, ()),
            dropped=[table for table in dropped if table.feed == name],
        )
        states.append(state)
    return Overview(sorted(states, key=lambda one: not one.worries), unsettled, ledger.notable(_MOST_NOTABLE), wrong)


def step_for_all(group: Group) -> str | None:
    """`--load` would take one file's question only, so several files have their feed's name."""
    first = group.first
    if len(group.loads) == 1 or group.question is None:
        return next_step(first)
    settle = f"Run `dropload settle {shlex.quote(first.feed)}`"
    if group.question.is_about_one_file:
        return f"{settle}, which asks about each."
    return f"{settle}, or edit [feeds.{toml_key(first.feed)}] in feeds.toml. One answer settles them all."


def next_step(load: Load) -> str | None:
    delivery = load.delivery
    again = "`dropload reprocess --only held`" if delivery.address.startswith("az://") else "`dropload load` again"
    give_up = f"`dropload undo {load.id}` gives up on it."
    if load.status == "failed":
        return f"Mend the cause, then run {again}."
    if question_of(load):
        return f"Run `dropload settle --load {load.id}`, or edit [feeds.{toml_key(load.feed)}] in feeds.toml. {give_up}"
    if load.status == "held":
        return f"Have the file sent again. {give_up}"
    return f"See {delivery.path}.rejects.jsonl among the profiles." if load.rows_rejected else None


def step_to_mend(wrong: Misread) -> str:
    rebuild = f"`dropload rebuild {shlex.quote(wrong.load.delivery.feed)}`"
    return f"Run {rebuild}. If the file is gone, put it back first, or `dropload undo {wrong.load.id}`."


def _file(load: Load) -> dict[str, Any]:
    return {
        "load_id": load.id,
        "path": load.delivery.path,
        "feed": load.feed,
        "status": load.status,
        "rows_loaded": load.rows_loaded,
        "rows_rejected": load.rows_rejected,
        "message": load.message,
        "table": load.table_name,
        "drift": [vars(change) for change in load.drift],
        "next_step": next_step(load),
    }


def _cause(group: Group) -> dict[str, Any]:
    return {
        "feed": group.first.feed,
        "status": group.first.status,
        "cause": group.cause,
        "setting": group.first.setting,
        "files": len(group.loads),
        "load_ids": [load.id for load in group.loads],
        "next_step": step_for_all(group),
    }


def _partition(partition: PartitionState) -> dict[str, Any]:
    return {
        "values": dict(partition.last.facts.partition),
        "state": partition.state,
        "last_date": str(partition.last_date),
        "last_path": partition.last.delivery.path,
        "missed": partition.missed,
    }
