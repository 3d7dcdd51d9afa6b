"""What a hold depends on, other than the file's bytes. While none of it changes, another read would end the same way.

The circumstances are taken before the file is read, so a change during the read counts as one after it.
A hold with none noted, as after a crash or in an earlier release, is always read again.
"""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from dropload.database import Database, Session
from dropload.jobs import Job
from dropload.labels import label_of
from dropload.ledger.standing import Standing
from dropload.loads import TEACHABLE, Load
from dropload.names import MAX_NAME
from dropload.tables.stored import StoredTable

Circumstances = Mapping[str, str]  # a digest of each

# Holds for these settings are about reading the file, so the feed's other rows have no say.
_OF_READING = (
    *TEACHABLE,
    "years",
    "swapped_dates",
    "encoding",
    "delimiter",
    "sheet",
    "table_number",
    "check_complete",
    "max_rejects",
    "unpivot",
    "json_wrapper",
)
# The files that wait are evidence for these.
_OF_MEANING = ("mode", "partition_by")
# What settles a hold with these words is in no digest, so its file is always read again.
_MAY_PASS = (
    "The database refused the rows",  # a change to any constraint or row
    "the database finds",
    "a foreign key of",
    "passes the limit of",  # a machine that is less busy
    "which are no longer kept",  # a rebuild
)
_SHARED_START = MAX_NAME // 3  # a further table's name has at least so much of its feed's


def circumstances_of(job: Job, session: Session) -> Circumstances:
    delivery = job.delivery
    feeds = sorted({delivery.feed, job.own_feed or delivery.feed})
    starts = tuple(feed[:_SHARED_START].casefold() for feed in feeds)
    settings = {
        name: own.model_dump_json(exclude_unset=True)
        for name, own in job.feeds.feeds.items()
        if name.casefold().startswith(starts)
    }
    found: dict[str, object] = {
        "release": _release(),
        "settings": (delivery.path, feeds, sorted(settings.items())),
        "companions": [(one.source.path, one.source.version) for one in job.expected],
    }
    if not session.ledger.exists:
        return _digests(found | {"knowledge": {}, "deliveries": [], "waiting": [(0, None)]})
    standing = Standing(session.connection)
    known = standing.known(feeds)
    family = {*feeds, *known}
    ahead = standing.first_asking(family, delivery, label_of(delivery.path).dated)
    found |= {
        "knowledge": known,
        "deliveries": standing.delivered(family),
        # Behind a question, only that question matters.
        "waiting": ahead or standing.waiting(family, delivery),
    }
    return _digests(found)


def note_hold(database: Database, held: Load, before: Circumstances) -> None:
    if any(words in held.message for words in _MAY_PASS):
        return
    with database.transaction(held.table_name) as session:
        stored = session.ledger.load(held.id)
        if stored and stored.status == "held" and stored.facts.run == held.facts.run:
            session.ledger.save(stored.knowing(held_under=_that_matter(stored, before, session)))


def would_be_held_again(held: Load, job: Job, session: Session) -> bool:
    noted = held.facts.held_under
    if held.status != "held" or not noted:
        return False
    return noted == _that_matter(held, circumstances_of(job, session), session)


def release_holds(database: Database, address: str) -> None:
    """Have the file's held versions read again, whatever has changed."""
    with database.viewing() as session:
        noted = [load for load in session.ledger.waiting_at(address) if load.facts.held_under]
    for load in noted:
        with database.transaction(load.table_name) as session:
            if stored := session.ledger.load(load.id):
                session.ledger.save(stored.knowing(held_under={}))


def _that_matter(held: Load, circumstances: Circumstances, session: Session) -> Circumstances:
    has_got_to_its_rows = held.facts.label is not None
    is_about_reading = held.setting in _OF_READING or (held.setting is None and not has_got_to_its_rows)
    matters = {"deliveries": not is_about_reading, "waiting": held.setting in _OF_MEANING}
    columns = (StoredTable(session, held.table_name).columns or {}).values()
    table = [(column["name"], repr(column["type"]), column["nullable"], column["default"]) for column in columns]
    every = {**circumstances, **_digests({"table": table})}
    return {name: digest for name, digest in every.items() if matters.get(name, True)}


def _digests(values: Mapping[str, object]) -> dict[str, str]:
    return {name: hashlib.sha256(ascii(value).encode()).hexdigest()[:16] for name, value in values.items()}


@cache
def _release() -> str:
    """Of the source, since the Function App runs from a folder and has no version number to ask for."""
    digest = hashlib.sha256()
    for source in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(source.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()
