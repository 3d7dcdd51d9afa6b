"""Bytes in any encoding to blocks of whole lines in UTF-8."""

from __future__ import annotations

import codecs
import re
from collections.abc import Generator, Iterable, Iterator
from functools import cached_property
from itertools import chain

from dropload import limits
from dropload.errors import Held
from dropload.formats.archives import Opener
from dropload.formats.rows import UNREADABLE
from dropload.formats.window import Lines, Window

_MARK_UNREADABLE = "dropload.mark"
_STRETCH = 60_000  # bytes for chardet to judge
_FEWEST_BYTES = 1 << 18
_SAMPLE_STEP = 1 << 16  # bytes that are split into lines at a time
_BLOCKS_KEPT = 7  # the one in hand, those that the stages fetch ahead of it, and the one before it
_HEAD_START = 0.004  # Windows-1252 wins near-ties: on a word or two, chardet reads £5 as Ł5
_BOMS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_CONTROLS = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_ACCENT_IN_A_WORD = re.compile(rb"[A-Za-z]{2}[\x80-\xff][a-z\x80-\xff]")  # which chardet can take for Big5
_EAST_ASIAN = ("big5", "cp9", "euc", "gb", "shift")
_CTRL_Z = re.compile(rb"\x1a+(?![^\r\n])|(?<![^\r\n])\x1a+")


def _mark_unreadable(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return "".join(f"{UNREADABLE}\\x{byte:02x}" for byte in error.object[error.start : error.end]), error.end


codecs.register_error(_MARK_UNREADABLE, _mark_unreadable)


class Text:
    """One pass opens the file once, however many samples and tables it asks for."""

    def __init__(self, open_file: Opener, encoding: str | None, block_bytes: int) -> None:
        self._decoder = _Decoder(open_file, encoding, block_bytes)
        self._window = Window(self._decoder.blocks, _BLOCKS_KEPT * block_bytes)

    @property
    def encoding(self) -> str:
        """Final once all blocks are read: a file is taken for UTF-8 for as long as it is ASCII."""
        return self._decoder.encoding

    @cached_property
    def head(self) -> list[str]:
        return self.lines_from(1)

    def lines_from(self, first_line: int) -> list[str]:
        """A sample of lines, each with its line end."""
        lines: list[str] = []
        size = 0
        pieces = chain.from_iterable(_cut(block, _SAMPLE_STEP) for block in self.blocks(first_line))
        for line in chain.from_iterable(piece.splitlines(keepends=True) for piece in pieces):
            lines.append(line.decode())
            size += len(line)
            if len(lines) >= limits.SAMPLE_ROWS * 3 or size > limits.SAMPLE_BYTES * (1 if len(lines) > 40 else 16):
                break
        return lines

    def blocks(self, first_line: int = 1) -> Generator[bytes]:
        return (lines.data for lines in self._window.blocks(first_line))

    def blocks_to_number(self, first_line: int) -> Generator[Lines]:
        return self._window.blocks(first_line)

    def close(self) -> None:
        """End a pass. The next one opens the file again."""
        self._window.close()


class _Decoder:
    def __init__(self, open_file: Opener, encoding: str | None, block_bytes: int) -> None:
        self._open_file = open_file
        self._encoding = encoding
        self._block_bytes = block_bytes

    @property
    def encoding(self) -> str:
        return self._encoding or "utf-8"

    def blocks(self) -> Generator[bytes]:
        size = self._block_bytes
        with self._open_file() as file:
            start = file.read(max(size, 4096))
            if self._encoding is None and (start.startswith(_BOMS) or _looks_wide(start[:4096])):
                self._encoding = "utf-8" if start.startswith(codecs.BOM_UTF8) else _detect(start[:4096])
            chunks = chain(
                (start[at : at + size] for at in range(0, len(start), size)), iter(lambda: file.read(size), b"")
            )
            if "\n".encode(self.encoding.removesuffix("-sig")) == b"\n":
                blocks = self._decoded(_whole_lines(chunks))
            else:
                blocks = _whole_lines(_transcoded(chunks, self.encoding))
            pieces = chain.from_iterable(map(_not_too_many_lines, map(_without_padding, blocks)))
            yield from filter(None, pieces)

    def _decoded(self, blocks: Iterator[bytes]) -> Iterator[bytes]:
        for block in blocks:
            if block.isascii() and not self.encoding.startswith(("iso2022", "utf-7")):
                yield block
                continue
            waiting = [block]
            if self._encoding is None:
                first = re.search(rb"[\x80-\xff]", block).start()  # type: ignore[union-attr]
                stretch = block[max(block.rfind(b"\n", 0, first) + 1, first - 1000) :]
                while len(stretch) < _STRETCH and (more := next(blocks, None)):
                    waiting.append(more)
                    stretch += more
                self._encoding = _encoding_of(stretch[: stretch.find(b"\n", _STRETCH) + 1 or None])
            for data in waiting:
                text = data.decode(self._encoding, _MARK_UNREADABLE)
                yield data if self._encoding == "utf-8" and UNREADABLE not in text else text.encode(errors="replace")


def _detect(sample: bytes) -> str:
    import chardet  # most files never need it

    guesses = chardet.detect_all(
        sample, ignore_threshold=True, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True
    )
    scores = {codecs.lookup(guess["encoding"]).name: guess["confidence"] for guess in guesses if guess["encoding"]}
    if len(_ACCENT_IN_A_WORD.findall(sample)) > len(re.findall(rb"[\x80-\xff]+", sample)) / 3:
        scores = {name: score for name, score in scores.items() if not name.startswith(_EAST_ASIAN)} or scores
    if not scores:
        raise Held("This file is binary data, not text in any usual encoding. If it is text, set encoding.", "encoding")
    return max(scores, key=lambda name: scores[name] + _HEAD_START * (name == "cp1252"))


def _encoding_of(stretch: bytes) -> str:
    """A few broken lines must not make chardet give up on UTF-8, and control bytes make it give up altogether."""
    lines = [line for line in stretch.splitlines() if not line.isascii()]
    if sum(line.decode(errors="ignore").encode() == line for line in lines) >= len(lines) / 2:
        return "utf-8"
    return _detect(_CONTROLS.sub(b" ", stretch))


def _looks_wide(start: bytes) -> bool:
    """UTF-16 with no BOM has NULs at every other byte; padding has them in runs."""
    even, odd = start[0::2].count(0), start[1::2].count(0)
    return abs(even - odd) > max(2, len(start) / 8)


def _transcoded(chunks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    try:
        yield from (text.encode(errors="replace") for text in codecs.iterdecode(chunks, encoding, _MARK_UNREADABLE))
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
        elif len(rest := rest + chunk) > limits.LINE_BYTES and len(rest := rest.rstrip(b"\0")) > limits.LINE_BYTES:
            raise Held(f"A line is longer than the limit of {limits.LINE_BYTES // limits.MB} MB.")
    if rest:
        yield rest


def _without_padding(block: bytes) -> bytes:
    block = block.removeprefix(codecs.BOM_UTF8)
    if b"\0" in block:
        block = block.replace(b"\0", b"")
    return _CTRL_Z.sub(b"", block) if b"\x1a" in block else block


def _not_too_many_lines(block: bytes) -> Iterator[bytes]:
    """Memory goes by lines as well as by bytes, so a block of very short lines is cut smaller."""
    start = block[: len(block) // 16]
    is_dense = len(block) > _FEWEST_BYTES and max(start.count(b"\n"), start.count(b"\r")) > len(start) / 16
    return _cut(block, _FEWEST_BYTES) if is_dense else iter([block])


def _cut(block: bytes, size: int) -> Iterator[bytes]:
    return _whole_lines(block[at : at + size] for at in range(0, len(block), size))
