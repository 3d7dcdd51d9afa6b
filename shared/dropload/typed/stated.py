"""What a part's path and titles say: its label, and the columns that come from them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date

from dropload.errors import Held, quoted
from dropload.feeds import ColumnSettings, Settings
from dropload.labels import Label
from dropload.labels.paths import keys_in_folders
from dropload.labels.titles import keys_in_titles
from dropload.layout.keywords import has_page_number, is_note
from dropload.parts.naming import is_generic_name, stable_name
from dropload.parts.part import Part, Piece
from dropload.spelling.periods import mentions_in
from dropload.typed.fields import BySheet, title_key

Titles = Mapping[Piece, Sequence[str]]  # of each of a part's pieces

_TITLE = "title"


def titles_of(piece: Piece, beside: Sequence[Part]) -> list[str]:
    """Its own title lines, after those at the top of its sheet. `beside` are all the parts of its file."""
    on_sheet = [other for part in beside for other in part.pieces if other.sheet == piece.sheet]
    top = min(on_sheet, key=_first_line, default=piece)
    return list(dict.fromkeys([*top.own_titles, *piece.own_titles]))


def folder_values(paths: Sequence[str]) -> dict[str, str | None]:
    return {key: value or None for path in paths for key, value in keys_in_folders(path).items()}


def set_values(settings: Settings, paths: Sequence[str], titles: Titles) -> dict[str, BySheet]:
    """The values of each column with `from_path` or `from_title`."""
    values: dict[str, BySheet] = {}
    for pin in settings.columns:
        if pin.name and pin.from_path:
            value = _match(pin, ["/".join(paths), *paths], f"The path {quoted('/'.join(paths))} does not match")
            values[pin.name] = {piece.sheet or "": value for piece in titles}
        elif pin.name and pin.from_title:
            values[pin.name] = _from_titles(pin, titles)
    return values


def title_values(titles: Titles, feeds_keys: Collection[str]) -> dict[str, BySheet]:
    """What tells `Sheet1` from `Sheet2`: a title's `Store: Leeds`, or else a line. A feed keeps what it has had."""
    lines = {piece.sheet or "": own for piece, own in reversed(list(titles.items()))}
    pairs = {sheet: keys_in_titles(own) for sheet, own in lines.items()}
    keys = dict.fromkeys(key for own in pairs.values() for key in own)
    values: dict[str, BySheet] = {key: {sheet: own.get(key) for sheet, own in pairs.items()} for key in keys}
    are_unnamed = all(map(is_generic_name, lines))
    telling = [key for key, own in values.items() if are_unnamed and _differ(own)]
    if are_unnamed and not telling and (own_lines := _own_lines(lines)):
        values[_TITLE] = own_lines
        telling.append(_TITLE)
    return {key: own for key, own in values.items() if key in telling or title_key(key) in feeds_keys}


def sheet_dates(labels: Mapping[Piece, Label], of_file: date | None) -> dict[str, date | None]:
    """Empty unless the sheets' titles state different dates."""
    stated = {piece.sheet or "": label.dated if label.title_date else of_file for piece, label in labels.items()}
    return stated if len(set(stated.values())) > 1 else {}


def covering(label: Label, dates: Mapping[str, date | None]) -> Label:
    """Sheets of several dates make a file of that range, which the next file may have again."""
    first = min(filter(None, dates.values()), default=None)
    return replace(label, since=first, title_date="period") if first else label


def _own_lines(lines: Mapping[str, Sequence[str]]) -> BySheet:
    """Each sheet's first title that not all have, if they differ in more than dates and page numbers."""
    shared = set.intersection(*map(set, lines.values()))
    own = {
        sheet: next((line.replace("\t", " ") for line in titles if line not in shared and _is_a_name(line)), None)
        for sheet, titles in lines.items()
    }
    return own if _differ(own) else {}


def _is_a_name(line: str) -> bool:
    return bool(stable_name(line)) and not mentions_in(line) and not has_page_number(line) and not is_note(line)


def _differ(values: BySheet) -> bool:
    return len(set(values.values()) - {None}) > 1


def _from_titles(pin: ColumnSettings, titles: Titles) -> BySheet:
    values: dict[str, str | None] = {}
    for piece, own in titles.items():
        value = _match(pin, (line.replace("\t", " ") for line in own), "No title line matches")
        if values.setdefault(piece.sheet or "", value) != value:
            raise Held(
                f"Tables of one sheet load as one, but have different titles for column {quoted(pin.name or '')}. "
                "Set table_number to pick one, or tell them apart by section.",
                "columns",
            )
    return values


def _match(pin: ColumnSettings, texts: Iterable[str], failure: str) -> str | None:
    key, pattern = ("from_path", pin.from_path) if pin.from_path else ("from_title", pin.from_title)
    assert pattern is not None
    found = next(filter(None, map(pattern.search, texts)), None)
    if not found:
        raise Held(f"{failure} the {key} of column {quoted(pin.name or '')}, {quoted(pattern.pattern)}.", "columns")
    return (found[1 if pattern.groups else 0] or "").strip() or None


def _first_line(piece: Piece) -> int:
    return min(piece.layout.header_lines, default=piece.layout.first_data_line or 0)
