"""The plugin, through the real flake8."""

import ast
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import resumelint
from resumelint.flake8_plugin import Plugin
from tests.front.project import EXAMPLES, HELPERS, LOOP, LOOP_ROW, OPTIMIZER_ENTRY, RESTARTS, TRAINER, on_loop


def flake8(project, *args, stdin=""):
    done = project.run("flake8", "--select", "RSM", *args, stdin=stdin)
    assert done.err == ""
    return sorted(line.removeprefix("./") for line in done.out.splitlines())


def as_flake8_shows(project, *args):
    return sorted(
        f"{Path(found['filename']).relative_to(project.folder)}:{found['location']['row']}:"
        f"{found['location']['column']}: {found['code']} {found['message']}"
        for found in project.findings("--no-cache", *args)
    )


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_same_findings_at_the_same_places(project, jobs):
    shutil.copytree(EXAMPLES, project.folder, dirs_exist_ok=True)
    accented = RESTARTS.replace(LOOP, LOOP.replace("step", "\xe9tape")).replace("(step + 1)", "(\xe9tape + 1)")
    project.write("windows.py", f"\ufeff{accented}".replace("\n", "\r\n"))
    project.write("latin.py", f"# coding: latin-1\n{accented}".encode("latin-1"))
    expected = as_flake8_shows(project)
    assert len(expected) == 8
    assert flake8(project, "--jobs", jobs) == expected


def test_a_helper_named_alone_gets_its_finding(project):
    project.write("train.py", TRAINER)
    project.write("checkpoints.py", HELPERS.replace(OPTIMIZER_ENTRY, ""))
    expected = as_flake8_shows(project)
    assert len(expected) == 1
    assert flake8(project, "checkpoints.py") == expected
    assert flake8(project, "train.py") == []


def test_standard_input_is_read_in_place_of_the_file(project):
    project.write("train.py", TRAINER)
    project.write("checkpoints.py", HELPERS)
    unsaved = HELPERS.replace(OPTIMIZER_ENTRY, "")
    (line,) = flake8(project, "--stdin-display-name", "checkpoints.py", "-", stdin=unsaved)
    assert " RSM301 " in line
    (line,) = flake8(project, "-", stdin=RESTARTS)
    assert line.startswith(f"stdin:{LOOP_ROW}:")


def test_only_our_configuration_turns_on_the_strict_rules(project):
    project.write("train.py", on_loop("# noqa: RSM101"))
    project.write("old/train.py", RESTARTS)
    project.write("pyproject.toml", '[tool.resumelint]\nexclude = ["old"]\n')
    assert flake8(project, "--extend-select", "RSM503", "--ignore", "E501") == []
    project.write("pyproject.toml", '[tool.resumelint]\nexclude = ["old"]\nstrict = true\n')
    assert [line.split()[1] for line in flake8(project)] == ["RSM503"]
    assert [line.split()[1] for line in flake8(project, "--disable-noqa")] == ["RSM101", "RSM503"]


def test_bad_configuration_does_not_abort_flake8(project):
    project.write("train.py", "import os\n")
    project.write("resumelint.toml", "selct = []\n")
    ours, theirs = sorted(flake8(project, "--extend-select", "F"), reverse=True)
    assert "RSM901 resumelint could not check this file: " in ours
    assert "unknown key `selct`" in ours
    assert " F401 " in theirs


def test_an_internal_error_becomes_a_report(project, monkeypatch):
    monkeypatch.setattr(resumelint, "check", lambda *args, **kwargs: 1 / 0, raising=False)
    ((row, column, text, _),) = Plugin(ast.parse(""), "train.py", []).run()
    assert (row, column) == (1, 0)
    assert "internal error: ZeroDivisionError" in text


def test_broken_configuration_of_one_folder_leaves_the_others_checked(project):
    project.write("train.py", RESTARTS)
    project.write("other/tool.py", "import os\n")
    project.write("other/resumelint.toml", "selct = []\n")
    assert [line.split()[1] for line in flake8(project)] == ["RSM901", "RSM101"]


def test_what_flake8_excludes_is_not_analysed(project):
    for name in ("a.py", "b.py", "old/c.py"):
        project.write(name, RESTARTS)
    assert [line[:4] for line in flake8(project, "--extend-exclude", "old")] == ["a.py", "b.py"]
    assert len(list(project.folder.glob(".resumelint_cache/file-*"))) == 2


def test_through_the_api_of_flake8_each_call_sees_the_files_as_they_are(project):
    for name in ("a.py", "b.py"):
        project.write(name, RESTARTS)
    program = """
import pathlib
from flake8.api.legacy import get_style_guide
from flake8.main.options import JobsArgument

guide, names = get_style_guide(select=["RSM"], jobs=JobsArgument("1")), ["a.py", "b.py"]
assert not pathlib.Path(".resumelint_cache").exists()
guide.check_files(names)
pathlib.Path("a.py").write_text("")
guide.check_files(names)
"""
    done = subprocess.run([sys.executable, "-c", program], cwd=project.folder, capture_output=True, text=True)
    assert ([line[:4] for line in done.stdout.splitlines()], done.stderr) == (["a.py", "b.py", "b.py"], "")
