import os

import pytest
from hypothesis import HealthCheck, settings

import dropload
from dropload import identity, pipeline
from dropload.backends.tsql import TSql
from dropload.database import Database
from dropload.operations import retry
from support import azurite
from support.site import Site, empty_server

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("long", settings.get_profile("seeded"), max_examples=5000, derandomize=False)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))

TEST_DB = os.environ.get("DROPLOAD_TEST_DB")


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    """No test sees the developer's settings, waits out a back-off, or reaches a real identity."""
    for name in list(os.environ):
        if name.startswith(("AZURE_", "AzureWebJobs", "WEBSITE_", "DROPLOAD_")):
            monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(retry, "WAITS", (0.01,) * len(retry.WAITS))
    monkeypatch.setattr(identity, "credential", lambda *_: pytest.fail("a test asked for a real credential"))


@pytest.fixture
def read(tmp_path):
    def read_content(content, name="file.csv", **keys):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return dropload.read(path.relative_to(tmp_path), **keys)

    return read_content


@pytest.fixture
def column(read):
    def read_column(cells, header="v", delimiter="\t", name="file.csv", above="", **keys):
        escaped = [cell.replace('"', '""') for cell in cells]
        lines = [f"n{delimiter}{header}", *(f'{n}{delimiter}"{cell}"' for n, cell in enumerate(escaped, 1))]
        reading = read(above + "\n".join(lines) + "\n", name, **keys)
        return reading.profile.tables[0].columns[1], reading.frame[:, 1].to_list()

    return read_column


@pytest.fixture
def after_first_pass(monkeypatch):
    """Have something happen once, between a file's first pass and its load."""
    waiting = []

    def scan(*arguments, scan=pipeline.scan, **keys):
        found = scan(*arguments, **keys)
        if waiting:
            waiting.pop()()
        return found

    monkeypatch.setattr(pipeline, "scan", scan)
    return waiting.append


@pytest.fixture
def local(tmp_path):
    with Site(tmp_path, f"sqlite:///{tmp_path / 'test.db'}") as site:
        yield site


def share_connections(monkeypatch, engine):
    """On some servers a new connection takes seconds to warm up, and each load would open its own."""

    def __init__(self, url, __init__=TSql.__init__):
        __init__(self, url)
        self.engine = engine if url == TEST_DB else self.engine

    monkeypatch.setattr(TSql, "__init__", __init__)
    monkeypatch.setattr(engine, "dispose", lambda: None)


@pytest.fixture(scope="session")
def server_engine():
    return Database(TEST_DB).backend.engine


@pytest.fixture(params=["sqlite", *["tsql"] * bool(TEST_DB)])
def site(request, tmp_path, monkeypatch):
    """A landing folder and an empty database: SQLite, and also the server in DROPLOAD_TEST_DB."""
    if request.param == "tsql":
        share_connections(monkeypatch, request.getfixturevalue("server_engine"))
        empty_server(TEST_DB)
    with Site(tmp_path, TEST_DB if request.param == "tsql" else f"sqlite:///{tmp_path / 'test.db'}") as site:
        yield site


@pytest.fixture(scope="session")
def azurite_server():
    with azurite.running() as connection_string:
        yield connection_string


@pytest.fixture
def storage(azurite_server, monkeypatch):
    monkeypatch.setenv("AZURE_STORAGE_CONNECTION_STRING", azurite_server)
    monkeypatch.setenv("AzureWebJobsStorage", azurite_server)
    return azurite.Storage(azurite_server)
