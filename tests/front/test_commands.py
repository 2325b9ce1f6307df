"""Telling a command from a path, and the commands beside `check` and `verify`."""

import gc
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest

from resumelint.cli import server
from tests.front.project import BROKEN, RESTARTS

NAMES = ("check", "rule", "verify", "server", "generate-shell-completion")


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("file", ["{}", "{}/train.py"])
def test_a_path_with_a_commands_name_is_checked(project, name, file):
    project.write(file.format(name), RESTARTS)
    project.write("other.py", RESTARTS)
    project.write("clean.py", "")
    for words in ([name], [name, "clean.py"], ["-q", name, "--select", "RSM1"]):
        assert project.lint(*words, "--show-files").out.count(str(project.folder / file.format(name))) == 1
        done = project.lint(*words, "--output-format", "concise")
        assert done.status == 1 and done.out.startswith(file.format(name)) and "other.py" not in done.out


def test_a_word_that_only_the_command_takes_settles_it(project):
    for name in NAMES:
        project.write(f"{name}/train.py", RESTARTS)
    assert project.lint("rule", "RSM101").out.startswith("# RSM101")
    assert project.lint("rule", "--all").out.startswith("# RSM101")
    assert "complete " in project.lint("generate-shell-completion", "bash").out
    assert project.run("python", "-m", "resumelint", "check", "-", stdin="print()\n").status == 0


def test_all_after_two_dashes_is_a_path(project):
    project.write("--fix", RESTARTS)
    assert (project.lint("--", "--fix").status, project.read("--fix")) == (1, RESTARTS)
    assert "check: no such file" in project.lint("--", "check").err


def test_fix_only_names_what_it_could_not_read(project):
    project.write("train.py", BROKEN)
    assert "RSM901" in project.lint("--fix-only").err


def test_the_server_says_what_to_install(project, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygls", None)
    done = project.lint("server")
    assert (done.status, done.out) == (2, "") and 'pip install ".[lsp]"' in done.err


def test_the_server_starts_beside_its_namesake_and_collects_garbage(project, monkeypatch):
    project.write("server/app.py", "")
    thresholds = []
    monkeypatch.setattr(server, "find_spec", lambda name: name)
    monkeypatch.setitem(
        sys.modules, "resumelint.server", SimpleNamespace(serve=lambda: thresholds.append(gc.get_threshold()))
    )
    project.lint("server", "--stdio")
    assert thresholds == [gc.get_threshold()]


def test_a_check_loads_no_other_command(project):
    code = "import sys; from resumelint.cli import main; main([]); print(*sys.modules)"
    loaded = set(project.run("python", "-c", code).out.split())
    assert "resumelint.cli.check" in loaded
    assert not loaded & {"shtab", "pygls", "xml", "resumelint.verify", "resumelint.cli.rule"}


ASK = {
    "bash": "source ./script; COMP_WORDS=($1); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); "
    '_shtab_resumelint; echo "${COMPREPLY[@]}"',
    "fish": "source ./script; complete -C $argv[-1]",
}


def shell(project, name, *words):
    if not shutil.which(name):
        pytest.skip(f"{name} is not installed")
    project.write("script", project.lint("generate-shell-completion", name).out)
    return subprocess.run([name, *words], capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("name", ASK)
@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("ru", "rule"),
        ("--fix-o", "--fix-only"),
        ("check tr", "train.py"),
        ("check --output-format ju", "junit"),
        ("--select RSM10", "RSM101"),
        ("rule enum", "enumerate-restarts"),
        ("verify --kill", "--kill-points"),
    ],
)
def test_completion(project, name, typed, offered):
    project.write("train.py", "")
    assert offered in shell(project, name, "-c", ASK[name], name, f"resumelint {typed}").split()


def test_completion_offers_paths_where_a_command_may_stand(project):
    project.write("train.py", "")
    assert "-o default" in shell(project, "bash", "-c", "source ./script; complete -p resumelint")
    assert "train.py" in shell(project, "fish", "-c", ASK["fish"], "resumelint tr").split()


def test_the_zsh_script_parses_and_offers_paths(project):
    shell(project, "zsh", "-n", "script")
    assert "_commands; _files}" in project.read("script") and ") _files ;;" in project.read("script")


def test_a_command_after_an_option_that_it_lacks_is_not_taken_for_a_path(project):
    done = project.lint("-q", "verify", "--", "true")
    assert done.status == 2 and "unrecognized arguments: -q" in done.err
