"""A table's cells in one spelling, so that sheets and members compare by their values, however each writes them."""

from __future__ import annotations

from collections.abc import Generator, Sequence

import polars as pl

from dropload.column_types import ColumnType, Kind
from dropload.columns.clues import Proofs, proofs
from dropload.columns.convert import instant_of, values
from dropload.columns.interpret import Interpretation
from dropload.columns.tally import Tally, without
from dropload.feeds import Settings
from dropload.parts.part import SHEET, Part, Piece
from dropload.recipe import Dialect
from dropload.spelling import DateForm, Form, NumberForm, WordForm

_KINDS_OF_MOMENTS: dict[Kind, tuple[str, ...]] = {
    "timestamp": ("date", "timestamp"),
    "timestamp_offset": ("timestamp_offset",),
    "time": ("time",),
}


class PlainValues:
    """`1,200.50` is `1200.5`, and `14 Jan 2027` is `20270114`. A cell that is no value stays as it is."""

    def __init__(self, part: Part, settings: Settings) -> None:
        self._part, self._settings = part, settings
        self._columns = list(part.pieces[0].sources)
        self._proofs = {piece: Proofs.of(list(piece.tallies.values())) for piece in part.pieces}
        self._marks: dict[Dialect | None, set[str]] = {}  # that the pieces of each dialect prove
        for piece, own in self._proofs.items():
            self._marks.setdefault(piece.recipe.dialect, set()).update(own.marks)
        self._open_orders = {
            name
            for piece in part.pieces
            for name, tally in part.tallies_of(piece).items()
            if _has_open_dates(tally) and not self._date_order(piece, tally)
        }

    def frames_of(self, piece: Piece) -> Generator[pl.DataFrame]:
        """They have the first piece's sources, and `_sheet`."""
        plain = [self._plain(name, piece, tally).alias(name) for name, tally in self._part.tallies_of(piece).items()]
        for frame in filter(len, self._part.frames_of(piece)):
            cells = without(self._settings.null_values, frame, self._columns) if self._settings.null_values else frame
            yield cells.select(*plain, SHEET)

    def _plain(self, name: str, piece: Piece, tally: Tally) -> pl.Expr:
        cells = pl.col(name).str.strip_chars().replace("", None) if tally.stored_as == "text" else pl.col(name)
        if self._part.tallies[name].is_text:  # its forms are not all known
            return cells
        if words := _plain_words(tally):
            cells = cells.replace(words)
        spellings = []
        mark = self._decimal_mark(piece, tally)
        if numbers := [form for form in tally.forms if isinstance(form, NumberForm) and form.proves in (None, mark)]:
            number = _read(cells, tally, numbers, "float", mark)
            spellings.append((number + 0.0).cast(pl.String).str.strip_suffix(".0"))  # -0.0 and 0.0 are 0.0
        order = self._date_order(piece, tally) or "dmy"
        dates = [form for form in tally.forms if isinstance(form, DateForm) and form.proves in (None, order)]
        for kind, family in _KINDS_OF_MOMENTS.items():
            if forms := [form for form in dates if form.kind in family]:
                spellings.append(_written(_read(cells, tally, forms, kind, order), kind, name in self._open_orders))
        return pl.coalesce(*spellings, cells)

    def _decimal_mark(self, piece: Piece, tally: Tally) -> str:
        if tally.stored_as_numbers:
            return "."
        dialect = piece.recipe.dialect
        usual = "," if dialect and dialect.delimiter == ";" else "."
        proved = _first_sure(proofs(tally.forms, NumberForm), self._proofs[piece].marks, self._marks[dialect])
        return self._settings.decimal_mark or proved or usual

    def _date_order(self, piece: Piece, tally: Tally) -> str | None:
        return self._settings.date_order or _first_sure(proofs(tally.forms, DateForm), self._proofs[piece].orders)


def _first_sure(*proved: set[str] | frozenset[str]) -> str | None:
    return next((min(choices) for choices in proved if len(choices) == 1), None)


def _has_open_dates(tally: Tally) -> bool:
    return any(isinstance(form, DateForm) and form.order == "open" for form in tally.forms)


def _plain_words(tally: Tally) -> dict[str, str | None]:
    """`TRUE` is `true`, and `N/A` is nothing."""
    words = [(form, example.cell) for form, example in tally.forms.items() if isinstance(form, WordForm)]
    nulls: dict[str, str | None] = {cell: None for form, cell in words if form.meaning in ("null", "maybe null")}
    return nulls | {cell: cell.lower() for form, cell in words if form.meaning == "boolean"}


def _read(cells: pl.Expr, tally: Tally, forms: Sequence[Form], kind: Kind, choice: str) -> pl.Expr:
    has_strays = tally.words > 0 or len(forms) < len(tally.forms)
    target = ColumnType(kind)
    return values(cells, Interpretation(target, tuple(forms), has_strays=has_strays, choice=choice), target)


def _written(moments: pl.Expr, kind: Kind, is_order_open: bool) -> pl.Expr:
    """Where a sheet leaves the order of day and month open, the smaller comes first in all of them."""
    if kind == "time":
        return moments.dt.to_string("%T%.f")
    moments = instant_of(moments) if kind == "timestamp_offset" else moments
    day_first, month_first = (moments.dt.to_string(layout) for layout in ("%Y%d%m %T%.f", "%Y%m%d %T%.f"))
    text = pl.min_horizontal(day_first, month_first) if is_order_open else month_first
    return text.str.strip_suffix(" 00:00:00")
