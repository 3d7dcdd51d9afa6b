"""Whether a run of rows is titles, keys and values or a summary, above a table that is still to come."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from dropload.layout.body import PAIR, Body
from dropload.layout.keywords import is_note
from dropload.layout.rules import Rules
from dropload.layout.runs import Run

SUMMARY_SHARE = 0.4  # a block with at most this share of the main table's cells is a summary of it
_LONGEST_SUMMARY, _ROWS_OF_ANY_SUMMARY = 6, 2


@dataclass(frozen=True)
class Above:
    run: Run
    main: Run  # the largest of those below it

    @cached_property
    def body(self) -> Body:
        return Body.of(self.main.rows)

    @property
    def share(self) -> float:
        return self.run.cells / (len(self.main.rows) * self.body.fill)

    @property
    def is_small(self) -> bool:
        return self.share <= SUMMARY_SHARE and len(self.run.rows) <= _LONGEST_SUMMARY

    @property
    def is_pairs(self) -> bool:
        return Body(self.run.rows).fill <= PAIR < self.body.fill

    @cached_property
    def has_the_tables_rows(self) -> bool:
        body = self.body
        whole = [row for row in self.run.rows if len(row.cells) == body.width and not is_note(row.label)]
        alike = [row for row in whole if body.is_data(row) and not body.agreement(row).clash]
        return len(alike) > len(self.run.rows) / 2


is_preamble = Rules[Above, bool](otherwise=False)


@is_preamble.rule(True)
def one_line_above_a_header(above: Above) -> bool:
    """Although its cells happen to be of the table's kinds.

    S Stock,2027,1
    H sku,qty,price
    D A,5,1.50
    D B,7,2.50
    """
    return above.run.head is None and len(above.run.rows) == 1


@is_preamble.rule(False)
def rows_like_the_tables(above: Above) -> bool:
    """They are its first block.

    H sku,qty,price
    D A,5,1.50
    S sku,qty,price
    D B,7,2.50
    D C,8,2.50
    D D,9,3.50
    """
    return above.has_the_tables_rows


@is_preamble.rule(True)
def keys_and_values(above: Above) -> bool:
    """Pairs above a wider table, unless they are many, alike, and under a header.

    S Account,Main
    S Period,October
    S Balance,12.50
    H sku,qty,price
    D A,5,1.50
    D B,7,2.50
    """
    run = above.run
    are_a_table = run.head is not None and run.is_regular and not above.is_small and not is_note(run.rows[0].label)
    has_bare_figures_below = above.main.head is None
    return has_bare_figures_below or (above.is_pairs and not are_a_table)


@is_preamble.rule(True)
def a_summary(above: Above) -> bool:
    """A small block. If it is a table of its own, small_tables.py finds it again.

    S depot,opened,lines
    S North,2020-01-05,4
    H sku,qty,price
    D A,5,1.50
    D B,7,2.50
    D C,8,2.50
    D D,9,3.50
    """
    run = above.run
    is_no_list = len(run.rows) <= _ROWS_OF_ANY_SUMMARY or not run.is_regular
    return run.head is not None and not above.is_pairs and above.is_small and is_no_list
