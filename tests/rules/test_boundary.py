"""A check speaks in the words of training. What needs a term, an operator or source text is a fact, in `run/`."""

import ast

import pytest

from tests.rules.linting import ROOT

CHECKS = sorted((ROOT / "resumelint" / "checks").glob("*.py"))
MAY_IMPORT = (
    *("__future__", "collections.abc", "dataclasses", "functools", "itertools", "typing"),
    *("resumelint.checks", "resumelint.findings", "resumelint.run"),
    *("resumelint.trace.events", "resumelint.trace.logic"),
)
MACHINERY = {"vm", "trace", "term", "terms", "tests", "op", "args", "node", "piece", "statement", "text", "summary"}
OPERATORS = {
    "+",
    "-",
    "*",
    "/",
    "//",
    "%",
    "<",
    "==",
    "in",
    "attr",
    "item",
    "element",
    "call",
    "method",
    "len",
    "concat",
}
ONE_SCREEN = 60


def trespasses(source):
    found = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = [".".join(filter(None, [getattr(node, "module", ""), each.name])) for each in node.names]
            found |= {name for name in names if not name.startswith(MAY_IMPORT)}
        elif isinstance(node, ast.Attribute):
            found |= {node.attr} & MACHINERY
        elif isinstance(node, ast.Constant):
            found |= {node.value} & (OPERATORS | MACHINERY)
    return found


@pytest.mark.parametrize(
    "source",
    [
        "from resumelint.trace.values import is_term",
        "from resumelint.trace import values",
        "from resumelint.interpreter.machine import Machine",
        "import re",
        "run.timeline.trace.atoms",
        "getattr(value, 'op')",
        "kind == '//'",
    ],
)
def test_each_way_across_the_boundary_is_noticed(source):
    assert trespasses(source)


def test_no_check_crosses_the_boundary():
    assert {path.name: found for path in CHECKS if (found := trespasses(path.read_text(encoding="utf-8")))} == {}


def test_each_check_fits_on_one_screen():
    lengths = {path.name: len(path.read_text(encoding="utf-8").splitlines()) for path in CHECKS if path.stem[0] != "_"}
    assert lengths
    assert {name: length for name, length in lengths.items() if length > ONE_SCREEN} == {}
