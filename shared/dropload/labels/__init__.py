"""What a file says about itself, in its path and its title lines."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import islice

from dropload.labels.paths import closer, keys_in_folders, read_name
from dropload.labels.titles import Meaning, Stated, keys_in_titles, stated_date
from dropload.spelling.periods import Grain, Period

__all__ = ["Grain", "Label", "label_of", "shared_label"]

_MOST_ITEMS, _LONGEST_TEXT = 16, 100  # the ledger stores a label with each load


@dataclass(frozen=True)
class Label:
    dated: date | None = None  # the day that the title states, else the path's; of a period, its first day
    grain: Grain = "day"
    since: date | None = None  # the first day of a range that the title states
    title_date: Meaning | None = None  # what the title's word makes of its date
    clock: str = ""  # a time of day in the name, as HHMMSS
    version: int = 0  # 2 for `v2`, 1 for `(1)` or `restated`
    words: tuple[str, ...] = ()  # of the name, as written, less its date, time, version mark and random ids
    folders: Mapping[str, str] = field(default_factory=dict)  # `store=88/`; a null is the empty text
    titles: Mapping[str, str] = field(default_factory=dict)  # `Account: 40117733`, less dates and amounts


def label_of(path: str, member: str | None = None, titles: Sequence[str] = (), date_order: str | None = None) -> Label:
    """`member` is the file's name in the archive at `path`. Tabs part the cells of a title line."""
    names = [read_name(name, date_order) for name in filter(None, (path, member))] or [read_name("", None)]
    outer, own = names[0], names[-1]
    stated = stated_date(titles, date_order) if titles else None
    period, meaning = _settled(stated, closer(own.period, outer.period))
    words = [word[:_LONGEST_TEXT] for spelt in dict.fromkeys(tuple(name.words) for name in names) for word in spelt]
    return Label(
        dated=period.first_day if period else None,
        grain=period.grain if period else "day",
        since=stated.since.first_day if stated and stated.since else None,
        title_date=meaning,
        clock=own.clock or outer.clock,
        version=max(own.version, outer.version),
        words=tuple(words[:_MOST_ITEMS]),
        folders=_bounded(keys_in_folders(path) | keys_in_folders(member or "")),
        titles=_bounded(keys_in_titles(titles)),
    )


def shared_label(labels: Sequence[Label]) -> Label:
    """Of sheets that load as one: the latest date, and the keys and values that all of them have."""
    latest = max(labels, key=lambda label: (label.title_date in ("as_of", "period"), label.dated or date.min))
    titles = {key: value for key, value in latest.titles.items() if all(o.titles.get(key) == value for o in labels)}
    return replace(latest, titles=titles)


def _settled(stated: Stated | None, of_path: Period | None) -> tuple[Period | None, Meaning | None]:
    if stated is None:
        return of_path, None
    period = stated.period
    if period is None and of_path in [Period(day) for day in stated.mention.readings.values()]:
        period = of_path  # 03/04/2026 in a file named for 3 April
    if period and of_path and of_path.is_within(period):
        return of_path, None
    if period is None or stated.meaning == "unknown":
        return of_path or period, "unknown"
    return period, stated.meaning


def _bounded(pairs: Mapping[str, str]) -> dict[str, str]:
    return {key: value[:_LONGEST_TEXT] for key, value in islice(pairs.items(), _MOST_ITEMS)}
