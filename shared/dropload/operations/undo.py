"""Undoing a delivery, and bringing the stored profiles in line with it."""

from __future__ import annotations

from dropload.operations.places import AZURE, Places
from dropload.undoing import Undoing, carry_out_undo, foresee_undo


def foresee(places: Places, load_id: int) -> Undoing:
    with places.database.viewing() as session:
        return foresee_undo(session, load_id)


def undo(places: Places, undoing: Undoing) -> None:
    entry = undoing.entry
    to = places.destination(on_azure=entry.delivery.address.startswith(AZURE))
    with places.database.transaction(entry.main.table_name) as session:
        for table in sorted({load.table_name for load in entry.loads[1:]}):
            session.backend.lock(session.connection, table)
        changed = carry_out_undo(session, entry.main.id)
    for address in {load.delivery.address for load in changed}:
        to.publish(address)
