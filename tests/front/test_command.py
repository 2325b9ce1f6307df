"""The command: exit status, usage, standard input, what it prints, and what it loads."""

import json
import os
import subprocess

import pytest

import resumelint
from resumelint.config import catalogue
from resumelint.lint import runner
from tests.front.project import BROKEN, EXAMPLES, HELPERS, LOOP_ROW, RESTARTS, SHOWN_ONLY, TRAINER, program


def test_the_examples_show_the_core_hazards(project):
    codes = sorted(project.codes("--no-cache", str(EXAMPLES)))
    assert codes == ["RSM101", "RSM102", "RSM103", "RSM201", "RSM202", "RSM302"]


@pytest.mark.parametrize(
    ("script", "flags", "status"),
    [
        ("print()\n", [], 0),
        (RESTARTS, [], 1),
        (RESTARTS, ["--exit-zero"], 0),
        (RESTARTS, ["--fail-on", "error"], 1),
        (SHOWN_ONLY, [], 1),
        (SHOWN_ONLY, ["--fail-on", "error"], 0),
        (BROKEN, ["--select", "RSM101"], 1),
    ],
    ids=["clean", "error", "exit-zero", "fail-on error", "warning", "warning allowed", "unreadable"],
)
def test_exit_status(project, script, flags, status):
    project.write("train.py", script)
    assert project.lint(*flags).status == status


@pytest.mark.parametrize(
    ("args", "complaint"),
    [
        (["train.py", "missing.py"], "missing.py: no such file or folder"),
        (["--exit-zero", "--select", "RSM1001"], "--select: unknown rule `RSM1001`; the nearest valid one is `RSM101`"),
        (["--explain", "shared-generators"], "the nearest valid one is `shared-generator`"),
        (["--config", "missing.toml"], "missing.toml: No such file"),
        (["--jobs", "0"], "must be a whole number from 1"),
        (["--fix", "--add-noqa"], "--fix cannot be used with --add-noqa"),
        (["-", "train.py"], "standard input cannot be checked together with other paths"),
        (["--inventory", "--output-format", "sarif"], "--inventory prints text or json"),
    ],
)
def test_bad_usage(project, args, complaint):
    project.write("train.py", RESTARTS)
    done = project.lint(*args)
    assert (done.status, done.out) == (2, "")
    assert complaint in done.err


def test_no_files_is_a_warning(project):
    done = project.lint()
    assert (done.status, done.err) == (0, "warning: no Python files found under the given paths\n")


def test_an_unreadable_file_does_not_stop_the_others(project):
    project.write("a.py", BROKEN)
    project.write("b.py", RESTARTS)
    assert project.codes() == ["RSM901", "RSM101"]
    done = project.lint("--inventory")
    assert (done.status, done.err[:7]) == (1, "a.py:3:")


def test_a_crash_is_status_2_and_ctrl_c_is_130(project, monkeypatch):
    project.write("train.py", RESTARTS)
    for error, status, words in [(ZeroDivisionError, 2, "error: internal error"), (KeyboardInterrupt, 130, "")]:

        def fail(*args, error=error, **kwargs):
            raise error

        monkeypatch.setattr(runner, "run", fail)
        done = project.lint("--exit-zero")
        assert (done.status, done.err.split("\n")[0]) == (status, words)


def test_summary_goes_to_standard_error_for_machine_formats(project):
    project.write("train.py", RESTARTS)
    project.write("fresh.py", RESTARTS[: RESTARTS.index("if os.path")] + RESTARTS[RESTARTS.index("for step") :])
    summary = "Checked 2 files: 2 training runs, of which 1 resumes.\nFollowed "
    for form in ("full", "concise", "json", "sarif", "github"):
        done = project.lint("--output-format", form)
        assert (summary in done.out, summary in done.err) == (
            form in ("full", "concise"),
            form not in ("full", "concise"),
        )


def test_inventory(project):
    project.write("train.py", TRAINER)
    helpers = project.write("checkpoints.py", HELPERS)
    (run,) = json.loads(project.lint("--inventory", "--output-format", "json").out)
    (optimizer,) = [row for row in run["state"] if row["role"] == "optimizer"]
    assert run["resumes"]
    assert (optimizer["saved"]["status"], optimizer["saved"]["place"]["filename"]) == ("yes", str(helpers))
    done = project.lint("--inventory")
    assert done.status == 0
    assert ["optimizer", "optimizer", "train.py:8"] in [line.split()[:3] for line in done.out.splitlines()]


def test_statistics(project):
    for name, script in [("a.py", BROKEN), ("b.py", RESTARTS), ("c.py", RESTARTS)]:
        project.write(name, script)
    rows = project.findings("--statistics")
    assert [(row["code"], row["count"]) for row in rows] == [("RSM101", 2), ("RSM901", 1)]
    assert project.lint("--statistics").out.splitlines()[1] == "1  RSM901  [ ] unreadable-file"


def test_explain_and_list_rules(project):
    page = project.lint("--explain", "shared-generator").out
    assert page == project.lint("--explain", "rsm202").out
    assert page.startswith("# RSM202 shared-generator\n")
    assert catalogue.rule("RSM202").faulty in page
    listed = [line.split()[0] for line in project.lint("--list-rules").out.splitlines()[1:]]
    assert listed == project.codes("--list-rules") == list(catalogue.index())


def test_module_and_version(project):
    assert project.run("python", "-m", "resumelint", "--version").out == f"resumelint {resumelint.__version__}\n"


def test_standard_input_stands_in_for_the_file(project):
    project.write("jobs/train.py", "print()\n")
    project.write("old/resumelint.toml", 'exclude = ["*.py"]\n')
    concise = ["--output-format", "concise"]
    done = project.run("resumelint", *concise, "--stdin-filename", "jobs/train.py", "-", stdin=RESTARTS)
    assert (done.status, done.out.split(":")[:2]) == (1, ["jobs/train.py", str(LOOP_ROW)])
    assert project.run("resumelint", *concise, "-", stdin=RESTARTS).out.startswith(f"-:{LOOP_ROW}:")
    assert project.run("resumelint", "--force-exclude", "--stdin-filename", "old/new.py", stdin=RESTARTS).status == 0


def test_a_closed_pipe_ends_quietly(project):
    project.write("train.py", RESTARTS)
    read_end, write_end = os.pipe()
    os.close(read_end)
    done = subprocess.run([program("resumelint")], stdout=write_end, stderr=subprocess.PIPE)
    os.close(write_end)
    assert (done.returncode, done.stderr) == (1, b"")


@pytest.mark.skipif(os.name != "posix", reason="needs a shell that can close a stream")
@pytest.mark.parametrize(
    ("words", "expected"), [(">&-", (1, "")), ("2>&-", (1, "")), ("- <&-", (2, "error: standard input is closed\n"))]
)
def test_a_stream_that_is_closed_from_the_start(project, words, expected):
    project.write("train.py", RESTARTS)
    done = subprocess.run(["sh", "-c", f'"$0" {words}', program("resumelint")], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == expected


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs Linux's always-full device")
def test_a_report_that_cannot_be_written_is_a_failure(project):
    project.write("empty.py", "")
    with open("/dev/full", "w") as full:
        done = subprocess.run([program("resumelint"), "--list-rules"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (2, "error: cannot write the output: No space left on device\n")


@pytest.mark.parametrize(("variables", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)])
def test_colour_on_a_terminal(project, variables, coloured):
    pty = pytest.importorskip("pty")
    project.write("empty.py", "")
    reader, terminal = pty.openpty()
    subprocess.run([program("resumelint"), "missing.py"], stderr=terminal, env={**os.environ, **variables})
    shown = os.read(reader, 1000)
    os.close(reader), os.close(terminal)
    assert b"missing.py" in shown
    assert (b"\x1b[" in shown) == coloured


def modules_after(project, code):
    return set(project.run("python", "-c", f"import sys\n{code}\nprint(*sys.modules)").out.splitlines()[-1].split())


def test_importing_the_package_loads_nothing(project):
    assert {name for name in modules_after(project, "import resumelint") if "resumelint" in name} == {"resumelint"}


def test_a_check_does_not_load_the_slow_parts_of_libcst(project):
    project.write("train.py", RESTARTS)
    loaded = modules_after(project, "from resumelint.cli.command import main; main([])")
    assert "libcst" in loaded
    assert not {"libcst.matchers", "libcst.codemod"} & loaded


@pytest.mark.parametrize("script", ["print()\n", RESTARTS], ids=["unrelated", "trainer"])
def test_a_cached_run_loads_no_parser(project, script):
    project.write("train.py", script)
    project.lint()
    assert not {"libcst", "yaml"} & modules_after(project, "from resumelint.cli.command import main; main([])")
