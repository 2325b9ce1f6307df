"""`action.yml`: its steps, run in bash as GitHub's runner runs them, and what actionlint says of it."""

import os
import re
import shutil
import subprocess
import sys

import pytest
import yaml

from tests.front.project import EXAMPLES, LOOP_ROW, RESTARTS, ROOT, SHOWN_ONLY, Done, program

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
STEPS = {step["id"]: step for step in ACTION["runs"]["steps"]}
EXPRESSION = re.compile(r"\$\{\{ (\S+) \}\}")


class Runner:
    def __init__(self, folder):
        folder.mkdir()
        self.folder = folder
        self.context = {
            "runner.temp": str(folder),
            "steps.python.outputs.python-path": sys.executable,
            "steps.install.outputs.program": program("resumelint"),
        }

    def step(self, name, **inputs):
        context = self.context | {f"inputs.{key}": each["default"] for key, each in ACTION["inputs"].items()}
        context |= {f"inputs.{key}": value for key, value in inputs.items()}
        own = {key: EXPRESSION.sub(lambda found: context[found[1]], text) for key, text in STEPS[name]["env"].items()}
        script, output, summary = (self.folder / file for file in ("script.sh", "output", "summary"))
        for path, text in ((script, STEPS[name]["run"]), (output, ""), (summary, "")):
            path.write_text(text)
        given = {"RUNNER_TEMP": self.folder, "GITHUB_OUTPUT": output, "GITHUB_STEP_SUMMARY": summary}
        done = subprocess.run(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", script],
            env={**os.environ, "GITHUB_ACTIONS": "true", "GITHUB_ACTION_PATH": ROOT, **given, **own},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        for line in output.read_text().splitlines():
            key, _, value = line.partition("=")
            self.context[f"steps.{name}.outputs.{key}"] = value
        self.summary = summary.read_bytes().decode()
        return Done(done.returncode, done.stdout, done.stderr)

    def lines_outside_the_block(self):
        return [line for line in self.summary.splitlines() if line and not line.startswith("    ")]


@pytest.fixture
def runner(project, tmp_path):
    return Runner(tmp_path / "runner temp")


@pytest.mark.install
def test_it_installs_annotates_and_summarises(project, runner, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    project.write("train.py", RESTARTS)
    for name in ("venv.py", "pip.py"):
        project.write(name, "raise SystemExit('the project was run')\n")
    installed = runner.step("install")
    assert installed.status == 0, installed.err
    assert runner.context["steps.install.outputs.program"].startswith(str(runner.folder))
    done = runner.step("check")
    assert done.status == 1 and done.out.startswith(f"::error title=resumelint (RSM101),file=train.py,line={LOOP_ROW},")
    assert re.search(r"^ {6}optimizer +optimizer +train\.py:\d+", runner.summary, re.MULTILINE)
    assert sorted(os.listdir()) == ["pip.py", "train.py", "venv.py"]


@pytest.mark.parametrize(
    ("inputs", "status", "annotations"),
    [
        ({}, 1, 2),
        ({"fail-on": "never"}, 0, 2),
        ({"fail-on": "error", "paths": "my scripts\n\n"}, 0, 1),
        ({"paths": "my scripts\ntrain.py", "select": "RSM2", "extend-select": "RSM3, RSM101"}, 1, 2),
        ({"ignore": "RSM101"}, 0, 0),
        ({"config": "my config.toml"}, 0, 0),
        ({"fail-on": "never", "baseline": "missing.json"}, 2, 0),
    ],
)
def test_inputs(project, runner, inputs, status, annotations):
    project.write("train.py", RESTARTS)
    project.write("my scripts/warns.py", SHOWN_ONLY)
    project.write("my config.toml", 'ignore = ["RSM1"]\n')
    done = runner.step("check", **inputs)
    assert (done.status, len(done.out.splitlines())) == (status, annotations)
    assert ("missing.json" if status == 2 else "training run") in runner.summary


def test_no_script_holds_an_expression():
    assert [name for name, step in STEPS.items() if "${{" in step.get("run", "")] == []


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *((name, "\"'; touch ran; $(touch ran) `touch ran`") for name in ACTION["inputs"]),
        ("paths", "--fix"),
        ("paths", "*.py"),
        ("select", "ALL --fix"),
    ],
)
def test_an_input_is_data(project, runner, name, value):
    project.write("train.py", RESTARTS)
    assert runner.step("check", **{name: value}).status == 2
    assert (os.listdir(), project.read("train.py")) == (["train.py"], RESTARTS)


def test_the_users_text_stays_text_in_the_summary(project, runner):
    project.write("```\n\r# <img src=x> [a](b)\u2028.py", RESTARTS)
    assert runner.step("check").status == 1
    assert "<img src=x>" in runner.summary and runner.lines_outside_the_block() == ["## resumelint"]


def test_a_long_inventory_is_cut_to_what_github_takes(project, runner):
    talker = project.write("talker", "#!/bin/sh\nyes 'a row of the inventory' | head -n 60000\n")
    talker.chmod(0o755)
    runner.context["steps.install.outputs.program"] = str(talker)
    assert runner.step("check").status == 0
    assert 900_000 < len(runner.summary) < 2**20 and "cut" in runner.lines_outside_the_block()[-1]


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_actionlint(project):
    def actionlint(workflow):
        project.write(".github/workflows/resumelint.yml", workflow)
        done = subprocess.run(["actionlint"], capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    project.run("git", "init", "--quiet")
    shutil.copy(ROOT / "action.yml", project.folder)
    example = (EXAMPLES / "ci/resumelint.yml").read_text()
    assert actionlint(example) == (0, "")
    assert 'input "fails-on" is not defined' in actionlint(example.replace("fail-on", "fails-on"))[1]
    # actionlint reads only the inputs of an action, so its steps are checked as those of a workflow.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": list(STEPS.values())}
    assert actionlint(yaml.safe_dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}})) == (0, "")
