"""What a part's path and titles say: its label, and the columns that come from them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from dropload.errors import Held, quoted
from dropload.feeds import ColumnSettings, Settings
from dropload.labels.paths import keys_in_folders
from dropload.parts.part import Part, Piece


def titles_of(piece: Piece, beside: Sequence[Part]) -> list[str]:
    """Its own title lines, after those at the top of its sheet. `beside` are all the parts of its file."""
    on_sheet = [other for part in beside for other in part.pieces if other.sheet == piece.sheet]
    top = min(on_sheet, key=_first_line, default=piece)
    return list(dict.fromkeys([*top.own_titles, *piece.own_titles]))


def folder_values(paths: Sequence[str]) -> dict[str, str | None]:
    return {key: value or None for path in paths for key, value in keys_in_folders(path).items()}


def set_values(settings: Settings, paths: Sequence[str], titles: Sequence[Sequence[str]]) -> dict[str, str | None]:
    """The value of each column with `from_path` or `from_title`. `titles` are those of each of the part's pieces."""
    values: dict[str, str | None] = {}
    for pin in settings.columns:
        if pin.name and pin.from_path:
            values[pin.name] = _match(
                pin, ["/".join(paths), *paths], f"The path {quoted('/'.join(paths))} does not match"
            )
        elif pin.name and pin.from_title:
            found = {_match(pin, (line.replace("\t", " ") for line in own), "No title line matches") for own in titles}
            if len(found) > 1:
                raise Held(
                    f"The sheets that load as one table have different titles for column {quoted(pin.name)}. "
                    "Set sheet to pick one, or tell them apart by _sheet.",
                    "columns",
                )
            values[pin.name] = found.pop()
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
