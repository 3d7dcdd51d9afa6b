"""The header and trailer records around a file's detail records, once or for each batch."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise, zip_longest
from statistics import median

from dropload import limits
from dropload.formats.rows import Row
from dropload.layout.body import Body
from dropload.spelling.looks import DATE, FIGURES, TEXT, look_of
from dropload.spelling.numbers import COMPACT_DATE

TYPE = r"^(?:[A-Z0-9]{1,4}|[A-Z]{1,8}[0-9]{0,2})$"
is_type = re.compile(TYPE).match
is_trailer_type = re.compile(r"T|TR|TL|FT|BT|Z+|9+|9[0-9]0?|TRL|TRLR|TRAILER|FTR|FOOTER|EOF|END|ENDE|FIN").fullmatch
is_header_type = re.compile(r"0+|H|HD|FH|BH|HDR|HEAD|HEADER").fullmatch
# `KOPF` may also be an order's head, so these count only in a file with a trailer.
_may_be_header_type = re.compile(r"KOPF|VORSATZ|ENTETE|DEBUT|START|BEGIN|TESTATA|CABECERA").fullmatch
_MOST_TITLES = 20
_TYPED_SHARE = 0.9  # of the lines; the others are damage
_NUMBERED = re.compile(r"(\D*)(\d+)")


@dataclass(frozen=True)
class Envelope:
    first_line: int  # of the first record; what is above it is titles
    headers: Mapping[str, Row]  # the first header record of each type
    trailer_types: Collection[str]  # as far as the sample shows
    details: Sequence[Row]  # the sample's other records

    @cached_property
    def detail_types(self) -> set[str]:
        return {row.cells[0] for row in self.details}

    @property
    def has_headers_unlike_details(self) -> bool:
        """In `0,Ada,4` above `1,Bo,5` the 0 is only a value."""
        return bool(self.headers) and all(map(self._is_unlike_details, self.headers.values()))

    def _is_unlike_details(self, header: Row) -> bool:
        if _has_another_width(header, self.details) or Body(self.details).agreement(header).clash:
            return True
        if any(_is_a_figure_among_words(header, at, self.details) for at in header.filled[1:]):
            return True
        return bool(self.trailer_types) and _is_shorter(header, self.details)

    def is_header(self, row: Row) -> bool:
        first = self.headers.get(row.cell(0))
        return first is not None and _says_nothing_new(row, first)

    def is_trailer(self, row: Row) -> bool:
        """Also for a type that first comes after the sample."""
        tag = row.cell(0)
        if tag in self.trailer_types:
            return True
        if not is_type(tag) or tag in self.headers or tag in self.detail_types:
            return False
        if is_trailer_type(tag):
            return True
        return bool(self.headers) and _is_a_count(row, self.details, list(self.headers.values()))


def find_envelope(sample: Sequence[Row], known: Collection[str] = ()) -> Envelope | None:
    """None unless the lines start with a type. The `known` types are tables of the feed, so they stay details."""
    records = _records(sample)
    if not records:
        return None
    batch_types = _batch_trailer_types(records, known)
    trailer_types = _last_trailer_types(records, known) | batch_types
    inside = [row for row in records if row.cells[0] not in trailer_types]
    may_have_trailer = bool(trailer_types) or len(sample) >= limits.SAMPLE_ROWS
    headers: dict[str, Row] = {}
    # A file's header may stand above a batch's, and then each has its trailer.
    while inside and len(headers) < max(1, len(trailer_types)):
        first = inside[0]
        others = [row for row in inside if row.cells[0] != first.cells[0]]
        if first.cells[0] in known or not _is_header(first, others, known, bool(trailer_types), may_have_trailer):
            break
        repeats = [row for row in inside[1:] if row.cells[0] == first.cells[0]]
        if repeats and not (batch_types and all(_says_nothing_new(row, first) for row in repeats)):
            break
        headers[first.cells[0]], inside = first, others
    if not headers:  # without one, only its name makes the last record a trailer
        trailer_types = batch_types | set(filter(is_trailer_type, trailer_types))
    details = [row for row in records if row.cells[0] not in trailer_types and row.cells[0] not in headers]
    return Envelope(records[0].line, headers, trailer_types, details)


def with_late_records(envelope: Envelope, late: Sequence[Row]) -> Envelope:
    """With some rows from below the sample, around the first record of each new kind."""
    records = [row for row in late if is_type(row.cell(0))]
    telling = {row.cells[0] for row in records if row.cells[0] in envelope.headers and not envelope.is_header(row)}
    firsts: dict[str, tuple[Row, Row | None]] = {}
    for row, following in zip_longest(records, records[1:]):
        firsts.setdefault(row.cells[0], (row, following))
    trailer_types = {*envelope.trailer_types, *(tag for tag in firsts if _is_late_trailer(*firsts[tag], envelope))}
    headers = {tag: row for tag, row in envelope.headers.items() if tag not in telling}
    rows = [*envelope.headers.values(), *envelope.details, *records]
    details = [row for row in rows if row.cells[0] not in trailer_types and row.cells[0] not in headers]
    return replace(envelope, headers=headers, trailer_types=trailer_types, details=details)


def _is_late_trailer(row: Row, following: Row | None, envelope: Envelope) -> bool:
    """A short record of figures, such as `20,1,2.50`, is one only where something ends, or if it counts the lines."""
    if not envelope.is_trailer(row):
        return False
    if following is None or is_trailer_type(row.cells[0]) or following.cells[0] in envelope.headers:
        return True
    lines = row.line - envelope.first_line
    return any(abs(number - lines) <= len(envelope.headers) + 1 for number in _whole_numbers(row))


def _records(sample: Sequence[Row]) -> list[Row]:
    filled = [row for row in sample if row.filled]
    for _ in range(_MOST_TITLES):
        if filled and _is_title(filled[0], filled[1:]):
            del filled[0]
    if not filled or not is_type(filled[0].cells[0]):
        return []
    records = [row for row in filled if is_type(row.cells[0])]
    is_mostly_typed = len(filled) - len(records) <= max(1, len(filled) * (1 - _TYPED_SHARE))
    return records if is_mostly_typed else []


def _is_title(row: Row, below: Sequence[Row]) -> bool:
    """`Daily export` or `Acme Ltd,2027-01-14`, but no row of headers."""
    if len(row.filled) == 1:
        return not is_header_type(row.label)
    first_record = next((other for other in below if is_type(other.cells[0])), row)
    is_no_header = row.has_figures or (
        len(row.cells) < len(first_record.filled) and bool(is_header_type(first_record.cells[0]))
    )
    return len(row.filled) == 2 and is_no_header and not is_type(row.cells[0])


def _count_of(tag: str, records: Sequence[Row]) -> int:
    return sum(row.cells[0] == tag for row in records)


def _last_trailer_types(records: Sequence[Row], known: Collection[str]) -> set[str]:
    """Of the last records, each the only one of its type."""
    types = set()
    for at in reversed(range(1, len(records))):
        row, tag = records[at], records[at].cells[0]
        if tag in known or _count_of(tag, records) > 1:
            break
        if not is_trailer_type(tag) and not _is_a_count(row, records[1:at], records[:1]):
            break
        types.add(tag)
    return types


def _batch_trailer_types(records: Sequence[Row], known: Collection[str]) -> set[str]:
    counts = Counter(row.cells[0] for row in records)
    opening = {row.cells[0] for row in records[:2]}
    before_a_header = {upper.cells[0] for upper, lower in pairwise(records) if lower.cells[0] == records[0].cells[0]}
    repeated = {tag for tag, count in counts.items() if 1 < count <= len(records) / 2}
    return {tag for tag in (repeated | before_a_header) - opening - set(known) if _ends_batches(tag, records)}


def _ends_batches(tag: str, records: Sequence[Row]) -> bool:
    """`T;3` after each `H` and its details, or any type whose number is mostly that of the records before it."""
    is_named = bool(is_trailer_type(tag) and is_header_type(records[0].cells[0]))
    batch: list[Row] = []
    borne_out = []
    for row in records:
        if row.cells[0] != tag:
            batch.append(row)
            continue
        headers = batch[:2]
        is_shorter = len(row.filled) < max((len(other.filled) for other in batch), default=0)
        if batch and not (is_shorter and _has_only_figures(row, headers)):
            return False
        borne_out.append(bool(_whole_numbers(row) & _possible_counts(batch)))
        batch = []
    return is_named or sum(borne_out) * 2 >= len(borne_out)


def _possible_counts(batch: Sequence[Row]) -> set[int]:
    """Of its commonest type, or of all its records, with or without its header and its trailer."""
    commonest = max(Counter(row.cells[0] for row in batch).values(), default=0)
    return {commonest, len(batch) - 1, len(batch), len(batch) + 1}


def _is_a_count(row: Row, details: Sequence[Row], headers: Sequence[Row]) -> bool:
    """Whether a record has a trailer's shape, as `SUMME;7;120,50` has."""
    is_shorter = len(row.filled) < max((len(other.filled) for other in details), default=0)
    return is_shorter and bool(_whole_numbers(row)) and _has_only_figures(row, headers)


def _has_only_figures(row: Row, headers: Sequence[Row]) -> bool:
    """Apart from what it repeats of its header, such as the sender's name."""
    echoes = {cell for header in headers for cell in header.cells}
    return all(row.looks[at] in FIGURES or row.cells[at] in echoes for at in row.filled[1:])


def _whole_numbers(row: Row) -> set[int]:
    return {int(cell) for cell in row.cells[1:] if re.fullmatch("[0-9]{1,15}", cell) and not _is_date(cell)}


def _is_header(
    first: Row, details: Sequence[Row], known: Collection[str], has_trailer: bool, may_have_trailer: bool
) -> bool:
    tag, below = first.cells[0], {row.cells[0] for row in details}
    if is_header_type(tag) or (has_trailer and _may_be_header_type(tag)):
        return True
    if known:
        return has_trailer and below <= set(known)
    is_first_in_order = tag.lstrip("0") in ("1", "A")
    if len(below) != 1:
        return has_trailer and (is_first_in_order or _is_outside_the_series(tag, below))
    if tag.isdigit() and not is_first_in_order:
        return False  # `10` above `20` is the day's only invoice
    if has_trailer:
        return _is_shorter(first, details) or _has_another_width(first, details)
    if not (may_have_trailer and first.has_figures):
        return False
    # The trailer is beyond the sample. A workbook pads every row, so there the cells must be of other kinds.
    has_other_kinds = any(_is_a_figure_among_words(first, at, details) for at in first.filled[1:])
    return _has_another_width(first, details) or (_is_shorter(first, details) and has_other_kinds)


def _is_outside_the_series(tag: str, below: Collection[str]) -> bool:
    """`KOPF` above `10` and `20`."""
    return not tag.isdigit() and all(other.isdigit() for other in below)


def _is_a_figure_among_words(first: Row, at: int, details: Sequence[Row]) -> bool:
    """Or a word among figures."""
    is_word = first.look(at) == TEXT
    return all(row.cell(at) and (row.look(at) == TEXT) != is_word for row in details)


def _has_another_width(first: Row, details: Sequence[Row]) -> bool:
    return all(len(first.cells) != len(row.cells) for row in details)


def _is_shorter(first: Row, details: Sequence[Row]) -> bool:
    return len(first.filled) < median(len(row.filled) for row in details)


def _says_nothing_new(row: Row, first: Row) -> bool:
    """A batch's header may have its own date and running number. One with its own account or customer is data."""
    for cell, firsts in zip_longest(row.cells, first.cells, fillvalue=""):
        are_dates = _is_date(cell) and _is_date(firsts)
        if cell != firsts and not are_dates and not _counts_on_from_one(cell, firsts):
            return False
    return True


def _counts_on_from_one(cell: str, firsts: str) -> bool:
    later, first = _NUMBERED.fullmatch(cell), _NUMBERED.fullmatch(firsts)
    return bool(later and first and later[1] == first[1] and first[2].lstrip("0") == "1")


def _is_date(cell: str) -> bool:
    return look_of(cell) == DATE or bool(re.fullmatch(COMPACT_DATE, cell))
