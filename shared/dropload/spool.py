"""Frames that are needed again: in memory while they are few, then packed on temporary disk."""

from __future__ import annotations

import io
from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import IO
from weakref import finalize

import polars as pl

_BYTES_PER_CELL = 16  # beside its text


def memory_of(frame: pl.DataFrame) -> float:
    return frame.estimated_size() + _BYTES_PER_CELL * frame.height * frame.width


class Spool:
    def __init__(self, memory: float) -> None:
        self.memory = 0.0  # that its frames take
        self.heights: list[int] = []  # of its frames
        self._memory_left = memory
        self._in_memory: list[pl.DataFrame] = []
        self._file: IO[bytes] | None = None
        self._on_disk: list[tuple[int, int]] = []  # each frame's offset and size

    def add(self, frame: pl.DataFrame) -> None:
        self.heights.append(frame.height)
        self._memory_left -= memory_of(frame)
        if self._memory_left >= 0:
            self._in_memory.append(frame)
            self.memory += memory_of(frame)
            return
        if self._file is None:
            self._file = TemporaryFile()  # noqa: SIM115
            finalize(self, self._file.close)
        packed = io.BytesIO()
        frame.write_ipc(packed, compression="zstd")
        offset = self._file.seek(0, io.SEEK_END)
        self._on_disk.append((offset, self._file.write(packed.getbuffer())))

    @property
    def count(self) -> int:
        return len(self.heights)

    def frame(self, number: int) -> pl.DataFrame:
        if number < len(self._in_memory):
            return self._in_memory[number]
        assert self._file is not None
        offset, size = self._on_disk[number - len(self._in_memory)]
        self._file.seek(offset)
        return pl.read_ipc(self._file.read(size))

    def __iter__(self) -> Iterator[pl.DataFrame]:
        return map(self.frame, range(self.count))
