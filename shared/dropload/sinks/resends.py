"""Whether a file is the mended resend of a held one at its path. If not, that may be another day's, and stays held."""

from __future__ import annotations

import io
from collections.abc import Iterator
from contextlib import closing
from typing import cast

from dropload.conclusions import MOST, Policy
from dropload.feeds import Settings
from dropload.formats.content import Content
from dropload.labels import label_of
from dropload.loads import TEACHABLE, Load

_IS_NO_FAULT = ("on_overwrite", "mode", "partition_by", *TEACHABLE)  # such a hold is a question about the feed
_TELLS_TEXT = 4096  # bytes


def is_never_settled(held: Load, new: Load, policy: Policy, settings: Settings) -> bool:
    """Whatever the new file has in it."""
    tags = [partition.tag for partition in policy.partitions if partition.tag in held.facts.tags]
    is_of_another_partition = any(held.facts.tags[tag] != new.facts.tags.get(tag) for tag in tags)
    return settings.on_overwrite == "append" or held.setting in _IS_NO_FAULT or is_of_another_partition


def takes_its_place(held: Load, new: Load, policy: Policy, settings: Settings) -> bool:
    """Going by what the ledger knows of both."""
    if policy.mode == "snapshot" or settings.on_overwrite == "replace":
        return True
    if held.facts.has_no_rows:
        has_a_new_day_each_time = policy.mode == "append" and policy.date_column and not held.dated
        return not has_a_new_day_each_time
    if held.dated and new.dated and held.dated != new.dated:
        return False
    theirs, mine = (load.facts.spans.get(policy.date_column or "") for load in (held, new))
    if theirs and mine and not (held.dated and new.label.grain == "day"):
        return mine[0] <= theirs[0] and theirs[1] <= mine[1]
    has_its_date = held.dated is not None and (held.dated == new.dated or bool(label_of(held.delivery.path).dated))
    return has_its_date or (bool(held.facts.spans) and held.facts.spans == new.facts.spans)


def has_its_lines(held: Load, faulty: Content, new: Load, mended: Content) -> bool:
    """All but those that were at fault. Where the rows have no days, most will do, as for any new version."""
    if not _is_text(faulty):
        return False
    lines = list(map(hash, _lines(faulty)))
    missing = set(lines[1:] or lines)  # the header may be what was mended
    count = len(missing)
    missing.difference_update(map(hash, _lines(mended)))
    may_have_a_bad_end = held.setting == "check_complete"
    is_a_version = not new.facts.spans and len(missing) < MOST * count
    return is_a_version or len(missing) <= held.rows_rejected + may_have_a_bad_end


def _is_text(content: Content) -> bool:
    with closing(content.open()) as file:
        start = file.read(_TELLS_TEXT)
    return b"\0" not in start or start.startswith((b"\xff\xfe", b"\xfe\xff"))


def _lines(content: Content) -> Iterator[str]:
    """Any bytes decode as Latin-1, and equal lines stay equal."""
    with io.TextIOWrapper(io.BufferedReader(cast(io.RawIOBase, content.open())), "latin-1") as file:
        yield from filter(None, (line.strip("\n\0") for line in file))
