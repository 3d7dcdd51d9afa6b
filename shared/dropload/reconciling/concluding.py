"""The policy under which deliveries load: the settings', the feed's so far, and what these rows add to it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime

import polars as pl

from dropload.conclusions import MOST
from dropload.errors import Held, quoted
from dropload.feeds import Settings
from dropload.loads import Load
from dropload.planning.usual import DELIVERIES_COMPARED, check_usual
from dropload.questions import GIVE_UP, Answer, Question, toss_up
from dropload.reconciling.documents import find_parent
from dropload.reconciling.feed import Arrival, Feed, Gathered
from dropload.reconciling.wanting import distant_original, is_apart, wanted_for_evidence
from dropload.timeline import kinship, partitions, policy, rekeying, tags
from dropload.timeline.answers import belong_together
from dropload.timeline.dating import check_date_is_known, moving_dates
from dropload.timeline.evidence import Evidence
from dropload.timeline.pinning import is_mode_pinned, pinned
from dropload.timeline.roles import is_unique, roles_of
from dropload.timeline.rows import OWNER, PLACES
from dropload.timeline.suspects import Suspect, suspects, when

_NEAREST = 60  # loads on either side, by whose names a partition shows
_MOST_EXAMINED = 12  # of an archive's members; those after them only take their place in the timeline
_WAITING = toss_up("Files wait for the answer about an earlier one.", Answer("Read them again"))


class Concluding:
    def __init__(
        self, feed: Feed, settings: Settings, arrivals: Sequence[Arrival], reread: Sequence[Load] = ()
    ) -> None:
        self._feed, self._settings, self._reread = feed, settings, reread
        self._timeline = feed.session.ledger.timeline(feed.name, feed.table.name)
        self.policy = feed.memory.policy
        for arrival in arrivals:
            self.policy = pinned(self.policy, settings, arrival.names, feed.types)
        self.arrivals = list(arrivals)
        loads = [arrival.load for arrival in arrivals]
        for load in loads if not feed.memory.is_of_format_1 else ():
            check_date_is_known(load)
        self._near = self._others(self._timeline.near(loads, _NEAREST))
        self._waiting = [load for load in self._timeline.waiting() if load.delivery.id != loads[0].delivery.id]
        self.arrivals = [replace(arrival, load=self._placed(arrival.load)) for arrival in arrivals]
        if not settings.date_column and self.policy.mode == "append":
            self.policy = replace(self.policy, date_column=next(iter(self._date_columns(self._loads[-1])), None))
        self.around: list[Load] = []
        self.gathered: Gathered | None = None
        self.are_plainly_new = False

    def conclude(self) -> None:
        """Raises `Held` where the rows cannot tell."""
        before, own = self._feed.memory.policy, self._feed.only(self.arrivals)
        examined = kinship.in_order(self._loads)[-_MOST_EXAMINED:]
        for load in examined:
            self._note_roles(load, own)
        self._conclude_partitions(examined)
        self._gather_around(is_everything=self.policy.partitions != before.partitions)
        if self.policy.acts_like(before):
            self._wait_behind_a_question()
        for load in self._loads:
            partitions.check_has_its_tags(load, self.around, self.policy)
        self._check_usual()
        if self.policy.mode == "append" and len(self.arrivals) == 1:
            self._find_its_original(own)
        if self.policy.mode in ("append", "window") and not (self.policy.date_column or self.policy.parent):
            self.policy = replace(self.policy, parent=find_parent(self._feed, self.policy, own, self._loads[-1]))
        self._conclude_mode(own)

    @property
    def _loads(self) -> list[Load]:
        return [arrival.load for arrival in self.arrivals]

    def _others(self, loads: Sequence[Load]) -> list[Load]:
        leaving = {load.id for load in self._reread}
        return [load for load in self._feed.counting(loads) if load.id not in leaving]

    def _placed(self, load: Load) -> Load:
        """With its rank, and with what the settings of today say about it."""
        settings = self._settings
        load = kinship.ranked(load, [*self._near, *(other for other in self._loads if other.id != load.id)])
        earlier = next((other for other in self._reread if other.member == load.member), None)
        overwrites = any(kinship.is_same_file(load, other) for other in self._near)
        adds_up = settings.on_overwrite == "append" if overwrites else settings.duplicates == "load"
        load = load.knowing(adds_up=adds_up, replaces_its_path=settings.on_overwrite == "replace")
        return kinship.in_the_place_of(load, earlier) if earlier else load

    def _date_columns(self, load: Load) -> list[str]:
        moving = moving_dates(load, [*self._near, *(other for other in self._loads if other is not load)])
        moving = [name for name in moving if name not in (*self.policy.stamps, *self.policy.period_columns)]
        known = self._feed.memory.policy.date_column
        stays = (
            known is not None and known not in self.policy.stamps and (known in load.facts.spans or not load.facts.rows)
        )
        return list(dict.fromkeys([known or "", *moving])) if stays else moving

    def _note_roles(self, load: Load, own: Gathered) -> None:
        """Its stamps, and whether the key still tells its rows apart."""
        settings, places = self._settings, own.arrived[load.id]
        unstamped = self._feed.comparer(own.rows, replace(self.policy, stamps=()))
        sample = own.rows.sample(places, unstamped.columns_of(load))
        still = [name for name in self.policy.stamps if name not in sample.columns or _may_be_a_stamp(sample[name])]
        stamps = {*still, *roles_of(sample, own.rows.types).stamps} - {*(self.policy.key or ()), settings.date_column}
        self.policy = replace(self.policy, stamps=tuple(sorted(stamps)))
        if self.policy.mode == "append":
            if not settings.date_column:
                self.policy = replace(self.policy, date_column=next(iter(self._date_columns(load)), None))
            return
        if self.policy.mode == "window" and not self.policy.date_column:
            self.policy = replace(
                self.policy, date_column=next(iter([*self._date_columns(load), *load.facts.spans]), None)
            )
        if places.height and not settings.replace_by:
            self._note_key(load, own, sample)

    def _note_key(self, load: Load, own: Gathered, sample: pl.DataFrame) -> None:
        comparer, places, key = self._feed.comparer(own.rows, self.policy), own.arrived[load.id], self.policy.key
        has_the_key = key is not None and set(key) <= set(sample.columns)
        if key and not has_the_key and self.policy.mode == "upsert":
            raise Held(f"The feed's rows are known by {quoted(', '.join(key))}, and the file lacks that.", "key")
        if has_the_key and is_unique(places.select(comparer.identity([load], key).alias("key")), ["key"]):
            return
        if self.policy.mode == "upsert" and key is not None:
            raise _key_repeats(key)
        is_first_under_it = self._feed.memory.policy.mode != self.policy.mode or len(self._near) <= 1
        if self._settings.key is None and (key is not None or is_first_under_it):
            keyless = replace(comparer, policy=replace(self.policy, key=None))
            self.policy = replace(self.policy, key=keyless.key_for(load, places))
        if self.policy.mode == "upsert" and not self.policy.key:
            raise Held('mode = "upsert" needs a key, and no column tells the rows apart. Set key.', "key")

    def _conclude_partitions(self, examined: Sequence[Load]) -> None:
        names, columns = self._settings.partition_by, self._feed.memory.columns
        if names is not None:
            load = self._loads[-1]
            named = [self.arrivals[-1].names.get(name.casefold(), name) for name in names]
            others = [*self._near, *self._waiting, *self._loads]
            self.policy = partitions.pinned(named, load, others, self.policy, load.facts.columns)
            self.policy = partitions.with_further_words(self.policy, load, others)
            return
        for load in examined:
            if load.member and load.facts.replaces_its_path:
                continue  # together its members replace all the earlier ones
            self.policy = partitions.with_mixed_columns(self.policy, load)
            others = [*self._near, *self._waiting, *(other for other in self._loads if other.id != load.id)]
            self.policy = partitions.with_further_words(self.policy, load, others)
            partitions.check_suffix_is_no_store(load, others, self.policy)
            if found := suspects(load, others, self.policy, columns):
                self.policy = partitions.concluded(self.policy, found, self._evidence_across(load, found))

    def _evidence_across(self, load: Load, found: Sequence[Suspect]) -> Evidence:
        rivals = [other for suspect in found for other in suspect.beside or suspect.rivals]
        stored = self._others([other for other in rivals if other.delivery.id != load.delivery.id])
        own = self._feed.only(self.arrivals)
        gathered = self._feed.gather(self.arrivals, wanted_for_evidence(self._feed, self.policy, own, [load], stored))
        return self._evidence(load, gathered, self._near)

    def _evidence(self, load: Load, gathered: Gathered, stored: Sequence[Load]) -> Evidence:
        siblings = [places for load_id, places in gathered.arrived.items() if load_id != load.id]
        live = gathered.live.filter(~pl.col(OWNER).is_in([earlier.id for earlier in self._reread]))
        loads = self._feed.with_owners([*stored, *self._loads], live)
        old = pl.concat([live[PLACES.names()], *siblings])
        return Evidence(self._feed.comparer(gathered.rows, self.policy), load, gathered.arrived[load.id], old, loads)

    def _gather_around(self, is_everything: bool) -> None:
        """The loads that the arrivals may bear on, all with their partitions."""
        parted = self.policy.partitions
        if is_everything:
            every = tags.partitioned([*self._loads, *self._others(self._feed.all_loads)], parted)
            loads, self.around = every[: len(self.arrivals)], every[len(self.arrivals) :]
        else:
            loads = tags.partitioned([*self._loads, *self._near], parted)[: len(self.arrivals)]
            self.around = self._others(self._timeline.around(loads, self._days_to_look_at(loads)))
        self.arrivals = [replace(arrival, load=load) for arrival, load in zip(self.arrivals, loads, strict=True)]

    def _days_to_look_at(self, loads: Sequence[Load]) -> tuple[date, date] | None:
        """Those of the rows' own date. Where every file's span years, as customers' `since` do, they place no row."""
        spans = [span for load in loads if (span := kinship.span_of(load, self.policy))]
        others = [other for other in self._near if other.facts.rows]
        if not spans or (others and all(kinship.has_scattered_dates(one, self.policy) for one in (*loads, *others))):
            return None
        return min(first for first, _ in spans), max(last for _, last in spans)

    def _find_its_original(self, own: Gathered) -> None:
        (arrival,) = self.arrivals
        if original := distant_original(self._feed, self.policy, own, arrival.load, self.around):
            self.arrivals = [replace(arrival, load=arrival.load.knowing(original=original))]
            self.around = self._others([*self.around, *self._feed.session.ledger.loads([original])])

    def _check_usual(self) -> None:
        """Before the mode, so that a vendor's faulty file stops only itself."""
        for load in self._loads:
            peers = kinship.in_order([other for other in self.around if other.partition == load.partition])
            usual = [other.facts.measures for other in peers if other.facts.measures and other.facts.rows]
            if self._settings.checks and load.facts.measures and not load.facts.is_accepted:
                check_usual(load.facts.measures, usual[-DELIVERIES_COMPARED:])

    def _wait_behind_a_question(self) -> None:
        """A file whose columns are as the feed knows them loads the same under any answer about columns."""
        waits_for = [] if is_mode_pinned(self._settings) else ["mode"]
        if not self._settings.map_by and any(load.drift for load in self._loads):
            waits_for.append("map_by")
        if self.policy.mode == "window" and self.policy.key is None:
            waits_for.append("key")  # or the overlap would fade until a file gets through
        mine = min(map(_landed_for, self._loads))
        for other in kinship.in_order(self._waiting):
            if other.setting in waits_for and _landed_for(other) < mine:
                message = f"It waits for the answer about {other.delivery.path!r}. `dropload settle` asks."
                question = other.facts.question
                is_its_own = question is not None and question.is_about_one_file
                raise Held(message, other.setting, _WAITING if is_its_own else question)

    def _conclude_mode(self, own: Gathered) -> None:
        feed, settings, loads = self._feed, self._settings, self._loads
        guards = settings.duplicates == "hold" or (settings.mode == "append" and feed.memory.is_of_format_1)
        detects = not is_mode_pinned(settings) and self.policy.mode in ("append", "window")
        if self.policy.mode not in ("append", "window"):
            return
        peers = [other for other in self.around if any(other.partition == load.partition for load in loads)]
        if self.policy.mode == "append" and is_apart(feed, self.policy, own, loads, peers):
            self.are_plainly_new = True
            return
        finds_its_key = settings.key is None and (detects or self.policy.mode == "window")
        if not (detects or guards or finds_its_key):
            return
        self.gathered = feed.gather(self.arrivals, wanted_for_evidence(feed, self.policy, own, loads, peers))
        for load in kinship.in_order(loads)[-_MOST_EXAMINED:]:
            if load.facts.adds_up:
                continue
            evidence = self._among_peers(self._evidence(load, self.gathered, self.around))
            if finds_its_key and evidence.old.height and evidence.new.height:
                evidence = self._rekeyed(evidence)
            if guards and settings.duplicates != "load":
                _check_is_new(evidence)
            if detects and self.policy.mode == "window":
                policy.check_window(evidence)
            elif detects and self.policy.mode == "append":
                must_ask = feed.memory.is_of_format_1 or not feed.memory.owns_table
                date_columns = [settings.date_column] if settings.date_column else self._date_columns(load)
                found = policy.detect(evidence, date_columns, must_ask)
                self.policy = found if found.mode != "append" else replace(self.policy, why=found.why)

    def _rekeyed(self, evidence: Evidence) -> Evidence:
        found = rekeying.without_renumbering(evidence)
        if found.mode == "window" and found.key is None:
            key = evidence.under(found).key if found != self.policy else None
            if key is None and evidence.has_own_dates:
                key = rekeying.key_of_restated_rows(evidence.under(found).on_shared_days)
            found = replace(found, key=key)
        self.policy = found
        return evidence.under(found)

    def _among_peers(self, evidence: Evidence) -> Evidence:
        """Without other partitions, and without its own other versions, of which the timeline takes care."""
        load, known = evidence.load, self.policy
        overwrites = any(kinship.is_same_file(load, other) for other in evidence.owners)
        is_a_new_part = overwrites and not load.dated and not evidence.has_own_dates

        def is_a_peer(other: Load) -> bool:
            later, earlier = (load, other) if other.order < load.order else (other, load)
            is_overwritten = later.facts.replaces_its_path and later.delivery.address == earlier.delivery.address
            is_a_version = is_overwritten or kinship.is_same_period(later, earlier, known)
            is_another_period = bool(load.periods and other.periods) and set(load.periods).isdisjoint(other.periods)
            is_its_own = other.feed == load.feed and other.partition == load.partition
            is_a_sibling = is_a_new_part and kinship.differ_in_a_number(load, other)  # rows slide between such
            return is_its_own and not (is_a_version or is_another_period or is_a_sibling)

        strangers = [owner.id for owner in evidence.owners if not is_a_peer(owner)]
        peers = evidence.within(evidence.old.filter(~pl.col(OWNER).is_in(strangers)))
        return peers.in_its_groups


def _landed_for(load: Load) -> tuple[date, datetime]:
    return when(load), load.delivery.modified


def _may_be_a_stamp(column: pl.Series) -> bool:
    """A count of days has many values, a time or a code has one, and an id that is made anew has no two alike."""
    return column.dtype.is_integer() or column.n_unique() in (0, 1, len(column))


def _key_repeats(key: Sequence[str]) -> Held:
    return Held(
        f"The key ({', '.join(key)}) is in the file more than once, so it is not plain which row counts. "
        "Set key to columns that tell its rows apart, or replace_by if the rows of one key belong together.",
        "key",
        Question("A key is in the file more than once.", (GIVE_UP, belong_together(key))),
    )


def _check_is_new(evidence: Evidence) -> None:
    if evidence.equal.height > MOST * evidence.new.height and not evidence.has_only_repeats:
        source = evidence.within(evidence.old[evidence.equal["old"]]).owners[:1]
        origin = "".join(f", as from {load.name!r}" for load in source)
        raise Held(
            f"{evidence.equal.height / evidence.new.height:.0%} of its rows are loaded already{origin}. "
            'Set replace_by to the columns that identify a row, or mode = "snapshot" if each file is the whole table, '
            'or duplicates = "load".',
            "duplicates",
        )
