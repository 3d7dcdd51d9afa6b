"""What holds a delivery once it is known what it would do: a version in doubt, or a loss too large to believe."""

from __future__ import annotations

import polars as pl

from dropload.conclusions import Policy
from dropload.errors import Held
from dropload.feeds import Settings
from dropload.loads import Load
from dropload.parts.part import SHEET
from dropload.questions import GIVE_UP, Answer, failed_check, toss_up
from dropload.reconciling.replaying import Replay
from dropload.timeline import kinship, policy, voids
from dropload.timeline.evidence import Evidence
from dropload.timeline.playing import Step
from dropload.timeline.rows import OWNER
from dropload.timeline.versions import Doubt

_DELIVERIES_COMPARED = 20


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
        if not step.absent.height or any(load.facts.is_accepted for load in (*step.loads, *replay.arrived)):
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
        together = Answer(
            "Rows of one key belong together, and replace its earlier rows",
            {"replace_by": list(key), "mode": None, "key": None},
        )
        raise Held(
            f"The key ({', '.join(key)}) is more than once in the earlier file {load.name!r} (load "
            f"{load.delivery.id}), so it is not plain which row counts. Set key to columns that tell its rows apart, "
            "or replace_by if the rows of one key belong together.",
            "key",
            toss_up("The key is more than once in an earlier file.", together, GIVE_UP),
        )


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
        voids.check_groups(rows, step.absent, step.compared, step.rows, texts)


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


ADDS_AT_ITS_PATH = Answer("A file under an old name is a new delivery: add its rows", {"on_overwrite": "append"})
ADDS = Answer("Such files are new deliveries: add their rows", {"duplicates": "load"})


def _version_or_more(load: Load, doubt: Doubt) -> Held:
    earlier = doubt.earlier
    this_once = Answer("This one replaces the earlier", for_file="accept")
    if kinship.is_same_file(load, earlier):
        replaces = Answer(
            "A file under an old name is a correction: replace the earlier rows", {"on_overwrite": "replace"}
        )
        return Held(
            f"The file at this path changed, and {doubt.reason}. It may be a correction or a new delivery under the "
            'old name. Set on_overwrite to "replace" or "append".',
            "on_overwrite",
            toss_up("A file has changed under its old name.", replaces, ADDS_AT_ITS_PATH, this_once, GIVE_UP),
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
