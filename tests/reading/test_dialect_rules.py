"""The example in each rule's docstring is its test."""

import doctest
import importlib
import pkgutil

import pytest

from dropload.feeds import Settings
from dropload.formats import dialect as rules
from dropload.formats import inner_quotes
from dropload.recipe import Dialect

PARTS = [importlib.import_module(part.name) for part in pkgutil.iter_modules(rules.__path__, f"{rules.__name__}.")]


def dialect(*lines, known=None, **settings):
    return rules.detect_dialect([f"{line}\n" for line in lines], Settings(**settings), [known] if known else []).dialect


def detect(*lines, **keys):
    return dialect(*lines, **keys).delimiter


NAMES = {"dialect": dialect, "detect": detect, "Dialect": Dialect}
FOUND = [doctest.DocTestFinder().find(module, extraglobs=NAMES) for module in (rules, *PARTS, inner_quotes)]


@pytest.mark.parametrize("rule", [rule for found in FOUND for rule in found if rule.examples], ids=lambda r: r.name)
def test_example(rule):
    assert doctest.DocTestRunner().run(rule).failed == 0
