"""What earlier releases stored still opens, and still means the same."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from dropload.ledger.schema import FORMAT_VERSION

RELEASES = Path(__file__).with_name("releases")


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION))
def test_a_ledger_of_each_format(local, version):
    with closing(sqlite3.connect(local.database.file)) as connection:
        connection.executescript((RELEASES / f"format_{version}.sql").read_text())
    assert [file["path"] for file in json.loads(local.cli("status", "--json").stdout)["files"]] == ["scan.csv"]
    assert local.cli("report").exit_code == 0

    same_rows = "id;item;qty;price;day;paid\n1;Hinge;4;2,5;2027-01-25;TRUE\n2;Latch;7;6,2;2027-01-26;FALSE\n"
    assert local.drop("orders_2.csv", same_rows).setting == "duplicates"
    local.drop("orders_3.csv", "id,item,units,price,day,paid\n4,Bolt,1,0.30,01/02/2027,true\n")
    local.cli("undo", 2, "--yes")
    assert local.rows("orders", "id qty day")[2:] == [(3, 8, "2027-01-27"), (4, 1, "2027-02-01")]
