"""Keeping a copy of a delivery whose path is likely to be overwritten, so that it can be read again."""

from __future__ import annotations

import re
from datetime import timedelta

from dropload.database import Session
from dropload.feeds import FOR_EVER
from dropload.jobs import Job
from dropload.labels import label_of
from dropload.ledger import now
from dropload.ledger.rereading import Rereading
from dropload.shelf import Shelf

# A shorter number may be a store or an account, whose file keeps its name.
_SERIAL = re.compile(r"(?<![0-9])0[0-9]{3}|[0-9]{10}|[0-9a-f]{16}|[0-9a-f]{8}-[0-9a-f]{4}-", re.IGNORECASE)


def keep_copy(session: Session, shelf: Shelf, job: Job) -> None:
    """In the transaction that has accepted the delivery, since the file may be gone right after it."""
    if not job.settings.keep_days or not _may_be_overwritten(job):
        return
    ledger = session.ledger
    entry = ledger.entry_of(job.delivery.id) if job.delivery.id else ledger.latest(job.delivery.address)
    if entry is None or entry.is_unsettled or not job.wish.has_made(entry):
        return
    if (until := entry.delivery.recorded + _lifetime(job)) > now():
        shelf.keep_copy(entry.delivery, job.content)
        Rereading(session.connection).keep_until(entry.delivery, until)


def delete_expired_copies(session: Session, shelf: Shelf, job: Job) -> None:
    """Also those that a lower keep_days no longer allows."""
    ledger = Rereading(session.connection)
    for delivery in ledger.expired_copies(job.delivery.feed, now(), now() - _lifetime(job)):
        shelf.release_copy(delivery)
        ledger.forget_copy(delivery)


def _lifetime(job: Job) -> timedelta:
    """history_days bounds every old copy of a row."""
    settings = job.settings
    history_days = FOR_EVER if settings.history_days is None else settings.history_days
    return timedelta(min(settings.keep_days, history_days, FOR_EVER))


def _may_be_overwritten(job: Job) -> bool:
    """A file that is named for a month is often sent again as the month goes on."""
    path, label = job.delivery.path, label_of(job.delivery.path)
    is_used_once = (label.dated and label.grain == "day") or _SERIAL.search(path.rpartition("/")[2])
    has_been_overwritten = job.latest is not None and job.latest.delivery.sha256 not in (job.content.sha256, None)
    return has_been_overwritten or not is_used_once
