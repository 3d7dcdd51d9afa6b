"""What two headers' words say about whether they head the same column. Unknown words say nothing."""

from __future__ import annotations

import re
from collections.abc import Iterable, Set
from itertools import takewhile

from dropload.names import snake_case
from dropload.spelling.numbers import CURRENCY_CODE

_SYMBOLS = {"%": " percent ", "€": " eur ", "£": " gbp ", "$": " dollars "}
_CURRENCY = re.compile(f"{CURRENCY_CODE}|dollars", re.IGNORECASE)
_DOLLARS = frozenset("usd cad aud nzd sgd hkd mxn".split())

# Each unit, with what it measures.
_UNITS = {
    **dict.fromkeys("kg lb lbs oz grams tonnes tons".split(), "weight"),
    **dict.fromkeys("km cm mm miles metres meters inches".split(), "length"),
    **dict.fromkeys("ml litres liters gallons".split(), "volume"),
    **dict.fromkeys("hours hrs minutes seconds days stunden heures horas".split(), "time"),
    **dict.fromkeys("kwh mwh".split(), "energy"),
}
_SCALES = frozenset("cents cent pence thousands millions teur tsd 000 000s".split())
_MEASURES = {
    **dict.fromkeys("weight gewicht poids peso waga vikt".split(), "weight"),
    **dict.fromkeys("length distance height width länge longueur".split(), "length"),
    **dict.fromkeys("duration dauer durée".split(), "time"),
    **dict.fromkeys("percent percentage pct prozent".split(), "share"),
    **dict.fromkeys("qty quantity units count pieces pcs menge anzahl stück quantité qté aantal".split(), "count"),
    **_UNITS,
}
_MONEY = frozenset(
    "cost price amount fee charge revenue tax vat balance betrag preis kosten umsatz steuer montant prix coût "
    "importe precio coste importo prezzo costo bedrag prijs".split()
)
# The kinds of money, each with what it may stand for. The first that a header names counts: `Cost Price` is a cost.
_KINDS_OF_MONEY = [
    (words.split(), frozenset(meanings.split()))
    for words, meanings in (
        ("tax taxes vat gst steuer mwst ust tva taxe iva impuesto imposta btw moms", "tax"),
        ("discount rebate rabatt remise descuento sconto korting", "discount"),
        ("balance saldo solde kontostand", "balance"),
        ("profit margin gewinn marge bénéfice beneficio margen margine winst", "profit"),
        ("fee fees commission gebühr gebühren provision frais comisión commissione", "fee"),
        ("cost costs cogs kosten coût coûts coste costo custo", "cost fee"),
        ("price prices preis prix precio prezzo preço prijs pris", "price"),
        ("revenue sales turnover umsatz erlös ventes ventas ricavi omzet", "revenue"),
        ("charge charges", "cost fee price"),
        ("amount amt betrag montant importe importo bedrag belopp", "cost price revenue"),
    )
]
_WITH, _WITHOUT = "incl inc including inkl with mit after", "excl ex excluding exkl without ohne zzgl before"
_SHORTEST_IN_A_COMPOUND = 5  # letters, as `preis` has in `Stückpreis`
_OPPOSITES = [
    tuple(frozenset(side.split()) for side in pair.split("/"))
    for pair in (
        "debit soll débit / credit haben crédit",
        "inflow deposit deposits income / outflow withdrawal withdrawals expense",
        f"net netto ht {_WITHOUT} / gross brutto ttc {_WITH}",
        "start from begin opening von / end to until closing bis",
        "buy bought purchase purchases / sell sold sale sales",
        "min minimum low / max maximum high",
        "payer sender / payee recipient receiver",
        "customer kunde / supplier vendor lieferant",
        "order orders / return returns refund refunds",
        "actual ist / budget forecast plan",
        "ordered bestellt / shipped delivered geliefert",
        "billing bill / shipping ship delivery",
        "first given / last family surname",
    )
]
_ONE_WAY = frozenset("debit credit inflow outflow deposit deposits withdrawal withdrawals soll haben".split())
_ON_ANY_COLUMN = frozenset("id no nr num number name code date time type value total of the per in".split())
_SHORTEST_ABBREVIATION = 4


def words_of(header: str) -> list[str]:
    for symbol, word in _SYMBOLS.items():
        header = header.replace(symbol, word)
    return [word for word in snake_case(header).split("_") if word]


def objection(new: str, old: str) -> str | None:
    """Why the two headers cannot mean the same, if their words show it."""
    ours, theirs = set(words_of(new)), set(words_of(old))
    if _differ(_currencies(ours), _currencies(theirs)):
        return "they name different currencies"
    if _differ(ours & _UNITS.keys(), theirs & _UNITS.keys()) or ours & _SCALES != theirs & _SCALES:
        return "they name different units"
    if _differ(_measures(ours), _measures(theirs)):
        return "they measure different things"
    if _differ(_kind_of_money(new), _kind_of_money(old)):
        return "they name different kinds of money"
    has_lone_unit = bool((ours | theirs) & _UNITS.keys()) and not (_measures(ours) and _measures(theirs))
    if has_lone_unit and not shares_a_word(new, old):
        return "only one of them has a unit"
    if any(_differ(_sides(ours, pair), _sides(theirs, pair)) for pair in _OPPOSITES):
        return "they mean opposites"
    return None


def shares_a_word(new: str, old: str) -> bool:
    """`Sales Tax` and `Tax` do, and so do `Cust` and `Customer`. `Ship Date` and `Due Date` do not."""
    ours, theirs = (set(words_of(header)) - _ON_ANY_COLUMN for header in (new, old))
    return any(_is_same_word(one, other) for one in ours for other in theirs)


def says_the_same(new: str, old: str) -> bool:
    """`Sales Tax` says what `Tax` does, and `Cust No` what `Customer No` does. `Tax Rate` does not."""
    ours, theirs = words_of(new), words_of(old)
    is_abbreviated = len(ours) == len(theirs) and all(map(_is_same_word, ours, theirs))
    return is_abbreviated or bool(is_a_kind_of(new, [old]) or is_a_kind_of(old, [new]))


def is_a_kind_of(header: str, others: Iterable[str]) -> str | None:
    """The other header that this one narrows down, as `Sales Tax` does `Tax`."""
    words = words_of(header)
    for other in others:
        theirs = words_of(other)
        if set(theirs) - _ON_ANY_COLUMN and len(theirs) < len(words) and words[-len(theirs) :] == theirs:
            return other
    return None


def is_one_way(header: str) -> bool:
    """`Inflow` holds only one direction of what a signed `Amount` holds."""
    return bool(_ONE_WAY.intersection(words_of(header)))


def _differ(ours: Set[object], theirs: Set[object]) -> bool:
    return bool(ours and theirs) and ours.isdisjoint(theirs)


def _currencies(words: set[str]) -> set[str]:
    named = {word for word in words if _CURRENCY.fullmatch(word)}
    return named | _DOLLARS if "dollars" in named else named


def _measures(words: set[str]) -> set[str]:
    """`Price per kg` is money."""
    if words & _MONEY or _currencies(words):
        return {"share"} if "percent" in words else {"money"}
    return {_MEASURES[word] for word in words if word in _MEASURES}


def _kind_of_money(header: str) -> frozenset[str]:
    """`Price incl. VAT` is a price, and no tax."""
    words = list(takewhile(lambda word: word not in f"{_WITH} {_WITHOUT}".split(), words_of(header)))
    for names, meanings in _KINDS_OF_MONEY:
        endings = tuple(name for name in names if len(name) >= _SHORTEST_IN_A_COMPOUND)
        if any(word in names or word.endswith(endings) for word in words):
            return meanings
    return frozenset()


def _sides(words: set[str], pair: tuple[frozenset[str], ...]) -> set[int]:
    return {at for at, side in enumerate(pair) if words & side}


def _is_same_word(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    return short == long or (len(short) >= _SHORTEST_ABBREVIATION and long.startswith(short))
