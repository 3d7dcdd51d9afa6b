"""What holds a delivery once it is known what it would do: a version in doubt, or a loss too large to believe."""

from __future__ import annotations

import polars as pl

from dropload.conclusions import MOST, Policy
from dropload.errors import Held
from dropload.feeds import Settings
from dropload.loads import Load
from dropload.parts.part import SHEET
from dropload.questions import (
    ADDS,
    ADDS_AT_ITS_PATH,
    CORRECTS_ITS_PATH,
    GIVE_UP,
    Answer,
    failed_check,
    side_by_side,
    toss_up,
)
from dropload.reconciling.replaying import Replay
from dropload.tables.fetching import Wanted
from dropload.timeline import kinship, partitions, policy, voids, words
from dropload.timeline.answers import belong_together
from dropload.timeline.evidence import Evidence
from dropload.timeline.playing import Step
from dropload.timeline.rows import OWNER
from dropload.timeline.versions import Doubt

_DELIVERIES_COMPARED = 20
_FEWEST_UNDONE = 2  # changes; one may have been a mistake


def vet(replay: Replay, settings: Settings) -> None:
    arrived = {load.id for load in replay.arrived}
    for step in replay.steps:
        load, is_new = step.loads[-1], any(load.id in arrived for load in step.loads)
        if replay.is_redo and replay.policy.mode == "upsert" and not settings.replace_by:
            _check_has_each_key_once(replay, step)
        if step.doubt and (is_new or step.doubt.earlier.id in arrived):
            raise _version_or_more(load, step.doubt)
        if step.absent.height and replay.policy.mode == "window" and not replay.policy.is_pinned:
            _check_is_no_list_of_open_items(replay, step)
        if any(load.facts.is_accepted for load in (*step.loads, *replay.arrived)):
            continue
        if step.ended.height and settings.partition_by is None:
            _check_replaces_no_other_store(replay, step)
        if is_new and step.repeated.height and replay.policy.mode == "append" and not step.is_version:
            _check_is_no_repeat_order(replay, step)
        if is_new and replay.policy.mode == "snapshot" and not replay.policy.is_pinned:
            _check_changes_last(replay, step)
        if is_new and step.is_version and settings.on_overwrite is None and not replay.policy.is_pinned:
            _check_is_a_correction(replay, step)
        if not step.absent.height:
            continue
        if not is_new:
            if settings.checks and replay.policy.mode == "window" and not load.facts.counts.removed:
                _check_groups_of_a_later_file(replay, step)
            continue
        is_inferred_version = step.is_version and not (load.facts.replaces_its_path or load.has_to_replace)
        if is_inferred_version and replay.policy.mode == "append":
            _check_is_not_resent(replay, step)
        if settings.checks and step.is_complete:
            _check_loss(replay, step)
        if settings.checks and (step.is_complete or is_inferred_version):
            _check_groups(replay, step)


def check_can_be_redone(replay: Replay) -> None:
    """`history_days` may have discarded rows that count under the new policy."""
    if not replay.is_redo or any(load.facts.is_accepted for load in replay.arrived):
        return
    # Release 1.0.0 kept no history, and its feeds go on from what they have.
    has_lost_rows = any(not load.restorable and not load.is_of_format_1 for load in replay.others)
    if has_lost_rows and _needs_all_rows(replay.feed.memory.policy, replay.policy):
        from_now = Answer("Leave the table's earlier rows as they are, and go on from here", for_file="accept")
        raise Held(
            f"The feed would now be: {replay.policy}. Its earlier files cannot be redone under that, since "
            f"history_days has discarded some of their rows. `dropload rebuild {replay.feed.name}` reads them again.",
            "history_days",
            toss_up("A change of settings needs rows that are no longer kept.", from_now, GIVE_UP),
        )


def _needs_all_rows(before: Policy, after: Policy) -> bool:
    if set(before.parted_by) != set(after.parted_by) and before.mode != "append":
        return True
    if after.mode == "snapshot":
        return False  # the newest file is all that counts
    if before.mode != after.mode:
        is_the_first_overlap = (before.mode, after.mode) == ("append", "window") and not before.is_pinned
        return not is_the_first_overlap
    has_another_key = before.key != after.key and bool({"key", "replace_by"} & set(after.imposed))
    has_another_date = before.date_column != after.date_column and "date_column" in after.imposed
    return after.mode != "append" and (has_another_key or has_another_date or before.delete_when != after.delete_when)


def _check_has_each_key_once(replay: Replay, step: Step) -> None:
    key = replay.policy.key or ()
    keys = step.rows.select(OWNER, replay.comparer.identity(step.loads, key).alias("key"))
    repeating = set(keys.filter(keys.is_duplicated())[OWNER])
    if load := next((load for load in step.loads if load.id in repeating), None):
        raise Held(
            f"The key ({', '.join(key)}) is more than once in the earlier file {load.name!r} (load "
            f"{load.delivery.id}), so it is not plain which row counts. Set key to columns that tell its rows apart, "
            "or replace_by if the rows of one key belong together.",
            "key",
            toss_up("The key is more than once in an earlier file.", belong_together(key), GIVE_UP),
        )


def _check_replaces_no_other_store(replay: Replay, step: Step) -> None:
    """A correction leaves most rows as they were, or says that it is one, or takes its time."""
    load = step.loads[-1]
    candidates = [*replay.arrived, *replay.others] if load in replay.arrived else replay.arrived
    takes_its_place = step.is_version or replay.policy.mode == "snapshot"
    has_other_rows = step.repeated.height <= MOST * step.rows.height
    if takes_its_place:
        partitions.check_is_no_twin(load, candidates, replay.policy, has_other_rows)


def _check_is_no_repeat_order(replay: Replay, step: Step) -> None:
    """`PO_4503` may order what `PO_4501` did. Dates in the rows would tell."""
    load, owners = step.loads[-1], set(step.repeated[OWNER])
    if kinship.span_of(load, replay.policy) or not words.say_one_document(load.label.words):
        return
    if all(kinship.differ_in_a_number(load, other) for other in replay.others if other.id in owners):
        cause = "Its rows are loaded already, but from a file with another document's number."
        raise Held(
            f'{cause} It may be a resend, or the same things again. Set duplicates = "load" if such files are new.',
            "duplicates",
            toss_up(cause, ADDS, Answer("It is a resend: add nothing", for_file="accept")),
        )


def _check_is_a_correction(replay: Replay, step: Step) -> None:
    """With no date in its name or its rows, a file under an old name may as well be the next period's."""
    load = step.loads[-1]
    earlier = kinship.in_order([other for other in replay.others if kinship.is_same_file(load, other)])
    has_a_period = load.dated or load.periods or kinship.span_of(load, replay.policy)
    if has_a_period or not earlier or load.has_to_replace or not step.rows.height:
        return
    evidence = Evidence(replay.comparer, load, step.rows, step.compared, {other.id: other for other in earlier})
    if step.absent.height:
        policy.ask_if_it_rolls_on(evidence)
    may_be_pay = evidence.roles.figures and not words.say_only_a_list(load.label.words)
    if may_be_pay and len(earlier) == 1 and kinship.are_a_month_apart(load, earlier[-1]):
        cause = "A file with amounts has changed under its old name, a month later."
        raise Held(
            f'{cause} It may be the same list again, or the new month\'s. Set on_overwrite to "replace" or "append".',
            "on_overwrite",
            toss_up(cause, CORRECTS_ITS_PATH, ADDS_AT_ITS_PATH, evidence=side_by_side(*evidence.examples())),
        )


def _check_changes_last(replay: Replay, step: Step) -> None:
    """A list's changes last. Those in a day's record, as of who was off sick, are gone on the next day."""
    load = step.loads[-1]
    earlier = [other for other in replay.others if other.partition == load.partition and other.order < load.order]
    if not load.dated or not earlier or not step.changed.height:
        return
    before = kinship.in_order(earlier)[-1]
    if not _FEWEST_UNDONE <= before.facts.counts.changed < step.changed.height / MOST:
        return
    replaced = replay.feed.gather([], Wanted(ended_by={before.id}))
    content = replay.feed.comparer(replaced.rows, replay.policy).content([load])
    as_they_were = replaced.stored.select(content).to_series()
    undone = step.changed.select(replay.comparer.content([load])).to_series().is_in(as_they_were.implode()).sum()
    only_goes_back = undone == step.changed.height  # as when an earlier list is restored
    if undone > MOST * before.facts.counts.changed and not only_goes_back:
        raise policy.ask_about_a_days_record(Evidence(replay.comparer, load, step.rows, step.compared, {}))


def _check_is_no_list_of_open_items(replay: Replay, step: Step) -> None:
    day = replay.comparer.rows.days(replay.policy.date_column or "")
    if voids.are_open_items(step.rows.select(day).to_series(), step.absent.select(day).to_series()):
        raise policy.ask_about_open_items(Evidence(replay.comparer, step.loads[-1], step.rows, step.compared, {}))


def _check_loss(replay: Replay, step: Step) -> None:
    load, comparer = step.loads[-1], replay.comparer
    known = {other.id: other for other in replay.others if other.partition == load.partition}
    churn = {load_id: other.facts.churn for load_id, other in known.items()}
    churn |= {one.loads[-1].id: one.churn for one in replay.steps}
    nearest = sorted(known.values(), key=lambda other: abs(other.rank.moment - load.rank.moment))
    usual = [share for other in nearest[:_DELIVERIES_COMPARED] if (share := churn[other.id]) is not None]
    # With no key, or with a sheet that is named anew, a changed row looks like one that has gone and one that is new.
    has_no_key = comparer.key is None or SHEET in comparer.key
    lost = step.absent.height - (step.written.height - step.changed.height if has_no_key else 0)
    voids.check_loss(lost, step.compared.height, step.rows.height, [share * _gap(load, known) for share in usual])


def _check_groups(replay: Replay, step: Step) -> None:
    if step.rows.height:
        rows, labels = replay.comparer.rows, replay.comparer.roles_for(step.loads[-1], step.rows).labels
        texts = [name for name in labels if rows.types[name].kind == "text"]
        date_column = replay.policy.date_column if replay.policy.mode == "window" else None
        voids.check_groups(rows, step.absent, step.compared, step.rows, texts, date_column)


def _check_groups_of_a_later_file(replay: Replay, step: Step) -> None:
    """It came before there was anything for it to lack."""
    try:
        _check_groups(replay, step)
    except Held as held:
        later = step.loads[-1]
        message = f"The later file {later.name!r} (load {later.delivery.id}) lacks rows that this one has. {held}"
        raise Held(f"{message} If that file is faulty, undo it.", held.setting, held.question) from None


def _check_is_not_resent(replay: Replay, step: Step) -> None:
    """A new version of one file does not speak for another file that has had the same rows."""
    load = step.loads[-1]
    for other in replay.others:
        is_a_resend = other.facts.came_as_a_duplicate and other.facts.chain == step.chain
        if is_a_resend and other.order < load.order and not kinship.is_same_period(load, other, replay.policy):
            raise Held(
                f"It would remove {step.absent.height:,} rows, which {other.delivery.path!r} may have delivered too.",
                "checks",
                failed_check("A new version lacks rows that another file has."),
            )


def _gap(load: Load, others: dict[int, Load]) -> float:
    """How many times as long as usual it has been since the delivery before it. Churn adds up over a gap."""
    moments = pl.Series(sorted({other.rank.moment for other in (load, *others.values())}))
    gaps = moments.diff().dt.total_seconds()
    own, shortest = gaps[int(moments.search_sorted(load.rank.moment))], gaps.min()
    return own / shortest if load.dated and own and isinstance(shortest, int) and shortest else 1


def _version_or_more(load: Load, doubt: Doubt) -> Held:
    earlier = doubt.earlier
    this_once = Answer("This one replaces the earlier", for_file="accept")
    if kinship.is_same_file(load, earlier):
        return Held(
            f"The file at this path changed, and {doubt.reason}. It may be a correction or a new delivery under the "
            'old name. Set on_overwrite to "replace" or "append".',
            "on_overwrite",
            toss_up("A file has changed under its old name.", CORRECTS_ITS_PATH, ADDS_AT_ITS_PATH, this_once, GIVE_UP),
        )
    amends = Answer("Such files amend the rows that they have, and the others stay", {"mode": "window"})
    return Held(
        f"{load.name!r} is named like a version of {earlier.name!r}, and {doubt.reason}. "
        "It may replace it, or add to it. `dropload settle` asks.",
        "duplicates",
        toss_up(
            "A file is named like a version of another, and its rows do not bear that out.",
            this_once,
            amends,
            ADDS,
            GIVE_UP,
        ),
    )
