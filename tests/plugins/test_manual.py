"""The pages on plugins and limits say what the code does."""

import re

import pytest

from resumelint import plugin
from resumelint.analysis import models
from tests.plugins.test_rules import PUBLIC
from tests.rules.linting import ROOT


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


def code_words(text):
    return {word for span in re.findall(r"`([^`\n]+)`", text) for word in re.findall(r"[\w-]+", span)}


@pytest.mark.parametrize("name", ["model/acme.yaml", "rule/acme_rules.py"])
def test_the_examples_are_shown_as_they_are(name):
    assert page(f"examples/plugins/{name}") in page("docs/plugins.md")


def test_every_public_name_is_documented():
    members = {member for members in PUBLIC.values() for member in members}
    assert {*plugin.__all__, *members} - code_words(page("docs/plugins.md")) == set()


def test_every_effect_role_and_trait_is_documented():
    known = models.load_models(())
    methods = [method for each in known.classes.values() for method in each.methods.values()]
    everything = [*known.classes.values(), *known.functions.values(), *known.methods.values(), *methods]
    words = {*models.EFFECTS, *models.ROLES, *models.ATTRIBUTE_KINDS}.union(*(each.traits for each in everything))
    assert words - code_words(page("docs/plugins.md")) == set()


def test_the_budgets_are_those_in_the_source():
    source = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "resumelint/analysis").rglob("*.py"))
    limits = {name: int(value) for name, value in re.findall(r"^(MAX_\w+) = ([\d_]+)$", source, re.MULTILINE)}
    stated = re.findall(r"\| ([\d,]+) \(`(MAX_\w+)`\) \|", page("docs/limits.md"))
    assert len(stated) > 5
    assert {name: int(value.replace(",", "")) for value, name in stated} == {name: limits[name] for _, name in stated}
