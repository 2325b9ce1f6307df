"""Silence is never a clean bill: the summary, RSM903 and RSM904."""

import json
import subprocess
import sys

import pytest

from tests.analysis.scripts import BUILD, IMPORTS, RESTORE, STEP, block, script, without

CLEAN = script()
UNSAVED = without("scheduler", {"": script("import lib")})[""]
HANDED_AWAY = UNSAVED.replace("start = 0", "lib.register(scheduler)\nstart = 0")
NO_RUN = f"{IMPORTS}import lib\n{BUILD}{RESTORE}lib.run(model, optimizer)\n"
HEAD, LOOP = CLEAN.split("for epoch")
CHAIN = "".join(f"def f{n}(optimizer):\n    f{n + 1}(optimizer)\n" for n in range(80))
TOO_DEEP = f"{HEAD}{CHAIN}def f80(optimizer):\n{block('for epoch' + LOOP, 1)}f0(optimizer)\n"
SELECTED = ("--extend-select", "RSM903")


def test_an_understood_run_says_so(project):
    project.write("train.py", CLEAN)
    assert project.lint(*SELECTED).out.splitlines()[1:] == ["Followed 5 of 5 pieces of state.", "No findings."]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            HANDED_AWAY,
            "Followed 4 of 5 pieces of state. Not followed: `scheduler` (handed to `lib.register`, train.py:",
        ),
        (NO_RUN, "Not checked: no run was found round the restore at train.py:"),
        (TOO_DEEP, "Not checked: the analysis ran out of budget at train.py:"),
    ],
    ids=["handed away", "no run", "budget"],
)
def test_the_summary_names_what_was_lost_whatever_rules_are_on(text, words, project):
    project.write("train.py", text)
    assert words in project.lint("--diff").err
    for _ in ("cold", "from the cache"):
        assert words in project.lint("--ignore", "RSM9").out
    done = project.lint("--ignore", "RSM9", "--output-format", "json")
    assert (json.loads(done.out), words in done.err) == ([], True)


def test_the_summary_is_bounded(project):
    for n in range(12):
        project.write(f"train{n}.py", HANDED_AWAY)
        project.write(f"start{n}.py", NO_RUN)
    _, state, files, _ = project.lint().out.splitlines()
    assert state.endswith("; 9 more (see --inventory).")
    assert files.endswith(" and 9 more.")


@pytest.mark.parametrize("text", [HANDED_AWAY, NO_RUN], ids=["handed away", "no run"])
def test_not_followed_is_off_unless_selected(text, project):
    project.write("train.py", text)
    assert project.codes() == []
    assert "RSM903" not in project.codes("--strict")
    assert project.codes(*SELECTED) == ["RSM903"]


def test_a_spent_budget_is_one_finding_and_no_false_alarm(project):
    project.write("train.py", TOO_DEEP)
    assert project.codes() == ["RSM904"]


@pytest.mark.parametrize("text", [HANDED_AWAY, NO_RUN, TOO_DEEP], ids=["handed away", "no run", "budget"])
def test_they_can_be_accepted(text, project):
    project.write("train.py", text)
    project.lint(*SELECTED, "--write-baseline", "known.json")
    assert project.codes(*SELECTED, "--baseline", "known.json") == []
    project.lint(*SELECTED, "--add-noqa")
    assert project.codes("--extend-select", "RSM902,RSM903") == []


def test_flake8_reports_them(project):
    project.write("resumelint.toml", 'extend-select = ["RSM903"]\n')
    for name, text in {"a.py": HANDED_AWAY, "b.py": NO_RUN, "c.py": TOO_DEEP}.items():
        project.write(name, text)
    done = subprocess.run([sys.executable, "-m", "flake8", "--select", "RSM"], capture_output=True, text=True)
    assert [line.split()[1] for line in done.stdout.splitlines()] == ["RSM903", "RSM903", "RSM904"]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("class Hook:\n    def resume(self, saved):\n        self.o.load_state_dict(saved['optimizer'])", True),
        ("from torch.optim import Adam as A\no = A([])\no.load_state_dict(saved)", True),
        ("from torch.optim import Optimizer\ndef load(o: Optimizer, saved):\n    o.load_state_dict(saved)", True),
        ("o = make(net.parameters())\no.load_state_dict(saved)", True),
        ("import accelerate\naccelerate.Accelerator().load_state('last')", True),
        ("import torch\nnet.load_state_dict(torch.load('last.pt')['model'])", False),
        ("# optimizer.load_state_dict(saved['optimizer'])", False),
    ],
)
def test_which_restores_want_a_run(text, found, project):
    project.write("hooks.py", text)
    assert project.codes(*SELECTED) == ["RSM903"] * found


def test_a_helper_that_a_run_comes_to_is_followed(project):
    project.write(
        "store.py", f"import os, torch\ndef load(model, optimizer, scheduler):\n{block(RESTORE + 'return start', 1)}"
    )
    project.write("train.py", script("import store", restore="start = store.load(model, optimizer, scheduler)"))
    assert project.codes(*SELECTED) == project.codes(*SELECTED, "store.py") == []


@pytest.mark.parametrize(
    ("made", "used", "name"),
    [
        ("extra = lib.make(100)", "extra.step()", "extra"),
        ("first, extra = lib.build()", "extra.step()", "extra"),
        ("bundle = lib.build()", "bundle.extra.step()", "bundle.extra"),
        ("from lib import extra", "extra.step()", "extra"),
        ("extra = lib.average(model)", "extra.update(model)", "extra"),
        ("extra = lib.average(0.99)", "extra(model)", "extra"),
        ("extra = lib.stream()", "model(next(extra)).backward()", "extra"),
    ],
)
def test_state_from_an_unseen_factory_is_unknown(made, used, name, project):
    project.write("train.py", script("import lib", build=BUILD + made, step=STEP + used))
    [run] = json.loads(project.lint("--inventory", "--output-format", "json").out)
    assert [row["name"] for row in run["state"] if row["saved"]["status"] == "unknown"] == [name]
    assert project.codes() == []


def test_a_run_and_an_object_are_listed_once(project):
    build = BUILD.replace(
        "torch.optim.AdamW(model.parameters())", "(torch.optim.Adam if flag else torch.optim.AdamW)(model.parameters())"
    )
    head, rest = script(build=build).split("model = ", 1)
    project.write("engine.py", f"{head}def train(flag):\n{block('model = ' + rest, 1)}")
    project.write("a.py", "import engine, sys\nengine.train(sys.argv[1])")
    project.write("b.py", "import engine\nengine.train(True)")
    [run] = json.loads(project.lint("--inventory", "--output-format", "json").out)
    assert [row["name"] for row in run["state"]].count("optimizer") == 1


def test_a_model_that_unseen_code_may_keep_has_a_row(project):
    kept = "(model, optimizer, scheduler)"
    project.write("train.py", script("import lib", restore=f"start = lib.load{kept}", save=f"lib.save{kept}"))
    assert "Not followed: `model`, `optimizer`, `scheduler` (handed to `lib.load`" in project.lint().out
