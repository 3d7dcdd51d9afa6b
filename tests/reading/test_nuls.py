"""A NUL is padding at the end of a field, a line or the file, and damage anywhere else."""

import pytest

from dropload import Held, limits

ROWS = [(n, f"item {n}", n * 3) for n in range(1, 601)]


def table(line="{},{},{}\n"):
    return "id,item,qty\n" + "".join(line.format(*row) for row in ROWS)


@pytest.mark.parametrize(
    "text",
    [
        table("{},{}\0\0,{}\n"),
        table('{},"{}\0",{}\0\0\r\n'),
        table('{},"{}"\0,{}\n'),
        table("{},{:\0<300},{}\n"),
        table("{},{},{:\0<512}\n"),
        table() + "\0" * 70_000 + "\r\n",
        table().rstrip() + "\0" * 5000,
    ],
    ids=["field", "in quotes", "after quotes", "wide field", "record", "file", "last line"],
)
def test_padding(read, text):
    reading = read(text)
    assert (reading.frame.rows(), reading.rejects) == (ROWS, [])


@pytest.mark.parametrize("damaged", ["5,item 5,1\x005", "\0\0,item\0 5,15", "\x005,item 5,15"], ids=repr)
def test_a_nul_inside_a_field_rejects_its_line(read, damaged):
    reading = read(table().replace("\n5,item 5,15\n", f"\n{damaged}\n"))
    assert reading.frame.rows() == ROWS[:4] + ROWS[5:]
    assert [(reject.line, reject.reason) for reject in reading.rejects] == [(6, "a NUL byte inside a field")]
    assert "\\x00" in reading.rejects[0].text


def test_a_comma_ends_no_field_between_semicolons(read):
    reading = read("id;price\n1;2,50\n2;1\0,75\n3;4,25\n")
    assert (reading.frame["id"].to_list(), [reject.line for reject in reading.rejects]) == ([1, 3], [3])


def test_in_fixed_width(read):
    reading = read("sku   item    qty\nK-1   Nut\0\0\0\0\0  4\nK-2   Bolt    1\x005\nK-3   Pin      12\n")
    assert reading.frame.rows() == [("K-1", "Nut", 4), ("K-3", "Pin", 12)]
    assert [(reject.line, reject.text) for reject in reading.rejects] == [(3, "K-2   Bolt    1\\x005")]


def test_in_json_lines(read):
    reading = read('{"a": "x\0\0"}\0\n{"a": "1\x005"}\n{"a": "y"}\n')
    assert (reading.frame.rows(), [reject.line for reject in reading.rejects]) == ([("x",), ("y",)], [2])


def test_in_html(read):
    page = "<table><tr><th>id<th>qty<tr><td>1\0<td>{}</table>"
    assert read(page.format("15")).frame.rows() == [(1, 15)]
    with pytest.raises(Held, match="NUL"):
        read(page.format("1\x005"))


@pytest.mark.parametrize("block_bytes", [100, limits.BLOCK_BYTES])
@pytest.mark.parametrize(
    "before", ["em 400,", ",1200\n", "\n401,"], ids=["in a field", "a field's end", "a line's end"]
)
def test_a_zeroed_block_holds_the_file(read, monkeypatch, block_bytes, before):
    monkeypatch.setattr(limits, "BLOCK_BYTES", block_bytes)
    text = table()
    start, end = text.index("item 200,"), text.index(before)
    with pytest.raises(Held, match="line 201 has a long run of NUL bytes"):
        read(text[:start] + "\0" * (end - start) + text[end:])
