"""What is stored beside a file's path: its profile, its rejects, and the bytes of versions that may be needed again."""

from __future__ import annotations

import io
import json
import re
from contextlib import closing, suppress
from functools import partial
from typing import Any

from dropload.delivery import Delivery
from dropload.formats.content import Content
from dropload.loads import Entry
from dropload.rejects import Rejects
from dropload.storage import Container

KEPT_NAME = re.compile(r"(?P<path>.+)\.(?P<sha256>[0-9a-f]{12})\.held", re.DOTALL)


class Shelf:
    def __init__(self, container: Container) -> None:
        self.container = container

    def agrees_with(self, entry: Entry) -> bool:
        """Whether the stored profile is this entry's, as it stands now. After a crash it may not be."""
        expected = (entry.main.id, entry.status, entry.delivery.sha256)
        with suppress(ValueError, KeyError, TypeError):
            stored = json.loads(self.container.read(f"{entry.delivery.path}.profile.json") or b"")
            return (stored["load_id"], stored["status"], stored["source"]["sha256"]) == expected
        return False

    def store_profile(self, path: str, profile: dict[str, Any]) -> None:
        text = json.dumps(profile, indent=2, ensure_ascii=False).encode(errors="backslashreplace")
        self.container.write(f"{path}.profile.json", io.BytesIO(text + b"\n"))

    def store_rejects(self, path: str, rejects: Rejects) -> None:
        if rejects.count:
            self.container.write(f"{path}.rejects.jsonl", rejects.jsonl())
        else:
            self.container.delete(f"{path}.rejects.jsonl")

    def keep(self, delivery: Delivery, content: Content) -> None:
        """While it is held."""
        self._store(kept_path(delivery), content)

    def keep_copy(self, delivery: Delivery, content: Content) -> None:
        """Once it is accepted."""
        self._store(_copy_path(delivery), content)

    def kept(self, delivery: Delivery) -> Content | None:
        paths = [kept_path(delivery), _copy_path(delivery)] if delivery.sha256 else []
        file = next(filter(None, map(self.container.stat, paths)), None)
        return Content(partial(self.container.open, file), file.size) if file else None

    def release(self, delivery: Delivery) -> None:
        self.container.delete(kept_path(delivery))

    def release_copy(self, delivery: Delivery) -> None:
        self.container.delete(_copy_path(delivery))

    def _store(self, path: str, content: Content) -> None:
        if not self.container.stat(path):
            with closing(content.open()) as file:
                self.container.write(path, file)


def kept_path(delivery: Delivery) -> str:
    return f"{delivery.path}.{(delivery.sha256 or '')[:12]}.held"


def _copy_path(delivery: Delivery) -> str:
    return f"{kept_path(delivery).removesuffix('.held')}.kept"
