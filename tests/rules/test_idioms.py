"""Scripts in the many styles that people write, each with the findings that it marks and no others."""

import shutil

import pytest

from tests.fixture_cases import FIXTURES, read_marks
from tests.rules.linting import concise, lint, write

SCRIPTS = sorted((FIXTURES / "idioms").glob("*.*.*"))


def test_there_are_scripts():
    assert len(SCRIPTS) > 30


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.name.removesuffix(".py"))
def test_idiom(script, tmp_path):
    if script.is_dir():
        shutil.copytree(script, tmp_path, dirs_exist_ok=True)
    else:
        shutil.copy(script, tmp_path / "train.py")
    marks = {(mark.code, mark.row) for mark in read_marks(tmp_path)}
    report = lint(write(tmp_path, {}))
    assert bool(marks) == (".faulty." in script.name)
    assert {(each.code, each.location.start.row) for each in report.findings} == marks, concise(report)
