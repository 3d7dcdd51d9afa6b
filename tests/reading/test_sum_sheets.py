"""Sheets that repeat or add up the others."""

import random
from datetime import date

import polars as pl
import pytest

import dropload
from dropload.feeds import Settings
from dropload.formats.grid import GridSheet
from dropload.parts.choice import parts_of_sheets
from dropload.recipe import Guide
from support.scanning import scanned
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
def test_a_sum_of_two_measures_needs_a_name_that_says_so(tmp_path, name, loads):
    book = {"Budget": town(1), "Variance": town(2), name: summed(town(1), town(2))}
    sheets, remarks = read(tmp_path, book, sum_sheets="load")
    assert (name in sheets, name in remarks) == (loads, True)


def test_totals_that_only_happen_to_match_prove_nothing(tmp_path):
    sums = summed(town(1), town(2))
    shuffled = [(*row[:2], *other[2:]) for row, other in zip(sums, sums[::-1], strict=True)]
    assert read(tmp_path, {"Leeds": town(1), "York": town(2), "Total": shuffled}) == (["Leeds", "York", "Total"], "")


def test_a_sheet_that_is_asked_for_loads(tmp_path):
    sheets = {"Leeds": town(1), "York": town(2), "Total": summed(town(1), town(2))}
    assert read(tmp_path, sheets, sheet=list(sheets))[0] == list(sheets)


def scan_of(sheets, header=HEADER, **keys):
    return scanned(xlsx(**{name: [header, *rows] for name, rows in sheets.items()}), **keys)


def loaded(sheets, header=HEADER, **keys):
    found = scan_of(sheets, header, **keys)
    [part] = found.parts
    return [piece.sheet for piece in part.pieces], " ".join(found.remarks)


def with_sums(order, **sums):
    """The sheets in this order. Those in `sums` add up the sheets named there, and the others are unlike each other."""
    sheets = {name: town(seed * seed + 1) for seed, name in enumerate(order.split()) if name not in sums}
    for name, addends in sums.items():
        sheets[name] = summed(*(sheets[addend] for addend in addends.split()))
    return {name: sheets[name] for name in order.split()}


QUARTERS = {"Q1": "Jan Feb Mar", "Q2": "Apr May Jun", "Q3": "Jul Aug Sep", "Q4": "Oct Nov Dec"}
YEAR = {**QUARTERS, "Year": "Q1 Q2 Q3 Q4"}


@pytest.mark.parametrize(
    ("order", "sums"),
    [
        ("Jan Feb Mar Q1 Apr", {"Q1": "Jan Feb Mar"}),
        ("Dec Q1 Jan Feb Mar", {"Q1": "Jan Feb Mar"}),
        ("Year " + " ".join(f"{months} {name}" for name, months in QUARTERS.items()), YEAR),
        (" ".join([*QUARTERS.values(), *YEAR]), YEAR),
        (
            "UK Leeds York North Bath Kent Hove South",
            {"North": "Leeds York", "South": "Bath Kent Hove", "UK": "North South"},
        ),
        ("Leeds York UK", {"UK": "Leeds York"}),
        ("Leeds Bath Hove Kent York Bristol North South", {"North": "Leeds York", "South": "Bath Hove Kent Bristol"}),
        (
            "UK North South Bath Hull Bristol Leeds York Kent",
            {"North": "Hull Leeds York", "South": "Bath Bristol Kent", "UK": "North South"},
        ),
        (
            "Leeds York North_Total Bath Kent Grand_Total",
            {"North_Total": "Leeds York", "Grand_Total": "North_Total Bath Kent"},
        ),
        (
            "Jan_Ist Jan_Plan Feb_Ist Feb_Plan Q1_Ist Q1_Plan",
            {"Q1_Ist": "Jan_Ist Feb_Ist", "Q1_Plan": "Jan_Plan Feb_Plan"},
        ),
    ],
)
def test_sums_of_some_of_the_sheets_are_left_out(order, sums):
    sheets, remarks = loaded(with_sums(order, **sums))
    assert sheets == [name for name in order.split() if name not in sums]
    assert all(f"left out: sheet '{name}'" in remarks for name in sums)


def times(factor):
    return [(code, name, round(factor * code / 12, 2), factor * 70, 0.1) for code, name in ACCOUNTS]


@pytest.mark.parametrize(
    "names",
    [
        "Jan Feb Mar Apr May Jun",
        "Q1 Q2 Q3 Q4",
        "Jan_YTD Feb_YTD Mar_YTD",
        "Week_1 Week_2 Week_3 Week_4",
        "Tammi Helmi Maalis Huhti",
    ],
)
@pytest.mark.parametrize("factors", [range(1, 7), [1] * 6, [1, 1, 2, 2, 2, 2], [1, 0, 1, 0, 1, 1]])
def test_cumulative_and_equal_sheets_all_load(names, factors):
    sheets = {name: times(factor) for name, factor in zip(names.split(), factors, strict=False)}
    assert loaded(sheets)[0] == names.split()


def test_the_quarter_of_equal_months_is_left_out():
    assert loaded({"Jan": times(1), "Feb": times(1), "Mar": times(1), "Q1": times(3), "Apr": times(1)})[0] == [
        "Jan",
        "Feb",
        "Mar",
        "Apr",
    ]


@pytest.mark.parametrize(
    ("order", "sheet", "addends"),
    [
        ("Jan Feb Mar", "Mar", "Jan Feb"),
        ("Opening Additions Transfers Closing", "Closing", "Opening Additions Transfers"),
        ("Budjetti Toteuma Ero", "Toteuma", "Budjetti Ero"),
    ],
)
def test_a_sum_that_may_be_a_sheet_of_its_own_is_asked_about(order, sheet, addends):
    book = with_sums(order, **{sheet: addends})
    held = scan_of(book).hold
    assert (f"sheet '{sheet}', whose figures are the sums of" in str(held), held.question.recommended) == (True, None)
    skip, load = (answer.settings for answer in held.question.answers[:2])
    sheets, remarks = loaded(book, **skip)
    assert (sheets, f"left out: sheet '{sheet}'" in remarks) == (addends.split(), True)
    sheets, remarks = loaded(book, **load)
    assert (sheets, f"sheet '{sheet}' loads, although" in remarks) == (order.split(), True)


@pytest.mark.parametrize(
    "figures", [{"Leeds": 4, "York": 5, "Total": 9}, {"Leeds": 4017.25, "York": 5120.5, "UK": 9137.75}]
)
def test_a_single_sum_is_asked_about_if_its_name_or_its_digits_speak_for_it(figures):
    assert scan_of({name: [("Rent", own)] for name, own in figures.items()}, ("Kind", "Spent")).hold.question


def test_round_figures_may_add_up_by_chance():
    figures = {"Leeds": (1000, 5000), "York": (2000, 1000), "Bath": (3000, 6000)}
    sheets = {name: list(zip(("Rent", "Fuel"), own, strict=True)) for name, own in figures.items()}
    assert loaded(sheets, ("Kind", "Spent"))[0] == list(figures)


def test_small_counts_may_add_up_by_chance():
    counts = {"Leeds": (1, 2, 1, 3), "York": (4, 1, 6, 1), "Bath": (5, 3, 7, 4), "Hull": (2, 2, 1, 5)}
    sheets, remarks = loaded(
        {name: list(zip("abcd", own, strict=True)) for name, own in counts.items()}, ("Kind", "Count")
    )
    assert (sheets, "'Bath' loads, although" in remarks) == (list(counts), True)


def test_a_sheet_of_differences_is_no_addend():
    held = scan_of({"Toteuma": summed(town(9), town(-1)), "Budjetti": town(9), "Ero": town(-1)}).hold
    assert "sheet 'Toteuma'" in str(held)


def test_a_sheet_with_the_rows_of_some_others_is_left_out():
    sheets = {"Jan": town(1), "Feb": town(2), "Winter": sorted(town(1) + town(2)), "Mar": town(5)}
    assert loaded(sheets)[0] == ["Jan", "Feb", "Mar"]


def test_rows_of_zeros_may_be_missing():
    sheets = with_sums("Leeds York Bath UK Paris", UK="Leeds York Bath")
    sheets["UK"].append((4400, "Fines", 0, 0, 0.25))
    sheets["York"].append((4500, "Gifts", 0, 0, 0.25))
    assert "UK" not in loaded(sheets)[0]


@pytest.mark.parametrize(
    "write", [round, "${:,.2f}".format, lambda number: f"{number:,.2f}".translate(str.maketrans(",.", ".,"))]
)
def test_figures_may_be_rounded_or_stored_as_text(write):
    sheets = with_sums("Jan Feb Mar Q1 Apr", Q1="Jan Feb Mar")
    written = {name: [(row[1], write(row[2])) for row in rows] for name, rows in sheets.items()}
    assert loaded(written, ("Account", "Spent"))[0] == ["Jan", "Feb", "Mar", "Apr"]


def test_a_table_of_millions_of_cells_is_checked():
    count, width = 35_000, 15
    numbers = pl.int_range(count, eager=True)

    def sheet(name, *seeds):
        figures = [sum((numbers * seed + at) % 997 for seed in seeds).cast(pl.String) for at in range(width)]
        columns = ["K-" + numbers.cast(pl.String), *figures]
        return GridSheet(
            name, [pl.concat([pl.Series([f"head {chr(97 + at)}"]), own]) for at, own in enumerate(columns)]
        )

    sheets = [sheet("Jan", 3), sheet("Feb", 5), sheet("Winter", 3, 5), sheet("Mar", 7)]
    [part], _ = parts_of_sheets(sheets, Guide(Settings()), memory=0)
    assert [piece.sheet for piece in part.pieces] == ["Jan", "Feb", "Mar"]


def name_of(number):
    return "".join(chr(ord("k") + int(digit)) for digit in f"{number:03}") + "ton"


def chain(stores, regions, accounts, seed=0, lowest=100):
    """Stores of unlike sizes with like costs, in no order, and then a sheet for each region. Figures are in cents."""
    chance = random.Random(seed)
    usual = [chance.randrange(lowest, 9000) for _ in range(accounts)]
    sizes = {name_of(number): chance.uniform(50, 200) for number in range(stores)}
    figures = {name: [round(size * cost * chance.uniform(0.7, 1.3)) for cost in usual] for name, size in sizes.items()}
    mixed = chance.sample(list(figures), stores)
    for number in range(regions):
        figures[f"Area {chr(ord('A') + number)}"] = list(
            map(sum, zip(*map(figures.get, mixed[number::regions]), strict=True))
        )
    sheets = {name: [(name_of(at), cents / 100) for at, cents in enumerate(own)] for name, own in figures.items()}
    return sheets, list(sizes)


@pytest.mark.parametrize("lowest", [100, -9000])
@pytest.mark.parametrize(
    ("stores", "regions", "accounts"), [(9, 3, 4), (20, 2, 5), (40, 10, 4), (60, 6, 30), (60, 2, 45), (150, 8, 70)]
)
def test_sums_of_scattered_sheets_are_left_out(stores, regions, accounts, lowest):
    sheets, towns = chain(stores, regions, accounts, lowest=lowest)
    assert loaded(sheets, ("Account", "Spent"))[0] == towns


def test_scattered_sheets_may_be_rounded_and_have_rates():
    sheets, towns = chain(40, 4, 35)
    chance = random.Random(1)
    rounded = {
        name: [(account, round(spent), chance.randrange(4000, 9000) / 100) for account, spent in rows]
        for name, rows in sheets.items()
    }
    assert loaded(rounded, ("Account", "Spent", "Rate"))[0] == towns


def test_a_scattered_sum_of_few_figures_is_asked_about():
    sheets, towns = chain(8, 2, 2)
    assert "whose figures are the sums of" in str(scan_of(sheets, ("Account", "Spent")).hold)
    assert loaded(sheets, ("Account", "Spent"), sum_sheets="skip")[0] == towns


def test_regions_that_add_up_all_towns_are_asked_about_where_the_figures_cannot_tell_whose_they_are():
    sheets, towns = chain(90, 5, 3)
    assert "sheet 'Area A', whose figures, with those of 'Area B'" in str(scan_of(sheets, ("Account", "Spent")).hold)
    assert loaded(sheets, ("Account", "Spent"), sum_sheets="skip")[0] == towns


@pytest.mark.parametrize(("rows", "largest"), [(1, 10**6), (2, 1000), (3, 60), (4, 9)])
def test_among_millions_of_subsets_some_add_up_by_chance(rows, largest):
    chance = random.Random(rows)
    sheets = {
        name_of(number): [(name_of(at), round(largest ** chance.random())) for at in range(rows)]
        for number in range(24)
    }
    assert loaded(sheets, ("Kind", "Count"))[0] == list(sheets)


def test_a_sheet_with_the_rows_of_scattered_others_is_left_out():
    sheets = {name_of(number): [(f"SO{number}-{at}", "open") for at in range(5)] for number in range(40)}
    north = [row for number in (1, 2, 8, 13, 21, 22, 34, 39) for row in sheets[name_of(number)]]
    assert loaded(sheets | {"North": sorted(north)}, ("Order", "Status"))[0] == list(sheets)


SALES = [(date(2027, 1, 13 + at), name, 1200.5 + code) for at, (code, name) in enumerate(ACCOUNTS)]
SALES_HEADER = ("Day", "Account", "Spent")


def test_rows_are_the_same_as_text_and_as_values():
    as_text = [(f"{day:%d/%m/%Y}", name, f"{spent:,.2f}") for day, name, spent in reversed(SALES)]
    assert loaded({"Leeds": SALES[:2], "York": SALES[2:], "Print": as_text}, SALES_HEADER)[0] == ["Leeds", "York"]


@pytest.mark.parametrize("name", ["Data (2)", "Copy of Data", "Data_backup"])
def test_a_sheet_that_is_named_as_a_copy_is_left_out(name):
    assert loaded({name: town(1), "Data": town(1), "Other": town(5)})[0] == ["Data", "Other"]
    assert loaded({name: town(2), "Data": town(1)})[0] == [name, "Data"]


@pytest.mark.parametrize(
    ("rows", "again", "header"),
    [(town(1), town(1)[::-1], HEADER), (SALES, SALES, SALES_HEADER)],
    ids=["sorted", "dated"],
)
def test_a_sheet_that_may_be_a_copy_is_asked_about(rows, again, header):
    book = {"Data": rows, "Print": again}
    assert "sheet 'Print', whose rows are those of 'Data'. If it is only a copy" in str(scan_of(book, header).hold)
    assert [loaded(book, header, sum_sheets=answer)[0] for answer in ("skip", "load")] == [["Data"], list(book)]


@pytest.mark.parametrize("names", ["Leeds York Bath", "Store_1 Store_2", "Budget Forecast"])
def test_one_template_for_several_stores_or_measures_loads(names):
    assert loaded(dict.fromkeys(names.split(), SALES), SALES_HEADER)[0] == names.split()
