"""Writes repaired files so that a failure at any point leaves the originals whole."""

from __future__ import annotations

import os
import signal
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from resumelint.edits.journal import Journal, open_privately


class _NotWrittenError(Exception):
    def __init__(self, path: Path, reason: str, whole: bool = True) -> None:
        self.path, self.reason, self.whole = path, reason, whole


def write(changes: Mapping[Path, tuple[bytes, bytes]], groups: Iterable[frozenset[Path]]) -> list[str]:
    """Give each file its second content, if it still has the first. A group is written whole or not at all.

    Returns one message for each group that was not written. An interrupt stops the writing and is reported so too.
    """
    grouped = [sorted(group & changes.keys()) for group in groups]
    in_groups = {path for group in grouped for path in group}
    waiting = sorted([*filter(None, grouped), *([path] for path in changes if path not in in_groups)])
    messages: list[str] = []
    settled: list[list[Path]] = []
    try:
        for paths in waiting:
            try:
                journals = {path: Journal.beside(path, *changes[path]) for path in paths}
                with ExitStack() as cleanup:
                    files = [_File(path, journals, cleanup) for path in paths]
                    with _signals_held():
                        _commit(files)
                        settled.append(paths)
            except _NotWrittenError as error:
                messages.append(_message(error.path, error.reason, paths) if error.whole else error.reason)
                settled.append(paths)
    except KeyboardInterrupt:
        messages += [_message(paths[0], "the run was interrupted", paths) for paths in waiting[len(settled) :]]
    return messages


def _message(path: Path, reason: str, group: list[Path]) -> str:
    others = ", ".join(str(other) for other in group if other != path)
    return f"{path} was not changed: {reason}" + (f". Nor was what the same fix needs: {others}" if others else "")


def _commit(files: list[_File]) -> None:
    for file in files:
        file.require_unchanged()
    begun: list[_File] = []
    try:
        for file in files:
            begun.append(file)
            file.commit()
    except BaseException:
        with ExitStack() as undoing:
            for file in begun:
                undoing.callback(file.undo)
        raise


@contextmanager
def _signals_held() -> Iterator[None]:
    """Put off Ctrl-C and the like until a group is whole again."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    previous = signal.pthread_sigmask(signal.SIG_BLOCK, ())
    try:
        signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGINT, signal.SIGTERM, signal.SIGHUP))
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, previous)


class _File:
    """A file whose new and old content both lie ready beside it, so that neither step needs more room on the disk."""

    def __init__(self, path: Path, journals: Mapping[Path, Journal], cleanup: ExitStack) -> None:
        journal = journals[path]
        self._path, self._target, self._before, self._after = path, journal.target, journal.before, journal.after
        self._new, self._old = journal.aside("new"), journal.aside("old")
        self._aside = [self._new, self._old, journal.path]
        cleanup.callback(self._discard)
        with self._explained():
            self._status = self._target.stat()
            if not stat.S_ISREG(self._status.st_mode):
                raise _NotWrittenError(path, "it is not a regular file")
            # Renaming would get round the file's own permissions, so ask whether this user may write it.
            if not os.access(self._target, os.W_OK):
                raise _NotWrittenError(path, "it is read-only")
            self.require_unchanged()
            journal.save(journals.values(), cleanup)
            self._write_aside(self._new, self._after)
            self._write_aside(self._old, self._before)
            staged = os.stat(self._new)
        # A rename would cut the file off from its other names, or give it another owner.
        same_owner = (staged.st_uid, staged.st_gid) == (self._status.st_uid, self._status.st_gid)
        self._in_place = self._status.st_nlink > 1 or not same_owner

    def require_unchanged(self) -> None:
        with self._explained():
            if self._target.read_bytes() not in (self._before, self._after):
                raise _NotWrittenError(self._path, "it has changed since it was read")

    def commit(self) -> None:
        with self._explained():
            if self._in_place:
                self._overwrite(self._after)
            else:
                os.replace(self._new, self._target)

    def undo(self) -> None:
        try:
            if self._in_place:
                self._overwrite(self._before)
            elif not os.path.exists(self._new):
                os.replace(self._old, self._target)
        except OSError as error:
            self._aside.remove(self._old)
            reason = (
                f"{self._path} could not be put back after a failed fix ({error.strerror}); its original is {self._old}"
            )
            raise _NotWrittenError(self._path, reason, whole=False) from error

    def _overwrite(self, data: bytes) -> None:
        with open(self._target, "r+b") as file:
            file.write(data)
            file.truncate()
            file.flush()
            os.fsync(file.fileno())

    def _write_aside(self, name: Path, data: bytes) -> None:
        with open(name, "xb", opener=open_privately) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        with suppress(OSError, AttributeError):
            os.chown(name, self._status.st_uid, self._status.st_gid)
        with suppress(OSError, AttributeError):
            for attribute in os.listxattr(self._target):
                os.setxattr(name, attribute, os.getxattr(self._target, attribute))
        os.chmod(name, stat.S_IMODE(self._status.st_mode))

    def _discard(self) -> None:
        for name in self._aside:
            with suppress(OSError):
                os.unlink(name)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise _NotWrittenError(self._path, (error.strerror or str(error)).lower()) from error
