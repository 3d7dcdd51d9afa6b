"""`read` and `read_all`: a file's tables as frames in memory."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from dropload.columns.convert import instant_of
from dropload.feeds import Feeds, Settings
from dropload.parts.part import Part
from dropload.parts.single import main_part, only_part
from dropload.planning.routing import Family
from dropload.profile import Profile
from dropload.rejects import Reject
from dropload.standalone import Standalone
from dropload.typed.findings import after_first_pass, after_second_pass

_FEED = "file"


@dataclass(frozen=True)
class Reading:
    frame: pl.DataFrame
    rejects: list[Reject]
    profile: Profile


def read(path: str | os.PathLike[str], **settings: Any) -> Reading:
    """The clean, typed rows of a file. `settings` are a feed's keys. Raises `Held` where it would have to guess."""
    checked = Settings.of(settings)
    file = _opened(path, checked)
    with file.profiling_holds(after_first_pass(main_part(file.parts))):
        part, remarks = only_part(file.parts)
    return _reading(file, part, checked, remarks)


def read_all(path: str | os.PathLike[str], **settings: Any) -> dict[str, Reading]:
    """Every table of a file, by name. Raises `Held` if any of them would have to be guessed at."""
    file = _opened(path, Settings.of(settings))
    return {name: _reading(file, route.part, route.settings) for name, route in file.named_routes().items()}


def _opened(path: str | os.PathLike[str], settings: Settings) -> Standalone:
    family = Family(_FEED, {}, Feeds.model_construct(feeds={_FEED: settings}))
    return Standalone.local(path, family, keep_all=True)


def _reading(file: Standalone, part: Part, settings: Settings, remarks: Sequence[str] = ()) -> Reading:
    with file.typed(part, settings) as rows:
        names = rows.schema.names()
        frame = pl.concat([pl.DataFrame(schema=rows.schema), *(batch[names] for batch in rows)])
    offsets = [output.name for output in rows.outputs if output.type.kind == "timestamp_offset"]
    instants = [instant_of(pl.col(name)) for name in offsets]
    rejects = sorted(rows.rejects, key=lambda reject: (reject.sheet or "", reject.line))
    profile = file.profile([after_second_pass(rows)], remarks)
    return Reading(frame.with_columns(instants) if instants else frame, rejects, profile)
