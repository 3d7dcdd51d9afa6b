"""A feed's settings, and the feeds.toml that holds them. docs/feeds.md explains each key."""

from __future__ import annotations

import codecs
import re
import tomllib
from collections.abc import Mapping
from datetime import timedelta
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from dropload.errors import UsageError
from dropload.names import MAX_NAME, OWN_PREFIX, default_feed

_SECONDS = {"m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_MAIN_TABLES_KEYS = frozenset(
    "match table columns replace_by key date_column partition_by delete_when expect_every".split()
)
_LOADING_KEYS = frozenset(
    "match table map_by on_drift alter_table mode replace_by on_overwrite duplicates keep_clean expect_every "
    "key date_column partition_by delete_when checks keep_days history_days unpivot wait_for".split()
)
_Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME)]
_Count = Annotated[int, Field(ge=0)]
_Ordinal = Annotated[int, Field(ge=1)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class ColumnSettings(_Strict):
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
    ignore: bool = False

    @property
    def headers(self) -> list[str]:
        return [self.header] if isinstance(self.header, str) else self.header or []

    @model_validator(mode="after")
    def _says_which_column(self) -> Self:
        if self.position is None and self.header is None and self.name is None and self.header_pattern is None:
            raise ValueError("needs a position, a header or a name to say which column it is")
        origins = [self.from_path, self.from_title, self.position or self.header or self.header_pattern]
        if (self.from_path or self.from_title) and (not self.name or sum(map(bool, origins)) > 1):
            raise ValueError("from_path or from_title takes a name, and no other key that says where the column is")
        if self.name in ("_load_id", "_line", "_date", "_sheet"):
            raise ValueError(f"{self.name} is one of dropload's own columns")
        return self


class Settings(_Strict):
    match: str | list[str] | None = None
    table: _Name | None = None
    ignore: str | list[str] | None = None
    wait_for: str | None = None

    encoding: str | None = None
    delimiter: Annotated[str, Field(pattern=r"^[^\r\n]*$")] | None = None
    quote: Annotated[str, Field(pattern=r"^[!-~]?$")] | None = None
    escape: Literal['"', "'", "\\"] | None = None
    widths: list[_Ordinal] | None = None

    sheet: str | _Ordinal | Annotated[list[str | _Ordinal], Field(min_length=1)] | None = None
    table_number: _Ordinal | None = None
    skip_lines: _Count | None = None
    header_rows: _Count | None = None
    footer_lines: _Count | None = None
    short_rows: Literal["pad", "reject"] | None = None
    sections: bool | None = None
    totals: Literal["check", "load"] = "check"
    check_complete: bool = True
    max_rejects: _Count | Annotated[float, Field(ge=0, le=1)] | None = None

    types: Literal["detect", "text"] = "detect"
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    decimal_mark: Literal[".", ","] | None = None
    null_values: list[str] = []
    columns: list[ColumnSettings] = []
    unpivot: bool | None = None

    map_by: Literal["position", "name"] | None = None
    on_drift: Literal["adapt", "hold"] = "adapt"
    alter_table: bool = False
    mode: Literal["detect", "append", "window", "snapshot", "upsert"] = "detect"
    key: list[str] | None = None
    date_column: str | None = None
    partition_by: list[str] | None = None
    delete_when: Annotated[dict[str, str | int | bool], Field(min_length=1, max_length=1)] | None = None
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
        except LookupError:
            raise ValueError(f"{name!r} is not an encoding") from None

    @field_validator("table")
    @classmethod
    def _not_an_own_table(cls, table: str | None) -> str | None:
        if table and (table.count(".") > 1 or "" in table.split(".")):
            raise ValueError("is a table or schema.table")
        if table and table.split(".")[-1].lower().startswith(OWN_PREFIX):
            raise ValueError(f"names that start with {OWN_PREFIX} are dropload's own")
        return table

    @field_validator("wait_for")
    @classmethod
    def _an_ending(cls, ending: str | None) -> str | None:
        if ending is not None and not re.fullmatch(r"(\.[\w-]+)+", ending):
            raise ValueError('is the ending of the companion\'s name, such as ".done"')
        return ending

    @field_validator("max_rejects", mode="before")
    @classmethod
    def _percentage(cls, value: Any) -> Any:
        return float(value[:-1]) / 100 if isinstance(value, str) and value.endswith("%") else value

    @field_validator("expect_every", mode="before")
    @classmethod
    def _duration(cls, value: Any) -> Any:
        if found := re.fullmatch(r"(\d+) ?(m|min|minute|h|hour|d|day|w|week)s?", str(value)):
            return int(found[1]) * _SECONDS[found[2][0]]
        if value is None or isinstance(value, timedelta):
            return value
        raise ValueError('is a number with m, h, d or w, such as "26h"')

    @model_validator(mode="after")
    def _no_contradiction(self) -> Self:
        if self.mode == "snapshot" and self.replace_by:
            raise ValueError('mode = "snapshot" replaces the whole table, so it takes no replace_by')
        if self.quote and self.quote in (self.delimiter or ""):
            raise ValueError("the quote cannot be part of the delimiter")
        return self

    def ignoring(self, path: str) -> str | None:
        """The glob of `ignore` that takes the path or its end, if one does."""
        return next((glob for glob in _listed(self.ignore) if matches(f"**/{glob}", path)), None)

    def for_further_table(self, own: Settings) -> Settings:
        """Its own settings, over all of its file's but those that name the main table or its columns."""
        inherited = self.model_fields_set - _MAIN_TABLES_KEYS
        if own.replace_by:
            inherited -= {"mode"}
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
            raise UsageError(explain(error)) from None


class Feeds(_Strict):
    feeds: dict[_Name, Settings] = {}

    @field_validator("feeds")
    @classmethod
    def _names_are_tables(cls, feeds: dict[str, Settings]) -> dict[str, Settings]:
        for name, settings in feeds.items():
            Settings.of({"table": settings.table or name})
        return feeds

    @classmethod
    def parse(cls, toml: bytes, origin: str = "feeds.toml") -> Feeds:
        try:
            return cls.model_validate(tomllib.loads(toml.decode("utf-8-sig")))
        except ValidationError as error:
            raise UsageError(f"{origin}: {explain(error)}") from None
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

    def settings(self, feed: str) -> Settings:
        return self.feeds.get(feed) or Settings()

    def table_of(self, feed: str) -> str:
        return self.settings(feed).table or feed

    def table_settings(self, files_feed: str, feed: str) -> Settings:
        """The settings for one of a file's tables, given that table's feed."""
        settings = self.settings(files_feed)
        return settings if feed == files_feed else settings.for_further_table(self.settings(feed))


def _listed(globs: str | list[str] | None) -> list[str]:
    return [globs] if isinstance(globs, str) else globs or []


def matches(glob: str, path: str) -> bool:
    """Whether a glob takes a path, in any letter case. `*` stays in a folder, `**` crosses folders."""
    wildcards = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    parts = re.split(r"(\*\*/|\*\*|\*|\?)", glob)
    pattern = "".join(wildcards.get(part) or re.escape(part) for part in parts)
    return re.fullmatch(pattern, path, re.IGNORECASE | re.DOTALL) is not None


def explain(error: ValidationError) -> str:
    """Pydantic's findings as one line that names each key."""

    def sentence(finding: Mapping[str, Any]) -> str:
        key = ".".join(str(part) for part in finding["loc"] if re.fullmatch(r"[\w .]+", str(part)))
        if finding["type"] == "extra_forbidden":
            return f"{key} is not a known key"
        return f"{key}: {finding['msg'].removeprefix('Value error, ')}".removeprefix(": ")

    return "; ".join(map(sentence, error.errors()))
