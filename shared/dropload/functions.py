"""What the Function App's triggers do."""

from __future__ import annotations

import json
import logging
import os
from contextlib import suppress
from functools import cache
from pathlib import Path

from dropload import identity
from dropload.errors import Failure, UsageError
from dropload.feeds import Feeds
from dropload.operations.alerts import log_overview
from dropload.operations.intake import Intake
from dropload.operations.overview import overview
from dropload.operations.places import LANDING, QUEUE, Places
from dropload.operations.reprocessing import SWEEP, Request, carry_out
from dropload.operations.retry import patiently
from dropload.outcomes import Outcome, log_event, log_outcome

_GAVE_UP = "The host gave up on the file after repeated tries. The worker may have run out of time or memory."


class Triggers:
    def __init__(self, connection: str, home: Path) -> None:
        self._connection, self._home = connection, home

    def blob(self, path: str) -> None:
        _raise_failures(self._intake().deliver(path))

    def message(self, body: bytes) -> None:
        intake = self._intake()
        try:
            self._carry_out(Request.parse(body), intake)
        except UsageError as error:  # a second try would not mend the message
            log_event("bad_message", logging.ERROR, error=str(error))

    def sweep(self) -> None:
        intake = self._intake()
        self._carry_out(SWEEP, intake)
        with self._places().wake().database.viewing() as session:
            log_overview(overview(session, intake.feeds))

    def poison(self, body: bytes) -> None:
        """A message of either poison queue."""
        path = _poisoned_path(body)
        try:
            intake, reason = self._intake(), _GAVE_UP
        except UsageError as error:  # feeds.toml is what failed
            places = self._places()
            intake, reason = (
                Intake(places.account.container(LANDING), places.destination(on_azure=True), Feeds()),
                str(error),
            )
        if path and intake.landing.stat(path):
            log_outcome(patiently(lambda: intake.fail(path, reason)), 0)
        else:
            log_event(
                "bad_message", logging.ERROR, error="The host gave up on a message that names no file.", path=path
            )

    def _carry_out(self, request: Request, intake: Intake) -> None:
        outcomes, follow_ups = patiently(lambda: carry_out(request, intake))
        patiently(lambda: self._places().account.queue(QUEUE).send(follow_up.to_json() for follow_up in follow_ups))
        _raise_failures(outcomes)

    def _intake(self) -> Intake:
        return patiently(lambda: self._places().intake(LANDING))

    def _places(self) -> Places:
        db = os.environ.get("DROPLOAD_DB", "").strip()
        if not db:
            raise Failure("The app setting DROPLOAD_DB is missing. Set it to the Azure SQL connection string.")
        if db.startswith("sqlite:") and identity.on_azure():
            raise Failure("DROPLOAD_DB names SQLite, whose file would be lost with the instance. Use Azure SQL.")
        return _shared_places(db, self._connection, os.environ.get(self._connection), self._home)


@cache
def _shared_places(db: str, connection: str, _account: str | None, home: Path) -> Places:
    """Connections are pooled across invocations, for as long as the settings stay the same."""
    return Places(db, connection=connection, home=home)


def _raise_failures(outcomes: list[Outcome]) -> None:
    """So that the host tries again. A held file is no failure: another try would hold it again."""
    for outcome in outcomes:
        if outcome.status == "failed":
            raise Failure(outcome.message)


def _poisoned_path(body: bytes) -> str | None:
    with suppress(ValueError, KeyError, TypeError):
        return Request(path=json.loads(body)["BlobName"]).path
    with suppress(UsageError):
        return Request.parse(body).path
    return None
