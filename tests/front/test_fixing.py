"""--fix, --diff, the public API and the libcst codemod."""

import json
import shutil

import pytest

import resumelint
from resumelint.edits import write
from tests.front.project import (
    EXAMPLES,
    HELPERS,
    LOOP,
    OPTIMIZER_ENTRY,
    RESTARTS,
    SHARED_GENERATOR,
    TRAINER,
    notebook,
    on_loop,
)

PLAIN_LOADER = RESTARTS.replace(LOOP, "for x, y in loader:\n    step += 1")
for old, new in [
    ("from torchdata.stateful_dataloader import StatefulDataLoader\n", ""),
    ("import TensorDataset", "import DataLoader, TensorDataset"),
    ("StatefulDataLoader(", "DataLoader("),
    ("\nif os.path", "\nstep = 0\nif os.path"),
    ('loader.load_state_dict(saved["loader"])', 'step = saved["step"]'),
    ('"loader": loader.state_dict()', '"step": step'),
]:
    PLAIN_LOADER = PLAIN_LOADER.replace(old, new)


def repaired(project):
    path = project.folder / "train.py"
    return resumelint.fix(path, write=False, sources={path: RESTARTS.encode()}).changes[path][1].decode()


def test_fix_repairs_the_examples_and_then_changes_nothing(project):
    shutil.copytree(EXAMPLES, project.folder, dirs_exist_ok=True)
    done = project.lint("--fix")
    assert done.status == 0, done.out
    assert done.out.endswith("No findings left.\n")
    again = project.lint("--diff")
    assert (again.status, again.out) == (0, "")


@pytest.mark.parametrize(
    "data",
    [
        RESTARTS.encode(),
        RESTARTS.rstrip().replace("\n", "\r\n").encode(),
        f"# coding: latin-1\n{RESTARTS}".replace(LOOP, f"{LOOP}  # caf\xe9").encode("latin-1"),
    ],
    ids=["plain", "crlf without a last newline", "latin-1"],
)
def test_diff_writes_nothing_and_applies_to_what_fix_writes(project, data):
    path = project.write('a "b".py', data)
    done = project.run(
        "python", "-c", "import os, sys; os.system(sys.executable + ' -m resumelint --diff > fix.patch')"
    )
    assert path.read_bytes() == data
    assert "Would fix 1 finding in 1 file" in done.err
    project.lint("--fix")
    fixed = path.read_bytes()
    path.write_bytes(data)
    assert project.run("git", "apply", "-p0", "fix.patch").status == 0
    assert path.read_bytes() == fixed != data


def test_diff_fails_if_there_is_one(project):
    project.write("train.py", RESTARTS)
    done = project.lint("--diff", "--fix")
    assert (done.status, project.read("train.py")) == (1, RESTARTS)
    assert done.out.startswith("--- train.py\n+++ train.py\n@@ ")


def test_a_diff_in_a_ci_log_holds_no_command(project, monkeypatch):
    project.write("train.py", on_loop("# \x1b[2J ##[group]"))
    assert "# \x1b[2J ##[group]" in project.lint("--diff").out
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    assert "# \\x1b[2J #\\x23[group]" in project.lint("--diff").out


def test_an_unsafe_fix_needs_its_flag(project):
    project.write("train.py", PLAIN_LOADER)
    done = project.lint("--fix")
    assert (done.status, project.read("train.py")) == (1, PLAIN_LOADER)
    assert "1 fixable only with --fix --unsafe-fixes." in done.out
    assert project.lint("--fix", "--unsafe-fixes").status == 0
    assert "StatefulDataLoader" in project.read("train.py")


def test_a_fix_that_changes_random_draws_says_so(project):
    project.write("train.py", SHARED_GENERATOR)
    assert "train.py: RSM202: a given seed may give other random draws" in project.lint("--fix").err


def test_suppressed_and_baselined_findings_are_not_fixed(project):
    project.write("a.py", on_loop("# noqa: RSM101"))
    project.write("b.py", RESTARTS)
    project.lint("--write-baseline", "baseline.json")
    project.write("c.py", RESTARTS)
    assert project.lint("--fix", "--baseline", "baseline.json").status == 0
    assert (project.read("a.py"), project.read("b.py")) == (on_loop("# noqa: RSM101"), RESTARTS)
    assert project.read("c.py") != RESTARTS


@pytest.mark.parametrize("flag", ["--fix", "--add-noqa"])
def test_only_named_files_are_written(project, flag):
    faulty = HELPERS.replace(OPTIMIZER_ENTRY, "")
    project.write("train.py", TRAINER)
    project.write("checkpoints.py", faulty)
    done = project.lint(flag, "train.py")
    assert (done.status, project.read("checkpoints.py"), project.read("train.py")) == (1, faulty, TRAINER)
    assert flag != "--fix" or "checkpoints.py" in done.err
    assert project.lint(flag).status == 0


def test_a_file_that_is_not_written_keeps_its_finding(project, monkeypatch):
    path = project.write("train.py", RESTARTS)
    real_write = write.write

    def save_meanwhile(changes, groups):
        path.write_text(RESTARTS + "# edited\n")
        return real_write(changes, groups)

    monkeypatch.setattr(write, "write", save_meanwhile)
    done = project.lint("--fix")
    assert (done.status, project.read("train.py")) == (2, RESTARTS + "# edited\n")
    assert "train.py" in done.err
    assert "Found 1 error." in done.out
    assert "Fixed" not in done.out


def test_fix_on_standard_input_prints_the_source(project):
    project.write("train.py", "print()\n")
    done = project.run("resumelint", "--fix", "--stdin-filename", "train.py", "-", stdin=RESTARTS)
    assert (done.status, done.out, project.read("train.py")) == (0, repaired(project), "print()\n")
    assert project.run("resumelint", "--fix", "-", stdin="print()\r\n").out == "print()\r\n"


def test_fix_in_a_notebook(project):
    project.write("train.ipynb", notebook("%matplotlib inline", RESTARTS))
    assert project.lint("--fix").status == 0
    assert json.loads(project.read("train.ipynb")) == json.loads(notebook("%matplotlib inline", repaired(project)))


def test_libcst_codemod(project):
    project.write("train.py", RESTARTS)
    project.write("other.py", SHARED_GENERATOR)
    command = ["-m", "libcst.tool", "codemod", "-x", "resumelint.codemod.FixResume", "--no-format", "--jobs", "1"]
    done = project.run("python", *command, "--select", "RSM1", ".")
    assert done.status == 0, done.err
    assert (project.read("train.py"), project.read("other.py")) == (repaired(project), SHARED_GENERATOR)


def test_public_api(project):
    path = project.write("train.py", RESTARTS)
    assert all(getattr(resumelint, name).__name__ == name for name in resumelint.__all__)
    report = resumelint.check("train.py")
    assert ([found.code for found in report.findings], report.files) == (["RSM101"], (path,))
    assert resumelint.check([path], resumelint.Options(ignore=["RSM1"])).findings == ()
    with pytest.raises(resumelint.ConfigError, match="unknown rule `RSM8`"):
        resumelint.check(path, resumelint.Options(select=["RSM8"]))
    with pytest.raises(TypeError, match="list of strings"):
        resumelint.Options(exclude="old")
    with pytest.raises(FileNotFoundError):
        resumelint.check("missing.py")
    with pytest.raises(ValueError, match="write=False"):
        resumelint.fix(path, sources={path: b""})
    with pytest.raises(AttributeError):
        resumelint.Linter  # noqa: B018


def test_the_summary_names_the_files_that_a_fix_needs_too(project):
    project.write("train.py", TRAINER)
    project.write("checkpoints.py", HELPERS.replace(OPTIMIZER_ENTRY, ""))
    assert "so name checkpoints.py too." in project.lint("train.py").out
    assert "so name" not in project.lint().out
