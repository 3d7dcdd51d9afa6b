"""Trying again after faults that may pass."""

from __future__ import annotations

import logging
from collections.abc import Callable
from typing import TypeVar

from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt

from dropload.errors import Overtaken, Transient
from dropload.outcomes import log_event

T = TypeVar("T")

WAITS = (0.2, 1, 2, 4, 8, 15, 30, 30, 30)  # two minutes: a paused serverless database wakes in about one


def patiently(work: Callable[[], T]) -> T:
    retrying = Retrying(
        retry=retry_if_exception_type(Transient),
        stop=stop_after_attempt(len(WAITS) + 1),
        wait=_wait,
        before_sleep=_log,
        reraise=True,
    )
    return retrying(work)


def _wait(state: RetryCallState) -> float:
    error = state.outcome and state.outcome.exception()
    return 0 if isinstance(error, Overtaken) else WAITS[min(state.attempt_number, len(WAITS)) - 1]


def _log(state: RetryCallState) -> None:
    if state.upcoming_sleep and state.outcome:
        log_event("retry", logging.WARNING, error=str(state.outcome.exception()), wait=state.upcoming_sleep)
