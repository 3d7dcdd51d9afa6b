"""A storage account, found in the environment as the Functions host finds it."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from azure.storage.blob import BlobServiceClient
from azure.storage.queue import QueueServiceClient, TextBase64DecodePolicy, TextBase64EncodePolicy

from dropload import identity, limits
from dropload.errors import UsageError
from dropload.storage.blobs import Blobs
from dropload.storage.queues import Queue

# The SDK's own back-off starts at 15 s. dropload retries whole files, so the SDK only bridges blips.
_RETRIES: dict[str, Any] = {"retry_total": 2, "initial_backoff": 1, "increment_base": 2, "random_jitter_range": 1}
_UPLOADS: dict[str, Any] = {"max_single_put_size": 8 * limits.MB, "max_block_size": 8 * limits.MB}


class Account:
    def __init__(self, connection_string: str | None, blob_url: str = "", queue_url: str = "") -> None:
        self._connection_string = connection_string
        self._blob_url = blob_url
        self._queue_url = queue_url or blob_url.replace(".blob.", ".queue.")

    @classmethod
    def from_environment(cls, setting: str | None = None, env: Mapping[str, str] = os.environ) -> Account:
        """`setting` names a Functions connection: a connection string, or the prefix of an identity's URLs."""
        if setting is None and (url := env.get("AZURE_STORAGE_ACCOUNT_URL")):
            return cls(env.get("AZURE_STORAGE_CONNECTION_STRING"), url)
        for name in [setting] if setting else ["AZURE_STORAGE_CONNECTION_STRING", "AzureWebJobsStorage"]:
            if env.get(name):
                return cls(env[name])
            if url := env.get(f"{name}__blobServiceUri"):
                return cls(None, url, env.get(f"{name}__queueServiceUri", ""))
            if account := env.get(f"{name}__accountName"):
                return cls(None, f"https://{account}.blob.core.windows.net")
        wanted = (
            f"{setting} or {setting}__blobServiceUri"
            if setting
            else "AZURE_STORAGE_CONNECTION_STRING, or AZURE_STORAGE_ACCOUNT_URL to sign in with an identity"
        )
        raise UsageError(f"No storage account is set. Set {wanted}.")

    def container(self, name: str) -> Blobs:
        return Blobs(self._blobs.get_container_client(name))

    def queue(self, name: str) -> Queue:
        base64 = {"message_encode_policy": TextBase64EncodePolicy(), "message_decode_policy": TextBase64DecodePolicy()}
        return Queue(self._queues.get_queue_client(name, **base64))

    @cached_property
    def _blobs(self) -> BlobServiceClient:
        client: BlobServiceClient = self._connect(BlobServiceClient, self._blob_url, _RETRIES | _UPLOADS)
        return client

    @cached_property
    def _queues(self) -> QueueServiceClient:
        client: QueueServiceClient = self._connect(QueueServiceClient, self._queue_url, _RETRIES)
        return client

    def _connect(self, service: Any, url: str, options: dict[str, Any]) -> Any:
        try:
            if self._connection_string:
                return service.from_connection_string(self._connection_string, **options)
            return service(url, credential=identity.credential(), **options)
        except ValueError:
            raise UsageError("The storage connection string or account URL is malformed.") from None
