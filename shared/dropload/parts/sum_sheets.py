"""The sheet that only repeats or adds up its neighbours, and so would count everything twice."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import replace

import polars as pl

from dropload.layout.keywords import is_total_label
from dropload.parts.part import SHEET, Part

_SUM_NAME = re.compile(
    r"\b(all|alle|tous|todos|tutti|overall|combined|(c|k)onsolid\w*|summary|group|company|konzern|year|ytd|[qh][1-4])\b",
    re.IGNORECASE,
)
_FEWEST_SHEETS = 3
_MOST_CELLS = 2_000_000  # to add up in memory
_FEWEST_PROOFS = 4  # sums of two figures or more
_ROUNDING = 0.011
_HASH_RANGE = 2**32  # so that their sum cannot overflow


def without_sum_sheet(part: Part) -> tuple[Part, list[str]]:
    """The part, and a remark if one of its sheets is such a one."""
    rows: Counter[str] = Counter()
    for piece in part.pieces:
        rows[piece.sheet or ""] += piece.rows
    rows = +rows
    if len(rows) < _FEWEST_SHEETS:
        return part, []
    if sheet := _repeating(part, rows):
        return _without(part, sheet), [f"left out: sheet {sheet!r}, whose {rows[sheet]:,} rows are the other sheets'"]
    sheet = _adding_up(part) if sum(piece.cells for piece in part.pieces) <= _MOST_CELLS else None
    if sheet is None:
        return part, []
    # Of three sheets, `Actual` is the sum of `Budget` and `Variance`, and is no total.
    if len(rows) > _FEWEST_SHEETS or is_total_label(sheet) or _SUM_NAME.search(sheet.replace("_", " ")):
        return _without(part, sheet), [f"left out: sheet {sheet!r}, whose figures are the sums of the other sheets'"]
    return part, [
        f"sheet {sheet!r} loads, although its figures are the sums of the other sheets' (sheet picks among them)"
    ]


def _without(part: Part, sheet: str) -> Part:
    return replace(part, pieces=[piece for piece in part.pieces if piece.sheet != sheet])


def _repeating(part: Part, rows: Counter[str]) -> str | None:
    """The sheet that has all the others' rows, in any order, and no more."""
    ((largest, count),) = rows.most_common(1)
    if 2 * count != rows.total():
        return None
    balance = 0
    for frame in filter(len, part.frames()):
        hashes = frame.select(part.pieces[0].sources).hash_rows() % _HASH_RANGE
        balance += int(hashes.sum()) * (1 if frame[SHEET][0] == largest else -1)
    return None if balance else largest


def _adding_up(part: Part) -> str | None:
    columns = list(part.pieces[0].sources)
    cells = pl.concat(frame.select(SHEET, *columns) for frame in part.frames())
    totals = cells.group_by(SHEET, maintain_order=True).agg(_number(name).sum() for name in columns)
    is_half = [(pl.col(name) != 0) & _is_close(pl.col(name), pl.col(name).sum() / 2) for name in columns]
    candidates = totals.filter(pl.any_horizontal(is_half))[SHEET]
    return next((sheet for sheet in candidates if _adds_up(cells, sheet, columns)), None)


def _adds_up(cells: pl.DataFrame, sheet: str, columns: list[str]) -> bool:
    """Whether, label by label, at least half of its columns of figures are sums. Rates and averages are not."""
    own, others = cells.filter(pl.col(SHEET) == sheet), cells.filter(pl.col(SHEET) != sheet)
    labels = [name for name in columns if set(own[name]) == set(others[name])]
    figures = [name for name in columns if name not in labels and own.select(_number(name).count()).item()]
    if not labels or not figures:
        return False
    is_own = pl.col(SHEET) == sheet
    proofs = []
    for name in figures:
        theirs = _number(name).filter(~is_own)
        is_sum = _is_close(_number(name).filter(is_own).sum(), theirs.sum())
        by_label = cells.group_by(labels).agg(is_sum=is_sum, is_proof=(theirs != 0).sum() > 1)
        if by_label["is_sum"].all():
            proofs.append(int(by_label["is_proof"].sum()))
    return 2 * len(proofs) >= len(figures) and sum(proofs) >= _FEWEST_PROOFS


def _number(column: str) -> pl.Expr:
    return pl.col(column).cast(pl.Float64, strict=False).fill_nan(None)


def _is_close(one: pl.Expr, other: pl.Expr) -> pl.Expr:
    return (one - other).abs() <= _ROUNDING + other.abs() * 1e-12
