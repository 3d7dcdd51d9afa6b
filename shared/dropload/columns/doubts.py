"""The questions about a column's spelling, with its values side by side under each reading."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from dropload.questions import Answer, Question, side_by_side, toss_up
from dropload.spelling.dates import possible_days

_ORDERS = {"dmy": "Day first", "mdy": "Month first", "ymd": "Year first"}
_MARKS = {".": "Decimal point", ",": "Decimal comma"}
_MOST_SHOWN = 5


def date_order_question(cells: Iterable[str] = (), orders: Sequence[str] = tuple(_ORDERS)) -> Question:
    def reading(cell: str, order: str) -> str:
        day = possible_days(cell).get(order)
        return f"{day.day} {day:%B %Y}" if day else "no date"

    readings = {cell: [reading(cell, order) for order in orders] for cell in cells}
    answers = [Answer(_ORDERS[order], {"date_order": order}) for order in orders]
    return toss_up("In which order are the dates written?", *answers, evidence=_shown(readings, answers))


def decimal_mark_question(cells: Iterable[str] = ()) -> Question:
    def reading(cell: str, mark: str, grouping: str) -> str:
        whole, _, fraction = cell.partition(mark)
        groups = whole.split(grouping)[1:]
        is_number = mark not in fraction and grouping not in fraction and all(group[:3].isdigit() for group in groups)
        is_number &= all(len(group) >= 3 and not group[3:4].isdigit() for group in groups)
        return cell.replace(grouping, "").replace(mark, ".") if is_number else "no number"

    readings = {cell: [reading(cell, ".", ","), reading(cell, ",", ".")] for cell in cells}
    answers = [Answer(text, {"decimal_mark": mark}) for mark, text in _MARKS.items()]
    return toss_up("Which is the decimal mark?", *answers, evidence=_shown(readings, answers))


def _shown(readings: dict[str, list[str]], answers: Sequence[Answer]) -> list[str]:
    """Those that differ come first."""
    rows = sorted(([cell, *read] for cell, read in readings.items()), key=lambda row: len(set(row[1:])) == 1)
    return side_by_side(["In the file", *(answer.text for answer in answers)], *rows[:_MOST_SHOWN]) if rows else []
