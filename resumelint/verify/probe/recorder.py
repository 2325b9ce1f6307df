"""Tells `verify` of steps, saves and crashes. It knows no framework: an adapter, such as `pytorch`, calls it."""

from __future__ import annotations

import os
import random
import sys
import threading
import traceback
import zlib
from collections import deque
from collections.abc import Callable
from types import TracebackType
from typing import Any

from . import variables
from .link import Link
from .variables import Variable

Json = dict[str, Any]


class Recorder:
    def __init__(self, link: Link, scratch: str) -> None:
        self._link, self._scratch = link, scratch + os.sep
        self.rank = int(os.environ.get("RANK", "0")) if os.environ.get("RANK", "").isdecimal() else 0
        self.watching = True
        """Whether the coming step is likely to be watched, so that its batches are worth a fingerprint."""
        self._stepped = self._saving = False
        self._contents: Json | None = None
        self.is_in_a_step = False
        """Set by an adapter for the length of its step, so that the framework below it reports none."""
        self.unfinished: list[Callable[[], object]] = []
        """Each waits for a save in the background. They are called before the next step."""
        self.last_read: str | None = None
        self.last_written: str | None = None
        self._folders: tuple[str, ...] = ()
        sys.addaudithook(self._hear)

    # What an adapter reports.

    def begins_step(self, data_pass: int | None) -> bool:
        """Waits for `verify`, which may copy the disk or kill the job. True if it wants the step's fingerprints."""
        while self.unfinished:
            self.unfinished.pop()()
        self._folders = ()
        if not self._stepped:
            self._link.tell("sources", files=variables.user_files())
        self._stepped, self._saving, self._contents = True, False, None
        self.watching = self._link.ask("step", rank=self.rank, data_pass=data_pass)
        return self.watching

    def ends_step(self, record: Json) -> None:
        self._link.tell("record", rank=self.rank, record=record)

    def captures(self, training_state: bool) -> None:
        """State was taken out of its objects, so the files that are written next are a save."""
        self.watching = self._saving = True
        self._tell("capture", training_state=training_state)

    def saves(self, path: str | None, contents: Json) -> None:
        """`contents` are about to go to `path`, or to a buffer and from there to the next file that is written."""
        self._contents = contents
        self.captures(contents["training_state"])
        if path is not None:
            # Frameworks write in native code, which raises no audit event of its own.
            sys.audit("open", path, "w", os.O_WRONLY)

    def saves_folder(self, path: str, contents: Json) -> None:
        """A library is about to write `contents` aside and rename that to `path`. The folder counts as one file."""
        self._folders += (path,)
        if not path.startswith(self._scratch):
            self.refuse("save a checkpoint to", path)
        self.captures(contents["training_state"])
        self._tell("write", path=path, contents=contents, background=False)

    def restores(self, path: str) -> None:
        """Training state from `path` is about to be put into an optimizer."""
        self._link.ask("restore", rank=self.rank, path=os.path.realpath(path))

    # What the guard reports.

    def reads(self, path: str) -> None:
        if path.endswith((".py", ".pyc")):
            return
        self.last_read = path
        if path.startswith(self._scratch):
            self._link.tell("read", rank=self.rank, path=path)

    def writes(self, path: str) -> None:
        if not path.startswith(self._scratch):
            if self._contents and self._stepped:
                self.refuse("save a checkpoint to", path)
            return
        is_main = threading.current_thread() is threading.main_thread()
        if ".pyc" in path or path.startswith(self._folders) or (self._folders and not is_main):
            return
        self.last_written = path
        contents, self._contents = self._contents, None
        if self._saving and is_main:
            self._link.ask("write", rank=self.rank, path=path, contents=contents)
        else:
            self._tell("write", path=path, contents=contents, background=self._saving)

    def renames(self, source: str, target: str) -> None:
        if not target.endswith(".pyc"):
            self._tell("rename", source=source, target=target)

    def refuse(self, verb: str, path: str) -> None:
        """Never returns: `verify` answers by killing the job."""
        while True:
            self._link.ask("refused", verb=verb, path=path)

    def _tell(self, event: str, **fields: Any) -> None:
        self._link.tell(event, rank=self.rank if self._stepped else None, **fields)

    def _hear(self, event: str, args: tuple[Any, ...]) -> None:
        if event == "sys.excepthook":
            self._crashed(args[2], args[3])

    def _crashed(self, error: BaseException, trace: TracebackType | None) -> None:
        frames = [frame for frame in traceback.extract_tb(trace) if variables.is_users(frame.filename)]
        self._link.ask(
            "crash",
            error="".join(traceback.format_exception_only(type(error), error)).strip(),
            frames=[[frame.filename, frame.lineno, frame.line] for frame in frames],
            files=variables.user_files(),
        )


def plain_state(found: list[Variable]) -> Json:
    """The part of a step's record that is the same for every framework: numbers, and Python's and numpy's RNGs."""
    numbers: Json = {}
    streams = {"Python's generator": hash(random.getstate()[1])}
    numpy: Any = sys.modules.get("numpy.random")
    if numpy:
        streams["numpy's generator"] = _numpy_state(numpy.get_state(legacy=False))
    for name, value, file, row, depth in found:
        kind = type(value)
        if issubclass(kind, (int, float, type(None))) and depth <= 2:
            numbers.setdefault(name, [value, file, row])
        elif kind in (list, deque) and depth <= 1:
            numbers.setdefault(f"len({name})", [len(value), file, row])
        elif kind is random.Random:
            streams[f"`{name}`"] = hash(value.getstate()[1])
        elif numpy and kind is numpy.Generator:
            streams[f"`{name}`"] = _numpy_state(value.bit_generator.state)
        elif numpy and kind is numpy.RandomState:
            streams[f"`{name}`"] = _numpy_state(value.get_state(legacy=False))
    return {"variables": numbers, "random": streams}


def checksum(value: object) -> int:
    return zlib.crc32(repr(value).encode())


def _numpy_state(state: Json) -> int:
    return checksum([part.tolist() if hasattr(part, "tolist") else part for part in state["state"].values()])
