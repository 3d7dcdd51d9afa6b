"""What a person is asked when a file is held."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Answer:
    text: str
    settings: Mapping[str, Any] = field(default_factory=dict)  # the keys that it writes for the question's feed
    for_file: Literal["accept", "give_up"] | None = None  # an answer about one file changes no setting


@dataclass(frozen=True)
class Question:
    """A feed has one question for each cause, however many files wait. The recommended answer comes first."""

    cause: str
    answers: tuple[Answer, ...]
    evidence: tuple[str, ...] = ()  # the lines or rows in doubt


ACCEPT = Answer("The file is right: load it as it is", for_file="accept")
GIVE_UP = Answer("The file is wrong: give up on it", for_file="give_up")


def failed_check(cause: str, *evidence: str) -> Question:
    """The question about a file that looks like the vendor's mistake."""
    return Question(cause, (GIVE_UP, ACCEPT), evidence)
