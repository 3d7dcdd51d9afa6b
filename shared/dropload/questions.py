"""What a person is asked when a file is held."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Answer:
    text: str
    settings: Mapping[str, Any] = field(default_factory=dict)  # the feed's keys that it writes; None removes one
    for_file: Literal["accept", "give_up"] | None = None  # an answer about one file changes no setting
    feed: str | None = None  # whose settings it writes, if not the question's

    @property
    def writes(self) -> bool:
        """A feed's bare entry says something too: that its table is one of its own."""
        return bool(self.settings or self.feed)


@dataclass(frozen=True)
class Question:
    """A feed has one question for each cause, however many files wait. The recommended answer comes first."""

    cause: str
    answers: tuple[Answer, ...]
    evidence: tuple[str, ...] = ()  # the lines or rows in doubt
    is_a_toss_up: bool = False  # a wrong answer would make a wrong table in silence, and nothing tells which is right

    @property
    def is_about_one_file(self) -> bool:
        return self.answers[0].for_file is not None

    @property
    def recommended(self) -> Answer | None:
        """The answer that is safe to give unseen. Only a person accepts a file, or gives up on it."""
        return None if self.is_a_toss_up or self.is_about_one_file else self.answers[0]


ACCEPT = Answer("The file is right: load it as it is", for_file="accept")
GIVE_UP = Answer("The file is wrong: give up on it", for_file="give_up")

ADDS = Answer("Such files are new deliveries: add their rows", {"duplicates": "load"})
ADDS_AT_ITS_PATH = Answer("A file under an old name is a new delivery: add its rows", {"on_overwrite": "append"})
CORRECTS_ITS_PATH = Answer(
    "A file under an old name is a correction: replace the earlier rows", {"on_overwrite": "replace"}
)


def failed_check(cause: str, *evidence: str) -> Question:
    """The question about a file that looks like the vendor's mistake."""
    return Question(cause, (GIVE_UP, ACCEPT), evidence)


def toss_up(cause: str, *answers: Answer, evidence: Iterable[str] = ()) -> Question:
    """A question that only a person can answer."""
    return Question(cause, answers, tuple(evidence), is_a_toss_up=True)


def for_column(text: str, which: Mapping[str, Any], **keys: Any) -> Answer:
    """`which` is the key that says which column is meant, such as its header."""
    return Answer(text, {"columns": [{**which, **keys}]})


def side_by_side(*rows: Sequence[str]) -> list[str]:
    """As lines of evidence, with the cells aligned."""
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    return ["   ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
