"""Configuration files, through the command."""

import codecs

import pytest

from tests.front.project import HELPERS, OPTIMIZER_ENTRY, RESTARTS, TRAINER

IGNORE = 'ignore = ["RSM101"]\n'


def test_each_file_takes_the_nearest_configuration(project):
    for name in ("train.py", "a/deep/train.py", "b/train.py", "c/train.py"):
        project.write(name, RESTARTS)
    project.write("pyproject.toml", f"[tool.resumelint]\n{IGNORE}")
    project.write("a/resumelint.toml", "")
    project.write("b/pyproject.toml", '[project]\ndependencies = ["resumelint"]\n')
    project.write("c/pyproject.toml", "not TOML, and not ours")
    assert project.files_with_findings() == ["a/deep/train.py"]
    assert project.files_with_findings("train.py", "a/deep/train.py") == ["a/deep/train.py"]


def test_own_file_wins_over_pyproject_in_one_folder(project):
    project.write("train.py", RESTARTS)
    project.write("pyproject.toml", f"[tool.resumelint]\n{IGNORE}")
    project.write("resumelint.toml", "")
    assert project.codes() == ["RSM101"]


def test_options_are_laid_over_the_file(project):
    project.write("train.py", RESTARTS)
    project.write("resumelint.toml", IGNORE)
    project.write("ci/strict.toml", f"{IGNORE}strict = true\n")
    assert project.codes() == []
    assert project.codes("--isolated") == ["RSM101"]
    assert project.codes("--select", "RSM1") == ["RSM101"]
    assert project.codes("--config", "ci/strict.toml") == project.codes("--strict") == ["RSM503"]


@pytest.mark.parametrize(
    ("table", "left"),
    [
        ('"old/" = ["RSM1"]', ["new/demo.py", "train.py"]),
        ('"demo.py" = ["enumerate-restarts"]', ["train.py"]),
        ('"!new/*" = ["ALL"]', ["new/demo.py"]),
        ('"*.py" = ["RSM2"]', ["new/demo.py", "old/demo.py", "train.py"]),
    ],
)
def test_per_file_ignores(project, table, left):
    for name in ("train.py", "old/demo.py", "new/demo.py"):
        project.write(name, RESTARTS)
    project.write("resumelint.toml", f"[per-file-ignores]\n{table}\n")
    assert project.files_with_findings() == left


def test_an_excluded_file_is_checked_if_named_unless_forced(project):
    project.write("old/train.py", RESTARTS)
    project.write("resumelint.toml", 'exclude = ["old"]\n')
    assert project.codes() == []
    assert project.codes("old/train.py") == ["RSM101"]
    assert project.codes("--force-exclude", "old/train.py") == []


@pytest.mark.parametrize("config", [None, "resumelint.toml", "sub/resumelint.toml", "sub/a/resumelint.toml"])
@pytest.mark.parametrize("pattern", ["old", "a/old", "./a/old/", "*/old/*.py", "**/old"])
def test_exclude_option_is_relative_to_the_working_directory(project, monkeypatch, config, pattern):
    project.write("sub/a/old/train.py", RESTARTS)
    project.write("sub/a/train.py", RESTARTS)
    if config:
        project.write(config, "")
    monkeypatch.chdir("sub")
    assert project.files_with_findings("--exclude", pattern) == ["sub/a/train.py"]


def test_source_roots_lead_to_a_helper(project):
    project.write("jobs/train.py", TRAINER)
    project.write("shared/python/checkpoints.py", HELPERS.replace(OPTIMIZER_ENTRY, ""))
    project.write("resumelint.toml", "")
    assert project.codes() == []
    project.write("resumelint.toml", 'source-roots = ["shared/python"]\n')
    assert project.codes() == ["RSM301"]


def test_versions_decide_a_rule(project):
    project.write("train.py", RESTARTS.replace('"loader": loader', '"when": datetime.now(), "loader": loader'))
    project.write("train.py", "from datetime import datetime\n" + project.read("train.py"))
    for version, expected in [("2.5.1", []), ("2.6.0", ["RSM501"])]:
        project.write("resumelint.toml", f'select = ["RSM501"]\nversions.torch = "{version}"\n')
        assert project.codes() == expected


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ('selct = ["RSM1"]', "unknown key `selct`; the nearest valid one is `select`"),
        ("per_file_ignores = {}", "the nearest valid one is `per-file-ignores`"),
        ('ignore = ["enumerate-restart"]', "`ignore`: unknown rule `enumerate-restart`; the nearest valid one is `enu"),
        ('select = ["rsm101"]', "the nearest valid one is `RSM101`"),
        ('per-file-ignores = {"a.py" = ["RSM8"]}', '`per-file-ignores."a.py"`: unknown rule `RSM8`'),
        ('select = "RSM1"', "`select` must be a list of strings"),
        ('strict = "yes"', "`strict` must be true or false"),
        ("versions.accelerate = 1.10", "`versions.accelerate` must be a version in quotes"),
        ('versions.accelerate = ">=1"', "`versions.accelerate` must be one release"),
        ('versions.acelerate = "1.0"', "the nearest valid one is `accelerate`"),
        ('source-roots = ["lib"]', "`source-roots` names `lib`, and there is no such folder"),
        ('model-files = ["lab.yaml"]', "`model-files` names `lab.yaml`, and there is no such file"),
        ('exclude = ["old\\\\"]', "is not a valid pattern"),
        ("select = [", "not valid TOML"),
    ],
)
def test_bad_configuration_names_the_file_and_the_cause(project, content, complaint):
    project.write("sub/train.py", RESTARTS)
    path = project.write("sub/resumelint.toml", content)
    done = project.lint()
    assert (done.status, done.out) == (2, "")
    assert done.err.startswith(f"error: {path}: ")
    assert complaint in done.err


def test_bad_model_file_stops_the_run(project):
    project.write("train.py", RESTARTS)
    project.write("lab.yaml", "[unclosed")
    project.write("resumelint.toml", 'model-files = ["lab.yaml"]\n')
    done = project.lint()
    assert (done.status, done.out) == (2, "")
    assert "lab.yaml" in done.err


@pytest.mark.parametrize(
    "data",
    [
        codecs.BOM_UTF8 + IGNORE.encode(),
        IGNORE.encode("utf-16"),
        f"# x\n{IGNORE}".replace("\n", "\r\n").encode(),
        f"# caf\xe9\n{IGNORE}".encode("cp1252"),
    ],
)
def test_configuration_as_windows_saves_it(project, data):
    project.write("train.py", RESTARTS)
    project.write("resumelint.toml", data)
    assert project.codes() == []
