"""A blob container or a local folder, behind one protocol."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import IO, Protocol

from dropload.errors import UsageError, quoted


@dataclass(frozen=True)
class File:
    """One version of a stored file."""

    path: str
    size: int
    version: str
    modified: datetime  # UTC, without a zone
    unfinished: str | None = None  # why this is not a whole file, if it is not


@dataclass(frozen=True)
class Page:
    files: list[File]
    next: str | None


class Container(Protocol):
    def address(self, path: str) -> str:
        """Where the path is, among all folders and accounts. It holds no secret."""

    def stat(self, path: str) -> File | None: ...

    def named(self, stem: str, endings: Sequence[str]) -> list[File]:
        """The files whose path is the stem and one of the endings, such as ".md5". It lists no whole folder."""

    def pages(self, folder: str, recursive: bool, size: int, start: str | None = None) -> Iterator[Page]:
        """The files in a folder, in the order of their paths. `start` is an earlier page's `next`."""

    def open(self, file: File) -> IO[bytes]:
        """A seekable stream of that very version. Reading raises `Transient` once it is overwritten."""

    def read(self, path: str) -> bytes | None: ...

    def write(self, path: str, content: IO[bytes]) -> None:
        """Readers see the old file or all of the new one."""

    def update(self, path: str, change: Callable[[bytes | None], bytes]) -> None:
        """Rewrite a small file, or create it. Raises `Transient` if someone else has changed it meanwhile."""

    def delete(self, path: str) -> None: ...


def leads_out(path: str) -> bool:
    return path.startswith(("/", "\\")) or "\0" in path or bool({"..", "."} & set(path.replace("\\", "/").split("/")))


def contained(path: str) -> str:
    if leads_out(path):
        raise UsageError(f"The path {quoted(path)} leads out of its container.")
    return path


def walk(container: Container, folder: str, recursive: bool) -> Iterator[File]:
    for page in container.pages(folder, recursive, size=5000):
        yield from page.files
