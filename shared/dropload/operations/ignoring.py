"""Files that are no deliveries."""

from __future__ import annotations

import io
from collections.abc import Sequence

from dropload import limits
from dropload.errors import quoted
from dropload.feeds import Settings
from dropload.formats.content import Content
from dropload.names import is_system_file, is_temporary
from dropload.parts.paperwork import is_paperwork_by_content, is_paperwork_by_name, sort_by_name
from dropload.parts.scan import scan
from dropload.recipe import Guide
from dropload.storage import Container, File, leads_out


def why_ignored(file: File) -> str | None:
    if file.unfinished:
        return file.unfinished
    if leads_out(file.path):
        return "a name that leads out of its container"
    if is_temporary(file.path):
        return "a temporary or hidden file"
    if is_system_file(file.path):
        return "a marker or settings file"
    return None


def why_no_data_by_name(path: str, around: Sequence[Settings]) -> str | None:
    """`around` are the settings of the feeds that the file is among."""
    for settings in around:
        if glob := settings.ignoring(path):
            return f"left out by ignore = {quoted(glob)}"
        if settings.wait_for and path.lower().endswith(settings.wait_for.lower()):
            return "the companion that its file waits for"
    return sort_by_name(path) if is_paperwork_by_name(path) else None


def why_no_data(file: File, landing: Container, around: Sequence[Settings]) -> str | None:
    """Only a small file with a doubtful name is read for this."""
    if reason := why_no_data_by_name(file.path, around):
        return reason
    sort = sort_by_name(file.path)
    if sort is None or file.size > limits.PAPERWORK_BYTES:
        return None
    with landing.open(file) as opened:
        data = opened.read()
    content, guide = Content(lambda: io.BytesIO(data), len(data)), Guide(around[0])
    return sort if is_paperwork_by_content(file.path, data, lambda: scan(content, guide).parts) else None
