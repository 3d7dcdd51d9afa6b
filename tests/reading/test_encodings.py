"""Legacy encodings come out right or are asked about."""

from decimal import Decimal

import pytest

from dropload import Held, limits

GERMAN = ["Müller Gerätebau", "Bäckerei Schön", "Jäger & Söhne", "Große Gasse", "Öztürk Kühltechnik", "Böhm Zubehör"]
CZECH = ["Dvořák", "Černý", "Procházka", "Kučera", "Němec", "Plzeň", "Jiří Tomáš", "Řezníček", "Šťastný"]
JAPANESE = ["東京の店", "大阪の店", "さくら商事", "ご利用代金", "お支払い"]


def names(words, encoding):
    return ("id;name\n" + "".join(f"{n};{word}\n" for n, word in enumerate(words, 1))).encode(encoding)


@pytest.mark.parametrize(("words", "encoding"), [(GERMAN, "cp850"), (GERMAN, "mac-roman"), (GERMAN, "cp1252")])
def test_code_pages(read, words, encoding):
    reading = read(names(words, encoding))
    assert reading.frame["name"].to_list() == words
    assert reading.profile.tables[0].dialect.encoding == encoding


@pytest.mark.parametrize("word", ["12 °C", "it’s", "Dvořák", "Crème brûlée", "£5.00 each", "Muñoz"])
def test_a_lone_word_is_right_or_offered(read, word):
    content = names([word, "plain"], "cp1250" if "ř" in word else "cp1252")
    try:
        readings = [read(content)]
    except Held as held:
        readings = [read(content, **answer.settings) for answer in held.question.answers]
    assert word in [reading.frame["name"][0] for reading in readings]


def test_the_question_shows_a_word_both_ways(read):
    with pytest.raises(Held, match=r"cp1252, where it has 'Dvoøák', or in cp1250, where it has 'Dvořák'") as held:
        read(names(["Dvořák", "plain"], "cp1250"))
    question = held.value.question
    assert held.value.profile.to_dict()["dialect"]["delimiter"] == ";"
    assert (held.value.setting, question.recommended) == ("encoding", None)
    assert [(answer.text, answer.settings) for answer in question.answers[:2]] == [
        ("cp1252: 'Dvoøák'", {"encoding": "cp1252"}),
        ("cp1250: 'Dvořák'", {"encoding": "cp1250"}),
    ]


def test_a_header_with_no_rows_is_asked_about_too(read):
    with pytest.raises(Held, match="Set encoding"):
        read("id;name;Dvořák\n".encode("cp1250"))


def test_the_feeds_encoding_settles_a_tie_even_after_a_day_of_ascii(local):
    local.configure('[feeds.staff]\nmode = "append"')
    days = {"2027-01-01": CZECH, "2027-01-02": ["plain", "simple"], "2027-01-03": ["other", "Dvořák"]}
    outcomes = [local.drop(f"staff/{day}.csv", names(words, "cp1250")) for day, words in days.items()]
    assert [outcome.status for outcome in outcomes] == ["loaded"] * 3
    assert local.values("staff", "name").count("Dvořák") == 2


def test_a_file_that_tells_overrules_the_feed(local):
    local.configure('[feeds.staff]\nmode = "append"')
    local.drop("staff/2027-01-01.csv", names(GERMAN, "cp850"))
    local.drop("staff/2027-01-02.csv", names([f"{word} AG" for word in GERMAN], "cp1252"))
    assert "Große Gasse AG" in local.values("staff", "name")


@pytest.mark.parametrize(("delimiter", "end"), [("\x1f", ""), (";", "\x1a"), ("\0\0;", "\0" * 50)], ids=repr)
def test_control_bytes_do_not_make_a_code_page_binary(read, delimiter, end):
    content = names(GERMAN, "cp1252").replace(b";", delimiter.encode()) + end.encode()
    assert read(content).frame["name"].to_list() == GERMAN


def test_colour_codes_do_not_make_a_code_page_binary(read):
    words = [f"\x1b[32m{word}\x1b[0m" for word in GERMAN]
    assert read(names(words, "cp1252")).frame["name"].to_list() == words


@pytest.mark.parametrize("end", ["\x85", "\n", "\r\n"], ids=repr)
@pytest.mark.parametrize("settings", [{}, {"encoding": "cp037"}], ids=["detected", "set"])
@pytest.mark.parametrize("lines", [["ITEM,QTY", "NUT,4", "BOLT,12"], ["ITEM    QTY", "NUT       4", "BOLT     12"]])
def test_ebcdic(read, lines, settings, end):
    content = "".join(line + end for line in lines).encode("cp037")
    assert read(content, **settings).frame.rows() == [("NUT", 4), ("BOLT", 12)]


@pytest.mark.parametrize("block_bytes", [64, limits.BLOCK_BYTES])
def test_yen_in_shift_jis(read, monkeypatch, block_bytes):
    monkeypatch.setattr(limits, "BLOCK_BYTES", block_bytes)
    rows = [f'{shop}～,"\\1,200",\\80,C:\\2026\\1\n' for shop in JAPANESE] + ['shop,"-\\3,400",\\5,\\2026\\a\n'] * 9
    frame = read(("店名,金額,手数料,場所\n" + "".join(rows)).encode("cp932")).frame
    assert frame.row(0) == ("東京の店～", Decimal(1200), Decimal(80), "C:\\2026\\1")
    assert frame.row(-1) == ("shop", Decimal(-3400), Decimal(5), "\\2026\\a")


def test_a_backslash_is_no_yen_in_other_encodings(read):
    assert read("id,code\n1,\\1200\n2,\\80\n").frame["code"].to_list() == ["\\1200", "\\80"]
