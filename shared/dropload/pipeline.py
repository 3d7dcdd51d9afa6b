"""The stages in order, for one version of one file. `load` and `inspect` differ only in the sink."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import partial

from dropload.database import Database
from dropload.errors import Held, Overtaken, quoted
from dropload.jobs import Job
from dropload.labels import label_of
from dropload.loads import TEACHABLE, UNSETTLED, Load
from dropload.memory import Memory
from dropload.names import stem_of
from dropload.parts.expectations import held_if_belied, summing_on_the_way, with_their_counting
from dropload.parts.part import Part
from dropload.parts.scan import Scan, scan
from dropload.parts.single import in_table, main_part
from dropload.planning.routing import Family, Route
from dropload.planning.strangers import Stranger, refuse_stranger
from dropload.profile import TableProfile
from dropload.repeats import as_repeat
from dropload.results import Result, TableResult
from dropload.sinks import Sink
from dropload.table_pipeline import HeldPart, TablePipeline, sentence_of
from dropload.timeline.pinning import is_mode_pinned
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
            if repeat := as_repeat(job.hashed(), sink):
                return repeat
    job.on_rows(job.delivery.path, 0, 0)
    found = first_pass or scan(job.content, summing_on_the_way(family.guide, job.expected))
    job = _accepted_as_before(job.hashed())
    if not job.wish.accept:
        found = held_if_belied(found, job.content, job.expected, family.guide)
    found = with_their_counting(found, job.expected)
    try:
        with _entered(job, open_sink) as sink:
            family = replace(family, memories=sink.session.ledger.family(family.feed))
            return as_repeat(job, sink) or sink.record(_loaded(job, found, family, sink), job)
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


def _accepted_as_before(job: Job) -> Job:
    """What a person has accepted stays so when the same bytes are read again."""
    earlier = job.latest
    if earlier is None or earlier.delivery.sha256 != job.delivery.sha256 or earlier.status == "undone":
        return job
    return replace(job, wish=replace(job.wish, accept=True)) if earlier.main.facts.is_accepted else job


@contextmanager
def _entered(job: Job, open_sink: OpenSink) -> Iterator[Sink]:
    with open_sink(job.table) as sink:
        ledger = sink.session.ledger
        waiting = ledger.load(job.delivery.id) if job.delivery.id else None
        is_settled = bool(job.delivery.id) and (waiting is None or waiting.status not in UNSETTLED)
        if is_settled or ledger.latest(job.delivery.address) != job.latest:
            raise Overtaken("Another worker has recorded this file.")
        yield sink


def _loaded(job: Job, found: Scan, family: Family, sink: Sink) -> Result:
    if found.hold:
        raise found.hold
    if not job.settings.map_by:
        refuse_stranger(main_part(found.parts), job.delivery.path, family.memories, may_leave=bool(job.own_feed))
    routes = family.route(found.parts, partial(_is_taken, family, sink))
    reread = _read_before(job, sink)
    sink.lock({*(route.table for route in routes), *(load.table_name for load in reread)} - {job.table})
    loads = _numbered_loads(job, routes, sink)
    main, *further = TablePipeline(job, found, family, sink, reread).run(loads, routes)
    remarks = [*found.remarks, *_members_gone(job, loads)]
    columns = [line for table in (main, *further) for line in table.findings.evidence if " is left out: " in line]
    main = replace(main, load=main.load.knowing(left_out=tuple(dict.fromkeys([*found.remarks, *columns]))))
    return Result([_with_remarks(main, remarks), *further], found.format, remarks)


def _members_gone(job: Job, loads: Sequence[Load]) -> list[str]:
    """A member with a date in its name is expected to give way to the next. Another may have been withdrawn."""
    if job.latest is None or job.wish.force or is_mode_pinned(job.settings) or job.settings.on_overwrite == "replace":
        return []
    present = {load.member for load in loads}
    corrected = {load.feed for load in loads if load.member is None}  # by the archive's only file
    standing = [load for load in job.latest.loads if load.status in ("loaded", "duplicate")]
    earlier = [load.member for load in standing if load.feed not in corrected]
    gone = [name for name in dict.fromkeys(earlier) if name and name not in present and not label_of(name).dated]
    if not gone:
        return []
    names = ", ".join(map(quoted, gone[:3]))
    return [f"the archive's earlier version also had {names}, whose rows stay"]


def _numbered_loads(job: Job, routes: Sequence[Route], sink: Sink) -> list[Load]:
    """One for each route. The main one gets its id first, since that is the delivery's id too."""
    whole = job.whole_load()
    loads = [_load_of(whole, route) for route in routes]
    main = next((load for load in loads if load.feed == job.delivery.feed), loads[0])
    first = _numbered(main, sink)
    return [first if load is main else sink.number(replace(load, id=0, delivery=first.delivery)) for load in loads]


def _read_before(job: Job, sink: Sink) -> list[Load]:
    """The loads that give way when the same file is read again: by force, or for a table that was dropped."""
    earlier = job.latest
    if earlier is None or (earlier.delivery.sha256, earlier.delivery.feed) != (job.delivery.sha256, job.delivery.feed):
        return []
    standing = [load for load in earlier.loads if load.takes_part and sink.has_table(load.table_name)]
    has_lost_a_table = earlier.has_lost_a_table or len(standing) < sum(load.takes_part for load in earlier.loads)
    return standing if job.wish.force or has_lost_a_table else []


def _is_taken(family: Family, sink: Sink, feed: str, part: Part) -> bool:
    """Whether other files have this feed. An archive's member joins the feed of loose files of its name."""
    if family.feeds.settings(feed).match:
        return True
    if feed in family.memories:
        return False  # its own, from loads that have all been undone
    memory = sink.memory(feed)
    is_loose_twin = part.member is not None and stem_of(part.member.name) in memory.stems
    return memory.table is not None and not (is_loose_twin and memory.parent is None)


def _load_of(whole: Load, route: Route) -> Load:
    member = route.part.member
    load = replace(whole, feed=route.feed, table_name=route.table, part=route.part.outline.name or None)
    return replace(load, member=member.name, digest=member.sha256) if member else load


def _numbered(load: Load, sink: Sink) -> Load:
    """A file that was held keeps its id, and so its place among its feed's deliveries."""
    return load if load.id else sink.number(load)


def _with_remarks(table: TableResult, remarks: Sequence[str]) -> TableResult:
    if not remarks:
        return table
    return replace(table, load=table.load.remarked(sentence_of(remarks)))


def _held_file(job: Job, found: Scan, held: Held) -> TableResult:
    findings = after_first_pass(main_part(found.parts)) if found.parts else TableProfile(dialect=found.dialect)
    load = job.whole_load().knowing(has_no_rows=_has_no_rows(found, held))
    return TableResult(load.held(held, findings.rejects.count), findings)


def _has_no_rows(found: Scan, held: Held) -> bool:
    """Such as an error page, a broken archive or a bare header."""
    if found.parts:
        return not any(piece.rows or piece.rejects.count for part in found.parts for piece in part.pieces)
    may_be_readable = held.setting not in (None, "check_complete") or "limit of" in str(held)
    return found.dialect is None and not may_be_readable


def _held_part(job: Job, found: Scan, culprit: HeldPart) -> TableResult:
    route, held = culprit.route, culprit.held
    if len(found.parts) > 1 or route.feed != job.delivery.feed:
        message = f"{in_table(held, route.part)} This table's settings go under [feeds.{route.feed}]."
        held = Held(message, held.setting, held.question)
    load = replace(job.whole_load(), feed=route.feed, table_name=route.table, dated=culprit.load.dated)
    known = culprit.load.facts
    load = load.knowing(label=known.label, tags=known.tags, spans=known.spans, has_no_rows=_has_no_rows(found, held))
    return TableResult(load.held(held, culprit.findings.rejects.count), culprit.findings)


def _has_learnt_since(family: Family, sink: Sink) -> bool:
    now = sink.session.ledger.family(family.feed)
    return _spellings(now) != _spellings(family.memories)


def _spellings(memories: Mapping[str, Memory]) -> dict[str, object]:
    return {feed: memory.spellings for feed, memory in memories.items()}
