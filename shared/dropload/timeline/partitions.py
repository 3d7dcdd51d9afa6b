"""Whether a feed's files are those of several stores, accounts or channels.

They are if the values of a tag arrive side by side, and rows do not move between them. A serial never recurs.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date, timedelta
from typing import Literal

import polars as pl

from dropload.conclusions import MOST, Partition, Policy
from dropload.errors import Held, quoted
from dropload.loads import Load
from dropload.names import unused, without_extension
from dropload.questions import Answer, toss_up
from dropload.timeline import kinship, tags
from dropload.timeline.evidence import Evidence
from dropload.timeline.rows import OWNER
from dropload.timeline.suspects import Suspect, when

Likeness = Literal["identical", "same rows", "same keys", "by chance", "apart"]

_SOON = timedelta(hours=12)


def concluded(policy: Policy, found: Sequence[Suspect], evidence: Evidence) -> Policy:
    """`evidence` is against the rows of all partitions. Raises `Held` where they cannot tell."""
    doubts = []
    for suspect in found:
        tag = suspect.partition.tag
        others = [partition for partition in policy.partitions if partition.tag != tag]
        was_taken = len(others) < len(policy.partitions)
        suspect = _beyond(others, suspect)
        if not was_taken and not suspect.is_worth_a_look:
            continue
        likeness = _likeness(suspect, evidence)
        verdict = _verdict(suspect, likeness, evidence.has_own_dates, was_taken)
        if verdict == "partition":
            column = unused(suspect.partition.column, (partition.column for partition in others))
            partition = replace(suspect.partition, column=column, is_proved=suspect.recurs)
            policy = replace(policy, partitions=tuple(sorted([*others, partition], key=lambda one: one.column)))
        elif verdict == "doubt":
            doubts.append(suspect)
        else:
            policy = replace(policy, partitions=tuple(others))
        if verdict == "refuted":
            policy = _refuted(policy, suspect)
    for suspect in doubts:
        if _beyond(policy.partitions, suspect).beside:
            raise _ask(suspect)
    return policy


def pinned(
    names: Sequence[str], load: Load, others: Sequence[Load], policy: Policy, columns: Collection[str]
) -> Policy:
    """As partition_by says. It names columns, the keys of titles, or `source` for the name."""
    known = {partition.column: partition for partition in policy.partitions}
    partitions, group_columns = [], []
    for name in names:
        if tags.STATED + name in load.facts.tags:
            partitions.append(Partition(tags.STATED + name, name, is_proved=True))
        elif name in columns:
            group_columns.append(name)
        elif name in known and known[name].is_proved and known[name].tag != tags.WORDS:
            partitions.append(known[name])
        elif name == tags.SOURCE:
            common = tags.common_words([load, *others])
            has_shown_itself = len(common) < len(kinship.words_of(load))
            partitions.append(Partition(tags.WHOLE_NAME, name, common, is_proved=has_shown_itself))
        elif name in load.label.titles:
            partitions.append(Partition(tags.TITLE + name, name, is_proved=True))
        else:
            raise Held(f"partition_by names {quoted(name)}, but the file has no such column or title.", "partition_by")
    return replace(policy, partitions=tuple(partitions), group_columns=tuple(group_columns))


def with_mixed_columns(policy: Policy, load: Load) -> Policy:
    """A column that has had one value in each file may come with several, and then its values part the rows."""
    by_column = [partition for partition in policy.partitions if partition.tag.startswith(tags.COLUMN)]
    mixed = [partition for partition in by_column if load.facts.rows and partition.tag not in load.facts.tags]
    return replace(
        policy,
        partitions=tuple(partition for partition in policy.partitions if partition not in mixed),
        group_columns=(*policy.group_columns, *(partition.column for partition in mixed)),
    )


def with_further_words(policy: Policy, load: Load, others: Sequence[Load]) -> Policy:
    """`lyon_web` and `lyon_shop` have a word in common only until `nice_web` comes beside them."""
    loads, partitions = [load, *others], []
    for partition in policy.partitions:
        common = set(partition.common_words)
        having = [one for one in loads if common <= {word.casefold() for word in kinship.words_of(one)}]
        last = max(map(when, having), default=date.min)
        beside = [one for one in loads if one not in having and when(one) <= last]  # a new name would come after
        still = tuple(word for word in tags.common_words([*having, *beside]) if word in common) if beside else None
        partitions.append(partition if still is None else replace(partition, common_words=still))
    return replace(policy, partitions=tuple(partitions))


def check_is_no_twin(load: Load, others: Sequence[Load], policy: Policy, has_other_rows: bool) -> None:
    """For a file that would replace another's rows. With mostly the same ones, a suffix marks a version."""
    peers = [other for other in others if other.partition == load.partition]
    for longer, shorter in [(load, peers), *((peer, [load]) for peer in peers)]:
        twin = _plain_twin(longer, shorter)
        may_be_a_store = has_other_rows or not _has_a_suffix(longer)
        if twin and may_be_a_store and not any(_has_landed_between(other, longer, twin) for other in peers):
            raise _ask_about_twins(longer, twin, policy)


def check_suffix_is_no_store(load: Load, others: Sequence[Load], policy: Policy) -> None:
    """A further word marks a later version. It may not, if it lands with the plain name day after day."""
    loads = [load, *others]
    for longer in (one for one in loads if load.dated and one.dated == load.dated):
        twin = _plain_twin(longer, loads)
        if twin is None or load.id not in (longer.id, twin.id):
            continue
        namesakes = [other for other in others if kinship.words_of(other) == kinship.words_of(longer)]
        if any(other.dated != load.dated and _plain_twin(other, loads) for other in namesakes):
            raise _ask_about_twins(longer, twin, policy)


def _plain_twin(load: Load, others: Sequence[Load]) -> Load | None:
    """The file that has landed with it, under the same name less a word that is not known to mark a version."""
    if load.label.version or not load.dated:
        return None
    shorter = (other for other in others if len(kinship.words_of(other)) < len(kinship.words_of(load)))
    twins = (other for other in shorter if kinship.have_one_date(load, other) and kinship.have_one_name(load, other))
    return next((other for other in twins if abs(other.delivery.modified - load.delivery.modified) < _SOON), None)


def _has_a_suffix(load: Load) -> bool:
    """`sales_2027-03-12_new` has one, and `sales_york_2027-03-12` has none."""
    return any(without_extension(load.name).rstrip(")]").endswith(word) for word in load.label.words[-1:])


def _has_landed_between(load: Load, one: Load, other: Load) -> bool:
    first, last = sorted((one.delivery.modified, other.delivery.modified))
    return load.dated != one.dated and first < load.delivery.modified < last


def _ask_about_twins(longer: Load, twin: Load, policy: Policy) -> Held:
    values = {one.id: "_".join(one.label.words) for one in (longer, twin)}
    return _ask(Suspect(Partition(tags.WORDS, tags.SOURCE), longer, [twin], values, policy))


def check_has_its_tags(load: Load, others: Sequence[Load], policy: Policy) -> None:
    """Such a file may be one store's under a wrong name, or the sum of them all. An earlier one has settled that."""
    if load.facts.is_accepted or not load.facts.rows or any(other.partition == load.partition for other in others):
        return
    if len({other.partition for other in others}) == 1 and any(_plain_twin(other, [load]) for other in others):
        return  # a person has said that the two are of different stores
    columns = [partition.column for partition in policy.partitions]
    if lacking := next((column for column in columns if not load.facts.partition.get(column)), None):
        raise Held(
            f"The feed's files each say which {lacking} they are of, and this one does not.",
            "checks",
            toss_up(
                "A file does not say which partition it is of.",
                Answer("It is a partition of its own: load it", for_file="accept"),
                Answer("The file is wrong: give up on it", for_file="give_up"),
            ),
        )


def _verdict(
    suspect: Suspect, likeness: Likeness, has_own_dates: bool, was_taken: bool
) -> Literal["partition", "none", "refuted", "doubt"]:
    is_a_unit = suspect.recurs or suspect.names_a_unit
    if suspect.tells_the_time or (suspect.may_be_a_time and suspect.partition.tag in suspect.policy.refuted):
        return "refuted"
    may_be_later_lists = suspect.may_be_a_time or suspect.may_count_a_days_runs
    if may_be_later_lists and likeness == "same rows" and suspect.beside and not has_own_dates:
        return "doubt"
    if suspect.is_a_serial:
        return "refuted" if likeness in ("identical", "same rows") else "none"
    if suspect.is_a_bare_number and suspect.rivals and not was_taken:
        may_be_two_lists = likeness == "same rows" and suspect.together and not has_own_dates
        return "doubt" if may_be_two_lists and not (suspect.counts_up or suspect.policy.is_pinned) else "none"
    if likeness in ("identical", "same rows"):
        if not suspect.together:
            return "partition" if was_taken and suspect.names_a_unit else "refuted"
        if has_own_dates and not suspect.names_a_unit:
            return "refuted"
        is_the_same_list = likeness == "identical" or not has_own_dates
        return "partition" if is_a_unit and is_the_same_list else "doubt"
    if likeness == "same keys" and suspect.beside:
        is_restated = not suspect.together and not is_a_unit  # a serial on windows of figures that move
        return "partition" if is_a_unit else "none" if is_restated else "doubt"
    if suspect.numbers_parts and likeness != "same keys":
        return "none"
    if suspect.partition.tag in suspect.policy.refuted and not suspect.together:
        return "none"
    would_be_confused = likeness == "by chance" and not suspect.partition.tag.startswith(tags.NUMBER)
    is_likely = suspect.recurs or would_be_confused or (suspect.names_a_unit and bool(suspect.beside))
    return "partition" if is_likely or was_taken else "none"


def _likeness(suspect: Suspect, evidence: Evidence) -> Likeness:
    """Of its rows and its rivals', but for the tag's own column."""
    comparer, rivals = evidence.comparer, [other.id for other in suspect.beside or suspect.rivals]
    columns = [name for name in comparer.columns if tags.COLUMN + name != suspect.partition.tag]
    theirs = evidence.old.filter(pl.col(OWNER).is_in(rivals))
    against = replace(evidence, comparer=replace(comparer, columns=columns), old=theirs)
    against = against.on_shared_days if against.has_own_dates else against.neighbour
    if against.old.is_empty() or against.new.is_empty():
        return "apart"
    if against.has_only_repeats and against.their_rows == against.new.height:
        return "identical"
    fewer = min(against.old.height, against.new.height)
    is_a_small_overlap = against.has_own_dates and against.shared_days == 1 and against.has_a_run
    if against.telling.height > MOST * fewer or (is_a_small_overlap and not suspect.together):
        return "same rows"
    if against.key is not None and against.identities_again > MOST * fewer:
        return "same keys"
    return "by chance" if against.telling.height else "apart"


def _beyond(partitions: Sequence[Partition], suspect: Suspect) -> Suspect:
    """Among the loads that these partitions do not tell from it already."""
    load, *others = tags.partitioned([suspect.load, *suspect.others], partitions)
    return replace(suspect, others=[other for other in others if other.partition == load.partition])


def _refuted(policy: Policy, suspect: Suspect) -> Policy:
    """A column with another code in each export, while the rows stay the same, is a stamp."""
    tag, value = suspect.partition.tag, suspect.values[suspect.load.id]
    is_a_stamp = tag.startswith(tags.COLUMN) and not suspect.recurs and any(map(str.isdigit, value))
    stamps = {*policy.stamps, suspect.partition.column} if is_a_stamp else policy.stamps
    return replace(policy, refuted=tuple(sorted({*policy.refuted, tag})), stamps=tuple(sorted(stamps)))


def _ask(suspect: Suspect) -> Held:
    partition, other = suspect.partition, suspect.beside[0]
    kind, _, name = partition.tag.partition(":")
    is_in_the_name = partition.tag == tags.WORDS or f"{kind}:" == tags.NUMBER
    column = tags.SOURCE if is_in_the_name else name
    values = f"{quoted(suspect.values[suspect.load.id])} and {quoted(suspect.values[other.id])}"
    cause = f"Files of one date have the same keys, and differ in their {'names' if is_in_the_name else name}."
    earlier = [partition.column for partition in suspect.policy.partitions if partition.column != column]
    return Held(
        f"{cause} {values} may be two stores or accounts, or two versions. `dropload settle` sets partition_by.",
        "partition_by",
        toss_up(
            cause,
            Answer("They are of different stores or accounts: keep them apart", {"partition_by": [*earlier, column]}),
            Answer("They are of the same one", {"partition_by": earlier}),
            evidence=[suspect.load.delivery.path, other.delivery.path],
        ),
    )
