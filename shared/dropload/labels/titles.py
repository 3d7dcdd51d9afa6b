"""What title lines say: the date that they state, and their keys and values. Tabs part a line's cells."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from dropload.labels import words
from dropload.names import snake_case
from dropload.spelling import DateForm, NumberForm, form_of
from dropload.spelling.periods import Mention, Period, mentions_in, order_shown

Meaning = Literal["as_of", "period", "unknown"]

_AMOUNT = re.compile(r"(?<![0-9.,:])[0-9][0-9.,' ]*[.,][0-9]{2}(?![0-9.,:])")
_TIME = re.compile(r"T?[0-9]{1,2}:[0-9]{2}(?::[0-9]{2})?(?: ?[AaPp][Mm])?")
_OPEN_RANGE = re.compile(r"(?:[0-9]\.?|[^\W\d_] [0-9]{1,2}) ?[-–] ?$")  # "01.01. - " before 31.01.2026
_PAIR = re.compile(r"(?P<key>[^\W\d_][^:=]{0,39}?) ?[:=](?!//)(?P<value>.*)")
_BETWEEN_PAIRS = re.compile(r"\t|(?<![:= ])(?: {2,}|[,;] | \| )(?=[^\W\d_][^:=,;]{0,39}[:=])")
_EDGES = ' ,;|"'
_MOST_KEY_WORDS = 4


@dataclass(frozen=True)
class Stated:
    meaning: Meaning
    period: Period | None  # None where its day and month cannot be told apart
    mention: Mention
    ends_a_range: bool
    since: Period | None  # where that starts


def stated_date(titles: Sequence[str], order: str | None) -> Stated | None:
    """The period that a report covers comes before the day on which it was so, unless that day narrows it down."""
    found = list(_statements("\n".join(titles), order))
    period, as_of, unknown = (_best(found, meaning) for meaning in ("period", "as_of", "unknown"))
    if period and as_of and period.period:
        days = [Period(day) for day in as_of.mention.readings.values()]
        return as_of if all(day.is_within(period.period) for day in days) else period
    return period or as_of or unknown


def keys_in_titles(titles: Sequence[str]) -> dict[str, str]:
    """A key that comes with two values says nothing of the whole file."""
    values: dict[str, set[str]] = {}
    for line in titles:
        for key, value in _pairs([cell.strip(_EDGES) for cell in _BETWEEN_PAIRS.split(line)]):
            if _names_something(key, value):
                values.setdefault(snake_case(key), set()).add(value)
    return {key: min(found) for key, found in values.items() if len(found) == 1}


def _best(found: Sequence[Stated], meaning: Meaning) -> Stated | None:
    """The latest of the finest: what it is compared with is earlier."""
    alike = [stated for stated in found if stated.meaning == meaning]
    return max(alike, key=lambda stated: stated.mention.precedence, default=None)


def _statements(text: str, order: str | None) -> Iterator[Stated]:
    mentions = mentions_in(text)
    order = order_shown(mentions) or order
    for at, mention in enumerate(mentions):
        earlier = mentions[at - 1] if at else None
        before = text[earlier.end if earlier else 0 : mention.start]
        after = text[mention.end : mentions[at + 1].start if at + 1 < len(mentions) else None]
        if _AMOUNT.search(after.partition("\n")[0]):
            continue  # the date of that figure, as of an opening balance
        ends_a_range = earlier is not None and earlier.grain == mention.grain and _joins_a_range(before)
        starts_a_range = at + 1 < len(mentions) and mentions[at + 1].grain == mention.grain and _joins_a_range(after)
        meaning = "period" if ends_a_range else _meaning(before.rpartition("\n")[2], mention, after.partition("\n")[0])
        if meaning and not starts_a_range:
            has_dots = "." in text[mention.start : mention.end]
            own_order = order or ("dmy" if has_dots else None)
            since = earlier.period(own_order) if earlier and ends_a_range else None
            yield Stated(meaning, mention.period(own_order), mention, ends_a_range, since)


def _joins_a_range(between: str) -> bool:
    between = _TIME.sub("", between)
    link = words.plain(between)
    return bool(words.joins_a_range(link)) and (bool(link) or between.strip() in ("-", "–", "—", "..", "~"))


def _meaning(before: str, mention: Mention, after: str) -> Meaning | None:
    """What the words before a date make of it. None for a print date, and for a number that only looks like a year."""
    lead = words.plain(snake_case(before[-80:]))
    if words.ends_with_as_of(lead):
        return "as_of"
    if mention.grain == "year":
        if "©" in before or words.ends_with_a_numbered_thing(lead):
            return None
        is_bare_number = mention.end - mention.start == len("2026")
        if words.says_period(lead or words.plain(after)) or not is_bare_number:
            return "period"
        return None if before.rstrip(_EDGES + "\t").endswith((":", "=")) else "unknown"
    if mention.grain != "day" or words.ends_with_half_a_range(lead) or _OPEN_RANGE.search(before):
        return "period"
    if words.says_printed(lead):
        return None
    if words.ends_with_on(lead):
        return "as_of"
    return "period" if words.says_period(" ".join(lead.split()[-2:])) else "unknown"


def _pairs(cells: Sequence[str]) -> Iterator[tuple[str, str]]:
    for cell, following in zip(cells, [*cells[1:], ""], strict=True):
        if found := _PAIR.fullmatch(cell):
            yield found["key"], found["value"].strip(_EDGES) or ("" if following.endswith(":") else following)
        elif len(cells) == 1 and (found := words.ends_with_a_unit(cell)) and not found[2].islower():
            yield found[1], found[2]
    is_bare_pair = len(cells) == 2 and cells[0][:1].isalpha() and not any(map(_PAIR.fullmatch, cells))
    if is_bare_pair:
        yield cells[0], cells[1]


def _names_something(key: str, value: str) -> bool:
    """Dates, times, amounts and page numbers change from file to file of one kind."""
    name, form = words.plain(key), form_of(value)
    if not value or len(name.split()) > _MOST_KEY_WORDS or words.is_page(name):
        return False
    if any(mention.grain != "year" for mention in mentions_in(f"{key} {value}")) or _TIME.search(f"{key}:{value}"):
        return False
    is_amount = isinstance(form, NumberForm) and bool(form.mark or form.unit or value.startswith("-"))
    is_year = bool(mentions_in(value)) and words.says_period(name)
    return not (is_amount or is_year or isinstance(form, DateForm) or _AMOUNT.search(value))
