"""Where a landing container's files end: the database, the shelf, and the clean copies."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial

from dropload import pipeline
from dropload.database import Database
from dropload.jobs import Job, Progress
from dropload.loads import Entry
from dropload.operations.copies import delete_expired_copies, keep_copy
from dropload.operations.holds import circumstances_of, note_hold
from dropload.results import Result
from dropload.shelf import Shelf
from dropload.sinks import Sink
from dropload.sinks.rehearsal import rehearsing
from dropload.sinks.writing import writing
from dropload.storage import Container


@dataclass(frozen=True)
class Destination:
    database: Database
    shelf: Shelf
    clean: Container
    on_rows: Progress
    _swept: set[str] = field(default_factory=set)  # the feeds whose expired copies it has deleted

    def load(self, job: Job) -> Entry:
        """It ends with the ledger and the stored profile in agreement."""
        with self.database.viewing() as session:
            circumstances = circumstances_of(job, session)
        entry = pipeline.run(job, self.database, partial(self._writing, job)).entry
        if entry.status == "held" and job.wish.has_made(entry):
            note_hold(self.database, entry.main, circumstances)
        self.publish(job.delivery.address)
        if job.delivery.id and entry.status in ("loaded", "duplicate", "replaced"):
            self.shelf.release(entry.delivery)
        return entry

    def rehearse(self, job: Job) -> Result:
        return pipeline.run(job, self.database, partial(rehearsing, self.database))

    def publish(self, address: str) -> None:
        """Store the profile of the path's latest entry, whichever worker made it."""
        with self.database.viewing() as session:
            entry = session.ledger.latest(address)
            profile = session.ledger.profile(entry) if entry else None
        if entry and profile:
            self.shelf.store_profile(entry.delivery.path, profile)

    @contextmanager
    def _writing(self, job: Job, table: str) -> Iterator[Sink]:
        with writing(self.database, self.shelf, self.clean, table) as sink:
            yield sink
            keep_copy(sink.session, self.shelf, job)
            if job.delivery.feed not in self._swept:
                delete_expired_copies(sink.session, self.shelf, job)
                self._swept.add(job.delivery.feed)
