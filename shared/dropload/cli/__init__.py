"""The `dropload` command. Each command imports its work when it runs, so that `--help` is quick."""

from __future__ import annotations

import io
import json
import sys
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dropload.errors import DroploadError, UsageError

if TYPE_CHECKING:
    from dropload.operations.places import Places

db_option = click.option(
    "--db",
    metavar="URL",
    help="sqlite:///file.db, or an ODBC or ADO.NET connection string. [default: DROPLOAD_DB, or dropload.db]",
)
feeds_option = click.option(
    "--feeds",
    metavar="FILE",
    help="A feeds.toml, local or az://container/path. [default: DROPLOAD_FEEDS, or ./feeds.toml]",
)
feed_option = click.option("--feed", metavar="NAME", help="The feed, whatever the path says.")
profiles_option = click.option("--profiles", metavar="FOLDER", help="Where profiles are, if `load` was told.")
yes_option = click.option("--yes", is_flag=True, help="Do not ask.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
recursive_option = click.option(
    "--recursive/--no-recursive", default=True, help="Go into subfolders. [default: recursive]"
)
force_option = click.option(
    "--force", is_flag=True, help="Load again with today's settings, replacing the file's earlier rows."
)


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except BrokenPipeError:
            raise
        except (DroploadError, OSError) as error:
            if context.params["verbose"]:
                raise
            from dropload.cli.terminal import printable

            click.echo(f"Error: {printable(str(error))}", err=True)
            context.exit(2 if isinstance(error, UsageError) else 1)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.option("-v", "--verbose", is_flag=True, help="Show log events and tracebacks.")
@click.version_option(package_name="dropload")
def main(verbose: bool) -> None:
    """Load vendors' CSV and Excel files into SQL: right, once, with no configuration."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    from dropload.cli.terminal import show_log

    show_log(verbose)


@main.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@db_option
@feeds_option
@feed_option
@recursive_option
@force_option
@json_option
@click.option(
    "--profiles", metavar="FOLDER", help="Where profiles go. [default: dropload-profiles, or the profiles container]"
)
@click.option("--watch", is_flag=True, help="Keep loading what lands, until Ctrl-C.")
@click.option(
    "--interval",
    metavar="SECONDS",
    type=click.FloatRange(0.05),
    default=2.0,
    help="How often --watch looks. [default: 2]",
)
def load(
    paths: tuple[str, ...], recursive: bool, force: bool, as_json: bool, watch: bool, interval: float, **where: Any
) -> None:
    """Load files, folders or az://container/prefix."""
    from dropload.cli import loading

    if watch and force:
        raise UsageError("--watch takes no --force.")
    if watch:
        loading.keep_watch(_places(**where), paths, recursive, interval, as_json)
    else:
        sys.exit(loading.load_once(_places(**where), paths, recursive, force, as_json))


@main.command()
@click.argument("file")
@db_option
@feeds_option
@feed_option
@json_option
def inspect(file: str, as_json: bool, **where: Any) -> None:
    """Show what dropload sees in a file and would do. Changes nothing."""
    from dropload.cli.inspections import show_inspection
    from dropload.operations import inspection

    found = inspection.inspect(_places(**where).wake(), file)
    if as_json:
        click.echo(json.dumps(found.profile.to_dict(), indent=2))
    else:
        show_inspection(found)
    sys.exit(found.profile.status == "held")


@main.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="A .csv, .jsonl or .parquet file.",
)
@feeds_option
@feed_option
@click.option("--verbatim", is_flag=True, help="In CSV, leave text that a spreadsheet would run as a formula.")
def clean(file: Path, output: Path, verbatim: bool, **where: Any) -> None:
    """Write a file's clean, typed rows to a new file, and each further table's beside it."""
    from dropload.cli.loading import show_cleaned
    from dropload.operations import cleaning

    show_cleaned(*cleaning.clean(file, output, _places(**where).family_for(file), verbatim))


@main.command()
@click.argument("name", metavar="[FEED]", required=False)
@click.option("--answer", metavar="N", type=click.IntRange(1), help="Give this answer to the one open question.")
@click.option("--recommended", is_flag=True, help="Give the recommended answer to every question that has one.")
@click.option("--load", "load_id", metavar="ID", type=click.IntRange(1), help="Only this held file's question.")
@click.option("--queue", is_flag=True, help="Have the Function App load the waiting blobs.")
@db_option
@feeds_option
@profiles_option
def settle(
    name: str | None, answer: int | None, recommended: bool, load_id: int | None, queue: bool, **where: Any
) -> None:
    """Answer the questions about held files, write the settings, and load the files."""
    from dropload.cli import settling
    from dropload.operations.settling import Settling

    if answer and recommended:
        raise UsageError("Give --answer or --recommended, not both.")
    sys.exit(settling.settle(Settling(_places(**where).wake(), name), answer, recommended, load_id, queue))


@main.command()
@click.argument("load_id", type=click.IntRange(1, 2**31 - 1))
@db_option
@profiles_option
@yes_option
def undo(load_id: int, yes: bool, **where: Any) -> None:
    """Remove a delivery's rows from all its tables, and restore those that it replaced."""
    from dropload.cli.terminal import printable
    from dropload.operations import undo as undoing

    places = _places(**where).wake()
    foreseen = undoing.foresee(places, load_id)
    click.echo(printable(foreseen.summary))
    if yes or click.confirm("Go on?", abort=True):
        undoing.undo(places, foreseen)
        click.echo(f"Load {load_id} is undone.")


@main.command()
@click.argument("name", metavar="FEED")
@db_option
@feeds_option
@profiles_option
@yes_option
@click.option(
    "--from-what-is-left", is_flag=True, help="Read edited files as they are now, and leave out deleted ones."
)
def rebuild(name: str, yes: bool, from_what_is_left: bool, **where: Any) -> None:
    """Make a feed's tables what today's settings would have made them, all or nothing."""
    from dropload.cli.rebuilding import show_rebuilt
    from dropload.cli.terminal import printable
    from dropload.operations import rebuilding

    places = _places(**where).wake()
    show_rebuilt(rebuilding.rebuild(places, name, commit=yes, from_what_is_left=from_what_is_left))
    if not yes and click.confirm("Go on?", abort=True):
        rebuilding.rebuild(places, name, commit=True, from_what_is_left=from_what_is_left)
    click.echo(printable(f"Feed {name} is rebuilt."))


@main.command()
@db_option
@feeds_option
@json_option
def status(as_json: bool, **where: Any) -> None:
    """List the feeds and the files to look at. Exits 1 when something needs a person."""
    from dropload.cli.overviews import show_overview
    from dropload.operations.overview import overview

    places = _places(**where).wake()
    with places.database.viewing() as session:
        state = overview(session, places.feeds(places.has_account))
    if as_json:
        click.echo(json.dumps(state.to_dict(), indent=2))
    else:
        show_overview(state)
    sys.exit(state.needs_a_person)


@main.command()
@click.option(
    "-o", "--output", default="dropload-report.html", show_default=True, type=click.Path(dir_okay=False, path_type=Path)
)
@db_option
@feeds_option
def report(output: Path, **where: Any) -> None:
    """Write one HTML page about every feed."""
    from dropload.operations.report import report as page

    places = _places(**where).wake()
    with places.database.viewing() as session:
        output.write_text(page(session, places.feeds(places.has_account)), "utf-8", "backslashreplace")
    click.echo(f"Wrote {output}.")


@main.command()
@click.argument("path", default="")
@recursive_option
@click.option("--glob", help="Only files that match, such as '*.xlsx'.")
@click.option(
    "--since",
    metavar="DATE",
    type=click.DateTime(["%Y-%m-%d"]),
    help="Only files that landed on this day (UTC) or later.",
)
@click.option(
    "--until", metavar="DATE", type=click.DateTime(["%Y-%m-%d"]), help="Only files that landed on this day or earlier."
)
@click.option(
    "--only", type=click.Choice(["held", "unseen"]), help="Only held and failed files, or only those not in the ledger."
)
@force_option
@db_option
@click.option("--dry-run", is_flag=True, help="List the files, and send nothing.")
def reprocess(
    path: str, since: datetime | None, until: datetime | None, db: str | None, dry_run: bool, **keys: Any
) -> None:
    """Ask the Function App to load a file or folder of the landing container again."""
    from dropload.cli.terminal import printable
    from dropload.operations.places import AZURE, LANDING, QUEUE
    from dropload.operations.reprocessing import Request, files_of

    if path.startswith(AZURE) and not f"{path}/".startswith(f"{AZURE}{LANDING}/"):
        raise UsageError(f"The Function App reads the container {LANDING} only.")
    days = {"since": since and since.date().isoformat(), "until": until and until.date().isoformat()}
    request = Request.parse(json.dumps({"path": path.removeprefix(f"{AZURE}{LANDING}"), **days, **keys}).encode())
    places = _places(db)
    if dry_run:
        paths = list(dict.fromkeys(files_of(request, places.intake(LANDING))))
        click.echo(
            "".join(f"{printable(file)}\n" for file in paths) + f"Would send {request.to_json()}: {len(paths):,} files."
        )
    else:
        places.account.queue(QUEUE).send([request.to_json()])
        click.echo(f"Sent {request.to_json()} to the queue {QUEUE}.")


@main.command()
@db_option
@feeds_option
def check(**where: Any) -> None:
    """Test the settings, storage, driver, database and permissions."""
    from dropload.cli.overviews import show_findings
    from dropload.operations import checks

    sys.exit(not show_findings(checks.check(_places(**where))))


def _places(
    db: str | None = None, feeds: str | None = None, feed: str | None = None, profiles: str | None = None
) -> Places:
    from dropload.operations.places import Places

    return Places(db, feeds, feed, profiles)
