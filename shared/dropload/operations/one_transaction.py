"""Many deliveries through the real pipeline, as one piece of work."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from dropload.database import Database, Session, translating


class OneTransaction(Database):
    """A database as seen from inside an open transaction. Its own transactions are savepoints of that one."""

    def __init__(self, session: Session) -> None:
        self.backend, self._session = session.backend, session

    @contextmanager
    def viewing(self) -> Iterator[Session]:
        with translating(self.backend):
            yield self._session

    @contextmanager
    def transaction(self, table: str) -> Iterator[Session]:
        with translating(self.backend):
            self.backend.lock(self._session.connection, table)
            with self._session.connection.begin_nested():
                yield self._session

    def upgrade(self) -> None:
        """Opening the transaction has done that."""
