"""One outcome for each file, however often a run comes to it."""

from __future__ import annotations

from collections.abc import Iterable

from dropload.outcomes import Outcome


class FinalOutcomes:
    """A file comes twice if it is named twice, or if a later file settles, releases or mends it."""

    def __init__(self) -> None:
        self._outcomes: dict[tuple[str, str], Outcome] = {}  # by the file's address and version

    @property
    def outcomes(self) -> list[Outcome]:
        return list(self._outcomes.values())

    def add(self, outcome: Outcome) -> bool:
        """Returns whether it says anything new about its file."""
        key = (outcome.address, outcome.version)
        if outcome.version:  # the ledger has no version of a file that waits for its flag
            self._outcomes.pop((outcome.address, ""), None)
        earlier = self._outcomes.get(key)
        is_news = earlier is None or _is_news(outcome, earlier)
        if is_news:
            self._outcomes[key] = outcome
        return is_news


def final(outcomes: Iterable[Outcome]) -> list[Outcome]:
    finals = FinalOutcomes()
    for outcome in outcomes:
        finals.add(outcome)
    return finals.outcomes


def _is_news(outcome: Outcome, earlier: Outcome) -> bool:
    if outcome.is_replay:
        return earlier.needs_a_person != outcome.needs_a_person
    return outcome != earlier
