"""Taking a load back."""

from __future__ import annotations

from dataclasses import dataclass

from dropload.database.ledger import Ledger
from dropload.database.replacing import Aside
from dropload.database.tables import StoredTable
from dropload.errors import Failure, UsageError
from dropload.planning.deliveries import UNSETTLED, Entry
from dropload.planning.known import LOAD_ID


@dataclass(frozen=True)
class Undoing:
    entry: Entry
    summary: str
    warning: str | None = None  # what it cannot restore


def foresee_undo(ledger: Ledger, load_id: int) -> Undoing:
    entry = ledger.entry(load_id)
    if entry is None:
        raise UsageError(f"There is no load {load_id}. `dropload status` lists them.")
    if entry.status in UNSETTLED:
        return Undoing(entry, f"Gives up on the {entry.status} file {entry.path!r}. No row changes.")
    if entry.status != "loaded":
        raise Failure(f"Load {load_id} has no rows to remove: it is {entry.status}. {entry.message}")
    table = StoredTable(ledger, entry.table_name)
    if not table.has(LOAD_ID):
        raise Failure(
            f"Load {load_id} cannot be undone: {entry.table_name} has no _load_id column to tell its rows by."
        )
    if entry.rows_replaced and (later := Aside(ledger, table).replacers_of(entry)):
        raise Failure(
            f"Load {load_id} cannot be undone yet: load {later[-1]} has replaced some of its rows, and what it "
            f"had replaced would come back beside them. Undo load {later[-1]} first."
        )
    summary = f"Removes the {entry.rows_live:,} rows of {entry.path!r} from {entry.table_name}"
    if not entry.rows_replaced:
        return Undoing(entry, f"{summary}.")
    if entry.restorable:
        return Undoing(entry, f"{summary}, and restores the {entry.rows_replaced:,} rows that it replaced.")
    lost = (
        f"The {entry.rows_replaced:,} rows that it replaced cannot be restored: only the last replaced version is kept."
    )
    return Undoing(entry, f"{summary}.", lost)


def carry_out_undo(ledger: Ledger, load_id: int) -> list[Entry]:
    """Returns the entries that have changed."""
    entry = foresee_undo(ledger, load_id).entry
    restored = Aside(ledger, StoredTable(ledger, entry.table_name)).undo(entry) if entry.status == "loaded" else []
    entry.status, entry.rows_live, entry.message = "undone", 0, "Undone."
    ledger.save(entry)
    return [entry, *restored]
