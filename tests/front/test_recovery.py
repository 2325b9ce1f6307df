"""What the next run does with a fix whose process was killed, and with journals that no such process wrote."""

import json
import os
import signal
import subprocess
import sys

import pytest

WRITER = """
import os, pathlib, signal, sys
from resumelint.edits.write import write

name, number, ending = sys.argv[1:]
real, calls = getattr(os, name), []

def call(*arguments):
    calls.append(arguments)
    if len(calls) == int(number):
        os.kill(os.getpid(), getattr(signal, ending))
    return real(*arguments)

setattr(os, name, call)
paths = [pathlib.Path(name).absolute() for name in ("a.py", "lib/b.py")]
write({path: (path.read_bytes(), path.read_bytes() + b"fixed = 1\\n") for path in paths}, [frozenset(paths)])
"""
OLD, NEW, EDIT = "x = 1\n", "x = 1\nfixed = 1\n", "mine = 1\n"
JOURNAL = ".resumelint-0123456789abcdef.journal"


def start(project, function, number, ending):
    for name in ("a.py", "lib/b.py"):
        project.write(name, OLD)
    return subprocess.Popen([sys.executable, "-c", WRITER, function, str(number), ending], cwd=project.folder)


def kill_at(project, function="replace", number=2):
    assert start(project, function, number, "SIGKILL").wait() == -signal.SIGKILL
    assert list(project.folder.rglob("*.journal"))


def contents(project):
    """Of every file, so that a temporary one shows."""
    return [path.read_text() for path in sorted(project.folder.rglob("*")) if path.is_file()]


@pytest.mark.parametrize(
    ("function", "number", "left"),
    [
        ("fstat", 1, OLD),
        ("fstat", 2, OLD),
        ("fsync", 2, OLD),
        ("fsync", 5, OLD),
        ("replace", 1, OLD),
        ("replace", 2, OLD),
        ("unlink", 1, NEW),
        ("unlink", 4, NEW),
    ],
)
def test_a_kill_at_any_step_leaves_all_of_the_fix_or_none(project, function, number, left):
    kill_at(project, function, number)
    assert project.lint("--no-cache").status == 0
    assert contents(project) == [left, left]


@pytest.mark.parametrize(
    ("name", "edited", "left", "outcome"),
    [
        ("a.py", EDIT + NEW, [EDIT + NEW, NEW], "finished"),
        ("a.py", EDIT + OLD, [EDIT + OLD, OLD], "undone"),
        ("lib/b.py", OLD + EDIT, [OLD, OLD + EDIT], "undone"),
        ("a.py", NEW[:-3], [NEW[:-3], OLD], "undone"),
        ("lib/b.py", "", [OLD, ""], "undone"),
    ],
)
def test_an_edit_in_between_is_kept_whichever_file_is_named(project, name, edited, left, outcome):
    kill_at(project)
    assert (project.read("a.py"), project.read("lib/b.py")) == (NEW, OLD)
    project.write(name, edited)
    assert f"was {outcome}" in project.lint("--no-cache", "--fix", "lib/b.py").err
    assert contents(project) == left


def test_with_both_halves_edited_nothing_is_touched_and_the_user_is_told(project):
    kill_at(project)
    project.write("a.py", EDIT + NEW)
    project.write("lib/b.py", EDIT + OLD)
    before = contents(project)
    assert "both sides were edited" in project.lint("--no-cache").err
    assert contents(project) == before


def test_a_diff_only_tells(project):
    kill_at(project)
    before = contents(project)
    assert "interrupted fix" in project.lint("--no-cache", "--diff").err
    assert contents(project) == before


def test_a_fix_that_is_still_being_written_is_left_to_its_process(project):
    writer = start(project, "replace", 2, "SIGSTOP")
    try:
        os.waitpid(writer.pid, os.WUNTRACED)
        assert "fix" not in project.lint("--no-cache").err
    finally:
        writer.send_signal(signal.SIGCONT)
    assert (writer.wait(), contents(project)) == (0, [NEW, NEW])


@pytest.mark.parametrize(
    ("name", "is_copy", "others"),
    [("a.py", True, []), ("../outside.py", False, []), ("link", False, []), ("a.py", False, ["a.py"]), (1, False, [])],
)
def test_a_journal_from_elsewhere_changes_nothing(project, name, is_copy, others):
    half = "y\n" + OLD[2:]  # as a killed write in place leaves it, so that a trusted journal has it put back
    files = [project.write("a.py", half), project.write("../outside.py", half)]
    (project.folder / "link").symlink_to("../outside.py")
    journal = project.write(JOURNAL, "")
    journal.write_text(json.dumps([journal.stat().st_ino + is_copy, name, others, OLD, "y\n"]))
    assert "was not used" in project.lint("--no-cache").err
    assert [file.read_text() for file in files] == [half, half]
    journal.write_text(json.dumps([journal.stat().st_ino, "a.py", [], OLD, "y\n"]))
    assert "was undone" in project.lint("--no-cache").err
    assert [file.read_text() for file in files] == [OLD, half]


@pytest.mark.parametrize("content", [b"\xff", b"{}", b"3", b"[" * 100_000], ids=len)
def test_a_damaged_journal_is_named_and_the_files_are_still_checked(project, content):
    project.write("a.py", OLD)
    project.write(JOURNAL, content)
    done = project.lint()
    assert (done.status, JOURNAL in done.err) == (0, True)
