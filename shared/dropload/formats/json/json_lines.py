"""JSON Lines: one object on each line."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from json import JSONDecodeError

from dropload import limits
from dropload.errors import Held
from dropload.formats.json.flattening import PendingRecords
from dropload.formats.json.trailers import without_header_and_trailer
from dropload.formats.json.uniform import Template
from dropload.formats.json.values import Unfit, end_of_value, record_at
from dropload.formats.keyed import Batch, Records
from dropload.formats.lines import lines_of, with_line_feeds
from dropload.formats.nuls import without_field_padding
from dropload.formats.rereading import Opener
from dropload.formats.rows import UNREADABLE
from dropload.formats.text import Text
from dropload.recipe import Guide
from dropload.rejects import Reject


def json_lines_records(open_file: Opener, guide: Guide) -> Records:
    return Records(lambda: without_header_and_trailer(_batches(open_file, guide.settings.encoding), guide.recipes))


def _batches(open_file: Opener, encoding: str | None) -> Generator[Batch]:
    first_line = 1
    for block in Text(open_file, encoding, limits.BLOCK_BYTES).blocks():
        block = without_field_padding(block, '"')
        if batch := _uniform_batch(block, first_line):
            yield batch
            first_line += len(batch.lines)
        else:
            lines = block.splitlines(keepends=True)
            yield from _parsed_batches(lines, first_line)
            first_line += len(lines)


def _uniform_batch(block: bytes, first_line: int) -> Batch | None:
    texts = lines_of(with_line_feeds(block))
    template = Template.at(texts[0], 0) if len(texts) else None
    return template.batch(texts, first_line) if template else None


def _parsed_batches(lines: Sequence[bytes], first_line: int) -> Generator[Batch]:
    gathered = PendingRecords()
    for number, line in enumerate(lines, first_line):
        if gathered.is_full:
            yield gathered.batch()
            gathered = PendingRecords()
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


def _add(gathered: PendingRecords, number: int, line: str) -> str | None:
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
