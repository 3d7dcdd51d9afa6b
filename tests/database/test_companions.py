"""READMEs, checksums, control files and flags beside the data."""

import gzip
import hashlib
import json
from contextlib import closing

import pytest

import dropload
from dropload import UsageError, limits
from dropload.operations.folders import watch
from dropload.operations.places import Places
from dropload.storage.folder import Folder
from support.scanning import parquet, tarred
from support.site import orders
from support.workbooks import zipped

DATA = "id,name,amount\n1,Ash,1000.25\n2,Elm,2.00\n3,Oak,3.25\n"
CUT = DATA.removesuffix("3,Oak,3.25\n")
PARCELS = "Parcel,Town,Count,Label\nP1,Leeds,2,p1.pdf\nP2,York,1,p2.pdf\n"
WAITING = '[feeds.acme]\nwait_for = ".done"'


def md5(text):
    return hashlib.md5(text.encode()).hexdigest()


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def statuses(outcomes):
    return {outcome.path.removeprefix("acme/"): outcome.status for outcome in outcomes}


def unsettled(site):
    return site.sql("SELECT path FROM dropload_loads WHERE status IN ('held', 'failed')")


PAPERWORK = {
    "README.txt": "Files come at six.\nRing us, or write.\n",
    "Liesmich.pdf": "%PDF-1.7",
    "notes.txt": "Dear team, here it is.\nKind regards, Ann\nPS, none\n",
    "x.csv.md5": "unreadable",
    "x.csv.sig": "\0\1",
    "x.done": "",
    "x.ok": "1",
    "x.trg": "status,time\nOK,2026-01-14\n",
    "x.csv.ready": "d41d8cd98f00b204e9800998ecf8427e",
    "x.flag": "finished at 06:00\nby job 12\n",
    "manifest.json": '{"by": "us", "version": 2}',
    "manifest_2026-01-14.txt": "x.csv\nstores.csv\n",
    "manifest_2026-01-14.csv": "file,bytes\nx.csv,50\nstores.csv,20\n",
}
# Each is true of DATA as x.csv, and not of CUT.
CLAIMS = [
    ("x.csv.md5", f"{md5(DATA)}  x.csv\n"),
    ("x.csv.md5", f"{md5(DATA)} */tmp/draft.csv\r\n"),
    ("x.md5", md5(DATA).upper().encode("utf-16")),
    ("x.csv.sha256", f"SHA256 (x.csv) = {sha256(DATA)}\n"),
    ("MD5SUMS", f"{md5('')}  other.csv\n{md5(DATA)}  ./x.csv\n"),
    ("SHA256SUMS", f"{sha256(DATA)}  x.csv\n"),
    ("x.csv.cnt", "4\n"),
    ("x.ctl", "x.csv|20260114|4\n"),
    ("x.CTL", "File name: x.csv\nRecord count: 4\n"),
    ("x.ctl", "rows=3;sum=1005.50"),
    ("x.ctl", "Datei;Anzahl;Summe\nx.csv;3;1.005,50\n"),
    ("x.ctl", "control_total,100550\n"),
    ("x.ctl", "Control total: $1,005.50"),
    ("x.ctl", "Summe=1.005,50 EUR"),
    ("x.ctl", "total=1005.50"),
    ("x.ctl", "file,amount\nx.csv,1005.50"),
    ("x.ctl", "x.csv|14.01.2026|1005.50"),
    ("x.done", json.dumps({"row_count": 3, "total_amount": 1005.5})),
    ("x.manifest", json.dumps({"count": 1, "files": [{"name": "x.csv", "md5": md5(DATA)}]})),
    ("x_control.txt", "Record Count: 4\n"),
    ("x_control.txt", "Record Count: 3\nTotal Amount: 1005.50\n"),
    ("x.meta.json", json.dumps({"file": "x.csv", "row_count": 4})),
    ("x.csv.metadata.json", json.dumps({"rowCount": 4, "columns": [{"name": "id"}]})),
    ("manifest.csv", "table,row_count\nx,4\n"),
    ("manifest.csv", "table,row_count\nx,4\ny,0\n"),
    ("control_20260114.csv", "file_name,record_count\nx.csv,4\n"),
    ("x.ctl", "<control><file>x.csv</file><recordCount>4</recordCount></control>"),
    ("x.ctl", '<?xml version="1.0" encoding="UTF-8"?>\n<c xmlns="urn:c">\n<file name="x.csv" rows="4"/>\n</c>'),
]


@pytest.mark.parametrize("name", PAPERWORK)
def test_paperwork_never_becomes_a_table(local, name):
    local.put(f"acme/{name}", PAPERWORK[name])
    local.put("acme/x.csv", DATA)
    outcomes = local.load()
    assert statuses(outcomes) == {name: "ignored", "x.csv": "loaded"}
    assert all(outcome.message.startswith("This is a") for outcome in outcomes if outcome.status == "ignored")
    assert (local.tables(), local.values("dropload_loads", "path")) == (["acme"], ["acme/x.csv"])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("manifest_2026-01-14.csv", PARCELS),
        ("manifest_2026-01-14.csv", PARCELS.partition("P2")[0]),
        ("manifest_2026-01-14.csv", f"Source: export.csv\n\n{PARCELS}"),
        ("manifest_2026-01-14.csv", "File: export.csv\nRecords: 2\n\n" + PARCELS),
        ("manifest_2026-01-14.csv", "Parcel,Count,Source file\nP1,2,export.csv\nP2,1,export.csv\n"),
        ("manifest_1.json", '{"file": "export.csv", "data": [{"parcel": "P1", "kg": 2}, {"parcel": "P2", "kg": 1}]}'),
        ("manifest.json", '{"count": 2, "data": [{"parcel": "P1", "kg": 2}, {"parcel": "P2", "kg": 1}]}'),
        ("manifest.txt", PARCELS),
        ("manifest.json", '[{"parcel": "P1", "count": 2}, {"parcel": "P2", "count": 1}]'),
        ("quality_control.csv", PARCELS),
        ("delivery_notes.txt", "Note\tText\nN1\tleft at door\nN2\tsigned for\n"),
        ("quality_control.csv", "Day,Line,Count\n2026-01-14,3,40\n"),
        ("quality_control.csv", "Table,Count\nOak,3\nElm,4\n"),
        ("quality_control.json", '{"row_count": 1, "data": [{"parcel": "P1", "kg": 2}]}'),
        ("parcel_metadata.txt", PARCELS),
        ("stores.ctl", PARCELS),
    ],
)
def test_data_with_a_name_like_paperwork_loads(local, name, content):
    assert local.drop(f"acme/{name}", content).status == "loaded"


def test_in_an_archive_too(local):
    local.configure('[feeds.acme]\nignore = "draft*"')
    members = {"x.csv": DATA, "drafts.csv": orders([1]), "manifest_1.csv": PAPERWORK["manifest_2026-01-14.csv"]}
    members |= {"x.ctl": "File: x.csv\nRows: 3\nDay: 2026-01-14\n", "manifest_parcels.csv": PARCELS}
    outcome = local.drop("acme/all.zip", zipped({name: text.encode() for name, text in members.items()}))
    assert sorted(table.rows_loaded for table in outcome.tables) == [2, 3]


@pytest.mark.parametrize(("name", "claim"), CLAIMS)
@pytest.mark.parametrize(("data", "status"), [(DATA, "loaded"), (CUT, "held")])
def test_a_file_is_checked_against_its_companion(local, name, claim, data, status):
    local.put(f"acme/{name}", claim)
    local.put("acme/x.csv", data)
    assert statuses(local.load()) == {name: "ignored", "x.csv": status}


@pytest.mark.parametrize(("name", "claim"), [*CLAIMS, ("manifest_7.csv", "file,rows\nx.csv,4\ny.csv,9\n")])
@pytest.mark.parametrize(("data", "status"), [(DATA, "ignored"), (CUT, "held")])
def test_a_companion_that_comes_later_is_checked_too(local, name, claim, data, status):
    local.drop("acme/x.csv", data)
    assert local.drop(f"acme/{name}", claim).status == status


@pytest.mark.parametrize(("name", "claim"), [claim for claim in CLAIMS if not claim[0].startswith("x.c")])
def test_a_companion_that_comes_first_holds_its_file(local, name, claim):
    local.load(local.put(f"acme/{name}", claim), feed="acme")
    assert [outcome.status for outcome in local.load(local.put("acme/x.csv", CUT), feed="acme")] == ["held"]


def test_a_control_file_of_data_that_is_called_control(local):
    local.put("acme/quality_control.ctl", "rows=9")
    assert local.drop("acme/quality_control.csv", DATA).status == "held"


def test_each_days_control_file_is_about_that_days_version(site):
    for day, (ids, count) in enumerate([([1, 2], 2), ([3, 4, 5], 3), ([6], 4)], 1):
        site.drop(f"acme/control_2026010{day}.csv", f"file_name,record_count\nx.csv,{count}\n")
        site.drop("acme/x.csv", orders(ids))
    assert site.sql("SELECT status FROM dropload_loads WHERE path = 'acme/x.csv' ORDER BY id")[-1] == ("held",)
    assert 6 not in site.values("acme", "id") and 5 in site.values("acme", "id")


@pytest.mark.parametrize("listing", ["x.csv|3\ny.csv|{}\n", "table,rows\nx,3\ny,{}\n", "file,rows\ny.csv,{}\n"])
@pytest.mark.parametrize(("count", "status"), [(2, "loaded"), (9, "held")])
def test_a_control_file_beside_an_archive_may_list_its_members(local, listing, count, status):
    local.put("acme/all.ctl", listing.format(count))
    assert local.drop("acme/all.zip", packed({"x.csv": DATA, "y.csv": PARCELS})).status == status


@pytest.mark.parametrize(("count", "status"), [(2, "ignored"), (9, "held")])
def test_a_list_of_members_that_comes_later_is_checked_to_its_end(site, count, status):
    site.drop("acme/all.zip", packed({"x.csv": DATA, "y.csv": PARCELS}))
    assert site.drop("acme/all.ctl", f"x.csv|3\ny.csv|{count}\n").status == status


def test_a_member_that_the_control_file_beside_it_lists_may_not_be_missing(site):
    site.put("acme/all.ctl", "x.csv|3\nz.csv|5\n")
    outcome = site.drop("acme/all.zip", packed({"x.csv": DATA, "y.csv": PARCELS}))
    assert "declares 5 rows in 'z.csv', but the archive has no such table" in outcome.message


@pytest.mark.parametrize("text", ["<control><lot>3</lot></control>", '<!DOCTYPE c [<!ENTITY n "9">]><rows>&n;</rows>'])
def test_a_control_file_without_figures_says_so(local, text):
    local.put("acme/x.csv", DATA)
    assert "nothing is checked" in local.drop("acme/x.ctl", text).message
    assert "nothing is checked against 'y.ctl'" in local.drop("a/y.zip", packed({"y.csv": DATA, "y.ctl": text})).message


def sales(day, count):
    return "id,day,amount\n" + "".join(f"{day}{n:02},2026-01-{day:02},{n}.50\n" for n in range(count))


@pytest.mark.parametrize("packing", ["zip", "tar", "zip in a zip"])
@pytest.mark.parametrize(("day", "held"), [(15, []), (16, [("acme/all.zip",)])])
def test_an_undated_archive_is_settled_by_its_mended_self_and_by_no_other_day(site, packing, day, held):
    def archive(day, count):
        return PACKINGS[packing]({"x.csv": sales(day, count), "stores.csv": PARCELS, "x.ctl": "rows=12"})

    statuses = [site.drop("acme/all.zip", archive(*own)).status for own in [(14, 12), (15, 8), (day, 12)]]
    assert (statuses, unsettled(site)) == (["loaded", "held", "loaded"], held)


@pytest.mark.parametrize(("day", "held"), [(15, []), (16, [("acme/all.zip",)])])
def test_an_undated_archive_with_an_unreadable_member_is_known_again_by_another(site, day, held):
    def archive(day, fees=None):
        fees = fees or json.dumps([{"fee": f"F{day}", "charged": f"2026-01-{day}", "cost": day}])
        return packed({"x.csv": sales(day, 12), "stores.csv": PARCELS, "fees.json": fees})

    days = [archive(13), archive(14), archive(15, '{"error": "timeout"}'), archive(day)]
    statuses = [site.drop("acme/all.zip", one).status for one in days]
    assert (statuses, unsettled(site)) == (["loaded", "loaded", "held", "loaded"], held)


def test_a_held_file_is_mended_by_either_file_or_accepted(site):
    for stem, ids in {"a": [1], "b": [2], "c": [3]}.items():
        site.put(f"acme/{stem}.csv.md5", md5(orders([20])))
        held = site.drop(f"acme/{stem}.csv", orders(ids))
        assert f"declares md5 {md5(orders([20]))}, but the file has {md5(orders(ids))}" in held.message
    site.put("acme/a.csv.md5", md5(orders([1])))
    site.drop("acme/b.csv", orders([20]))
    site.cli("settle", "--answer", 2)
    site.load()
    assert (site.values("acme", "id"), unsettled(site)) == ([1, 3, 20], [])


def test_a_late_mismatch_shows_in_status_until_it_is_mended(site):
    load = site.drop("acme/x.csv", CUT)
    site.drop("acme/x.csv.md5", md5(DATA))
    site.load()
    (shown,) = json.loads(site.cli("status", "--json").stdout)["files"]
    assert f"`dropload undo {load.load_id}`" in shown["message"]
    site.cli("undo", load.load_id, "--yes")
    site.drop("acme/x.csv", DATA)
    assert (site.values("acme", "id"), unsettled(site)) == ([1, 2, 3], [])


def test_a_late_mismatch_can_be_dismissed(site):
    site.drop("acme/x.csv", CUT)
    site.drop("acme/x.ctl", "rows,sum\n30,1\n")
    site.cli("settle", "--answer", 1)
    assert statuses(site.load()) == {"x.csv": "duplicate", "x.ctl": "ignored"}
    assert site.cli("rebuild", "acme", "--yes").exit_code == 0
    assert (site.values("acme", "id"), unsettled(site)) == ([1, 2], [])


@pytest.mark.parametrize("first", ["x.csv", "x.csv.md5"])
def test_an_overwritten_file_is_not_judged_by_its_other_versions_checksum(local, first):
    local.configure('[feeds.acme]\non_overwrite = "append"')
    for number in range(3):
        files = {"x.csv": orders([number]), "x.csv.md5": md5(orders([number]))}
        for name in sorted(files, key=lambda name: name != first):
            local.drop(f"acme/{name}", files[name])
            assert not local.tables() or unsettled(local) == []
    assert local.values("acme", "id") == [0, 1, 2]
    local.put("acme/x.csv.md5", md5(orders([3, 4])))
    assert local.drop("acme/x.csv", orders([3])).status == "held"
    local.put("acme/x.csv.md5", md5(orders([5])))
    local.drop("acme/x.csv", orders([5]))
    assert local.values("acme", "id") == [0, 1, 2, 5]


def test_a_checksum_is_not_held_against_another_file(local):
    local.put("acme/x.csv.md5", f"{md5(DATA)}  x.csv\n")
    local.put("acme/y.md5", f"{md5(DATA)}  ../../elsewhere.csv\n")
    local.put("acme/x.csv.gz", gzip.compress(DATA.encode()))
    local.put("acme/y.csv", DATA.replace("1,", "7,").replace("2,", "8,").replace("3,", "9,"))
    assert sorted(statuses(local.load()).values()) == ["ignored", "ignored", "loaded", "loaded"]


def test_check_complete_turns_it_off(local):
    local.configure("[feeds.acme]\ncheck_complete = false")
    local.put("acme/x.csv.md5", md5(DATA))
    local.put("acme/x.csv", CUT)
    assert statuses(local.load()) == {"x.csv": "loaded", "x.csv.md5": "ignored"}


def test_companions_cost_no_further_reading(local, monkeypatch):
    monkeypatch.setattr(limits, "KEPT_BYTES", 100)
    opened, folder_open = [], Folder.open
    monkeypatch.setattr(Folder, "open", lambda self, file: opened.append(file.path) or folder_open(self, file))
    local.put("plain/x.csv", data := orders(range(2000)))
    local.put("acme/x.csv", data)
    local.put("acme/x.csv.md5", md5(data))
    local.put("acme/x.ctl", f"rows=2000\nsum={3 * sum(range(2000))}")
    assert [sorted(statuses(local.load()).values())[-1] for _ in range(2)] == ["loaded", "ignored"]
    assert (opened.count("acme/x.csv"), unsettled(local)) == (opened.count("plain/x.csv"), [])


def test_ignore_takes_globs_and_settles_what_was_held(local):
    assert local.drop("acme/terms.PDF", "%PDF-1.7").status == "held"
    local.configure('[feeds.orders]\nmatch = "acme/**/*.csv"\nignore = ["*.pdf", "old/**"]')
    for path in ("acme/x.csv", "acme/old/2025/x.csv", "other/old/x.csv"):
        local.put(path, DATA)
    expected = {"terms.PDF": "ignored", "x.csv": "loaded", "old/2025/x.csv": "ignored", "other/old/x.csv": "loaded"}
    assert (statuses(local.load()), unsettled(local)) == (expected, [])


@pytest.mark.parametrize(("ending", "flag"), [(".done", "x.csv.done"), (".done", "x.done"), (".go", "x.go")])
def test_each_version_waits_for_a_flag_of_its_own(local, ending, flag):
    local.configure(f'[feeds.acme]\nmatch = "acme/*.csv"\nwait_for = "{ending}"\non_overwrite = "append"')
    for number in (1, 2):
        assert local.drop("acme/x.csv", orders([number])).message == f"It waits for its {ending} file."
        local.put(f"acme/{flag}", "a,b\n1,2\n3,4\n")
        assert statuses(local.load()) == {"x.csv": "loaded", flag: "ignored"}
    assert local.values("acme", "id") == [1, 2]


def test_watch_waits_for_the_flag(local):
    local.configure(WAITING)
    local.put("acme/x.csv", DATA)
    places = Places(local.url)
    with closing(places.database), closing(watch(places, [str(local.landing)], True, 0)) as rounds:
        assert [statuses(next(rounds)) for _ in range(3)] == [{}, {"x.csv": "ignored"}, {}]
        local.put("acme/x.csv.done", "")
        assert [statuses(next(rounds)) for _ in range(3)] == [{}, {"x.csv.done": "ignored", "x.csv": "loaded"}, {}]


def test_wait_for_is_an_ending(local):
    local.configure(WAITING.replace(".done", "../done"))
    with pytest.raises(UsageError, match="ending of the companion"):
        local.load()


def packed(files, pack=zipped):
    return pack({name: data.encode() if isinstance(data, str) else data for name, data in files.items()})


PACKINGS = {
    "zip": packed,
    "companion first": lambda files: packed(dict(reversed(files.items()))),
    "tar": lambda files: packed({f"./out/{name}": data for name, data in files.items()}, lambda own: tarred(own, "gz")),
    "zip in a zip": lambda files: packed({"inner.zip": packed(files), "README": "Hello"}),
}
DATED_ZIP = "acme/all_2026-01-14.zip"
LISTS = [
    ("batch.ctl", "sum=1005.50"),
    ("manifest_7.csv", "file,rows\nexport/X.CSV,4\n"),
    ("manifest.json", json.dumps({"files": [{"name": "x.csv", "sha1": hashlib.sha1(DATA.encode()).hexdigest()}]})),
]


@pytest.mark.parametrize(
    ("packing", "name", "claim"),
    [*(("zip", *claim) for claim in CLAIMS + LISTS), *((way, *CLAIMS[at]) for way in PACKINGS for at in (4, 11))],
)
def test_a_member_is_checked_against_a_companion_in_its_archive(local, packing, name, claim):
    held = local.drop(DATED_ZIP, PACKINGS[packing]({"x.csv": CUT, name: claim}))
    assert (held.status, held.setting, local.tables()) == ("held", "check_complete", [])
    assert local.drop(DATED_ZIP, PACKINGS[packing]({"x.csv": DATA, name: claim})).status == "loaded"
    assert (local.values("acme", "id"), unsettled(local)) == ([1, 2, 3], [])


def test_an_archive_that_belies_itself_can_be_accepted_but_not_read(site):
    file = site.put("acme/all.zip", packed({"x.csv": CUT, "x.ctl": "rows=9"}))
    with pytest.raises(dropload.Held, match=r"'x.ctl' declares 9 rows for 'x.csv', but the file has 2 rows"):
        dropload.read(file)
    assert dropload.read(file, check_complete=False).frame.height == 2
    site.load()
    site.cli("settle", "--answer", 2)
    assert (site.values("acme", "id"), unsettled(site)) == ([1, 2], [])


def test_a_listed_member_that_is_no_table_holds_and_a_missing_one_is_told(local):
    files = {"x.csv": DATA, "manifest.csv": "file,rows\nx.csv,3\nold/x.csv,8\ny.csv,5\n"}
    assert "no table" in local.drop("acme/all.zip", packed(files | {"y.csv": b"\x89PNG\r\n\x1a\n\0"})).message
    outcome = local.drop("acme/all.zip", packed(files))
    assert outcome.status == "loaded" and "empty or missing: 'old/x.csv', 'y.csv'" in outcome.message


def test_a_companion_is_checked_when_sheet_picks_its_member(local):
    local.configure('[feeds.acme]\nsheet = "x"')
    files = {"x.csv": CUT, "y.csv": PARCELS, "x.ctl": "rows=9", "y.ctl": "rows=9"}
    assert local.drop("acme/all.zip", packed(files)).status == "held"
    assert local.drop("acme/all.zip", packed(files | {"x.ctl": "rows=2"})).status == "loaded"
    assert local.tables() == ["acme"]


RECORDS = [{"id": n, "name": "Ash", "amount": amount} for n, amount in enumerate([1000.25, 2.0, 3.25])]
LINES = "".join(f"{json.dumps(record)}\n" for record in RECORDS)
PLENTY = "".join(f"{n},Yew,0.00\n" for n in range(4, 600))
WIDE = [["amount", *(f"q{letter}" for letter in "abcdefghijklmnopqrst")]]
WIDE += [[str(record["amount"]), *(str(record["id"] + n) for n in range(20))] for record in RECORDS]
# The amounts of each add up to 1005.50.
SUMMED = {
    "JSON": ("x.json", json.dumps({"data": RECORDS})),
    "JSON Lines": ("x.jsonl", LINES),
    "a broken line of JSON": ("x.jsonl", LINES.replace('"Ash", "amount": 2.0', '"A"sh", "amount": 2.0')),
    "Parquet": ("x.parquet", parquet({key: [record[key] for record in RECORDS] for key in RECORDS[0]})),
    "many columns": ("x.csv", "".join(f"{','.join(row)}\n" for row in WIDE)),
    "a cell too many": ("x.csv", DATA.replace("Elm", "Elm, 7") + PLENTY),
    "a cell too few": ("x.csv", DATA.replace("Elm,", "") + PLENTY),
    "a cell too many at the end": ("x.csv", DATA.replace("2.00", "2.00,7") + PLENTY),
    "amounts that start late": ("x.csv", DATA.replace("amount\n", f"amount\n{PLENTY.replace('0.00', '')}")),
    "decimal commas": ("x.csv", "id;name;amount\n1;Ash;1.000,25 €\n2;Elm;-2,00 €\n3;Oak;7,25 €\n"),
}


@pytest.mark.parametrize("case", SUMMED)
def test_a_sum_is_checked_in_any_format_column_and_row(local, case):
    name, data = SUMMED[case]
    local.put("acme/x.ctl", "sum=1005.51")
    assert "no column adds up to 1005.51" in local.drop(f"acme/{name}", data).message
    local.drop("acme/x.ctl", "sum=1005.50")
    assert (local.tables(), unsettled(local)) == (["acme"], [])
    assert local.drop(f"late/{name}", data).status == "loaded"
    assert [local.drop("late/x.ctl", f"sum={total}").status for total in (1005.51, 1005.50)] == ["held", "ignored"]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (DATA.replace("1000.25", "1,000.25") + PLENTY, "1 rejected row, the first on line 2. If the rest is in such"),
        ("name,town\nAsh,York\nElm,Hull\n", "no column adds up"),
        ("id,name,amount\n", "no column adds up"),
        ("id,name,amount\n1,Ash,100025\n2,Elm,200\n3,Oak,325\n", "no column adds up"),
    ],
    ids=["a split amount", "no figures", "no rows", "cents"],
)
def test_a_sum_that_nothing_bears_out_holds_the_file(local, data, words):
    local.put("acme/x.ctl", "sum=1005.50")
    outcome = local.drop("acme/x.csv", data)
    assert (outcome.status, words in outcome.message) == ("held", True)


@pytest.mark.parametrize("written", ["-7.50", "7.50-", "(7.50)"])
def test_a_sum_has_its_sign(local, written):
    for feed, sign, status in (("plus", "", "held"), ("minus", "-", "loaded")):
        local.put(f"{feed}/x.ctl", f"sum={written}")
        assert local.drop(f"{feed}/x.csv", f"name,amount\nAsh,{sign}5.00\nElm,{sign}2.50\n").status == status


@pytest.mark.parametrize(("name", "text"), [("x.ctl", "rows=3\nsum=5\n"), ("README.txt", PAPERWORK["README.txt"])])
def test_paperwork_beside_an_empty_member_is_no_table(local, name, text):
    outcome = local.drop("acme/all.zip", packed({"x.csv": "", name: text}))
    assert (outcome.status, name in outcome.message, local.tables()) == ("held", True, [])


def test_a_day_with_no_rows_adds_up_to_zero(local):
    local.drop("acme/w.csv", DATA)
    local.put("acme/x.ctl", "rows=0\nsum=0.00")
    assert local.drop("acme/x.csv", "id,name,amount\n").status == "loaded"


def with_a_count(site, way, day, rows, count):
    """The statuses of a day's file and of its control file."""
    name = f"acme/x_2026-01-{day:02}"
    files = {f"{name}.ctl": f"rows={count}", f"{name}.csv": orders(range(10 * day, 10 * day + rows))}
    if way == "packed":
        files = {f"{name}.zip": packed({path.removeprefix("acme/"): data for path, data in files.items()})}
    return {site.drop(path, files[path]).status for path in sorted(files, reverse=way == "early")}


@pytest.mark.parametrize("way", ["early", "late", "packed"])
def test_a_lost_row_is_not_taken_for_a_counted_header(site, way):
    assert "held" not in with_a_count(site, way, 1, rows=3, count=3)
    site.drop("acme/x_2026-01-02.csv", orders([20, 21]))
    assert "held" in with_a_count(site, way, 3, rows=3, count=4)
    assert "counts were of rows alone" in site.cli("status").stdout


@pytest.mark.parametrize("way", ["early", "late", "packed"])
def test_a_vendor_who_counts_the_header_may_go_on(local, way):
    for day, count in enumerate([4, 3, 4], 1):
        assert "held" not in with_a_count(local, way, day, rows=3, count=count)


@pytest.mark.parametrize("way", ["early", "packed"])
def test_accepting_a_counted_header_allows_the_next(local, way):
    with_a_count(local, way, 1, rows=3, count=3)
    assert "held" in with_a_count(local, way, 2, rows=3, count=4)
    local.cli("settle", "--answer", 2)
    assert "held" not in with_a_count(local, way, 3, rows=3, count=4)


def test_a_rebuild_forgets_how_late_control_files_counted(local):
    with_a_count(local, "late", 1, rows=3, count=3)
    local.cli("rebuild", "acme", "--yes")
    assert "held" not in with_a_count(local, "late", 2, rows=3, count=4)
