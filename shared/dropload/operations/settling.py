"""Answering a question: what each answer would do, writing its setting, and loading the files that waited."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from dropload.errors import UsageError, counted
from dropload.feeds import Feeds
from dropload.jobs import Wish
from dropload.loads import Load
from dropload.operations import undo
from dropload.operations.asking import OpenQuestion, in_order, open_questions
from dropload.operations.feeds_file import with_settings
from dropload.operations.originals import bytes_of
from dropload.operations.places import LANDING, QUEUE, Places, is_on_azure
from dropload.operations.reprocessing import Request
from dropload.operations.retry import patiently
from dropload.outcomes import Outcome
from dropload.questions import Answer
from dropload.results import Result


@dataclass(frozen=True)
class Settling:
    places: Places
    feed: str | None = None  # only this one, with its further tables

    def held(self) -> list[Load]:
        with self.places.database.viewing() as session:
            held = [load for load in session.ledger.unsettled() if load.status == "held"]
        return in_order(load for load in held if self.feed in (None, load.feed, load.delivery.feed))

    def questions(self) -> list[OpenQuestion]:
        return open_questions(self.held())

    def effect(self, asked: OpenQuestion, answer: Answer) -> str:
        """What the answer would make of the first file that waits. Changes nothing."""
        if answer.for_file == "give_up":
            return "changes no row"
        held = asked.first.delivery
        try:
            feeds = Feeds.parse(_answered(asked, answer, self.places.feeds_toml(is_on_azure(held))[0]))
        except UsageError as error:
            return f"cannot be set: {error}"
        intake = self.places.intake_of(held, feeds)
        content = bytes_of(held, intake.landing, intake.to.shelf)
        if content is None:
            return "the file is gone, and no copy is among the profiles"

        def rehearse() -> Result:
            with self.places.database.viewing() as session:
                job = intake.admission.admit_kept(
                    session.ledger, held, content, Wish(accept=answer.for_file == "accept")
                )
            return intake.to.rehearse(job)

        return effect_of(patiently(rehearse))

    def write(self, asked: OpenQuestion, answer: Answer) -> str:
        """Returns where the settings went."""
        return self.places.change_feeds(is_on_azure(asked.first.delivery), partial(_answered, asked, answer))

    def give_up(self, asked: OpenQuestion) -> str:
        """Returns what stays of the file, if anything does."""
        foreseen = undo.foresee(self.places, asked.first.id)
        if not foreseen.entry.is_unsettled:
            raise UsageError(f"Load {asked.first.id} has been settled meanwhile.")
        undo.undo(self.places, foreseen)
        return foreseen.staying

    def accept(self, asked: OpenQuestion) -> Outcome:
        return self.places.intake_of(asked.first.delivery).deliver_kept(asked.first.delivery, accept=True)

    def load_waiting(self, asked: OpenQuestion) -> Iterator[Outcome]:
        """All that the feed holds, since files may wait behind the one that was asked about."""
        for load in self._of_its_feed(asked):
            yield self.places.intake_of(load.delivery).deliver_kept(load.delivery)

    def check_queue_takes(self, asked: OpenQuestion) -> None:
        for held in (load.delivery for load in self._of_its_feed(asked)):
            if not is_on_azure(held) or held.address != self.places.account.container(LANDING).address(held.path):
                raise UsageError(
                    f"The Function App reads the container {LANDING} only, and {held.path!r} is not there."
                )

    def queue_waiting(self, asked: OpenQuestion) -> int:
        """Leave the loading to the Function App. Returns how many paths it was sent."""
        paths = dict.fromkeys(load.delivery.path for load in self._of_its_feed(asked))
        queue = self.places.account.queue(QUEUE)
        for path in paths:  # one by one, to keep their order
            queue.send([Request(path=path, listed=True).to_json()])
        return len(paths)

    def _of_its_feed(self, asked: OpenQuestion) -> list[Load]:
        return Settling(self.places, asked.first.delivery.feed).held()


def effect_of(result: Result) -> str:
    entry, effect = result.entry, result.effect
    if entry.is_unsettled:
        return f"is still held: {entry.message}"
    rejected = sum(load.rows_rejected for load in entry.loads)
    counts = {"adds": effect.added, "changes": effect.changed, "removes": effect.removed, "rejects": rejected}
    return ", ".join(f"{verb} {counted(count, 'row')}" for verb, count in counts.items() if count) or "changes no row"


def _answered(asked: OpenQuestion, answer: Answer, toml: bytes) -> bytes:
    return with_settings(toml, answer.feed or asked.feed, answer.settings) if answer.writes else toml
