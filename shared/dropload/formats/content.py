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
        self._hash = hashlib.sha256()
        self._hashed = 0

    @property
    def is_small(self) -> bool:
        return self.size <= limits.KEPT_BYTES

    def open(self) -> IO[bytes]:
        file = io.BytesIO(self._bytes) if self.is_small else self._open_file()
        return cast(IO[bytes], _Watched(file, self._saw))

    @cached_property
    def sha256(self) -> str:
        if self._hashed < self.size:
            with closing(self.open()) as file:
                file.seek(self._hashed)
                while file.read(limits.BLOCK_BYTES):
                    pass
        return self._hash.hexdigest()

    @cached_property
    def _bytes(self) -> bytes:
        with self._open_file() as file:
            return file.read()

    def _saw(self, offset: int, data: bytes) -> None:
        if offset <= self._hashed < offset + len(data):
            self._hash.update(memoryview(data)[self._hashed - offset :])
            self._hashed = offset + len(data)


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
