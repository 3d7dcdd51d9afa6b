"""A container whose changes wait until they are wanted."""

from __future__ import annotations

import io
import shutil
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import IO

from dropload.storage import Container, File, Page


class Pending:
    """Reading gives what is stored, without the changes. They wait in `scratch`, an empty folder."""

    def __init__(self, container: Container, scratch: Path) -> None:
        self._container = container
        self._drafts = (scratch / str(number) for number in count())
        self._changes: dict[str, Path | None] = {}  # None deletes

    def address(self, path: str) -> str:
        return self._container.address(path)

    def stat(self, path: str) -> File | None:
        return self._container.stat(path)

    def named(self, stem: str, endings: Sequence[str]) -> list[File]:
        return self._container.named(stem, endings)

    def pages(self, folder: str, recursive: bool, size: int, start: str | None = None) -> Iterator[Page]:
        return self._container.pages(folder, recursive, size, start)

    def open(self, file: File) -> IO[bytes]:
        return self._container.open(file)

    def read(self, path: str) -> bytes | None:
        return self._container.read(path)

    def write(self, path: str, content: IO[bytes]) -> None:
        self._changes[path] = draft = next(self._drafts)
        with draft.open("wb") as file:
            shutil.copyfileobj(content, file)

    def update(self, path: str, change: Callable[[bytes | None], bytes]) -> None:
        self.write(path, io.BytesIO(change(self.read(path))))

    def delete(self, path: str) -> None:
        self._changes[path] = None

    def carry_out(self) -> None:
        """Deleting comes last, since a copy may be moving to another name."""
        for path, draft in sorted(self._changes.items(), key=lambda change: change[1] is None):
            if draft is None:
                self._container.delete(path)
                continue
            with draft.open("rb") as file:
                self._container.write(path, file)
