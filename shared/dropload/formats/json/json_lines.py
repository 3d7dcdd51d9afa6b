"""JSON Lines: one object on each line."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from functools import partial
from json import JSONDecodeError

from dropload import limits
from dropload.errors import Held
from dropload.formats.json.flattening import Gathered
from dropload.formats.json.values import Unfit, end_of_value, record_at
from dropload.formats.keyed import Batch, Records
from dropload.formats.rereading import Opener
from dropload.formats.rows import UNREADABLE
from dropload.formats.text import Text
from dropload.rejects import Reject


def json_lines_records(open_file: Opener, encoding: str | None) -> Records:
    return Records(partial(_batches, open_file, encoding))


def _batches(open_file: Opener, encoding: str | None) -> Generator[Batch]:
    text = Text(open_file, encoding, limits.BLOCK_BYTES)
    gathered = Gathered()
    for number, line in enumerate(_lines(text), 1):
        if gathered.is_full:
            yield gathered.batch()
            gathered = Gathered()
        content = line.decode().strip()
        if not content:
            gathered.empty_lines.append(number)
        elif reason := _add(gathered, number, content):
            gathered.rejects.append(Reject(number, reason, content.replace(UNREADABLE, ""), number))
            if _is_cut(line, content):
                gathered.incomplete = Held(
                    f"The file is truncated: line {number}, its last, stops inside an object. Have it sent again.",
                    "check_complete",
                )
    yield gathered.batch()


def _lines(text: Text) -> Iterator[bytes]:
    for block in text.blocks():
        yield from block.splitlines(keepends=True)


def _add(gathered: Gathered, number: int, line: str) -> str | None:
    """The reason why the line is no row, if it is none."""
    if UNREADABLE in line:
        return "it has bytes that do not decode"
    try:
        record, end = record_at(line, 0)
    except JSONDecodeError as error:
        return f"it is not JSON: {error.msg.removesuffix(' at').lower()} at character {error.colno}"
    except Unfit as unfit:
        return str(unfit)
    if end < len(line):
        return f"it is not JSON: more text follows the object at character {end + 1}"
    gathered.add(number, line, record)
    return None


def _is_cut(line: bytes, content: str) -> bool:
    has_line_end = line.endswith((b"\n", b"\r"))
    return not has_line_end and content.startswith("{") and end_of_value(content) is None
