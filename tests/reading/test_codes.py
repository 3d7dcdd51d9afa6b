"""Cells that are spelt like numbers."""

from decimal import Decimal as D

import pytest

from dropload import limits


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("v", "4815 12E3 7E10"),
        ("v", "4815 7e10 12e3"),
        ("v", "8.94412E+18 8.94431E+18"),
        ("v", "8,94412E+18 4815"),
        ("v", "4.01E+12 8.85E+11 96385074"),
        ("v", "4.00638E+12 9.40011E+21"),
        ("Tracking", "4E+12 9.4E+21"),
        ("Tax ID", "1.2E+11"),
        ("v", "2 2.8 2.9 2.10"),
        ("v", "1.1 1.10 1.11 1.2 1.9"),
        ("v", "3.10 1.2 3.1"),
        ("v", "1.3 1.7 1.30 1.45"),
        ("Version", "1.2 3.10"),
        ("Cost code", "1.2 1.14"),
    ],
)
def test_codes_stay_as_they_are_written(column, header, cells):
    assert column(cells.split(), header)[1] == cells.split()


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("v", "12E3 1.5E3"),
        ("v", "12E3 2E-5"),
        ("v", "1e5 2e6 300"),
        ("v", "6.02214E+23 1.989E+30"),
        ("v", "1.23457E+12 4.50000E+03"),
        ("v", "1.23457E+12 0.5"),
        ("v", "4.2E+12 9.9E+18"),
        ("Market cap", "2.91234E+12 3.1E+12"),
    ],
)
def test_true_exponents_are_numbers(column, header, cells):
    assert column(cells.split(), header)[1] == [float(cell) for cell in cells.split()]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Price", "2.1 2.9 2.10 2.11"),
        ("v", "2.5 2.50 3.75 12"),
        ("v", "2.1 2.10 4.99 3.5"),
        ("v", "2.8 2.9 2.10 2.05"),
        ("Item", "2.10 2.20 2.30"),
        ("ID", "1.0 2.0"),
    ],
)
def test_uneven_decimals_are_numbers(column, header, cells):
    assert column(cells.split(), header)[1] == [D(cell) for cell in cells.split()]


def test_the_first_tenth_item_may_come_late(column, monkeypatch):
    monkeypatch.setattr(limits, "BLOCK_BYTES", 20_000)
    cells = [f"{n // 5}.{n % 5 + 1}" for n in range(4000)] + [f"800.{n}" for n in range(1, 12)]
    assert column(cells)[1] == cells


def test_item_numbers_prove_no_decimal_point(read):
    assert read("pos;kg;eur\n1.8;1.250;2,5\n1.9;7;3\n1.10;8;4\n").frame["kg"].to_list() == [1250, 7, 8]


def test_the_profile_says_that_digits_are_lost(column):
    assert "Excel has cut" in column(["8.94412E+18"], "ICCID")[0].evidence
