"""Words that support what the rows show. None of them removes a row without a question."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

import polars as pl

from dropload.spelling.periods import MONTH_WORDS

_LAST_CHANGED = re.compile(
    "updat|modif|changed|last_?edit|aedat|ge(ä|ae|a)ndert|(ä|ae|a)nderung|gewijzigd|mutatie|actualiz|aggiorn|(^|_)maj($|_)"
)
_OPEN_ITEMS = re.compile(
    "open|unpaid|outstanding|overdue|age?ing|aged|backlog|offene?|op|opos|impay.*|encours|pendientes?|openstaande?|insolut."
)
_DAYS_RECORD = re.compile(
    "attendance|absen(ce|tee|t)s?|roster|rota|shifts?|anwesen.*|abwesen.*|schicht.*|dienstplan|pr[ée]sen(ce|z[ae]|ça)s?"
    "|asistencias?|ausencias?|assenz[ae]|aanwezig.*|afwezig.*|rooster|n[äa]rvaro|(nie)?obecno.*|doch[áa]zka|frem+øde"
)
_FLOWS = re.compile(
    "deliver(y|ies)|lieferung(en)?|livraisons?|entregas?|consegne|timesheets?|hours|stunden|heures|horas|uren"
    "|payroll|lohn|billing|charges|fees"
)
_DOCUMENT = re.compile("po|order|invoice|bestellung|auftrag|rechnung|commande|facture|pedido|factura|ordine|fattura")
_EVENTS = re.compile("scans?|events?|log|history|historie|ereignis.*|[ée]v[ée]nements?|event[oi]s?|movements?")
_LISTS = re.compile(
    "price(list|s)?|list|master|catalog(ue)?|customers?|suppliers?|products?|(preis|kunden|artikel)(liste|stamm)?"
    "|tarifs?|tarifas?|listino|prijslijst|client[ei]?s?|klanten|klienci|kunder"
)
_CHANGES = re.compile("delta|diff|changes?|updates?|(ä|ae)nderungen|modifications|cambios|variazioni|mutaties")
_PRICE = re.compile("price|preis|prix|precio|prezzo|preço|prijs|pris|cena")
_PAYMENT = re.compile("paid|payment|instal|shipped|bezahlt|zahlung|pay[ée]|pagad|pagato|betaald")
_TO_DATE = re.compile(
    "(^|_)([mqyw]td|to_?date|[ck]umul[a-z]*|acumul[a-z]*|running|progressiv[a-z]*|aufgelaufen[a-z]*)(_|$)"
)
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
    return _has_one(_OPEN_ITEMS, words)


def say_a_days_record(words: Iterable[str]) -> bool:
    return _has_one(_DAYS_RECORD, words)


def say_a_flow(words: Iterable[str]) -> bool:
    """What is delivered, worked or charged anew in each period."""
    return _has_one(_FLOWS, words)


def say_one_document(words: Iterable[str]) -> bool:
    """Then a number in the name is that of an order, say, and no serial."""
    return _has_one(_DOCUMENT, words)


def say_events(words: Iterable[str]) -> bool:
    return _has_one(_EVENTS, words)


def say_changes(words: Iterable[str]) -> bool:
    return _has_one(_CHANGES, words)


def say_only_a_list(words: Sequence[str]) -> bool:
    """`price_list` and `Kunden_KW51` do, and `customer_fees` does not."""
    plain = [word.lower() for word in words if word.isalpha() and word.lower() not in MONTH_WORDS]
    return bool(plain) and all(map(_LISTS.fullmatch, plain))


def are_prices(columns: Sequence[str]) -> bool:
    return bool(columns) and all(_PRICE.search(column.lower()) for column in columns)


def are_payments(columns: Sequence[str]) -> bool:
    """Or shipments, which may come in parts."""
    return bool(columns) and all(_PAYMENT.search(column.lower()) for column in columns)


def say_to_date(words: Iterable[str]) -> bool:
    return bool(_TO_DATE.search("_".join(words).lower()))


def _has_one(pattern: re.Pattern[str], words: Iterable[str]) -> bool:
    return any(pattern.fullmatch(word.lower()) for word in words)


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
