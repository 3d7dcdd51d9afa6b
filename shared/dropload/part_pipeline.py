"""One part's way into its table: reshape, plan, decide, apply, check."""

from __future__ import annotations

from collections import Counter
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace

import polars as pl

from dropload.ahead import ahead
from dropload.errors import Held
from dropload.jobs import Job
from dropload.loads import Load
from dropload.memory import Memory
from dropload.parts.scan import Scan
from dropload.planning import policy as policies
from dropload.planning.assumptions import assumed_for
from dropload.planning.plan import Plan, make_plan
from dropload.planning.policy import Append, Outranked, Policy, Situation, Version
from dropload.planning.routing import Family, Route
from dropload.planning.sketch import Sketch
from dropload.profile import TableProfile
from dropload.results import TableResult
from dropload.sinks import Applied, Sink
from dropload.tables.stored import StoredTable
from dropload.typed.batches import TypedRows
from dropload.typed.findings import after_first_pass, after_second_pass
from dropload.typed.shaping import reshape

_WORTH_A_THREAD = 10_000  # rows
_MOST_CHANGES_TOLD = 5


class HeldPart(Exception):
    """A part holds its whole delivery. This says which, and how far it got."""

    def __init__(self, held: Held, route: Route, findings: TableProfile) -> None:
        super().__init__(str(held))
        self.held, self.route, self.findings = held, route, findings


def situation_of(load: Load, job: Job, sink: Sink) -> Situation:
    settings = job.feeds.table_settings(job.delivery.feed, load.feed)
    others = sink.related(load, policies.has_rivals(settings))
    return Situation(load, others, settings, job.wish.force, sink.has_table(load.table_name))


def load_part(
    load: Load, route: Route, scan: Scan, family: Family, job: Job, sink: Sink, shares_table: bool
) -> TableResult:
    situation = replace(situation_of(load, job, sink), shares_table=shares_table, is_aside=route.part.is_aside)
    findings = after_first_pass(route.part)
    if twin := policies.duplicated(situation):
        return TableResult(load.duplicate_of(twin), findings)
    memory = sink.memory(route.feed)
    try:
        recipes = [memory.recipe, *family.guide.recipes]
        slots = sink.slots(route.table, memory)
        keeps_periods = _keeps_periods(memory, route.table, slots is not None)
        shape = reshape(
            route.part,
            route.settings,
            job.delivery.path,
            scan.parts,
            recipes,
            for_table=True,
            keeps_periods=keeps_periods,
        )
        stored_values = StoredTable(sink.session, route.table).latest_values
        plan = make_plan(shape, route.table, memory, slots, stored_values)
        load = replace(load, periods=shape.periods)
        policy = policies.decide(replace(situation, load=load), shape.rows, plan.has_load_id)
        for loser in _losers_for_good(policy, load, scan, job):
            policies.check_unshared(loser, sink.session.ledger.heirs_of(loser))
    except Held as held:
        raise HeldPart(held, route, findings) from held
    if isinstance(policy, Outranked):
        return TableResult(load.superseded(policy.reason), findings)

    rows = TypedRows(shape, plan.outputs)
    sketch = _sketch_for(load, plan, policy, sink)
    try:
        with closing(_stream(rows, sketch, job)) as batches:
            applied = sink.apply(load, plan, policy, rows, batches)
        _check(policy, sketch, sink)
    except Held as held:
        raise HeldPart(held, route, after_second_pass(rows)) from held

    load = _loaded(load, route, plan, memory, rows, applied)
    load = replace(load, earliest=sketch.earliest, latest=sketch.latest)
    sink.learn(load, _with_parent(plan.memory, load), sketch.stored)
    return TableResult(load, after_second_pass(rows), sketch.probes, applied.statements)


def _keeps_periods(memory: Memory, table: str, has_table: bool) -> bool:
    """A table that exists keeps its shape, unless dropload made it with `value` for its periods."""
    keys = {key for column in memory.columns.values() for key in column.keys}
    has_period_columns = any(column.is_period for column in memory.columns.values())
    is_unpivoted = bool(keys & {"<value>", "<period_value>"}) and not has_period_columns
    return has_table and not (memory.table == table and memory.owns_table and is_unpivoted)


def _losers_for_good(policy: Policy | Outranked, load: Load, scan: Scan, job: Job) -> list[Load]:
    """The earlier loads that a new version takes out, and does not bring again."""
    if not isinstance(policy, Version) or job.wish.force:
        return []
    coming = {load.digest, *(part.member.sha256 for part in scan.parts if part.member)}
    return [loser for loser in policy.replaces if loser.digest not in coming]


def _stream(rows: TypedRows, sketch: Sketch, job: Job) -> Generator[pl.DataFrame]:
    """The one typed stream. It feeds the sketch on its way to the sink."""

    def sketched() -> Generator[pl.DataFrame]:
        for batch in rows:
            sketch.add(batch)
            yield batch

    done, total = 0, rows.shape.rows
    with closing(ahead(sketched()) if total > _WORTH_A_THREAD else sketched()) as batches:
        for batch in batches:
            yield batch
            done += batch.height
            job.on_rows(job.delivery.path, done, total)


def _sketch_for(load: Load, plan: Plan, policy: Policy, sink: Sink) -> Sketch:
    names = [output.name for output in plan.outputs]
    usual = plan.memory.fingerprint
    corrected = policy.must_correct if isinstance(policy, Version) else None
    probes = sink.session.ledger.probes(corrected) if corrected else ()
    return Sketch(load.feed, usual if set(usual) <= set(names) else names, probes)


def _check(policy: Policy, sketch: Sketch, sink: Sink) -> None:
    """What only the rows can prove. A failed proof holds the file, and so takes back all that it did."""
    if isinstance(policy, Version) and policy.must_correct:
        policies.check_correction(sketch, policy.must_correct)
    if isinstance(policy, Append) and policy.must_be_new and (holders := sink.holders(sketch.probes)):
        ((source_id, _),) = Counter(holders.values()).most_common(1)
        if source := sink.load(source_id):
            policies.check_new(sketch.share_among(holders), source)


def _loaded(load: Load, route: Route, plan: Plan, before: Memory, rows: TypedRows, applied: Applied) -> Load:
    notes = []
    if route.is_new_table:
        notes.append("this is a new table in the feed's files")
    if applied.rows_replaced:
        notes.append(f"replaces {applied.rows_replaced:,} earlier rows")
    notes += [f"first reject on line {reject.line}: {reject.reason}" for reject in rows.rejects.first[:1]]
    notes += [f"column {change}" for change in plan.drift[:_MOST_CHANGES_TOLD]]
    if applied.outranked:
        notes.append(f"{len(applied.outranked):,} rows are left out: a newer file has replaced them")
    habit = before.habit if before.habit != plan.memory.habit else None
    facts = replace(load.facts, lessons=plan.lessons, taught=plan.lessons - before.lessons, habit_before=habit)
    facts = replace(facts, assumed=assumed_for(plan.outputs))
    count = rows.count - len(applied.outranked)
    described = replace(load, drift=tuple(plan.drift), facts=facts)
    return described.loaded(count, rows.rejects.count, applied.rows_replaced, sentence_of(notes))


def sentence_of(notes: Sequence[str]) -> str:
    text = "; ".join(notes)
    return f"{text[0].upper()}{text[1:]}." if text else ""


def _with_parent(memory: Memory, load: Load) -> Memory:
    is_further_table = load.feed != load.delivery.feed
    return memory.model_copy(update={"parent": load.delivery.feed}) if is_further_table else memory
