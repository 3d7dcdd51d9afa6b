"""Files that come with the data and are none: by their names and, where a name is not enough, by their content."""

from __future__ import annotations

import posixpath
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
_CONTROL_WORD = "control|ctl|ctrl"
_METADATA = r"meta(data)?(\.(json|txt|xml|ya?ml))?"
_README = r"(read[-_ ]?me|liesmich|lisez[-_ ]?moi|leeme|leggimi)"

# The first that fits counts. Each says whether the name is enough.
_NAMES: list[tuple[Sort, bool, str]] = [
    ("a checksum", True, rf"{_ending_in(_CHECKSUMS)}|{_BEFORE}(md5|sha\d+)sums?(\.txt)?"),
    ("a signature", True, r".*\.(sig|sfv|crc)"),
    ("a README", True, rf"{_BEFORE}{_README}([-_ ][^.]*)?({_PROSE}|\.pdf|\.docx?|\.rtf)"),
    ("a control file", False, _ending_in(_CONTROLS)),
    ("a flag", False, rf"{_ending_in(_FLAGS)}|_?(done|ready|success|complete)(\.txt)?"),
    ("a checksum", False, rf"{_BEFORE}(checksums?|md5|sha\d+){_AFTER}"),
    ("a manifest", False, rf"{_BEFORE}(manifest[eo]?|{_CONTROL_WORD}){_AFTER}|{_BEFORE}{_METADATA}"),
    ("a note", False, rf"{_BEFORE}(notes?|info|about|instructions|terms|licen[cs]es?|notice|changelog){_PROSE}"),
]
_DESCRIPTION = re.compile(rf"(.*\.)?manifest(\.json|\.txt)?|.*\.{_METADATA}", re.IGNORECASE)  # may name no file
_HAS_CONTROL_WORD = re.compile(rf"{_BEFORE}({_CONTROL_WORD}){_AFTER}", re.IGNORECASE)
_LAST_WORD = re.compile(rf"(?<=[^/])[-_ .](manifest|meta|metadata|{_CONTROL_WORD})$", re.IGNORECASE)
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
    tables = [claim.table for claim in claims if claim.table]
    is_of_one_file = len(claims) == 1 and not _has_rows_beside(data)
    lists_tables = len(set(tables)) == len(claims) > 0
    has_control_figures = all(claim.is_unmistakable and claim.has_figures for claim in claims)
    if has_control_figures and (is_of_one_file or lists_tables):
        return True
    return lists_files or (len(claims) == 1 and has_a_companions_ending(path))


def subject_of(path: str) -> str:
    """`x` for x.ctl, x_control.txt and x.meta.json, and `x.csv` for x.csv.md5."""
    stem = posixpath.splitext(path)[0]
    return stem if has_a_companions_ending(path) else _LAST_WORD.sub("", stem)


def claims_of(path: str, data: bytes) -> list[Claim]:
    sort = sort_by_name(path)
    is_a_control_file = sort == "a control file" or bool(_HAS_CONTROL_WORD.fullmatch(_file_name(path)))
    return claims_in(data, has_bare_digest=sort == "a checksum", has_bare_count=is_a_control_file)


def may_have_claims(path: str) -> bool:
    return sort_by_name(path) not in (None, "a README", "a signature", "a note")


def has_to_have_figures(path: str) -> bool:
    """Unlike a flag. So it is worth saying when none can be read."""
    return may_have_claims(path) and sort_by_name(path) != "a flag"


def _named(path: str) -> tuple[Sort | None, bool]:
    name = _file_name(path)
    fitting = ((sort, is_enough) for sort, is_enough, pattern in _NAMES if re.fullmatch(pattern, name, re.IGNORECASE))
    return next(fitting, (None, False))


def has_a_companions_ending(path: str) -> bool:
    return path.lower().endswith(COMPANION_ENDINGS)


def _has_rows_beside(data: bytes) -> bool:
    """JSON such as `{"row_count": 2, "data": [{...}]}` counts its own rows."""
    return bool(re.search(rb'"(?!columns|fields|schema)[^"]{0,99}"\s*:\s*\[\s*\{', data))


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
