"""Reading a file again when a later one has proved that its dates or numbers were misread."""

from __future__ import annotations

import logging
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial

from dropload.errors import DroploadError
from dropload.jobs import Wish
from dropload.ledger import Ledger
from dropload.loads import Load
from dropload.memory import Lesson, Memory
from dropload.operations.admission import Admission
from dropload.operations.destination import Destination
from dropload.operations.originals import bytes_of
from dropload.operations.retry import patiently
from dropload.operations.roots import root_of
from dropload.outcomes import Outcome, log_event, log_outcome
from dropload.planning.assumptions import refutation_of
from dropload.storage.folder import Folder


@dataclass(frozen=True)
class Misread:
    load: Load
    proof: Lesson

    @property
    def message(self) -> str:
        what = self.proof.kind.replace("_", " ")
        return f"It was read with a likely {what}, and a later file has proved {self.proof.value!r}."


def misread(ledger: Ledger, feed: str | None = None) -> list[Misread]:
    """One for each delivery whose rows are still there as they were misread."""
    family_of, found = cache(ledger.family), dict[int, Misread]()
    for load in ledger.with_assumptions(feed):
        family = family_of(load.delivery.feed)
        if proof := refutation_of(load, [family.get(load.feed, Memory()), *family.values()]):
            found.setdefault(load.delivery.id, Misread(load, proof))
    return list(found.values())


def mend(admission: Admission, to: Destination, feed: str) -> list[Outcome]:
    """What cannot be mended stays in `status`, and is logged."""

    def still_misread() -> list[Misread]:
        with to.database.viewing() as session:
            return misread(session.ledger, feed)

    outcomes = []
    for wrong in patiently(still_misread):
        started = time.perf_counter()
        with suppress(DroploadError, OSError):
            if outcome := patiently(partial(_read_again, replace(admission, feed=feed), to, wrong)):
                log_outcome(outcome, time.perf_counter() - started)
                outcomes.append(outcome)
    for load in (wrong.load for wrong in patiently(still_misread)):
        log_event("misread", logging.ERROR, path=load.delivery.path, feed=load.feed, status="failed", load_id=load.id)
    return outcomes


def _read_again(admission: Admission, to: Destination, wrong: Misread) -> Outcome | None:
    """Only a path's latest version can be loaded again on its own."""
    delivery = wrong.load.delivery
    root = root_of(delivery)
    content = bytes_of(delivery, Folder(root) if root else admission.landing, to.shelf)
    with to.database.viewing() as session:
        latest = session.ledger.latest(delivery.address)
        if content is None or latest is None or latest.delivery.id != delivery.id:
            return None
        wish = Wish(force=True, accept=latest.main.facts.is_accepted)
        job = admission.admit_kept(session.ledger, replace(delivery, id=0), content, wish)
    outcome = Outcome.of(to.load(job))
    return replace(outcome, message=f"{wrong.message} {outcome.message}".strip())
