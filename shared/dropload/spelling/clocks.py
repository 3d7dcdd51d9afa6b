"""Spellings of the time of day, alone or after a date."""

from __future__ import annotations

import re
from dataclasses import dataclass

from dropload.spelling.patterns import literal
from dropload.spelling.zones import PLAIN_ZONE, WORDY_ZONE

HALF = r"[AaPp](?:[Mm]|\. ?[Mm]\.?)"  # PM, p.m., p. m.
AFTER_DATE = r"[T:_;-]|[,;]? +| - | (?:at|um|à|às|alle|om|kl\.?|klo) "

_FRACTION = "[.,][0-9]{1,6}0*"  # a seventh decimal of a second would be cut, so such values stay text
_SIXTY = "[0-5][0-9]"
_ENDING = (
    rf"(?P<fraction>{_FRACTION})?(?:(?P<before_half> ?)(?P<half>{HALF})|(?P<word> Uhr))?"
    rf"(?:(?P<zone>{PLAIN_ZONE})|(?P<wordy_zone>{WORDY_ZONE}))?"
)
_SHAPES = (
    rf"(?:(?P<date>.*?[0-9.日일])(?P<gap>{AFTER_DATE}))??"
    rf"(?P<hour>[0-9]{{1,2}})(?P<colon>:){_SIXTY}(?P<seconds>:{_SIXTY})?",
    # Without colons, it takes a date and the seconds to tell a time from a number.
    rf"(?P<date>.*?[0-9.])(?P<gap>{AFTER_DATE})(?P<hour>[0-9]{{1,2}})(?P<colon>\.){_SIXTY}(?P<seconds>\.{_SIXTY})",
    rf"(?P<date>[0-9]{{8}}|[0-9]{{4}}-[0-9-]{{5}})(?P<gap>[T;]|,? )"
    rf"(?P<hour>[0-9]{{2}})(?P<colon>){_SIXTY}(?P<seconds>{_SIXTY})",
)
_CLOCKS = [re.compile(shape + _ENDING) for shape in _SHAPES]


@dataclass(frozen=True)
class Clock:
    """With the gap in front of it, where it follows a date."""

    pattern: str
    format: str  # for strptime, once the zone is cut, the fraction has a point and `p. m.` is PM
    has_fraction: bool = False
    has_dotted_half: bool = False
    has_zone: bool = False
    has_wordy_zone: bool = False


def split_clock(cell: str) -> tuple[str, Clock] | None:
    """What stands before the time, which may be a date, and how the time is spelt."""
    found = next(filter(None, (shape.fullmatch(cell) for shape in _CLOCKS)), None)
    if not found:
        return None
    has_zone = bool(found["zone"] or found["wordy_zone"])
    is_real_hour = int(found["hour"]) in (range(1, 13) if found["half"] else range(24))
    if not is_real_hour or (has_zone and not found["date"]) or (found["fraction"] and not found["seconds"]):
        return None
    pieces = _pieces(found)
    return found["date"] or "", Clock(
        pattern="".join(pattern for pattern, _ in pieces),
        format="".join(layout for _, layout in pieces),
        has_fraction=bool(found["fraction"]),
        has_dotted_half="." in (found["half"] or ""),
        has_zone=has_zone,
        has_wordy_zone=bool(found["wordy_zone"]),
    )


def _pieces(found: re.Match[str]) -> list[tuple[str, str]]:
    """Each as a pattern, and as strptime has it."""

    def as_written(group: str) -> tuple[str, str]:
        return literal(found[group] or ""), found[group] or ""

    zero = "0?" if found["colon"] else "0"
    hour = (f"(?:{zero}[1-9]|1[0-2])", "%I") if found["half"] else (f"(?:{zero}[0-9]|1[0-9]|2[0-3])", "%H")
    pieces = [as_written("gap"), hour, as_written("colon"), (_SIXTY, "%M")]
    if found["seconds"]:
        pieces += [as_written("colon"), (_SIXTY, "%S")]
    if found["fraction"]:
        pieces.append((_FRACTION, "%.f"))
    if found["half"]:
        pieces += [as_written("before_half"), ("[AaPp]" + f"(?i:{literal(found['half'][1:])})", "%p")]
    pieces.append(as_written("word"))
    if found["zone"]:
        pieces.append((PLAIN_ZONE, ""))
    if found["wordy_zone"]:
        pieces.append((WORDY_ZONE, ""))
    return pieces
