"""Messages of the reprocess queue. A folder fans out a page at a time, so that no invocation runs long."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date, timedelta
from itertools import islice
from typing import Literal

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError, field_validator

from dropload.errors import UsageError
from dropload.feeds import matches
from dropload.ledger import now
from dropload.operations.folders import deliver_all_versions
from dropload.operations.ignoring import why_ignored, why_no_data_by_name
from dropload.operations.intake import Intake
from dropload.outcomes import Outcome
from dropload.parts.paperwork import COMPANION_ENDINGS, may_have_claims
from dropload.setting_errors import explain
from dropload.storage import File, Page, contained

PAGE = 500
_COMPANIONS_SWEPT_FOR = timedelta(days=3)


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    path: str = Field(max_length=1024, validation_alias=AliasChoices("path", "file", "folder"))
    recursive: bool = True
    glob: str | None = None
    since: date | None = None
    until: date | None = None
    only: Literal["held", "unseen"] | None = None
    force: bool = False
    page: str | None = None  # where a folder's listing goes on
    listed: bool = False  # a file that a folder's listing found, rather than one that a person named

    @field_validator("path")
    @classmethod
    def _inside_the_container(cls, path: str) -> str:
        return contained(path.lstrip("/"))

    @classmethod
    def parse(cls, body: bytes) -> Request:
        """JSON, or a bare path."""
        try:
            text = body.decode("utf-8-sig").strip()
            if not text or text[0] in '{["':
                return cls.model_validate_json(f'{{"path": {text}}}' if text[:1] == '"' else text)
            return cls(path=text)
        except ValidationError as error:
            reason = explain(error, cls)
        except UnicodeDecodeError:
            reason = "it is not UTF-8"
        raise UsageError(f'The reprocess message is malformed: {reason}. A right one is {{"path": "acme/orders"}}.')

    def to_json(self) -> str:
        return self.model_dump_json(exclude_defaults=True)

    def takes(self, file: File) -> bool:
        """A glob is matched against the path below the folder, the whole path and the name."""
        day, below = file.modified.date(), file.path.removeprefix(self.path).lstrip("/")
        in_range = (self.since or day) <= day <= (self.until or day)
        return in_range and (
            not self.glob or any(matches(self.glob, path) for path in (below, file.path, file.path.rpartition("/")[2]))
        )


SWEEP = Request(path="", only="unseen")


def carry_out(request: Request, intake: Intake) -> tuple[list[Outcome], list[Request]]:
    """What was loaded now, and the messages to send on."""
    if not _is_file(request, intake):
        return [], _next_page(request, intake)
    is_named = not request.listed
    return deliver_all_versions(intake, request.path, request.force, request.force and is_named, is_named), []


def files_of(request: Request, intake: Intake) -> Iterator[str]:
    """The paths that the request would come to, for a dry run."""
    waiting = [request]
    while waiting:
        current = waiting.pop()
        if _is_file(current, intake):
            yield current.path
        else:
            waiting += reversed(_next_page(current, intake))


def _is_file(request: Request, intake: Intake) -> bool:
    if request.listed or request.page or request.only or not request.path or request.path.endswith("/"):
        return request.listed
    file = intake.landing.stat(request.path)
    return bool(file and not file.unfinished)


def _next_page(request: Request, intake: Intake) -> list[Request]:
    pages = (
        _held(request, intake)
        if request.only == "held"
        else intake.landing.pages(request.path, request.recursive, PAGE, request.page)
    )
    page = next(pages, Page([], None))
    if not page.files and not (page.next or request.page or request.only) and request.path:
        raise UsageError(f"The landing container has no file or folder {request.path!r}.")
    files = [file for file in page.files if request.takes(file) and not why_ignored(file)]
    if request.only == "unseen":
        with intake.to.database.viewing() as session:
            seen = session.ledger.seen([intake.landing.address(file.path) for file in files])
        files = [file for file in files if file.size and (intake.landing.address(file.path), file.version) not in seen]
        files = [file for file in files if _is_swept(file, intake)]
    follow_ups = [
        Request(path=path, force=request.force, listed=True) for path in dict.fromkeys(file.path for file in files)
    ]
    return follow_ups + ([request.model_copy(update={"page": page.next})] if page.next else [])


def _is_swept(file: File, intake: Intake) -> bool:
    """The ledger never sees a companion. A new one is looked at again, since its file may have been loading."""
    is_no_data = why_no_data_by_name(file.path, intake.admission.settings_around(file.path)) is not None
    if is_no_data or file.path.lower().endswith(COMPANION_ENDINGS):
        return may_have_claims(file.path) and now() - file.modified < _COMPANIONS_SWEPT_FOR
    return True


def _held(request: Request, intake: Intake) -> Iterator[Page]:
    """From the ledger, which also knows held files that are gone from the container."""
    folder = request.path.rstrip("/") + "/" * bool(request.path)

    def is_inside(path: str) -> bool:
        return path == request.path or (
            path.startswith(folder) and (request.recursive or "/" not in path.removeprefix(folder))
        )

    with intake.to.database.viewing() as session:
        waiting = [load.delivery for load in session.ledger.unsettled() if load.id > int(request.page or 0)]
    here = (held for held in waiting if held.address == intake.landing.address(held.path) and is_inside(held.path))
    page = list(islice(here, PAGE))
    files = [File(held.path, held.size, held.version, held.modified) for held in page]
    yield Page(files, str(page[-1].id) if len(page) == PAGE else None)
