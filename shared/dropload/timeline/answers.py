"""The question about a feed's mode, with an answer for each mode that its rows allow."""

from __future__ import annotations

from collections.abc import Sequence

from dropload.conclusions import Mode
from dropload.errors import Held
from dropload.parts.part import SHEET
from dropload.questions import Answer, Question, side_by_side
from dropload.timeline.evidence import Evidence

_ANSWERS: dict[Mode, str] = {
    "append": "Each file's rows are facts of their own: keep them all",
    "window": "Each file covers some days: the newer row counts, and rows that it takes back go",
    "snapshot": "Each file is the whole table: the newest counts, and history keeps the rest",
    "upsert": "A file has the new and the changed rows: the newest row of each key counts",
}
_UNDATED_WINDOW = "Files overlap: each row counts once, as last sent, and those that age out stay"


def ask(cause: str, evidence: Evidence, *modes: Mode, is_a_toss_up: bool = False, with_key: bool = False) -> Held:
    """The first mode is recommended. `with_key`: a window needs to be told the key, as an upsert always does."""
    answers = [_answer(mode, evidence, with_key) for mode in modes if mode != "upsert" or evidence.key]
    choices = " or ".join(f'"{answer.settings["mode"]}"' for answer in answers)
    if "upsert" in modes and len(key := evidence.key or ()) > 1 and SHEET not in key:
        answers.append(belong_together(key[:-1]))  # an order that comes again has all its lines
    question = Question(cause, tuple(answers), tuple(side_by_side(*evidence.examples())), is_a_toss_up)
    return Held(f"{cause} `dropload settle` sets mode to {choices}.", "mode", question)


def belong_together(key: Sequence[str]) -> Answer:
    settings = {"replace_by": list(key), "mode": None, "key": None}
    return Answer(f"Rows of one {' and '.join(key)} belong together, and replace its earlier rows", settings)


def _answer(mode: Mode, evidence: Evidence, with_key: bool) -> Answer:
    settings: dict[str, object] = {"mode": mode}
    can_be_named = bool(evidence.key) and SHEET not in (evidence.key or ())  # else it is found again
    if can_be_named and (mode == "upsert" or (mode == "window" and with_key)):
        settings["key"] = list(evidence.key or ())
    if mode == "upsert" and (mark := evidence.deletion_mark):
        settings["delete_when"] = mark
    is_undated_window = mode == "window" and not evidence.has_own_dates
    return Answer(_UNDATED_WINDOW if is_undated_window else _ANSWERS[mode], settings)
