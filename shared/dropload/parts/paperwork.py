"""Files that come with the data and are none: by their names and, where a name is not enough, by their content."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Literal

from dropload import limits
from dropload.parts.claims import Claim, claims_in
from dropload.parts.part import Part

Sort = Literal["a README", "a checksum", "a signature", "a control file", "a flag", "a manifest", "a note"]

_CHECKSUMS = (".md5", ".md5sum", ".sha1", ".sha256", ".sha256sum", ".sha512")
_CONTROLS = (".ctl", ".ctrl", ".control", ".cnt", ".count")
_FLAGS = (".done", ".ok", ".flag", ".ready", ".trg", ".trigger", ".complete")
COMPANION_ENDINGS = (*_CHECKSUMS, *_CONTROLS, *_FLAGS, ".manifest")
FOLDER_LISTS = ("MD5SUMS", "SHA256SUMS")


def _ending_in(endings: Sequence[str]) -> str:
    return f".*({'|'.join(map(re.escape, endings))})"


_BEFORE, _AFTER = r"(.*[-_ .])?", r"([-_ .].*|\d.*)?"
_PROSE = r"(\.(txt|text|rst|md|html?|1st))?"
_README = r"(read[-_ ]?me|liesmich|lisez[-_ ]?moi|leeme|leggimi)"

# The first that fits counts. Each says whether the name is enough.
_NAMES: list[tuple[Sort, bool, str]] = [
    ("a checksum", True, rf"{_ending_in(_CHECKSUMS)}|{_BEFORE}(md5|sha\d+)sums?(\.txt)?"),
    ("a signature", True, r".*\.(sig|sfv|crc)"),
    ("a README", True, rf"{_BEFORE}{_README}([-_ ][^.]*)?({_PROSE}|\.pdf|\.docx?|\.rtf)"),
    ("a control file", False, _ending_in(_CONTROLS)),
    ("a flag", False, rf"{_ending_in(_FLAGS)}|_?(done|ready|success|complete)(\.txt)?"),
    ("a checksum", False, rf"{_BEFORE}(checksums?|md5|sha\d+){_AFTER}"),
    ("a manifest", False, rf"{_BEFORE}(manifest[eo]?|control|ctl|ctrl){_AFTER}"),
    ("a note", False, rf"{_BEFORE}(notes?|info|about|instructions|terms|licen[cs]es?|notice|changelog){_PROSE}"),
]
_DESCRIPTION = re.compile(r"(.*\.)?manifest(\.json|\.txt)?", re.IGNORECASE)  # that may name no file
_FEWEST_COLUMNS_OF_WORDS = 3


def sort_by_name(path: str) -> Sort | None:
    """What the file may be."""
    return _named(path)[0]


def is_paperwork_by_name(path: str) -> bool:
    return _named(path)[1]


def is_paperwork_by_content(path: str, data: bytes, parts: Callable[[], Sequence[Part]]) -> bool:
    """For a file with a doubtful name. `parts` gives its tables."""
    if speaks_of_files(path, data):
        return True
    fewest_rows = 2 if has_a_companions_ending(path) else 1  # a flag may hold a header over a time
    return not _may_name_data(path) and not any(_is_a_table(part) and part.rows >= fewest_rows for part in parts())


def speaks_of_files(path: str, data: bytes) -> bool:
    """manifest_2026-01-14.csv is paperwork if it lists files, and data if it lists parcels."""
    claims = claims_of(path, data) if may_have_claims(path) else []
    names = [claim.name for claim in claims if claim.name and _file_name(claim.name) != _file_name(path)]
    lists_files = bool(names) and len(set(names)) == len(names)  # a column with each row's source repeats
    return lists_files or (len(claims) == 1 and has_a_companions_ending(path))


def claims_of(path: str, data: bytes) -> list[Claim]:
    sort = sort_by_name(path)
    return claims_in(data, has_bare_digest=sort == "a checksum", has_bare_count=sort == "a control file")


def may_have_claims(path: str) -> bool:
    return sort_by_name(path) not in (None, "a README", "a signature", "a note")


def _named(path: str) -> tuple[Sort | None, bool]:
    name = _file_name(path)
    fitting = ((sort, is_enough) for sort, is_enough, pattern in _NAMES if re.fullmatch(pattern, name, re.IGNORECASE))
    return next(fitting, (None, False))


def has_a_companions_ending(path: str) -> bool:
    return path.lower().endswith(COMPANION_ENDINGS)


def _may_name_data(path: str) -> bool:
    """Such a file goes to the pipeline unless it names other files, even if it is empty or damaged."""
    return sort_by_name(path) in ("a manifest", "a checksum") and not _DESCRIPTION.fullmatch(_file_name(path))


def _file_name(path: str) -> str:
    return path.rpartition("/")[2][-limits.SHEET_NAME :]


def _is_a_table(part: Part) -> bool:
    """Prose splits at its commas, but into few columns or uneven ones, and none of them has numbers or dates."""
    dialect, columns = part.recipe.dialect, len(part.pieces[0].headers)
    has_values = any(tally.cells and not tally.words for tally in part.tallies.values())
    if dialect is None:
        return has_values and part.rows > 1
    is_even = dialect.delimiter is not None and not any(piece.rejects.count for piece in part.pieces)
    is_unlike_prose = columns >= _FEWEST_COLUMNS_OF_WORDS or dialect.delimiter not in (",", " ", ":")
    return columns > 1 and (has_values or (is_even and is_unlike_prose))
