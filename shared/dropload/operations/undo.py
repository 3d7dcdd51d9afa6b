"""Undoing a load, and bringing the stored profiles in line with it."""

from __future__ import annotations

from dropload.database.undoing import Undoing, carry_out_undo, foresee_undo
from dropload.operations.places import AZURE, Places
from dropload.pipeline import publish


def foresee(places: Places, load_id: int) -> Undoing:
    with places.database.reading() as ledger:
        return foresee_undo(ledger, load_id)


def undo(places: Places, undoing: Undoing) -> None:
    entry = undoing.entry
    to = places.destination(on_azure=entry.address.startswith(AZURE))
    with places.database.transaction(entry.table_name) as ledger:
        changed = carry_out_undo(ledger, entry.id)
    for address in {other.address for other in changed}:
        publish(to, address)
