"""What was written for a release, or stored by it, still works.

Each folder here is named after a released commit. Its files came from that commit, and are never regenerated.
"""

import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from tests.compatibility.record import BASELINE
from tests.compatibility.surface import surface
from tests.fixture_cases import FIXTURES, load_case
from tests.rules.linting import concise, copy, lint, write

HERE = Path(__file__).parent
FIRST = HERE / "9c9e361"
RELEASES = sorted(path.parent.name for path in HERE.glob("*/surface.txt"))
STORED = Counter(
    (release, "/".join(entry["file"].split("/")[:3]))
    for release in RELEASES
    for entry in json.loads((HERE / release / BASELINE).read_text())["findings"]
)


@pytest.fixture
def run(tmp_path):
    """Run the command in a project that has a config, two model files, a baseline and a plugin."""
    project = write(shutil.copytree(FIRST / "project", tmp_path / "project"), {})
    (project / "config.toml").rename(project / "resumelint.toml")

    def command(*arguments):
        return subprocess.run(
            [sys.executable, "-m", "resumelint", "--no-cache", *arguments],
            cwd=project,
            env={**os.environ, "PYTHONPATH": str(shutil.copytree(project, tmp_path / "plugin", dirs_exist_ok=True))},
            capture_output=True,
            text=True,
            check=False,
        )

    return command


@pytest.mark.parametrize("release", RELEASES)
def test_every_released_name_parameter_flag_rule_and_field_is_still_there(release):
    promised, offered = set((HERE / release / "surface.txt").read_text().splitlines()), set(surface())
    assert [line for line in promised - offered if " requires " not in line] == []
    assert [line for line in offered - promised if " requires " in line and line.split()[0] in promised] == []


def test_the_config_and_the_model_files_give_the_same_findings(run):
    done = run("--no-baseline", "--ignore", "OLD", "--output-format", "json")
    found = [(Path(each["filename"]).name, each["code"]) for each in json.loads(done.stdout)]
    assert (done.returncode, found) == (1, [("train.py", "RSM103"), ("train.py", "RSM302")])


def test_the_configured_baseline_accepts_them(run):
    done = run("--ignore", "OLD")
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_plugin_gets_the_same_answers_from_every_public_member(run):
    found = run("--select", "OLD", "--output-format", "concise").stdout.splitlines()
    assert [line for line in found if " OLD" in line] == (FIRST / "plugin-findings.txt").read_text().splitlines()


def test_a_plugin_repairs_and_declines(run):
    found = json.loads(run("--select", "OLD102", "--output-format", "json", "plain.py").stdout)
    model, optimizer = (each["fix"] for each in found)
    assert "gc.collect()" in "".join(edit["content"] for edit in model["edits"])
    assert optimizer is None


@pytest.mark.parametrize(("release", "case"), STORED)
def test_a_stored_baseline_still_matches_each_finding(release, case, tmp_path):
    """This fails when a finding has been both reworded and moved since the release."""
    baseline = shutil.copy(HERE / release / BASELINE, tmp_path)
    report = lint([copy(load_case(FIXTURES / case), tmp_path / case)], baseline=baseline, strict=True)
    assert report.baselined == STORED[release, case], concise(report)
