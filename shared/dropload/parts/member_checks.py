"""An archive's members against the checksums, control files and manifests among them."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from dropload import limits
from dropload.errors import Held, quoted
from dropload.formats.content import Content
from dropload.formats.unpacking import PackedFile, is_clutter
from dropload.parts.claims import ALGORITHMS, DATA_ENDINGS, Claim, is_data_name
from dropload.parts.discrepancies import belied, declaration, discrepancy, is_called
from dropload.parts.paperwork import has_to_have_figures, subject_of
from dropload.parts.part import Part
from dropload.parts.row_counts import counting_shown
from dropload.parts.statements import Statement, may_be_a_statement
from dropload.recipe import Counting, Guide

_MOST_LISTED = 3


@dataclass(frozen=True)
class _Seen:
    digests: Mapping[str, str]  # by algorithm
    parts: Sequence[Part]

    def discrepancy(self, claim: Claim, guide: Guide) -> str | None:
        if not self.parts and not claim.digests and any(claim.counts):
            return "the file has no table"
        return discrepancy(claim, self.digests.__getitem__, lambda: self.parts, guide)


def may_have_statements(files: Iterable[PackedFile]) -> bool:
    """A tar has no directory, so its last member may always be one."""
    return not isinstance(files, Sequence) or any(may_be_a_statement(file.name, file.size) for file in files)


class MemberChecks:
    """A companion may come after its file, so each member is hashed in every way. If it is off, it does nothing."""

    def __init__(self, is_on: bool = False) -> None:
        self._is_on = is_on
        self._paths: set[str] = set()
        self._seen: dict[str, _Seen] = {}
        self._statements: list[Statement] = []

    def meet(self, name: str, content: Content) -> None:
        """Before the member is read."""
        self._paths.add(_path(name).casefold())
        for algorithm in ALGORITHMS.values() if self._is_on else ():
            content.hash_with(algorithm)

    def add_data(self, name: str, content: Content, parts: Sequence[Part]) -> None:
        if self._is_on and (parts or is_data_name(name)):
            digests = {algorithm: content.digest(algorithm) for algorithm in ALGORITHMS.values()}
            self._seen[_path(name)] = _Seen(digests, parts)

    def add_paperwork(self, name: str, content: Content) -> None:
        if self._is_on and may_be_a_statement(name, content.size):
            with content.open() as file:
                self._statements.append(Statement.of(_path(name), file.read()))

    def hold(self, guide: Guide) -> Held | None:
        for source, about, claim in self._claims():
            member = self._member(about, source)
            if member and (difference := self._seen[member].discrepancy(claim, guide)):
                said = f"{declaration(source, claim)} for {quoted(member, limits.SHEET_NAME)}"
                return belied(f"In the archive, {said}, but {difference}.", [said])
        return None

    def counting(self) -> Counting | None:
        members = ((claim, self._member(about, source)) for source, about, claim in self._claims())
        return counting_shown((claim, self._seen[member].parts) for claim, member in members if member)

    def remarks(self) -> list[str]:
        checked = {source for source, _, _ in self._claims()}
        unchecked = [one.path for one in self._statements if one.path not in checked and has_to_have_figures(one.path)]
        unread = [f"nothing is checked against {quoted(path)}: it has no figure for a file here" for path in unchecked]
        return [*unread[:_MOST_LISTED], *self._on_absent_files()]

    def _on_absent_files(self) -> list[str]:
        """A list may cover several archives, so a file that is not in this one does not hold it."""
        listed = [(source, about) for source, about, claim in self._claims() if claim.table or is_data_name(about)]
        absent = [about for source, about in listed if not (self._is_there(about) or self._member(about, source))]
        names = list(map(quoted, dict.fromkeys(absent)))
        more = f" and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else ""
        return (
            [f"listed in the archive, but empty or missing: {', '.join(names[:_MOST_LISTED])}{more}"] if names else []
        )

    def _claims(self) -> Iterator[tuple[str, str, Claim]]:
        """Each with its companion's path and its file's."""
        for statement in self._statements:
            for about, claim in statement.claims(self._namesakes):
                yield statement.path, about, claim

    def _namesakes(self, path: str) -> list[str]:
        """Where the archive has only one file of data, a companion of any name is about that."""
        data = [own for own in self._paths if is_data_name(own) and own != path.casefold()]
        stem = subject_of(path).casefold()
        names = data if len(data) == 1 else [f"{stem}{ending}" for ending in ("", *DATA_ENDINGS)]
        return [member for member in self._seen if member.casefold() in names]

    def _is_there(self, path: str) -> bool:
        return path.casefold() in self._paths or is_clutter(path)

    def _member(self, about: str, source: str) -> str | None:
        """Packing adds and drops folders, so a file's name is enough where only one near the companion has it."""
        if about in self._seen:
            return about
        folder = posixpath.join(posixpath.dirname(source), "")
        near = [path for path in self._seen if path.startswith(folder) and is_called(path, about)]
        is_another_file = len(near) != 1 or any(near[0] == path for path, _ in self._named_by(source))
        return None if is_another_file else near[0]

    def _named_by(self, source: str) -> Iterator[tuple[str, Claim]]:
        return (named for statement in self._statements if statement.path == source for named in statement.named)


def _path(name: str) -> str:
    return posixpath.normpath(name).lstrip("/")
