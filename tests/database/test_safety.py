import json
import logging
import subprocess
import sys
from types import SimpleNamespace

import pytest

from dropload import Failure, Held, UsageError, identity
from dropload.backends.connection_string import Login
from dropload.database import Database
from dropload.errors import Transient
from support.site import EXAMPLES, cli, orders

HOSTILE = "x'); DROP TABLE keep; --"
DRIVERS = ["ODBC Driver 17 for SQL Server", "ODBC Driver 18 for SQL Server", "PostgreSQL"]
SERVER = "Server=tcp:sql.invalid,1433;"


@pytest.fixture
def pyodbc():
    return pytest.importorskip("pyodbc", exc_type=ImportError)


def test_hostile_text_stays_text_in_sql(site):
    site.sql("CREATE TABLE keep (a int)")
    outcome = site.drop(f"{HOSTILE}/a.csv", f'id,"{HOSTILE}",select,"a]b""c %s :d ?",_load_id\n1,"{HOSTILE}",2,3,4\n')
    assert site.rows(outcome.table, "x_drop_table_keep select a_b_c_s_d load_id") == [(HOSTILE, 2, 3, 4)]
    assert site.tables() == ["keep", "x_drop_table_keep"]


@pytest.mark.parametrize("path", ["dropload_loads.csv", "DROPLOAD/loads/a.csv", "sqlite_master.csv"])
def test_no_path_names_an_own_table(site, path):
    assert site.drop(path, orders([1])).table.startswith("feed_")


def test_no_setting_names_an_own_table(local):
    local.put("a.csv", orders([1]))
    assert local.cli("load", local.landing, "--feed", "Dropload_Loads").exit_code == 2
    local.configure('[feeds.a]\ntable = "dbo.dropload_loads"')
    assert local.cli("load", local.landing).exit_code == 2


def test_a_link_does_not_lead_out_of_the_folder(local, tmp_path):
    (tmp_path / "secret.csv").write_text(orders([1]))
    (local.landing / "link.csv").symlink_to(tmp_path / "secret.csv")
    (local.landing / "loop").symlink_to(local.landing)
    assert local.load() == []


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_file_name_that_is_no_text(local):
    file = local.put("a\udcfc.csv", orders([1]))
    assert [local.load(place)[0].status for place in (local.landing, file)] == ["loaded", "duplicate"]


def test_hostile_text_does_not_steer_the_terminal(local):
    file = local.put("a\x1b[2J[bold red].csv", "id,\x1b]0;title\x07[link=x]\n1,\x1b[31mred\u202e\n2,b,\x9b2J\n3,c\n")
    for arguments in (("load", local.landing), ("inspect", file), ("status",)):
        output = local.cli(*arguments).output
        assert not set(output) & set("\x1b\x07\x9b\u202e")
        assert "[bold red]" in output


def test_each_outcome_is_one_log_event_with_no_cell_in_it(local, caplog):
    local.put("a.csv", "id,name\n1,secret\n2,secret,secret\n3,secret\n")
    local.put("b\nforged.csv", "id,day\n1,03/04/2027\n")
    with caplog.at_level(logging.INFO, "dropload"):
        local.load()
    events = [json.loads(message) for message in caplog.messages]
    assert [(event["event"], event["status"], event["rows_rejected"], event["setting"]) for event in events] == [
        ("dropload.file", "loaded", 1, None),
        ("dropload.file", "held", 0, "date_order"),
    ]
    assert not any(text in message for message in caplog.messages for text in ("secret", "03/04", "\n"))


def test_clean_neutralises_formulas(tmp_path):
    (tmp_path / "a.csv").write_text("n,text\n-1,=1+1\n-2,@SUM(A1)\n-3,+cmd|x\n-4,-5\n-5,plain\n")
    assert "3 cells" in cli("clean", "a.csv", "-o", "b.csv").stdout
    assert (tmp_path / "b.csv").read_text() == "n,text\n-1,'=1+1\n-2,'@SUM(A1)\n-3,'+cmd|x\n-4,-5\n-5,plain\n"
    cli("clean", "a.csv", "-o", "b.csv", "--verbatim")
    assert (tmp_path / "b.csv").read_text() == (tmp_path / "a.csv").read_text()


def test_the_portals_ado_net_string():
    login = Login.parse(
        f'{SERVER}Initial Catalog=db;Persist Security Info=False;User ID=me;Password="p;w}}""d";'
        "MultipleActiveResultSets=False;"
        "Encrypt=True;TrustServerCertificate=False;Connection Timeout=45;"
    )
    assert (login.timeout, login.by_identity) == (45, False)
    assert login.odbc(DRIVERS) == (
        "driver={ODBC Driver 18 for SQL Server};encrypt=yes;app=dropload;usefmtonly=yes;server=tcp:sql.invalid,1433;"
        'database=db;uid=me;pwd={p;w}}"d};'
        "trustservercertificate=no"
    )


def test_the_portals_odbc_string_is_encrypted_by_default():
    odbc = Login.parse(f"Driver={{ODBC Driver 17 for SQL Server}};{SERVER}Database=db;Uid=me;Pwd={{a;b}}").odbc(DRIVERS)
    assert all(part in odbc for part in ("Driver 17", "encrypt=yes", "pwd={a;b}"))


@pytest.mark.parametrize(
    ("keys", "client_id"),
    [
        ("", None),
        ('Authentication="Active Directory Default"', None),
        ("Authentication=ActiveDirectoryMsi;Uid=abc", "abc"),
    ],
)
def test_an_identity_signs_in_to_sql_with_a_token(pyodbc, monkeypatch, keys, client_id):
    asked = {}

    def credential(client_id):
        return SimpleNamespace(
            get_token=lambda scope: asked.update(client_id=client_id, scope=scope) or SimpleNamespace(token="tok")
        )

    def connect(text, **options):
        asked.update(options, text=text)
        raise pyodbc.InterfaceError("28000", "Login failed (18456) (SQLDriverConnect)")

    monkeypatch.setattr(identity, "credential", credential)
    monkeypatch.setattr(pyodbc, "connect", connect)
    monkeypatch.setattr(pyodbc, "drivers", lambda: DRIVERS)
    with pytest.raises(Failure, match="Login failed"), Database(f"{SERVER}Database=db;{keys}").viewing():
        pass
    assert (asked["client_id"], asked["scope"]) == (client_id, "https://database.windows.net/.default")
    assert asked["attrs_before"] == {1256: b"\x06\0\0\0t\0o\0k\0"}
    assert "encrypt=yes" in asked["text"] and "uid" not in asked["text"] and "authentication" not in asked["text"]


@pytest.mark.parametrize(
    ("state", "text", "kind"),
    [
        ("42000", "Database 'db' is not currently available. (40613) (SQLDriverConnect)", Transient),
        ("42000", "The service is busy. (40501) (SQLExecDirectW)", Transient),
        ("40001", "chosen as the deadlock victim. (1205) (SQLExecDirectW)", Transient),
        ("08S01", "Communication link failure (0) (SQLEndTran)", Transient),
        ("HYT00", "Login timeout expired (0) (SQLDriverConnect)", Transient),
        ("23000", "The duplicate key value is (40613). (2627) (SQLExecDirectW)", Held),
        ("42000", "The INSERT permission was denied, hunter2. (229) (SQLExecDirectW)", Failure),
    ],
)
def test_driver_errors_are_told_apart_and_hold_no_secret(pyodbc, state, text, kind):
    error = Database(f"{SERVER}Uid=me;Pwd=hunter2").backend.translate(
        pyodbc.Error(state, f"[{state}] [Microsoft][SQL Server]{text}")
    )
    assert (type(error), "hunter2" in str(error)) == (kind, False)


def test_a_malformed_connection_string_is_not_echoed():
    with pytest.raises(UsageError) as error:
        Database("postgres://me:hunter2@host/db")
    assert "hunter2" not in str(error.value)


def test_a_missing_driver_says_what_to_install(pyodbc, monkeypatch):
    monkeypatch.setattr(pyodbc, "drivers", list)
    for driver in ("", "Driver={No Such Driver};"):
        result = cli("load", EXAMPLES, "--db", f"{driver}Server=127.0.0.1,1;Uid=me;Pwd=hunter2")
        assert (result.exit_code, "msodbcsql18" in result.stderr, "hunter2" in result.output) == (1, True, False)


def test_sqlite_needs_no_odbc():
    script = "import sys; sys.modules['pyodbc'] = None; from dropload.cli import main; main()"
    assert subprocess.run([sys.executable, "-c", script, "load", EXAMPLES], capture_output=True).returncode == 0
    remote = subprocess.run(
        [sys.executable, "-c", script, "load", EXAMPLES, "--db", SERVER], capture_output=True, text=True
    )
    assert "unixODBC is missing" in remote.stderr
