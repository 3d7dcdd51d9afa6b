"""Why a file is held or has failed, in a form that is the same for all the files with that cause."""

from __future__ import annotations

import re

from dropload.loads import Load

_PARTICULARS = re.compile(r"""(?<!\w)('[^']*'|"[^"]*")|\d[\d,.]*""")


def cause_of(load: Load) -> str:
    """To group by. It may quote a header or a cell, so it is not for the log."""
    if load.status == "held" and load.facts.question:
        return load.facts.question.cause
    if load.status == "held" and load.setting:
        return load.setting
    return _PARTICULARS.sub("…", load.message.replace(load.delivery.path, "…"))


def cause_for_log(status: str, setting: str | None) -> str | None:
    """The setting that a hold is about, `file` where only another file settles it, or `failure`."""
    return {"held": setting or "file", "failed": "failure"}.get(status)
