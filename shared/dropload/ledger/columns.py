"""A load as a row of dropload_loads, and back."""

from __future__ import annotations

import hashlib
import json
import re
from dataclasses import asdict
from typing import Any

import sqlalchemy as sa
from pydantic import TypeAdapter

from dropload.delivery import Delivery
from dropload.ledger.schema import loads
from dropload.loads import Facts, Load
from dropload.profile import Drift

_OF_DELIVERY = ("address", "path", "version", "size", "modified", "recorded", "sha256")
_AS_THEY_ARE = (
    *("feed", "table_name", "status", "message", "setting", "part", "member", "digest", "dated", "earliest", "latest"),
    *("rows_loaded", "rows_rejected", "rows_live", "rows_replaced", "restorable"),
)
_FACTS = TypeAdapter(Facts)

# A main load has no delivery_id until it has its own id.
DELIVERY_ID = sa.func.coalesce(loads.c.delivery_id, loads.c.id)
FILES_FEED = sa.func.coalesce(loads.c.delivery_feed, loads.c.feed)
SELECT_LOADS = sa.select(*(column for column in loads.c if column.name not in ("profile", "repeats", "address_key")))


def load_of(row: sa.Row[Any]) -> Load:
    stored = row._mapping
    delivery = Delivery(
        **{name: stored[name] for name in _OF_DELIVERY},
        feed=row.delivery_feed or row.feed,
        id=row.delivery_id or row.id,
    )
    return Load(
        **{name: stored[name] for name in _AS_THEY_ARE},
        delivery=delivery,
        id=row.id,
        periods=tuple(json.loads(row.periods)),
        drift=tuple(Drift(**change) for change in json.loads(row.drift or "[]")),
        facts=_FACTS.validate_json(row.facts or "{}"),
    )


def values_of(load: Load) -> dict[str, Any]:
    delivery = load.delivery
    values = {name: getattr(delivery, name) for name in _OF_DELIVERY}
    values |= {name: getattr(load, name) for name in _AS_THEY_ARE}
    return {name: _storable(value) for name, value in values.items()} | {
        "address_key": address_key(delivery.address),
        "delivery_id": delivery.id or None,
        "delivery_feed": delivery.feed,
        "ranked": load.rank.moment if load.takes_part or _is_old_duplicate(load) else None,
        "partition_key": partition_key(load),
        "periods": json.dumps(load.periods),
        "drift": json.dumps([asdict(change) for change in load.drift]) if load.drift else None,
        "facts": _FACTS.dump_json(load.facts, exclude_defaults=True).decode(),
    }


def address_key(address: str) -> str:
    """Addresses are too long to index, and SQL Server would compare them without case."""
    return hashlib.sha256(_storable(address).encode()).hexdigest()[:40]


def partition_key(load: Load) -> str | None:
    return address_key("\x1f".join(load.partition)) if load.partition else None


def _is_old_duplicate(load: Load) -> bool:
    return load.is_of_format_1 and load.status == "duplicate"


def _storable(value: Any) -> Any:
    """A local file's name can hold bytes that are no text. They are stored as %XX."""
    if not isinstance(value, str) or value.isascii():
        return value
    return re.sub("[\ud800-\udfff]", lambda byte: f"%{ord(byte[0]) & 0xFF:02X}", value)
