"""The first pass and the second, as a load makes them, on bytes whose reading is counted."""

import io
import tarfile

import polars as pl

from dropload import limits
from dropload.feeds import Settings
from dropload.formats.content import Content
from dropload.parts.scan import scan
from dropload.recipe import Guide


class Counted:
    """A file behind a buffer as large as a blob's."""

    def __init__(self, data):
        self.data, self.bytes_read = data, 0
        self.content = Content(lambda: io.BufferedReader(_Raw(self), limits.MB), len(data))


class _Raw(io.RawIOBase):
    def __init__(self, counted):
        self._counted, self._file = counted, io.BytesIO(counted.data)

    def readable(self):
        return True

    def seekable(self):
        return True

    def seek(self, offset, whence=0):
        return self._file.seek(offset, whence)

    def readinto(self, buffer):
        count = self._file.readinto(buffer)
        self._counted.bytes_read += count
        return count


def scanned(data, recipes=(), **keys):
    data = data.encode() if isinstance(data, str) else data
    return scan(Counted(data).content, Guide(Settings.of(keys), recipes))


def cells(part):
    return [row for frame in part.frames() for row in frame.select(part.pieces[0].sources).rows()]


def tarred(files, compression=""):
    """`files` are names with their bytes, or entries that have none."""
    archive = io.BytesIO()
    level = {"compresslevel": 1} if compression == "gz" else {}
    with tarfile.open(fileobj=archive, mode=f"w:{compression}", format=tarfile.GNU_FORMAT, **level) as out:
        for file in files.items() if isinstance(files, dict) else files:
            if isinstance(file, tarfile.TarInfo):
                out.addfile(file)
            else:
                entry = tarfile.TarInfo(file[0])
                entry.size = len(file[1])
                out.addfile(entry, io.BytesIO(file[1]))
    return archive.getvalue()


def parquet(columns, **options):
    pl.DataFrame(columns).write_parquet(file := io.BytesIO(), **options)
    return file.getvalue()
