import json
from datetime import date
from decimal import Decimal as D

import pytest

import dropload
from dropload import Held, limits
from dropload.formats.json.uniform import Template
from dropload.parts import scan as scan_module
from dropload.recipe import Outline, Recipe
from support.scanning import cells, scanned

OBJECTS = [{"id": 1, "name": "Hinge"}, {"id": 2, "name": "Latch"}]
ROWS = [(1, "Hinge"), (2, "Latch")]


def lines(*objects):
    return "".join((item if isinstance(item, str) else json.dumps(item)) + "\n" for item in objects)


@pytest.mark.parametrize(
    "content",
    [
        lines(*OBJECTS),
        lines("", OBJECTS[0], "", OBJECTS[1]).replace("\n", "\r\n").rstrip(),
        lines(*OBJECTS).encode("utf-16"),
        json.dumps(OBJECTS),
        json.dumps(OBJECTS, indent=2).encode("utf-8-sig"),
        json.dumps(OBJECTS).encode("utf-16"),
        "[\n" + ",\n".join(map(json.dumps, OBJECTS)) + "\n]\n",
        json.dumps({"count": 2, "data": OBJECTS, "errors": []}),
        json.dumps({"status": "ok", "result": {"orders": OBJECTS}}, indent=1),
        "\n".join(json.dumps(item, indent=1) for item in OBJECTS),
    ],
    ids=lambda _: "",
)
def test_shapes_of_one_table(read, content):
    reading = read(content)
    table = reading.profile.tables[0]
    assert (reading.frame.rows(), reading.rejects, table.name, reading.profile.remarks) == (ROWS, [], None, [])


@pytest.mark.parametrize(
    "text",
    [
        "[id],[name]\n1,Hinge\n2,Latch\n",
        "{id},name\n1,Hinge\n2,Latch\n",
        '["id"];name\n1;Hinge\n2;Latch\n',
        "[2027],name\n1,Hinge\n2,Latch\n",
        '{"a": 1}\tname\n1\tHinge\n2\tLatch\n',
        "[Stock report]\nid,name\n1,Hinge\n2,Latch\n",
        "{}|name\n1|Hinge\n2|Latch\n",
    ],
)
def test_a_csv_that_starts_with_a_bracket_stays_one(read, text):
    reading = read(text)
    assert (reading.profile.source.format, reading.frame.rows()) == ("delimited", ROWS)


def test_objects_flatten_and_arrays_stay_json(read):
    reading = read(
        lines(
            '{"customer": null, "tags": []}',
            '{"customer": {"name": "Ann", "address": {"city": "Hull"}}, "tags": [1.50, "é", {"a": null}, true]}',
        )
    )
    assert reading.frame.to_dict(as_series=False) == {
        "customer_name": [None, "Ann"],
        "customer_address_city": [None, "Hull"],
        "tags": ["[]", '[1.50,"é",{"a":null},true]'],
    }
    assert reading.profile.tables[0].columns[0].header == "customer.name"


def test_two_ways_to_one_header_keep_both_values(read):
    frame = read(lines({"a.b": 1, "a": {"b": 2}}, {"a": "plain"})).frame
    assert frame.to_dict(as_series=False) == {"a_b": [1, None], "a": [None, "plain"], "a_b_2": [2, None]}


def test_numbers_keep_their_digits(read):
    text = lines(
        '{"price": 12.50, "rate": 1e-7, "id": 12345678901234567890, "exact": 0.1234567890123456789012, "n": 20260114}',
        '{"price": 1.25, "rate": 12E3, "id": 12345678901234567891, "exact": 1, "n": 20260115}',
    )
    assert cells(scanned(text).parts[0])[0][:2] == ("12.50", "1e-7")
    assert read(text).frame.rows() == [
        (D("12.50"), 1e-7, "12345678901234567890", D("0.1234567890123456789012"), 20260114),
        (D("1.25"), 12000.0, "12345678901234567891", D(1), 20260115),
    ]


def test_a_number_has_a_point_whatever_the_strings_have(read):
    frame = read(lines('{"a": 1.250, "b": "1.250"}', '{"a": 2.500, "b": "2,5"}'), decimal_mark=",").frame
    assert frame.rows() == [(D("1.25"), D(1250)), (D("2.5"), D("2.5"))]


def test_strings_are_typed_as_cells(read):
    frame = read(lines({"d": " 14/3/2027 ", "z": "007", "n": "$4.00", "b": True}, {"d": "", "n": "N/A"})).frame
    assert frame.rows() == [(date(2027, 3, 14), "007", D(4), True), (None, None, None, None)]


@pytest.mark.parametrize("memory", [0, 10**9])
@pytest.mark.parametrize("write", [lambda objects: lines(*objects), json.dumps], ids=["lines", "array"])
def test_keys_in_any_order_and_late(write, memory, monkeypatch):
    monkeypatch.setattr(scan_module, "_MEMORY_FOR_ROWS", memory)
    (part,) = scanned(write([{"a": 1, "b": 2}] * 15_000 + [{"c": 3, "b": 4}] * 15_000)).parts
    rows = cells(part)
    assert (part.pieces[0].headers, len(rows)) == (["a", "b", "c"], 30_000)
    assert (rows[0], rows[-1]) == (("1", "2", None), (None, "4", "3"))


@pytest.mark.parametrize("place", [0, 1, 2])
@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        ('{"id": 3, "name": ', "not JSON"),
        ("Export started", "not JSON"),
        ('{"id": 3} and more', "more text"),
        ("[1, 2]", "not a JSON object"),
        ('{"id": 3, "id": 4}', "'id' has two values"),
        ('{"id": 3, "name": "\\ud800"}', "half of a character"),
    ],
)
def test_a_bad_line_is_a_reject(read, place, bad, reason):
    reading = read(lines(*OBJECTS[:place], bad, *OBJECTS[place:]))
    (reject,) = reading.rejects
    assert (reading.frame.rows(), reject.line, reject.text) == (ROWS, place + 1, bad.strip())
    assert reason in reject.reason


def test_a_bad_element_is_a_reject(read):
    reading = read('[{"id": 1}, {"id": 2, "id": 3}, {"id": 4, "id": 4}, null, {"id": 5}]')
    assert (reading.frame["id"].to_list(), [reject.line for reject in reading.rejects]) == ([1, 4, 5], [2, 4])


def test_a_cut_last_line_is_truncation(read):
    text = lines(*OBJECTS) + '{"id": 3, "na'
    with pytest.raises(Held, match="truncated: line 3"):
        read(text)
    assert read(text, check_complete=False).frame.rows() == ROWS


@pytest.mark.parametrize("document", [OBJECTS, {"data": OBJECTS, "ok": True}])
def test_a_cut_document_is_held(read, document):
    text = json.dumps(document, indent=1)
    for length in range(15, len(text)):
        with pytest.raises(Held, match="truncated"):
            read(text[:length])


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('[{"id": 1},\n{"id": 2,}]', "damaged on line 2"),
        ('[{"id": 1}]\n[{"id": 2}]', "damaged on line 2"),
        ("[1, 2, 3]", "not of objects"),
        ('[["id"], [1]]', "not of objects"),
        ('{"columns": ["id"], "data": [[1], [2]]}', "rows are arrays"),
        ('{"columns": [{"name": "id"}, {"name": "qty"}], "rows": [[1, 5]]}', "rows are arrays"),
        ('{"fields": [{"name": "id"}], "data": [[1, 5]]}', "rows are arrays"),
        ('{"sku": ["A", "B"], "qty": [1, 2]}', "no array of objects"),
        ('{"sku": {"0": "A", "1": "B"}, "qty": {"0": 1, "1": 2}}', "no array of objects"),
        ('{\n"error": "no access"\n}', "error message"),
        ("[]", "empty"),
        ("{}", "empty"),
        ('{"count": 0, "data": [], "links": [{"rel": "self"}]}', "empty"),
        (b'[{"name": "caf\xe9"}]', "Set encoding"),
    ],
)
def test_other_json_is_held(read, text, named):
    with pytest.raises(Held, match=named):
        read(text)


def test_several_arrays_are_several_tables(read):
    text = json.dumps({"orders": OBJECTS, "storeList": [{"city": "Hull"}], "refunds": []})
    with pytest.raises(Held, match="Set sheet"):
        read(text)
    assert {name: one.frame.height for name, one in dropload.read_all("file.csv").items()} == {
        "orders": 2,
        "store_list": 1,
    }
    assert read(text, sheet="storelist").frame.rows() == read(text, sheet=[2]).frame.rows() == [("Hull",)]


@pytest.mark.parametrize(
    ("beside", "remark"),
    [({"total": 500}, "as 500, but it has 2 rows"), ({"next": "/2"}, "one page"), ({"currency": "EUR"}, "'currency'")],
)
def test_remarks_on_the_wrapper(read, beside, remark):
    (only,) = read(json.dumps({**beside, "page": 1, "data": OBJECTS})).profile.remarks
    assert remark in only


@pytest.mark.parametrize("count", [{"count": 5}, {"meta": {"recordCount": 5}}])
def test_a_count_that_the_rows_belie_holds_the_file_unless_it_is_one_page(read, count):
    with pytest.raises(Held, match="as 5, but it has 2 rows"):
        read(json.dumps({**count, "data": OBJECTS}))
    assert read(json.dumps({**count, "data": OBJECTS}), check_complete=False).frame.rows() == ROWS
    assert read(json.dumps({**count, "offset": 0, "data": OBJECTS})).frame.rows() == ROWS
    assert read(json.dumps({"returns": {"count": 5}, "data": OBJECTS})).frame.rows() == ROWS


def test_a_days_only_order_is_asked_about_once(local):
    def order(number):
        return {"order_id": number, "customer": "Ann", "items": OBJECTS}

    assert local.drop("shop/day_1.jsonl", lines(order(1))).setting == "json_wrapper"
    assert local.cli("settle", "--answer", 1).exit_code == 0
    local.drop("shop/day_2.jsonl", lines(order(2), order(3)))
    assert local.values("shop", "order_id") == [1, 2, 3]
    (part,) = scanned(lines(order(1)), json_wrapper=True).parts
    (again,) = scanned(lines(order(2)), [part.recipe]).parts
    assert (part.rows, again.rows) == (2, 2)


@pytest.mark.parametrize("word", ["", "sales_"])
def test_arrays_whose_keys_differ_only_in_dates_are_one_table(local, word):
    def document(**months):
        arrays = {word + key.removeprefix("m").replace("_", "-"): numbers for key, numbers in months.items()}
        return json.dumps({key: [{"sale": f"S{n}", "qty": n * 101} for n in own] for key, own in arrays.items()})

    local.drop("shop/part_1.json", document(m2026_12=[1]))
    local.drop("shop/part_2.json", document(m2027_01=[2], m2027_02=[3], m2027=[2, 3]))
    local.drop("shop/part_3.json", document(m2027_03=[4], m2027_04=[], m2027_05=[5]))
    months = [month.removeprefix(word) for _, month in local.rows("shop", "sale _sheet")]
    assert (local.tables(), months) == (["shop"], ["2026-12", "2027-01", "2027-02", "2027-03", "2027-05"])


def test_the_feeds_columns_explain_a_lone_record_and_an_empty_array():
    recipes = [Recipe(Outline.of("", ["id", "name", "items"]))]
    (part,) = scanned('{"id": 1, "name": "Ann", "items": [{"sku": "K"}]}\n', recipes).parts
    assert cells(part) == [("1", "Ann", '[{"sku":"K"}]')]
    (part,) = scanned('{"count": 0, "data": []}', recipes).parts
    assert (part.outline, cells(part)) == (recipes[0].outline, [])


@pytest.mark.parametrize("others", [{}, {"people": [{"name": "Ann"}]}])
def test_an_empty_array_is_only_the_table_of_its_own_key(others):
    before = scanned(json.dumps({"orders": [{"id": 1, "qty": 2}], **others})).parts
    recipes = [part.recipe for part in before]
    for empty in ('{"orders": []}', "[]"):
        (part,) = scanned(empty, recipes).parts
        assert (part.outline, part.recipe.array_key, part.rows) == (before[0].outline, "orders", 0)
    for other in ('{"refunds": []}', '{"errors": []}'):
        assert "empty" in str(scanned(other, recipes).hold)


@pytest.mark.parametrize("depth", [limits.NESTING + 1, 100_000])
@pytest.mark.parametrize("around", ["%s", "[%s]", '{"a": 1}\n%s\n', '{"data": [%s]}'])
@pytest.mark.parametrize(("opening", "closing"), [('{"a":', "}"), ("[", "]")])
def test_nesting_has_a_limit(read, depth, around, opening, closing):
    with pytest.raises(Held, match=r"nested deeper|rows are arrays"):
        read(around % ('{"a":' + opening * depth + "1" + closing * depth + "}"))


def test_limits_of_size_and_columns(read, monkeypatch):
    with pytest.raises(Held, match="4,096 columns"):
        read(lines(*({f"k{n}": 1} for n in range(5000))))
    monkeypatch.setattr(limits, "JSON_BYTES", 20)
    with pytest.raises(Held, match="JSON Lines"):
        read(json.dumps(OBJECTS))
    assert read(lines(*OBJECTS)).frame.rows() == ROWS


@pytest.mark.parametrize("write", [lambda items: lines(*items), lambda items: "[" + " ,\n".join(items) + "]"])
@pytest.mark.parametrize(
    "odd",
    [
        '{"a": 1.250, "b": {"c": " K\\u00f6ln \\"x\\"\\n", "d.*": false}}',
        '{"a":-12E3,"b":{"c":"","d.*":null}}',
        '{"a": null, "b": {"c": "null", "d.*": true}}',
        '{"a": "1,5", "b": {"c": 2, "d.*": 0}}',
        '{"a": 1, "b": {"c": "\\ud83d\\ude00", "d.*": true}}',
        '{"a": 1, "b": {"c": "\\udc00", "d.*": true}}',
        '{"a": 1, "b": {"c": "x", "d.*": true}, "a": 2}',
        '{"a": 01, "b": {"c": "x", "d.*": true}}',
        '{"a": 1, "b": null}',
        '[{"a": 1, "b": {"c": "x", "d.*": true}}, {"a": 1, "b": {"c": "x", "d.*": true}}, 3]',
    ],
)
def test_the_fast_way_gives_what_parsing_gives(write, odd, monkeypatch):
    def outcome():
        found = scanned(write([usual] * 600 + [odd] + [usual] * 600))
        if found.hold:
            return str(found.hold)
        (piece,) = found.parts[0].pieces
        rows = [row for frame in piece.frames() for row in frame.select("_line", "_text", *piece.sources).rows()]
        return rows, list(piece.rejects), [tally.stored_as_numbers for tally in piece.tallies.values()]

    usual = '{"a": 12.50, "b": {"c": "é", "d.*": true}}'
    fast = outcome()
    monkeypatch.setattr(Template, "at", lambda *_: None)
    assert outcome() == fast


def test_long_lines_are_json_lines(read):
    reading = read(lines({"note": "x" * 50_000}, "broken", {"note": "y" * 50_000}))
    assert (reading.profile.source.format, reading.frame.height, len(reading.rejects)) == ("JSON Lines", 2, 1)
