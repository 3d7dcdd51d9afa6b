"""One self-contained HTML page, with a section for each feed. It shows the latest, so its size has a bound."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from importlib.resources import files
from typing import Any

from jinja2 import Environment, StrictUndefined

from dropload.database import Session
from dropload.feeds import Feeds
from dropload.ledger import Ledger, now
from dropload.ledger.surveying import Surveying
from dropload.loads import Load
from dropload.operations.charts import Chart, chart_of, counts_of, day_of
from dropload.operations.feeds_file import told
from dropload.operations.grouping import Group
from dropload.operations.mending import Misread
from dropload.operations.overview import FeedState, Overview, overview, step_for_all, step_to_mend

_DELIVERIES_IN_ALL = 4000
_FEWEST_DELIVERIES, _MOST_DELIVERIES = 20, 400  # of each feed
_MOST_WITH_REJECTS = 3  # of each feed's files
_MOST_OPEN = 12  # sections; with more feeds than that, only those with worries start open


@dataclass(frozen=True)
class Section:
    feed: FeedState
    causes: Sequence[Group]
    misread: Sequence[Misread]
    deliveries: Sequence[Load]  # the latest first
    is_cut_short: bool
    chart: Chart | None
    drifting: Sequence[Load]
    rejects: Sequence[tuple[Load, list[dict[str, Any]]]]


def report(session: Session, feeds: Feeds) -> str:
    state = overview(session, feeds)
    most = min(_MOST_DELIVERIES, max(_FEWEST_DELIVERIES, _DELIVERIES_IN_ALL // (len(state.feeds) or 1)))
    deliveries = defaultdict[str, list[Load]](list)
    for load in Surveying(session.connection, session.ledger.exists).deliveries(most + 1):
        deliveries[load.feed].append(load)
    template = files("dropload.operations").joinpath("report.html").read_text("utf-8")
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"count": "{:,}".format, "counts": counts_of, "day": day_of, "span": _span, "told": told}
    return environment.from_string(template).render(
        state=state,
        written=now(),
        sections=[_section(feed, state, deliveries[feed.feed], most, session.ledger) for feed in state.feeds],
        opens_all=len(state.feeds) <= _MOST_OPEN,
        step_for_all=step_for_all,
        step_to_mend=step_to_mend,
    )


def _section(feed: FeedState, state: Overview, loads: Sequence[Load], most: int, ledger: Ledger) -> Section:
    shown, is_cut_short = sorted(loads, key=lambda load: load.order)[-most:], len(loads) > most
    causes = [group for group in state.causes if group.first.feed == feed.feed]
    notable = [load for load in state.notable if load.feed == feed.feed]
    loaded = {load.id: load for load in (*reversed(shown), *notable) if load.status == "loaded"}.values()
    with_rejects = [load for load in (*(group.first for group in causes), *loaded) if load.rows_rejected]
    return Section(
        feed=feed,
        causes=causes,
        misread=[wrong for wrong in state.misread if wrong.load.feed == feed.feed],
        deliveries=shown[::-1],
        is_cut_short=is_cut_short,
        chart=chart_of(shown, is_cut_short),
        drifting=[load for load in loaded if load.drift],
        rejects=[(load, _first_rejects(ledger, load)) for load in with_rejects[:_MOST_WITH_REJECTS]],
    )


def _span(load: Load, feed: FeedState) -> tuple[date, date] | None:
    """The first and last of its rows' own dates."""
    return load.facts.spans.get(feed.policy.date_column or "") if feed.policy else None


def _first_rejects(ledger: Ledger, load: Load) -> list[dict[str, Any]]:
    entry = ledger.entry_of(load.id)
    profile = (ledger.profile(entry) if entry else None) or {}
    tables = [profile, *profile.get("more_tables", [])]
    return next((table["first_rejects"] for table in tables if table.get("load_id") == load.id), [])
