"""Carrying out a plan: change the table, take out what is replaced, put the rows in."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Generator, Iterable
from contextlib import closing

import polars as pl
import sqlalchemy as sa

from dropload.ahead import ahead
from dropload.database.backend import insert_into, quote, quote_table
from dropload.database.keys import KeyTable
from dropload.database.ledger import Ledger, now
from dropload.database.replacing import Aside
from dropload.database.schema import loads
from dropload.database.tables import OWN_TYPES, StoredTable
from dropload.errors import Held
from dropload.planning import Plan, make_plan
from dropload.planning.deliveries import Effect, Entry, Superseded, check_correction, check_new, effect_of, periods_of
from dropload.planning.known import LOAD_ID
from dropload.planning.sketch import Sketch
from dropload.profile import Profile
from dropload.reading.batches import batches
from dropload.reading.scan import Scan


class Load:
    """One file on its way into its table. Making one only reads; `rehearse` too."""

    def __init__(
        self, ledger: Ledger, scan: Scan, entry: Entry, profile: Profile, force: bool, is_duplicate: bool = False
    ) -> None:
        self._ledger, self._scan, self._entry, self._profile = ledger, scan, entry, profile
        self._table = StoredTable(ledger, entry.table_name)
        self._is_snapshot = scan.settings.mode == "snapshot"
        self._is_new_table = self._table.columns is None
        self.known = ledger.known(entry.feed)
        self.plan: Plan = make_plan(scan, entry.table_name, self.known, self._table.slots(self.known))
        self.statements = self._table.statements_for(self.plan, has_sheets=len(scan.parts) > 1)
        profile.drift = self.plan.drift
        entry.periods = periods_of(scan)
        self._has_load_id = self.plan.known.owns_table or self._table.has(LOAD_ID)
        self.effect = Effect()
        if not (self._is_new_table or is_duplicate):
            self.effect = effect_of(entry, ledger.at(entry.address), scan.settings, force, self._has_load_id)
        if self._is_snapshot and not is_duplicate:
            self._check_snapshot()

    def sql(self) -> list[str]:
        """What `run` would do to the table, for people to read."""
        connection = self._ledger.connection
        table = quote_table(connection, self._table.sql([]))
        conditions = [f"{quote(connection, LOAD_ID)} = {loser.id}" for loser in self.effect.replaces]
        if self.plan.keys and not self._is_new_table:
            conditions.append(" AND ".join(f"{quote(connection, key.name)} = ?" for key in self.plan.keys))
        deletes = [f"DELETE FROM {table} WHERE {condition}" for condition in conditions]
        deletes += [f"DELETE FROM {table}"] * (self._is_snapshot and not self._is_new_table)
        insert = insert_into(connection, self._table.sql([]), (output.name for output in self.plan.outputs))
        return [*self.statements, *deletes, f"{insert} VALUES ..."]

    def rehearse(self) -> None:
        """Everything that could hold the file, but for the database's own constraints."""
        sketch = self._sketch()
        for batch in batches(self._scan, self.plan.outputs, self._profile):
            sketch.add(batch)
        self._check(sketch)

    def run(self, on_rows: Callable[[int], None]) -> None:
        entry, ledger = self._entry, self._ledger
        if self._is_new_table:
            self._forget_dropped_table()
        ledger.save(entry)
        self._table.run(self.statements)
        outranked = self._take_out_replaced()
        sketch = self._sketch()

        def sketched() -> Generator[pl.DataFrame]:
            for batch in batches(self._scan, self.plan.outputs, self._profile):
                sketch.add(batch)
                yield batch

        done = 0
        with closing(ahead(sketched()) if self._scan.rows > 10_000 else sketched()) as rows:
            for batch in rows:
                self._insert(
                    batch.filter(~pl.int_range(done, done + batch.height).is_in(outranked)) if outranked else batch
                )
                on_rows(done := done + batch.height)
        self._check(sketch)
        if outranked:
            self._profile.rows_loaded -= len(outranked)
            self._profile.remarks.append(f"{len(outranked):,} rows are left out: a newer file has replaced them")
        entry.rows_live = self._profile.rows_loaded
        entry.earliest, entry.probes = sketch.earliest, json.dumps(sketch.probes)
        ledger.save_samples(entry.id, sketch.stored)
        ledger.save_known(entry.feed, self.plan.known, self.known)

    def _take_out_replaced(self) -> list[int]:
        """Returns the numbers of the file's own rows that must not load, because newer rows have their keys."""
        entry, aside = self._entry, Aside(self._ledger, self._table)
        whole = self._ledger.loaded_into(entry.table_name) if self._is_snapshot else self.effect.replaces
        if self._is_snapshot:
            aside.replace(sa.true(), entry)
        elif whole and self._has_load_id:
            aside.replace(aside.rows.c[LOAD_ID].in_([sa.literal_column(str(loser.id)) for loser in whole]), entry)
        for loser in filter(None, (self._ledger.entry(loser.id) for loser in whole if loser.id != entry.id)):
            if loser.status == "loaded":  # it had no rows, or none that the table can tell
                aside.retire(loser, entry)
        if not self.plan.keys or self._is_new_table:
            return []
        newer = self._newer(["loaded"], by_path_date=self._has_load_id)
        with KeyTable(self._ledger, self._table, self.plan, entry.id) as keys:
            is_late = self._ledger.connection.execute(newer.limit(1)).first() is not None
            keys.fill(batches(self._scan, self.plan.outputs, None), every_row=is_late)
            outranked = keys.drop_those_of(aside.rows, newer if self._has_load_id else None) if is_late else []
            if outranked and not self._has_load_id:
                raise Held(
                    "A newer file is loaded, and the table has no _load_id column to tell whose rows this one would "
                    "replace. If this file is the one that counts, deliver it again."
                )
            aside.replace(keys.match(aside.rows), entry)
        return outranked

    def _insert(self, batch: pl.DataFrame) -> None:
        own = [name for name in OWN_TYPES if self.plan.known.owns_table or self._table.has(name)]
        rows = batch.drop(OWN_TYPES.keys() - own, strict=False)
        if LOAD_ID in own:
            rows = rows.hstack([pl.repeat(self._entry.id, rows.height, dtype=pl.Int64, eager=True).alias(LOAD_ID)])
        types = OWN_TYPES | {output.name: output.type for output in self.plan.outputs}
        for part in self._by_defaults(rows):
            self._ledger.backend.insert(self._ledger.connection, self._table.sql([]), part, types)

    def _by_defaults(self, rows: pl.DataFrame) -> Iterable[pl.DataFrame]:
        """An empty cell in a NOT NULL column takes the column's default, so such rows go in without that column."""
        names = [
            name
            for name, slot in self.plan.slots.items()
            if slot.required and slot.has_default and name in rows.columns
        ]
        if not any(rows[name].has_nulls() for name in names):
            return [rows] if rows.height else []
        groups = rows.group_by(
            [rows[name].is_null().alias(f"_{n}") for n, name in enumerate(names)], maintain_order=True
        )
        return [part[[c for c in rows.columns if c not in names or not part[c].has_nulls()]] for _, part in groups]

    def _sketch(self) -> Sketch:
        names = [output.name for output in self.plan.outputs]
        usual = self.plan.known.fingerprint
        earlier = json.loads(self.effect.corrects.probes) if self.effect.corrects else ()
        return Sketch(self._entry.feed, usual if set(usual) <= set(names) else names, earlier)

    def _check(self, sketch: Sketch) -> None:
        if self.effect.corrects:
            check_correction(sketch, self.effect.corrects)
        if self.effect.must_be_new and (stored := self._ledger.stored(sketch.probes)):
            source = self._ledger.entry(Counter(stored.values()).most_common(1)[0][0])
            check_new(sketch.share_among(stored), source.path if source else "")

    def _check_snapshot(self) -> None:
        if not self._scan.rows and self._scan.settings.max_rejects is None:
            raise Held(
                "The file has no rows, and as a snapshot it would empty the table. Set max_rejects to allow that.",
                "max_rejects",
            )
        if self.known.table and (
            newer := self._ledger.connection.execute(self._newer(["loaded", "duplicate"]).limit(1)).scalar()
        ):
            raise Superseded(f"A newer snapshot is loaded (load {newer}).")

    def _newer(self, statuses: list[str], by_path_date: bool = True) -> sa.Select[int]:
        """The feed's deliveries that outrank this one: by the dates in their paths, or else by when they landed."""
        entry = self._entry
        is_newer: sa.ColumnElement[bool] = (loads.c.modified > entry.modified) | (
            (loads.c.modified == entry.modified) & (loads.c.recorded > (entry.recorded or now()))
        )  # a blob's time counts in whole seconds
        if entry.dated and by_path_date:
            is_newer = (loads.c.dated > entry.dated) | (
                is_newer & (loads.c.dated.is_(None) | (loads.c.dated == entry.dated))
            )
        # At one path the ledger's order counts, because a restored file brings its old time along.
        at_path = self._ledger.at_address(entry.address)
        outranks = (is_newer & ~at_path) | (at_path & (loads.c.id > (entry.id or 2**31 - 1)))
        return sa.select(loads.c.id).where(loads.c.feed == entry.feed, loads.c.status.in_(statuses), outranks)

    def _forget_dropped_table(self) -> None:
        if gone := self._ledger.loaded_into(self._entry.table_name):
            Aside(self._ledger, self._table).drop()
        for entry in gone:
            entry.status, entry.rows_live, entry.message, entry.version = "superseded", 0, "Its table was dropped.", ""
            self._ledger.save(entry)
