"""The file inside a .gz, or inside a .zip of one file."""

from __future__ import annotations

import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import IO, cast

from dropload import limits
from dropload.errors import Held, quoted

Opener = Callable[[], AbstractContextManager[IO[bytes]]]

GZIP, ZIP = b"\x1f\x8b", b"PK\x03\x04"
_EMPTY_ZIP = b"PK\x05\x06"
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_DOCUMENTS = {"word/document.xml": "a Word document", "ppt/presentation.xml": "a PowerPoint file"}
_DAMAGE = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, lzma.LZMAError, NotImplementedError, ValueError, OSError)
_DEEPEST = 2


def unpack(open_file: Opener) -> tuple[str, Opener, bytes]:
    """How the content is packed (as a prefix for the format's name), how to open it, and its first bytes."""
    packing = ""
    for _ in range(_DEEPEST + 1):
        with open_file() as file:
            head = file.read(512)
        if head.startswith(GZIP):
            packing, open_file = f"{packing}gzip of ", partial(_open_gzip, open_file)
        elif head.startswith((ZIP, _EMPTY_ZIP)) and (member := _only_member(open_file)):
            packing, open_file = f"{packing}zip of ", partial(_open_member, open_file, member)
        else:
            return packing, open_file, head
    raise Held(f"The file is packed more than {_DEEPEST} times over.")


def _only_member(open_file: Opener) -> str | None:
    """The name of the one file in a zip, or None if the zip is a workbook."""
    with open_file() as file, _undamaged(), zipfile.ZipFile(file) as archive:
        members = archive.infolist()
    names = {member.filename.replace("\\", "/") for member in members}
    if names & _WORKBOOK_PARTS and len(names) > 1:
        return None
    for part in names & _DOCUMENTS.keys():
        raise Held(f"This file is {_DOCUMENTS[part]}, not a table.")
    files = [m for m in members if not m.filename.endswith(("/", ".DS_Store")) and "__MACOSX/" not in m.filename]
    if len(files) != 1:
        examples = "".join(f", {quoted(member.filename)}" for member in files[:3])
        raise Held(f"The zip archive holds {len(files)} files{examples}. Only a zip of one file is read: unpack it.")
    if files[0].flag_bits & 1:
        raise Held("The zip archive is encrypted with a password.")
    _check_size(files[0].file_size, files[0].compress_size)
    return files[0].filename


@contextmanager
def _open_member(open_file: Opener, name: str) -> Iterator[IO[bytes]]:
    with open_file() as file, _undamaged(), zipfile.ZipFile(file) as archive, archive.open(name) as member:
        yield member


@contextmanager
def _open_gzip(open_file: Opener) -> Iterator[IO[bytes]]:
    with open_file() as file, _undamaged(), _BoundedGzip(fileobj=file, mode="rb") as unpacked:
        yield cast(IO[bytes], unpacked)


class _BoundedGzip(gzip.GzipFile):
    """A gzip states no size that can be trusted, so it is measured as it unpacks."""

    def read(self, size: int | None = -1) -> bytes:
        data = super().read(size)
        _check_size(self.tell(), cast(IO[bytes], self.fileobj).tell())
        return data


def _check_size(unpacked: int, packed: int) -> None:
    if unpacked > limits.UNPACKED_BYTES or unpacked > max(64 * limits.MB, packed * limits.PACKING_RATIO):
        raise Held(
            f"The archive unpacks past the limit: {limits.UNPACKED_BYTES // limits.MB:,} MB, "
            f"or {limits.PACKING_RATIO} times its own size."
        )


@contextmanager
def _undamaged() -> Iterator[None]:
    try:
        yield
    except EOFError:
        raise Held("The archive is truncated: it stops before its end. Have it sent again.") from None
    except _DAMAGE as error:
        raise Held(f"The zip or gzip (or workbook) is damaged or truncated: {error}. Have it sent again.") from None
