"""Reports for CI: where `--output-file` may write, and the user's text in `gitlab` and `junit`."""

import json
import os
from xml.etree import ElementTree

import pytest

from tests.front.project import RESTARTS, SHOWN_ONLY, notebook

ODD_NAME = 'a<b>&"]]>\x1b[31m\n::error::x ##[error]\uffff\u00e9\udcff.py'
ODD_SHOWN = 'a<b>&"]]>\\x1b[31m\\n::error::x #\\x23[error]{}\u00e9\\udcff.py'


@pytest.mark.parametrize(
    "target",
    [
        "train",
        "./train",
        "new/../train",
        "link",
        "hard",
        "helper.py",
        "to-helper",
        "new.IPYNB",
        "resumelint.toml",
        "base.json",
        "model.yaml",
        "folder",
        "",
    ],
)
def test_the_report_never_replaces_what_the_run_reads(project, target):
    files = {
        "train": RESTARTS,
        "helper.py": "x = 1\n",
        "resumelint.toml": 'baseline = "base.json"\nmodel-files = ["model.yaml"]\n',
        "model.yaml": "format: 1\n",
        "folder/notes": "",
    }
    for name, text in files.items():
        project.write(name, text)
    project.lint("helper.py", "--write-baseline", "base.json")
    files["base.json"] = project.read("base.json")
    os.symlink("train", "link")
    os.symlink("helper.py", "to-helper")
    os.link("train", "hard")
    done = project.lint("--fix", "train", "-o", target)
    assert (done.status, done.err[:21]) == (2, "error: --output-file:")
    assert {name: project.read(name) for name in files} == files


def test_an_old_report_is_replaced_only_by_a_run_that_starts(project):
    project.write("train.py", RESTARTS)
    project.write("report.txt", "old")
    assert (project.lint("missing.py", "-o", "report.txt").status, project.read("report.txt")) == (2, "old")
    assert project.lint("-o", "report.txt").status == 1 and "RSM101" in project.read("report.txt")
    done = project.lint("-o", "report.txt/below")
    assert done.status == 2 and "cannot write report.txt/below" in done.err


@pytest.mark.parametrize("form", ["junit", "gitlab"])
def test_odd_text_stays_text(project, form):
    try:
        project.write(ODD_NAME, RESTARTS)
    except (OSError, UnicodeError):
        pytest.skip("the file system refuses this name")
    out = project.lint("--output-format", form).out
    assert out.isascii() and "\x1b" not in out and "##[" not in out
    assert not any(line.lstrip().startswith("::") for line in out.splitlines())
    if form == "gitlab":
        assert json.loads(out)[0]["location"]["path"] == ODD_SHOWN.format("\uffff")
    else:
        [suite], shown = ElementTree.fromstring(out), ODD_SHOWN.format("\\uffff")
        assert suite.get("name") == f"{project.folder}/{shown}" and shown in suite.find("testcase/failure").text


def test_gitlab_tells_like_findings_apart_and_knows_them_when_lines_move(project):
    def report():
        return json.loads(project.lint("--output-format", "gitlab").out)

    project.write("a.py", SHOWN_ONLY)
    project.write("b.ipynb", notebook("pass", SHOWN_ONLY))
    script, cell = report()
    assert script["fingerprint"] != cell["fingerprint"] and script["severity"] == "minor"
    assert cell["location"]["positions"]["begin"]["line"] == 1 and "RSM101: cell 2, line " in cell["description"]
    project.write("a.py", f"\n\n{SHOWN_ONLY}")
    assert report()[0]["fingerprint"] == script["fingerprint"]
