"""What became of a delivery: one load for each of its tables. Every change of status is a method here."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

from dropload.delivery import Delivery
from dropload.errors import Held
from dropload.memory import Habit, Lesson
from dropload.profile import Drift
from dropload.questions import Question

Status = Literal["loaded", "duplicate", "held", "failed", "replaced", "undone", "superseded"]
UNSETTLED: tuple[Status, ...] = ("held", "failed")

# A delivery has the first of these that one of its loads has.
_PRECEDENCE: tuple[Status, ...] = ("held", "failed", "loaded", "undone", "replaced", "duplicate", "superseded")
_MOST_MESSAGES = 10
_GOES_WITH_THE_ROWS = (
    *("rows_loaded", "rows_live", "rows_replaced", "restorable"),
    *("periods", "earliest", "latest", "facts"),
)


@dataclass(frozen=True)
class Facts:
    """What no query filters by. Stored as JSON, so a new field needs a default and no migration."""

    run: str = ""  # tells a worker its own commit, when the reply to it was lost
    lessons: frozenset[Lesson] = frozenset()  # all that it bears out
    taught: frozenset[Lesson] = frozenset()  # those of them that no earlier load does
    habit_before: Habit | None = None  # of its feed, if it changed that
    question: Question | None = None  # if it is held
    is_accepted: bool = False  # by a person, although it failed a check
    assumed: frozenset[Lesson] = frozenset()  # the spellings that it was read by, with no proof

    @property
    def has_taught_a_spelling(self) -> bool:
        return any(lesson.kind in ("date_order", "decimal_mark") for lesson in self.taught)


@dataclass(frozen=True)
class Load:
    """One part of one delivery in one table. Its id is the `_load_id` of its rows."""

    delivery: Delivery
    feed: str
    table_name: str
    id: int = 0
    status: Status = "failed"  # until one of the methods below says how it ended
    message: str = ""
    setting: str | None = None  # that settles it, if it is held
    part: str | None = None  # what the file calls the table
    member: str | None = None  # of an archive
    digest: str | None = None  # the hash of the member's bytes, or else of the file's
    dated: date | None = None  # by the member's name or the file's path
    periods: tuple[str, ...] = ()  # in its headers
    earliest: date | None = None  # of its rows' dates
    latest: date | None = None
    rows_loaded: int = 0
    rows_rejected: int = 0
    rows_live: int = 0  # not replaced since
    rows_replaced: int = 0  # of other loads
    restorable: bool = True  # whether those are still kept aside
    drift: tuple[Drift, ...] = ()
    facts: Facts = Facts()

    def loaded(self, rows: int, rejected: int, replaced: int, message: str) -> Load:
        counted = replace(self, rows_loaded=rows, rows_live=rows, rows_rejected=rejected, rows_replaced=replaced)
        return counted._now("loaded", message)

    def duplicate_of(self, twin: Load) -> Load:
        same = "bytes" if self.member or self.digest == self.delivery.sha256 else "rows"
        return self._now("duplicate", f"The same {same} as load {twin.id}, {twin.delivery.path!r}.")

    def held(self, held: Held, rejected: int) -> Load:
        facts = replace(self.facts, question=held.question)
        return replace(self, setting=held.setting, rows_rejected=rejected, facts=facts)._now("held", str(held))

    def failed(self, message: str) -> Load:
        return self._now("failed", message)

    def superseded(self, message: str) -> Load:
        return self._now("superseded", message)

    def remarked(self, remark: str) -> Load:
        return replace(self, message=f"{self.message} {remark}".strip())

    def with_table_dropped(self) -> Load:
        """Its version is forgotten, so that the file counts as new."""
        return replace(self.touched(""), rows_live=0)._now("superseded", "Its table was dropped.")

    def touched(self, version: str) -> Load:
        return replace(self, delivery=replace(self.delivery, version=version))

    def less_rows(self, count: int) -> Load:
        return replace(self, rows_live=max(0, self.rows_live - count))

    def replaced_by(self, winner: Load) -> Load:
        return replace(self, rows_live=0)._now("replaced", f"Replaced by load {winner.id}.")

    def without_way_back(self) -> Load:
        """The rows that it had replaced are gone for good."""
        return replace(self, restorable=not self.rows_replaced)

    def restored(self, count: int, undone: Load) -> Load:
        refilled = replace(self, rows_live=self.rows_live + count)
        return refilled._now("loaded", f"Restored when load {undone.id} was undone.")

    def heir_of(self, undone: Load) -> Load:
        """It was a duplicate of that load, and now has its rows."""
        taken = {name: getattr(undone, name) for name in _GOES_WITH_THE_ROWS}
        return replace(self, **taken)._now("loaded", f"Took over the same rows when load {undone.id} was undone.")

    def undone(self) -> Load:
        return replace(self, rows_live=0)._now("undone", "Undone.")

    def _now(self, status: Status, message: str) -> Load:
        return replace(self, status=status, message=message)


@dataclass(frozen=True)
class Entry:
    """A delivery as the ledger has it. One that is held or failed has a single load."""

    loads: Sequence[Load]  # the main one first

    @property
    def main(self) -> Load:
        return self.loads[0]

    @property
    def delivery(self) -> Delivery:
        return self.main.delivery

    @property
    def status(self) -> Status:
        return min((load.status for load in self.loads), key=_PRECEDENCE.index)

    @property
    def is_unsettled(self) -> bool:
        return self.status in UNSETTLED

    @property
    def has_lost_a_table(self) -> bool:
        return any(not load.delivery.version for load in self.loads)

    @property
    def message(self) -> str:
        """Each load's, under its table's name where they differ."""
        messages = list(dict.fromkeys(load.message for load in self.loads))
        if len(messages) == 1:
            return messages[0]
        told = [f"{load.member or load.table_name}: {load.message}" for load in self.loads if load.message]
        return " ".join(told[:_MOST_MESSAGES]) + (" …" if len(told) > _MOST_MESSAGES else "")
