"""What a path says: its date, its time of day, its version, and the words that are left."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import unquote

from dropload.labels.words import is_version_word, plain
from dropload.names import DATE_FOLDER, key_folder, without_extension
from dropload.spelling.periods import MONTH_WORDS, Mention, Period, blanked, mentions_in

_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"
_TOKEN = re.compile(r"[^\W_]+")
_UUID = re.compile(r"(?i)[0-9a-f]{8}(?:[-_][0-9a-f]{4}){3}[-_][0-9a-f]{12}")
_HEX = re.compile(r"(?i)(?=.*[a-f])[0-9a-f]{8,}")
_CODE = re.compile(r"[A-Za-z]{1,3}[0-9]+|[0-9]+[A-Z]")  # C1234567, or an IBAN, only happens to be hexadecimal
_JUMBLE = re.compile(r"(?=.{16})[0-9]*(?:[A-Za-z]+[0-9]+){4,}[A-Za-z]*")
_CLOCK = re.compile(
    r"(?i)(?P<lead>[T_ .-]?|[_ ]at[_ ])(?P<h>[01][0-9]|2[0-3])(?P<gap>[-_.:h]?)(?P<m>[0-5][0-9])"
    r"(?:(?:(?P=gap)|m)(?P<s>[0-5][0-9])(?:[.,]?[0-9]{3})?)?(?:Z|UTC|\+[0-9]{2}:?[0-9]{2})?(?![^\W_])"
)
_HALF_OF_THE_DAY = re.compile(r"(?i)[_ .-]?(?:(?P<first>am|morning)|pm|afternoon|evening)(?![^\W_])")
_VERSION = re.compile(
    r"(?i)(?<![^\W\d_])(?:v|ver|vers|versi[oó]ne?|rev|revision)[-_. ]?([0-9]{1,3})(?:\.[0-9]+)*(?![^\W_])"
)
_COPY = re.compile(r"(?i)\(([0-9]{1,2})\)|^(?:copy of|kopie v[ao]n|copie de|c[oó]pia d[ei]) ")


@dataclass(frozen=True)
class Name:
    period: Period | None
    clock: str
    version: int
    words: tuple[str, ...]
    date: Mention | None  # its own, also where day and month cannot be told apart


def read_name(path: str, order: str | None) -> Name:
    *folders, file = unicodedata.normalize("NFC", path).split("/")
    text = _without_random_ids(without_extension(file))
    period, dates = _dates(text, order)
    own, clock = max(dates, key=lambda mention: mention.precedence, default=None), ""
    for mention in dates:
        text = blanked(text, mention.start, mention.end)
    for mention in dates:
        if mention.grain == "day" and (time := _CLOCK.match(text, mention.end)):
            clock = f"{time['h']}{time['m']}{time['s'] or '00'}"
            may_be_a_code = time["lead"] in ("_", "-", " ", ".") and not (time["gap"] or time["s"])  # store 1030
            text = text if may_be_a_code else blanked(text, *time.span())
        elif mention.grain == "day" and (half := _HALF_OF_THE_DAY.match(text, mention.end)):
            clock, text = ("000001" if half["first"] else "120000"), blanked(text, *half.span())
    version, words = _version_and_words(text)
    if period or not dates:  # a folder's date does not stand in for one that cannot be read
        period = closer(period, _period_of_folders(folders, order))
    months = [word for word in words if word.lower() in MONTH_WORDS]
    if period and period.grain == "year" and len(months) == 1:  # 2026/sales_March.csv
        period = Period(period.first_day.replace(month=MONTH_WORDS[months[0].lower()]), "month")
        words.remove(months[0])
    return Name(period, clock or _clock_of_folders(folders), version, tuple(words), own)


def closer(own: Period | None, outer: Period | None) -> Period | None:
    """A file's own period counts, unless what is around it narrows that down."""
    return outer if own is None or (outer and outer.is_within(own)) else own


def keys_in_folders(path: str) -> dict[str, str]:
    """A null is the empty text."""
    pairs = filter(None, map(key_folder, path.split("/")[:-1]))
    return {key: "" if value == _HIVE_NULL else unquote(value) for key, value in pairs}


def _dates(text: str, order: str | None) -> tuple[Period | None, list[Mention]]:
    """The latest of the finest dates, and all that are dates. Beside a finer one, 2019 is as likely a store."""
    mentions = mentions_in(text)
    dates = [mention for mention in mentions if mention.grain != "year"] or mentions[-1:]
    if not dates:
        return None, []
    own = max(dates, key=lambda mention: mention.precedence)

    def is_a_code(mention: Mention) -> bool:
        """Such as account 20110105, in a file of 2026."""
        return text[mention.start : mention.end].isdigit() and abs(mention.year - own.year) > 1

    has_dots = "." in text[own.start : own.end]
    return own.period(order or ("dmy" if has_dots else None)), [mention for mention in dates if not is_a_code(mention)]


def _period_of_folders(folders: Sequence[str], order: str | None) -> Period | None:
    values = []
    for folder in folders:
        if found := DATE_FOLDER.fullmatch(folder):
            prefix = {"week": "W", "quarter": "Q"}.get(found["key"].lower(), "")
            value = unquote(found["value"])
            values.append(prefix + value.zfill(1 if prefix else 2) if value.isdigit() else value)
        elif not (pair := key_folder(folder)):
            values.append(folder.zfill(2) if folder.isdigit() else _without_random_ids(folder))
        elif any(mention.grain == "day" for mention in mentions_in(pair[1])):  # load_date=2026-01-14
            values.append(pair[1])
    return _dates("/".join(values), order)[0]


def _clock_of_folders(folders: Sequence[str]) -> str:
    parts = {found["key"].lower(): found["value"] for found in map(DATE_FOLDER.fullmatch, folders) if found}
    hour, minute = parts.get("hour") or parts.get("h") or "", parts.get("minute", "0")
    clock = f"{hour:0>2}{minute:0>2}00"
    return clock if hour and _CLOCK.fullmatch(clock) else ""


def _without_random_ids(text: str) -> str:
    return _TOKEN.sub(lambda token: "\0" if _is_random(token[0]) else token[0], _UUID.sub("\0", text))


def _is_random(token: str) -> bool:
    looks_random = (_HEX.fullmatch(token) and not _CODE.fullmatch(token)) or _JUMBLE.fullmatch(token)
    return bool(looks_random) and not any(mention.grain == "day" for mention in mentions_in(token))  # 14Dec2026


def _version_and_words(text: str) -> tuple[int, list[str]]:
    """A copy of v2 is still v2."""
    numbers = [int(number) for number in _VERSION.findall(text)]
    copies = [int(number or 1) for number in _COPY.findall(text)]
    tokens = _TOKEN.findall(_VERSION.sub(" ", _COPY.sub(" ", text)))
    words = [token for token in tokens if not is_version_word(plain(token))]
    return max(numbers or [*copies, int(words != tokens)]), words
