"""Questions about held files, and their answers."""

import json
import tomllib

import pytest

from dropload import table_pipeline
from dropload.cli import settling
from dropload.errors import Held, UsageError
from dropload.operations.feeds_file import with_settings
from dropload.questions import Answer, Question, failed_check
from support.site import orders
from support.workbooks import zipped


def undecided(first):
    return f"id,due\n{first},03/04/2026\n{first + 1},05/06/2026\n"


def settings(site):
    return tomllib.loads((site.folder / "feeds.toml").read_text())["feeds"]


@pytest.fixture
def hold(monkeypatch):
    """Hold the files for which a function of the path and its settings gives a question."""
    original = table_pipeline.reshape

    def holding(question_for):
        def reshape(part, settings, path, *rest, **keys):
            if question := question_for(path, settings):
                raise Held("Held for the test.", None, question)
            return original(part, settings, path, *rest, **keys)

        monkeypatch.setattr(table_pipeline, "reshape", reshape)

    return holding


def test_one_answer_settles_all_files_also_an_overwritten_one(site):
    site.configure('# ours\n[feeds.due]\non_overwrite = "append"  # each is a new day\n')
    for path, first in [("due/list.csv", 1), ("due/list.csv", 3), ("due/list_2.csv", 5)]:
        assert site.drop(path, undecided(first)).status == "held"
    listed = site.cli("settle")
    assert listed.exit_code == 1
    assert listed.stdout.count("In which order") == 1
    assert "2 more files" in listed.stdout and "adds 2 rows" in listed.stdout and 'date_order = "mdy"' in listed.stdout
    assert site.tables() == []

    assert site.cli("settle", "due", "--answer", 2).exit_code == 0
    assert site.values("due", "due") == ["2026-03-04"] * 3 + ["2026-05-06"] * 3
    assert "# each is a new day" in (site.folder / "feeds.toml").read_text()
    assert settings(site) == {"due": {"on_overwrite": "append", "date_order": "mdy"}}
    assert not list(site.profiles.rglob("*.held"))


def test_recommended_neither_guesses_nor_decides_about_a_file(local, hold):
    hold(lambda path, settings: "odd" in path and failed_check("The figures are odd."))
    local.put("due/list.csv", undecided(1))
    local.drop("odd/list.csv", orders([1, 2]))
    result = local.cli("settle", "--recommended")
    assert (result.exit_code, result.stdout.count("Left held")) == (1, 2)
    assert local.values("dropload_loads", "status") == ["held", "held"]
    assert not (local.folder / "feeds.toml").exists()


def test_recommended_answers_what_an_answer_brings_up_and_loads_by_date(site, hold):
    def question_for(path, settings):
        if settings.on_drift == "adapt" and not settings.alter_table:
            return Question("First?", (Answer("Yes", {"alter_table": True}),))
        return settings.checks and Question("Second?", (Answer("Yes", {"checks": False}),))

    hold(question_for)
    site.drop("a/x_2026-02-01.csv", orders([3, 4]))
    site.drop("a/x_2026-01-31.csv", orders([1, 2]))
    result = site.cli("settle", "--recommended")
    assert result.exit_code == 0
    assert settings(site) == {"a": {"alter_table": True, "checks": False}}
    assert [line.split()[1] for line in result.stdout.splitlines() if line.startswith("loaded")] == [
        "a/x_2026-01-31.csv",
        "a/x_2026-02-01.csv",
    ]


def test_an_answer_that_does_not_help_is_given_once(local, hold):
    hold(lambda path, settings: Question("Well?", (Answer("Yes", {"checks": False}),)))
    local.drop("a.csv", orders([1]))
    result = local.cli("settle", "--recommended")
    assert (result.exit_code, result.stdout.count("Well?")) == (1, 1)


def test_each_faulty_file_has_its_own_question(local, hold):
    hold(lambda path, settings: failed_check("The figures are odd."))
    first, second = (local.drop(f"a/x_{n}.csv", orders([n])).load_id for n in (1, 2))
    assert local.cli("settle", "--answer", 1).exit_code == 2
    assert local.cli("settle", "--load", first, "--answer", 3).exit_code == 2
    assert local.cli("settle", "--load", first, "--answer", 1).exit_code == 1
    hold(lambda path, settings: None)
    assert local.cli("settle", "--answer", 2).exit_code == 0
    with local.database.viewing() as session:
        assert session.ledger.load(first).status == "undone"
        assert session.ledger.load(second).facts.is_accepted
    assert not (local.folder / "feeds.toml").exists()


def test_it_asks_at_a_terminal(local, monkeypatch):
    monkeypatch.setattr(settling, "_has_a_terminal", lambda: True)
    local.drop("due/list.csv", undecided(1))
    assert local.cli("settle", input="\n").exit_code == 1
    assert local.cli("settle", input="1\n").exit_code == 0
    assert local.values("due", "due") == ["2026-04-03", "2026-06-05"]


def test_a_feed_that_was_named_and_a_hold_without_a_question(local):
    local.put("list.csv", undecided(1))
    local.load(feed="named")
    local.sql("UPDATE dropload_loads SET facts = NULL")
    assert local.cli("settle", "named", "--answer", 1).exit_code == 0
    assert local.values("named", "due") == ["2026-04-03", "2026-06-05"]


def test_a_folder_loads_in_the_order_of_its_dates(local):
    names = ["a/31 Jan 2026.csv", "a/01 Feb 2026.csv", "a/02 Apr 2026.csv"]
    for number, name in enumerate(reversed(names)):
        local.put(name, orders([number]))
    assert [outcome.path for outcome in local.load()] == names


@pytest.mark.parametrize(
    "toml",
    [
        "",
        "# only a comment",
        "\ufeff[feeds.a]\r\nchecks = false # why\r\n",
        "[feeds.a]\n[[feeds.a.columns]]\nheader = 'X'\nname = 'y'\n[feeds.b]\n",
        "[feeds.a]\n[feeds.b]\n[[feeds.a.columns]]\nheader = 'Z'\n",
        "[[feeds.a.columns]]\nheader = 'Z'\n",
        "[feeds.a]\ncolumns = [{header = 'Z'}]\n",
        "feeds = {b = {checks = false}}\n",
        "[feeds]\na = {checks = false}\n",
    ],
)
def test_settings_go_into_any_layout(toml):
    answer = {"key": ['a"\n[x]'], "columns": [{"header": "X", "type": "text"}], "sheet": None}
    changed = with_settings(toml.encode(), "a", answer).decode()
    feed = tomllib.loads(changed.lstrip("\ufeff"))["feeds"]["a"]
    assert feed["key"] == answer["key"]
    assert [column["type"] for column in feed["columns"] if column["header"] == "X"] == ["text"]
    assert changed.count("#") == toml.count("#")


def test_a_contradiction_is_not_written():
    with pytest.raises(UsageError, match="replace_by"):
        with_settings(b"[feeds.a]\nreplace_by = ['id']\n", "a", {"mode": "snapshot"})


@pytest.mark.parametrize(
    ("content", "shown"),
    [
        (undecided(1), "03/04/2026 3 April 2026 4 March 2026"),
        ("id;amount\n1;1.250\n2;3.500\n", "1.250 1.250 1250"),
    ],
)
def test_the_values_in_doubt_stand_side_by_side(local, content, shown):
    local.drop("a.csv", content)
    assert shown in " ".join(local.cli("settle").stdout.split())


@pytest.mark.parametrize(
    "pinned", ["", "[[feeds.a.columns]]\nposition = 2\n", "[[feeds.a.columns]]\nheader = ['Due Date', 'x']\n"]
)
def test_an_answer_about_a_column_joins_its_entry(local, pinned):
    local.configure(pinned)
    local.drop("a.csv", "id,Due Date\n1,45000\n2,45001\n")
    assert local.cli("settle", "--answer", 1).exit_code == 0
    assert local.values("a", "due_date") == ["2023-03-15", "2023-03-16"]
    assert len(settings(local)["a"]["columns"]) == 1


@pytest.mark.parametrize(
    ("first", "second", "answer"),
    [
        ("id,price\n1,$1.50\n", "id,price\n2,€2.50\n", 1),
        ("id,paid\n1,true\n", "id,paid\n2,maybe\n3,later\n4,false\n", 2),
        ("id,qty\n1,1\n", "id,qty\n2,many\n3,few\n4,2\n", 3),
        ("name,town\nAnn,Leeds\nBob,York\n", "Cy,Bath\nDi,Hull\nEd,Ely\n", 1),
    ],
)
def test_an_answer_settles_a_file_that_differs_from_its_feed(site, first, second, answer):
    site.drop("a/x_1.csv", first)
    assert site.drop("a/x_2.csv", second).status == "held"
    assert site.cli("settle", "--answer", answer).exit_code == 0
    assert site.values("dropload_loads", "status") == ["loaded", "loaded"]


def test_a_column_that_your_table_lacks_can_be_left_out(site):
    site.sql("CREATE TABLE a (id int, name varchar(20))")
    site.drop("a.csv", orders([1, 2]))
    assert site.cli("settle", "--answer", 2).exit_code == 0
    assert site.values("a", "id") == [1, 2]


def test_a_further_tables_setting_goes_under_its_own_feed(site):
    site.drop("shop/export.zip", zipped({"orders.csv": orders(range(1, 30)), "bills.csv": undecided(1)}))
    assert site.cli("settle", "shop", "--answer", 1).exit_code == 0
    assert settings(site) == {"shop_bills": {"date_order": "dmy"}}
    assert site.values("shop_bills", "due") == ["2026-04-03", "2026-06-05"]


def test_status_shows_a_cause_once(local):
    ids = [local.drop(f"due/list_{n}.csv", undecided(2 * n)).load_id for n in (1, 2, 3)]
    status = local.cli("status").stdout
    assert status.count("dropload settle") == 1 and "2 more files" in status
    (question,) = json.loads(local.cli("status", "--json").stdout)["questions"]
    assert (question["feed"], question["load_ids"]) == ("due", ids)
