"""A companion that belies a file which is loaded already. It is recorded as held, for `status` and the alerts."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from dropload.database import Database
from dropload.delivery import Delivery
from dropload.errors import Held, quoted
from dropload.ledger import now
from dropload.loads import Entry, Load
from dropload.parts.expectations import Expected
from dropload.questions import Answer, Question

_QUESTION = Question(
    "A file that is loaded does not match its checksum or control file.",
    (Answer("Stop showing this. The file's rows stay until its load is undone", for_file="give_up"),),
)


@dataclass(frozen=True)
class Complaint:
    expected: Expected
    about: Entry
    difference: str

    def __str__(self) -> str:
        load = self.about.main
        found = f"{self.expected} for {quoted(load.delivery.path, 200)}, but {self.difference}."
        if self.about.status != "loaded":
            return f"{found} It was taken for a duplicate. Have it sent again."
        return f"{found} That is loaded already: `dropload undo {load.id}` takes its rows out. Have it sent again."


def is_complaint(load: Load) -> bool:
    return load.facts.question is not None and load.facts.question.cause == _QUESTION.cause


def record(database: Database, address: str, complaints: list[Complaint]) -> Entry:
    """In the place of the companion's earlier entry. One that a person has given up on stays as it is."""
    first, more = complaints[0], len(complaints) - 1
    file, about = first.expected.source, first.about.main
    message = f"{first} Of the other files that it lists, {more:,} differ too." if more else str(first)
    with database.transaction(about.table_name) as session:
        ledger, latest = session.ledger, session.ledger.latest(address)
        is_same_version = latest is not None and latest.delivery.version == file.version
        if latest and is_same_version and (latest.status == "undone" or latest.message == message):
            return latest
        for earlier in ledger.waiting_at(address):
            ledger.forget(earlier)
        delivery = Delivery(address, file.path, file.version, file.size, file.modified, about.delivery.feed, now())
        return Entry([ledger.add(Load(delivery, about.feed, about.table_name).held(Held(message, None, _QUESTION), 0))])


def withdraw(database: Database, address: str, is_meant: Callable[[Load], bool]) -> list[Load]:
    """Forget what waits at the address, and give it."""
    with database.viewing() as session:
        loads = list(filter(is_meant, session.ledger.waiting_at(address)))
    for load in loads:
        with database.transaction(load.table_name) as session:
            session.ledger.forget(load)
    return loads
