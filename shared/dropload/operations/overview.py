"""Every feed, and the files that someone should look at."""

from __future__ import annotations

import json
import logging
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from dropload.database.ledger import Ledger, now
from dropload.feeds import Feeds
from dropload.outcomes import log_event
from dropload.planning.deliveries import Entry
from dropload.profile import Drift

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
    unsettled: list[Entry]  # held, then failed
    notable: list[Entry]  # loaded with rejects or drift, the latest first

    @property
    def needs_a_person(self) -> bool:
        return bool(self.unsettled) or any(feed.late for feed in self.feeds)

    def to_dict(self) -> dict[str, Any]:
        feeds = [
            vars(feed) | {"last_delivery": feed.last_delivery and f"{feed.last_delivery:%FT%TZ}"} for feed in self.feeds
        ]
        return {
            "needs_a_person": self.needs_a_person,
            "feeds": feeds,
            "files": [_file(entry) for entry in self.unsettled + self.notable],
        }


def overview(ledger: Ledger, feeds: Feeds) -> Overview:
    unsettled = sorted(ledger.unsettled(), key=lambda entry: entry.status != "held")
    totals = {total.feed: total for total in ledger.totals()}
    states = []
    for name in sorted({*totals, *feeds.feeds}):
        settings, total = feeds.settings(name), totals.get(name)
        last = total.last_delivery if total else None
        late = settings.expect_every is not None and (last is None or now() - last > settings.expect_every)
        held = sum(entry.feed == name for entry in unsettled)
        table, files, rows = (total.table, total.files, total.rows) if total else (settings.table or name, 0, 0)
        states.append(FeedState(name, table, files, rows, held, last, late))
    return Overview(
        sorted(states, key=lambda state: not (state.held or state.late)), unsettled, ledger.notable(_MOST_NOTABLE)
    )


def log_late_feeds(ledger: Ledger, feeds: Feeds) -> None:
    if any(settings.expect_every for settings in feeds.feeds.values()):
        for state in (state for state in overview(ledger, feeds).feeds if state.late):
            last = state.last_delivery and f"{state.last_delivery:%FT%TZ}"
            log_event("late", logging.WARNING, feed=state.feed, table=state.table, last_delivery=last)


def drift_of(entry: Entry) -> list[Drift]:
    return [Drift(**change) for change in json.loads(entry.drift or "[]")]


def next_step(entry: Entry) -> str | None:
    again = "`dropload reprocess --only held`" if entry.address.startswith("az://") else "`dropload load` again"
    if entry.status == "failed":
        return f"Mend the cause, then run {again}."
    if entry.status == "held":
        mend = (
            f"Edit [feeds.{toml_key(entry.feed)}] in feeds.toml, then run {again}"
            if entry.setting
            else "Have the file sent again"
        )
        return f"{mend}. `dropload undo {entry.id}` gives up on it."
    return f"See {entry.path}.rejects.jsonl among the profiles." if entry.rows_rejected else None


def toml_key(name: str) -> str:
    return (
        name
        if name.isascii() and name.replace("_", "").replace("-", "").isalnum()
        else json.dumps(name, ensure_ascii=False)
    )


def _file(entry: Entry) -> dict[str, Any]:
    shared = {
        name: getattr(entry, name) for name in ("path", "feed", "status", "rows_loaded", "rows_rejected", "message")
    }
    return {
        "load_id": entry.id,
        **shared,
        "table": entry.table_name,
        "drift": json.loads(entry.drift or "[]"),
        "next_step": next_step(entry),
    }
