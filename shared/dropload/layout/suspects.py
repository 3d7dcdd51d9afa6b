"""The signs by which a row of the table's width is worth a closer look. A row with none of them is data.

They are polars expressions, so that they pass millions of rows quickly. Every row that fits the table comes by here,
and only those with a sign go on to the rules.
"""

from __future__ import annotations

from collections.abc import Iterator

import polars as pl

from dropload.formats.rows import LAST_LINE, LINE
from dropload.layout import keywords
from dropload.layout.judge import Judge
from dropload.layout.known import may_start_known_header
from dropload.layout.trailer import TAG
from dropload.spelling.looks import COMMON_FIGURE, DATE

_TITLES_COMPARED = 20
_LONGEST_OTHER_TYPE = 3
_LABEL_COLUMNS, _DATE_COLUMNS = 3, 2
_DRAWN_LINE = "^[-=_~]{2}"
_FILLED = pl.sum_horizontal(pl.col(r"^c\d+$").is_not_null())


def is_suspect(judge: Judge) -> pl.Expr:
    body = judge.body
    if not body.rows or body.key >= judge.table.width:
        return pl.first().is_not_null()
    signs = (
        *_has_a_telling_key(judge),
        *_may_be_another_header(judge),
        *_is_of_another_type(judge),
        *_is_labelled_a_total(judge),
        *_lacks_a_figure(judge),
        *_lacks_cells(judge),
    )
    return pl.any_horizontal(signs).fill_null(False)


def has_telling_words(judge: Judge) -> pl.Expr:
    """Those of a total or a balance, in any column. It is too slow for more than a block's ends."""
    texts = [_cell(at) for at in judge.body.texts if at < judge.table.width]
    words = f"(?:{keywords.TOTAL})|(?:{keywords.BALANCE})"
    return pl.concat_str(texts, separator="|", ignore_nulls=True).str.contains(words) if texts else _FILLED < 0


def _cell(at: int) -> pl.Expr:
    return pl.col(f"c{at}")


def _has_a_telling_key(judge: Judge) -> Iterator[pl.Expr]:
    """That of a title, the header, a total, a note or a trailer. Words in a key of figures are a sign anyway."""
    body, key = judge.body, _cell(judge.body.key)
    if body.key not in body.typed or body.has_one_column:
        yield key.is_in(list({row.cell(body.key) for row in judge.table.above[-_TITLES_COMPARED:]} - {""}))
        yield key.str.contains("|".join(f"(?:{word})" for word in (keywords.TOTAL, keywords.NOTE, TAG, _DRAWN_LINE)))


def _may_be_another_header(judge: Judge) -> Iterator[pl.Expr]:
    table = judge.table
    if table.others:
        yield may_start_known_header(_cell(judge.body.key), table.others)
    if table.header and not judge.body.typed:  # among words, only a gap or a label shows where one may be
        follows_gap = pl.col(LINE) != pl.col(LAST_LINE).shift() + 1
        yield (follows_gap | (_FILLED <= 1).shift()).fill_null(True)


def _is_of_another_type(judge: Judge) -> Iterator[pl.Expr]:
    key = _cell(judge.body.key)
    if judge.table.envelope:
        yield key.ne_missing(judge.record_type)
    elif judge.record_type:
        yield key.ne_missing(judge.record_type) & (key.str.len_bytes() <= _LONGEST_OTHER_TYPE)


def _is_labelled_a_total(judge: Judge) -> Iterator[pl.Expr]:
    beside_key = [at for at in judge.body.texts if judge.body.key < at < judge.table.width]
    for at in beside_key[:1]:
        yield _cell(at).str.contains(keywords.TOTAL)


def _lacks_a_figure(judge: Judge) -> Iterator[pl.Expr]:
    """In the key, or in the first or last of the columns that have figures most often."""
    body = judge.body
    typed = [at for at in body.typed if at < judge.table.width]
    fullest = [at for at in typed if body.fills[at] == max(body.fills[other] for other in typed)]
    first = [body.key] if body.key in typed else fullest[:1]
    for at in {*first, *fullest[-1:]}:
        yield ~_cell(at).str.contains(COMMON_FIGURE).fill_null(False)


def _lacks_cells(judge: Judge) -> Iterator[pl.Expr]:
    body, width = judge.body, judge.table.width
    yield max(1, body.least_fill) > _FILLED
    yield pl.all_horizontal(_cell(at).is_null() for at in {body.key, *body.texts[:_LABEL_COLUMNS]} if at < width)
    for at in [at for at in body.identifying if body.kinds[at] == DATE and at < width][:_DATE_COLUMNS]:
        yield _cell(at).is_null()
    if body.key in body.identifying and "9" in body.shapes.get(body.key, ""):
        yield ~_cell(body.key).str.contains("[0-9]").fill_null(False)
