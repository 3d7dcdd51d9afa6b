"""What became of a file, for callers and for Application Insights."""

from __future__ import annotations

import json
import logging
from dataclasses import dataclass
from typing import Any

from dropload.planning.deliveries import Entry

log = logging.getLogger("dropload")
log.addHandler(logging.NullHandler())
log.setLevel(log.level or logging.INFO)


@dataclass(frozen=True)
class Outcome:
    path: str
    feed: str | None
    table: str | None
    status: str  # loaded, duplicate, held, ignored or failed
    rows_loaded: int = 0
    rows_rejected: int = 0
    message: str = ""
    load_id: int | None = None
    setting: str | None = None  # that settles a held file
    drift: int = 0

    @classmethod
    def of(cls, entry: Entry) -> Outcome:
        status = "ignored" if entry.status == "superseded" else entry.status
        rows, drift = (entry.rows_loaded, entry.rows_rejected), len(json.loads(entry.drift or "[]"))
        return cls(
            entry.path,
            entry.feed,
            entry.table_name,
            status,
            *rows,
            entry.message,
            entry.id or None,
            entry.setting,
            drift,
        )

    @property
    def needs_a_person(self) -> bool:
        return self.status in ("held", "failed")


def log_outcome(outcome: Outcome, seconds: float) -> None:
    """Messages quote cells, so they stay out of the log. A failure's comes from storage or the database."""
    facts = {name: value for name, value in vars(outcome).items() if name != "message"}
    error = {"error": outcome.message} if outcome.status == "failed" else {}
    level = {"held": logging.WARNING, "failed": logging.ERROR}.get(outcome.status, logging.INFO)
    log_event("file", level, **facts, **error, seconds=round(seconds, 3))


def log_event(name: str, level: int, **facts: Any) -> None:
    log.log(level, json.dumps({"event": f"dropload.{name}", **facts}))
