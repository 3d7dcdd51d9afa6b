"""A delivery's parts on their way into their tables: reshape, plan, convert, reconcile, apply."""

from __future__ import annotations

from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace

import polars as pl

from dropload import limits, reconciling
from dropload.ahead import ahead
from dropload.errors import Held
from dropload.jobs import Job
from dropload.labels.name_order import order_by_landing, order_of_names, readings_in_doubt
from dropload.loads import Load
from dropload.memory import Memory
from dropload.parts.part import SHEET
from dropload.parts.scan import Scan
from dropload.planning.assumptions import assumed_for
from dropload.planning.gauge import Gauge
from dropload.planning.plan import Plan, make_plan
from dropload.planning.routing import Family, Route
from dropload.profile import TableProfile
from dropload.questions import GIVE_UP, Answer, Question
from dropload.reconciling import Arrival, Feed
from dropload.results import TableResult
from dropload.sinks import Sink
from dropload.spool import Spool
from dropload.tables.inserting import with_own_columns
from dropload.timeline import tags
from dropload.timeline.kinship import dated_first
from dropload.timeline.pinning import is_mode_pinned
from dropload.timeline.settlement import Settlement
from dropload.timeline.survey import Survey
from dropload.timeline.telling import told
from dropload.typed.batches import TypedRows
from dropload.typed.file_checks import FileChecks, refuse_missing_tables
from dropload.typed.findings import after_first_pass, after_second_pass
from dropload.typed.shaping import Shape, reshape

_WORTH_A_THREAD = 10_000  # rows
_MOST_CHANGES_TOLD = 5


class HeldPart(Exception):
    """A part holds its whole delivery. This says which, and how far it got."""

    def __init__(self, held: Held, route: Route, load: Load, findings: TableProfile) -> None:
        super().__init__(str(held))
        self.held, self.route, self.load, self.findings = held, route, load, findings


@dataclass(frozen=True)
class _Converted:
    """A part after its second pass."""

    load: Load
    route: Route
    plan: Plan
    rows: TypedRows
    values: Spool | None  # None if its rows have gone straight into the table
    statements: Sequence[str]


@dataclass(frozen=True)
class TablePipeline:
    job: Job
    scan: Scan
    family: Family
    sink: Sink
    reread: Sequence[Load]  # earlier loads of these very bytes, which give way

    def run(self, loads: Sequence[Load], routes: Sequence[Route]) -> list[TableResult]:
        """All parts are converted in the file's order. Then each feed takes its own together."""
        parts = Counter(route.feed for route in routes)
        if not self.job.wish.accept:
            refuse_missing_tables({self.family.feed, *self.family.memories} - parts.keys(), self.job.feeds)
        checks = {feed: FileChecks(count, self.job.wish.accept) for feed, count in parts.items()}
        new_tables = {route.table for route in routes if not self.sink.has_table(route.table)}
        by_feed: dict[str, list[_Converted]] = {}
        for load, route in zip(loads, routes, strict=True):
            is_first = parts[route.feed] == 1 and self._has_nothing_to_compare(route, route.table in new_tables)
            converted = self._convert(
                load, route, checks[route.feed], None if is_first else Spool(limits.KEPT_BYTES / len(routes))
            )
            by_feed.setdefault(route.feed, []).append(converted)
        results = []
        for load in dated_first([own[0].load for own in by_feed.values()]):
            own = by_feed[load.feed]
            results += self._settle(own, own[0].route.table in new_tables)
        self._withdraw([load for load in self.reread if load.feed not in by_feed])
        return sorted(results, key=lambda result: result.load.id)

    def _has_nothing_to_compare(self, route: Route, is_new_table: bool) -> bool:
        settings = route.settings
        has_partitions = settings.partition_by or self.sink.memory(route.feed).policy.partitions
        if has_partitions or settings.delete_when or settings.mode == "upsert":
            return False
        may_replace_rows = is_mode_pinned(settings) and settings.mode != "append"
        return is_new_table or not (
            may_replace_rows or self.sink.session.ledger.timeline(route.feed, route.table).has_any()
        )

    def _convert(self, load: Load, route: Route, checks: FileChecks, values: Spool | None) -> _Converted:
        sink, memory = self.sink, self.sink.memory(route.feed)
        with _holding(route, load, None):
            slots = sink.slots(route.table, memory)
            shape = self._shape(route, memory, has_table=slots is not None)
            plan = make_plan(shape, route.table, memory, slots, sink.table(route.table).latest_values)
        load, rows = _labelled(load, shape, plan), TypedRows(shape, plan.outputs, checks)
        survey, gauge = Survey({out.name: out.type for out in plan.outputs if out.field.source}), Gauge()
        with _holding(route, load, rows, survey):
            statements = sink.alter(plan)
            with closing(self._stream(rows, survey, gauge)) as typed:
                batches = (
                    with_own_columns(batch, plan, load, shape.sheet_dates) for batch in sink.copying(load, rows, typed)
                )
                if values is None:
                    sink.insert(plan, batches)
                for batch in batches:
                    assert values is not None
                    values.add(batch)
        load = _surveyed(_taught(load, plan, memory), rows, survey).knowing(measures=gauge.measures)
        is_further_table = load.feed != load.delivery.feed
        sink.remember(
            load.feed, plan.memory.model_copy(update={"parent": load.delivery.feed} if is_further_table else {})
        )
        return _Converted(load, route, plan, rows, values, statements)

    def _shape(self, route: Route, memory: Memory, has_table: bool) -> Shape:
        shape = reshape(
            route.part,
            route.settings,
            self.job.delivery.path,
            self.scan.parts,
            [memory.recipe, *self.family.guide.recipes],
            for_table=True,
            keeps_periods=_keeps_periods(memory, route.table, has_table),
            name_order=self._name_order(route),
            feeds_keys={key for column in memory.columns.values() for key in column.keys},
        )
        if route.settings.mode == "snapshot" and not shape.rows and route.settings.max_rejects is None:
            raise Held(
                "The file has no rows, and as a snapshot it would empty the table. Set max_rejects to allow that.",
                "max_rejects",
                Question("A snapshot has no rows.", (GIVE_UP, Answer("Let it empty the table", {"max_rejects": 0}))),
            )
        return shape

    def _name_order(self, route: Route) -> str | None:
        """The feed's other names show it. Else the day on which the file landed may."""
        delivery = self.job.delivery
        readings = readings_in_doubt(delivery.path)
        if not readings:
            return None
        shown = order_of_names(self.sink.session.ledger.timeline(route.feed, route.table).latest_paths())
        return shown or route.settings.date_order or order_by_landing(readings, delivery.modified.date())

    def _stream(self, rows: TypedRows, survey: Survey, gauge: Gauge) -> Generator[pl.DataFrame]:
        """The one typed stream."""

        def measured() -> Generator[pl.DataFrame]:
            for batch in rows:
                survey.add(batch)
                gauge.add(batch)
                yield batch

        done, total = 0, rows.shape.rows
        with closing(ahead(measured()) if total > _WORTH_A_THREAD else measured()) as batches:
            for batch in batches:
                yield batch
                done += batch.height
                self.job.on_rows(self.job.delivery.path, done, total)

    def _settle(self, parts: Sequence[_Converted], is_new_table: bool) -> list[TableResult]:
        sink, last = self.sink, parts[-1]
        route = last.route
        feed = Feed(sink.session, route.feed, sink.table(route.table), sink.memory(route.feed), is_new_table)
        arrivals = [Arrival(part.load, part.values or Spool(0), part.plan.names) for part in parts]
        reread = [load for load in self.reread if (load.feed, load.table_name) == (route.feed, route.table)]
        with _holding(route, last.load, last.rows):
            if last.values is None:
                settlement = reconciling.first_delivery(feed, arrivals[0], route.settings)
            else:
                settlement = reconciling.with_arrivals(feed, arrivals, route.settings, reread)
            loads = {part.load.id: _with_its_message(part, settlement, feed.memory) for part in parts}
            loads |= {load.id: load.read_again() for load in settlement.given_way}
            settlement = replace(settlement, loads={**settlement.loads, **loads})
            statements = sink.settle(settlement, {part.load.id: part.plan for part in parts}, route.settings)
        results = [TableResult(loads[part.load.id], after_second_pass(part.rows), part.statements) for part in parts]
        return [replace(results[0], statements=[*results[0].statements, *statements]), *results[1:]]

    def _withdraw(self, loads: Sequence[Load]) -> None:
        """From the tables that today's settings do not fill from the file."""
        sink = self.sink
        for name in dict.fromkeys(load.feed for load in loads):
            own = [load for load in loads if load.feed == name]
            feed = Feed(sink.session, name, sink.table(own[0].table_name), sink.memory(name))
            if feed.is_tracked:
                settlement = reconciling.without(feed, own)
                gone = {load.id: load.read_again() for load in own}
                sink.settle(replace(settlement, loads={**settlement.loads, **gone}), {}, self.job.settings)


@contextmanager
def _holding(route: Route, load: Load, rows: TypedRows | None, survey: Survey | None = None) -> Iterator[None]:
    try:
        yield
    except Held as held:
        findings = after_first_pass(route.part) if rows is None else after_second_pass(rows)
        raise HeldPart(held, route, load.knowing(spans=survey.spans) if survey else load, findings) from held


def _keeps_periods(memory: Memory, table: str, has_table: bool) -> bool:
    """A table that exists keeps its shape, unless dropload made it with `value` for its periods."""
    keys = {key for column in memory.columns.values() for key in column.keys}
    has_period_columns = any(column.is_period for column in memory.columns.values())
    is_unpivoted = bool(keys & {"<value>", "<period_value>"}) and not has_period_columns
    return has_table and not (memory.table == table and memory.owns_table and is_unpivoted)


def _labelled(load: Load, shape: Shape, plan: Plan) -> Load:
    """With what its file says about itself."""
    stated = {tags.STATED + out.name: out.field.constant or "" for out in plan.outputs if out.field.is_stated}
    columns = [*(output.name for output in plan.outputs), *([SHEET] if shape.part.has_sheets else [])]
    known = load.knowing(label=shape.label, tags=stated, columns=tuple(columns), is_aside=shape.part.is_aside)
    known = known.knowing(only_sheet=plan.sheet, only_section=shape.part.only_section)
    known = known.knowing(has_sheet_dates=bool(shape.sheet_dates))
    return replace(known, dated=shape.label.dated, periods=shape.periods)


def _taught(load: Load, plan: Plan, before: Memory) -> Load:
    return replace(load, drift=tuple(plan.drift)).knowing(
        lessons=plan.lessons,
        taught=plan.lessons - before.lessons,
        habit_before=before.habit if before.habit != plan.memory.habit else None,
        assumed=assumed_for(plan.outputs),
    )


def _surveyed(load: Load, rows: TypedRows, survey: Survey) -> Load:
    of_periods = [output.name for output in rows.outputs if output.field.says_period]
    spans = {name: span for name, span in survey.spans.items() if name not in of_periods}
    constants = {tags.COLUMN + name: value for name, value in survey.constants.items() if name not in of_periods}
    days = [day for span in spans.values() for day in span]
    counted = replace(
        load, rows_rejected=rows.rejects.count, earliest=min(days, default=None), latest=max(days, default=None)
    )
    shares_lines = survey.shares_lines or rows.shape.is_unpivoted
    return counted.knowing(
        rows=rows.count, spans=spans, tags={**load.facts.tags, **constants}, shares_lines=shares_lines
    )


def _with_its_message(part: _Converted, settlement: Settlement, before: Memory) -> Load:
    load = settlement.loads[part.load.id]
    if not load.takes_part:
        return load
    notes = ["this is a new table in the feed's files"] if part.route.is_new_table else []
    notes += [f"first reject on line {reject.line}: {reject.reason}" for reject in part.rows.rejects.first[:1]]
    notes += [f"column {change}" for change in part.plan.drift[:_MOST_CHANGES_TOLD]]
    return told(load, settlement, before.policy, is_first=part.values is None).remarked(sentence_of(notes))


def sentence_of(notes: Sequence[str]) -> str:
    text = "; ".join(notes)
    return f"{text[0].upper()}{text[1:]}." if text else ""
