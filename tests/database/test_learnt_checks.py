"""The checks that a feed learns, on files as they load."""

import pytest

HEADER = "Order,Day,Status,Region,Amount"


def delivery(day, change=lambda status, region, amount: (status, region, amount)):
    rows = (change(("Open", "Paid", "Void")[n % 3], ("East", "West")[n % 2], 40 + day + n * 7) for n in range(12))
    lines = [
        f"A{day}{n:02},2026-03-{day:02},{status},{region},{sum_}.50" for n, (status, region, sum_) in enumerate(rows)
    ]
    return "\n".join([HEADER, *lines, ""])


FAULTS = {
    "cents": (lambda status, region, amount: (status, region, amount * 100), "where it is usually about"),
    "swapped words": (lambda status, region, amount: (region, status, amount), "like those of column 'region'"),
    "an empty column": (lambda status, region, amount: ("", region, amount), "'status' is empty in all 12 rows"),
}


def five_days(site):
    for day in range(1, 6):
        site.put(f"shop/shop_2026-03-{day:02}.csv", delivery(day))
    site.load()


@pytest.mark.parametrize("fault", FAULTS)
def test_a_gross_break_stops_only_its_own_file(site, fault):
    change, words = FAULTS[fault]
    five_days(site)
    held = site.drop("shop/shop_2026-03-06.csv", delivery(6, change))
    assert (held.status, held.setting, words in held.message) == ("held", "checks", True)
    assert site.drop("shop/shop_2026-03-07.csv", delivery(7)).status == "loaded"
    assert site.cli("settle", "--recommended").exit_code == 1
    assert len(site.values("shop", "status")) == 6 * 12


@pytest.mark.parametrize("fault", FAULTS)
def test_checks_false_turns_them_off(local, fault):
    local.configure("[feeds.shop]\nchecks = false")
    five_days(local)
    assert local.drop("shop/shop_2026-03-06.csv", delivery(6, FAULTS[fault][0])).status == "loaded"
