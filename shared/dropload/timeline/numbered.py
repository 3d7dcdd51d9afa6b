"""Whether a date's numbered files are complete, although there were more of them last time."""

from __future__ import annotations

from collections.abc import Sequence

from dropload.conclusions import MOST
from dropload.loads import Load
from dropload.timeline import kinship


def are_all_parts(parts: Sequence[Load], last_parts: Sequence[Load], rows_lacking: int) -> bool:
    """`rows_lacking` are the stored rows that none of these parts has."""
    sizes = [load.facts.rows for load in sorted(parts, key=kinship.part_number)]
    last_sizes = [load.facts.rows for load in sorted(last_parts, key=kinship.part_number)]
    numbers, last_numbers = (sorted(map(kinship.part_number, loads)) for loads in (parts, last_parts))
    if len(parts) >= len(last_parts) or numbers != last_numbers[: len(parts)]:
        return False
    has_their_rows = rows_lacking < MOST * sum(last_sizes[len(parts) :])
    return has_their_rows or _ends_short(sizes, last_sizes)


def _ends_short(sizes: Sequence[int], last_sizes: Sequence[int]) -> bool:
    """A vendor that fills each part to 1,000 rows has ended with one of 990."""
    full = [*last_sizes[:-1], *sizes[:-1]]
    is_filled = len(full) > 1 and len(set(full)) == 1 and last_sizes[-1] < full[0]
    return is_filled and sizes[-1] < full[0]
