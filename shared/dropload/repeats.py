"""Deliveries that need no reading: a file that was only touched, and a mere copy of one."""

from __future__ import annotations

from dropload.jobs import Job
from dropload.loads import Entry, Load
from dropload.results import Result, TableResult
from dropload.sinks import Sink
from dropload.timeline import kinship


def as_repeat(job: Job, sink: Sink) -> Result | None:
    """End the delivery here if an earlier one had its bytes, and they have nothing more to say."""
    latest = job.latest
    if latest and not job.delivery.id and _is_only_touched(latest, job, sink):
        sink.touch(latest, job.delivery.version)
        return Result([TableResult(load) for load in latest.loads])
    load = job.whole_load()
    for entry in reversed(sink.session.ledger.of_same_bytes(job.delivery)):
        if _is_a_copy(load, entry, job) and _stands(entry, job, sink):
            copy = load.duplicate_of(entry.main)
            return sink.record(Result([TableResult(copy if copy.id else sink.number(copy))]), job)
    return None


def _is_only_touched(latest: Entry, job: Job, sink: Sink) -> bool:
    """Whether it is still that file, after a chmod or with new metadata."""
    old, new, wish = latest.delivery, job.delivery, job.wish
    if old.sha256 != new.sha256 or old.feed != new.feed or not old.version or (wish.force and wish.revive):
        return False
    if latest.status == "undone":  # a blob's time changes with its metadata, so only the bytes can tell
        return not wish.revive
    if not any(load.takes_part for load in latest.loads):
        return latest.status in ("duplicate", "superseded") and old.modified == new.modified
    is_sent_anew = old.modified != new.modified and any(_has_been_overtaken(load, sink) for load in latest.loads)
    return not wish.force and not is_sent_anew and _stands(latest, job, sink)


def _has_been_overtaken(load: Load, sink: Sink) -> bool:
    """With no date of its own, a file that is sent again takes back what came after it."""
    if load.dated or sink.memory(load.feed).policy.mode not in ("snapshot", "upsert"):
        return False
    near = sink.session.ledger.timeline(load.feed, load.table_name).around([load])
    return any(other.order > load.order for other in near if other.takes_part)


def _stands(entry: Entry, job: Job, sink: Sink) -> bool:
    """Whether it counts in each of its tables, and they are still the feed's."""
    counting = [load for load in entry.loads if load.takes_part]
    are_there = all(
        job.feeds.table_of(load.feed) == load.table_name and sink.has_table(load.table_name) for load in counting
    )
    return bool(counting) and are_there and not entry.has_lost_a_table


def _is_a_copy(load: Load, entry: Entry, job: Job) -> bool:
    """In a copy of the folder, or as `name (1).csv`. Under another date or name, the same bytes may say something."""
    original = Load(entry.delivery, load.feed, load.table_name)
    if original.delivery.address == load.delivery.address:
        return False
    if original.delivery.path == load.delivery.path:
        return True
    is_named_alike = kinship.have_one_name(load, original) and load.label.folders == original.label.folders
    is_of_its_date = (load.label.dated, load.label.clock) == (original.label.dated, original.label.clock)
    if job.settings.duplicates == "load" or load.label.version > 1 or not is_of_its_date:
        return False
    may_take_back_a_change = not load.label.dated and not all(map(_has_all_its_rows, entry.loads))
    return (is_named_alike or entry.main.is_of_format_1) and not may_take_back_a_change


def _has_all_its_rows(load: Load) -> bool:
    written = load.rows_loaded if load.is_of_format_1 else load.facts.counts.new + load.facts.counts.changed
    return load.status == "loaded" and load.rows_live == written
