"""Deliveries beside loads whose rows bear no `_load_id`. Those rows can be compared, but not told by their file."""

from __future__ import annotations

from collections.abc import Sequence

import polars as pl

from dropload.conclusions import MOST, Policy
from dropload.errors import Held
from dropload.loads import Load
from dropload.questions import ADDS, ADDS_AT_ITS_PATH, GIVE_UP, Answer, toss_up
from dropload.reconciling.feed import Feed
from dropload.reconciling.replaying import Replay
from dropload.timeline import kinship
from dropload.timeline.playing import Step
from dropload.timeline.rows import NO_LOAD, OWNER, REF, is_among, paired


def check_is_no_correction(feed: Feed, loads: Sequence[Load], policy: Policy) -> None:
    """Going by its name. Its rows look like an overlap, since those of its earlier version cannot be left out."""
    for load in loads:
        for other in _versions_of(load, feed, policy):
            if load.dated or load.label.version != other.label.version:
                raise _needs_replace_by(load, other)


def vet_untraced(replay: Replay) -> None:
    if not replay.feed.untraced or replay.policy.mode not in ("append", "window"):
        return
    arrived = {load.id for load in replay.arrived}
    for step in replay.steps:
        load = step.loads[-1]
        if load.id not in arrived or load.facts.adds_up:
            continue
        for other in _versions_of(load, replay.feed, replay.policy):
            if other.id not in replay.gone_ids and _may_correct(replay, step, other):
                raise _needs_replace_by(load, other)
        if replay.policy.mode == "append":
            _check_is_mostly_new(replay, step)


def _versions_of(load: Load, feed: Feed, policy: Policy) -> list[Load]:
    def is_a_version(other: Load) -> bool:
        is_overwritten = load.facts.replaces_its_path and kinship.is_same_file(load, other)
        earlier, later = kinship.in_order([other, load])
        return is_overwritten or kinship.is_same_period(later, earlier, policy)

    peers = [other for other in feed.untraced.values() if other.rows_live and other.partition == load.partition]
    return [] if load.facts.adds_up else list(filter(is_a_version, peers))


def _may_correct(replay: Replay, step: Step, other: Load) -> bool:
    load, comparer = step.loads[-1], replay.comparer
    is_named_so = kinship.is_same_file(load, other) or load.rank.version != other.rank.version
    has_fewer_rows = step.rows.height < (other.facts.rows or other.rows_loaded)
    if not step.written.height and not has_fewer_rows:
        return False  # a resend
    if replay.policy.mode == "window":  # where a key finds the changed rows, but not those that it lacks
        left = _orphans(step.compared).join(pl.concat([step.repeated[[REF]], step.ended[[REF]]]), on=REF, how="anti")
        is_elsewhere = load.facts.replaces_its_path and not kinship.is_same_period(load, other, replay.policy)
        return is_elsewhere or (is_named_so and left.height > 0 and (has_fewer_rows or comparer.key is None))
    if not step.written.height:  # an extract, unless its name says that it is a version
        return kinship.is_same_file(load, other) or load.label.version > other.label.version
    identity = comparer.identity([load], comparer.key_for(load, step.rows))
    return is_named_so or bool(is_among(step.rows, _orphans(step.compared), identity).any())


def _check_is_mostly_new(replay: Replay, step: Step) -> None:
    load, policy = step.loads[-1], replay.policy
    same = paired(step.rows, _orphans(step.compared), replay.comparer.content(step.loads)).height
    if step.written.height and same > MOST * step.rows.height:
        raise Held(
            f"{same / step.rows.height:.0%} of its rows are loaded already, with no _load_id to tell from which file. "
            'Set replace_by to the columns that identify a row, or duplicates = "load".',
            "duplicates",
            toss_up("Most of a file's rows are loaded already.", ADDS, GIVE_UP),
        )
    may_be_a_resend = any(kinship.may_repeat(load, other, policy) for other in replay.others)
    if same and not step.written.height and not may_be_a_resend:
        raise Held(
            "It has a new date, and only rows that are loaded: the same list again, or new facts that are alike. "
            'Set mode = "snapshot", or duplicates = "load".',
            "duplicates",
            toss_up(
                "A file of a new date has only rows that are loaded.",
                ADDS,
                Answer("Each file is the whole table: the newest counts", {"mode": "snapshot"}),
                GIVE_UP,
            ),
        )


def _orphans(places: pl.DataFrame) -> pl.DataFrame:
    return places.filter(pl.col(OWNER) == NO_LOAD)


def _needs_replace_by(load: Load, other: Load) -> Held:
    is_same_file = kinship.is_same_file(load, other)
    adding = 'on_overwrite = "append"' if is_same_file else 'duplicates = "load"'
    return Held(
        f"Another version of the file is loaded ({other.name!r}), and its rows have no _load_id to tell them by. "
        f"A correction needs replace_by: set it to the columns that do. If the file only adds rows, set {adding}.",
        "replace_by",
        toss_up("A file has changed under its old name.", ADDS_AT_ITS_PATH, GIVE_UP)
        if is_same_file
        else toss_up("A file is named like a version of one whose rows have no _load_id.", ADDS, GIVE_UP),
    )
