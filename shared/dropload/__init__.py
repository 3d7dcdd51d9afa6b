"""Load vendors' CSV and Excel files into SQL: right, once, with no configuration."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dropload.errors import DroploadError, Failure, Held, UsageError

if TYPE_CHECKING:
    from dropload.operations.loading import load
    from dropload.outcomes import Outcome
    from dropload.reading import Reading, read

__all__ = ["DroploadError", "Failure", "Held", "Outcome", "Reading", "UsageError", "load", "read"]

# Imported on first use, so that `dropload --help` does not wait for polars.
_HOMES = {"read": "reading", "Reading": "reading", "load": "operations.loading", "Outcome": "outcomes"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'dropload' has no attribute {name!r}")
    return getattr(import_module(f"dropload.{_HOMES[name]}"), name)
