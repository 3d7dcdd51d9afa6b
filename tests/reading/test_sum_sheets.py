"""Sheets that repeat or add up the others."""

import pytest

import dropload
from support.workbooks import xlsx

HEADER = ("Code", "Account", "Spent", "Planned", "Rate")
ACCOUNTS = [(4000, "Rent"), (4100, "Power"), (4200, "Wages"), (4300, "Travel")]


def town(seed, accounts=ACCOUNTS):
    return [(code, name, seed * 101.25 + code, seed * 37 + at, 0.1 * seed) for at, (code, name) in enumerate(accounts)]


def summed(*towns):
    rows = [row for rows in towns for row in rows]
    return [
        (code, name, *(sum(row[at] for row in rows if row[0] == code) for at in (2, 3)), 0.25)
        for code, name in ACCOUNTS
    ]


def read(tmp_path, sheets, **options):
    file = tmp_path / "costs.xlsx"
    file.write_bytes(xlsx(**{name: [HEADER, *rows] for name, rows in sheets.items()}))
    result = dropload.read(file, **options)
    return result.frame["_sheet"].unique(maintain_order=True).to_list(), " ".join(result.profile.remarks)


def test_a_sheet_of_sums_is_left_out_wherever_it_stands(tmp_path):
    towns = {"Leeds": town(1), "York": town(2)[::-1], "Bath": town(4, ACCOUNTS[:3])}
    sheets, remarks = read(tmp_path, {"UK": summed(*towns.values()), **towns})
    assert (sheets, "left out: sheet 'UK'" in remarks) == (list(towns), True)


def test_a_sheet_of_all_rows_is_left_out(tmp_path):
    sheets, _ = read(tmp_path, {"Leeds": town(1), "York": town(2), "Master": sorted(town(1) + town(2))})
    assert sheets == ["Leeds", "York"]


@pytest.mark.parametrize(("name", "loads"), [("Consolidated", False), ("Gesamt", False), ("Actual", True)])
def test_a_sum_of_two_needs_a_name_that_says_so(tmp_path, name, loads):
    sheets, remarks = read(tmp_path, {"Budget": town(1), "Variance": town(2), name: summed(town(1), town(2))})
    assert (name in sheets, name in remarks) == (loads, True)


def test_totals_that_only_happen_to_match_prove_nothing(tmp_path):
    sums = summed(town(1), town(2))
    shuffled = [(*row[:2], *other[2:]) for row, other in zip(sums, sums[::-1], strict=True)]
    assert read(tmp_path, {"Leeds": town(1), "York": town(2), "Total": shuffled}) == (["Leeds", "York", "Total"], "")


def test_a_sheet_that_is_asked_for_loads(tmp_path):
    sheets = {"Leeds": town(1), "York": town(2), "Total": summed(town(1), town(2))}
    assert read(tmp_path, sheets, sheet=list(sheets))[0] == list(sheets)
