"""Whether a dialect that the feed has had reads today's lines about as well as the best one."""

from __future__ import annotations

from dropload.formats.dialect.best import Best
from dropload.formats.dialect.evidence import judged
from dropload.formats.dialect.sample import IN_VALUES, USUAL, Sample
from dropload.formats.rows import Row
from dropload.recipe import Dialect

_NEAR_TIE = 0.85  # of the best score


def still_holds(known: Dialect, sample: Sample, best: Best) -> bool:
    if known.widths:
        return _widths_hold(known, sample, best.dialect or Dialect())
    if known.delimiter is None:
        return _one_column_holds(sample, best)
    return _delimiter_holds(known, sample, best)


def _delimiter_holds(known: Dialect, sample: Sample, best: Best) -> bool:
    """It wins near-ties. One row is too little to beat one column, so there it only has to split every line.

    >>> detect("a,b;c", known=Dialect(delimiter=";")), detect("2027-01-02 4", known=Dialect(delimiter=" "))
    (';', ' ')

    A space or the like gives way to a usual delimiter in the first line, however neatly it splits.

    >>> detect("full name,qty", "Ada Lee,4", known=Dialect(delimiter=" "))
    ','
    """
    if best.dialect is None:
        return all(len(row.cells) > 1 for row in sample.rows(known) if row.filled)
    rival = best.dialect.delimiter
    if rival == known.delimiter:
        return True
    is_usual_rival = rival in USUAL and rival in sample.lines[0]
    if is_usual_rival and known.delimiter in IN_VALUES:
        return False
    return judged(sample, known).score >= best.score * _NEAR_TIE


def _one_column_holds(sample: Sample, best: Best) -> bool:
    """While the best delimiter may well stand inside its values.

    >>> detect("Smith, Jo", "Lee, Al", known=Dialect()), detect("a,b", "1,2", known=Dialect())
    (None, ',')
    """
    if best.dialect is None:
        return True
    is_weak = best.score < _NEAR_TIE
    delimiter = best.dialect.delimiter
    if delimiter is None:
        has_one_gutter = len(best.dialect.widths or ()) == 1
        return is_weak and has_one_gutter
    is_only_in_values = is_weak and delimiter not in sample.lines[0]
    if delimiter in IN_VALUES:
        return is_only_in_values
    if delimiter not in (",", ";") or any(line.count(delimiter) > 1 for line in sample.top):
        return False
    is_prose = all(f"{delimiter} " in line for line in sample.top if delimiter in line)
    return is_prose or is_only_in_values


def _widths_hold(known: Dialect, sample: Sample, best: Dialect) -> bool:
    """A column that is empty today leaves no gutter to find. A new column does, and moved ones are cut badly.

    >>> known = Dialect(widths=(6, 8, 6), gutters=True)
    >>> dialect("K-1   Hinge         4.50", "K-2   Bolt          2.25", known=known) == known
    True
    >>> dialect("K-10001   Long hinge   4.50", "K-10002   Short bolt   2.25", known=known) == known
    False
    """
    if not known.gutters:
        return False  # they were set, and nothing can check them
    has_a_new_column = len(best.widths or ()) > len(known.widths or ())
    is_delimited_now = best.delimiter in USUAL and all(best.delimiter in line for line in sample.filled)
    if has_a_new_column or is_delimited_now:
        return False
    rows = _filled_rows(sample, known)
    cut = _with_several_cells(rows)
    if best.widths and len(_with_several_cells(_filled_rows(sample, best))) > len(cut):
        return False
    joins_cells = any("   " in cell for row in cut if row.has_figures for cell in row.cells)
    return len(cut) >= len(rows) - len(cut) and not joins_cells


def _filled_rows(sample: Sample, dialect: Dialect) -> list[Row]:
    return [row for row in sample.rows(dialect) if row.filled and not row.is_rule]


def _with_several_cells(rows: list[Row]) -> list[Row]:
    return [row for row in rows if len(row.filled) > 1]
