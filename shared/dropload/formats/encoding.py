"""Which encoding a text is in. chardet says, and a person is asked where it cannot tell."""

from __future__ import annotations

import codecs
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from dropload.errors import Held, quoted
from dropload.questions import Answer, toss_up

_WINDOWS_1252 = "cp1252"
_NEAR_TIE = 0.003  # of chardet's confidence, which is about 0.03 for a table of names
_FEW_WORDS = 4
_WIDE_LEAD = 5  # times the confidence
_MOST_ANSWERS = 6
# Several encodings may spell a stretch alike. These are the likeliest to be right about the rest of the file.
_COMMONEST = (_WINDOWS_1252, "cp850", "cp037")
_SUPERSETS = {"shift_jis": "cp932"}  # which chardet does not name by itself
_BOMS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_FEWEST_WIDE_CHARACTERS = 3
_LEAST_SHARE_OF_NULS = 1 / 8
_EBCDIC_NL, _EBCDIC_LF = b"\x15", b"\x25"
# Below its space, 0x40, EBCDIC has only controls. ASCII has its digits, its space and its line feed there.
_EBCDIC_LINES = re.compile(rb"[\x00\x05\x0c\x0d\x40-\xff]++[\x15\x25][\x00\x05\x0c\x0d\x15\x25\x3f-\xff]*+")
# chardet calls text binary if it is padded, delimited or coloured with these.
_CONTROLS_AS_SPACES = bytes.maketrans(b"\x00\x01\x1a\x1b\x1c\x1d\x1e\x1f", b" " * 8)
_LETTERS = re.compile(rb"[A-Za-z\x80-\xff]+")
_WORD = re.compile(r'[^\s,;"]+', re.ASCII)


@dataclass(frozen=True)
class Encoding:
    name: str
    doubt: Held | None = None  # with one, the name is only good enough to find the file's dialect


def encoding_at_start(start: bytes, known: Sequence[str]) -> Encoding | None:
    """The encoding, if the file's first bytes show that it is not ASCII with accents."""
    if start.startswith(codecs.BOM_UTF8):
        return Encoding("utf-8")
    if start.startswith(_BOMS) or _looks_wide(start):
        return _chosen(start, known)
    if _EBCDIC_LINES.fullmatch(start) and not start.isascii():
        return _chosen(start.replace(_EBCDIC_NL, _EBCDIC_LF), known, is_ebcdic=True)
    return None


def encoding_of(stretch: bytes, known: Sequence[str]) -> Encoding:
    """Of whole lines from where a file stops being ASCII. `known` are the encodings that the feed has had."""
    if _is_mostly_utf8(stretch):
        return Encoding("utf-8")
    return _chosen(stretch.translate(_CONTROLS_AS_SPACES), known)


def extends_ascii(encoding: str) -> bool:
    """Whether its lines can be found before it is decoded."""
    return "\n".encode(encoding.removesuffix("-sig")) == b"\n"


def is_ebcdic(encoding: str) -> bool:
    return "\n".encode(encoding) == _EBCDIC_LF


def is_shift_jis(encoding: str) -> bool:
    return codecs.lookup(encoding).name in ("shift_jis", "cp932")


def _is_mostly_utf8(stretch: bytes) -> bool:
    """A broken line is a reject. It must not turn the accents of all the others into Ã© and the like."""
    lines = [line for line in stretch.splitlines() if not line.isascii()]
    valid = [line for line in lines if line.decode(errors="ignore").encode() == line]
    return len(valid) >= len(lines) - len(valid)


def _looks_wide(start: bytes) -> bool:
    """UTF-16 with no BOM has NULs at every other byte; padding has them in runs."""
    surplus = abs(start[0::2].count(0) - start[1::2].count(0))
    return surplus >= _FEWEST_WIDE_CHARACTERS and surplus > len(start) * _LEAST_SHARE_OF_NULS


def _chosen(sample: bytes, known: Sequence[str], is_ebcdic: bool = False) -> Encoding:
    near = _near_ties(_confidences(sample, is_ebcdic), sample, known)
    spellings = {name: sample.decode(name, "replace") for name in near}
    for name in known:
        if sample.decode(name, "replace") in spellings.values():
            return Encoding(name)
    rivals = _one_name_for_each(spellings, sample)
    winner = next(iter(rivals))
    if len(rivals) == 1 or winner == _WINDOWS_1252:
        return Encoding(winner)
    return Encoding(winner, _which_of(rivals))


def _confidences(sample: bytes, is_ebcdic: bool) -> dict[str, float]:
    """chardet's answers, the best first."""
    import chardet  # most files never need it

    era = chardet.EncodingEra.MAINFRAME if is_ebcdic else chardet.EncodingEra.ALL
    confidences: dict[str, float] = {}
    for guess in chardet.detect_all(sample, ignore_threshold=True, encoding_era=era, prefer_superset=True):
        if guess["encoding"]:
            name = codecs.lookup(guess["encoding"]).name
            confidences.setdefault(_SUPERSETS.get(name, name), guess["confidence"])
    if not confidences:
        raise Held("This file is binary data, not text in any usual encoding. If it is text, set encoding.", "encoding")
    return confidences


def _near_ties(confidences: Mapping[str, float], sample: bytes, known: Sequence[str]) -> list[str]:
    """On a few words, such as `12 °C`, it takes a wide lead to rule out Windows-1252 or the feed's encoding."""
    best = max(confidences.values())
    near = [name for name, confidence in confidences.items() if confidence >= best - _NEAR_TIE]
    accented_words = {word for word in _LETTERS.findall(sample) if not word.isascii()}
    if len(accented_words) <= _FEW_WORDS:
        near += [name for name in (_WINDOWS_1252, *known) if confidences.get(name, 0) * _WIDE_LEAD > best]
    return near


def _one_name_for_each(spellings: Mapping[str, str], sample: bytes) -> dict[str, str]:
    """The spellings that differ, in the same order, each under the commonest encoding that gives it."""
    common = {sample.decode(name, "replace"): name for name in reversed(_COMMONEST)}
    names: dict[str, str] = {}
    for name, text in spellings.items():
        names.setdefault(text, common.get(text, name))
    return {name: text for text, name in names.items()}


def _which_of(rivals: Mapping[str, str]) -> Held:
    names = sorted(rivals, key=lambda name: name != _WINDOWS_1252)[:_MOST_ANSWERS]
    words = _telling_words([rivals[name] for name in names])
    shown = {name: ", ".join(map(quoted, own)) for name, own in zip(names, words, strict=True)}
    first, second, *_ = names
    return Held(
        f"The text may be in {first}, where it has {shown[first]}, or in {second}, where it has {shown[second]}. "
        "Set encoding.",
        "encoding",
        toss_up(
            "In which encoding is the text?",
            *(Answer(f"{name}: {shown[name]}", {"encoding": name}) for name in names),
        ),
    )


def _telling_words(texts: Sequence[str]) -> list[tuple[str, ...]]:
    """For each text, its spelling of as few words as tell them all apart. One word mostly does."""
    words = dict.fromkeys(zip(*map(_WORD.findall, texts), strict=False))
    told: list[tuple[str, ...]] = [() for _ in texts]
    for word in sorted(words, key=lambda spellings: -len(set(spellings))):
        with_word = [(*own, spelling) for own, spelling in zip(told, word, strict=True)]
        if len(set(with_word)) > len(set(told)):
            told = with_word
    return told
