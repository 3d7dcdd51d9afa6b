"""The one table of a file, for callers that can take only one."""

from __future__ import annotations

from collections.abc import Sequence

from dropload.errors import Held, quoted
from dropload.names import part_name
from dropload.parts.part import Part

_MOST_LISTED = 8


def main_part(parts: Sequence[Part]) -> Part:
    """The first that is not a small table beside a large one."""
    return next((part for part in parts if not part.is_aside), parts[0])


def only_part(parts: Sequence[Part]) -> tuple[Part, list[str]]:
    """The main part and remarks on the asides. Raises `Held` if another has as good a claim."""
    main = main_part(parts)
    rivals = [part for part in parts if part is not main and not part.is_aside]
    if not rivals:
        return main, [f"left out as a much smaller table: {_described(part)}" for part in parts if part is not main]
    sheets = list(dict.fromkeys(part.pieces[0].sheet for part in (main, *rivals)))
    if len(sheets) > 1:
        names = ", ".join(quoted(sheet or "") for sheet in sheets[:_MOST_LISTED])
        raise Held(f"The sheets {names} hold different tables. Set sheet to the one to read, or use read_all.", "sheet")
    on_sheet = [part for part in parts if part.pieces[0].sheet == sheets[0]]
    on_sheet.sort(key=lambda part: part.pieces[0].number)
    listed = "; ".join(f"{part.pieces[0].number} is {_described(part)}" for part in on_sheet[:_MOST_LISTED])
    raise Held(
        f"The file has {len(on_sheet)} tables: {listed}. Set table_number to the one to read, or use read_all.",
        "table_number",
    )


def in_table(held: Held, part: Part) -> Held:
    """The same hold, saying which of a file's tables it is about."""
    piece = part.pieces[0]
    called = piece.sheet if part.member else part_name(part.outline.name, piece.headers)
    if called and repr(called) in str(held):
        return held
    return Held(f"In the table {called!r}: {held}", held.setting, held.question)


def _described(part: Part) -> str:
    piece = part.pieces[0]
    line = next(iter(piece.layout.header_lines), piece.layout.first_data_line)
    where = f"line {line} of sheet {quoted(piece.sheet)}" if piece.sheet else f"line {line}"
    return f"{part.rows:,} rows of {len(piece.headers)} columns at {where}"
