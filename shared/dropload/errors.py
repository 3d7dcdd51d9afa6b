"""The ways in which a file or a command can stop."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dropload.profile import Profile
    from dropload.questions import Question


class DroploadError(Exception):
    """An error whose message is meant for the user."""


class Held(DroploadError):
    """The file cannot be loaded safely as things stand, and nothing of it was.

    `setting` names the feed setting that settles it, where one does.
    """

    def __init__(self, message: str, setting: str | None = None, question: Question | None = None) -> None:
        super().__init__(message)
        self.setting, self.question = setting, question
        self.profile: Profile | None = None


class UsageError(DroploadError, ValueError):
    """A setting, an argument or a queue message is wrong."""


class Failure(DroploadError):
    """The database or the storage refused, for a reason that is not in the file."""


class Transient(Failure):
    """A failure that may pass, so the work is tried again."""


class Overtaken(Transient):
    """Another worker got there first, so this one starts again from what the ledger now says."""


def quoted(text: str, limit: int = 60) -> str:
    """A user's text as it stands in a message: short, in quotes, control characters escaped."""
    return repr(text if len(text) <= limit else text[: limit - 1] + "…")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
