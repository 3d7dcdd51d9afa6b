"""Files of a few kinds of feed."""

from datetime import timedelta

UNDECIDED = "id,due\n1,03/04/2026\n"


def pay(month, first=1):
    """Much the same each month, so it may be a price list or a month's payments."""
    rows = (f"{n},Person {n},{2000 + n * 37 + month * (n == first)}.50\n" for n in range(first, first + 20))
    return "".join(["employee,name,amount\n", *rows])


def sales(last, days=1, store=0):
    """Six receipts for each of the days up to `last`."""
    lines = ["receipt,day,amount\n"]
    for day in (last - timedelta(back) for back in reversed(range(days))):
        numbers = (store * 10**8 + day.toordinal() * 10 + n for n in range(6))
        lines += [f"R{number},{day},{number * 7 % 89 + 10}.25\n" for number in numbers]
    return "".join(lines)
