"""Writing feeds.toml in the config container."""

import pytest

from dropload.operations.places import Places


def test_a_new_blob_starts_as_the_local_file(storage, local):
    local.configure("# ours\n")
    Places().change_feeds(True, lambda toml: toml + b"# more\n")
    assert storage.get("config", "feeds.toml") == b"# ours\n# more\n"


@pytest.mark.parametrize("exists", [False, True])
def test_a_change_that_someone_makes_meanwhile_is_kept(storage, exists):
    if exists:
        storage.put("feeds.toml", "# old\n", container="config")
    theirs = ["# theirs\n"]

    def change(toml):
        if theirs:
            storage.put("feeds.toml", theirs.pop(), container="config")
        return toml + b"# mine\n"

    Places().change_feeds(True, change)
    assert storage.get("config", "feeds.toml") == b"# theirs\n# mine\n"


def test_a_feed_of_overwritten_blobs_is_rebuilt_under_the_blobs_settings(storage, local, app):
    storage.put("feeds.toml", '[feeds.a]\non_overwrite = "append"\n', container="config")
    for number in (1, 2):
        storage.put("a/export.csv", f"id,qty\n{number},5\n")
        app.blob("a/export.csv")
    storage.put("feeds.toml", '[feeds.a]\non_overwrite = "replace"\n', container="config")
    assert local.cli("rebuild", "a", "--yes").exit_code == 0
    assert local.values("a", "id") == [2]
