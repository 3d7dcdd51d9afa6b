"""Ordered, named rules. The first that applies decides, and `inspect` shows its name.

A rule's docstring has its reason, then a small file that it decides. The tests read that file, and expect each line to
be what its letter says: H the header, D data, S skipped, R a reject, N the start of the next table.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

Case = TypeVar("Case")
Verdict = TypeVar("Verdict")


@dataclass(frozen=True)
class Rule(Generic[Case, Verdict]):
    name: str
    verdict: Verdict
    applies: Callable[[Case], object]
    is_proof: bool = False  # that a line is no data. Without that, one that could be a row is never skipped


class Rules(Generic[Case, Verdict]):
    def __init__(self, otherwise: Verdict, name: str = "") -> None:
        self.rules: list[Rule[Case, Verdict]] = []
        self._otherwise = Rule[Case, Verdict](name, otherwise, lambda _: True)

    def rule(self, verdict: Verdict, is_proof: bool = False) -> Callable[[Callable[[Case], object]], None]:
        """Adds the function below as the next rule."""

        def add(applies: Callable[[Case], object]) -> None:
            self.rules.append(Rule(applies.__name__.replace("_", " "), verdict, applies, is_proof))

        return add

    def first(self, case: Case) -> Rule[Case, Verdict]:
        return next((rule for rule in self.rules if rule.applies(case)), self._otherwise)

    def __call__(self, case: Case) -> Verdict:
        return self.first(case).verdict
