"""A line that has the table's shape and a figure in it is skipped only with proof. A sum is known by its arithmetic."""

from decimal import Decimal as D

import pytest
from hypothesis import given
from hypothesis import strategies as st

import dropload

NAMES = ["Elm Dairy", "Oak Cafe", "Pine Fuel", "Ash Print"]
IMITATIONS = [
    *("Total", "Total Care Ltd", "Grand Total", "Subtotal north", "Summe", "Average", "合計", "Total Energies"),
    *("3 records", "Vinyl box - 3 records", "Rows: 2", "Record count 4", "TRL", "Trailer", "EOF", "Footer"),
    *("Page 2", "End of report", "Note: rush", "Printed by admin", "* special", "# 1", "Source:", "--", "Report"),
]
TEXTS = st.sampled_from([*NAMES * 4, *IMITATIONS, "", "NA"])
SHAPES = [
    "name amount",
    "name name amount",
    "name amount name",
    "day name amount",
    "id name qty amount",
    "name code qty amount name",
]


@st.composite
def files(draw):
    """No amount is a sum or a mean of others: each has a digit in a place where the rest have none."""
    shape = draw(st.sampled_from(SHAPES)).split()
    has_header = draw(st.booleans())
    count = draw(st.integers(4, 9))
    ordinary = draw(st.sets(st.integers(0, count - 1), min_size=count // 2 + 1))
    lines = [",".join(f"{kind}{at}x" for at, kind in enumerate(shape))] if has_header else []
    for n, place in enumerate(draw(st.permutations(range(count)))):
        cells = {
            "amount": f"{7 * 10**place}.{place + 1}3",
            "qty": str(1000 + 37 * n * n + n),
            "id": str(500 + n),
            "day": f"2027-01-{14 + n}",
            "code": f"K-{100 + n}",
        }
        row = [cells.get(kind) or (NAMES[n % 4] if n in ordinary else draw(TEXTS)) for kind in shape]
        if n not in ordinary:
            row = [
                draw(st.sampled_from([c, c, "", "NA"])) if k != "amount" else c for k, c in zip(shape, row, strict=True)
            ]
        lines.append(",".join(row))
    return "\n".join(lines) + draw(st.sampled_from(["", "\n"])), count


@given(files())
def test_a_row_with_a_figure_is_data_or_a_reject(tmp_path_factory, file):
    text, count = file
    path = tmp_path_factory.getbasetemp() / "imitations.csv"
    path.write_text(text, "utf-8")
    try:
        readings = dropload.read_all(path, types="text", max_rejects="100%").values()
    except dropload.Held as held:
        assert "trailer" in str(held)
        return
    assert sum(reading.frame.height + len(reading.rejects) for reading in readings) == count


@pytest.mark.parametrize("last", ["--,--,--", "K-13,--,--", "Eve,--,--"])
@pytest.mark.parametrize("end", ["", "\n"])
def test_a_last_row_of_null_values(read, last, end):
    reading = read(f"sku,qty,price\nK-11,4,2.50\nK-12,7,1.75\n{last}{end}", null_values=["--"])
    assert (reading.frame["qty"].to_list(), reading.rejects) == ([4, 7, None], [])


@pytest.mark.parametrize("first", ["Report cover,,2.50", "Note: rush,4,", ",,2.50", "Ann,NA,2.50\nBo,NA,NA"])
def test_the_first_rows_of_a_file_with_no_header_are_no_titles(read, first):
    reading = read(f"{first}\nHinge,4,2.50\nLatch,7,1.75\nBolt,9,0.30\nNut,12,0.10\n")
    assert reading.frame.height + len(reading.rejects) == 4 + len(first.splitlines())


@pytest.mark.parametrize("row", ["K-10,--,--,--", "K-10,--,--,1.50", "Spare,--,--,--"])
@pytest.mark.parametrize("gap", ["", "\n"])
def test_a_first_block_of_one_row_above_the_same_header(read, row, gap):
    header, rows = "sku,item,qty,price\n", "".join(f"K-{n},Nut,{n},2.50\n" for n in range(11, 19))
    reading = read(f"{header}{row}\n{gap}{header}{rows}", types="text")
    assert reading.frame["sku"][0] == row.split(",")[0]


def test_a_table_of_words_keeps_its_rows_when_a_late_one_has_a_number(read):
    assert read("name,town\nAda,Leeds\nBo,York\nCy,Bath\nDi,Hull\nEd,7\n").frame.height == 5


TOWNS = "town,orders,sales\nLeeds,120,5400.25\nYork,83,3100.50\nHull,95,4250.75\n"


@pytest.mark.parametrize("label", ["Yhteensä", "Συνολικά", "North"])
def test_subtotals_and_a_total_in_any_language(read, label):
    south = "Bath,10,100.10\nEly,20,250.25\nRye,33,300.30\n"
    text = f"{TOWNS}{label},298,12751.50\n{south}{label},63,650.65\nAll,361,13402.15\n"
    reading = read(text)
    assert (reading.frame["town"].to_list(), reading.rejects) == (["Leeds", "York", "Hull", "Bath", "Ely", "Rye"], [])


def test_a_sum_under_any_label_ends_a_long_table(read):
    rows = "".join(f"Shop {'abc'[n % 3]},{n % 97}.25\n" for n in range(9000))
    total = sum(n % 97 + D("0.25") for n in range(9000))
    assert read(f"shop,sales\n{rows}Company,{total}\n").frame["sales"].sum() == total


@pytest.mark.parametrize(
    "text",
    [
        "size,qty\nS,1\nM,2\nL,3\nXL,6\n",
        "day,kind,amount\n2027-01-14,Sale,100.25\n2027-01-15,Sale,200.10\n2027-01-16,Sale,50.07\n2027-01-17,Payout,350.42\n",
        "town,qty\nLeeds,10\nYork,30\nHull,20\nBath,20\n",
    ],
)
def test_a_row_that_adds_up_by_chance_or_has_a_date_of_its_own_is_data(read, text):
    assert read(text).frame.height == 4


@pytest.mark.parametrize(
    "figures",
    [("1.250,00", "950", "2.200"), ("(12.50)", "20.25", "7.75"), ("12.5%", "30%", "42.5%"), ("1e3", "2.5e3", "3.5e3")],
)
def test_sums_read_numbers_as_the_load_does(read, figures):
    reading = read("konto;betrag\nMiete;{}\nStrom;{}\nSumme;{}\n".format(*figures))
    assert (reading.frame.height, reading.rejects) == (2, [])


@pytest.mark.parametrize(("total", "rejects"), [("9.75", [3]), ("4.50", [3]), ("99.00", [3, 5])])
def test_a_total_is_still_checked_after_a_reject(read, total, rejects):
    reading = read(f"sku,item,price\nK-1,Nut,1.50\nK-2,Bolt, zinc,5.25\nK-3,Pin,3.00\nTotal,,{total}\n")
    assert [reject.line for reject in reading.rejects] == rejects


def test_a_trailers_sum_counts_rejected_rows(read):
    text = "sku,item,price\nK-1,Nut,1.50\nK-2,Bolt, zinc,5.25\nK-3,Pin,3.00\nControl total: {}\n"
    assert read(text.format("9.75")).frame.height == 2
    with pytest.raises(dropload.Held, match="declares a sum"):
        read(text.format("19.75"))


def test_a_section_ends_at_its_subtotal(read):
    text = "account,amount\nIncome,\nSales,100.25\nFees,20.50\nTotal income,120.75\nRounding,0.03\n"
    reading = read(text + "Costs,\nRent,50.00\nPower,7.25\n")
    assert reading.frame["section"].to_list() == ["Income", "Income", None, "Costs", "Costs"]


@pytest.mark.parametrize(
    "text",
    [
        "account,amount\nCurrent,\n  Cash,10.25\n  Stock,20.50\nGoodwill,5.00\nFixed,\n  Land,7.00\n",
        "group,account,amount\nCurrent,,\n,Cash,10.25\n,Stock,20.50\nGoodwill,,5.00\nFixed,,\n,Land,7.00\n",
    ],
)
def test_a_section_ends_at_a_label_further_left(read, text):
    assert read(text).frame["section"].to_list() == ["Current", "Current", None, "Fixed"]


@pytest.mark.parametrize(
    ("row", "is_whole"), [("3,Bolt,4.50", True), ("3,Bolt4.50,", False), ("3,Bolt", False), ("3,4.50,late", False)]
)
def test_a_row_that_lacks_only_empty_last_fields_is_whole(read, row, is_whole):
    reading = read(f"id,item,price,note\n1,Nut,1.50,\n2,Pin,2.50,late\n{row}\n4,Rod,3.50,\n5,Cap,0.50,\n")
    assert (reading.frame.height, len(reading.rejects)) == ((5, 0) if is_whole else (4, 1))


def test_inspect_names_the_rule_for_each_line_that_is_no_data(local):
    shown = local.cli("inspect", local.put("towns.csv", f"Sales\n{TOWNS}Kaikki,298,12751.50\nEnd of report\n")).stdout
    for told in ("line 1: a line above the table's start", "line 6: sums under any label", "line 7: a line below"):
        assert told in shown


@pytest.mark.parametrize(
    "text",
    [
        "customer,seats,charge\nAda,1,124.95\nBo,1,124.95\nCy,2,249.90\nDi,4,499.80\nEd,1,124.95\n",
        "account,memo,amount\nBank,Payment,1651.05\nRent,March,1200.50\nPower,Meter,310.25\nFuel,Van,140.30\nTea,Shop,0.00\n",
        "who,n,fee,vat\nAda,4,199.96,40.00\nBo,1,49.99,10.00\nCy,1,49.99,10.00\nDi,2,99.98,20.00\nEd,8,399.92,80.00\n",
        "ref,item,qty\n#1001,Bolts,4\n#1002,Nuts,6\n1003,Pins,8\n1004,Keys,2\n1005,Caps,3\n",
        "item,counted\nHinge,\nLatch,4\nBolt,7\nNut,\nWasher,9\n",
    ],
)
def test_multiples_of_one_price_a_journal_and_blank_values_are_rows(read, text):
    reading = read(text)
    assert (reading.frame.height, reading.rejects) == (5, [])
