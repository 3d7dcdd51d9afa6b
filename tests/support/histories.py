"""Invented feeds as typed frames, and a vendor's mistakes to put into them, for measuring the learnt checks."""

import math
from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import accumulate
from random import Random

import polars as pl

from dropload.errors import Held
from dropload.planning.gauge import Gauge
from dropload.planning.usual import DELIVERIES_COMPARED, check_usual

FEEDS, LEARNT_FROM, JUDGED = 40, 5, 25  # 1,000 deliveries are judged
WORDS = "late box paid north return gate spare blue call invoice damaged thanks pallet".split()
SYLLABLES = [first + second for first in "bdfhklmnrstw" for second in ("a", "e", "o", "in", "or")]


@dataclass(frozen=True)
class Day:
    number: int
    rows: int
    rows_before: int
    level: float  # of prices, by growth and season


def amounts(r):
    middle, spread = 10 ** r.uniform(0, 4), r.choice([0.3, 1, 1.5, 2])
    return lambda day, n: round(middle * day.level * r.lognormvariate(0, spread) * r.choice([1] * 9 + [-1]), 2)


def heavy_tailed(r):
    return lambda day, n: round(20 * day.level * r.paretovariate(0.8), 2)


def fees_and_payments(r):
    fees = r.uniform(0.2, 0.8)
    return lambda day, n: 1.5 if r.random() < fees else round(r.lognormvariate(6.5, 0.8), 2)


def mostly_zero(r):
    share, amount = r.uniform(0.02, 0.3), amounts(r)
    return lambda day, n: amount(day, n) if r.random() < share else 0.0


def quantities(r):
    return lambda day, n: float(1 + int(r.expovariate(0.3)))


def ids(r):
    first, lines = r.choice([1, 990, 5_000_000]), r.choice([1, 3])
    return lambda day, n: first + (day.rows_before + n) // lines


def row_numbers(r):
    return lambda day, n: n + 1


def references(r):
    """They roll over to more digits, and some to a new prefix."""
    first, renamed = r.choice([1, 900, 9_900]), r.choice([15, 99])
    return lambda day, n: f"{'TX' if day.number < renamed else 'TY'}{first + day.rows_before + n}"


def customers(r):
    return lambda day, n: f"C-{r.randint(1, 2000)}"


def mixed_codes(r):
    return lambda day, n: f"{r.choice(['AB', 'AB', 'AB', 'XY'])}{r.randint(1, 999)}"


def emails(r):
    return lambda day, n: f"{r.choice(WORDS)}{r.randint(1, 99)}@example.org"


def currencies(r):
    return lambda day, n: r.choice(["EUR", "EUR", "GBP", "USD"])


def names(r):
    return lambda day, n: " ".join(r.sample(WORDS, 2)).title()


def free_text(r):
    """Now and then it quotes a reference or a number."""
    quoting = r.uniform(0, 0.5)

    def cell(day, n):
        if r.random() < quoting:
            return r.choice(["TX", "C-", ""]) + str(r.randint(1, 9999))
        return " ".join(r.sample(WORDS, r.randint(1, 6)))

    return cell


def vocabulary(r, size):
    """Invented words, of which the first are the commonest, by a skew of its own."""
    words = ["".join(r.choices(SYLLABLES, k=r.randint(2, 4))).title() for _ in range(size)]
    skew = r.choice([0, 0.7, 1])
    return words, list(accumulate(rank**-skew for rank in range(1, size + 1)))


def drawn(r, words, weights):
    return lambda day, n: r.choices(words, cum_weights=weights)[0]


def statuses(r):
    """Some feeds rename them all one day."""
    old, new, renamed = drawn(r, *vocabulary(r, r.randint(1, 5))), drawn(r, *vocabulary(r, 3)), r.choice([12, 99, 99])
    return lambda day, n: (old if day.number < renamed else new)(day, n)


def regions(r):
    return drawn(r, *vocabulary(r, r.randint(4, 12)))


def towns(r):
    return drawn(r, *TOWNS)


def destinations(r):
    """The same towns, in another column."""
    return towns(r)


def surnames(r):
    return drawn(r, *vocabulary(r, r.choice([300, 5000])))


def clerks(r):
    """One for a whole day."""
    rota = r.choices(vocabulary(r, r.choice([2, 8, 100]))[0], k=LEARNT_FROM + JUDGED)
    return lambda day, n: rota[day.number]


def dates(r):
    return lambda day, n: date(2026, 1, 1) + timedelta(day.number)


FIGURES = [amounts, heavy_tailed, fees_and_payments, mostly_zero, quantities]
TOWNS = vocabulary(Random(0), 200)
PLAIN_WORDS = [names, free_text, statuses, regions, towns, destinations, surnames, clerks]
TEXTS = [references, customers, mixed_codes, emails, currencies, *PLAIN_WORDS]
DTYPES = dict.fromkeys(FIGURES, pl.Float64) | dict.fromkeys(TEXTS, pl.String)


def feed(r):
    """Its deliveries, with the columns of figures, the columns of text and those that are always filled."""
    figures, texts = r.sample(FIGURES, 2), r.sample(TEXTS, 6)
    makers = {kind: kind(r) for kind in [dates, r.choice([ids, row_numbers]), *figures, *texts]}
    filled = dict.fromkeys(makers, 1) | {kind: r.choice([0.02, 0.3, 0.9, 0.99]) for kind in (figures[1], texts[3])}
    usual_rows, growth, season = r.choice([4, 12, 30, 100, 400]), r.choice([1, 1, 1.03, 1.1]), r.choice([0, 0.3, 1])
    frames, rows_before = [], 0
    for number in range(LEARNT_FROM + JUDGED):
        bustle = r.choices([1, 0.1, 8], [80, 17, 3])[0] * r.lognormvariate(0, 0.3)
        level = growth**number * math.exp(season * math.sin(number / 2))
        day = Day(number, math.ceil(usual_rows * bustle), rows_before, level)
        columns = [
            pl.Series(
                kind.__name__,
                [cell(day, n) if r.random() < filled[kind] else None for n in range(day.rows)],
                DTYPES.get(kind),
            )
            for kind, cell in makers.items()
        ]
        frames.append(pl.DataFrame(columns))
        rows_before += day.rows
    always = [kind.__name__ for kind in makers if filled[kind] == 1]
    return frames, [kind.__name__ for kind in figures], [kind.__name__ for kind in texts], always


def measured(*batches):
    gauge = Gauge()
    for batch in batches:
        gauge.add(batch)
    return gauge.measures


def is_held(measures, earlier):
    try:
        check_usual(measures, earlier[-DELIVERIES_COMPARED:])
    except Held:
        return True
    return False


def trial(seed):
    """How many deliveries of each sort were judged, and how many held. Each also comes with one fault."""
    r, judged, held = Random(seed), Counter(), Counter()
    for _ in range(FEEDS):
        frames, figures, texts, always = feed(r)
        history = list(map(measured, frames))
        for number, frame in list(enumerate(frames))[LEARNT_FROM:]:
            figure, (one, other), emptied = r.choice(figures), r.sample(texts, 2), r.choice(always)
            faults = {
                "scale": ([figure], [pl.col(figure) * r.choice([100, 1000, 0.01, 0.001])]),
                "swap": ([one, other], [pl.col(one).alias(other), pl.col(other).alias(one)]),
                "empty": ([emptied], [pl.lit(None, frame.schema[emptied]).alias(emptied)]),
            }
            fault = r.choice(list(faults))
            touched, changes = faults[fault]
            values = min(sum(map(bool, frame[name])) for name in touched)
            is_of_words = fault == "swap" and {one, other} <= {kind.__name__ for kind in PLAIN_WORDS}
            fault = "swap of words" if is_of_words else fault
            sort = fault if values >= 10 else "fault in under ten values"
            judged.update(["healthy", sort])
            held["healthy"] += is_held(history[number], history[:number])
            held[sort] += is_held(measured(frame.with_columns(changes)), history[:number])
    return judged, held
