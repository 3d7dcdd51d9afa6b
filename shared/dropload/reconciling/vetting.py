"""What holds a delivery once it is known what it would do: a version in doubt, or a loss too large to believe."""

from __future__ import annotations

import polars as pl

from dropload.errors import Held
from dropload.feeds import Settings
from dropload.loads import Load
from dropload.questions import GIVE_UP, Answer, failed_check, toss_up
from dropload.reconciling.replaying import Replay
from dropload.timeline import kinship, policy, voids
from dropload.timeline.evidence import Evidence
from dropload.timeline.playing import Step
from dropload.timeline.versions import Doubt

_DELIVERIES_COMPARED = 20


def vet(replay: Replay, settings: Settings) -> None:
    arrived = {load.id for load in replay.arrived}
    for step in replay.steps:
        load, is_new = step.loads[-1], any(load.id in arrived for load in step.loads)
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


def check_versions_can_be_told(replay: Replay, settings: Settings) -> None:
    """Without `_load_id`, only a key can say which rows a correction replaces."""
    if replay.feed.is_tracked or replay.policy.mode != "append":
        return
    for load in replay.arrived:
        earlier = [
            other for other in (*replay.others, *replay.gone) if other.rows_live and kinship.is_same_file(load, other)
        ]
        is_a_version = any(kinship.is_same_period(load, other, replay.policy) for other in earlier)
        if (is_a_version or (earlier and settings.on_overwrite == "replace")) and not load.facts.adds_up:
            raise Held(
                "An earlier version of the file is loaded, and the table has no _load_id column to tell its rows by. "
                'Set replace_by to the columns that do, or on_overwrite = "append".',
                "replace_by",
                toss_up("A file has changed under its old name.", _ADDS_AT_ITS_PATH, GIVE_UP),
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
    has_no_key = comparer.key is None  # so a changed row looks like one that has gone and one that is new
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


_ADDS_AT_ITS_PATH = Answer("A file under an old name is a new delivery: add its rows", {"on_overwrite": "append"})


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
            toss_up("A file has changed under its old name.", replaces, _ADDS_AT_ITS_PATH, this_once, GIVE_UP),
        )
    amends = Answer("Such files amend the rows that they have, and the others stay", {"mode": "window"})
    adds = Answer("Such files are new deliveries: add their rows", {"duplicates": "load"})
    return Held(
        f"{load.name!r} is named like a version of {earlier.name!r}, and {doubt.reason}. "
        "It may replace it, or add to it. `dropload settle` asks.",
        "duplicates",
        toss_up(
            "A file is named like a version of another, and its rows do not bear that out.",
            this_once,
            amends,
            adds,
            GIVE_UP,
        ),
    )
