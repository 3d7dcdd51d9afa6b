"""Statements and accounting reports, whose balances, subtotals and results are no rows."""

import pytest

from dropload import Held

BOOKINGS = "2027-03-14,Shop,-45.10\n2027-03-15,Pay,2500.00\n2027-03-28,Rent,-800.00\n"


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("Opening balance,,1000.00", "Closing balance,,2654.90"),
        (",Previous Balance,1000.00", ",New Balance,2654.90"),
        ("2027-03-01,Anfangssaldo,1000.00", "2027-03-31,Endsaldo,2654.90"),
        ("2027-02-28,Saldo anterior,1000.00", "2027-03-31,Saldo final em 31/03,2654.90"),
    ],
)
def test_balances_that_the_bookings_bear_out_are_skipped_and_others_rejected(read, opening, closing):
    for end, rejects in ((closing, []), (closing.replace("2654", "2754"), [2, 6])):
        reading = read(f"day,text,amount\n{opening}\n{BOOKINGS}{end}\n")
        assert (reading.frame["text"].to_list(), [one.line for one in reading.rejects]) == (
            ["Shop", "Pay", "Rent"],
            rejects,
        )


def test_an_opening_balance_alone_is_proved_by_the_running_balance(read):
    reading = read(
        "day,text,amount,balance\n,Opening balance,,100.00\n2027-03-14,Shop,-45.10,54.90\n2027-03-15,Pay,5.00,59.90\n"
    )
    assert (reading.frame.height, reading.rejects) == (2, [])


@pytest.mark.parametrize("row", ["2027-03-13,Opening balance,,100.00", "2027-03-13,NEW BALANCE 0231,-89.99,100.00"])
def test_a_dated_row_that_adds_no_balance_to_the_amounts_is_data(read, row):
    reading = read(f"day,text,amount,balance\n{row}\n2027-03-14,Shop,-45.10,54.90\n2027-03-15,Pay,5.00,59.90\n")
    assert (reading.frame.height, reading.rejects) == (3, [])


def test_sums_that_are_carried_over_a_page(read):
    carried = ",Carried forward,1654.90\nday,text,amount\n,Brought forward,1654.90\n"
    reading = read(f"day,text,amount\n{BOOKINGS}{carried}2027-03-29,Fee,-4.00\n,Total,1650.90\n")
    assert (reading.frame.height, reading.rejects) == (4, [])


def test_the_first_groups_label_is_no_part_of_the_header(read):
    groups = "Ada,,\n,2027-03-14,108.00\n,2027-03-15,459.00\nTotal for Ada,,567.00\n"
    groups += "Bo,,\n,2027-03-18,85.00\nTotal for Bo,,85.00\n"
    assert read(f",Date,Amount\n{groups}").frame["section"].to_list() == ["Ada", "Ada", "Bo"]


def test_subtotals_that_keep_their_account_and_lack_a_date(read):
    rows = [",1010,2027-03-14,-1045.10", ",1010,2027-03-15,-2500.00", "*,1010,,-3545.10"]
    rows += [",1020,2027-03-18,800.00", ",1020,2027-03-28,-12.00", "*,1020,,788.00", "**,,,-2757.10"]
    reading = read("mark,account,day,amount\n" + "\n".join(rows) + "\n")
    assert (reading.frame.height, reading.rejects) == (4, [])


def test_a_profit_and_loss_account(read):
    income = "Income,\n  Sales,10200.50\n  Services,3100.25\nTotal Income,13300.75\nGross Profit,13300.75\n"
    costs = (
        "Costs,\n  Rent,2000.00\n  Wages,6410.10\nTotal Costs,8410.10\nOperating Result,4890.65\nNet Result,4890.65\n"
    )
    reading = read(f"Acme,\n,Amount\n{income}{costs}")
    assert (reading.frame["section"].to_list(), reading.rejects) == (["Income", "Income", "Costs", "Costs"], [])


def test_a_total_that_has_the_rows_account_and_date(read):
    rows = [
        f"7701,4400123,Item,2027-03-01,Use of {name},{cost}" for name, cost in (("A", 8.63), ("B", 12.41), ("C", 32.64))
    ]
    total = "7701,4400123,Invoice,2027-03-01,Total amount for invoice,53.68"
    assert read("\n".join(["invoice,account,kind,day,text,cost", *rows, total, ""])).frame.height == 3


@pytest.mark.parametrize("first", ["Everywhere,51930,2232.64", ",51930,2232.64"])
def test_a_first_row_that_adds_up_the_others(read, first):
    reading = read(f"campaign,views,spent\n{first}\nBrand,20110,812.44\nGeneric,31020,1410.20\nAgain,800,10.00\n")
    assert (reading.frame["campaign"].to_list(), reading.rejects) == (["Brand", "Generic", "Again"], [])


@pytest.mark.parametrize(
    "text",
    [
        "account,memo,amount\nRent,March,1200.50\nPower,March,310.25\nWater,March,44.10\nPayable,March,1554.85\n",
        "kind,orders,sales\nMugs,1,20.00\nCaps,1,20.00\n,2,40.00\nTees,5,100.00\n",
    ],
)
def test_a_balancing_line_and_a_blank_category_are_rows(read, text):
    assert read(text).frame.height == 4


def test_statistics_below_the_total_are_no_part_of_a_count(read):
    reading = read(f"day,text,amount\n{BOOKINGS}Total,,1654.90\nCount,,3\nMax,,2500.00\n")
    assert (reading.frame.height, [one.line for one in reading.rejects]) == (3, [7])


def test_money_with_three_digits_after_a_point_is_asked_about(read):
    with pytest.raises(Held, match="decimal_mark"):
        read("shop,amount\nLider,$45.990\nRent,$400.000\n")


def test_a_compact_pivot_table(read):
    groups = "North,395.35\nAcme,145.10\nBolt,250.25\nSouth,80.00\nCord,80.00\n"
    reading = read(f"Row Labels,Sum of Amount\n{groups}Grand Total,475.35\n")
    assert reading.frame.select("row_labels", "section").rows() == [
        ("Acme", "North"),
        ("Bolt", "North"),
        ("Cord", "South"),
    ]
    assert reading.rejects == []
