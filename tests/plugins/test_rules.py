"""A Python package adds rules."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from resumelint import ConfigError, check, fix, plugin
from tests.rules.linting import ROOT, codes, lint, options, write

EXAMPLE = ROOT / "examples/plugins/rule"
SCRIPT, RULE = ((EXAMPLE / name).read_text(encoding="utf-8") for name in ("train.py", "acme_rules.py"))
REPAIRED = SCRIPT.replace('saved["model"], strict=False', 'saved["model"]')
WITH_RSM305 = SCRIPT.replace('    optimizer.load_state_dict(saved["optimizer"])\n', "")


@pytest.fixture
def team(tmp_path, monkeypatch):
    """Makes a project whose configuration names a plugin. Modules stay imported, so each gets a name of its own."""

    def make(source=RULE, script=SCRIPT):
        name = f"rules_{abs(hash(tmp_path))}"
        monkeypatch.syspath_prepend(write(tmp_path / "site", {f"{name}.py": source}))
        make.plugin = name
        return write(tmp_path / "team", {"train.py": script, "resumelint.toml": f'plugins = ["{name}"]'})

    return make


@pytest.mark.install
def test_the_example_installs_and_is_found_by_its_entry_point(tmp_path):
    def python(*args):
        variables = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
        return subprocess.run([sys.executable, "-m", *args], cwd=folder, env=variables, capture_output=True, text=True)

    folder = write(tmp_path / "team", {"train.py": SCRIPT})
    assert python("resumelint").returncode == 0
    source = shutil.copytree(EXAMPLE, tmp_path / "source")
    installed = python("pip", "install", "--no-deps", "--target", tmp_path / "site", source)
    assert installed.returncode == 0, installed.stderr
    [finding] = json.loads(python("resumelint", "--output-format", "json").stdout)
    assert (finding["code"], finding["fix"]["applicability"]) == ("ACM101", "unsafe")
    assert "lenient-resume" in python("resumelint", "--explain", "ACM101").stdout
    assert python("resumelint", "--fix", "--unsafe-fixes").returncode == 0
    assert (folder / "train.py").read_text(encoding="utf-8") == REPAIRED


def test_the_finding_is_at_the_resume_and_not_at_the_pretrained_load(team):
    [finding] = lint(team()).findings
    assert (finding.code, finding.name, finding.severity) == ("ACM101", "lenient-resume", "warning")
    assert finding.message.startswith("`model` is restored with `strict=False`")
    assert 'saved["model"]' in SCRIPT.splitlines()[finding.location.start.row - 1]
    assert [related.message for related in finding.related] == ["it is built here"]


def test_its_fix_waits_for_unsafe_fixes(team):
    folder = team()
    assert fix(folder, options()).changes == {}
    assert fix(folder, options(), unsafe=True).findings == ()
    assert (folder / "train.py").read_text(encoding="utf-8") == REPAIRED


def test_it_is_selected_and_suppressed_as_any_other(team):
    folder = team(script=WITH_RSM305)
    assert codes(lint(folder)) == ["ACM101", "RSM305"]
    assert codes(lint(folder, select=["ACM"])) == ["ACM101"]
    assert codes(lint(folder, ignore=["lenient-resume"])) == ["RSM305"]
    write(folder, {"train.py": WITH_RSM305.replace('"], strict=False)', '"], strict=False)  # noqa: ACM101')})
    assert codes(lint(folder)) == ["RSM305"]


def breaking(old, statement):
    """The example's rule, with a statement put first in the function whose body begins with `old`."""
    return RULE.replace(f"    {old}", f"    {statement}\n    {old}", 1)


FAULTY = {
    "check raises": (breaking("for model in", "raise RuntimeError('boom')"), "RuntimeError: boom", ["RSM305"]),
    "check exits": (breaking("for model in", "raise SystemExit(0)"), "SystemExit", ["RSM305"]),
    "check yields no hazard": (breaking("for model in", "yield 'text'"), "", ["RSM305"]),
    "field is missing": (RULE.replace('{"name": model.name}', "{}"), "KeyError: 'name'", ["RSM305"]),
    "related is no place": (RULE.replace("(model.built,", "(model.name,"), "", ["RSM305"]),
    "repair raises": (breaking("editor.remove", "raise RuntimeError('boom')"), "boom", ["ACM101", "RSM305"]),
    "repair gives no fix": (breaking("editor.remove", "return 'text'"), "", ["ACM101", "RSM305"]),
}


@pytest.mark.parametrize("fault", FAULTY)
def test_a_plugin_that_fails_is_named_and_the_other_rules_still_run(fault, team):
    source, words, left = FAULTY[fault]
    report = check(team(source, WITH_RSM305), options())
    [error] = report.errors
    assert f"train.py: plugin {team.plugin} raised in ACM101" in error
    assert words in error
    assert codes(report) == left


def test_a_repair_may_decline(team):
    source = breaking("editor.remove", "raise NoFixError('not sure')").replace("Message, ", "Message, NoFixError, ")
    assert [finding.fix for finding in lint(team(source)).findings] == [None]


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("import nowhere_to_be_found", "cannot be loaded: ModuleNotFoundError"),
        ("", "cannot be loaded: AttributeError"),
        ("RULES = [print]", "must be a Rule"),
        (RULE.replace("ACM101", "RSM101"), "RSM101 is taken"),
        (RULE.replace("ACM101", "ACME1"), "ACME1"),
        (RULE + "RULES.append(Rule(INFO, check))", "ACM101 is taken"),
    ],
    ids=["import", "no RULES", "no Rule", "built-in code", "malformed code", "code used twice"],
)
def test_a_plugin_that_cannot_be_loaded_stops_the_run(source, words, team):
    folder = team(source)
    with pytest.raises(ConfigError, match=f"plugin {team.plugin}.*{words}"):
        lint(folder)


PROBE = """
from resumelint.plugin import Rule, RuleInfo
RUNS = []
RULES = [Rule(RuleInfo("X001", "probe"), lambda run: RUNS.append(run) or ())]
"""
PUBLIC = {name: members.split(", ") for name, members in re.findall(r"^ *(\w+): (.+)$", plugin.__doc__, re.MULTILINE)}


def test_the_public_members_are_there_and_mean_what_the_manual_says(team):
    lint(team(PROBE, WITH_RSM305))
    [run] = sys.modules[team.plugin].RUNS
    [optimizer], [save] = run.with_role("optimizer"), run.saves
    samples = {"Run": run, "State": optimizer, "Event": save, "Kind": plugin.Kind, "Place": save.place}
    assert PUBLIC.keys() == samples.keys()
    assert [member for name in PUBLIC for member in PUBLIC[name] if not hasattr(samples[name], member)] == []

    assert (run.resumes, run.several_processes, run.checkpoint) == (True, False, save)
    assert (run.before(run.restore), run.inside(run.restore), run.inside(save)) == (True, False, True)
    kinds = [plugin.Kind.BACKWARD, plugin.Kind.STEP, plugin.Kind.SAVE]
    assert [event.kind for event in run.events(*kinds[::-1])] == kinds
    assert (optimizer.name, optimizer.role) == ("optimizer", "optimizer")
    assert (optimizer.saved, optimizer.restored, optimizer.restores, optimizer.hidden) == (True, False, [], False)
    assert [event.place.code for event in optimizer.active] == ["optimizer.zero_grad()", "optimizer.step()"]
    assert not optimizer.has("stateless-without-momentum")
    assert optimizer.built.code == "torch.optim.AdamW(model.parameters())"
    assert save.place.callers() == [save.place]
    assert save.place.argument("absent") is save.place
    assert save.place.location.start.row == len(WITH_RSM305.splitlines())
