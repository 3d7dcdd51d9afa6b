"""The columns that a part offers: its own, named, and those derived from its layout and headers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import polars as pl

from dropload.column_types import Kind
from dropload.columns.periods import is_period, month_number, split_period
from dropload.columns.subject import Subject
from dropload.columns.tally import Tally
from dropload.errors import Held, quoted
from dropload.feeds import ColumnSettings, Settings
from dropload.layout.sections import SECTION
from dropload.names import header_key, snake_case, unused
from dropload.parts.part import PARENT_KEY, SHEET

SECTION_KEY = "<section>"
_NOT_SET = ColumnSettings(position=1)

BySheet = Mapping[str, str | None]  # a value for each sheet; text has one sheet, whose name is empty


@dataclass(frozen=True, eq=False)
class Field:
    name: str
    key: str  # by which a feed knows it again: its header's key, or a key in <> for what has no fixed header
    subject: Subject
    position: int | None = None
    header: str | None = None
    source: str | None = None  # its column in the frames; without one it is `constant` on every row
    constant: str | None = None
    by_sheet: BySheet | None = None  # what each sheet's title says; its source is then `_sheet`
    is_pinned: bool = False  # the settings give its name
    is_period: bool = False  # its header names a period, and it stays a column of its own
    says_period: bool = False  # it is taken from a header, as `year` and `month` are
    is_optional: bool = False  # a table of the user's own need not have a column for it

    @property
    def is_stated(self) -> bool:
        """Whether the file says it of itself, in its path or a title."""
        return not self.source and not self.says_period

    @property
    def cells(self) -> pl.Expr:
        if self.by_sheet and len(self.by_sheet) > 1:
            return pl.col(SHEET).replace_strict(self.by_sheet, default=None, return_dtype=pl.String)
        if self.by_sheet:
            return pl.repeat(next(iter(self.by_sheet.values())), pl.len(), dtype=pl.String)
        return pl.col(self.source) if self.source else pl.repeat(self.constant, pl.len(), dtype=pl.String)


@dataclass(frozen=True)
class _Column:
    """One of the file's own columns, with what the settings say of it."""

    position: int
    header: str | None
    key: str
    source: str
    pin: ColumnSettings


class _Names:
    """Hands out column names, each once."""

    def __init__(self, taken: Sequence[str]) -> None:
        self._taken = list(taken)

    def take(self, name: str, prefix_if_taken: str = "") -> str:
        wanted = prefix_if_taken + name if name in self._taken else name
        self._taken.append(unused(wanted, self._taken))
        return self._taken[-1]


def fields_of(
    headers: Sequence[str | None],
    sources: Sequence[str],
    tallies: Mapping[str, Tally],
    settings: Settings,
    splits: bool = True,
) -> list[Field]:
    """Unless it `splits`, a lone header with a year and a month stays an ordinary column."""
    columns = _columns(headers, sources, settings)
    period_column = _lone_period_column(columns) if splits else None
    names = _Names([column.pin.name for column in columns if column.pin.name])
    own_names = {
        column.position: column.pin.name or names.take(_plain_name(column.header, column.position))
        for column in columns
        if column is not period_column
    }
    own: list[Field] = []
    derived: list[Field] = []
    for column in columns:
        if column.pin.ignore:
            continue
        if column is period_column:
            name = names.take("value", "period_")
            derived += _constants(split_period(column.header or "") or {}, "period_", names, settings)
        else:
            name = own_names[column.position]
            derived += _constants(_pattern_groups(column), f"{name}_", names, settings)
        own.append(_own_field(column, name, tallies[column.source], settings, column is period_column))
    if SECTION in tallies:
        subject = _subject(names.take("section", "table_"), tallies[SECTION], _NOT_SET, settings, "text")
        derived.append(Field(subject.name, SECTION_KEY, subject, source=SECTION))
    if PARENT_KEY in tallies:
        subject = _subject(names.take("parent_key"), tallies[PARENT_KEY], _NOT_SET, settings)
        derived.append(Field(subject.name, "<parent_key>", subject, source=PARENT_KEY))
    return own + derived


def constant_field(name: str, value: str | None, settings: Settings, kind: Kind | None = None) -> Field:
    return Field(name, f"<{name}>", _subject(name, Tally.of(value), _NOT_SET, settings, kind), constant=value)


def title_key(name: str) -> str:
    return f"<title {name}>"


def _stated_field(name: str, values: BySheet, settings: Settings) -> Field:
    distinct = set(values.values())
    return (
        constant_field(name, distinct.pop(), settings) if len(distinct) == 1 else _sheets_field(name, values, settings)
    )


def _sheets_field(name: str, values: BySheet, settings: Settings) -> Field:
    tally = Tally()
    for value in values.values():
        tally.absorb(Tally.of(value))
    return Field(name, f"<{name}>", _subject(name, tally, _NOT_SET, settings), source=SHEET, by_sheet=values)


def period_fields(
    taken: Sequence[str], tally: Tally, cells: Mapping[str, Sequence[str | None]], settings: Settings
) -> list[Field]:
    """`value`, and then `year` and the like, named as for a lone header. `cells` are all their values."""
    names = _Names(taken)
    name = names.take("value", "period_")
    derived = _constants({wanted: own[0] for wanted, own in cells.items()}, "period_", names, settings)
    for field, own in zip(derived, cells.values(), strict=True):
        for cell in list(dict.fromkeys(own))[1:]:
            field.subject.tally.absorb(Tally.of(cell))
    return [Field(name, f"<{name}>", _subject(name, tally, _NOT_SET, settings)), *derived]


def with_stated(
    fields: Sequence[Field],
    by_settings: Mapping[str, BySheet],
    by_folders: Mapping[str, str | None],
    by_titles: Mapping[str, BySheet],
    settings: Settings,
) -> list[Field]:
    """With the columns that the path and the titles give. A file's own column wins over one that is not set."""
    taken = {field.name.casefold() for field in fields}
    if clash := next((name for name in by_settings if name.casefold() in taken), None):
        raise Held(
            f"The file has a column {quoted(clash)}, and the settings take one of that name from its path or title. "
            "Give that one another name.",
            "columns",
        )
    ignored = {pin.name for pin in settings.columns if pin.ignore and pin.name}
    taken |= {name.casefold() for name in (*by_settings, *ignored)}
    of_folders = [constant_field(name, value, settings) for name, value in by_folders.items() if name not in taken]
    of_titles = [
        replace(_sheets_field(name, values, settings), key=title_key(name))
        for name, values in by_titles.items()
        if name not in taken and name not in by_folders
    ]
    of_settings = [_stated_field(name, values, settings) for name, values in by_settings.items()]
    return [*fields, *(replace(field, is_optional=True) for field in (*of_folders, *of_titles)), *of_settings]


def _columns(headers: Sequence[str | None], sources: Sequence[str], settings: Settings) -> list[_Column]:
    for pin in settings.columns:
        if pin.position and pin.position > len(headers) and not pin.ignore:
            raise Held(
                f"The feed's settings name column {pin.position}, but the file has {len(headers)} columns.", "columns"
            )
    columns, seen = list[_Column](), Counter[str]()
    for position, (header, source) in enumerate(zip(headers, sources, strict=True), 1):
        key = header_key(header or "") or "<blank>"
        seen[key] += 1
        numbered_key = key if seen[key] == 1 else f"{key}<{seen[key]}>"
        pin = next((pin for pin in settings.columns if is_meant(pin, position, header)), _NOT_SET)
        if len(pin.headers) > 1 and not pin.name:  # all its spellings go into the column of the first
            pin = pin.model_copy(update={"name": snake_case(pin.headers[0])})
        if pin.name and not pin.ignore and any(other.pin.name == pin.name for other in columns):
            raise Held(f"Two of the file's columns are set to go into {quoted(pin.name)}.", "columns")
        columns.append(_Column(position, header, numbered_key, source, pin))
    return columns


def is_meant(pin: ColumnSettings, position: int, header: str | None) -> bool:
    if pin.position:
        return pin.position == position
    if pin.header:
        return header_key(header or "") in map(header_key, pin.headers)
    if pin.header_pattern:
        return pin.header_pattern.search(header or "") is not None
    return pin.name == _plain_name(header, position) and not (pin.from_path or pin.from_title)


def _plain_name(header: str | None, position: int) -> str:
    return snake_case(header or "") or f"column_{position}"


def _lone_period_column(columns: Sequence[_Column]) -> _Column | None:
    """The only column headed like 2025_Mar_Actual, unless the settings say what to make of it."""
    periods = [column for column in columns if split_period(column.header or "")]
    has_patterns = any(column.pin.header_pattern for column in columns)
    if len(periods) != 1 or has_patterns or periods[0].pin.name:
        return None
    return periods[0]


def _own_field(column: _Column, name: str, tally: Tally, settings: Settings, is_split: bool) -> Field:
    pin = column.pin
    header_varies = is_split or bool(pin.header_pattern) or bool(pin.name and pin.position)
    return Field(
        name,
        key=f"<{name}>" if header_varies else column.key,
        subject=replace(_subject(name, tally, pin, settings), which=_which(column)),
        position=column.position,
        header=column.header,
        source=column.source,
        is_pinned=bool(pin.name),
        is_period=not header_varies and is_period(column.header or ""),
    )


def _which(column: _Column) -> tuple[str, str | int] | None:
    """As its entry in the settings says it, if it has one: only a column's first entry counts."""
    pin = column.pin
    if pin is _NOT_SET:
        return ("header", column.header) if column.header else ("position", column.position)
    if pin.position:
        return "position", pin.position
    if pin.header:
        return "header", pin.headers[0]
    return ("header_pattern", pin.header_pattern.pattern) if pin.header_pattern else None


def _constants(values: Mapping[str, str | None], prefix: str, names: _Names, settings: Settings) -> list[Field]:
    fields = []
    for wanted, value in values.items():
        name = names.take(wanted, prefix)
        field = constant_field(name, value, settings, "text" if wanted == "type" else None)
        fields.append(replace(field, says_period=True))
    return fields


def _subject(name: str, tally: Tally, pin: ColumnSettings, settings: Settings, kind: Kind | None = None) -> Subject:
    if pin is _NOT_SET:
        pin = next((other for other in settings.columns if other.name == name), _NOT_SET)
    if settings.types == "text" and not pin.type:
        tally, kind = replace(tally, has_wrapped_codes=False), "text"
    date_order = pin.date_order or settings.date_order
    decimal_mark = pin.decimal_mark or settings.decimal_mark
    return Subject(
        name, tally, date_order, decimal_mark, pin.type or kind, years=pin.years, swapped_dates=pin.swapped_dates
    )


def _pattern_groups(column: _Column) -> dict[str, str | None]:
    if not column.pin.header_pattern:
        return {}
    header = column.header or ""
    found = column.pin.header_pattern.search(header)
    if not found:
        raise Held(
            f"The header of column {column.position}, {quoted(header)}, does not match its header_pattern.", "columns"
        )
    groups = {name: value or None for name, value in found.groupdict().items()}
    if month := groups.get("month"):
        groups["month"] = month_number(month)
    return groups
