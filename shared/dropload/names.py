"""SQL names from headers, and feed names from paths."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from pathlib import PurePosixPath

from dropload.spelling.dates import MONTHS

OWN_PREFIX = "dropload_"
MAX_NAME = 100  # of SQL Server's 128, which leaves room for a suffix or for dropload's prefix
DATE_FOLDER = re.compile(r"(?P<key>year|month|day|hour|minute|date|dt|week|quarter|y|m|d|h)=(?P<value>.*)", re.I)

_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z][a-z]|[A-Z]{2})|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
_DATE_WORD = re.compile(r"\d+|\d+t\d*z?|[qhw]\d\d?|\d{4}[qhwm]\d\d?|(fy|cy|wk|week)\d+")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d")
_EXTENSIONS = re.compile(r"(\.([a-z][a-z0-9]{1,3}|jsonl|ndjson|parquet|mhtml))?(\.(gz|zip|bz2|xz))?$", re.I)
_TEMPORARY = re.compile(
    r"(^|/)(~\$|\.|__MACOSX/|_temporary/)|\.(part|partial|filepart|crdownload|tmp|temp|swp|lock)$|~$", re.I
)
_SYSTEM = re.compile(
    r"(^|/)(thumbs\.db|desktop\.ini|_SUCCESS|_(started|committed)_\d+|feeds\.toml|[^/]*_\$folder\$)$", re.I
)


def snake_case(text: str) -> str:
    text = _CAMEL_HUMP.sub(" ", unicodedata.normalize("NFKC", text)).lower()
    letters = (c if unicodedata.category(c)[0] in "LMN" else " " for c in text)
    name = "_".join("".join(letters).split())
    return name.encode("utf-16-le")[: 2 * MAX_NAME].decode("utf-16-le", "ignore").rstrip("_")


def header_key(header: str) -> str:
    """What two spellings of one header share. Symbols count: `Margin %` is not `Margin`."""
    return re.sub(r"[\s_.\-]", "", unicodedata.normalize("NFKC", header).casefold())


def unused(name: str, taken: Iterable[str]) -> str:
    """`name`, numbered if it is taken. SQL compares names without case."""
    folded = {other.casefold() for other in taken}
    candidate, number = name, 1
    while candidate.casefold() in folded:
        number += 1
        candidate = f"{name}_{number}"
    return candidate


def without_extension(name: str) -> str:
    return _EXTENSIONS.sub("", name, count=1)


def key_folder(folder: str) -> tuple[str, str] | None:
    """The column and the value that a folder such as `store=88` gives. `year=2026` is part of a date."""
    key, equals, value = folder.partition("=")
    name = snake_case(key) if equals else ""
    return (name, value) if name and not DATE_FOLDER.fullmatch(folder) else None


def stem_of(path: str) -> str:
    """A file's name without its extension, dates and numbers."""
    name = without_extension(PurePosixPath(path).name)
    words = snake_case(re.sub(r"(?i)(?<=\d)t(?=\d)|(?<=\d{4})z\b", " ", name)).split("_")
    dated = any(c.isdigit() for c in name)
    bare = [
        word.strip("0123456789")
        for word in words
        if not _is_date_word(word, dated) and not re.fullmatch(r"v\d+|\d+", word)
    ]
    if len(bare) > 1 and MONTHS.get(bare[-1]):
        bare.pop()
    return "_".join(bare)


def is_temporary(path: str) -> bool:
    """Whether a file is hidden, or still being written."""
    return bool(_TEMPORARY.search(path))


def is_system_file(path: str) -> bool:
    """Whether a file is a marker or holds settings."""
    return bool(_SYSTEM.search(path))


def part_name(name: str, headers: Iterable[str | None]) -> str:
    """What a table of a file is called: as the file calls it, or else after its first header."""
    return name or next(filter(None, (snake_case(header or "") for header in headers)), "table")


def further_feed(feed: str, part: str) -> str:
    """The feed of one of a file's further tables. A long name loses some of each half."""
    room = MAX_NAME - len("_") - len("_99")
    own = part[: max(room - len(feed), room // 2)]
    return f"{feed[: room - len(own)]}_{own}"


def default_feed(path: str) -> str:
    """The folder path without its date parts and `key=value` folders or, at the root, the file's stem."""
    *folders, name = path.split("/")
    return feed_with_keys("/".join([*(folder for folder in folders if not key_folder(folder)), name]))


def folder_words(path: str) -> list[str]:
    """Those that would name its feed."""
    folder, _, _ = path.rpartition("/")
    name = default_feed(f"{folder}/.") if folder else ""
    return name.split("_") if name and name != default_feed(".") else []


def feed_with_keys(path: str) -> str:
    """The default feed as release 1.0.0 named it, when `store=88` was a folder like any other."""
    folders = [
        snake_case(part).split("_") for part in PurePosixPath(path).parent.parts if not DATE_FOLDER.fullmatch(part)
    ]
    dated = any(_YEAR.search(word) for words in folders for word in words)

    def named(words: list[str]) -> list[str]:
        """`store_12` keeps its number; `2027_01` and `01` do not."""
        has_date = any(map(_YEAR.search, words)) or all(_is_date_word(word, dated) for word in words)
        return [word for word in words if word and not (has_date and _is_date_word(word, dated))]

    return safe_table_name("_".join(word for words in folders for word in named(words)) or stem_of(path) or "files")


def safe_table_name(name: str) -> str:
    """No path can name one of dropload's or SQLite's own tables."""
    return snake_case(f"feed_{name}" if f"{name}_".startswith((OWN_PREFIX, "sqlite_")) else name)


def _is_date_word(word: str, dated: bool) -> bool:
    # A month's name is a date only beside a number: "may" and "mars" are also names.
    return bool(_DATE_WORD.fullmatch(word)) or (dated and word.strip("0123456789") in MONTHS)
