"""Suppression comments, RSM902 and --add-noqa, through the command."""

import codecs
import json

import pytest

from tests.front.project import LOOP, LOOP_ROW, RESTARTS, notebook, on_loop

OWN = "# resumelint: ignore[RSM101] only a demo"


def with_loop(text):
    return RESTARTS.replace(LOOP, text)


SILENCED = {
    "code": on_loop("# noqa: RSM101"),
    "among others": on_loop("# why  # NOQA:E501,RSM101 because"),
    "prefix": on_loop("# noqa: RSM1"),
    "bare": on_loop("# noqa"),
    "no code follows": on_loop("# noqa: some-name"),
    "after a backslash": with_loop("for step, (x, y) in enumerate(loader) \\\n:  # noqa: RSM101"),
    "own": on_loop(OWN),
    "own by name": on_loop("# resumelint: ignore[RSM202, enumerate-restarts]"),
    "own on the last line": with_loop(f"for step, (x, y) in enumerate(\n    loader\n):  {OWN}"),
    "own on the first line": with_loop(f"for step, (x, y) in (  {OWN}\n    enumerate(loader)\n):"),
    "own above": with_loop(f"{OWN}\n# and more words\n{LOOP}"),
    "own for the file": f"{RESTARTS}# resumelint: file-ignore[RSM1] a demo\n",
    "flake8's for the file": f"# flake8: noqa\n{RESTARTS}",
}
NOT_SILENCED = {
    "another code": on_loop("# noqa: RSM102, E501"),
    "lower case": on_loop("# noqa: rsm101"),
    "no blank": on_loop("#noqa: RSM101"),
    "noqa on the last line": with_loop("for step, (x, y) in enumerate(\n    loader\n):  # noqa: RSM101"),
    "own for another rule": on_loop("# resumelint: ignore[RSM2]"),
    "own with no rule": on_loop("# resumelint: ignore[]"),
    "own in the body": RESTARTS.replace("loss.backward()", f"loss.backward()  {OWN}"),
    "own in a string": f'TEXT = "# resumelint: file-ignore[ALL]"\n{RESTARTS}',
}


@pytest.mark.parametrize("case", [*SILENCED, *NOT_SILENCED])
def test_comment(project, case):
    project.write("train.py", {**SILENCED, **NOT_SILENCED}[case])
    assert project.codes() == ([] if case in SILENCED else ["RSM101"])
    assert project.codes("--ignore-noqa") == ["RSM101"]


def test_flake8_reads_each_comment_the_same_way(project):
    for number, text in enumerate([*SILENCED.values(), *NOT_SILENCED.values()]):
        project.write(f"train{number:02}.py", text)
    done = project.run("flake8", "--select", "RSM", "--format", "%(path)s", "--jobs", "1")
    assert done.out.replace("./", "").split() == project.files_with_findings()
    assert len(done.out.split()) == len(NOT_SILENCED)


@pytest.mark.parametrize(
    ("comment", "unused"),
    [
        ("# noqa: RSM101, E501", []),
        ("# noqa", []),
        ("# noqa: RSM101, RSM202", ["RSM202"]),
        ("# noqa: RSM101, RSM777", ["RSM777"]),
        ("# noqa: RSM202, RSM902", []),
        ("# resumelint: ignore[RSM101, shared-generator, typo]", ["shared-generator", "typo"]),
    ],
)
def test_unused_suppressions_are_reported_at_the_selector(project, comment, unused):
    project.write("train.py", on_loop(comment))
    line = on_loop(comment).splitlines()[LOOP_ROW - 1]
    findings = project.findings("--select", "RSM902")
    assert [line[found["location"]["column"] - 1 : found["end_location"]["column"] - 1] for found in findings] == unused
    assert "RSM902" not in project.codes("--strict")


def test_unused_suppressions_are_found_in_a_file_that_does_not_train(project):
    project.write("notes.py", "# resumelint: file-ignore[ALL]\nTEXT = '# noqa: RSM101'\n")
    assert project.codes("--select", "ALL") == ["RSM902"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (RESTARTS, on_loop("# noqa: RSM101")),
        (on_loop("# why"), on_loop("# why  # noqa: RSM101")),
        (on_loop("# noqa: E501 too long"), on_loop("# noqa: E501, RSM101 too long")),
        (on_loop(""), on_loop("# noqa: RSM101")),
        (SILENCED["after a backslash"].replace("  # noqa: RSM101", ""), SILENCED["after a backslash"]),
    ],
    ids=["bare line", "comment", "noqa", "trailing blanks", "backslash"],
)
def test_add_noqa_changes_one_line_and_keeps_the_form_of_the_file(project, before, after):
    def as_windows_saves(text):
        return codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode()

    path = project.write("train.py", as_windows_saves(before))
    for added in ("1 finding", "0 findings"):
        done = project.lint("--add-noqa")
        assert (done.status, done.err) == (0, f"Suppressed {added}.\n")
        assert path.read_bytes() == as_windows_saves(after)


def test_add_noqa_in_a_notebook(project):
    setup, loop = RESTARTS.split(LOOP)
    project.write("train.ipynb", notebook("!echo it's\n%matplotlib inline", setup, LOOP + loop))
    assert [(found["cell"], found["location"]["row"]) for found in project.findings()] == [(3, 1)]
    assert project.lint("--add-noqa").status == 0
    assert json.loads(project.read("train.ipynb"))["cells"][2]["source"][0] == f"{LOOP}  # noqa: RSM101\n"
    assert project.codes("--extend-select", "RSM902") == []
