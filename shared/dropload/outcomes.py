"""What became of a file, for callers and for Application Insights."""

from __future__ import annotations

import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from dropload.causes import cause_for_log, cause_of
from dropload.loads import Entry, Load

log = logging.getLogger("dropload")
log.addHandler(logging.NullHandler())
log.setLevel(log.level or logging.INFO)

_UNPUBLISHED = ("address", "version", "cause", "is_replay", "may_be_mended", "left_out")


@dataclass(frozen=True)
class TableOutcome:
    table: str
    status: str
    rows_loaded: int
    rows_rejected: int
    load_id: int


@dataclass(frozen=True)
class Outcome:
    """The counts are the whole file's. `table` and `load_id` are its main table's, and `tables` has them all."""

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
    tables: tuple[TableOutcome, ...] = ()
    rows_new: int = 0
    rows_changed: int = 0
    rows_removed: int = 0
    rows_unchanged: int = 0

    # For the commands and the log, and no part of `load --json`
    address: str = field(default="", repr=False, compare=False)
    version: str = field(default="", repr=False, compare=False)
    cause: str = field(default="", repr=False, compare=False)  # if it needs a person
    is_replay: bool = field(default=False, repr=False, compare=False)  # the ledger had it, and nothing was done
    may_be_mended: bool = field(default=False, repr=False, compare=False)  # a later file may prove it misread
    left_out: int = field(default=0, repr=False, compare=False)  # how many remarks there are on that

    @classmethod
    def of(cls, entry: Entry) -> Outcome:
        main, loads = entry.main, entry.loads
        tables = [
            TableOutcome(load.table_name, _told([load]), load.rows_loaded, load.rows_rejected, load.id)
            for load in loads
        ]
        return cls(
            path=entry.delivery.path,
            feed=entry.delivery.feed,
            table=main.table_name,
            status=_told(loads),
            rows_loaded=sum(load.rows_loaded for load in loads),
            rows_rejected=sum(load.rows_rejected for load in loads),
            message=entry.message,
            load_id=main.id or None,
            setting=main.setting,
            drift=sum(len(load.drift) for load in loads),
            tables=tuple(tables),
            rows_new=sum(load.facts.counts.new for load in loads),
            rows_changed=sum(load.facts.counts.changed for load in loads),
            rows_removed=sum(load.facts.counts.removed for load in loads),
            rows_unchanged=sum(load.facts.counts.unchanged for load in loads),
            address=entry.delivery.address,
            version=entry.delivery.version,
            cause=cause_of(main) if entry.is_unsettled else "",
            may_be_mended=any(load.facts.assumed for load in loads),
            left_out=sum(len(load.facts.left_out) for load in loads),
        )

    @classmethod
    def of_seen(cls, entry: Entry) -> Outcome:
        """For a version that the ledger has already."""
        if entry.status == "held":
            return replace(cls.of(entry), is_replay=True)
        main, status, message = entry.main, "ignored", entry.message
        if entry.status in ("loaded", "replaced"):
            status, message = "duplicate", f"Loaded already, as load {main.id}."
        elif entry.status == "duplicate":
            status = "duplicate"
        elif entry.status == "undone":
            message = f"Load {main.id} was undone. To load it again, name the file (in a queue message, with force)."
        return cls(
            entry.delivery.path,
            entry.delivery.feed,
            main.table_name,
            status,
            message=message,
            load_id=main.id,
            address=entry.delivery.address,
            version=entry.delivery.version,
            is_replay=True,
            may_be_mended=any(load.facts.assumed for load in entry.loads),
        )

    def to_dict(self) -> dict[str, Any]:
        published = {name: value for name, value in vars(self).items() if name not in _UNPUBLISHED}
        return published | {"tables": [vars(table) for table in self.tables]}

    @property
    def needs_a_person(self) -> bool:
        return self.status in ("held", "failed")


def _told(loads: Sequence[Load]) -> str:
    if all(load.facts.is_only_history for load in loads):
        return "ignored"
    status = Entry(loads).status
    return {"superseded": "ignored", "replaced": "loaded"}.get(status, status)


def log_outcome(outcome: Outcome, seconds: float) -> None:
    """Messages quote cells, so they stay out of the log. A failure's comes from storage or the database."""
    facts = {name: value for name, value in outcome.to_dict().items() if name not in ("message", "tables")}
    facts |= {
        "cause": cause_for_log(outcome.status, outcome.setting),
        "left_out": outcome.left_out,
        "replay": outcome.is_replay,
    }
    error = {"error": outcome.message} if outcome.status == "failed" else {}
    level = {"held": logging.WARNING, "failed": logging.ERROR}.get(outcome.status, logging.INFO)
    log_event("file", level, **facts, **error, seconds=round(seconds, 3))


def log_event(name: str, level: int, **facts: Any) -> None:
    log.log(level, json.dumps({"event": f"dropload.{name}", **facts}))
