"""A table and its history depend only on the accepted deliveries and their ranks. INVARIANT_SEEDS=200 runs it long."""

import hashlib
import os
import random
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from dropload import limits
from dropload.reconciling import wanting
from support.vendors import VENDORS, table_of

CRASH = Path(__file__).parents[1] / "support" / "crash.py"
SEEDS = range(int(os.environ.get("INVARIANT_SEEDS", "2")))
PINNED = {"upsert": 'mode = "upsert"\nkey = ["ref"]', "snapshot": 'mode = "snapshot"'}
STEPS_OF_A_LOAD = 70  # about as many statements and writes as one takes


class Run:
    """Does each thing to the site and to the model."""

    def __init__(self, site, mode, seed):
        self.site, self.mode, self.dice = site, mode, random.Random(f"{mode} {seed}")
        stores = ["leeds", "york"] if seed % 2 else [""]
        self.unsent = [sent for store in stores for sent in VENDORS[mode](self.dice, store)]
        self.latest = {}  # by store and day
        self.accepted = []
        self.log = []
        site.configure(f"[feeds.acme]\nchecks = false\n{PINNED.get(mode, '')}")
        for sent in [sent for sent in self.unsent if sent.day == self.unsent[3].day]:
            self.unsent.remove(sent)
            self.land(sent)
        self.load()

    def land(self, sent):
        self.log.append(f"{sent.path} (version {sent.version})")
        self.site.put(sent.path, sent.text)
        self.latest[sent.store, sent.day] = sent
        self.accepted.append(sent)

    def load(self, **options):
        outcomes = self.site.load(**options)
        assert [outcome.message for outcome in outcomes if outcome.needs_a_person] == [], self.log

    def id_of(self, sent):
        """The latest load of these bytes at this path."""
        found = f"SELECT MAX(id) FROM dropload_loads WHERE path = '{sent.path}' AND sha256 = '{_sha256(sent)}'"
        return self.site.sql(found)[0][0]

    def deliver(self):
        if self.unsent:
            self.land(self.unsent.pop(self.dice.randrange(len(self.unsent))))
            self.load()

    def correct(self):
        self.land(self.dice.choice(list(self.latest.values())).corrected(self.dice))
        self.load()

    def repeat(self):
        if standing := [sent for sent in self.latest.values() if sent in self.accepted and not sent.mark]:
            sent = self.dice.choice(standing)
            self.site.put(replace(sent, mark=self.dice.choice(["", " (1)"])).path, sent.text)
            self.load()

    def force(self):
        self.load(force=True)

    def undo(self):
        if later := self.accepted[2:]:  # the first two show that there are stores, also to a rebuild
            sent = self.dice.choice(later)
            self.log.append(f"{sent.path} (version {sent.version})")
            result = self.site.cli("undo", self.id_of(sent), "--yes")
            assert result.exit_code == 0, (result.output, self.log)
            self.accepted.remove(sent)

    def rebuild(self):
        result = self.site.cli("rebuild", "acme", "--yes")
        overwritten = [sent for sent in self.accepted if (self.site.landing / sent.path).read_text() != sent.text]
        assert result.exit_code == 0 or (overwritten and "are gone" in result.output), (result.output, self.log)
        for sent in overwritten:  # with no bytes, a version that was replaced whole is left out for good
            if self.site.sql(f"SELECT status FROM dropload_loads WHERE id = {self.id_of(sent)}") == [("superseded",)]:
                assert "history" in result.output
                self.accepted.remove(sent)

    def race(self):
        """Two processes load the same files in their own orders, and are killed."""
        batch = [self.unsent.pop(self.dice.randrange(len(self.unsent))) for _ in self.unsent[:3]]
        for sent in batch:
            self.land(sent)
        workers = []
        for _ in range(2 if batch else 0):
            files = [self.site.landing / sent.path for sent in self.dice.sample(batch, len(batch))]
            fatal = self.dice.randrange(1, STEPS_OF_A_LOAD * len(batch))
            command = [sys.executable, CRASH, str(fatal), "load", *files, "--db", self.site.url]
            workers.append(subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))
        for worker in workers:
            worker.wait()
        self.load()

    def check(self):
        site, accepted = self.site, self.accepted
        assert site.rows("acme", "day ref state amount") == table_of(self.mode, accepted), self.log
        history = site.rows("acme_history", "_valid_from _valid_to day ref state amount")
        for day in {sent.day for sent in accepted}:
            then = sorted(row[2:] for row in history if row[0] <= str(day) < (row[1] or "9999"))
            assert then == table_of(self.mode, [sent for sent in accepted if sent.day <= day]), (day, self.log)
        assert site.sql("SELECT SUM(rows_live) FROM dropload_loads") == site.sql("SELECT COUNT(*) FROM acme")


def _sha256(sent):
    return hashlib.sha256(sent.text.encode()).hexdigest()


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("mode", VENDORS)
def test_the_table_and_its_history_follow_the_model(site, monkeypatch, mode, seed):
    if seed % 3 == 0:  # as with large deliveries, whose stored rows are looked up by their keys
        monkeypatch.setattr(wanting, "_ROWS_FETCHED_WHOLE", 0)
        monkeypatch.setattr(wanting, "_LARGE", 5)
        monkeypatch.setattr(limits, "KEPT_BYTES", 500)
    run = Run(site, mode, seed)
    steps = ["deliver"] * 6 + ["correct"] * 3 + ["undo"] * 3 + ["repeat"] * 2 + ["force", "rebuild", "race"]
    for step in run.dice.sample(steps, len(steps)):
        run.log.append(step)
        getattr(run, step)()
        run.check()
