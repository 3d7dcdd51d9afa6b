"""One self-contained HTML page about every feed."""

from __future__ import annotations

from importlib.resources import files
from typing import Any

from jinja2 import Environment, StrictUndefined

from dropload.feeds import Feeds
from dropload.ledger import Ledger, now
from dropload.loads import Load
from dropload.operations.overview import next_step, overview

_DELIVERIES = 60  # of each feed


def report(ledger: Ledger, feeds: Feeds) -> str:
    state = overview(ledger, feeds)
    with_rejects = [load for load in state.unsettled[:50] + state.notable if load.rows_rejected]
    template = files("dropload.operations").joinpath("report.html").read_text("utf-8")
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters["count"] = "{:,}".format
    return environment.from_string(template).render(
        state=state,
        written=now(),
        deliveries={feed.feed: ledger.recent(feed.feed, _DELIVERIES) for feed in state.feeds},
        drift=[(load, change) for load in state.notable for change in load.drift],
        rejects=[(load, _first_rejects(ledger, load)) for load in with_rejects],
        next_step=next_step,
    )


def _first_rejects(ledger: Ledger, load: Load) -> list[dict[str, Any]]:
    entry = ledger.entry_of(load.id)
    profile = (ledger.profile(entry) if entry else None) or {}
    tables = [profile, *profile.get("more_tables", [])]
    return next((table["first_rejects"] for table in tables if table.get("load_id") == load.id), [])
