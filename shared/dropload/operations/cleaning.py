"""A file's clean rows as a new file, with no database."""

from __future__ import annotations

from pathlib import Path
from typing import cast, get_args

from dropload.errors import UsageError
from dropload.feeds import Settings
from dropload.profile import Profile, Source
from dropload.reading import local_content, profiled
from dropload.reading.batches import batches, natural_outputs
from dropload.reading.clean import Format, write_clean
from dropload.reading.scan import scan
from dropload.records import Records
from dropload.storage.folder import Folder, replacing


def clean(file: Path, output: Path, settings: Settings, verbatim: bool) -> tuple[Profile, int]:
    """The profile, and how many cells were neutralised. A held file leaves `output` as it was."""
    kind = output.suffix.lower().removeprefix(".")
    if kind not in get_args(Format):
        raise UsageError("The output's name must end in .csv, .jsonl or .parquet.")
    if output.exists() and output.samefile(file):
        raise UsageError("The output would overwrite the file itself.")
    content = local_content(file)
    profile = Profile(Source(str(file), content.size))
    with replacing(output) as written, profiled(content, profile):
        found = scan(content, settings, profile)
        outputs = natural_outputs(found)
        neutralised = write_clean(batches(found, outputs, profile), outputs, cast(Format, kind), written, verbatim)
    Records(Folder(output.parent)).store_rejects(output.name, profile.rejects)
    return profile, neutralised
