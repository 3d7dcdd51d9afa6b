"""What the sweep logs about each feed. A partition's value or a remark may be a cell's text, so neither is logged."""

from __future__ import annotations

import logging
from collections import Counter

from dropload.causes import cause_for_log
from dropload.operations.overview import Overview
from dropload.outcomes import log_event

_OF_A_FEED = ("feed", "table", "mode", "key", "date_column", "partition_by", "held")


def log_overview(state: Overview) -> None:
    for feed in state.feeds:
        told = feed.to_dict()
        counts = {"partitions": len(feed.partitions), "left_out": len(feed.left_out)}
        log_event("feed", logging.INFO, **{name: told[name] for name in _OF_A_FEED}, **counts)
        if feed.late:
            log_event("late", logging.WARNING, feed=feed.feed, table=feed.table, last_delivery=told["last_delivery"])
        for partition in feed.stopped:
            last = {"path": partition.last.delivery.path, "load_id": partition.last.id}
            when = {"last_date": str(partition.last_date), "missed": partition.missed}
            log_event("stopped", logging.WARNING, feed=feed.feed, table=feed.table, **last, **when)
    waiting = Counter((load.feed, cause_for_log(load.status, load.setting)) for load in state.unsettled)
    for (name, cause), files in waiting.items():
        log_event("waiting", logging.INFO, feed=name, cause=cause, files=files)
