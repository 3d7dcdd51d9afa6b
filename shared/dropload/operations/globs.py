"""A `match` that takes a file and its later deliveries, and leaves other feeds' files alone."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import PurePath

from dropload.names import DATE_FOLDER, default_feed, feed_with_keys, key_folder, without_extension

_DIGITS = re.compile(r"\d+")
_NUMBER = re.compile(r"\d[\d_-]*\d|\d")
_IN_A_WORD = re.compile(r"\d[^\W\d_]")  # as in 3pl and b2b
_YEAR = re.compile(r"(19|20)\d\d")


def glob_for(path: str, feed: str) -> str:
    """`3pl/2027/stock_0102.csv` gives `3pl/20??/stock_*.csv`."""
    *folders, name = path.split("/")
    has_old_name = feed.startswith(feed_with_keys(path)) and feed_with_keys(path) != default_feed(path)
    naming = feed_with_keys if has_old_name else default_feed
    return "/".join([*(_of_folder(folders, at, naming) for at in range(len(folders))), _of_name(name, bool(folders))])


def glob_below_any_folder(file: PurePath) -> str | None:
    """For a file whose landing folder is not known. It starts at the nearest folder that is no date or `key=value`."""
    for count in range(2, len(file.parts)):
        tail = file.parts[-count:]
        if default_feed(f"{tail[0]}/.") != default_feed("."):
            path = "/".join(tail)
            return f"**/{glob_for(path, default_feed(path))}"
    return None


def _of_folder(folders: list[str], at: int, naming: Callable[[str], str]) -> str:
    """Only what plays no part in the feed's name may vary: `store_12` is another feed than `store_13`."""
    folder = folders[at]

    def is_same_feed(changed: str) -> bool:
        return naming("/".join([*folders[:at], changed, *folders[at + 1 :], "x"])) == naming("/".join([*folders, "x"]))

    def varying(digits: re.Match[str]) -> str:
        other_digit = "2" if digits[0].endswith("1") else "1"
        if not is_same_feed(folder[: digits.end() - 1] + other_digit + folder[digits.end() :]):
            return digits[0]
        century = digits[0][:2] if _YEAR.match(digits[0]) else ""  # `????` would take the folder `acme` too
        return century.ljust(len(digits[0]), "?")

    if (key_folder(folder) or DATE_FOLDER.fullmatch(folder)) and is_same_feed(f"{folder}x"):
        return f"{folder.partition('=')[0]}=*"
    return _DIGITS.sub(varying, folder)


def _of_name(name: str, is_in_a_folder: bool) -> str:
    stem = without_extension(name)

    def varying(number: re.Match[str]) -> str:
        return number[0] if _IN_A_WORD.match(stem, number.start()) else "*"

    if not is_in_a_folder and not any(map(str.isalpha, stem)):  # `*.csv` would take every other feed's files
        return re.sub(r"\d", "?", stem) + name[len(stem) :]
    return _NUMBER.sub(varying, stem) + name[len(stem) :]
