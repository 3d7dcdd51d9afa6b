"""A file's two passes, with no database: `scan` finds out what it is, `batches` gives its typed rows."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from dropload.errors import Held
from dropload.feeds import Settings
from dropload.formats.content import Content
from dropload.profile import Profile, Source
from dropload.reading.batches import batches, natural_outputs, no_rows
from dropload.reading.scan import scan
from dropload.rejects import Reject
from dropload.storage.folder import Folder


@dataclass(frozen=True)
class Reading:
    frame: pl.DataFrame
    rejects: list[Reject]
    profile: Profile


def read(path: str | os.PathLike[str], **settings: Any) -> Reading:
    """The clean, typed rows of a file. `settings` are a feed's keys. Raises `Held` where it would have to guess."""
    checked = Settings.of(settings)
    content = local_content(Path(path))
    profile = Profile(Source(os.fspath(path), content.size))
    with profiled(content, profile):
        found = scan(content, checked, profile, keep_all=True)
        outputs = natural_outputs(found)
        frame = pl.concat([no_rows(outputs), *(batch[:, : len(outputs)] for batch in batches(found, outputs, profile))])
    offsets = [output.name for output in outputs if output.type.kind == "timestamp_offset"]
    instants = [frame[name].str.to_datetime("%F %T%.f%:z", time_unit="us", time_zone="UTC") for name in offsets]
    rejects = sorted(found.rejects, key=lambda reject: (reject.sheet or "", reject.line))
    return Reading(frame.with_columns(instants) if instants else frame, rejects, profile)


def local_content(path: Path) -> Content:
    path = path.resolve()
    folder = Folder(path.parent)
    file = folder.stat(path.name)
    if file is None:
        raise FileNotFoundError(f"There is no file at {path}")
    return Content(partial(folder.open, file), file.size)


@contextmanager
def profiled(content: Content, profile: Profile) -> Iterator[None]:
    """Complete the profile, and hand it to a `Held`."""
    try:
        yield
    except Held as held:
        profile.status, profile.message, profile.rows_loaded = "held", str(held), 0
        profile.source.sha256, held.profile = content.sha256, profile
        raise
    profile.source.sha256 = content.sha256
