"""What a feed's deliveries mean. Every conclusion about its mode is drawn here, from named evidence alone."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from dropload.conclusions import MOST, NEARLY_ALL, Mode, Policy
from dropload.errors import Held
from dropload.parts.part import SHEET
from dropload.questions import GIVE_UP, Answer, Question
from dropload.spelling.periods import mentions_in
from dropload.timeline import kinship, rekeying, words
from dropload.timeline.answers import ask
from dropload.timeline.evidence import Evidence

_GROWN = 0.55  # the share of its rows that are known, at most, where a year to date gains its second month
_FEWEST_OF_A_LIST = 3  # rows; one name on two days' lists of absentees proves nothing
_NUMBERED_PERIOD = re.compile(r"(?i)(w|wk|kw|cw|week|sem|m|q)[0-9]{1,2}")
_MAY_COUNT_PERIODS = re.compile(r"\D{0,2}0?([1-9]|[1-4][0-9]|5[0-3])")  # pay_07 may be July's


def detect(evidence: Evidence, date_columns: Sequence[str], must_ask: bool) -> Policy:
    """The policy of a feed that has appended so far. Raises `Held` where the rows cannot tell.

    `must_ask`: the table may lose no row by inference until a person has agreed.
    """
    policy = evidence.comparer.policy
    if evidence.old.is_empty() or evidence.new.is_empty():
        return policy
    if evidence.has_own_dates and not _is_a_list_with_dates(evidence):
        found = _of_dated_rows(evidence, date_columns)
    else:
        found = _of_a_list(evidence.dated_by(None))
    if found.mode != "append" and must_ask:
        raise ask(f"It looks like a {found.mode}: {found.why}.", evidence, found.mode, "append")
    return found


def check_window(evidence: Evidence) -> None:
    """A window stays one until its rows say otherwise."""
    if evidence.old.height and evidence.new.height and evidence.has_own_dates:
        _ask_about_reversals(evidence.on_shared_days)
        _ask_about_changes(evidence.keys_on_other_days.outside_its_span)
        _check_has_its_days_again(evidence.on_shared_days)


def ask_about_open_items(evidence: Evidence) -> Held:
    return ask(
        "Rows leave from all its days, and old ones are few, as with open items.", evidence, "snapshot", "window"
    )


def ask_about_a_days_record(evidence: Evidence) -> Held:
    cause = "Its keys recur, and its cells may be about one day, as attendance is: a day's record, or a list."
    return ask(cause, evidence, "append", "snapshot")


def _of_dated_rows(evidence: Evidence, date_columns: Sequence[str]) -> Policy:
    policy, shared = evidence.comparer.policy, evidence.on_shared_days
    is_as_of = evidence.load.label.title_date == "as_of"
    if shared.has_only_repeats and not is_as_of:
        _ask_if_it_has_shrunk(evidence.neighbour)
        return policy  # a duplicate
    if not is_as_of:
        _ask_about_reversals(shared)
        _ask_about_changes(evidence)
    if shared.old.is_empty():
        return policy
    if not is_as_of and (restated := rekeying.restating_column(shared)):
        cause = f"Rows recur on the days that two files share, all with another {restated}, and they have no key."
        rest = [name for name in shared.sample.columns if name not in (restated, policy.date_column)]
        raise ask(cause, shared.under(replace(policy, key=tuple(rest))), "window", "append", with_key=True)
    if (key := rekeying.key_of_restated_rows(shared)) is not None:
        evidence = evidence.under(replace(policy, key=key))
        shared = evidence.on_shared_days
    if not _overlaps(evidence):
        return policy
    if is_as_of and evidence.neighbour.has_aged_out_rows:
        cause = "Its title states a date, and its rows are those of a statement that rolls on."
        raise ask(cause, shared, "window", "append")
    if is_as_of:
        return _as_of(policy)
    if evidence.neighbour.loses_old_rows or words.say_open_items(kinship.words_of(evidence.load)):
        raise ask_about_open_items(evidence.neighbour)
    choices = [evidence.dated_by(name) for name in dict.fromkeys([policy.date_column, *date_columns])]
    best = min((one for one in choices if one.has_own_dates), key=_misfit)
    _ask_about_changes(best.keys_on_other_days.outside_its_span)
    why = "its rows' dates move on, and rows recur on the days that deliveries share"
    return replace(best.comparer.policy, mode="window", key=best.key, why=why)


def _misfit(dated: Evidence) -> tuple[int, int]:
    """A row's own date stays as it is, and a delivery has all the rows of its days."""
    return dated.keys_on_other_days.old.height, dated.neighbour.absent_in_its_span


def _ask_if_it_has_shrunk(near: Evidence) -> None:
    """A list of open orders may lose some and gain none."""
    has_a_new_date = all(not kinship.have_one_date(near.load, owner) for owner in near.owners)
    is_later = all(owner.order < near.load.order for owner in near.owners)
    if has_a_new_date and is_later and near.absent_in_its_span and near.new.height > MOST * near.their_rows:
        raise ask("It has the rows of the delivery before it, less a few.", near, "snapshot", "window", "append")


def _ask_about_reversals(shared: Evidence) -> None:
    """Where the day's other rows come again and the first row does not, it is a correction."""
    if shared.old.height and not shared.has_a_run and shared.has_reversals:
        cause = "Keys recur on their day with the opposite sign: a reversal beside the first row, or a correction."
        raise ask(cause, shared, "append", "window", is_a_toss_up=shared.comparer.policy.mode == "window")


def _check_has_its_days_again(shared: Evidence) -> None:
    """With no key, rows that are written in a new way would all load a second time."""
    if shared.key is None and shared.restates_its_days and not shared.load.facts.is_accepted:
        others = shared.old.height - shared.equal.height
        replaces = Answer("It restates those days: replace their rows", for_file="accept")
        raise Held(
            f"It has {shared.shared_days} days that are loaded, but {others:,} of their {shared.old.height:,} rows "
            "differ, and the rows have no key. It would double them.",
            "key",
            Question("A file has loaded days again, with other rows.", (GIVE_UP, replaces)),
        )


def _overlaps(evidence: Evidence) -> bool:
    shared = evidence.on_shared_days
    if shared.key is None:
        is_repeated_whole = shared.shared_days > 1 and shared.equal.height > NEARLY_ALL * shared.old.height
        if shared.has_a_run and shared.has_many_twins and not is_repeated_whole:
            cause = "Rows recur on a day that two files share, but many of a file's rows are alike anyway."
            raise ask(cause, shared, "append", "window", is_a_toss_up=True)
        if not shared.has_a_run and shared.repeats_the_day_between:
            raise ask(
                "It shares one day with another file, and has that day's only row too.", shared, "window", "append"
            )
        return shared.has_a_run
    if not shared.identities_again:
        return False
    has_most_again = shared.identities_again > MOST * min(shared.old.height, shared.new.height)
    is_mostly_changed = shared.equal.height < MOST * shared.identities_again
    has_new_keys_among_old = shared.identities_again <= MOST * shared.new.height and evidence.lies_within_loaded_days
    if is_mostly_changed and (has_new_keys_among_old or words.are_payments(shared.roles.figures)):
        cause = "Keys recur on their day with other figures: part payments of one invoice, say, or corrections."
        raise ask(cause, shared, "append", "window")
    if is_mostly_changed and not (shared.spans_other_days and (has_most_again or shared.has_a_key_of_its_own)):
        cause = "Keys recur on the same day with other figures, which may replace the earlier ones or add to them."
        raise ask(cause, shared, "window", "append", is_a_toss_up=True)
    return True


def _is_a_list_with_dates(evidence: Evidence) -> bool:
    """A customer's `since` or an article's `last sold` may move on too, and still is not what the file is about."""
    near = evidence.neighbour
    if not near.has_a_key_of_its_own or near.keys.unchanged <= MOST * near.keys.telling:
        return False
    is_sparse = evidence.spans_years and not evidence.has_busy_days
    if near.keys.count < NEARLY_ALL * near.their_rows or near.has_aged_out_rows:
        if is_sparse and not near.has_only_repeats and evidence.load.label.title_date != "as_of":
            cause = "Its keys recur, and its few rows span years: a list, or a long statement."
            raise ask(cause, near, "snapshot", "window", is_a_toss_up=near.has_aged_out_rows)
        return False
    if is_sparse and not evidence.is_in_order_of_days:
        return True
    is_undecided = evidence.spans_years or near.keys_on_other_days.old.height > 0
    if is_undecided and evidence.load.label.title_date != "as_of" and not near.has_only_repeats:
        is_a_ledger = evidence.is_in_order_of_days and (evidence.has_busy_days or not evidence.spans_years)
        modes: list[Mode] = ["window", "snapshot"] if is_a_ledger else ["snapshot", "window"]
        if near.keys_on_other_days.old.height:
            modes = ["upsert", *modes] if _has_only_recent_changes(near) else [*modes, "upsert"]
        raise ask("Nearly all its keys recur, and its rows have dates that move on.", near, *modes, "append")
    return False


def _has_only_recent_changes(near: Evidence) -> bool:
    """Such as the tickets that were touched in the last week. A whole list loses rows of any date."""
    may_move_on = near.is_dated_by_its_change or near.starts_on_another_day
    return may_move_on and not (near.spans_years or near.absent_in_its_span)


def _of_a_list(evidence: Evidence) -> Policy:
    policy, load = evidence.comparer.policy, evidence.load
    near = evidence.neighbour if evidence.neighbour.keys.count else evidence
    has_no_new_date = any(kinship.have_one_date(owner, load) for owner in evidence.owners) or not evidence.owners
    if evidence.has_only_repeats and has_no_new_date:
        return policy  # a duplicate
    if load.label.title_date == "as_of":
        return _as_of(policy)
    keys = near.keys
    is_mostly_unchanged = keys.unchanged > MOST * keys.telling
    if not is_mostly_unchanged:
        if _is_told_apart_by_a_constant(near):
            return policy
        _ask_about_changes(evidence)
        _ask_about_new_figures(evidence)
        _ask_about_running_totals(near)
        return policy
    if policy.parent:
        cause = f"Its rows are the lines of those in {policy.parent.feed}, whose files overlap."
        raise ask(cause, near, "window", "snapshot", "append", with_key=True)
    ask_if_it_rolls_on(near)
    fewer, more = sorted((near.new.height, near.rows_of_a_part))
    are_likely_facts = _are_likely_facts(evidence, near)
    has_grown_by_much = keys.unchanged >= NEARLY_ALL * near.their_rows and keys.count <= _GROWN * near.new.height
    if has_grown_by_much and near.key and not evidence.has_keys_twice:
        sums_up_several = evidence.keys.unchanged > keys.unchanged and SHEET not in near.key
        modes: list[Mode] = ["upsert", "snapshot"] if sums_up_several else ["snapshot", "upsert"]
        raise ask("It has the rows of earlier deliveries, and many more.", near, *modes, "append")
    if keys.count >= NEARLY_ALL * fewer and keys.count > MOST * more:
        if are_likely_facts or fewer < _FEWEST_OF_A_LIST or _may_be_new_facts(near):
            modes = ["append", "snapshot"] if are_likely_facts else ["snapshot", "append"]
            cause = (
                "Nearly all its rows are those of another delivery: the same list again, or new facts that are alike."
            )
            raise ask(cause, near, *modes, "window", with_key=True)
        if load.dated and words.say_a_days_record(near.words):
            raise ask_about_a_days_record(near)
        why = "nearly all its keys recur, and most rows are unchanged"
        return replace(policy, mode="snapshot", key=near.key, why=why)
    if near.has_a_key_of_its_own:
        modes = ["append", "upsert"] if are_likely_facts else ["upsert", "append"]
        raise ask("Some of its rows are those of another delivery.", near, *modes, "snapshot")
    if keys.unchanged > MOST * fewer and not near.has_many_twins:
        cause = "Many of its rows are those of another delivery, and they have no key and no date."
        raise ask(cause, near, "append", "snapshot", "window", is_a_toss_up=True)
    return policy


def ask_if_it_rolls_on(near: Evidence) -> None:
    is_cumulative = words.say_to_date(near.load.label.words) and near.equal.height >= NEARLY_ALL * near.their_rows
    if near.slides or (is_cumulative and near.new.height > near.their_rows):
        cause = "Its rows roll on: new ones come and the oldest may go, although they have no date that dropload knows."
        raise ask(cause, near, "window", "snapshot", "append", with_key=True)


def _are_likely_facts(evidence: Evidence, near: Evidence) -> bool:
    """Rather than the same list again. It only decides what is recommended."""
    name = near.load.label.words
    if words.say_only_a_list(name) and not near.has_times_of_day:
        return False
    are_a_periods_figures = bool(near.roles.figures) and (_is_of_a_period(near) or words.say_a_flow(name))
    are_a_days_times = near.has_times_of_day and near.load.dated is not None  # as on a timesheet
    return evidence.has_keys_twice or are_a_periods_figures or are_a_days_times


def _is_told_apart_by_a_constant(near: Evidence) -> bool:
    """The same charges under another period are new. Another code may be an invoice's, or the export's."""
    constants = near.new_constants
    keys = near.without(constants).keys if constants else None
    if keys is None or keys.unchanged <= MOST * keys.telling:
        return False
    if any(mention.grain != "year" for value in constants.values() for mention in mentions_in(value)):
        return True
    if keys.count <= MOST * max(near.new.height, near.their_rows):
        return False
    cause = f"Its rows are those of another delivery, but for {', '.join(constants)}, which has one value in each file."
    modes: list[Mode] = ["append", "snapshot"] if near.roles.figures else ["snapshot", "append"]
    raise ask(cause, near, *modes, "upsert")


def _ask_about_new_figures(evidence: Evidence) -> None:
    """A few known articles with other prices are changes to a list. With other quantities they are a day's sales."""
    if not evidence.has_a_key_of_its_own or evidence.keys.count <= MOST * evidence.new.height:
        return
    are_a_few = evidence.new.height <= MOST * max(owner.facts.rows for owner in [evidence.load, *evidence.owners])
    if words.say_changes(evidence.load.label.words) or (are_a_few and words.are_prices(evidence.roles.figures)):
        raise ask("It has some known keys with other figures, as changes to a list do.", evidence, "upsert", "append")


def _ask_about_running_totals(near: Evidence) -> None:
    """Where `_date` tells them apart and no word says what they are, they are readings like any others."""
    is_dated = near.load.dated is not None
    if (not is_dated or words.say_to_date(kinship.words_of(near.load))) and near.has_only_grown:
        cause = "Its keys recur, and their figures have only grown: running totals, which must not be added up."
        modes: list[Mode] = ["append", "snapshot"] if is_dated else ["snapshot", "append"]
        raise ask(cause, near, *modes, is_a_toss_up=not is_dated)


def _is_of_a_period(near: Evidence) -> bool:
    """By its date, a word in its name such as the month's, or a new serial that has taken a month to come."""
    load = near.load
    if load.dated:
        return load.label.grain != "day"
    differing = _differing_words(near)
    has_taken_a_month = all(kinship.are_a_month_apart(load, owner) for owner in near.owners)
    has_a_periods_name = any(word.isalpha() or _NUMBERED_PERIOD.fullmatch(word) for word in differing)
    return has_a_periods_name or (bool(differing) and has_taken_a_month)


def _may_be_new_facts(near: Evidence) -> bool:
    """Unchanged pay each month looks like an unchanged price list."""
    load, differing = near.load, _differing_words(near)
    may_name_a_period = load.dated is not None or any(map(_MAY_COUNT_PERIODS.fullmatch, differing))
    has_other_words = any(word.isalpha() for word in differing)
    has_amounts = bool(near.roles.figures)
    return (has_amounts and may_name_a_period) or has_other_words or load.label.title_date == "unknown"


def _differing_words(near: Evidence) -> set[str]:
    own = set(kinship.words_of(near.load))
    return {word for owner in near.owners for word in own ^ set(kinship.words_of(owner))}


def _ask_about_changes(evidence: Evidence) -> None:
    """A change of status looks like a reversal."""
    if evidence.old.is_empty() or not evidence.has_a_key_of_its_own or evidence.numbers_its_rows_anew:
        return
    keys = evidence.keys
    if keys.relabelled > keys.unchanged + keys.redated and keys.relabelled >= (1 - NEARLY_ALL) * keys.telling:
        cause = "Some keys recur with the same figures and another cell changed: an update, or a fact beside the first."
        modes: list[Mode] = ["append", "upsert"] if words.say_events(evidence.words) else ["upsert", "append"]
        raise ask(cause, evidence, *modes)
    has_changes = keys.telling > keys.unchanged
    if has_changes and (evidence.deletion_mark or (evidence.is_dated_by_its_change and evidence.has_own_dates)):
        raise ask(
            "Some keys recur, and a column says how or when their rows have changed.", evidence, "upsert", "append"
        )


def _as_of(policy: Policy) -> Policy:
    return replace(policy, why="its titles state their dates, and _date tells their rows apart")
