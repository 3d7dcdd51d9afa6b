"""The open questions: one for a feed and a cause, however many files wait."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from dropload.columns.doubts import date_order_question, decimal_mark_question
from dropload.loads import Load
from dropload.operations.originals import by_date
from dropload.questions import ADDS_AT_ITS_PATH, CORRECTS_ITS_PATH, GIVE_UP, Answer, Question, toss_up

_READ_AGAIN = Answer("Read the files again, with the settings as they are")


def _unfit(setting: str) -> Question:
    return Question(f"The file does not fit the feed's {setting}.", (GIVE_UP, Answer("Do without it", {setting: None})))


# For a hold that names its setting and brings no question, as all of release 1.0.0 do.
_BY_SETTING = {
    "date_order": date_order_question(),
    "decimal_mark": decimal_mark_question(),
    "encoding": toss_up(
        "In which encoding is the text?",
        Answer("UTF-8", {"encoding": "utf-8"}),
        Answer("Western European Windows", {"encoding": "cp1252"}),
        Answer("Central European Windows", {"encoding": "cp1250"}),
        Answer("UTF-16", {"encoding": "utf-16"}),
        GIVE_UP,
    ),
    "map_by": toss_up(
        "The columns have changed. How do they map to the table's?",
        Answer("By name: a new header is a new column", {"map_by": "name"}),
        Answer("By position: a new header is a new name for the column in its place", {"map_by": "position"}),
        GIVE_UP,
    ),
    "on_drift": toss_up(
        "The feed's columns are frozen, and the files change them.",
        Answer("Let the table follow the files", {"on_drift": "adapt"}),
        GIVE_UP,
    ),
    "alter_table": toss_up(
        "The files have a column that your table lacks.",
        Answer("Let dropload add and widen columns", {"alter_table": True}),
        GIVE_UP,
    ),
    "on_overwrite": toss_up(
        "A file has changed under its old name.",
        ADDS_AT_ITS_PATH,
        CORRECTS_ITS_PATH,
        _READ_AGAIN,
    ),
    "duplicates": Question(
        "The files repeat rows that are loaded.",
        (
            _READ_AGAIN,
            Answer("Each file is the whole table", {"mode": "snapshot"}),
            Answer("The rows are new all the same: add them", {"duplicates": "load"}),
        ),
    ),
    "check_complete": Question(
        "The file looks incomplete.",
        (GIVE_UP, Answer("Load this feed's files even when they look incomplete", {"check_complete": False})),
    ),
    "max_rejects": Question(
        "Too few of the file's rows can be loaded.",
        (GIVE_UP, Answer("Load this feed's files however many rows are rejected", {"max_rejects": "100%"})),
    ),
    "partition_by": toss_up(
        "The file does not show which partition its rows are of.",
        GIVE_UP,
        Answer("The feed has no partitions: all its rows are of one kind", {"partition_by": []}),
        _READ_AGAIN,
    ),
    **{setting: _unfit(setting) for setting in ("sheet", "table_number", "replace_by", "date_column")},
}
_BY_HAND = toss_up("The files need a setting that only you can write, as the message says.", _READ_AGAIN, GIVE_UP)


@dataclass(frozen=True)
class OpenQuestion:
    question: Question
    waiting: Sequence[Load]  # in the order of their dates

    @property
    def first(self) -> Load:
        return self.waiting[0]

    @property
    def feed(self) -> str:
        return self.first.feed


def question_of(load: Load) -> Question | None:
    if load.status != "held":
        return None
    return load.facts.question or (_BY_SETTING.get(load.setting, _BY_HAND) if load.setting else None)


def open_questions(unsettled: Iterable[Load]) -> list[OpenQuestion]:
    found: dict[tuple[str, str, int], tuple[Question, list[Load]]] = {}
    for load in in_order(unsettled):
        if question := question_of(load):
            key = (load.feed, question.cause, load.id if question.is_about_one_file else 0)
            found.setdefault(key, (question, []))[1].append(load)
    return sorted((OpenQuestion(*pair) for pair in found.values()), key=lambda asked: asked.feed)


def in_order(loads: Iterable[Load]) -> list[Load]:
    return sorted(loads, key=lambda load: (by_date(load.delivery), load.id))
