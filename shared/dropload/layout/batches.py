"""Trailer records, each checked against the records since the last trailer of its type."""

from __future__ import annotations

from bisect import bisect
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from dropload.errors import Held
from dropload.formats.rows import Row
from dropload.layout.trailer import Arrived, check_trailer

_MOST_EVIDENCE = 5  # lines of it; a file may have thousands of batches


class BatchEnd(NamedTuple):
    trailer: Row
    arrived: Sequence[Arrived]  # for each table, from the top of the file to this line


def check_batches(ends: Sequence[BatchEnd], header_lines: Sequence[int], has_rows_after: bool) -> list[str]:
    """What the trailers confirm. Raises `Held` if the rows belie one, or if the last rows have none."""
    if has_rows_after:
        raise Held(
            f"The records after the trailer on line {ends[-1].trailer.line} have no trailer of their own. "
            "Have the file sent again, or set check_complete = false.",
            "check_complete",
        )
    evidence = []
    previous: dict[str, BatchEnd] = {}
    for end in ends:
        before = previous.get(end.trailer.label)
        counts_all = _rows(end) == _rows(ends[-1])
        try:
            confirmed = _check_batch(end, before, header_lines)
        except Held as held:
            if not counts_all:
                raise
            confirmed = _check_file(end, ends, header_lines, held)
        if confirmed:
            evidence.append(confirmed)
        previous[end.trailer.label] = end
    return evidence[-_MOST_EVIDENCE:]


def _rows(end: BatchEnd) -> int:
    return sum(table.rows for table in end.arrived)


def _check_batch(end: BatchEnd, before: BatchEnd | None, header_lines: Sequence[int]) -> str | None:
    arrived, start = end.arrived, 0
    if before:
        arrived = [now.since(then) for now, then in zip(end.arrived, before.arrived, strict=True)]
        start = before.trailer.line
    has_header = bisect(header_lines, end.trailer.line) > bisect(header_lines, start)
    return check_trailer(end.trailer, True, arrived, [int(has_header), 1], [table.rows for table in arrived])


def _check_file(end: BatchEnd, ends: Sequence[BatchEnd], header_lines: Sequence[int], mismatch: Held) -> str | None:
    """The file's own trailer may count every line, or its batches. It may also have the type of theirs."""
    counts = Counter(other.trailer.label for other in ends)
    is_own_type = counts[end.trailer.label] == 1
    before = [other for other in ends if other.trailer.line < end.trailer.line][-1:]
    follows_a_trailer = any(_rows(other) == _rows(end) for other in before)
    if not is_own_type and not follows_a_trailer:
        raise mismatch
    batches = max(counts.values()) - (0 if is_own_type else 1)
    other_counts = [table.rows for table in end.arrived]
    if follows_a_trailer and batches > 1:
        other_counts.append(batches)
    try:
        return check_trailer(end.trailer, True, end.arrived, [len(header_lines), len(ends)], other_counts)
    except Held:
        raise mismatch from None
