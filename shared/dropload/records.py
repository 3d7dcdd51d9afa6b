"""What is stored beside a file's path: its profile, its rejects, and the bytes of a held version."""

from __future__ import annotations

import io
import json
import re
from contextlib import closing, suppress
from functools import partial
from typing import Any

from dropload.formats.content import Content
from dropload.planning.deliveries import Entry
from dropload.rejects import Rejects
from dropload.storage import Container

KEPT_NAME = re.compile(r"(?P<path>.+)\.(?P<sha256>[0-9a-f]{12})\.held", re.DOTALL)


class Records:
    def __init__(self, container: Container) -> None:
        self.container = container

    def agrees_with(self, entry: Entry) -> bool:
        """Whether the stored profile is this entry's, as it stands now. After a crash it may not be."""
        with suppress(ValueError, KeyError, TypeError):
            stored = json.loads(self.container.read(f"{entry.path}.profile.json") or b"")
            return (stored["load_id"], stored["status"], stored["source"]["sha256"]) == (
                entry.id,
                entry.status,
                entry.sha256,
            )
        return False

    def store_profile(self, path: str, profile: dict[str, Any]) -> None:
        text = json.dumps(profile, indent=2, ensure_ascii=False).encode(errors="backslashreplace")
        self.container.write(f"{path}.profile.json", io.BytesIO(text + b"\n"))

    def store_rejects(self, path: str, rejects: Rejects) -> None:
        if rejects.count:
            self.container.write(f"{path}.rejects.jsonl", rejects.jsonl())
        else:
            self.container.delete(f"{path}.rejects.jsonl")

    def keep(self, entry: Entry, content: Content) -> None:
        if not self.container.stat(kept_path(entry)):
            with closing(content.open()) as file:
                self.container.write(kept_path(entry), file)

    def kept(self, entry: Entry) -> Content | None:
        file = self.container.stat(kept_path(entry)) if entry.sha256 else None
        return Content(partial(self.container.open, file), file.size) if file else None

    def release(self, entry: Entry) -> None:
        self.container.delete(kept_path(entry))


def kept_path(entry: Entry) -> str:
    return f"{entry.path}.{(entry.sha256 or '')[:12]}.held"
