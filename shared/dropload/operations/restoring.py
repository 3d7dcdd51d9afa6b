"""Bringing a path's overwritten versions back from their copies, after their table was dropped."""

from __future__ import annotations

from dataclasses import replace

from dropload.errors import Held
from dropload.ledger.rereading import Rereading
from dropload.loads import Entry, Load
from dropload.operations.destination import Destination

_WAITS = "Its table was dropped, and it waits to load again from its copy."


def lost_versions(to: Destination, current: Entry) -> list[Entry]:
    """Those that have a copy."""
    with to.database.viewing() as session:
        found = Rereading(session.connection).lost_with_a_copy(current.delivery)
        entries = [session.ledger.entry_of(delivery.id) for delivery in found if to.shelf.kept(delivery)]
    return list(filter(None, entries))


def leave_waiting(to: Destination, lost: Entry) -> Load | None:
    """As a held file, so that a crash before it loads loses nothing. None if another worker has been quicker."""
    main, *further = lost.loads
    with to.database.transaction(main.table_name) as session:
        if session.ledger.entry_of(main.id) != lost:
            return None
        delivery = replace(main.delivery, version=main.delivery.version or main.delivery.sha256 or "")
        blank = Load(delivery, main.feed, main.table_name, id=main.id).knowing(is_accepted=main.facts.is_accepted)
        waiting = blank.held(Held(_WAITS, "on_overwrite"), rejected=0)
        session.ledger.save(waiting)
        for load in further:
            session.ledger.forget(load)
    return waiting
