"""Whether a file is the mended resend of a held one at its path. If not, that may be another day's, and stays held."""

from __future__ import annotations

import io
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import cast

from dropload.conclusions import MOST, Policy
from dropload.errors import Held
from dropload.feeds import Settings
from dropload.formats.archives import unpack
from dropload.formats.content import Content
from dropload.formats.rereading import Opener, Rereadable
from dropload.formats.unpacking import Allowance
from dropload.labels import label_of
from dropload.loads import TEACHABLE, Load
from dropload.parts.paperwork import sort_by_name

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
    """All but those that were at fault. Where the rows have no days, most will do, as for any new version.

    That goes for each text file in an archive, since another day's archive may repeat one that seldom changes.
    """
    try:
        hashes = (list(map(hash, _lines(file))) for file in _text_files(faulty.open, Allowance(faulty.size)))
        files = [set(lines[1:] or lines) for lines in hashes]  # the header may be what was mended
        missing = set[int]().union(*files)
        for file in _text_files(mended.open, Allowance(mended.size)) if files else ():
            missing.difference_update(map(hash, _lines(file)))
    except Held:  # a damaged archive
        return False
    may_have_a_bad_end = held.setting == "check_complete"
    is_a_version = not new.facts.spans and all(len(own & missing) < MOST * len(own) for own in files if own)
    return bool(files) and (is_a_version or len(missing) <= held.rows_rejected + may_have_a_bad_end)


def has_new_days(load: Load, policy: Policy) -> bool:
    """Whether an archive's member is one that no other day's archive would have."""
    adds_days = policy.mode in ("append", "window") and policy.date_column in load.facts.spans
    return load.member is not None and adds_days and load.facts.counts.new > 0


def has_a_member(faulty: Content, digests: Collection[str | None]) -> bool:
    """So it is the same delivery, whatever was wrong with its other members."""
    with suppress(Held):  # damage
        members = unpack(faulty.open, Allowance(faulty.size)).members if digests else None
        return any(Content(Rereadable(one.open).open, one.size).sha256 in digests for one in members or ())
    return False


def _text_files(open_file: Opener, allowance: Allowance, depth: int = 0) -> Iterator[Opener]:
    """The file itself, or those that are packed in it. A control file may be what was mended, so it is left out."""
    file = unpack(open_file, allowance, depth, can_seek=not depth)
    if file.members is None and _is_text(file.head):
        yield file.open
    for member in file.members or ():
        if not sort_by_name(member.name):
            yield from _text_files(Rereadable(member.open).open, allowance, depth + len(file.packings))


def _is_text(head: bytes) -> bool:
    return b"\0" not in head[:_TELLS_TEXT] or head.startswith((b"\xff\xfe", b"\xfe\xff"))


def _lines(open_file: Opener) -> Iterator[str]:
    """Any bytes decode as Latin-1, and equal lines stay equal."""
    with open_file() as data, io.TextIOWrapper(io.BufferedReader(cast(io.RawIOBase, data)), "latin-1") as file:
        yield from filter(None, (line.strip("\n\0") for line in file))
