"""What a feed has learnt from its files."""

from __future__ import annotations

from pydantic import BaseModel, ConfigDict

from dropload.column_types import ColumnType
from dropload.recipe import Recipe


class KnownColumn(BaseModel):
    model_config = ConfigDict(frozen=True)

    type: ColumnType
    keys: tuple[str, ...]  # of every header that it has had
    header: str | None = None  # the latest
    is_period: bool = False
    is_code: bool = False  # text that is all digits
    is_own: bool = True  # dropload made it, so dropload may widen it


class Memory(BaseModel):
    """Stored as JSON in dropload_feeds, so a new field needs a default and no migration."""

    model_config = ConfigDict(frozen=True)

    parent: str | None = None  # the feed in whose files this one is a further table
    table: str | None = None
    owns_table: bool = True
    columns: dict[str, KnownColumn] = {}
    layout: tuple[str, ...] = ()  # the columns of the latest file, in its order
    fingerprint: tuple[str, ...] = ()  # the columns by which rows are compared
    stems: tuple[str, ...] = ()  # of its files' names
    names: tuple[str, ...] = ()  # that its files have called the table
    recipe: Recipe = Recipe()

    @property
    def spellings(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """What can settle a file that is held for its date order or its decimal mark."""
        return self.recipe.date_orders, self.recipe.decimal_marks
