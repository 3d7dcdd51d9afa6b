"""Finding the table in a sample: its header, its width and its habits."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from dropload import limits
from dropload.errors import Held
from dropload.feeds import Settings
from dropload.formats.dialect import SEP_LINE
from dropload.formats.rows import Row
from dropload.layout.body import Body
from dropload.layout.header import header_around, is_complete, is_units, joined
from dropload.layout.keywords import header_words, is_note, is_prose, is_total_label
from dropload.spelling.looks import DATE, FIGURES, TEXT, YEAR, is_rule

_ENOUGH_ROWS = 40  # of one table, to know what its rows are like


@dataclass(frozen=True)
class Table:
    above: list[Row]  # every row before the body, the header among them
    header: list[Row]
    headers: list[str | None]
    body: Body
    body_line: int
    width: int  # of most rows
    widths: range  # of the rows that load
    has_sections: bool
    first_section: Row | None
    evidence: list[str]


@dataclass
class _Run:
    """Rows of two cells or more, from one row of labels to the next."""

    head: Row | None = None
    rows: list[Row] = field(default_factory=list)


def find_table(sample: list[Row], settings: Settings, is_first: bool) -> Table | None:
    """The first table in the sample, or None if it has no cells."""
    skip = settings.skip_lines if is_first else None
    rows = [row for row in sample if row.filled and not is_rule(row.text) and not SEP_LINE.fullmatch(row.text)]
    if not rows:
        return None
    if (widest := len(rows[len(rows) // 2].cells)) > limits.COLUMNS:
        raise Held(f"The table has {widest:,} columns, past the limit of {limits.COLUMNS:,}.")
    if skip is None:
        head, start, body, why = _locate(rows)
    else:
        count = 1 if settings.header_rows is None else settings.header_rows
        below = rows[count : count + _ENOUGH_ROWS]
        head, start, body, why = rows[min(count, len(rows)) - 1], rows[0], _body_of(below), "set"

    if settings.header_rows is None and skip is None:
        header = header_around(sample, sample.index(head), body) if head else []
    else:
        count = 1 if settings.header_rows is None else settings.header_rows
        end = rows.index(head) + 1 if head else rows.index(start) + count
        header = rows[max(0, end - count) : end]
        start = head or start
    body_line = header[-1].last_line + 1 if header else start.line
    below = [row for row in rows if row.line >= body_line]
    width, widths = _widths(header, below, body, settings)
    header = [_without_stray_blank(row, width) for row in header]
    has_sections, first_section = _sections(sample, header, body_line, body)
    has_sections = has_sections if settings.sections is None else settings.sections
    where = f"header on line {header[0].line}" if header else f"no header, data from line {start.line}"
    return Table(
        above=[row for row in sample if row.line < body_line],
        header=header,
        headers=joined(header, max([width, *(row.filled[-1] + 1 for row in header)])),
        body=body,
        body_line=body_line,
        width=width,
        widths=widths,
        has_sections=has_sections,
        first_section=first_section if has_sections else None,
        evidence=[
            f"{where}: {why}",
            *["short rows are padded: the file leaves out empty last fields"] * (widths.start < width),
        ],
    )


def _locate(rows: list[Row]) -> tuple[Row | None, Row, Body, str]:
    """The last row of the header if there is one, the table's first row, its body, and why."""
    wide = [row for row in rows if len(row.filled) > 1]
    if len(wide) < len(rows) / 10 and len(wide) < 3 and len(rows) > 10 or not wide:
        return _locate_one_column(rows)
    runs = _runs(wide)
    run = next(run for at, run in enumerate(runs) if not _is_preamble(run, runs[at + 1 :]))
    if run.head:
        return run.head, run.head, _body_of(run.rows), "its cells are labels, above columns of numbers or dates"
    return _locate_by_fill(run.rows, rows)


def _runs(wide: list[Row]) -> list[_Run]:
    runs = [_Run()]
    for at, row in enumerate(wide):
        run = runs[-1]
        if len(run.rows) >= _ENOUGH_ROWS and _body_of(run.rows[-10:]).fill > 2 or len(run.rows) >= 150:
            break
        if _heads(row, wide[at + 1 : at + 9], run):
            runs.append(_Run(row))
        else:
            run.rows.append(row)
    return [run for run in runs if run.rows] or [_Run(None, wide)]


def _heads(row: Row, following: list[Row], run: _Run) -> bool:
    """Whether the row labels the rows after it, rather than being one more row of the run."""
    before = run.rows[-1] if run.rows else run.head
    same_shape = before is not None and len(before.cells) == len(row.cells) and len(before.filled) >= len(row.filled)
    if run.rows and before and same_shape and row.looks == before.looks and row.has_figures:
        return False
    below = _body_of([other for other in following if other.has_figures][:6])
    if len(below.rows) < min(len(following), 6) / 3 or len(row.filled) < min(below.fill / 4, 3):
        return False
    agree, clash = below.agreement(row)
    continues = before is not None and same_shape and before.last_line + 1 == row.line
    if below.is_scale(row):
        after_data = bool(run.rows) and Body(run.rows[-1:]).fill >= below.least_fill and run.rows[-1].has_figures
        named = run.head is not None and is_complete([run.head], below) and bool(row.cell(below.key))
        return not named and not (after_data and run.head)
    if clash <= agree and not (clash and not row.has_figures):
        return False
    if not continues or before is None or (clash > 1 and not agree):
        return True
    if run.rows and run.head:
        return False  # one odd row among the data
    return is_units(row, below) or bool(is_note(before.label)) or header_words(row) >= header_words(before)


def _is_preamble(run: _Run, later: list[_Run]) -> bool:
    """Whether the run is titles, or keys and values, above a table that is still to come."""
    if not later:
        return False
    main = max(later, key=lambda other: len(other.rows) * Body(other.rows).fill)
    own, body = Body(run.rows), _body_of(main.rows)
    alike = sum(len(row.cells) == body.width and not body.is_sparse(row) and _is_data(row, body) for row in run.rows)
    if alike > len(run.rows) / 2:
        return run.head is None and len(run.rows) == 1
    share = len(run.rows) * own.fill / (len(main.rows) * body.fill)
    is_regular = Counter(row.looks.replace(YEAR, "9") for row in run.rows).most_common(1)[0][1] > len(run.rows) * 0.7
    if own.fill <= 2 < body.fill:
        return not (run.head and is_regular and not is_note(run.rows[0].label)) or (share <= 0.4 and len(run.rows) <= 6)
    if run.head is None:
        return len(run.rows) <= 4 or not is_regular and share < 1
    return len(run.rows) <= 2 and share <= 0.4


def _locate_by_fill(wide: list[Row], rows: list[Row]) -> tuple[Row | None, Row, Body, str]:
    """With no labels above figures, the table starts at its first full row."""
    whole = _body_of(wide)
    most = max(
        len(row.filled) for row in wide[:_ENOUGH_ROWS] if len(row.cells) in range(whole.width - 1, whole.width + 2)
    )
    full = [
        row for row in wide if len(row.cells) >= whole.width - 1 and len(row.filled) >= max(whole.fill * 0.75, most / 2)
    ]
    start = next((row for row in full if _is_data(row, whole) or not row.has_figures), wide[0])
    for title, row in pairwise(full[:5]):
        is_title = is_note(title.label) or title.has_figures or title.last_line + 1 < row.line
        if (
            title is start
            and not whole.typed
            and header_words(row) > header_words(title)
            and (is_title or header_words(row) >= 0.5 > header_words(title))
        ):
            start = row
    below = [row for row in wide if row.line > start.line]
    body = _body_of(below)
    repeats = any(
        start.cell(at) == row.cell(at) for row in below[:20] if row.cells != start.cells for at in start.filled[:20]
    )
    is_label = not (start.has_figures and below) and not body.agreement(start).agree
    if is_label and not (repeats and not header_words(start)) or (not below and not _is_mostly_figures(start)):
        return start, start, body, "it is the first full row, and none of its cells looks like a value"
    above = rows[rows.index(start) - 1] if start is not rows[0] else None
    if above and above.filled[0] > whole.key and len(above.cells) == whole.width and whole.agreement(above).clash:
        return above, above, whole, "it labels a column of numbers or dates"
    earlier = (row for row in wide if len(row.cells) == whole.width and _is_data(row, whole) and not is_note(row.label))
    first = min(start, next(earlier, start), key=lambda row: row.line)
    return None, first, whole, "the first row looks like the rows below it"


def _locate_one_column(rows: list[Row]) -> tuple[Row | None, Row, Body, str]:
    body = Body(rows[len(rows) // 4 :][:_ENOUGH_ROWS] if len(rows) > 3 else rows[1:] or rows)
    if body.typed or body.shapes:
        first = next((at for at, row in enumerate(rows) if _is_data(row, body)), 0)
        while first > 1 and TEXT not in rows[first - 1].looks:
            first -= 1
        if first == 0:
            return None, rows[0], body, "the first line looks like the lines below it"
        if (
            first == 1
            or header_words(rows[first - 1]) >= header_words(rows[0])
            or rows[1].line > rows[0].line + 1
            or is_prose(rows[0].label)
        ):
            return rows[first - 1], rows[first - 1], body, "it is the last label above the values"
    # Titles are few, and an empty line parts them from the table.
    gaps = [at for at, (upper, lower) in enumerate(pairwise(rows), 1) if lower.line > upper.last_line + 1]
    head = rows[0]
    if (
        gaps
        and gaps[0] <= 4
        and gaps[0] < len(rows) - 1
        and len(gaps) <= 2
        and (is_prose(head.label) or header_words(rows[gaps[0]]) > 0)
    ):
        head = rows[gaps[0]]
    return head, head, body, "it is the first line of the one column"


def _body_of(rows: Sequence[Row]) -> Body:
    sound = [row for row in rows if not row.fault and not is_total_label(row.label)] or list(rows)
    with_figures = [row for row in sound if row.has_figures and not is_note(row.label)]
    return Body((with_figures if len(with_figures) >= len(sound) / 3 else sound)[:_ENOUGH_ROWS])


def _is_data(row: Row, body: Body) -> bool:
    agree, clash = body.agreement(row)
    return agree > clash


def _is_mostly_figures(row: Row) -> bool:
    return sum(look in FIGURES and look not in (YEAR, DATE) for look in row.looks) >= len(row.filled) / 3


def _widths(header: list[Row], below: list[Row], body: Body, settings: Settings) -> tuple[int, range]:
    """The usual number of fields, and the numbers that a row may have."""
    rows = [row for row in below if not row.fault and (len(row.filled) > 1 or len(body.used) == 1)]
    counts = Counter(len(row.cells) for row in rows)
    named = max((row.filled[-1] + 1 for row in header), default=0)
    given = max((len(row.cells) for row in header), default=0)
    width = body.width or given
    spills = [row for row in rows if len(row.cells) == width and any(row.cells[given:])]
    if header and (
        counts[given] > len(rows) / 10
        and counts[width] < len(rows) * 0.9
        and (given > width or spills)
        or spills
        and named > width * 0.6
    ):
        width = given
    if header and width < named and not any("" in row.cells[:named] and len(row.cells) == width + 1 for row in header):
        width = named

    def is_habit(count: int, share: float) -> bool:
        return count >= min(2, len(rows)) and count >= len(rows) * share

    trailing = Counter(len(row.cells) for row in rows if len(row.cells) > width and not any(row.cells[width:]))
    widest = max(trailing) if trailing and is_habit(trailing.total(), 0.25) else width
    ends_named = header and is_habit(counts[named], 0.25)
    least = named if ends_named and named < width else width
    short = [row for row in rows if len(row.cells) < least and not body.agreement(row).clash and not is_note(row.label)]
    lengths = {len(row.cells) for row in short}
    drops_blanks = short and not any(len(row.cells) == width and not row.cells[-1] for row in rows)
    only_text = short and not any(row.look(at) in FIGURES for row in rows[:50] for at in range(min(lengths), width))
    habit = drops_blanks and is_habit(len(short), 0.25 if only_text or len(lengths) > 1 else 0.6)
    if settings.short_rows == "pad" or (habit and settings.short_rows is None):
        least = 1 if settings.short_rows or len(lengths) > 1 else min(lengths)
    return width, range(least, widest + 1)


def _without_stray_blank(row: Row, width: int) -> Row:
    """A header with one delimiter too many, which would shift every name after it."""
    if len(row.cells) == width + 1 and row.cells[-1] and "" in row.cells:
        at = list(row.cells).index("")
        return replace(row, cells=[*row.cells[:at], *row.cells[at + 1 :]])
    return row


def _sections(sample: list[Row], header: list[Row], body_line: int, body: Body) -> tuple[bool, Row | None]:
    """Whether lone labels head groups of rows, and the first one if it stands above the header."""
    if len(body.used) < 2:
        return False, None
    rows = [row for row in sample if row.filled and not is_rule(row.text)]
    titles = {row.label for row in rows if row.line < body_line}
    starts_body = apart = repeated = count = 0
    for before, row, after in zip([None, *rows], rows, rows[1:], strict=False):
        if row.line < body_line or not is_heading(row, body) or len(after.filled) < 2 or row.label in titles:
            continue
        count += 1
        first = not any(len(other.filled) > 1 and other.line >= body_line for other in rows[: rows.index(row)])
        stands_out = row.label.endswith(":") or (before is not None and before.last_line + 1 < row.line)
        starts_body += first * (
            1 + (stands_out or len(row.cells) < body.width or body.kinds[body.key] != TEXT or body.key in body.shapes)
        )
        apart += stands_out or (before is not None and bool(is_total_label(before.label)))
        repeated += any(after.cells == upper.cells for upper in header)
    over_header = [row for row in rows if header and row.line < header[0].line][-1:]
    if repeated and repeated == count and over_header and is_heading(over_header[0], body):
        return True, over_header[0]
    return starts_body > 1 or (starts_body > 0 and count > 1) or apart > 1, None


def is_heading(row: Row, body: Body) -> bool:
    """A lone label at the left, which is neither a value of its column nor a note."""
    if len(row.filled) != 1 or row.fault or row.filled[0] > body.key + 1 or len(row.label) > 100:
        return False
    is_remark = is_note(row.label) and not row.label.endswith(":") and ": " not in row.label and row.label[0] not in "*"
    return not body.agreement(row).agree and not is_remark and sum(map(str.isdigit, row.label)) < 9
