"""What the name of a sheet or a member says about its place among the others."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from dropload.layout.keywords import is_total_label
from dropload.names import snake_case
from dropload.spelling.dates import MONTHS

_is_sum_word = re.compile(
    r"all|alle|tous|todos|tutti|overall|grand|combined|[ck]onsolid\w*|summary|group|company|konzern|gesamt\w*|ytd"
    r"|year|annual|fy|jahr|année|año|anno|jaar|[qht]#|quarter|quartal|trimestre|kwartaal|half|halbjahr|semest(er|re)"
).fullmatch
# `Actual` is `Budget` and `Variance`, and `Gross` is `Net` and `Tax`. Each is a measure of its own, and no total.
_is_measure_word = re.compile(
    r"actuals?|budget|plan|forecast|target|var|variances?|diff|difference|delta|changes?|movements?|adjustments?"
    r"|opening|closing|net|gross|tax|vat|revenue|costs?|profit|margin|ist|soll|abweichung|differenz|netto|brutto"
    r"|steuer|umsatz|kosten|gewinn|réel|réalisé|écart|real|presupuesto|desviación|consuntivo|scostamento|verschil"
).fullmatch
_is_total_word = re.compile(r"overall|combined|[ck]onsolid\w*|gesamt\w*").fullmatch
# Assets equal liabilities and equity, and are no total of them.
_is_side_of_a_balance = re.compile(r"assets|a[ck]tiva|actifs?|activos?|attivo").fullmatch
_EXTENSIONS = re.compile(r"(\.(csv|tsv|psv|txt|dat|json|jsonl|ndjson|parquet|xls[xmb]?|ods|html?|gz|bz2|xz))+$", re.I)
_COPY_MARKS = re.compile(
    r"\(\d\)|(?<![^\W_])(copy( of)?|kopie( von)?|copie( de)?|c[oó]pia( de)?|backup)(?![^\W_])", re.I
)
_MONTH = "<month>"


def is_named_as_a_sum(sheet: str, addends: Iterable[str]) -> bool:
    """`Q1` is among months, but `Q3` is not among quarters."""
    theirs = {word for addend in addends for word in _words(addend)}
    return any(_is_sum_word(word) or is_total_label(word) for word in _words(sheet) if word not in theirs)


def says_total(sheet: str) -> bool:
    """In so many words. `Acme Group` may be one customer among many."""
    return any(_is_total_word(word) or is_total_label(word) for word in _words(sheet))


def names_assets(sheet: str) -> bool:
    return any(map(_is_side_of_a_balance, _words(sheet)))


def is_named_like(sheet: str, others: Iterable[str]) -> bool:
    return _words(sheet) in map(_words, others)


def is_named_as_a_copy(sheet: str, original: str) -> bool:
    """`Data (2)` is of `Data`, and `orders.xlsx` is of `orders.csv`."""
    own, theirs = _EXTENSIONS.sub("", sheet), _EXTENSIONS.sub("", original)
    return own == theirs or snake_case(_COPY_MARKS.sub("", own)) == snake_case(theirs) != snake_case(own)


def names_a_month(sheet: str) -> bool:
    return _MONTH in _words(sheet)


def name_other_measures(sheets: Sequence[str]) -> bool:
    return len({frozenset(filter(_is_measure_word, _words(sheet))) for sheet in sheets}) > 1


def _words(sheet: str) -> list[str]:
    """`Jan 2027` and `Feb 2027` have the same, and so have `Q1` and `Q2`."""
    name = snake_case(_EXTENSIONS.sub("", sheet)).replace("_", " ")
    words = re.findall(r"\b[qht]#|[^\W\d_]+|#", re.sub(r"\d+", "#", name))
    return [_MONTH if word in MONTHS else word for word in words]
