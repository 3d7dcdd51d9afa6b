"""What became of a delivery: one load for each of its tables. Every change of status is a method here."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time
from functools import cached_property
from typing import Any, Literal

from dropload.conclusions import Policy
from dropload.delivery import Delivery
from dropload.errors import Held
from dropload.labels import Label, label_of
from dropload.measures import Measures
from dropload.memory import Habit, Lesson
from dropload.profile import Drift
from dropload.questions import Question

Status = Literal["loaded", "duplicate", "held", "failed", "replaced", "undone", "superseded"]
UNSETTLED: tuple[Status, ...] = ("held", "failed")
TEACHABLE = ("date_order", "decimal_mark")  # a later file can settle what is held for these

# A delivery has the first of these that one of its loads has.
_PRECEDENCE: tuple[Status, ...] = ("held", "failed", "loaded", "undone", "replaced", "duplicate", "superseded")
_MOST_MESSAGES = 10


@dataclass(frozen=True)
class Rank:
    moment: datetime  # the file's date, or else when it landed
    version: int
    landed: datetime
    first_id: int = 0  # of a file that has been read again


@dataclass(frozen=True)
class Counts:
    """What a load's rows were to the table, at its place among the feed's deliveries."""

    new: int = 0
    changed: int = 0
    removed: int = 0
    unchanged: int = 0
    parts_missing: int = 0  # of its date, without which it removes nothing

    def __str__(self) -> str:
        counts = {"new": self.new, "changed": self.changed, "removed": self.removed, "unchanged": self.unchanged}
        return ", ".join(f"{count:,} {name}" for name, count in counts.items() if count or name == "new")


@dataclass(frozen=True)
class Effect:
    """On the rows that are in the tables, with all that is redone."""

    added: int = 0
    changed: int = 0
    removed: int = 0

    def __add__(self, other: Effect) -> Effect:
        return Effect(self.added + other.added, self.changed + other.changed, self.removed + other.removed)


@dataclass(frozen=True)
class Facts:
    """What no query filters by. Stored as JSON, so a new field needs a default and no migration."""

    run: str = ""  # tells a worker its own commit, when the reply to it was lost
    lessons: frozenset[Lesson] = frozenset()  # all that it bears out
    taught: frozenset[Lesson] = frozenset()  # those of them that no earlier load does
    habit_before: Habit | None = None  # of its feed, if it changed that
    question: Question | None = None  # if it is held
    has_no_rows: bool = False  # it is held, and no setting would make a row of it readable
    held_under: Mapping[str, str] = field(default_factory=dict)  # digests of all else that its hold may depend on
    left_out: tuple[str, ...] = ()  # remarks on its file's sheets, members, tables and columns; the main load has them
    is_accepted: bool = False  # by a person, although it failed a check
    assumed: frozenset[Lesson] = frozenset()  # the spellings that it was read by, with no proof

    # What it is
    label: Label | None = None
    tags: Mapping[str, str] = field(default_factory=dict)  # the columns that have one value in all its rows
    columns: tuple[str, ...] = ()  # that it fills
    rows: int = 0
    spans: Mapping[str, tuple[date, date]] = field(default_factory=dict)  # of its columns of dates
    measures: Measures | None = None
    shares_lines: bool = False  # two of its rows may have one line number
    only_sheet: str | None = None  # for `_sheet` and `section`, should its table get them later
    only_section: str | None = None
    has_sheet_dates: bool = False  # its rows have their sheets' dates in `_date`, and not its own
    is_aside: bool = False  # a small table beside its file's main one

    # Its place in the timeline, and what the settings said when it came
    rank: Rank | None = None  # None if it has no place there
    partition: Mapping[str, str] = field(default_factory=dict)  # by column
    adds_up: bool = False  # its rows load whatever is there
    replaces_its_path: bool = False
    original: int | None = None  # a distant load that has its first rows
    came_as_a_duplicate: bool = False  # so its rows never add to their like, whatever becomes of the original
    must_replace: bool = False  # the earlier versions of its period, as it did before it was read again

    # What it did there
    counts: Counts = Counts()
    is_version: bool = False
    chain: int = 0  # the first load that it shares rows with, directly or through others
    parts: int = 1  # of its date, with itself
    churn: float | None = None  # the share of rows that it removed, if absence from it counts
    policy_before: Policy | None = None  # of its feed, if it changed that
    is_only_history: bool = False  # a snapshot that came after a newer one
    is_untraced: bool = False  # its table had no _load_id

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
    dated: date | None = None  # as its title or its path says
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

    @property
    def name(self) -> str:
        return self.member or self.delivery.path

    @cached_property
    def label(self) -> Label:
        return self.facts.label or label_of(self.delivery.path, self.member)

    @cached_property
    def rank(self) -> Rank:
        landed = self.delivery.modified
        return self.facts.rank or Rank(datetime.combine(self.dated, time()) if self.dated else landed, 0, landed)

    @cached_property
    def order(self) -> tuple[datetime, date, int, datetime, int]:
        return (
            self.rank.moment,
            self.dated or date.min,
            self.rank.version,
            self.rank.landed,
            self.rank.first_id or self.id,
        )

    @cached_property
    def partition(self) -> tuple[str, ...]:
        return tuple(value.casefold() for _, value in sorted(self.facts.partition.items()))

    @property
    def is_of_format_1(self) -> bool:
        return not self.facts.run

    @property
    def takes_part(self) -> bool:
        """Whether its table depends on it. A mere copy of a file does not, but a day with no change does."""
        return self.status in ("loaded", "replaced") or (self.status == "duplicate" and self.facts.rank is not None)

    @property
    def has_to_replace(self) -> bool:
        return self.facts.must_replace or (self.is_of_format_1 and self.rows_replaced > 0)

    def knowing(self, **facts: Any) -> Load:
        return replace(self, facts=replace(self.facts, **facts))

    def all_new(self) -> Load:
        return self.knowing(counts=Counts(new=self.facts.rows), chain=self.id).with_more_rows(self.facts.rows, None)

    def with_more_rows(self, gain: int, replacer: int | None) -> Load:
        """Its status follows from its counts, and from the rows that it now has in the table."""
        counts, live = self.facts.counts, max(0, self.rows_live + gain)
        has_written = bool(counts.new or counts.changed or self.rows_live or self.status == "replaced")
        if counts.unchanged and not (counts.new or counts.changed or self.rows_replaced):
            status: Status = "duplicate"
            message = "Its rows are loaded already."
        elif not live and has_written:
            status, message = "replaced", f"Replaced by load {replacer}." if replacer else "Replaced."
        else:
            status, message = "loaded", "Its rows count again."
        rows = 0 if status == "duplicate" else self.facts.rows or self.rows_loaded
        counted = replace(self, rows_live=live, rows_loaded=rows if status != self.status else self.rows_loaded)
        return counted if status == self.status else counted._now(status, message)

    def duplicate_of(self, twin: Load) -> Load:
        return self._now("duplicate", f"The same bytes as load {twin.id}, {twin.delivery.path!r}.")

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
        return self.unseen("Its table was dropped.")

    def unseen(self, message: str) -> Load:
        """Its version is forgotten, so that the file counts as new."""
        return replace(self.touched(""), rows_live=0).superseded(message)

    def touched(self, version: str) -> Load:
        return replace(self, delivery=replace(self.delivery, version=version))

    def read_again(self) -> Load:
        return replace(self, rows_live=0).superseded("A later load took its place.")

    def without_way_back(self) -> Load:
        """The rows that it had replaced are gone for good."""
        return replace(self, restorable=not self.rows_replaced)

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
