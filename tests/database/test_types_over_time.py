import json
import random
from decimal import Decimal as D

import pytest

from support.workbooks import zipped


def cells(*values, start=1):
    return "id,v\n" + "".join(f'{n},"{value}"\n' for n, value in enumerate(values, start))


def column(site):
    return [value for _, value in site.rows("t", "id v")]


def as_decimals(values):
    return [None if value is None else D(value) for value in values]


@pytest.mark.parametrize(
    ("first", "then", "stored"),
    [
        ("a", "b" * 300, ["a", "b" * 300]),
        ("7", "2.5", [7, D("2.5")]),
        ("2.5", "0.0625", [D("2.5"), D("0.0625")]),
        ("2.5", "1.5e-5", [D("2.5"), D("0.000015")]),
        ("2027-01-02", "2027-01-03 10:30:00", ["2027-01-02 00:00:00", "2027-01-03 10:30:00"]),
        ("2027-01-02 10:30:00", "2027-01-03", ["2027-01-02 10:30:00", "2027-01-03 00:00:00"]),
        ("", "7", [None, 7]),
        ("NULL", "2027-01-02", [None, "2027-01-02"]),
        ("7", "", [7, None]),
        ("30412", "01907", ["30412", "01907"]),
        ("7", "123456789012345678901", ["7", "123456789012345678901"]),
        ("01907", "12345", ["01907", "12345"]),
        ("abc", "1,250.50", ["abc", "1,250.50"]),
        ("abc", "03/04/2027", ["abc", "03/04/2027"]),
        ("true", "N", [True, False]),
        ("$5.00", "6", [5, 6]),
    ],
)
def test_columns_only_widen(site, first, then, stored):
    site.drop("t_1.csv", cells(first))
    assert site.drop("t_2.csv", cells(then, start=2)).status == "loaded"
    assert column(site) == stored


def test_decimals_grow_to_38_digits(site):
    values = ["123456789.125", "-12345678901234567890123456789012.123456", "0.000001"]
    for n, value in enumerate(values, 1):
        site.drop(f"t_{n}.csv", cells(value, start=n))
    assert as_decimals(column(site)) == as_decimals(values)
    assert site.drop("t_4.csv", cells("1.5", "0.0000001", "2.5", start=4)).rows_rejected == 1


def test_a_float_column_rounds_nothing(site):
    site.drop("t_1.csv", cells("1e-5"))
    assert site.drop("t_2.csv", cells("0.30000000000000004", "9007199254740993", "2", start=2)).rows_rejected == 1


def test_fifteen_digit_decimals_come_back_exactly(site):
    rng = random.Random(7)
    values = [str(D(rng.randrange(-(10**15) + 1, 10**15)).scaleb(-6)) for _ in range(500)]
    site.drop("t.csv", cells(*values))
    assert column(site) == as_decimals(values)
    assert site.sql("SELECT COUNT(*) FROM t WHERE v > 20") == [(sum(D(value) > 20 for value in values),)]


@pytest.mark.parametrize(
    "text",
    ["🙂" * 32, "🙂" * 32 + "a", "🙂" * 2000, "🙂" * 2000 + "a", "é" * 4001, "x" * 70_000, 'a""b\\n\t\r\nc漢'],
    ids=len,
)
def test_text_is_never_cut(site, text):
    site.drop("t_1.csv", cells("short"))
    site.drop("t_2.csv", cells(text, "", start=2))
    assert column(site) == ["short", text.replace('""', '"'), None]


def test_every_type_comes_back(site, monkeypatch):
    text = (
        "i,d,f,b,day,t,ts,tz,s\n-9007199254740993,-0.10,1.2345678901234567e-200,true,0001-01-01,23:59:59.123456,"
        "9999-12-31 23:59:59.999999,2027-01-02T10:30:00.5+05:30,plain\n1,,,,,,,,\n"
    )
    for writer in ("bound", "json"):
        monkeypatch.setenv("DROPLOAD_WRITER", writer)
        site.drop(f"{writer}.csv", text)
        assert site.rows(writer, "i d f b day t ts s") == [
            (
                -9007199254740993,
                D("-0.1"),
                D("1.2345678901234567e-200"),
                True,
                "0001-01-01",
                "23:59:59.123456",
                "9999-12-31 23:59:59.999999",
                "plain",
            ),
            (1, *[None] * 7),
        ]
        ((offset,),) = site.sql(f"SELECT CAST(tz AS varchar(40)) FROM {writer} WHERE i < 0")
        assert offset.startswith("2027-01-02 10:30:00.5") and offset.endswith("+05:30")


@pytest.mark.parametrize(
    ("good", "stray"), [("7", "many"), ("2027-01-02", "soon"), ("2027-01-02", "2027-02-30"), ("true", "maybe")]
)
def test_a_stray_word_is_a_reject(site, good, stray):
    site.drop("t_1.csv", cells(good))
    outcome = site.drop("t_2.csv", cells(good, stray, "N/A", good, start=2))
    assert (outcome.rows_loaded, [(reject["line"], reject["text"]) for reject in site.rejects("t_2.csv")]) == (
        3,
        [(3, f'3,"{stray}"')],
    )


def test_many_stray_words_hold_until_the_type_is_set(site):
    site.drop("t_1.csv", cells("7.50"))
    outcome = site.drop("t_2.csv", cells(*["8", "A-9"] * 20, start=2))
    assert (outcome.status, 'type = "text"' in outcome.message, len(column(site))) == ("held", True, 1)
    site.configure('[[feeds.t.columns]]\nname = "v"\ntype = "text"')
    site.load()
    assert column(site)[:3] == ["7.50", "8", "A-9"]


@pytest.mark.parametrize("amounts", [["€5.00"], ["$5.00", "€5.00"]])
def test_another_currency_holds(site, amounts):
    site.drop("t_1.csv", cells("$4.00"))
    outcome = site.drop("t_2.csv", cells(*amounts, start=2))
    assert (outcome.status, "€" in outcome.message, "type" in outcome.message) == ("held", True, True)


@pytest.mark.parametrize(
    ("open_value", "proof", "stored"), [("03/04/2027", "25/04/2027", "2027-04-03"), ("1,250", "2,5", D("1.25"))]
)
def test_a_held_file_is_tried_again_once_the_feed_has_learnt(site, open_value, proof, stored):
    assert site.drop("t_1.csv", f"id|v\n1|{open_value}\n").status == "held"
    site.put("t_2.csv", f"id|v\n2|{proof}\n")
    result = site.cli("load", site.landing, "--json")
    statuses = [json.loads(line)["status"] for line in result.stdout.splitlines()]
    assert (result.exit_code, result.stdout.count("\n"), statuses) == (0, 2, ["loaded"] * 2)
    site.drop("t_3.csv", f"id|v\n3|{open_value}\n")
    assert column(site)[::2] == [stored, stored]
    assert (site.profile("t_1.csv")["status"], site.cli("status").exit_code) == ("loaded", 0)


def test_a_feed_that_has_seen_both_orders_knows_neither(site):
    site.drop("t_1.csv", cells("25/04/2027"))
    site.drop("t_2.csv", cells("04/26/2027", start=2))
    assert site.drop("t_3.csv", cells("03/04/2027", start=3)).setting == "date_order"


def test_widening_never_cascades_into_the_users_other_tables(local):
    local.drop("t_1.csv", cells("7"))
    local.sql("CREATE UNIQUE INDEX by_id ON t (id)")
    local.sql("CREATE TABLE notes (id REFERENCES t (id) ON DELETE CASCADE)")
    local.sql("INSERT INTO notes VALUES (1)")
    assert "foreign key" in local.drop("t_2.csv", cells("007", start=2)).message
    assert local.values("notes", "id") == [1]


def test_widening_keeps_the_users_indexes_and_views(local):
    local.drop("t_1.csv", cells("7"))
    local.sql("CREATE INDEX by_v ON t (v)")
    local.sql("CREATE VIEW latest AS SELECT v FROM t")
    local.sql("ALTER TABLE t ADD checked TEXT DEFAULT 'no'")
    local.drop("t_2.csv", cells("007", start=2))
    assert (local.values("latest", "v"), local.values("t", "checked")) == (["007", "7"], ["no", "no"])
    assert local.sql("SELECT tbl_name FROM sqlite_master WHERE name = 'by_v'") == [("t",)]


def test_what_a_feed_has_proved_outranks_a_coincidence(site):
    site.drop("t_2026-02-20.csv", cells("22/03/2026"))
    site.drop("t_2026-03-04.csv", cells("03/04/2026", start=2))
    assert column(site) == ["2026-03-22", "2026-04-03"]


def test_a_feeds_own_order_outranks_another_members(site):
    site.drop("shop/t_1.csv", cells("22/03/2026"))
    members = {"t_2.csv": cells("03/04/2026", start=2), "us.csv": "code,shipped,n\nA,12/25/2026,1\n"}
    site.drop("shop/all.zip", zipped(members))
    assert site.values("shop", "v") == ["2026-03-22", "2026-04-03"]


def test_values_that_a_column_cannot_take_go_into_a_new_one_once_that_is_answered(site):
    site.drop("acme/a_1.csv", "id,seen\n1,250\n")
    site.configure('[[feeds.acme.columns]]\nheader = "seen"\ntype = "date"')
    assert "cannot become date" in site.drop("acme/a_2.csv", "id,seen\n2,2027-01-14\n").message
    site.cli("settle", "--answer", 1)
    site.drop("acme/a_3.csv", "id,seen\n3,2027-01-15\n")
    assert site.rows("acme", "id seen seen_date") == [(1, 250, None), (2, None, "2027-01-14"), (3, None, "2027-01-15")]
