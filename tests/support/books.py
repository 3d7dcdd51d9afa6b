"""Rows of ordinary feeds, and their files' text."""

import random
from datetime import date, timedelta

HEADER = "day,ref,payee,amount"
COLUMNS = "day ref payee amount"
_PAYEES = ["Birch Paper", "Elm Dairy", "Oak Cafe", "Pine Fuel", "Ash Print"]


def day(number):
    return str(date(2027, 3, 12) + timedelta(number))


def bookings(days, a_day=4, prefix="TX"):
    """The same rows for the same day, in every call."""
    rows = []
    for number in days:
        dice = random.Random(f"{prefix}{number}")
        refs = (f"{prefix}{1000 + number * a_day + n}" for n in range(a_day))
        rows += [(day(number), ref, dice.choice(_PAYEES), dice.randrange(10, 9000)) for ref in refs]
    return rows


def people(numbers, town="Leeds"):
    return [(f"C{100 + n}", f"Person {chr(65 + n % 26)}{chr(97 + n // 26)}", town) for n in numbers]


def csv(rows, header=HEADER, title=""):
    return title + "".join(f"{line}\n" for line in [header, *(",".join(map(str, row)) for row in rows)])


def listed(rows, title=""):
    return csv(rows, "customer,name,town", title)
