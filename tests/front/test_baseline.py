"""The baseline, through the command, and its matching of entries."""

import json
from pathlib import Path

import pytest

from resumelint.lint.baseline import Entry, accepted
from tests.front.project import LOOP, RESTARTS, ROOT, SHARED_GENERATOR

NAME = "baseline.json"


def entries(project):
    return [(row["file"], row["code"]) for row in json.loads(project.read(NAME))["findings"]]


def test_only_a_new_finding_is_shown(project):
    project.write("train.py", RESTARTS)
    assert project.lint("--write-baseline", NAME).status == 0
    done = project.lint("--baseline", NAME)
    assert done.status == 0
    assert "No findings (1 more in the baseline)." in done.out

    project.write("copy.py", RESTARTS)
    project.write("train.py", RESTARTS.replace('    optimizer.load_state_dict(saved["optimizer"])\n', ""))
    assert project.codes("--baseline", NAME, "train.py") == ["RSM305"]
    assert project.codes("--baseline", NAME, "copy.py") == ["RSM101"]


def test_it_survives_moved_lines_reformatting_and_a_moved_project(project, monkeypatch):
    project.write("v1/a.py", RESTARTS)
    project.write("v1/b.py", SHARED_GENERATOR)
    project.lint("--write-baseline", f"v1/{NAME}")
    project.write("v1/a.py", "\n\n# moved\n" + RESTARTS.replace(LOOP, f"{LOOP}  # why"))
    style = ["--config", "format.quote-style='single'", "--config", "format.line-ending='cr-lf'", "--line-length", "30"]
    assert "2 files reformatted" in project.run("ruff", "format", "--no-cache", *style).out
    monkeypatch.chdir((project.folder / "v1").rename(project.folder / "v2"))
    assert project.codes() == ["RSM101", "RSM202"]
    assert project.codes("--baseline", NAME) == []


def test_a_configured_baseline_holds_for_every_way_in(project):
    project.write("train.py", RESTARTS)
    project.write("resumelint.toml", f'baseline = "{NAME}"\n')
    assert "no such baseline" in project.lint().err
    for _ in range(2):
        project.lint("--write-baseline", NAME)
        assert entries(project) == [("train.py", "RSM101")]
    assert project.codes() == []
    assert project.run("flake8", "--select", "RSM").out == ""
    assert project.codes("--no-baseline") == ["RSM101"]


def test_writing_part_of_it_keeps_the_rest(project):
    project.write("a.py", RESTARTS)
    project.write("b.py", SHARED_GENERATOR)
    project.write("gone.py", RESTARTS)
    project.lint("--write-baseline", NAME)
    (project.folder / "gone.py").unlink()
    project.write("a.py", "")
    project.lint("--write-baseline", NAME, "a.py")
    assert entries(project) == [("b.py", "RSM202")]
    project.lint("--write-baseline", NAME, "--select", "RSM1")
    assert entries(project) == [("b.py", "RSM202")]


def test_it_is_never_written_over_another_kind_of_file(project):
    project.write("train.py", RESTARTS)
    done = project.lint("--write-baseline", "train.py")
    assert (done.status, project.read("train.py")) == (2, RESTARTS)
    assert "train.py: not a baseline" in done.err


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("<<<<<<< HEAD", "not a baseline"),
        ("[]", "not a baseline"),
        ('{"resumelint-baseline": 2}', "has version 2, and this release reads version 1"),
        ('{"resumelint-baseline": 1, "findings": [{"file": "a.py"}]}', "finding 1 must have"),
    ],
)
def test_a_bad_baseline_is_an_error_even_without_findings(project, content, complaint):
    project.write("empty.py", "")
    project.write(NAME, content)
    done = project.lint("--baseline", NAME)
    assert done.status == 2
    assert f"{NAME}: " in done.err
    assert complaint in done.err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_baseline_as_windows_saves_it(project, encoding):
    project.write("train.py", RESTARTS)
    project.lint("--write-baseline", NAME)
    project.write(NAME, project.read(NAME).replace("\n", "\r\n").encode(encoding))
    assert project.codes("--baseline", NAME) == []


OLD = Entry(Path("train.py"), "RSM301", "save", "text", "message")


@pytest.mark.parametrize(
    ("current", "expected"),
    [
        ([OLD._replace(scope="renamed")], {0}),
        ([OLD._replace(text="edited")], {0}),
        ([OLD._replace(message="reworded")], {0}),
        ([OLD._replace(scope="other", text="other")], set()),
        ([OLD._replace(code="RSM302")], set()),
        ([OLD, OLD], {0}),
        ([OLD._replace(message="another optimizer"), OLD], {1}),
        ([OLD._replace(message="another optimizer"), OLD._replace(text="edited")], {1}),
    ],
)
def test_an_entry_accepts_the_one_finding_most_like_it(current, expected):
    assert accepted([OLD], current) == expected


def test_what_accepted_a_finding_accepts_the_rule_that_takes_it_over(project):
    for name in ("train.py", "storage.py"):
        project.write(name, (ROOT / "fixtures/restore-discarded/faulty/new-objects-dropped" / name).read_text())
    assert project.codes() == ["RSM705"]
    assert project.codes("--ignore", "RSM705") == ["RSM305", "RSM401"]

    project.lint("--ignore", "RSM705", "--write-baseline", NAME)
    assert project.codes("--baseline", NAME) == []

    project.lint("--ignore", "RSM705", "--add-noqa")
    assert "# noqa: RSM401" in project.read("train.py")
    assert project.codes("--extend-select", "RSM902") == []


def test_a_baselines_folder_is_made(project):
    project.write("train.py", RESTARTS)
    assert project.lint("--write-baseline", f"ci/{NAME}").status == 0
    assert project.lint("--baseline", f"ci/{NAME}").status == 0
