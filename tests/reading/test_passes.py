"""A load reads a large text twice at most, whatever its settings and however many tables it has."""

import gzip
import io

import pytest

from dropload import limits
from dropload.feeds import Settings
from dropload.formats.content import Content
from dropload.parts.scan import scan
from dropload.recipe import Guide

ROWS = 12_000
SNIFFED = 20_000  # bytes that tell the format


def stock(count=ROWS):
    return "sku,item,qty,price\n" + "".join(f"K-{n},Hinge,{n % 97},{n}.50\n" for n in range(count))


def depots(count=ROWS):
    return "depot,opened,staff\n" + "".join(f"North {n},2020-01-15,{n}\n" for n in range(count))


FILES = {
    "plain": (stock(), {}, [ROWS]),
    "footer_lines": (stock() + "K-0,Made up,1,1.00\nK-0,Made up,2,2.00\n\n", {"footer_lines": 2}, [ROWS]),
    "skip_lines": ("junk,1\n" * 40_000 + stock(), {"skip_lines": 40_000}, [ROWS]),
    "small above": (depots(2) + "\n" + stock(), {}, [2, ROWS]),
    "joined around another": (
        "\n".join([stock(), depots(), stock(), depots(3)]),
        {"sum_sheets": "load"},
        [2 * ROWS, ROWS + 3],
    ),
    "side by side": (
        "Stock,,,,,Depots,,\n"
        + "".join(f"{a},,{b}\n" for a, b in zip(stock().splitlines(), depots().splitlines(), strict=True)),
        {},
        [ROWS, ROWS],
    ),
    "record types": ("".join(f"10,INV{n},Elm\n20,1,K1,2,1.50\n" for n in range(ROWS)), {}, [ROWS, ROWS]),
    "a late record type": (
        "".join(f"10,INV{n},Elm\n" + "20,1,K1,2,1.50\n" * (n >= ROWS // 2) for n in range(ROWS)),
        {},
        [ROWS, ROWS // 2],
    ),
    "a late third record type": (
        "".join(f"10,INV{n},Elm\n20,1,K1,2,1.50\n" for n in range(ROWS)) + "30,paid,2027-01-14,x\n",
        {},
        [ROWS, ROWS, 1],
    ),
    "sections": ("Fees,Header,Day,Amount\n" + "Fees,Data,2027-01-13,1.50\n" * ROWS, {}, [ROWS]),
}


class Opener:
    def __init__(self, data):
        self.data, self.files, self.bytes_read = data, [], 0

    def __call__(self):
        self.files.append(CountedFile(self))
        return self.files[-1]


class CountedFile(io.BytesIO):
    def __init__(self, opener):
        super().__init__(opener.data)
        self.opener = opener

    def read(self, size=-1):
        data = super().read(size)
        self.opener.bytes_read += len(data)
        return data


@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["text", "gzip"])
@pytest.mark.parametrize("name", FILES)
def test_two_passes_at_most(monkeypatch, name, pack):
    monkeypatch.setattr(limits, "KEPT_BYTES", 20_000)
    monkeypatch.setattr(limits, "BLOCK_BYTES", 20_000)
    text, settings, rows = FILES[name]
    opener = Opener(pack(text.encode()))
    parts = scan(Content(opener, len(opener.data)), Guide(Settings.of(settings))).parts
    assert all(file.closed for file in opener.files)
    assert [sum(frame.height for frame in part.frames()) for part in parts] == rows
    assert len(opener.data) <= opener.bytes_read <= 2 * len(opener.data) + SNIFFED
    assert all(file.closed for file in opener.files)
