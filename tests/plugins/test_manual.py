"""The pages on models, plugins and budgets say what the code does."""

import re

import pytest

from resumelint import plugin
from resumelint.libraries import models
from tests.plugins.test_rules import PUBLIC
from tests.rules.linting import ROOT


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


def code_words(text):
    return {word for span in re.findall(r"`([^`\n]+)`", text) for word in re.findall(r"[\w-]+", span)}


@pytest.mark.parametrize(("name", "manual"), [("model/acme.yaml", "models"), ("rule/acme_rules.py", "plugins")])
def test_the_examples_are_shown_as_they_are(name, manual):
    assert page(f"examples/plugins/{name}") in page(f"docs/{manual}.md")


def test_every_public_name_is_documented():
    members = {member for members in PUBLIC.values() for member in members}
    assert {*plugin.__all__, *members} - code_words(page("docs/plugins.md")) == set()


def test_every_effect_and_role_is_documented():
    documented = code_words(page("docs/models.md") + page("docs/model-words.md"))
    assert {*models.EFFECTS, *models.ROLES, *models.ATTRIBUTE_KINDS} - documented == set()


def test_the_traits_are_those_that_a_model_may_name():
    table = page("docs/model-words.md").partition("## Traits")[2].partition("\n## ")[0]
    column = " ".join(row.split("|")[2] for row in table.splitlines() if row.startswith("|"))
    assert code_words(column) == models.load_models(()).traits


def test_the_budgets_are_those_in_the_source():
    limits = {
        f"{path.stem}.{name}": int(value)
        for path in (ROOT / "resumelint").rglob("*.py")
        for name, value in re.findall(r"^([A-Z_]+) = ([\d_]+)$", path.read_text(encoding="utf-8"), re.MULTILINE)
    }
    stated = re.findall(r"\| ([\d,]+) \(`([\w.]+)`\) \|", page("docs/budgets.md"))
    assert {name: int(value.replace(",", "")) for value, name in stated} == {name: limits[name] for _, name in stated}
    assert {name for name in limits if ".MAX_" in name and not name.startswith("limits.")} <= {n for _, n in stated}
