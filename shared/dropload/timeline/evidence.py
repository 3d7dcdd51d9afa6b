"""What a delivery's rows have in common with rows that are loaded, as named facts. policy.py draws the conclusions."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from dropload.conclusions import MOST, NEARLY_ALL, Policy
from dropload.loads import Load
from dropload.timeline import kinship, voids, words
from dropload.timeline.comparing import Comparer, Key
from dropload.timeline.roles import Roles, is_a_counter, is_unique, roles_of
from dropload.timeline.rows import AT_LINE, OWNER, REF, is_among, is_at, paired
from dropload.timeline.tags import COLUMN

_MANY_TWINS = 0.3  # of a file's rows, from where on equal rows prove nothing
_ROWS_ON_A_BUSY_DAY = 3
_MOST_PAIRS = 1000
_OF_THE_DELIVERY_ALONE = ("sample", "roles", "key", "has_a_key_of_its_own", "_days")  # and so not worked out again
_FEWEST_TO_SLIDE = 3  # rows that leave, and that come
_FEWEST_TO_GROW = 5  # keys
_SHOWN_ROWS, _SHOWN_COLUMNS, _SHOWN_LENGTH = 3, 8, 24


@dataclass(frozen=True)
class KeyMatches:
    """Of the keys that both have."""

    count: int = 0
    telling: int = 0  # those with a figure other than zero
    unchanged: int = 0  # of those
    redated: int = 0  # with nothing else changed
    relabelled: int = 0  # with the same figures and another cell that is not a date


@dataclass(frozen=True, eq=False)
class Evidence:
    comparer: Comparer
    load: Load
    new: pl.DataFrame
    old: pl.DataFrame  # of other loads
    loads: Mapping[int, Load]

    def within(self, old: pl.DataFrame) -> Evidence:
        narrowed = replace(self, old=old)
        vars(narrowed).update({name: value for name, value in vars(self).items() if name in _OF_THE_DELIVERY_ALONE})
        return narrowed

    @property
    def in_its_groups(self) -> Evidence:
        """Against the rows that have its values in the columns of partition_by."""
        columns = self.comparer.policy.group_columns
        if not columns:
            return self
        return self.within(self.old.filter(is_among(self.old, self.new, self.comparer.rows.hashes(columns))))

    def dated_by(self, column: str | None) -> Evidence:
        return self.under(replace(self.comparer.policy, date_column=column))

    def under(self, policy: Policy) -> Evidence:
        return self if policy == self.comparer.policy else replace(self, comparer=replace(self.comparer, policy=policy))

    # The delivery itself

    @cached_property
    def sample(self) -> pl.DataFrame:
        return self.comparer.rows.sample(self.new, self.comparer.columns_of(self.load))

    @property
    def deletion_mark(self) -> dict[str, str] | None:
        """Going by the stored rows too, since a first delivery has only new ones."""
        places = pl.concat([self.new.select(REF).head(_MOST_PAIRS), self.old.select(REF).head(_MOST_PAIRS)])
        return words.deletion_mark(self.comparer.rows.sample(places, self.sample.columns))

    @cached_property
    def roles(self) -> Roles:
        return roles_of(self.sample, self.comparer.rows.types)

    @cached_property
    def key(self) -> Key:
        return self.comparer.key_of(self.sample)

    @cached_property
    def has_a_key_of_its_own(self) -> bool:
        """One that needs no date to tell rows apart."""
        key = self.key or ()
        return bool(key) and set(key) <= set(self.sample.columns) and is_unique(self.sample, key)

    @property
    def has_times_of_day(self) -> bool:
        return any(self.comparer.rows.types[name].kind == "time" for name in self.sample.columns)

    @property
    def has_own_dates(self) -> bool:
        return kinship.span_of(self.load, self.comparer.policy) is not None

    @property
    def is_dated_by_its_change(self) -> bool:
        return words.says_last_changed(self.comparer.policy.date_column or "")

    @property
    def has_many_twins(self) -> bool:
        return bool(self.sample.is_duplicated().sum() > _MANY_TWINS * self.sample.height)

    # Rows

    @cached_property
    def owners(self) -> list[Load]:
        return [self.loads[owner] for owner in self.old[OWNER].unique(maintain_order=True) if owner in self.loads]

    @cached_property
    def equal(self) -> pl.DataFrame:
        """The pairs of equal rows, by the columns that all these loads have."""
        return paired(self.new, self.old, self.comparer.identity([self.load, *self.owners], None))

    @cached_property
    def telling(self) -> pl.DataFrame:
        """Rows whose figures are all zero are alike by chance."""
        return self.equal.filter(self.new[self.equal["new"]].select(self._is_telling).to_series())

    @property
    def has_only_repeats(self) -> bool:
        return self.equal.height == self.new.height

    @property
    def has_a_run(self) -> bool:
        """Two rows that follow each other, in whatever order the stored ones are."""
        return bool((self.telling["new"].diff() == 1).any())

    # Rows with dates of their own

    @cached_property
    def on_shared_days(self) -> Evidence:
        return self.within(self.old.filter(is_among(self.old, self.new, self._day)))

    @cached_property
    def identities_again(self) -> int:
        if self.key is None:
            return self.telling.height
        return int(is_among(self.old, self.new, self.comparer.identity_for(self.new, [self.load], self.key)).sum())

    @property
    def shared_days(self) -> int:
        return self.old.select(self._day.n_unique()).item() if self.old.height else 0

    @property
    def restates_its_days(self) -> bool:
        return voids.is_restated(self.old.select(self._day).to_series(), self._days, self.equal.height)

    @property
    def spans_other_days(self) -> bool:
        """Than the loads that it is compared with."""
        policy = self.comparer.policy
        return all(kinship.span_of(owner, policy) != kinship.span_of(self.load, policy) for owner in self.owners)

    @property
    def lies_within_loaded_days(self) -> bool:
        """Most of its rows do, between the first and the last."""
        stored = self.old.select(self._day).to_series()
        return bool(self._days.is_between(stored.min(), stored.max()).sum() > MOST * self.new.height)

    @property
    def starts_on_another_day(self) -> bool:
        spans = [kinship.span_of(load, self.comparer.policy) for load in (self.load, *self.owners)]
        return len({span[0] for span in spans if span}) > 1

    @cached_property
    def absent(self) -> pl.DataFrame:
        """The stored rows whose key, or else whose cells, it does not have."""
        if self.has_a_key_of_its_own:
            return self.old.filter(~is_among(self.old, self.new, self._key))
        if self.key is not None:
            return self.old.filter(~is_among(self.old, self.new, self.comparer.identity([self.load], self.key)))
        return self.old.filter(~is_at(self.old, self.equal["old"]))

    @property
    def absent_in_its_span(self) -> int:
        return int(self._is_in_span(self.absent).sum())

    @property
    def has_aged_out_rows(self) -> bool:
        """Nearly all the absent rows lie outside its days."""
        return self.absent.height > 1 and self.absent_in_its_span <= (1 - NEARLY_ALL) * self.absent.height

    @property
    def spans_years(self) -> bool:
        return kinship.spans_years(self.load, self.comparer.policy)

    @property
    def is_in_order_of_days(self) -> bool:
        days = self._days.drop_nulls()
        return days.is_sorted() or days.is_sorted(descending=True)

    @property
    def has_busy_days(self) -> bool:
        return self.new.height >= _ROWS_ON_A_BUSY_DAY * self._days.n_unique()

    @property
    def loses_old_rows(self) -> bool:
        vanished = self.absent.filter(self._is_in_span(self.absent))
        return voids.are_open_items(self._days, vanished.select(self._day).to_series())

    @property
    def has_reversals(self) -> bool:
        """Most of the identities that recur with a change have their figure with the other sign."""
        if self.key is None or not self.roles.figures:
            return False
        identity = self.comparer.identity([self.load], self.key)
        new, old = self.new.filter(~is_at(self.new, self.equal["new"])), self.old
        pairs = paired(new, old, identity).head(_MOST_PAIRS)
        for name in self.roles.figures if pairs.height else ():
            mine, theirs = self._figures(name, new[pairs["new"]]), self._figures(name, old[pairs["old"]])
            if ((mine == -theirs) & (mine != 0)).sum() > MOST * pairs.height:
                return True
        return False

    @property
    def numbers_its_rows_anew(self) -> bool:
        """As a till does its receipts each day."""
        is_counted = any(is_a_counter(self.sample[name]) for name in self.key or ())
        return is_counted and self.has_own_dates and self.on_shared_days.old.is_empty()

    @cached_property
    def keys_on_other_days(self) -> Evidence:
        """Against the stored rows whose key it has, but on another day."""
        if not self.has_a_key_of_its_own:
            return self.within(self.old.clear())
        has_key = is_among(self.old, self.new, self._key)
        has_identity = is_among(self.old, self.new, self.comparer.identity([self.load], self.key))
        return self.within(self.old.filter(has_key & ~has_identity))

    @property
    def outside_its_span(self) -> Evidence:
        return self.within(self.old.filter(~self._is_in_span(self.old)))

    # Keys

    @cached_property
    def neighbour(self) -> Evidence:
        """Against the delivery that is nearest in rank, with all its parts."""
        if not self.owners:
            return self
        earlier = [owner for owner in self.owners if owner.order < self.load.order]
        nearest = max(earlier, key=_order) if earlier else min(self.owners, key=_order)
        parts = [owner.id for owner in self.owners if owner is nearest or kinship.may_be_parts(owner, nearest)]
        return self.within(self.old.filter(pl.col(OWNER).is_in(parts)))

    @property
    def their_rows(self) -> int:
        """Those of the other loads in all, of which only some may have been fetched."""
        return max(self.old.height, sum(owner.rows_live for owner in self.owners))

    @property
    def rows_of_a_part(self) -> float:
        """Theirs, or their share for one numbered file where they came in several."""
        parts = len(self.owners) if kinship.is_numbered(self.load) and self.load.dated else 1
        is_of_one_date = len({owner.dated for owner in self.owners}) == 1
        return self.their_rows / parts if is_of_one_date else self.their_rows

    @property
    def has_keys_twice(self) -> bool:
        """The earlier rows have, so the feed has been adding a row for each key with each delivery."""
        earlier = self.old.filter(pl.col(OWNER).is_in([one.id for one in self.owners if one.order < self.load.order]))
        if not self.has_a_key_of_its_own or earlier.is_empty():
            return False
        return earlier.select(self._key).n_unique() <= MOST * earlier.height

    @property
    def slides(self) -> bool:
        """One end of the file goes and the other grows, or another week's rows come, and the oldest's may go."""
        old, new = self.old.sort(OWNER, AT_LINE), self.new
        identity = self.comparer.identity([self.load, *self.owners], self.key)
        has_gone, has_come = ~is_among(old, new, identity), ~is_among(new, old, identity)
        if has_come.sum() < _FEWEST_TO_SLIDE or has_come.all() or not self._all_have_the_key:
            return False
        has_no_change = self.equal.height == int((~has_come).sum())  # a list has some, as a rule
        for descending in (True, False) if has_no_change and has_gone.sum() >= _FEWEST_TO_SLIDE else ():
            if has_gone.is_sorted(descending=descending) and has_come.is_sorted(descending=not descending):
                return True
        for name in self.key if self.key and len(self.key) > 1 else ():
            value = self.comparer.rows.hashes([name])
            if (is_among(old, new, value) != has_gone).all() and (is_among(new, old, value) != has_come).all():
                return True
        return False

    @cached_property
    def keys(self) -> KeyMatches:
        if not self.has_a_key_of_its_own or not self._all_have_the_key:
            return KeyMatches(self.equal.height, self.telling.height, self.telling.height)
        if not is_among(self.old, self.new, self._key).any():
            return KeyMatches()
        both = self._matched_by_key
        telling = both.filter(pl.col("is_telling") | pl.col("is_telling_old"))
        same = {name: telling[name] == telling[f"{name}_old"] for name in ("figures", "labels", "dates")}
        return KeyMatches(
            count=both["key"].n_unique(),
            telling=telling.height,
            unchanged=int((same["figures"] & same["labels"] & same["dates"]).sum()),
            redated=int((same["figures"] & same["labels"] & ~same["dates"]).sum()),
            relabelled=int((same["figures"] & ~same["labels"]).sum()),
        )

    @property
    def words(self) -> list[str]:
        """Of its name and its headers."""
        return [*kinship.words_of(self.load), *(word for name in self.sample.columns for word in name.split("_"))]

    @property
    def new_constants(self) -> dict[str, str]:
        """The columns that have one value in each file, and another in this one, such as its invoice's number."""
        own = {tag: value for tag, value in self.load.facts.tags.items() if tag.startswith(COLUMN)}
        new = [tag for tag in own if all(other.facts.tags.get(tag, own[tag]) != own[tag] for other in self.owners)]
        return {tag.removeprefix(COLUMN): own[tag] for tag in new if self.new.height > 1}

    def without(self, columns: Collection[str]) -> Evidence:
        policy = self.comparer.policy
        return self.under(replace(policy, stamps=(*policy.stamps, *columns)))

    @property
    def repeats_the_day_between(self) -> bool:
        """It starts on the day on which a delivery of several days ends, or the other way round, with all its rows."""
        spans = [kinship.span_of(load, self.comparer.policy) for load in (self.load, *self.owners)]
        if len(self.owners) != 1 or not spans[0] or not spans[1] or self.telling.height < self.old.height:
            return False
        (first, last), (next_first, next_last) = sorted((spans[0], spans[1]))
        return first < last == next_first < next_last

    @property
    def has_only_grown(self) -> bool:
        """Nearly all keys recur, and none of their figures has fallen since the earlier of the two deliveries."""
        key = self.key if self.has_a_key_of_its_own else self.roles.labels  # few names make no sure key
        if not key or not self.roles.figures or not is_unique(self.sample, key):
            return False
        pairs = paired(self.new, self.old, self.comparer.rows.hashes(key))
        if pairs.height < max(_FEWEST_TO_GROW, NEARLY_ALL * self.their_rows):
            return False
        have_grown = pl.repeat(False, pairs.height, eager=True)
        direction = 1 if self.owners[0].order < self.load.order else -1
        for name in self.roles.figures:
            mine, theirs = self._figures(name, self.new[pairs["new"]]), self._figures(name, self.old[pairs["old"]])
            if ((mine - theirs) * direction < 0).any():
                return False
            have_grown |= (mine != theirs).fill_null(False)
        return bool(have_grown.sum() > MOST * pairs.height)

    def examples(self) -> list[tuple[str, ...]]:
        """Some rows that both have, the changed ones first, for a person to look at."""
        if self.has_a_key_of_its_own:
            both = self._matched_by_key
            both = both.sort(pl.col("labels") == pl.col("labels_old"), pl.col("figures") == pl.col("figures_old"))
            pairs = both.select(f"{REF}_old", REF).head(_SHOWN_ROWS).rows()
        else:
            pairs = [(self.old[REF][old], self.new[REF][new]) for new, old in self.equal.head(_SHOWN_ROWS).rows()]
        columns = self.comparer.columns_of(self.load)[:_SHOWN_COLUMNS]
        lines = [("", *columns)]
        for pair in pairs:
            for side, ref in zip(("loaded", "this file"), pair, strict=True):
                cells = self.comparer.rows.sample(pl.DataFrame({REF: [ref]}), columns).row(0)
                lines.append((side, *("" if cell is None else str(cell)[:_SHOWN_LENGTH] for cell in cells)))
        return lines if pairs else []

    @cached_property
    def _matched_by_key(self) -> pl.DataFrame:
        rows, roles = self.comparer.rows, self.roles
        shared = self.comparer.shared_columns([self.load, *self.owners])

        def of(names: Sequence[str]) -> pl.Expr:
            return rows.hashes([name for name in names if name in shared])

        prints = {"key": self._key, "figures": of(roles.figures), "labels": of(roles.labels), "dates": of(roles.dates)}
        new, old = (side.select(REF, **prints, is_telling=self._is_telling) for side in (self.new, self.old))
        return new.join(old, on="key", suffix="_old", maintain_order="left")

    @property
    def _all_have_the_key(self) -> bool:
        """A workbook's first sheet has no `_sheet` while it is the only one."""
        return self.comparer.shared_columns([self.load, *self.owners]).issuperset(self.key or ())

    @property
    def _key(self) -> pl.Expr:
        return self.comparer.rows.hashes(self.key or (), as_key=True)

    @property
    def _day(self) -> pl.Expr:
        return self.comparer.rows.days(self.comparer.policy.date_column or "")

    @cached_property
    def _days(self) -> pl.Series:
        return self.new.select(self._day).to_series()

    @property
    def _is_telling(self) -> pl.Expr:
        figures = self.roles.figures
        if not figures:
            return pl.col(REF).is_not_null()
        has_a_figure = pl.any_horizontal((pl.col(name) != 0).fill_null(False) for name in figures)
        return self.comparer.rows.each(("is_telling", *figures), has_a_figure)

    def _figures(self, column: str, places: pl.DataFrame) -> pl.Series:
        return places.select(self.comparer.rows.each(("figure", column), pl.col(column).cast(pl.Float64))).to_series()

    def _is_in_span(self, places: pl.DataFrame) -> pl.Series:
        is_inside = self._day.is_between(self._days.min(), self._days.max())
        return places.select(is_inside.fill_null(False)).to_series()


def _order(load: Load) -> tuple[object, ...]:
    return load.order
