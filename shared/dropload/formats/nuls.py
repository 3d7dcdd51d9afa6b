"""NULs. At the end of a field, a line or the file they are padding. Anywhere else they stand where data was."""

from __future__ import annotations

import re
from collections.abc import Callable, Generator
from contextlib import closing
from itertools import chain

from dropload.errors import Held
from dropload.formats.rows import UNREADABLE

NUL_MARK = f"{UNREADABLE}\\x00"
LONG_RUN = b"\0" * 128  # may have wiped out whole rows, where a shorter one damages a line

_AT_A_LINE_END = re.compile(rb"(?<!\0)\0++(?![^\r\n\x1a])")
_NO_DATA = b"\0\x1a\r\n\t "
_FEWEST_PADDED_LINES = 2
_LEAST_SHARE_OF_PADDED_LINES = 1 / 4


def without_line_padding(read_blocks: Callable[[], Generator[bytes]]) -> Generator[bytes]:
    """Holds the file if data follows a long run."""
    pads_by_habit = has_long_run = False
    with closing(read_blocks()) as blocks:
        for block in blocks:
            after_the_run = block
            if not (has_long_run or pads_by_habit) and LONG_RUN in block:
                pads_by_habit = _is_padded_by_habit(block)
                has_long_run = not pads_by_habit
                after_the_run = block.partition(LONG_RUN)[2]
            if has_long_run and after_the_run.strip(_NO_DATA):
                raise _zeroed(read_blocks)
            yield _AT_A_LINE_END.sub(b"", block) if b"\0" in block else block


def without_field_padding(block: bytes, field_end: str) -> bytes:
    """`field_end` is a pattern. A NUL that is no padding is marked, so that its line is rejected."""
    if b"\0" not in block:
        return block
    padding = rb"(?<!\0)\0++(?= *(?:%b))" % field_end.encode()
    return re.sub(padding, b"", block).replace(b"\0", NUL_MARK.encode())


def _is_padded_by_habit(block: bytes) -> bool:
    """As when a wide column, or each record, is filled up to its size."""
    lines = block.splitlines()
    padded = sum(LONG_RUN in line for line in lines)
    return padded >= max(_FEWEST_PADDED_LINES, len(lines) * _LEAST_SHARE_OF_PADDED_LINES)


def _zeroed(read_blocks: Callable[[], Generator[bytes]]) -> Held:
    """Reads the blocks again, which spares sound files the counting of their lines."""
    with closing(read_blocks()) as blocks:
        lines = chain.from_iterable(block.splitlines() for block in blocks)
        number = next(number for number, line in enumerate(lines, 1) if LONG_RUN in line)
    return Held(
        f"The file is damaged: line {number:,} has a long run of NUL bytes, where rows may be lost. Have it sent again."
    )
