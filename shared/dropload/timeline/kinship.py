"""How loads stand to each other, going by their names, dates and places alone."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from functools import lru_cache

from dropload.conclusions import Policy
from dropload.loads import Load, Rank
from dropload.names import folder_words
from dropload.spelling.periods import Period

_DAYS_OF_A_YEAR = 366
_OVER_A_YEAR = timedelta(days=400)
_A_MONTH = timedelta(days=26)  # the shortest, with a weekend to spare
_PART_OF = re.compile(r"(?i)[0-9]_?(of|von|de|sur|di|van|z|av|af)_?(?P<total>[0-9]{1,3})(?![0-9])")


def ranked(load: Load, others: Sequence[Load]) -> Load:
    """With its rank: by its date, then its version mark, then when it landed."""
    label, landed = load.label, load.delivery.modified
    version = label.version
    kin = [other for other in others if other.dated == load.dated and have_one_name(load, other)]
    if any(len(words_of(other)) < len(words_of(load)) for other in kin):
        version = max(version, 1)
    overwritten = [other for other in others if is_same_file(load, other) and other.delivery.id < load.delivery.id]
    if overwritten:  # a restored file brings its old time along, and still comes after what it overwrites
        landed = max(landed, *(other.rank.landed for other in overwritten))
        version = max(version, *(other.rank.version for other in kin), 0)
    overwriting = [other for other in others if is_same_file(load, other) and other.delivery.id > load.delivery.id]
    landed = min([landed, *(other.rank.landed for other in overwriting)])
    moment = datetime.combine(load.dated, _time_of(label.clock)) if load.dated else landed
    if load.dated and label.grain != "day" and (end := _end_of_its_rows_period(load, load.dated)):
        moment = end
    if not load.dated and not overwritten:  # v1 comes before v2, whichever landed first
        moment = min([moment, *(other.rank.moment for other in kin if other.label.version > version)])
        moment = max([moment, *(other.rank.moment for other in kin if other.label.version < version)])
    undated = [other for other in others if other.is_of_format_1 and not other.dated and other.rank.landed <= landed]
    moment = max([moment, *(other.rank.moment for other in undated)])  # their titles' dates are not known
    return load.knowing(rank=Rank(moment, version, landed))


def in_order(loads: Sequence[Load]) -> list[Load]:
    return sorted(loads, key=lambda load: load.order)


def dated_first(loads: Sequence[Load]) -> list[Load]:
    """Of one file. An order's lines go by what has become of the order."""
    return sorted(loads, key=lambda load: not load.facts.spans)


def in_the_place_of(load: Load, earlier: Load) -> Load:
    """A file that is read again keeps its rank, and what was settled about it."""
    rank = replace(load.rank, landed=earlier.rank.landed) if load.dated else earlier.rank
    rank = replace(rank, first_id=earlier.rank.first_id or earlier.id)
    is_accepted = load.facts.is_accepted or earlier.facts.is_accepted
    return load.knowing(
        rank=rank, is_accepted=is_accepted, must_replace=earlier.has_to_replace or earlier.facts.is_version
    )


def words_of(load: Load) -> tuple[str, ...]:
    """Those of its folders and its name, as written."""
    return _words(load.delivery.path, load.member, load.label.words)


def is_same_file(one: Load, other: Load) -> bool:
    """An archive's only file has no member's name, so it may be any of those that it had before or has after."""
    may_be_same_member = one.member == other.member or None in (one.member, other.member)
    is_another_version = one.delivery.id != other.delivery.id
    return one.delivery.address == other.delivery.address and is_another_version and may_be_same_member


def have_one_name(one: Load, other: Load) -> bool:
    """`actuals` and `actuals_neu` do. `sales_leeds` and `sales_york` do not, nor do `part_1` and `part_2`."""
    short, long = sorted((_folded(words_of(one)), _folded(words_of(other))), key=len)
    return long[: len(short)] == short and not any(map(str.isdigit, long[len(short) :]))


def have_one_date(one: Load, other: Load) -> bool:
    return (one.dated, one.label.clock) == (other.dated, other.label.clock)


def are_a_month_apart(one: Load, other: Load) -> bool:
    return abs(one.rank.moment - other.rank.moment) >= _A_MONTH


def is_same_period(later: Load, earlier: Load, policy: Policy) -> bool:
    """Whether the later one may be a new version of the earlier. Their rows have yet to bear that out."""
    if later.periods and earlier.periods:
        return _carries_a_period_of(later, earlier)
    is_named_alike = is_same_file(later, earlier) or have_one_name(later, earlier)
    is_of_one_date = have_one_date(later, earlier) or (earlier.is_of_format_1 and is_same_file(later, earlier))
    if _runs_on_from(later, earlier) and not span_of(later, policy):
        return True
    if not is_of_one_date or not is_named_alike:
        return False
    if later.delivery.id == earlier.delivery.id and later.rank.version == earlier.rank.version:
        return False
    mine, theirs = span_of(later, policy), span_of(earlier, policy)
    if not mine or not theirs:
        return True
    has_a_higher_mark = later.label.version > earlier.label.version
    has_moved_on = mine[1] > theirs[1] or (mine[0] > theirs[0] and not has_a_higher_mark)
    return not has_moved_on and theirs[0] <= mine[1]


def may_be_parts(one: Load, other: Load) -> bool:
    """Members of one archive, or numbered files, of one date."""
    if one.dated != other.dated or one.partition != other.partition:
        return False
    if one.delivery.id == other.delivery.id:
        return True
    return one.dated is not None and have_one_date(one, other) and differ_in_a_number(one, other)


def differ_in_a_number(one: Load, other: Load) -> bool:
    mine, theirs = _folded(words_of(one)), _folded(words_of(other))
    return mine != theirs and _unnumbered(mine) == _unnumbered(theirs)


def parts_named(load: Load) -> int | None:
    """3 for `2of3`."""
    found = _PART_OF.search("_".join(words_of(load)))
    return int(found["total"]) if found else None


def part_number(load: Load) -> int:
    """The last number in its name."""
    numbers = re.findall("[0-9]{1,18}", "_".join(words_of(load)))
    return int(numbers[-1]) if numbers else 0


def is_numbered(load: Load) -> bool:
    return any(word[-1:].isdigit() for word in words_of(load))


def span_of(load: Load, policy: Policy) -> tuple[date, date] | None:
    """The first and last of its rows' own dates."""
    if load.is_of_format_1:  # whose ledger has only the first
        return (load.earliest, date.max) if load.earliest and policy.date_column else None
    return load.facts.spans.get(policy.date_column or "")


def spans_years(load: Load, policy: Policy) -> bool:
    span = span_of(load, policy)
    return span is not None and span[1] - span[0] > _OVER_A_YEAR


def has_scattered_dates(load: Load, policy: Policy) -> bool:
    """Such dates lead to no stored row, since all the table may have them."""
    return policy.mode == "append" and spans_years(load, policy)


def share_days(one: Load, other: Load, policy: Policy) -> bool:
    mine, theirs = span_of(one, policy), span_of(other, policy)
    return mine is not None and theirs is not None and mine[0] <= theirs[1] and theirs[0] <= mine[1]


def may_repeat(load: Load, other: Load, policy: Policy) -> bool:
    """Whether a row that both have would be one fact. It is not if only their files' dates tell them apart."""
    if span_of(load, policy) and span_of(other, policy) and load.label.title_date != "as_of":
        return share_days(load, other, policy)
    return have_one_date(load, other)


def bear_on_each_other(one: Load, other: Load, policy: Policy) -> bool:
    if one.partition != other.partition:
        return False
    if policy.mode in ("snapshot", "upsert") or one.delivery.address == other.delivery.address:
        return True
    is_kin = is_same_period(one, other, policy) or is_same_period(other, one, policy)
    has_no_days = policy.mode == "window" and not (span_of(one, policy) and span_of(other, policy))
    return is_kin or has_no_days or may_repeat(one, other, policy)


def entangled(changed: Sequence[Load], others: Sequence[Load], policy: Policy) -> list[Load]:
    """The others that have to be played again when the changed loads come or go."""
    played = [other for other in others if policy.mode != "append" and any(may_be_parts(other, c) for c in changed)]
    start = min(load.order for load in (*changed, *played))
    waiting = [other for other in others if other.order > start and other not in played]
    unchecked = [*changed, *played]
    while unchecked and waiting:
        load = unchecked.pop()
        found = [other for other in waiting if bear_on_each_other(other, load, policy)]
        ids = {other.id for other in found}
        waiting = [other for other in waiting if other.id not in ids]
        played += found
        unchecked += found
    return played


def _end_of_its_rows_period(load: Load, first: date) -> datetime | None:
    """A month's bookings are newer than each of that month's days'. None if its rows' dates are not the period's."""
    period = Period(first, load.label.grain)
    spans = load.facts.spans.values()
    if not any(all(Period(day).is_within(period) for day in span) for span in spans):
        return None
    days = (first + timedelta(count) for count in range(_DAYS_OF_A_YEAR, -1, -1))
    return datetime.combine(next(day for day in days if Period(day).is_within(period)), time(23, 59, 59))


def _runs_on_from(later: Load, earlier: Load) -> bool:
    """Totals from 1 to 29 March include those from 1 to 28 March."""
    is_from_one_day = later.label.since is not None and later.label.since == earlier.label.since
    is_named_alike = have_one_name(later, earlier) or differ_in_a_number(later, earlier)
    return is_from_one_day and is_named_alike and (later.dated or date.min) > (earlier.dated or date.max)


def _carries_a_period_of(later: Load, earlier: Load) -> bool:
    if later.label.title_date == "as_of" and later.dated != earlier.dated:
        return False
    mine, theirs = _folded(words_of(later)), _folded(words_of(earlier))
    has_a_new_serial = later.dated != earlier.dated and _unnumbered(mine) == _unnumbered(theirs)
    is_named_alike = is_same_file(later, earlier) or have_one_name(later, earlier) or has_a_new_serial
    return is_named_alike and not set(later.periods).isdisjoint(earlier.periods)


@lru_cache(maxsize=4096)
def _words(path: str, member: str | None, name: tuple[str, ...]) -> tuple[str, ...]:
    return (*folder_words(path), *folder_words(member or ""), *name)


@lru_cache(maxsize=4096)
def _folded(words: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(word.casefold() for word in words)


def _unnumbered(words: Sequence[str]) -> list[str]:
    return [bare for word in words if (bare := word.strip("0123456789"))]


def _time_of(clock: str) -> time:
    return time.fromisoformat(clock) if clock else time()
