"""A file's clean rows as new files, one for each table, with no database."""

from __future__ import annotations

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import cast, get_args

from dropload.errors import UsageError
from dropload.parts.single import main_part
from dropload.planning.routing import Family
from dropload.profile import TableProfile
from dropload.shelf import Shelf
from dropload.standalone import Standalone
from dropload.storage.folder import Folder, replacing
from dropload.typed.clean import Format, write_clean
from dropload.typed.findings import after_second_pass


@dataclass(frozen=True)
class Cleaned:
    output: Path
    table: TableProfile
    neutralised: int  # cells that a spreadsheet would have run as formulas


def clean(file: Path, output: Path, family: Family, verbatim: bool) -> tuple[list[Cleaned], list[str]]:
    """The main table goes to `output`, and each further one beside it. Also gives remarks on what is left out.

    A held file leaves every output as it was.
    """
    kind = output.suffix.lower().removeprefix(".")
    if kind not in get_args(Format):
        raise UsageError("The output's name must end in .csv, .jsonl or .parquet.")
    _check_is_not(file, output)
    tables = Standalone.local(file, family)
    main, cleaned = main_part(tables.parts), []
    with ExitStack() as drafts:
        for name, route in tables.named_routes().items():
            target = output if route.part is main else output.with_stem(f"{output.stem}_{name}")
            _check_is_not(file, target)
            written = drafts.enter_context(replacing(target))
            with tables.typed(route.part, route.settings) as rows:
                neutralised = write_clean(rows, rows.schema, cast(Format, kind), written, verbatim)
            cleaned.append(Cleaned(target, after_second_pass(rows), neutralised))
    for done in cleaned:
        Shelf(Folder(output.parent)).store_rejects(done.output.name, done.table.rejects)
    return cleaned, list(tables.remarks)


def _check_is_not(file: Path, output: Path) -> None:
    if output.exists() and output.samefile(file):
        raise UsageError("The output would overwrite the file itself.")
