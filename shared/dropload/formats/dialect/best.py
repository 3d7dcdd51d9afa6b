"""The dialect that a sample's own lines speak for."""

from __future__ import annotations

from dataclasses import dataclass, replace

from dropload.feeds import Settings
from dropload.formats.dialect.candidates import delimiters, quotings
from dropload.formats.dialect.evidence import Judged, judged
from dropload.formats.dialect.sample import Sample
from dropload.formats.fixed import detect_widths
from dropload.recipe import Dialect

_ONE_COLUMN = 0.42  # the score to beat
_FIXED_WIDTH = 0.9  # the most that it can score, so that a clean delimiter wins
_DIGITS_OF_A_TIE = 3


@dataclass(frozen=True)
class Best:
    dialect: Dialect | None = None  # or else one column
    score: float = _ONE_COLUMN
    why: str = "one column: no delimiter splits the lines into a better table"


def best_of(sample: Sample) -> Best:
    """Among the delimiters, fixed widths and one column.

    >>> detect("sku,  qty", "K-1,    4", "K-2,   12"), dialect("sku   qty", "K-1     4", "K-2    12").widths
    (',', (5,))
    """
    best = Best()
    for delimiter, best_score in delimiters(sample):
        if best_score > best.score:
            found = best_quoting(sample, delimiter)
            best = _better(best, found, best_score, f"delimiter {delimiter!r}")
    if best.score < _FIXED_WIDTH and (widths := detect_widths(sample.top)):
        best = _better(best, judged(sample, Dialect(widths=widths, gutters=True)), _FIXED_WIDTH, "fixed width")
    return best


def best_quoting(sample: Sample, delimiter: str | None, known: Dialect | None = None) -> Judged:
    """The feed's own wins ties, unless the lines show double quotes and it has none.

    >>> single = Dialect(delimiter=",", quote="'", escape="'")
    >>> dialect("id,name", "1,Ada", known=single).quote, dialect("id,name", '1,"Ada"', known=single).quote
    ("'", '"')
    """
    candidates = list(quotings(sample, delimiter))
    shows_double_quotes = any('"' in line for line in sample.top)
    if known and (known.quote == '"' or not shows_double_quotes):
        candidates.insert(0, replace(known, quoted_lines=False))
    found = [judged(sample, _as_set(dialect, sample.settings)) for dialect in candidates]
    return max(found, key=lambda one: round(one.score, _DIGITS_OF_A_TIE))


def _better(best: Best, found: Judged, best_score: float, name: str) -> Best:
    score = best_score * found.score
    return Best(found.dialect, score, f"{name}: {found.told}") if score > best.score else best


def _as_set(dialect: Dialect, settings: Settings) -> Dialect:
    quote = dialect.quote
    if settings.quote is not None:
        quote = settings.quote or None
    escape = dialect.escape if dialect.escape == "\\" else quote
    return replace(dialect, quote=quote, escape=settings.escape or escape)
