"""Each of layout's rules has a small file in its docstring, which it decides, and which comes out as marked."""

import importlib
import inspect
import pkgutil
import re
import tomllib

import pytest

import dropload
import dropload.layout
from dropload.layout.rules import Rules

MODULES = [importlib.import_module(f"dropload.layout.{m.name}") for m in pkgutil.iter_modules(dropload.layout.__path__)]
LISTS = {id(found): found for module in MODULES for found in vars(module).values() if isinstance(found, Rules)}
RULES = [rule for rules in LISTS.values() for rule in rules.rules]


def marks_of(reading, count):
    [layout] = reading.profile.tables[0].layouts
    marks = dict.fromkeys(range(1, count + 1), "D")
    for lines in layout.skipped:
        mark = "N" if lines.reason == "another table" and lines.first_line > layout.header_lines[0] else "S"
        marks |= dict.fromkeys(range(lines.first_line, lines.last_line + 1), mark)
    marks |= dict.fromkeys(layout.header_lines, "H") | {reject.line: "R" for reject in reading.rejects}
    return "".join(marks.values())


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
def test_a_rule_decides_its_example(rule, tmp_path, monkeypatch):
    example = inspect.getdoc(rule.applies).split("\n\n")[-1].splitlines()
    settings = tomllib.loads("\n".join(line for line in example if re.match("[a-z_]+ = ", line)))
    lines = [line for line in example if re.match("[HDSRN]( |$)", line)]
    marks = re.sub("N.*", lambda rest: "N" * len(rest[0]), "".join(line[0] for line in lines))
    path = tmp_path / "example.csv"
    path.write_text("\n".join(line[2:] for line in lines) + ("" if "check_complete" in settings else "\n"))
    deciding, first = [], Rules.first
    monkeypatch.setattr(Rules, "first", lambda rules, case: deciding.append(first(rules, case)) or deciding[-1])

    reading = dropload.read(path, **settings, **({"table_number": 1} if "N" in marks else {}))

    assert marks_of(reading, len(lines)) == marks
    assert rule in deciding
