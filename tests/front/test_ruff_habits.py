"""The words that users bring from ruff. Each test runs on the installed ruff too, so both must behave alike."""

import io
import json
import sys
from dataclasses import dataclass
from xml.etree import ElementTree

import pytest

from tests.front.project import BROKEN, RESTARTS, Project

CLEAN = "print()\n"


@dataclass
class Tool:
    name: str
    faulty: str
    """Has one finding, with a safe fix."""
    code: str
    rule: str
    project: Project
    monkeypatch: pytest.MonkeyPatch

    def __call__(self, *words, stdin=""):
        if self.name == "ruff":
            return self.project.run("ruff", *words, stdin=stdin)
        self.monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        return self.project.lint(*words)

    def check(self, *words, **options):
        return self("check", *words, **options)

    @property
    def has_fixed(self):
        return self.project.read("train.py") != self.faulty


@pytest.fixture(
    params=[("ruff", "import os\n", "F401", "unused-import"), ("resumelint", RESTARTS, "RSM101", "enumerate-restarts")],
    ids=lambda param: param[0],
)
def tool(request, project, monkeypatch):
    monkeypatch.delenv("CI_PROJECT_DIR", raising=False)
    tool = Tool(*request.param, project, monkeypatch)
    project.write("ruff.toml", 'lint.select = ["F"]\n')
    project.write("train.py", tool.faulty)
    return tool


def test_check(tool, project):
    project.write("clean.py", CLEAN)
    assert [tool.check(*words).status for words in ([], ["."], ["clean.py"])] == [1, 1, 0]
    assert tool("--color", "never", "-q", "check", "clean.py").status == 0


def test_rule(tool):
    page = tool("rule", tool.code)
    assert page.status == 0 and tool.rule in page.out.splitlines()[0]
    assert tool("rule", tool.rule).out == page.out
    assert page.out.strip() in tool("rule", "--all").out
    one = json.loads(tool("rule", tool.code, "--output-format", "json").out)
    assert (one["code"], one["name"]) == (tool.code, tool.rule) and {"summary", "fix", "explanation"} <= one.keys()
    assert one in json.loads(tool("rule", "--all", "--output-format", "json").out)
    assert [tool("rule", *words).status for words in ([], ["XYZ999"], [tool.code, "--all"])] == [2, 2, 2]


def test_quiet_prints_findings_alone(tool, project):
    done = tool.check("-q", "--output-format", "concise")
    assert (done.status, len(done.out.splitlines()), done.err) == (1, 1, "")
    assert tool.check("-q", "--diff").err == ""
    project.write("empty/notes.txt", "")
    for words in (["empty"], ["--fix"], []):
        done = tool.check("-q", *words)
        assert (done.status, done.out, done.err) == (0, "", "")
    assert tool.check("-q", "--config", "missing.toml").err


def test_verbose_adds_to_standard_error(tool, project):
    done = tool.check("-v", "-n")
    assert done.out == tool.check().out and str(project.folder / "train.py") in done.err
    assert tool.check("-q", "-v").status == 2


def test_no_cache(tool, project, monkeypatch):
    for name in ("RESUMELINT_CACHE_DIR", "RUFF_CACHE_DIR"):
        monkeypatch.setenv(name, str(project.folder / "cache"))
    assert tool.check("-n").status == 1 and not (project.folder / "cache").exists()
    assert tool.check().status == 1 and (project.folder / "cache").exists()


@pytest.mark.parametrize(
    ("words", "fixes"),
    [("--no-fix", False), ("--fix --no-fix", False), ("--no-fix --fix", True), ("--fix-only --no-fix", True)],
)
def test_no_fix(tool, words, fixes):
    assert (tool.check(*words.split()).status, tool.has_fixed) == (0 if fixes else 1, fixes)


def test_fix_only_passes_over_what_is_left(tool, project):
    assert (tool.check("--fix-only", "--diff").status, tool.has_fixed) == (1, False)
    piped = tool.check("--fix-only", "-", stdin=tool.faulty)
    project.write("broken.py", BROKEN)
    done = tool.check("--fix-only")
    assert (done.status, tool.has_fixed, done.out[:7], len(done.out.splitlines())) == (0, True, "Fixed 1", 1)
    assert (piped.status, piped.out, piped.err[:7]) == (0, project.read("train.py"), "Fixed 1")
    assert (tool.check("--fix-only").out, tool.check().status) == ("", 1)


def test_extend_exclude_adds_to_the_configured_patterns(tool, project):
    for name in ("ruff.toml", "resumelint.toml"):
        project.write(name, 'exclude = ["a.py"]\n')
    for name in "abc":
        project.write(f"{name}.py", CLEAN)
    assert (
        tool.check("--show-files", "--extend-exclude", "b.py,c.py,ruff.toml").out == f"{project.folder / 'train.py'}\n"
    )


def test_output_file(tool, project):
    done = tool.check("-o", "new/folder/report.txt", "--color", "always")
    assert (done.status, done.out, done.err) == (1, "", "")
    assert project.read("new/folder/report.txt") == tool.check().out
    tool.check("--output-file", "report.json", "--output-format", "json")
    assert [finding["code"] for finding in json.loads(project.read("report.json"))] == [tool.code]


def test_a_patch_and_repaired_source_stay_on_standard_output(tool, project):
    assert tool.check("--diff", "-o", "report.txt").out.startswith("--- train.py")
    assert "Would fix 1" in project.read("report.txt")
    done = tool.check("--fix", "-o", "report.txt", "-", stdin=tool.faulty)
    assert done.out == tool.check("--fix", "-", stdin=tool.faulty).out


def test_show_files_and_settings(tool, project):
    project.write("empty/notes.txt", "")
    done = tool.check("--show-settings", "train.py")
    assert done.status == 0 and done.out.startswith(f'Resolved settings for: "{project.folder / "train.py"}"\n')
    assert f"{tool.rule} ({tool.code})," in done.out
    assert f"({tool.code})" not in tool.check("--show-settings", "--ignore", tool.code, "train.py").out
    nothing = tool.check("--show-files", "empty")
    assert (nothing.status, nothing.out, nothing.err[:8]) == (0, "", "warning:")
    assert (tool.check("--show-settings", "empty").status, tool.check("--show-settings", "--show-files").status) == (
        2,
        2,
    )


@pytest.mark.parametrize(
    ("variable", "when", "coloured"),
    [("NO_COLOR", "always", True), ("FORCE_COLOR", "never", False), ("FORCE_COLOR", "auto", True)],
)
def test_color_outranks_the_environment(tool, monkeypatch, variable, when, coloured):
    monkeypatch.setenv(variable, "1")
    assert ("\x1b[" in tool.check("--color", when).out) == coloured


def test_gitlab(tool, project, monkeypatch):
    [finding] = json.loads(tool.check("--output-format", "gitlab").out)
    assert list(finding) == ["check_name", "description", "severity", "fingerprint", "location"]
    assert (finding["check_name"], finding["severity"], finding["location"]["path"]) == (tool.code, "major", "train.py")
    assert finding["description"].startswith(f"{tool.code}: ")
    [plain] = json.loads(tool.check("--output-format", "json").out)
    for ours, theirs in (("begin", "location"), ("end", "end_location")):
        assert finding["location"]["positions"][ours] == {
            "line": plain[theirs]["row"],
            "column": plain[theirs]["column"],
        }
    monkeypatch.setenv("CI_PROJECT_DIR", str(project.folder.parent))
    assert json.loads(tool.check("--output-format", "gitlab").out)[0]["location"]["path"] == "project/train.py"
    project.write("train.py", CLEAN)
    assert json.loads(tool.check("--output-format", "gitlab").out) == []


def test_junit(tool, project):
    def elements():
        return [
            (each.tag, each.attrib)
            for each in ElementTree.fromstring(tool.check("--output-format", "junit").out).iter()
        ]

    [plain] = json.loads(tool.check("--output-format", "json").out)
    at = {"line": str(plain["location"]["row"]), "column": str(plain["location"]["column"])}
    counts, package = {"tests": "1", "skipped": "0", "failures": "1", "errors": "0"}, f"org.{tool.name}"
    assert elements() == [
        ("testsuites", {"name": tool.name, **counts}),
        ("testsuite", {"name": str(project.folder / "train.py"), "package": package, **counts}),
        ("testcase", {"name": f"{package}.{tool.code}", "classname": str(project.folder / "train"), **at}),
        ("properties", {}),
        ("property", {"name": "severity", "value": "error"}),
        ("failure", {"message": plain["message"]}),
    ]
    project.write("train.py", CLEAN)
    counts["failures"] = "0"
    assert elements() == [
        ("testsuites", {"name": tool.name, **counts}),
        ("testsuite", {"name": tool.name, "package": package, **counts}),
        ("testcase", {"name": "No errors found", "classname": tool.name}),
    ]
