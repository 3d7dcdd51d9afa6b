"""Which companions a path has borne out. So each is checked once, and is not held against the path's next version."""

from __future__ import annotations

import io
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from dropload.delivery import Delivery
from dropload.parts.expectations import Expected
from dropload.storage import Container


class Receipt(NamedTuple):
    version: str  # of the companion
    sha256: str | None  # of the file


@dataclass(frozen=True)
class Receipts:
    profiles: Container

    def of(self, path: str) -> dict[str, Receipt]:
        """By the companion's path."""
        with suppress(ValueError, TypeError, AttributeError):
            stored = json.loads(self.profiles.read(_place(path)) or b"{}")
            return {source: Receipt(*receipt) for source, receipt in stored.items()}
        return {}

    def unused(self, path: str, expected: Sequence[Expected]) -> list[Expected]:
        used = {(source, receipt.version) for source, receipt in self.of(path).items()} if expected else set()
        return [one for one in expected if (one.source.path, one.source.version) not in used]

    def add(self, delivery: Delivery, expected: Sequence[Expected]) -> None:
        new = {one.source.path: Receipt(one.source.version, delivery.sha256) for one in expected}
        self.profiles.write(_place(delivery.path), io.BytesIO(json.dumps(self.of(delivery.path) | new).encode()))


def _place(path: str) -> str:
    return f"{path}.checked.json"
