import pytest

from dropload.functions import Triggers


@pytest.fixture
def app(storage, local, monkeypatch):
    """The triggers' work, on Azurite and SQLite."""
    monkeypatch.setenv("DROPLOAD_DB", local.url)
    return Triggers("AzureWebJobsStorage", local.folder)
