"""An Azure storage queue that dropload sends to."""

from __future__ import annotations

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from azure.core.exceptions import ResourceExistsError, ResourceNotFoundError
from azure.storage.queue import QueueClient

from dropload.storage.blobs import translated

_NEVER_EXPIRES = -1


class Queue:
    def __init__(self, client: QueueClient) -> None:
        self._client = client
        self._what = f"the queue {client.queue_name}"

    def send(self, messages: Iterable[str]) -> None:
        with translated(self._what), ThreadPoolExecutor(8) as senders:
            list(senders.map(self._send_one, messages))

    def length(self) -> int:
        with translated(self._what):
            return self._client.get_queue_properties().approximate_message_count or 0

    def _send_one(self, message: str) -> None:
        try:
            self._client.send_message(message, time_to_live=_NEVER_EXPIRES)
        except ResourceNotFoundError:
            with suppress(ResourceExistsError):
                self._client.create_queue()
            self._client.send_message(message, time_to_live=_NEVER_EXPIRES)
