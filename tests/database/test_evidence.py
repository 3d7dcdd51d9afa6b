"""A changed header maps by position when nothing speaks against it, and by evidence wherever it stands."""

import pytest

PAYEES = ["Birch Paper", "Elm Dairy", "Oak Cafe", "Pine Fuel"]


def table(headers, *columns):
    return "".join(",".join(map(str, row)) + "\n" for row in [headers.split(","), *zip(*columns, strict=True)])


def refs(start, count=12, prefix="TX"):
    return [f"{prefix}{n}" for n in range(start, start + count)]


def amounts(size=100, count=12):
    return [f"{size * (1 + n * 7 % 12 / 12):.2f}" for n in range(count)]


SIGNED = [f"-{amount}" if n % 2 else amount for n, amount in enumerate(amounts())]


def filled(site, column, name="pay"):
    return sum(value is not None for value in site.values(name, column))


@pytest.mark.parametrize(
    ("old", "new", "values"),
    [
        ("Cost", "Weight kg", amounts()),
        ("Weight kg", "Cost", amounts()),
        ("Kosten", "Gewicht kg", amounts()),
        ("Weight kg", "Weight lbs", amounts()),
        ("Amount USD", "Amount JPY", amounts()),
        ("Amount", "Amount cents", amounts()),
        ("Net", "Gross", amounts()),
        ("unit_price", "unit_cost", amounts()),
        ("Unit Cost", "Einzelpreis", amounts()),
        ("Price", "Cost Price", amounts()),
        ("Amount", "Balance", amounts()),
        ("Amount", "Tax Amount", amounts()),
        ("Fee", "Tax", amounts()),
        ("Amount", "Fee", amounts()),
        ("Price excl VAT", "Price incl VAT", amounts()),
        ("Inflow", "Amount", SIGNED),
        ("DMBTR", "WRBTR", amounts(15_000)),
    ],
)
def test_what_speaks_against_a_column_gives_the_field_its_own(site, old, new, values):
    site.drop("pay_1.csv", table(f"Ref,{old}", refs(100), amounts()))
    assert site.drop("pay_2.csv", table(f"Ref,{new}", refs(200), values)).status == "loaded"
    assert [filled(site, header.lower().replace(" ", "_")) for header in (old, new)] == [12, 12]


@pytest.mark.parametrize(
    ("old", "new", "values"),
    [
        ("Cost", "Charge", amounts(300)),
        ("Amount", "Betrag EUR", amounts()),
        ("Price", "Preis", amounts()),
        ("Cost", "Amount", amounts()),
        ("Tax", "VAT Amount", amounts()),
        ("Shipping Cost", "Shipping Fee", amounts()),
        ("Net Price", "Price excl VAT", amounts()),
        ("Weight kg", "Gewicht", amounts()),
        ("DMBTR", "WRBTR", [*amounts(count=11), "48000.00"]),
        ("Amount", "Value", [*amounts(count=11), "-20.00"]),
    ],
)
def test_with_nothing_against_it_a_field_maps_by_position(site, old, new, values):
    site.drop("pay_1.csv", table(f"Ref,{old}", refs(100), amounts()))
    site.drop("pay_2.csv", table(f"Ref,{new}", refs(200), values))
    assert filled(site, old.lower().replace(" ", "_")) == 24


def test_ids_that_have_counted_on_are_the_same_column(site):
    site.drop("pay_1.csv", table("Id,Amount", range(1, 13), amounts()))
    site.drop("pay_2.csv", table("Nr,Amount", range(5000, 5012), amounts()))
    assert filled(site, "id") == 24


@pytest.mark.parametrize("then", [PAYEES * 3, ["open", "paid"] * 6], ids=["words for codes", "other categories"])
def test_text_of_another_kind_gets_its_own_column(site, then):
    first = refs(1) if then[0] in PAYEES else ["north", "south"] * 6
    site.drop("pay_1.csv", table("Ref,Amount,KZ", refs(100), amounts(), first))
    site.drop("pay_2.csv", table("Ref,Amount,KZ2", refs(200), amounts(), then))
    assert (filled(site, "kz"), filled(site, "kz2")) == (12, 12)


def test_values_find_columns_that_are_renamed_and_moved(site):
    site.drop("pay_1.csv", table("Reference,Payee,Amount", refs(100), PAYEES * 3, amounts()))
    site.drop(
        "pay_2.csv", table("Amount,Counterparty,Booking Id,Channel", amounts(), PAYEES * 3, refs(200), ["web"] * 12)
    )
    assert [filled(site, name) for name in ("reference", "payee", "channel")] == [24, 24, 12]


@pytest.mark.parametrize(("headers", "column"), [("Ref,Sales Tax", "tax"), ("Ref,Sales Tax,Tax", "sales_tax")])
def test_sales_tax_never_goes_into_freight_beside_tax(site, headers, column):
    site.drop("pay_1.csv", table("Ref,Freight,Tax", refs(100), amounts(), amounts()))
    site.drop("pay_2.csv", table(headers, refs(200), *[amounts()] * headers.count(",")))
    assert (filled(site, "freight"), filled(site, column)) == (12, 24 if column == "tax" else 12)


def test_evidence_counts_for_a_table_of_the_users_own(site):
    site.sql("CREATE TABLE pay (reference nvarchar(9), payee nvarchar(20), cost decimal(9, 2))")
    site.drop("pay_1.csv", table("Reference,Payee,Cost", refs(100), PAYEES * 3, amounts()))
    site.drop("pay_2.csv", table("Counterparty,Booking Id,Cost", PAYEES * 3, refs(200), amounts()))
    assert site.values("pay", "reference") == refs(100) + refs(200)
    outcome = site.drop("pay_3.csv", table("Counterparty,Booking Id,Weight kg", PAYEES * 3, refs(300), amounts()))
    assert (outcome.setting, "measure different things" in outcome.message) == ("map_by", True)


def test_header_may_list_several_spellings(site):
    site.configure('[[feeds.pay.columns]]\nheader = ["Cost", "Weight kg"]')
    site.drop("pay_1.csv", table("Weight kg,Ref", amounts(), refs(100)))
    site.drop("pay_2.csv", table("Ref,Cost", refs(200), amounts()))
    assert filled(site, "cost") == 24
    assert site.drop("pay_3.csv", table("Ref,Cost,Weight kg", refs(300), amounts(), amounts())).setting == "columns"


@pytest.fixture
def aliased(site):
    """`Rebate` has gone into `freight`, since nothing spoke against it. Gives that load's id."""
    site.drop("pay_1.csv", table("Ref,Freight", refs(100), amounts()))
    load_id = site.drop("pay_2.csv", table("Ref,Rebate", refs(200), amounts())).load_id
    assert filled(site, "freight") == 24
    return load_id


def test_map_by_name_and_force_take_a_wrong_alias_back(site, aliased):
    site.configure('[feeds.pay]\nmap_by = "name"')
    site.load(force=True)
    assert (filled(site, "freight"), filled(site, "rebate")) == (12, 12)


def test_an_alias_goes_with_the_last_load_that_bears_it_out(site, aliased):
    both = table("Ref,Rebate,Freight", refs(400), amounts(1000), amounts())
    second = site.drop("pay_3.csv", table("Ref,Rebate", refs(300), amounts())).load_id
    site.cli("undo", aliased, "--yes")
    assert "freight_2" in site.cli("inspect", site.put("pay_9.csv", both)).stdout
    site.cli("undo", second, "--yes")
    site.load()
    assert (filled(site, "freight"), filled(site, "rebate")) == (24, 12)


def test_an_alias_that_the_words_belie_is_not_used(site):
    site.drop("pay_1.csv", table("Ref,Cost", refs(100), amounts()))
    site.configure('[feeds.pay]\nmap_by = "position"')
    site.drop("pay_2.csv", table("Ref,Weight kg", refs(200), amounts()))
    site.configure("")
    site.load(force=True)
    assert (filled(site, "cost"), filled(site, "weight_kg")) == (12, 12)


def test_a_date_order_goes_with_the_load_that_proved_it(site):
    site.drop("pay_1.csv", "id,day\n1,2027-01-02\n")
    site.cli("undo", site.drop("pay_2.csv", "id,day\n2,04/25/2027\n").load_id, "--yes")
    assert site.drop("pay_3.csv", "id,day\n3,03/04/2027\n").setting == "date_order"


@pytest.mark.parametrize(
    ("name", "headers", "tables"),
    [
        ("returns_2027-01-14", "Return Date,Ref,Amount", ["shop", "shop_returns"]),
        ("returns_2027-01-14", "Order Date,Ref", ["shop", "shop_returns"]),
        ("north", "Order Date,Ref,Amount", ["shop"]),
        ("orders_corrected", "Placed,Ref,Amount", ["shop"]),
    ],
)
def test_another_name_with_other_headers_is_another_feed(site, name, headers, tables):
    columns = [["2027-01-13"] * 12, refs(200), amounts()]
    site.drop("shop/orders_2027-01-13.csv", table("Order Date,Ref,Amount", columns[0], refs(100), amounts()))
    site.drop(f"shop/{name}.csv", table(headers, *columns[: headers.count(",") + 1]))
    assert site.tables() == tables


@pytest.mark.parametrize("names", [("sales_leeds", "sales_york", "sales_bath"), ("9f3c2ab1", "c0ffee12", "77ab01cd")])
def test_names_that_vary_in_one_way_are_alike(site, names):
    for number, (name, last) in enumerate(zip(names, ("Amount", "Amount", "Value"), strict=True), 1):
        site.drop(f"shop/{name}.csv", table(f"Ref,Payee,{last}", refs(100 * number), PAYEES * 3, amounts()))
    assert filled(site, "amount", "shop") == 36
