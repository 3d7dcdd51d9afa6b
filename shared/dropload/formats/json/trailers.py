"""A header record above JSON's rows, and a trailer record below them."""

from __future__ import annotations

import re
from collections.abc import Generator, Iterable, Mapping, Sequence
from dataclasses import replace

from dropload.formats.json.doubts import belied_count
from dropload.formats.json.wrapper import is_count_key
from dropload.formats.keyed import Batch, Path
from dropload.names import header_key, snake_case
from dropload.recipe import Recipe

Record = Mapping[Path, str]  # its filled cells

_is_key_of_type = re.compile(r"(record_?|rec_|row_|line_)?(type|kind|tag)|record").fullmatch
_WORDS = {
    "header": re.compile(r"(file_)?header|head|hdr|h|meta|metadata"),
    "trailer": re.compile(r"(file_)?(trailer|footer)|trl|tlr|t|summary|control|eof|end|meta|metadata"),
}


def without_header_and_trailer(batches: Iterable[Batch], recipes: Sequence[Recipe]) -> Generator[Batch]:
    """The latest batch with records waits, since it may be the last."""
    waiting: list[Batch] = []
    header: Record = {}
    keys_above: set[Path] = set()
    rows = 0
    for batch in batches:
        has_records = len(batch.lines) > 0
        if has_records and waiting:
            keys_above = set(waiting[0].cells)
            yield from waiting
            waiting = []
        elif has_records and _has_header(batch, recipes):
            header, batch = _record(batch, 0), _without(batch, 0, "header")
        rows += len(batch.lines) + len(batch.rejects)
        if has_records or waiting:
            waiting.append(batch)
        else:
            yield batch
    if waiting:
        yield _ended(waiting[0], header, rows, _has_trailer(waiting[0], keys_above, recipes))
        yield from waiting[1:]


def _ended(last: Batch, header: Record, rows: int, has_trailer: bool) -> Batch:
    trailer = _record(last, -1) if has_trailer else {}
    if has_trailer:
        last, rows = _without(last, -1, "trailer"), rows - 1
    allowed = range(rows, rows + bool(header) + has_trailer + 1)  # a count may include these two records
    for counts in map(_counts, (header, trailer)):
        if counts and not any(count in allowed for count in counts.values()):
            return replace(last, incomplete=belied_count(counts, rows))
    return last


def _has_header(batch: Batch, recipes: Sequence[Recipe]) -> bool:
    record, others = _record(batch, 0), _keys_of_others(batch, 0)
    return _is_marked(record, "header") and bool(others) and _stands_out(record, others, recipes)


def _has_trailer(batch: Batch, keys_above: set[Path], recipes: Sequence[Recipe]) -> bool:
    """The last record says so, or it has a count and none of the rows' keys."""
    record = _record(batch, -1)
    others, has_a_count = _keys_of_others(batch, -1) | keys_above, bool(_counts(record))
    is_marked = _is_marked(record, "trailer") and (has_a_count or bool(others))
    is_a_bare_count = has_a_count and bool(others) and others.isdisjoint(record)
    return (is_marked or is_a_bare_count) and _stands_out(record, others, recipes)


def _is_marked(record: Record, role: str) -> bool:
    """As `{"type": "trailer", ...}` or `{"trailer": {...}}` is."""
    is_its_word = _WORDS[role].fullmatch
    types = [cell for path, cell in record.items() if _is_key_of_type(snake_case(".".join(path)))]
    is_under_its_word = bool(record) and all(len(path) > 1 and is_its_word(snake_case(path[0])) for path in record)
    return is_under_its_word or any(is_its_word(snake_case(cell)) for cell in types)


def _stands_out(record: Record, others: set[Path], recipes: Sequence[Recipe]) -> bool:
    """A trailer among vehicles has their keys, and each order's header has those of the next."""
    is_only_its_type = len(record) == 1 and len(others) > 1
    has_few_of_theirs = len(others.intersection(record)) <= max(1, len(others) / 2)
    keys = {header_key(".".join(path)) for path in record}
    is_new_to_the_feed = not any(keys <= set(recipe.outline.headers) for recipe in recipes)
    return is_only_its_type or (has_few_of_theirs and not others.issuperset(record) and is_new_to_the_feed)


def _record(batch: Batch, at: int) -> Record:
    return {path: cells[at] for path, cells in batch.cells.items() if len(cells) and cells[at] is not None}


def _keys_of_others(batch: Batch, at: int) -> set[Path]:
    own = _record(batch, at)
    return {path for path, cells in batch.cells.items() if cells.count() > (path in own)}


def _counts(record: Record) -> dict[str, int]:
    cells = {".".join(path): cell for path, cell in record.items()}
    return {key: int(cell) for key, cell in cells.items() if is_count_key(key) and re.fullmatch("[0-9]{1,15}", cell)}


def _without(batch: Batch, at: int, role: str) -> Batch:
    """Without its first record or its last, and the columns that only that one fills."""
    rest = slice(1, None) if at == 0 else slice(None, -1)
    only_its_own = _record(batch, at).keys() - _keys_of_others(batch, at)
    cells = {path: cells[rest] for path, cells in batch.cells.items() if path not in only_its_own}
    skipped = [*batch.skipped, (batch.lines[at], role)]
    return replace(batch, lines=batch.lines[rest], texts=batch.texts[rest], cells=cells, skipped=skipped)
