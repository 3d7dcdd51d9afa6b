"""Every feed, and the files that someone should look at."""

from __future__ import annotations

import logging
import shlex
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from dropload.feeds import Feeds
from dropload.ledger import Ledger, now
from dropload.loads import Load
from dropload.operations.asking import OpenQuestion, open_questions, question_of
from dropload.operations.mending import Misread, misread
from dropload.operations.pinning import toml_key
from dropload.outcomes import log_event

_MOST_NOTABLE = 50


@dataclass(frozen=True)
class FeedState:
    feed: str
    table: str
    files: int
    rows: int
    held: int
    last_delivery: datetime | None
    late: bool


@dataclass(frozen=True)
class Overview:
    feeds: list[FeedState]
    unsettled: list[Load]  # held, then failed
    notable: list[Load]  # loaded with rejects or drift, the latest first
    misread: list[Misread]  # and not mended

    @property
    def needs_a_person(self) -> bool:
        return bool(self.unsettled or self.misread) or any(feed.late for feed in self.feeds)

    @property
    def questions(self) -> list[OpenQuestion]:
        return open_questions(self.unsettled)

    def to_dict(self) -> dict[str, Any]:
        feeds = [
            vars(feed) | {"last_delivery": feed.last_delivery and f"{feed.last_delivery:%FT%TZ}"} for feed in self.feeds
        ]
        return {
            "needs_a_person": self.needs_a_person,
            "feeds": feeds,
            "files": [_file(load) for load in self.unsettled + self.notable],
            "questions": [
                {"feed": asked.feed, "cause": asked.question.cause, "load_ids": [load.id for load in asked.waiting]}
                for asked in self.questions
            ],
            "misread": [
                _file(wrong.load) | {"message": wrong.message, "next_step": step_to_mend(wrong)}
                for wrong in self.misread
            ],
        }


def overview(ledger: Ledger, feeds: Feeds) -> Overview:
    unsettled = sorted(ledger.unsettled(), key=lambda load: load.status != "held")
    totals = {total.feed: total for total in ledger.totals()}
    states = []
    for name in sorted({*totals, *feeds.feeds}):
        settings, total = feeds.settings(name), totals.get(name)
        last = total.last_delivery if total else None
        late = settings.expect_every is not None and (last is None or now() - last > settings.expect_every)
        held = sum(load.feed == name for load in unsettled)
        table, files, rows = (total.table, total.files, total.rows) if total else (feeds.table_of(name), 0, 0)
        states.append(FeedState(name, table, files, rows, held, last, late))
    return Overview(
        sorted(states, key=lambda state: not (state.held or state.late)),
        unsettled,
        ledger.notable(_MOST_NOTABLE),
        misread(ledger),
    )


def log_late_feeds(ledger: Ledger, feeds: Feeds) -> None:
    if any(settings.expect_every for settings in feeds.feeds.values()):
        for state in (state for state in overview(ledger, feeds).feeds if state.late):
            last = state.last_delivery and f"{state.last_delivery:%FT%TZ}"
            log_event("late", logging.WARNING, feed=state.feed, table=state.table, last_delivery=last)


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
