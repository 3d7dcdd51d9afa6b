"""A load's note of the rows that it brought unchanged. With those that it wrote, they give its rows again.

Each is noted as its line, and where the stored row is: that row's load and a mark. A mark is the stored row's line
or, where lines do not tell rows apart, a hash of its values below zero.
"""

from __future__ import annotations

import base64
import hashlib
import io
from collections.abc import Collection, Sequence

import polars as pl

from dropload.timeline.rows import AT_LINE, OWNER, REF, Rows, paired

OWN_LINE, _MARK = "_own_line", "_mark"
_NOTED = [OWN_LINE, OWNER, _MARK]
_HASH_BYTES = 7


def noted(repeated: pl.DataFrame, rows: Rows, columns: Sequence[str], sharing_lines: Collection[int]) -> str:
    """`repeated` has the stored rows' places, and the load's own lines. `columns` are the load's."""
    if repeated.is_empty():
        return ""
    has_own_line = pl.col(AT_LINE).is_not_null() & ~pl.col(OWNER).is_in(list(sharing_lines))
    by_line = repeated.filter(has_own_line).with_columns(pl.col(AT_LINE).alias(_MARK))
    marked = pl.concat([by_line[_NOTED], _by_value(repeated.filter(~has_own_line), rows, columns)[_NOTED]])
    steps = marked.fill_null(0).select(pl.all() - pl.all().shift(fill_value=0))  # runs of rows pack to nothing
    packed = io.BytesIO()
    steps.write_parquet(packed, statistics=False)
    return base64.b64encode(packed.getvalue()).decode()


def found(note: str, stored: pl.DataFrame, rows: Rows, columns: Sequence[str]) -> pl.DataFrame:
    """The refs of the noted rows, with the load's own lines. A ref is null where its row is stored no longer."""
    marked = pl.read_parquet(base64.b64decode(note)).select(pl.all().cum_sum())
    owners = marked.filter(pl.col(_MARK) < 0)[OWNER].unique()
    by_value = _by_value(stored.filter(pl.col(OWNER).is_in(owners.implode())), rows, columns)
    places = pl.concat([stored.select(REF, OWNER, pl.col(AT_LINE).alias(_MARK)), by_value[[REF, OWNER, _MARK]]])
    pairs = paired(marked, places, pl.struct(OWNER, _MARK).hash())
    refs = pl.repeat(None, marked.height, dtype=pl.Int64, eager=True).scatter(pairs["new"], places[REF][pairs["old"]])
    return marked.select(refs.alias(REF), pl.col(OWN_LINE).replace(0, None))


def _by_value(places: pl.DataFrame, rows: Rows, columns: Sequence[str]) -> pl.DataFrame:
    values = rows.values(places, columns)
    texts = pl.DataFrame([_lasting_text(values[name]) for name in columns]).iter_rows() if values.height else ()
    return values[places.columns].with_columns(pl.Series(_MARK, list(map(_mark_of, texts)), dtype=pl.Int64))


def _mark_of(cells: tuple[str | None, ...]) -> int:
    text = "\x1f".join(cell or "" for cell in cells)
    return -1 - int.from_bytes(hashlib.blake2b(text.encode(), digest_size=_HASH_BYTES).digest())


def _lasting_text(column: pl.Series) -> pl.Series:
    """The same for a value before and after its column is widened, and in every release of polars."""
    if isinstance(column.dtype, pl.Decimal) and column.dtype.scale:
        return column.cast(pl.String).str.strip_chars_end("0").str.strip_suffix(".")
    if column.dtype == pl.Date:
        column = column.cast(pl.Datetime("us"))
    return (column.to_physical() if column.dtype.is_temporal() else column).cast(pl.String)
