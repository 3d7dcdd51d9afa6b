"""A load reads a large file twice: once for each pass, with the hash made on the way."""

import gzip
import hashlib
import io
import random
import tracemalloc
import zipfile
from functools import cache

import pytest

from dropload import limits
from dropload.feeds import Settings
from dropload.formats import parquet as parquet_module
from dropload.parts import scan as scan_module
from dropload.parts.scan import scan
from dropload.recipe import Guide
from support.scanning import Counted, parquet, scanned, tarred
from support.workbooks import xlsx

ROWS = 40_000
BUFFERS = 4 * limits.MB  # for a look at the file's start, and at a zip's directory


@cache
def notes():
    chance = random.Random(1)
    return ["n" + chance.randbytes(400).hex() for _ in range(ROWS)]


def csv(start=0, stop=ROWS):
    return ("id,note\n" + "".join(f"{n},{notes()[n]}\n" for n in range(start, stop))).encode()


def json_lines():
    return "".join(f'{{"id": {n}, "note": "{note}"}}\n' for n, note in enumerate(notes())).encode()


def members(count):
    step = ROWS // count
    return {f"{start}.csv": csv(start, start + step) for start in range(0, ROWS, step)}


def large_and_small():
    picture = b"\x89PNG" + random.Random(2).randbytes(5 * limits.MB)
    return {"a.csv": csv(0, 100), "logo.png": picture, "b.csv": csv(100, ROWS - 100), "c.csv": csv(ROWS - 100)}


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method, compresslevel=1) as out:
        for name, data in files.items():
            out.writestr(name, data)
    return file.getvalue()


def workbook():
    return xlsx([("id", "note"), *enumerate(notes())])


def with_checksums(files):
    lines = [f"{hashlib.md5(data).hexdigest()}  {name}\n" for name, data in files.items()]
    return files | {"MD5SUMS": "".join(lines).encode(), "0.ctl": f"sum={sum(range(ROWS // len(files)))}".encode()}


FILES = {
    "zip with checksums": lambda: zipped(with_checksums(members(2))),
    "gzip": lambda: gzip.compress(csv(), 1),
    "zip of one": lambda: zipped({"a.csv": csv()}),
    "zip of many": lambda: zipped(members(20)),
    "zip of large and small": lambda: zipped(large_and_small()),
    "zip of a gzip": lambda: zipped({"a.csv.gz": gzip.compress(csv(100), 1), "b.csv": csv(0, 100)}),
    "tar.gz of many": lambda: tarred(members(20), "gz"),
    "tar.gz of large and small": lambda: tarred(large_and_small(), "gz"),
    "tar.gz of a zip": lambda: tarred({"a.zip": zipped(members(10)), "README": b"Hello"}, "gz"),
    "Parquet": lambda: parquet({"id": range(ROWS), "note": notes()}, compression="uncompressed"),
    "JSON Lines": json_lines,
    "JSON": lambda: b"[" + b",".join(json_lines().splitlines()) + b"]",
    "workbook": workbook,
}


@pytest.mark.parametrize("make", FILES.values(), ids=FILES)
def test_a_large_file_is_read_twice(make, monkeypatch):
    monkeypatch.setattr(scan_module, "_MEMORY_FOR_ROWS", 10 * limits.MB)  # or small members would all be kept
    file = Counted(make())
    assert not file.content.is_small
    found = scan(file.content, Guide(Settings()))
    assert found.belied is None
    assert file.content.sha256 == hashlib.sha256(file.data).hexdigest()
    assert sum(frame.height for part in found.parts for frame in part.frames()) == ROWS
    assert file.bytes_read <= 2 * len(file.data) + BUFFERS


@pytest.mark.parametrize("name", ["JSON Lines", "Parquet"])
def test_records_stream(name, monkeypatch):
    monkeypatch.setattr(limits, "JSON_BYTES", limits.MB)
    monkeypatch.setattr(parquet_module, "_CELLS_IN_A_BATCH", ROWS // 4)
    data = FILES[name]()
    file = Counted(data)
    tracemalloc.start()
    try:
        [part] = scan(file.content, Guide(Settings())).parts
        heights = [frame.height for frame in part.frames()]
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert (sum(heights), max(heights) < ROWS, peak < len(data)) == (ROWS, True, True)


def test_members_past_the_memory_for_rows_hold_on_to_little(monkeypatch):
    monkeypatch.setattr(scan_module, "_MEMORY_FOR_ROWS", limits.MB)
    content = zipped(members(20))
    tracemalloc.start()
    try:
        found = scanned(content)
        held_on_to, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert len(found.parts) == 20
    assert held_on_to < len(csv()) / 4
