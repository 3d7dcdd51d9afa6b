"""What a feed has learnt from its files."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict

from dropload.column_types import ColumnType
from dropload.conclusions import Policy
from dropload.recipe import Recipe
from dropload.typed.fields import SECTION_KEY


class Lesson(NamedTuple):
    """One thing that a load can teach its feed, and that goes when the load is undone."""

    kind: Literal["alias", "date_order", "decimal_mark", "stem", "name"]
    value: str
    column: str = ""  # of an alias


@dataclass(frozen=True)
class Habit:
    """What a feed expects of its next file, going by its latest."""

    layout: tuple[str, ...] = ()
    recipe: Recipe = field(default_factory=Recipe)


class KnownColumn(BaseModel):
    model_config = ConfigDict(frozen=True)

    type: ColumnType
    keys: tuple[str, ...]  # of every header that it has had
    header: str | None = None  # the latest
    is_period: bool = False
    is_code: bool = False  # text that is all digits
    is_stated: bool = False  # it comes from the path or a title, and not from the rows
    is_own: bool = True  # dropload made it, so dropload may widen it


class Memory(BaseModel):
    """Stored as JSON in dropload_feeds, so a new field needs a default and no migration."""

    model_config = ConfigDict(frozen=True)

    parent: str | None = None  # the feed in whose files this one is a further table
    table: str | None = None
    owns_table: bool = True
    columns: dict[str, KnownColumn] = {}
    layout: tuple[str, ...] = ()  # the columns of the latest file, in its order
    has_sheets: bool = False  # a file has had several for this table
    is_of_format_1: bool = False  # release 1.0.0 began its table
    policy: Policy = Policy()
    stems: tuple[str, ...] = ()  # of its files' names
    names: tuple[str, ...] = ()  # that its files have called the table
    recipe: Recipe = Recipe()

    @property
    def spellings(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """What can settle a file that is held for its date order or its decimal mark."""
        return self.recipe.date_orders, self.recipe.decimal_marks

    @property
    def section_columns(self) -> list[str]:
        return [name for name, column in self.columns.items() if SECTION_KEY in column.keys]

    @property
    def lessons(self) -> frozenset[Lesson]:
        keys = [(key, name) for name, column in self.columns.items() for key in column.keys]
        return frozenset(
            [
                *(Lesson("alias", key, name) for key, name in keys if is_alias(key, name)),
                *(Lesson("date_order", order) for order in self.recipe.date_orders),
                *(Lesson("decimal_mark", mark) for mark in self.recipe.decimal_marks),
                *(Lesson("stem", stem) for stem in self.stems),
                *(Lesson("name", name) for name in self.names),
            ]
        )

    def without(self, lessons: Collection[Lesson]) -> Memory:
        recipe = replace(
            self.recipe,
            date_orders=tuple(o for o in self.recipe.date_orders if Lesson("date_order", o) not in lessons),
            decimal_marks=tuple(m for m in self.recipe.decimal_marks if Lesson("decimal_mark", m) not in lessons),
        )
        return self.model_copy(
            update={
                "columns": {name: _without(name, column, lessons) for name, column in self.columns.items()},
                "stems": tuple(stem for stem in self.stems if Lesson("stem", stem) not in lessons),
                "names": tuple(name for name in self.names if Lesson("name", name) not in lessons),
                "recipe": recipe,
            }
        )

    @property
    def habit(self) -> Habit:
        return Habit(self.layout, replace(self.recipe, date_orders=(), decimal_marks=()))

    def with_habit(self, habit: Habit) -> Memory:
        recipe = replace(habit.recipe, date_orders=self.recipe.date_orders, decimal_marks=self.recipe.decimal_marks)
        layout = tuple(name for name in habit.layout if name in self.columns)
        return self.model_copy(update={"layout": layout, "recipe": recipe})


def is_alias(key: str, column: str) -> bool:
    """Whether a header came to the column by its place or its values, and not as the column's name."""
    return not key.startswith("<") and _letters(key) != _letters(column)


def _letters(text: str) -> str:
    """Without the number that tells two columns of one name apart."""
    return re.sub(r"[\W_]", "", text.casefold()).rstrip("0123456789")


def _without(name: str, column: KnownColumn, lessons: Collection[Lesson]) -> KnownColumn:
    keys = tuple(key for key in column.keys if Lesson("alias", key, name) not in lessons)
    has_lost_its_header = keys[-1:] != column.keys[-1:]
    return column.model_copy(update={"keys": keys, "header": None if has_lost_its_header else column.header})
