"""Performing tasks in worker processes."""

from __future__ import annotations

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor, as_completed
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from types import ModuleType
from typing import Any, TypeVar

from resumelint.lint.tasks import Analyser, Done, Task, perform
from resumelint.results import FileResult
from resumelint.source.garbage import collecting_seldom
from resumelint.source.workspace import Workspace

_MAX_INHERITED_BYTES = 48 << 20
"""With more source than this in memory, a worker starts afresh: it needs few of the files, and would carry them all."""
_Deliver = Callable[[Task, Done], None]
_starting = threading.Lock()
_perform: Callable[[Any], Any]
_T = TypeVar("_T")


def perform_all(tasks: Sequence[Task], workspace: Workspace, analyser: Analyser, jobs: int, deliver: _Deliver) -> None:
    """Hand out the tasks in order. Where no process can be started, some or all are not delivered."""
    with suppress(OSError, NotImplementedError):
        while tasks:
            left = _in_pool(tasks, workspace, analyser, jobs, deliver)
            # A worker's death breaks the whole pool. The oldest tasks left were under way, so each is tried alone.
            for task in left[:jobs]:
                if _in_pool([task], workspace, analyser, 1, deliver):
                    error = f"{task.path}: internal error: the process checking it was killed, or crashed"
                    deliver(task, ({}, FileResult(errors=(error,))))
            tasks = left[jobs:]


def _in_pool(
    tasks: Sequence[Task], workspace: Workspace, analyser: Analyser, jobs: int, deliver: _Deliver
) -> list[Task]:
    """Returns the tasks that were lost because a worker died."""
    method = _start_method(workspace)
    view = workspace if method == "fork" else Workspace(workspace.overlay)
    futures: dict[Future[Done], Task] = {}
    left = {task.path: task for task in tasks}
    guard = nullcontext if method == "fork" else _without_user_code
    with guard():
        pool = _pool(jobs, method, partial(perform, workspace=view, analyser=analyser))
    with pool, _killing_on_error():
        with guard(), suppress(BrokenExecutor):
            futures.update((pool.submit(_work, task), task) for task in tasks)
        for future in as_completed(futures):
            with suppress(BrokenExecutor):
                deliver(futures[future], future.result())
                del left[futures[future].path]
    return list(left.values())


def in_forks(
    work: Callable[[int], _T], count: int, workspace: Workspace, jobs: int, deliver: Callable[[int, _T], None]
) -> None:
    """Do `work` for each number below `count`. If this process cannot fork, or a worker dies, some are left undone."""
    with suppress(OSError, NotImplementedError, BrokenExecutor):
        if _start_method(workspace) == "fork":
            with _pool(jobs, "fork", work) as pool, _killing_on_error():
                futures = [pool.submit(_work, number) for number in range(count)]
                for number, future in enumerate(futures):
                    deliver(number, future.result())


def _pool(jobs: int, method: str, work: Callable[[Any], Any]) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(jobs, multiprocessing.get_context(method), _begin, (work,))


@contextmanager
def _killing_on_error() -> Iterator[None]:
    """A pool would wait for every task, and has no way to stop them before Python 3.14."""
    others = set(multiprocessing.active_children())
    try:
        yield
    except BaseException:
        for process in set(multiprocessing.active_children()) - others:
            process.kill()
        raise


def _start_method(workspace: Workspace) -> str:
    """A fork starts with all that was imported and read. It is safe only on Linux and without other threads."""
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    can_spawn = sys.flags.isolated or (sys.version_info >= (3, 11) and not sys.flags.ignore_environment)
    if multiprocessing.current_process().daemon or not (can_fork or can_spawn):
        raise NotImplementedError  # flake8's own workers are daemons, which may not have children
    return "fork" if can_fork and (not can_spawn or workspace.bytes_held() <= _MAX_INHERITED_BYTES) else "spawn"


@contextmanager
def _without_user_code() -> Iterator[None]:
    """Keep a spawned process from running its parent's main script, and from importing from the working directory."""
    with _starting:
        main, safe_path = sys.modules["__main__"], os.environ.get("PYTHONSAFEPATH")
        sys.modules["__main__"], os.environ["PYTHONSAFEPATH"] = ModuleType("__main__"), "1"
        try:
            yield
        finally:
            sys.modules["__main__"], os.environ["PYTHONSAFEPATH"] = main, safe_path or ""
            if safe_path is None:
                del os.environ["PYTHONSAFEPATH"]


def _begin(work: Callable[[Any], Any]) -> None:
    global _perform
    _perform = work
    gc.freeze()  # to go over what a fork inherits would copy every page of it
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends us
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A pool's workers would wait for ever for a parent that was killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


@collecting_seldom()
def _work(item: object) -> Any:
    return _perform(item)
