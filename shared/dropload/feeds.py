"""A feed's settings, and the feeds.toml that holds them. docs/feeds.md explains each key."""

from __future__ import annotations

import codecs
import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from dropload.check_values import Allowed, Bound, as_allowed, as_bound, check_pattern, check_range
from dropload.errors import UsageError, quoted
from dropload.names import MAX_NAME, OWN_PREFIX, default_feed
from dropload.setting_errors import explain

_SECONDS = {"m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_MAIN_TABLES_KEYS = frozenset(
    "match table columns mode replace_by key date_column partition_by delete_when expect_every min_rows".split()
)
_LOADING_KEYS = frozenset(
    "match table map_by on_drift alter_table mode replace_by on_overwrite duplicates keep_clean expect_every "
    "key date_column partition_by delete_when checks keep_days history_days unpivot wait_for min_rows".split()
)
_Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME)]
_Count = Annotated[int, Field(ge=0)]
_Ordinal = Annotated[int, Field(ge=1)]
_CHECKS = ("required", "unique", "min", "max", "allowed", "pattern")
FOR_EVER = 36_500  # days; much more would overflow a date
_LONGEST_WAIT = timedelta(FOR_EVER)


def _takes(what: str, default: Any = None) -> Any:
    """For a key whose type does not tell a user what to write."""
    return Field(default, description=what)


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class ColumnSettings(_Strict):
    model_config = ConfigDict(title="a column, in an entry of the feed's columns")

    position: _Ordinal | None = None
    header: str | Annotated[list[str], Field(min_length=1)] | None = None
    name: _Name | None = None
    type: (
        Literal["integer", "decimal", "float", "boolean", "date", "time", "timestamp", "timestamp_offset", "text"]
        | None
    ) = None
    header_pattern: re.Pattern[str] | None = None
    from_path: re.Pattern[str] | None = None
    from_title: re.Pattern[str] | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    decimal_mark: Literal[".", ","] | None = None
    years: Literal["past", "2000s", "buddhist", "as_written"] | None = None
    swapped_dates: bool | None = None
    ignore: bool = False

    required: bool = False
    unique: bool = False
    min: Bound | None = None
    max: Bound | None = None
    allowed: list[Allowed] | None = None
    pattern: str | None = _takes("a regular expression, as text")

    @property
    def headers(self) -> list[str]:
        return [self.header] if isinstance(self.header, str) else self.header or []

    @property
    def checks(self) -> list[str]:
        """The keys of those that it declares."""
        return [key for key in _CHECKS if getattr(self, key) is not None and getattr(self, key) is not False]

    @field_validator("header_pattern", "from_path", "from_title", mode="before")
    @classmethod
    def _compiles(cls, given: object) -> object:
        try:
            return re.compile(given) if isinstance(given, str) else given
        except (re.error, OverflowError, RecursionError) as fault:
            raise ValueError(f"it takes a regular expression ({fault})") from None

    @field_validator("min", "max", mode="before")
    @classmethod
    def _a_bound(cls, given: object) -> Bound | None:
        return None if given is None else as_bound(given)

    @field_validator("allowed", mode="before")
    @classmethod
    def _a_list_of_values(cls, given: object) -> list[Allowed] | None:
        return None if given is None else as_allowed(given)

    @field_validator("pattern")
    @classmethod
    def _runs_in_linear_time(cls, pattern: str | None) -> str | None:
        if pattern is not None:
            check_pattern(pattern)
        return pattern

    @model_validator(mode="after")
    def _checks_can_be_met(self) -> Self:
        if self.ignore and self.checks:
            raise ValueError(f"a column with ignore = true is not read, so it takes no {self.checks[0]}")
        if self.min is not None and self.max is not None:
            check_range(self.min, self.max)
        return self

    @model_validator(mode="after")
    def _says_which_column(self) -> Self:
        if self.position is None and self.header is None and self.name is None and self.header_pattern is None:
            raise ValueError("it needs a position, a header or a name to say which column it is")
        origins = [self.from_path, self.from_title, self.position or self.header or self.header_pattern]
        if (self.from_path or self.from_title) and (not self.name or sum(map(bool, origins)) > 1):
            raise ValueError("from_path or from_title takes a name, and no other key that says where the column is")
        if self.name in ("_load_id", "_line", "_date", "_sheet"):
            raise ValueError(f"{self.name} is one of dropload's own columns")
        return self


class Settings(_Strict):
    model_config = ConfigDict(title="a feed, under [feeds.NAME] and above its columns")

    match: str | list[str] | None = None
    table: _Name | None = None
    ignore: str | list[str] | None = None
    wait_for: str | None = None

    encoding: str | None = None
    delimiter: Annotated[str, Field(pattern=r"^[^\r\n]*$")] | None = _takes("text with no line break")
    quote: Annotated[str, Field(pattern=r"^[!-~]?$")] | None = _takes("one ASCII character, or '' for none")
    escape: Literal['"', "'", "\\"] | None = None
    widths: list[_Ordinal] | None = None

    sheet: str | _Ordinal | Annotated[list[str | _Ordinal], Field(min_length=1)] | None = _takes(
        "a sheet's name, its number from 1, or a list of those"
    )
    table_number: _Ordinal | None = None
    skip_lines: _Count | None = None
    header_rows: _Count | None = None
    footer_lines: _Count | None = None
    short_rows: Literal["pad", "reject"] | None = None
    sections: bool | None = None
    json_wrapper: bool | None = None
    totals: Literal["check", "load"] = "check"
    sum_sheets: Literal["load", "skip"] | None = None
    check_complete: bool = True
    max_rejects: _Count | Annotated[float, Field(ge=0, le=1)] | None = _takes(
        "a count such as 20, or a share such as 0.1 or '10%'"
    )
    min_rows: _Count | None = None

    types: Literal["detect", "text"] = "detect"
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    decimal_mark: Literal[".", ","] | None = None
    null_values: list[str] = []
    columns: list[ColumnSettings] = _takes("a list of tables, each under [[feeds.NAME.columns]]", [])
    unpivot: bool | None = None

    map_by: Literal["position", "name"] | None = None
    on_drift: Literal["adapt", "hold"] = "adapt"
    alter_table: bool = False
    mode: Literal["detect", "append", "window", "snapshot", "upsert"] = "detect"
    key: list[str] | None = None
    date_column: str | None = None
    partition_by: list[str] | None = None
    delete_when: Annotated[dict[str, str | int | bool], Field(min_length=1, max_length=1)] | None = _takes(
        "one column with its value, such as {status = 'deleted'}"
    )
    replace_by: list[str] = []
    on_overwrite: Literal["replace", "append"] | None = None
    duplicates: Literal["hold", "load"] | None = None
    checks: bool = True
    keep_days: _Count = 90
    history_days: _Count | None = None

    keep_clean: Literal["csv", "parquet"] | None = None
    expect_every: timedelta | None = None

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            return name and "".encode(name).decode(name) + codecs.lookup(name).name
        except (LookupError, ValueError):
            raise ValueError("it is not an encoding, as 'utf-8' and 'cp1252' are") from None

    @field_validator("table")
    @classmethod
    def _not_an_own_table(cls, table: str | None) -> str | None:
        if table and (fault := _fault_of_table(table)):
            raise ValueError(fault)
        return table

    @field_validator("wait_for")
    @classmethod
    def _an_ending(cls, ending: str | None) -> str | None:
        if ending is not None and not re.fullmatch(r"(\.[\w-]+)+", ending):
            raise ValueError("it takes the ending of the companion's name, such as '.done'")
        return ending

    @field_validator("max_rejects", mode="before")
    @classmethod
    def _percentage(cls, value: Any) -> Any:
        """What is no share stays text, and is refused as it was given."""
        with suppress(ValueError):
            if isinstance(value, str) and value.endswith("%") and 0 <= float(value[:-1]) <= 100:
                return float(value[:-1]) / 100
        return value

    @field_validator("expect_every", mode="before")
    @classmethod
    def _duration(cls, value: Any) -> Any:
        if found := re.fullmatch(r"(\d+) ?(m|min|minute|h|hour|d|day|w|week)s?", str(value)):
            return min(int(found[1]) * _SECONDS[found[2][0]], _LONGEST_WAIT.total_seconds())
        if value is None or isinstance(value, timedelta):
            return value
        raise ValueError("it takes a number with m, h, d or w, such as '26h'")

    @model_validator(mode="after")
    def _no_contradiction(self) -> Self:
        if self.mode == "snapshot" and self.replace_by:
            raise ValueError('mode = "snapshot" replaces the whole table, so it takes no replace_by')
        if self.quote and self.quote in (self.delimiter or ""):
            raise ValueError(f"the quote, {quoted(self.quote)}, cannot be part of the delimiter")
        return self

    def ignoring(self, path: str) -> str | None:
        """The glob of `ignore` that takes the path or its end, if one does."""
        return next((glob for glob in _listed(self.ignore) if matches(f"**/{glob}", path)), None)

    def for_further_table(self, own: Settings) -> Settings:
        """Its own settings, over all of its file's but those about the main table: its name, mode or columns."""
        inherited = self.model_fields_set - _MAIN_TABLES_KEYS
        keys = {key: getattr(self, key) for key in inherited} | {key: getattr(own, key) for key in own.model_fields_set}
        return Settings.model_construct(**keys)

    def reads_like(self, other: Settings) -> bool:
        """Whether a first pass comes out the same under both."""
        keys = (self.model_fields_set | other.model_fields_set) - _LOADING_KEYS
        return all(getattr(self, key) == getattr(other, key) for key in keys)

    @classmethod
    def of(cls, keys: Mapping[str, Any]) -> Settings:
        try:
            return cls.model_validate(keys)
        except ValidationError as error:
            raise UsageError(explain(error, cls)) from None


class Feeds(_Strict):
    model_config = ConfigDict(title="the file itself")

    feeds: dict[_Name, Settings] = _takes("a table for each feed, under [feeds.NAME]", {})

    @model_validator(mode="after")
    def _names_are_tables(self) -> Self:
        for name, settings in self.feeds.items():
            if not settings.table:
                check_feed_name(name)
        return self

    @classmethod
    def parse(cls, toml: bytes, origin: str = "feeds.toml") -> Feeds:
        try:
            return cls.model_validate(tomllib.loads(toml.decode("utf-8-sig")))
        except ValidationError as error:
            raise UsageError(f"{origin}: {explain(error, cls)}") from None
        except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
            raise UsageError(f"{origin} is not TOML in UTF-8: {error}") from None

    def matching(self, path: str) -> str | None:
        """The first feed whose `match` takes the path."""
        for name, settings in self.feeds.items():
            if any(matches(glob, path) for glob in _listed(settings.match)):
                return name
        return None

    def in_folder_of(self, path: str) -> list[str]:
        """The feeds whose `match` takes files of the path's folder."""
        globs = [(name, glob) for name, settings in self.feeds.items() for glob in _listed(settings.match)]
        return [name for name, glob in globs if matches(re.sub("[^/]*$", "*", glob, count=1), path)]

    def feed_of(self, path: str) -> str:
        return self.matching(path) or default_feed(path)

    def entry_for(self, feed: str) -> str:
        """The name that its settings are under. One with no `match` of its own may be in another letter case."""
        if feed in self.feeds:
            return feed
        alike = (name for name, own in self.feeds.items() if name.casefold() == feed.casefold() and not own.match)
        return next(alike, feed)

    def declares(self, feed: str) -> bool:
        return self.entry_for(feed) in self.feeds

    def settings(self, feed: str) -> Settings:
        return self.feeds.get(self.entry_for(feed)) or Settings()

    def table_of(self, feed: str) -> str:
        return self.settings(feed).table or feed

    def table_settings(self, files_feed: str, feed: str) -> Settings:
        """The settings for one of a file's tables, given that table's feed."""
        settings = self.settings(files_feed)
        return settings if feed == files_feed else settings.for_further_table(self.settings(feed))


def check_feed_name(name: str) -> None:
    if fault := _fault_of_table(name):
        raise UsageError(f"a feed cannot be called {quoted(name)}, which would name its table: {fault}")


def _fault_of_table(name: str) -> str | None:
    if not 0 < len(name) <= MAX_NAME:
        return f"it takes 1 to {MAX_NAME} characters"
    if name.count(".") > 1 or "" in name.split("."):
        return "it takes the form table or schema.table"
    if name.split(".")[-1].lower().startswith(OWN_PREFIX):
        return f"names that start with {OWN_PREFIX} are dropload's own"
    return None


def _listed(globs: str | list[str] | None) -> list[str]:
    return [globs] if isinstance(globs, str) else globs or []


def matches(glob: str, path: str) -> bool:
    """Whether a glob takes a path, in any letter case. `*` stays in a folder, `**` crosses folders."""
    wildcards = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    parts = re.split(r"(\*\*/|\*\*|\*|\?)", glob)
    pattern = "".join(wildcards.get(part) or re.escape(part) for part in parts)
    return re.fullmatch(pattern, path, re.IGNORECASE | re.DOTALL) is not None
