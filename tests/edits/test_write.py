"""Whatever goes wrong while writing, the originals stay whole."""

import errno
import os
import signal

import pytest

from resumelint.edits.write import write


@pytest.fixture
def changes(tmp_path):
    paths = [tmp_path / name for name in ("a.py", "b.py", "c.py")]
    for path in paths:
        path.write_bytes(b"old")
    return dict.fromkeys(paths, (b"old", b"newer"))


def write_first_two_together(changes):
    return write(changes, [frozenset(list(changes)[:2])])


def contents(folder):
    return [path.read_bytes() for path in sorted(folder.iterdir())]


def fail_on_call(monkeypatch, name, numbers, error):
    real, calls = getattr(os, name), []

    def failing(*arguments):
        calls.append(arguments)
        if len(calls) in numbers:
            raise error
        return real(*arguments)

    monkeypatch.setattr(os, name, failing)


def test_permissions_and_links_are_kept(tmp_path, changes):
    a, b, c = changes
    a.chmod(0o751)
    b.rename(tmp_path / "target.py")
    b.symlink_to("target.py")
    os.link(c, tmp_path / "twin.py")
    assert write_first_two_together(changes) == []
    assert contents(tmp_path) == [b"newer"] * 5
    assert (a.stat().st_mode & 0o777, b.is_symlink(), c.stat().st_nlink) == (0o751, True, 2)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_the_owner_is_kept(changes):
    path = next(iter(changes))
    os.chown(path, 1234, 4321)
    assert write(changes, []) == []
    assert (path.stat().st_uid, path.stat().st_gid, path.read_bytes()) == (1234, 4321, b"newer")


@pytest.mark.parametrize(
    ("spoil", "reason", "left"),
    [
        (lambda path: path.write_bytes(b"edited"), "it has changed since it was read", [b"edited"]),
        (lambda path: path.unlink(), "no such file", []),
    ],
)
def test_one_bad_file_holds_back_its_group_only(tmp_path, changes, spoil, reason, left):
    spoil(tmp_path / "b.py")
    [message] = write_first_two_together(changes)
    assert message.startswith(f"{tmp_path / 'b.py'} was not changed: {reason}")
    assert str(tmp_path / "a.py") in message
    assert contents(tmp_path) == [b"old", *left, b"newer"]


def test_a_file_that_the_user_may_not_write_is_left_alone(tmp_path, changes, monkeypatch):
    locked = tmp_path / "b.py"
    locked.chmod(0o444)
    if os.access(locked, os.W_OK):  # root may write anything, so answer as the system does for anyone else
        monkeypatch.setattr(os, "access", lambda path, mode: bool(os.stat(path).st_mode & 0o222))
    [message] = write_first_two_together(changes)
    assert message.startswith(f"{locked} was not changed: it is read-only")
    assert contents(tmp_path) == [b"old", b"old", b"newer"]


@pytest.mark.parametrize(("function", "call"), [("fsync", 1), ("fsync", 4), ("replace", 1), ("replace", 2)])
def test_a_full_disk(tmp_path, changes, monkeypatch, function, call):
    fail_on_call(monkeypatch, function, {call}, OSError(errno.ENOSPC, "No space left on device"))
    [message] = write_first_two_together(changes)
    assert "no space left on device" in message
    assert contents(tmp_path) == [b"old", b"old", b"newer"]


def test_a_hard_linked_file_is_put_back(tmp_path, changes, monkeypatch):
    os.link(tmp_path / "a.py", tmp_path / "twin.py")
    fail_on_call(monkeypatch, "replace", {1}, OSError(errno.EIO, "Input/output error"))
    assert len(write_first_two_together(changes)) == 1
    assert contents(tmp_path) == [b"old", b"old", b"newer", b"old"]


def test_an_original_that_cannot_be_put_back_is_kept_and_named(tmp_path, changes, monkeypatch):
    fail_on_call(monkeypatch, "replace", {2, 3}, OSError(errno.EIO, "Input/output error"))
    [message] = write_first_two_together(changes)
    [original] = tmp_path.glob(".a.py.*")
    assert original.read_bytes() == b"old"
    assert str(original) in message


@pytest.mark.parametrize(("function", "call"), [("fsync", 3), ("replace", 2)])
def test_an_interrupt(tmp_path, changes, monkeypatch, function, call):
    fail_on_call(monkeypatch, function, {call}, KeyboardInterrupt())
    messages = write_first_two_together(changes)
    assert ["interrupted" in message for message in messages] == [True, True]
    assert contents(tmp_path) == [b"old"] * 3


def test_a_signal_between_two_renames_waits_for_the_group(tmp_path, changes, monkeypatch):
    real = os.replace
    monkeypatch.setattr(os, "replace", lambda *names: (real(*names), signal.raise_signal(signal.SIGINT)))
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        [message] = write_first_two_together(changes)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert message == f"{tmp_path / 'c.py'} was not changed: the run was interrupted"
    assert contents(tmp_path) == [b"newer", b"newer", b"old"]
