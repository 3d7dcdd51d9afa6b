"""The docs cover every command and setting, and their examples run."""

import re
import shutil

import pytest

from dropload.cli import main
from dropload.feeds import ColumnSettings, Feeds, Settings
from dropload.operations.reprocessing import Request
from support.site import EXAMPLES, ROOT, cli

PAGES = {path: path.read_text("utf-8") for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]}


def page(name):
    return PAGES[ROOT / name]


def blocks(language):
    return [block for text in PAGES.values() for block in re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)]


@pytest.mark.parametrize("name", main.commands)
def test_every_command_and_option_is_documented(name):
    assert f"`dropload {name}" in page("docs/commands.md")
    options = [option for option in main.commands[name].params if option.param_type_name == "option"]
    assert [
        o.name for o in options if not any(flag in page("docs/commands.md") for flag in o.opts + o.secondary_opts)
    ] == []


def test_every_setting_is_documented():
    keys = [*Settings.model_fields, *ColumnSettings.model_fields]
    assert [key for key in keys if f"`{key}`" not in page("docs/feeds.md")] == []


def test_the_examples_run(tmp_path, capsys):
    shutil.copytree(EXAMPLES, tmp_path / "examples/landing")
    for script in blocks("python"):
        exec(script, {})
    assert "table_number is 2" in capsys.readouterr().out
    assert all(Feeds.parse(toml.encode()).feeds for toml in blocks("toml"))
    assert all(Request.parse(message.encode()).path for message in blocks("json"))


def test_the_readme_shows_real_output():
    shown = [
        line for line in re.findall(r"```text\n(.*?)```", page("README.md"), re.DOTALL)[0].splitlines() if line != "…"
    ]
    assert set(shown) <= set(cli("load", EXAMPLES).stdout.splitlines())


def test_links_lead_somewhere():
    for path, text in PAGES.items():
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            target = (path.parent / file).resolve() if file else path
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert not anchor or anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]
