"""Bytes in any encoding to blocks of whole lines in UTF-8."""

from __future__ import annotations

import codecs
import re
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from functools import cached_property, partial
from itertools import chain

from dropload import limits
from dropload.errors import Held
from dropload.formats.archives import Opener
from dropload.formats.encoding import Encoding, encoding_at_start, encoding_of, extends_ascii, is_ebcdic, is_shift_jis
from dropload.formats.nuls import LONG_RUN, without_line_padding
from dropload.formats.rows import UNREADABLE
from dropload.formats.window import Lines, Window

_MARK_UNREADABLE = "dropload.mark"
_START = 4096  # bytes that show UTF-16 or EBCDIC
_STRETCH = 60_000  # bytes for chardet to judge
_LONGEST_RUN_UP = 1000  # bytes that a stretch may have before its first accent
_FEWEST_BYTES = 1 << 18
_SHORT_LINE = 16  # bytes
_SAMPLE_STEP = 1 << 16  # bytes that are split into lines at a time
_SAMPLE_LINES = 3 * limits.SAMPLE_ROWS  # a row may have line breaks
_FEWEST_SAMPLE_LINES = 40  # for which a sample of long lines may grow
_LARGEST_SAMPLE = 16 * limits.SAMPLE_BYTES
_BLOCKS_KEPT = 7  # the one in hand, those that the stages fetch ahead of it, and the one before it
_NOT_ASCII = re.compile(rb"[\x80-\xff]")
_CTRL_Z = re.compile(rb"\x1a+(?![^\r\n])|(?<![^\r\n])\x1a+")
_EBCDIC_NEW_LINE = "\x85"
# Shift-JIS has one byte for both ¥ and the backslash. In front of an amount it is yen, and in a path it is not.
_YEN = re.compile(rb"\\(?<![^\s,;|\"(+-]\\)(?=-?[0-9][0-9,.]*+(?![\w\\\x80-\xff])|-?[0-9][0-9.]*+,)")


def _mark_unreadable(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return "".join(f"{UNREADABLE}\\x{byte:02x}" for byte in error.object[error.start : error.end]), error.end


codecs.register_error(_MARK_UNREADABLE, _mark_unreadable)


class Text:
    """One pass opens the file once, however many samples and tables it asks for."""

    def __init__(self, open_file: Opener, encoding: str | None, block_bytes: int, known: Sequence[str] = ()) -> None:
        """`encoding` is the one that is set, and `known` are those that the feed has had."""
        self._decoder = _Decoder(open_file, encoding, block_bytes, known)
        self._window = Window(partial(_clean_blocks, self._decoder), _BLOCKS_KEPT * block_bytes)

    @property
    def encoding(self) -> str:
        """Final once all blocks are read: for as long as a file is ASCII, it is the feed's or else UTF-8."""
        return self._decoder.encoding

    @cached_property
    def head(self) -> list[str]:
        return self.lines_from(1)

    def lines_from(self, first_line: int) -> list[str]:
        """A sample of lines, each with its line end."""
        lines: list[str] = []
        size = 0
        pieces = chain.from_iterable(_cut(block.data, _SAMPLE_STEP) for block in self._window.blocks(first_line))
        for line in chain.from_iterable(piece.splitlines(keepends=True) for piece in pieces):
            lines.append(line.decode())
            size += len(line)
            most_bytes = limits.SAMPLE_BYTES if len(lines) > _FEWEST_SAMPLE_LINES else _LARGEST_SAMPLE
            if len(lines) >= _SAMPLE_LINES or size > most_bytes:
                break
        return lines

    def blocks(self, first_line: int = 1) -> Generator[bytes]:
        """NULs inside their lines are left for the format to judge, which knows where a field ends."""
        return (lines.data for lines in self.blocks_to_number(first_line))

    def blocks_to_number(self, first_line: int) -> Generator[Lines]:
        for lines in self._window.blocks(first_line):
            self._hold_if_in_doubt()
            yield lines
        self._hold_if_in_doubt()  # the accents may be in a header that has no rows

    def close(self) -> None:
        """End a pass. The next one opens the file again."""
        self._window.close()

    def _hold_if_in_doubt(self) -> None:
        if doubt := self._decoder.doubt:
            raise doubt


def _clean_blocks(decoder: _Decoder) -> Generator[bytes]:
    with closing(without_line_padding(decoder.blocks)) as blocks:
        yield from filter(None, chain.from_iterable(map(_not_too_many_lines, map(_without_marks, blocks))))


class _Decoder:
    def __init__(self, open_file: Opener, encoding: str | None, block_bytes: int, known: Sequence[str]) -> None:
        self._open_file = open_file
        self._encoding = Encoding(encoding) if encoding else None
        self._block_bytes = block_bytes
        self._known = known
        # So that a day with no accent does not make the feed forget its encoding.
        self._while_ascii = next(filter(extends_ascii, known), "utf-8")

    @property
    def encoding(self) -> str:
        return self._encoding.name if self._encoding else self._while_ascii

    @property
    def doubt(self) -> Held | None:
        return self._encoding.doubt if self._encoding else None

    def blocks(self) -> Generator[bytes]:
        size = self._block_bytes
        with self._open_file() as file:
            start = file.read(max(size, _START))
            self._encoding = self._encoding or encoding_at_start(start[:_START], self._known)
            chunks = chain(
                (start[at : at + size] for at in range(0, len(start), size)), iter(lambda: file.read(size), b"")
            )
            if extends_ascii(self.encoding):
                yield from map(self._with_yen, self._decoded(_whole_lines(chunks)))
            else:
                yield from _whole_lines(_transcoded(chunks, self.encoding))

    def _decoded(self, blocks: Iterator[bytes]) -> Iterator[bytes]:
        run_up = b""
        for block in blocks:
            if block.isascii() and not self.encoding.startswith(("iso2022", "utf-7")):
                run_up = (run_up + block[-_LONGEST_RUN_UP:])[-_LONGEST_RUN_UP:]
                yield block
                continue
            waiting = [block]
            if self._encoding is None:
                stretch = _from_first_accent(run_up + block)
                while len(stretch) < _STRETCH and (more := next(blocks, None)):
                    waiting.append(more)
                    stretch += more
                self._encoding = encoding_of(stretch[: stretch.find(b"\n", _STRETCH) + 1 or None], self._known)
            for data in waiting:
                text = data.decode(self.encoding, _MARK_UNREADABLE)
                yield data if self.encoding == "utf-8" and UNREADABLE not in text else text.encode(errors="replace")

    def _with_yen(self, block: bytes) -> bytes:
        return _YEN.sub("¥".encode(), block) if is_shift_jis(self.encoding) else block


def _from_first_accent(block: bytes) -> bytes:
    accent = _NOT_ASCII.search(block)
    at = accent.start() if accent else 0
    earliest = at - _LONGEST_RUN_UP
    if earliest < 0:
        return block  # with the header, whose words tell the language
    return block[block.rfind(b"\n", earliest, at) + 1 or earliest :]


def _transcoded(chunks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    texts: Iterable[str] = codecs.iterdecode(chunks, encoding, _MARK_UNREADABLE)
    if is_ebcdic(encoding):
        texts = (text.replace(_EBCDIC_NEW_LINE, "\n") for text in texts)
    try:
        yield from (text.encode(errors="replace") for text in texts)
    except UnicodeError as error:
        raise Held(f"The file is not in {encoding}: {error}.", "encoding") from None


def _whole_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    rest = b""
    for chunk in chunks:
        end = chunk.rfind(b"\n") + 1
        end = max(end, chunk.rfind(b"\r", end, -1) + 1)  # a last CR may be half of a CRLF
        if end:
            yield b"".join((rest, memoryview(chunk)[:end]))
            rest = chunk[end:]
        else:
            rest += chunk
        if len(rest) > limits.LINE_BYTES and rest.endswith(LONG_RUN):
            rest = rest.rstrip(b"\0") + LONG_RUN  # padding may be of any length
        if not end and len(rest) > limits.LINE_BYTES:
            raise Held(f"A line is longer than the limit of {limits.LINE_BYTES // limits.MB} MB.")
    if rest:
        yield rest


def _without_marks(block: bytes) -> bytes:
    """Without a BOM and Ctrl-Z."""
    block = block.removeprefix(codecs.BOM_UTF8)
    return _CTRL_Z.sub(b"", block) if b"\x1a" in block else block


def _not_too_many_lines(block: bytes) -> Iterator[bytes]:
    """Memory goes by lines as well as by bytes, so a block of very short lines is cut smaller."""
    start = block[:_SAMPLE_STEP]
    is_dense = len(block) > _FEWEST_BYTES and max(start.count(b"\n"), start.count(b"\r")) > len(start) / _SHORT_LINE
    return _cut(block, _FEWEST_BYTES) if is_dense else iter([block])


def _cut(block: bytes, size: int) -> Iterator[bytes]:
    return _whole_lines(block[at : at + size] for at in range(0, len(block), size))
