import json
import os
import re
import subprocess
import sys
import tomllib
from decimal import Decimal as D

import polars as pl
import pytest

from dropload.feeds import Feeds
from support.browser import BROWSER, rendered
from support.site import EXAMPLES, cli, orders

STOCK = EXAMPLES / "reports/stock_2027-01-02.csv"


def test_the_defaults_are_sqlite_and_a_profile_folder(tmp_path):
    result = cli("load", EXAMPLES)
    assert (result.exit_code, result.stdout.splitlines()[-1].startswith("24 files: 24 loaded. 102 rows")) == (0, True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["dropload-profiles", "dropload.db"]


def test_loading_the_working_folder_leaves_droploads_own_files_out(tmp_path):
    (tmp_path / "a.csv").write_text(orders([1]))
    assert [cli("load", ".").stdout.splitlines()[-1][:20] for _ in range(2)] == [
        "1 file: 1 loaded. 1 ",
        "1 file: 1 duplicate.",
    ]


def test_json_lines():
    line = json.loads(cli("load", STOCK, "--json", "--feed", "depot").stdout)
    expected = {
        "path": STOCK.name,
        "feed": "depot",
        "table": "depot",
        "status": "loaded",
        "rows_loaded": 4,
        "rows_rejected": 0,
        "message": "",
    }
    assert line.items() >= expected.items()


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["load"], "PATH"),
        (["load", "nowhere"], "no file or folder"),
        (["load", STOCK, "--feeds", "nowhere.toml"], "no feeds file"),
        (["load", STOCK, "--db", "sqlite:"], "sqlite:///"),
        (["load", "az://landing"], "AZURE_STORAGE_CONNECTION_STRING"),
        (["inspect", EXAMPLES], "not a file"),
        (["clean", STOCK, "-o", "out.xls"], ".parquet"),
        (["clean", STOCK, "-o", STOCK], "overwrite"),
    ],
)
def test_wrong_usage_exits_2(arguments, named):
    result = cli(*arguments)
    assert (result.exit_code, named in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("toml", "named"),
    [
        ("[feeds.a]\nreplace = 1", "feeds.a.replace is not a known key"),
        ("[feed.a]", "feed is not"),
        ("[feeds.a]\nmode = 'x'", "feeds.a.mode"),
        ("[feeds", "not TOML"),
    ],
)
def test_a_fault_in_feeds_toml_names_its_key(tmp_path, toml, named):
    (tmp_path / "feeds.toml").write_text(toml)
    assert named in cli("load", STOCK).stderr


def test_inspect_shows_roles_columns_evidence_and_sql_and_changes_nothing(tmp_path):
    output = cli("inspect", STOCK).stdout
    assert re.findall(r"(?m)^ ?\d+  (title|header|data|total|footer|trailer) ", output) == ["title"] * 2 + [
        "header"
    ] + ["data"] * 4 + ["total", "footer", "trailer"]
    assert all(
        text in output
        for text in ("decimal(3,2)", "K-11 | K-12", "record count", 'CREATE TABLE "stock"', "Would load 4 rows")
    )
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("file", sorted(EXAMPLES.rglob("*.*")), ids=lambda file: file.name)
def test_the_entry_that_inspect_offers_can_be_pasted(tmp_path, file):
    before = json.loads(cli("inspect", file, "--json").stdout)
    entry = cli("inspect", file).stdout.split("feeds.toml\n")[1].rsplit("\n\n", 1)[0]
    (tmp_path / "feeds.toml").write_text(entry, "utf-8")
    after = json.loads(cli("inspect", file, "--json").stdout)
    assert Feeds.parse(entry.encode()).matching(file.name) in tomllib.loads(entry)["feeds"]
    assert [(c["name"], c["type"]) for c in after["columns"]] == [(c["name"], c["type"]) for c in before["columns"]]


def test_inspect_plans_against_the_database(local):
    local.drop("orders.csv", orders(range(9)))
    assert "duplicate" in local.cli("inspect", local.landing / "orders.csv").stdout
    output = local.cli(
        "inspect", local.put("orders.csv", orders(range(9), "id,name,qty,colour", lambda n: f"{n * 3},red"))
    ).stdout
    assert all(text in output for text in ('ADD "colour"', 'DELETE FROM "orders" WHERE ...  -- 9 rows', "colour added"))
    held = local.cli("inspect", local.put("orders.csv", "id,name,qty,due\n50,item 50,1,03/04/2027\n"))
    assert (held.exit_code, "date_order" in held.stdout, local.columns("orders")[:4]) == (
        1,
        True,
        ["id", "name", "qty", "_load_id"],
    )


def test_clean_keeps_its_rejects(tmp_path):
    assert "1 rejected" in cli("clean", EXAMPLES / "acme/orders/2027/01/orders_2027-01-02.csv", "-o", "a.csv").stdout
    assert json.loads((tmp_path / "a.csv.rejects.jsonl").read_text())["line"] == 5


def test_clean_writes_three_formats(tmp_path):
    for name in ("a.jsonl", "a.parquet"):
        assert cli("clean", EXAMPLES / "regions/emea/de/2027/01/02/umsatz.csv", "-o", name).exit_code == 0
    assert json.loads((tmp_path / "a.jsonl").read_text("utf-8").splitlines()[1]) == {
        "datum": "2026-12-31",
        "filiale": "Görlitz",
        "plz": "02826",
        "umsatz": "12905.35",
    }
    assert pl.read_parquet(tmp_path / "a.parquet")["umsatz"].to_list() == [1480, D("12905.35"), D("-64.9")]


@pytest.mark.parametrize("output", ["out.csv", "out.parquet"])
def test_clean_leaves_its_output_alone_when_the_file_is_held(tmp_path, output):
    (tmp_path / "in.csv").write_text("id,n\n1,2\n2,#REF!\n3,#REF!\n")
    (tmp_path / output).write_text("before")
    result = cli("clean", "in.csv", "-o", output)
    assert (result.exit_code, "max_rejects" in result.stderr, (tmp_path / output).read_text()) == (1, True, "before")


def test_status_lists_held_files_first_with_their_next_step(site):
    assert site.cli("status").exit_code == 0
    site.drop("a.csv", orders([1, 2]) + "3,too,many,fields\n")
    assert site.cli("status").exit_code == 0
    site.drop("b.csv", "id,day\n1,03/04/2027\n")
    result = site.cli("status", "--json")
    files = json.loads(result.stdout)["files"]
    assert (result.exit_code, [file["path"] for file in files], "[feeds.b]" in files[0]["next_step"]) == (
        1,
        ["b.csv", "a.csv"],
        True,
    )
    assert site.cli("status").stdout.startswith("held   b.csv")


def test_check(site):
    result = site.cli("check")
    assert (result.exit_code, result.stdout.count("ok  "), site.tables()) == (0, 6, [])
    broken = cli("check", "--db", "sqlite:///no/such/folder.db")
    assert (broken.exit_code, "FAILED permissions" in broken.stdout) == (1, True)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_gets_progress():
    ours, theirs = os.openpty()
    subprocess.run(
        [sys.executable, "-m", "dropload", "load", STOCK],
        stdout=theirs,
        stderr=theirs,
        env=os.environ | {"TERM": "xterm"},
        check=True,
    )
    assert f"loading {STOCK.name}" in os.read(ours, 65536).decode()


def test_help_imports_nothing_heavy():
    script = "import sys, dropload.cli; print(sorted({'polars', 'sqlalchemy', 'pydantic', 'rich'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.strip() == "[]"


@pytest.mark.skipif(not BROWSER, reason="needs Chromium")
def test_the_report_in_a_browser_with_hostile_text(local, tmp_path):
    attack = "<img src=x onerror=document.title='ran'><script>document.title='ran'</script>"
    local.drop("shop/orders_1.csv", orders(range(9)))
    local.drop('shop/orders_"><b id=injected>.csv', orders(range(9, 14), f"id,name,{attack}") + f"14,{attack},1,1\n")
    local.drop("held.csv", f"id,{attack}\n1,03/04/2027\n")
    local.cli("report", "-o", "report.html")
    page = rendered(tmp_path / "report.html")
    assert "<title>dropload report</title>" in page
    assert not re.search(r"<img|<script|<link|<b id|https?:", re.sub(r'title="[^"]*"', "", page))
    assert all(text in page for text in ("&lt;script&gt;", "date_order", "renamed", "--answer 2"))
