"""Files that are no deliveries."""

from __future__ import annotations

import re

from dropload.storage import File, leads_out

_TEMPORARY = re.compile(
    r"(^|/)(~\$|\.|__MACOSX/|_temporary/)|\.(part|partial|filepart|crdownload|tmp|temp|swp|lock)$|~$", re.I
)
_SYSTEM = re.compile(
    r"(^|/)(thumbs\.db|desktop\.ini|_SUCCESS|_(started|committed)_\d+|feeds\.toml|[^/]*_\$folder\$)$", re.I
)


def why_ignored(file: File) -> str | None:
    if file.unfinished:
        return file.unfinished
    if leads_out(file.path):
        return "a name that leads out of its container"
    if _TEMPORARY.search(file.path):
        return "a temporary or hidden file"
    if _SYSTEM.search(file.path):
        return "a marker or settings file"
    return None
