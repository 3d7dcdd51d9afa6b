"""One version of a file's bytes, which can be opened again and is hashed on the way."""

from __future__ import annotations

import hashlib
import io
from collections.abc import Callable
from contextlib import closing
from functools import cached_property
from typing import IO, cast

from dropload import limits


class Content:
    def __init__(self, open_file: Callable[[], IO[bytes]], size: int) -> None:
        self._open_file, self.size = open_file, size
        self._hashes = {"sha256": _Hash("sha256")}

    @property
    def is_small(self) -> bool:
        return self.size <= limits.KEPT_BYTES

    def open(self) -> IO[bytes]:
        file = io.BytesIO(self._bytes) if self.is_small else self._open_file()
        return cast(IO[bytes], _Watched(file, self._saw))

    @property
    def sha256(self) -> str:
        return self.digest("sha256")

    def hash_with(self, algorithm: str) -> None:
        """Asked for before the file is read, a further hash costs no further reading."""
        self._hashes.setdefault(algorithm, _Hash(algorithm))

    def digest(self, algorithm: str) -> str:
        self.hash_with(algorithm)
        running = self._hashes[algorithm]
        if running.done < self.size:
            with closing(self.open()) as file:
                file.seek(running.done)
                while file.read(limits.BLOCK_BYTES):
                    pass
        return running.state.hexdigest()

    @cached_property
    def _bytes(self) -> bytes:
        with self._open_file() as file:
            return file.read()

    def _saw(self, offset: int, data: bytes) -> None:
        for running in self._hashes.values():
            if offset <= running.done < offset + len(data):
                running.state.update(memoryview(data)[running.done - offset :])
                running.done = offset + len(data)


class _Hash:
    def __init__(self, algorithm: str) -> None:
        self.state = hashlib.new(algorithm, usedforsecurity=False)
        self.done = 0  # bytes


class _Watched(io.BufferedIOBase):
    def __init__(self, file: IO[bytes], saw: Callable[[int, bytes], None]) -> None:
        self._file, self._saw = file, saw

    def read(self, size: int | None = -1) -> bytes:
        offset = self._file.tell()
        data = self._file.read(-1 if size is None else size)
        self._saw(offset, data)
        return data

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._file.seek(offset, whence)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def close(self) -> None:
        self._file.close()
        super().close()
