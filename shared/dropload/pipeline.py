"""The stages in order, for one version of one file. `load` and `inspect` differ only in the sink."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from datetime import date
from functools import partial

from dropload import limits
from dropload.database import Database
from dropload.delivery import date_in
from dropload.errors import Held, Overtaken, quoted
from dropload.jobs import Job
from dropload.loads import UNSETTLED, Entry, Load
from dropload.memory import Memory
from dropload.names import stem_of
from dropload.part_pipeline import HeldPart, load_part, sentence_of, situation_of
from dropload.parts.expectations import held_if_belied
from dropload.parts.part import Part
from dropload.parts.scan import Scan, scan
from dropload.parts.single import in_table, main_part
from dropload.planning.policy import TEACHABLE, has_rivals, twin_of
from dropload.planning.routing import Family, Route
from dropload.planning.strangers import Stranger, refuse_stranger
from dropload.profile import TableProfile
from dropload.results import Result, TableResult
from dropload.sinks import Sink
from dropload.typed.findings import after_first_pass

OpenSink = Callable[[str], AbstractContextManager[Sink]]  # given the table to lock


def run(job: Job, database: Database, open_sink: OpenSink, first_pass: Scan | None = None) -> Result:
    """One try at a delivery. The first pass comes before any lock, and `Overtaken` says to start again."""
    with database.viewing() as session:
        family = Family(job.delivery.feed, session.ledger.family(job.delivery.feed), job.feeds)
        # A large file is hashed during its first pass, since hashing it first would read it once more.
        may_repeat = job.content.is_small and bool(session.ledger.of_same_bytes(job.hashed().delivery))
    if may_repeat:
        with _entered(job, open_sink) as sink:
            if repeat := _as_repeat(job.hashed(), sink):
                return repeat
    job.on_rows(job.delivery.path, 0, 0)
    found = first_pass or scan(job.content, family.guide)
    found = held_if_belied(found, job.content, () if job.wish.accept else job.expected)
    job = job.hashed()
    try:
        with _entered(job, open_sink) as sink:
            family = replace(family, memories=sink.session.ledger.family(family.feed))
            return _as_repeat(job, sink) or sink.record(_loaded(job, found, family, sink), job)
    except HeldPart as culprit:
        held, table = culprit.held, _held_part(job, found, culprit)
    except Held as whole:
        held, table = whole, _held_file(job, found, whole)
    if isinstance(held, Stranger) and job.own_feed:
        moved = job.in_own_feed()
        return run(moved, database, open_sink, found if moved.settings.reads_like(job.settings) else None)
    with _entered(job, open_sink) as sink:
        if held.setting in TEACHABLE and _has_learnt_since(family, sink):
            raise Overtaken("The feed has learnt something since this file was held.")
        return sink.record(Result([replace(table, load=_numbered(table.load, sink))], found.format), job)


@contextmanager
def _entered(job: Job, open_sink: OpenSink) -> Iterator[Sink]:
    with open_sink(job.table) as sink:
        ledger = sink.session.ledger
        waiting = ledger.load(job.delivery.id) if job.delivery.id else None
        is_settled = bool(job.delivery.id) and (waiting is None or waiting.status not in UNSETTLED)
        if is_settled or ledger.latest(job.delivery.address) != job.latest:
            raise Overtaken("Another worker has recorded this file.")
        yield sink


def _as_repeat(job: Job, sink: Sink) -> Result | None:
    """End the delivery here if an earlier one had its bytes, and they have nothing more to give."""
    latest, ledger = job.latest, sink.session.ledger
    earlier = next((entry for entry in reversed(ledger.of_same_bytes(job.delivery)) if _stands(entry, job, sink)), None)
    if latest and not job.delivery.id and (latest == earlier or _is_only_touched(latest, job)):
        sink.touch(latest, job.delivery.version)
        return Result([TableResult(load) for load in latest.loads])
    if earlier:
        return sink.record(Result([TableResult(_numbered(job.whole_load().duplicate_of(earlier.main), sink))]), job)
    return None


def _stands(entry: Entry, job: Job, sink: Sink) -> bool:
    """Whether each table of the entry still has its rows."""
    if entry.status != "loaded" or entry.has_lost_a_table:
        return False
    loads = [load for load in entry.loads if load.status != "superseded"]
    return all(_twin_in_its_table(load, job, sink) for load in loads)


def _is_only_touched(latest: Entry, job: Job) -> bool:
    """Whether a file that has no rows in its table is still that file, after a chmod or with new metadata."""
    old, new = latest.delivery, job.delivery
    if old.sha256 != new.sha256 or old.feed != new.feed or not old.version or (job.wish.force and job.wish.revive):
        return False
    if latest.status == "undone":  # a blob's time changes with its metadata, so only the bytes can tell
        return not job.wish.revive
    return latest.status in ("duplicate", "replaced", "superseded") and old.modified == new.modified


def _twin_in_its_table(earlier: Load, job: Job, sink: Sink) -> Load | None:
    table = job.feeds.table_of(earlier.feed)
    again = replace(earlier, delivery=job.delivery, table_name=table, id=0, dated=_date_of(earlier.member, job))
    return twin_of(situation_of(again, job, sink))


def _date_of(member: str | None, job: Job) -> date | None:
    return date_in(member or "") or job.whole_load().dated


def _loaded(job: Job, found: Scan, family: Family, sink: Sink) -> Result:
    if found.hold:
        raise found.hold
    if not job.settings.map_by:
        refuse_stranger(main_part(found.parts), job.delivery.path, family.memories, may_leave=bool(job.own_feed))
    routes = family.route(found.parts, partial(_is_taken, family, sink))
    dropped = _no_longer_read(job, routes)
    sink.lock({*(route.table for route in routes), *(load.table_name for load in dropped)} - {job.table})
    loads = _numbered_loads(job, routes, sink)
    per_table_and_date = Counter((load.feed, load.dated) for load in loads)
    tables = [
        load_part(load, route, found, family, job, sink, per_table_and_date[load.feed, load.dated] > 1)
        for load, route in zip(loads, routes, strict=True)
    ]
    main, *further = sorted(tables, key=lambda table: table.load.id)
    for load in dropped:
        sink.withdraw(load, main.load)
    remarks = [*found.remarks, *_members_gone(job, loads)]
    return Result([_with_remarks(main, remarks), *further], found.format, remarks)


def _members_gone(job: Job, loads: Sequence[Load]) -> list[str]:
    """A member with a date in its name is expected to give way to the next. Another may have been withdrawn."""
    if job.latest is None or job.wish.force or has_rivals(job.settings):
        return []
    present = {load.member for load in loads}
    corrected = {load.feed for load in loads if load.member is None}  # by the archive's only file
    standing = [load for load in job.latest.loads if load.status in ("loaded", "duplicate")]
    earlier = [load.member for load in standing if load.feed not in corrected]
    gone = [name for name in dict.fromkeys(earlier) if name and name not in present and not date_in(name)]
    if not gone:
        return []
    names = ", ".join(map(quoted, gone[:3]))
    return [f"the archive's earlier version also had {names}, whose rows stay"]


def _numbered_loads(job: Job, routes: Sequence[Route], sink: Sink) -> list[Load]:
    """One for each route. The main one gets its id first, since that is the delivery's id too."""
    whole = job.whole_load()
    loads = [_load_of(whole, route, job, is_one_of_several=len(routes) > 1) for route in routes]
    main = next((load for load in loads if load.feed == job.delivery.feed), loads[0])
    first = _numbered(main, sink)
    return [first if load is main else sink.number(replace(load, id=0, delivery=first.delivery)) for load in loads]


def _no_longer_read(job: Job, routes: Sequence[Route]) -> list[Load]:
    """Force replaces all the file's earlier rows, also in a table that today's settings do not fill from it."""
    earlier = job.latest
    if not job.wish.force or earlier is None or earlier.delivery.sha256 != job.delivery.sha256:
        return []
    filled = {(route.feed, route.part.member.name if route.part.member else None) for route in routes}
    live = [load for load in earlier.loads if load.status == "loaded" and load.delivery.feed == job.delivery.feed]
    return [load for load in live if (load.feed, load.member) not in filled]


def _is_taken(family: Family, sink: Sink, feed: str, part: Part) -> bool:
    """Whether other files have this feed. An archive's member joins the feed of loose files of its name."""
    if family.feeds.settings(feed).match:
        return True
    if feed in family.memories:
        return False  # its own, from loads that have all been undone
    memory = sink.memory(feed)
    is_loose_twin = part.member is not None and stem_of(part.member.name) in memory.stems
    return memory.table is not None and not (is_loose_twin and memory.parent is None)


def _load_of(whole: Load, route: Route, job: Job, is_one_of_several: bool) -> Load:
    part = route.part
    load = replace(whole, feed=route.feed, table_name=route.table, part=part.outline.name or None)
    if part.member:
        return replace(load, member=part.member.name, digest=part.member.sha256, dated=_date_of(part.member.name, job))
    is_in_memory = job.content.is_small or part.rows <= limits.SAMPLE_ROWS
    # With a digest of its own, a table that comes unchanged beside new ones is a duplicate.
    return replace(load, digest=part.digest()) if is_one_of_several and is_in_memory else load


def _numbered(load: Load, sink: Sink) -> Load:
    """A file that was held keeps its id, and so its place among its feed's deliveries."""
    return load if load.id else sink.number(load)


def _with_remarks(table: TableResult, remarks: Sequence[str]) -> TableResult:
    if not remarks:
        return table
    return replace(table, load=table.load.remarked(sentence_of(remarks)))


def _held_file(job: Job, found: Scan, held: Held) -> TableResult:
    findings = after_first_pass(main_part(found.parts)) if found.parts else TableProfile(dialect=found.dialect)
    return TableResult(job.whole_load().held(held, findings.rejects.count), findings)


def _held_part(job: Job, found: Scan, culprit: HeldPart) -> TableResult:
    route, held = culprit.route, culprit.held
    if len(found.parts) > 1 or route.feed != job.delivery.feed:
        message = f"{in_table(held, route.part)} This table's settings go under [feeds.{route.feed}]."
        held = Held(message, held.setting, held.question)
    load = replace(job.whole_load(), feed=route.feed, table_name=route.table)
    return TableResult(load.held(held, culprit.findings.rejects.count), culprit.findings)


def _has_learnt_since(family: Family, sink: Sink) -> bool:
    now = sink.session.ledger.family(family.feed)
    return _spellings(now) != _spellings(family.memories)


def _spellings(memories: Mapping[str, Memory]) -> dict[str, object]:
    return {feed: memory.spellings for feed, memory in memories.items()}
