"""Loading files and folders, once or for as long as they keep coming."""

from __future__ import annotations

import os
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from dropload.errors import UsageError
from dropload.operations.originals import by_date
from dropload.operations.places import AZURE, PROFILES, Places, Target
from dropload.operations.retry import patiently
from dropload.outcomes import Outcome
from dropload.parts.paperwork import may_have_claims
from dropload.shelf import KEPT_NAME, kept_path
from dropload.storage import File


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
    """A file that is held, and then settled by a later one, comes twice."""
    targets = {path: patiently(partial(places.target, path)) for path in paths}
    places.wake()  # a database that cannot be reached stops the run at once, and not file by file
    for place, target in targets.items():
        if KEPT_NAME.fullmatch(place):
            yield _load_kept(places, place)
            continue
        for file in _listed(target, recursive):
            outcomes = _deliver(target, file.path, force)
            yield from outcomes
            if outcomes[0].status == "failed" and outcomes[0].load_id is None:
                places.wake()


def watch(places: Places, paths: Sequence[str], recursive: bool, seconds: float) -> Iterator[list[Outcome]]:
    """Each round's outcomes. A file loads once it has stayed the same for a round, since it may be half written."""
    waiting: dict[str, str] = {}
    done: dict[str, object] = {}
    while True:
        outcomes: list[Outcome] = []
        for path in paths:
            target = patiently(partial(places.target, path))
            for file in patiently(partial(_listed, target, recursive)):
                address = target.intake.landing.address(file.path)
                settled, with_these_settings = file.version, (file.version, target.intake.feeds)
                if waiting.get(address) == file.version and done.get(address) not in (settled, with_these_settings):
                    results = _deliver(target, file.path, force=False)
                    is_open = any(result.needs_a_person or result.load_id is None for result in results)
                    done[address] = with_these_settings if is_open else settled
                    outcomes += results
                waiting[address] = file.version
        yield final(outcomes)
        time.sleep(seconds)


def final(outcomes: Iterable[Outcome]) -> list[Outcome]:
    """One outcome for each file: a held one gives way to how it was settled."""
    ended: list[Outcome] = []
    held: dict[int | None, int] = {}
    for outcome in outcomes:
        if outcome.load_id and outcome.load_id in held:
            ended[held.pop(outcome.load_id)] = outcome
        else:
            held |= {outcome.load_id: len(ended)} if outcome.needs_a_person else {}
            ended.append(outcome)
    return ended


def _listed(target: Target, recursive: bool) -> list[File]:
    """Feed by feed, in the order of their dates, so that few are late. The earliest may be the last to be listed."""
    by_feed = defaultdict[str, list[File]](list)
    for file in target.files(recursive):
        by_feed[target.intake.feed or target.intake.feeds.feed_of(file.path)].append(file)
    in_order = [file for files in by_feed.values() for file in sorted(files, key=by_date)]
    return sorted(in_order, key=lambda file: may_have_claims(file.path))  # companions after the files they speak of


def _deliver(target: Target, path: str, force: bool) -> list[Outcome]:
    intake = target.intake
    return intake.deliver_overwritten(path) + intake.deliver(path, force, revive=target.is_file)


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
