"""Taking a file out of its packing, down to one plain file or to an archive's members."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile
from typing import IO
from weakref import finalize

from dropload import limits
from dropload.errors import Held
from dropload.formats.rereading import HEAD_BYTES, Opener, Rereadable, copy_to_disk
from dropload.formats.tars import tar_members
from dropload.formats.unpacking import Allowance, Decompressed, PackedFile
from dropload.formats.zips import zip_members

__all__ = ["ZIP", "Opener", "Unpacked", "unpack"]

ZIP = b"PK\x03\x04"
_EMPTY_ZIP = b"PK\x05\x06"
_COMPRESSIONS = {"gzip": rb"\x1f\x8b", "bzip2": rb"BZh[1-9](1AY&SY|\x17rE8P\x90)", "xz": rb"\xfd7zXZ\x00"}
_TAR = re.compile(rb".{257}ustar(\x0000|  \x00)", re.DOTALL)


@dataclass(frozen=True)
class Unpacked:
    packings: tuple[str, ...]  # from the outside in
    open: Opener
    head: bytes  # its first bytes, which tell the format
    members: Iterable[PackedFile] | None = None  # if it is an archive; they can be gone through once
    is_copied: bool = False  # to temporary disk, for as long as `open` lives
    name: str | None = None  # of the one file in a zip


def unpack(open_file: Opener, allowance: Allowance, depth: int = 0, can_seek: bool = True) -> Unpacked:
    """`depth` counts the packings that the file has come out of already."""
    packings: tuple[str, ...] = ()
    is_copied, name = False, None
    source: Opener
    while depth + len(packings) <= limits.PACKINGS:
        with open_file() as file:
            head = file.read(HEAD_BYTES)
        if method := next((kind for kind, magic in _COMPRESSIONS.items() if re.match(magic, head)), None):
            packings, source = (*packings, method), Decompressed(method, open_file, allowance).open
        elif _TAR.match(head):
            return Unpacked((*packings, "tar"), open_file, head, tar_members(open_file, allowance), is_copied)
        elif head.startswith((ZIP, _EMPTY_ZIP)):
            if not can_seek:  # a zip's directory is at its end
                open_file, is_copied = _Copy(open_file).open, True
            members = zip_members(open_file, allowance)
            if members is None:
                return Unpacked(packings, open_file, head, None, is_copied, name)
            if len(members) != 1:
                return Unpacked((*packings, "zip"), open_file, head, members, is_copied)
            packings, source, name = (*packings, "zip"), members[0].open, members[0].name
        else:
            return Unpacked(packings, open_file, head, None, is_copied, name)
        # A member's bytes stay open, since its hash is finished from where its tables end.
        unpacked = Rereadable(source)
        open_file, can_seek = unpacked.open if depth else unpacked.open_and_release, False
    raise Held(f"The file is packed more than {limits.PACKINGS} times over.")


class _Copy:
    """For one reader at a time."""

    def __init__(self, open_file: Opener) -> None:
        self._file = SpooledTemporaryFile(limits.KEPT_BYTES)  # noqa: SIM115
        finalize(self, self._file.close)
        copy_to_disk(open_file, self._file)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        self._file.seek(0)
        yield self._file
