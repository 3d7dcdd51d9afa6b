"""Periods in headers as rows: `Jan 2026` and `Feb 2026` become `value`, `year`, `month` and `type`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import polars as pl

from dropload import limits
from dropload.columns.clues import Clues
from dropload.columns.period_headers import HeaderPeriod, is_series, period_headers
from dropload.columns.tally import Tally, without
from dropload.errors import Held, quoted
from dropload.feeds import Settings
from dropload.parts.part import Part, Piece
from dropload.questions import GIVE_UP, toss_up
from dropload.spool import Spool
from dropload.typed.beside_periods import check_is_label, is_figures, is_year_column, possible_totals, why_left_out
from dropload.typed.fields import Field, period_fields
from dropload.typed.totals import prove
from dropload.typed.years import KEEP_COLUMNS, Context, with_years

ROW, HEADER, VALUE = (
    "_row",
    "_header",
    "_value",
)  # in an unpivoted frame: the file's row, and its cell's header and text

_SPOOL_MEMORY = 64 * limits.MB
_CELLS_AT_A_TIME = 200_000

Periods = Mapping[Field, HeaderPeriod]


@dataclass(frozen=True, eq=False)
class Unpivoted:
    fields: Sequence[Field]
    periods: Mapping[Piece, Periods]  # each sheet may be of another year
    frames: Mapping[Piece, Iterable[pl.DataFrame]]  # as the file has them
    carried: Sequence[HeaderPeriod]  # those that have a cell
    rows: int
    evidence: Sequence[str]

    @property
    def is_lone(self) -> bool:
        """One period makes no more rows than the file has."""
        return not any(field.source == VALUE for field in self.fields)

    def rows_as_text(self, with_blanks: bool) -> Generator[pl.DataFrame]:
        for piece, periods in self.periods.items():
            keeps_blanks = [with_blanks and period in self.carried for period in periods.values()]
            for frame in self.frames[piece]:
                if self.is_lone:
                    yield frame
                else:
                    slices = frame.iter_slices(max(_CELLS_AT_A_TIME // len(periods), 1))
                    yield from (_as_rows(rows, periods, keeps_blanks) for rows in slices)


@dataclass(frozen=True)
class Frames:
    """A piece's rows as text, less the feed's `null_values`."""

    part: Part
    piece: Piece
    null_values: list[str]

    def __iter__(self) -> Generator[pl.DataFrame]:
        for frame in self.part.frames_of(self.piece):
            yield without(self.null_values, frame, list(self.part.pieces[0].sources)) if self.null_values else frame


def periods_in(fields: Sequence[Field], settings: Settings, context: Context, order: str | None) -> Periods:
    """The columns to unpivot, if any. Settings that name a period's column say that it stays one."""
    own = [field for field in fields if field.position and not field.key.startswith("<")]
    found = {own[at]: period for at, period in period_headers([field.header or "" for field in own], order).items()}
    is_set_otherwise = any(field.is_pinned for field in found) or any(pin.header_pattern for pin in settings.columns)
    if is_set_otherwise and not settings.unpivot:
        return {}
    periods = {field: period for field, period in found.items() if not field.is_pinned}
    if is_series(list(periods.values())):
        return periods
    return {field: period for field, period in periods.items() if _stands_alone(field, period, context)}


def unpivot(
    part: Part, fields: Sequence[Field], periods: Periods, settings: Settings, clues: Clues, contexts: Sequence[Context]
) -> Unpivoted:
    """`fields` are the part's as they stand, and `contexts` are its pieces'."""
    frames: dict[Piece, Iterable[pl.DataFrame]] = {p: Frames(part, p, settings.null_values) for p in part.pieces}
    _check_one_kind(periods)
    left_out = _left_out(fields, periods, settings, clues, frames)
    periods = {field: period for field, period in periods.items() if field not in left_out}
    # The feed remembers a period column as a reason to unpivot no more.
    labels = [replace(field, is_period=False) for field in fields if field not in periods and field not in left_out]
    year_column = next((field for field in labels if field.position and is_year_column(field)), None)
    tallies = {piece: part.tallies_of(piece) for piece in part.pieces}
    cells = {piece: {field: own[field.source or ""].cells for field in periods} for piece, own in tallies.items()}
    dated = {
        piece: periods if year_column else _dated(periods, context, cells[piece])
        for piece, context in zip(part.pieces, contexts, strict=True)
    }
    _check_distinct(dated[part.pieces[0]])
    every = list(dict.fromkeys(period for own in dated.values() for period in own.values()))
    filled = list(dict.fromkeys(dated[piece][field] for piece in dated for field in periods if cells[piece][field]))
    is_lone = len(every) == 1
    if year_column and not any(period.year for period in every):
        labels = [replace(field, says_period=True) if field is year_column else field for field in labels]
    first, last = (quoted(field.header or "") for field in (next(iter(periods)), list(periods)[-1]))
    told = [] if is_lone else [f"columns {first} to {last} are periods, so each cell that is not empty is a row"]
    if years := sorted(
        {new.year for own in dated.values() for f, new in own.items() if new.year and not periods[f].year}
    ):
        told.append(f"headers with no year take the file's: {', '.join(map(str, years))}")
    return Unpivoted(
        _fields(labels, periods, every, settings),
        dated,
        frames,
        carried=every if is_lone else filled,
        rows=part.rows if is_lone else sum(count for own in cells.values() for count in own.values()),
        evidence=[*told, *left_out.values()],
    )


def _stands_alone(field: Field, period: HeaderPeriod, context: Context) -> bool:
    """Whether a header is a period with no others to show it. `Sales 2026` is an ordinary column."""
    if period.grain == "month" and period.year:
        return True
    if not is_figures(field):
        return False
    if period.year:
        return period.grain != "year" or not period.type
    dated, number = context.label.dated, period.number or 0
    return dated is not None and period.number_at(dated) in (number, number % period.cycle + 1)


def _left_out(
    fields: Sequence[Field],
    periods: Periods,
    settings: Settings,
    clues: Clues,
    frames: dict[Piece, Iterable[pl.DataFrame]],
) -> dict[Field, str]:
    """The totals, each with its proof. That takes the second pass, so `frames` then come from a spool."""
    columns = possible_totals(fields, periods)
    if not columns:
        return {}

    def spooled() -> Generator[pl.DataFrame]:
        for piece, source in list(frames.items()):
            frames[piece] = spool = Spool(_SPOOL_MEMORY / len(frames))
            for frame in source:
                spool.add(frame)
                yield frame

    value = period_fields([], _tally_of(periods), {}, settings)[0].subject
    proofs = prove(columns, periods, value, clues, spooled())
    left_out = {field: why for field, proof in proofs.items() if (why := why_left_out(field, proof, len(periods)))}
    repeated = [field for field in columns if field not in left_out and field not in periods]
    for field in repeated if len(periods.keys() - left_out.keys()) > 1 else ():
        check_is_label(field, proofs[field], list(periods))
    return left_out


def _dated(periods: Periods, context: Context, cells: Mapping[Field, int]) -> Periods:
    filled = {period.number for field, period in periods.items() if cells[field]}
    return dict(zip(periods, with_years(list(periods.values()), context, filled), strict=True))


def _fields(
    labels: Sequence[Field], periods: Periods, every: Sequence[HeaderPeriod], settings: Settings
) -> list[Field]:
    """In the same order, and with the same keys, for one period as for many."""
    first = next(iter(periods))
    cells = {name: [period.values[name] for period in every] for name in every[0].values}
    value, *derived = period_fields([field.name for field in labels], _tally_of(periods), cells, settings)
    if len(every) == 1:
        value = replace(value, position=first.position, header=first.header, source=first.source)
    else:
        value = replace(value, position=first.position, source=VALUE)
        derived = [replace(field, source=f"_{name}", constant=None) for name, field in zip(cells, derived, strict=True)]
    own = sorted([value, *(field for field in labels if field.position)], key=lambda field: field.position or 0)
    return [*own, *derived, *(field for field in labels if not field.position)]


def _tally_of(fields: Iterable[Field]) -> Tally:
    tally = Tally()
    for field in fields:
        tally.absorb(field.subject.tally)
    return tally


def _check_one_kind(periods: Periods) -> None:
    """`Jan Comment` beside `Jan Actual` would turn every figure into text."""
    of_figures = {period.type for field, period in periods.items() if is_figures(field)}
    for field, period in periods.items():
        if of_figures and period.type not in of_figures and field.subject.tally.words:
            raise Held(
                f"Column {quoted(field.header or '')} has words where other periods' columns have figures, so they "
                "cannot share one column. Set ignore = true for it, or set unpivot = false.",
                "unpivot",
                toss_up("Some periods' columns have words, and others figures.", KEEP_COLUMNS, GIVE_UP),
            )


def _check_distinct(periods: Periods) -> None:
    counts = Counter(periods.values())
    if twice := next((field for field, period in periods.items() if counts[period] > 1), None):
        raise Held(
            f"Several columns are headed like {quoted(twice.header or '')}, and nothing tells their figures apart. "
            "Set header_rows to take in the line above, or set unpivot = false.",
            "unpivot",
            toss_up("Several columns are of the same period.", KEEP_COLUMNS, GIVE_UP),
        )


def _as_rows(frame: pl.DataFrame, periods: Periods, keeps_blanks: Sequence[bool]) -> pl.DataFrame:
    """A row for each cell that is not blank, line by line. `keeps_blanks` has an entry for each period."""
    sources = [field.source or "" for field in periods]
    described = pl.DataFrame(
        [{HEADER: f.header, **{f"_{name}": cell for name, cell in p.values.items()}} for f, p in periods.items()],
        infer_schema_length=None,
    ).cast(pl.String)
    place = pl.int_range(frame.height * len(sources), eager=True)
    row, column = place // len(sources), place % len(sources)
    cells = pl.concat(frame.select(sources).get_columns()).gather(column * frame.height + row)
    is_kept = cells.is_not_null()
    if any(keeps_blanks):
        is_kept |= pl.Series(keeps_blanks).gather(column)
    row, column = row.filter(is_kept), column.filter(is_kept)
    added = [row.alias(ROW), cells.filter(is_kept).alias(VALUE), *described[column].get_columns()]
    return frame.drop(sources)[row].with_columns(added)
