"""Words that support what the rows show. None of them removes a row without a question."""

from __future__ import annotations

import re
from collections.abc import Iterable

import polars as pl

_LAST_CHANGED = re.compile(
    "updat|modif|changed|last_?edit|aedat|ge(ä|ae|a)ndert|(ä|ae|a)nderung|gewijzigd|mutatie|actualiz|aggiorn|(^|_)maj($|_)"
)
_OPEN_ITEMS = re.compile(
    "open|unpaid|outstanding|overdue|age?ing|aged|backlog|offene?|op|opos|impay.*|encours|pendientes?|openstaande?|insolut."
)
_DAYS_RECORD = re.compile(
    "attendance|absen(ce|tee|t)s?|roster|rota|shifts?|anwesen.*|abwesen.*|schicht.*|dienstplan|pr[ée]sen(ce|z[ae])s?"
    "|asistencias?|ausencias?|assenz[ae]|aanwezig.*|afwezig.*|rooster|n[äa]rvaro"
)
_TO_DATE = re.compile("[mqyw]td|[ck]umul.*|acumul.*|running|progressiv.*|aufgelaufen.*")
# How change feeds mark their rows: new, changed, deleted.
_OPERATIONS = [
    ("i|insert(ed)?|c|created?|a|add(ed)?|n|new", "u|updated?|upsert|m|modify|modified|changed?", "d|del|deleted?"),
    ("a|add", "c", "d"),
    ("c|a|cr[ée]ation|ajout", "m|modification", "s|suppression"),
    ("n|neu|neuanlage", "ä|a|u|(ä|ae)nderung", "l|l(ö|oe)schung"),
    ("a|alta", "m|modificaci[óo]n", "b|baja"),
]
_MOST_OPERATIONS = 4


def says_last_changed(column: str) -> bool:
    return bool(_LAST_CHANGED.search(column.lower()))


def say_open_items(words: Iterable[str]) -> bool:
    return any(_OPEN_ITEMS.fullmatch(word.lower()) for word in words)


def say_a_days_record(words: Iterable[str]) -> bool:
    return any(_DAYS_RECORD.fullmatch(word.lower()) for word in words)


def say_to_date(words: Iterable[str]) -> bool:
    return any(_TO_DATE.fullmatch(word.lower()) for word in words)


def deletion_mark(sample: pl.DataFrame) -> dict[str, str] | None:
    """The column that says what became of each row, with its value for a deletion."""
    for column in sample.select(pl.col(pl.String)):
        values = [] if column.has_nulls() or column.n_unique() > _MOST_OPERATIONS else column.unique().to_list()
        if {value.lower() for value in values} == {"i", "u"}:  # and no deletion has come yet
            return {column.name: "D"}
        for kinds in _OPERATIONS if values else ():
            new, changed, deleted = ([v for v in values if re.fullmatch(kind, v.lower())] for kind in kinds)
            if changed and len(deleted) == 1 and {*new, *changed, *deleted} == set(values):
                return {column.name: deleted[0]}
    return None
