"""What is left of a policy when a setting that made it is taken out of feeds.toml."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from dropload.conclusions import Policy
from dropload.errors import Held
from dropload.feeds import Settings
from dropload.loads import Load
from dropload.questions import Answer, toss_up
from dropload.timeline.pinning import given


def unpinned(policy: Policy, settings: Settings, feed: str, get_loads: Callable[[], Sequence[Load]]) -> Policy:
    """One that describes the table as well, and leaves the rest to detection. Raises `Held` if there is none."""
    removed = [name for name in policy.imposed if name not in given(settings)]
    if not removed:
        return policy
    loads = get_loads()
    if not loads:
        return Policy()
    shaping = [name for name in removed if _has_shaped_the_table(name, policy, settings, loads)]
    has_only_added = not policy.delete_when and not any(
        load.rows_replaced or load.facts.counts.unchanged for load in loads
    )
    if shaping and ("partition_by" in shaping or not has_only_added):
        raise _ask(shaping, policy, feed)
    if shaping:
        policy = replace(policy, mode="append", why="", key=None, is_pinned=False)
    if "key" in removed and not settings.replace_by:
        policy = replace(policy, key=None)
    if "date_column" in removed and policy.mode != "window":
        policy = replace(policy, date_column=None)
    # replace_by stays on record until the key that follows it has been tried on the earlier files.
    return replace(
        policy, imposed=tuple(name for name in policy.imposed if name not in removed or name == "replace_by")
    )


def _has_shaped_the_table(name: str, policy: Policy, settings: Settings, loads: Sequence[Load]) -> bool:
    """And no other setting has taken its place."""
    keeps_its_mode = not settings.replace_by and settings.mode in ("detect", policy.mode)
    if name == "partition_by":
        return bool(policy.parted_by)
    if not keeps_its_mode or policy.mode == "append":
        return False
    if name == "replace_by":
        return settings.mode == "detect" or settings.key is None
    if name == "key":
        return policy.mode != "snapshot" and bool(policy.key)
    if name == "date_column":
        return policy.mode == "window" and any(len(load.facts.spans) > 1 for load in loads)
    return True


def _ask(names: Sequence[str], policy: Policy, feed: str) -> Held:
    values: dict[str, object] = {
        "mode": policy.mode,
        "replace_by": list(policy.key or ()),
        "key": list(policy.key or ()),
        "date_column": policy.date_column,
        "partition_by": list(policy.parted_by),
    }
    before = {name: values[name] for name in names} | ({"mode": None} if "replace_by" in names else {})
    answers = [Answer("Go on as before", before)]
    if "partition_by" in names:
        answers.append(Answer("The files are all of one kind: compare each with all", before | {"partition_by": []}))
    elif {"mode", "replace_by"} & set(names):
        answers.append(
            Answer("Keep the rows of all files, and bring back those that were replaced", {"mode": "append"})
        )
    cause = f"The feed's settings no longer have {' and '.join(names)}, under which its table was loaded ({policy})."
    return Held(
        f"{cause} Set what should count now, or have it detected from all the files with `dropload rebuild {feed}`.",
        names[0],
        toss_up(cause, *answers),
    )
