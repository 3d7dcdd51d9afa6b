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
