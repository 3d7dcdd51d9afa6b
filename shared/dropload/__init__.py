"""Load vendors' CSV and Excel files into SQL: right, once, with no configuration."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dropload.errors import DroploadError, Failure, Held, UsageError

if TYPE_CHECKING:
    from dropload.operations.folders import load
    from dropload.outcomes import Outcome
    from dropload.reading import Reading, read, read_all

__all__ = ["DroploadError", "Failure", "Held", "Outcome", "Reading", "UsageError", "load", "read", "read_all"]

# Imported on first use, so that `dropload --help` does not wait for polars.
_HOMES = {
    "read": "reading",
    "read_all": "reading",
    "Reading": "reading",
    "load": "operations.folders",
    "Outcome": "outcomes",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'dropload' has no attribute {name!r}")
    return getattr(import_module(f"dropload.{_HOMES[name]}"), name)
