"""What tells a feed's files apart, other than their dates: words and numbers in names, titles, and constant columns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence

from dropload.conclusions import Partition
from dropload.loads import Load
from dropload.timeline import kinship

WORDS, WHOLE_NAME = "words", "name"
NUMBER, TITLE = "number:", "title:"  # before the number's place among the name's, or the title's key
STATED, COLUMN = "stated:", "column:"  # before a column that comes from the path or a title, or from the rows
SOURCE = "source"  # the column for a part of the name


def tags_of(load: Load) -> list[str]:
    """Those that it has a value for, the most telling first."""
    stated = [tag for tag in load.facts.tags if tag.startswith(STATED)]
    columns = [tag for tag in load.facts.tags if tag.startswith(COLUMN)]
    numbers = [f"{NUMBER}{place}" for place in range(len(_numbers(load)))]
    return [*stated, *columns, *(TITLE + key for key in load.label.titles), WORDS, *numbers]


def common_words(loads: Sequence[Load]) -> tuple[str, ...]:
    names = [{word.casefold() for word in kinship.words_of(load)} for load in loads]
    return tuple(sorted(set.intersection(*names)))


def values_of(partition: Partition, loads: Sequence[Load]) -> dict[int, str]:
    """By load. Empty where it has none."""
    tag = partition.tag
    if tag in (WORDS, WHOLE_NAME):
        return _names_of(partition, loads)
    if tag.startswith(NUMBER):
        place = int(tag.removeprefix(NUMBER))
        return {load.id: "".join(_numbers(load)[place : place + 1]) for load in loads}
    if tag.startswith(TITLE):
        return {load.id: load.label.titles.get(tag.removeprefix(TITLE), "") for load in loads}
    return {load.id: load.facts.tags.get(tag, "") for load in loads}


def partitioned(loads: Sequence[Load], partitions: Sequence[Partition]) -> list[Load]:
    values = {partition.column: values_of(partition, loads) for partition in partitions}
    return [load.knowing(partition={column: own[load.id] for column, own in values.items()}) for load in loads]


def has_a_column_already(partition: Partition) -> bool:
    return partition.tag.startswith((STATED, COLUMN))


def _names_of(partition: Partition, loads: Sequence[Load]) -> dict[int, str]:
    """Where a person has said that names tell, one that comes on several dates is a store's, however it starts."""
    own = {load.id: _own_words(load, partition) for load in loads}
    known = {_folded(words) for words in own.values()}
    dates = Counter(words for words, _ in {(own[load.id], load.dated) for load in loads})
    names = {}
    for load in loads:
        is_a_store = partition.tag == WHOLE_NAME and dates[own[load.id]] > 1
        names[load.id] = "_".join(own[load.id] if is_a_store else _as_known(own[load.id], load, known, partition))
    return names


def _numbers(load: Load) -> list[str]:
    return [word for word in kinship.words_of(load) if word.isdigit()]


def _own_words(load: Load, partition: Partition) -> tuple[str, ...]:
    words = [word for word in kinship.words_of(load) if partition.tag == WHOLE_NAME or not word.isdigit()]
    return tuple(word for word in words if word.casefold() not in partition.common_words)


def _as_known(
    own: tuple[str, ...], load: Load, known: Collection[tuple[str, ...]], partition: Partition
) -> Sequence[str]:
    """A suffix makes no new store, and nor does a new word for what all the names had in common."""
    is_renamed = not set(partition.common_words) <= set(_folded(kinship.words_of(load)))
    for start in range(len(own) if is_renamed else 1):
        for stop in range(start + 1, len(own) + 1):
            is_a_piece = stop - start < len(own) and not any(map(str.isdigit, own[stop:]))
            if is_a_piece and _folded(own[start:stop]) in known:
                return own[start:stop]
    return own


def _folded(words: Sequence[str]) -> tuple[str, ...]:
    return tuple(word.casefold() for word in words)
