"""Reading accepted deliveries again: rebuild, the copies that it needs, and mending by a later proof."""

import json

import pytest

from support.site import orders
from support.workbooks import zipped

AS_TEXT = '[[feeds.a.columns]]\nheader = "qty"\nname = "units"\ntype = "text"\n'
LIKE_ITS_NAME = "id,due\n1,03/04/2026\n2,03/04/2026\n"
DAY_FIRST = "id,due\n3,22/03/2026\n4,23/03/2026\n"


def everything(site):
    files = {file: file.read_bytes() for file in site.profiles.rglob("*") if file.is_file()}
    tables = {table: site.rows(table, " ".join(site.columns(table))) for table in site.tables()}
    return files, tables, site.rows("dropload_loads", "id status message"), site.rows("dropload_feeds", "name known")


def copies(site):
    return sorted(file.name.split(".")[0] for file in site.profiles.rglob("*.kept"))


def test_it_shows_the_difference_and_changes_nothing_until_told(site):
    ids = [site.drop(f"a/x_2026-01-{day}.csv", orders([day, day + 10])).load_id for day in (14, 13)]
    site.configure(AS_TEXT)
    before = everything(site)
    declined = site.cli("rebuild", "a", input="n\n")
    assert "a: 4 rows" in declined.stdout and "qty: bigint -> no column" in declined.stdout
    assert everything(site) == before

    assert site.cli("rebuild", "a", input="y\n").exit_code == 0
    assert site.rows("a", "units _load_id") == [("39", ids[1]), ("42", ids[0]), ("69", ids[1]), ("72", ids[0])]
    assert site.profile("a/x_2026-01-13.csv")["columns"][2]["name"] == "units"
    assert [outcome.status for outcome in site.load()] == ["duplicate"] * 2


def test_overwritten_files_come_from_their_copies_and_undone_ones_stay_out(site):
    site.configure('[feeds.a]\non_overwrite = "append"\n')
    ids = [site.drop("a/export.csv", orders([number])).load_id for number in (1, 2, 3)]
    site.cli("undo", ids[1], "--yes")
    site.configure(f'[feeds.a]\non_overwrite = "append"\n{AS_TEXT}')
    assert site.cli("rebuild", "a", "--yes").exit_code == 0
    assert site.values("a", "units") == ["3", "9"]
    assert site.rows("dropload_loads", "id status") == list(zip(ids, ["loaded", "undone", "loaded"], strict=True))


def test_a_forced_load_counts_once_and_a_file_that_was_sent_again_not_at_all(site):
    assert site.drop("a/x.csv", 'id,name,qty\n1,one,3\n2,"tw').status == "held"
    site.drop("a/x.csv", orders([1, 2]))
    (forced,) = site.load(force=True)
    assert site.cli("rebuild", "a", "--yes").exit_code == 0
    assert site.rows("a", "id _load_id") == [(1, forced.load_id), (2, forced.load_id)]
    site.cli("undo", forced.load_id, "--yes")
    assert site.cli("rebuild", "a", "--yes").exit_code == 0
    assert site.tables() == []


def test_a_file_that_a_person_accepted_stays_accepted(local):
    load_id = local.drop("a/x.csv", orders([1])).load_id
    local.sql("""UPDATE dropload_loads SET facts = '{"is_accepted": true}'""")
    assert local.cli("rebuild", "a", "--yes").exit_code == 0
    with local.database.viewing() as session:
        assert session.ledger.load(load_id).facts.is_accepted


def test_a_held_file_waits_for_the_one_that_settled_it(site):
    site.drop("a/x_2026-01-13.csv", LIKE_ITS_NAME.replace("03/04", "05/06"))
    site.drop("a/x_2026-01-14.csv", DAY_FIRST)
    site.sql("UPDATE dropload_feeds SET known = REPLACE(known, '\"dmy\"', '')")
    assert site.cli("rebuild", "a", "--yes").exit_code == 0
    assert site.values("a", "due")[2:] == ["2026-06-05"] * 2
    assert not list(site.profiles.rglob("*.held"))


def test_further_tables_are_rebuilt_with_their_files(site):
    site.drop("a/x.zip", zipped({"orders.csv": orders(range(30)), "staff.csv": "person,town\n1,Leeds\n2,York\n"}))
    site.configure('[feeds.a_staff]\ntable = "people"\n')
    assert site.cli("rebuild", "a_staff", "--yes").exit_code == 2
    assert "-> no table" in site.cli("rebuild", "a", "--yes").stdout
    assert site.tables() == ["a", "people"]
    assert site.values("people", "town") == ["Leeds", "York"]


@pytest.mark.parametrize("cause", ["are gone", "would be held"])
def test_it_is_all_or_nothing(site, cause):
    site.drop("a/x_2026-01-13.csv", orders([1, 2]))
    site.drop("a/x_2026-01-14.csv", orders([3, 4, 5]) + "6,a,1,too,wide\n")
    site.configure("[feeds.a]\nmax_rejects = 0\n" * (cause == "would be held") + AS_TEXT)
    if cause == "are gone":
        (site.landing / "a/x_2026-01-14.csv").unlink()
    before = everything(site)
    result = site.cli("rebuild", "a", "--yes")
    assert result.exit_code == 1 and cause in result.stderr and "x_2026-01-14.csv" in result.stderr
    assert everything(site) == before


def test_an_unknown_feed(local):
    assert local.cli("rebuild", "a", "--yes").exit_code == 2


@pytest.mark.parametrize("is_yours", [True, False])
def test_rows_that_are_not_the_feeds_stay(site, is_yours):
    if is_yours:
        site.sql("CREATE TABLE a (id int, name varchar(20), qty int, _load_id int)")
    site.drop("a/x.csv", orders([1, 2]))
    site.sql("INSERT INTO a (id, qty) VALUES (9, 3)")
    site.configure('[feeds.a]\nnull_values = ["3"]\n')
    assert site.cli("rebuild", "a", "--yes").exit_code == 0
    assert site.rows("a", "id qty") == [(1, None), (2, 6), (9, 3)]


def test_your_rows_that_the_feed_replaced_come_back(site):
    site.sql("CREATE TABLE a (id int, name varchar(20), qty int, _load_id int)")
    site.sql("INSERT INTO a (id, qty) VALUES (1, 7)")
    site.configure('[feeds.a]\nreplace_by = ["id"]\n')
    site.drop("a/x.csv", orders([1]))
    site.configure('[feeds.a]\nmode = "append"\n')
    assert site.cli("rebuild", "a", "--yes").exit_code == 0
    assert site.rows("a", "id qty") == [(1, 3), (1, 7)]


def test_your_table_needs_a_load_id(site):
    site.sql("CREATE TABLE a (id int, name varchar(20), qty int)")
    site.drop("a/x.csv", orders([1]))
    assert "no _load_id" in site.cli("rebuild", "a", "--yes").stderr
    assert site.values("a", "id") == [1]


def test_copies_are_kept_where_a_path_may_be_overwritten_until_they_expire(site):
    site.configure('[feeds.a]\non_overwrite = "replace"\n')
    for number, name in enumerate(["x", "x_2026-01-13", "x_000123", "x_2026-01-14", "x_2026-01-14"]):
        site.drop(f"a/{name}.csv", orders([number]))
    assert copies(site) == ["x", "x_2026-01-14"]
    site.sql("UPDATE dropload_loads SET kept_until = '2020-01-01 00:00:00' WHERE path = 'a/x.csv'")
    site.drop("a/x_2026-01-15.csv", orders([7]))
    assert copies(site) == ["x_2026-01-14"]
    site.configure("[feeds.a]\nkeep_days = 0\n")
    site.drop("a/x_new.csv", orders([8]))
    assert copies(site) == []


def test_a_later_proof_mends_a_date_that_was_read_by_coincidence(site):
    site.drop("a/x_2026-03-04.csv", LIKE_ITS_NAME)
    assert site.values("a", "due") == ["2026-03-04"] * 2
    site.drop("a/x_2026-02-20.csv", DAY_FIRST)
    assert site.values("a", "due") == ["2026-03-22", "2026-03-23", "2026-04-03", "2026-04-03"]
    assert site.cli("status").exit_code == 0


def test_a_later_proof_mends_a_decimal_mark(site):
    site.drop("a/x_1.csv", "id|amount\n1|1.250\n2|3.500\n")
    site.drop("a/x_2.csv", "id|amount\n3|1.000,50\n4|7,25\n")
    assert site.values("a", "amount") == [7.25, 1000.5, 1250, 3500]


def test_a_proof_that_agrees_loads_nothing_again(local):
    local.drop("a/x_2026-04-03.csv", LIKE_ITS_NAME)
    local.drop("a/x_2026-02-20.csv", DAY_FIRST)
    assert local.values("dropload_loads", "status") == ["loaded"] * 2


def test_what_cannot_be_mended_shows_in_status_until_a_rebuild(site):
    site.drop("a/x_2026-03-04.csv", LIKE_ITS_NAME)
    (site.landing / "a/x_2026-03-04.csv").unlink()
    proof = site.drop("a/x_2026-03-05.csv", DAY_FIRST)
    status = site.cli("status")
    assert status.exit_code == 1 and "WRONG  a/x_2026-03-04.csv" in status.stdout
    assert len(json.loads(site.cli("status", "--json").stdout)["misread"]) == 1

    site.put("a/x_2026-03-04.csv", LIKE_ITS_NAME)
    assert site.cli("rebuild", "a", "--yes").exit_code == 0
    assert site.values("a", "due")[2:] == ["2026-04-03"] * 2
    assert site.cli("status").exit_code == 0
    site.cli("undo", proof.load_id, "--yes")
    assert site.drop("a/x_2026-03-09.csv", "id,due\n7,05/06/2026\n").status == "held"
