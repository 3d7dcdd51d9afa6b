"""Files that have the same thing to say, taken together."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from dropload.causes import cause_of
from dropload.ledger.surveying import Remarked
from dropload.loads import Load
from dropload.operations.asking import in_order, question_of
from dropload.questions import Question

_FIGURES = re.compile(r"\d[\d,]*")


@dataclass(frozen=True)
class Group:
    """Of one feed, with one status and cause. The first stands for them all."""

    loads: Sequence[Load]

    @property
    def first(self) -> Load:
        return self.loads[0]

    @property
    def question(self) -> Question | None:
        return question_of(self.first)

    @property
    def cause(self) -> str:
        return self.question.cause if self.question else self.first.message


@dataclass(frozen=True)
class LeftOut:
    remark: str  # as on the latest file
    path: str
    load_id: int
    files: int


def by_cause(unsettled: Iterable[Load]) -> list[Group]:
    """Held files before failed ones, each group's in the order of their dates."""
    groups: dict[tuple[bool, str, str], list[Load]] = {}
    for load in in_order(unsettled):
        groups.setdefault((load.status != "held", load.feed, cause_of(load)), []).append(load)
    return [Group(groups[key]) for key in sorted(groups, key=lambda key: key[:2])]


def by_news(notable: Iterable[Load]) -> list[Group]:
    """Loaded files with rejects, or with the same drift."""
    groups: dict[object, list[Load]] = {}
    for load in notable:
        drift = tuple((change.change, change.column) for change in load.drift)
        groups.setdefault((load.feed, bool(load.rows_rejected), drift), []).append(load)
    return list(map(Group, groups.values()))


def left_out_by_feed(remarked: Iterable[Remarked]) -> dict[str, list[LeftOut]]:
    """Remarks that differ only in a count of rows or a date count as one, unless one file has them both."""
    groups: dict[tuple[str, str, int], list[tuple[str, Remarked]]] = {}
    for file in remarked:
        kinds: list[str] = []
        for remark in file.remarks:
            kind = _FIGURES.sub("0", remark)
            groups.setdefault((file.feed, kind, kinds.count(kind)), []).append((remark, file))
            kinds.append(kind)
    by_feed: dict[str, list[LeftOut]] = {}
    for alike in groups.values():
        remark, latest = alike[0]
        by_feed.setdefault(latest.feed, []).append(LeftOut(remark, latest.path, latest.load_id, len(alike)))
    return by_feed
