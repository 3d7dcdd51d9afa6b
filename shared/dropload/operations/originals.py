"""Finding a delivery's bytes again, and the order in which deliveries are best taken."""

from __future__ import annotations

from datetime import date, datetime
from functools import partial

from dropload.delivery import Delivery
from dropload.formats.content import Content
from dropload.labels import label_of
from dropload.shelf import Shelf
from dropload.storage import Container, File


def bytes_of(delivery: Delivery, landing: Container, shelf: Shelf) -> Content | None:
    """The copy on the shelf, or else the file where it landed, if that is still the same."""
    if kept := shelf.kept(delivery):
        return kept
    file = landing.stat(delivery.path)
    if file is None or file.size != delivery.size:
        return None
    content = Content(partial(landing.open, file), file.size)
    return content if file.version == delivery.version or content.sha256 == delivery.sha256 else None


def by_date(file: File | Delivery) -> tuple[date, str, int, datetime]:
    """A key to sort by. A file with no date in its path has the day on which it landed."""
    label = label_of(file.path)
    return label.dated or file.modified.date(), label.clock, label.version, file.modified
