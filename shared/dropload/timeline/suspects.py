"""The tags whose values differ among a feed's files, with what their names and dates show of each."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from itertools import groupby

from dropload.conclusions import Partition, Policy
from dropload.labels import label_of
from dropload.loads import Load
from dropload.names import unused
from dropload.timeline import kinship, tags

_NAMES_A_UNIT = re.compile(
    "account|acct|iban|konto|compte|cuenta|conto|rekening|store|shop|branch|site|filial|magasin|tienda|negozio|winkel"
    "|depot|warehouse|lager|entity|company|mandant|merchant|terminal|region|channel|kanal|portfolio|card"
)
_NAMES_A_RUN = re.compile("batch|run|version|job|load|export|seq|rev|attempt|part|lauf")
_AROUND_A_PARTS_NUMBER = re.compile(
    r"(?i)^(partie|parte|part|pt|teil|deel|del|osa|cz|chunk|split|file|page|seite|p)|(?<=[0-9])[a-z]{1,3}[0-9]+$"
)
_ROUND_TIME = re.compile("([01][0-9]|2[0-3])(00|15|30|45)")
_AN_HOUR = timedelta(hours=1)
_FEWEST_ROWS = 5  # for one value in all of them to mean something
_DATES_OF_A_SERIAL, _LOADS_OF_A_SERIAL = 3, 6  # with no value twice


@dataclass(frozen=True, eq=False)
class Suspect:
    """A tag whose values differ among the feed's files."""

    partition: Partition
    load: Load  # the one that has just come
    others: Sequence[Load]
    values: Mapping[int, str]
    policy: Policy

    @cached_property
    def rivals(self) -> list[Load]:
        """The loads with another value than this one's."""
        own = self._value(self.load)
        return [other for other in self.others if own and self._value(other) not in (own, "")]

    @cached_property
    def together(self) -> list[Load]:
        """The rivals of the same date."""
        return [other for other in self.rivals if when(other) == when(self.load)]

    @cached_property
    def beside(self) -> list[Load]:
        """The rivals of the same date, days or periods."""
        load = self.load
        overlapping = [
            o for o in self.rivals if kinship.share_days(load, o, self.policy) or set(o.periods) & {*load.periods}
        ]
        return list({other.id: other for other in (*self.together, *overlapping)}.values())

    @cached_property
    def recurs(self) -> bool:
        """In another delivery, and of another date."""
        by_value = defaultdict[str, list[Load]](list)
        for load in (self.load, *self.others):
            by_value[self._value(load)].append(load)
        return any(
            len(set(map(when, loads))) > 1 and len({load.delivery.id for load in loads}) > 1
            for value, loads in by_value.items()
            if value
        )

    @cached_property
    def takes_turns(self) -> bool:
        in_order = [self._value(load) for load in kinship.in_order([self.load, *self.others])]
        turns = [value for value, _ in groupby(filter(None, in_order))]
        return len(turns) > len(set(turns))

    @property
    def is_a_serial(self) -> bool:
        loads = [self.load, *self.others]
        has_had_time = len(loads) >= _LOADS_OF_A_SERIAL and len(set(map(when, loads))) >= _DATES_OF_A_SERIAL
        return has_had_time and not self.recurs

    @property
    def numbers_parts(self) -> bool:
        """The values count from 0 or 1."""
        numbers = [_AROUND_A_PARTS_NUMBER.sub("", value) for value in self.values.values() if value]
        is_numbered = self.partition.tag.startswith((tags.NUMBER, tags.WORDS)) and all(map(str.isdecimal, numbers))
        return is_numbered and max(map(int, numbers)) <= len(set(numbers)) + 1

    @property
    def is_a_bare_number(self) -> bool:
        """In a name with no date, it is most likely a serial, also if several land on one day."""
        numbers_its_archive = self.load.member is not None and not self._differs_within_its_archive
        has_no_date = self.load.dated is None or (numbers_its_archive and not label_of(self.load.delivery.path).dated)
        return self.partition.tag.startswith(tags.NUMBER) and has_no_date and not self.recurs

    @property
    def _differs_within_its_archive(self) -> bool:
        return any(other.delivery.id == self.load.delivery.id for other in self.together)

    @property
    def may_be_a_time(self) -> bool:
        """`0600` and `1830` may be, as well as two stores."""
        values = [value for value in self.values.values() if value]
        return self.partition.tag.startswith(tags.NUMBER) and all(map(_ROUND_TIME.fullmatch, values))

    @property
    def tells_the_time(self) -> bool:
        """The files have landed as many hours apart as their names say."""

        def lag(load: Load) -> timedelta:
            return load.delivery.modified - load.rank.moment

        if not self.may_be_a_time or not self.together:
            return False
        are_hours_apart = all(abs(other.rank.moment - self.load.rank.moment) > _AN_HOUR for other in self.together)
        return are_hours_apart and all(abs(lag(other) - lag(self.load)) < _AN_HOUR for other in self.together)

    @property
    def may_count_a_days_runs(self) -> bool:
        """It counts from 1, and the files land hours apart."""
        gaps = (abs(other.delivery.modified - self.load.delivery.modified) for other in self.together)
        return self.numbers_parts and any(gap > _AN_HOUR for gap in gaps)

    @property
    def counts_up(self) -> bool:
        numbers = {int(value) for value in self.values.values() if value.isdecimal()}
        return int(self._value(self.load)) - 1 in numbers or int(self._value(self.load)) + 1 in numbers

    @property
    def names_a_unit(self) -> bool:
        """Its words suggest a store or an account, although no value has come twice."""
        kind, _, name = self.partition.tag.partition(":")
        if self.partition.tag == tags.WORDS:
            return (self.load.dated is not None or self._differs_within_its_archive) and not self.numbers_parts
        is_the_users_own = f"{kind}:" == tags.STATED and not _NAMES_A_RUN.search(name)
        return is_the_users_own or bool(_NAMES_A_UNIT.search(name))

    @property
    def is_worth_a_look(self) -> bool:
        if self.rivals and self.is_a_bare_number and self.counts_up:
            return False
        if self.partition.tag.startswith(tags.COLUMN):
            return bool(self.beside) and self.load.facts.rows >= _FEWEST_ROWS
        return bool(self.beside) or (bool(self.rivals) and self.takes_turns)

    def _value(self, load: Load) -> str:
        return self.values.get(load.id, "").casefold()


def suspects(load: Load, others: Sequence[Load], policy: Policy, taken: Collection[str]) -> list[Suspect]:
    """`others` include the files that wait. `taken` are the table's columns."""
    known = {partition.tag: partition for partition in policy.partitions}
    found = []
    for tag in dict.fromkeys([*known, *tags.tags_of(load)]):
        partition = known.get(tag) or _new_partition(tag, [load, *others], taken)
        if not partition.is_proved:
            suspect = Suspect(partition, load, others, tags.values_of(partition, [load, *others]), policy)
            found += [suspect] if tag in known or suspect.is_worth_a_look else []
    return found


def _new_partition(tag: str, loads: Sequence[Load], taken: Collection[str]) -> Partition:
    kind, _, name = tag.partition(":")
    if tags.has_a_column_already(Partition(tag, name)):
        return Partition(tag, name)
    column = unused(name if f"{kind}:" == tags.TITLE else tags.SOURCE, taken)
    return Partition(tag, column, tags.common_words(loads) if tag == tags.WORDS else ())


def when(load: Load) -> date:
    """The day that it is of, or else on which it landed."""
    return load.dated or load.delivery.modified.date()
