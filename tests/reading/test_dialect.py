import tracemalloc

import pytest

from dropload import Held, limits
from dropload.formats.splitter import Splitter

TABLE = [("sku", "item", "qty"), ("K-11", "Brass hinge", "4"), ("K-12", "Bracket", "10"), ("K-13", "Washer", "250")]
ROWS = [("K-11", "Brass hinge", 4), ("K-12", "Bracket", 10), ("K-13", "Washer", 250)]


def written(delimiter=",", end="\n", table=TABLE):
    return "".join(delimiter.join(row) + end for row in table)


@pytest.mark.parametrize("delimiter", [*",;\t|!$`~%^:#@*&+=/\\?¦§│\x01\x1f", "||", "~|~", "::", "|~|", "\t|\t", "$$"])
@pytest.mark.parametrize("title", ["", "Stock list, as of today\nSent nightly\n"])
def test_delimiter(read, delimiter, title):
    reading = read(title + written(delimiter))
    assert reading.frame.rows() == ROWS
    assert reading.profile.to_dict()["dialect"]["delimiter"] == delimiter


@pytest.mark.parametrize("delimiter", ",;\t|!$`~%^")
def test_delimiter_of_a_table_of_words(read, delimiter):
    table = [("name", "city"), ("Ada Lane", "Leeds"), ("Bo Chen", "New York")]
    assert read(written(delimiter, table=table)).frame.rows() == table[1:]


def test_space_as_delimiter(read):
    assert read('sku item qty\nK-11 "Brass hinge" 4\nK-12 Bracket 10\nK-13 Washer 250\n').frame.rows() == ROWS


def test_runs_of_spaces_as_delimiter(read):
    assert read(written("  ")).frame.rows() == ROWS


def test_commas_inside_the_values_of_another_delimiter(read):
    reading = read("name!amount\nLane, Ada!1,50\nChen, Bo!2,25\nRoy, Cy!10,00\n", types="text")
    assert reading.frame.rows()[0] == ("Lane, Ada", "1,50")


@pytest.mark.parametrize(
    "lines",
    [
        ["email", "ada@example.com", "bo@example.org"],
        ["full name", "Ada Lane", "Bo Chen", "Cy Roy"],
        ["amount", "1,50", "2,25", "3,10"],
        ["day", "2027-01-02", "2027-01-03"],
        ["name", "Lane, Ada", "Chen, Bo"],
        ["code", "A-1", "B-2", "C-3"],
        ["path", "a/b/c", "d/e/f"],
        ["at", "10:30", "11:45"],
        ["remark", "fine", "report damaged", "note"],
        ["address", "12 High Street", "7 Mill Lane"],
    ],
    ids=lambda lines: lines[0],
)
def test_one_column(read, lines):
    assert read("\n".join(lines) + "\n", types="text").frame.rows() == [(line,) for line in lines[1:]]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ('"a ""b"", c"', 'a "b", c'),
        ('"a \\"b\\", c"', 'a "b", c'),
        ("'a ''b'', c'", "a 'b', c"),
        ("a\\, c", "a, c"),
        (' "a, c" ', "a, c"),
        ('5" nail', '5" nail'),
        ('"C:\\dir\\"', "C:\\dir\\"),
        ("O'Neil", "O'Neil"),
        ('"two\nlines"', "two\nlines"),
        ('"two\r\n\r\nlines, more"', "two\r\n\r\nlines, more"),
        ('""', None),
    ],
)
def test_quotes_and_escapes(read, text, value):
    reading = read(f"id,text,qty\n1,{text},4\n2,plain,5\n3,{text},6\n")
    assert reading.frame.rows() == [(1, value, 4), (2, "plain", 5), (3, value, 6)]


def test_a_file_that_never_quotes(read):
    assert read('id\tname\n1\t"Big" Tom\n2\tAda\n').frame["name"].to_list() == ['"Big" Tom', "Ada"]


@pytest.mark.parametrize("ends", [["\r\n"], ["\r"], ["\n", "\r\n", "\r"], ["\r\r\n"]], ids=repr)
def test_line_ends(read, ends):
    assert read("".join(",".join(row) + ends[n % len(ends)] for n, row in enumerate(TABLE))).frame.rows() == ROWS


@pytest.mark.parametrize(
    "text",
    [
        written(end=",\n"),
        written().rstrip(),
        written() + "\x1a",
        written().rstrip() + "\x1a\r\n",
        written() + "\0" * 300,
        "sep=,\n" + written(),
        written(", "),
        written(" | "),
        "```csv\n" + written() + "```\n",
        "|sku|item|qty|\n|---|---|---|\n" + "".join(f"| {' | '.join(row)} |\n" for row in TABLE[1:]),
    ],
)
def test_dressing(read, text):
    reading = read(text)
    assert (reading.frame.columns, reading.frame.rows(), reading.rejects) == (list(TABLE[0]), ROWS, [])


def test_a_first_cell_that_looks_like_zlib(read):
    assert read("code^n\nx^1\nx^2\n").frame.rows() == [("x", 1), ("x", 2)]


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        *((name, "Müller 東京 🙂") for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")),
        ("cp1252", "£5"),
        ("cp1252", "crème"),
        ("cp1252", "Søren Ærø"),
        ("cp1250", "Łódź Kraków Gdańsk Wrocław"),
        ("cp1251", "Москва Казань"),
        ("cp932", "東京 大阪 さくら"),
    ],
)
def test_encoding(read, encoding, words):
    assert read(f"id,name\n1,{words}\n2,plain\n".encode(encoding)).frame["name"].to_list() == [words, "plain"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_first_accent_comes_late(read, monkeypatch, encoding):
    monkeypatch.setattr(limits, "BLOCK_BYTES", 100_000)
    reading = read(("id,name\n" + "1,plain\n" * 100_000 + "2,Crème brûlée\n").encode(encoding))
    assert reading.frame["name"][-1] == "Crème brûlée"
    assert reading.profile.tables[0].dialect.encoding == encoding


def test_a_line_that_does_not_decode_is_a_reject(read):
    reading = read("id,name\n1,Müller\n2,José\n".encode() + b"3,bad\xe9\n4,Zo\xc3\xab\n")
    assert reading.frame["name"].to_list() == ["Müller", "José", "Zoë"]
    assert [(reject.line, reject.text) for reject in reading.rejects] == [(4, "3,bad\\xe9")]
    assert "decode" in reading.rejects[0].reason


def test_everything_can_be_pinned(read):
    reading = read("a;b|c\n'1|1';2|3\n".encode("cp037"), encoding="cp037", delimiter=";", quote="'", header_rows=1)
    assert reading.frame.rows() == [("1|1", "2|3")]


def test_a_wrong_pinned_encoding_holds(read):
    with pytest.raises(Held, match="decode"):
        read("id,name\n1,Müller\n2,José\n".encode("cp1252"), encoding="utf-8")


def test_a_table_of_words_with_tabs_under_titles(read):
    reading = read("Staff list\n\nname\tcity\nAda\tLeeds\nBo\tYork\n")
    assert reading.frame.rows() == [("Ada", "Leeds"), ("Bo", "York")]


@pytest.mark.parametrize(
    "value",
    [
        'Firm "Sunrise"',
        '"Old" Mill',
        'The "Old" Mill, Leeds',
        'Pipe 5"',
        'Sizes "S","M" only',
        'OOO "TD "Lux"',
        'O"Neil',
    ],
)
@pytest.mark.parametrize("line", ['"{n}","{text}","4"', '{n},4,"{text}"'])
@pytest.mark.parametrize("plain_rows", [0, 1500], ids=["in every row", "past the sample"])
def test_inner_quotes_that_are_not_doubled(read, value, line, plain_rows):
    texts = ["plain"] * plain_rows + [value] * 3
    header = line.format(n="id", text="text").replace("4", "qty")
    reading = read("".join(f"{row}\n" for row in [header, *(line.format(n=n, text=t) for n, t in enumerate(texts))]))
    assert (reading.frame["text"].to_list(), reading.rejects) == (texts, [])


@pytest.mark.parametrize(
    "line",
    ['"a "b","c" d","e "f","g" h"', '2,"a "b" c","d",5', '"2","a "b" c"'],
    ids=["two splits", "a field too many", "a field too few"],
)
def test_inner_quotes_with_no_single_split_are_a_reject(read, line):
    reading = read(f'"id","text","note"\n"1","x","y"\n{line}\n"3","x","y"\n')
    assert (reading.frame["id"].to_list(), [reject.line for reject in reading.rejects]) == ([1, 3], [3])


def test_a_cut_after_a_doubled_quote_is_no_inner_quote(read):
    with pytest.raises(Held, match="truncated"):
        read('id,text\n1,"a ""b"""\n2,"c"\n3,"he said ""')


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("title", ["", "Stock list\n"])
@pytest.mark.parametrize("wraps_all", [True, False], ids=["all lines", "lines with quotes"])
def test_lines_that_are_quoted_whole(read, delimiter, title, wraps_all):
    table = [*TABLE, ("K-14", f'"Roller{delimiter} 9"" wide"', "5")]
    lines = [delimiter.join(row) for row in table]
    wrapped = ['"' + line.replace('"', '""') + '"' if wraps_all or '"' in line else line for line in lines]
    reading = read(title + "\r\n".join(wrapped) + "\r\n")
    assert (reading.frame.columns, reading.rejects) == (list(TABLE[0]), [])
    assert reading.frame.rows() == [*ROWS, ("K-14", f'Roller{delimiter} 9" wide', 5)]


def test_a_quoted_note_is_no_row(read):
    assert read(written() + '\n"Source: Leeds, York, Hull"\n').frame.rows() == ROWS


@pytest.mark.parametrize("field", ["1,", '"1",', "1~"])
def test_millions_of_fields_are_refused_unsplit(read, field):
    text = field * 1_000_000 + "\n"
    tracemalloc.start()
    with pytest.raises(Held, match="more columns than the limit"):
        read(text)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 15 * len(text)


def test_one_line_of_too_many_fields_is_a_reject(read):
    reading = read(written() + "1," * 100_000 + "\nK-14,Nut,5\n")
    assert reading.frame.rows() == [*ROWS, ("K-14", "Nut", 5)]
    assert [(reject.line, reject.reason) for reject in reading.rejects] == [(5, "more fields than the limit of 4,096")]


@pytest.mark.parametrize("blank", ["\n", " \r\n"], ids=repr)
def test_a_run_of_blank_lines_is_split_once(read, monkeypatch, blank):
    split, row = [], Splitter.row
    monkeypatch.setattr(Splitter, "row", lambda *arguments: split.append(1) or row(*arguments))
    reading = read(written() + blank * 200_000 + "K-14,Nut,5\nK-15,Pin,6,7\nK-16,Cap,8\n")
    assert reading.frame.rows() == [*ROWS, ("K-14", "Nut", 5), ("K-16", "Cap", 8)]
    assert reading.profile.to_dict()["layout"]["skipped"] == [
        {"first_line": 5, "last_line": 200_004, "reason": "empty"}
    ]
    assert [reject.line for reject in reading.rejects] == [200_006]
    assert len(split) < 20_000


@pytest.mark.parametrize("value", ['O"Neil', 'The "Old" Mill'])
def test_quotes_in_a_bare_field_of_a_file_that_quotes(read, value):
    assert read(f'id,name,qty\n1,{value},4\n2,"Lane, Ada",5\n').frame["name"].to_list() == [value, "Lane, Ada"]


def test_inner_quotes_in_the_narrower_of_two_tables(read):
    orders = 'H,20270102\nD,"The "Old" Mill",4\nD,"Oak",5\nD,"Elm",6\n'
    payments = "P,1,2,3,4.50\nP,2,2,3,4.75\nP,3,2,3,4.25\nP,4,2,3,1.25\n"
    assert read(orders + payments, table_number=1).frame.rows() == [('The "Old" Mill', 4), ("Oak", 5), ("Elm", 6)]


def test_quoted_lines_with_a_line_break(read):
    assert read('"sku,note,qty"\n"K-1,""a\nb"",4"\n"K-2,c,5"\n').frame.rows() == [("K-1", "a\nb", 4), ("K-2", "c", 5)]


def test_quoted_lines_with_the_spreadsheets_own_empty_cells(read):
    assert read("".join(f'"{",".join(row)}";;\n' for row in TABLE)).frame.rows() == ROWS
