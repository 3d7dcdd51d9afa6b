"""Time dropload beside its peers, on inputs generated for this run.

    python benchmarks/run.py [--seed N] [--scale 0.1] [--rounds 3] [CASE...]

The tsql case needs DROPLOAD_TEST_DB, an ODBC connection string of an empty database. Needs Linux or macOS.
"""

import argparse
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import inputs
import polars as pl

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "tests"))

from support import azurite  # noqa: E402
from support.site import empty_server  # noqa: E402

# A child's peak memory starts from its parent's, so a small process in between does the measuring.
METER = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


class Timing(NamedTuple):
    work: float  # seconds, without imports
    process: float  # seconds, in all
    megabytes: float  # at the peak


class Bench:
    def __init__(self, folder, options):
        self.folder, self.seed, self.scale, self.rounds = folder, options.seed, options.scale, options.rounds

    def rows(self, count):
        return max(100, int(count * self.scale))

    def race(self, *commands, before=None, rounds=None):
        """The medians of each command. They take turns, so that a slow minute hits all alike."""
        runs = [
            [self._once(command, before or self.reset) for command in commands] for _ in range(rounds or self.rounds)
        ]
        return [Timing(*map(statistics.median, zip(*timings, strict=True))) for timings in zip(*runs, strict=True)]

    def reset(self):
        shutil.rmtree(self.folder / "work", ignore_errors=True)
        (self.folder / "work").mkdir()

    def _once(self, command, before):
        before()
        arguments, settings = command
        started = time.perf_counter()
        line = [sys.executable, "-c", METER, sys.executable, *map(str, arguments)]
        done = subprocess.run(
            line, cwd=self.folder / "work", env=os.environ | settings, stdout=subprocess.PIPE, text=True, check=True
        )
        seconds = time.perf_counter() - started
        *printed, peak = done.stdout.splitlines()
        work = float(printed[-1]) if arguments[0] != "-m" else seconds
        return Timing(work, seconds, int(peak) / (2**20 if sys.platform == "darwin" else 2**10))


def contender(*arguments, **settings):
    return [ROOT / "benchmarks" / "contenders.py", *arguments], settings


def cli(*arguments, **settings):
    return ["-m", "dropload", *arguments], settings


def size(path):
    return f"{path.stat().st_size / 1e6:,.0f} MB"


def versus(ours, theirs, peer):
    return f"{ours:.3g} s", f"{peer} {theirs:.3g} s", f"{theirs / ours:.1f}x as fast"


def read(bench):
    rows = bench.rows(2_000_000)
    clean, messy = (
        inputs.clean_csv(bench.folder / "clean.csv", rows, bench.seed),
        inputs.messy_csv(bench.folder / "messy.csv", rows, bench.seed),
    )
    small = inputs.clean_csv(bench.folder / "small.csv", 1000, bench.seed)
    ours, theirs, messier = bench.race(
        contender("dropload_read", clean), contender("duckdb_read", clean), contender("dropload_read", messy)
    )
    yield f"`read`, {rows:,} rows, {size(clean)}", *versus(ours.work, theirs.work, "DuckDB")
    yield (
        "`read`, the same but messy",
        f"{messier.work:.3g} s",
        "the clean file",
        f"{messier.work / ours.work:.1f}x the time",
    )
    ours, theirs = bench.race(contender("dropload_read", small), contender("duckdb_read", small))
    yield "`read`, 1,000 rows, first call", *versus(ours.work, theirs.work, "DuckDB")
    cleaned, inspected = bench.race(cli("clean", clean, "-o", "out.parquet"), cli("inspect", clean))
    yield f"`clean` to Parquet, {rows:,} rows", f"{cleaned.process:.3g} s", "", f"{cleaned.megabytes:.0f} MB"
    yield f"`inspect`, {rows:,} rows", f"{inspected.process:.3g} s", "", f"{inspected.megabytes:.0f} MB"


def sqlite(bench):
    rows = bench.rows(2_000_000)
    path = inputs.clean_csv(bench.folder / "clean.csv", rows, bench.seed)
    ours, theirs = bench.race(cli("load", path), contender("pandas_sqlite", path, "pandas.db"))
    seconds, peer, ratio = versus(ours.process, theirs.process, "pandas")
    yield (
        f"`load` to SQLite, {rows:,} rows, whole process",
        f"{seconds}, {ours.megabytes:.0f} MB",
        f"{peer}, {theirs.megabytes:.0f} MB",
        ratio,
    )


def tsql(bench):
    if not (url := os.environ.get("DROPLOAD_TEST_DB")):
        yield "`load` to T-SQL", "not run", "", "DROPLOAD_TEST_DB is not set"
        return
    rows = bench.rows(300_000)
    path = inputs.clean_csv(bench.folder / "orders.csv", rows, bench.seed)

    def reset():
        bench.reset()
        empty_server(url)

    loads = {
        writer: contender("dropload_load", path, "DROPLOAD_TEST_DB", DROPLOAD_WRITER=writer)
        for writer in ("json", "bound")
    }
    theirs, *ours = bench.race(contender("pandas_tsql", path), *loads.values(), before=reset)
    for (writer, load), timing in zip(loads.items(), ours, strict=True):
        bench.race(load, before=reset, rounds=1)
        _assert_every_cell_came_back(url, inputs.table(rows, bench.seed))
        yield f"`load` to T-SQL, {rows:,} rows, {writer} writer", *versus(timing.work, theirs.work, "pandas")
    reset()


def _assert_every_cell_came_back(url, expected):
    import pyodbc

    stored = pyodbc.connect(url).execute(f"SELECT {', '.join(expected.columns)} FROM orders ORDER BY id").fetchall()
    assert pl.DataFrame([tuple(row) for row in stored], expected.schema, orient="row").equals(expected)


def workbook(bench):
    rows = bench.rows(200_000)
    path = inputs.workbook(bench.folder / "book.xlsx", rows, bench.seed)
    ours, theirs = bench.race(contender("dropload_read", path), contender("pandas_excel", path))
    yield f"`read`, xlsx of {rows:,} rows", *versus(ours.work, theirs.work, "pandas with openpyxl")


def files(bench):
    count = bench.rows(1000)
    folder = inputs.small_files(bench.folder / "landing", count, bench.seed)
    (first,) = bench.race(cli("load", folder))
    again, status, report = bench.race(cli("load", folder), cli("status"), cli("report"), before=lambda: None)
    yield (
        f"`load`, {count:,} files of 100 rows",
        f"{first.process:.3g} s",
        "",
        f"{first.process / count * 1000:.1f} ms a file",
    )
    yield "`load`, the same files again", f"{again.process:.3g} s", "", f"{again.process / count * 1000:.1f} ms a file"
    (undo,) = bench.race(cli("undo", count // 2, "--yes"), before=lambda: None, rounds=1)
    yield (
        "`status`, `report` and `undo` on them",
        ", ".join(f"{run.process:.2f} s" for run in (status, report, undo)),
        "",
        "",
    )


def deliveries(bench):
    """A feed's second file, which is compared with what the first has loaded."""
    rows = bench.rows(1_000_000)
    landing, first = bench.folder / "landing", inputs.table(rows, bench.seed)
    seconds = {
        "new rows": ("", inputs.table(rows, bench.seed, rows)),
        "a snapshot with 1% changed": ('mode = "snapshot"', inputs.changed(first, every=100)),
        "an upsert of 1,000 rows": ('mode = "upsert"\nkey = ["id"]', inputs.changed(first, 1)[:: max(1, rows // 1000)]),
    }
    for name, (settings, second) in seconds.items():
        shutil.rmtree(landing, ignore_errors=True)
        landing.mkdir()
        bench.reset()
        (bench.folder / "work" / "feeds.toml").write_text(f"[feeds.orders]\n{settings}")
        timings = []
        for day, frame in (("13", first), ("14", second)):
            frame.write_csv(landing / f"orders_2026-01-{day}.csv", datetime_format="%F %T")
            timings += bench.race(cli("load", landing), before=lambda: None, rounds=1)
        before, then = (f"{timing.process:.3g} s, {timing.megabytes:.0f} MB" for timing in timings)
        yield f"After {rows:,} rows, {name}", then, f"the first file {before}", ""


def shapes(bench):
    for name, make, rows in (
        ("1,000 columns", inputs.wide_csv, 5000),
        ("long multi-line cells", inputs.multiline_csv, 50_000),
    ):
        paths = [make(bench.folder / f"shape{times}.csv", bench.rows(rows) * times, bench.seed) for times in (1, 4)]
        once, fourfold = bench.race(*(contender("dropload_read", path) for path in paths))
        yield (
            f"`read`, {name}, {size(paths[1])}",
            f"{fourfold.work:.3g} s",
            f"a quarter of it {once.work:.3g} s",
            f"{fourfold.work / once.work:.1f}x the time",
        )


def startup(bench):
    helped, imported = bench.race(cli("--help"), contender("import_app", ROOT))
    yield "`--help`, whole process", f"{helped.process:.2f} s", "", ""
    yield "importing function_app.py", f"{imported.work:.2f} s", "", ""


def triggers(bench):
    count = bench.rows(200)
    small = sorted(inputs.small_files(bench.folder / "blobs", count, bench.seed).rglob("*.csv"))
    large = inputs.clean_csv(bench.folder / "clean.csv", bench.rows(2_000_000), bench.seed)
    with azurite.running() as account:
        storage = azurite.Storage(account)
        for path in [*small, large]:
            storage.put(path.name, path.read_bytes())
        settings = {"AzureWebJobsStorage": account, "DROPLOAD_DB": "sqlite:///app.db"}
        names = [path.name for path in small]
        blob, queue, big = bench.race(
            contender("blob_trigger", *names, **settings),
            contender("queue_trigger", *names, **settings),
            contender("blob_trigger", large.name, **settings),
        )
    yield "blob trigger on Azurite, 100 rows", f"{blob.work / count * 1000:.0f} ms", "", ""
    yield "queue trigger on Azurite, 100 rows", f"{queue.work / count * 1000:.0f} ms", "", ""
    yield f"blob trigger on Azurite, {size(large)}", f"{big.work:.3g} s", "", f"{big.megabytes:.0f} MB"


def memory(bench):
    tenth, whole = (
        inputs.clean_csv(bench.folder / f"{name}.csv", bench.rows(rows), bench.seed)
        for name, rows in (("tenth", 2_200_000), ("huge", 22_000_000))
    )
    small, large = bench.race(cli("load", tenth), cli("load", whole), rounds=1)
    yield (
        f"`load` of {size(whole)} from disk",
        f"{large.process:.3g} s, {large.megabytes:.0f} MB",
        f"a tenth of it {small.process:.3g} s",
        f"{large.process / small.process:.1f}x the time",
    )
    with azurite.running(bench.folder / "azurite") as account, whole.open("rb") as file:
        azurite.Storage(account).put(whole.name, file)
        (remote,) = bench.race(cli("load", "az://landing", AZURE_STORAGE_CONNECTION_STRING=account), rounds=1)
    yield f"`load` of {size(whole)} from Azurite", f"{remote.process:.3g} s, {remote.megabytes:.0f} MB", "", ""


CASES = {
    case.__name__: case for case in (read, sqlite, tsql, workbook, files, deliveries, shapes, startup, triggers, memory)
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--seed", type=int, default=random.randrange(1000))
    parser.add_argument("--scale", type=float, default=1, help="of each input's size")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    os.environ.pop("DROPLOAD_DB", None)
    print(f"Seed {options.seed}, {os.cpu_count()} cores, Python {sys.version.split()[0]}\n")
    print("| Work | dropload | Beside | Result |\n|---|---|---|---|")
    for name in options.cases or CASES:
        with tempfile.TemporaryDirectory() as folder:
            for row in CASES[name](Bench(Path(folder), options)):
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
