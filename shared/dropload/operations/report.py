"""One self-contained HTML page about every feed."""

from __future__ import annotations

from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from dropload.database.ledger import Ledger, now
from dropload.feeds import Feeds
from dropload.operations.overview import drift_of, next_step, overview

_DELIVERIES = 60  # of each feed


def report(ledger: Ledger, feeds: Feeds) -> str:
    state = overview(ledger, feeds)
    with_rejects = [entry for entry in state.unsettled[:50] + state.notable if entry.rows_rejected]
    template = files("dropload.operations").joinpath("report.html").read_text("utf-8")
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters["count"] = "{:,}".format
    return environment.from_string(template).render(
        state=state,
        written=now(),
        deliveries={feed.feed: ledger.recent(feed.feed, _DELIVERIES) for feed in state.feeds},
        drift=[(entry, change) for entry in state.notable for change in drift_of(entry)],
        rejects=[(entry, (ledger.profile(entry) or {}).get("first_rejects", [])) for entry in with_rejects],
        next_step=next_step,
    )
