"""A local folder as a container."""

from __future__ import annotations

import io
import os
import shutil
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from stat import S_ISREG
from typing import IO, Any

from dropload.errors import Transient
from dropload.storage import File, Page, contained, leads_out


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()

    def address(self, path: str) -> str:
        return os.path.join(self.root, contained(path))

    def stat(self, path: str) -> File | None:
        try:
            status = os.stat(self.address(path))
        except (FileNotFoundError, NotADirectoryError):
            return None
        if not S_ISREG(status.st_mode):
            return None
        modified = datetime.fromtimestamp(status.st_mtime, UTC).replace(tzinfo=None)
        return File(path, status.st_size, _version(status), modified)

    def named(self, stem: str, endings: Sequence[str]) -> list[File]:
        start = self.address(stem)
        there = [ending for ending in endings if os.path.exists(start + ending)]
        files = list(filter(None, (self.stat(stem + ending) for ending in there)))
        # A file system that ignores case finds one file under two spellings.
        return list({(file.path.lower(), file.version): file for file in reversed(files)}.values())

    def pages(self, folder: str, recursive: bool, size: int, start: str | None = None) -> Iterator[Page]:
        files = islice(self._files(folder, recursive), done := int(start or 0), None)
        while page := list(islice(files, size)):
            done += len(page)
            yield Page(page, str(done) if len(page) == size else None)

    def open(self, file: File) -> IO[bytes]:
        return io.BufferedReader(_OneVersion(self.address(file.path), file))

    def read(self, path: str) -> bytes | None:
        try:
            with open(self.address(path), "rb") as file:
                return file.read()
        except (FileNotFoundError, NotADirectoryError):
            return None

    def write(self, path: str, content: IO[bytes]) -> None:
        with replacing(Path(self.address(path))) as file:
            shutil.copyfileobj(content, file)

    def update(self, path: str, change: Callable[[bytes | None], bytes]) -> None:
        target, before = Path(self.address(path)).resolve(), self.read(path)  # a link stays a link
        with replacing(target) as file:
            file.write(change(before))
            if self.read(path) != before:
                raise Transient("The file changed while it was being read.")
            if before is not None:
                shutil.copymode(target, file.name)

    def delete(self, path: str) -> None:
        Path(self.address(path)).unlink(missing_ok=True)

    def _files(self, folder: str, recursive: bool) -> Iterator[File]:
        top = Path(self.address(folder))
        waiting = sorted(top.iterdir(), reverse=True) if top.is_dir() else []
        while waiting:
            entry = waiting.pop()
            if entry.is_symlink() and (entry.is_dir() or not entry.resolve().is_relative_to(self.root)):
                continue  # it could loop, or lead out of the folder
            if not entry.is_dir():
                path = entry.relative_to(self.root).as_posix()
                if not leads_out(path) and (file := self.stat(path)):
                    yield file
            elif recursive:
                waiting += sorted(entry.iterdir(), reverse=True)


@contextmanager
def replacing(target: Path) -> Iterator[IO[bytes]]:
    """A file to write, which takes the target's place only if the writing ends well."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("wb") as file:
            yield file
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


class _OneVersion(io.FileIO):
    def __init__(self, address: str, file: File) -> None:
        super().__init__(address)
        self._file = file

    def readinto(self, buffer: Any) -> int:
        count = super().readinto(buffer)
        self._check_version()
        return count

    def readall(self) -> bytes:
        data = super().readall()
        self._check_version()
        return data

    def _check_version(self) -> None:
        if _version(os.fstat(self.fileno())) != self._file.version:
            raise Transient("The file changed while it was being read.")


def _version(status: os.stat_result) -> str:
    return f"{status.st_mtime_ns:x}-{status.st_ctime_ns:x}-{status.st_size:x}"
