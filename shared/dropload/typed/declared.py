"""Which of a part's columns each check in the settings is about."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from dropload.errors import quoted
from dropload.feeds import ColumnSettings
from dropload.names import snake_case
from dropload.setting_errors import did_you_mean
from dropload.typed.fields import Field, is_meant
from dropload.typed.outputs import Output
from dropload.typed.shaping import Shape
from dropload.typed.unpivoting import VALUE

_OF_UNPIVOTING = ("value", "year", "quarter", "month", "date", "type")


@dataclass(frozen=True)
class Declared:
    pins: Mapping[Output, Sequence[ColumnSettings]]  # every entry counts here, not only a column's first
    lacking: Sequence[str]  # a sentence for each entry whose column is not there

    def of(self, output: Output) -> Sequence[ColumnSettings]:
        return self.pins.get(output, ())

    def is_unique(self, output: Output) -> bool:
        return any(pin.unique for pin in self.of(output))


def declared_for(shape: Shape, outputs: Sequence[Output]) -> Declared:
    pins: dict[Output, list[ColumnSettings]] = {}
    lacking = []
    for pin in (pin for pin in shape.settings.columns if pin.checks):
        meant = _meant_by(pin, outputs)
        for output in meant:
            pins.setdefault(output, []).append(pin)
        if not meant:
            lacking.append(_lacks(pin, shape, outputs))
    return Declared(pins, lacking)


def _meant_by(pin: ColumnSettings, outputs: Sequence[Output]) -> list[Output]:
    """The file's columns or else the table's, so that a check follows its column when the header changes."""
    names = [name.casefold() for name in _names(pin)]
    return (
        [output for output in outputs if _is_files_column(pin, output.field)]
        or [output for output in outputs if output.name.casefold() in names]
        or [output for output in outputs if output.field.name.casefold() in names]
    )


def _is_files_column(pin: ColumnSettings, field: Field) -> bool:
    return field.position is not None and field.source != VALUE and is_meant(pin, field.position, field.header)


def _names(pin: ColumnSettings) -> list[str]:
    return [pin.name] if pin.name else [snake_case(header) for header in pin.headers]


def _lacks(pin: ColumnSettings, shape: Shape, outputs: Sequence[Output]) -> str:
    if pin.position:
        column = f"{pin.position}"
    elif pin.header_pattern and not pin.header:
        column = f"like {quoted(pin.header_pattern.pattern)}"
    else:
        column = quoted(pin.headers[0] if pin.headers else pin.name or "")
    name = next(iter(_names(pin)), "")
    hint = did_you_mean(name, [output.name for output in outputs])
    if not hint and shape.is_unpivoted:
        hint = " (its periods are rows here, and their figures are the column 'value')"
    elif name in _OF_UNPIVOTING and any(field.is_period for field in shape.fields):
        hint = " (with unpivot = true, its periods would give one)"
    return f"The settings have {' and '.join(pin.checks)} for column {column}, and the file loads no such column{hint}."
