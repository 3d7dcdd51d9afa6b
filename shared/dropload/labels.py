"""What a file says about itself, in its path and its title lines."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from dropload.delivery import date_in
from dropload.names import stem_of

Grain = Literal["day", "week", "month", "quarter", "year"]


@dataclass(frozen=True)
class Label:
    dated: date | None = None  # the day that the title states, else the path's; of a period, its first day
    grain: Grain = "day"
    title_date: Literal["as_of", "period", "unknown"] | None = None  # what the title's word makes of its date
    clock: str = ""  # a time of day in the name, as HHMMSS
    version: int = 0  # 2 for `v2`, 1 for `(1)` or `restated`
    words: tuple[str, ...] = ()  # of the name, as written, less its date, time, version mark and random ids
    folders: Mapping[str, str] = field(default_factory=dict)  # `store=88/`
    titles: Mapping[str, str] = field(default_factory=dict)  # `Account: 40117733`, less dates and amounts


def label_of(path: str, member: str | None = None, titles: Sequence[str] = ()) -> Label:
    """`member` is the file's name in the archive at `path`."""
    return Label(dated=date_in(member or "") or date_in(path), words=tuple(stem_of(member or path).split("_")))
