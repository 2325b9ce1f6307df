"""The examples in rules/*.yaml are what their pages say they are."""

import pytest

from resumelint.config import catalogue
from tests.rules.linting import codes, concise, lint, write

RULES = pytest.mark.parametrize("rule", catalogue.all_rules().values(), ids=lambda rule: rule.name)


def lint_example(rule, script, pins, folder):
    files = {"train.py": script, "requirements.txt": "".join(f"{pin}\n" for pin in pins)}
    return lint(write(folder, files), extend_select=[rule.code])


@RULES
def test_the_faulty_example_shows_its_rule_alone(rule, tmp_path):
    report = lint_example(rule, rule.faulty, rule.requirements, tmp_path)
    assert set(codes(report)) == {rule.code}, concise(report)


@RULES
def test_the_correct_example_is_clean(rule, tmp_path):
    pins = rule.requirements if rule.correct_requirements is None else rule.correct_requirements
    assert concise(lint_example(rule, rule.correct, pins, tmp_path)) == ""
