"""The catalogue, the checks, the repairs, the fixtures and the library models speak of the same things."""

import ast
import re
from collections import Counter
from string import Formatter

import pytest

from resumelint.config import catalogue
from resumelint.interpreter import effects
from resumelint.libraries import models
from resumelint.lint.registry import builtin_rules
from tests.fixture_cases import all_cases
from tests.rules.linting import ROOT

PACKAGE = ROOT / "resumelint"
INFOS = [rule.info for rule in builtin_rules()]
CASES = all_cases()
EACH_RULE = pytest.mark.parametrize("info", INFOS, ids=lambda info: info.name)


def rule_modules(folder):
    return {path.stem.replace("_", "-") for path in (PACKAGE / folder).glob("[a-z]*.py")} - {"hazard"}


def trees_of(info):
    """A rule's check, and the helper modules that it imports."""
    tree = ast.parse((PACKAGE / "checks" / f"{info.name.replace('-', '_')}.py").read_text(encoding="utf-8"))
    imported = {node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)}
    helpers = [path for path in (PACKAGE / "checks").glob("_*.py") if f"resumelint.checks.{path.stem}" in imported]
    return [tree, *(ast.parse(path.read_text(encoding="utf-8")) for path in helpers)]


def words_in(trees):
    nodes = [node for tree in trees for node in ast.walk(tree)]
    texts = {node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}
    return texts | {node.arg for node in nodes if isinstance(node, ast.keyword)}


def test_each_file_holds_the_rule_that_it_is_named_after():
    files = sorted(path.stem for path in catalogue.RULES_DIR.glob("*.yaml"))
    assert sorted(info.name for info in catalogue.all_rules().values()) == files
    assert {code: (code, info.name, info.strict) for code, info in catalogue.all_rules().items()} == catalogue.index()


def test_each_rule_has_a_check_and_each_check_a_rule():
    assert rule_modules("checks") == {info.name for info in INFOS}


def test_the_rules_that_promise_a_fix_are_those_with_a_repair():
    assert rule_modules("repairs") == {info.name for info in INFOS if info.fix != "none"}


def test_rules_yield_to_rules_that_exist_and_not_to_each_other():
    pairs = {(rule.info.code, other) for rule in builtin_rules() for other in rule.yields_to}
    pairs |= {(older, rule.info.code) for rule in builtin_rules() for older in rule.takes_over}
    assert {code for pair in pairs for code in pair} <= catalogue.index().keys()
    assert [pair for pair in pairs if pair[::-1] in pairs] == []


def test_each_folder_of_fixtures_belongs_to_a_rule():
    assert {case.rule for case in CASES} == {info.name for info in INFOS} | {"combined"}


@EACH_RULE
def test_three_faulty_shapes_one_across_files_and_as_many_correct(info):
    cases = [case for case in CASES if case.rule == info.name]
    counts = Counter(case.kind for case in cases)
    assert 3 <= counts["faulty"] <= counts["correct"]
    assert any(case.faulty and len(list(case.folder.rglob("*.py"))) > 1 for case in cases)
    assert [case.id for case in cases if (info.code in {mark.code for mark in case.marks}) != case.faulty] == []


@EACH_RULE
def test_the_page_is_whole(info):
    assert all([info.summary, info.finds, info.consequence, info.silent, info.sources, info.faulty, info.correct])
    assert info.evidence in ("run", "source")
    assert info.messages
    assert all(message.text and message.help for message in info.messages.values())


@EACH_RULE
def test_the_check_names_every_message_and_fills_its_fields(info):
    words = words_in(trees_of(info))
    of_pairs = words_in([ast.parse((PACKAGE / "lint" / "pairs.py").read_text(encoding="utf-8"))])
    assert set(info.messages) - words - (of_pairs if info.code in of_pairs else set()) <= {"default"}
    texts = [text for message in info.messages.values() for text in (message.text, message.help)]
    assert {field for text in texts for _, field, _, _ in Formatter().parse(text) if field} <= words


def spelled_out(node):
    """The strings that an expression can be, as far as it spells them out."""
    if isinstance(node, ast.IfExp):
        return spelled_out(node.body) | spelled_out(node.orelse)
    return {node.value} if isinstance(node, ast.Constant) and node.value else set()


@EACH_RULE
def test_every_variant_that_the_check_spells_out_has_a_message(info):
    asked = set()
    for node in ast.walk(trees_of(info)[0]):
        if isinstance(node, ast.Call) and ast.unparse(node.func) in ("Hazard", "about") and len(node.args) > 2:
            asked |= spelled_out(node.args[2])
        elif isinstance(node, ast.keyword | ast.Assign) and re.match(r"variant ?=", ast.unparse(node)):
            asked |= spelled_out(node.value)
    assert asked - {"default"} <= set(info.messages)


def test_the_effects_that_a_model_may_name_are_those_that_the_walk_has():
    assert set(effects.table()) == models.EFFECTS


def test_every_behaviour_that_a_model_ties_to_releases_is_asked_about():
    words = words_in(ast.parse(path.read_text(encoding="utf-8")) for path in PACKAGE.rglob("*.py"))
    known = models.load_models(())
    calls = [*known.functions.values(), *(call for cls in known.classes.values() for call in cls.methods.values())]
    assert set(known.affected) <= words | {behaviour for call in calls for behaviour in call.only_in.values()}
