"""What dropload sees in a file and would do with it: the pipeline itself, into a sink that writes nothing."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from dropload.errors import Held, UsageError
from dropload.jobs import Job, Wish
from dropload.loads import Entry
from dropload.operations.admission import NoDelivery
from dropload.operations.pinning import entry_to_paste
from dropload.operations.places import Places
from dropload.outcomes import Outcome
from dropload.planning.routing import Family
from dropload.profile import Profile, Source, TableProfile
from dropload.results import Result
from dropload.standalone import Standalone
from dropload.typed.findings import after_second_pass

_STATUSES = {"loaded": "ready", "replaced": "ready", "superseded": "ignored"}


@dataclass(frozen=True)
class Inspection:
    profile: Profile  # its status is ready, duplicate, held or ignored
    statements: Sequence[str] = ()
    feeds_entry: str = ""


def inspect(places: Places, place: str) -> Inspection:
    target = None if Path(place).is_dir() else places.target(place)
    if target is None or not target.is_file:
        raise UsageError(f"{place} is not a file.")
    admission, wish = target.intake.admission, Wish(revive=True)
    with places.database.viewing() as session:
        admitted = admission.admit(session, target.path, wish)
        if isinstance(admitted, NoDelivery):
            source = Source(target.path, sum(file.size for file in target.files(recursive=False)))
            return Inspection(Profile(source, "ignored", admitted.reason, [TableProfile()]))
        job = admission.admit_again(target.path, admitted, wish) if isinstance(admitted, Entry) else admitted
        family = Family(job.delivery.feed, session.ledger.family(job.delivery.feed), job.feeds)
    if isinstance(admitted, Entry):
        return _as_it_reads(job, family, Outcome.of_seen(admitted))
    result = target.intake.to.rehearse(job)
    if not wish.has_made(result.entry):
        return _as_it_reads(job, family, Outcome.of_seen(result.entry))
    if Outcome.of(result.entry).status in ("duplicate", "ignored"):
        return _as_it_reads(job, family, Outcome.of(result.entry))
    return _rehearsed(job, result)


def _rehearsed(job: Job, result: Result) -> Inspection:
    profile = replace(result.profile, status=_STATUSES.get(result.entry.status, result.entry.status))
    statements = [statement for table in result.tables for statement in table.statements]
    feed = result.entry.delivery.feed
    return Inspection(profile, statements, entry_to_paste(profile, feed, job, result.entry.main.setting))


def _as_it_reads(job: Job, family: Family, outcome: Outcome) -> Inspection:
    """The pipeline stops short for a file that would change nothing. Its tables are shown all the same."""
    try:
        file, tables = Standalone(job.content, job.delivery.path, family), []
        for route in file.routes:
            with file.typed(route.part, route.settings) as rows:
                deque(rows, maxlen=0)
            tables.append(replace(after_second_pass(rows), feed=route.feed, table=route.table))
        profile = file.profile(sorted(tables, key=lambda table: table.feed != family.feed))
    except Held as held:
        assert held.profile is not None
        profile = held.profile
    profile = replace(profile, status=outcome.status, message=outcome.message)
    return Inspection(profile, (), entry_to_paste(profile, family.feed, job, None, family.memories))
