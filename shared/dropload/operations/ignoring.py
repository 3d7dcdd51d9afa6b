"""Files that are no deliveries."""

from __future__ import annotations

from dropload.names import is_system_file, is_temporary
from dropload.storage import File, leads_out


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
