"""The local landing folders that the ledger knows: finding a lone file's, and following one that has moved."""

from __future__ import annotations

import hashlib
from pathlib import Path

from dropload.database import Database
from dropload.delivery import Delivery
from dropload.ledger import Ledger


def path_in_known_folder(ledger: Ledger, file: Path) -> str | None:
    """The path that the file would have if its landing folder were loaded, so that it gets the same feed."""
    if entry := ledger.latest(str(file)):
        return "/".join(file.parts[-1 - entry.delivery.path.count("/") :])
    # A file that was loaded by its bare name says nothing about the folders around it.
    roots = [root_of(delivery) for delivery in ledger.latest_of_each_feed() if "/" in delivery.path]
    around = [root for root in roots if root and file.is_relative_to(root)]
    return file.relative_to(max(around, key=lambda root: len(root.parts))).as_posix() if around else None


def follow_move(database: Database, folder: Path) -> None:
    """If a known folder is gone and this one has its latest file, its files are this one's from now on."""
    with database.viewing() as session:
        latest = session.ledger.latest_of_each_feed()
    gone = [(root, delivery) for delivery in latest if (root := root_of(delivery)) and not root.exists()]
    for root in {root for root, delivery in gone if _has_the_bytes(folder / delivery.path, delivery)}:
        with database.transaction("dropload_loads") as session:
            session.ledger.move(root, folder)


def root_of(delivery: Delivery) -> Path | None:
    """None for a blob."""
    address, depth = Path(delivery.address), delivery.path.count("/")
    return address.parents[depth] if address.is_absolute() else None


def _has_the_bytes(file: Path, delivery: Delivery) -> bool:
    if not file.is_file() or file.stat().st_size != delivery.size:
        return False
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest() == delivery.sha256
