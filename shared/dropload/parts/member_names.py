"""A member's name: as a label on its tables, as something that `sheet` picks, and as a sign of paperwork."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace

from dropload import limits
from dropload.errors import Held, quoted
from dropload.formats.picking import folded
from dropload.names import MAX_NAME, default_feed, part_name, stem_of
from dropload.parts.paperwork import COMPANION_ENDINGS, is_paperwork_by_name
from dropload.parts.part import Member, Part, Piece
from dropload.parts.single import main_part
from dropload.rejects import Rejects

_LONGEST_LABEL = 180  # leaves room for a number and for a sheet's name
_SAYS_NOTHING = re.compile(r"(data|export|output|file|rows|part(_.*)?|chunk)?")
_PLAIN_TEXT = r"(\.(txt|text|rst|html?|1st))?"
_PAPERWORK = re.compile(
    rf"(licen[cs]e|copying|copyright|notice|changelog|disclaimer){_PLAIN_TEXT}"
    rf"|(.*[-_ .])?(checksums?|(md5|sha\d+)(sums?)?){_PLAIN_TEXT}"
    r"|.*\.(md|doc|ppt|msg|css|xsd)",
    re.IGNORECASE,
)
_MAY_BE_PAPERWORK = re.compile(
    rf"(.*[-_ .])?(notes?|info|about|instructions|terms|licen[cs]es?|manifest){_PLAIN_TEXT}"
    r"|(manifest|meta(data)?|schema|datapackage)\.json",
    re.IGNORECASE,
)
_TABLE_EXTENSIONS = ("csv", "tsv", "psv", "json", "jsonl", "ndjson", "parquet", "xls", "xlsx", "ods")


def is_paperwork(name: str) -> bool:
    """More counts as paperwork in an archive than beside a file, since what is left out gets a remark."""
    return is_paperwork_by_name(name) or bool(_PAPERWORK.fullmatch(_file_name(name)))


def may_be_paperwork(name: str) -> bool:
    """notes.txt is prose as a rule, but it can be a table of delivery notes."""
    return bool(_MAY_BE_PAPERWORK.fullmatch(_file_name(name)))


def may_be_control_file(name: str, siblings: Iterable[str]) -> bool:
    """x.ctl, or x.cnt and x.csv.cnt beside x.csv. It is one if it has a single line."""
    stem, _, extension = name.lower().rpartition(".")
    if not stem or extension in _TABLE_EXTENSIONS:
        return False
    lowered = [sibling.lower() for sibling in siblings]
    is_companion = any(stem in (sibling, sibling.rpartition(".")[0]) for sibling in lowered)
    return f".{extension}" in COMPANION_ENDINGS or is_companion


def label_of(name: str, taken: Container[str]) -> str:
    """Printable, short, and unlike the others, since it tells the members' rows apart."""
    label = "".join(c if c.isprintable() else "\ufffd" for c in name.removeprefix("./")) or "unnamed"
    if _cut(label, _LONGEST_LABEL) != label:  # the end of a path says most
        label = "…" + _cut(label[::-1], _LONGEST_LABEL)[::-1]
    candidate, number = label, 1
    while candidate in taken:
        number += 1
        candidate = f"{label} ({number})"
    return candidate


def sheets_wanted_of(name: str, wanted: Sequence[str | int]) -> list[str] | None:
    """What `sheet` picks of this member: an empty list for all of it, and None if it does not name the member."""
    spellings = _spellings(name)
    entries = [entry.strip() for entry in wanted if isinstance(entry, str)]
    if any(folded(entry) in spellings for entry in entries):
        return []
    splits = [(entry[:at], entry[at + 1 :]) for entry in entries for at, c in enumerate(entry) if c == "/"]
    return [sheet for member, sheet in splits if folded(member) in spellings] or None


def is_named(labels: Sequence[str], entry: str) -> bool:
    """Whether an entry of `sheet` stands for one of these sheets or members."""
    last_step = folded(entry.rpartition("/")[2])
    return any(last_step in _spellings(step) for label in labels for step in label.split("/"))


def labelled(parts: Sequence[Part], name: str, member: Member) -> list[Part]:
    """A member's parts, named after it."""
    stem, main = table_name_of(name), main_part(parts)
    result = []
    for part in parts:
        if part.member:  # of an archive in the archive, and named already
            own_name, own_member = part.outline.name, replace(part.member, name=_joined(member.name, part.member.name))
        elif part is main:
            own_name, own_member = stem, member
        else:
            table = part_name(part.outline.name, part.pieces[0].headers)
            own_name, own_member = f"{stem}_{table}".strip("_")[:MAX_NAME], member
        pieces = [_labelled(piece, own_name, member.name) for piece in part.pieces]
        result.append(replace(part, pieces=pieces, member=own_member))
    return result


def called_after(parts: Sequence[Part], name: str) -> list[Part]:
    """An archive of one file is that file. Still, a feed may know its table by the member's name."""
    main = main_part(parts)
    pieces = [replace(piece, name=piece.name or table_name_of(name)) for piece in main.pieces]
    named = [replace(main, pieces=pieces) if part is main and not main.member else part for part in parts]
    return [replace(part, packed_as=label_of(name, ())) for part in named]


def in_member(held: Held, label: str) -> Held:
    return Held(f"In the archive's file {quoted(label, limits.SHEET_NAME)}: {held}", held.setting, held.question)


def _labelled(piece: Piece, name: str, label: str) -> Piece:
    sheet = _joined(label, piece.sheet) if piece.sheet else label
    rejects = Rejects()
    for reject in piece.rejects:
        rejects.add(replace(reject, sheet=sheet))
    return replace(
        piece,
        name=name,
        recipe=replace(piece.recipe, outline=replace(piece.recipe.outline, name=name)),
        layout=replace(piece.layout, sheet=sheet),
        rejects=rejects,
        incomplete=piece.incomplete and in_member(piece.incomplete, label),
    )


def table_name_of(name: str) -> str:
    """In orders/part-00000.csv it is the folder that says what the table is."""
    stem = stem_of(name)
    return default_feed(name) if "/" in name and _SAYS_NOTHING.fullmatch(stem) else stem


def _spellings(name: str) -> set[str]:
    """The stem is among them, so that "orders" goes on picking orders_2027-01-02.csv tomorrow."""
    file_name = _file_name(name)
    names = (name.removeprefix("./"), file_name, file_name.rpartition(".")[0], stem_of(name))
    return {folded(spelling) for spelling in names if spelling}


def _file_name(name: str) -> str:
    return name.rpartition("/")[2][-limits.SHEET_NAME :]


def _joined(outer: str, inner: str) -> str:
    room = limits.SHEET_NAME - len(outer.encode("utf-16-le")) // 2 - len("/")
    return f"{outer}/{_cut(inner[::-1], room)[::-1]}"


def _cut(text: str, units: int) -> str:
    """SQL Server counts in UTF-16."""
    return text.encode("utf-16-le")[: 2 * units].decode("utf-16-le", "ignore")
