"""Taking a delivery back, so that its tables are as if it had never come."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from dropload import reconciling
from dropload.database import Session
from dropload.errors import Failure, Held, UsageError, counted
from dropload.loads import Entry, Load
from dropload.planning.forgetting import forget
from dropload.reconciling import Feed
from dropload.tables.applying import apply
from dropload.tables.history import History
from dropload.tables.stored import StoredTable
from dropload.timeline.kinship import dated_first
from dropload.timeline.settlement import Settlement


@dataclass(frozen=True)
class Undoing:
    entry: Entry
    summary: str
    staying: str = ""  # says so if the file's rows stay all the same


def foresee_undo(session: Session, load_id: int) -> Undoing:
    entry = _entry_to_undo(session, load_id)
    path = entry.delivery.path
    if earlier := _read_before(session, entry):
        staying = f"Its rows stay as they were read before, until `dropload undo {earlier.main.id}`."
        return Undoing(entry, f"Gives up on reading {path!r} again. {staying}", staying)
    if entry.is_unsettled:
        return Undoing(entry, f"Gives up on the {entry.status} file {path!r}. No row changes.")
    if _is_a_mere_copy(entry):
        return Undoing(entry, f"Undoes {path!r}, which is only a copy. No row changes. {entry.message}")
    effects = [_effect(feed, own, settlement) for feed, own, settlement in _settlements(session, entry)]
    effects += [
        f"Undoes its copy {copy.delivery.path!r} (load {copy.id}) too." for copy in _mere_copies(session, entry)
    ]
    return Undoing(entry, " ".join([f"Undoes {path!r}.", *effects]))


def carry_out_undo(session: Session, load_id: int) -> list[Load]:
    """Returns the loads that have changed."""
    ledger, entry = session.ledger, _entry_to_undo(session, load_id)
    changed = [entry.main]
    if _read_before(session, entry):
        ledger.forget(entry.main)
        return changed
    copies = _mere_copies(session, entry)
    for feed, _, settlement in _settlements(session, entry):
        history = History(session, feed.table)
        apply(session, history, settlement, {})
        history.show()
        changed += settlement.loads.values()
    for listed in reversed(entry.loads):
        load = ledger.load(listed.id) or listed  # it may have inherited a lesson from the one after it
        ledger.save(load.undone())
        if load.takes_part:
            memory, heirs = forget(load, ledger.memory(load.feed), ledger.accepted(load.feed))
            ledger.save_memory(load.feed, memory)
            for heir in heirs:
                ledger.save(heir)
    for copy in copies:
        ledger.save(copy.undone())
        changed.append(copy)
    return changed


def _mere_copies(session: Session, entry: Entry) -> list[Load]:
    """They are the same delivery, and a rebuild would otherwise bring it back."""
    if entry.is_unsettled or _is_a_mere_copy(entry):
        return []
    return [other.main for other in session.ledger.of_same_bytes(entry.delivery) if _is_a_mere_copy(other)]


def _is_a_mere_copy(entry: Entry) -> bool:
    return entry.status == "duplicate" and not any(load.takes_part for load in entry.loads)


def _read_before(session: Session, entry: Entry) -> Entry | None:
    """The load that still stands, if the file was held only when it was read again."""
    same_bytes = session.ledger.of_same_bytes(entry.delivery) if entry.is_unsettled else []
    where = (entry.delivery.address, entry.delivery.version)
    same_file = (other for other in same_bytes if (other.delivery.address, other.delivery.version) == where)
    return next((other for other in same_file if any(load.takes_part for load in other.loads)), None)


def _entry_to_undo(session: Session, load_id: int) -> Entry:
    entry = session.ledger.entry_of(load_id)
    if entry is None:
        raise UsageError(f"There is no load {load_id}. `dropload status` lists them.")
    if not (entry.is_unsettled or _is_a_mere_copy(entry) or any(load.takes_part for load in entry.loads)):
        raise Failure(f"Load {load_id} has no rows to remove: it is {entry.status}. {entry.message}")
    return entry


def _settlements(session: Session, entry: Entry) -> Iterator[tuple[Feed, list[Load], Settlement]]:
    counting = dated_first([load for load in entry.loads if load.takes_part])
    for name, table in dict.fromkeys((load.feed, load.table_name) for load in counting):
        own = [load for load in counting if (load.feed, load.table_name) == (name, table)]
        feed = Feed(session, name, StoredTable(session, table), session.ledger.memory(name))
        if feed.table.columns is None:
            continue  # it was dropped, and the rows went with it
        if not feed.is_tracked:
            raise Failure(f"Load {own[0].id} cannot be undone: {table} has no _load_id column to tell its rows by.")
        try:
            yield feed, own, reconciling.without(feed, own)
        except Held as held:
            raise Failure(f"Load {own[0].id} cannot be undone, and nothing has changed. {held}") from None


def _effect(feed: Feed, own: Sequence[Load], settlement: Settlement) -> str:
    assert settlement.changes is not None
    removed, restored = settlement.changes.rows_leaving, settlement.changes.rows_returning
    told = f"Removes {counted(removed, 'row')} from {feed.table.name}"
    if restored:
        told += f", and restores {counted(restored, 'row')} that it replaced"
    staying = sum(load.rows_live for load in own) - removed
    if staying > 0 and settlement.relabelled:
        heir = settlement.relabelled[0]
        told += (
            f". {staying:,} rows stay, since {heir.delivery.path!r} (load {heir.delivery.id}) has delivered them too"
        )
    return f"{told}."
