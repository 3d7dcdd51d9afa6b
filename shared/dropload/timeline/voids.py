"""Which stored rows a window has taken back, and whether a loss is too large to believe."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date, timedelta

import polars as pl

from dropload.conclusions import MOST
from dropload.errors import Held, quoted
from dropload.questions import failed_check
from dropload.timeline.rows import Rows, is_among

DAY, RECURS = "_day", "_recurs"

_TIMES_THE_USUAL, _LEAST_LIMIT = 4, 0.2  # of churn, beyond which a loss is asked about
_ROWS_OF_NO_ACCOUNT = 10  # that any delivery may take away
_FEWEST_OF_A_GROUP, _MOST_GROUPS = 5, 50
_SHARE_OF_A_SMALL_GROUP = 0.1  # from where on it is established, although it has few rows
_UNLIKELY, _UNLIKELY_FOR_DAYS = 1e-4, 1e-3
_FEWEST_VANISHED, _FEWEST_DAYS, _THIN = 3, 14, 1 / 3
_SPARSE = 0.65  # of a span's days have rows, which is fewer than its working days
_MANY_VOIDS = 0.03
_FEWEST_RESTATED, _AS_MANY = 5, 0.8


def is_void(stored: pl.DataFrame, last_day: date, is_first_day_whole: bool, own_days: pl.Series | None) -> pl.Series:
    """`stored` has the day of each row in the window's span, and whether the window has that row again.

    A row is void if it is absent from a stretch of days whose rows mostly recur. The stretch runs to the window's
    last day, which like its own first may be partial. `own_days` are those of the window's rows, if they have no key:
    an amended row is then only known to be one because its day has as many rows as before.
    """
    days = stored.drop_nulls(DAY).group_by(DAY).agg(again=pl.col(RECURS).sum(), count=pl.len()).sort(DAY)
    balance = 2 * pl.col("again").cast(pl.Int64) - pl.col("count")
    is_edge = (pl.col(DAY) == pl.col(DAY).first()) | (pl.col(DAY) == last_day)
    balance = pl.when(is_edge).then(balance.clip(lower_bound=0)).otherwise(balance)
    starts = days.with_columns(lead=balance.cum_sum(reverse=True)).filter(pl.col("again") > 0, pl.col("lead") > 0)
    if starts.is_empty():
        return pl.repeat(False, stored.height, eager=True)
    start = starts[DAY][0] if _mostly_recur(days.filter(~is_edge)) else starts[DAY][starts["lead"].arg_max() or 0]
    is_after_start = pl.col(DAY) >= start if is_first_day_whole and start == days[DAY][0] else pl.col(DAY) > start
    is_inside = (is_after_start & (pl.col(DAY) < last_day)).fill_null(True)  # a pending row has no day yet
    if own_days is not None:
        own = days.join(own_days.alias(DAY).value_counts(name="own"), on=DAY)
        whole = own.filter(pl.col("own") >= pl.col("count"), pl.col("again") > MOST * pl.col("count"))[DAY]
        is_inside |= pl.col(DAY).is_in(whole.implode())
    return stored.select(is_inside & ~pl.col(RECURS)).to_series()


def is_void_line(
    rows: Rows, absent: pl.DataFrame, own: pl.DataFrame, recurring: pl.DataFrame, voided: pl.Series
) -> pl.Series:
    """Its document is void, or has come again without it, in a file whose documents mostly have their lines again."""
    is_void = absent.select(rows.each(("is_void", voided.name), pl.col(voided.name).is_in(voided.implode())))
    is_dropped = is_among(absent, own, rows.hashes([voided.name]))
    return is_void.to_series().fill_null(False) | (is_dropped & bool(is_dropped.sum() < recurring.height))


def is_restated(stored_days: pl.Series, own_days: pl.Series, recurring: int) -> bool:
    """Whether a file has several loaded days again, with about as many rows, and most of them others."""
    shared = stored_days.filter(stored_days.is_in(own_days.implode()))
    gone, come = len(shared) - recurring, int(own_days.is_in(shared.implode()).sum()) - recurring
    return shared.n_unique() > 1 and gone >= _FEWEST_RESTATED and gone > MOST * len(shared) and come > _AS_MANY * gone


def are_open_items(days: pl.Series, vanished_days: pl.Series) -> bool:
    """They grow few as they grow old, and leave from any day. A statement voids few rows, and recent ones."""
    first, last = days.min(), days.max()
    if not isinstance(first, date) or not isinstance(last, date) or (last - first).days < _FEWEST_DAYS:
        return False
    older = int((days <= first + (last - first) / 2).sum())
    has_a_thinning_tail = older < _THIN * (days.count() - older)
    if has_a_thinning_tail and vanished_days.n_unique() >= _FEWEST_VANISHED:
        return True
    has_few_days = days.n_unique() < _SPARSE * (last - first).days
    old_ones = int((vanished_days <= last - timedelta(_FEWEST_DAYS)).sum())
    return (has_a_thinning_tail or has_few_days) and old_ones > 0 and len(vanished_days) >= _MANY_VOIDS * len(days)


def check_loss(lost: int, before: int, after: int, usual_shares: Sequence[float]) -> None:
    usual = max(usual_shares, default=None)
    limit = MOST if usual is None else max(_TIMES_THE_USUAL * usual, _LEAST_LIMIT)
    is_halved = after < before * MOST and lost > _ROWS_OF_NO_ACCOUNT * MOST
    if lost > limit * before and (lost > _ROWS_OF_NO_ACCOUNT or is_halved):
        habit = "" if usual is None else f", where the feed's deliveries remove at most {usual:.0%}"
        raise Held(
            f"It would remove {lost:,} of {before:,} rows ({lost / before:.0%}){habit}. It may be cut short.",
            "checks",
            failed_check("A file would remove far more rows than is usual."),
        )


def check_groups(
    rows: Rows,
    lost: pl.DataFrame,
    before: pl.DataFrame,
    now: pl.DataFrame,
    labels: Sequence[str],
    date_column: str | None,
) -> None:
    """A whole account or region does not vanish by chance. An order's lines have one day, a store's several."""
    for name in labels if lost.height > 1 else ():
        value = rows.hashes([name]).alias("value")
        if before.select(value).n_unique() > _MOST_GROUPS:
            continue
        gone = lost.with_columns(value).join(now.select(value).unique(), on="value", how="anti")
        for (_,), group in gone.group_by("value", maintain_order=True):
            others_lost = (lost.height - group.height + 1) / (before.height - group.height + 1)
            fewest = max(_FEWEST_OF_A_GROUP, min(_ROWS_OF_NO_ACCOUNT, _SHARE_OF_A_SMALL_GROUP * before.height))
            has_several_days = date_column is not None and group.select(rows.days(date_column)).n_unique() > 1
            unlikely = _UNLIKELY_FOR_DAYS if has_several_days else _UNLIKELY
            if (group.height >= fewest or has_several_days) and others_lost**group.height < unlikely:
                shown = quoted(str(rows.sample(group, [name]).item(0, 0)))
                raise Held(
                    f"It would remove {group.height:,} rows whose {name} is {shown}, and has no such row.",
                    "checks",
                    failed_check("A file lacks a whole group of rows."),
                )


def _mostly_recur(days: pl.DataFrame) -> bool:
    return int(days["again"].sum()) > MOST * int(days["count"].sum())
