"""What a load does to the rows that are there. Every such decision is made here, from values alone."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from dropload.errors import Held
from dropload.feeds import Settings
from dropload.loads import Load
from dropload.planning.sketch import Sketch

TEACHABLE = ("date_order", "decimal_mark")  # a later file can settle what is held for these
_MOST = 0.5  # more than this share of a file's rows is "most of them"


@dataclass(frozen=True)
class Append:
    must_be_new: bool = False  # most of its rows must not be loaded already


@dataclass(frozen=True)
class Version:
    """It takes the place of earlier loads of its path."""

    replaces: Sequence[Load]
    must_correct: Load | None = None  # it has to prove to be a correction of this one


@dataclass(frozen=True)
class Upsert:
    """It replaces the rows that share its values in the columns of replace_by."""

    newer: Sequence[Load]  # their rows stay, and its own rows of those keys are left out
    replaces: Sequence[Load] = ()  # all rows of these as well
    companions: Sequence[Load] = ()  # their rows stay beside its own


@dataclass(frozen=True)
class Snapshot:
    """It is the whole table."""


@dataclass(frozen=True)
class Outranked:
    """A newer file has taken its place, so it changes nothing."""

    reason: str


Policy = Append | Version | Upsert | Snapshot


@dataclass(frozen=True)
class Situation:
    load: Load
    others: Sequence[Load]  # of its feed, oldest first: at its path, of its bytes, and any that may outrank it
    settings: Settings
    force: bool
    table_exists: bool
    shares_table: bool = False  # with another part of its delivery that has the same date
    is_aside: bool = False  # a small table beside its file's main one

    @property
    def at_path(self) -> list[Load]:
        """The loads of this file's earlier and later versions."""
        versions = [other for other in self.others if other.delivery.id != self.load.delivery.id]
        if self.settings.on_overwrite == "replace":  # an archive replaces all its members, whatever they are called
            return [other for other in versions if other.delivery.address == self.load.delivery.address]
        return [other for other in versions if _is_same_file(other, self.load)]

    @property
    def companions(self) -> list[Load]:
        """Loaded parts of its own delivery and date. One delivery does not replace itself."""
        own = [other for other in self.others if other.delivery.id == self.load.delivery.id]
        return [other for other in own if other.status == "loaded" and other.dated == self.load.dated]


def has_rivals(settings: Settings) -> bool:
    """Whether loads of other files, or of other members, have a say."""
    return settings.mode == "snapshot" or bool(settings.replace_by) or settings.on_overwrite == "replace"


def twin_of(situation: Situation) -> Load | None:
    """A load of the same content whose rows are still there."""
    load, settings = situation.load, situation.settings
    if not situation.table_exists:
        return None
    live = [other for other in situation.others if other.status == "loaded" and other.table_name == load.table_name]
    twins = [other for other in live if other.digest == load.digest]
    twins_here = [twin for twin in twins if _is_same_file(twin, load) and twin.delivery.id != load.delivery.id]
    if not twins_here:
        if settings.replace_by:  # a day that repeats an earlier one takes back what the days between have changed
            twins = [twin for twin in twins if twin.rows_live == twin.rows_loaded and twin.dated == load.dated]
        if settings.duplicates == "load":  # which takes a new name, but not the old one in a copy of the folder
            twins = [twin for twin in twins if (twin.delivery.path, twin.member) == (load.delivery.path, load.member)]
        return next((twin for twin in twins if twin.rows_live), None)
    current = [other for other in live if _is_same_file(other, load)][-1]
    takes_back_later_upserts = bool(settings.replace_by) and twins_here[-1].delivery.id != current.delivery.id
    return None if situation.force or takes_back_later_upserts else twins_here[-1]


def duplicated(situation: Situation) -> Load | None:
    """The load that makes this part a duplicate, although its file as a whole is none.

    A part must load again where the other parts, or its own being there, would take its earlier rows away.
    """
    load, settings, twin = situation.load, situation.settings, twin_of(situation)
    if twin is None or twin.delivery.id == load.delivery.id:
        return twin
    is_a_piece = load.digest != load.delivery.sha256
    replaces_path = settings.on_overwrite == "replace" and bool(situation.at_path)
    if is_a_piece and (settings.mode == "snapshot" or replaces_path):
        return None
    is_replaced_by_others = situation.shares_table and (bool(settings.replace_by) or load.member is None)
    return None if is_replaced_by_others else twin


def decide(situation: Situation, rows: int, has_load_id: bool) -> Policy | Outranked:
    """Raises `Held` where the settings have to say. What the rows have yet to prove is for `check`."""
    settings = situation.settings
    if settings.mode == "snapshot":
        return _snapshot(situation, rows)
    if not situation.table_exists:
        return Append()
    policy = _at_its_path(situation)
    if isinstance(policy, Outranked):
        return policy
    replaces = policy.replaces if isinstance(policy, Version) else ()
    if settings.replace_by:
        return Upsert(_newer(situation, ("loaded",)), replaces, situation.companions)
    if not has_load_id and any(loser.rows_live for loser in replaces):
        raise Held(
            "An earlier version of the file is loaded, and the table has no _load_id column to tell its rows by. "
            'Set replace_by to the columns that do, or on_overwrite = "append".',
            "replace_by",
        )
    return policy


def check_correction(sketch: Sketch, earlier: Load) -> None:
    if sketch.share_of_earlier <= _MOST:
        raise _overwritten(
            f"The file at this path changed, and only {sketch.share_of_earlier:.0%} of the earlier rows "
            "are still in it. It may be a correction or a new delivery under the old name."
        )
    if sketch.earliest and earlier.earliest and sketch.earliest > earlier.earliest:
        raise _overwritten(
            f"The file at this path changed, and its earliest date moved on from {earlier.earliest} "
            f"to {sketch.earliest}. It may be a rolling window, which replace_by loads without doubling rows."
        )


def check_unshared(loser: Load, heirs: Sequence[Load]) -> None:
    """Rows that two files have delivered are loaded once, so they must not go with one of them."""
    if heir := next((heir for heir in heirs if heir.delivery.address != loser.delivery.address), None):
        raise Held(
            f"It would replace rows of its earlier version that {heir.delivery.path!r} has delivered too. "
            f"Set replace_by to the columns that identify a row, or undo load {loser.id} to leave them to that file.",
            "replace_by",
        )


def check_new(share_loaded: float, source: Load) -> None:
    if share_loaded > _MOST:
        name = source.member or source.delivery.path
        raise Held(
            f"About {share_loaded:.0%} of its rows are loaded already, as from {name!r}. "
            'Set replace_by to the columns that identify a row, or mode = "snapshot" if each file is the whole table, '
            'or duplicates = "load".',
            "duplicates",
        )


def check_outranked_rows(count: int, has_load_id: bool) -> None:
    if count and not has_load_id:
        raise Held(
            "A newer file is loaded, and the table has no _load_id column to tell whose rows this one would "
            "replace. If this file is the one that counts, deliver it again, with no earlier date in its name."
        )


def is_settled_by_resend(held: Load, settings: Settings) -> bool:
    """A file that was sent again, mended, settles the faulty one. One that may be another day's stays held."""
    may_be_another_day = settings.on_overwrite == "append" or held.setting in ("on_overwrite", *TEACHABLE)
    return not may_be_another_day


def _snapshot(situation: Situation, rows: int) -> Snapshot | Append | Outranked:
    if not rows and situation.settings.max_rejects is None:
        raise Held(
            "The file has no rows, and as a snapshot it would empty the table. Set max_rejects to allow that.",
            "max_rejects",
        )
    if situation.companions:
        return Append()  # the first of them has emptied the table
    newer = _newer(situation, ("loaded", "duplicate")) if situation.table_exists else []
    return Outranked(f"A newer snapshot is loaded (load {newer[0].id}).") if newer else Snapshot()


def _at_its_path(situation: Situation) -> Append | Version | Outranked:
    """What the load is to the other versions of its file."""
    load, settings, at_path = situation.load, situation.settings, situation.at_path
    live = [other for other in at_path if other.status == "loaded"]
    itself = [other for other in live if _has_same_bytes(other, load)]
    in_its_table = [other for other in live if other.table_name == load.table_name]
    earlier = [other for other in in_its_table if other in itself or _is_same_period(other, load)]
    versions_add_up = settings.on_overwrite == "append" or (settings.replace_by and not settings.on_overwrite)
    if versions_add_up:
        return Version([other for other in earlier if other in itself]) if situation.force else Append()
    if not earlier:
        return Append(must_be_new=settings.duplicates != "load" and not itself)
    if any(other.delivery.id > load.delivery.id for other in earlier):
        if settings.on_overwrite == "replace":
            return Outranked("A newer version of the file is loaded.")
        raise _overwritten("A newer version of the file is loaded, and this one may be an earlier day.")
    if situation.force or settings.on_overwrite == "replace":
        return Version(earlier)
    if load.member is None and len({other.member for other in earlier}) > 1:
        raise _overwritten("The archive had several files for this table, and now has one, which may replace them all.")
    goes_back = any(other.status == "replaced" and other.digest == load.digest for other in at_path)
    last = [other for other in earlier if other.delivery.id == earlier[-1].delivery.id]
    is_proved_elsewhere = goes_back or situation.is_aside  # a corrected file's summary may have changed throughout
    return Version(last, must_correct=None if is_proved_elsewhere else max(last, key=lambda other: other.rows_loaded))


def _newer(situation: Situation, statuses: Sequence[str]) -> list[Load]:
    rivals = [other for other in situation.others if other.status in statuses]
    return [other for other in rivals if _outranks(other, situation.load)]


def _outranks(other: Load, load: Load) -> bool:
    """By the dates in their names if both have one, or else by when they landed."""
    theirs, mine = other.delivery, load.delivery
    if _is_same_file(other, load):
        return theirs.id > mine.id  # the ledger's order, because a restored file brings its old time along
    if other.dated and load.dated and other.dated != load.dated:
        return other.dated > load.dated
    if theirs.address == mine.address:
        return theirs.id > mine.id
    return (theirs.modified, theirs.recorded) > (mine.modified, mine.recorded)  # a blob's time counts in whole seconds


def _is_same_file(one: Load, other: Load) -> bool:
    """An archive's only file has no member's name, so it may be any of those that it had before or has after."""
    may_be_same_member = one.member == other.member or None in (one.member, other.member)
    return one.delivery.address == other.delivery.address and may_be_same_member


def _has_same_bytes(one: Load, other: Load) -> bool:
    return one.digest == other.digest or (one.delivery.sha256, one.member) == (other.delivery.sha256, other.member)


def _is_same_period(one: Load, other: Load) -> bool:
    return not (one.periods and other.periods) or bool(set(one.periods) & set(other.periods))


def _overwritten(cause: str) -> Held:
    return Held(f'{cause} Set on_overwrite to "replace" or "append".', "on_overwrite")
