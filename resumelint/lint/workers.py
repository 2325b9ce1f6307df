"""Performing tasks in worker processes. The pools of the standard library cannot say which task killed a worker."""

from __future__ import annotations

import multiprocessing
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from importlib import import_module
from multiprocessing.connection import Connection, wait
from types import ModuleType
from typing import Any

from resumelint.errors import ConfigError
from resumelint.lint.tasks import Analyser, Done, Task, perform
from resumelint.results import FileResult
from resumelint.source.garbage import collecting_seldom
from resumelint.source.workspace import Workspace

_MAX_INHERITED_BYTES = 48 << 20
"""With more source than this in memory, a worker starts afresh: it needs few of the files, and would carry them all."""
_starting = threading.Lock()


def can_start_workers() -> bool:
    """flake8's own workers are daemons, which may not have children."""
    return not multiprocessing.current_process().daemon


def perform_all(
    tasks: Sequence[Task], workspace: Workspace, analyser: Analyser, jobs: int, deliver: Callable[[Task, Done], None]
) -> list[Task]:
    """Hand out the tasks in order. Returns those that are left because no process could be started."""
    waiting = deque(tasks)
    busy: dict[Any, _Worker] = {}
    workers: list[_Worker] = []
    try:
        while waiting or busy:
            with suppress(OSError):
                while waiting and len(busy) < jobs:
                    workers.append(_Worker(workspace, analyser, [worker.pipe for worker in busy.values()]))
                    busy[workers[-1].pipe] = workers[-1].give(waiting.popleft())
            if not busy:
                break
            for pipe in wait(list(busy)):
                worker = busy.pop(pipe)
                task, done = worker.take()
                if waiting and not worker.pipe.closed:
                    busy[pipe] = worker.give(waiting.popleft())
                deliver(task, done)
    finally:
        for worker in workers:
            worker.stop()
    return list(waiting)


class _Worker:
    def __init__(self, workspace: Workspace, analyser: Analyser, siblings: list[Connection]) -> None:
        # A fork starts with all that was imported and read. It is safe only on Linux and without other threads.
        can_fork = sys.platform == "linux" and threading.active_count() == 1
        forks = can_fork and workspace.bytes_held() <= _MAX_INHERITED_BYTES
        context: Any = multiprocessing.get_context("fork" if forks else "spawn")
        self.pipe: Connection
        self.pipe, theirs = context.Pipe()
        view = workspace if forks else Workspace(workspace.overlay)
        inherited = [self.pipe, *siblings] if forks else []
        self._process = context.Process(target=_serve, args=(theirs, inherited, view, analyser), daemon=True)
        with theirs, nullcontext() if forks else _without_user_code():
            self._process.start()

    def give(self, task: Task) -> _Worker:
        self._task = task
        with suppress(OSError):  # `take` finds out that the worker has died
            self.pipe.send(task)
        return self

    def take(self) -> tuple[Task, Done]:
        try:
            reply: Done | ConfigError = self.pipe.recv()
        except (EOFError, OSError):
            self._process.join(1)
            self.stop()
            code = self._process.exitcode
            cause = f"was killed by signal {-code}" if code < 0 else f"ended with status {code}"
            reply = {}, FileResult(errors=(f"{self._task.path}: internal error: the process checking it {cause}",))
        if isinstance(reply, ConfigError):
            raise reply
        return self._task, reply

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()


@contextmanager
def _without_user_code() -> Iterator[None]:
    """Keep a spawned process from running its parent's main script, and from importing from the working directory."""
    util: Any = import_module("multiprocessing.util")  # there is no public way to give the interpreter a flag
    with _starting:
        main, flags = sys.modules["__main__"], util._args_from_interpreter_flags
        util._args_from_interpreter_flags = lambda: [*flags(), "-P" if sys.version_info >= (3, 11) else "-I"]
        sys.modules["__main__"] = ModuleType("__main__")
        try:
            yield
        finally:
            sys.modules["__main__"], util._args_from_interpreter_flags = main, flags


@collecting_seldom()
def _serve(pipe: Connection, inherited: list[Connection], workspace: Workspace, analyser: Analyser) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends us
    for other in inherited:
        other.close()  # so that we, and our siblings, see the end of the pipe if the parent is killed
    with suppress(EOFError, OSError):
        while True:
            task = pipe.recv()
            try:
                pipe.send(perform(task, workspace, analyser))
            except ConfigError as error:
                pipe.send(error)
