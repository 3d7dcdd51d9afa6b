"""What a load that has just come says about itself: what was concluded, and what that did."""

from __future__ import annotations

from dataclasses import replace

from dropload.conclusions import Policy
from dropload.loads import Load
from dropload.timeline.settlement import Settlement


def told(load: Load, settlement: Settlement, before: Policy, is_first: bool) -> Load:
    policy, counts = settlement.memory.policy, load.facts.counts
    has_changed_policy = not policy.acts_like(before)
    outranked = len(settlement.outranked(load))
    is_only_history = policy.mode == "snapshot" and load.id in settlement.late
    sentences = []
    if load.status == "duplicate":
        sentences.append(
            f"Its {counts.unchanged:,} rows are loaded already."
            if counts.unchanged > 1
            else "Its row is loaded already."
        )
    elif not is_first:
        sentences.append(f"{'new version' if load.facts.is_version else policy.mode}: {counts}.")
    if has_changed_policy and not is_first:
        sentences.append(f"The feed is now: {policy}" + (f" ({policy.why})." if policy.why else "."))
    if is_only_history:
        sentences.append("A newer snapshot is loaded, so this one changes only the history.")
    elif outranked:
        sentences.append(f"{outranked:,} of its rows go only into the history: a newer file has replaced them.")
    if counts.parts_missing:
        sentences.append(f"No row is removed until the {counts.parts_missing} further parts of this date have come.")
    if load.rows_rejected and policy.mode == "window":
        sentences.append("It has rejects, so rows that it lacks stay.")
    rows = 0 if is_only_history else max(0, load.rows_loaded - outranked)
    known = load.knowing(policy_before=before if has_changed_policy else None, is_only_history=is_only_history)
    return replace(known, rows_loaded=rows, message=" ".join(sentences))
