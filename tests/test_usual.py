"""The checks that a feed learns from its history."""

from decimal import Decimal
from random import Random

import polars as pl
import pytest
from pydantic import TypeAdapter

from dropload.errors import Held
from dropload.measures import MARKS
from dropload.planning.gauge import MOST_COLUMNS
from dropload.planning.usual import Measures, check_usual
from dropload.questions import GIVE_UP
from support.histories import is_held, measured, trial, vocabulary

PAYEE, REFERENCE, AMOUNT = pl.col("payee"), pl.col("reference"), pl.col("amount")
STORED = TypeAdapter(Measures)


def day(rows=20, **changes):
    frame = pl.DataFrame(
        {
            "id": range(1, rows + 1),
            "reference": [f"TX{990 + n}" for n in range(rows)],
            "customer": [f"C{n % 7}" for n in range(rows)],
            "payee": [("Quince Mill", "Larch")[n % 2] for n in range(rows)],
            "amount": [Decimal(4001 + n * 3137 % 9000).scaleb(-2) for n in range(rows)],
            "_line": range(rows),
        }
    )
    return measured(frame.with_columns(**changes))


HISTORY = [day()] * 5


def hold(now):
    with pytest.raises(Held) as caught:
        check_usual(now, HISTORY)
    assert (caught.value.setting, caught.value.question.answers[0]) == ("checks", GIVE_UP)
    return caught.value.question.cause, str(caught.value)


@pytest.mark.parametrize(("factor", "figure"), [(100, "8,200"), (1000, "82,000"), (0.01, "0.82"), (0.001, "0.082")])
def test_another_unit_is_held_with_both_figures(factor, figure):
    cause, message = hold(day(amount=AMOUNT.cast(float) * factor))
    assert cause == "The figures are far from their usual size."
    assert f"'amount' is about {figure}, where it is usually about 82:" in message


@pytest.mark.parametrize(
    "changes",
    [
        {"reference": PAYEE, "payee": REFERENCE},
        {"reference": pl.col("customer"), "customer": REFERENCE},
        {"payee": REFERENCE},
        {"payee": AMOUNT.cast(str), "amount": PAYEE},
    ],
)
def test_another_columns_pattern_is_held(changes):
    assert hold(day(**changes))[0] == "A column has the values of another."


def test_a_column_that_was_always_filled_is_held_when_empty():
    emptied = day(payee=pl.lit(None, str))
    assert hold(emptied) == (
        "A column that was always filled is empty.",
        "Column 'payee' is empty in all 20 rows. In the last 5 deliveries it was filled in 100 of 100 rows.",
    )
    assert not is_held(emptied, [*HISTORY, day(payee=pl.when(AMOUNT > 70).then(PAYEE))])


HEALTHY = {
    "no rows": day(0),
    "a quiet day of large payments": day(9, amount=AMOUNT * 100),
    "one large payment": day(amount=pl.when(pl.col("id") == 1).then(9e9).otherwise(AMOUNT)),
    "a good day": day(amount=AMOUNT * 20),
    "more payments than fees": day(amount=pl.when(pl.col("id") > 8).then(AMOUNT * 500).otherwise(AMOUNT)),
    "ids far on": day(id=pl.col("id") + 90_000),
    "ids far on, newest first": day(id=90_000 - pl.col("id")),
    "a new prefix": day(reference="Q" + REFERENCE),
    "references without their prefix": day(reference=REFERENCE.str.slice(2)),
    "a new column": day(copy=REFERENCE, blank=pl.lit(None)),
    "columns that are missing": measured(pl.DataFrame({"id": range(20)})),
    "figures that are no numbers": day(amount=pl.lit(float("nan"))),
}


@pytest.mark.parametrize("case", HEALTHY)
def test_no_fault(case):
    assert not is_held(HEALTHY[case], HISTORY)


@pytest.mark.parametrize(
    "changes", [{"amount": AMOUNT * 100}, {"reference": PAYEE, "payee": REFERENCE}, {"payee": pl.lit(None, str)}]
)
def test_it_takes_five_deliveries_and_an_accepted_break_is_a_precedent(changes):
    broken = day(**changes)
    assert [is_held(broken, earlier) for earlier in (HISTORY[:4], HISTORY, [*HISTORY, broken])] == [False, True, False]


def test_a_day_with_one_large_payment_is_no_precedent():
    assert is_held(day(amount=AMOUNT * 100), [*HISTORY, day(1, amount=AMOUNT * 100)])


TOWNS, SURNAMES = vocabulary(Random(1), 30)[0], vocabulary(Random(2), 5000)[0]
WORDY = {
    "status": lambda r: r.choice(["Open", "Paid", "Void"]),
    "region": lambda r: r.choice(["East", "West"]),
    "city": lambda r: r.choice(TOWNS),
    "goes_to": lambda r: r.choice(TOWNS),
    "surname": lambda r: r.choice(SURNAMES),
    "full_name": lambda r: " ".join(r.sample(SURNAMES, 2)),
}


def wordy_day(seed, **changes):
    r = Random(seed)
    frame = pl.DataFrame({name: [cell(r) for _ in range(30)] for name, cell in WORDY.items()})
    return measured(frame.with_columns(**changes))


WORDY_HISTORY = list(map(wordy_day, range(5)))


@pytest.mark.parametrize(
    ("one", "other", "figures"),
    [
        ("status", "region", "on average 100% of its commonest ones there, and 0% here"),
        ("city", "surname", "'surname' has values like those of column 'city'"),
        ("surname", "full_name", "in 2.0 words, where it usually has 7 in 1.0"),
    ],
)
def test_columns_of_words_that_change_places_are_held_until_accepted(one, other, figures):
    swap = {one: pl.col(other), other: pl.col(one)}
    with pytest.raises(Held, match=figures):
        check_usual(wordy_day(5, **swap), WORDY_HISTORY)
    assert not is_held(wordy_day(5, **swap), WORDY_HISTORY[:4])
    assert not is_held(wordy_day(6, **swap), [*WORDY_HISTORY, wordy_day(5, **swap)])


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"status": pl.lit("Cancelled by the customer"), "region": pl.lit("North")},
        {"surname": pl.col("full_name")},
        {"goes_to": pl.col("city")},
        {"city": pl.lit(TOWNS[0])},
    ],
    ids=["a day like any", "new values", "longer names", "shared values", "one town"],
)
def test_words_that_change_in_place_are_no_fault(changes):
    assert not is_held(wordy_day(5, **changes), WORDY_HISTORY)


def test_only_a_few_bits_of_a_few_words_are_stored_and_none_of_codes():
    surnames, codes = measured(pl.DataFrame({"name": SURNAMES, "code": [f"C{n}" for n in range(5000)]})).columns
    assert len(surnames.wording.marks) <= 16 and max(surnames.wording.marks) < MARKS <= 2**12
    assert codes.wording is None


def test_what_is_stored_is_bounded_and_has_no_text():
    assert STORED.validate_json(STORED.dump_json(day())) == day()
    assert [text for text in (b"TX", b"Quince", b"Larch", b"_line") if text in STORED.dump_json(day())] == []
    wide = measured(pl.DataFrame({f"column_{n}": [1.5, 2.5, 9.0] for n in range(1000)}))
    assert len(wide.columns) == MOST_COLUMNS
    assert len(STORED.dump_json(wide)) < 40_000


def test_the_sample_is_bounded_and_even_whatever_the_batches():
    number = pl.int_range(1_000_000)
    frame = pl.select(rising=number, alternating=number % 2 * 999 + 1)
    measures = measured(*frame.iter_slices(65_536))
    rising, alternating = (column.size for column in measures.columns)
    assert measures == measured(frame)
    assert (rising.count, rising.median) == (pytest.approx(1000, rel=0.02), pytest.approx(500_000, rel=0.03))
    assert (alternating.low, alternating.high) == (1, 1000)


def test_a_thousand_healthy_deliveries_and_a_thousand_faulty_ones():
    judged, held = trial(seed=0)
    assert judged["healthy"] == 1000
    assert held["healthy"] <= 1
    least = {"scale": 0.85, "swap": 0.95, "swap of words": 0.75, "empty": 1}
    assert [fault for fault, share in least.items() if held[fault] < judged[fault] * share] == []
