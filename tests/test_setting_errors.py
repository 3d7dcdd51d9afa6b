"""A wrong setting is told in plain words."""

import re
from datetime import date

import pytest

from dropload import UsageError
from dropload.feeds import ColumnSettings, Feeds, Settings
from dropload.operations.reprocessing import Request
from support.site import EXAMPLES, cli

COLUMN = '[[feeds.a.columns]]\nname = "id"\n[[feeds.a.columns]]\nname = "qty"\n'


def error_of(toml):
    with pytest.raises(UsageError) as error:
        Feeds.parse(toml.encode())
    return str(error.value).removeprefix("feeds.toml: ")


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("sheet = 1.5", "sheet cannot be 1.5: it takes a sheet's name, its number from 1, or a list of those"),
        ("sheet = ['a', 0]", "sheet cannot be ['a', 0]: it takes a sheet's name"),
        ("date_order = 'DMY'", "date_order cannot be 'DMY': it takes 'dmy', 'mdy' or 'ymd' (did you mean 'dmy'?)"),
        ("skip_lines = -1", "skip_lines cannot be -1: it takes a whole number from 0"),
        ("widths = [3, 0]", "widths cannot hold 0: it takes a list of items, each a whole number from 1"),
        ("key = 'id'", "key cannot be 'id': it takes a list of items, each text"),
        ("checks = 'perhaps'", "checks cannot be 'perhaps': it takes true or false"),
        ("match = true", "match cannot be true: it takes text, or a list of items, each text"),
        ("table = ''", "table cannot be '': it takes text of 1 to 100 characters"),
        ("table = 'a.b.c'", "table cannot be 'a.b.c': it takes the form table or schema.table"),
        ("quote = 'ab'", "quote cannot be 'ab': it takes one ASCII character"),
        ("max_rejects = '150%'", "max_rejects cannot be '150%': it takes a count such as 20, or a share"),
        ("max_rejects = 'few%'", "max_rejects cannot be 'few%': it takes a count"),
        ("encoding = 'klingon'", "encoding cannot be 'klingon': it is not an encoding"),
        ("expect_every = 3", "expect_every cannot be 3: it takes a number with m, h, d or w"),
        ("delete_when = {a = 1, b = 2}", "delete_when cannot be a table with the keys ['a', 'b']: it takes one column"),
        ("columns = {name = 'x'}", "columns cannot be a table with the keys ['name']: it takes a list of tables"),
        ("columns = ['x']", "columns, entry 1 cannot be 'x': it takes a table of keys"),
        ("delimeter = ';'", "delimeter is not a known key (did you mean 'delimiter'?)"),
        ("required = true", "required is not a known key here, but one of a column"),
        (COLUMN + "uniqe = true", "columns, entry 2: uniqe is not a known key (did you mean 'unique'?)"),
        (COLUMN + "min_rows = 5", "columns, entry 2: min_rows is not a known key here, but one of a feed"),
        (COLUMN + "from_title = 'a{99999999999}'", "columns, entry 2: from_title cannot be 'a{99999999999}': it takes"),
        (COLUMN + "pattern = '(?=a)'", "columns, entry 2: pattern cannot be '(?=a)': it takes a regular"),
        (COLUMN + "min = 'low'", "columns, entry 2: min cannot be 'low': it takes a number, a date"),
        (COLUMN + "min = 5\nmax = 4", "columns, entry 2: min, 5, is above max, 4"),
        (COLUMN + "from_path = '('", "columns, entry 2: from_path cannot be '(': it takes a regular expression (miss"),
    ],
)
def test_it_names_the_feed_the_key_what_was_given_and_what_it_takes(line, told):
    message = error_of(f"[feeds.a]\n{line}")
    assert message.startswith(f"feeds.a.{told}") and "feeds.a" not in message[1:]


@pytest.mark.parametrize(
    ("toml", "told"),
    [
        ("[feed.a]", "feed is not a known key (did you mean 'feeds'?)"),
        ("mode = 'append'", "mode is not a known key here, but one of a feed"),
        ("feeds = 3", "feeds cannot be 3: it takes a table for each feed"),
        ("[feeds]\nmode = 'append'", "feeds.mode cannot be 'append': it takes a table of keys"),
        ('[feeds.""]', "feeds.'' cannot be a name: it is empty"),
        ("[feeds.dropload_x]", "a feed cannot be called 'dropload_x'"),
        ('[feeds."a\\u001b b"]\ntypes = 1', "feeds.'a\\x1b b'.types cannot be 1"),
        ("[feeds.a]\nmode = 'snapshot'\nreplace_by = ['x']", 'feeds.a: mode = "snapshot" replaces'),
    ],
)
def test_faults_around_the_feeds(toml, told):
    assert error_of(toml).startswith(told)


ODD_VALUES = [
    -1,
    1.5,
    10**30,
    float("nan"),
    "",
    "x" * 200,
    "\0\n(",
    b"\xff",
    True,
    date.min,
    [],
    [[]],
    {},
    {1: []},
    len,
]


@pytest.mark.parametrize("key", [*Settings.model_fields, *(f"columns.{key}" for key in ColumnSettings.model_fields)])
def test_no_value_of_any_key_brings_out_pydantics_words(key):
    _, is_of_a_column, own = key.rpartition(".")
    messages = []
    for value in ODD_VALUES:
        try:
            Settings.of({"columns": [{"name": "x", own: value}]} if is_of_a_column else {key: value})
        except UsageError as error:
            messages.append(str(error))
    assert messages
    assert [text for text in messages if re.search(r"should|valid|constrained|\n", text) or own not in text] == []


def test_several_faults_are_all_told():
    message = error_of("[feeds.a]\nsheet = 0\n[feeds.b]\nmode = 'x'")
    assert "feeds.a.sheet" in message and "feeds.b.mode" in message


def test_options_and_messages_are_told_alike():
    assert "a feed cannot be called 'a.b.c'" in cli("load", EXAMPLES, "--feed", "a.b.c").stderr
    for body, told in [
        (b"{}", "path is missing"),
        (b"{", "it is not JSON"),
        (b"[1]", "it cannot be [1]: it takes a table of keys"),
        (b'{"folder": "../a"}', "leads out"),
        (b'{"path": "a", "since": "May"}', "since cannot be 'May': it takes a date such as"),
    ]:
        with pytest.raises(UsageError, match=re.escape(told)):
            Request.parse(body)
