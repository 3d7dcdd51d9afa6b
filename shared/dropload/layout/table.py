"""The table in a sample: its header, what its rows are like, and its habits."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from dropload import limits
from dropload.errors import Held
from dropload.feeds import Settings
from dropload.formats.dialect import SEP_LINE
from dropload.formats.rows import Row
from dropload.layout.body import Body
from dropload.layout.envelope import Envelope, find_envelope, is_trailer_type
from dropload.layout.first_row import Start
from dropload.layout.header import header_around, joined
from dropload.layout.keywords import is_leader
from dropload.layout.known import known_start, recipe_for
from dropload.layout.labels import label_above
from dropload.layout.sections import find_sections, is_heading
from dropload.layout.start import find_start
from dropload.layout.widths import aligned, row_widths, with_learnt_widths
from dropload.recipe import Recipe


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
    first_section: Row | None  # a heading above the header
    evidence: list[str]
    why: str  # it starts where it does
    first_line: int  # of its own: what is above that belongs to other tables
    pads_empty_ends: bool = True  # a row may lack last fields that are empty in others
    foreign_lines: frozenset[int] = frozenset()  # of the small tables among its titles
    known: Recipe | None = None  # how its feed has read it before
    others: Sequence[Recipe] = ()  # the feed's other tables, whose headers end this one
    is_tagged: bool = False  # each line says what it is, so nothing is taken for a footer
    envelope: Envelope | None = None  # around its records, which are all of one type
    trailer_lines: Sequence[int] = ()  # where batches end, if it is one of several record types

    @property
    def label(self) -> Row | None:
        """The short line directly above the header."""
        return label_above(self.above, self.header[0]) if self.header else None

    @property
    def sampled_headers(self) -> list[str | None]:
        """Of the columns that count, as far as the sample shows."""
        if not self.header:
            return self.headers
        return [header for at, header in enumerate(self.headers) if header or at in self.body.used]


def find_table(sample: list[Row], settings: Settings, is_first: bool, recipes: Sequence[Recipe] = ()) -> Table | None:
    """The first table in the sample, or None if it has no cells."""
    rows = [row for row in sample if row.filled and not row.is_rule and not SEP_LINE.fullmatch(row.text)]
    if not rows:
        return None
    if len(rows[len(rows) // 2].cells) > limits.COLUMNS:
        raise Held(f"The table has more columns than the limit of {limits.COLUMNS:,}.")
    starts_here = is_first and settings.skip_lines is not None
    is_pinned = starts_here or settings.header_rows is not None
    if (not is_pinned or settings.header_rows == 0) and (enveloped := _in_envelope(sample, settings, recipes)):
        return enveloped
    header, start = _header(sample, rows, settings, starts_here)
    if not is_pinned and (hinted := known_start(rows, header, start, recipes, bool(settings.table_number))):
        start = hinted
        header = header_around(sample[sample.index(start.row) :], 0, start.body) if start.is_header else []
    return table_at(sample, header, start, settings, recipes)


def _in_envelope(sample: list[Row], settings: Settings, recipes: Sequence[Recipe]) -> Table | None:
    """Records of one type under a header record, which is no row of column names."""
    envelope = find_envelope(sample)
    if envelope is None or len(envelope.detail_types) != 1 or not envelope.has_headers_unlike_details:
        return None
    first = envelope.details[0]
    if any(_names_the_columns(header, first) for header in envelope.headers.values()):
        return None
    above = [row for row in sample if envelope.first_line <= row.line < first.line and row.filled]
    if not all(map(envelope.is_header, above)):
        return None
    start = Start(first, False, Body.of(envelope.details), "its records stand under a header record")
    rows = [row for row in sample if row.line < first.line or not (envelope.is_header(row) or envelope.is_trailer(row))]
    return replace(table_at(rows, [], start, settings, recipes), envelope=envelope)


def _names_the_columns(header: Row, first: Row) -> bool:
    """`H,sku,qty` above `D,K-11,4`."""
    return not header.has_figures and len(header.filled) >= len(first.filled)


def table_at(
    sample: list[Row], header: list[Row], start: Start, settings: Settings, recipes: Sequence[Recipe] = ()
) -> Table:
    """The table with this header, and with the habits that the sample and its recipe show."""
    body, body_line = start.body, header[-1].last_line + 1 if header else start.row.line
    below = [row for row in sample if row.line >= body_line and row.filled and not row.is_rule]
    names = [aligned(row, below, body) for row in header]
    width, widths = row_widths(names, below, body, settings.short_rows)
    known = recipe_for(joined(names, width), recipes)
    if known and not settings.short_rows:
        width, widths = with_learnt_widths(width, widths, below, known)
    where = f"header on line {header[0].line}" if header else f"no header, data from line {body_line}"
    evidence = [f"{where}: {start.why}"]
    if widths.start < width:
        evidence.append("short rows are padded: the file leaves out empty fields at the end of a row")
    table = Table(
        above=[row for row in sample if row.line < body_line],
        header=header,
        headers=joined(names, width),
        body=body,
        body_line=body_line,
        width=width,
        widths=widths,
        has_sections=False,
        first_section=None,
        evidence=evidence,
        why=start.why,
        first_line=sample[0].line,
        pads_empty_ends=settings.short_rows is None,
        known=known,
        others=[recipe for recipe in recipes if recipe is not known and recipe.outline.headers],
    )
    return table if settings.sections is False else _with_sections(table, sample, below, bool(settings.sections))


def _with_sections(table: Table, sample: list[Row], below: list[Row], is_set: bool) -> Table:
    has_sections, first_section = find_sections(sample, table.header, table.body_line, table.body)
    if table.known and table.known.has_sections:  # so one label is enough
        if table.known.has_section_above_header:
            first_section = first_section or table.label
        more_may_follow = len(sample) >= limits.SAMPLE_ROWS
        has_heading = any(is_heading(row, table.body) for row in below[:-1])
        has_sections = has_sections or first_section is not None or has_heading or more_may_follow
    if not (has_sections or is_set):
        return table
    return replace(table, has_sections=True, first_section=first_section)


def _without_header_and_trailer_records(rows: list[Row]) -> list[Row]:
    """Or the last of two detail records would pass for labels above the trailer's figures."""
    first, *rest = rows
    if not rest or not is_leader(first, rest[0]):
        return rows
    return rest[:-1] if len(rest) > 1 and is_trailer_type(rest[-1].label) else rest


def _header(sample: list[Row], rows: list[Row], settings: Settings, starts_here: bool) -> tuple[list[Row], Start]:
    count = settings.header_rows
    if starts_here:
        count = 1 if count is None else count
        return rows[:count], Start(rows[0], bool(count), Body.of(rows[count:]), "set")
    start = find_start(_without_header_and_trailer_records(rows))
    if count is None:
        return header_around(sample, sample.index(start.row), start.body) if start.is_header else [], start
    first = max(0, rows.index(start.row) + 1 - max(count, 1)) if start.is_header else rows.index(start.row)
    return rows[first : first + count], Start(rows[first], bool(count), Body.of(rows[first + count :]), "set")
