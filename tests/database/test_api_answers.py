"""What an API's answers look like over time: days with no rows, errors, single results, pages and trailers."""

import json

import pytest

from support.site import orders
from support.workbooks import zipped


def rows(*ids):
    return [{"id": n, "name": f"item {n}", "qty": n * 3} for n in ids]


def lines(*objects):
    return "".join(f"{json.dumps(one)}\n" for one in objects)


def deliver(site, *documents, indent=None):
    """One for each day. Gives their statuses."""
    texts = [one if isinstance(one, str) else json.dumps(one, indent=indent) for one in documents]
    return [site.drop(f"api/o_2026-03-{day:02}.json", text).status for day, text in enumerate(texts, 1)]


def table(site):
    assert site.tables() == ["api"]
    return [name for name in site.columns("api") if not name.startswith("_")], site.values("api", "id")


COLUMNS = ["id", "name", "qty"]
WRAPPERS = {
    "null": lambda own: {"status": "ok", "count": len(own), "data": own or None},
    "null under its own name": lambda own: {"count": len(own), "orders": own or None},
    "null beside the day": lambda own: {"day": "2026-03-01", "results": own or None},
    "omitted": lambda own: {"kind": "orders#list", "totalResults": len(own), **({"items": own} if own else {})},
    "omitted beside links": lambda own: {"ok": True, "links": [{"rel": "self"}], **({"data": own} if own else {})},
    "nothing at all": lambda own: {"orders": own} if own else {},
    "from XML": lambda own: {"ok": True, "orders": {"order": own[0] if len(own) == 1 else own} if own else None},
}


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("shape", WRAPPERS)
def test_a_day_with_no_rows(local, shape, indent):
    days = map(WRAPPERS[shape], [rows(1, 2), [], [], rows(3, 4)])
    assert deliver(local, *days, indent=indent) == ["loaded"] * 4
    assert table(local) == (COLUMNS, [1, 2, 3, 4])


@pytest.mark.parametrize("shape", WRAPPERS)
def test_a_first_day_with_no_rows_loads_once_the_columns_are_known(site, shape):
    assert deliver(site, WRAPPERS[shape]([])) == ["held"]
    site.load(site.put("api/o_2026-03-02.json", json.dumps(WRAPPERS[shape](rows(1, 2)))))
    assert (table(site), site.values("dropload_loads", "status")) == ((COLUMNS, [1, 2]), ["loaded"] * 2)


def test_rows_where_a_first_day_had_null_are_asked_about(local):
    days = [{"day": "Monday", "store": "Leeds", "orders": own} for own in (None, rows(1, 2))]
    assert deliver(local, *days) == ["loaded", "held"]
    assert local.values("dropload_loads", "setting") == [None, "json_wrapper"]


@pytest.mark.parametrize("day", [{"count": 4, "data": None}, {"count": 4}, {"note": "closed", "until": "Monday"}])
def test_a_day_that_may_have_lost_its_rows_is_held(local, day):
    assert deliver(local, {"count": 2, "data": rows(1, 2)}, day) == ["loaded", "held"]


ERRORS = [
    {"error": "rate_limited", "message": "Too many requests", "status": 429},
    {"data": None, "errors": [{"message": "Too many requests", "code": 429}]},
    {"success": False, "data": []},
    {"message": "Forbidden"},
    {"title": "Bad gateway", "status": 502, "detail": "Try again"},
]


@pytest.mark.parametrize("error", ERRORS)
@pytest.mark.parametrize("place", [0, 1])
@pytest.mark.parametrize("write", [lambda own: {"data": own}, lambda own: lines(*own)], ids=["wrapped", "lines"])
def test_an_error_stops_only_itself(local, error, place, write):
    days = [write(rows(1, 2)), write(rows(3, 4))]
    statuses = deliver(local, *days[:place], error, *days[place:])
    assert (statuses.index("held"), statuses.count("loaded"), table(local)) == (place, 2, (COLUMNS, [1, 2, 3, 4]))


def test_a_summary_that_counts_errors_does_not_hold_its_archive(local):
    for day in (1, 2):
        summary = json.dumps({"job": "nightly", "error_count": 3}, indent=1)
        members = {"x.csv": orders([day]).encode(), "summary.json": summary.encode()}
        assert local.drop(f"api/all_2026-03-0{day}.zip", zipped(members)).status == "loaded"


def test_an_error_can_only_be_given_up_on(site):
    deliver(site, {"data": rows(1, 2)}, ERRORS[0])
    shown = site.cli("settle", "--recommended").output
    assert "rate_limited" in shown and "give up" in shown and " 2. " not in shown
    assert site.cli("settle", "--answer", 1).exit_code == 0
    assert (table(site), site.values("dropload_loads", "status")) == ((COLUMNS, [1, 2]), ["loaded", "undone"])


@pytest.mark.parametrize(
    "row", [{"id": 1, "amount": 5, "status": "failed"}, {"errors": [{"id": 1, "host": "a", "message": "full"}]}]
)
def test_rows_about_errors_load(local, row):
    again = json.dumps(row).replace('"id": 1', '"id": 2')
    assert (deliver(local, row, again), local.values("api", "id")) == (["loaded"] * 2, [1, 2])


@pytest.mark.parametrize("sizes", [(2, 1, 2), (1, 2, 1)])
@pytest.mark.parametrize(
    "wrap", [lambda own, _: {"orders": {"order": own}}, lambda own, count: {"count": count, "data": own}]
)
def test_a_single_result_may_be_an_object(local, sizes, wrap):
    days = [rows(*range(10 * day, 10 * day + size)) for day, size in enumerate(sizes)]
    deliver(local, *(wrap(own if len(own) > 1 else own[0], len(own)) for own in days))
    assert table(local) == (COLUMNS, [row["id"] for own in days for row in own])


def test_a_feed_that_began_with_a_nested_row_keeps_its_columns(local):
    deliver(local, {"data": rows(1)[0]}, {"data": rows(2, 3)}, {"data": rows(4)[0]}, {"data": None})
    assert local.rows("api", "data_id data_qty") == [(1, 3), (2, 6), (3, 9), (4, 12)]


PAGES = [{"page": 1, "count": 2, "data": rows(1, 2)}, {"page": 2, "count": 1, "data": rows(3)}]


@pytest.mark.parametrize(
    "text", [lines(*PAGES), json.dumps(PAGES), "".join(json.dumps(page, indent=1) for page in PAGES)], ids=lambda _: ""
)
def test_pages_load_as_their_rows(site, text):
    assert site.drop("api/o.json", text).message == ""
    assert (table(site), site.values("api", "_line")) == ((COLUMNS, [1, 2, 3]), [1, 2, 3])


@pytest.mark.parametrize("last", [json.dumps(ERRORS[0]), json.dumps(PAGES[1])[:-9], '{"count": 5, "data": []}'])
def test_a_page_that_failed_holds_them_all(local, last):
    assert deliver(local, lines(PAGES[0]) + last) == ["held"]


HEADER = {"type": "header", "created": "2026-03-01"}
TRAILERS = [
    lambda count: {"type": "trailer", "count": count},
    lambda count: {"trailer": {"recordCount": count}},
    lambda count: {"total_records": count},
]


@pytest.mark.parametrize("trailer", TRAILERS)
def test_header_and_trailer_records_are_checked_and_no_rows(site, trailer):
    days = [
        lines(HEADER, *rows(1, 2), trailer(2)),
        lines(HEADER, *rows(3, 4), trailer(9)),
        lines(HEADER, *rows(5, 6)),
        lines(HEADER, *rows(7, 8), trailer(4)),
    ]
    assert deliver(site, *days) == ["loaded", "held", "held", "loaded"]
    assert table(site) == (COLUMNS, [1, 2, 7, 8])


@pytest.mark.parametrize(("count", "status"), [(0, "loaded"), (5, "held")])
def test_a_header_and_a_trailer_with_nothing_between(local, count, status):
    days = lines(HEADER, *rows(1, 2), TRAILERS[0](2)), lines(HEADER, TRAILERS[0](count))
    assert (deliver(local, *days), table(local)) == (["loaded", status], (COLUMNS, [1, 2]))


def test_a_trailer_is_found_in_a_long_file(local):
    deliver(local, lines(HEADER, *rows(*range(9_999)), TRAILERS[0](9_999)))
    assert table(local) == (COLUMNS, list(range(9_999)))


def test_rows_of_the_type_header_or_trailer_load(local):
    kinds = ["header", "van", "trailer"]
    deliver(local, lines(*({"id": n, "type": kind, "count": 7} for n, kind in enumerate(kinds))))
    assert local.values("api", "id") == [0, 1, 2]


def test_links_and_errors_beside_the_rows_are_no_tables(site):
    beside = {"links": [{"rel": "self", "href": "/o"}], "errors": [{"message": "one store is late"}]}
    outcome = site.drop("api/o.json", json.dumps({"data": rows(1, 2), **beside}))
    assert table(site) == (COLUMNS, [1, 2]) and "'errors', with 1 object" in outcome.message


def test_links_that_are_data_load(local):
    deliver(local, {"nodes": rows(1, 2), "links": [{"source": 1, "target": 2}]})
    assert local.tables() == ["api", "api_links"]
