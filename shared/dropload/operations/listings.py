"""Which manifests and control files have spoken of a path. A file finds them here, without listing its folder."""

from __future__ import annotations

import hashlib
import io
import json
from contextlib import suppress
from dataclasses import dataclass

from dropload.names import stem_of, without_extension
from dropload.storage import Container, File

_FOLDER = ".listed"


@dataclass(frozen=True)
class Listings:
    """Only a pointer is stored. The companion is read again when the file comes, so a stale one does no harm."""

    profiles: Container

    def companions_of(self, path: str) -> list[str]:
        return [companion for _, companion in self._stored(without_extension(path)).values()]

    def add(self, stem: str, companion: File) -> None:
        """`stem` is the file's path without its extension. Of control_1.csv and control_2.csv, the newer counts."""
        stored, kind = self._stored(stem), stem_of(companion.path)
        new = (companion.modified.isoformat(), companion.path)
        if kind not in stored or stored[kind] < new:
            self.profiles.write(_place(stem), io.BytesIO(json.dumps(stored | {kind: new}).encode()))

    def _stored(self, stem: str) -> dict[str, tuple[str, str]]:
        with suppress(ValueError, TypeError, AttributeError):
            stored = json.loads(self.profiles.read(_place(stem)) or b"{}")
            return {kind: (landed, companion) for kind, (landed, companion) in stored.items()}
        return {}


def _place(stem: str) -> str:
    """A name from a vendor's list may be one that no container can store."""
    return f"{_FOLDER}/{hashlib.sha256(stem.encode(errors='backslashreplace')).hexdigest()}.json"
