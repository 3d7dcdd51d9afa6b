"""A feed's earlier rows get their sheet's or section's name when a second one first comes."""

import json

import pytest

from support.workbooks import xlsx, zipped

ODD_NAME = "Łódź 50% 'a' $1"


def sales(*ids, more=0):
    return [("order_no", "item", "qty"), *((n, f"item {n}", n * 2 + more) for n in ids)]


def text(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def test_earlier_rows_get_their_sheets_name(site):
    site.drop("shop/day_1.csv", text(sales(1)))
    site.drop("shop/day_2.xlsx", xlsx(Leeds=sales(2)))
    site.drop("shop/day_3.xlsx", xlsx(**{ODD_NAME: sales(3)}))
    assert "_sheet" not in site.columns("shop")
    site.drop("shop/day_4.xlsx", xlsx(Leeds=sales(4), York=sales(5)))
    assert [sheet for _, sheet in site.rows("shop", "order_no _sheet")] == [None, "Leeds", ODD_NAME, "Leeds", "York"]


def test_an_archives_only_file_gives_its_name_before_and_after(site):
    site.drop("shop/day_1.zip", zipped({"leeds.csv": text(sales(1))}))
    site.drop("shop/day_2.zip", zipped({"leeds.csv": text(sales(2)), "york.csv": text(sales(3))}))
    site.drop("shop/day_3.zip", zipped({"york.csv": text(sales(4))}))
    assert site.values("shop", "_sheet") == ["leeds.csv", "leeds.csv", "york.csv", "york.csv"]


def sections(**tables):
    return "\n".join(f"{name}\n{text(rows)}" for name, rows in tables.items())


EITHER = pytest.mark.parametrize(("pack", "column"), [(xlsx, "_sheet"), (sections, "section")])


@EITHER
def test_unchanged_rows_stay_unchanged_and_history_has_the_name(site, pack, column):
    site.configure('[feeds.shop]\nmode = "snapshot"\nkey = ["order_no"]')
    site.drop("shop/all_1.dat", pack(Leeds=sales(1, 2, 3, 4, more=1)))
    site.drop("shop/all_2.dat", pack(Leeds=sales(1, 2, 3, 4)))
    file = site.put("shop/all_3.dat", pack(Leeds=sales(1, 2, 3, 4), York=sales(5, 6)))
    foreseen = json.loads(site.cli("inspect", file, "--json").stdout)["message"]
    outcome = site.load()[-1]
    assert ("2 new, 4 unchanged" in outcome.message, "2 new, 4 unchanged" in foreseen) == (True, True)
    assert site.values("shop_history", column) == ["Leeds"] * 8 + ["York"] * 2
    site.cli("undo", outcome.load_id, "--yes")
    assert site.values("shop", column) == ["Leeds"] * 4


@EITHER
def test_rows_keep_the_name_when_they_pass_to_another_load(site, pack, column):
    site.configure('[feeds.shop]\nmode = "snapshot"\nkey = ["order_no"]')
    first = site.drop("shop/all_1.dat", pack(Leeds=sales(1, 2, 3)))
    site.drop("shop/all_2.dat", pack(Leeds=sales(1, 2, 3, 4)))
    site.drop("shop/all_3.dat", pack(Leeds=sales(1, 2, 3, 4), York=sales(5, 6)))
    site.cli("undo", first.load_id, "--yes")
    assert site.values("shop", column) == ["Leeds"] * 4 + ["York"] * 2


@EITHER
def test_a_feed_that_appends_has_the_name_in_every_row(site, pack, column):
    site.drop("shop/day_1.dat", pack(Leeds=sales(1, 2, 3)))
    site.drop("shop/day_2.dat", pack(Leeds=sales(4, 5), York=sales(6, 7)))
    site.drop("shop/day_3.dat", pack(York=sales(8, 9)))
    assert site.values("shop", column) == ["Leeds"] * 5 + ["York"] * 4


def test_a_title_is_no_section_where_the_sections_stand_below_the_header(site):
    site.drop("shop/day_1.csv", "Daily sales\n" + text(sales(1, 2)))
    header, *rows = sales(3, 4, 5, 6)
    site.drop("shop/day_2.csv", "Daily sales\n" + text([header, ["Leeds:"], *rows[:2], ["York:"], *rows[2:]]))
    assert site.values("shop", "section") == [None, None, "Leeds", "Leeds", "York", "York"]
