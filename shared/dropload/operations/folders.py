"""Loading files and folders, once or for as long as they keep coming."""

from __future__ import annotations

import os
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from dropload.errors import DroploadError, UsageError
from dropload.operations.final_outcomes import FinalOutcomes, final
from dropload.operations.holds import release_holds
from dropload.operations.ignoring import why_ignored
from dropload.operations.intake import Intake
from dropload.operations.originals import by_date
from dropload.operations.places import AZURE, PROFILES, Places, Target
from dropload.operations.retry import patiently
from dropload.outcomes import Outcome
from dropload.parts.paperwork import may_have_claims
from dropload.shelf import KEPT_NAME, kept_path
from dropload.storage import File

_SECONDS_BETWEEN_LOOKS = 60  # at held and failed files, which someone else's work may have settled


def load(
    *paths: str | os.PathLike[str],
    db: str | None = None,
    feeds: str | os.PathLike[str] | None = None,
    feed: str | None = None,
    recursive: bool = True,
    force: bool = False,
) -> list[Outcome]:
    """Load files, folders or az://container/prefix, as `dropload load` does. A held file raises nothing."""
    places = Places(db, os.fspath(feeds) if feeds else None, feed)
    with closing(places.database):
        return final(load_all(places, [os.fspath(path) for path in paths], recursive, force))


def load_all(places: Places, paths: Sequence[str], recursive: bool, force: bool) -> Iterator[Outcome]:
    """A file may come twice, as when it is held and a later one settles it. `FinalOutcomes` picks one outcome."""
    targets = {path: patiently(partial(places.target, path)) for path in paths}
    places.wake()  # a database that cannot be reached stops the run at once, and not file by file
    for place, target in targets.items():
        if KEPT_NAME.fullmatch(place):
            yield _load_kept(places, place)
            continue
        newly_held = []
        files = _listed(target, recursive)
        _announce(target, files)
        for file in files:
            outcomes = _deliver(target, file.path, force)
            yield from outcomes
            newly_held += [file.path for one in outcomes if _is_newly_held(one) and one.path == file.path]
            if outcomes[0].status == "failed" and outcomes[0].load_id is None:
                places.wake()
        for path in newly_held:  # the files after it may have shown the feed something
            if patiently(partial(_has_been_released, target, path)):
                yield from _deliver(target, path, force=False)


def watch(places: Places, paths: Sequence[str], recursive: bool, seconds: float) -> Iterator[list[Outcome]]:
    """Each round's news. A file loads once it has stayed the same for a round, since it may be half written."""
    waiting: dict[str, str] = {}
    done: dict[str, object] = {}
    finals, has_had_news, last_look = FinalOutcomes(), False, time.monotonic()
    while True:
        outcomes: list[Outcome] = []
        looks_again = has_had_news or time.monotonic() - last_look >= _SECONDS_BETWEEN_LOOKS
        if looks_again:
            last_look = time.monotonic()
            for open_file in (outcome for outcome in finals.outcomes if outcome.needs_a_person):
                done.pop(open_file.address, None)
        for path in paths:
            target = patiently(partial(places.target, path))
            files = patiently(partial(_listed, target, recursive))
            address_of = target.intake.landing.address
            _announce(target, [file for file in files if waiting.get(address_of(file.path)) != file.version])
            for file in files:
                address = address_of(file.path)
                settled, with_these_settings = file.version, (file.version, target.intake.feeds)
                if waiting.get(address) == file.version and done.get(address) not in (settled, with_these_settings):
                    results = _deliver(target, file.path, force=False)
                    is_open = any(result.needs_a_person or result.load_id is None for result in results)
                    done[address] = with_these_settings if is_open else settled
                    outcomes += results
                waiting[address] = file.version
        news = list(filter(finals.add, final(outcomes)))
        has_had_news = any(not outcome.is_replay and outcome.status != "failed" for outcome in news)
        yield news
        time.sleep(seconds)


def _listed(target: Target, recursive: bool) -> list[File]:
    """Feed by feed, in the order of their dates, so that few are late. The earliest may be the last to be listed."""
    by_feed = defaultdict[str, list[File]](list)
    for file in target.files(recursive):
        by_feed[target.intake.feed or target.intake.feeds.feed_of(file.path)].append(file)
    in_order = [file for files in by_feed.values() for file in sorted(files, key=by_date)]
    return sorted(in_order, key=lambda file: may_have_claims(file.path))  # companions after the files they speak of


def _announce(target: Target, files: Sequence[File]) -> None:
    """A companion that cannot be read now is reported when its turn comes."""
    for file in files:
        if may_have_claims(file.path) and not why_ignored(file):
            with suppress(DroploadError, OSError):
                target.intake.late_companions.announce(file)


def _deliver(target: Target, path: str, force: bool) -> list[Outcome]:
    intake = target.intake
    outcomes = deliver_all_versions(intake, path, force, revive=target.is_file, is_named=target.is_file)
    return [replace(one, address=one.address or intake.landing.address(one.path)) for one in outcomes]


def deliver_all_versions(intake: Intake, path: str, force: bool, revive: bool, is_named: bool) -> list[Outcome]:
    """Its overwritten versions that are held, then the file itself. Naming or forcing it has each one read."""
    if force or is_named:
        patiently(partial(release_holds, intake.to.database, intake.landing.address(path)))
    return intake.deliver_overwritten(path) + intake.deliver(path, force, revive)


def _is_newly_held(outcome: Outcome) -> bool:
    return outcome.status == "held" and not outcome.is_replay


def _has_been_released(target: Target, path: str) -> bool:
    intake = target.intake
    with intake.to.database.viewing() as session:
        latest = session.ledger.latest(intake.landing.address(path))
        is_noted = latest is not None and latest.status == "held" and bool(latest.main.facts.held_under)
        return latest is not None and is_noted and intake.admission.is_worth_a_read(session, latest.main)


def _load_kept(places: Places, place: str) -> Outcome:
    on_azure = place.startswith(AZURE)
    intake = places.intake(PROFILES) if on_azure else places.target(place).intake
    with places.database.viewing() as session:
        waiting = [load.delivery for load in session.ledger.unsettled()]
    named = f"/{Path(place).resolve().as_posix()}"
    held = [delivery for delivery in waiting if named.endswith(f"/{kept_path(delivery)}")]
    if not held:
        raise UsageError(f"{place} is not the kept copy of a file that is held now.")
    return intake.deliver_kept(max(held, key=lambda delivery: len(delivery.path)))
