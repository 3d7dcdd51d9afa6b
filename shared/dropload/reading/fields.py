"""The columns that a file offers: its own, named, and those derived from its layout and headers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from dropload.columns.interpret import Question
from dropload.columns.periods import is_period, month_number, split_period
from dropload.columns.tally import Tally
from dropload.errors import Held, quoted
from dropload.feeds import ColumnSettings, Settings
from dropload.layout.walk import SECTION
from dropload.names import header_key, snake_case, unused
from dropload.profile import Kind

_NOT_SET = ColumnSettings(position=1)


@dataclass(frozen=True, eq=False)
class Field:
    name: str
    key: str  # by which a feed knows it again: its header's key, or a key in <> for what has no fixed header
    question: Question
    position: int | None = None
    header: str | None = None
    source: str | None = None  # its column in the frames; without one it is `constant` on every row
    constant: str | None = None
    is_pinned: bool = False  # the settings give its name
    is_period: bool = False

    @property
    def cells(self) -> pl.Expr:
        return pl.col(self.source) if self.source else pl.repeat(self.constant, pl.len(), dtype=pl.String)


def fields_of(
    headers: Sequence[str | None], sources: Sequence[str], tallies: dict[str, Tally], settings: Settings
) -> list[Field]:
    pins = [_pin_for(position, header, settings) for position, header in enumerate(headers, 1)]
    for pin in settings.columns:
        if pin.position and pin.position > len(headers) and not pin.ignore:
            raise Held(
                f"The feed's settings name column {pin.position}, but the file has {len(headers)} columns.", "columns"
            )
    periods = [at for at, header in enumerate(headers) if header and split_period(header)]
    splits_itself = len(periods) == 1 and not any(pin.header_pattern for pin in pins) and not pins[periods[0]].name

    taken = [pin.name for pin in pins if pin.name]
    names: list[str] = []
    for at, (header, pin) in enumerate(zip(headers, pins, strict=True)):
        plain = snake_case(header or "") or f"column_{at + 1}"
        names.append(pin.name or ("" if splits_itself and at == periods[0] else unused(plain, [*taken, *names])))

    def free(name: str, prefix: str) -> str:
        names.append(unused(prefix + name if name in names else name, names))
        return names[-1]

    def make(name: str, key: str, tally: Tally, pin: ColumnSettings, kind: Kind | None = None, **where: Any) -> Field:
        pin = next((other for other in settings.columns if other.name == name), pin) if pin is _NOT_SET else pin
        if settings.types == "text" and not pin.type:
            tally = replace(tally, has_wrapped_codes=False)
        pinned = pin.type or ("text" if settings.types == "text" else kind)
        question = Question(
            name, tally, pin.date_order or settings.date_order, pin.decimal_mark or settings.decimal_mark, pinned
        )
        return Field(name, key, question, **where)

    own, derived, seen = [], [], Counter[str]()
    for at, (header, source, pin) in enumerate(zip(headers, sources, pins, strict=True)):
        key = header_key(header or "") or "<blank>"
        seen[key] += 1
        name, key = names[at], key if seen[key] == 1 else f"{key}<{seen[key]}>"
        parts, prefix = None, ""
        if pin.ignore:
            continue
        if pin.header_pattern:
            parts, prefix = _groups(pin, header, at + 1), f"{name}_"
        elif not name:
            parts, prefix, name = split_period(header or ""), "period_", free("value", "period_")
        varies = parts is not None or bool(pin.name and pin.position)
        where: dict[str, Any] = {"position": at + 1, "header": header, "source": source, "is_pinned": bool(pin.name)}
        is_dated = not varies and is_period(header or "")
        own.append(make(name, f"<{name}>" if varies else key, tallies[source], pin, is_period=is_dated, **where))
        for part, value in (parts or {}).items():
            column = free(part, prefix)
            kind: Kind | None = "text" if part == "type" else None
            derived.append(make(column, f"<{column}>", Tally.of(value), _NOT_SET, kind, constant=value))
    if SECTION in tallies:
        derived.append(make(free("section", "table_"), "<section>", tallies[SECTION], _NOT_SET, "text", source=SECTION))
    return own + derived


def _pin_for(position: int, header: str | None, settings: Settings) -> ColumnSettings:
    def names_it(pin: ColumnSettings) -> bool:
        if pin.position or pin.header:
            return (
                pin.position == position if pin.position else header_key(pin.header or "") == header_key(header or "")
            )
        if pin.header_pattern:
            return pin.header_pattern.search(header or "") is not None
        return pin.name == (snake_case(header or "") or f"column_{position}")

    return next(filter(names_it, settings.columns), _NOT_SET)


def _groups(pin: ColumnSettings, header: str | None, position: int) -> dict[str, str | None]:
    found = pin.header_pattern and pin.header_pattern.search(header or "")
    if not found:
        raise Held(
            f"The header of column {position}, {quoted(header or '')}, does not match its header_pattern.", "columns"
        )
    return {
        name: month_number(value) if name == "month" and value else value or None
        for name, value in found.groupdict().items()
    }
