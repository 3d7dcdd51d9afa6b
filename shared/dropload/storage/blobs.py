"""An Azure blob container."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO, Any

from azure.core import MatchConditions
from azure.core.exceptions import (
    AzureError,
    HttpResponseError,
    IncompleteReadError,
    ResourceExistsError,
    ResourceModifiedError,
    ResourceNotFoundError,
    ServiceRequestError,
    ServiceResponseError,
)
from azure.storage.blob import BlobClient, BlobProperties, ContainerClient

from dropload import limits
from dropload.errors import Failure, Transient
from dropload.storage import File, Page, contained


@contextmanager
def translated(what: str) -> Iterator[None]:
    """Turn the SDK's errors into dropload's. Their own text can hold a signed URL, so it is left out."""
    try:
        yield
    except ResourceModifiedError:
        raise Transient("The file changed while it was being read.") from None
    except (ServiceRequestError, ServiceResponseError, IncompleteReadError) as error:
        raise Transient(f"Storage did not answer for {what} ({type(error).__name__}).") from None
    except HttpResponseError as error:
        code = getattr(error, "error_code", None) or type(error).__name__
        message = f"Storage refused {what}: {getattr(code, 'value', code)} ({error.status_code})."
        passing = error.status_code in (408, 429) or (error.status_code or 0) >= 500
        raise (Transient if passing else Failure)(message) from None
    except AzureError as error:
        raise Failure(f"Storage failed for {what} ({type(error).__name__}).") from None


class Blobs:
    def __init__(self, client: ContainerClient) -> None:
        self._client = client
        self._what = f"the container {client.container_name}"

    def address(self, path: str) -> str:
        return f"az://{self._client.account_name}/{self._client.container_name}/{path}"

    def stat(self, path: str) -> File | None:
        with translated(self._what):
            try:
                return _file(self._blob(path).get_blob_properties(), path)
            except ResourceNotFoundError:
                return None

    def named(self, stem: str, endings: Sequence[str]) -> list[File]:
        paths = {contained(stem) + ending for ending in endings}
        with translated(self._what):
            listed = self._client.walk_blobs(f"{stem}.", include=["metadata", "copy"])
            files = [
                _file(blob, blob.name) for blob in listed if isinstance(blob, BlobProperties) and blob.name in paths
            ]
        bare = self.stat(stem) if "" in endings else None  # a listing from the bare stem could be long
        return [bare, *files] if bare else files

    def pages(self, folder: str, recursive: bool, size: int, start: str | None = None) -> Iterator[Page]:
        prefix = f"{folder.rstrip('/')}/" if folder else None
        lister: Any = self._client.list_blobs if recursive else self._client.walk_blobs
        pages = lister(prefix, include=["metadata", "copy"], results_per_page=size).by_page(start)
        with translated(self._what):
            for page in pages:
                files = [_file(blob, blob.name) for blob in page if isinstance(blob, BlobProperties)]
                yield Page(files, pages.continuation_token or None)

    def open(self, file: File) -> IO[bytes]:
        return io.BufferedReader(_OneVersion(self._blob(file.path), file, self._what), limits.MB)

    def read(self, path: str) -> bytes | None:
        with translated(self._what):
            try:
                return self._blob(path).download_blob().readall()
            except ResourceNotFoundError:
                return None

    def write(self, path: str, content: IO[bytes]) -> None:
        with translated(self._what):
            try:
                self._blob(path).upload_blob(content, overwrite=True)
            except ResourceNotFoundError:
                with suppress(ResourceExistsError):
                    self._client.create_container()
                content.seek(0)
                self._blob(path).upload_blob(content, overwrite=True)

    def update(self, path: str, change: Callable[[bytes | None], bytes]) -> None:
        blob = self._blob(path)
        with translated(self._what):
            try:
                before = blob.download_blob()
            except ResourceNotFoundError:
                self._create(blob, change(None))
                return
            same: dict[str, Any] = {"etag": before.properties.etag, "match_condition": MatchConditions.IfNotModified}
            blob.upload_blob(change(before.readall()), overwrite=True, **same)

    def delete(self, path: str) -> None:
        with translated(self._what), suppress(ResourceNotFoundError):
            self._blob(path).delete_blob()

    def _create(self, blob: BlobClient, content: bytes) -> None:
        try:
            blob.upload_blob(content, overwrite=False)
        except ResourceExistsError:
            raise Transient("The file changed while it was being read.") from None
        except ResourceNotFoundError:
            with suppress(ResourceExistsError):
                self._client.create_container()
            self._create(blob, content)

    def _blob(self, path: str) -> BlobClient:
        return self._client.get_blob_client(contained(path))


class _OneVersion(io.RawIOBase):
    """Ranged reads, each on condition that the ETag is still the same."""

    def __init__(self, blob: BlobClient, file: File, what: str) -> None:
        self._blob, self._file, self._what = blob, file, what
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, self._file.size)[whence])
        return self._position

    def readinto(self, buffer: Any) -> int:
        data = self._download(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def readall(self) -> bytes:
        return self._download(self._file.size)

    def _download(self, most: int) -> bytes:
        length = min(most, self._file.size - self._position)
        if length <= 0:
            return b""
        with translated(self._what):
            same = {"etag": f'"{self._file.version}"', "match_condition": MatchConditions.IfNotModified}
            data: bytes = self._blob.download_blob(self._position, length, **same).readall()  # type: ignore[call-overload]
        self._position += len(data)
        return data


def _file(blob: BlobProperties, path: str) -> File:
    unfinished = None
    if (blob.metadata or {}).get("hdi_isfolder") == "true" or path.endswith("/"):
        unfinished = "a folder marker"
    elif blob.copy.status in ("pending", "aborted", "failed"):
        unfinished = "an unfinished copy"
    # A listing gives the ETag bare, and a header gives it in quotes.
    return File(path, blob.size, blob.etag.strip('"'), blob.last_modified.replace(tzinfo=None), unfinished)
