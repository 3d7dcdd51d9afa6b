"""Taking a delivery back, out of all its tables."""

from __future__ import annotations

from dataclasses import dataclass

from dropload.database import Session
from dropload.errors import Failure, UsageError
from dropload.loads import Entry, Load
from dropload.planning.forgetting import forget
from dropload.slots import LOAD_ID
from dropload.tables.aside import Aside
from dropload.tables.stored import StoredTable


@dataclass(frozen=True)
class Undoing:
    entry: Entry
    summary: str
    warning: str | None = None  # what it cannot restore


def foresee_undo(session: Session, load_id: int) -> Undoing:
    entry = session.ledger.entry_of(load_id)
    if entry is None:
        raise UsageError(f"There is no load {load_id}. `dropload status` lists them.")
    path = entry.delivery.path
    if entry.is_unsettled:
        return Undoing(entry, f"Gives up on the {entry.status} file {path!r}. No row changes.")
    if entry.status != "loaded":
        raise Failure(f"Load {load_id} has no rows to remove: it is {entry.status}. {entry.message}")
    entry = _whole(session, entry)
    live = [load for load in entry.loads if load.status == "loaded"]
    for load in live:
        _check_can_undo(session, load, entry)
    staying = {load.id: heir for load in live if (heir := _heir_of(session, load))}
    live = [load for load in live if load.id not in staying]
    tables = ", ".join(dict.fromkeys(load.table_name for load in live)) or "its tables"
    summary = f"Removes the {sum(load.rows_live for load in live):,} rows of {path!r} from {tables}"
    if restored := sum(load.rows_replaced for load in live if load.restorable):
        summary += f", and restores the {restored:,} rows that it replaced"
    for heir in list(staying.values())[:1]:
        summary += f". The rows that {heir.delivery.path!r} has delivered too stay in {heir.table_name}"
    lost = sum(load.rows_replaced for load in live if not load.restorable)
    warning = f"The {lost:,} rows that it replaced cannot be restored: only the last replaced version is kept."
    return Undoing(entry, f"{summary}.", warning if lost else None)


def carry_out_undo(session: Session, load_id: int) -> list[Load]:
    """Returns the loads that have changed."""
    entry, changed = foresee_undo(session, load_id).entry, []
    for listed in reversed(entry.loads):  # a later member of an archive may have replaced an earlier one's rows
        load = session.ledger.load(listed.id) or listed
        session.ledger.save(load.undone())
        if load.status in ("loaded", "replaced"):
            changed += _take_out(session, load)
    return [entry.main, *changed]


def _take_out(session: Session, load: Load) -> list[Load]:
    ledger, table = session.ledger, StoredTable(session, load.table_name)
    aside, changed = Aside(session, table), []
    if table.has(LOAD_ID) and (waiting := _heir_of(session, load)):
        heir = waiting.heir_of(load)
        aside.hand_over(load, heir)
        ledger.hand_samples_over(load, heir)
        ledger.save(heir, probes=ledger.probes(load))
        return [heir]
    if table.has(LOAD_ID):
        if load.status == "replaced":
            _tell_replacers(session, aside.replacers_of(load))
        changed = aside.undo(load)
    memory, heirs = forget(load, ledger.memory(load.feed), ledger.accepted(load.feed))
    ledger.save_memory(load.feed, memory)
    for other in heirs:
        ledger.save(other)
    return changed


def _heir_of(session: Session, load: Load) -> Load | None:
    return next(iter(session.ledger.heirs_of(load)), None) if load.status == "loaded" else None


def _whole(session: Session, entry: Entry) -> Entry:
    """A file that has filled a dropped table again has two entries, and is still one delivery."""
    same_bytes = session.ledger.of_same_bytes(entry.delivery)
    here = [other for other in same_bytes if other.delivery.address == entry.delivery.address]
    live = [other for other in here if other.status == "loaded"]
    if not any(other.has_lost_a_table for other in live):
        return entry
    others = [load for other in live if other.delivery.id != entry.delivery.id for load in other.loads]
    return Entry([*entry.loads, *others])


def _check_can_undo(session: Session, load: Load, entry: Entry) -> None:
    table = StoredTable(session, load.table_name)
    if table.columns is None:
        return  # it was dropped, and the rows went with it
    if not table.has(LOAD_ID):
        raise Failure(f"Load {load.id} cannot be undone: {table.name} has no _load_id column to tell its rows by.")
    own = [sibling.id for sibling in entry.loads]
    replacers = Aside(session, table).replacers_of(load) if load.rows_replaced else []
    if later := [replacer for replacer in replacers if replacer not in own]:
        raise Failure(
            f"Load {load.id} cannot be undone yet: load {later[-1]} has replaced some of its rows, and what it "
            f"had replaced would come back beside them. Undo load {later[-1]} first."
        )


def _tell_replacers(session: Session, load_ids: list[int]) -> None:
    """The rows that they replaced go with the undone delivery, so undoing them in turn will restore none."""
    for replacer in filter(None, map(session.ledger.load, load_ids)):
        session.ledger.save(replacer.without_way_back())
