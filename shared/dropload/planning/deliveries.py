"""What a delivery does to the rows that are there: add to them, or replace some."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Literal

from dropload.errors import Held
from dropload.feeds import Settings
from dropload.planning.sketch import Sketch
from dropload.reading.scan import Scan
from dropload.spelling.dates import days_in

Status = Literal["loaded", "duplicate", "held", "ignored", "failed", "replaced", "undone", "superseded"]
UNSETTLED: tuple[Status, ...] = ("held", "failed")


@dataclass
class Entry:
    """One version of one file in the ledger. Its id is the `_load_id` of its rows."""

    address: str
    path: str
    version: str
    size: int
    modified: datetime
    feed: str
    table_name: str
    status: Status
    id: int = 0
    sha256: str | None = None
    dated: date | None = None  # by its path
    message: str = ""
    setting: str | None = None  # that settles it, if it is held
    rows_loaded: int = 0
    rows_rejected: int = 0
    rows_live: int = 0  # not replaced since
    rows_replaced: int = 0  # of other loads
    restorable: bool = True  # whether those are still kept aside
    periods: str = "[]"
    earliest: date | None = None
    probes: str = "[]"
    drift: str | None = None
    recorded: datetime | None = None


@dataclass(frozen=True)
class Effect:
    replaces: list[Entry] = field(default_factory=list)  # all rows of these loads
    corrects: Entry | None = None  # it must prove to be a correction of this load
    must_be_new: bool = False  # most of its rows must not be loaded already


class Superseded(Exception):
    """A newer file has taken this one's place."""


def date_in(path: str) -> date | None:
    return next((found["fixed"] for found in reversed(list(days_in(path))) if "fixed" in found), None)


def periods_of(scan: Scan) -> str:
    """The periods in the file's headers, which are part of what the delivery is."""
    parts = "|".join(str(field.constant).casefold() for field in scan.fields if not field.source)
    return json.dumps([parts] if parts else [field.key for field in scan.fields if field.is_period])


def effect_of(new: Entry, at_path: Sequence[Entry], settings: Settings, force: bool, has_load_id: bool) -> Effect:
    """`at_path` are the ledger's entries for the file's path, oldest first."""
    if settings.mode == "snapshot":
        return Effect()
    live = [entry for entry in at_path if entry.status == "loaded"]
    itself = [entry for entry in live if entry.sha256 == new.sha256]
    earlier = [
        entry for entry in live if entry.table_name == new.table_name and (entry in itself or _same_period(entry, new))
    ]
    if settings.on_overwrite == "append" or (settings.replace_by and not settings.on_overwrite):
        effect = Effect([entry for entry in earlier if entry in itself] if force else [])
    elif not earlier:
        effect = Effect(must_be_new=settings.duplicates == "hold" and not settings.replace_by and not itself)
    elif new.id and any(entry.id > new.id for entry in earlier):
        if settings.on_overwrite == "replace":
            raise Superseded("A newer version of the file is loaded.")
        raise _overwritten("A newer version of the file is loaded, and this one may be an earlier day.")
    elif force or settings.on_overwrite == "replace":
        effect = Effect(earlier)
    else:
        returns = any(entry.status == "replaced" and entry.sha256 == new.sha256 for entry in at_path)
        effect = Effect(earlier[-1:], None if returns else earlier[-1])
    if has_load_id or settings.replace_by or not any(entry.rows_live for entry in effect.replaces):
        return effect
    raise Held(
        "An earlier version of the file is loaded, and the table has no _load_id column to tell its rows by. "
        'Set replace_by to the columns that do, or on_overwrite = "append".',
        "replace_by",
    )


def check_correction(sketch: Sketch, earlier: Entry) -> None:
    if sketch.share_of_earlier <= 0.5:
        raise _overwritten(
            f"The file at this path changed, and only {sketch.share_of_earlier:.0%} of the earlier rows "
            "are still in it. It may be a correction or a new delivery under the old name."
        )
    if sketch.earliest and earlier.earliest and sketch.earliest > earlier.earliest:
        raise _overwritten(
            f"The file at this path changed, and its earliest date moved on from {earlier.earliest} "
            f"to {sketch.earliest}. It may be a rolling window, which replace_by loads without doubling rows."
        )


def check_new(share_loaded: float, earlier_path: str) -> None:
    if share_loaded > 0.5:
        raise Held(
            f"About {share_loaded:.0%} of its rows are loaded already, as from {earlier_path!r}. Set replace_by to the "
            'columns that identify a row, or mode = "snapshot" if each file is the whole table, '
            'or duplicates = "load".',
            "duplicates",
        )


def _same_period(one: Entry, other: Entry) -> bool:
    mine, theirs = set(json.loads(one.periods)), set(json.loads(other.periods))
    return not (mine and theirs) or bool(mine & theirs)


def _overwritten(cause: str) -> Held:
    return Held(f'{cause} Set on_overwrite to "replace" or "append".', "on_overwrite")
