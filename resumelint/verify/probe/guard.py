"""Sees each file operation before it happens, and stops the command before one that would touch the user's files."""

from __future__ import annotations

import os
import sys
from typing import Any

from .recorder import Recorder

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
# For each audit event that changes a path: the place of the path among the arguments, and of its `dir_fd`.
_REMOVES = {"os.remove": (0, 1), "os.rmdir": (0, 1), "shutil.rmtree": (0, 1)}
_MAKES = {"os.mkdir": (0, 2), "os.symlink": (1, 2), "os.link": (1, 3)}
_ALTERS = {"os.truncate", "os.chmod", "os.chown", "os.utime"}
_EVENTS = {"open", "os.rename", "sqlite3.connect", *_REMOVES, *_MAKES, *_ALTERS}
_DEVICES = ("/dev/", "/proc/", "/sys/")
_SHARED_MEMORY = "/dev/shm/"
"""No device: libraries add files there as they do to a cache, and users keep checkpoints and TMPDIR there."""


class Guard:
    def __init__(self, recorder: Recorder, settings: dict[str, Any]) -> None:
        self._recorder = recorder
        self._scratch: str = settings["scratch"] + os.sep
        self._view: str = settings["view"]
        self._caches = (*settings["caches"], _SHARED_MEMORY)
        self._began: float = settings["began"]

    def install(self) -> None:
        sys.addaudithook(self._hear)

    def _hear(self, event: str, args: tuple[Any, ...]) -> None:
        if event not in _EVENTS or isinstance(args[0], int):
            return
        if event == "open":
            self._open(_locate(args[0]), args[1], args[2])
        elif event == "os.rename":
            source, target = _locate(args[0], args[2]), _locate(args[1], args[3])
            self._check(source, "move")
            self._check(target, "replace")
            self._recorder.renames(source, target)
        elif event in _REMOVES:
            path = _locate(args[0], args[1] if len(args) > 1 else None)
            if os.path.lexists(path):
                self._check(path, "delete")
        elif event in _MAKES:
            path = _locate(*(args[index] for index in _MAKES[event]))
            if not os.path.lexists(path):
                self._check(path, "create")
        elif event in _ALTERS or not os.fsdecode(args[0]).startswith((":memory:", "file:")):
            path = os.path.realpath(os.fsdecode(args[0]))
            if not os.path.isdir(path):
                self._check(path, "change")

    def _open(self, path: str, mode: str | None, flags: int) -> None:
        if not flags & _WRITING:
            self._recorder.reads(path)
        elif not _is_device(path) and not os.path.isdir(path):
            self._check(os.path.realpath(path), "overwrite")
            if not flags & os.O_APPEND:
                self._recorder.writes(path)

    def _check(self, path: str, verb: str) -> None:
        if path.startswith(self._view + os.sep):
            original = path[len(self._view) :]
            if _holds_data(original):
                self._recorder.refuse(verb, original)
        elif not (path.startswith(self._scratch) or _is_device(path) or self._is_cache_entry(path)):
            self._recorder.refuse(verb if os.path.lexists(path) else "create", path)

    def _is_cache_entry(self, path: str) -> bool:
        """Libraries may add to their caches, and take the locks there."""
        if not (path + os.sep).startswith(self._caches):
            return False
        return not os.path.lexists(path) or path.endswith(".lock") or os.lstat(path).st_ctime >= self._began


def _is_device(path: str) -> bool:
    return path.startswith(_DEVICES) and not path.startswith(_SHARED_MEMORY)


def _holds_data(path: str) -> bool:
    if os.path.isdir(path) and not os.path.islink(path):
        return bool(os.listdir(path))
    return os.path.lexists(path)


def _locate(path: Any, folder: int | None = None) -> str:
    """The absolute path, with the links resolved in all but its last part."""
    text = os.fsdecode(path).rstrip(os.sep) or os.sep
    if folder is not None and folder >= 0:
        text = os.path.join(_folder_of(folder), text)
    parent, name = os.path.split(text)
    return os.path.normpath(os.path.join(os.path.realpath(parent), name))


def _folder_of(descriptor: int) -> str:
    if sys.platform == "darwin":
        import fcntl

        return os.fsdecode(fcntl.fcntl(descriptor, fcntl.F_GETPATH, bytes(1024)).rstrip(b"\0"))
    return os.readlink(f"/proc/self/fd/{descriptor}")
