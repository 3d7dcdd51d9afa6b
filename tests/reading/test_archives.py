import bz2
import gzip
import hashlib
import io
import lzma
import random
import struct
import tarfile
import zipfile
from functools import partial

import pytest

import dropload
from dropload import Held, limits
from dropload.parts import scan as scan_module
from support.scanning import cells, parquet, scanned, tarred
from support.workbooks import xlsx, zipped

ORDERS = b"id,amount\n1,2.50\n2,4.00\n"
STORES = "store;city;staff\nS1;Köln;4\nS2;Düsseldorf;7\n".encode("utf-16")
BOOK = xlsx(Stock=[("sku", "qty"), ("K-1", 4), ("K-2", 5)], Depots=[("depot", "bays", "city"), ("N", 3, "Hull")] * 1)
PACKERS = {"zip": zipped, "tar": tarred} | {f"tar.{c}": partial(tarred, compression=c) for c in ("gz", "bz2", "xz")}
packers = pytest.mark.parametrize("pack", PACKERS.values(), ids=PACKERS)


def sheets(scan):
    assert scan.hold is None
    return [piece.sheet for part in scan.parts for piece in part.pieces]


def zip_of(entries, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as out:
        for name, data in entries:
            out.writestr(name, data)
    return file.getvalue()


@packers
def test_each_member_is_read_as_if_it_had_landed(pack):
    files = {
        "out/orders_2027-01-02.csv": ORDERS,
        "stores.txt.gz": gzip.compress(STORES),
        "events.jsonl": b'{"kind": "a"}\n{"kind": "b"}\n',
        "rates.parquet": parquet({"rate": [1.5]}),
        "book.xlsx": BOOK,
    }
    scan = scanned(pack(files))
    assert [part.outline.name for part in scan.parts] == ["orders", "stores", "events", "rates", "book", "book_depots"]
    assert sheets(scan) == [*list(files)[:-1], "book.xlsx/Stock", "book.xlsx/Depots"]
    assert {part.member.name: part.member.sha256 for part in scan.parts} == {
        name: hashlib.sha256(data).hexdigest() for name, data in files.items()
    }
    assert cells(scan.parts[1]) == [("S1", "Köln", "4"), ("S2", "Düsseldorf", "7")]


@pytest.mark.parametrize(
    "content",
    [
        *(pack({"a.csv": ORDERS, ".DS_Store": b"x"}) for pack in PACKERS.values()),
        zipped({".hidden.tmp": ORDERS}),
        zip_of([("a.csv", ORDERS)], zipfile.ZIP_BZIP2),
        zip_of([("a.csv", ORDERS)], zipfile.ZIP_LZMA),
        bz2.compress(ORDERS),
        lzma.compress(ORDERS),
        gzip.compress(zipped({"a.csv": ORDERS})),
    ],
    ids=lambda _: "",
)
def test_an_archive_of_one_file_is_that_file(content):
    (part,) = scanned(content).parts
    assert (part.member, part.pieces[0].sheet, part.outline.name, part.rows) == (None, None, "", 2)


def test_alike_members_read_as_one_table(read):
    reading = read(zipped({"north.csv": ORDERS, "south.csv": b"id,amount\n3,1.00\n4,1.00,x\n5,2.00\n"}))
    assert reading.frame.select("id", "_sheet").rows() == [
        (1, "north.csv"),
        (2, "north.csv"),
        (3, "south.csv"),
        (5, "south.csv"),
    ]
    assert [(reject.sheet, reject.line) for reject in reading.rejects] == [("south.csv", 3)]


def test_read_all_names_the_tables_after_the_members(tmp_path):
    (tmp_path / "a.zip").write_bytes(zipped({"orders_20270102.csv": ORDERS, "stores.csv": STORES}))
    assert {name: reading.frame.height for name, reading in dropload.read_all("a.zip").items()} == {
        "orders": 2,
        "stores": 2,
    }


def test_clutter_is_passed_over_in_silence():
    clutter = {"__MACOSX/._a.csv": b"x", "x/.hidden": b"x", "~$a.xlsx": b"x", "Thumbs.db": b"x", "empty.csv": b""}
    special = [tarfile.TarInfo(name) for name in ("folder", "link", "hard", "device")]
    for entry, kind in zip(special, (tarfile.DIRTYPE, tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.CHRTYPE), strict=True):
        entry.type, entry.linkname = kind, "a.csv"
    files = {"./a.csv": ORDERS, **clutter, "b.csv": STORES}
    for content in (zipped({"folder/": b"", **files}), tarred([*files.items(), *special])):
        scan = scanned(content)
        assert (sheets(scan), scan.remarks) == (["a.csv", "b.csv"], [])


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("README.txt", b"Hello, all\nThese are the orders, as agreed\n"),
        ("LICENSE", b"Free"),
        ("orders.csv.sha256", b"abc  orders.csv\n"),
        ("notes.txt", b"Dear team, here it is.\nKind regards, Ann\nPS, none\n"),
        ("manifest.json", b'{"files": 1, "by": "us"}'),
        ("terms.pdf", b"%PDF-1.7"),
        ("logo", b"\x89PNG\r\n"),
        ("letter.docx", zipped({"word/document.xml": "x", "other": "x"})),
        ("blank.csv", b"\n\n"),
        ("orders.ctl", b"orders.csv|2|2027-03-01\n"),
        ("batch.done", b"OK"),
        ("orders.csv.cnt", b"2\n"),
        ("orders.aud", b"rows=2;sum=6.50"),
    ],
)
def test_paperwork_is_left_out_with_a_remark(name, data):
    scan = scanned(zipped({name: data, "orders.csv": ORDERS}))
    assert sheets(scan) == ["orders.csv"]
    assert name in scan.remarks[0]


@pytest.mark.parametrize("name", ["licenses.csv", "delivery_notes.txt", "notice_periods.txt", "stores.ctl"])
def test_a_table_with_a_name_like_paperwork_is_read(name):
    assert sheets(scanned(zipped({name: ORDERS, "stores.csv": STORES}))) == [name, "stores.csv"]


def test_a_table_with_no_rows_is_no_control_file():
    files = {"orders.csv": b"id,amount\n", "orders.xlsx": BOOK, "fees.txt": b"day,fee\n"}
    assert {"orders.csv", "fees.txt"} < set(sheets(scanned(zipped(files))))


def test_an_archive_of_paperwork_is_held(read):
    with pytest.raises(Held, match=r"no table.*README"):
        read(zipped({"README": b"Hello", "a.pdf": b"%PDF-1.7"}))


@packers
@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"id,name,qty\n1,a,4\n2,b,5\n3,c,6\n4,d", "truncated"),
        (b"-----BEGIN PGP MESSAGE-----\n", "PGP"),
        (gzip.compress(ORDERS * 99)[:-20], "truncated"),
        (b'[{"id": 1}, {"id"', "truncated"),
    ],
    ids=["csv", "pgp", "gzip", "json"],
)
def test_a_held_member_holds_the_archive(tmp_path, pack, data, cause):
    (tmp_path / "a").write_bytes(pack({"orders.csv": ORDERS, "bad.dat": data}))
    with pytest.raises(Held, match=f"'bad.dat'.*{cause}"):
        dropload.read_all("a")


@pytest.mark.parametrize("files", [{"a.csv": ORDERS}, {"a.csv": ORDERS, "b.csv": STORES}])
def test_a_zip_with_a_password(read, files):
    entry = b"PK\x01\x02\x14\x03\x14\x00"
    with pytest.raises(Held, match="password"):
        read(zipped(files).replace(entry + b"\x00", entry + b"\x01"))


@pytest.mark.parametrize("length", [600, 1024, 1100, 2048])
def test_a_cut_tar_is_held_wherever_the_cut_is(read, length):
    with pytest.raises(Held, match="truncated"):
        read(tarred({"a.csv": ORDERS, "b.csv": ORDERS})[:length])


def test_a_broken_header_does_not_end_a_tar(read):
    with pytest.raises(Held, match="damaged"):
        read(tarred({"a.csv": ORDERS, "b.csv": ORDERS}).replace(b"b.csv", b"c.csv"))


@packers
def test_damage_anywhere_is_a_hold_or_changes_no_row(pack):
    content, chance = pack({"a.csv": ORDERS, "b.csv": ORDERS}), random.Random(1)
    for _ in range(60):
        damaged = bytearray(content)
        damaged[chance.randrange(min(len(content), 512))] ^= 1 << chance.randrange(8)
        scan = scanned(bytes(damaged))
        assert scan.hold or [part.rows for part in scan.parts] == [2, 2] or b"ustar" not in damaged[:300]


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_names_are_only_labels(tmp_path):
    names = ["a.csv", "a.csv", "/etc/a.csv", "../../a.csv", "x\n.csv", "𝕏" * 300 + ".csv", "𝕏" * 301 + ".csv"]
    for pack in (zip_of, tarred):
        labels = sheets(scanned(pack([(name, ORDERS) for name in names])))
        assert labels[:5] == ["a.csv", "a.csv (2)", "/etc/a.csv", "../../a.csv", "x\ufffd.csv"]
        assert len(set(labels)) == len(names)
        assert max(len(label.encode("utf-16-le")) for label in labels) <= 2 * limits.SHEET_NAME
    assert list(tmp_path.iterdir()) == []


def test_names_that_do_not_decode():
    falsely_utf8 = zipped({"é.csv": ORDERS, "ü.csv": ORDERS}).replace("é".encode(), b"\xff\x82")
    assert sheets(scanned(falsely_utf8)) == ["\ufffdé.csv", "ü.csv"]
    assert sheets(scanned(tarred({"\udcff.csv": ORDERS, "b.csv": ORDERS}))) == ["\\xff.csv", "b.csv"]


def test_an_archive_in_an_archive():
    scan = scanned(tarred({"in.zip": zipped({"a.csv": ORDERS, "b.csv": STORES}), "c.csv": ORDERS}, "gz"))
    assert sheets(scan) == [part.member.name for part in scan.parts] == ["in.zip/a.csv", "in.zip/b.csv", "c.csv"]
    assert [part.outline.name for part in scan.parts] == ["a", "b", "c"]


@packers
@pytest.mark.parametrize(
    ("sheet", "picked"),
    [
        ("orders", ["x/orders_2027-01-02.csv"]),
        (["STORES.csv", "x/orders_2027-01-02.csv"], ["x/orders_2027-01-02.csv", "stores.csv"]),
        ("book/Depots", ["book.xlsx/Depots"]),
        (["stores", "stock"], ["book.xlsx/Stock", "stores.csv"]),
    ],
)
def test_sheet_picks_members(pack, sheet, picked):
    files = {"x/orders_2027-01-02.csv": ORDERS, "secret.7z": b"7z\xbc\xaf", "book.xlsx": BOOK, "stores.csv": STORES}
    scan = scanned(pack(files), sheet=sheet)
    assert (sheets(scan), scan.remarks) == (picked, [])


def test_a_sheet_that_picks_nothing(read):
    content = zipped({"orders.csv": ORDERS, "stores.csv": STORES})
    with pytest.raises(Held, match=r"no file or sheet 'ordres'.*'orders.csv'"):
        read(content, sheet="ordres")
    assert "'ordres'" in scanned(content, sheet=["stores", "ordres"]).remarks[0]


@packers
def test_the_limit_for_members(pack, monkeypatch):
    monkeypatch.setattr(limits, "MEMBERS", 4)
    files = {f"{n}.csv": ORDERS for n in range(4)}
    assert len(scanned(pack(files)).parts) == 4
    assert "limit of 4 files" in str(scanned(pack(files | {"more.csv": ORDERS})).hold)
    assert "limit of 4 files" in str(scanned(pack({"a.zip": zipped(files), "b.csv": ORDERS})).hold)


@packers
def test_the_limit_for_size_is_for_the_sum(pack, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 100_000)
    member = gzip.compress(b"id,qty\n" + b"1,2\n" * 10_000)
    assert len(scanned(pack({"a.gz": member, "b.gz": member})).parts) == 2
    assert "unpacks past" in str(scanned(pack({"a.gz": member, "b.gz": member, "c.gz": member})).hold)


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_zip_that_understates_a_size(read, method):
    data = b"id,qty\n" + b"1,2\n" * 100_000
    content = zip_of([("a.csv", data), ("b.csv", ORDERS)], method)
    with pytest.raises(Held, match=r"'a.csv'.*damaged"):
        read(content.replace(struct.pack("<I", len(data)), struct.pack("<I", 15)))


def test_packing_has_a_depth(read):
    content = ORDERS
    for _ in range(limits.PACKINGS + 1):
        content = tarred({"a": content, "b": ORDERS})
    with pytest.raises(Held, match="times over"):
        read(content)


@packers
def test_members_that_are_not_kept_give_the_same_rows(pack, monkeypatch):
    content = pack({"a.csv": ORDERS, "book.xlsx": BOOK, "in.zip": zipped({"b.csv": STORES, "c.json": b'[{"a": 1}]'})})
    kept = [cells(part) for part in scanned(content).parts]
    monkeypatch.setattr(scan_module, "_MEMORY_FOR_ROWS", 0)
    assert [cells(part) for part in scanned(content).parts] == kept
