"""What dropload sees in a file and would do with it. Nothing changes."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice

from dropload.columns.periods import split_period
from dropload.database.loading import Load
from dropload.errors import Held, UsageError
from dropload.formats import open_sheets
from dropload.formats.rows import Row
from dropload.operations.loader import own_feed
from dropload.operations.overview import toml_key
from dropload.operations.places import Places
from dropload.pipeline import Delivery, twin_of
from dropload.planning.deliveries import Superseded
from dropload.planning.mapping import Stranger
from dropload.profile import Profile, Source
from dropload.reading import profiled
from dropload.reading.scan import scan

_HEAD, _TAIL, _DATA_ROWS = 60, 12, 4


@dataclass(frozen=True)
class Line:
    number: int
    role: str  # header, data, reject, or why it is skipped
    text: str


@dataclass
class Inspection:
    profile: Profile
    lines: list[Line] = field(default_factory=list)
    samples: dict[str, list[str]] = field(default_factory=dict)
    sql: list[str] = field(default_factory=list)
    setting: str | None = None  # that settles a hold
    feeds_entry: str = ""


def inspect(places: Places, place: str, with_lines: bool = True) -> Inspection:
    target = places.target(place)
    if not target.is_file:
        raise UsageError(f"{place} is not a file.")
    delivery = target.loader.delivery_of(next(target.files(recursive=False)))
    try:
        found = _rehearse(places, delivery)
    except Stranger:
        delivery = replace(target.loader, feed=own_feed(target.path)).delivery_of(next(target.files(recursive=False)))
        found = _rehearse(places, delivery)
    found.lines = _lines(delivery, found.profile) if with_lines else []
    found.feeds_entry = _feeds_entry(found.profile, delivery, found.setting)
    return found


def _rehearse(places: Places, delivery: Delivery) -> Inspection:
    entry, content = delivery.entry, delivery.content
    profile = Profile(Source(entry.path, entry.size), "ready", feed=entry.feed, table=entry.table_name)
    found = Inspection(profile)
    try:
        with profiled(content, profile), places.database.reading() as ledger:
            scanned = scan(content, delivery.settings, profile)
            entry.sha256 = content.sha256
            twin = twin_of(ledger, entry, delivery)
            load = Load(ledger, scanned, entry, profile, force=False, is_duplicate=twin is not None)
            found.samples = {
                out.name: list(dict.fromkeys(out.field.question.tally.samples))[:3] for out in load.plan.outputs
            }
            found.sql = [] if twin else load.sql()
            load.rehearse()
            if twin:
                profile.status, profile.message = "duplicate", f"The same bytes as load {twin.id}, {twin.path!r}."
    except Superseded as superseded:
        profile.status, profile.message = "ignored", str(superseded)
    except Held as held:
        if isinstance(held, Stranger) and delivery.may_start_feed:
            raise
        found.setting = held.setting
    return found


def _lines(delivery: Delivery, profile: Profile) -> list[Line]:
    """The start and the end of the table, with few of its data rows and the first rejects."""
    if not profile.layouts:
        return []
    layout = profile.layouts[0]
    rows: list[Row] = []
    with suppress(Held):
        _, sheets = open_sheets(delivery.content.open, delivery.settings)
        sheet = next(sheet for sheet in sheets if sheet.name == layout.sheet)
        tail = sheet.sample(layout.last_data_line)[:_TAIL] if layout.last_data_line else []
        rows = sheet.sample(1)[:_HEAD] + tail
    rejects = {reject.line: reject for reject in islice(profile.rejects, 1000) if reject.sheet == layout.sheet}

    def role(line: int) -> str:
        skipped = next((lines.reason for lines in layout.skipped if lines.first_line <= line <= lines.last_line), None)
        return "header" if line in layout.header_lines else "reject" if line in rejects else skipped or "data"

    lines = {row.line: Line(row.line, role(row.line), row.text) for row in rows}
    lines |= {line: Line(line, "reject", reject.text) for line, reject in islice(rejects.items(), 5)}
    data = sorted(number for number, line in lines.items() if line.role == "data")
    hidden = set(data[_DATA_ROWS:-1]) if len(data) > _DATA_ROWS + 2 else set()
    return [lines[number] for number in sorted(lines) if number not in hidden]


def _feeds_entry(profile: Profile, delivery: Delivery, setting: str | None) -> str:
    feed = f"feeds.{toml_key(delivery.entry.feed)}"
    keys: dict[str, object] = {"match": delivery.settings.match or re.sub(r"\d[\d_-]*\d|\d", "*", profile.source.path)}
    if profile.dialect and profile.dialect.delimiter:
        keys["delimiter"] = profile.dialect.delimiter
    if len(profile.layouts) == 1 and profile.layouts[0].sheet:
        keys["sheet"] = profile.layouts[0].sheet
    text = [f"[{feed}]", *(f"{key} = {_toml(value)}" for key, value in keys.items())]
    text += [f"# {setting} = ...  settles the hold"] * (setting not in (None, "type", "columns"))
    for column in profile.columns:
        # A type is offered but not set: a pinned integer would read a later 01907 as 1907.
        if column.header and not split_period(column.header):
            text += ["", f"[[{feed}.columns]]", f"header = {_toml(column.header)}", f"name = {_toml(column.name)}"]
            text += [f'# type = "{column.type}"'] * (column.type != "empty")
    return "\n".join(text)


def _toml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
