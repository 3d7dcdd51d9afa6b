"""Which sheets of a table are, by their arithmetic, the sum of which others.

One pass takes each sheet's column totals and its sketch. Only a sheet that by these may be the sum of some others is
compared with them label by label, in memory that follows the size of that one sheet.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from math import log10

import polars as pl

from dropload.columns.floats import floats_of
from dropload.columns.tally import Tally
from dropload.feeds import Settings
from dropload.parts.part import SHEET, Part
from dropload.parts.plain_values import PlainValues
from dropload.parts.row_marks import RowMarks
from dropload.parts.scattered_sums import Scattered, Sketches
from dropload.parts.subsets import balanced_groups, large_enough, may_have_a_sum
from dropload.spelling import NumberForm

_LONGEST_RUN = 64  # sheets; all the others are tried however many they are
_STEPS = (1, 2, 3)  # `Jan Actual`, `Jan Plan`, `Feb Actual`, `Feb Plan`: every second sheet is of one kind
_MOST_HITS = 200  # runs with a sheet's total in one column; more only match by chance
_MOST_TRIES = 3  # runs for each sheet, and as many other subsets
_CENT = 0.01
_ROUNDED_SHARE = 0.001  # of a whole number, which rounding may explain
_NEARLY_ALL = 0.75  # of a sheet's figures
_NEAR_TOTAL = 0.5  # by this share, a total may be off theirs and still be worth a comparison
_DIGITS_OF_A_PART = 6  # where only some columns or some rows add up
_HASH_RANGE = 2**32  # so that a sum of hashes cannot overflow
_LABEL, _OWN, _THEIRS, _FIRST, _ADDENDS, _NEGATIVE = "label", "own", "theirs", "first", "addends", "negative"


@dataclass(frozen=True)
class Sum:
    sheet: str
    addends: Sequence[str]
    is_of_all: bool = False  # the other sheets
    partners: Sequence[str] = ()  # sheets that only add up to the addends together with it
    is_scattered: bool = False  # its addends are one of a great many subsets, so chance has more room
    repeats_rows: bool = False  # it has their very rows, in any order
    labels: int = 0  # rows that were compared
    proofs: int = 0  # cells that add up two figures or more
    digits: float = 0  # that those cells or rows have together; small counts add up by chance
    is_proportional: bool = False  # as a constant budget's running totals are, where 1 + 2 is 3 by nature
    has_a_difference: bool = False  # an addend is negative where the sum is not
    is_in_few_columns: bool = False  # the others may be rates, or figures of its own
    is_in_most_rows: bool = False  # the others may have eliminations
    is_within: bool = False  # its one addend has all its rows, and more


@dataclass
class _Totals:
    rows: int
    hashes: int
    figures: dict[str, float]
    is_whole: dict[str, bool]


class SheetSums:
    def __init__(self, part: Part, settings: Settings) -> None:
        self._part, self._values = part, PlainValues(part, settings)
        self._columns = list(part.pieces[0].sources)
        self._marks = {name: mark for name in self._columns if (mark := _decimal_mark(part.tallies[name]))}
        self._digits_of_a_row = sum(log10(_variety(part.tallies[name]) or 1) for name in self._columns)
        self._totals: dict[str, _Totals] = {}
        self._proved: dict[tuple[str, ...], Sum | None] = {}
        self._likely_labels = _likely_labels(part)
        self._sketches = Sketches(self._likely_labels, list(self._marks))
        self.row_marks = RowMarks(part.rows)
        for piece in part.pieces:
            for frame in self._values.frames_of(piece):
                self._count(frame)

    @property
    def sheets(self) -> list[str]:
        return list(self._totals)

    def among(self, sheets: Sequence[str]) -> Generator[Sum]:
        """Each sheet that adds up others of these: a run of them, all of them, or failing that any."""
        tries_left = dict.fromkeys(range(len(sheets)), _MOST_TRIES)
        for at, runs in enumerate(self._likely_runs(sheets)):
            for places in [*runs, [place for place in range(len(sheets)) if place != at]]:
                if found := self._sum(sheets, at, places):
                    tries_left[at] = 0
                    yield found
        tried = set()
        for at, places in self._scattered(sheets).suggestions(is_over=lambda at: not tries_left[at]):
            tries_left[at] -= (at, places) not in tried
            tried.add((at, places))
            if found := self._sum(sheets, at, places):
                tries_left[at] = 0
                yield replace(found, is_scattered=True)

    def subtotals(self) -> Sum | None:
        """A group that adds up the others together, as all regions do all towns, whichever town is in which."""
        sheets, totals = self.sheets, list(self._totals.values())
        whole = _together(totals)
        measures = [([own.figures[name] for own in totals], _slack(whole, name, 1)) for name in self._marks]
        groups = [group for measure in measures for group in balanced_groups(*measure)]
        groups += balanced_groups([own.rows for own in totals], 0)
        for few, many in list(dict.fromkeys(groups))[:_MOST_TRIES]:
            if found := self._prove([sheets[at] for at in few], [sheets[at] for at in many]):
                return found
        return None

    def nearly(self, sheet: str, addends: Sequence[str]) -> Sum | None:
        """Whether it adds them up in nearly all rows, as consolidated accounts do but for their eliminations."""
        own, theirs = self._totals[sheet], _together([self._totals[name] for name in addends])
        near = [name for name, total in own.figures.items() if _is_near(total, theirs.figures[name])]
        for label in self._likely_labels[:_MOST_TRIES] if near else ():
            figures = [name for name in near if name != label]
            by_label = self._by_label([sheet], addends, [label], figures) if figures else pl.DataFrame()
            columns = [_cells_of(by_label, name) for name in figures]
            agreeing = [(cells, cells.filter(_agrees(len(addends)))) for cells in columns]
            proofs = [same for cells, same in agreeing if same.height >= _NEARLY_ALL * cells.height]
            if sum(map(_digits, proofs)) >= _DIGITS_OF_A_PART and not all(map(_is_proportional, proofs)):
                return Sum(sheet, addends, is_in_most_rows=True)
        return None

    def largest(self, sheets: Sequence[str]) -> str:
        return max(sheets, key=self._size)

    def large_enough(self, sheets: Sequence[str]) -> list[str]:
        """Those that two others or more could add up to."""
        return [sheets[at] for at in large_enough(list(map(self._size, sheets)), [0] * len(sheets))]

    def _size(self, sheet: str) -> float:
        return sum(abs(total) for name, total in self._totals[sheet].figures.items() if name not in self._likely_labels)

    def twins(self) -> list[list[str]]:
        """The groups of sheets that have the same rows."""
        groups: dict[tuple[int, int], list[str]] = {}
        for sheet, own in self._totals.items():
            groups.setdefault((own.rows, own.hashes), []).append(sheet)
        return [group for group in groups.values() if len(group) > 1]

    def _sum(self, sheets: Sequence[str], at: int, places: Iterable[int]) -> Sum | None:
        sheet, addends = sheets[at], [sheets[place] for place in places]
        key = (sheet, *addends)
        if key not in self._proved:
            self._proved[key] = self._prove([sheet], addends)
        found = self._proved[key]
        return found and replace(found, is_of_all=len(key) == len(sheets))

    def _scattered(self, sheets: Sequence[str]) -> Scattered:
        totals = [self._totals[sheet] for sheet in sheets]
        return Scattered(
            self._sketches,
            sheets,
            [own.rows for own in totals],
            {name: [own.figures[name] for own in totals] for name in self._marks},
            lambda sheet, name, addends: _slack(self._totals[sheet], name, addends),
        )

    def _count(self, frame: pl.DataFrame) -> None:
        nothing = _Totals(0, 0, dict.fromkeys(self._marks, 0.0), dict.fromkeys(self._marks, True))
        totals = self._totals.setdefault(frame[SHEET][0], nothing)
        totals.rows += frame.height
        hashes, figures = frame.select(self._columns).hash_rows(), self._numbers(frame, self._marks)
        totals.hashes += int((hashes % _HASH_RANGE).sum())
        self.row_marks.add(frame[SHEET][0], hashes)
        self._sketches.add(frame[SHEET][0], frame, hashes, figures)
        for numbers in figures:
            totals.figures[numbers.name] += float(numbers.sum())
            totals.is_whole[numbers.name] &= (numbers % 1 == 0).all()

    def _likely_runs(self, sheets: Sequence[str]) -> list[list[range]]:
        """For each sheet, the runs that have the most of its totals. The nearest come first."""
        totals = [self._totals[sheet] for sheet in sheets]
        votes = [Counter[range]() for _ in sheets]
        measures: list[Sequence[tuple[float, float]]] = [[(own.hashes, 0) for own in totals]]
        measures += [[(own.figures[name], _slack(own, name, _LONGEST_RUN)) for own in totals] for name in self._marks]
        for measure in measures:
            sums, runs = _sums_of_runs([total for total, _ in measure])
            for at, (total, slack) in enumerate(measure):
                votes[at].update(runs[hit] for hit in _hits(sums, total, slack) if at not in runs[hit])
        return [
            sorted(own, key=lambda run: (-own[run], run.step, min(abs(at - run[0]), abs(at - run[-1]))))[:_MOST_TRIES]
            for at, own in enumerate(votes)
        ]

    def _prove(self, sheets: Sequence[str], addends: Sequence[str]) -> Sum | None:
        """Rates and averages are no sums. Where they are most of its columns, the others need more digits."""
        own, theirs = (_together([self._totals[name] for name in side]) for side in (sheets, addends))
        found = Sum(sheets[0], addends, partners=sheets[1:])
        if (own.rows, own.hashes) == (theirs.rows, theirs.hashes):
            return replace(found, repeats_rows=True, digits=own.rows * self._digits_of_a_row)
        summed = [name for name in self._marks if _has_their_total(own, theirs, name, len(addends))]
        if not summed:
            return None
        labels = self._labels(sheets, addends, summed)
        figures = [name for name in self._marks if name in summed or (name not in labels and own.figures[name])]
        by_label = self._by_label(sheets, addends, labels, summed)
        columns = [cells for name in summed if _adds_up(cells := _cells_of(by_label, name), len(addends))]
        digits, is_in_few_columns = sum(map(_digits, columns)), 2 * len(columns) < len(figures)
        if is_in_few_columns and (digits < _DIGITS_OF_A_PART or by_label.height == 1):
            return None
        return replace(
            found,
            labels=by_label.height,
            proofs=sum(int((cells[_ADDENDS] > 1).sum()) for cells in columns),
            digits=digits,
            is_in_few_columns=is_in_few_columns,
            is_proportional=all(map(_is_proportional, columns)),
            has_a_difference=any(((cells[_NEGATIVE] > 0) & (cells[_OWN] > 0)).any() for cells in columns),
        )

    def _labels(self, sheets: Sequence[str], addends: Sequence[str], summed: Sequence[str]) -> list[str]:
        """The columns that have the same values on both sides. A row of zeros may be missing on either."""
        names = [name for name in self._columns if name not in summed]
        known = {name: pl.Series(dtype=pl.UInt64) for name in names}
        unseen = dict(known)
        for frame in self._frames(sheets):
            counts = self._has_figures(frame, summed)
            for name in names:
                known[name] = pl.concat([known[name], frame[name].hash()]).unique()
                unseen[name] = pl.concat([unseen[name], frame[name].hash().filter(counts)]).unique()
        for frame in self._frames(addends):
            counts = self._has_figures(frame, summed)
            names = [name for name in names if frame[name].hash().filter(counts).is_in(known[name].implode()).all()]
            if not names:
                break
            unseen = {name: unseen[name].filter(~unseen[name].is_in(frame[name].hash().implode())) for name in names}
        return [name for name in names if unseen[name].is_empty()]

    def _by_label(
        self, sheets: Sequence[str], addends: Sequence[str], labels: list[str], summed: Sequence[str]
    ) -> pl.DataFrame:
        """With no column of labels, each sheet is one row."""
        by_label = pl.DataFrame()
        for frame in self._frames([*sheets, *addends]):
            is_own, is_first = frame[SHEET][0] in sheets, frame[SHEET][0] == addends[0]
            label = frame.select(labels).hash_rows() if labels else pl.zeros(frame.height, pl.UInt64, eager=True)
            sums = pl.DataFrame([label.alias(_LABEL), *self._numbers(frame, summed)]).group_by(_LABEL).sum()
            figures = pl.exclude(_LABEL)
            shares = {
                _OWN: figures * is_own,
                _THEIRS: figures * (not is_own),
                _FIRST: figures * is_first,
                _ADDENDS: (figures != 0).cast(pl.Float64) * (not is_own),
                _NEGATIVE: (figures < 0).cast(pl.Float64) * (not is_own),
            }
            own = sums.select(_LABEL, *(share.name.suffix(f" {role}") for role, share in shares.items()))
            by_label = pl.concat([by_label, own]).group_by(_LABEL).sum()
        return by_label

    def _frames(self, sheets: Sequence[str]) -> Iterable[pl.DataFrame]:
        pieces = [piece for piece in self._part.pieces if piece.sheet in sheets]
        return (frame for piece in pieces for frame in self._values.frames_of(piece))

    def _numbers(self, frame: pl.DataFrame, names: Iterable[str]) -> list[pl.Series]:
        return [floats_of(frame[name], self._marks[name]) for name in names]

    def _has_figures(self, frame: pl.DataFrame, names: Sequence[str]) -> pl.Series:
        return pl.DataFrame(self._numbers(frame, names)).select(pl.any_horizontal(pl.all() != 0)).to_series()


def may_have_sums(part: Part) -> bool:
    """Without reading a row: whether some sheet has as many rows as some others, or one of their totals."""
    pieces = [piece for piece in part.pieces if piece.rows]
    counts = Counter[str | None]()
    for piece in pieces:
        counts[piece.sheet] += piece.rows
    if len(counts) <= 2 and len(set(counts.values())) == len(counts):
        return False  # of two, one could only be the other's twin
    totals = [piece.totals() for piece in pieces]
    are_alike = len({(tuple(piece.headers), len(own)) for piece, own in zip(pieces, totals, strict=True)}) == 1
    has_figures = any(map(_decimal_mark, part.tallies.values()))
    if not are_alike or (has_figures and not totals[0]):
        return True  # the first pass cannot tell
    by_sheet = pl.DataFrame([[piece.rows, *own] for piece, own in zip(pieces, totals, strict=True)], orient="row")
    sheets = pl.Series(SHEET, [piece.sheet for piece in pieces])
    rows, *figures = by_sheet.group_by(sheets, maintain_order=True).sum().drop(SHEET).get_columns()
    if pl.DataFrame([rows, *figures]).select(pl.all().round(2)).is_duplicated().any():
        return True  # two may be twins
    telling = [own for own in figures if (own != 0).any() and not _counts_up(own, rows)]
    for own in telling:
        slacks = [_rounding(count, total, total % 1 == 0, len(rows)) for count, total in zip(rows, own, strict=True)]
        if may_have_a_sum(own.to_list(), slacks):
            return True
    # Repeated rows add up in their figures too, and far less often by chance than in their count.
    return not telling and may_have_a_sum(rows.to_list(), [0] * len(rows))


def _counts_up(totals: pl.Series, rows: pl.Series) -> bool:
    """Whether these are the totals of row numbers that run on from sheet to sheet. Such totals often add up."""
    ranges = pl.DataFrame({"first": totals / rows - (rows - 1) / 2, "rows": rows}).sort("first")
    return (ranges["first"].diff() == ranges["rows"].shift()).all()


def _hits(sums: Sequence[float], total: float, slack: float) -> range:
    """The places of the sorted sums that are near the total."""
    hits = range(bisect_left(sums, total - slack), bisect_right(sums, total + slack)) if total else range(0)
    return hits[:_MOST_HITS]


def _decimal_mark(tally: Tally) -> str | None:
    """None for a column that is not of numbers. With `types = "text"` nothing is known, and any column may be."""
    proofs = [form.proves for form in tally.forms if isinstance(form, NumberForm)]
    if not tally.is_text and (not proofs or tally.words > tally.cells / 2):
        return None
    is_as_written = tally.is_text and not tally.stored_as_numbers  # the others have their plain values
    return "," if "," in proofs and is_as_written else "."


def _likely_labels(part: Part) -> list[str]:
    """The columns of words and dates, and the first even if it has numbers: an account's code, say."""
    first, *others = part.pieces[0].sources
    words = [name for name in others if part.tallies[name].is_text or not _decimal_mark(part.tallies[name])]
    return [name for name in (first, *words) if _variety(part.tallies[name]) > 1]


def _variety(tally: Tally) -> int:
    return len(set(tally.samples))


def _sums_of_runs(totals: Sequence[float]) -> tuple[list[float], list[range]]:
    """Every run of two sheets or more, in the order of their sums."""
    found = []
    for step in _STEPS:
        for start in range(len(totals)):
            places = range(start, len(totals), step)[:_LONGEST_RUN]
            sums = list(accumulate(totals[place] for place in places))
            found += [(sums[count - 1], places[:count]) for count in range(2, len(places) + 1)]
    found.sort(key=lambda pair: pair[0])
    return [total for total, _ in found], [run for _, run in found]


def _slack(own: _Totals, name: str, addends: int) -> float:
    return _rounding(own.rows, own.figures[name], own.is_whole[name], addends)


def _rounding(rows: int, total: float, is_whole: bool, addends: int) -> float:
    """What rounding each figure can explain of a difference in a column's total."""
    halves, size = rows * (addends + 1) / 2, abs(total)
    return max(halves * _CENT, min(halves, size * _ROUNDED_SHARE) if is_whole else 0) + size * 1e-12


def _together(totals: Sequence[_Totals]) -> _Totals:
    names = totals[0].figures
    return _Totals(
        sum(own.rows for own in totals),
        sum(own.hashes for own in totals),
        {name: sum(own.figures[name] for own in totals) for name in names},
        {name: all(own.is_whole[name] for own in totals) for name in names},
    )


def _has_their_total(own: _Totals, theirs: _Totals, name: str, addends: int) -> bool:
    return own.figures[name] != 0 and abs(own.figures[name] - theirs.figures[name]) <= _slack(own, name, addends)


def _cells_of(by_label: pl.DataFrame, name: str) -> pl.DataFrame:
    return by_label.select(**{role: f"{name} {role}" for role in (_OWN, _THEIRS, _FIRST, _ADDENDS, _NEGATIVE)})


def _is_near(total: float, theirs: float) -> bool:
    return abs(total - theirs) < _NEAR_TOTAL * abs(theirs)


def _adds_up(cells: pl.DataFrame, addends: int) -> bool:
    return bool(cells.select(_agrees(addends).all()).item())


def _agrees(addends: int) -> pl.Expr:
    own, halves = pl.col(_OWN), (addends + 1) / 2
    rounded = (own.abs() * _ROUNDED_SHARE).clip(upper_bound=halves) * (own % 1 == 0)
    slack = pl.max_horizontal(rounded, halves * _CENT) + own.abs() * 1e-12
    return (own - pl.col(_THEIRS)).abs() <= slack


def _digits(cells: pl.DataFrame) -> float:
    """Zeros at the end of all of them do not count: 1,000 and 2,000 are 3,000 as easily as 1 and 2 are 3.

    Nor do the last digits where they differ, although rounding may explain that.
    """
    proofs = cells.filter(pl.col(_ADDENDS) > 1)
    sums = proofs[_OWN].abs()
    unit = 1 if (sums % 1 == 0).all() else _CENT
    while sums.sum() and (sums / unit % 10 == 0).all():
        unit *= 10
    near_misses = 2 * (proofs[_OWN] - proofs[_THEIRS]).abs() / unit + 1
    return float(((sums / unit + 1) / near_misses).log10().sum())


def _is_proportional(cells: pl.DataFrame) -> bool:
    """Whether the first addend has the same share of every sum, but for rounding."""
    first, own = pl.col(_FIRST), pl.col(_OWN)
    slack = pl.when((first % 1 == 0).all()).then(1).otherwise(_CENT)
    return bool(cells.select(((first - own * first.sum() / own.sum()).abs() <= slack).all()).item())
