"""What follows when a companion lands: files that are loaded are checked, and those that waited for it may go on."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from dropload.delivery import Delivery
from dropload.jobs import Job, Wish
from dropload.loads import Entry, Load
from dropload.operations import complaints
from dropload.operations.admission import Admission
from dropload.operations.companions import is_flag_of
from dropload.operations.complaints import Complaint, is_complaint
from dropload.operations.destination import Destination
from dropload.operations.ignoring import why_no_data
from dropload.outcomes import Outcome
from dropload.parts.discrepancies import BELIED, discrepancy
from dropload.parts.expectations import Expected, hash_on_the_way, summing_on_the_way
from dropload.parts.paperwork import has_to_have_figures, may_have_claims
from dropload.parts.part import Part
from dropload.parts.row_counts import counted_by, counting_shown
from dropload.parts.scan import scan
from dropload.planning.routing import Family
from dropload.recipe import Counting
from dropload.storage import File


@dataclass(frozen=True)
class LateCompanions:
    admission: Admission
    to: Destination

    def pass_over(self, file: File, reason: str) -> Outcome:
        """The outcome of a file that is no delivery. If it was held as one, it no longer is."""
        address = self.admission.landing.address(file.path)
        self.admission.companions.announce(file)  # first, so that a file which loads meanwhile is checked either way
        found = [self._complaint(own, entry) for own, entry in self._spoken_of(file) if _has_arrived(entry)]
        if standing := list(filter(None, found)):
            entry = complaints.record(self.to.database, address, standing)
            return (
                Outcome.of(entry) if entry.is_unsettled else Outcome(file.path, None, None, "ignored", message=reason)
            )
        for load in complaints.withdraw(self.to.database, address, lambda load: _is_moot(load, file)):
            self.to.shelf.release(load.delivery)
        return Outcome(file.path, None, None, "ignored", message=f"{reason} {self._unchecked(file)}".strip())

    def announce(self, file: File) -> None:
        """Ahead of its turn, so that the files which have landed with it are checked before they load."""
        if why_no_data(file, self.admission.landing, self.admission.settings_around(file.path)):
            self.admission.companions.announce(file)

    def after_load(self, job: Job, entry: Entry) -> None:
        if job.expected and job.wish.has_made(entry) and entry.status not in ("held", "duplicate"):
            self.admission.receipts.add(entry.delivery, job.expected)
            if job.latest:  # a companion may have complained of the version before
                for source in {one.source for one in job.expected}:
                    self._look_again(source)

    def released_by(self, path: str) -> tuple[list[str], list[Delivery]]:
        """The files that waited for this companion, and those that belied it when it said something else."""
        awaited = {settings.wait_for for settings in self.admission.settings_around(path)}
        endings = [ending for ending in awaited if ending and path.lower().endswith(ending.lower())]
        companion = self.admission.landing.stat(path) if endings or may_have_claims(path) else None
        if companion is None:
            return [], []
        namesakes = [file for ending in endings for file in self.admission.companions.namesakes(path, ending)]
        held = [entry.delivery for own, entry in self._spoken_of(companion) if _is_news_to(entry.main, own)]
        return [file.path for file in namesakes if self._waits_for(file, companion)], held

    def can_be_retried(self, held: Load, accept: bool) -> bool:
        """A complaint has no rows. Nor does a damaged file become sound by being overwritten."""
        if _is_belied(held) and not accept and self.admission.feeds.settings(held.delivery.feed).check_complete:
            current = self.admission.landing.stat(held.delivery.path)
            return current is not None and current.version == held.delivery.version
        return not is_complaint(held)

    def _unchecked(self, file: File) -> str:
        companions = self.admission.companions
        if not has_to_have_figures(file.path):
            return ""
        if not companions.statement(file).has_figures:
            return "No row count, sum or checksum can be read in it, so nothing is checked."
        if not any(self.admission.landing.stat(path) for path, _ in companions.claims(file)):
            return "No file that it speaks of is beside it, so nothing is checked yet."
        return ""

    def _look_again(self, companion: File) -> None:
        with self.to.database.viewing() as session:
            waiting = session.ledger.waiting_at(self.admission.landing.address(companion.path))
        if waiting:
            self.pass_over(companion, "")

    def _waits_for(self, file: File, flag: File) -> bool:
        with self.to.database.viewing() as session:
            latest = session.ledger.latest(self.admission.landing.address(file.path))
            feed = self.admission.feed_of(session.ledger, file.path, latest)
        is_new = latest is None or latest.delivery.version != file.version or latest.status == "failed"
        return is_new and is_flag_of(file.path, flag.path, self.admission.feeds.settings(feed))

    def _spoken_of(self, companion: File) -> Iterator[tuple[Sequence[Expected], Entry]]:
        """Of the files that the ledger has as they are now. The others are checked on their own way in."""
        landing = self.admission.landing
        by_path: dict[str, list[Expected]] = {}  # an archive has one for each member
        for path, claim in self.admission.companions.claims(companion):
            by_path.setdefault(path, []).append(Expected(companion, claim))
        for path, expected in by_path.items():
            with self.to.database.viewing() as session:
                entry = session.ledger.latest(landing.address(path))
            file = entry and landing.stat(path)
            if entry and file and file.version == entry.delivery.version:
                yield expected, entry

    def _complaint(self, expected: Sequence[Expected], entry: Entry) -> Complaint | None:
        delivery, source = entry.delivery, expected[0].source
        if not self.admission.feeds.settings(delivery.feed).check_complete:
            return None
        # Either the file has borne out this companion, and a new one announces its next version, or this one is stale.
        receipt = self.admission.receipts.of(delivery.path).get(source.path)
        if receipt and (receipt.sha256 == delivery.sha256 or receipt.version == source.version):
            return None
        if complaint := self._first_discrepancy(expected, entry):
            return complaint
        self.admission.receipts.add(delivery, expected)
        return None

    def _first_discrepancy(self, expected: Sequence[Expected], entry: Entry) -> Complaint | None:
        delivery = entry.delivery
        content = self.admission.admit_again(delivery.path, entry, Wish()).content
        hash_on_the_way(content, expected)

        def digest_by(algorithm: str) -> str:
            return delivery.sha256 if algorithm == "sha256" and delivery.sha256 else content.digest(algorithm)

        with self.to.database.viewing() as session:
            family = Family(delivery.feed, session.ledger.family(delivery.feed), self.admission.feeds)

        @cache
        def parts() -> Sequence[Part]:
            return scan(content, summing_on_the_way(family.guide, expected)).parts

        for one in expected:
            if difference := discrepancy(one.claim, digest_by, parts, family.guide):
                return Complaint(one, entry, difference)
        if counted := [(one.claim, parts()) for one in expected if one.claim.counts]:
            self._learn(counting_shown(counted), entry.main)
        return None

    def _learn(self, counting: Counting | None, load: Load) -> None:
        with self.to.database.transaction(load.table_name) as session:
            memory = session.ledger.memory(load.feed)
            if (recipe := counted_by(memory.recipe, counting)) != memory.recipe:
                session.ledger.save_memory(load.feed, memory.model_copy(update={"recipe": recipe}))


def _is_belied(load: Load) -> bool:
    return load.status == "held" and load.facts.question is not None and load.facts.question.cause == BELIED


def _is_news_to(load: Load, expected: Sequence[Expected]) -> bool:
    question = load.facts.question
    return _is_belied(load) and question is not None and not set(map(str, expected)) <= set(question.evidence)


def _has_arrived(entry: Entry) -> bool:
    return entry.status in ("loaded", "duplicate")


def _is_moot(load: Load, file: File) -> bool:
    return is_complaint(load) or load.delivery.version == file.version
